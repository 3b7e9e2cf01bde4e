//! The secrets in the settings of an MCP server or the trace collector.

use super::{Telemetry, keys};
use paddock_core::prelude::*;
use paddock_plugins::{Masker, Secrets};
use std::collections::BTreeMap;

const STORED: &str = "${keyring}";
/// A value is taken for a secret if a word of its name ends in one of these.
const TELLING: &str = "KEY KEYS TOKEN SECRET SECRETS PASS PASSWD PASSWORD PASSPHRASE AUTH \
    AUTHORIZATION CREDENTIAL CREDENTIALS COOKIE";

/// Headers, or environment variables.
type Values = BTreeMap<String, String>;

/// Whom a secret is for. The address is part of it, so that no other server of that name gets it.
pub(crate) struct Recipient<'a> {
    pub name: &'a str,
    pub url: Option<String>,
}

impl Recipient<'_> {
    pub fn collector(telemetry: &Telemetry) -> Self {
        Self {
            name: "the trace collector",
            url: Some(telemetry.otlp_endpoint.clone()),
        }
    }

    /// Fills in what is in the keyring or the environment. Returns the secrets among the values.
    pub async fn fill_in(&self, values: &mut Values) -> Result<Vec<String>> {
        let mut secrets = Vec::new();
        for (key, value) in values {
            let is_stored = value == STORED;
            *value = if is_stored {
                self.stored(key).await?
            } else {
                with_variables(value, &mut secrets)?
            };
            if is_stored || is_telling(key) {
                // A header may be `Bearer KEY`, and the key can turn up alone.
                secrets.push(value.trim_start_matches("Bearer ").to_owned());
            }
        }
        Ok(secrets)
    }

    /// Moves newly typed secrets to the keyring, so that none is written to the configuration.
    pub async fn store(&self, values: &mut Values, old: &Values) -> Result<()> {
        for (key, value) in values {
            let is_typed =
                old.get(key) != Some(value) && !value.is_empty() && !value.contains("${");
            if is_typed && (looks_secret(value) || is_telling(key)) {
                keys::store(self.account(key), std::mem::replace(value, STORED.into())).await?;
            }
        }
        Ok(())
    }

    /// Refuses an address or an argument that is new and holds a secret.
    pub fn check_plain<'a>(
        &self,
        mut typed: impl Iterator<Item = &'a String>,
        old: &[String],
    ) -> Result<()> {
        if !typed.any(|text| !old.contains(text) && looks_secret(text)) {
            return Ok(());
        }
        let message = format!(
            "The address or an argument of {} holds a secret, which would be written to a file.",
            self.name
        );
        Err(Problem::new(Code::Usage, message)
            .remedy("Write ${NAME} in its place, and set that environment variable."))
    }

    async fn stored(&self, key: &str) -> Result<String> {
        keys::stored(self.account(key)).await?.ok_or_else(|| {
            Problem::new(
                Code::Key,
                format!("The keyring has no {key} for {}.", self.name),
            )
            .remedy("Enter it again in the window.")
        })
    }

    fn account(&self, key: &str) -> String {
        let name = format!("mcp/{}/{key}", self.name);
        match &self.url {
            Some(url) => keys::account(&name, url),
            None => name,
        }
    }
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-otherwise}`. Adds the secrets among them.
pub(crate) fn with_variables(mut written: &str, secrets: &mut Vec<String>) -> Result<String> {
    let mut filled = String::new();
    while let Some((before, rest)) = written.split_once("${")
        && let Some((inside, after)) = rest.split_once('}')
    {
        let inside = inside.trim_start_matches("env:");
        let value = match inside.split_once(":-") {
            Some((name, otherwise)) => keys::from_environment(name).unwrap_or(otherwise.into()),
            None => keys::from_environment(inside)?,
        };
        if is_telling(inside) || looks_secret(&value) {
            secrets.push(value.clone());
        }
        filled.extend([before, &value]);
        written = after;
    }
    Ok(filled + written)
}

fn looks_secret(text: &str) -> bool {
    let masker = Masker {
        secrets: Secrets::Likely,
        ..Masker::default()
    };
    masker.mask(text) != text
}

/// `TOKEN_FILE` names a file, and `MAX_TOKENS` counts something.
fn is_telling(name: &str) -> bool {
    let name = name.to_uppercase();
    let is_a_place = ["FILE", "PATH", "DIR", "URL"]
        .iter()
        .any(|word| name.ends_with(word));
    !is_a_place
        && name
            .split(['_', '-'])
            .any(|word| TELLING.split(' ').any(|telling| word.ends_with(telling)))
}
