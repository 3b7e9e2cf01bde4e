//! Everything that an invocation needs, gathered first, so that a fault is reported before anything
//! is recorded.

use super::{Runs, live_settings::SettingsSnapshot, run_model::RunModel, watched::WatchedSettings};
use crate::config::Config;
use paddock_core::{event::Setup, prelude::*};
use paddock_sandbox::provider::SandboxProvider;

pub(super) struct RunDependencies {
    pub watched: Arc<WatchedSettings>,
    pub model: RunModel,
    /// Those that the invocation starts with.
    pub settings: SettingsSnapshot,
    pub provider: Arc<dyn SandboxProvider>,
}

impl Runs {
    pub(super) async fn gather(
        &self,
        run: &str,
        setup: &Setup,
        config: &Config,
    ) -> Result<RunDependencies> {
        let model = if setup.tour {
            RunModel::of_tour()
        } else {
            RunModel::of(config, &setup.model).await?
        };
        let watched = Arc::new(WatchedSettings {
            log: self.log.clone(),
            run: run.into(),
            setup: setup.clone(),
            entities: self.policies.entities_file(config).into(),
        });
        let settings = self
            .read_settings(&watched, &model, &Default::default())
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
        })
    }
}
