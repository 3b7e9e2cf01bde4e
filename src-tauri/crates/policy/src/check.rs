//! Checking a policy against a schema that is generated from the tools.

use crate::bounds::with_full_stack;
use crate::paths::{never_matches, outside_workspace};
use crate::rules::{Diagnostic, RuleSet, Severity, Source, in_flat_form, is_a_guard, parse_file};
use cedar_policy::{
    Effect, Policy, PolicyId, PolicySet, Schema, ValidationError, ValidationMode, Validator,
};
use paddock_core::prelude::*;

use paddock_core::tool_kind::{ToolKind, ToolSpec};
use paddock_core::tool_name::{nearest, spellings};
use serde_json::Map;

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
            format!("file tools never reach {path:?}; write paths from the top of the working copy")
        });
        let in_vain = never_matches(&policy).or(outside);
        found.extend(
            in_vain.map(|message| source.diagnostic(Severity::Warning, bytes.clone(), message)),
        );

        let principals = principal_types(&flat.to_json().unwrap_or_default());
        let (Some(schema), Ok(set)) =
            (schema(tools, &principals), PolicySet::from_policies([flat]))
        else {
            continue;
        };
        for error in Validator::new(schema)
            .validate(&set, ValidationMode::Strict)
            .validation_errors()
        {
            let Some(severity) = severity(error) else {
                continue;
            };
            let mut diagnostic = source.report(severity, error);
            diagnostic.message = diagnostic.message.replace("for policy `rule`, ", "");
            explain(&mut diagnostic, error, &policy, tools);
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
    pub fn check_tool_names(&self, tools: &[ToolSpec]) -> paddock_core::Result<()> {
        for (written, rule) in &self.guarded {
            let is_installed = tools.iter().any(|tool| tool.name == *written);
            if let Some(meant) = probably_meant(written, tools).filter(|_| !is_installed) {
                let why = format!(
                    "The policy cannot be used. The rule {rule} names {written:?}, which is no tool."
                );
                return Err(Problem::new(Code::Policy, why).remedy(format!("Write {meant:?}.")));
            }
        }
        Ok(())
    }
}

/// Says what a finding of Cedar's means for calls, and what to write instead.
fn explain(
    diagnostic: &mut Diagnostic,
    error: &ValidationError,
    rule: &Policy,
    tools: &[ToolSpec],
) {
    let quoted = diagnostic
        .message
        .split('`')
        .nth(1)
        .unwrap_or_default()
        .to_owned();
    match error {
        // Cedar's own suggestion here is any tool at all.
        ValidationError::UnrecognizedActionId(_) => {
            diagnostic.message = format!("`{quoted}` is not an installed tool");
            if let Some(meant) = probably_meant(quoted.split('"').nth(1).unwrap_or_default(), tools)
            {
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
            let attribute = format!("context.{quoted}");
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
}

/// Only Paddock's own tools count: a server's tool may well be like that of another, which is switched off.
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

/// `None` for what is no fault here.
fn severity(error: &ValidationError) -> Option<Severity> {
    match error {
        ValidationError::UnrecognizedActionId(_) | ValidationError::UnrecognizedEntityType(_) => {
            Some(Severity::Warning)
        }
        ValidationError::InvalidActionApplication(_) => None,
        // A run can put anything into its session.
        ValidationError::UnsafeAttributeAccess(_) if error.to_string().contains("`session.") => {
            None
        }
        // Entities bring their own attributes.
        ValidationError::UnsafeAttributeAccess(_)
            if error.to_string().contains("on entity type") =>
        {
            None
        }
        _ => Some(Severity::Mismatch),
    }
}

/// The entity types that a rule mentions may all be principals, or groups of them.
fn principal_types(rule: &Value) -> Vec<String> {
    let mut types = vec!["User".to_owned()];
    let mut pending = vec![rule];
    while let Some(node) = pending.pop() {
        types.extend(
            ["type", "entity_type"]
                .iter()
                .filter_map(|key| node.get(key)?.as_str().map(str::to_owned)),
        );
        pending.extend(
            node.as_object()
                .into_iter()
                .flat_map(Map::values)
                .chain(node.as_array().into_iter().flatten()),
        );
    }
    types.retain(|name| !matches!(name.as_str(), "Action" | "Resource"));
    types.sort();
    types.dedup();
    types
}

fn schema(tools: &[ToolSpec], principals: &[String]) -> Option<Schema> {
    let record = |attributes: Value| json!({ "type": "Record", "attributes": attributes });
    let [text, flag, number] = ["String", "Boolean", "Long"].map(|name| json!({ "type": name }));
    let session = record(json!({ "hour_utc": number, "call_count": number }));
    let command = record(json!({
        "program": text, "verb": text, "text": text, "args": { "type": "Set", "element": text },
        "read_only": flag, "writes": flag, "opaque": flag,
    }));
    let sandbox = record(json!({ "kind": text, "contained": flag, "in_place": flag }));
    let action = |tool: &ToolSpec| {
        let input = cedar_type(&tool.schema);
        let file = json!({
            "type": "Record",
            "attributes": { "path": text, "name": text, "extension": text },
            "required": input.pointer("/attributes/path/required") == Some(&Value::Bool(true)),
        });
        let fields = [
            ("input", input),
            ("session", session.clone()),
            ("sandbox", sandbox.clone()),
            ("file", file),
        ];
        let fields = fields
            .into_iter()
            .chain((tool.kind == ToolKind::Shell).then(|| ("command", command.clone())));
        let context = record(
            fields
                .map(|(name, kind)| (name.to_owned(), kind))
                .collect::<Map<_, _>>()
                .into(),
        );
        let applies_to = json!({ "principalTypes": principals, "resourceTypes": ["Resource"], "context": context });
        (tool.name.clone(), json!({ "appliesTo": applies_to }))
    };
    let entity_types: Map<_, _> = principals
        .iter()
        .map(|name| (name.clone(), json!({ "memberOfTypes": principals })))
        .chain([("Resource".into(), json!({}))])
        .collect();
    Schema::from_json_value(
        json!({ "": { "entityTypes": entity_types, "actions": tools.iter().map(action).collect::<Map<_, _>>() } }),
    )
    .ok()
}

fn cedar_type(schema: &Value) -> Value {
    match schema.get("type").and_then(Value::as_str) {
        Some("boolean") => json!({ "type": "Boolean" }),
        Some("integer" | "number") => json!({ "type": "Long" }),
        Some("array") => {
            json!({ "type": "Set", "element": cedar_type(schema.get("items").unwrap_or(&Value::Null)) })
        }
        Some("object") => {
            let listed = |name: &str| {
                schema
                    .get("required")
                    .and_then(Value::as_array)
                    .is_some_and(|names| names.contains(&name.into()))
            };
            let attribute = |(name, property): (&String, &Value)| {
                let mut kind = cedar_type(property);
                // A tool fills in an argument that has a default.
                let required = listed(name) || property.get("default").is_some();
                kind.as_object_mut()
                    .map(|fields| fields.insert("required".into(), required.into()));
                (name.clone(), kind)
            };
            let properties = schema
                .get("properties")
                .and_then(Value::as_object)
                .into_iter()
                .flatten();
            json!({ "type": "Record", "attributes": properties.map(attribute).collect::<Map<_, _>>() })
        }
        _ => json!({ "type": "String" }),
    }
}
