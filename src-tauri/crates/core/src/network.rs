//! What leaves the sandbox: the question that a connection raises, and the rules for addresses.

use crate::prelude::*;
use std::net::SocketAddr;
use tokio::sync::oneshot;

/// The action that policy sees. It is not a tool.
pub const NETWORK_CONNECT: &str = "network_connect";

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    /// `None` unless it is a web address.
    pub fn of_url(text: &str) -> Option<Self> {
        let url = url::Url::parse(text).ok()?;
        let host = url.host_str()?;
        // A shell's variable is no name, and this computer is never reached through the relay.
        let is_name = host
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        if !matches!(url.scheme(), "http" | "https") || !is_name || is_localhost(Some(host)) {
            return None;
        }
        Some(Self {
            host: host.trim_end_matches('.').into(),
            port: url.port_or_known_default()?,
        })
    }

    /// Those of the web addresses in a command.
    pub fn named_in(command: &str) -> Vec<Self> {
        let words = command.split(|c: char| c.is_whitespace() || "\"'`;|&<>(),".contains(c));
        words
            .filter_map(|word| Self::of_url(word.get(word.find("http")?..)?))
            .collect()
    }
}

impl std::fmt::Display for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} port {}", self.host, self.port)
    }
}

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
