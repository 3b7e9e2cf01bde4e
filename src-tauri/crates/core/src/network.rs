//! What leaves the sandbox: the question that a connection raises, and the rules for addresses.

use crate::prelude::*;
use std::net::SocketAddr;
use tokio::sync::oneshot;

/// The action that policy sees. It is not a tool.
pub const NETWORK_CONNECT: &str = "network_connect";

/// Something in the sandbox wants to reach a host.
pub struct ConnectRequest {
    pub host: String,
    pub port: u16,
    /// The error says why not.
    pub verdict: oneshot::Sender<Result<(), String>>,
}

/// Which addresses may be reached from this computer on an agent's behalf, and by what way.
#[async_trait]
pub trait AddressRules: Send + Sync {
    /// The error says why the host is refused.
    async fn route(&self, host: &str, port: u16, secure: bool) -> Result<Route, String>;

    /// The gate's verdict on a host holds for as long as this stays the same.
    async fn version(&self) -> String {
        String::new()
    }
}

#[derive(Clone, PartialEq)]
pub enum Route {
    /// These very addresses must be used. Resolving the name again could give others.
    Direct(Vec<SocketAddr>),
    /// Through the user's own HTTP proxy.
    Proxy {
        host: String,
        port: u16,
        authorization: Option<String>,
    },
}

/// Whether a URL's host is this computer, which no proxy should be asked for.
pub fn is_localhost(host: Option<&str>) -> bool {
    matches!(host, Some("localhost" | "127.0.0.1" | "[::1]"))
}
