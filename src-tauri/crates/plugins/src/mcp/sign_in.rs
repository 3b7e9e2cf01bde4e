//! Signing in to a remote MCP server with OAuth, and keeping its tokens.

use paddock_core::{prelude::*, text::one_line};
use rmcp::transport::auth::{
    AuthError, AuthorizationManager, AuthorizationRequest, AuthorizationSession,
    CredentialRefreshGuard, CredentialStore, StoredCredentials,
};
use std::{fs::File, net::Ipv4Addr};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    task::JoinSet,
};

const BROWSER_TIME: Duration = Duration::from_secs(600);
const MAX_HEAD_BYTES: u64 = 64 << 10;

/// Where one server's tokens are kept.
#[async_trait]
pub trait TokenStore: Send + Sync {
    async fn load(&self) -> Result<Option<String>>;
    async fn save(&self, tokens: String) -> Result<()>;
    async fn clear(&self);
    /// A refresh token may be good for one use, so processes take turns.
    async fn lock(&self) -> Result<File>;
}

struct Tokens(Arc<dyn TokenStore>);

fn store_failed(error: impl std::fmt::Display) -> AuthError {
    AuthError::CredentialStoreError(error.to_string())
}

#[async_trait]
impl CredentialStore for Tokens {
    async fn load(&self) -> Result<Option<StoredCredentials>, AuthError> {
        let stored = self.0.load().await.map_err(store_failed)?;
        Ok(stored.and_then(|json| serde_json::from_str(&json).ok()))
    }

    async fn save(&self, credentials: StoredCredentials) -> Result<(), AuthError> {
        self.0
            .save(json!(credentials).to_string())
            .await
            .map_err(store_failed)
    }

    async fn clear(&self) -> Result<(), AuthError> {
        self.0.clear().await;
        Ok(())
    }

    async fn acquire_refresh_guard(&self) -> Result<Option<CredentialRefreshGuard>, AuthError> {
        let lock = self.0.lock().await.map_err(store_failed)?;
        Ok(Some(CredentialRefreshGuard::new(lock)))
    }
}

pub(super) async fn manager(
    url: &str,
    tokens: Arc<dyn TokenStore>,
) -> Result<AuthorizationManager, AuthError> {
    // A company's sign-in is often on its private network.
    let mut manager = AuthorizationManager::new_allowing_private_addresses(url).await?;
    manager.set_credential_store(Tokens(tokens));
    Ok(manager)
}

/// Waits on this computer for the browser to come back.
pub struct SignIn {
    server: String,
    session: AuthorizationSession,
    listener: TcpListener,
}

impl SignIn {
    pub async fn begin(server: &str, url: &str, tokens: Arc<dyn TokenStore>) -> Result<Self> {
        let no_port = "Cannot open a port for the browser's answer";
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .await
            .explain(Code::Key, no_port)?;
        let own = listener.local_addr().explain(Code::Key, no_port)?;
        let opening = async {
            let mut manager = manager(url, tokens).await?;
            manager.set_metadata(manager.resolve_metadata().await?.metadata);
            let request = AuthorizationRequest::new(format!("http://{own}/callback"))
                .with_client_name("Paddock");
            AuthorizationSession::new(manager, request)
                .await
                .map_err(|(_, error)| error)
        };
        let session = opening.await.map_err(|error| {
            failed(server, &error.to_string()).remedy(
                "If the server lets no new program register, give it a token in a header instead.",
            )
        })?;
        // The system would open any other kind of address with some other program.
        if !["https://", "http://"]
            .iter()
            .any(|start| session.get_authorization_url().starts_with(start))
        {
            return Err(failed(server, "its page is not a web address"));
        }
        Ok(Self {
            server: server.into(),
            session,
            listener,
        })
    }

    /// The page to open in a browser.
    pub fn address(&self) -> &str {
        self.session.get_authorization_url()
    }

    pub async fn finish(self) -> Result<()> {
        let back = tokio::time::timeout(BROWSER_TIME, self.callback())
            .await
            .ok()
            .flatten();
        let (mut browser, url) =
            back.ok_or_else(|| failed(&self.server, "the browser did not come back"))?;
        let refusal = url.query_pairs().find(|(name, _)| name == "error");
        let result = match refusal {
            Some((_, why)) => Err(failed(&self.server, &why)),
            None => self
                .session
                .handle_callback_url(url.as_str())
                .await
                .map(drop)
                .map_err(|error| failed(&self.server, &error.to_string())),
        };
        let text = match &result {
            Ok(()) => "Paddock is signed in. You can close this page.",
            Err(problem) => &problem.message,
        };
        let page =
            format!("HTTP/1.0 200 OK\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n{text}");
        let _ = browser.write_all(page.as_bytes()).await;
        result
    }

    /// Browsers also open connections that they never use, and ask for an icon.
    async fn callback(&self) -> Option<(TcpStream, reqwest::Url)> {
        let mut requests = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => {
                    requests.spawn(read_request(accepted.ok()?.0));
                }
                Some(read) = requests.join_next() => match read {
                    Ok(Some(request)) if request.1.path() == "/callback" => return Some(request),
                    _ => {}
                }
            }
        }
    }
}

async fn read_request(mut browser: TcpStream) -> Option<(TcpStream, reqwest::Url)> {
    let mut lines = BufReader::new((&mut browser).take(MAX_HEAD_BYTES)).lines();
    let first = lines.next_line().await.ok()??;
    while !lines.next_line().await.ok()??.is_empty() {}
    let url = format!("http://127.0.0.1{}", first.split(' ').nth(1)?);
    Some((browser, url.parse().ok()?))
}

fn failed(server: &str, why: &str) -> Problem {
    Problem::new(
        Code::Key,
        format!(
            "Cannot sign in to the MCP server {server}: {}.",
            one_line(why)
        ),
    )
}
