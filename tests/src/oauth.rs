//! A remote MCP server behind OAuth, with its authorization server. Each access token serves until
//! `expire` is called, and each refresh token once.

use axum::{
    Form, Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde_json::{Value, json};
use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

#[derive(Default)]
struct Server {
    origin: String,
    issued: u32,
    is_expired: bool,
}

type Shared = Arc<Mutex<Server>>;
type Fields = HashMap<String, String>;

pub struct ProtectedServer {
    pub url: String,
    state: Shared,
}

impl ProtectedServer {
    pub async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let url = format!("{origin}/mcp");
        let resource = Json(json!({ "resource": url, "authorization_servers": [origin] }));
        let authority = Json(json!({
            "issuer": origin,
            "authorization_endpoint": format!("{origin}/authorize"),
            "token_endpoint": format!("{origin}/token"),
            "registration_endpoint": format!("{origin}/register"),
            "response_types_supported": ["code"],
            "code_challenge_methods_supported": ["S256"],
        }));
        let register = async |Json(mut client): Json<Value>| {
            client["client_id"] = "registered".into();
            (StatusCode::CREATED, Json(client))
        };
        let state = Arc::new(Mutex::new(Server {
            origin,
            ..Server::default()
        }));
        let app = Router::new()
            .route("/.well-known/oauth-protected-resource/mcp", get(resource))
            .route("/.well-known/oauth-authorization-server", get(authority))
            .route("/register", post(register))
            .route("/authorize", get(authorize))
            .route("/token", post(token))
            .route("/mcp", post(answer))
            .with_state(state.clone());
        tokio::spawn(axum::serve(listener, app).into_future());
        Self { url, state }
    }

    pub fn expire(&self) {
        self.state.lock().unwrap().is_expired = true;
    }

    /// Neither of the tokens that it last gave serves any more.
    pub fn revoke(&self) {
        self.state.lock().unwrap().issued += 1;
    }
}

async fn authorize(Query(asked): Query<Fields>) -> Redirect {
    assert_eq!(asked["code_challenge_method"], "S256");
    Redirect::to(&format!(
        "{}?code=granted&state={}",
        asked["redirect_uri"], asked["state"]
    ))
}

async fn token(State(server): State<Shared>, Form(asked): Form<Fields>) -> Response {
    let mut server = server.lock().unwrap();
    let is_refresh = asked.get("refresh_token") == Some(&format!("refresh-{}", server.issued));
    if !is_refresh && !asked.contains_key("code_verifier") {
        return (
            StatusCode::BAD_REQUEST,
            Json(json!({ "error": "invalid_grant" })),
        )
            .into_response();
    }
    server.issued += 1;
    server.is_expired = false;
    let [access, refresh] = ["access", "refresh"].map(|kind| format!("{kind}-{}", server.issued));
    Json(json!({ "access_token": access, "refresh_token": refresh, "token_type": "Bearer" }))
        .into_response()
}

async fn answer(
    State(server): State<Shared>,
    headers: HeaderMap,
    Json(asked): Json<Value>,
) -> Response {
    let server = server.lock().unwrap();
    let wanted = format!("Bearer access-{}", server.issued);
    if server.is_expired
        || headers
            .get("authorization")
            .is_none_or(|sent| *sent != wanted)
    {
        let metadata = format!("{}/.well-known/oauth-protected-resource/mcp", server.origin);
        let challenge = [(
            "www-authenticate",
            format!("Bearer resource_metadata=\"{metadata}\""),
        )];
        return (StatusCode::UNAUTHORIZED, challenge).into_response();
    }
    let (field, content) = match asked["method"].as_str().unwrap() {
        _ if asked["id"].is_null() => return StatusCode::ACCEPTED.into_response(),
        "initialize" => (
            "result",
            json!({
                "protocolVersion": "2025-06-18",
                "capabilities": { "tools": {} },
                "serverInfo": { "name": "tickets", "version": "1" },
            }),
        ),
        "tools/list" => (
            "result",
            json!({ "tools": [{ "name": "mine", "inputSchema": {} }] }),
        ),
        "tools/call" => (
            "result",
            json!({ "content": [{ "type": "text", "text": "None open" }] }),
        ),
        _ => ("error", json!({ "code": -32601, "message": "unknown" })),
    };
    Json(json!({ "jsonrpc": "2.0", "id": asked["id"], field: content })).into_response()
}
