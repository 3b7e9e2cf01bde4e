//! Adding Paddock's hooks to an agent's settings, and taking them out. The rest of the file stays
//! as it is written.

use crate::{Protocol, event::EventName};
use jsonc_parser::{
    ParseOptions,
    cst::{CstArray, CstInputValue, CstNode, CstRootNode},
};
use paddock_core::prelude::*;
use std::path::{Path, PathBuf};

/// How long the agent lets the hook wait for a person.
pub const HOOK_SECONDS: u64 = 86_400;
const HOOKS: &str = "hooks";

/// The text of a settings file, and the keys in it that are there only for Paddock's hooks.
pub struct Edited {
    pub text: String,
    pub added_keys: Vec<String>,
}

impl Protocol {
    /// A project's file is one that is not shared, where the agent has such a one.
    /// `None` for an agent that has no settings.
    pub fn settings_file(self, project: Option<&Path>) -> Option<PathBuf> {
        let (folder, moved_by, of_user, of_project) = match self {
            Self::Claude => (
                ".claude",
                "CLAUDE_CONFIG_DIR",
                "settings.json",
                "settings.local.json",
            ),
            Self::Codex => (".codex", "CODEX_HOME", "hooks.json", "hooks.json"),
            Self::Strands => return None,
        };
        Some(
            match (
                project,
                std::env::var_os(moved_by).filter(|path| !path.is_empty()),
            ) {
                (Some(project), _) => project.join(folder).join(of_project),
                (None, Some(moved)) => Path::new(&moved).join(of_user),
                (None, None) => std::env::home_dir()?.join(folder).join(of_user),
            },
        )
    }

    fn events(self) -> Vec<EventName> {
        use EventName::*;
        let mut events = vec![UserPromptSubmit, PreToolUse, PostToolUse, Stop, SessionEnd];
        match self {
            Self::Claude => events.extend([PostToolUseFailure, SubagentStop, StopFailure]),
            _ => events.push(PostModelRequest),
        }
        events
    }

    /// Takes the place of hooks that an earlier connection has left.
    pub fn add_hooks(self, text: &str, command: &str) -> Result<Edited, String> {
        let root = parse(text)?;
        let mut added_keys = Vec::new();
        let settings = root
            .object_value_or_create()
            .ok_or("it does not hold an object")?;
        added_keys.extend(settings.get(HOOKS).is_none().then(|| HOOKS.into()));
        let hooks = settings
            .object_value_or_create(HOOKS)
            .ok_or("its hooks are not an object")?;
        for event in self.events() {
            let name = format!("{event:?}");
            added_keys.extend(hooks.get(&name).is_none().then(|| name.clone()));
            let groups = hooks
                .array_value_or_create(&name)
                .ok_or(format!("its {name} is not a list"))?;
            let group = group(event, command);
            if !groups
                .elements()
                .iter()
                .any(|old| old.to_serde_value().as_ref() == Some(&group))
            {
                self.remove_from(&groups);
                groups.append(as_input(group));
            }
        }
        Ok(Edited {
            text: root.to_string(),
            added_keys,
        })
    }

    /// Of `added_keys`, those go too that hold nothing else by now.
    pub fn remove_hooks(self, text: &str, added_keys: &[String]) -> Result<String, String> {
        let root = parse(text)?;
        let Some(settings) = root.object_value() else {
            return Ok(text.into());
        };
        let Some(hooks) = settings.object_value(HOOKS) else {
            return Ok(text.into());
        };
        for name in self.events().iter().map(|event| format!("{event:?}")) {
            let Some(groups) = hooks.array_value(&name) else {
                continue;
            };
            self.remove_from(&groups);
            if let Some(key) = hooks.get(&name)
                && groups.elements().is_empty()
                && added_keys.contains(&name)
            {
                key.remove();
            }
        }
        if let Some(key) = settings.get(HOOKS)
            && hooks.properties().is_empty()
            && added_keys.contains(&HOOKS.into())
        {
            key.remove();
        }
        Ok(root.to_string())
    }

    pub fn has_hooks(self, text: &str) -> bool {
        self.remove_hooks(text, &[])
            .is_ok_and(|without| without != text)
    }

    /// A hook that the user has put in the same group stays.
    fn remove_from(self, groups: &CstArray) {
        for group in groups.elements() {
            let Some(entries) = group.as_object().and_then(|group| group.array_value(HOOKS)) else {
                continue;
            };
            let (own, others): (Vec<_>, Vec<_>) = entries
                .elements()
                .into_iter()
                .partition(|entry| self.is_own(entry));
            if others.is_empty() && !own.is_empty() {
                group.remove();
            } else {
                own.into_iter().for_each(CstNode::remove);
            }
        }
    }

    /// The program may have moved since it was written.
    fn is_own(self, entry: &CstNode) -> bool {
        let entry = entry.to_serde_value().unwrap_or_default();
        let command = entry
            .get("command")
            .and_then(Value::as_str)
            .unwrap_or_default();
        let program = command
            .split_once(&format!(" hook {self}"))
            .map(|(program, _)| program.trim_end_matches(['\'', '"']));
        program.is_some_and(|program| program.trim_end_matches(".exe").ends_with("paddock"))
    }
}

/// Without `onFailure`, a hook that crashes or is missing would let the call through.
pub(crate) fn group(event: EventName, command: &str) -> Value {
    let more = match event {
        EventName::PreToolUse => json!({ "timeout": HOOK_SECONDS, "onFailure": "block" }),
        // A question about what the call has changed is asked here.
        EventName::PostToolUse | EventName::PostToolUseFailure => {
            json!({ "timeout": HOOK_SECONDS })
        }
        _ => Value::Null,
    };
    let entry = json!({ "type": "command", "command": command });
    json!({ HOOKS: [paddock_core::merged([entry, more])] })
}

fn parse(text: &str) -> Result<CstRootNode, String> {
    if let Some(excess) = paddock_core::json::excess(text) {
        return Err(format!("it is {excess}"));
    }
    // The agents take only strict JSON, and would pass over the whole file.
    if !text.trim().is_empty() {
        serde_json::from_str::<Value>(text)
            .map_err(|error| format!("it is not valid JSON: {error}"))?;
    }
    CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| error.to_string())
}

fn as_input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(as_input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .into_iter()
                .map(|(name, field)| (name, as_input(field)))
                .collect(),
        ),
    }
}
