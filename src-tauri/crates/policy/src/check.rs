//! Checking a policy against a schema that is generated from the tools.

use crate::{
    bounds::with_full_stack,
    paths::{never_matches, outside_workspace},
    rules::{Diagnostic, RuleSet, Severity, Source, in_flat_form, is_a_guard, parse_file},
    values::nodes,
};
use cedar_policy::{
    Effect, Policy, PolicyId, PolicySet, Schema, ValidationError, ValidationMode, Validator,
};
use paddock_core::{
    merged,
    prelude::*,
    tool_kind::{ToolKind, ToolSpec},
    tool_name::{nearest, spellings},
};
use serde_json::Map;
use std::collections::BTreeSet;

pub fn check(source: &Source, tools: &[ToolSpec]) -> Vec<Diagnostic> {
    with_full_stack(|| check_rules(source, tools))
}

fn check_rules(source: &Source, tools: &[ToolSpec]) -> Vec<Diagnostic> {
    let policies =
        match RuleSet::parse(std::slice::from_ref(source)).and_then(|_| parse_file(source)) {
            Ok(policies) => policies,
            Err(errors) => return errors,
        };
    let mut found = Vec::new();
    for (policy, bytes) in policies {
        let Ok(flat) = in_flat_form(&policy, PolicyId::new("rule")) else {
            continue;
        };
        let outside = outside_workspace(&policy).map(|path| {
            format!("{path:?} is outside the working copy; write its files' paths from its top")
        });
        if let Some(message) = never_matches(&policy).or(outside) {
            found.push(source.diagnostic(Severity::Warning, bytes.clone(), message));
        }

        let (Some(schema), Ok(set)) = (schema(tools, &flat), PolicySet::from_policies([flat]))
        else {
            continue;
        };
        let validation = Validator::new(schema).validate(&set, ValidationMode::Strict);
        for error in validation.validation_errors() {
            let Some(mut diagnostic) = explain(source, error, &policy, tools) else {
                continue;
            };
            if diagnostic.to == 0 {
                diagnostic =
                    source.diagnostic(diagnostic.severity, bytes.clone(), diagnostic.message);
            }
            found.push(diagnostic);
        }
    }
    // A rule about every tool gives the same finding for many of them.
    found.sort_by_key(|diagnostic| (diagnostic.from, diagnostic.to));
    found.dedup_by_key(|diagnostic| (diagnostic.from, diagnostic.to, diagnostic.severity));
    found
}

impl RuleSet {
    /// Refuses a guard on a misspelt tool, which would guard nothing.
    pub fn check_tool_names(&self, tools: &[ToolSpec]) -> Result<()> {
        for (written, rule) in &self.guarded {
            let is_installed = tools.iter().any(|tool| tool.name == *written);
            if !is_installed && let Some(meant) = probably_meant(written, tools) {
                let why = format!(
                    "The policy cannot be used. \
                     The rule {rule} names {written:?}, which is no tool."
                );
                return Err(Problem::new(Code::Policy, why).remedy(format!("Write {meant:?}.")));
            }
        }
        Ok(())
    }
}

/// What Cedar's validator gives only as text.
struct Wording {
    message: String,
    /// The action or the attribute that is at fault.
    subject: String,
    /// The action's id.
    tool: String,
    /// A run can put anything into its session, and entities bring their own attributes.
    is_beyond_schema: bool,
}

fn read_wording(error: &ValidationError, message: &str) -> Wording {
    let message = message.replace("for policy `rule`, ", "");
    let subject = message.split('`').nth(1).unwrap_or_default();
    let headline = error.to_string();
    Wording {
        subject: subject.into(),
        tool: subject.split('"').nth(1).unwrap_or_default().into(),
        is_beyond_schema: headline.contains("`session.") || headline.contains("on entity type"),
        message,
    }
}

/// Says what a finding of Cedar's means for calls, and what to write instead. `None` for what is
/// no fault here.
fn explain(
    source: &Source,
    error: &ValidationError,
    rule: &Policy,
    tools: &[ToolSpec],
) -> Option<Diagnostic> {
    let mut diagnostic = source.report(Severity::Mismatch, error);
    let wording = read_wording(error, &diagnostic.message);
    diagnostic.message = wording.message;
    match error {
        ValidationError::InvalidActionApplication(_) => return None,
        ValidationError::UnsafeAttributeAccess(_) if wording.is_beyond_schema => return None,
        ValidationError::UnrecognizedEntityType(_) => diagnostic.severity = Severity::Warning,
        // Cedar's own suggestion here is any tool at all.
        ValidationError::UnrecognizedActionId(_) => {
            diagnostic.severity = Severity::Warning;
            diagnostic.message = format!("`{}` is not an installed tool", wording.subject);
            if let Some(meant) = probably_meant(&wording.tool, tools) {
                diagnostic.message += &format!("; did you mean {meant:?}?");
                if is_a_guard(rule) {
                    diagnostic.severity = Severity::Error;
                }
            }
        }
        ValidationError::UnsafeAttributeAccess(_)
        | ValidationError::UnsafeOptionalAttributeAccess(_)
            if rule.effect() == Effect::Forbid =>
        {
            let attribute = format!("context.{}", wording.subject);
            if let Some((record, name)) = attribute.rsplit_once('.') {
                diagnostic.message = format!(
                    "this forbid would deny every call that has no `{name}`; \
                     begin its condition with `{record} has {name} &&` ({})",
                    diagnostic.message
                );
            }
        }
        _ => {}
    }
    Some(diagnostic)
}

