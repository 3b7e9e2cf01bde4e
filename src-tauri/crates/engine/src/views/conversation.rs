//! A run as a conversation.

use super::Timeline;
use paddock_core::event::{Event, EventKind};
use paddock_core::message::{Block, Message, spoken_text};
use paddock_core::prelude::*;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ChatEntry {
    pub seq: u64,
    pub speaker: Speaker,
    /// Markdown from the agent, plain text from the others.
    pub text: String,
    pub thinking: String,
    /// For a tool, the step that has the call.
    pub step: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    User,
    Agent,
    Paddock,
    Tool,
}

impl ChatEntry {
    /// `timeline` has taken the event already.
    pub(super) fn of(event: &Event, timeline: &Timeline) -> Option<Self> {
        let entry = |speaker, text: String| Self {
            seq: event.seq,
            speaker,
            text,
            thinking: String::new(),
            step: None,
        };
        match &event.kind {
            EventKind::MessageAdded {
                message: Message::User { text },
                ..
            } => Some(entry(Speaker::User, text.clone())),
            EventKind::MessageAdded {
                message: Message::Notice { text },
                ..
            } => Some(entry(Speaker::Paddock, text.clone())),
            EventKind::MessageAdded {
                message: Message::Assistant { blocks },
                ..
            } => Some(Self {
                thinking: thinking(blocks),
                ..entry(Speaker::Agent, spoken_text(blocks))
            })
            .filter(|entry| !entry.text.trim().is_empty() || !entry.thinking.is_empty()),
            EventKind::PromptRefused { reason, .. } => Some(entry(
                Speaker::Paddock,
                format!("Your message was kept from the model. {reason}"),
            )),
            EventKind::BeforeToolCall { .. }
            | EventKind::MessageAdded {
                message: Message::Tool { .. },
                ..
            } if timeline.began_a_step(event) => Some(Self {
                step: Some(timeline.last_index()),
                ..entry(Speaker::Tool, String::new())
            }),
            _ => None,
        }
    }
}

pub(super) fn thinking(blocks: &[Block]) -> String {
    blocks
        .iter()
        .filter_map(|block| {
            if let Block::Thinking { text, .. } = block {
                Some(text.as_str())
            } else {
                None
            }
        })
        .collect()
}
