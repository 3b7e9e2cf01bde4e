//! What a run's sandbox is doing.

use crate::Engine;
use crate::config::Config;
use paddock_core::{Code, Problem, Result};
use paddock_sandbox::docker::{ContainerActivity, DockerEngine};

impl Engine {
    /// `None` while the run has no container.
    pub async fn sandbox_activity(&self, run: &str) -> Result<Option<ContainerActivity>> {
        let Some((docker, container)) = self.container_of(run).await? else { return Ok(None) };
        docker.activity(&container).await.map(Some)
    }

    pub async fn kill_process(&self, run: &str, pid: u32) -> Result<()> {
        let (docker, container) =
            self.container_of(run).await?.ok_or_else(|| Problem::new(Code::NotFound, "The sandbox is not running."))?;
        docker.kill_process(&container, pid).await
    }

    async fn container_of(&self, run: &str) -> Result<Option<(DockerEngine, String)>> {
        let docker = DockerEngine::find(Config::load(&self.home)?.sandbox.docker_host.as_deref()).await?;
        let container = docker.containers(&self.installation).await?.into_iter().find(|container| container.run == run);
        Ok(container.map(|container| (docker, container.id)))
    }
}
