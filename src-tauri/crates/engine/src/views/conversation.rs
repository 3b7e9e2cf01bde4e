//! A run as a conversation.

use super::Timeline;
use paddock_core::{
    event::{Event, EventKind},
    message::{Block, Message, spoken_text},
    prelude::*,
};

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

impl Speaker {
    pub(super) fn of(message: &Message) -> Self {
        match message {
            Message::User { .. } => Self::User,
            Message::Assistant { .. } => Self::Agent,
            Message::Notice { .. } => Self::Paddock,
            Message::Tool { .. } => Self::Tool,
        }
    }
}

impl ChatEntry {
    /// `timeline` has taken the event already.
    pub(super) fn of(event: &Event, timeline: &Timeline) -> Option<Self> {
        let mut entry = Self {
            seq: event.seq,
            speaker: Speaker::Tool,
            text: String::new(),
            thinking: String::new(),
            step: None,
        };
        match &event.kind {
            EventKind::BeforeToolCall { .. }
            | EventKind::MessageAdded {
                message: Message::Tool { .. },
                ..
            } => {
                entry.step = Some(timeline.step_begun_by(event)?);
            }
            EventKind::MessageAdded { message, .. } => {
                entry.speaker = Speaker::of(message);
                entry.text = text_of(message);
                entry.thinking = thinking_in(message);
                if message.is_reply() && entry.text.trim().is_empty() && entry.thinking.is_empty() {
                    return None;
                }
            }
            EventKind::PromptRefused { reason, .. } => {
                entry.speaker = Speaker::Paddock;
                entry.text = format!("Your message was kept from the model. {reason}");
            }
            _ => return None,
        }
        Some(entry)
    }
}

pub(super) fn text_of(message: &Message) -> String {
    let mut text = match message {
        Message::User { text, .. } | Message::Notice { text } => text.clone(),
        Message::Tool { content, .. } => content.clone(),
        Message::Assistant { blocks } => spoken_text(blocks),
    };
    for image in message.images() {
        text += &format!("\n[Image: {}]", image.name);
    }
    text
}

pub(super) fn thinking_in(message: &Message) -> String {
    let mut thinking = String::new();
    if let Message::Assistant { blocks } = message {
        for block in blocks {
            if let Block::Thinking { text, .. } = block {
                thinking += text;
            }
        }
    }
    thinking
}
