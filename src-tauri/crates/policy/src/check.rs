//! Checking a policy against a schema that is generated from the tools.

use crate::query::SHELL_TOOL;
use crate::rules::{Diagnostic, RuleSet, Severity, Source, in_flat_form, parse_file};
use cedar_policy::{PolicyId, PolicySet, Schema, ValidationError, ValidationMode, Validator};
use paddock_core::tool::ToolSpec;
use serde_json::{Map, Value, json};

pub fn check(source: &Source, tools: &[ToolSpec]) -> Vec<Diagnostic> {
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
            // Cedar's suggestion here is any tool at all.
            if let Some((action, _)) = diagnostic
                .message
                .strip_prefix("unrecognized action ")
                .and_then(|rest| rest.split_once(';'))
            {
                diagnostic.message = format!("{action} is not an installed tool");
            }
            if diagnostic.to == 0 {
                diagnostic = source.diagnostic(severity, bytes.clone(), diagnostic.message);
            }
            found.push(diagnostic);
        }
    }
    // A rule about every tool gives the same finding for many of them.
    found.sort_by_key(|diagnostic| (diagnostic.from, diagnostic.to));
    found.dedup_by_key(|diagnostic| (diagnostic.from, diagnostic.to, diagnostic.severity));
    found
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
    let action = |tool: &ToolSpec| {
        let fields = [
            ("input", cedar_type(&tool.schema)),
            ("session", session.clone()),
        ];
        let fields = fields
            .into_iter()
            .chain((tool.name == SHELL_TOOL).then(|| ("command", command.clone())));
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
