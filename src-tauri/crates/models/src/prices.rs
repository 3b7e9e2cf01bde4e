//! The bundled price table.

use paddock_core::money::Tariff;
use std::{collections::HashMap, sync::LazyLock};

/// A test reads the table, and an empty one would only make Paddock ask for prices.
static TABLE: LazyLock<HashMap<String, Tariff>> =
    LazyLock::new(|| toml::from_str(include_str!("../prices.toml")).unwrap_or_default());

/// In tokens of input. The first family that a model's name starts with counts.
const CONTEXT_WINDOWS: [(&str, u64); 6] = [
    ("claude-haiku-4", 200_000),
    ("claude-", 1_000_000),
    ("gpt-5.4-mini", 272_000),
    ("gpt-", 922_000),
    ("gemini-", 1_048_000),
    ("nova-", 300_000),
];
/// Bedrock's profiles for one part of the world cost a tenth more than Anthropic's list price.
const REGIONAL_PROFILES: [&str; 5] = ["us.", "eu.", "apac.", "jp.", "au."];

/// Also knows a router's spelling (`anthropic/claude-sonnet-4.6`), Bedrock's and a snapshot's.
pub fn bundled(model: &str) -> Option<Tariff> {
    let tariff = *TABLE.get(&listed_name(model)?)?;
    match last_name(model).split_once("anthropic.") {
        Some((profile, _)) if REGIONAL_PROFILES.contains(&profile) => {
            Some(tariff.with_surcharge(10))
        }
        _ => Some(tariff),
    }
}

/// Known for the models whose price is.
pub fn context_window(model: &str) -> Option<u64> {
    let name = listed_name(model)?;
    CONTEXT_WINDOWS
        .iter()
        .find(|(family, _)| name.starts_with(family))
        .map(|(_, window)| *window)
}

fn last_name(model: &str) -> &str {
    model.rsplit('/').next().unwrap_or(model)
}

fn listed_name(model: &str) -> Option<String> {
    let mut name = last_name(model);
    if let Some((_, rest)) = name.split_once("anthropic.").or(name.split_once("amazon.")) {
        name = rest.trim_end_matches(":0").trim_end_matches("-v1");
    }
    if let Some((undated, date)) = name.rsplit_once('-')
        && date.len() == 8
        && date.bytes().all(|byte| byte.is_ascii_digit())
    {
        name = undated;
    }
    [name.into(), name.replace('.', "-")]
        .into_iter()
        .find(|name| TABLE.contains_key(name))
}
