//! OpenAI Chat Completions, and the servers that imitate it.

use crate::{
    adapter::{Fields, Format, new_call, read_arguments, stop_reason, with_cost},
    body::{Layout, Stretch},
    http::{Server, StreamEnd},
    prices::tier_surcharge,
};
use paddock_core::{
    delta::Delta,
    message::{Block, Image, Message, ToolCall, spoken_text, tool_calls},
    model::{Failure, Model, Reply, Request, StopReason, Usage},
    prelude::*,
    text::plain_name,
    tool_kind::ToolSpec,
};
use serde_json::Map;

pub(crate) const FORMAT: Format = Format {
    provider: "openai",
    default_base_url: |_| "https://api.openai.com/v1".into(),
    authenticate: |server, request| {
        Box::pin(async { server.with_bearer(request, server.connection.key.as_deref()) })
    },
    models_url: |server| Ok(server.url("models")),
    models_pointer: "/data",
    model_id_pointer: "/id",
    model: |server| Arc::new(OpenAiChat(server)),
};

const LAYOUT: Layout = Layout {
    list: "messages",
    fields,
    items,
};

/// The field in which some servers stream their reasoning and want it back. Others refuse it, so
/// a reply records that it came this way.
const ECHOED: &str = "reasoning_content";

struct OpenAiChat(Server);

#[async_trait]
impl Model for OpenAiChat {
    fn has_sent(&self) -> bool {
        self.0.has_sent()
    }

    async fn reply(
        &self,
        request: Request<'_>,
        stream: &(dyn Fn(Delta) + Sync),
    ) -> Result<Reply, Failure> {
        let body = self.0.body(&LAYOUT, request);
        let mut reply = PartialReply::default();
        let on_chunk = |chunk: &Value| reply.take_chunk(chunk, stream);
        let end = self.0.stream("chat/completions", body, &[], on_chunk).await;
        let end = end.map_err(|failure| with_cost(failure, reply.has_output(), reply.usage))?;
        if end == StreamEnd::Closed && reply.stop.is_none() {
            return Err(self.0.ended_early());
        }
        Ok(reply.finish())
    }

    fn body(&self, request: Request<'_>) -> Value {
        self.0.body_as_value(&LAYOUT, request)
    }
}

fn items(server: &Server, stretch: Stretch<'_>) -> Vec<Value> {
    let system = stretch
        .system
        .map(|text| json!({ "role": "system", "content": text }));
    let mut items = Vec::from_iter(system);
    let is_strict = needs_reply_after_result(server);
    for message in wire_messages(stretch.messages) {
        let follows_result = items
            .last()
            .is_some_and(|last| last.text("/role") == "tool");
        if is_strict && follows_result && message.text("/role") == "user" {
            items.push(json!({ "role": "assistant", "content": "(Interrupted.)" }));
        }
        items.push(message);
    }
    items
}

/// Mistral's models take no user's message straight after a tool's result, wherever they run.
fn needs_reply_after_result(server: &Server) -> bool {
    let model = server.connection.model.to_lowercase();
    ["stral", "mixtral", "pixtral"]
        .iter()
        .any(|family| model.contains(family))
}

fn fields(server: &Server, request: Request<'_>) -> Value {
    let model = &server.connection.model;
    let host = server.host();
    let at_openai = host == "api.openai.com" || host.ends_with(".openai.azure.com");
    let cap_field = match server.connection.output_cap_field.as_deref() {
        Some(field) => field,
        // OpenAI refuses the old name of the output cap, and Ollama ignores the new one.
        None if at_openai => "max_completion_tokens",
        None => "max_tokens",
    };
    let mut parts = vec![json!({ "model": model, cap_field: request.max_output_tokens })];
    // These models take tools on this endpoint only with reasoning switched off.
    if at_openai && (model.starts_with("gpt-5.6") || model.starts_with("gpt-6")) {
        parts.push(json!({ "reasoning_effort": "none" }));
    }
    parts.push(json!({ "stream": true, "stream_options": { "include_usage": true } }));
    if !request.tools.is_empty() {
        parts.push(json!({ "tools": Value::from_iter(request.tools.iter().map(wire_tool)) }));
    }
    paddock_core::merged(parts)
}

fn wire_tool(tool: &ToolSpec) -> Value {
    let function =
        json!({ "name": tool.name, "description": tool.description, "parameters": tool.schema });
    json!({ "type": "function", "function": function })
}

fn wire_image(image: &Image) -> Value {
    json!({ "type": "image_url", "image_url": { "url": image.data_url() } })
}

