//! The actions that policy sees beside the tools, with the schemas of their input.

use paddock_core::{
    changes::CHANGE_FILE,
    network::NETWORK_CONNECT,
    prelude::*,
    tool_kind::{ToolKind, ToolSpec},
};

pub(super) fn specs() -> Vec<ToolSpec> {
    let connection = [("host", "string"), ("port", "integer")];
    let change = [
        ("path", "string"),
        ("kind", "string"),
        ("lines_added", "integer"),
        ("lines_removed", "integer"),
        ("tracked", "boolean"),
        ("restored", "boolean"),
        ("lines", "integer"),
        ("lines_before", "integer"),
        ("original_lines", "integer"),
        ("scripts_changed", "boolean"),
    ];
    vec![
        spec(NETWORK_CONNECT, ToolKind::Connection, &connection),
        spec(CHANGE_FILE, ToolKind::Change, &change),
    ]
}

fn spec(name: &str, kind: ToolKind, fields: &[(&str, &str)]) -> ToolSpec {
    let properties: Value = fields
        .iter()
        .map(|&(name, kind)| (name, json!({ "type": kind })))
        .collect();
    let required: Vec<_> = fields.iter().map(|(name, _)| name).collect();
    ToolSpec {
        name: name.into(),
        description: String::new(),
        schema: json!({ "type": "object", "properties": properties, "required": required }),
        kind,
    }
}
