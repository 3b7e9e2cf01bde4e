//! `config.toml`. A key that is not known is an error, never ignored.

mod agents;
mod edit;
pub(crate) mod files;
mod folders;
mod guard_names;
mod home;
pub(crate) mod keys;
mod merge;
mod model;
mod registries;
mod run_settings;
pub(crate) mod secrets;
mod sections;

pub(crate) use agents::{AGENT_FOLDER, AgentConfig, INSTALL_IMAGE, SecretConfig};
pub(crate) use edit::ConfigFile;
pub use folders::FolderSettings;
pub(crate) use folders::{inside_folder, is_reserved};
pub use home::Home;
pub(crate) use model::ModelConfig;
use registries::Registries;
pub(crate) use run_settings::SlackConfig;
pub(crate) use sections::{
    HistorySettings, LoopGuardSettings, Network, PluginSettings, Preset, Search, Telemetry,
};

use paddock_core::{
    prelude::*,
    user_file::{fault, parse_toml, read_text},
};
use paddock_plugins::{
    HookSettings, Injection, Masker, OffloadSettings, SkillSettings, SteeringSettings,
    mcp::McpSettings,
};
use run_settings::{Approval, Budget, Policy, Sandbox};
use std::{collections::BTreeMap, path::Path};

/// For editors that check and complete `config.toml`. They read draft 7.
pub fn config_schema() -> Value {
    let generator = schemars::generate::SchemaSettings::draft07().into_generator();
    let mut schema = generator.into_root_schema_for::<Config>();
    schema.insert("title".into(), "Paddock's config.toml".into());
    schema.into()
}

/// The text without the white space around it, unless nothing is left.
pub(crate) fn filled(text: Option<&String>) -> Option<String> {
    let text = text?.trim();
    (!text.is_empty()).then(|| text.into())
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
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
    pub folders: BTreeMap<String, FolderSettings>,
    pub agents: BTreeMap<String, AgentConfig>,
    pub secrets: BTreeMap<String, SecretConfig>,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        let file = home.config_file();
        Self::parse(&read_text(&file, Code::Config)?.unwrap_or_default(), &file)
    }

    fn parse(text: &str, file: &Path) -> Result<Self> {
        let config: Self = parse_toml(text, file)?;
        match config.fault() {
            Some(why) => Err(fault(file, None, &why)),
            None => Ok(config),
        }
    }

    /// Why it cannot be used, although each key has a value of the right type.
    fn fault(&self) -> Option<String> {
        for (number, rule) in (1..).zip(&self.hooks.rules) {
            if let Some(why) = rule.fault() {
                return Some(format!("rule {number} under [hooks]: {why}"));
            }
        }
        for (name, server) in &self.mcp {
            if let Some(why) = server.fault(name) {
                return Some(format!("[mcp.{name}] {why}"));
            }
        }
        for (folder, settings) in &self.folders {
            if let Some(why) = settings.fault(folder) {
                return Some(format!("[folders.\"{folder}\"] {why}"));
            }
        }
        for (name, agent) in &self.agents {
            if let Some(why) = agent.fault(name) {
                return Some(format!("[agents.{name}] {why}"));
            }
        }
        for (name, secret) in &self.secrets {
            if let Some(why) = secret.fault(name) {
                return Some(format!("[secrets.{name}] {why}"));
            }
        }
        if let Some(why) = self.sandbox.fault() {
            return Some(format!("under [sandbox]: {why}"));
        }
        let is_empty = |injection: &Injection| injection.text.is_none() && injection.file.is_none();
        let why = if self.inject.iter().any(is_empty) {
            "each [[inject]] needs a text or a file"
        } else if self.loop_guard.repeats == 1 {
            "repeats under [loop_guard] must be 2 or more, or 0 to switch it off"
        } else if self.slack.iter().any(|slack| slack.approvers.is_empty()) {
            "approvers under [slack] must name someone"
        } else {
            self.policy.fault()?
        };
        Some(why.into())
    }

    /// For what leaves this computer. Likely secrets are always masked too, since what the model
    /// and the user wrote is stored as it is.
    pub fn export_masker(&self) -> Masker {
        let mut settings = self.hooks.clone();
        settings.mask_secrets = Some(true);
        Masker {
            keys: keys::to_be_masked(self, &[]),
            ..settings.masker()
        }
    }

    /// Those of the user's package managers.
    pub fn registries(&self, home: &Home) -> Vec<Registries> {
        match &home.user {
            Some(user) if !self.network.ignore_registries => user.registries().into(),
            _ => Vec::new(),
        }
    }

    /// The model of that name, or else the default, or else the only one.
    pub fn model(&self, name: Option<&str>) -> Result<(&str, &ModelConfig)> {
        let refuse = |why: &str, remedy: &str| Err(Problem::new(Code::Config, why).remedy(remedy));
        let names: Vec<_> = self.models.keys().map(String::as_str).collect();
        let listed = names.join(", ");
        let name = match (name.or(self.model.as_deref()), names.as_slice()) {
            (_, []) => {
                let remedy = "Connect one in Settings, or add a [models.NAME] table with api and \
                              model to config.toml.";
                return refuse("No model is connected.", remedy);
            }
            (Some(name), _) | (None, &[name]) => name,
            (None, _) => {
                let remedy = format!("Set model in config.toml to one of: {listed}.");
                return refuse("No default model is chosen.", &remedy);
            }
        };
        let Some((name, model)) = self.models.get_key_value(name) else {
            let remedy = format!("The configured models are: {listed}.");
            return refuse(&format!("There is no model named \"{name}\"."), &remedy);
        };
        Ok((name, model))
    }
}
