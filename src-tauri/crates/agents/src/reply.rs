//! What a hook says back. An agent takes any other failure for a yes.

use crate::{
    Protocol,
    event::{EventName, HookEvent},
    tool_result::in_shape_of,
};
use paddock_core::{event::Ending, prelude::*};

/// How a hook's process ends.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub status: u8,
    /// For standard output if the status is 0, and else for standard error.
    pub text: String,
}

/// What the model gets with a call's result.
#[derive(Default)]
pub struct Feedback {
    /// In place of the result.
    pub replacement: Option<String>,
    pub news: String,
}

impl Reply {
    /// The status with which every agent holds back a call or a prompt.
    pub const BLOCKING: u8 = 2;

    pub fn blocking(why: &str) -> Self {
        Self {
            status: Self::BLOCKING,
            text: format!("DENIED: {why}"),
        }
    }

    fn specific(event: EventName, fields: Value) -> Self {
        let output = paddock_core::merged([json!({ "hookEventName": event }), fields]);
        Self {
            status: 0,
            text: json!({ "hookSpecificOutput": output }).to_string(),
        }
    }

    pub(crate) fn changes_the_call(&self) -> bool {
        let output: Value = serde_json::from_str(&self.text).unwrap_or_default();
        output.pointer("/hookSpecificOutput/updatedInput").is_some()
    }

    pub fn denial(why: &str) -> Self {
        Self::specific(
            EventName::PreToolUse,
            json!({ "permissionDecision": "deny", "permissionDecisionReason": why }),
        )
    }
}

impl Protocol {
    /// Claude Code skips its own question after "allow", which is right only if a person has had
    /// Paddock's. To Codex, "allow" without new arguments is a failure.
    pub(crate) fn permission(self, is_approved: bool, changed: Option<Value>) -> Reply {
        let fields = match (changed, self) {
            (Some(input), _) => json!({ "permissionDecision": "allow", "updatedInput": input }),
            (None, Self::Claude) if !is_approved => return Reply::default(),
            (None, Self::Codex) => return Reply::default(),
            (None, _) => json!({ "permissionDecision": "allow" }),
        };
        Reply::specific(EventName::PreToolUse, fields)
    }

    pub fn feedback(self, event: &HookEvent, feedback: Feedback) -> Reply {
        let Feedback { replacement, news } = feedback;
        let mut fields = serde_json::Map::new();
        match (replacement, self) {
            (Some(text), Self::Codex) => {
                let reason = format!("{text}\n\n{news}");
                return Reply {
                    status: 0,
                    text: json!({ "decision": "block", "reason": reason.trim() }).to_string(),
                };
            }
            (Some(text), Self::Strands) => {
                drop(fields.insert("updatedToolOutput".into(), text.into()))
            }
            (Some(text), Self::Claude) if event.name == EventName::PostToolUse => {
                fields.insert(
                    "updatedToolOutput".into(),
                    in_shape_of(&event.tool_response, &text),
                );
            }
            _ => {}
        }
        if !news.is_empty() {
            fields.insert("additionalContext".into(), news.into());
        }
        if fields.is_empty() {
            return Reply::default();
        }
        Reply::specific(event.name, fields.into())
    }

    /// For an event that Paddock could not see through. A call is denied, and a result withheld.
    pub fn failure(self, event: &HookEvent, ending: &Ending) -> Reply {
        let why = match ending {
            Ending::Failed { problem } => format!("Paddock cannot go on. {problem}"),
            Ending::Paused { pause } => {
                format!("Paddock has paused this run. {}", pause.describe())
            }
            Ending::Done | Ending::Stopped => {
                "The user has stopped this run in Paddock. End your turn.".into()
            }
        };
        match event.name {
            EventName::PreToolUse | EventName::UserPromptSubmit => Reply::blocking(&why),
            EventName::PostToolUse | EventName::PostToolUseFailure => {
                let replacement = Some(format!(
                    "The call has run, but its result was withheld. {why}"
                ));
                self.feedback(
                    event,
                    Feedback {
                        replacement,
                        ..Feedback::default()
                    },
                )
            }
            // At a stop, 2 would make the agent go on.
            _ => Reply {
                status: 1,
                text: why,
            },
        }
    }
}