/// A tool's result cannot hold an image here, so a user's message brings it after the last result.
fn wire_messages(messages: &[Message]) -> Vec<Value> {
    let is_result = |message: &Message| matches!(message, Message::Tool { .. });
    let mut wire = Vec::new();
    for group in messages.chunk_by(|one, next| is_result(one) && is_result(next)) {
        wire.extend(group.iter().filter_map(wire_message));
        let mut content = Vec::new();
        for image in group
            .iter()
            .filter(|message| is_result(message))
            .flat_map(Message::images)
        {
            content.push(json!({ "type": "text", "text": format!("The image {}:", image.name) }));
            content.push(wire_image(image));
        }
        if !content.is_empty() {
            wire.push(json!({ "role": "user", "content": content }));
        }
    }
    wire
}

fn wire_message(message: &Message) -> Option<Value> {
    let blocks = match message {
        Message::User { text, images } if !images.is_empty() => {
            let mut content: Vec<_> = images.iter().map(wire_image).collect();
            content.push(json!({ "type": "text", "text": text }));
            return Some(json!({ "role": "user", "content": content }));
        }
        Message::User { text, .. } | Message::Notice { text } => {
            return Some(json!({ "role": "user", "content": text }));
        }
        Message::Tool { call, content, .. } => {
            return Some(json!({ "role": "tool", "tool_call_id": call, "content": content }));
        }
        Message::Assistant { blocks } => blocks,
    };
    let content = Some(spoken_text(blocks)).filter(|text| !text.is_empty());
    let tool_calls: Vec<_> = tool_calls(blocks).map(wire_call).collect();
    if content.is_none() && tool_calls.is_empty() {
        return None;
    }
    let mut parts = vec![json!({ "role": "assistant", "content": content })];
    if !tool_calls.is_empty() {
        parts.push(json!({ "tool_calls": tool_calls }));
    }
    let mut thinking = None;
    for block in blocks {
        match block {
            Block::Thinking { text, .. } => thinking = Some(text),
            Block::ReasoningDetails { details } if details == &[ECHOED] => {
                parts.extend(thinking.map(|text| json!({ ECHOED: text })))
            }
            Block::ReasoningDetails { details } => {
                parts.push(json!({ "reasoning_details": details }))
            }
            _ => {}
        }
    }
    Some(paddock_core::merged(parts))
}

fn wire_call(call: &ToolCall) -> Value {
    let function = json!({ "name": plain_name(&call.name), "arguments": call.input.to_string() });
    let wire = json!({ "type": "function", "id": call.id, "function": function });
    let extra = call
        .extra
        .as_ref()
        .map(|extra| json!({ "extra_content": extra }));
    paddock_core::merged([wire].into_iter().chain(extra))
}

#[derive(Default)]
struct PartialReply {
    text: String,
    thinking: String,
    wants_thinking_back: bool,
    surcharge_percent: u64,
    details: Vec<Value>,
    calls: Vec<PartialCall>,
    stop: Option<StopReason>,
    usage: Option<Usage>,
}

struct PartialCall {
    index: Option<u64>,
    call: ToolCall,
    arguments: String,
}

impl PartialReply {
    fn has_output(&self) -> bool {
        !(self.text.is_empty() && self.thinking.is_empty() && self.calls.is_empty())
    }

    fn take_text(&mut self, text: &str, stream: &dyn Fn(Delta)) {
        self.text.push_str(text);
        stream(Delta::Text(text.into()));
    }

    fn take_thinking(&mut self, text: &str, stream: &dyn Fn(Delta)) {
        self.thinking.push_str(text);
        stream(Delta::Thinking(text.into()));
    }

    fn take_chunk(&mut self, chunk: &Value, stream: &dyn Fn(Delta)) {
        self.usage = read_usage(chunk.at("/usage")).or(self.usage);
        self.stop = stop_reason(chunk.text("/choices/0/finish_reason")).or(self.stop);
        let surcharge = tier_surcharge(chunk.text("/service_tier"));
        self.surcharge_percent = self.surcharge_percent.max(surcharge);
        let delta = chunk.at("/choices/0/delta");
        if let Some(text) = delta.first_text(&["/reasoning_content", "/reasoning"]) {
            self.wants_thinking_back |= delta.get(ECHOED).is_some_and(Value::is_string);
            self.take_thinking(text, stream);
        }
        if let Some(text) = delta.first_text(&["/content", "/refusal"]) {
            self.take_text(text, stream);
        }
        for part in delta.list("/content") {
            for thought in part.list("/thinking") {
                self.take_thinking(thought.text("/text"), stream);
            }
            if let Some(text) = part.first_text(&["/text"]) {
                self.take_text(text, stream);
            }
        }
        for piece in delta.list("/reasoning_details") {
            self.take_detail(piece);
        }
        for piece in delta.list("/tool_calls") {
            self.take_call(piece);
        }
    }

