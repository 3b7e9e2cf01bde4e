//! Talking to a model server.

use crate::refusal::{error_in, status_in_stream, unsendable};
use crate::{Api, Connection, Fields};
use futures::{Stream, StreamExt};
use paddock_core::model::{Failure, Retry};
use paddock_core::problem::{Explain, root_cause};
use paddock_core::{Code, Problem, Result};
use reqwest::{Client, RequestBuilder, Response, Url};
use serde::Serialize;
use serde_json::Value;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
/// Keep-alives hold a reply open for this many idle times, and no longer.
const IDLE_TIMES: u32 = 5;
const LIST_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_STREAM_BYTES: usize = 128 << 20;
const TOO_LONG: &str = "it is longer than 128 MB";
const MAX_ERROR_BYTES: usize = 64 << 10;
/// The version that gateways know. Later ones take the key as a bearer token.
const ANTHROPIC_VERSION: &str = "2023-06-01";

/// A client for `url`. It follows no redirect, which could carry a key to another host.
pub fn client(url: &Url) -> Result<Client> {
    patient_client(url, IDLE_TIMEOUT)
}

fn patient_client(url: &Url, idle_timeout: Duration) -> Result<Client> {
    let builder = Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(idle_timeout)
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("paddock/", env!("CARGO_PKG_VERSION")));
    let local = paddock_core::network::is_localhost(url.host_str());
    let builder = if local { builder.no_proxy() } else { builder };
    // Reading the system's certificates is slow, and plain HTTP needs none.
    let builder = if local && url.scheme() == "http" {
        builder.tls_certs_only([])
    } else {
        builder
    };
    builder
        .build()
        .explain(Code::Model, "Cannot set up an HTTP client")
}

pub(crate) struct Server {
    pub connection: Connection,
    base: Url,
    client: Client,
    /// Set when the connection takes a request's body.
    sent: Arc<AtomicBool>,
}

/// When the server last sent a part of its reply, as opposed to a sign of life.
#[derive(Clone)]
pub(crate) struct Progress(Arc<std::sync::Mutex<Instant>>);

impl Progress {
    pub fn start() -> Self {
        Self(Arc::new(Instant::now().into()))
    }

    pub fn note(&self) {
        *paddock_core::lock(&self.0) = Instant::now();
    }
}

