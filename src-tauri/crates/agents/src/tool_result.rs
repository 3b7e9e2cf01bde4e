//! A call's result as text, and a masked text in the result's place.

use crate::{
    Protocol,
    event::{EventName, HookEvent},
};
use paddock_core::{
    message::{Outcome, ToolOutput},
    prelude::*,
};

impl Protocol {
    pub fn output_of(self, event: &HookEvent) -> ToolOutput {
        let is_command = event.tool() == "Bash";
        let has_failed = event.name == EventName::PostToolUseFailure;
        let text = text_of(if has_failed {
            &event.error
        } else {
            &event.tool_response
        });
        let exit_code = match self {
            // The first line is the only place where the protocol has it.
            Self::Claude if is_command && has_failed => text
                .lines()
                .next()
                .and_then(|line| line.strip_prefix("Exit code ")?.parse().ok()),
            Self::Claude if is_command && ran_to_its_end(&event.tool_response) => Some(0),
            _ => None,
        };
        match exit_code {
            Some(code) => ToolOutput::done(text, "").exited(code),
            None if has_failed => ToolOutput::ended(Outcome::Failed, text),
            None if is_command => ToolOutput::done(text, "no status reported"),
            None => ToolOutput::done(text, ""),
        }
    }
}

/// Claude Code also calls it a success when a command goes on in the background, or when its
/// status is one that it has an explanation for.
fn ran_to_its_end(response: &Value) -> bool {
    response.get("interrupted") != Some(&Value::Bool(true))
        && ["backgroundTaskId", "returnCodeInterpretation"]
            .iter()
            .all(|name| response.get(name).is_none_or(Value::is_null))
}

fn text_of(response: &Value) -> String {
    let text = |pointer| response.pointer(pointer).and_then(Value::as_str);
    match (text(""), text("/stdout"), text("/file/content")) {
        (Some(whole), ..) | (.., Some(whole)) => whole.into(),
        (_, Some(out), _) => [out, text("/stderr").unwrap_or_default()]
            .join("\n")
            .trim_end()
            .into(),
        _ if response.is_null() => String::new(),
        // The model gets none of these fields, which hold the whole file.
        _ if response.get("structuredPatch").is_some() => "Written.".into(),
        _ if text("/file/base64").is_some() => "[Not text.]".into(),
        _ => response.to_string(),
    }
}

/// Claude Code passes over a replacement that is not in the tool's own shape.
pub(crate) fn in_shape_of(response: &Value, text: &str) -> Value {
    let mut shaped = response.clone();
    for place in ["", "/stdout", "/file/content"] {
        if let Some(Value::String(slot)) = shaped.pointer_mut(place) {
            *slot = text.into();
            shaped
                .get_mut("stderr")
                .map(|errors| std::mem::replace(errors, "".into()));
            return shaped;
        }
    }
    if let Ok(masked @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
        return masked;
    }
    let mut text = text.to_owned();
    withhold(&mut shaped, &mut text);
    shaped
}

/// Puts the text in the first string, and empties the others but for those that name a type.
fn withhold(value: &mut Value, text: &mut String) {
    match value {
        Value::String(slot) => *slot = std::mem::take(text),
        Value::Array(items) => items.iter_mut().for_each(|item| withhold(item, text)),
        Value::Object(fields) => {
            for (_, field) in fields.iter_mut().filter(|(name, _)| *name != "type") {
                withhold(field, text);
            }
        }
        _ => {}
    }
}
