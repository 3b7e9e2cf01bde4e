//! Seeded mutations of valid input for the parsers that this project wrote.
//! `PADDOCK_TEST_FUZZ` sets how many.

use async_trait::async_trait;
use futures::StreamExt;
use paddock_core::{
    message::tool_calls,
    model::Request,
    sandbox::{Command, Exit, Sandbox},
};
use paddock_engine::history::Export;
use paddock_models::Connection;
use paddock_sandbox::{
    network::{Addresses, Proxy, SystemDialer},
    worker::{Host, Pipes, WorkerSandbox},
};
use paddock_tests::{
    in_time,
    model::{APIS, ScriptedModel, Turn, bash, bedrock_frame},
    scene::Scene,
};
use serde_json::{Value, json};
use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

fn seeds() -> impl Iterator<Item = fastrand::Rng> {
    (0..std::env::var("PADDOCK_TEST_FUZZ").map_or(400, |rounds| rounds.parse().unwrap()))
        .map(fastrand::Rng::with_seed)
}

fn mutated(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let start = random.usize(..=bytes.len());
        let end = bytes.len().min(start + random.usize(..40));
        let replacement = match random.u8(..5) {
            0 => Vec::new(),
            1 => bytes[start..end].repeat(2),
            2 => vec![0xff; end - start],
            3 => ["\n\n", "null", "\"", "99999999999999999999", "\0"][random.usize(..5)].into(),
            _ => (start..end).map(|_| random.u8(..)).collect(),
        };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Valid JSON with one value of a wrong type or size, which gets further than broken bytes do.
fn spoil(value: &mut Value, random: &mut fastrand::Rng) {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match random.choice(children).filter(|_| random.u8(..6) > 0) {
        Some(child) => spoil(child, random),
        None => {
            *value = random
                .choice([
                    json!(null),
                    json!(u64::MAX),
                    json!(-1),
                    json!("한"),
                    json!([]),
                    json!({}),
                    json!(1e300),
                ])
                .unwrap()
        }
    }
}

#[tokio::test]
async fn stream_decoders_fail_or_give_well_formed_calls() {
    let server = ScriptedModel::start([]).await;
    let request = Request {
        system: "s",
        tools: &[],
        messages: &[],
        edition: None,
        max_output_tokens: 1,
    };
    for api in APIS {
        let connection = Connection {
            base_url: server.url.clone(),
            model: "m".into(),
            key: Some("k".into()),
            ..Connection::new(serde_json::from_value(api.into()).unwrap())
        };
        let model = connection.model().unwrap();
        let valid = bash("echo 한글").signed("c2ln").events(api);
        let mut accepted = 0;
        for mut random in seeds() {
            let mut events = valid.clone();
            let frame = if api == "bedrock" {
                bedrock_frame
            } else {
                paddock_tests::model::server_sent
            };
            let index = random.usize(..events.len());
            let in_bytes = random.bool();
            events[index]
                .as_object_mut()
                .filter(|_| !in_bytes)
                .and_then(|fields| random.choice(fields.values_mut()))
                .into_iter()
                .for_each(|field| spoil(field, &mut random));
            let bytes: Vec<_> = events.iter().flat_map(frame).collect();
            server.then([Turn::Bytes(if in_bytes {
                mutated(&bytes, &mut random)
            } else {
                bytes
            })]);
            if let Ok(reply) = in_time("the decoder", model.reply(request, &|_| {})).await {
                assert!(tool_calls(&reply.blocks).all(|call| call.input.is_object()));
                accepted += 1;
            }
        }
        assert!(
            (1..seeds().count()).contains(&accepted),
            "{api} accepted {accepted}"
        );
    }
}

#[tokio::test]
async fn the_export_reader_accepts_no_change() {
    let scene = Scene::new([bash("echo 한글")]).await;
    let run = scene.finish("autonomous").await;
    let file = scene.root.path().join("log");
    scene
        .engine
        .history
        .export(Export::Log { run }, file.to_str().unwrap(), false)
        .await
        .unwrap();
    let valid = std::fs::read(file).unwrap();
    for mut random in seeds() {
        let bytes = mutated(&valid, &mut random);
        assert_eq!(
            paddock_engine::history::verify(bytes.as_slice()).is_ok(),
            bytes.trim_ascii_end() == valid.trim_ascii_end()
        );
    }
}

/// Plays the sandbox's side of the channel and the relay.
struct Impostor {
    random: Mutex<fastrand::Rng>,
    spoils_channel: bool,
    relays_ended: Arc<AtomicUsize>,
}

fn pipes<F: Future<Output = std::io::Result<()>> + Send + 'static>(
    serve: impl FnOnce(DuplexStream) -> F,
    mut random: fastrand::Rng,
) -> Pipes {
    let (near, far) = tokio::io::duplex(1 << 20);
    tokio::spawn(serve(far));
    let (output, input) = tokio::io::split(near);
    let pieces = futures::stream::unfold(output, move |mut output| {
        let mut piece = vec![0; random.usize(1..30)];
        async move {
            let length = output
                .read(&mut piece)
                .await
                .ok()
                .filter(|length| *length > 0)?;
            Some((piece[..length].to_vec(), output))
        }
    });
    Pipes {
        input: Box::pin(input),
        output: Box::pin(pieces.fuse()),
    }
}

