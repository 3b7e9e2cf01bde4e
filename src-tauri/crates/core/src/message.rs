//! The conversation, in a form that every wire format is made from.

use crate::{line_part::LinePart, prelude::*};
use base64::prelude::{BASE64_STANDARD, Engine};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
    },
    /// Something that Paddock tells the model. It travels as a user's message.
    Notice {
        text: String,
    },
    Assistant {
        blocks: Vec<Block>,
    },
    Tool {
        call: String,
        outcome: Outcome,
        content: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub name: String,
    /// Such as `image/png`.
    pub media_type: String,
    pub base64: String,
}

impl Image {
    /// Five million bytes in base64, which every service takes.
    pub const MAX_BYTES: usize = 3_750_000;

    /// `None` unless it is a PNG, JPEG, GIF or WebP image.
    pub fn of(name: &str, bytes: &[u8]) -> Option<Self> {
        let media_type = infer::get(bytes)?.mime_type();
        let is_taken = ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(&media_type);
        is_taken.then(|| Self {
            name: name.into(),
            media_type: media_type.into(),
            base64: BASE64_STANDARD.encode(bytes),
        })
    }

    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Block {
    Text {
        text: String,
    },
    Thinking {
        text: String,
        signature: Option<String>,
    },
    RedactedThinking {
        data: String,
    },
    /// Reasoning that only the server can read, and that it wants back.
    ReasoningDetails {
        details: Vec<Value>,
    },
    ToolCall(ToolCall),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// Always an object; empty when the arguments could not be read.
    pub input: Value,
    /// Why the arguments could not be read. Such a call never runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub malformed: Option<String>,
    /// Data that the server attached to the call and wants back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Option<Value>,
}

/// How a tool call ended. Every call gets exactly one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Failed,
    Denied,
    NotStarted,
    Interrupted,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ToolOutput {
    pub outcome: Outcome,
    /// What the model reads.
    pub content: String,
    pub images: Vec<Image>,
    /// A few words for the timeline, such as "exit 1". Never quotes the content, which may get
    /// masked.
    pub summary: String,
    /// Set if a command ran to its end.
    pub exit_code: Option<i32>,
    /// For a shell line of several commands.
    pub parts: Vec<LinePart>,
}

impl ToolOutput {
    pub fn done(content: impl Into<String>, summary: impl Into<String>) -> Self {
        Self::ended(Outcome::Done, content).summarised(summary)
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
            images: Vec::new(),
            summary: String::new(),
            exit_code: None,
            parts: Vec::new(),
        }
    }

    pub fn summarised(mut self, summary: impl Into<String>) -> Self {
        self.summary = summary.into();
        self
    }

    /// For a command that has run to its end.
    pub fn exited(mut self, code: i32) -> Self {
        self.exit_code = Some(code);
        self.summarised(format!("exit {code}"))
    }

    /// Puts a remark in front of the content.
    pub(crate) fn preface(&mut self, remark: Option<&str>) {
        if let Some(remark) = remark {
            self.content = format!("{remark}\n\n{}", self.content);
        }
    }
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User {
            text: text.into(),
            images: Vec::new(),
        }
    }

    pub fn images(&self) -> &[Image] {
        match self {
            Self::User { images, .. } | Self::Tool { images, .. } => images,
            _ => &[],
        }
    }

    /// Leaves a line in the place of each.
    pub fn drop_images(&mut self) {
        if let Self::User { text, images }
        | Self::Tool {
            content: text,
            images,
            ..
        } = self
        {
            for image in images.drain(..) {
                *text += &format!("\n[Image, not shown: {}]", image.name);
            }
        }
    }

    pub fn is_reply(&self) -> bool {
        matches!(self, Self::Assistant { .. })
    }

    /// Reasoning is signed for one model and one system prompt, and no other may be sent it.
    pub fn drop_reasoning(&mut self) {
        if let Self::Assistant { blocks } = self {
            blocks.retain(|block| matches!(block, Block::Text { .. } | Block::ToolCall(_)));
        }
    }
}

/// What the model said aloud in a reply.
pub fn spoken_text(blocks: &[Block]) -> String {
    let texts = blocks.iter().map(|block| match block {
        Block::Text { text } => text,
        _ => "",
    });
    texts.collect()
}

pub fn tool_calls(blocks: &[Block]) -> impl Iterator<Item = &ToolCall> {
    blocks.iter().filter_map(|block| match block {
        Block::ToolCall(call) => Some(call),
        _ => None,
    })
}
