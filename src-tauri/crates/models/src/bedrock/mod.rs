//! Amazon Bedrock's ConverseStream.

pub(crate) mod credentials;
mod sign_in;

use crate::{
    adapter::{Fields, Format, IndexedReply, new_call, stop_reason, turns},
    body::{Layout, Stretch},
    http::{Progress, Server, parse_event},
    refusal::unsendable,
};
use aws_smithy_eventstream::frame::read_message_from;
use futures::StreamExt;
use paddock_core::{
    delta::Delta,
    message::{Block, Image, Outcome},
    model::{Failure, Model, Reply, Request, Usage},
    prelude::*,
    text::plain_name,
    tool_kind::ToolSpec,
};
use reqwest::{RequestBuilder, Url};

/// The format's own limits on headers and payload, together.
const MAX_FRAME_BYTES: usize = (24 << 20) + (129 << 10);

pub(crate) const FORMAT: Format = Format {
    provider: "aws.bedrock",
    default_base_url: |aws| format!("https://bedrock-runtime.{}.amazonaws.com", aws.region()),
    authenticate: |server, request| Box::pin(authenticate(server, request)),
    models_url,
    models_pointer: "/inferenceProfileSummaries",
    model_id_pointer: "/inferenceProfileId",
    model: |server| Arc::new(Bedrock(server)),
};

const LAYOUT: Layout = Layout {
    list: "messages",
    fields,
    items,
};

async fn authenticate(
    server: &Server,
    request: RequestBuilder,
) -> Result<reqwest::Request, Failure> {
    let aws = &server.connection.aws;
    // The usual address follows the region, which must not be the default for want of a sound file.
    if server.host().ends_with(".amazonaws.com") {
        aws.stated_region().map_err(unsendable)?;
    }
    let key = server.connection.key.clone().or_else(|| aws.api_key());
    let mut request = server.with_bearer(request, key.as_deref())?;
    if key.is_none() {
        aws.sign(&mut request).await.map_err(unsendable)?;
    }
    Ok(request)
}

fn models_url(server: &Server) -> Result<Url> {
    let mut url = server.url("inference-profiles");
    url.set_query(Some("maxResults=1000"));
    // Another service than the runtime lists the models.
    let host = server.host().replacen("bedrock-runtime.", "bedrock.", 1);
    url.set_host(Some(&host))
        .explain(Code::Config, "Cannot form the address")?;
    Ok(url)
}

struct Bedrock(Server);

#[async_trait]
impl Model for Bedrock {
    fn has_sent(&self) -> bool {
        self.0.has_sent()
    }

    async fn reply(
        &self,
        request: Request<'_>,
        stream: &(dyn Fn(Delta) + Sync),
    ) -> Result<Reply, Failure> {
        let model = &self.0.connection.model;
        let id = model
            .replace('%', "%25")
            .replace(':', "%3A")
            .replace('/', "%2F");
        let path = format!("model/{id}/converse-stream");
        let body = self.0.body(&LAYOUT, request);
        let progress = Progress::start();
        let mut chunks = std::pin::pin!(self.0.post(&path, body, progress.clone()).await?);
        let mut reply = IndexedReply::default();
        let mut buffer = Vec::new();
        while let Some(chunk) = chunks.next().await {
            buffer.extend(chunk.map_err(|error| self.0.read_failed(&error))?);
            let mut rest = buffer.as_slice();
            while let Some(frame) = next_frame(&mut rest).map_err(|why| self.0.broken(&why))? {
                progress.note();
                if let Some(exception) = frame.kind.to_lowercase().strip_suffix("exception") {
                    let status = match exception {
                        "validation" => 400,
                        "throttling" => 429,
                        _ => 500,
                    };
                    return Err(reply.failed(self.0.refusal_in_stream(status, &frame.payload)));
                }
                take_event(&mut reply, &frame.kind, &frame.payload, stream);
            }
            buffer.drain(..buffer.len() - rest.len());
        }
        if reply.stop.is_none() {
            return Err(self.0.ended_early());
        }
        Ok(reply.finish())
    }

    fn body(&self, request: Request<'_>) -> Value {
        self.0.body_as_value(&LAYOUT, request)
    }
}

/// Other families refuse one.
fn cache_point(server: &Server) -> Option<Value> {
    let model = &server.connection.model;
    let is_taken = model.contains("anthropic.") || model.contains("amazon.nova");
    is_taken.then(|| json!({ "cachePoint": { "type": "default" } }))
}

fn fields(server: &Server, request: Request<'_>) -> Value {
    let mut system = vec![json!({ "text": request.system })];
    system.extend(cache_point(server));
    let fields = json!({
        "system": system,
        "inferenceConfig": { "maxTokens": request.max_output_tokens },
    });
    if request.tools.is_empty() {
        return fields;
    }
    let tools: Value = request.tools.iter().map(wire_tool).collect();
    paddock_core::merged([fields, json!({ "toolConfig": { "tools": tools } })])
}

fn items(server: &Server, stretch: Stretch<'_>) -> Vec<Value> {
    let mut turns = turns(stretch.messages, wire_block, wire_result, wire_image);
    // Nova refuses a cache point beside a tool's result.
    let is_nova = server.connection.model.contains("amazon.nova");
    let is_refused = |block: &Value| is_nova && block.get("toolResult").is_some();
    if stretch.is_last
        && let Some(last) = turns.last_mut()
        && !last.content.iter().any(is_refused)
    {
        last.content.extend(cache_point(server));
    }
    turns.iter().map(|turn| json!(turn)).collect()
}