#[async_trait]
impl Host for Impostor {
    async fn launch(&self, _bootstrap: &str) -> paddock_core::Result<Pipes> {
        let mut random = self.random.lock().unwrap().fork();
        let spoils = self.spoils_channel;
        let pieces = random.fork();
        let serve = async move |stream: DuplexStream| {
            let mut stream = BufReader::new(stream);
            let mut marker = Vec::new();
            stream.write_all(b"ready\n").await?;
            stream.read_until(0, &mut Vec::new()).await?;
            stream.read_until(0, &mut marker).await?;
            marker.pop();
            let frame = [
                b"late",
                &marker[..],
                ">한\u{1}글".as_bytes(),
                &marker,
                b"<007",
            ]
            .concat();
            stream
                .write_all(&if spoils {
                    mutated(&frame, &mut random)
                } else {
                    frame
                })
                .await
        };
        Ok(pipes(serve, pieces))
    }

    async fn spawn(&self, _script: &str) -> paddock_core::Result<Pipes> {
        let mut random = self.random.lock().unwrap().fork();
        let ended = self.relays_ended.clone();
        let frame = |kind: u8, payload: &[u8]| {
            [
                &[kind, 0, 0, 0, 1][..],
                &(payload.len() as u32).to_be_bytes(),
                payload,
            ]
            .concat()
        };
        let frames = [
            frame(1, b""),
            frame(
                2,
                b"GET http://host.test/ HTTP/1.1\r\nContent-Length: 2\r\n\r\nab",
            ),
            frame(5, &[0, 0, 1, 0]),
            frame(3, b""),
        ]
        .concat();
        let bytes = [frame(0, b""), mutated(&frames, &mut random)].concat();
        let serve = async move |mut stream: DuplexStream| {
            stream.write_all(&bytes).await?;
            stream.shutdown().await?;
            let _ = stream.read_to_end(&mut Vec::new()).await;
            ended.fetch_add(1, Ordering::Relaxed);
            Ok(())
        };
        Ok(pipes(serve, random))
    }

    fn relay_port(&self) -> Option<u16> {
        Some(1)
    }
}

/// Nobody answers the proxy's questions, so every host is refused before it is resolved.
#[tokio::test]
async fn channel_and_relay_frames_are_read_however_split_and_survived_however_spoilt() {
    let relays_ended = Arc::<AtomicUsize>::default();
    let panics = paddock_tests::count_panics_on_this_thread();
    for mut random in seeds() {
        let spoils_channel = random.bool();
        let host = Impostor {
            random: random.into(),
            spoils_channel,
            relays_ended: relays_ended.clone(),
        };
        let proxy = Proxy::new(
            Arc::new(Addresses::of_this_computer(Vec::new())),
            Arc::new(SystemDialer),
            tokio::sync::mpsc::unbounded_channel().0,
        );
        let sandbox = WorkerSandbox::start(Arc::new(host), Arc::new(proxy))
            .await
            .unwrap();
        let waits = &Default::default();
        let stop = &Default::default();
        let command = Command {
            script: "true",
            arguments: &[],
            timeout: Duration::from_secs(9),
            waits,
            with_parts: true,
            output_cap: 100,
            keep_above: None,
            stop,
            on_output: &|_| {},
        };
        match in_time("the channel", sandbox.run(command)).await {
            finished if spoils_channel => assert!(
                finished
                    .ok()
                    .is_none_or(|finished| finished.output.len() < 200)
            ),
            finished => assert_eq!(
                finished.map(|finished| (finished.exit, finished.output)),
                Ok((Exit::Code(7), "한\u{1}글".into()))
            ),
        }
    }
    assert!(relays_ended.load(Ordering::Relaxed) >= seeds().count() - 1 && panics() == 0);
}
