//! Where tools run, and the working copy that they run on.

pub mod copy;
pub mod docker;
pub mod forward;
pub mod host;
pub mod network;
mod output;
mod platform;
pub mod processes;
pub mod provider;
pub mod remote;
pub mod virtual_shell;
pub mod worker;

use docker::DockerEngine;
use paddock_core::{prelude::*, sandbox::Place};
use provider::SandboxProvider;
use std::path::PathBuf;

/// Reaches a place, and returns the provider of its sandboxes.
pub async fn reach(
    place: &Place,
    docker_host: Option<&str>,
    ssh_config: Option<PathBuf>,
) -> Result<Arc<dyn SandboxProvider>> {
    if let Some(folder) = place.in_place()
        && !folder.starts_with('/')
    {
        let why = "The folder to work on in place must be an absolute path.";
        return Err(Problem::new(Code::Usage, why));
    }
    let docker = DockerEngine::find(docker_host);
    Ok(match place {
        Place::Docker => Arc::new(docker.await.map_err(virtual_shell::offer_instead)?),
        Place::Virtual => Arc::new(virtual_shell::VirtualShells),
        Place::Attach { container, .. } => Arc::new(docker.await?.attach(container.trim()).await?),
        Place::Ssh { host, .. } => Arc::new(remote::Ssh::connect(host.trim(), ssh_config).await?),
    })
}
