//! The HTTP proxy that the sandbox's connections arrive at. A name is judged before it is resolved.

use paddock_core::network::{AddressRules, ConnectRequest, Route};
use paddock_core::prelude::*;
use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::sync::{OnceCell, mpsc, oneshot};
use url::{Host, Url};

const MAX_HEAD_BYTES: u64 = 32 << 10;
const CONNECT_TIME: Duration = Duration::from_secs(15);
/// So that a program which tries host after host cannot raise questions without end.
const MAX_HOSTS: usize = 200;

pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

#[async_trait]
pub trait Dialer: Send + Sync {
    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>>;
}

pub struct SystemDialer;

#[async_trait]
impl Dialer for SystemDialer {
    async fn dial(&self, address: SocketAddr) -> io::Result<Box<dyn Stream>> {
        let stream = tokio::time::timeout(CONNECT_TIME, TcpStream::connect(address)).await??;
        stream.set_nodelay(true)?;
        Ok(Box::new(stream))
    }
}

/// The gate's answer for one host, and the version of the permissions under which it was asked for.
#[derive(Default)]
struct Verdict {
    version: String,
    answer: Arc<OnceCell<Result<(), String>>>,
}

pub struct Proxy {
    rules: Arc<dyn AddressRules>,
    dialer: Arc<dyn Dialer>,
    gate: mpsc::UnboundedSender<ConnectRequest>,
    /// Connections to one host share one question and its answer, until the permissions change.
    verdicts: Mutex<HashMap<(String, u16), Verdict>>,
}

