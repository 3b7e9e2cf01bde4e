//! The decoders of the four wire formats fail, or give well-formed calls.
//!
//! The first byte chooses the format, and whether the rest is the body itself or one event a line.
#![no_main]

mod seeds;

use paddock_core::{
    message::tool_calls,
    model::{Model, Request},
};
use paddock_models::Connection;
use paddock_tests::model::{APIS, ScriptedModel, Turn, bash, bedrock_frame, say, server_sent};
use std::sync::{Arc, LazyLock};
use tokio::runtime::{Builder, Runtime};

type Clients = [Arc<dyn Model>; 4];

static RIG: LazyLock<(Runtime, ScriptedModel, Clients)> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let server = runtime.block_on(ScriptedModel::start([]));
    // So that it keeps only the last request.
    server.improvise(|_| say("done"));
    let models = APIS.map(|api| {
        let connection = Connection::new(serde_json::from_value(api.into()).unwrap());
        Connection {
            base_url: server.url.clone(),
            model: "m".into(),
            key: Some("k".into()),
            ..connection
        }
        .model()
        .unwrap()
    });
    (runtime, server, models)
});

fn valid() -> impl Iterator<Item = Vec<u8>> {
    (0..).zip(APIS).flat_map(|(choice, api)| {
        let events = bash("echo 한글").signed("c2ln").events(api);
        let frame = if api == "bedrock" {
            bedrock_frame
        } else {
            server_sent
        };
        let body = events.iter().flat_map(frame);
        let lines = events
            .iter()
            .flat_map(|event| format!("{event}\n").into_bytes());
        [
            [choice].into_iter().chain(body).collect(),
            [choice + 4].into_iter().chain(lines).collect(),
        ]
    })
}

/// Bedrock's frames have checksums, which a changed byte would never get past.
fn framed(api: &str, lines: &[u8]) -> Vec<u8> {
    let events = lines
        .split(|&byte| byte == b'\n')
        .filter_map(|line| serde_json::from_slice::<serde_json::Value>(line).ok());
    let events = events.filter(|event| event.as_object().is_some_and(|fields| !fields.is_empty()));
    events
        .flat_map(|event| {
            if api == "bedrock" {
                bedrock_frame(&event)
            } else {
                format!("data: {event}\n\n").into()
            }
        })
        .collect()
}

libfuzzer_sys::fuzz_target!(init: seeds::sow(valid()), |bytes: &[u8]| {
    let Some((choice, rest)) = bytes.split_first() else { return };
    let (runtime, server, models) = &*RIG;
    let format = usize::from(choice % 4);
    let body = if choice & 4 == 0 { rest.into() } else { framed(APIS[format], rest) };
    server.then([Turn::Bytes(body)]);
    let request = Request {
        system: "s",
        tools: &[],
        messages: &[],
        edition: None,
        max_output_tokens: 1,
    };
    if let Ok(reply) = runtime.block_on(models[format].reply(request, &|_| {})) {
        assert!(tool_calls(&reply.blocks).all(|call| call.input.is_object()));
    }
});
