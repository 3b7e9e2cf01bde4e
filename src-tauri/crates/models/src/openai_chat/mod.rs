//! OpenAI Chat Completions, and the servers that imitate it.

mod request;

use crate::http::{Server, StreamEnd};
use crate::{Fields, read_arguments};
use async_trait::async_trait;
use paddock_core::journal::Delta;
use paddock_core::message::{Block, ToolCall};
use paddock_core::model::{Failure, Model, Reply, Request, StopReason, Usage};
use request::Body;
use serde_json::{Value, json};
use std::ops::ControlFlow;

pub(crate) struct OpenAiChat(pub Server);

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
        let mut reply = PartialReply::default();
        let on_chunk = |chunk: &Value| {
            reply.take(chunk, stream);
            ControlFlow::Continue(())
        };
        let end = self
            .0
            .stream("chat/completions", Body::new(&self.0, request), on_chunk)
            .await?;
        if end == StreamEnd::Closed && reply.stop.is_none() {
            return Err(self.0.broken("the stream ended before the reply did"));
        }
        Ok(reply.finish())
    }

    fn body(&self, request: Request<'_>) -> Value {
        json!(Body::new(&self.0, request))
    }
}

#[derive(Default)]
struct PartialReply {
    text: String,
    thinking: String,
    details: Vec<Value>,
    calls: Vec<PartialCall>,
    stop: Option<StopReason>,
    usage: Option<Usage>,
}

#[derive(Default)]
struct PartialCall {
    index: Option<u64>,
    call: ToolCall,
    arguments: String,
}

impl PartialReply {
    fn take(&mut self, chunk: &Value, stream: &dyn Fn(Delta)) {
        self.usage = chunk.present("/usage").and_then(read_usage).or(self.usage);
        match chunk.text("/choices/0/finish_reason") {
            "" => {}
            "length" => self.stop = Some(StopReason::CutOff),
            "content_filter" => self.stop = Some(StopReason::Refused),
            _ => self.stop = Some(StopReason::Finished),
        }
        let Some(delta) = chunk.present("/choices/0/delta") else {
            return;
        };
        let first_of = |fields: [&str; 2]| {
            fields
                .into_iter()
                .map(|field| delta.text(field))
                .find(|text| !text.is_empty())
        };
        if let Some(text) = first_of(["/reasoning_content", "/reasoning"]) {
            self.thinking.push_str(text);
            stream(Delta::Thinking(text.into()));
        }
        if let Some(text) = first_of(["/content", "/refusal"]) {
            self.text.push_str(text);
            stream(Delta::Text(text.into()));
        }
        delta
            .list("/reasoning_details")
            .iter()
            .for_each(|piece| self.take_detail(piece));
        delta
            .list("/tool_calls")
            .iter()
            .for_each(|piece| self.take_call(piece));
    }

    /// OpenRouter streams one block of reasoning in pieces, and its signature holds only for the whole.
    fn take_detail(&mut self, piece: &Value) {
        let continues = |last: &&mut Value| {
            piece.present("/data").is_none()
                && ["/type", "/index"]
                    .iter()
                    .all(|field| last.present(field) == piece.present(field))
        };
        let Some((Value::Object(last), Value::Object(fields))) =
            self.details.last_mut().filter(continues).zip(Some(piece))
        else {
            return self.details.push(piece.clone());
        };
        for (name, value) in fields
            .iter()
            .filter(|(_, value)| !value.is_null() && *value != "")
        {
            match (last.get_mut(name), value) {
                (Some(Value::String(text)), Value::String(more))
                    if matches!(name.as_str(), "text" | "summary") =>
                {
                    text.push_str(more)
                }
                _ => drop(last.insert(name.clone(), value.clone())),
            }
        }
    }

    /// Servers differ in whether a piece carries an id, an index, both or neither.
    fn take_call(&mut self, piece: &Value) {
        let id = piece.text("/id");
        let index = piece.number("/index");
        let known = self.calls.iter().rposition(|partial| {
            (id.is_empty() || partial.call.id == id)
                && (index.is_none() || partial.index.is_none_or(|_| partial.index == index))
        });
        if known.is_none() {
            self.calls.push(PartialCall {
                index,
                call: ToolCall {
                    id: id.into(),
                    ..ToolCall::default()
                },
                ..PartialCall::default()
            });
        }
        let position = known.unwrap_or(self.calls.len() - 1);
        let Some(partial) = self.calls.get_mut(position) else {
            return;
        };
        if partial.call.name.is_empty() {
            partial.call.name = piece.text("/function/name").into();
        }
        match piece.present("/function/arguments") {
            Some(Value::String(part)) => partial.arguments.push_str(part),
            Some(whole) => partial.arguments = whole.to_string(),
            None => {}
        }
        partial.call.extra = piece
            .present("/extra_content")
            .cloned()
            .or(partial.call.extra.take());
    }

    fn finish(mut self) -> Reply {
        // Without a reasoning parser, vLLM leaves the model's thinking in the text.
        if let Some(rest) = self.text.trim_start().strip_prefix("<think>") {
            let (thinking, text) = rest.split_once("</think>").unwrap_or((rest, ""));
            self.thinking = self.thinking + thinking.trim();
            self.text = text.trim_start().into();
        }
        let stop = self.stop.unwrap_or(StopReason::Finished);
        let mut blocks = Vec::new();
        blocks.extend((!self.thinking.is_empty()).then_some(Block::Thinking {
            text: self.thinking,
            signature: None,
        }));
        blocks.extend(
            (!self.details.is_empty()).then_some(Block::ReasoningDetails {
                details: self.details,
            }),
        );
        blocks.extend((!self.text.is_empty()).then_some(Block::Text { text: self.text }));
        let count = self.calls.len();
        for (
            position,
            PartialCall {
                mut call,
                arguments,
                ..
            },
        ) in self.calls.into_iter().enumerate()
        {
            read_arguments(&mut call, &arguments, stop, position + 1 == count);
            blocks.push(Block::ToolCall(call));
        }
        Reply {
            blocks,
            stop,
            usage: self.usage,
        }
    }
}

/// Here the prompt count includes the cache, and Gemini counts thinking only in the total.
fn read_usage(usage: &Value) -> Option<Usage> {
    let prompt = usage
        .number("/prompt_tokens")
        .filter(|&tokens| tokens > 0)?;
    let count = |field| usage.number(field).unwrap_or(0);
    let cache_read = count("/prompt_tokens_details/cached_tokens");
    let cache_write = count("/prompt_tokens_details/cache_write_tokens");
    let output = count("/completion_tokens").max(count("/total_tokens").saturating_sub(prompt));
    Some(Usage {
        input: prompt
            .saturating_sub(cache_read)
            .saturating_sub(cache_write),
        cache_read,
        cache_write,
        output,
    })
}
