//! Containers, through the Docker Engine API.

mod attached;
mod container;
mod derived;
mod discovery;
mod image;
mod packages;
#[cfg(unix)]
mod podman;
mod provider;
mod terminal;
mod usage;

pub use crate::provider::Usage;
pub use attached::ATTACHED;
pub use container::RELAY_PORT;
pub(crate) use container::{HOME, home_environment};
pub use derived::DerivedImage;
pub use image::check_image_name;
pub use provider::MANAGED;
pub use terminal::{TerminalControl, TerminalSize};

use bollard::{Docker, errors::Error, models::SystemInfo};
use paddock_core::prelude::*;

/// Has Python, git and a compiler.
pub const DEFAULT_IMAGE: &str = "python:3.13-bookworm";

pub const INSTALLATION_LABEL: &str = "app.paddock.installation";
pub const RUN_LABEL: &str = "app.paddock.run";
/// On an image: the installation that made it.
const MAKER_LABEL: &str = "app.paddock.maker";

#[derive(Clone)]
pub struct DockerEngine {
    client: Docker,
    pub address: String,
    info: Arc<SystemInfo>,
}

impl DockerEngine {
    pub fn version(&self) -> &str {
        self.info.server_version.as_deref().unwrap_or_default()
    }
}

fn is_not_found(error: &Error) -> bool {
    matches!(
        error,
        Error::DockerResponseServerError {
            status_code: 404,
            ..
        }
    )
}

/// The client puts a name into a URL as it is, so only these characters may be in one.
fn is_made_of(name: &str, punctuation: &str) -> bool {
    name.chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}
