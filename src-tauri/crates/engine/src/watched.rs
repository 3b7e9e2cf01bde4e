//! Noticing that a run's settings have changed.

use crate::config::Config;
use crate::{Engine, files, policies};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::network::{AddressRules, Route};
use paddock_core::{Code, Result, Timestamp, digest, new_id};
use paddock_plugins::user::UserPlugin;
use paddock_sandbox::network::Addresses;
use std::path::PathBuf;
use std::sync::Arc;

const MANIFESTS: [&str; 3] = ["plugin.toml", "hooks.json", "hooks/hooks.json"];

/// The files and the grants that bind one run.
pub(crate) struct Watched {
    pub engine: Arc<Engine>,
    pub run: String,
    pub setup: Setup,
    /// The entities file. Another one means a change of the configuration, which names it.
    pub entities: std::sync::Mutex<Option<PathBuf>>,
}

impl Watched {
    pub fn new(engine: &Arc<Engine>, run: &str, setup: &Setup) -> Arc<Self> {
        Arc::new(Self {
            engine: engine.clone(),
            run: run.into(),
            setup: setup.clone(),
            entities: Default::default(),
        })
    }

    /// Reads the configuration, and from now on watches the file that it names.
    pub fn config(&self) -> Result<Config> {
        let config = Config::load(&self.engine.home)?;
        *crate::lock(&self.entities) = policies::entities_file(&self.engine.home, &config);
        Ok(config)
    }

    /// Changes with the content of the files. Their times are too coarse to tell two quick saves apart.
    pub fn stamp(&self) -> String {
        let home = &self.engine.home;
        let mut files = vec![home.config_file()];
        files.extend(
            self.setup
                .policies
                .iter()
                .map(PathBuf::from)
                .filter(|policy| policy.is_absolute()),
        );
        files.extend(crate::lock(&self.entities).clone());
        for (_, folder) in UserPlugin::discover(&home.plugins()) {
            files.extend(MANIFESTS.map(|name| folder.join(name)));
        }
        let describe = |file: &PathBuf| {
            format!(
                "{} {:?}\n",
                file.display(),
                files::read_text(file, Code::Config)
            )
        };
        digest(files.iter().map(describe).collect::<String>())
    }

    /// Also changes with the run's grants and with the hour, which a rule can test.
    pub async fn version(&self) -> Result<String> {
        let now = Timestamp::now();
        let mut grants = self.engine.store.grants(now).await?;
        grants.retain(|grant| grant.reaches(&self.run, &self.setup.workspace));
        let ids: Vec<_> = grants.into_iter().map(|grant| grant.id).collect();
        Ok(format!(
            "{} {} {}",
            self.stamp(),
            now.hour_utc(),
            ids.join(" ")
        ))
    }
}

#[async_trait]
impl AddressRules for Watched {
    async fn route(&self, host: &str, port: u16, secure: bool) -> Result<Route, String> {
        let config = Config::load(&self.engine.home).map_err(|problem| problem.message)?;
        Addresses::of_this_computer(config.network.allow_private)
            .route(host, port, secure)
            .await
    }

    /// When in doubt it is a new one, so that the gate is asked again.
    async fn version(&self) -> String {
        Self::version(self).await.unwrap_or_else(|_| new_id())
    }
}
