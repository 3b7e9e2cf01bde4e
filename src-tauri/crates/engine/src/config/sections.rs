//! The small sections that the window edits as they are.

use paddock_core::{Money, prelude::*, sandbox::Place};
use serde_json::Map;
use std::{collections::BTreeMap, num::NonZeroU32};

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LoopGuardSettings {
    /// How often a call or a cycle must come with the same results. 0 switches the guard off.
    pub repeats: u8,
}

impl Default for LoopGuardSettings {
    fn default() -> Self {
        Self { repeats: 4 }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PluginSettings {
    pub disabled: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Network {
    pub allow_private: Vec<String>,
    pub groups: paddock_policy::HostGroups,
    /// Whether the sandbox's package managers go to their usual registries, not to the user's.
    pub ignore_registries: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    pub provider: paddock_tools::web::SearchProvider,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HistorySettings {
    /// A run is deleted when it has been at an end for this long. Unless it is set, runs are kept.
    pub keep_days: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Telemetry {
    /// A collector's address for OTLP over HTTP.
    pub otlp_endpoint: String,
    /// `${NAME}` is an environment variable.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
}

/// A saved way to start a run. What it leaves out is chosen as usual.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Preset {
    pub task: Option<String>,
    pub workspace: Option<String>,
    #[ts(optional = nullable)]
    pub agent: Option<String>,
    pub model: Option<String>,
    pub policy: Option<String>,
    /// Also taken as text, as it was typed.
    #[ts(type = "number | string | null")]
    pub budget_usd: Option<Money>,
    #[ts(type = "Record<string, JsonValue>")]
    pub context: Map<String, Value>,
    pub place: Option<Place>,
}
