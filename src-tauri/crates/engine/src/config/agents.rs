//! The agents that Paddock can host, and the secrets that a sandbox may use without having them.

use super::{Config, ModelConfig, folders::is_variable_name, is_reserved, keys};
use paddock_agents::Protocol;
use paddock_core::prelude::*;
use paddock_sandbox::network::Secret;
use std::collections::{BTreeMap, BTreeSet};

/// Where a container has the agent's own files.
pub(crate) const AGENT_FOLDER: &str = "/opt/agent";
/// Has npm, and the Python that the relay needs.
pub(crate) const INSTALL_IMAGE: &str = "node:22-bookworm";

/// The name, whose hooks it has, its npm packages, and the line that starts it.
const BUILT_IN: [(&str, Protocol, &str, &str); 2] = [
    (
        "claude",
        Protocol::Claude,
        "@agentclientprotocol/claude-agent-acp@0.117.1",
        "/opt/agent/bin/node /opt/agent/bin/claude-agent-acp",
    ),
    // The adapter's own Codex is older, and does not know the newest models.
    (
        "codex",
        Protocol::Codex,
        "@agentclientprotocol/codex-acp@2.13.0 @openai/codex@0.177.3",
        "CODEX_PATH=/opt/agent/bin/codex /opt/agent/bin/node /opt/agent/bin/codex-acp",
    ),
];

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct AgentConfig {
    /// A shell line that speaks the Agent Client Protocol on its standard streams.
    pub command: Option<String>,
    pub hooks: Option<Protocol>,
    /// A folder of this computer that holds the agent.
    pub folder: Option<String>,
    /// A shell line that puts the agent into its working directory. It runs once.
    pub install: Option<String>,
    pub install_image: Option<String>,
    pub env: BTreeMap<String, String>,
}

impl AgentConfig {
    fn built_in(name: &str) -> Option<Self> {
        let (_, protocol, packages, command) =
            BUILT_IN.into_iter().find(|(own, ..)| *own == name)?;

        Some(Self {
            command: Some(command.into()),
            hooks: Some(protocol),
            // The run's own image may have no Node.js.
            install: Some(format!(
                r#"npm install --global --prefix . {packages} && cp "$(type -P node)" bin/"#
            )),
            ..Self::default()
        })
    }

    pub(super) fn fault(&self, name: &str) -> Option<String> {
        let has_command = self
            .command
            .as_ref()
            .is_some_and(|command| !command.trim().is_empty());
        if !has_command && (self.command.is_some() || Self::built_in(name).is_none()) {
            return Some("needs a command".into());
        }
        if self.hooks == Some(Protocol::Strands) {
            return Some("hooks must be claude or codex".into());
        }
        if self.folder.is_some() && self.install.is_some() {
            return Some("takes either folder or install".into());
        }
        self.env.keys().find_map(|name| variable_fault(name))
    }

    /// An agent speaks one provider's API, and the relay translates nothing.
    pub fn can_use(&self, model: &ModelConfig) -> bool {
        matches!(
            (self.hooks, model.api.provider()),
            (Some(Protocol::Claude) | None, "anthropic") | (Some(Protocol::Codex) | None, "openai")
        )
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SecretConfig {
    pub hosts: Vec<String>,
    /// Without it, the value is in the keyring.
    pub value_env: Option<String>,
}

impl SecretConfig {
    pub fn account(name: &str) -> String {
        format!("secret/{name}")
    }

    pub(super) fn fault(&self, name: &str) -> Option<String> {
        if self.hosts.is_empty() {
            return Some("hosts must name a host".into());
        }
        let is_host = |entry: &str| {
            let is_plain = entry
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c));
            is_plain && reqwest::Url::parse(&format!("https://{entry}")).is_ok()
        };
        match self.hosts.iter().find(|entry| !is_host(entry)) {
            Some(entry) => Some(format!(
                "{entry:?} is no host. Write it like api.example.com or example.com:8443"
            )),
            None => variable_fault(name),
        }
    }

    pub async fn read(&self, name: &str) -> Result<Secret> {
        let value = match &self.value_env {
            Some(variable) => keys::from_environment(variable)?,
            None => keys::stored(Self::account(name)).await?.ok_or_else(|| {
                Problem::new(
                    Code::Key,
                    format!("It has no value. Store one with: paddock secret {name}"),
                )
            })?,
        };
        let hosts = self.hosts.iter().map(|host| host.to_lowercase()).collect();
        Ok(Secret {
            name: name.into(),
            value,
            hosts,
        })
    }
}

fn variable_fault(name: &str) -> Option<String> {
    if !is_variable_name(name) {
        return Some(format!("{name:?} is no name for a variable"));
    }
    is_reserved(name).then(|| format!("Paddock sets {name} itself"))
}

impl Config {
    pub fn agent_names(&self) -> BTreeSet<&str> {
        let built_in = BUILT_IN.into_iter().map(|(name, ..)| name);
        built_in
            .chain(self.agents.keys().map(String::as_str))
            .collect()
    }

    /// What the file says of a built-in agent replaces only those keys.
    pub fn agent(&self, name: &str) -> Result<AgentConfig> {
        if !self.agent_names().contains(name) {
            let names = Vec::from_iter(self.agent_names()).join(", ");
            return Err(
                Problem::new(Code::Config, format!("There is no agent named {name:?}."))
                    .remedy(format!("The agents are: {names}.")),
            );
        }
        let own = self.agents.get(name).cloned().unwrap_or_default();
        let usual = AgentConfig::built_in(name).unwrap_or_default();
        Ok(AgentConfig {
            command: own.command.or(usual.command),
            hooks: own.hooks.or(usual.hooks),
            install: own.install.or(usual.install),
            ..own
        })
    }

    /// The chosen model, or else the default, or else the first that the agent can use.
    pub fn model_for(
        &self,
        agent: Option<&str>,
        chosen: Option<&str>,
    ) -> Result<(&str, &ModelConfig)> {
        let Some(name) = agent else {
            return self.model(chosen);
        };
        let agent = self.agent(name)?;
        let all = self
            .models
            .iter()
            .map(|(name, model)| (name.as_str(), model));
        let candidates: Vec<_> = match chosen {
            Some(_) => vec![self.model(chosen)?],
            None => self.model(None).into_iter().chain(all).collect(),
        };
        candidates
            .into_iter()
            .find(|(_, model)| agent.can_use(model))
            .ok_or_else(|| {
                let api = match agent.hooks {
                    Some(Protocol::Claude) => "Anthropic's API",
                    Some(_) => "OpenAI's Responses API",
                    None => "Anthropic's or OpenAI's API",
                };
                Problem::new(
                    Code::Config,
                    format!("The agent {name} needs a model with {api}."),
                )
                .remedy("Connect one in Settings, and choose it for the run.")
            })
    }
}
