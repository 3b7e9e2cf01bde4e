//! A reply in each wire format, and what a request's history holds.

use super::Reply;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use paddock_core::model::Usage;
use serde_json::{Value, json};

/// The ids of a request's tool calls, and its results with theirs.
pub fn history(request: &Value) -> (Vec<String>, Vec<(String, String)>) {
    let text = |value: &Value| {
        value
            .as_str()
            .or(value[0]["text"].as_str())
            .unwrap()
            .to_owned()
    };
    let list = |value| Value::as_array(value).into_iter().flatten();
    let mut calls = Vec::new();
    let mut results = Vec::new();
    for message in list(&request["messages"]).chain(list(&request["input"])) {
        calls.extend(list(&message["tool_calls"]).map(|call| text(&call["id"])));
        for item in [message].into_iter().chain(list(&message["content"])) {
            match item["type"].as_str().or(item["role"].as_str()) {
                Some("tool") => results.push((text(&item["tool_call_id"]), text(&item["content"]))),
                Some("tool_use") => calls.push(text(&item["id"])),
                Some("tool_result") => {
                    results.push((text(&item["tool_use_id"]), text(&item["content"])))
                }
                Some("function_call" | "custom_tool_call") => calls.push(text(&item["call_id"])),
                Some("function_call_output") => {
                    results.push((text(&item["call_id"]), text(&item["output"])))
                }
                Some("custom_tool_call_output") => {
                    results.push((text(&item["call_id"]), item["output"].to_string()))
                }
                _ if let Some(call) = item.get("toolUse") => calls.push(text(&call["toolUseId"])),
                _ if let Some(result) = item.get("toolResult") => results.push((
                    text(&result["toolUseId"]),
                    text(&result["content"][0]["text"]),
                )),
                _ => {}
            }
        }
    }
    (calls, results)
}

/// A string goes out as it is.
pub fn server_sent(event: &Value) -> Vec<u8> {
    let name = event["type"]
        .as_str()
        .map(|name| format!("event: {name}\n"))
        .unwrap_or_default();
    format!(
        "{name}data: {}\n\n",
        event.as_str().map_or_else(|| event.to_string(), Into::into)
    )
    .into()
}

/// An object of one field, which names the kind of event.
pub fn bedrock_frame(event: &Value) -> Vec<u8> {
    let (kind, payload) = event.as_object().unwrap().iter().next().unwrap();
    let class = if kind.ends_with("Exception") {
        "exception"
    } else {
        "event"
    };
    let headers = [
        (":message-type".into(), class),
        (format!(":{class}-type"), kind),
        (":content-type".into(), "application/json"),
    ];
    let headers = headers.map(|(name, value): (String, &str)| {
        Header::new(name, HeaderValue::String(value.to_owned().into()))
    });
    let mut frame = Vec::new();
    aws_smithy_eventstream::frame::write_message_to(
        &Message::new_from_parts(headers.into(), payload.to_string()),
        &mut frame,
    )
    .unwrap();
    frame
}

fn halves(input: &Value) -> [String; 2] {
    let text = input.to_string();
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
    [first.into(), second.into()]
}

pub fn chunk(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({
        "id": "reply",
        "object": "chat.completion.chunk",
        "created": 1,
        "model": "scripted",
        "choices": [{ "index": 0, "delta": delta, "finish_reason": finish_reason }],
    })
}

