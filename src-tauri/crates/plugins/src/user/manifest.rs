//! `plugin.toml`, and the `hooks.json` of the common hook protocol.

use crate::rules::Pattern;
use paddock_core::prelude::*;
use paddock_core::user_file::{fault, parse_toml, read_text};

use paddock_core::tool_name::{CallView, nearest};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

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
pub(super) struct Matcher {
    pub written: String,
    pattern: Pattern,
}

impl TryFrom<String> for Matcher {
    type Error = String;

    fn try_from(written: String) -> Result<Self, String> {
        let whole = if matches!(written.as_str(), "" | "*") {
            String::new()
        } else {
            format!("^(?:{written})$")
        };
        Ok(Self {
            pattern: whole.try_into()?,
            written,
        })
    }
}

impl Matcher {
    /// `write_*` means what it means in every other guard, and not a run of underscores.
    pub fn fits(&self, name: &str) -> bool {
        self.pattern.0.is_match(name)
            || self
                .written
                .split('|')
                .any(|part| paddock_core::tool_name::fits(part, name))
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
    hooks: CommonEvents,
}

/// A struct, unlike a map, refuses a key that is given twice.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CommonEvents {
    #[serde(default, rename = "PreToolUse")]
    pre_tool_use: Vec<CommonGroup>,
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
        if let Some(unread) = unread_file(folder) {
            let why = "it is not loaded. Hooks are read from plugin.toml and hooks.json, in a plugin's own folder under plugins";
            return Err(fault(&unread, None, why));
        }
        let own = folder.join("plugin.toml");
        let common = folder.join("hooks.json");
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
            .flat_map(|settings| settings.hooks.pre_tool_use)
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

/// Whether someone who gave a file this name probably meant it to be read.
pub(super) fn looks_like_a_manifest(name: &str) -> bool {
    let name = name.trim_end_matches(".txt");
    nearest(name, ["plugin.toml", "hooks.json", "hooks.toml"])
        .is_some_and(|(_, distance)| distance <= 1)
}

/// A file of hooks that lies one folder off, or whose name is slightly wrong.
fn unread_file(folder: &Path) -> Option<PathBuf> {
    if folder.is_file() {
        return Some(folder.into());
    }
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names = files.map(|file| file.file_name().to_string_lossy().into_owned());
    let misnamed = names
        .find(|name| looks_like_a_manifest(name) && name != "plugin.toml" && name != "hooks.json");
    misnamed
        .map(|name| folder.join(name))
        .or(Some(folder.join("hooks/hooks.json")).filter(|nested| nested.exists()))
}

impl Hook {
    pub fn seconds(&self) -> u32 {
        self.timeout.map_or(USUAL_HOOK_SECONDS, NonZeroU32::get)
    }

    pub fn applies_to(&self, call: CallView<'_>) -> bool {
        self.matcher
            .as_ref()
            .is_none_or(|matcher| call.names().any(|name| matcher.fits(name)))
    }

    pub fn event_name(&self) -> String {
        serde_json::json!(self.event)
            .as_str()
            .unwrap_or_default()
            .into()
    }
}
