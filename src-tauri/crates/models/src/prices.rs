//! The bundled price table.

use paddock_core::money::Tariff;
use std::collections::HashMap;
use std::sync::LazyLock;

/// A test reads the table, and an empty one would only make Paddock ask for prices.
static TABLE: LazyLock<HashMap<String, Tariff>> =
    LazyLock::new(|| toml::from_str(include_str!("../prices.toml")).unwrap_or_default());

/// Also finds a model under a router's spelling (`anthropic/claude-sonnet-4.6`) or a dated snapshot's.
pub fn bundled(model: &str) -> Option<Tariff> {
    let name = model.rsplit('/').next().unwrap_or(model);
    let undated = name
        .rsplit_once('-')
        .filter(|(_, date)| date.len() == 8 && date.bytes().all(|byte| byte.is_ascii_digit()))
        .map_or(name, |(name, _)| name);
    TABLE.get(undated).or_else(|| TABLE.get(&undated.replace('.', "-"))).copied()
}