pub(super) fn openai_chunks(
    Reply {
        text,
        calls,
        usage,
        signature,
    }: &Reply,
    number: usize,
) -> Vec<Value> {
    let mut chunks = vec![chunk(json!({ "role": "assistant", "content": text }), None)];
    if let Some(signature) = signature {
        let pieces = [
            json!({ "type": "reasoning.text", "index": 0, "text": "Hm" }),
            json!({ "type": "reasoning.text", "index": 0, "text": "m.", "signature": signature }),
        ];
        chunks.extend(pieces.map(|piece| chunk(json!({ "reasoning_details": [piece] }), None)));
    }
    for (index, (name, input)) in calls.iter().enumerate() {
        let opening = json!({
            "index": index,
            "id": format!("call_{number}_{index}"),
            "type": "function",
            "function": { "name": name },
        });
        let pieces =
            halves(input).map(|part| json!({ "index": index, "function": { "arguments": part } }));
        chunks.extend(
            [opening]
                .into_iter()
                .chain(pieces)
                .map(|piece| chunk(json!({ "tool_calls": [piece] }), None)),
        );
    }
    let details =
        json!({ "cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write });
    let usage = json!({
        "prompt_tokens": usage.all_input(),
        "completion_tokens": usage.output,
        "total_tokens": usage.all_input() + usage.output,
        "prompt_tokens_details": details,
    });
    let finish = if calls.is_empty() {
        "stop"
    } else {
        "tool_calls"
    };
    chunks.extend([
        chunk(json!({}), Some(finish)),
        json!({ "object": "chat.completion.chunk", "choices": [], "usage": usage }),
        "[DONE]".into(),
    ]);
    chunks
}

pub fn anthropic_message(
    blocks: Vec<(Value, Vec<Value>)>,
    stop_reason: &str,
    usage: Usage,
) -> Vec<Value> {
    let opening = json!({ "input_tokens": usage.input, "cache_read_input_tokens": usage.cache_read,
                          "cache_creation_input_tokens": usage.cache_write, "output_tokens": 1 });
    let mut events = vec![
        json!({
            "type": "message_start",
            "message": {
                "id": "reply",
                "type": "message",
                "role": "assistant",
                "model": "scripted",
                "content": [],
                "usage": opening,
            },
        }),
        json!({ "type": "ping" }),
    ];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(
            deltas.iter().map(
                |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            ),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let closing = json!({
        "type": "message_delta",
        "delta": { "stop_reason": stop_reason },
        "usage": { "output_tokens": usage.output },
    });
    events.extend([closing, json!({ "type": "message_stop" })]);
    events
}

pub fn anthropic_call(id: &str, name: &str, input: &Value) -> (Value, Vec<Value>) {
    let parts =
        halves(input).map(|part| json!({ "type": "input_json_delta", "partial_json": part }));
    (
        json!({ "type": "tool_use", "id": id, "name": name, "input": {} }),
        parts.into(),
    )
}

pub(super) fn anthropic_events(
    Reply {
        text,
        calls,
        usage,
        signature,
    }: &Reply,
    number: usize,
) -> Vec<Value> {
    let thought = signature.as_ref().map(|signature| {
        let deltas = vec![
            json!({ "type": "thinking_delta", "thinking": "Hmm." }),
            json!({ "type": "signature_delta", "signature": signature }),
        ];
        (
            json!({ "type": "thinking", "thinking": "", "signature": "" }),
            deltas,
        )
    });
    let spoken = (
        json!({ "type": "text", "text": "" }),
        vec![json!({ "type": "text_delta", "text": text })],
    );
    let blocks = calls.iter().enumerate().map(|(index, (name, input))| {
        anthropic_call(&format!("toolu_{number}_{index}"), name, input)
    });
    let mut events = anthropic_message(
        thought.into_iter().chain([spoken]).chain(blocks).collect(),
        if calls.is_empty() {
            "end_turn"
        } else {
            "tool_use"
        },
        *usage,
    );
    events[0]["message"]["id"] = format!("reply_{number}").into();
    events
}

pub(super) fn responses_events(
    Reply {
        text,
        calls,
        usage,
        signature,
    }: &Reply,
    number: usize,
) -> Vec<Value> {
    let thought = signature.iter().map(|signature| {
        json!({
            "type": "reasoning",
            "id": format!("rs_{number}"),
            "summary": [],
            "encrypted_content": signature,
        })
    });
    let part = json!({ "type": "output_text", "text": text, "annotations": [] });
    let spoken = json!({
        "type": "message",
        "id": "said",
        "role": "assistant",
        "status": "completed",
        "content": [part],
    });
    let called = calls.iter().enumerate().map(|(index, (name, input))| {
        let (kind, field, text) = match input.as_str() {
            // Codex's tools take free text.
            Some(text) => ("custom_tool_call", "input", text.into()),
            None => ("function_call", "arguments", input.to_string()),
        };
        let id = format!("call_{number}_{index}");
        json!({ "type": kind, "call_id": id, "name": name, field: text })
    });
    let items: Vec<_> = thought.chain([spoken]).chain(called).collect();
    let mut events =
        vec![json!({ "type": "response.created", "response": { "id": "reply", "output": [] } })];
    for (index, item) in items.iter().enumerate() {
        let mut opening = item.clone();
        let mut pieces = Vec::new();
        let piece = |kind: &str, field: &str, value: Value| {
            json!({
                "type": format!("response.{kind}"),
                "output_index": index,
                "content_index": 0,
                "item_id": "said",
                "logprobs": [],
                "sequence_number": 0,
                field: value,
            })
        };
        if item["type"] == "message" {
            opening["content"] = json!([]);
            pieces = vec![
                piece(
                    "content_part.added",
                    "part",
                    json!({ "type": "output_text", "text": "", "annotations": [] }),
                ),
                piece("output_text.delta", "delta", json!(text)),
            ];
        } else if let Some(arguments) = item["arguments"].as_str() {
            opening["arguments"] = "".into();
            pieces = halves(&arguments.parse().unwrap())
                .map(|half| piece("function_call_arguments.delta", "delta", half.into()))
                .into();
        }
        events.extend(
            [piece("output_item.added", "item", opening)]
                .into_iter()
                .chain(pieces)
                .chain([piece("output_item.done", "item", item.clone())]),
        );
    }
    let details =
        json!({ "cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write });
    let usage = json!({
        "input_tokens": usage.all_input(),
        "output_tokens": usage.output,
        "total_tokens": usage.all_input() + usage.output, "input_tokens_details": details,
    });
    events.push(json!({
        "type": "response.completed",
        "sequence_number": 0,
        "response": { "id": "reply", "status": "completed", "output": items, "usage": usage },
    }));
    events
}

pub(super) fn bedrock_events(
    Reply {
        text,
        calls,
        usage,
        signature,
    }: &Reply,
    number: usize,
) -> Vec<Value> {
    let delta = |index: usize, delta: Value| {
        json!({
            "contentBlockDelta": { "contentBlockIndex": index, "delta": delta },
        })
    };
    let mut events = vec![json!({ "messageStart": { "role": "assistant" } })];
    if let Some(signature) = signature {
        events.extend(
            [json!({ "text": "Hmm." }), json!({ "signature": signature })]
                .map(|piece| delta(0, json!({ "reasoningContent": piece }))),
        );
    }
    events.push(delta(1, json!({ "text": text })));
    for (index, (name, input)) in (2..).zip(calls) {
        let start = json!({
            "toolUse": { "toolUseId": format!("tooluse_{number}_{index}"), "name": name },
        });
        events.push(json!({ "contentBlockStart": { "contentBlockIndex": index, "start": start } }));
        events.extend(
            halves(input).map(|half| delta(index, json!({ "toolUse": { "input": half } }))),
        );
        events.push(json!({ "contentBlockStop": { "contentBlockIndex": index } }));
    }
    let usage = json!({
        "inputTokens": usage.input,
        "outputTokens": usage.output,
        "totalTokens": usage.all_input() + usage.output,
        "cacheReadInputTokens": usage.cache_read,
        "cacheWriteInputTokens": usage.cache_write,
    });
    events.push(json!({
        "messageStop": { "stopReason": if calls.is_empty() { "end_turn" } else { "tool_use" } },
    }));
    events.push(json!({ "metadata": { "usage": usage, "metrics": { "latencyMs": 1 } } }));
    events
}
