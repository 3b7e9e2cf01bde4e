//! What the gate needs from a tool.

mod arguments;
mod typed;

pub use arguments::{Count, read_as_declared, relative};
pub use typed::{Typed, TypedTool};

use crate::{
    approval::Preview,
    message::ToolOutput,
    prelude::*,
    sandbox::{Command, Sandbox, SandboxError},
    tool_kind::ToolSpec,
    wait::UntimedWait,
};
use tokio_util::sync::CancellationToken;

#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> &ToolSpec;

    /// False for a tool that this run cannot use. Guards may still name it.
    fn is_offered(&self) -> bool {
        true
    }

    /// For a tool whose definition can change: identifies the one in force. A grant holds for that
    /// one only.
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

/// Frozen arguments that have passed the gate. Only the gate makes one, and a tool needs one to
/// run.
pub struct Cleared {
    pub(crate) call: String,
    pub(crate) tool: Arc<dyn Tool>,
    pub(crate) input: Value,
    /// What the model should know about how the call came to run.
    pub(crate) remark: Option<String>,
    pub(crate) is_approved: bool,
}

impl Cleared {
    pub fn input(&self) -> &Value {
        &self.input
    }

    pub fn remark(&self) -> Option<&str> {
        self.remark.as_deref()
    }

    /// Whether a person has said yes to it, just now or by a grant.
    pub fn is_approved(&self) -> bool {
        self.is_approved
    }
}

pub struct Proposal {
    pub preview: Preview,
    /// Identifies the state that the preview was made from. If it changes, the approval is void.
    pub binding: Option<String>,
}

impl Proposal {
    pub fn of_arguments(input: &Value) -> Self {
        Preview::Arguments {
            json: format!("{input:#}"),
        }
        .into()
    }
}

impl From<Preview> for Proposal {
    fn from(preview: Preview) -> Self {
        Self {
            preview,
            binding: None,
        }
    }
}

pub struct ToolContext<'a> {
    pub sandbox: &'a dyn Sandbox,
    pub stop: &'a CancellationToken,
    pub waits: &'a UntimedWait,
    pub on_output: &'a (dyn Fn(&str) + Sync),
}

impl<'a> ToolContext<'a> {
    /// A command that shows its output as it comes, and ends when the run is stopped.
    pub fn command(
        &self,
        script: &'a str,
        arguments: &'a [&'a str],
        seconds: u64,
        output_cap: usize,
    ) -> Command<'a> {
        Command {
            script,
            arguments,
            timeout: Duration::from_secs(seconds),
            waits: self.waits,
            output_cap,
            keep_above: None,
            with_parts: false,
            stop: self.stop,
            on_output: self.on_output,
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
            SandboxError::Refused(_) | SandboxError::IsFolder(_) => Self::Failed(error.to_string()),
            SandboxError::Lost(why) => Self::SandboxLost(why),
            SandboxError::Down(problem) => Self::SandboxDown(problem),
        }
    }
}
