//! A loopback server that plays a script as OpenAI Chat Completions or Anthropic Messages.
//! Like the real services, it refuses a history in which a tool call has no result.

use axum::body::Body;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures::{StreamExt, stream};
use paddock_core::model::Usage;
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub enum Turn {
    Reply(Reply),
    Refuse {
        status: u16,
        retry_after_ms: Option<u64>,
        message: &'static str,
    },
    /// These events, and then the connection ends.
    Events(Vec<Value>),
    /// This text, and then silence.
    Stall(&'static str),
}

#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<(String, Value)>,
    pub usage: Usage,
}

const USUAL_USAGE: Usage = Usage { input: 100, cache_read: 0, cache_write: 0, output: 10 };

pub fn say(text: &str) -> Turn {
    Turn::Reply(Reply { text: text.into(), calls: Vec::new(), usage: USUAL_USAGE })
}

pub fn calls(calls: &[(&str, Value)]) -> Turn {
    let calls = calls.iter().map(|(name, input)| (name.to_string(), input.clone())).collect();
    Turn::Reply(Reply { text: String::new(), calls, usage: USUAL_USAGE })
}

pub fn call(name: &str, input: Value) -> Turn {
    calls(&[(name, input)])
}

pub fn bash(command: &str) -> Turn {
    call("sandbox_bash", json!({ "command": command }))
}

pub fn read(path: &str) -> Turn {
    call("read_file", json!({ "path": path }))
}

pub fn write(path: &str, content: &str) -> Turn {
    call("write_file", json!({ "path": path, "content": content }))
}

impl Turn {
    pub fn using(self, usage: Usage) -> Self {
        let Self::Reply(reply) = self else { panic!("only a reply has usage") };
        Self::Reply(Reply { usage, ..reply })
    }
}

#[derive(Default)]
struct Stage {
    script: VecDeque<Turn>,
    requests: Vec<Value>,
    key: Option<String>,
}

type Shared = Arc<Mutex<Stage>>;

/// When its script has run out it says "done".
pub struct ScriptedModel {
    pub url: String,
    stage: Shared,
}

impl ScriptedModel {
    pub async fn start(script: impl IntoIterator<Item = Turn>) -> Self {
        let stage = Arc::new(Mutex::new(Stage { script: script.into_iter().collect(), ..Stage::default() }));
        let app = Router::new()
            .route("/v1/chat/completions", post(reply))
            .route("/v1/messages", post(reply))
            .route("/v1/models", get(list))
            .layer(DefaultBodyLimit::disable())
            .with_state(stage.clone());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener.tap_io(|stream| stream.set_nodelay(true).unwrap()), app).into_future());
        Self { url, stage }
    }

    pub fn then(&self, script: impl IntoIterator<Item = Turn>) {
        self.stage.lock().unwrap().script.extend(script);
    }

    pub fn demand_key(&self, key: &str) {
        self.stage.lock().unwrap().key = Some(key.into());
    }

    /// The requests that were accepted.
    pub fn requests(&self) -> Vec<Value> {
        self.stage.lock().unwrap().requests.clone()
    }

    pub fn last_request(&self) -> Value {
        self.stage.lock().unwrap().requests.last().expect("no request was made").clone()
    }

    /// The tool results in the last request, in order.
    pub fn results(&self) -> Vec<String> {
        history(&self.last_request()).1.into_iter().map(|(_, result)| result).collect()
    }
}

fn refusal(status: u16, message: &str) -> Response {
    (StatusCode::from_u16(status).unwrap(), Json(json!({ "error": { "message": message } }))).into_response()
}

fn wrong_key(stage: &Stage, headers: &HeaderMap) -> Option<Response> {
    let sent = headers.get("authorization").or(headers.get("x-api-key")).map_or("", |value| value.to_str().unwrap());
    let sent = sent.trim_start_matches("Bearer ");
    stage.key.as_ref().filter(|key| *key != sent).map(|_| refusal(401, &format!("Incorrect API key provided: {sent}")))
}

async fn list(State(stage): State<Shared>, headers: HeaderMap) -> Response {
    wrong_key(&stage.lock().unwrap(), &headers)
        .unwrap_or_else(|| Json(json!({ "data": [{ "id": "scripted" }] })).into_response())
}

