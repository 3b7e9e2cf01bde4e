//! What the gate needs from a tool.

use crate::approval::Preview;
use crate::event::EventKind;
use crate::gate::Cleared;
use crate::message::Outcome;
use crate::network::UntimedWait;
use crate::sandbox::{Sandbox, SandboxError};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// JSON Schema of the arguments.
    pub schema: Value,
}

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    /// Spares the step a checkpoint.
    fn only_reads(&self) -> bool {
        false
    }

    /// For a tool whose definition can change: identifies the one in force. A grant holds for that one only.
    fn fingerprint(&self) -> Option<&str> {
        None
    }

    /// Checks the arguments and returns the one spelling that policy, people and the tool will see.
    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError>;

    /// What a person is shown when asked about this call.
    async fn propose(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        Ok(Proposal::of_arguments(input))
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError>;
}

/// The file tool that a draft or a call of the file editor amounts to.
pub fn stands_for(tool: &str, input: &Value) -> Option<&'static str> {
    match (tool, input.get("command").and_then(Value::as_str)) {
        ("write_draft", _) | ("sandbox_file_editor", Some("create")) => Some("write_file"),
        ("sandbox_file_editor", Some("view")) => Some("read_file"),
        ("sandbox_file_editor", Some(_)) => Some("edit_file"),
        _ => None,
    }
}

pub struct Proposal {
    pub preview: Preview,
    /// Identifies the state that the preview was made from. If it changes, the approval is void.
    pub binding: Option<String>,
}

impl Proposal {
    pub fn of_arguments(input: &Value) -> Self {
        Self {
            preview: Preview::Arguments {
                json: format!("{input:#}"),
            },
            binding: None,
        }
    }
}

pub struct ToolContext<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub stop: &'a CancellationToken,
    pub waits: &'a UntimedWait,
    pub on_output: &'a (dyn Fn(&str) + Sync),
    /// Adds an event to the log, ahead of the call's result.
    pub record: &'a (dyn Fn(EventKind) + Sync),
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolOutput {
    pub outcome: Outcome,
    /// What the model reads.
    pub content: String,
    /// A few words for the timeline, such as "exit 1". Never quotes the content, which may get masked.
    pub summary: String,
}

impl ToolOutput {
    pub fn done(content: impl Into<String>, summary: impl Into<String>) -> Self {
        Self {
            outcome: Outcome::Done,
            content: content.into(),
            summary: summary.into(),
        }
    }

    pub fn stopped() -> Self {
        Self::ended(
            Outcome::Interrupted,
            "Interrupted: the user stopped the run.",
        )
    }

    pub fn ended(outcome: Outcome, content: impl Into<String>) -> Self {
        Self {
            outcome,
            content: content.into(),
            summary: String::new(),
        }
    }
}

/// A failure that goes back to the model as the call's result.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ToolError {
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    SandboxLost(String),
    /// Ends the invocation, since no other call would fare better.
    #[error("{0}")]
    SandboxDown(crate::Problem),
}

impl From<SandboxError> for ToolError {
    fn from(error: SandboxError) -> Self {
        match error {
            SandboxError::Refused(why) => Self::Failed(why),
            SandboxError::Lost(why) => Self::SandboxLost(why),
            SandboxError::Down(problem) => Self::SandboxDown(problem),
        }
    }
}
