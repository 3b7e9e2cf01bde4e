//! OpenAI Responses, with no state on the server: reasoning arrives encrypted and is sent back.

use crate::{
    Server,
    adapter::{Fields, Format, new_call, read_arguments, stop_reason, with_cost},
    body::{Layout, Stretch},
    openai_chat::{self, split_usage},
    prices::tier_surcharge,
};
use paddock_core::{
    delta::Delta,
    message::{Block, Image, Message},
    model::{Failure, Model, Reply, Request, StopReason, Usage},
    prelude::*,
    text::plain_name,
};
use std::collections::BTreeMap;

const LAST_EVENTS: &[&str] = &["response.completed", "response.incomplete"];

pub(crate) const FORMAT: Format = Format {
    model: |server| Arc::new(OpenAiResponses(server)),
    ..openai_chat::FORMAT
};

const LAYOUT: Layout = Layout {
    list: "input",
    fields,
    items,
};

struct OpenAiResponses(Server);

#[async_trait]
impl Model for OpenAiResponses {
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
        let mut reply = PartialReply::default();
        let on_event = |event: &Value| reply.take_event(event, stream);
        let end = self
            .0
            .stream("responses", body, LAST_EVENTS, on_event)
            .await;
        end.map_err(|failure| with_cost(failure, !reply.outputs.is_empty(), reply.usage))?;
        let stop = reply.stop.ok_or_else(|| self.0.ended_early())?;
        Ok(reply.finish(stop))
    }
}

fn fields(server: &Server, request: Request<'_>) -> Value {
    let tools = request.tools.iter().map(|tool| {
        json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.schema,
            // A strict schema could have no optional argument.
            "strict": false,
        })
    });
    json!({
        "model": server.connection.model,
        "instructions": request.system,
        "tools": Value::from_iter(tools),
        "max_output_tokens": request.max_output_tokens,
        "stream": true,
        "store": false,
        "include": ["reasoning.encrypted_content"],
    })
}

fn items(_: &Server, stretch: Stretch<'_>) -> Vec<Value> {
    stretch.messages.iter().flat_map(wire_items).collect()
}

fn wire_image(image: &Image) -> Value {
    json!({ "type": "input_image", "image_url": image.data_url(), "detail": "auto" })
}

fn wire_items(message: &Message) -> Vec<Value> {
    match message {
        Message::User { text, images } if !images.is_empty() => {
            let mut content: Vec<_> = images.iter().map(wire_image).collect();
            content.push(json!({ "type": "input_text", "text": text }));
            vec![json!({ "role": "user", "content": content })]
        }
        Message::User { text, .. } | Message::Notice { text } => {
            vec![json!({ "role": "user", "content": text })]
        }
        Message::Tool {
            call,
            content,
            images,
            ..
        } => {
            let mut output = json!(content);
            if !images.is_empty() {
                let text = json!({ "type": "input_text", "text": content });
                output = [text]
                    .into_iter()
                    .chain(images.iter().map(wire_image))
                    .collect();
            }
            vec![json!({ "type": "function_call_output", "call_id": call, "output": output })]
        }
        Message::Assistant { blocks } => {
            // The server refuses reasoning that nothing follows.
            let end = blocks
                .iter()
                .rposition(|block| matches!(block, Block::Text { .. } | Block::ToolCall(_)))
                .map_or(0, |last| last + 1);
            blocks.iter().take(end).flat_map(wire_block).collect()
        }
    }
}

fn wire_block(block: &Block) -> Vec<Value> {
    match block {
        Block::Text { text } => vec![json!({ "role": "assistant", "content": text })],
        Block::ReasoningDetails { details } => details
            .iter()
            .filter(|item| item.text("/type") == "reasoning")
            .cloned()
            .collect(),
        Block::ToolCall(call) => vec![json!({
            "type": "function_call",
            "call_id": call.id,
            "name": plain_name(&call.name),
            "arguments": call.input.to_string(),
        })],
        Block::Thinking { .. } | Block::RedactedThinking { .. } => Vec::new(),
    }
}

#[derive(Default)]
struct PartialReply {
    outputs: BTreeMap<u64, Output>,
    stop: Option<StopReason>,
    surcharge_percent: u64,
    usage: Option<Usage>,
}

#[derive(Default)]
struct Output {
    item: Value,
    streamed: String,
}

impl PartialReply {
    fn take_event(&mut self, event: &Value, stream: &dyn Fn(Delta)) {
        let output = self.outputs.entry(event.count("/output_index"));
        let delta = event.text("/delta");
        match event.text("/type") {
            "response.output_item.added" | "response.output_item.done" => {
                output.or_default().item = event.at("/item").clone();
            }
            "response.function_call_arguments.delta" => output.or_default().streamed += delta,
            "response.output_text.delta" | "response.refusal.delta" => {
                output.or_default().streamed += delta;
                stream(Delta::Text(delta.into()));
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                output.or_default().streamed += delta;
                stream(Delta::Thinking(delta.into()));
            }
            ending if LAST_EVENTS.contains(&ending) => {
                let usage = event.at("/response/usage");
                self.usage = split_usage(usage, "/input_tokens", usage.count("/output_tokens"));
                self.surcharge_percent = tier_surcharge(event.text("/response/service_tier"));
                self.stop = match ending {
                    "response.completed" => Some(StopReason::Finished),
                    _ => stop_reason(event.text("/response/incomplete_details/reason"))
                        .or(Some(StopReason::Unfinished)),
                };
            }
            _ => {}
        }
    }

    fn finish(mut self, stop: StopReason) -> Reply {
        let mut blocks = Vec::new();
        while let Some((_, Output { item, streamed })) = self.outputs.pop_first() {
            match item.text("/type") {
                "function_call" => {
                    let mut call = new_call(item.text("/call_id"), item.text("/name"));
                    let arguments = item.first_text(&["/arguments"]).unwrap_or(&streamed);
                    read_arguments(&mut call, arguments, stop, self.outputs.is_empty());
                    blocks.push(Block::ToolCall(call));
                }
                "reasoning" => {
                    if !streamed.is_empty() {
                        blocks.push(Block::Thinking {
                            text: streamed,
                            signature: None,
                        });
                    }
                    if item.present("/encrypted_content").is_some() {
                        let details = vec![item];
                        blocks.push(Block::ReasoningDetails { details });
                    }
                }
                _ => {
                    let parts = item.list("/content").iter();
                    let whole: String = parts
                        .flat_map(|part| [part.text("/text"), part.text("/refusal")])
                        .collect();
                    let text = if whole.is_empty() { streamed } else { whole };
                    if !text.is_empty() {
                        blocks.push(Block::Text { text });
                    }
                }
            }
        }
        Reply {
            blocks,
            stop,
            usage: self.usage,
            surcharge_percent: self.surcharge_percent,
        }
    }
}
