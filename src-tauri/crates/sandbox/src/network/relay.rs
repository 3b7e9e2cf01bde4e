//! The host's end of `relay.py`. Its frames are untrusted, so every size and count is bounded.

use super::Proxy;
use crate::host::{Host, Pipes, send};
use futures::StreamExt;
use paddock_core::prelude::*;
use std::{collections::HashMap, io};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream},
    sync::{Semaphore, mpsc},
};
use tokio_util::{io::StreamReader, task::AbortOnDropHandle};

const SCRIPT: &str = include_str!("relay.py");
const START_TIME: Duration = Duration::from_secs(20);

const READY: u8 = 0;
const OPEN: u8 = 1;
const DATA: u8 = 2;
const END: u8 = 3;
const CLOSE: u8 = 4;
const CREDIT: u8 = 5;

const WINDOW: usize = 1 << 20;
const CHUNK: usize = 64 << 10;
const MAX_CONNECTIONS: usize = 256;

struct Frame {
    kind: u8,
    connection: u32,
    payload: Vec<u8>,
}

/// Ends with all its connections when it is dropped.
pub(crate) struct Relay(AbortOnDropHandle<io::Result<()>>);

impl Relay {
    /// `None` if it cannot run there, as in an image without Python.
    pub async fn start(host: &dyn Host, proxy: Arc<Proxy>) -> Option<Self> {
        let port = host.relay_port()?;
        // Under another name, and from a file, so that the agent's `pkill python` or `pkill -f`
        // passes it by.
        let load = format!(
            concat!(
                r#"head -c {} >"$0/relay" && ln -sf "$(type -P python3)" "$0/relay-host" && "#,
                r#"exec "$0/relay-host" -I "$0/relay" {} 2>/dev/null"#
            ),
            SCRIPT.len(),
            port
        );
        let Pipes { mut input, output } = host.spawn(&load).await.ok()?;
        let mut output =
            StreamReader::new(output.map(|bytes| io::Result::Ok(io::Cursor::new(bytes))));
        let greeting = async {
            send(&mut input, SCRIPT.as_bytes()).await?;
            read_frame(&mut output).await
        };
        let first = tokio::time::timeout(START_TIME, greeting).await.ok()?;
        if first.ok()?.kind != READY {
            return None;
        }

        let (outgoing, mut to_send) = mpsc::channel::<Vec<u8>>(64);
        let write = async move {
            while let Some(frame) = to_send.recv().await {
                send(&mut input, &frame).await?;
            }
            Ok(())
        };
        let carry = async move {
            tokio::select! {
                ended = write => ended,
                ended = dispatch(output, outgoing, proxy) => ended,
            }
        };
        Some(Self(AbortOnDropHandle::new(tokio::spawn(carry))))
    }

    pub fn has_ended(&self) -> bool {
        self.0.is_finished()
    }
}

