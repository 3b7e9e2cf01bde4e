//! OpenAI Responses, without state on the server: reasoning comes back encrypted and is sent again.

use crate::http::{Server, StreamEnd};
use crate::{Fields, read_arguments};
use async_trait::async_trait;
use paddock_core::journal::Delta;
use paddock_core::message::{Block, Message, ToolCall};
use paddock_core::model::{Failure, Model, Reply, Request, StopReason, Usage};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

pub(crate) struct OpenAiResponses(pub Server);

#[async_trait]
impl Model for OpenAiResponses {
    fn has_sent(&self) -> bool {
        self.0.has_sent()
    }

    fn body(&self, request: Request<'_>) -> Value {
        // A strict schema could have no optional argument.
        let tools = request.tools.iter().map(|tool| json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.schema, "strict": false }));
        self.0.with_extras(json!({
            "model": self.0.connection.model,
            "instructions": request.system,
            "input": request.messages.iter().flat_map(wire_items).collect::<Vec<_>>(),
            "tools": tools.collect::<Vec<_>>(),
            "max_output_tokens": request.max_output_tokens,
            "stream": true,
            "store": false,
            "include": ["reasoning.encrypted_content"],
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
            .stream("responses", self.body(request), |event| {
                reply.take(event, stream)
            })
            .await?
        {
            StreamEnd::Marked if let Some(stop) = reply.stop => Ok(reply.finish(stop)),
            _ => Err(self.0.broken("the stream ended before the reply did")),
        }
    }
}

fn wire_items(message: &Message) -> Vec<Value> {
    let blocks = match message {
        Message::User { text } | Message::Notice { text } => {
            return vec![json!({ "role": "user", "content": text })];
        }
        Message::Tool { call, content, .. } => {
            return vec![
                json!({ "type": "function_call_output", "call_id": call, "output": content }),
            ];
        }
        Message::Assistant { blocks } => blocks,
    };
    // The server refuses reasoning that nothing follows.
    let end = blocks
        .iter()
        .rposition(|block| matches!(block, Block::Text { .. } | Block::ToolCall(_)))
        .map_or(0, |last| last + 1);
    let items = blocks.iter().take(end).flat_map(|block| match block {
        Block::Text { text } => vec![json!({ "role": "assistant", "content": text })],
        Block::ReasoningDetails { details } => details.iter().filter(|item| item.text("/type") == "reasoning").cloned().collect(),
        Block::ToolCall(call) => vec![json!({ "type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.input.to_string() })],
        Block::Thinking { .. } | Block::RedactedThinking { .. } => Vec::new(),
    });
    items.collect()
}

#[derive(Default)]
struct PartialReply {
    /// Each output item, and the text that has been streamed for it.
    items: BTreeMap<u64, (Value, String)>,
    stop: Option<StopReason>,
    usage: Option<Usage>,
}

impl PartialReply {
    fn take(&mut self, event: &Value, stream: &dyn Fn(Delta)) -> ControlFlow<()> {
        let index = event.number("/output_index").unwrap_or(0);
        let delta = event.text("/delta");
        match event.text("/type") {
            "response.output_item.added" | "response.output_item.done" => {
                self.items.entry(index).or_default().0 =
                    event.present("/item").cloned().unwrap_or_default()
            }
            "response.function_call_arguments.delta" => {
                self.items.entry(index).or_default().1 += delta
            }
            "response.output_text.delta" | "response.refusal.delta" => {
                self.items.entry(index).or_default().1 += delta;
                stream(Delta::Text(delta.into()));
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                self.items.entry(index).or_default().1 += delta;
                stream(Delta::Thinking(delta.into()));
            }
            ending @ ("response.completed" | "response.incomplete") => {
                self.usage = event.present("/response/usage").and_then(read_usage);
                self.stop = Some(
                    match (ending, event.text("/response/incomplete_details/reason")) {
                        ("response.completed", _) => StopReason::Finished,
                        (_, "content_filter") => StopReason::Refused,
                        _ => StopReason::CutOff,
                    },
                );
                return ControlFlow::Break(());
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn finish(self, stop: StopReason) -> Reply {
        let count = self.items.len();
        let mut blocks = Vec::new();
        for (position, (item, streamed)) in self.items.into_values().enumerate() {
            let whole = |finished: String| {
                if finished.is_empty() {
                    streamed.clone()
                } else {
                    finished
                }
            };
            match item.text("/type") {
                "function_call" => {
                    let mut call = ToolCall {
                        id: item.text("/call_id").into(),
                        name: item.text("/name").into(),
                        ..ToolCall::default()
                    };
                    read_arguments(
                        &mut call,
                        &whole(item.text("/arguments").into()),
                        stop,
                        position + 1 == count,
                    );
                    blocks.push(Block::ToolCall(call));
                }
                "reasoning" => {
                    blocks.extend((!streamed.is_empty()).then_some(Block::Thinking {
                        text: streamed,
                        signature: None,
                    }));
                    blocks.extend(item.present("/encrypted_content").is_some().then(|| {
                        Block::ReasoningDetails {
                            details: vec![item],
                        }
                    }));
                }
                _ => {
                    let text = whole(
                        item.list("/content")
                            .iter()
                            .flat_map(|part| [part.text("/text"), part.text("/refusal")])
                            .collect(),
                    );
                    blocks.extend((!text.is_empty()).then_some(Block::Text { text }));
                }
            }
        }
        Reply {
            blocks,
            stop,
            usage: self.usage,
        }
    }
}

/// The input count includes the cache.
fn read_usage(usage: &Value) -> Option<Usage> {
    let count = |field| usage.number(field).unwrap_or(0);
    let cache_read = count("/input_tokens_details/cached_tokens");
    let cache_write = count("/input_tokens_details/cache_write_tokens");
    let input = usage
        .number("/input_tokens")?
        .saturating_sub(cache_read)
        .saturating_sub(cache_write);
    Some(Usage {
        input,
        cache_read,
        cache_write,
        output: count("/output_tokens"),
    })
}
