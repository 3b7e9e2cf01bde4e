//! What an adapter for a wire format declares, and the steps that adapters share.

use crate::{Aws, Server};
use futures::future::BoxFuture;
use paddock_core::{
    message::{Block, Image, Message, Outcome, ToolCall},
    model::{Failure, Model, Reply, StopReason, Usage},
    prelude::*,
    text::plain_name,
};
use reqwest::{Request, RequestBuilder, Url};
use std::collections::BTreeMap;

/// Room for the largest file that a tool writes.
const MAX_ARGUMENT_BYTES: usize = 20 << 20;

pub(crate) struct Format {
    pub provider: &'static str,
    pub default_base_url: fn(&Aws) -> String,
    pub authenticate: fn(&Server, RequestBuilder) -> BoxFuture<'_, Result<Request, Failure>>,
    pub models_url: fn(&Server) -> Result<Url>,
    pub models_pointer: &'static str,
    pub model_id_pointer: &'static str,
    pub model: fn(Server) -> Arc<dyn Model>,
}

/// Lenient reading of JSON: a field that is absent, null or of another type reads as empty.
pub(crate) trait Fields {
    fn at(&self, pointer: &str) -> &Value;

    fn present(&self, pointer: &str) -> Option<&Value> {
        Some(self.at(pointer)).filter(|value| !value.is_null())
    }

    fn text(&self, pointer: &str) -> &str {
        self.at(pointer).as_str().unwrap_or_default()
    }

    fn first_text(&self, pointers: &[&str]) -> Option<&str> {
        let mut texts = pointers.iter().map(|pointer| self.text(pointer));
        texts.find(|text| !text.is_empty())
    }

    fn number(&self, pointer: &str) -> Option<u64> {
        self.at(pointer).as_u64()
    }

    fn count(&self, pointer: &str) -> u64 {
        self.number(pointer).unwrap_or(0)
    }

    fn list(&self, pointer: &str) -> &[Value] {
        self.at(pointer).as_array().map_or(&[], Vec::as_slice)
    }
}

impl Fields for Value {
    fn at(&self, pointer: &str) -> &Value {
        self.pointer(pointer).unwrap_or(&Value::Null)
    }
}

#[derive(Serialize)]
pub(crate) struct Turn {
    role: &'static str,
    pub content: Vec<Value>,
}

/// Joins neighbours of one role, for the formats in which roles must alternate.
pub(crate) fn turns(
    messages: &[Message],
    wire_block: fn(&Block) -> Option<Value>,
    wire_result: fn(&str, Outcome, &str, &[Image]) -> Value,
    wire_image: fn(&Image) -> Value,
) -> Vec<Turn> {
    let mut turns: Vec<Turn> = Vec::new();
    for message in messages {
        let mut role = "user";
        let mut content = Vec::new();
        match message {
            Message::User { text, .. } | Message::Notice { text } => {
                content.extend(message.images().iter().map(wire_image));
                content.extend(wire_block(&Block::Text { text: text.clone() }));
            }
            Message::Tool {
                call,
                outcome,
                content: output,
                images,
            } => {
                // An empty result is refused, and would be at every later step.
                let output = if output.trim().is_empty() {
                    "[No output.]"
                } else {
                    output
                };
                content.push(wire_result(&plain_name(call), *outcome, output, images));
            }
            Message::Assistant { blocks } => {
                role = "assistant";
                for block in blocks {
                    if !matches!(block, Block::Text { text } if text.trim().is_empty()) {
                        content.extend(wire_block(block));
                    }
                }
            }
        }
        match turns.last_mut() {
            Some(last) if last.role == role => last.content.extend(content),
            _ if content.is_empty() => {}
            _ => turns.push(Turn { role, content }),
        }
    }
    turns
}

/// Each server has words of its own. One that is not known is no success.
pub(crate) fn stop_reason(word: &str) -> Option<StopReason> {
    Some(match word.to_lowercase().as_str() {
        "" | "null" => return None,
        "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "end" | "complete"
        | "completed" | "tool_calls" | "tool_call" | "tool_use" | "function_call" => {
            StopReason::Finished
        }
        "length"
        | "model_length"
        | "max_tokens"
        | "max_output_tokens"
        | "model_context_window_exceeded" => StopReason::CutOff,
        "refusal"
        | "content_filter"
        | "content_filtered"
        | "guardrail_intervened"
        | "safety"
        | "sensitive"
        | "recitation"
        | "prohibited_content" => StopReason::Refused,
        _ => StopReason::Unfinished,
    })
}

/// An error that the server sent before any output costs what it had reported by then.
pub(crate) fn with_cost(mut failure: Failure, has_output: bool, usage: Option<Usage>) -> Failure {
    if has_output {
        failure.usage = None;
    } else if let (Some(known), Some(reported)) = (&mut failure.usage, usage) {
        **known = reported;
    }
    failure
}

/// For the formats in which each piece carries the index of its block.
#[derive(Default)]
pub(crate) struct IndexedReply {
    pub blocks: BTreeMap<u64, Block>,
    /// The argument text that has arrived for each block.
    pub arguments: BTreeMap<u64, String>,
    pub stop: Option<StopReason>,
    pub usage: Option<Usage>,
}

impl IndexedReply {
    pub fn open(&mut self, index: u64, block: Block) {
        self.blocks.insert(index, block);
        self.arguments.remove(&index);
    }

    pub fn failed(&self, failure: Failure) -> Failure {
        with_cost(failure, !self.blocks.is_empty(), self.usage)
    }

    pub fn finish(mut self) -> Reply {
        let stop = self.stop.unwrap_or(StopReason::Finished);
        let mut blocks = Vec::new();
        while let Some((index, mut block)) = self.blocks.pop_first() {
            if let Block::ToolCall(call) = &mut block {
                let mut arguments = self.arguments.remove(&index).unwrap_or_default();
                // Some gateways send the arguments whole, in the opening event.
                if arguments.is_empty() && !call.input.is_null() {
                    arguments = call.input.to_string();
                }
                read_arguments(call, &arguments, stop, self.blocks.is_empty());
            }
            blocks.push(block);
        }
        Reply {
            blocks,
            stop,
            usage: self.usage,
            surcharge_percent: 0,
        }
    }
}

pub(crate) fn new_call(id: &str, name: &str) -> ToolCall {
    ToolCall {
        id: id.into(),
        name: name.into(),
        ..ToolCall::default()
    }
}

/// `is_last` marks the call that a reply ended in, which is the only one that can be cut off.
pub(crate) fn read_arguments(call: &mut ToolCall, text: &str, stop: StopReason, is_last: bool) {
    match parse_arguments(text, is_last && stop == StopReason::CutOff) {
        Ok(input) => call.input = input,
        Err(why) => {
            call.input = json!({});
            call.malformed = Some(format!("its arguments {why}."));
        }
    }
}

fn parse_arguments(text: &str, cut_off: bool) -> Result<Value, String> {
    let text = if text.trim().is_empty() { "{}" } else { text };
    if text.len() > MAX_ARGUMENT_BYTES {
        return Err("are longer than 20 MB. Send less at a time".into());
    }
    if cut_off {
        return Err("were cut off at the output limit. Send less at a time".into());
    }
    if let Some(excess) = paddock_core::json::excess(text) {
        return Err(format!("are {excess}"));
    }
    match serde_json::from_str(text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("are not a JSON object".into()),
        Err(error) => Err(format!("are not valid JSON ({error})")),
    }
}
