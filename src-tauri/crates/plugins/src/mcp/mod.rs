//! An MCP server as a plugin.
//! It is connected for one invocation, and its tools cross the gate like any other.

mod sign_in;
mod tool;

use rmcp::transport::auth::AuthClient;
pub use sign_in::{SignIn, TokenStore};

use paddock_core::{
    hooks::{AfterInvocation, Flow, HookProvider, Plugin, PluginContext},
    prelude::*,
    problem::root_cause,
    state::RunState,
    text::{first_line, is_name, visible},
    tool::Tool,
    user_file::expand_home,
};
use reqwest::header::HeaderMap;
use rmcp::{
    model::{PaginatedRequestParams, ProtocolVersion},
    service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService},
    transport::{
        StreamableHttpClientTransport, TokioChildProcess,
        streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use std::{
    collections::{BTreeMap, HashMap, HashSet},
    num::NonZeroU32,
    path::PathBuf,
    process::Stdio,
    sync::Mutex,
};
use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, Command},
    time::timeout,
};
use tool::McpTool;

const START_TIME: Duration = Duration::from_secs(90);
const LAST_WORDS_TIME: Duration = Duration::from_millis(300);
const USUAL_CALL_SECONDS: u32 = 300;
const MAX_PAGES: usize = 50;
/// A server gets these of Paddock's variables and no others, which may hold keys.
const INHERITED: &[&str] = &[
    "PATH",
    "HOME",
    "USER",
    "LOGNAME",
    "SHELL",
    "LANG",
    "TMPDIR",
    "TEMP",
    "APPDATA",
    "LOCALAPPDATA",
    "USERPROFILE",
    "SYSTEMROOT",
    "PATHEXT",
    "XDG_RUNTIME_DIR",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
];

/// Either a `command` or a `url`.
/// In `env` and `headers`, `${NAME}` is an environment variable and `${keyring}` a stored value.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct McpSettings {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Where the command starts, if not in the configuration folder.
    #[ts(optional)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// For one call.
    pub timeout_seconds: Option<NonZeroU32>,
    pub disabled: bool,
}

impl McpSettings {
    pub fn fault(&self, name: &str) -> Option<&'static str> {
        if !is_name(name, 32) || name.contains("__") {
            return Some("needs a name of up to 32 letters, digits, - and single _");
        }
        match (&self.command, &self.url) {
            (Some(_), None) if self.headers.is_empty() => None,
            (None, Some(_))
                if self.args.is_empty() && self.env.is_empty() && self.cwd.is_none() =>
            {
                None
            }
            _ => Some("takes either a command, with args and env, or a url, with headers"),
        }
    }
}

type Client = RunningService<RoleClient, ()>;

enum StartFailure {
    SignedOut,
    Other(String),
}

impl From<String> for StartFailure {
    fn from(why: String) -> Self {
        Self::Other(why)
    }
}

pub struct McpServer {
    name: String,
    /// With its secrets filled in.
    settings: McpSettings,
    secrets: Vec<String>,
    /// Where a command starts.
    folder: PathBuf,
    tokens: Arc<dyn TokenStore>,
    client: Mutex<Option<Client>>,
    tools: Mutex<Vec<Arc<dyn Tool>>>,
    /// Why each tool that could not be offered was left out.
    left_out: Mutex<Vec<String>>,
}

impl McpServer {
    pub fn new(
        name: String,
        settings: McpSettings,
        secrets: Vec<String>,
        folder: PathBuf,
        tokens: Arc<dyn TokenStore>,
    ) -> Self {
        Self {
            name,
            settings,
            secrets,
            folder,
            tokens,
            client: Mutex::default(),
            tools: Mutex::default(),
            left_out: Mutex::default(),
        }
    }

    pub async fn disconnect(&self) {
        let client = lock(&self.client).take();
        if let Some(client) = client {
            let _ = timeout(Duration::from_secs(5), client.cancel()).await;
        }
    }

