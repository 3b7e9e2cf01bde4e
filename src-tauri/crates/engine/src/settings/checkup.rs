//! Whether everything that a run needs is in place.

use super::SettingsEditor;
use crate::{
    config::{Config, keys},
    health::{Check, CheckName, Health},
};
use paddock_core::{Result, user_file::fault};
use paddock_sandbox::{docker::DockerEngine, kinds, network::check_environment};

impl SettingsEditor {
    pub async fn checkup(&self) -> Vec<Check> {
        let loaded = self.usable_config();
        let config = loaded.clone().unwrap_or_default();
        let (docker, model, keyring, network) = tokio::join!(
            self.check_docker(&config),
            check_model(&config),
            keys::stored("checkup".into()),
            check_environment()
        );

        let place = config.sandbox.place();
        let kind = kinds::named(&place.kind);
        let without_docker = if kind.is_some_and(|kind| kind.needs_docker) {
            Health::Broken
        } else {
            Health::Limited
        };
        let needed = |name, found| Check::of(name, found, Health::Broken);
        let mut checks = vec![Check::of(CheckName::Docker, docker, without_docker)];
        if let Some(field) = kind.and_then(|kind| kind.fields.first()) {
            let name = Some(place.field(field.name))
                .filter(|name| !name.is_empty())
                .unwrap_or("The cluster");
            let reached = self.workspaces.reach(&place, &config).await;
            checks.push(needed(
                CheckName::Sandbox,
                reached.map(|_| format!("{name} answers.")),
            ));
        }
        if loaded.is_ok() {
            checks.push(needed(CheckName::Model, model));
            checks.push(needed(CheckName::Policy, self.check_policy(&config)));
        }
        let file = self.log.home.config_file().display().to_string();
        checks.push(needed(CheckName::Configuration, loaded.map(|_| file)));
        let keyring = keyring.map(|_| "Keys can be stored.".into());
        checks.push(Check::of(CheckName::Keyring, keyring, Health::Limited));
        checks.push(Check::of(CheckName::Network, network, Health::Limited));
        checks.extend(self.inbox.check_channels().await);
        checks
    }

    fn usable_config(&self) -> Result<Config> {
        let config = self.log.config()?;
        match config.check_guards(&self.extensions.catalogue(&config)) {
            Ok(()) => Ok(config),
            Err(why) => Err(fault(&self.log.home.config_file(), None, &why)),
        }
    }

    fn check_policy(&self, config: &Config) -> Result<String> {
        let located = self.policies.locate_named(config.policy.default_name())?;
        self.policies
            .load_rules(config, &[crate::policy::read(&located)?])?;
        Ok(located)
    }

    async fn check_docker(&self, config: &Config) -> Result<String> {
        let docker = DockerEngine::find(config.sandbox.docker_host.as_deref()).await?;
        self.workspaces.remove_orphans(&docker, None).await?;
        let image = &config.sandbox.image;
        let state = if docker.has_image(image).await? {
            "is ready"
        } else {
            "will be downloaded by the first run"
        };
        let mut found = format!(
            "Version {} at {}. The image {image} {state}.",
            docker.version(),
            docker.address
        );
        if let Some(missing) = docker.missing_limits() {
            found += &format!(" {missing}");
        }
        Ok(found)
    }
}

async fn check_model(config: &Config) -> Result<String> {
    let (name, model) = config.model(None)?;
    let connection = model.connection(keys::for_model(name, model).await?);
    let listing = match connection.list_models().await? {
        Some(_) => "",
        None => " It does not list its models, so check that its address is complete.",
    };
    let price = if model.tariff().is_some() {
        ""
    } else {
        " Its price is not known; a run will ask for it."
    };
    Ok(format!(
        "The server of {name} ({}) answers.{listing}{price}",
        model.model
    ))
}
