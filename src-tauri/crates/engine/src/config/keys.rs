//! API keys. They live in the operating system's keyring or the environment, never in a file.

use super::{Config, ModelConfig, filled};
use crate::background::blocking;
use keyring::Entry;
use paddock_core::prelude::*;
use paddock_models::Api;

const SERVICE: &str = "paddock";
/// What local servers' manuals have people type in place of a key. Code is full of these words.
const PLACEHOLDERS: [&str; 5] = [
    "lm-studio",
    "not-needed",
    "no-key-required",
    "sk-no-key-required",
    "placeholder",
];
const SHORTEST_KEY: usize = 8;

/// The account names the server, so that a stored key is never sent to another.
pub(crate) fn account(name: &str, base_url: &str) -> String {
    let origin = reqwest::Url::parse(base_url.trim()).map(|url| url.origin().ascii_serialization());
    format!("{name}@{}", origin.unwrap_or_default())
}

pub(crate) async fn for_model(name: &str, model: &ModelConfig) -> Result<Option<String>> {
    if let Some(variable) = &model.api_key_env {
        return from_environment(variable).map(Some);
    }
    let base_url = model.base_url();
    // A server on plain HTTP is local, and seldom wants a key. Bedrock can do with AWS's own.
    let needs_none = base_url.starts_with("http:") || model.api == Api::Bedrock;
    match stored(account(name, &base_url)).await {
        Err(_) if needs_none => Ok(None),
        found => found,
    }
}

pub(crate) async fn of_all_models(config: &Config) -> Vec<String> {
    let mut keys = Vec::new();
    for (name, model) in &config.models {
        keys.extend(for_model(name, model).await.unwrap_or_default());
    }
    keys
}

/// `known`, and the keys in every variable and AWS profile that the configuration names.
pub(crate) fn to_be_masked(config: &Config, known: &[String]) -> Vec<String> {
    let mut variables: Vec<&String> = Vec::new();
    let mut of_aws = Vec::new();
    for model in config.models.values() {
        variables.extend(&model.api_key_env);
        if model.api == Api::Bedrock && model.api_key_env.is_none() {
            of_aws.extend(model.aws().secrets());
        }
    }
    variables.extend(config.secrets.values().flat_map(|secret| &secret.value_env));
    if let Some(search) = &config.search {
        variables.extend(&search.api_key_env);
    }
    if let Some(slack) = &config.slack {
        variables.extend(&slack.app_token_env);
        variables.extend(&slack.bot_token_env);
    }
    let mut keys: Vec<_> = variables
        .into_iter()
        .flat_map(|name| from_environment(name))
        .collect();
    keys.extend(of_aws);
    keys.extend_from_slice(known);
    keys.retain(|key| key.len() >= SHORTEST_KEY && !PLACEHOLDERS.contains(&key.as_str()));
    keys
}

/// People sometimes type the key in place of its variable's name, and it must not reach the file.
pub(crate) fn check_variable_name(typed: &str) -> Result<()> {
    if looks_like_a_variable(typed) || from_environment(typed).is_ok() {
        return Ok(());
    }
    Err(Problem::new(
        Code::Usage,
        "That is not the name of an environment variable.",
    )
    .remedy("Give the variable's name, such as MY_KEY, and not the key itself."))
}

fn looks_like_a_variable(typed: &str) -> bool {
    typed
        .chars()
        .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

pub(crate) fn from_environment(variable: &str) -> Result<String> {
    filled(std::env::var(variable).ok().as_ref()).ok_or_else(|| {
        // What was typed here is sometimes the key itself.
        let named = if looks_like_a_variable(variable) {
            variable
        } else {
            "that the configuration names for the key"
        };
        Problem::new(
            Code::Key,
            format!("The environment variable {named} is not set."),
        )
        .remedy("Set it before you start Paddock, or store the key in Settings.")
    })
}

pub(crate) async fn stored(account: String) -> Result<Option<String>> {
    let read = move || match Entry::new(SERVICE, &account)?.get_password() {
        Err(keyring::Error::NoEntry) => Ok(None),
        found => found.map(Some),
    };
    in_keyring(read).await
}

pub(crate) async fn store(account: String, key: String) -> Result<()> {
    in_keyring(move || Entry::new(SERVICE, &account)?.set_password(&key)).await
}

/// There may be no such key, or no keyring, and neither is a failure.
pub(crate) async fn forget(account: String) {
    let _ = in_keyring(move || Entry::new(SERVICE, &account)?.delete_credential()).await;
}

async fn in_keyring<T: Send + 'static>(
    work: impl FnOnce() -> keyring::Result<T> + Send + 'static,
) -> Result<T> {
    blocking(move || work().map_err(unavailable)).await
}

fn unavailable(error: keyring::Error) -> Problem {
    let cause = Entry::store_status().as_ref().err().unwrap_or(&error);
    Problem::new(Code::Keyring, format!("No keyring can be used: {cause}.")).remedy(
        "Start or unlock one (GNOME Keyring, KWallet), \
         or name an environment variable that holds the key.",
    )
}
