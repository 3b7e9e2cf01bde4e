//! Containers, through the Docker Engine API.

mod attached;
mod container;
mod discovery;
mod image;
mod packages;
mod provider;
mod usage;

pub use attached::RunningContainer;
pub use container::ManagedContainer;
pub use image::check_image_name;

pub use usage::Usage;

use bollard::Docker;

/// Has Python, git and a compiler.
pub const DEFAULT_IMAGE: &str = "python:3.13-bookworm";

pub const INSTALLATION_LABEL: &str = "app.paddock.installation";
pub const RUN_LABEL: &str = "app.paddock.run";

#[derive(Clone)]
pub struct DockerEngine {
    client: Docker,
    pub address: String,
    pub version: String,
}
