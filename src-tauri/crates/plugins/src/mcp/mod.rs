//! An MCP server as a plugin. It is connected for one invocation, and its tools cross the gate like any other.

mod tool;

use paddock_core::hooks::{AfterInvocation, Flow, HookProvider, Plugin};
use paddock_core::prelude::*;
use paddock_core::problem::root_cause;
use paddock_core::state::RunState;
use paddock_core::text::{first_line, visible};
use paddock_core::tool::Tool;
use rmcp::model::ProtocolVersion;
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Mutex;
use tokio::io::AsyncReadExt;
use tool::McpTool;

const START_TIME: Duration = Duration::from_secs(90);
const LAST_WORDS_TIME: Duration = Duration::from_millis(300);
const USUAL_CALL_SECONDS: u32 = 300;
const MAX_PAGES: usize = 50;
/// A server gets these of Paddock's variables and no others, which may hold keys.
const INHERITED: [&str; 14] = [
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
];

/// Either a `command` or a `url`. In `env` and `headers`, `${NAME}` is an environment variable and `${keyring}` a stored value.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct McpSettings {
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub url: Option<String>,
    pub headers: BTreeMap<String, String>,
    /// For one call.
    pub timeout_seconds: Option<NonZeroU32>,
    pub disabled: bool,
}

impl McpSettings {
    pub fn fault(&self, name: &str) -> Option<&'static str> {
        Some(match (&self.command, &self.url) {
            _ if !(1..=32).contains(&name.len())
                || name.contains("__")
                || !name.chars().all(crate::schema::is_name_character) =>
            {
                "needs a name of up to 32 letters, digits, - and single _"
            }
            (Some(_), None) if self.headers.is_empty() => return None,
            (None, Some(_)) if self.args.is_empty() && self.env.is_empty() => return None,
            _ => "takes either a command, with args and env, or a url, with headers",
        })
    }
}

type Client = RunningService<RoleClient, ()>;

pub struct McpServer {
    name: String,
    /// With its secrets filled in.
    settings: McpSettings,
    /// Where a command starts.
    folder: PathBuf,
    client: Mutex<Option<Client>>,
    tools: Mutex<Vec<Arc<dyn Tool>>>,
}

impl McpServer {
    pub fn new(name: String, settings: McpSettings, folder: PathBuf) -> Self {
        Self {
            name,
            settings,
            folder,
            client: Mutex::default(),
            tools: Mutex::default(),
        }
    }

    pub async fn disconnect(&self) {
        let client = lock(&self.client).take();
        if let Some(client) = client {
            let _ = tokio::time::timeout(Duration::from_secs(5), client.cancel()).await;
        }
    }

    async fn connect(&self) -> Result<(), String> {
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: None,
        };
        let client = match &self.settings.url {
            Some(url) => {
                ().serve_with_lifecycle(self.over_http(url)?, lifecycle)
                    .await
                    .map_err(|error| root_cause(&error))?
            }
            None => self.over_stdio(lifecycle).await?,
        };
        let listed = client
            .list_all_tools_with_max_pages(MAX_PAGES)
            .await
            .map_err(|error| root_cause(&error))?
            .items;
        let timeout = Duration::from_secs(
            self.settings
                .timeout_seconds
                .map_or(USUAL_CALL_SECONDS, Into::into)
                .into(),
        );
        let tools = listed.into_iter().map(|tool| {
            Ok(Arc::new(McpTool::new(
                &self.name,
                &tool,
                client.peer().clone(),
                timeout,
            )?) as Arc<dyn Tool>)
        });
        *lock(&self.tools) = tools.collect::<Result<_, String>>()?;
        *lock(&self.client) = Some(client);
        Ok(())
    }

    fn over_http(
        &self,
        url: &str,
    ) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
        let mut config = StreamableHttpClientTransportConfig::with_uri(url.trim());
        // Or a call whose session has expired would be sent a second time.
        config.reinit_on_expired_session = false;
        let headers = reqwest::header::HeaderMap::try_from(
            &self
                .settings
                .headers
                .clone()
                .into_iter()
                .collect::<std::collections::HashMap<_, _>>(),
        );
        let headers = headers.map_err(|_| "a header holds characters that cannot be sent")?;
        let host = reqwest::Url::parse(url.trim())
            .map_err(|_| "its url is not a web address")?
            .host_str()
            .map(str::to_owned);
        let client = reqwest::Client::builder()
            .default_headers(headers)
            .redirect(reqwest::redirect::Policy::none());
        let client = if paddock_core::network::is_localhost(host.as_deref()) {
            client.no_proxy()
        } else {
            client
        };
        Ok(StreamableHttpClientTransport::with_client(
            client.build().map_err(|error| root_cause(&error))?,
            config,
        ))
    }

    async fn over_stdio(&self, lifecycle: ClientLifecycleMode) -> Result<Client, String> {
        let program = paddock_core::user_file::expand_home(
            self.settings.command.as_deref().unwrap_or_default(),
        );
        let mut command = tokio::process::Command::new(&program);
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command
            .args(&self.settings.args)
            .current_dir(&self.folder)
            .env_clear()
            .envs(inherited)
            .envs(&self.settings.env);
        let started = TokioChildProcess::builder(command)
            .stderr(Stdio::piped())
            .process_tree_cleanup(true)
            .spawn();
        let (transport, errors) =
            started.map_err(|error| format!("{}: {}", program.display(), root_cause(&error)))?;
        let last_words = tokio::spawn(async move {
            let mut errors = errors?;
            let mut tail = Vec::new();
            while errors
                .read_buf(&mut tail)
                .await
                .is_ok_and(|length| length > 0)
            {
                tail.drain(..tail.len().saturating_sub(2_000));
            }
            String::from_utf8_lossy(&tail)
                .trim()
                .lines()
                .next_back()
                .map(str::to_owned)
        });
        match ().serve_with_lifecycle(transport, lifecycle).await {
            Ok(client) => Ok(client),
            Err(error) => Err(tokio::time::timeout(LAST_WORDS_TIME, last_words)
                .await
                .ok()
                .and_then(|said| said.ok()?)
                .unwrap_or_else(|| root_cause(&error))),
        }
    }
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

    async fn init(&self, _run: &RunState) -> Result<()> {
        if lock(&self.client).is_some() {
            return Ok(());
        }
        let connected = tokio::time::timeout(START_TIME, self.connect())
            .await
            .unwrap_or_else(|_| Err("it did not answer in 90 s".into()));
        connected.map_err(|mut why| {
            let secrets = self
                .settings
                .env
                .values()
                .chain(self.settings.headers.values())
                .filter(|value| value.len() >= 8);
            secrets.for_each(|secret| why = why.replace(secret, "[masked]"));
            Problem::new(
                Code::Hook,
                format!(
                    "The MCP server {} did not start: {}",
                    self.name,
                    visible(&first_line(&why, 400))
                ),
            )
            .remedy("Check its settings, or switch it off under Plugins.")
        })
    }
}
