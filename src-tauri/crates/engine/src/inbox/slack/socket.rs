//! The Socket Mode connection that button presses arrive on.

use super::{
    messages::{APPROVE, DENY, OPTION, TYPED, WHOLE_COMMAND},
    web::WebApi,
};
use futures::{SinkExt, StreamExt};
use paddock_core::prelude::*;
use reqwest_websocket::{Message, Upgrade, WebSocket};
use std::{fs::File, path::PathBuf};
use tokio::{sync::broadcast, time::timeout};
use tokio_util::task::AbortOnDropHandle;

const PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// Slack pings far more often, so a connection that is silent for this long is dead.
const SILENCE: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) enum Choice {
    Approve,
    WholeCommand,
    Deny,
    /// One of those that the agent proposes, counted from 0.
    Option(usize),
    Typed(String),
}

#[derive(Clone)]
pub(super) struct Press {
    pub approval: String,
    pub choice: Choice,
    pub user: String,
    pub name: String,
}

pub(super) struct Socket {
    presses: broadcast::Sender<Press>,
    _listener: AbortOnDropHandle<()>,
    /// Slack sends each press to only one of an app's connections, so one process has it alone.
    _lock: File,
}

impl Socket {
    pub async fn open(api: WebApi, lock_file: PathBuf) -> Result<Self> {
        let lock = File::create(&lock_file).explain(
            Code::Storage,
            format!("Cannot lock {}", lock_file.display()),
        )?;
        while lock.try_lock().is_err() {
            tokio::time::sleep(PAUSE / 4).await;
        }
        let connection = connect(&api).await?;
        let presses = broadcast::Sender::new(256);
        let listener = tokio::spawn(stay_connected(api, connection, presses.clone()));
        Ok(Self {
            presses,
            _listener: AbortOnDropHandle::new(listener),
            _lock: lock,
        })
    }

    pub fn presses(&self) -> broadcast::Receiver<Press> {
        self.presses.subscribe()
    }
}

async fn connect(api: &WebApi) -> Result<WebSocket> {
    let failed = "Cannot open Slack's socket";
    let mut url: reqwest::Url = api
        .socket_address()
        .await?
        .parse()
        .explain(Code::Config, failed)?;
    let _ = url.set_scheme(if url.scheme() == "ws" {
        "http"
    } else {
        "https"
    });
    let client = paddock_models::client_builder(&url)
        .http1_only()
        .build()
        .explain(Code::Config, failed)?;
    let opening = async {
        client
            .get(url)
            .upgrade()
            .send()
            .await?
            .into_websocket()
            .await
    };
    timeout(SILENCE, opening)
        .await
        .explain(Code::Config, failed)?
        .explain(Code::Config, failed)
}

async fn stay_connected(api: WebApi, mut connection: WebSocket, presses: broadcast::Sender<Press>) {
    loop {
        listen(connection, &presses).await;
        let mut pause = PAUSE / 4;
        connection = loop {
            tokio::time::sleep(pause).await;
            match connect(&api).await {
                Ok(connection) => break connection,
                Err(problem) => tracing::warn!(%problem, "cannot reconnect to Slack"),
            }
            pause = (pause * 2).min(LONGEST_PAUSE);
        };
    }
}

/// Returns when the connection ends, or Slack asks for a new one.
async fn listen(mut connection: WebSocket, presses: &broadcast::Sender<Press>) {
    while let Ok(Some(Ok(message))) = timeout(SILENCE, connection.next()).await {
        let Message::Text(text) = message else {
            continue;
        };
        let envelope: Value = serde_json::from_str(&text).unwrap_or_default();
        if let Some(id) = envelope.get("envelope_id") {
            let _ = connection
                .send(Message::Text(json!({ "envelope_id": id }).to_string()))
                .await;
        }
        if envelope
            .get("type")
            .is_some_and(|kind| kind == "disconnect")
        {
            return;
        }
        if let Some(press) = read_press(&envelope) {
            let _ = presses.send(press);
        }
    }
}

fn read_press(envelope: &Value) -> Option<Press> {
    let text = |pointer| envelope.pointer(pointer).and_then(Value::as_str);
    if text("/payload/type")? != "block_actions" {
        return None;
    }
    let action = text("/payload/actions/0/action_id")?;
    let value = text("/payload/actions/0/value")?;
    let (approval, choice) = match action {
        APPROVE => (value, Choice::Approve),
        WHOLE_COMMAND => (value, Choice::WholeCommand),
        DENY => (value, Choice::Deny),
        // A text field's value is what was typed, so its block names the question.
        TYPED => (
            text("/payload/actions/0/block_id")?,
            Choice::Typed(value.into()),
        ),
        _ => (
            value,
            Choice::Option(action.strip_prefix(OPTION)?.parse().ok()?),
        ),
    };
    Some(Press {
        choice,
        approval: approval.into(),
        user: text("/payload/user/id")?.into(),
        name: text("/payload/user/username").unwrap_or_default().into(),
    })
}
