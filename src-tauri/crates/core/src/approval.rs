//! Questions for a person, and their answers.

use crate::diff::Diff;
use crate::event::Pause;
use crate::policy::{Rule, Span};
use crate::{Result, Timestamp};
use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// A question about one frozen call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub id: String,
    pub run: String,
    pub call: String,
    pub tool: String,
    pub input: Value,
    /// A person's edit, as it was before the hooks, if that is what is asked about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub edit: Option<Value>,
    pub preview: Preview,
    /// See [`crate::tool::Proposal::binding`].
    pub binding: Option<String>,
    /// Why this is being asked, in words.
    pub reason: String,
    pub rules: Vec<Rule>,
    /// The parts of a command that caused the question.
    pub marks: Vec<Span>,
    /// What the model said along with the call.
    pub agent_said: String,
    pub requested_at: Timestamp,
    /// When it is denied for want of an answer.
    pub expires_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Preview {
    Command {
        command: String,
        timeout_seconds: u64,
    },
    Code {
        code: String,
        timeout_seconds: u64,
    },
    Change {
        path: String,
        change: ChangeKind,
        diff: Diff,
    },
    Connection {
        host: String,
        port: u16,
    },
    Arguments {
        json: String,
    },
    /// `description` is what the server says about the tool.
    Mcp {
        server: String,
        description: String,
        json: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

impl Approval {
    /// The question as a heading. It holds no text from the model.
    pub fn title(&self) -> String {
        match &self.preview {
            Preview::Command { .. } => "Run a shell command?".into(),
            Preview::Change {
                change: ChangeKind::Added,
                ..
            } => "Create a file?".into(),
            Preview::Change {
                change: ChangeKind::Modified,
                ..
            } => "Change a file?".into(),
            Preview::Change {
                change: ChangeKind::Deleted,
                ..
            } => "Delete a file?".into(),
            Preview::Code { .. } => "Run Python code?".into(),
            Preview::Connection { .. } => "Connect to a host?".into(),
            Preview::Arguments { .. } => format!("Call {}?", self.tool),
            Preview::Mcp { .. } => format!("Call {}, outside the sandbox?", self.tool),
        }
    }

    /// Everything that would be approved, as plain text with hidden characters made visible.
    pub fn subject(&self) -> String {
        let text = match &self.preview {
            Preview::Command {
                command: source, ..
            }
            | Preview::Code { code: source, .. } => source.clone(),
            Preview::Change { path, diff, .. } => format!("{path}\n{diff}"),
            Preview::Connection { host, port } => format!("{host} port {port}"),
            Preview::Arguments { json } | Preview::Mcp { json, .. } => json.clone(),
        };
        crate::text::visible(text.strip_suffix('\n').unwrap_or(&text))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approve,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Answer {
    pub decision: Decision,
    /// Goes to the model, with an approval as well as with a denial.
    pub reason: Option<String>,
    /// Who answered.
    pub by: String,
    /// Where they answered, such as "window" or "notification".
    pub via: String,
    /// Arguments to run in place of those that were asked about. They go through the gate again.
    pub input: Option<Value>,
    /// The id of the grant that was saved with this answer.
    pub grant: Option<String>,
}

impl Answer {
    /// Who an answer is by when no person gave it.
    pub const AUTOMATIC: &str = "Paddock";
    /// Where an answer comes from when a grant that was saved for another question gave it.
    pub const VIA_GRANT: &str = "grant";
    pub const VIA_TIMEOUT: &str = "timeout";

    pub fn is_a_persons_denial(&self) -> bool {
        self.decision == Decision::Deny && self.by != Self::AUTOMATIC
    }
}

/// A person's message that the model has not seen yet.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Queued {
    pub id: i64,
    pub text: String,
}

/// What people have left for a run, from this process or another.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// A message stays here until an event that carries its id is committed.
    async fn messages(&self) -> Result<Vec<Queued>>;

    /// The first answer, if there is one yet.
    async fn answer(&self, approval: &Approval) -> Result<Option<Answer>>;

    /// Returns when it is worth looking for an answer again. Fails if none can come in this process.
    async fn wait(&self) -> Result<(), Pause>;
}
