//! The secrets of which a run's sandbox gets a placeholder.

use crate::config::Config;
use paddock_core::{event::Setup, journal::Journal, prelude::*};
use paddock_sandbox::{
    network::{Secret, Secrets},
    provider::SandboxSpec,
};

#[derive(Default)]
pub(super) struct RunSecrets {
    given: Vec<Secret>,
    /// `None` if there are none, so that no TLS is opened.
    pub for_proxy: Option<Arc<Secrets>>,
    warnings: Vec<String>,
}

impl RunSecrets {
    /// One that has no value is left out, since most runs do not need it.
    pub async fn of(setup: &Setup, config: &Config) -> Result<Self> {
        let mut own = Self::default();
        for (name, settings) in config.secrets.iter().filter(|_| !setup.tour) {
            let secret = if setup.place.is_managed() {
                settings.read(name).await.map_err(|problem| problem.message)
            } else {
                Err("Only a container of Paddock's gets secrets.".into())
            };
            match secret {
                Ok(secret) => own.given.push(secret),
                Err(why) => own
                    .warnings
                    .push(format!("The secret {name} is left out. {why}")),
            }
        }
        if !own.given.is_empty() {
            own.for_proxy = Some(Arc::new(Secrets::new(own.given.clone())?));
        }
        Ok(own)
    }

    pub fn values(&self) -> impl Iterator<Item = String> {
        self.given.iter().map(|secret| secret.value.clone())
    }

    pub fn add_to(&self, spec: &mut SandboxSpec, journal: &Journal) {
        for secret in &self.given {
            spec.environment
                .push(format!("{}={}", secret.name, secret.placeholder()));
        }
        spec.authority = self
            .for_proxy
            .as_ref()
            .map(|secrets| secrets.authority())
            .unwrap_or_default();
        for warning in &self.warnings {
            journal.warn_for_now(warning.clone());
        }
    }
}
