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

/// Nova's price differs by region, and the table has that of these.
const NOVA_REGIONS: [&str; 3] = ["us-east-1", "us-east-2", "us-west-2"];

/// Also knows a router's spelling (`anthropic/claude-sonnet-4.6`), Bedrock's and a snapshot's.
pub fn bundled(model: &str) -> Option<Tariff> {
    let tariff = *TABLE.get(&listed_name(model)?)?;
    let name = last_name(model);
    match (name.split_once("anthropic."), name.split_once("amazon.")) {
        (Some(("us-gov.", _)), _) => Some(tariff.with_surcharge(20)),
        (Some((profile, _)), _) if REGIONAL_PROFILES.contains(&profile) => {
            Some(tariff.with_surcharge(10))
        }
        (_, Some((profile, _))) if !matches!(profile, "" | "us.") => None,
        _ => Some(tariff),
    }
}

/// Whether Bedrock charges no more than the bundled price in a region.
pub fn holds_in_region(model: &str, region: &str) -> bool {
    if model.contains("amazon.") {
        return NOVA_REGIONS.contains(&region);
    }
    !region.starts_with("us-gov") || model.contains("us-gov.")
}

/// In percent, for the model whose price the tier raises most.
pub(crate) fn tier_surcharge(tier: &str) -> u64 {
    match tier {
        "priority" | "fast" => 150,
        "ultrafast" => 200,
        _ => 0,
    }
}

/// For the models that refuse the usual output cap.
pub fn most_output_tokens(model: &str) -> Option<u32> {
    let mut families = ["nova-micro", "nova-lite", "nova-pro", "nova-premier"].into_iter();
    families
        .any(|family| model.contains(family))
        .then_some(10_000)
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
    for date in ["-00000000", "-0000-00-00"] {
        if name
            .replace(|c: char| c.is_ascii_digit(), "0")
            .ends_with(date)
        {
            name = name.get(..name.len() - date.len())?;
        }
    }
    [name.into(), name.replace('.', "-")]
        .into_iter()
        .find(|name| TABLE.contains_key(name))
}
