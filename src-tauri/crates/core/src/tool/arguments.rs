//! Numbers and paths as models write them.

use super::ToolError;
use crate::{
    prelude::*,
    sandbox::{Sandbox, WORKSPACE},
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use std::borrow::Cow;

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

/// The path from the workspace, with links followed. A deletion is of the link itself, and so
/// does not `follow_last`.
pub(super) async fn locate(
    written: &str,
    follow_last: bool,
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
    let path = relative(written)?;
    let resolved = match path.rsplit_once('/') {
        _ if follow_last => sandbox.resolve(&path).await?,
        Some((folder, name)) => format!("{}/{name}", sandbox.resolve(folder).await?),
        None => path,
    };
    // What the sandbox says is checked like anything else that the agent can influence.
    relative(&resolved)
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
