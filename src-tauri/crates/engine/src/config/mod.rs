//! `config.toml`. A key that is not known is an error, never ignored.

mod edit;
mod merge;
mod sections;

pub(crate) use edit::{Editor, money_value, price_value};
pub(crate) use sections::{
    HistorySettings, LoopGuardSettings, Network, PluginSettings, Preset, Search, Telemetry,
};

use crate::{Home, files};
use paddock_core::money::{Price, Tariff};
use paddock_core::sandbox::Place;
use paddock_core::{Code, Money, Problem, Result, user_file};
use paddock_models::{Api, Aws};
use paddock_plugins::mcp::McpSettings;
use paddock_plugins::{HookSettings, Injection, OffloadSettings, SkillSettings, SteeringSettings};
use paddock_sandbox::docker::{DEFAULT_IMAGE, Limits};
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

const DEFAULT_OUTPUT_TOKENS: u32 = 16_384;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Config {
    pub model: Option<String>,
    pub models: BTreeMap<String, ModelConfig>,
    pub budget: Budget,
    pub sandbox: Sandbox,
    pub policy: Policy,
    pub approval: Approval,
    pub slack: Option<SlackConfig>,
    pub network: Network,
    pub search: Option<Search>,
    pub hooks: HookSettings,
    pub steering: SteeringSettings,
    pub inject: Vec<Injection>,
    pub offload: OffloadSettings,
    pub skills: SkillSettings,
    pub loop_guard: LoopGuardSettings,
    pub plugins: PluginSettings,
    pub mcp: BTreeMap<String, McpSettings>,
    pub history: HistorySettings,
    pub telemetry: Option<Telemetry>,
    pub presets: BTreeMap<String, Preset>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ModelConfig {
    pub api: Api,
    pub model: String,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub max_output_tokens: Option<NonZeroU32>,
    pub context_window: Option<NonZeroU32>,
    pub price: Option<Price>,
    pub idle_timeout_seconds: Option<NonZeroU32>,
    pub region: Option<String>,
    pub aws_profile: Option<String>,
    pub api_version: Option<String>,
    pub output_cap_field: Option<String>,
    #[serde(default)]
    pub extra_body: Map<String, Value>,
}

impl ModelConfig {
    pub fn base_url(&self) -> String {
        self.base_url
            .clone()
            .unwrap_or_else(|| self.api.default_base_url(&self.aws()))
    }

    pub fn aws(&self) -> Aws {
        Aws {
            region: self.region.clone(),
            profile: self.aws_profile.clone(),
        }
    }

    pub fn context_window(&self) -> Option<u64> {
        self.context_window
            .map(|window| window.get().into())
            .or_else(|| paddock_models::prices::context_window(&self.model))
    }

    pub fn tariff(&self) -> Option<Tariff> {
        self.price
            .map(Tariff::from)
            .or_else(|| paddock_models::prices::bundled(&self.model))
    }

    /// Anthropic's budget for reasoning, as its own API or Bedrock takes it.
    pub fn thinking_tokens(&self) -> u64 {
        let on_bedrock = || {
            self.extra_body
                .get("additionalModelRequestFields")?
                .get("thinking")
        };
        self.extra_body
            .get("thinking")
            .or_else(on_bedrock)
            .and_then(|thinking| thinking.get("budget_tokens")?.as_u64())
            .unwrap_or(0)
    }

    /// Unless it is set, a reply may take a quarter of a small context.
    pub fn output_cap(&self) -> u64 {
        let usual = self
            .context_window
            .map_or(u32::MAX, |window| window.get().div_ceil(4))
            .min(DEFAULT_OUTPUT_TOKENS);
        self.max_output_tokens.map_or(usual, NonZeroU32::get).into()
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budget {
    pub run_usd: Money,
    pub day_usd: Option<Money>,
    pub month_usd: Option<Money>,
    pub max_steps: NonZeroU32,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            run_usd: Money::dollars(1),
            day_usd: None,
            month_usd: None,
            max_steps: NonZeroU32::MIN.saturating_add(199),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sandbox {
    kind: SandboxKind,
    container: String,
    host: String,
    in_place: Option<String>,
    /// In place of `~/.ssh/config`.
    pub ssh_config: Option<String>,
    pub image: String,
    pub docker_host: Option<String>,
    pub memory_mb: NonZeroU32,
    pub cpus: f64,
    pub processes: NonZeroU32,
    pub keep_days: NonZeroU32,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SandboxKind {
    #[default]
    Docker,
    Virtual,
    Attach,
    Ssh,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self {
            kind: SandboxKind::default(),
            container: String::new(),
            host: String::new(),
            in_place: None,
            ssh_config: None,
            image: DEFAULT_IMAGE.into(),
            docker_host: None,
            memory_mb: NonZeroU32::MIN.saturating_add(4095),
            cpus: 4.0,
            processes: NonZeroU32::MIN.saturating_add(1023),
            keep_days: NonZeroU32::MIN.saturating_add(29),
        }
    }
}

impl Sandbox {
    pub fn place(&self) -> Place {
        let in_place = self.in_place.clone();
        match self.kind {
            SandboxKind::Docker => Place::Docker,
            SandboxKind::Virtual => Place::Virtual,
            SandboxKind::Attach => Place::Attach {
                container: self.container.clone(),
                in_place,
            },
            SandboxKind::Ssh => Place::Ssh {
                host: self.host.clone(),
                in_place,
            },
        }
    }

    pub fn limits(&self) -> Limits {
        Limits {
            memory_mb: self.memory_mb.get(),
            cpus: self.cpus,
            processes: self.processes.get(),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Policy {
    pub default: String,
    principal: Option<Principal>,
    /// A file of entities in Cedar's JSON form.
    pub entities: Option<String>,
}

/// The id is fixed, or else it is the value of a key in the run's context.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Principal {
    #[serde(rename = "type")]
    type_name: String,
    id: Option<String>,
    context_key: Option<String>,
}

impl Policy {
    /// `None` if a principal is configured and cannot be resolved.
    pub fn principal(&self, context: &Map<String, Value>) -> Option<String> {
        let Some(principal) = &self.principal else {
            return Some(paddock_policy::Judge::ANONYMOUS.into());
        };
        let from_context = || match context.get(principal.context_key.as_ref()?)? {
            Value::String(text) => Some(text.clone()),
            other => other.as_i64().map(|number| number.to_string()),
        };
        paddock_policy::principal(
            &principal.type_name,
            &principal
                .id
                .clone()
                .or_else(from_context)
                .filter(|id| !id.is_empty())?,
        )
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            default: paddock_policy::DEFAULT_PRESET.into(),
            principal: None,
            entities: None,
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Approval {
    pub allowed_tools: Option<Vec<String>>,
    pub timeout_seconds: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SlackConfig {
    pub channel: String,
    /// The member ids of those who may answer.
    pub approvers: Vec<String>,
    pub app_token_env: Option<String>,
    pub bot_token_env: Option<String>,
    #[serde(default = "slack_api")]
    pub api_url: String,
}

fn slack_api() -> String {
    "https://slack.com/api".into()
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        let file = home.config_file();
        Self::parse(
            &files::read_text(&file, Code::Config)?.unwrap_or_default(),
            &file,
        )
    }

    fn parse(text: &str, file: &Path) -> Result<Self> {
        let wrong = |why: &str| user_file::fault(file, None, why);
        let config: Self = user_file::parse_toml(text, file)?;
        if let Some((number, fault)) = (1..)
            .zip(&config.hooks.rules)
            .find_map(|(number, rule)| Some((number, rule.fault()?)))
        {
            return Err(wrong(&format!("rule {number} under [hooks]: {fault}")));
        }
        if let Some((name, fault)) = config
            .mcp
            .iter()
            .find_map(|(name, server)| Some((name, server.fault(name)?)))
        {
            return Err(wrong(&format!("[mcp.{name}] {fault}")));
        }
        if config
            .inject
            .iter()
            .any(|injection| injection.text.is_none() && injection.file.is_none())
        {
            return Err(wrong("each [[inject]] needs a text or a file"));
        }
        if config.loop_guard.repeats == 1 {
            return Err(wrong(
                "repeats under [loop_guard] must be 2 or more, or 0 to switch it off",
            ));
        }
        if !(0.01..=1024.0).contains(&config.sandbox.cpus) {
            return Err(wrong("cpus under [sandbox] must be from 0.01 to 1024"));
        }
        if config
            .policy
            .principal
            .as_ref()
            .is_some_and(|principal| principal.id.is_some() == principal.context_key.is_some())
        {
            return Err(wrong(
                "principal under [policy] takes either id or context_key",
            ));
        }
        match config.sandbox.place() {
            Place::Attach { container, .. } if container.is_empty() => {
                return Err(wrong("kind = \"attach\" under [sandbox] needs a container"));
            }
            Place::Ssh { host, .. } if host.is_empty() => {
                return Err(wrong("kind = \"ssh\" under [sandbox] needs a host"));
            }
            Place::Docker | Place::Virtual if config.sandbox.in_place.is_some() => {
                return Err(wrong(
                    "in_place under [sandbox] goes with the kinds attach and ssh",
                ));
            }
            _ => {}
        }
        if config
            .slack
            .as_ref()
            .is_some_and(|slack| slack.approvers.is_empty())
        {
            return Err(wrong("approvers under [slack] must name someone"));
        }
        Ok(config)
    }

    /// The model of that name, or else the default, or else the only one.
    pub fn model(&self, name: Option<&str>) -> Result<(&str, &ModelConfig)> {
        let names = || {
            self.models
                .keys()
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let (message, remedy) = match (name.or(self.model.as_deref()), self.models.first_key_value()) {
            (_, None) => (
                "No model is connected.".into(),
                "Connect one in Settings, or add a [models.NAME] table with api and model to config.toml.".into(),
            ),
            (None, Some((name, only))) if self.models.len() == 1 => return Ok((name, only)),
            (None, _) => {
                ("No default model is chosen.".into(), format!("Set model in config.toml to one of: {}.", names()))
            }
            (Some(name), _) => match self.models.get_key_value(name) {
                Some((name, model)) => return Ok((name, model)),
                None => {
                    (format!("There is no model named \"{name}\"."), format!("The configured models are: {}.", names()))
                }
            },
        };
        Err(Problem::new(Code::Config, message).remedy(remedy))
    }
}
