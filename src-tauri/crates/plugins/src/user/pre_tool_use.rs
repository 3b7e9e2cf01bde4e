//! The common `PreToolUse` protocol, with its names for tools and arguments.

use super::command::Ran;
use paddock_core::{
    hooks::{BeforeToolCall, Flow},
    prelude::*,
    tool_kind::ToolKind,
};
use serde_json::Map;

const FILE: (&str, &str) = ("path", "file_path");
const OLD: (&str, &str) = ("old_str", "old_string");
const NEW: (&str, &str) = ("new_str", "new_string");

/// A call as a script of that protocol expects it.
pub(super) struct Translation<'a> {
    tool: &'a str,
    /// Paddock's name for an argument, and the protocol's.
    names: &'static [(&'static str, &'static str)],
    /// Scripts know the files by their paths in the user's folder.
    folder: &'a str,
    /// Other tools' arguments pass as they are.
    built_in: bool,
}

impl<'a> Translation<'a> {
    pub fn of(event: &BeforeToolCall<'a>) -> Self {
        let kind = event.call().stands_for().unwrap_or(event.kind);
        Self {
            tool: event
                .kind
                .hook_name()
                .or(kind.hook_name())
                .unwrap_or(event.tool),
            names: match kind {
                ToolKind::Read | ToolKind::Delete => &[FILE],
                ToolKind::Write => &[FILE, ("file_text", "content")],
                ToolKind::Edit => &[FILE, OLD, NEW],
                _ => &[],
            },
            folder: &event.run.summary.setup.workspace,
            built_in: kind.hook_name().is_some(),
        }
    }

    pub fn request(&self, event: &BeforeToolCall<'_>) -> Value {
        let mut input = Map::new();
        for (name, value) in event.input.as_object().into_iter().flatten() {
            let value = match (name.as_str(), value) {
                ("path", Value::String(path)) if self.built_in => format!("{}/{path}", self.folder)
                    .trim_end_matches("/.")
                    .into(),
                ("timeout", seconds) if self.built_in => {
                    json!(seconds.as_u64().map(|seconds| seconds * 1_000))
                }
                _ => value.clone(),
            };
            let renamed = self.names.iter().find(|(own, _)| own == name);
            let name = renamed.map_or(name.as_str(), |(_, theirs)| theirs);
            input.insert(name.to_owned(), value);
        }
        json!({
            "hook_event_name": "PreToolUse",
            "session_id": event.run.summary.id,
            "transcript_path": "",
            "cwd": self.folder,
            "permission_mode": "default",
            "tool_name": self.tool,
            "tool_input": input,
            "tool_use_id": event.call_id,
        })
    }

    /// "allow" leaves the call to policy, since a hook can only make the gate stricter.
    pub fn answer(&self, ran: Ran, event: &mut BeforeToolCall<'_>) -> Result<Flow> {
        if ran.status == Some(2) {
            return Ok(Flow::Cancel(ran.err));
        }
        let output = ran.output()?;
        if !output.starts_with('{') {
            return Ok(Flow::Continue);
        }
        let answer: Value = serde_json::from_str(&output).map_err(|error| {
            Problem::new(Code::Hook, format!("its answer is not valid JSON: {error}"))
        })?;
        let text = |places: &[&str]| {
            places
                .iter()
                .find_map(|place| answer.pointer(place)?.as_str())
                .unwrap_or_default()
                .to_owned()
        };
        let reason = text(&[
            "/hookSpecificOutput/permissionDecisionReason",
            "/reason",
            "/stopReason",
        ]);
        if answer.get("continue") == Some(&Value::Bool(false)) {
            return Ok(Flow::Abort(reason));
        }
        match text(&["/hookSpecificOutput/permissionDecision", "/decision"]).as_str() {
            "" | "allow" | "approve" => {}
            "ask" | "defer" => event.ask = Some(reason),
            _ => return Ok(Flow::Cancel(reason)),
        }
        if let Some(Value::Object(updated)) = answer.pointer("/hookSpecificOutput/updatedInput") {
            self.take_update(updated, &mut event.input);
        }
        Ok(Flow::Continue)
    }

    fn take_update(&self, updated: &Map<String, Value>, input: &mut Value) {
        let mut changes = Map::new();
        for (name, value) in updated {
            let name = self
                .names
                .iter()
                .find(|(own, theirs)| theirs == name && input.get(own).is_some())
                .map_or(name.as_str(), |(own, _)| own);
            let value = match (name, value) {
                ("path", Value::String(path)) if self.built_in => std::path::Path::new(path)
                    .strip_prefix(self.folder)
                    .map_or_else(|_| path.clone(), |inside| format!("./{}", inside.display()))
                    .into(),
                ("timeout", millis) if self.built_in => {
                    json!(millis.as_u64().map(|millis| millis.div_ceil(1_000)))
                }
                ("description", _) if self.built_in => continue,
                _ => value.clone(),
            };
            changes.insert(name.to_owned(), value);
        }
        match input {
            Value::Object(fields) if self.built_in => fields.extend(changes),
            _ => *input = Value::Object(changes),
        }
    }
}
