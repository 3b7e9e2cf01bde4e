//! A loopback stand-in for Slack's Web API and Socket Mode.
//! A test checks it against Slack's own SDK.

use axum::{
    Json, Router,
    extract::{
        Path, State,
        ws::{Message, WebSocket, WebSocketUpgrade},
    },
    http::HeaderMap,
    routing::{get, post},
};
use serde_json::{Value, json};
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc, watch};

pub const APP_TOKEN: &str = "xapp-test";
pub const BOT_TOKEN: &str = "xoxb-test";

/// What the server has heard: a method's name, `connected` or `ack`, each with its content.
type Heard = Vec<(String, Value)>;

struct Server {
    address: std::net::SocketAddr,
    socket: Arc<std::sync::OnceLock<String>>,
    heard: watch::Sender<Heard>,
    outgoing: Mutex<mpsc::UnboundedReceiver<Value>>,
}

pub struct FakeSlack {
    pub url: String,
    heard: watch::Receiver<Heard>,
    outgoing: mpsc::UnboundedSender<Value>,
}

impl FakeSlack {
    pub async fn start() -> Self {
        Self::with_socket_at(Default::default()).await
    }

    /// It names its own address for the socket, unless another is put in `socket`.
    pub async fn with_socket_at(socket: Arc<std::sync::OnceLock<String>>) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let ((hear, heard), (outgoing, to_send)) =
            (watch::channel(Vec::new()), mpsc::unbounded_channel());
        let upgrade = async |State(server), socket: WebSocketUpgrade| {
            socket.on_upgrade(|socket| converse(server, socket))
        };
        let app = Router::new()
            .route("/api/{method}", post(method))
            .route("/link", get(upgrade));
        let server = Arc::new(Server {
            address,
            socket,
            heard: hear,
            outgoing: Mutex::new(to_send),
        });
        tokio::spawn(axum::serve(listener, app.with_state(server)).into_future());
        Self {
            url: format!("http://{address}/api"),
            heard,
            outgoing,
        }
    }

    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.heard
            .borrow()
            .iter()
            .filter(|(name, _)| name == kind)
            .map(|(_, content)| content.clone())
            .collect()
    }

    /// Waits for the one of this kind with this index.
    pub async fn nth(&self, kind: &str, index: usize) -> Value {
        let arrived = |heard: &Heard| heard.iter().filter(|(name, _)| name == kind).count() > index;
        crate::in_time(kind, self.heard.clone().wait_for(arrived))
            .await
            .unwrap();
        self.all(kind).swap_remove(index)
    }

    /// Sends a press of the button with this label in a posted message.
    pub fn press(&self, message: &Value, label: &str, user: &str) {
        let buttons = message["blocks"].as_array().unwrap().last().unwrap()["elements"]
            .as_array()
            .unwrap();
        let button = buttons
            .iter()
            .find(|button| button["text"]["text"] == label);
        self.act(button.unwrap().clone(), user);
    }

    /// Sends what Enter does in a posted message's text field.
    pub fn enter(&self, message: &Value, text: &str, user: &str) {
        let mut blocks = message["blocks"].as_array().unwrap().iter();
        let block = blocks
            .find(|block| block["dispatch_action"] == true)
            .unwrap();
        let mut action = block["element"].clone();
        action["block_id"] = block["block_id"].clone();
        action["value"] = text.into();
        self.act(action, user);
    }

    fn act(&self, mut action: Value, user: &str) {
        action["action_ts"] = "1.2".into();
        let payload = json!({
            "type": "block_actions",
            "user": { "id": user, "username": "tester" },
            "actions": [action],
        });
        let id = paddock_core::new_id();
        self.outgoing
            .send(json!({
                "type": "interactive",
                "envelope_id": id,
                "accepts_response_payload": false,
                "payload": payload,
            }))
            .unwrap();
    }

    pub fn ask_to_reconnect(&self) {
        self.outgoing
            .send(json!({ "type": "disconnect", "reason": "refresh_requested" }))
            .unwrap();
    }
}

async fn method(
    State(server): State<Arc<Server>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: String,
) -> Json<Value> {
    let token = if name == "apps.connections.open" {
        APP_TOKEN
    } else {
        BOT_TOKEN
    };
    if headers
        .get("authorization")
        .is_none_or(|sent| *sent != format!("Bearer {token}"))
    {
        return Json(json!({ "ok": false, "error": "invalid_auth" }));
    }
    let answer = match name.as_str() {
        "apps.connections.open" => {
            let own = format!("ws://{}/link", server.address);
            json!({ "ok": true, "url": server.socket.get().unwrap_or(&own) })
        }
        "auth.test" => json!({ "ok": true, "team": "Test team" }),
        _ => {
            json!({
                "ok": true,
                "channel": "C1",
                "ts": format!("1700000000.{:06}", server.heard.borrow().len()),
            })
        }
    };
    server
        .heard
        .send_modify(|heard| heard.push((name, serde_json::from_str(&body).unwrap_or_default())));
    Json(answer)
}

async fn converse(server: Arc<Server>, mut socket: WebSocket) {
    let mut outgoing = server.outgoing.lock().await;
    let _ = socket
        .send(Message::text(
            json!({ "type": "hello", "num_connections": 1 }).to_string(),
        ))
        .await;
    server
        .heard
        .send_modify(|heard| heard.push(("connected".into(), Value::Null)));
    loop {
        tokio::select! {
            biased;
            received = socket.recv() => match received {
                Some(Ok(Message::Text(text))) => server.heard.send_modify(|heard| {
                    heard.push(("ack".into(), serde_json::from_str(&text).unwrap()))
                }),
                Some(Ok(_)) => {}
                _ => return,
            },
            Some(envelope) = outgoing.recv() => {
                drop(socket.send(Message::text(envelope.to_string())).await)
            }
        }
    }
}
