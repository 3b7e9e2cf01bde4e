//! What a run's sandbox is doing.

use crate::Engine;
use crate::config::Config;
use crate::site::Site;
use paddock_core::summary::Status;
use paddock_core::{Code, Problem, Result};
use paddock_sandbox::docker::{RunningContainer, Usage};
use paddock_sandbox::processes::{self, Process};
use paddock_sandbox::remote::RemoteShell;
use serde::Serialize;
use std::sync::Arc;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SandboxActivity {
    /// Only a container is measured.
    pub usage: Option<Usage>,
    pub processes: Vec<Process>,
}

type WayIn = (Arc<dyn RemoteShell>, Option<Arc<RunningContainer>>);

impl Engine {
    /// `None` while the run has no sandbox that holds processes.
    pub async fn sandbox_activity(&self, run: &str) -> Result<Option<SandboxActivity>> {
        let Some((shell, container)) = self.way_in(run).await? else {
            return Ok(None);
        };
        let usage = match container {
            Some(container) => Some(container.usage().await?),
            None => None,
        };
        Ok(Some(SandboxActivity {
            usage,
            processes: processes::list(shell.as_ref(), run).await?,
        }))
    }

    pub async fn kill_process(&self, run: &str, pid: u32) -> Result<()> {
        let (shell, _) = self
            .way_in(run)
            .await?
            .ok_or_else(|| Problem::new(Code::NotFound, "The sandbox is not running."))?;
        processes::kill(shell.as_ref(), run, pid).await
    }

    async fn way_in(&self, run: &str) -> Result<Option<WayIn>> {
        let summary = self.store.run(run).await?;
        if !matches!(summary.status, Status::Running | Status::Waiting) {
            return Ok(None);
        }
        let container = match self
            .reach(&summary.setup.place, &Config::load(&self.home)?)
            .await?
        {
            Site::Virtual => return Ok(None),
            Site::Ssh(ssh) => return Ok(Some((ssh, None))),
            Site::Attached(container) => container,
            Site::Docker(docker) => {
                match docker
                    .containers(&self.installation)
                    .await?
                    .iter()
                    .find(|container| container.run == run)
                {
                    Some(container) => Arc::new(docker.enter(&container.id).await?),
                    None => return Ok(None),
                }
            }
        };
        Ok(Some((container.clone(), Some(container))))
    }
}
