//! What a kind of sandbox declares. The configuration, the command line, policy and the window's
//! picker all go by this.

use crate::provider::SandboxProvider;
use futures::future::BoxFuture;
use paddock_core::{prelude::*, sandbox::Place};
use std::path::PathBuf;

#[derive(Serialize, TS)]
#[ts(rename = "SandboxKind")]
pub struct Kind {
    /// In the configuration, the log and policies.
    pub name: &'static str,
    /// As it stands in the middle of a sentence.
    pub noun: &'static str,
    pub description: &'static str,
    /// What commands can reach over the network.
    pub reach: &'static str,
    /// The first may follow a colon in `--sandbox`.
    #[ts(as = "Vec<Field>")]
    pub fields: &'static [Field],
    /// Whether it can work on files that are already there.
    pub works_in_place: bool,
    /// Whether a call can touch nothing but the working copy and the relay.
    #[serde(skip)]
    pub contained: fn(&Place) -> bool,
    #[serde(skip)]
    pub needs_docker: bool,
    #[serde(skip)]
    pub connect: for<'a> fn(&'a Place, &'a Access) -> BoxFuture<'a, Result<Provider>>,
}

pub type Provider = Arc<dyn SandboxProvider>;

#[derive(Serialize, TS)]
#[ts(rename = "SandboxField")]
pub struct Field {
    /// Its key under `[sandbox]`.
    pub name: &'static str,
    pub label: &'static str,
    pub hint: &'static str,
    pub required: bool,
    /// Set for a choice between yes and no: the value that says yes.
    pub ticked: Option<&'static str>,
}

impl Field {
    pub(crate) const fn optional(
        name: &'static str,
        label: &'static str,
        hint: &'static str,
    ) -> Self {
        Self {
            name,
            label,
            hint,
            required: false,
            ticked: None,
        }
    }
}

/// How this computer gets at Docker, other hosts and clusters, if not in the usual way.
pub struct Access {
    pub docker_host: Option<String>,
    pub ssh_config: Option<PathBuf>,
    pub kubeconfig: Option<PathBuf>,
}

impl Kind {
    pub fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field.name == name)
    }

    /// As `--sandbox` takes it.
    pub(crate) fn usage(&self) -> String {
        match self.fields.first() {
            Some(field) if field.required => format!("{}:{}", self.name, field.name.to_uppercase()),
            Some(field) => format!("{}[:{}]", self.name, field.name.to_uppercase()),
            None => self.name.into(),
        }
    }
}
