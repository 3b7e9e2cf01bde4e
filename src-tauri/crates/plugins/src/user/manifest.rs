//! `plugin.toml`, and the `hooks.json` of the common hook protocol.

use crate::rules::Pattern;
use paddock_core::user_file::{fault, parse_toml, read_text};
use paddock_core::{Code, Problem, Result};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::Path;

pub(super) const USUAL_HOOK_SECONDS: u32 = 30;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Manifest {
    pub description: String,
    pub init: Option<String>,
    pub hooks: Vec<Hook>,
    pub tools: Vec<ToolEntry>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hook {
    pub event: HookPoint,
    pub command: String,
    /// A regular expression for the whole of a tool's name.
    pub matcher: Option<Matcher>,
    pub timeout: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Matcher(pub Pattern);

impl TryFrom<String> for Matcher {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Pattern::try_from(if matches!(text.as_str(), "" | "*") {
            String::new()
        } else {
            format!("^(?:{text})$")
        })
        .map(Self)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum HookPoint {
    AgentInitialized,
    BeforeInvocation,
    AfterInvocation,
    BeforePrompt,
    MessageAdded,
    BeforeModelCall,
    AfterModelCall,
    BeforeToolCall,
    AfterToolCall,
    #[serde(rename = "PreToolUse")]
    PreToolUse,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ToolEntry {
    pub name: String,
    pub description: String,
    pub schema: Value,
    pub command: String,
    /// A text file of the plugin, which the command finds at `$PADDOCK_FILE`.
    pub file: Option<String>,
    pub timeout: Option<NonZeroU32>,
}

/// A settings file has other keys too, which are not Paddock's business.
#[derive(Deserialize)]
struct CommonSettings {
    hooks: BTreeMap<CommonEvent, Vec<CommonGroup>>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
enum CommonEvent {
    PreToolUse,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommonGroup {
    matcher: Option<Matcher>,
    hooks: Vec<CommonHook>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CommonHook {
    Command {
        command: String,
        timeout: Option<NonZeroU32>,
    },
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let (own, common) = (folder.join("plugin.toml"), folder.join("hooks.json"));
        let manifest: Option<Self> = read_text(&own, Code::Config)?
            .map(|text| parse_toml(&text, &own))
            .transpose()?;
        let settings = read_text(&common, Code::Config)?
            .map(|text| serde_json::from_str::<CommonSettings>(&text));
        let settings = settings
            .transpose()
            .map_err(|error| fault(&common, None, &error.to_string()))?;
        if manifest.is_none() && settings.is_none() {
            return Err(Problem::new(
                Code::Config,
                format!(
                    "{} has neither a plugin.toml nor a hooks.json.",
                    folder.display()
                ),
            ));
        }
        let mut manifest = manifest.unwrap_or_default();
        for CommonGroup { matcher, hooks } in settings
            .into_iter()
            .flat_map(|settings| settings.hooks.into_values().flatten())
        {
            let convert = |CommonHook::Command { command, timeout }| Hook {
                event: HookPoint::PreToolUse,
                command,
                matcher: matcher.clone(),
                timeout,
            };
            manifest.hooks.extend(hooks.into_iter().map(convert));
        }
        // A guard whose file was emptied by mistake must not pass for one that is ready.
        if manifest.init.is_none() && manifest.hooks.is_empty() && manifest.tools.is_empty() {
            return Err(fault(
                folder,
                None,
                "the plugin has no hook, tool or init command",
            ));
        }
        Ok(manifest)
    }
}

impl Hook {
    pub fn seconds(&self) -> u32 {
        self.timeout.map_or(USUAL_HOOK_SECONDS, NonZeroU32::get)
    }

    pub fn applies_to(&self, tool: &str, input: &Value, common_name: &str) -> bool {
        let names = [
            tool,
            paddock_core::tool::stands_for(tool, input).unwrap_or(tool),
            common_name,
        ];
        self.matcher
            .as_ref()
            .is_none_or(|Matcher(pattern)| names.iter().any(|name| pattern.0.is_match(name)))
    }

    pub fn event_name(&self) -> String {
        serde_json::json!(self.event)
            .as_str()
            .unwrap_or_default()
            .into()
    }
}
