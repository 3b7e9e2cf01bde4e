//! Whatever a sandbox sends over the command channel or the relay, Paddock neither panics nor
//! hangs.
//!
//! The input is the channel's answer, a byte 0xFF, and the relay's frames.
#![no_main]

mod seeds;

use async_trait::async_trait;
use paddock_core::{
    Result,
    network::{AddressRules, Route},
    sandbox::{Command, Sandbox},
};
use paddock_sandbox::{
    network::{Proxy, SystemDialer},
    worker::{Host, Pipes, WorkerSandbox},
};
use std::{sync::Arc, time::Duration};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// Stands for the marker that Paddock draws for each command.
const MARKER: u8 = 0xFE;

struct Impostor {
    answer: Vec<u8>,
    frames: Vec<u8>,
}

fn frame(kind: u8, payload: &[u8]) -> Vec<u8> {
    [
        &[kind, 0, 0, 0, 1][..],
        &(payload.len() as u32).to_be_bytes(),
        payload,
    ]
    .concat()
}

fn pipes<F: Future<Output = std::io::Result<()>> + Send + 'static>(
    serve: impl FnOnce(DuplexStream) -> F,
) -> Pipes {
    let (near, far) = tokio::io::duplex(1 << 20);
    tokio::spawn(serve(far));
    let (output, input) = tokio::io::split(near);
    let pieces = futures::stream::unfold(output, async |mut output| {
        let mut piece = vec![0; 23];
        let length = output
            .read(&mut piece)
            .await
            .ok()
            .filter(|length| *length > 0)?;
        Some((piece[..length].to_vec(), output))
    });
    Pipes {
        input: Box::pin(input),
        output: Box::pin(futures::StreamExt::fuse(pieces)),
    }
}

#[async_trait]
impl Host for Impostor {
    async fn launch(&self, _bootstrap: &str) -> Result<Pipes> {
        let answer = self.answer.clone();
        Ok(pipes(async move |stream| {
            let mut stream = BufReader::new(stream);
            let mut marker = Vec::new();
            stream.write_all(b"ready\n").await?;
            stream.read_until(0, &mut Vec::new()).await?;
            stream.read_until(0, &mut marker).await?;
            marker.pop();
            let pieces: Vec<_> = answer.split(|&byte| byte == MARKER).collect();
            stream.write_all(&pieces.join(marker.as_slice())).await
        }))
    }

    async fn spawn(&self, _script: &str) -> Result<Pipes> {
        let frames = [frame(0, b""), self.frames.clone()].concat();
        Ok(pipes(async move |mut stream| {
            stream.write_all(&frames).await
        }))
    }

    fn relay_port(&self) -> Option<u16> {
        Some(1)
    }
}

/// No name is resolved and no connection made, whatever the input names.
struct Nowhere;

#[async_trait]
impl AddressRules for Nowhere {
    async fn route(&self, _host: &str, _port: u16, _secure: bool) -> Result<Route, String> {
        Err("refused".into())
    }
}

fn valid() -> [Vec<u8>; 2] {
    let requests = [
        &b"GET http://host.test/ HTTP/1.1\r\nContent-Length: 2\r\n\r\nab"[..],
        b"CONNECT host.test:443 HTTP/1.1\r\n\r\n",
    ];
    requests.map(|request| {
        [
            b"late\xFE>output\xFE<007\xFF".into(),
            frame(1, b""),
            frame(2, request),
            frame(5, &[0, 0, 1, 0]),
            frame(3, b""),
        ]
        .concat()
    })
}

async fn talk_to(impostor: Impostor) {
    let proxy = Proxy::new(
        Arc::new(Nowhere),
        Arc::new(SystemDialer),
        tokio::sync::mpsc::unbounded_channel().0,
    );
    let sandbox = WorkerSandbox::start(Arc::new(impostor), Arc::new(proxy))
        .await
        .unwrap();
    let command = Command {
        script: "true",
        arguments: &[],
        timeout: Duration::from_secs(1),
        waits: &Default::default(),
        keep_above: None,
        with_parts: true,
        output_cap: 100,
        stop: &Default::default(),
        on_output: &|_| {},
    };
    // The clock is paused, and jumps whenever nothing is left to do.
    let ended = tokio::time::timeout(Duration::from_secs(600), sandbox.run(command)).await;
    assert!(ended.is_ok());
    tokio::time::sleep(Duration::from_secs(1)).await;
}

libfuzzer_sys::fuzz_target!(init: seeds::sow(valid()), |bytes: &[u8]| {
    let mut halves = bytes.splitn(2, |&byte| byte == 0xFF);
    let [answer, frames] = [(); 2].map(|()| halves.next().unwrap_or_default().to_vec());
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap();
    runtime.block_on(talk_to(Impostor { answer, frames }));
});
