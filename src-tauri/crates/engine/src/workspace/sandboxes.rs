//! Reaching the place where a run works, and looking into its sandbox.

use super::Workspaces;
use crate::config::Config;
use paddock_core::{
    prelude::*,
    sandbox::{Place, Protection},
    summary::RunSummary,
};
use paddock_sandbox::{
    docker::Usage,
    kind::Access,
    kinds,
    processes::{self, Process},
    provider::{SandboxProvider, SandboxSpec},
    remote::RemoteShell,
};

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct SandboxActivity {
    /// Only a container is measured.
    pub usage: Option<Usage>,
    pub processes: Vec<Process>,
}

impl Workspaces {
    pub(crate) async fn reach(
        &self,
        place: &Place,
        config: &Config,
    ) -> Result<Arc<dyn SandboxProvider>> {
        let provider = self.connect(place, config).await?;
        provider.check().await?;
        Ok(provider)
    }

    async fn connect(&self, place: &Place, config: &Config) -> Result<Arc<dyn SandboxProvider>> {
        let settings = &config.sandbox;
        let access = Access {
            docker_host: settings.docker_host.clone(),
            ssh_config: settings
                .ssh_config
                .as_ref()
                .map(|file| self.log.home.named(file)),
            kubeconfig: settings
                .kubeconfig
                .as_ref()
                .map(|file| self.log.home.named(file)),
        };
        kinds::reach(place, &access).await
    }

    pub(crate) fn sandbox_spec(&self, run: &RunSummary, config: &Config) -> SandboxSpec {
        let copy = self.working_copy(run);
        let setup = &run.setup;
        let variables = config.folder(&setup.workspace).env;
        let registries = config.registries(&self.log.home).into_iter();
        SandboxSpec {
            installation: self.log.installation.clone(),
            run: run.id.clone(),
            image: setup.image.clone(),
            copy: copy.files(),
            in_place: setup.place.in_place.clone(),
            home: if setup.keep_home {
                self.log.home.kept_home(&setup.workspace)
            } else {
                copy.home()
            },
            scratch: self.log.home.run(&run.id),
            limits: config.sandbox.limits(),
            environment: variables
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect(),
            registries: registries.flat_map(|each| each.environment).collect(),
            mounts: Vec::new(),
            authority: String::new(),
        }
    }

    pub async fn protections(&self, place: &Place) -> Result<Vec<Protection>> {
        let config = self.log.config()?;
        let provider = self
            .reach(&config.sandbox.completed(place.clone()), &config)
            .await?;
        Ok(provider.protections_in(place))
    }

    /// `None` while the run has no sandbox that holds processes.
    pub async fn sandbox_activity(&self, run: &str) -> Result<Option<SandboxActivity>> {
        let Some(shell) = self.way_in(run).await? else {
            return Ok(None);
        };
        Ok(Some(SandboxActivity {
            usage: shell.usage().await?,
            processes: processes::list(shell.as_ref(), run).await?,
        }))
    }

    pub async fn kill_process(&self, run: &str, pid: u32) -> Result<()> {
        match self.way_in(run).await? {
            Some(shell) => processes::kill(shell.as_ref(), run, pid).await,
            None => Err(Problem::new(Code::NotFound, "The sandbox is not running.")),
        }
    }

    pub(super) async fn way_in(&self, run: &str) -> Result<Option<Arc<dyn RemoteShell>>> {
        let summary = self.log.run(run).await?;
        // A terminal keeps the container of a run at rest going, and holds its lock.
        let has_terminal = summary.setup.place.is_managed() && !self.log.has_no_owner(run)?;
        if !summary.status.is_live() && !has_terminal {
            return Ok(None);
        }
        let config = self.log.config()?;
        let provider = self.connect(&summary.setup.place, &config).await?;
        provider.way_in(&self.log.installation, run).await
    }

    /// Removes the sandboxes whose runs have no owner, and those that `starting` has left before.
    pub(crate) async fn remove_orphans(
        &self,
        provider: &dyn SandboxProvider,
        starting: Option<&str>,
    ) -> Result<()> {
        for sandbox in provider.sandboxes(&self.log.installation).await? {
            let run = sandbox.run.as_str();
            let found = self.log.run(run).await;
            let is_unknown = found.is_err_and(|problem| problem.code == Code::NotFound);
            if is_unknown || starting == Some(run) || self.log.try_lock(run)?.is_some() {
                tracing::info!(run, "removing a container that was left behind");
                provider.remove(&sandbox.id).await;
            }
        }
        Ok(())
    }
}
