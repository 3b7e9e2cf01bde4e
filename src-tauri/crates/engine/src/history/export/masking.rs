//! Masking what people and programs wrote in a stored log, but not the log's own structure.

use paddock_core::json::read_stored;
use paddock_plugins::{Masker, is_secret_name};
use serde_json::Value;

/// Fields that hold an id, a time or one of a few fixed words.
const STRUCTURE: [&str; 32] = [
    "run",
    "at",
    "type",
    "call",
    "model_call",
    "tool_kind",
    "source",
    "id",
    "requested_at",
    "expires_at",
    "binding",
    "kind",
    "role",
    "outcome",
    "decision",
    "verdict",
    "gate",
    "stop",
    "change",
    "to",
    "policy_version",
    "version",
    "grant",
    "grants",
    "forked_from",
    "checkpoint",
    "commit",
    "media_type",
    "base64",
    "status",
    "problem.code",
    "pause.reason",
];
/// Below these fields, any name may occur.
const FREE_FORM: [&str; 4] = ["input", "edit", "context", "session"];
/// A shorter value is masked where it is an argument, but is too common to be masked elsewhere.
const SHORTEST_TO_SEEK: usize = 6;

/// An event in which nothing is masked stays byte for byte as it was stored.
pub(super) fn masked(mut masker: Masker, log: Vec<String>) -> Vec<String> {
    // A password that was an argument is also in the question's text, and perhaps in the result.
    let mut collect = |text: &mut String, is_secret: bool| {
        if is_secret && text.len() >= SHORTEST_TO_SEEK {
            let as_json = Value::from(text.as_str()).to_string();
            masker.keys.push(as_json.trim_matches('"').into());
            masker.keys.push(text.clone());
        }
    };
    for json in &log {
        let mut event: Value = read_stored(json).unwrap_or_default();
        visit(&mut event, "", "", false, &mut collect);
    }
    masker.keys.sort();
    masker.keys.dedup();

    let mask = |json: String| {
        let mut event: Value = read_stored(&json).unwrap_or_default();
        let mut has_changed = false;
        visit(&mut event, "", "", false, &mut |text, is_secret| {
            let masked = if is_secret {
                "[masked secret]".into()
            } else {
                masker.mask(text)
            };
            has_changed |= masked != *text;
            *text = masked;
        });
        if has_changed { event.to_string() } else { json }
    };
    log.into_iter().map(mask).collect()
}

/// Hands `each` every text, and whether its name says that it is a secret.
fn visit(
    value: &mut Value,
    parent: &str,
    name: &str,
    is_free: bool,
    each: &mut dyn FnMut(&mut String, bool),
) {
    match value {
        Value::String(text) if is_free => each(text, !text.is_empty() && is_secret_name(name)),
        Value::String(_)
            if STRUCTURE.contains(&name)
                || STRUCTURE.contains(&format!("{parent}.{name}").as_str()) => {}
        Value::String(text) => each(text, false),
        Value::Array(items) => {
            for item in items {
                visit(item, parent, name, is_free, each);
            }
        }
        Value::Object(fields) => {
            let is_free = is_free || FREE_FORM.contains(&name);
            for (field, value) in fields {
                visit(value, name, field, is_free, each);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn an_argument_named_like_a_secret_is_masked_wherever_it_turns_up() {
        let input = json!({ "id": "of plumtree", "password": "plumtree" });
        let call = json!({ "type": "before_tool_call", "input": input });
        let log = vec![
            json!({ "text": "is it plumtree?" }).to_string(),
            call.to_string(),
            "{\"b\":1, \"a\":2}".into(),
        ];
        let log = masked(Masker::default(), log);
        assert!(!log.concat().contains("plumtree"), "{log:?}");
        assert_eq!(log[2], "{\"b\":1, \"a\":2}");
    }

    #[test]
    fn the_structure_is_left_alone() {
        let ending = json!({ "pause": { "reason": "planted" } });
        let event = json!({ "at": "planted", "ending": ending, "reason": "planted" });
        let log = masked(
            Masker {
                keys: vec!["planted".into()],
                ..Masker::default()
            },
            vec![event.to_string()],
        );
        assert_eq!(log[0].matches("planted").count(), 2);
    }
}
