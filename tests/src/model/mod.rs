//! A loopback server that plays a script in each of the four wire formats.
//! Like the real services, it refuses a history in which a tool call has no result.

pub mod dialect;
mod wire;

pub use dialect::Dialect;

pub use wire::{anthropic_call, anthropic_message, bedrock_frame, chunk, history, server_sent};

use axum::{
    Json, Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
    routing::{get, post},
    serve::ListenerExt,
};
use futures::{StreamExt, stream};
use paddock_core::model::Usage;
use serde_json::{Value, json};
use std::{
    collections::VecDeque,
    convert::Infallible,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub const APIS: [&str; 4] = ["openai-chat", "anthropic", "openai-responses", "bedrock"];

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
    /// These bytes, and then the connection ends.
    Bytes(Vec<u8>),
    /// This text, and then silence.
    Stall(&'static str),
}

#[derive(Clone, Default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<(String, Value)>,
    pub usage: Usage,
    /// Of reasoning that comes before the reply.
    pub signature: Option<String>,
}

const USUAL_USAGE: Usage = Usage {
    input: 100,
    cache_read: 0,
    cache_write: 0,
    output: 10,
};

pub fn say(text: &str) -> Turn {
    Turn::Reply(Reply {
        text: text.into(),
        usage: USUAL_USAGE,
        ..Reply::default()
    })
}

