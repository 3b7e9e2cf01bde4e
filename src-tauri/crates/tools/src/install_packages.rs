//! `install_packages`: system packages for an agent that is not root.

use crate::{prelude::*, shell::report};
use paddock_core::sandbox::{Exit, Images};
use std::sync::Arc;

const SECONDS: u64 = 1_800;
const OUTPUT_CAP: usize = 4_000;
/// The long timeout is for a connection that waits for a person.
const SCRIPT: &str = r#"
apt() { DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::http::Timeout=900 \
  ${SSL_CERT_FILE:+-o "Acquire::https::CaInfo=$SSL_CERT_FILE"} "$@"; }
apt update && apt install -y --no-install-recommends -- "$@" && apt clean"#;

/// Install Debian packages into the sandbox's image. The sandbox restarts: processes end and /tmp
/// is emptied.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct InstallPackages {
    /// Names, separated by spaces
    packages: String,
}

impl TypedTool for InstallPackages {
    const NAME: &str = "install_packages";
    const KIND: ToolKind = ToolKind::Install;
    type Needs = Arc<dyn Images>;

    fn check(&mut self) -> Result<(), String> {
        let words = self.packages.split([' ', ',', '\n']);
        let names: Vec<_> = words.filter(|name| !name.is_empty()).collect();
        if names.is_empty() || !names.iter().all(|name| is_package_name(name)) {
            return Err("packages must be names of packages".into());
        }
        self.packages = names.join(" ");
        Ok(())
    }

    async fn run(self, images: &Self::Needs, context: ToolContext<'_>) -> Result<ToolOutput> {
        let names: Vec<_> = self.packages.split(' ').collect();
        let derived = images
            .derive(context.command(SCRIPT, &names, SECONDS, OUTPUT_CAP))
            .await;
        let finished = derived.map_err(|problem| ToolError::Failed(problem.message))?;
        if finished.exit != Exit::Code(0) {
            return Ok(report(finished, SECONDS));
        }
        Ok(ToolOutput::done(
            "Installed. The sandbox has restarted with the packages.",
            "installed",
        ))
    }
}

/// To apt, a final hyphen means "remove".
fn is_package_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !name.ends_with('-')
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ".+-".contains(c))
}