impl Server {
    pub fn new(connection: Connection) -> Result<Self> {
        let base = Url::parse(connection.base_url.trim().trim_end_matches('/'))
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Problem::new(
                    Code::Config,
                    format!("\"{}\" is not a web address.", connection.base_url),
                )
                .remedy("Write base_url like http://127.0.0.1:11434/v1.")
            })?;
        Ok(Self {
            client: patient_client(&base, connection.idle_timeout.unwrap_or(IDLE_TIMEOUT))?,
            base,
            connection,
            sent: Arc::default(),
        })
    }

    pub fn has_sent(&self) -> bool {
        self.sent.swap(false, Ordering::Relaxed)
    }

    /// A body is read only once there is a connection, which tells a request that left from one that did not.
    fn watch_departure(&self, request: &mut reqwest::Request) {
        let Some(bytes) = request
            .body()
            .and_then(reqwest::Body::as_bytes)
            .map(<[u8]>::to_vec)
        else {
            return;
        };
        request
            .headers_mut()
            .insert(reqwest::header::CONTENT_LENGTH, bytes.len().into());
        let sent = self.sent.clone();
        let body = futures::stream::once(async move {
            sent.store(true, Ordering::Relaxed);
            Ok::<_, std::io::Error>(bytes)
        });
        *request.body_mut() = Some(reqwest::Body::wrap_stream(body));
    }

    pub fn host(&self) -> &str {
        self.base.host_str().unwrap_or_default()
    }

    fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!(
            "{}/{path}",
            self.base.path().trim_end_matches('/')
        ));
        url
    }

    /// The address without anything that could be a credential.
    pub fn address(&self) -> String {
        format!(
            "{}{}",
            self.base.origin().ascii_serialization(),
            self.base.path()
        )
    }

    pub async fn list_models(&self) -> Result<Option<Vec<String>>> {
        let (mut url, list, id) = match self.connection.api {
            Api::Bedrock => (
                self.url("inference-profiles"),
                "/inferenceProfileSummaries",
                "/inferenceProfileId",
            ),
            _ => (self.url("models"), "/data", "/id"),
        };
        match self.connection.api {
            Api::Anthropic => url.set_query(Some("limit=1000")),
            Api::Bedrock => {
                url.set_query(Some("maxResults=1000"));
                // Another service than the runtime lists the models.
                url.set_host(Some(&self.host().replacen(
                    "bedrock-runtime.",
                    "bedrock.",
                    1,
                )))
                .explain(Code::Config, "Cannot form the address")?;
            }
            Api::OpenaiChat | Api::OpenaiResponses => {}
        }
        let response = self
            .send(self.client.get(url).timeout(LIST_TIMEOUT))
            .await
            .map_err(|failure| failure.problem)?;
        if matches!(response.status().as_u16(), 404 | 405 | 501) {
            return Ok(None);
        }
        let response = self
            .accepted(response)
            .await
            .map_err(|failure| failure.problem)?;
        let body: Value = response.json().await.explain(
            Code::Model,
            format!("{} did not answer as a model server", self.address()),
        )?;
        let ids = body.list(list).iter().map(|model| model.text(id));
        Ok(Some(
            ids.map(|id| id.strip_prefix("models/").unwrap_or(id).to_owned())
                .collect(),
        ))
    }

    pub fn with_extras(&self, body: Value) -> Value {
        paddock_core::merged([body, self.connection.extra_body.clone().into()])
    }

    /// Returns the reply's bytes as they arrive.
    pub async fn post<Body: Serialize>(
        &self,
        path: &str,
        body: Body,
        progress: Progress,
    ) -> Result<impl Stream<Item = std::io::Result<bytes::Bytes>> + use<Body>, Failure> {
        let response = self
            .accepted(
                self.send(self.client.post(self.url(path)).json(&body))
                    .await?,
            )
            .await?;
        let patience = self
            .connection
            .idle_timeout
            .unwrap_or(IDLE_TIMEOUT)
            .saturating_mul(IDLE_TIMES);
        progress.note();
        let mut received = 0;
        Ok(response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(std::io::Error::other)?;
            received += chunk.len();
            if paddock_core::lock(&progress.0).elapsed() > patience {
                return Err(std::io::Error::other(
                    "the server sends nothing but keep-alives",
                ));
            }
            if received > MAX_STREAM_BYTES {
                Err(std::io::Error::other(TOO_LONG))
            } else {
                Ok(chunk)
            }
        }))
    }

    /// Feeds each server-sent event to `on_event` until that breaks or the stream ends.
    pub async fn stream(
        &self,
        path: &str,
        body: impl Serialize,
        mut on_event: impl FnMut(&Value) -> ControlFlow<()>,
    ) -> Result<StreamEnd, Failure> {
        let progress = Progress::start();
        let mut events = std::pin::pin!(sse_stream::SseByteStream::new(
            self.post(path, body, progress.clone()).await?
        ));
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| self.broken(&root_cause(&error)))?;
            let event: Value = match event.data.as_deref().map(str::trim) {
                None | Some("") => continue,
                Some("[DONE]") => return Ok(StreamEnd::Marked),
                Some(data) => read_event(data).map_err(|why| self.broken(&why))?,
            };
            if !is_keep_alive(&event) {
                progress.note();
            }
            if let Some(error) = error_in(&event) {
                return Err(self.refusal_in_stream(status_in_stream(&error), &error));
            }
            if on_event(&event).is_break() {
                return Ok(StreamEnd::Marked);
            }
        }
        Ok(StreamEnd::Closed)
    }

    pub fn broken(&self, why: &str) -> Failure {
        let problem = Problem::new(
            Code::Model,
            format!("The reply from {} broke off: {why}.", self.address()),
        )
        .remedy(
            "Check the connection and that the server streams its replies, then resume the run.",
        );
        Failure {
            problem,
            retry: if why == TOO_LONG {
                Retry::No
            } else {
                Retry::WithBackOff
            },
            maybe_billed: true,
        }
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let Connection {
            api,
            key,
            aws,
            api_version,
            ..
        } = &self.connection;
        let key = key
            .clone()
            .or_else(|| aws.api_key().filter(|_| *api == Api::Bedrock));
        let version = api_version.as_deref().unwrap_or(ANTHROPIC_VERSION);
        let request = if *api == Api::Anthropic {
            request.header("anthropic-version", version)
        } else {
            request
        };
        let request = match &key {
            Some(key) if *api == Api::Anthropic && version == ANTHROPIC_VERSION => {
                request.header("x-api-key", key)
            }
            Some(key) => request.bearer_auth(key),
            None => request,
        };
        let mut request = request.build().map_err(|error| self.unreachable(&error))?;
        if *api == Api::Bedrock && key.is_none() {
            aws.sign(&mut request).map_err(unsendable)?;
        }
        self.watch_departure(&mut request);
        self.client
            .execute(request)
            .await
            .map_err(|error| self.unreachable(&error))
    }

    async fn accepted(&self, mut response: Response) -> Result<Response, Failure> {
        if response.status().is_success() {
            return Ok(response);
        }
        let mut body = Vec::new();
        while body.len() < MAX_ERROR_BYTES
            && let Ok(Some(chunk)) = response.chunk().await
        {
            body.extend_from_slice(&chunk);
        }
        Err(self.refusal(
            response.status().as_u16(),
            &String::from_utf8_lossy(&body),
            response.headers(),
        ))
    }
}

pub(crate) fn read_event(data: &str) -> Result<Value, String> {
    if let Some(excess) = paddock_core::json::excess(data) {
        return Err(format!("an event is {excess}"));
    }
    serde_json::from_str(data).map_err(|error| format!("bad JSON: {error}"))
}

/// Some servers send a comment to keep the connection open, and others an event that says nothing.
fn is_keep_alive(event: &Value) -> bool {
    let is_blank = |value: &Value| value.is_null() || value == "" || value == "assistant";
    let delta = event.present("/choices/0/delta").and_then(Value::as_object);
    matches!(event.text("/type"), "ping" | "keepalive")
        || delta.is_some_and(|delta| delta.values().all(is_blank))
}

#[derive(PartialEq)]
pub(crate) enum StreamEnd {
    Marked,
    /// The connection ended without the format's end mark.
    Closed,
}
