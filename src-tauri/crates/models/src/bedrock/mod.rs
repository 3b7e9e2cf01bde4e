//! Amazon Bedrock's ConverseStream.

pub(crate) mod credentials;

use crate::http::{Progress, Server, read_event};
use crate::{Fields, read_arguments, turns};
use async_trait::async_trait;
use aws_smithy_eventstream::frame::read_message_from;
use futures::StreamExt;
use paddock_core::journal::Delta;
use paddock_core::message::{Block, Message, Outcome, ToolCall};
use paddock_core::model::{Failure, Model, Reply, Request, StopReason, Usage};
use paddock_core::problem::root_cause;
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// The format's own limits on headers and payload, together.
const MAX_FRAME_BYTES: usize = (24 << 20) + (129 << 10);

pub(crate) struct Bedrock(pub Server);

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
        let id = self
            .0
            .connection
            .model
            .replace('%', "%25")
            .replace(':', "%3A")
            .replace('/', "%2F");
        let progress = Progress::start();
        let mut chunks = std::pin::pin!(
            self.0
                .post(
                    &format!("model/{id}/converse-stream"),
                    self.body(request),
                    progress.clone()
                )
                .await?
        );
        let mut reply = PartialReply::default();
        let mut buffer = Vec::new();
        while let Some(chunk) = chunks.next().await {
            buffer.extend(chunk.map_err(|error| self.0.broken(&root_cause(&error)))?);
            let mut rest = buffer.as_slice();
            while let Some((kind, event)) =
                next_event(&mut rest).map_err(|why| self.0.broken(&why))?
            {
                progress.note();
                match kind.to_lowercase().strip_suffix("exception") {
                    Some("validation") => return Err(self.0.refusal_in_stream(400, &event)),
                    Some("throttling") => return Err(self.0.refusal_in_stream(429, &event)),
                    Some(_) => return Err(self.0.refusal_in_stream(500, &event)),
                    None => reply.take(&kind, &event, stream),
                }
            }
            buffer.drain(..buffer.len() - rest.len());
        }
        reply
            .finish()
            .ok_or_else(|| self.0.broken("the stream ended before the reply did"))
    }

    fn body(&self, request: Request<'_>) -> Value {
        // Other families refuse a cache point.
        let caches = ["anthropic.", "amazon.nova"]
            .iter()
            .any(|family| self.0.connection.model.contains(family));
        let cache_point = caches.then(|| json!({ "cachePoint": { "type": "default" } }));
        let mut turns = turns(request.messages, wire_content);
        turns
            .last_mut()
            .into_iter()
            .for_each(|(_, content)| content.extend(cache_point.clone()));
        let describe = |tool: &paddock_core::tool::ToolSpec| {
            let description = if tool.description.is_empty() {
                &tool.name
            } else {
                &tool.description
            };
            json!({ "toolSpec": { "name": tool.name, "description": description, "inputSchema": { "json": tool.schema } } })
        };
        self.0.with_extras(crate::object([
            (
                "system",
                Some(
                    [json!({ "text": request.system })]
                        .into_iter()
                        .chain(cache_point)
                        .collect(),
                ),
            ),
            (
                "messages",
                Some(
                    turns
                        .into_iter()
                        .map(|(role, content)| json!({ "role": role, "content": content }))
                        .collect(),
                ),
            ),
            (
                "inferenceConfig",
                Some(json!({ "maxTokens": request.max_output_tokens })),
            ),
            (
                "toolConfig",
                (!request.tools.is_empty()).then(
                    || json!({ "tools": request.tools.iter().map(describe).collect::<Vec<_>>() }),
                ),
            ),
        ]))
    }
}

fn wire_content(message: &Message) -> Vec<Value> {
    let blocks = match message {
        Message::User { text } | Message::Notice { text } => return vec![json!({ "text": text })],
        Message::Tool {
            call,
            outcome,
            content,
        } => {
            let status = if *outcome == Outcome::Done {
                "success"
            } else {
                "error"
            };
            let text = if content.trim().is_empty() {
                "[No output.]"
            } else {
                content
            };
            return vec![
                json!({ "toolResult": { "toolUseId": call, "content": [{ "text": text }], "status": status } }),
            ];
        }
        Message::Assistant { blocks } => blocks,
    };
    let wire_block = |block: &Block| {
        match block {
        Block::Text { text } => (!text.trim().is_empty()).then(|| json!({ "text": text })),
        Block::Thinking { text, signature } => signature.as_ref().map(
            |signature| json!({ "reasoningContent": { "reasoningText": { "text": text, "signature": signature } } }),
        ),
        Block::RedactedThinking { data } => Some(json!({ "reasoningContent": { "redactedContent": data } })),
        Block::ToolCall(call) => {
            Some(json!({ "toolUse": { "toolUseId": call.id, "name": call.name, "input": call.input } }))
        }
        Block::ReasoningDetails { .. } => None,
    }
    };
    blocks.iter().filter_map(wire_block).collect()
}

