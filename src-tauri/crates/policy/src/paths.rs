//! Paths as policy sees them, and spellings in a rule that no path has.

use crate::values::nodes;
use cedar_policy::Policy;
use paddock_core::sandbox::WORKSPACE;
use serde_json::{Value, json};

/// `context.file`, for a call that names a path.
pub(crate) fn file_facts(input: &Value, fixture: bool, outside: bool) -> Option<Value> {
    let path = input.get("path")?.as_str()?.to_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    Some(json!({
        "path": path,
        "name": name,
        "extension": extension,
        "fixture": fixture,
        "outside": outside,
    }))
}

/// The gate makes a path inside the folder relative.
pub(crate) fn is_outside(input: &Value) -> bool {
    let path = input
        .get("path")
        .and_then(Value::as_str)
        .unwrap_or_default();
    path.starts_with('/') || std::path::Path::new(path).is_absolute()
}

pub(crate) fn with_absolute_path(input: &Value) -> Option<Value> {
    let absolute = match input.get("path")?.as_str()? {
        "." => WORKSPACE.to_owned(),
        path if path.starts_with('/') => return None,
        path => format!("{WORKSPACE}/{path}"),
    };
    let mut input = input.clone();
    *input.get_mut("path")? = absolute.into();
    Some(input)
}

/// A text that a rule compares a path with.
struct Literal {
    text: String,
    /// The same, as paths are spelt.
    right: String,
}

impl Literal {
    fn new(text: String, lower_case: bool) -> Self {
        let mut right = text.trim_start_matches("./").to_owned();
        if right.ends_with('/') && right != "/" {
            right.push('*');
        }
        if lower_case {
            right = right.to_lowercase();
        }
        Self { text, right }
    }
}

/// Why a comparison in this rule can never hold. A rule with the right spelling too is sound.
pub(crate) fn never_matches(policy: &Policy) -> Option<String> {
    let literals = literals(policy);
    for Literal { text, right } in &literals {
        if literals.iter().all(|other| other.text != *right) {
            return Some(format!(
                "no path is spelt {text:?}, so this can never match; write `like {right:?}`"
            ));
        }
    }
    None
}

/// The first path in this rule that the file tools never reach.
pub(crate) fn outside_workspace(policy: &Policy) -> Option<String> {
    literals(policy)
        .into_iter()
        .map(|literal| literal.text)
        .find(|text| {
            let start = text.split('*').next().unwrap_or_default();
            start.starts_with('/') && !start.starts_with(WORKSPACE) && !WORKSPACE.starts_with(start)
        })
}

fn literals(policy: &Policy) -> Vec<Literal> {
    let rule = policy.to_json().unwrap_or_default();
    let mut found = Vec::new();
    for node in nodes(&rule) {
        for operator in ["like", "==", "contains"] {
            let Some(comparison) = node.get(operator) else {
                continue;
            };
            for (subject, other) in [("left", "pattern"), ("left", "right"), ("right", "left")] {
                let attribute = comparison.get(subject).and_then(attribute_path);
                let lower_case = match attribute.as_deref() {
                    Some("context.input.path") => false,
                    Some("context.file.path" | "context.file.name" | "context.file.extension") => {
                        true
                    }
                    _ => continue,
                };
                for text in comparison.get(other).map(texts_in).unwrap_or_default() {
                    found.push(Literal::new(text, lower_case));
                }
            }
        }
    }
    found
}

fn attribute_path(expression: &Value) -> Option<String> {
    let Some(access) = expression.get(".") else {
        return Some(expression.get("Var")?.as_str()?.into());
    };
    let owner = attribute_path(access.get("left")?)?;
    Some(owner + "." + access.get("attr")?.as_str()?)
}

/// The texts of a pattern, a string or a set, in Cedar's JSON form.
fn texts_in(expression: &Value) -> Vec<String> {
    if let Some(pattern) = expression.as_array() {
        let pieces = pattern
            .iter()
            .map(|piece| piece.get("Literal").and_then(Value::as_str).unwrap_or("*"));
        return vec![pieces.collect()];
    }
    if let Some(Value::Array(items)) = expression.get("Set") {
        return items.iter().flat_map(texts_in).collect();
    }
    match expression.get("Value") {
        Some(Value::String(text)) => vec![text.clone()],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(condition: &str) -> Option<String> {
        never_matches(
            &format!("forbid (principal, action, resource) when {{ {condition} }};")
                .parse()
                .unwrap(),
        )
    }

    #[test]
    fn a_spelling_that_no_path_has_is_named_with_the_right_one() {
        for condition in [
            r#"context.input.path like "./secret/*""#,
            r#"context.input.path like "secret/""#,
            r#""./secret/" == context.input.path"#,
            r#"["a", "secret/"].contains(context.input.path)"#,
            r#"context.file.path like "Secret/*""#,
        ] {
            assert!(
                fault(condition)
                    .unwrap()
                    .ends_with(r#"write `like "secret/*"`"#),
                "{condition}"
            );
        }
        assert_eq!(
            fault(r#"context.input.path like "./a/*" || context.input.path like "a/*""#),
            None
        );
        assert_eq!(
            fault(r#"context.input.command like "./run *" || context.input.path == ".""#),
            None
        );
    }
}
