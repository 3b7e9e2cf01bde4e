//! `install_packages`: system packages for an agent that is not root.

use crate::arguments::{Arguments, Kind, Signature, required};
use crate::shell::report;
use async_trait::async_trait;
use paddock_core::event::EventKind;
use paddock_core::gate::Cleared;
use paddock_core::sandbox::{Command, Images, Sandbox};
use paddock_core::tool::{Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use serde_json::Value;
use std::sync::Arc;
use std::time::Duration;

const SECONDS: u64 = 1_800;
const SIGNATURE: Signature = Signature {
    name: "install_packages",
    description: "Install Debian packages into the sandbox's image. The sandbox restarts: processes end and /tmp is emptied.",
    parameters: &[required(
        "packages",
        Kind::Text,
        "Names, separated by spaces",
    )],
};
/// The long timeout is for a connection that waits for a person.
const SCRIPT: &str = r#"apt() { DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::http::Timeout=900 "$@"; }
apt update && apt install -y --no-install-recommends -- "$@" && apt clean"#;

/// Without a way to derive images, it can only be described.
pub struct InstallPackages(pub Option<Arc<dyn Images>>);

#[async_trait]
impl Tool for InstallPackages {
    fn spec(&self) -> ToolSpec {
        SIGNATURE.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let input = SIGNATURE.normalise(input, sandbox).await?;
        // To apt, a final hyphen means "remove".
        let is_name = |name: &&str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric())
                && !name.ends_with('-')
                && name
                    .chars()
                    .all(|c| c.is_ascii_alphanumeric() || ".+-".contains(c))
        };
        let names: Vec<_> = input
            .text("packages")
            .split([' ', ',', '\n'])
            .filter(|name| !name.is_empty())
            .collect();
        if names.is_empty() || !names.iter().all(is_name) {
            return Err(SIGNATURE.wrong("packages must be names of packages"));
        }
        Ok(serde_json::json!({ "packages": names.join(" ") }))
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let images = self
            .0
            .as_ref()
            .ok_or_else(|| ToolError::Failed("This sandbox's image cannot be changed.".into()))?;
        let ToolContext {
            stop,
            waits,
            on_output,
            record,
            ..
        } = context;
        let arguments: &[&str] = &call.input().text("packages").split(' ').collect::<Vec<_>>();
        let command = Command {
            script: SCRIPT,
            arguments,
            timeout: Duration::from_secs(SECONDS),
            waits,
            output_cap: 4_000,
            stop,
            on_output,
        };
        match images
            .derive(command)
            .await
            .map_err(|problem| ToolError::Failed(problem.message))?
        {
            (finished, None) => Ok(report(finished, SECONDS)),
            (_, Some(image)) => {
                record(EventKind::ImageChanged { image });
                Ok(ToolOutput::done(
                    "Installed. The sandbox has restarted with the packages.",
                    "installed",
                ))
            }
        }
    }
}
