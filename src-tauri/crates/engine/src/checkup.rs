//! Whether everything that a run needs is in place.

use crate::config::Config;
use crate::{Engine, keys, lock, plan, policies};
use paddock_core::sandbox::Place;
use paddock_core::{Problem, Result};
use paddock_sandbox::docker::DockerEngine;
use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Good,
    /// Paddock works without it.
    Limited,
    /// No run can start.
    Broken,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Check {
    pub name: String,
    pub health: Health,
    pub detail: String,
    pub remedy: Option<String>,
}

impl Check {
    /// `otherwise` is the health that a problem means.
    pub fn of(name: &str, found: Result<String>, otherwise: Health) -> Self {
        match found {
            Ok(detail) => Self {
                name: name.into(),
                health: Health::Good,
                detail,
                remedy: None,
            },
            Err(Problem {
                message, remedy, ..
            }) => Self {
                name: name.into(),
                health: otherwise,
                detail: message,
                remedy,
            },
        }
    }
}

impl Engine {
    pub async fn checkup(&self) -> Vec<Check> {
        let loaded = Config::load(&self.home).and_then(|config| {
            let guards = config.check_guards(&self.catalogue(&config)?);
            guards
                .map(|()| config)
                .map_err(|why| paddock_core::user_file::fault(&self.home.config_file(), None, &why))
        });
        let config = loaded.clone().unwrap_or_default();
        let keyring = async {
            keys::stored("checkup".into())
                .await
                .map(|_| "Keys can be stored.".into())
        };
        let (docker, model, keyring) =
            tokio::join!(self.check_docker(&config), check_model(&config), keyring);
        let policy = policies::locate(&self.home, &config.policy.default, &self.home.config)
            .and_then(|located| {
                policies::load_rules(&self.home, &config, &[policies::read(&located)?])
                    .map(|_| located)
            });

        let place = config.sandbox.place();
        let needs_docker = matches!(place, Place::Docker | Place::Attach { .. });
        let mut checks = vec![Check::of(
            "Docker",
            docker,
            if needs_docker {
                Health::Broken
            } else {
                Health::Limited
            },
        )];
        if let Place::Attach {
            container: name, ..
        }
        | Place::Ssh { host: name, .. } = &place
        {
            checks.push(Check::of(
                "Sandbox",
                self.reach(&place, &config)
                    .await
                    .map(|_| format!("{name} answers.")),
                Health::Broken,
            ));
        }
        if loaded.is_ok() {
            checks.extend([
                Check::of("Model", model, Health::Broken),
                Check::of("Policy", policy, Health::Broken),
            ]);
        }
        checks.push(Check::of(
            "Configuration",
            loaded.map(|_| self.home.config_file().display().to_string()),
            Health::Broken,
        ));
        checks.push(Check::of("Keyring", keyring, Health::Limited));
        let channels = lock(&self.channels).clone();
        for channel in channels {
            checks.extend(channel.check().await);
        }
        checks
    }

    async fn check_docker(&self, config: &Config) -> Result<String> {
        let docker = DockerEngine::find(config.sandbox.docker_host.as_deref()).await?;
        self.remove_orphans(&docker, None).await?;
        let image = &config.sandbox.image;
        let state = if docker.has_image(image).await? {
            "is ready"
        } else {
            "will be downloaded by the first run"
        };
        Ok(format!(
            "Version {} at {}. The image {image} {state}.",
            docker.version, docker.address
        ))
    }
}

async fn check_model(config: &Config) -> Result<String> {
    let (name, model) = config.model(None)?;
    let listing = match plan::connection(model, keys::for_model(name, model).await?)
        .list_models()
        .await?
    {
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
