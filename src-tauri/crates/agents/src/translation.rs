//! An agent's tools as Paddock's actions, so that one policy binds every agent.

use crate::{Protocol, event::HookEvent, patch};
use paddock_core::{prelude::*, text::plain_name, tool_kind::ToolKind};
use serde_json::Map;
use std::path::Path;

/// A tool that is one of Paddock's under another name.
struct Twin {
    names: &'static [&'static str],
    kind: ToolKind,
    /// The agent's name for each argument, and Paddock's. Policy sees no others.
    arguments: &'static [(&'static str, &'static str)],
}

const FILE: (&str, &str) = ("file_path", "path");
const PATH: (&str, &str) = ("path", "path");
const PATTERN: (&str, &str) = ("pattern", "pattern");
const COMMAND: (&str, &str) = ("command", "command");
const CONTENT: (&str, &str) = ("content", "content");
const IN_MILLISECONDS: (&str, &str) = ("timeout", "timeout");

/// Claude Code's. Codex shows its hooks some of these names too.
#[rustfmt::skip]
const COMMON: &[Twin] = &[
    twin(&["Bash", "Monitor"], ToolKind::Shell,
        &[COMMAND, IN_MILLISECONDS, ("run_in_background", "background")]),
    twin(&["Read"], ToolKind::Read, &[FILE, ("offset", "offset"), ("limit", "limit")]),
    twin(&["view_image"], ToolKind::Read, &[PATH]),
    twin(&["Write"], ToolKind::Write, &[FILE, CONTENT]),
    twin(&["NotebookEdit"], ToolKind::Edit,
        &[("notebook_path", "path"), ("new_source", "new_str")]),
    twin(&["Edit"], ToolKind::Edit,
        &[FILE, ("old_string", "old_str"), ("new_string", "new_str"),
          ("replace_all", "replace_all")]),
    twin(&["Glob"], ToolKind::Find, &[PATTERN, PATH]),
    twin(&["Grep"], ToolKind::Search, &[PATTERN, PATH, ("glob", "glob"), ("-i", "ignore_case")]),
    twin(&["WebFetch"], ToolKind::Fetch, &[("url", "url")]),
    twin(&["WebSearch"], ToolKind::WebSearch, &[("query", "query")]),
    twin(&["Skill"], ToolKind::Lookup, &[("skill", "skill_name")]),
];

const OF_STRANDS: &[Twin] = &[
    twin(&["sandbox_shell", "shell"], ToolKind::Shell, &[COMMAND]),
    twin(&["file_write"], ToolKind::Write, &[PATH, CONTENT]),
];

/// They touch nothing but the agent's own state. A helper's calls pass the hook like any others.
const INTERNAL: &str = "Agent Task ListAgents SendMessage ToolSearch TodoWrite TaskCreate TaskGet \
    TaskList TaskUpdate TaskOutput TaskStop AskUserQuestion EnterPlanMode ExitPlanMode \
    ReportFindings update_plan wait sleep spawn_agent wait_agent list_agents send_message \
    followup_task interrupt_agent request_user_input request_user_input_async \
    send_message_to_user_async";

const fn twin(
    names: &'static [&'static str],
    kind: ToolKind,
    arguments: &'static [(&'static str, &'static str)],
) -> Twin {
    Twin {
        names,
        kind,
        arguments,
    }
}

impl Protocol {
    /// A tool that is not known is never taken for harmless.
    pub(crate) fn kind_of(self, action: &str) -> ToolKind {
        if self != Self::Strands && INTERNAL.split(' ').any(|name| name == action) {
            return ToolKind::Internal;
        }
        ToolKind::of_released(action)
    }

    fn twin_of(self, tool: &str) -> Option<&'static Twin> {
        let twins = if self == Self::Strands {
            OF_STRANDS
        } else {
            COMMON
        };
        twins.iter().find(|twin| twin.names.contains(&tool))
    }

    /// The actions that a call amounts to, with their arguments. Empty if it cannot be read.
    pub(crate) fn actions(self, event: &HookEvent) -> Vec<(String, Value)> {
        let input = &event.tool_input;
        let mut actions = match self.twin_of(event.tool()) {
            Some(twin) => vec![(twin.kind.usual_tool().into(), twin.rename(input))],
            None if event.tool() == "apply_patch" && self != Self::Strands => {
                let text = input
                    .get("command")
                    .and_then(Value::as_str)
                    .unwrap_or_default();
                patch::calls(text)
                    .into_iter()
                    .map(|(kind, input)| (kind.usual_tool().into(), input))
                    .collect()
            }
            None if input.is_object() => vec![(plain_name(event.tool()), input.clone())],
            None => vec![(plain_name(event.tool()), json!({ "input": input }))],
        };
        for (action, input) in &mut actions {
            if self.kind_of(action).names_a_path() {
                start_path_at(event.cwd.as_deref().unwrap_or_default(), input);
            }
        }
        actions
    }

    /// The agent's own arguments, with what a person or a hook has changed.
    /// `None` if they cannot say that.
    pub(crate) fn with_changes(
        self,
        event: &HookEvent,
        before: &Value,
        after: &Value,
        folder: &str,
    ) -> Option<Value> {
        let Some(twin) = self.twin_of(event.tool()) else {
            return (event.tool() != "apply_patch" && event.tool_input.is_object())
                .then(|| after.clone());
        };
        let mut input = event.tool_input.as_object()?.clone();
        let names = before.as_object()?.keys().chain(after.as_object()?.keys());
        for own in names.filter(|name| before.get(name) != after.get(name)) {
            let &(theirs, _) = twin.arguments.iter().find(|(_, name)| name == own)?;
            let value = match after.get(own) {
                None => {
                    input.shift_remove(theirs);
                    continue;
                }
                Some(Value::String(path)) if own == PATH.1 => json!(Path::new(folder).join(path)),
                Some(seconds) if own == IN_MILLISECONDS.1 => {
                    json!(seconds.as_u64()?.checked_mul(1_000)?)
                }
                Some(value) => value.clone(),
            };
            input.insert(theirs.into(), value);
        }
        Some(input.into())
    }
}

impl Twin {
    fn rename(&self, input: &Value) -> Value {
        let mut renamed = Map::new();
        for &pair @ (theirs, own) in self.arguments {
            match input.get(theirs) {
                None | Some(Value::Null) => {}
                Some(millis) if pair == IN_MILLISECONDS => {
                    renamed.extend(
                        millis
                            .as_u64()
                            .map(|millis| (own.into(), millis.div_ceil(1_000).into())),
                    );
                }
                Some(value) => {
                    renamed.insert(own.into(), value.clone());
                }
            }
        }
        if matches!(self.kind, ToolKind::Find | ToolKind::Search) {
            renamed.entry(PATH.1).or_insert(".".into());
        }
        renamed.into()
    }
}

/// The agent may have changed its directory since the run began.
fn start_path_at(directory: &str, input: &mut Value) {
    if let Some(Value::String(path)) = input.get_mut("path")
        && !path.starts_with("~/")
    {
        *path = Path::new(directory).join(&path).display().to_string();
    }
}
