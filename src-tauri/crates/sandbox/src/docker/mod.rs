//! Containers, through the Docker Engine API.

mod attached;
mod container;
mod discovery;
mod image;
mod packages;
mod usage;

pub use attached::RunningContainer;
pub use container::{ContainerSpec, Limits, ManagedContainer};
pub use image::check_image_name;
pub use packages::SystemPackages;
pub use usage::Usage;

use bollard::Docker;
use bollard::query_parameters::{ListContainersOptions, RemoveContainerOptions};
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use std::collections::HashMap;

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

pub struct RunContainer {
    pub id: String,
    pub run: String,
}

impl DockerEngine {
    /// The containers that this installation made, and no others.
    pub async fn containers(&self, installation: &str) -> Result<Vec<RunContainer>> {
        let filters = HashMap::from([(
            "label".to_owned(),
            vec![format!("{INSTALLATION_LABEL}={installation}")],
        )]);
        let options = ListContainersOptions {
            all: true,
            filters: Some(filters),
            ..Default::default()
        };
        let found = self
            .client
            .list_containers(Some(options))
            .await
            .explain(Code::Docker, "Cannot list containers")?;
        let containers = found.into_iter();
        Ok(containers
            .filter_map(|found| {
                Some(RunContainer {
                    run: found.labels?.remove(RUN_LABEL)?,
                    id: found.id?,
                })
            })
            .collect())
    }

    /// Returns once nothing in the container runs any more.
    pub async fn remove(&self, container: &str) {
        let options = RemoveContainerOptions {
            force: true,
            v: true,
            ..Default::default()
        };
        if let Err(error) = self.client.remove_container(container, Some(options)).await {
            // Usual when the container has just removed itself.
            tracing::debug!(container, %error, "container was not removed");
        }
    }
}