/// Only Paddock's own tools count: a server's tool may well be like that of another, which is
/// switched off.
fn probably_meant<'a>(written: &str, tools: &'a [ToolSpec]) -> Option<&'a str> {
    use ToolKind::{Install, Lookup, Mcp, Other, PluginCommand};
    tools
        .iter()
        .filter(|tool| !matches!(tool.kind, Mcp | PluginCommand | Other | Lookup | Install))
        .map(|tool| tool.name.as_str())
        .find(|tool| {
            spellings(tool).any(|name| name.eq_ignore_ascii_case(written))
                || nearest(written, [*tool]).is_some_and(|(_, distance)| distance <= 1)
        })
}

/// The entity types that a rule mentions may all be principals, or groups of them.
fn principal_types(rule: &Policy) -> BTreeSet<String> {
    let rule = rule.to_json().unwrap_or_default();
    let mut types = BTreeSet::from(["User".to_owned()]);
    for node in nodes(&rule) {
        for key in ["type", "entity_type"] {
            if let Some(name) = node.get(key).and_then(Value::as_str)
                && !matches!(name, "Action" | "Resource")
            {
                types.insert(name.into());
            }
        }
    }
    types
}

fn schema(tools: &[ToolSpec], rule: &Policy) -> Option<Schema> {
    let principals = principal_types(rule);
    let mut entity_types = Map::new();
    for name in &principals {
        entity_types.insert(name.clone(), json!({ "memberOfTypes": principals }));
    }
    entity_types.insert("Resource".into(), json!({}));
    let mut actions = Map::new();
    let written = rule.to_string();
    for tool in tools {
        if tool.kind.needs_no_permit() && !written.contains(&format!("{:?}", tool.name)) {
            continue;
        }
        let applies_to = json!({
            "principalTypes": principals,
            "resourceTypes": ["Resource"],
            "context": context_type(tool),
        });
        actions.insert(tool.name.clone(), json!({ "appliesTo": applies_to }));
    }
    let namespace = json!({ "entityTypes": entity_types, "actions": actions });
    Schema::from_json_value(json!({ "": namespace })).ok()
}

fn context_type(tool: &ToolSpec) -> Value {
    let [text, flag, number] = ["String", "Boolean", "Long"].map(|name| json!({ "type": name }));
    let input = cedar_type(&tool.schema);
    let has_path = input.pointer("/attributes/path/required") == Some(&Value::Bool(true));
    let file = record(
        json!({ "path": text, "name": text, "extension": text, "fixture": flag, "outside": flag }),
    );
    let mut fields = json!({
        "input": input,
        "session": record(json!({ "hour_utc": number, "call_count": number })),
        "sandbox": record(json!({ "kind": text, "contained": flag, "in_place": flag })),
        "file": merged([file, json!({ "required": has_path })]),
    });
    if tool.kind == ToolKind::Shell {
        let command = record(json!({
            "program": text, "verb": text, "text": text, "args": { "type": "Set", "element": text },
            "read_only": flag, "writes": flag, "opaque": flag,
        }));
        fields = merged([fields, json!({ "command": command })]);
    }
    if tool.kind == ToolKind::Change {
        let step = record(json!({ "files": number, "deleted": number, "deleted_tracked": number }));
        fields = merged([fields, json!({ "step": step })]);
    }
    record(fields)
}

fn record(attributes: Value) -> Value {
    json!({ "type": "Record", "attributes": attributes })
}

fn cedar_type(schema: &Value) -> Value {
    match schema.get("type").and_then(Value::as_str) {
        Some("boolean") => json!({ "type": "Boolean" }),
        Some("integer" | "number") => json!({ "type": "Long" }),
        Some("array") => {
            let element = cedar_type(schema.get("items").unwrap_or_default());
            json!({ "type": "Set", "element": element })
        }
        Some("object") => {
            let listed = schema.get("required").and_then(Value::as_array);
            let properties = schema.get("properties").and_then(Value::as_object);
            let mut attributes = Map::new();
            for (name, property) in properties.into_iter().flatten() {
                // A tool fills in an argument that has a default.
                let required = property.get("default").is_some()
                    || listed.is_some_and(|names| names.contains(&json!(name)));
                let kind = merged([cedar_type(property), json!({ "required": required })]);
                attributes.insert(name.clone(), kind);
            }
            record(attributes.into())
        }
        _ => json!({ "type": "String" }),
    }
}
