//! The HTTP proxy that the sandbox's connections arrive at. A name is judged before it is resolved.

use super::{
    addresses::is_public,
    local::{LocalService, serve_locally},
    request::{Target, authority, read_target},
    secrets::Secrets,
};
use paddock_core::{
    network::{AddressRules, ConnectRequest, Route},
    prelude::*,
};
use std::{
    collections::HashMap,
    io,
    net::SocketAddr,
    sync::{Mutex, OnceLock, Weak},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    net::{TcpStream, lookup_host},
    sync::{OnceCell, mpsc, oneshot},
};

const MAX_HEAD_BYTES: u64 = 32 << 10;
const CONNECTED: &[u8] = b"HTTP/1.1 200 Connected\r\n\r\n";
const BUFFER: usize = 64 << 10;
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
    pub secrets: Option<Arc<Secrets>>,
    local: OnceLock<Weak<dyn LocalService>>,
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
            secrets: None,
            local: OnceLock::new(),
        }
    }

    /// It gets the requests that name no host, for as long as it lives.
    pub fn add_local_service(&self, service: Weak<dyn LocalService>) {
        let _ = self.local.set(service);
    }

    pub async fn serve(&self, client: impl Stream) -> io::Result<()> {
        let mut client = BufReader::new(client);
        let head = read_head(&mut client).await?;
        let is_local = head
            .split(|&byte| byte == b' ')
            .nth(1)
            .is_some_and(|target| target.starts_with(b"/"));
        if is_local && let Some(service) = self.local.get().and_then(Weak::upgrade) {
            return serve_locally(with_head(head, client), service).await;
        }
        let (target, route) = match self.admit(&head).await {
            Ok(admitted) => admitted,
            Err(refusal) => return client.write_all(refusal.as_bytes()).await,
        };
        let Target {
            host,
            port,
            request,
        } = &target;
        if let Some(secrets) = self.secrets_for(&target, &route) {
            if request.is_some() {
                return secrets
                    .serve(with_head(head, client), host, *port, false, route)
                    .await;
            }
            client.write_all(CONNECTED).await?;
            return secrets.serve(client, host, *port, true, route).await;
        }

        let mut server = match self.connect(&target, route).await {
            Ok(server) => server,
            Err(error) => {
                let why = format!("cannot reach {host}:{port}: {error}");
                return client
                    .write_all(refusal("502 Bad Gateway", &why).as_bytes())
                    .await;
            }
        };
        let Some(request) = target.request else {
            client.write_all(CONNECTED).await?;
            tokio::io::copy_bidirectional_with_sizes(&mut client, &mut server, BUFFER, BUFFER)
                .await?;
            return Ok(());
        };

        // Only this one request goes out. A second, for another host, would get past the gate at
        // the user's proxy.
        let (from_client, mut to_client) = tokio::io::split(client);
        let (mut from_server, mut to_server) = tokio::io::split(server);
        let mut body = from_client.take(request.body_length.unwrap_or(u64::MAX));
        let upload = async {
            let _ = tokio::io::copy(&mut body, &mut to_server).await;
            std::future::pending().await
        };
        tokio::select! {
            done = tokio::io::copy(&mut from_server, &mut to_client) => done.map(drop),
            never = upload => never,
        }
    }

    /// The error is the response that refuses the request.
    async fn admit(&self, head: &[u8]) -> Result<(Target, Route), String> {
        let target = read_target(head)
            .ok_or_else(|| refusal("400 Bad Request", "this is not a request for an HTTP proxy"))?;
        let host = &target.host;
        let port = target.port;
        let forbidden = |why: String| refusal("403 Refused by Paddock", &why);
        self.judge(host, port).await.map_err(forbidden)?;
        let route = self.rules.route(host, port, target.request.is_none()).await;
        let route = route.map_err(forbidden)?;
        if let Some(request) = &target.request
            && request.body_length.is_none()
            && matches!(route, Route::Proxy { .. })
        {
            let why = "a chunked body cannot go through this computer's proxy";
            return Err(refusal("411 Length Required", why));
        }
        Ok((target, route))
    }

    /// No secret crosses the internet without TLS.
    fn secrets_for(&self, target: &Target, route: &Route) -> Option<&Secrets> {
        let is_near = match route {
            Route::Direct(addresses) => !addresses.iter().any(|address| is_public(address.ip())),
            Route::Proxy { .. } => false,
        };
        let secrets = self
            .secrets
            .as_deref()
            .filter(|_| target.request.is_none() || is_near)?;
        secrets
            .any_belongs_to(&target.host, target.port)
            .then_some(secrets)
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
                known.version.clone_from(&version);
                known.answer = Arc::default();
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
            // The answer may rest on a grant that was saved meanwhile. Revoking that brings the old
            // version back.
            if self.rules.version().await != version {
                lock(&self.verdicts).remove(&(host.to_owned(), port));
            }
            answer
        };
        verdict.get_or_init(ask).await.clone()
    }

    async fn connect(&self, target: &Target, route: Route) -> io::Result<Box<dyn Stream>> {
        let mut proxy_header = None;
        let addresses = match route {
            Route::Direct(addresses) => addresses,
            Route::Proxy {
                host,
                port,
                authorization,
            } => {
                let header = authorization.map(|value| format!("Proxy-Authorization: {value}\r\n"));
                proxy_header = Some(header.unwrap_or_default());
                lookup_host(format!("{host}:{port}")).await?.collect()
            }
        };
        let mut dialled = Err(io::Error::other("it has no address"));
        for address in addresses {
            dialled = self.dialer.dial(address).await;
            if dialled.is_ok() {
                break;
            }
        }
        let mut server = BufReader::new(dialled?);
        if let Some(request) = &target.request {
            let head = request.head(proxy_header.as_deref());
            server.write_all(&head).await?;
        } else if let Some(header) = proxy_header {
            let authority = authority(&target.host, target.port);
            let head = format!("CONNECT {authority} HTTP/1.1\r\nHost: {authority}\r\n{header}\r\n");
            server.write_all(head.as_bytes()).await?;
            let answer = read_head(&mut server).await?;
            let answer = String::from_utf8_lossy(&answer);
            if answer.split_whitespace().nth(1) != Some("200") {
                let status = answer.lines().next().unwrap_or_default();
                return Err(io::Error::other(format!(
                    "this computer's proxy said {status}"
                )));
            }
        }
        Ok(Box::new(server))
    }
}

/// The connection as it was before its head was read.
fn with_head(head: Vec<u8>, client: impl Stream) -> impl Stream {
    let (rest, to_client) = tokio::io::split(client);
    tokio::io::join(io::Cursor::new(head).chain(rest), to_client)
}

fn refusal(status: &str, why: &str) -> String {
    let body = format!("Paddock: {why}\n");
    let length = body.len();
    format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
}

async fn read_head(stream: &mut BufReader<impl Stream>) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    let mut limited = stream.take(MAX_HEAD_BYTES);
    while !head.ends_with(b"\r\n\r\n") && limited.read_until(b'\n', &mut head).await? > 0 {}
    Ok(head)
}
