//! `plugin.toml`, and the `hooks.json` of the common hook protocol.

use crate::{
    folders::{entries, name_of},
    rules::Pattern,
};
use paddock_core::{
    prelude::*,
    tool_name::{CallView, fits, nearest},
    user_file::{broken_link, fault, parse_toml, read_text},
};
use std::{
    num::NonZeroU32,
    path::{Path, PathBuf},
};

const USUAL_HOOK_SECONDS: u32 = 30;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Manifest {
    pub description: String,
    pub init: Option<String>,
    pub hooks: Vec<Hook>,
    pub tools: Vec<ToolEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hook {
    pub event: HookPoint,
    pub command: String,
    /// A regular expression for the whole of a tool's name.
    pub matcher: Option<Matcher>,
    pub timeout: Option<NonZeroU32>,
    /// With these, the command is a program that is started without a shell.
    #[serde(skip)]
    pub args: Option<Vec<String>>,
}

#[derive(Clone, Deserialize)]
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
    /// In the common protocol, plain words are a list of names, and anything else may match a
    /// part of a name.
    fn widened(self) -> Self {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-, |".contains(c);
        let wider = if self.written.chars().all(is_plain) && !self.written.is_empty() {
            let names: Vec<_> = self.written.split([',', '|']).map(str::trim).collect();
            format!("^(?:{})$", names.join("|"))
        } else {
            self.written.clone()
        };
        Self {
            pattern: wider.try_into().unwrap_or(self.pattern),
            ..self
        }
    }

    /// `write_*` means what it means in every other guard, and not a run of underscores.
    pub fn fits(&self, name: &str) -> bool {
        self.pattern.0.is_match(name) || self.written.split('|').any(|part| fits(part, name))
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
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

#[derive(Deserialize)]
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
        args: Option<Vec<String>>,
        timeout: Option<NonZeroU32>,
    },
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        if folder.is_symlink() && !folder.exists() {
            return Err(broken_link(folder, Code::Config));
        }
        if let Some(unread) = unread_file(folder) {
            let why = "it is not loaded. \
                Hooks are read from plugin.toml and hooks.json, \
                in a plugin's own folder under plugins";
            return Err(fault(&unread, None, why));
        }
        let own = folder.join("plugin.toml");
        let common = folder.join("hooks.json");
        let mut found: Option<Self> = None;
        if let Some(text) = read_text(&own, Code::Config)? {
            found = Some(parse_toml(&text, &own)?);
        }
        if let Some(text) = read_text(&common, Code::Config)? {
            let settings = serde_json::from_str(&text)
                .map_err(|error| fault(&common, None, &error.to_string()))?;
            found.get_or_insert_default().add_hooks(settings);
        }
        let Some(manifest) = found else {
            let why = format!(
                "{} has neither a plugin.toml nor a hooks.json.",
                folder.display()
            );
            return Err(Problem::new(Code::Config, why));
        };
        // A guard whose file was emptied by mistake must not pass for one that is ready.
        if manifest.init.is_none() && manifest.hooks.is_empty() && manifest.tools.is_empty() {
            let why = "the plugin has no hook, tool or init command";
            return Err(fault(folder, None, why));
        }
        if manifest.hooks.iter().any(Hook::has_idle_matcher) {
            let why = "only a hook on tool calls takes a matcher";
            return Err(fault(&own, None, why));
        }
        Ok(manifest)
    }

    fn add_hooks(&mut self, settings: CommonSettings) {
        for group in settings.hooks.pre_tool_use {
            for CommonHook::Command {
                command,
                args,
                timeout,
            } in group.hooks
            {
                self.hooks.push(Hook {
                    event: HookPoint::PreToolUse,
                    command,
                    args,
                    matcher: group.matcher.clone().map(Matcher::widened),
                    timeout,
                });
            }
        }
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
    for entry in entries(folder) {
        let name = name_of(&entry);
        if looks_like_a_manifest(&name) && name != "plugin.toml" && name != "hooks.json" {
            return Some(folder.join(name));
        }
    }
    Some(folder.join("hooks/hooks.json")).filter(|nested| nested.exists())
}

impl Hook {
    fn has_idle_matcher(&self) -> bool {
        use HookPoint::{AfterToolCall, BeforeToolCall, PreToolUse};
        self.matcher.is_some() && !matches!(self.event, BeforeToolCall | AfterToolCall | PreToolUse)
    }

    pub fn seconds(&self) -> u32 {
        self.timeout.map_or(USUAL_HOOK_SECONDS, NonZeroU32::get)
    }

    pub fn applies_to(&self, call: CallView<'_>) -> bool {
        self.matcher
            .as_ref()
            .is_none_or(|matcher| call.names().any(|name| matcher.fits(name)))
    }

    pub fn event_name(&self) -> String {
        json!(self.event).as_str().unwrap_or_default().into()
    }
}