pub fn calls(calls: &[(&str, Value)]) -> Turn {
    let calls = calls
        .iter()
        .map(|(name, input)| (name.to_string(), input.clone()))
        .collect();
    Turn::Reply(Reply {
        calls,
        usage: USUAL_USAGE,
        ..Reply::default()
    })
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

fn encoder(api: &str) -> fn(&Reply, usize) -> Vec<Value> {
    match api {
        "anthropic" => wire::anthropic_events,
        "openai-responses" => wire::responses_events,
        "bedrock" => wire::bedrock_events,
        _ => wire::openai_chunks,
    }
}

impl Turn {
    pub fn events(&self, api: &str) -> Vec<Value> {
        let Self::Reply(reply) = self else {
            panic!("only a reply has events")
        };
        encoder(api)(reply, 1)
    }

    pub fn signed(self, signature: &str) -> Self {
        let Self::Reply(reply) = self else {
            panic!("only a reply is signed")
        };
        Self::Reply(Reply {
            signature: Some(signature.into()),
            ..reply
        })
    }

    pub fn using(self, usage: Usage) -> Self {
        let Self::Reply(reply) = self else {
            panic!("only a reply has usage")
        };
        Self::Reply(Reply { usage, ..reply })
    }
}

#[derive(Default)]
struct Stage {
    script: VecDeque<Turn>,
    requests: Vec<Value>,
    served: usize,
    answered_at: Option<Instant>,
    waits: Vec<Duration>,
    /// Whether requests go unread.
    is_deaf: bool,
    key: Option<String>,
    /// The last request as it arrived.
    raw: Value,
    /// Gives the turn for a request once the script has run out.
    improviser: Option<Improviser>,
}

type Improviser = Box<dyn FnMut(&Value) -> Turn + Send>;
type Shared = Arc<Mutex<Stage>>;

/// When its script has run out it says "done".
pub struct ScriptedModel {
    pub url: String,
    stage: Shared,
}

impl ScriptedModel {
    pub async fn start(script: impl IntoIterator<Item = Turn>) -> Self {
        let stage = Arc::new(Mutex::new(Stage {
            script: script.into_iter().collect(),
            ..Stage::default()
        }));
        let app = Router::new()
            .route("/v1/chat/completions", post(reply))
            .route("/v1/messages", post(reply))
            .route("/v1/responses", post(reply))
            .route("/v1/model/{id}/converse-stream", post(reply))
            .route("/v1/models", get(list))
            .route("/v1/inference-profiles", get(list))
            .layer(DefaultBodyLimit::disable())
            .with_state(stage.clone());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        tokio::spawn(
            axum::serve(
                listener.tap_io(|stream| stream.set_nodelay(true).unwrap()),
                app,
            )
            .into_future(),
        );
        Self { url, stage }
    }

    pub fn then(&self, script: impl IntoIterator<Item = Turn>) {
        self.stage.lock().unwrap().script.extend(script);
    }

    /// From now on only the last request is kept, since such runs are long.
    pub fn improvise(&self, turn_for: impl FnMut(&Value) -> Turn + Send + 'static) {
        self.stage.lock().unwrap().improviser = Some(Box::new(turn_for));
    }

    /// From each answer until the next request had arrived.
    pub fn waits(&self) -> Vec<Duration> {
        self.stage.lock().unwrap().waits.clone()
    }

    /// Reading a long request would take longer than the step, and empty the processor's caches.
    pub fn stop_reading(&self) {
        self.stage.lock().unwrap().is_deaf = true;
    }

    pub fn demand_key(&self, key: &str) {
        self.stage.lock().unwrap().key = Some(key.into());
    }

    /// The requests that were accepted.
    pub fn requests(&self) -> Vec<Value> {
        self.stage.lock().unwrap().requests.clone()
    }

    pub fn last_request(&self) -> Value {
        self.stage
            .lock()
            .unwrap()
            .requests
            .last()
            .expect("no request was made")
            .clone()
    }

    /// Its path, headers and body.
    pub fn last_raw_request(&self) -> Value {
        self.stage.lock().unwrap().raw.clone()
    }

    /// The last message of the last request, in the chat format.
    pub fn last_message(&self) -> String {
        self.last_request()["messages"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()["content"]
            .as_str()
            .unwrap()
            .into()
    }

    /// The tool results in the last request, in order.
    pub fn results(&self) -> Vec<String> {
        history(&self.last_request())
            .1
            .into_iter()
            .map(|(_, result)| result)
            .collect()
    }
}

fn refusal(status: u16, message: &str) -> Response {
    (
        StatusCode::from_u16(status).unwrap(),
        Json(json!({ "error": { "message": message } })),
    )
        .into_response()
}

fn wrong_key(stage: &Stage, headers: &HeaderMap) -> Option<Response> {
    let sent = headers
        .get("authorization")
        .or(headers.get("x-api-key"))
        .map_or("", |value| value.to_str().unwrap());
    let sent = sent.trim_start_matches("Bearer ");
    stage
        .key
        .as_ref()
        .filter(|key| *key != sent)
        .map(|_| refusal(401, &format!("Incorrect API key provided: {sent}")))
}

async fn list(State(stage): State<Shared>, headers: HeaderMap) -> Response {
    wrong_key(&stage.lock().unwrap(), &headers).unwrap_or_else(|| {
        Json(json!({
            "data": [{ "id": "scripted" }],
            "inferenceProfileSummaries": [{ "inferenceProfileId": "scripted" }],
        }))
        .into_response()
    })
}

async fn reply(State(stage): State<Shared>, uri: Uri, headers: HeaderMap, body: Bytes) -> Response {
    let stage = &mut *stage.lock().unwrap();
    stage
        .waits
        .extend(stage.answered_at.map(|then| then.elapsed()));
    let body = if stage.is_deaf {
        Bytes::from("{}")
    } else {
        body
    };
    let response = answer(stage, &uri, &headers, body);
    stage.answered_at = Some(Instant::now());
    response
}

fn answer(stage: &mut Stage, uri: &Uri, headers: &HeaderMap, body: Bytes) -> Response {
    let request = serde_json::from_slice(&body).unwrap();
    let named: Value = headers
        .iter()
        .map(|(name, value)| (name.as_str(), value.to_str().unwrap()))
        .collect();
    stage.raw =
        json!({ "path": uri.path(), "headers": named, "body": str::from_utf8(&body).unwrap() });
    if let Some(refusal) = wrong_key(stage, headers) {
        return refusal;
    }
    let (calls, results) = history(&request);
    if !calls.iter().eq(results.iter().map(|(call, _)| call)) {
        return refusal(400, "every tool call needs exactly one result");
    }
    let turn = stage
        .script
        .pop_front()
        .or_else(|| stage.improviser.as_mut().map(|turn_for| turn_for(&request)));
    if stage.improviser.is_some() {
        stage.requests.clear();
    }
    stage.requests.push(request);
    stage.served += 1;
    let number = stage.served;
    let api = APIS[["completions", "messages", "responses", "converse-stream"]
        .iter()
        .position(|ending| uri.path().ends_with(ending))
        .unwrap()];
    let encode = encoder(api);
    let (events, stalls) = match turn.unwrap_or_else(|| say("done")) {
        Turn::Reply(reply) => (encode(&reply, number), false),
        Turn::Events(events) => (events, false),
        Turn::Bytes(bytes) => return bytes.into_response(),
        Turn::Stall(text) => {
            let whole = encode(
                &Reply {
                    text: text.into(),
                    ..Reply::default()
                },
                number,
            );
            let spoken = whole
                .iter()
                .position(|event| event.to_string().contains(text))
                .unwrap();
            (whole[..=spoken].to_vec(), true)
        }
        Turn::Refuse {
            status,
            retry_after_ms,
            message,
        } => {
            let mut response = refusal(status, message);
            response.headers_mut().extend(retry_after_ms.map(|ms| {
                (
                    "retry-after-ms".parse::<axum::http::HeaderName>().unwrap(),
                    ms.into(),
                )
            }));
            return response;
        }
    };
    let frame = if api == "bedrock" {
        bedrock_frame
    } else {
        server_sent
    };
    let text: Vec<u8> = events.iter().flat_map(frame).collect();
    let body = stream::iter([Ok::<_, Infallible>(text)])
        .chain(stream::pending().take(usize::from(stalls)));
    (
        [("content-type", "text/event-stream")],
        Body::from_stream(body),
    )
        .into_response()
}