/// A status line's end, and an explanation.
struct Refusal(&'static str, String);

struct Target {
    host: String,
    port: u16,
    /// `None` for a tunnel.
    request: Option<PlainRequest>,
}

struct PlainRequest {
    method: String,
    url: Url,
    /// Without those that were meant for this proxy.
    headers: Vec<u8>,
    /// `None` if the body comes in chunks.
    body_length: Option<u64>,
}

impl Proxy {
    pub fn new(
        rules: Arc<dyn AddressRules>,
        dialer: Arc<dyn Dialer>,
        gate: mpsc::UnboundedSender<ConnectRequest>,
    ) -> Self {
        Self {
            rules,
            dialer,
            gate,
            verdicts: Mutex::default(),
        }
    }

    pub async fn serve(&self, client: impl Stream) -> io::Result<()> {
        let mut client = BufReader::new(client);
        let head = read_head(&mut client).await?;
        match self.open(&head).await {
            Ok((mut server, None)) => {
                client.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").await?;
                tokio::io::copy_bidirectional_with_sizes(
                    &mut client,
                    &mut server,
                    64 << 10,
                    64 << 10,
                )
                .await
                .map(drop)
            }
            // Only this one request goes out. A second, for another host, would get past the gate at the user's proxy.
            Ok((server, Some(body_length))) => {
                let ((from_client, mut to_client), (mut from_server, mut to_server)) =
                    (tokio::io::split(client), tokio::io::split(server));
                let upload = async {
                    let _ =
                        tokio::io::copy(&mut from_client.take(body_length), &mut to_server).await;
                    std::future::pending().await
                };
                tokio::select! { done = tokio::io::copy(&mut from_server, &mut to_client) => done.map(drop), never = upload => never }
            }
            Err(Refusal(status, why)) => {
                let body = format!("Paddock: {why}\n");
                let head = format!(
                    "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                );
                client.write_all((head + &body).as_bytes()).await
            }
        }
    }

    /// Returns the server and, for a plain request, how much more of the client's data belongs to it.
    async fn open(&self, head: &[u8]) -> Result<(Box<dyn Stream>, Option<u64>), Refusal> {
        let Target {
            host,
            port,
            request,
        } = read_target(head).ok_or_else(|| {
            Refusal(
                "400 Bad Request",
                "this is not a request for an HTTP proxy".into(),
            )
        })?;
        let forbidden = |why| Refusal("403 Refused by Paddock", why);
        self.judge(&host, port).await.map_err(forbidden)?;
        let route = self
            .rules
            .route(&host, port, request.is_none())
            .await
            .map_err(forbidden)?;
        if request
            .as_ref()
            .is_some_and(|request| request.body_length.is_none())
            && matches!(route, Route::Proxy { .. })
        {
            return Err(Refusal(
                "411 Length Required",
                "a chunked body cannot go through this computer's proxy".into(),
            ));
        }
        let body_length = request
            .as_ref()
            .map(|request| request.body_length.unwrap_or(u64::MAX));
        let server = self.connect(&host, port, route, request).await;
        Ok((
            server.map_err(|error| {
                Refusal(
                    "502 Bad Gateway",
                    format!("cannot reach {host}:{port}: {error}"),
                )
            })?,
            body_length,
        ))
    }

    async fn judge(&self, host: &str, port: u16) -> Result<(), String> {
        let version = self.rules.version().await;
        let verdict = {
            let mut verdicts = lock(&self.verdicts);
            let key = (host.to_owned(), port);
            if verdicts.len() >= MAX_HOSTS && !verdicts.contains_key(&key) {
                return Err("this run has asked for too many hosts".into());
            }
            let known = verdicts.entry(key).or_default();
            if known.version != version {
                *known = Verdict {
                    version: version.clone(),
                    answer: Arc::default(),
                };
            }
            known.answer.clone()
        };
        let ask = async || {
            let (verdict, given) = oneshot::channel();
            let _ = self.gate.send(ConnectRequest {
                host: host.into(),
                port,
                verdict,
            });
            let answer = given
                .await
                .unwrap_or_else(|_| Err("the run has ended".into()));
            // The answer may rest on a grant that was saved meanwhile. Revoking that brings the old version back.
            if self.rules.version().await != version {
                lock(&self.verdicts).remove(&(host.to_owned(), port));
            }
            answer
        };
        verdict.get_or_init(ask).await.clone()
    }

    async fn connect(
        &self,
        host: &str,
        port: u16,
        route: Route,
        request: Option<PlainRequest>,
    ) -> io::Result<Box<dyn Stream>> {
        let (addresses, upstream_header) = match route {
            Route::Direct(addresses) => (addresses, None),
            Route::Proxy {
                host,
                port,
                authorization,
            } => (
                tokio::net::lookup_host(format!("{host}:{port}"))
                    .await?
                    .collect(),
                Some(
                    authorization
                        .map(|value| format!("Proxy-Authorization: {value}\r\n"))
                        .unwrap_or_default(),
                ),
            ),
        };
        let mut dialled = Err(io::Error::other("it has no address"));
        for address in addresses {
            dialled = self.dialer.dial(address).await;
            if dialled.is_ok() {
                break;
            }
        }
        let mut server = BufReader::new(dialled?);
        match (request, upstream_header) {
            (
                Some(PlainRequest {
                    method,
                    url,
                    headers,
                    ..
                }),
                upstream,
            ) => {
                use url::Position::{AfterPort, AfterQuery, BeforeHost};
                let authority = &url[BeforeHost..AfterPort];
                let path = &url[AfterPort..AfterQuery];
                let origin = upstream
                    .as_ref()
                    .map(|_| format!("http://{authority}"))
                    .unwrap_or_default();
                let line = format!(
                    "{method} {origin}{path} HTTP/1.1\r\nHost: {authority}\r\n{}",
                    upstream.unwrap_or_default()
                );
                server
                    .write_all(&[line.as_bytes(), &headers, b"Connection: close\r\n\r\n"].concat())
                    .await?;
            }
            (None, Some(header)) => {
                let authority = if host.contains(':') {
                    format!("[{host}]:{port}")
                } else {
                    format!("{host}:{port}")
                };
                server
                    .write_all(
                        format!(
                            "CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n{header}\r\n"
                        )
                        .as_bytes(),
                    )
                    .await?;
                let answer = String::from_utf8_lossy(&read_head(&mut server).await?).into_owned();
                if answer.split_whitespace().nth(1) != Some("200") {
                    return Err(io::Error::other(format!(
                        "this computer's proxy said {}",
                        answer.lines().next().unwrap_or_default()
                    )));
                }
            }
            (None, None) => {}
        }
        Ok(Box::new(server))
    }
}

async fn read_head(stream: &mut BufReader<impl Stream>) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    let mut limited = stream.take(MAX_HEAD_BYTES);
    while !head.ends_with(b"\r\n\r\n") && limited.read_until(b'\n', &mut head).await? > 0 {}
    Ok(head)
}

/// A host as policy sees it: lower case, punycode, dotted numbers, no final dot. `None` if it is no host.
pub fn canonical_host(typed: &str) -> Option<String> {
    one_spelling(
        typed
            .parse()
            .map(Host::Ipv6)
            .or_else(|_| Host::parse(typed))
            .ok()?,
    )
}

fn one_spelling(host: Host<impl AsRef<str>>) -> Option<String> {
    match host {
        Host::Domain(name) => Some(name.as_ref().trim_end_matches('.').to_owned())
            .filter(|name| (1..=253).contains(&name.len())),
        Host::Ipv4(address) => Some(address.to_string()),
        Host::Ipv6(address) => Some(address.to_canonical().to_string()),
    }
}

fn read_target(head: &[u8]) -> Option<Target> {
    let mut slots = [httparse::EMPTY_HEADER; 100];
    let mut parsed = httparse::Request::new(&mut slots);
    parsed
        .parse(head)
        .ok()
        .filter(httparse::Status::is_complete)?;
    let method = parsed.method?;
    let tunnel = parsed.method == Some("CONNECT");
    let url = Url::parse(&format!(
        "{}{}",
        if tunnel { "http://" } else { "" },
        parsed.path?
    ))
    .ok()
    .filter(|url| url.scheme() == "http")?;
    let host = one_spelling(url.host()?)?;
    let named = |name: &'static str| {
        parsed
            .headers
            .iter()
            .filter(move |header| header.name.eq_ignore_ascii_case(name))
    };
    let lengths: Vec<_> = named("content-length")
        .map(|header| str::from_utf8(header.value).ok()?.trim().parse().ok())
        .collect();
    let body_length = match lengths.as_slice() {
        _ if named("transfer-encoding").next().is_some() => None,
        [] => Some(0),
        [only] => Some((*only)?),
        _ => return None,
    };
    let passes_on = |name: &str| {
        !matches!(
            name.to_lowercase().as_str(),
            "host" | "connection" | "proxy-connection" | "proxy-authorization"
        )
    };
    let headers = parsed
        .headers
        .iter()
        .filter(|header| passes_on(header.name));
    let headers = headers
        .flat_map(|header| [header.name.as_bytes(), b": ", header.value, b"\r\n"].concat())
        .collect();
    let port = url.port_or_known_default()?;
    Some(Target {
        host,
        port,
        request: (!tunnel).then(|| PlainRequest {
            method: method.into(),
            url,
            headers,
            body_length,
        }),
    })
}
