//! The settings that a hosted agent is given. They are mounted read-only where an administrator
//! would put them, so that nothing in the project or the agent's home can overrule them.

use crate::{Protocol, event::EventName, settings_file::group};
use paddock_core::prelude::*;
use std::collections::BTreeMap;

/// What the agent has in place of a key.
const NO_KEY: &str = "paddock-adds-the-key";
const HOOK: &str = include_str!("hook.sh");

/// Where the agent finds its model.
pub struct ModelAccess<'a> {
    pub relay_port: u16,
    pub model: &'a str,
}

pub struct ManagedSettings {
    /// In the container.
    pub folder: &'static str,
    /// Each file's name and text.
    pub files: Vec<(&'static str, String)>,
}

impl ModelAccess<'_> {
    fn origin(&self) -> String {
        format!("http://127.0.0.1:{}", self.relay_port)
    }

    /// The vendors' SDKs read the first four.
    pub fn environment(&self, protocol: Option<Protocol>) -> BTreeMap<String, String> {
        let (origin, model) = (self.origin(), self.model);
        let for_openai = format!("{origin}/v1");
        let codex_model = json!({ "model": model }).to_string();
        let mut variables = vec![
            ("ANTHROPIC_BASE_URL", origin.as_str()),
            ("ANTHROPIC_AUTH_TOKEN", NO_KEY),
            ("OPENAI_BASE_URL", &for_openai),
            ("OPENAI_API_KEY", NO_KEY),
            ("PADDOCK_MODEL", model),
        ];
        match protocol {
            Some(Protocol::Claude) => variables.extend([
                ("ANTHROPIC_MODEL", model),
                ("ANTHROPIC_DEFAULT_OPUS_MODEL", model),
                ("ANTHROPIC_DEFAULT_SONNET_MODEL", model),
                ("ANTHROPIC_DEFAULT_HAIKU_MODEL", model),
                ("CLAUDE_CODE_SUBAGENT_MODEL", model),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ]),
            // Its own sandbox cannot start inside Paddock's.
            Some(Protocol::Codex) => variables.extend([
                ("INITIAL_AGENT_MODE", "agent-full-access"),
                ("MODEL_PROVIDER", "paddock"),
                ("CODEX_CONFIG", &codex_model),
            ]),
            _ => {}
        }
        variables
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }

    pub fn settings(&self, protocol: Protocol) -> Result<ManagedSettings> {
        use EventName::{PostToolUse, PostToolUseFailure, PreToolUse};
        let hooks = |folder: &str, events: &[EventName]| -> Value {
            // With -p, Bash reads no file that a variable names.
            let command = format!("/bin/bash -p {folder}/hook.sh {}", self.relay_port);
            events
                .iter()
                .map(|&event| (format!("{event:?}"), json!([group(event, &command)])))
                .collect()
        };
        let hook = ("hook.sh", HOOK.to_owned());
        if protocol == Protocol::Claude {
            let folder = "/etc/claude-code";
            let settings = json!({
                "allowManagedHooksOnly": true,
                "hooks": hooks(folder, &[PreToolUse, PostToolUse, PostToolUseFailure]),
                "env": self.environment(Some(protocol)),
                "skipWebFetchPreflight": true,
                // In its automatic mode it would pay a second model to judge what Paddock has.
            "permissions": { "defaultMode": "default", "deny": ["WebSearch"] },
            });
            return Ok(ManagedSettings {
                folder,
                files: vec![hook, ("managed-settings.json", settings.to_string())],
            });
        }

        let folder = "/etc/codex";
        let provider = json!({
            "paddock": {
                "name": "Paddock",
                "base_url": format!("{}/v1", self.origin()),
                "env_key": "OPENAI_API_KEY",
            },
        });
        let requirements = json!({
            "allow_managed_hooks_only": true,
            "allowed_web_search_modes": ["disabled"],
            "model_provider": "paddock",
            "model_providers": provider,
            // What is typed into a command with a terminal would pass no hook.
            "features": { "hooks": true, "plugins": false, "unified_exec_tty": false },
            "hooks": hooks(folder, &[PreToolUse, PostToolUse]),
        });
        let defaults = json!({
            "model": self.model,
            "check_for_update_on_startup": false,
            "analytics": { "enabled": false },
        });
        let as_toml = |value: &Value| {
            toml::to_string(value).explain(Code::Config, "Cannot write the agent's settings")
        };
        Ok(ManagedSettings {
            folder,
            files: vec![
                hook,
                ("requirements.toml", as_toml(&requirements)?),
                ("config.toml", as_toml(&defaults)?),
            ],
        })
    }
}