async fn read_frame(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Frame> {
    let kind = from.read_u8().await?;
    let connection = from.read_u32().await?;
    let length = from.read_u32().await? as usize;
    if length > CHUNK {
        return Err(io::Error::other("a frame is too long"));
    }
    let mut payload = vec![0; length];
    from.read_exact(&mut payload).await?;
    Ok(Frame {
        kind,
        connection,
        payload,
    })
}

fn encode_frame(kind: u8, connection: u32, payload: &[u8]) -> Vec<u8> {
    let mut frame = vec![kind];
    frame.extend(connection.to_be_bytes());
    frame.extend((payload.len() as u32).to_be_bytes());
    frame.extend(payload);
    frame
}

struct Connection {
    /// `None` once the client has sent everything.
    incoming: Option<mpsc::UnboundedSender<Vec<u8>>>,
    pump: Arc<Pump>,
    _task: AbortOnDropHandle<()>,
}

async fn dispatch(
    mut from: impl AsyncRead + Unpin,
    outgoing: mpsc::Sender<Vec<u8>>,
    proxy: Arc<Proxy>,
) -> io::Result<()> {
    let mut connections = HashMap::<u32, Connection>::new();
    loop {
        let frame = read_frame(&mut from).await?;
        let number = frame.connection;
        let payload = frame.payload;
        let full = connections.len() >= MAX_CONNECTIONS;
        match (frame.kind, connections.get_mut(&number)) {
            (OPEN, None) if full => {
                let _ = outgoing.send(encode_frame(CLOSE, number, &payload)).await;
            }
            (OPEN, None) => {
                let connection = Connection::open(number, outgoing.clone(), proxy.clone());
                connections.insert(number, connection);
            }
            (DATA, Some(connection)) => {
                let credit = &connection.pump.their_credit;
                credit
                    .try_acquire_many(payload.len().max(1) as u32)
                    .map_err(|_| io::Error::other("the window was overrun"))?
                    .forget();
                if let Some(incoming) = &connection.incoming {
                    let _ = incoming.send(payload);
                }
            }
            (CREDIT, Some(connection)) => {
                let credit = &connection.pump.our_credit;
                let amount = payload.try_into().map_or(0, u32::from_be_bytes) as usize;
                credit.add_permits(amount.min(WINDOW.saturating_sub(credit.available_permits())));
            }
            (END, Some(connection)) => connection.incoming = None,
            (CLOSE, _) => {
                connections.remove(&number);
            }
            _ => {}
        }
    }
}

impl Connection {
    fn open(number: u32, outgoing: mpsc::Sender<Vec<u8>>, proxy: Arc<Proxy>) -> Self {
        let (incoming, received) = mpsc::unbounded_channel();
        let pump = Arc::new(Pump {
            number,
            outgoing,
            their_credit: Semaphore::new(WINDOW),
            our_credit: Semaphore::new(WINDOW),
        });
        let shared = pump.clone();
        let task = tokio::spawn(async move {
            let (client, near_end) = tokio::io::duplex(2 * CHUNK);
            let (served, ()) = tokio::join!(proxy.serve(client), pump.run(near_end, received));
            if let Err(error) = served {
                tracing::debug!(%error, "a relayed connection broke");
            }
            pump.send(CLOSE, &[]).await;
        });
        Self {
            incoming: Some(incoming),
            pump: shared,
            _task: AbortOnDropHandle::new(task),
        }
    }
}

/// Moves one connection's bytes between frames and the proxy.
struct Pump {
    number: u32,
    outgoing: mpsc::Sender<Vec<u8>>,
    /// What each side may still send.
    their_credit: Semaphore,
    our_credit: Semaphore,
}

impl Pump {
    async fn send(&self, kind: u8, payload: &[u8]) {
        let frame = encode_frame(kind, self.number, payload);
        let _ = self.outgoing.send(frame).await;
    }

    async fn run(&self, stream: DuplexStream, mut received: mpsc::UnboundedReceiver<Vec<u8>>) {
        let (mut from_proxy, mut to_proxy) = tokio::io::split(stream);
        let upload = async {
            while let Some(data) = received.recv().await {
                // What the proxy no longer wants is dropped, so that the client gets as far as
                // reading the answer.
                let _ = to_proxy.write_all(&data).await;
                self.their_credit.add_permits(data.len());
                self.send(CREDIT, &(data.len() as u32).to_be_bytes()).await;
            }
            let _ = to_proxy.shutdown().await;
        };
        let download = async {
            let mut buffer = Vec::with_capacity(CHUNK);
            while let Ok(1..) = from_proxy.read_buf(&mut buffer).await {
                let Ok(room) = self.our_credit.acquire_many(buffer.len() as u32).await else {
                    break;
                };
                room.forget();
                self.send(DATA, &buffer).await;
                buffer.clear();
            }
            self.send(END, &[]).await;
        };
        tokio::join!(upload, download);
    }
}

/// Sends the usual tools through the relay.
pub(crate) fn proxy_environment(port: u16) -> Vec<String> {
    let proxies = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"]
        .map(|name| format!("{name}=http://127.0.0.1:{port}"));
    let settings = [
        "no_proxy=localhost,127.0.0.1,::1",
        "NO_PROXY=localhost,127.0.0.1,::1",
        // A connection may have to wait for a person.
        "PIP_DEFAULT_TIMEOUT=900",
        "UV_HTTP_TIMEOUT=900",
        "CARGO_HTTP_TIMEOUT=900",
        "npm_config_fetch_timeout=900000",
        // Pip's check would be a question about one more host.
        "PIP_DISABLE_PIP_VERSION_CHECK=1",
    ];
    // Java reads none of those.
    let java = format!(
        "JAVA_TOOL_OPTIONS=-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={port} \
         -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort={port}"
    );
    proxies
        .into_iter()
        .chain([java])
        .chain(settings.map(String::from))
        .collect()
}
