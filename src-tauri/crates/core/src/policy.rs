//! What the gate needs from a policy.

use crate::{prelude::*, sandbox::Place, tool_kind::ToolKind};
use serde_json::Map;

#[async_trait]
pub trait Policy: Send + Sync {
    /// Never fails: what cannot be judged is denied. Also returns the rules that were in force.
    async fn judge(&self, request: &PolicyRequest) -> (Judgement, Arc<Rulebook>);
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PolicyRequest {
    /// A Cedar entity such as `User::"anonymous"`; `None` if the configured one could not be
    /// resolved.
    pub principal: Option<String>,
    pub tool: String,
    #[serde(default, skip_serializing_if = "ToolKind::is_unknown")]
    pub tool_kind: ToolKind,
    pub input: Value,
    pub session: Map<String, Value>,
    #[serde(default)]
    pub sandbox: SandboxFacts,
    /// Whether the user has named the file as one that only looks like a secret.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fixture: bool,
}

/// What policy sees as `context.sandbox`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SandboxFacts {
    pub kind: String,
    /// Whether a call can touch nothing but the working copy and the relay.
    pub contained: bool,
    /// Whether the files are the real ones, and not a copy.
    pub in_place: bool,
}

/// Those of a managed container.
impl Default for SandboxFacts {
    fn default() -> Self {
        Self {
            kind: Place::MANAGED.into(),
            contained: true,
            in_place: false,
        }
    }
}

/// The key in a request's session that holds [`crate::tool::Tool::fingerprint`].
pub const TOOL_DEFINITION: &str = "tool_definition";

/// Ordered by strictness.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The names of the deciding rules.
    pub rules: Vec<String>,
    /// The verdict in words, such as "denied by no-secrets".
    pub reason: String,
    /// The parts of a shell line, or the files of a step, that are asked about or denied.
    pub marks: Vec<Span>,
    /// Whether this is a question that a grant may answer.
    pub grantable: bool,
    /// The ids of the grants that answered it.
    pub grants: Vec<String>,
}

/// A stretch of text, counted in Unicode code points, or of a step's files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct Span {
    pub from: usize,
    pub to: usize,
}

/// The text of every rule in one version of a policy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rulebook {
    pub version: String,
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Rule {
    pub name: String,
    pub text: String,
}

impl Rulebook {
    pub fn named(&self, names: &[String]) -> Vec<Rule> {
        self.rules
            .iter()
            .filter(|rule| names.contains(&rule.name))
            .cloned()
            .collect()
    }
}