async fn reply(State(stage): State<Shared>, uri: Uri, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let mut stage = stage.lock().unwrap();
    if let Some(refusal) = wrong_key(&stage, &headers) {
        return refusal;
    }
    let (calls, results) = history(&request);
    if !calls.iter().eq(results.iter().map(|(call, _)| call)) {
        return refusal(400, "every tool call needs exactly one result");
    }
    stage.requests.push(request);
    let number = stage.requests.len();
    let encode = if uri.path().ends_with("/messages") { anthropic_events } else { openai_chunks };
    let (events, stalls) = match stage.script.pop_front().unwrap_or_else(|| say("done")) {
        Turn::Reply(reply) => (encode(&reply, number), false),
        Turn::Events(events) => (events, false),
        Turn::Stall(text) => {
            let whole = encode(&Reply { text: text.into(), ..Reply::default() }, number);
            let spoken = whole.iter().position(|event| event.to_string().contains(text)).unwrap();
            (whole[..=spoken].to_vec(), true)
        }
        Turn::Refuse { status, retry_after_ms, message } => {
            let mut response = refusal(status, message);
            response.headers_mut().extend(
                retry_after_ms.map(|ms| ("retry-after-ms".parse::<axum::http::HeaderName>().unwrap(), ms.into())),
            );
            return response;
        }
    };
    let frame = |event: &Value| format!("data: {}\n\n", event.as_str().map_or_else(|| event.to_string(), Into::into));
    let text: String = events.iter().map(frame).collect();
    let body = stream::iter([Ok::<_, Infallible>(text)]).chain(stream::pending().take(usize::from(stalls)));
    ([("content-type", "text/event-stream")], Body::from_stream(body)).into_response()
}

/// The ids of a request's tool calls, and its results with theirs.
fn history(request: &Value) -> (Vec<String>, Vec<(String, String)>) {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    for message in list(&request["messages"]) {
        calls.extend(list(&message["tool_calls"]).iter().map(|call| text(&call["id"])));
        if message["role"] == "tool" {
            results.push((text(&message["tool_call_id"]), text(&message["content"])));
        }
        for block in list(&message["content"]) {
            match block["type"].as_str() {
                Some("tool_use") => calls.push(text(&block["id"])),
                Some("tool_result") => results.push((text(&block["tool_use_id"]), text(&block["content"]))),
                _ => {}
            }
        }
    }
    (calls, results)
}

fn halves(input: &Value) -> [String; 2] {
    let text = input.to_string();
    let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
    [first.into(), second.into()]
}

pub fn chunk(delta: Value, finish_reason: Option<&str>) -> Value {
    json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": finish_reason }] })
}

fn openai_chunks(Reply { text, calls, usage }: &Reply, number: usize) -> Vec<Value> {
    let mut chunks = vec![chunk(json!({ "role": "assistant", "content": text }), None)];
    for (index, (name, input)) in calls.iter().enumerate() {
        let opening = json!({ "index": index, "id": format!("call_{number}_{index}"), "function": { "name": name } });
        let pieces = halves(input).map(|part| json!({ "index": index, "function": { "arguments": part } }));
        chunks.extend([opening].into_iter().chain(pieces).map(|piece| chunk(json!({ "tool_calls": [piece] }), None)));
    }
    let details = json!({ "cached_tokens": usage.cache_read, "cache_write_tokens": usage.cache_write });
    let usage = json!({ "prompt_tokens": usage.all_input(), "completion_tokens": usage.output, "prompt_tokens_details": details });
    let finish = if calls.is_empty() { "stop" } else { "tool_calls" };
    chunks.extend([chunk(json!({}), Some(finish)), json!({ "choices": [], "usage": usage }), "[DONE]".into()]);
    chunks
}

pub fn anthropic_message(blocks: Vec<(Value, Vec<Value>)>, stop_reason: &str, usage: Usage) -> Vec<Value> {
    let opening = json!({ "input_tokens": usage.input, "cache_read_input_tokens": usage.cache_read,
                          "cache_creation_input_tokens": usage.cache_write, "output_tokens": 1 });
    let mut events =
        vec![json!({ "type": "message_start", "message": { "usage": opening } }), json!({ "type": "ping" })];
    for (index, (block, deltas)) in blocks.into_iter().enumerate() {
        events.push(json!({ "type": "content_block_start", "index": index, "content_block": block }));
        events.extend(
            deltas.iter().map(|delta| json!({ "type": "content_block_delta", "index": index, "delta": delta })),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let closing = json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": { "output_tokens": usage.output } });
    events.extend([closing, json!({ "type": "message_stop" })]);
    events
}

pub fn anthropic_call(id: &str, name: &str, input: &Value) -> (Value, Vec<Value>) {
    let parts = halves(input).map(|part| json!({ "type": "input_json_delta", "partial_json": part }));
    (json!({ "type": "tool_use", "id": id, "name": name, "input": {} }), parts.into())
}

fn anthropic_events(Reply { text, calls, usage }: &Reply, number: usize) -> Vec<Value> {
    let spoken = (json!({ "type": "text", "text": "" }), vec![json!({ "type": "text_delta", "text": text })]);
    let blocks = calls
        .iter()
        .enumerate()
        .map(|(index, (name, input))| anthropic_call(&format!("toolu_{number}_{index}"), name, input));
    anthropic_message(
        [spoken].into_iter().chain(blocks).collect(),
        if calls.is_empty() { "end_turn" } else { "tool_use" },
        *usage,
    )
}
