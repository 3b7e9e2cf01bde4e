//! What a run starts with.

use crate::{Money, prelude::*, sandbox::Place};
use serde_json::Map;

/// What was chosen for a run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Setup {
    pub task: String,
    pub workspace: String,
    /// Who proposes the calls, unless it is the built-in loop.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub agent: Option<String>,
    /// The model's name in the configuration.
    pub model: String,
    /// The model's name at its server.
    pub model_id: String,
    /// Preset names and absolute paths.
    pub policies: Vec<String>,
    #[ts(type = "Record<string, JsonValue>")]
    pub context: Map<String, Value>,
    #[serde(default)]
    pub place: Place,
    pub image: String,
    /// Whether a person chose the image, so that the folder's next run gets it too.
    pub own_image: bool,
    /// Whether the sandbox's home is the one that this folder's runs share.
    pub keep_home: bool,
    /// Whether the copy has what git ignores.
    pub with_ignored: bool,
    /// Whether the copy has the history although that reveals a file which was left out.
    pub with_history: bool,
    /// The tracked files that the folder's `fixtures` cover.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub fixtures: Vec<String>,
    pub budget_usd: Money,
    /// The bundled sample with the scripted model. Its costs are pretend.
    pub tour: bool,
    /// The run whose conversation and files this one started with.
    #[serde(default)]
    pub forked_from: Option<String>,
}

impl Setup {
    /// Whether a call's `path` is one of the fixtures.
    pub fn is_fixture(&self, input: &Value) -> bool {
        input
            .get("path")
            .is_some_and(|path| self.fixtures.iter().any(|fixture| path == fixture))
    }
}