    /// OpenRouter streams a block of reasoning in pieces, and signs only the whole.
    fn take_detail(&mut self, piece: &Value) {
        if let Some(last) = self.details.last_mut()
            && last.at("/type") == piece.at("/type")
            && last.at("/index") == piece.at("/index")
            && piece.present("/data").is_none()
            && let Value::Object(detail) = last
            && let Value::Object(fields) = piece
        {
            extend_detail(detail, fields);
        } else {
            self.details.push(piece.clone());
        }
    }

    /// Servers differ in whether a piece carries an id, an index, both or neither.
    fn take_call(&mut self, piece: &Value) {
        let id = piece.text("/id");
        let index = piece.number("/index");
        let known = self.calls.iter_mut().rfind(|partial| {
            let id_fits = id.is_empty() || partial.call.id == id;
            let index_fits = index.is_none() || partial.index.is_none() || partial.index == index;
            id_fits && index_fits
        });
        if let Some(partial) = known {
            partial.take_piece(piece);
        } else {
            let mut partial = PartialCall {
                index,
                call: new_call(id, ""),
                arguments: String::new(),
            };
            partial.take_piece(piece);
            self.calls.push(partial);
        }
    }

    fn finish(mut self) -> Reply {
        // Without a reasoning parser, vLLM leaves the model's thinking in the text.
        if let Some(rest) = self.text.trim_start().strip_prefix("<think>") {
            let (thinking, text) = rest.split_once("</think>").unwrap_or((rest, ""));
            self.thinking.push_str(thinking.trim());
            self.text = text.trim_start().into();
        }
        let stop = self.stop.unwrap_or(StopReason::Finished);
        let mut blocks = Vec::new();
        if !self.thinking.is_empty() {
            blocks.push(Block::Thinking {
                text: self.thinking,
                signature: None,
            });
        }
        if self.wants_thinking_back {
            blocks.push(Block::ReasoningDetails {
                details: vec![ECHOED.into()],
            });
        }
        if !self.details.is_empty() {
            blocks.push(Block::ReasoningDetails {
                details: self.details,
            });
        }
        if !self.text.is_empty() {
            blocks.push(Block::Text { text: self.text });
        }
        let count = self.calls.len();
        for (position, mut partial) in self.calls.into_iter().enumerate() {
            let is_last = position + 1 == count;
            read_arguments(&mut partial.call, &partial.arguments, stop, is_last);
            blocks.push(Block::ToolCall(partial.call));
        }
        Reply {
            blocks,
            stop,
            usage: self.usage,
            surcharge_percent: self.surcharge_percent,
        }
    }
}

impl PartialCall {
    fn take_piece(&mut self, piece: &Value) {
        if self.call.name.is_empty() {
            self.call.name = piece.text("/function/name").into();
        }
        match piece.at("/function/arguments") {
            Value::Null => {}
            Value::String(part) => self.arguments.push_str(part),
            whole => self.arguments = whole.to_string(),
        }
        if let Some(extra) = piece.present("/extra_content") {
            self.call.extra = Some(extra.clone());
        }
    }
}

fn extend_detail(detail: &mut Map<String, Value>, fields: &Map<String, Value>) {
    for (name, value) in fields {
        if matches!(name.as_str(), "text" | "summary")
            && let Some(Value::String(text)) = detail.get_mut(name)
            && let Value::String(more) = value
        {
            text.push_str(more);
        } else if !value.is_null() && value != "" {
            detail.insert(name.clone(), value.clone());
        }
    }
}

pub(crate) fn read_usage(usage: &Value) -> Option<Usage> {
    let input = usage.count("/prompt_tokens");
    if input == 0 {
        return None;
    }
    // Gemini counts thinking only in the total.
    let beyond_input = usage.count("/total_tokens").saturating_sub(input);
    let output = beyond_input.max(usage.count("/completion_tokens"));
    split_usage(usage, "/prompt_tokens", output)
}

/// OpenAI's count of input includes the cache.
pub(crate) fn split_usage(usage: &Value, input_field: &str, output: u64) -> Option<Usage> {
    let input = usage.number(input_field)?;
    let details = usage.at(&format!("{input_field}_details"));
    // DeepSeek and Moonshot have fields of their own.
    let cache_read = details
        .count("/cached_tokens")
        .max(usage.count("/prompt_cache_hit_tokens"))
        .max(usage.count("/cached_tokens"));
    let cache_write = details.count("/cache_write_tokens");
    Some(Usage {
        input: input.saturating_sub(cache_read).saturating_sub(cache_write),
        cache_read,
        cache_write,
        output,
    })
}
