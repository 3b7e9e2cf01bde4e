//! Values and paths as models write them.

use super::ToolError;
use crate::{
    prelude::*,
    sandbox::{Sandbox, WORKSPACE, paths_below},
    tool_kind::ToolKind,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

const MAX_PATH_BYTES: usize = 4096;

/// A whole number within bounds. Small models write `"10"` and `10.0`, so those count too.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Count<const LEAST: u64, const MOST: u64 = { 1 << 32 }>(pub u64);

impl<const LEAST: u64, const MOST: u64> TryFrom<Value> for Count<LEAST, MOST> {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok());
        match number {
            Some(number)
                if number.fract() == 0.0 && (LEAST as f64..=MOST as f64).contains(&number) =>
            {
                Ok(Self(number as u64))
            }
            _ => Err(format!("it must be a whole number from {LEAST} to {MOST}")),
        }
    }
}

impl<const LEAST: u64, const MOST: u64> JsonSchema for Count<LEAST, MOST> {
    fn schema_name() -> Cow<'static, str> {
        "Count".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "integer" })
    }
}

/// Reads a number, a truth value, a list or an object that was sent as text, where the schema
/// takes no text. An empty text there means that an optional field is left out.
pub fn read_as_declared(value: &mut Value, schema: &Value) {
    if let Value::String(text) = value
        && takes_no_text(schema)
        && crate::json::excess(text).is_none()
        && let Ok(read) = serde_json::from_str::<Value>(text)
        // A number must keep every digit.
        && (!read.is_number() || read.to_string().as_str() == text.trim())
        && !read.is_string()
    {
        *value = read;
    }
    match value {
        Value::Array(items) if let Some(schema) = schema.get("items") => {
            for item in items {
                read_as_declared(item, schema);
            }
        }
        Value::Object(fields) => fields.retain(|name, value| {
            let Some(declared) = schema.get("properties").and_then(|all| all.get(name)) else {
                return true;
            };
            read_as_declared(value, declared);
            !(value == "" && takes_no_text(declared))
        }),
        _ => {}
    }
}

fn takes_no_text(schema: &Value) -> bool {
    match (
        schema.get("type"),
        schema.get("anyOf").or(schema.get("oneOf")),
    ) {
        (Some(Value::Array(types)), _) => !types.contains(&"string".into()),
        (Some(only), _) => only != "string",
        (None, Some(Value::Array(choices))) => choices.iter().all(takes_no_text),
        (None, _) => false,
    }
}

/// The path from the workspace, with links followed. A deletion is of the link itself. A tool that
/// only reads may get an absolute path elsewhere in the sandbox.
pub(super) async fn locate(
    written: &str,
    kind: ToolKind,
    sandbox: &dyn Sandbox,
) -> Result<String, ToolError> {
    if written.len() > MAX_PATH_BYTES {
        return Err(ToolError::Failed(format!(
            "The path is longer than {MAX_PATH_BYTES} bytes."
        )));
    }
    if written.contains(char::is_control) {
        return Err(ToolError::Failed(
            "The path holds a line break or another control character.".into(),
        ));
    }
    let path = match relative(written) {
        Ok(path) => as_stored(&path, sandbox).await,
        Err(_) if kind.only_reads() && written.starts_with('/') => {
            let resolved = sandbox.resolve(written).await?;
            return if resolved.starts_with('/') && relative(&resolved).is_err() {
                Ok(resolved)
            } else {
                relative(&resolved)
            };
        }
        Err(outside) => return Err(outside),
    };
    let resolved = match path.rsplit_once('/') {
        _ if kind != ToolKind::Delete => sandbox.resolve(&path).await?,
        Some((folder, name)) => format!("{}/{name}", sandbox.resolve(folder).await?),
        None => path,
    };
    // What the sandbox says is checked like anything else that the agent can influence.
    relative(&resolved)
}

/// A model cannot type the narrow space in a screenshot's name, or decomposed Hangul. A name that
/// is not there stands for the only one that looks the same.
async fn as_stored(path: &str, sandbox: &dyn Sandbox) -> String {
    let look = |name: &str| -> String {
        name.nfc()
            .map(|c| if c.is_whitespace() { ' ' } else { c })
            .collect()
    };
    let mut names = Vec::new();
    for name in path.split('/') {
        let mut twins = Vec::new();
        if !name.bytes().all(|byte| byte.is_ascii_graphic()) {
            let folder = if names.is_empty() {
                ".".into()
            } else {
                names.join("/")
            };
            for entry in paths_below(sandbox, &folder).await {
                let entry = entry.trim_end_matches('/');
                if look(entry) == look(name) && !entry.contains(char::is_control) {
                    twins.push(entry.to_owned());
                }
            }
        }
        names.push(match <[String; 1]>::try_from(twins) {
            Ok([only]) => only,
            Err(_) => name.to_owned(),
        });
    }
    names.join("/")
}

/// The path from the workspace, without `.` or `..`. No link is followed.
pub fn relative(written: &str) -> Result<String, ToolError> {
    let absolute = if written.starts_with('/') {
        written.into()
    } else {
        format!("{WORKSPACE}/{written}")
    };
    let mut names = Vec::new();
    for name in absolute.split('/') {
        match name {
            "" | "." => {}
            ".." => {
                names.pop();
            }
            name => names.push(name),
        }
    }
    match names.split_first() {
        Some((first, [])) if WORKSPACE.strip_prefix('/') == Some(first) => Ok(".".into()),
        Some((first, rest)) if WORKSPACE.strip_prefix('/') == Some(first) => Ok(rest.join("/")),
        _ => Err(ToolError::Failed(format!(
            "Refused: {written} is outside the workspace. Use a path inside {WORKSPACE}."
        ))),
    }
}
