//! API keys. They live in the operating system's keyring or the environment, never in a file.

use super::{Config, ModelConfig};
use crate::background::blocking;
use keyring::Entry;
use paddock_core::prelude::*;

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
    match stored(account(name, &model.base_url())).await {
        // A server on plain HTTP is a local one, which seldom wants a key. Bedrock can do with AWS's own.
        Err(_)
            if model.base_url().starts_with("http:")
                || model.api == paddock_models::Api::Bedrock =>
        {
            Ok(None)
        }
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
    let of_models = config.models.values().map(|model| &model.api_key_env);
    let of_search = config.search.iter().map(|search| &search.api_key_env);
    let of_slack = config
        .slack
        .iter()
        .flat_map(|slack| [&slack.app_token_env, &slack.bot_token_env]);
    let of_aws = config
        .models
        .values()
        .filter(|model| model.api == paddock_models::Api::Bedrock && model.api_key_env.is_none())
        .flat_map(|model| model.aws().secrets());
    let variables = of_models
        .chain(of_search)
        .chain(of_slack)
        .flatten()
        .map(String::as_str);
    let keys = variables
        .filter_map(|variable| from_environment(variable).ok())
        .chain(of_aws)
        .chain(known.iter().cloned());
    keys.filter(|key| key.len() >= SHORTEST_KEY && !PLACEHOLDERS.contains(&key.as_str()))
        .collect()
}

/// What is typed where a variable's name belongs is sometimes the key itself, which must not reach the file.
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
    let key = std::env::var(variable)
        .ok()
        .map(|key| key.trim().to_owned())
        .filter(|key| !key.is_empty());
    key.ok_or_else(|| {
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
    blocking(
        move || match Entry::new(SERVICE, &account).and_then(|entry| entry.get_password()) {
            Err(keyring::Error::NoEntry) => Ok(None),
            found => found.map(Some).map_err(unavailable),
        },
    )
    .await
}

pub(crate) async fn store(account: String, key: String) -> Result<()> {
    blocking(move || {
        Entry::new(SERVICE, &account)
            .and_then(|entry| entry.set_password(&key))
            .map_err(unavailable)
    })
    .await
}

/// There may be no such key, or no keyring, and neither is a failure.
pub(crate) async fn forget(account: String) {
    let _ = blocking(move || {
        Entry::new(SERVICE, &account)
            .and_then(|entry| entry.delete_credential())
            .map_err(unavailable)
    })
    .await;
}

fn unavailable(error: keyring::Error) -> Problem {
    let cause = Entry::store_status().as_ref().err().unwrap_or(&error);
    Problem::new(Code::Keyring, format!("No keyring can be used: {cause}."))
        .remedy("Start or unlock one (GNOME Keyring, KWallet), or name an environment variable that holds the key.")
}