/// Takes one whole frame off `bytes`, if there is one, and returns its kind and its payload.
fn next_event(bytes: &mut &[u8]) -> Result<Option<(String, Value)>, String> {
    let Some(length) = bytes
        .first_chunk()
        .map(|length| u32::from_be_bytes(*length) as usize)
    else {
        return Ok(None);
    };
    if !(16..=MAX_FRAME_BYTES).contains(&length) {
        return Err("it is not an event stream".into());
    }
    let Some(frame) = bytes.split_off(..length) else {
        return Ok(None);
    };
    let message = read_message_from(frame).map_err(|error| error.to_string())?;
    let header = |name: &str| {
        Some(
            message
                .headers()
                .iter()
                .find(|header| header.name().as_str() == name)?
                .value()
                .as_string()
                .ok()?
                .as_str()
                .to_owned(),
        )
    };
    if let Some(text) = header(":error-message") {
        return Ok(Some(("exception".into(), json!({ "message": text }))));
    }
    let payload = read_event(&String::from_utf8_lossy(message.payload()))?;
    Ok(Some((
        header(":exception-type")
            .or_else(|| header(":event-type"))
            .unwrap_or_default(),
        payload,
    )))
}

#[derive(Default)]
struct PartialReply {
    /// Each block with the argument text that has arrived for it.
    blocks: BTreeMap<u64, (Block, String)>,
    stop: Option<StopReason>,
    usage: Option<Usage>,
}

impl PartialReply {
    fn take(&mut self, kind: &str, event: &Value, stream: &dyn Fn(Delta)) {
        let index = event.number("/contentBlockIndex").unwrap_or(0);
        match kind {
            "contentBlockStart" if let Some(start) = event.present("/start/toolUse") => {
                let call = ToolCall {
                    id: start.text("/toolUseId").into(),
                    name: start.text("/name").into(),
                    ..ToolCall::default()
                };
                self.blocks
                    .insert(index, (Block::ToolCall(call), String::new()));
            }
            "contentBlockDelta" if let Some(delta) = event.present("/delta") => {
                self.extend(index, delta, stream)
            }
            "messageStop" => {
                self.stop = Some(match event.text("/stopReason") {
                    "max_tokens" | "model_context_window_exceeded" => StopReason::CutOff,
                    "guardrail_intervened" | "content_filtered" => StopReason::Refused,
                    _ => StopReason::Finished,
                });
            }
            "metadata" if let Some(input) = event.number("/usage/inputTokens") => {
                let count = |field| event.number(field).unwrap_or(0);
                let cache_read = count("/usage/cacheReadInputTokens");
                let cache_write = count("/usage/cacheWriteInputTokens");
                self.usage = Some(Usage {
                    input,
                    cache_read,
                    cache_write,
                    output: count("/usage/outputTokens"),
                });
            }
            _ => {}
        }
    }

    /// Text and reasoning have no opening event, so their first piece tells what the block is.
    fn extend(&mut self, index: u64, delta: &Value, stream: &dyn Fn(Delta)) {
        let opened = || match delta.present("/reasoningContent") {
            Some(reasoning) if reasoning.present("/redactedContent").is_some() => {
                Block::RedactedThinking {
                    data: String::new(),
                }
            }
            Some(_) => Block::Thinking {
                text: String::new(),
                signature: None,
            },
            None => Block::Text {
                text: String::new(),
            },
        };
        match self
            .blocks
            .entry(index)
            .or_insert_with(|| (opened(), String::new()))
        {
            (Block::Text { text }, _) => {
                text.push_str(delta.text("/text"));
                stream(Delta::Text(delta.text("/text").into()));
            }
            (Block::Thinking { text, signature }, _) => {
                text.push_str(delta.text("/reasoningContent/text"));
                stream(Delta::Thinking(delta.text("/reasoningContent/text").into()));
                if let Some(Value::String(part)) = delta.present("/reasoningContent/signature") {
                    signature.get_or_insert_default().push_str(part);
                }
            }
            (Block::RedactedThinking { data }, _) => {
                data.push_str(delta.text("/reasoningContent/redactedContent"))
            }
            (_, arguments) => arguments.push_str(delta.text("/toolUse/input")),
        }
    }

    fn finish(self) -> Option<Reply> {
        let stop = self.stop?;
        let count = self.blocks.len();
        let blocks =
            self.blocks
                .into_values()
                .enumerate()
                .map(|(position, (mut block, arguments))| {
                    if let Block::ToolCall(call) = &mut block {
                        read_arguments(call, &arguments, stop, position + 1 == count);
                    }
                    block
                });
        Some(Reply {
            blocks: blocks.collect(),
            stop,
            usage: self.usage,
        })
    }
}