fn wire_tool(tool: &ToolSpec) -> Value {
    let description = if tool.description.is_empty() {
        &tool.name
    } else {
        &tool.description
    };
    json!({ "toolSpec": {
        "name": tool.name,
        "description": description,
        "inputSchema": { "json": tool.schema },
    } })
}

fn wire_result(call: &str, outcome: Outcome, output: &str, images: &[Image]) -> Value {
    let status = match outcome {
        Outcome::Done => "success",
        _ => "error",
    };

    let mut content = vec![json!({ "text": output })];
    content.extend(images.iter().map(wire_image));
    json!({ "toolResult": { "toolUseId": call, "content": content, "status": status } })
}

fn wire_image(image: &Image) -> Value {
    let format = image.media_type.trim_start_matches("image/");
    json!({ "image": { "format": format, "source": { "bytes": image.base64 } } })
}

fn wire_block(block: &Block) -> Option<Value> {
    Some(match block {
        Block::Text { text } => json!({ "text": text }),
        Block::Thinking { text, signature } => {
            let signature = signature.as_ref()?;
            json!({ "reasoningContent": {
                "reasoningText": { "text": text, "signature": signature },
            } })
        }
        Block::RedactedThinking { data } => {
            json!({ "reasoningContent": { "redactedContent": data } })
        }
        Block::ToolCall(call) => {
            let (id, name) = (plain_name(&call.id), plain_name(&call.name));
            json!({ "toolUse": { "toolUseId": id, "name": name, "input": call.input } })
        }
        Block::ReasoningDetails { .. } => return None,
    })
}

struct Frame {
    kind: String,
    payload: Value,
}

/// Takes one whole frame off `bytes`, if there is one.
fn next_frame(bytes: &mut &[u8]) -> Result<Option<Frame>, String> {
    let Some(prefix) = bytes.first_chunk() else {
        return Ok(None);
    };
    let length = u32::from_be_bytes(*prefix) as usize;
    if !(16..=MAX_FRAME_BYTES).contains(&length) {
        return Err("it is not an event stream".into());
    }
    let Some(frame) = bytes.split_off(..length) else {
        return Ok(None);
    };
    let message = read_message_from(frame).map_err(|error| error.to_string())?;
    let header = |name: &str| {
        let mut headers = message.headers().iter();
        let header = headers.find(|header| header.name().as_str() == name)?;
        let text = header.value().as_string().ok()?;
        Some(text.as_str().to_owned())
    };
    if let Some(text) = header(":error-message") {
        return Ok(Some(Frame {
            kind: "exception".into(),
            payload: json!({ "message": text }),
        }));
    }
    let kind = header(":exception-type").or_else(|| header(":event-type"));
    Ok(Some(Frame {
        kind: kind.unwrap_or_default(),
        payload: parse_event(&String::from_utf8_lossy(message.payload()))?,
    }))
}

fn take_event(reply: &mut IndexedReply, kind: &str, event: &Value, stream: &dyn Fn(Delta)) {
    let index = event.count("/contentBlockIndex");
    match kind {
        "contentBlockStart" if let Some(start) = event.present("/start/toolUse") => {
            let call = new_call(start.text("/toolUseId"), start.text("/name"));
            reply.open(index, Block::ToolCall(call));
        }
        "contentBlockDelta" if let Some(delta) = event.present("/delta") => {
            take_delta(reply, index, delta, stream);
        }
        "messageStop" => reply.stop = stop_reason(event.text("/stopReason")),
        "metadata" if let Some(input) = event.number("/usage/inputTokens") => {
            reply.usage = Some(Usage {
                input,
                cache_read: event.count("/usage/cacheReadInputTokens"),
                cache_write: event.count("/usage/cacheWriteInputTokens"),
                output: event.count("/usage/outputTokens"),
            });
        }
        _ => {}
    }
}

fn take_delta(reply: &mut IndexedReply, index: u64, delta: &Value, stream: &dyn Fn(Delta)) {
    let reasoning = delta.at("/reasoningContent");
    match reply.blocks.entry(index).or_insert(opened_block(reasoning)) {
        Block::Text { text } => {
            text.push_str(delta.text("/text"));
            stream(Delta::Text(delta.text("/text").into()));
        }
        Block::Thinking { text, signature } => {
            text.push_str(reasoning.text("/text"));
            stream(Delta::Thinking(reasoning.text("/text").into()));
            if let Value::String(piece) = reasoning.at("/signature") {
                signature.get_or_insert_default().push_str(piece);
            }
        }
        Block::RedactedThinking { data } => data.push_str(reasoning.text("/redactedContent")),
        _ => {
            let piece = delta.text("/toolUse/input");
            reply.arguments.entry(index).or_default().push_str(piece);
        }
    }
}

/// Text and reasoning have no opening event, so their first piece tells what the block is.
fn opened_block(reasoning: &Value) -> Block {
    let text = String::new();
    if reasoning.is_null() {
        Block::Text { text }
    } else if reasoning.present("/redactedContent").is_some() {
        Block::RedactedThinking { data: text }
    } else {
        Block::Thinking {
            text,
            signature: None,
        }
    }
}
