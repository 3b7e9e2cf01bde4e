//! Talking to a model server.

use crate::{Connection, Fields, body::Encoded};
use futures::StreamExt;
use futures::stream::BoxStream;
use paddock_core::{model::Failure, prelude::*};
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, Url};
use std::{
    io::{self, ErrorKind},
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
/// Keep-alives hold a reply open for this many idle times, and no longer.
const IDLE_TIMES: u32 = 5;
const MAX_STREAM_BYTES: usize = 128 << 20;
const LAST_BYTE_TIMEOUT: Duration = Duration::from_secs(2);
const MOST_LATE_EVENTS: usize = 8;
const LIST_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_LIST_BYTES: usize = 16 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;

/// A client for `url`. It follows no redirect, which could carry a key to another host.
pub fn client(url: &Url) -> Result<Client> {
    finished(client_builder(url))
}

pub fn client_builder(url: &Url) -> ClientBuilder {
    let mut builder = Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(IDLE_TIMEOUT)
        .redirect(reqwest::redirect::Policy::none())
        .user_agent(concat!("paddock/", env!("CARGO_PKG_VERSION")));
    if paddock_core::network::is_localhost(url.host_str()) {
        builder = builder.no_proxy();
        // Reading the system's certificates is slow, and plain HTTP needs none.
        if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    builder
}

fn finished(builder: ClientBuilder) -> Result<Client> {
    builder
        .build()
        .explain(Code::Model, "Cannot set up an HTTP client")
}

pub(crate) struct Server {
    pub connection: Connection,
    idle_timeout: Duration,
    base: Url,
    pub client: Client,
    pub encoded: Mutex<Encoded>,
    /// Set when the connection takes a request's body.
    sent: Arc<AtomicBool>,
}

#[derive(PartialEq)]
pub(crate) enum StreamEnd {
    Marked,
    /// The connection ended without the format's end mark.
    Closed,
}

/// When the server last sent a part of its reply, as opposed to a sign of life.
#[derive(Clone)]
pub(crate) struct Progress(Arc<Mutex<Instant>>);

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
        let base = match Url::parse(connection.base_url.trim().trim_end_matches('/')) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => url,
            _ => {
                let message = format!("\"{}\" is not a web address.", connection.base_url);
                return Err(Problem::new(Code::Config, message)
                    .remedy("Write base_url like http://127.0.0.1:11434/v1."));
            }
        };
        let idle_timeout = connection.idle_timeout.unwrap_or(IDLE_TIMEOUT);
        Ok(Self {
            client: finished(client_builder(&base).read_timeout(idle_timeout))?,
            idle_timeout,
            base,
            connection,
            encoded: Mutex::default(),
            sent: Arc::default(),
        })
    }

    pub fn has_sent(&self) -> bool {
        self.sent.swap(false, Ordering::Relaxed)
    }

    /// A body is read only once there is a connection, which shows that the request has left.
    fn watch_departure(&self, request: &mut reqwest::Request) {
        let Some(bytes) = request.body().and_then(reqwest::Body::as_bytes) else {
            return;
        };
        let bytes = bytes.to_vec();
        request
            .headers_mut()
            .insert(reqwest::header::CONTENT_LENGTH, bytes.len().into());
        let sent = self.sent.clone();
        let body = futures::stream::once(async move {
            sent.store(true, Ordering::Relaxed);
            Ok::<_, io::Error>(bytes)
        });
        *request.body_mut() = Some(reqwest::Body::wrap_stream(body));
    }

    pub fn host(&self) -> &str {
        self.base.host_str().unwrap_or_default()
    }

    pub fn url(&self, path: &str) -> Url {
        let prefix = self.base.path().trim_end_matches('/');
        let mut url = self.base.clone();
        url.set_path(&format!("{prefix}/{path}"));
        url
    }

    /// The address without anything that could be a credential.
    pub fn address(&self) -> String {
        self.base.origin().ascii_serialization() + self.base.path()
    }

    pub async fn list_models(&self) -> Result<Option<Vec<String>>> {
        let format = self.connection.api.format();
        let url = (format.models_url)(self)?;
        let request = self.client.get(url).timeout(LIST_TIMEOUT);
        let response = self
            .send(request)
            .await
            .map_err(|failure| failure.problem)?;
        if matches!(response.status().as_u16(), 404 | 405 | 501) {
            return Ok(None);
        }
        let response = self
            .check_status(response)
            .await
            .map_err(|failure| failure.problem)?;
        let complaint = format!("{} did not answer as a model server", self.address());
        let bytes = start_of(response, MAX_LIST_BYTES).await;
        let body: Value = serde_json::from_slice(&bytes).explain(Code::Model, complaint)?;
        let mut ids = Vec::new();
        for entry in body.list(format.models_pointer) {
            let id = entry.text(format.model_id_pointer);
            ids.push(id.strip_prefix("models/").unwrap_or(id).to_owned());
        }
        Ok(Some(ids))
    }

    pub async fn post(
        &self,
        path: &str,
        body: String,
        progress: Progress,
    ) -> Result<BoxStream<'static, io::Result<bytes::Bytes>>, Failure> {
        let request = self
            .client
            .post(self.url(path))
            .header(reqwest::header::CONTENT_TYPE, "application/json")
            .body(body);
        let response = self.check_status(self.send(request).await?).await?;
        progress.note();
        let patience = self.idle_timeout.saturating_mul(IDLE_TIMES);
        let mut received = 0;
        let chunks = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(io::Error::other)?;
            received += chunk.len();
            if paddock_core::lock(&progress.0).elapsed() > patience {
                return Err(io::Error::other("the server sends nothing but keep-alives"));
            }
            if received > MAX_STREAM_BYTES {
                let why = "it is longer than 128 MB";
                return Err(io::Error::new(ErrorKind::FileTooLarge, why));
            }
            Ok(chunk)
        });
        Ok(chunks.boxed())
    }

    /// Feeds each server-sent event to `on_event`, up to one whose type is in `last_types`.
    pub async fn stream(
        &self,
        path: &str,
        body: String,
        last_types: &[&str],
        mut on_event: impl FnMut(&Value),
    ) -> Result<StreamEnd, Failure> {
        let progress = Progress::start();
        let chunks = self.post(path, body, progress.clone()).await?;
        let mut events = Box::pin(sse_stream::SseByteStream::new(chunks));
        while let Some(event) = events.next().await {
            let event = event.map_err(|error| self.read_failed(&error))?;
            let event = match event.data.as_deref().map(str::trim) {
                None | Some("") => continue,
                Some("[DONE]") => return Ok(keep_connection(events)),
                Some(data) => parse_event(data).map_err(|why| self.broken(&why))?,
            };
            if !is_keep_alive(&event) {
                progress.note();
            }
            self.check_event(&event)?;
            on_event(&event);
            if last_types.contains(&event.text("/type")) {
                return Ok(keep_connection(events));
            }
        }
        Ok(StreamEnd::Closed)
    }

    /// Builds the request, with the token if there is one.
    pub fn with_bearer(
        &self,
        mut request: RequestBuilder,
        token: Option<&str>,
    ) -> Result<reqwest::Request, Failure> {
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        request.build().map_err(|error| self.unreachable(&error))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let format = self.connection.api.format();
        let mut request = (format.authenticate)(self, request).await?;
        self.watch_departure(&mut request);
        self.client
            .execute(request)
            .await
            .map_err(|error| self.unreachable(&error))
    }

    async fn check_status(&self, response: Response) -> Result<Response, Failure> {
        if response.status().is_success() {
            return Ok(response);
        }
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = start_of(response, MAX_ERROR_BYTES).await;
        Err(self.refusal(status, &String::from_utf8_lossy(&body), &headers))
    }
}

/// A response that is dropped before its last byte takes its connection with it, and the next step
/// would pay for a new handshake. That byte may come a moment after the format's end mark.
fn keep_connection(rest: impl futures::Stream + Send + 'static) -> StreamEnd {
    tokio::spawn(tokio::time::timeout(
        LAST_BYTE_TIMEOUT,
        rest.take(MOST_LATE_EVENTS).count(),
    ));
    StreamEnd::Marked
}

pub(crate) async fn start_of(mut response: Response, most_bytes: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < most_bytes
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

pub(crate) fn parse_event(data: &str) -> Result<Value, String> {
    if let Some(excess) = paddock_core::json::excess(data) {
        return Err(format!("an event is {excess}"));
    }
    serde_json::from_str(data).map_err(|error| format!("bad JSON: {error}"))
}

/// Some servers keep the connection open with a comment, others with an event that says nothing.
fn is_keep_alive(event: &Value) -> bool {
    let is_blank = |value: &Value| value.is_null() || value == "" || value == "assistant";
    let delta = event.at("/choices/0/delta").as_object();
    matches!(event.text("/type"), "ping" | "keepalive")
        || delta.is_some_and(|delta| delta.values().all(is_blank))
}
