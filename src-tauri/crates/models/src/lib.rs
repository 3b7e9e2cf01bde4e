//! One adapter for each wire format, the bundled prices, and the tour's scripted model.

mod anthropic;
mod bedrock;
mod fields;
mod http;
mod openai_chat;
mod openai_responses;
pub mod prices;
mod refusal;
pub mod tour;

pub use bedrock::credentials::Aws;
pub use http::client;

use fields::Fields;
use paddock_core::Result;
use paddock_core::message::{Message, ToolCall};
use paddock_core::model::{Model, StopReason};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use ts_rs::TS;

/// Room for the largest file that a tool writes.
const MAX_ARGUMENT_BYTES: usize = 20 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum Api {
    OpenaiChat,
    Anthropic,
    OpenaiResponses,
    Bedrock,
}

impl Api {
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenaiChat => "openai-chat",
            Self::Anthropic => "anthropic",
            Self::OpenaiResponses => "openai-responses",
            Self::Bedrock => "bedrock",
        }
    }

    /// As OpenTelemetry's conventions name it.
    pub fn provider(self) -> &'static str {
        match self {
            Self::OpenaiChat | Self::OpenaiResponses => "openai",
            Self::Anthropic => "anthropic",
            Self::Bedrock => "aws.bedrock",
        }
    }

    pub fn default_base_url(self, aws: &Aws) -> String {
        match self {
            Self::OpenaiChat | Self::OpenaiResponses => "https://api.openai.com/v1".into(),
            Self::Anthropic => "https://api.anthropic.com/v1".into(),
            Self::Bedrock => format!("https://bedrock-runtime.{}.amazonaws.com", aws.region()),
        }
    }
}

/// How to reach a model. It has no `Debug`, so that the key cannot end up in a log.
#[derive(Clone)]
pub struct Connection {
    pub api: Api,
    pub base_url: String,
    pub model: String,
    pub key: Option<String>,
    pub aws: Aws,
    /// How long the server may be silent, if not the usual time.
    pub idle_timeout: Option<std::time::Duration>,
    /// For Anthropic's version header.
    pub api_version: Option<String>,
    /// The name under which a chat server takes the output cap, if not the usual one.
    pub output_cap_field: Option<String>,
    /// Merged into every request's body.
    pub extra_body: serde_json::Map<String, Value>,
}

impl Connection {
    /// With the usual address, and nothing else set.
    pub fn new(api: Api) -> Self {
        let aws = Aws::default();
        Self {
            api,
            base_url: api.default_base_url(&aws),
            model: String::new(),
            key: None,
            aws,
            idle_timeout: None,
            api_version: None,
            output_cap_field: None,
            extra_body: Default::default(),
        }
    }

    pub fn model(self) -> Result<Arc<dyn Model>> {
        let api = self.api;
        let server = http::Server::new(self)?;
        Ok(match api {
            Api::OpenaiChat => Arc::new(openai_chat::OpenAiChat(server)),
            Api::Anthropic => Arc::new(anthropic::Anthropic(server)),
            Api::OpenaiResponses => Arc::new(openai_responses::OpenAiResponses(server)),
            Api::Bedrock => Arc::new(bedrock::Bedrock(server)),
        })
    }

    /// The models that the server offers; `None` if it has no such list. Costs nothing, and shows a wrong key.
    pub async fn list_models(self) -> Result<Option<Vec<String>>> {
        http::Server::new(self)?.list_models().await
    }
}

/// Joins neighbours of one role, for the formats in which roles must alternate and a reply's results arrive together.
fn turns(
    messages: &[Message],
    content_of: impl Fn(&Message) -> Vec<Value>,
) -> Vec<(&'static str, Vec<Value>)> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    for message in messages {
        let role = if matches!(message, Message::Assistant { .. }) {
            "assistant"
        } else {
            "user"
        };
        let content = content_of(message);
        match turns.last_mut() {
            Some((last_role, blocks)) if *last_role == role => blocks.extend(content),
            _ if content.is_empty() => {}
            _ => turns.push((role, content)),
        }
    }
    turns
}

/// Leaves out the fields that are `None`.
fn object<const N: usize>(fields: [(&str, Option<Value>); N]) -> Value {
    fields
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
        .collect()
}

/// Reads a call's streamed arguments. `last` marks the call that a cut-off reply ended in.
fn read_arguments(call: &mut ToolCall, arguments: &str, stop: StopReason, last: bool) {
    let text = if arguments.trim().is_empty() {
        "{}"
    } else {
        arguments
    };
    let parsed = if text.len() > MAX_ARGUMENT_BYTES {
        Err("its arguments are longer than 20 MB. Send less at a time.".into())
    } else if last && stop == StopReason::CutOff {
        Err("its arguments were cut off at the output limit. Send less at a time.".into())
    } else if let Some(excess) = paddock_core::json::excess(text) {
        Err(format!("its arguments are {excess}."))
    } else {
        match serde_json::from_str(text) {
            Ok(object @ Value::Object(_)) => Ok(object),
            Ok(_) => Err("its arguments are not a JSON object.".into()),
            Err(error) => Err(format!("its arguments are not valid JSON ({error}).")),
        }
    };
    (call.input, call.malformed) = match parsed {
        Ok(input) => (input, None),
        Err(why) => (json!({}), Some(why)),
    };
}