    async fn connect(&self) -> Result<(), StartFailure> {
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: None,
        };
        let client = match &self.settings.url {
            Some(url) => self.over_http(url.trim(), lifecycle).await?,
            None => match self.over_stdio(lifecycle).await {
                Ok(client) => client,
                // An older server may exit on the probe for a newer protocol.
                Err(_) => self.over_stdio(ClientLifecycleMode::Initialize).await?,
            },
        };
        let listed = list_tools(&client).await?;
        let seconds = self
            .settings
            .timeout_seconds
            .map_or(USUAL_CALL_SECONDS, u32::from);
        let mut tools: Vec<Arc<dyn Tool>> = Vec::new();
        let mut left_out = Vec::new();
        for listed in listed {
            match McpTool::new(&self.name, &listed, client.peer().clone(), seconds) {
                Ok(tool) => tools.push(Arc::new(tool)),
                Err(why) => left_out.push(why),
            }
        }
        *lock(&self.left_out) = left_out;
        *lock(&self.tools) = tools;
        *lock(&self.client) = Some(client);
        Ok(())
    }

    async fn over_http(
        &self,
        url: &str,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Client, StartFailure> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(url);
        // A call is sent again only if the server answered it with 404, and so did not run it.
        config.reinit_on_expired_session = true;
        let headers: HashMap<_, _> = self.settings.headers.clone().into_iter().collect();
        let headers = HeaderMap::try_from(&headers)
            .map_err(|_| "a header holds characters that cannot be sent".to_owned())?;
        let url =
            reqwest::Url::parse(url).map_err(|_| "its url is not a web address".to_owned())?;
        let mut http = reqwest::Client::builder()
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::custom(within_origin));
        if paddock_core::network::is_localhost(url.host_str()) {
            http = http.no_proxy();
        }
        let http = http.build().map_err(cause)?;

        // The keyring is opened only for a server that asks, since it may be locked.
        let transport = StreamableHttpClientTransport::with_client(http.clone(), config.clone());
        let has_own_key = self
            .settings
            .headers
            .keys()
            .any(|name| name.eq_ignore_ascii_case("authorization"));
        match ().serve_with_lifecycle(transport, lifecycle.clone()).await {
            Err(error) if error.is_authorization_required() && !has_own_key => {}
            served => return Ok(served.map_err(cause)?),
        }
        let mut manager = sign_in::manager(url.as_str(), self.tokens.clone())
            .await
            .map_err(cause)?;
        if !manager.initialize_from_store().await.map_err(cause)? {
            return Err(StartFailure::SignedOut);
        }
        let transport =
            StreamableHttpClientTransport::with_client(AuthClient::new(http, manager), config);
        match ().serve_with_lifecycle(transport, lifecycle).await {
            Err(error) if error.is_authorization_required() => Err(StartFailure::SignedOut),
            served => Ok(served.map_err(cause)?),
        }
    }

    async fn over_stdio(&self, lifecycle: ClientLifecycleMode) -> Result<Client, String> {
        let program = expand_home(self.settings.command.as_deref().unwrap_or_default());
        // Windows finds only an .exe by its bare name, and `npx` is `npx.cmd`.
        #[cfg(windows)]
        let program = which::which(&program).unwrap_or(program);
        let mut command = Command::new(&program);
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command
            .args(&self.settings.args)
            .current_dir(
                self.folder
                    .join(expand_home(self.settings.cwd.as_deref().unwrap_or("."))),
            )
            .env_clear()
            .envs(inherited)
            .envs(&self.settings.env);
        let (transport, errors) = TokioChildProcess::builder(command)
            .stderr(Stdio::piped())
            .process_tree_cleanup(true)
            .spawn()
            .map_err(|error| format!("{}: {}", program.display(), cause(error)))?;
        let last_words = tokio::spawn(last_line(errors));
        match ().serve_with_lifecycle(transport, lifecycle).await {
            Ok(client) => Ok(client),
            Err(error) => match timeout(LAST_WORDS_TIME, last_words).await {
                Ok(Ok(Some(said))) => Err(said),
                _ => Err(cause(error)),
            },
        }
    }
}

/// Another origin must not get the headers, which may hold a key.
fn within_origin(attempt: reqwest::redirect::Attempt<'_>) -> reqwest::redirect::Action {
    let earlier = attempt.previous();
    let stays = earlier
        .iter()
        .all(|url| url.origin() == attempt.url().origin());
    if stays && earlier.len() <= 3 {
        attempt.follow()
    } else {
        attempt.stop()
    }
}

/// Each tool once. Some servers end the list with an empty cursor, or with the last one again.
async fn list_tools(client: &Client) -> Result<Vec<rmcp::model::Tool>, String> {
    let mut tools = Vec::new();
    let mut names = HashSet::new();
    let mut cursors = HashSet::from([String::new()]);
    let mut cursor = None;
    while cursors.len() <= MAX_PAGES {
        let request = PaginatedRequestParams::default().with_cursor(cursor);
        let page = client.list_tools(Some(request)).await.map_err(cause)?;
        tools.extend(
            page.tools
                .into_iter()
                .filter(|tool| names.insert(tool.name.clone())),
        );
        cursor = page.next_cursor.filter(|next| cursors.insert(next.clone()));
        if cursor.is_none() {
            return Ok(tools);
        }
    }
    Err(format!("its list of tools has over {MAX_PAGES} pages"))
}

fn cause(error: impl std::error::Error) -> String {
    root_cause(&error)
}

async fn last_line(pipe: Option<ChildStderr>) -> Option<String> {
    let mut pipe = pipe?;
    let mut tail = Vec::new();
    while let Ok(1..) = pipe.read_buf(&mut tail).await {
        tail.drain(..tail.len().saturating_sub(2_000));
    }
    Some(String::from_utf8_lossy(&tail).trim().lines().last()?.into())
}

#[async_trait]
impl HookProvider for McpServer {
    fn name(&self) -> &str {
        &self.name
    }

    async fn after_invocation(&self, _event: &mut AfterInvocation<'_>) -> Result<Flow> {
        self.disconnect().await;
        Ok(Flow::Continue)
    }
}

#[async_trait]
impl Plugin for McpServer {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        lock(&self.tools).clone()
    }

    async fn instructions(&self, context: &PluginContext<'_>) -> String {
        for why in lock(&self.left_out).iter() {
            let why = visible(&first_line(why, 300));
            context.warn(format!(
                "A tool of the MCP server {} is left out: {why}",
                self.name
            ));
        }
        String::new()
    }

    async fn init(&self, _run: &RunState) -> Result<()> {
        if lock(&self.client).is_some() {
            return Ok(());
        }
        let mut why = match timeout(START_TIME, self.connect()).await {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(StartFailure::Other(why))) => why,
            Ok(Err(StartFailure::SignedOut)) => {
                let name = &self.name;
                let why = format!("The MCP server {name} wants you to sign in.");
                let remedy = format!("Sign in under Plugins, or with `paddock login {name}`.");
                return Err(Problem::new(Code::Key, why).remedy(remedy));
            }
            Err(_) => "it did not answer in 90 s".into(),
        };
        let McpSettings { env, headers, .. } = &self.settings;
        for secret in env.values().chain(headers.values()).chain(&self.secrets) {
            if secret.len() >= 8 {
                why = why.replace(secret, "[masked]");
            }
        }
        let why = visible(&first_line(&why, 400));
        let message = format!("The MCP server {} did not start: {why}", self.name);
        Err(Problem::new(Code::Hook, message)
            .remedy("Check its settings, or switch it off under Plugins."))
    }
}
