//! The body of a request. Each step sends the whole conversation, so that is borrowed and not built up as JSON values.

use crate::http::Server;
use crate::object;
use paddock_core::message::{Block, Message, ToolCall, spoken_text, tool_calls};
use paddock_core::model::Request;
use serde::Serialize;
use serde_json::{Value, json};

#[derive(Serialize)]
pub(super) struct Body<'a> {
    #[serde(flatten)]
    settings: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    messages: Vec<WireMessage<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<WireTool<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum WireMessage<'a> {
    System {
        content: &'a str,
    },
    User {
        content: &'a str,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
    Assistant {
        content: Option<String>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<WireCall<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<&'a Vec<Value>>,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct WireCall<'a> {
    id: &'a str,
    function: Called<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Called<'a> {
    name: &'a str,
    arguments: String,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct WireTool<'a> {
    function: Offered<'a>,
}

#[derive(Serialize)]
struct Offered<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
}

impl<'a> Body<'a> {
    pub fn new(server: &Server, request: Request<'a>) -> Self {
        let model = &server.connection.model;
        // OpenAI refuses the old name of the output cap, and Ollama ignores the new one.
        let at_openai =
            server.host() == "api.openai.com" || server.host().ends_with(".openai.azure.com");
        let usual_cap = if at_openai {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        let cap = server
            .connection
            .output_cap_field
            .as_deref()
            .unwrap_or(usual_cap);
        // These models take tools on this endpoint only with reasoning switched off.
        let without_reasoning = at_openai
            && ["gpt-5.6", "gpt-6"]
                .iter()
                .any(|family| model.starts_with(family));
        let settings = server.with_extras(object([
            ("model", Some(json!(model))),
            (cap, Some(request.max_output_tokens.into())),
            ("reasoning_effort", without_reasoning.then(|| "none".into())),
            ("stream", Some(true.into())),
            ("stream_options", Some(json!({ "include_usage": true }))),
        ]));
        let system = WireMessage::System {
            content: request.system,
        };
        let tools = request.tools.iter().map(|tool| WireTool {
            function: Offered {
                name: &tool.name,
                description: &tool.description,
                parameters: &tool.schema,
            },
        });
        let messages =
            std::iter::once(system).chain(request.messages.iter().filter_map(wire_message));
        // The user's extra fields take the place of any of the same name.
        Self {
            messages: if settings.get("messages").is_none() {
                messages.collect()
            } else {
                Vec::new()
            },
            tools: if settings.get("tools").is_none() {
                tools.collect()
            } else {
                Vec::new()
            },
            settings,
        }
    }
}

fn wire_message(message: &Message) -> Option<WireMessage<'_>> {
    let blocks = match message {
        Message::User { text } | Message::Notice { text } => {
            return Some(WireMessage::User { content: text });
        }
        Message::Tool { call, content, .. } => {
            return Some(WireMessage::Tool {
                tool_call_id: call,
                content,
            });
        }
        Message::Assistant { blocks } => blocks,
    };
    let content = Some(spoken_text(blocks)).filter(|text| !text.is_empty());
    let tool_calls: Vec<_> = tool_calls(blocks).map(wire_call).collect();
    let reasoning_details = blocks.iter().find_map(|block| match block {
        Block::ReasoningDetails { details } => Some(details),
        _ => None,
    });
    (content.is_some() || !tool_calls.is_empty()).then_some(WireMessage::Assistant {
        content,
        tool_calls,
        reasoning_details,
    })
}

fn wire_call(call: &ToolCall) -> WireCall<'_> {
    let function = Called {
        name: &call.name,
        arguments: call.input.to_string(),
    };
    WireCall {
        id: &call.id,
        function,
        extra_content: call.extra.as_ref(),
    }
}
