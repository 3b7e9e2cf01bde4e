//! Anthropic Messages, with prompt caching and signed thinking.

use crate::{
    adapter::{Fields, Format, IndexedReply, new_call, stop_reason, turns},
    body::{Layout, Stretch},
    http::{Server, StreamEnd},
};
use paddock_core::{
    delta::Delta,
    message::{Block, Image, Outcome},
    model::{Failure, Model, Reply, Request, Usage},
    prelude::*,
    text::plain_name,
};
use reqwest::RequestBuilder;

/// The version that gateways know. Later ones take the key as a bearer token.
const USUAL_VERSION: &str = "2023-06-01";

pub(crate) const FORMAT: Format = Format {
    provider: "anthropic",
    default_base_url: |_| "https://api.anthropic.com/v1".into(),
    authenticate: |server, request| Box::pin(async { authenticate(server, request) }),
    models_url: |server| {
        let mut url = server.url("models");
        url.set_query(Some("limit=1000"));
        Ok(url)
    },
    models_pointer: "/data",
    model_id_pointer: "/id",
    model: |server| Arc::new(Anthropic(server)),
};

const LAYOUT: Layout = Layout {
    list: "messages",
    fields,
    items,
};

fn authenticate(server: &Server, request: RequestBuilder) -> Result<reqwest::Request, Failure> {
    let connection = &server.connection;
    let version = connection.api_version.as_deref().unwrap_or(USUAL_VERSION);
    let request = request.header("anthropic-version", version);
    match connection.key.as_deref() {
        Some(key) if version == USUAL_VERSION => {
            server.with_bearer(request.header("x-api-key", key), None)
        }
        key => server.with_bearer(request, key),
    }
}

struct Anthropic(Server);

#[async_trait]
impl Model for Anthropic {
    fn has_sent(&self) -> bool {
        self.0.has_sent()
    }

    fn body(&self, request: Request<'_>) -> Value {
        self.0.body_as_value(&LAYOUT, request)
    }

    async fn reply(
        &self,
        request: Request<'_>,
        stream: &(dyn Fn(Delta) + Sync),
    ) -> Result<Reply, Failure> {
        let body = self.0.body(&LAYOUT, request);
        let mut reply = IndexedReply::default();
        let on_event = |event: &Value| take_event(&mut reply, event, stream);
        let events = self.0.stream("messages", body, &["message_stop"], on_event);
        match events.await.map_err(|failure| reply.failed(failure))? {
            StreamEnd::Marked => Ok(reply.finish()),
            StreamEnd::Closed => Err(self.0.ended_early()),
        }
    }
}

fn cache_mark() -> Value {
    json!({ "type": "ephemeral" })
}

fn fields(server: &Server, request: Request<'_>) -> Value {
    let tools = request.tools.iter().map(|tool| {
        json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema })
    });
    json!({
        "model": server.connection.model,
        "max_tokens": request.max_output_tokens,
        "stream": true,
        "system": [{ "type": "text", "text": request.system, "cache_control": cache_mark() }],
        "tools": Value::from_iter(tools),
    })
}

fn items(_: &Server, stretch: Stretch<'_>) -> Vec<Value> {
    let mut turns = turns(stretch.messages, wire_block, wire_result, wire_image);
    if stretch.is_last
        && let Some(turn) = turns.last_mut()
        && let Some(Value::Object(block)) = turn.content.last_mut()
    {
        block.insert("cache_control".into(), cache_mark());
    }
    turns.iter().map(|turn| json!(turn)).collect()
}

fn wire_image(image: &Image) -> Value {
    let source = json!({ "type": "base64", "media_type": image.media_type, "data": image.base64 });
    json!({ "type": "image", "source": source })
}

fn wire_result(call: &str, outcome: Outcome, output: &str, images: &[Image]) -> Value {
    let mut content = json!(output);
    if !images.is_empty() {
        let text = json!({ "type": "text", "text": output });
        content = [text]
            .into_iter()
            .chain(images.iter().map(wire_image))
            .collect();
    }
    json!({
        "type": "tool_result",
        "tool_use_id": call,
        "content": content,
        "is_error": outcome != Outcome::Done,
    })
}

fn wire_block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Text { text } => json!({ "type": "text", "text": text }),
        Block::Thinking { text, signature } => {
            let signature = signature.as_ref()?;
            json!({ "type": "thinking", "thinking": text, "signature": signature })
        }
        Block::RedactedThinking { data } => json!({ "type": "redacted_thinking", "data": data }),
        Block::ToolCall(call) => {
            let (id, name) = (plain_name(&call.id), plain_name(&call.name));
            json!({ "type": "tool_use", "id": id, "name": name, "input": call.input })
        }
        Block::ReasoningDetails { .. } => return None,
    })
}

fn take_event(reply: &mut IndexedReply, event: &Value, stream: &dyn Fn(Delta)) {
    let index = event.count("/index");
    match event.text("/type") {
        "message_start" => take_usage(&mut reply.usage, event.at("/message/usage")),
        "content_block_start" if let Some(block) = opened_block(event.at("/content_block")) => {
            reply.open(index, block);
        }
        "content_block_delta" => take_delta(reply, index, event.at("/delta"), stream),
        "message_delta" => {
            take_usage(&mut reply.usage, event.at("/usage"));
            reply.stop = stop_reason(event.text("/delta/stop_reason")).or(reply.stop);
        }
        _ => {}
    }
}

fn opened_block(block: &Value) -> Option<Block> {
    Some(match block.text("/type") {
        "text" => Block::Text {
            text: block.text("/text").into(),
        },
        "thinking" => Block::Thinking {
            text: block.text("/thinking").into(),
            signature: block.first_text(&["/signature"]).map(String::from),
        },
        "redacted_thinking" => Block::RedactedThinking {
            data: block.text("/data").into(),
        },
        "tool_use" => {
            let mut call = new_call(block.text("/id"), block.text("/name"));
            call.input = block.at("/input").clone();
            Block::ToolCall(call)
        }
        _ => return None,
    })
}

fn take_delta(reply: &mut IndexedReply, index: u64, delta: &Value, stream: &dyn Fn(Delta)) {
    match (reply.blocks.get_mut(&index), delta.text("/type")) {
        (Some(Block::Text { text }), "text_delta") => {
            text.push_str(delta.text("/text"));
            stream(Delta::Text(delta.text("/text").into()));
        }
        (Some(Block::Thinking { text, .. }), "thinking_delta") => {
            text.push_str(delta.text("/thinking"));
            stream(Delta::Thinking(delta.text("/thinking").into()));
        }
        (Some(Block::Thinking { signature, .. }), "signature_delta") => {
            let piece = delta.text("/signature");
            signature.get_or_insert_default().push_str(piece);
        }
        (Some(_), "input_json_delta") => {
            let piece = delta.text("/partial_json");
            reply.arguments.entry(index).or_default().push_str(piece);
        }
        _ => {}
    }
}

/// The counts are running totals, so a later one replaces an earlier one.
pub(crate) fn take_usage(usage: &mut Option<Usage>, reported: &Value) {
    if reported.is_null() {
        return;
    }
    let usage = usage.get_or_insert_default();
    for (field, tokens) in [
        ("/input_tokens", &mut usage.input),
        ("/cache_read_input_tokens", &mut usage.cache_read),
        ("/cache_creation_input_tokens", &mut usage.cache_write),
        ("/output_tokens", &mut usage.output),
    ] {
        *tokens = reported.number(field).unwrap_or(*tokens);
    }
}
