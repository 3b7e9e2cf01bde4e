//! Noticing that a run's settings have changed.

use crate::log::Log;
use paddock_core::{
    digest,
    event::Setup,
    network::{AddressRules, Endpoint, Route},
    new_id,
    prelude::*,
    user_file::read_text,
};
use paddock_plugins::user::UserPlugin;
use paddock_sandbox::network::Addresses;
use std::path::PathBuf;

const MANIFESTS: [&str; 3] = ["plugin.toml", "hooks.json", "hooks/hooks.json"];

/// The files and the grants that bind one run.
pub(super) struct WatchedSettings {
    pub log: Arc<Log>,
    pub run: String,
    pub setup: Setup,
    /// The entities file. Another one means a change of the configuration, which names it.
    pub entities: std::sync::Mutex<Option<PathBuf>>,
}

impl WatchedSettings {
    /// Changes with the files' content. Their times are too coarse to tell two quick saves apart.
    pub fn stamp(&self) -> String {
        let home = &self.log.home;
        let mut files = vec![home.config_file()];
        let policies = self.setup.policies.iter().map(PathBuf::from);
        files.extend(policies.filter(|policy| policy.is_absolute()));
        files.extend(lock(&self.entities).clone());
        for (_, folder) in UserPlugin::discover(&home.plugins()) {
            files.extend(MANIFESTS.map(|name| folder.join(name)));
        }
        let describe =
            |file: &PathBuf| format!("{} {:?}\n", file.display(), read_text(file, Code::Config));
        digest(files.iter().map(describe).collect::<String>())
    }

    /// The groups that the user has named, and each package manager's registries.
    pub fn hosts_used_with(&self, endpoint: &Endpoint) -> Vec<Endpoint> {
        let config = self.log.config().unwrap_or_default();
        let on_same_port = |host: &String| Endpoint {
            host: host.clone(),
            port: endpoint.port,
        };
        let named = config
            .network
            .groups
            .values()
            .map(|hosts| hosts.iter().map(on_same_port).collect());
        let registries = config
            .registries(&self.log.home)
            .into_iter()
            .map(|each| each.endpoints);
        let groups = registries.chain(named);
        groups
            .filter(|group| group.contains(endpoint))
            .flatten()
            .collect()
    }

    /// Also changes with the run's grants and with the hour, which a rule can test.
    pub async fn version(&self) -> Result<String> {
        let now = Timestamp::now();
        let mut grants = self.log.store.grants(now).await?;
        grants.retain(|grant| grant.reaches(&self.run, &self.setup.workspace));
        let ids: Vec<_> = grants.into_iter().map(|grant| grant.id).collect();
        let stamp = self.stamp();
        Ok(format!("{stamp} {} {}", now.hour_utc(), ids.join(" ")))
    }
}

#[async_trait]
impl AddressRules for WatchedSettings {
    async fn route(&self, host: &str, port: u16, secure: bool) -> Result<Route, String> {
        let config = self.log.config().map_err(|problem| problem.message)?;
        // A company's registry is often on its private network.
        let registries = config
            .registries(&self.log.home)
            .into_iter()
            .flat_map(|each| each.endpoints);
        let mut allowed = config.network.allow_private;
        allowed.extend(registries.map(|Endpoint { host, port }| format!("{host}:{port}")));
        Addresses::of_this_computer(allowed)
            .route(host, port, secure)
            .await
    }

    /// When in doubt it is a new one, so that the gate is asked again.
    async fn version(&self) -> String {
        Self::version(self).await.unwrap_or_else(|_| new_id())
    }
}
