//! Everything that an invocation needs, gathered first, so that a fault is reported before anything
//! is recorded.

use super::{
    Runs, hosted::HostedAgent, live_settings::SettingsSnapshot, run_model::RunModel,
    secrets::RunSecrets, watched::WatchedSettings,
};
use crate::config::Config;
use paddock_core::{event::Setup, prelude::*};
use paddock_sandbox::provider::SandboxProvider;

pub(super) struct RunDependencies {
    pub watched: Arc<WatchedSettings>,
    pub model: RunModel,
    /// Those that the invocation starts with.
    pub settings: SettingsSnapshot,
    pub provider: Arc<dyn SandboxProvider>,
    /// `None` for the built-in loop.
    pub hosted: Option<HostedAgent>,
    pub secrets: RunSecrets,
}

impl Runs {
    pub(super) async fn gather(
        &self,
        run: &str,
        setup: &Setup,
        config: &Config,
    ) -> Result<RunDependencies> {
        let hosted = HostedAgent::of(run, setup, config, &self.log.home)?;
        let mut model = if setup.tour {
            RunModel::of_tour()
        } else {
            RunModel::of(config, &setup.model).await?
        };
        let secrets = RunSecrets::of(setup, config).await?;
        model.terms.keys.extend(secrets.values());
        let watched = self.watch(run, setup, config);
        let settings = self
            .read_settings(&watched, &model.terms, &Default::default())
            .await?;
        let provider = self.workspaces.reach(&setup.place, config).await?;
        self.workspaces
            .remove_orphans(provider.as_ref(), Some(run))
            .await?;
        Ok(RunDependencies {
            watched,
            model,
            settings,
            provider,
            hosted,
            secrets,
        })
    }

    pub(super) fn watch(&self, run: &str, setup: &Setup, config: &Config) -> Arc<WatchedSettings> {
        Arc::new(WatchedSettings {
            log: self.log.clone(),
            run: run.into(),
            setup: setup.clone(),
            entities: self.policies.entities_file(config).into(),
        })
    }
}
