//! Anthropic Messages, with prompt caching and signed thinking.

use crate::http::{Server, StreamEnd};
use crate::{Fields, read_arguments, turns};
use async_trait::async_trait;
use paddock_core::journal::Delta;
use paddock_core::message::{Block, Message, Outcome, ToolCall};
use paddock_core::model::{Failure, Model, Reply, Request, StopReason, Usage};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

pub(crate) struct Anthropic(pub Server);

#[async_trait]
impl Model for Anthropic {
    fn has_sent(&self) -> bool {
        self.0.has_sent()
    }

    fn body(&self, request: Request<'_>) -> Value {
        let tools = request
            .tools
            .iter()
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.schema }));
        self.0.with_extras(json!({
            "model": self.0.connection.model,
            "max_tokens": request.max_output_tokens,
            "stream": true,
            "system": [{ "type": "text", "text": request.system, "cache_control": { "type": "ephemeral" } }],
            "tools": tools.collect::<Vec<_>>(),
            "messages": wire_messages(request.messages),
        }))
    }

    async fn reply(
        &self,
        request: Request<'_>,
        stream: &(dyn Fn(Delta) + Sync),
    ) -> Result<Reply, Failure> {
        let mut reply = PartialReply::default();
        match self
            .0
            .stream("messages", self.body(request), |event| {
                reply.take(event, stream)
            })
            .await?
        {
            StreamEnd::Marked => Ok(reply.finish()),
            StreamEnd::Closed => Err(self.0.broken("the stream ended before the reply did")),
        }
    }
}

/// Marks the end for the cache.
fn wire_messages(messages: &[Message]) -> Vec<Value> {
    let mut turns = turns(messages, |message| match message {
        Message::User { text } | Message::Notice { text } => {
            vec![json!({ "type": "text", "text": text })]
        }
        Message::Tool {
            call,
            outcome,
            content,
        } => {
            let is_error = *outcome != Outcome::Done;
            vec![
                json!({ "type": "tool_result", "tool_use_id": call, "content": content, "is_error": is_error }),
            ]
        }
        Message::Assistant { blocks } => blocks.iter().filter_map(wire_block).collect(),
    });
    if let Some(Value::Object(block)) = turns.last_mut().and_then(|(_, blocks)| blocks.last_mut()) {
        block.insert("cache_control".into(), json!({ "type": "ephemeral" }));
    }
    turns
        .into_iter()
        .map(|(role, content)| json!({ "role": role, "content": content }))
        .collect()
}

fn wire_block(block: &Block) -> Option<Value> {
    match block {
        Block::Text { text } => {
            (!text.trim().is_empty()).then(|| json!({ "type": "text", "text": text }))
        }
        Block::Thinking { text, signature } => signature.as_ref().map(
            |signature| json!({ "type": "thinking", "thinking": text, "signature": signature }),
        ),
        Block::RedactedThinking { data } => {
            Some(json!({ "type": "redacted_thinking", "data": data }))
        }
        Block::ToolCall(call) => Some(
            json!({ "type": "tool_use", "id": call.id, "name": call.name, "input": call.input }),
        ),
        Block::ReasoningDetails { .. } => None,
    }
}

#[derive(Default)]
struct PartialReply {
    /// Each block with the argument text that has arrived for it.
    blocks: BTreeMap<u64, (Block, String)>,
    stop: Option<StopReason>,
    usage: Option<Usage>,
}

impl PartialReply {
    fn take(&mut self, event: &Value, stream: &dyn Fn(Delta)) -> ControlFlow<()> {
        let index = event.number("/index").unwrap_or(0);
        match event.text("/type") {
            "message_start" => self.count(event.present("/message/usage")),
            "content_block_start" => {
                let block = event.present("/content_block").and_then(opened_block);
                self.blocks
                    .extend(block.map(|block| (index, (block, String::new()))));
            }
            "content_block_delta" => self.extend(index, event, stream),
            "message_delta" => {
                self.count(event.present("/usage"));
                self.stop = Some(match event.text("/delta/stop_reason") {
                    "max_tokens" | "model_context_window_exceeded" => StopReason::CutOff,
                    "refusal" => StopReason::Refused,
                    _ => StopReason::Finished,
                });
            }
            "message_stop" => return ControlFlow::Break(()),
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn extend(&mut self, index: u64, event: &Value, stream: &dyn Fn(Delta)) {
        match (self.blocks.get_mut(&index), event.text("/delta/type")) {
            (Some((Block::Text { text }, _)), "text_delta") => {
                text.push_str(event.text("/delta/text"));
                stream(Delta::Text(event.text("/delta/text").into()));
            }
            (Some((Block::Thinking { text, .. }, _)), "thinking_delta") => {
                text.push_str(event.text("/delta/thinking"));
                stream(Delta::Thinking(event.text("/delta/thinking").into()));
            }
            (Some((Block::Thinking { signature, .. }, _)), "signature_delta") => {
                signature
                    .get_or_insert_default()
                    .push_str(event.text("/delta/signature"));
            }
            (Some((_, arguments)), "input_json_delta") => {
                arguments.push_str(event.text("/delta/partial_json"))
            }
            _ => {}
        }
    }

    /// The counts are running totals, so a later one replaces an earlier one.
    fn count(&mut self, reported: Option<&Value>) {
        let Some(reported) = reported else { return };
        let usage = self.usage.get_or_insert_default();
        for (field, tokens) in [
            ("/input_tokens", &mut usage.input),
            ("/cache_read_input_tokens", &mut usage.cache_read),
            ("/cache_creation_input_tokens", &mut usage.cache_write),
            ("/output_tokens", &mut usage.output),
        ] {
            *tokens = reported.number(field).unwrap_or(*tokens);
        }
    }

    fn finish(self) -> Reply {
        let stop = self.stop.unwrap_or(StopReason::Finished);
        let count = self.blocks.len();
        let blocks =
            self.blocks
                .into_values()
                .enumerate()
                .map(|(position, (mut block, arguments))| {
                    if let Block::ToolCall(call) = &mut block {
                        // Some gateways send the arguments whole, in the opening event.
                        let arguments = if arguments.is_empty() {
                            call.input.to_string()
                        } else {
                            arguments
                        };
                        read_arguments(call, &arguments, stop, position + 1 == count);
                    }
                    block
                });
        Reply {
            blocks: blocks.collect(),
            stop,
            usage: self.usage,
        }
    }
}

fn opened_block(block: &Value) -> Option<Block> {
    Some(match block.text("/type") {
        "text" => Block::Text {
            text: block.text("/text").into(),
        },
        "thinking" => Block::Thinking {
            text: block.text("/thinking").into(),
            signature: Some(block.text("/signature").to_owned())
                .filter(|signature| !signature.is_empty()),
        },
        "redacted_thinking" => Block::RedactedThinking {
            data: block.text("/data").into(),
        },
        "tool_use" => Block::ToolCall(ToolCall {
            id: block.text("/id").into(),
            name: block.text("/name").into(),
            input: block
                .present("/input")
                .cloned()
                .unwrap_or_else(|| json!({})),
            ..ToolCall::default()
        }),
        _ => return None,
    })
}
