//! Other people's agents as clients of the supervisor. None has a gate of its own.
//!
//! An agent tells of each tool call through a hook. A connected one runs where it always did. A
//! hosted one runs in Paddock's sandbox, and is driven over the Agent Client Protocol.

pub mod acp;
pub mod event;
pub mod foreign_tool;
pub mod managed;
pub mod mediator;
mod patch;
pub mod reply;
pub mod settings_file;
mod tool_result;
mod translation;
pub mod usage;

use paddock_core::prelude::*;
use strum::{Display, EnumString};

/// Whose hooks an agent has.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, Display, EnumString, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Protocol {
    Claude,
    Codex,
    Strands,
}

impl Protocol {
    pub fn label(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Strands => "Strands",
        }
    }

    /// What the agent does without a word to its hooks.
    pub fn unseen(self) -> &'static str {
        match self {
            Self::Claude => {
                "Files that are named with @ reach the model unjudged, \
                 and the output of a call that fails reaches it unmasked."
            }
            Self::Codex => {
                "Web searches, and what is typed into a command that is already \
                 running, are not judged."
            }
            Self::Strands => {
                "What your program does outside its tools, and other agents' calls, are not judged."
            }
        }
    }
}
