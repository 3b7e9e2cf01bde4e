//! Questions for a person, and their answers.

use crate::{
    diff::Diff,
    network::Endpoint,
    policy::{Rule, Span},
    prelude::*,
    text::visible,
    tool_kind::{MCP_PREFIX, ToolKind},
};

/// A question about one frozen call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Approval {
    pub id: String,
    pub run: String,
    pub call: String,
    pub tool: String,
    #[serde(default, skip_serializing_if = "ToolKind::is_unknown")]
    #[ts(optional, as = "Option<ToolKind>")]
    pub tool_kind: ToolKind,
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
        /// 0 if it is not known.
        timeout_seconds: u64,
        /// If so, it has no time limit.
        #[serde(default)]
        background: bool,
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
        /// Hosts that the command is likely to reach too. The answer is also theirs.
        #[serde(default)]
        others: Vec<Endpoint>,
        /// The line that is running, if it is a shell's.
        #[serde(default)]
        command: Option<String>,
    },
    /// What a step has already done to the working copy.
    Changes {
        /// The call that did it, in a line.
        step: String,
        /// Those that are asked about come first.
        files: Vec<FileDiff>,
        /// How many are asked about.
        asked: usize,
        /// How many more files it changed than are listed.
        more: usize,
    },
    /// The agent's own.
    Question {
        question: String,
        options: Vec<String>,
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FileDiff {
    pub path: String,
    pub change: ChangeKind,
    pub diff: Diff,
}

impl ChangeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        }
    }
}

impl Approval {
    /// The question as a heading. It holds no text from the model.
    pub fn title(&self) -> String {
        let tool = visible(&self.tool);
        match &self.preview {
            Preview::Command { .. } => "Run a shell command?".into(),
            Preview::Code { .. } => "Run Python code?".into(),
            Preview::Connection { others, .. } if others.is_empty() => "Connect to a host?".into(),
            Preview::Connection { others, .. } => format!("Connect to {} hosts?", others.len() + 1),
            Preview::Changes { .. } => "Keep what this step changed?".into(),
            Preview::Question { .. } => "The agent has a question".into(),
            Preview::Change { change, .. } => match change {
                ChangeKind::Added => "Create a file?".into(),
                ChangeKind::Modified => "Change a file?".into(),
                ChangeKind::Deleted => "Delete a file?".into(),
            },
            Preview::Arguments { .. } if self.tool_kind == ToolKind::Install => {
                "Install system packages?".into()
            }
            Preview::Arguments { .. } => format!("Call {tool}?"),
            Preview::Mcp { server, .. } => {
                let tool = tool.replacen(&format!("{MCP_PREFIX}{server}__"), "", 1);
                let server = visible(server);
                format!("Call {tool} on the MCP server {server}, outside the sandbox?")
            }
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
            Preview::Connection { .. } => {
                let hosts: Vec<_> = self.endpoints().iter().map(Endpoint::to_string).collect();
                hosts.join(", ")
            }
            Preview::Changes { files, more, .. } => describe_changes(files, *more),
            Preview::Question { question, options } => {
                let numbered = (1..)
                    .zip(options)
                    .map(|(number, option)| format!("\n{number}. {option}"));
                question.clone() + &numbered.collect::<String>()
            }
            Preview::Arguments { json } | Preview::Mcp { json, .. } => json.clone(),
        };
        visible(text.strip_suffix('\n').unwrap_or(&text))
    }

    /// The labels for approving and for denying.
    pub fn choices(&self) -> [&'static str; 2] {
        match self.preview {
            Preview::Changes { .. } => ["Keep", "Take back"],
            Preview::Question { .. } => ["Answer", "Skip"],
            _ => ["Approve", "Deny"],
        }
    }

    /// The answers that the agent proposes, if the question is its own.
    pub fn options(&self) -> Option<&[String]> {
        match &self.preview {
            Preview::Question { options, .. } => Some(options),
            _ => None,
        }
    }

    /// Every host that is asked about.
    pub fn endpoints(&self) -> Vec<Endpoint> {
        let Preview::Connection {
            host, port, others, ..
        } = &self.preview
        else {
            return Vec::new();
        };
        let first = Endpoint {
            host: host.clone(),
            port: *port,
        };
        [vec![first], others.clone()].concat()
    }
}

fn describe_changes(files: &[FileDiff], more: usize) -> String {
    let mut text = String::new();
    for FileDiff { path, change, diff } in files {
        text += &format!("{} ({})\n{diff}", path.replace('\n', "\\n"), change.name());
    }
    if more > 0 {
        text += &format!("[And {more} more.]");
    }
    text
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
    /// Goes to the model, with an approval as well as with a denial. For a question of the
    /// agent's own, this is the answer.
    pub reason: Option<String>,
    /// Who answered.
    pub by: String,
    /// Where they answered, such as "window" or "notification".
    pub via: String,
    /// Arguments to run in place of those that were asked about. They go through the gate again.
    pub input: Option<Value>,
    /// The id of the grant that was saved with this answer.
    pub grant: Option<String>,
    /// For a connection: the approval is also for the hosts that the command goes on to reach.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(skip)]
    pub whole_command: bool,
    /// Read it with [`Self::source`], since older records lack it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(skip)]
    pub source: Option<AnswerSource>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnswerSource {
    #[default]
    Person,
    /// One that was saved for another question.
    Grant,
    Timeout,
    /// The run was told to deny what it would have to ask about.
    Unattended,
}

impl Answer {
    /// Who an answer is by when no person gave it.
    pub const AUTOMATIC: &str = "Paddock";

    /// The denial of a question that no person is going to answer.
    pub fn unattended(why: String) -> Self {
        Self {
            decision: Decision::Deny,
            reason: Some(why),
            by: Self::AUTOMATIC.into(),
            via: "hook".into(),
            input: None,
            grant: None,
            whole_command: false,
            source: Some(AnswerSource::Unattended),
        }
    }

    pub fn source(&self) -> AnswerSource {
        self.source
            .unwrap_or(match (self.by.as_str(), self.via.as_str()) {
                (_, "grant") => AnswerSource::Grant,
                (_, "timeout") => AnswerSource::Timeout,
                (Self::AUTOMATIC, "terminal") => AnswerSource::Unattended,
                _ => AnswerSource::Person,
            })
    }

    pub fn is_a_persons_denial(&self) -> bool {
        self.decision == Decision::Deny && self.source() == AnswerSource::Person
    }
}
