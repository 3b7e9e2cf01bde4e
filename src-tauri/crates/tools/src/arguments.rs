//! Declaring a tool's arguments once, for its schema and for checking them.

use paddock_core::sandbox::{Sandbox, WORKSPACE};
use paddock_core::tool::{ToolError, ToolSpec};
use serde_json::{Map, Value, json};

const MAX_PATH_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Text,
    /// A whole number from 1 up to this.
    Count(u64),
    /// A whole number from 0.
    Position,
    /// Two whole numbers.
    Lines,
    /// Made relative to the workspace, with links followed.
    Path,
    /// A path whose last name is not followed if it is a link.
    Entry,
}

pub(crate) struct Parameter {
    name: &'static str,
    kind: Kind,
    required: bool,
    help: &'static str,
}

pub(crate) const fn required(name: &'static str, kind: Kind, help: &'static str) -> Parameter {
    Parameter {
        name,
        kind,
        required: true,
        help,
    }
}

pub(crate) const fn optional(name: &'static str, kind: Kind, help: &'static str) -> Parameter {
    Parameter {
        name,
        kind,
        required: false,
        help,
    }
}

pub(crate) struct Signature {
    pub name: &'static str,
    pub description: &'static str,
    pub parameters: &'static [Parameter],
}

impl Signature {
    pub fn spec(&self) -> ToolSpec {
        let property = |parameter: &Parameter| {
            let kind = match parameter.kind {
                Kind::Count(_) | Kind::Position => "integer",
                Kind::Lines => "array",
                Kind::Text | Kind::Path | Kind::Entry => "string",
            };
            let items = (parameter.kind == Kind::Lines)
                .then(|| ("items".to_owned(), json!({ "type": "integer" })));
            let help = (!parameter.help.is_empty())
                .then(|| ("description".to_owned(), parameter.help.into()));
            let default = (parameter.kind == Kind::Path && !parameter.required)
                .then(|| ("default".to_owned(), ".".into()));
            let fields = [("type".to_owned(), kind.into())]
                .into_iter()
                .chain(items)
                .chain(help)
                .chain(default);
            (parameter.name.to_owned(), Value::Object(fields.collect()))
        };
        let properties: Map<_, _> = self.parameters.iter().map(property).collect();
        let required: Vec<_> = self
            .parameters
            .iter()
            .filter(|each| each.required)
            .map(|each| each.name)
            .collect();
        let schema = json!({ "type": "object", "properties": properties, "required": required });
        ToolSpec {
            name: self.name.into(),
            description: self.description.into(),
            schema,
        }
    }

    pub async fn normalise(
        &self,
        input: &Value,
        sandbox: &dyn Sandbox,
    ) -> Result<Value, ToolError> {
        let known = |name: &String| {
            self.parameters
                .iter()
                .any(|parameter| parameter.name == name)
        };
        let given = input
            .as_object()
            .ok_or_else(|| self.wrong("they must be an object"))?;
        if let Some(unknown) = given.keys().find(|name| !known(name)) {
            return Err(self.wrong(&format!("there is no argument \"{unknown}\"")));
        }
        let mut normal = Map::new();
        for Parameter {
            name,
            kind,
            required,
            ..
        } in self.parameters
        {
            let value = match (given.get(*name).filter(|value| !value.is_null()), kind) {
                (None, _) if *required => return Err(self.wrong(&format!("{name} is missing"))),
                // So that a rule about paths has one to look at.
                (None, Kind::Path) => ".".into(),
                (None, _) => continue,
                (Some(value), Kind::Count(most)) => whole_number(value)
                    .filter(|number| (1..=*most).contains(number))
                    .ok_or_else(|| {
                        self.wrong(&format!("{name} must be a whole number from 1 to {most}"))
                    })?
                    .into(),
                (Some(value), Kind::Position) => whole_number(value)
                    .filter(|number| *number <= u32::MAX.into())
                    .ok_or_else(|| self.wrong(&format!("{name} must be a whole number from 0")))?
                    .into(),
                (Some(Value::Array(pair)), Kind::Lines)
                    if pair.len() == 2 && pair.iter().all(Value::is_i64) =>
                {
                    pair.clone().into()
                }
                (Some(_), Kind::Lines) => {
                    return Err(self.wrong(&format!("{name} must be two line numbers")));
                }
                (Some(Value::String(text)), Kind::Text) => text.as_str().into(),
                (Some(Value::String(path)), Kind::Path | Kind::Entry) => {
                    locate(path, *kind, sandbox).await?.into()
                }
                (Some(_), _) => return Err(self.wrong(&format!("{name} must be a string"))),
            };
            normal.insert((*name).into(), value);
        }
        Ok(normal.into())
    }

    pub fn wrong(&self, why: &str) -> ToolError {
        let names = self
            .parameters
            .iter()
            .map(|each| format!("{}{}", each.name, if each.required { "" } else { "?" }));
        ToolError::Failed(format!(
            "Wrong arguments: {why}. Call {}({}).",
            self.name,
            names.collect::<Vec<_>>().join(", ")
        ))
    }
}

/// Small models write `"10"` and `10.0`.
fn whole_number(value: &Value) -> Option<u64> {
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok())?;
    (number.fract() == 0.0 && number >= 0.0).then_some(number as u64)
}

async fn locate(written: &str, kind: Kind, sandbox: &dyn Sandbox) -> Result<String, ToolError> {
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
    // What the sandbox says is checked like anything else that the agent can influence.
    relative(&match (kind, path.rsplit_once('/')) {
        (Kind::Entry, Some((folder, name))) => format!("{}/{name}", sandbox.resolve(folder).await?),
        (Kind::Entry, None) => path,
        _ => sandbox.resolve(&path).await?,
    })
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
            ".." => drop(names.pop()),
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

/// Reads arguments that have been normalised.
pub(crate) trait Arguments {
    fn text(&self, name: &str) -> &str;
    fn count(&self, name: &str) -> Option<u64>;
}

impl Arguments for Value {
    fn text(&self, name: &str) -> &str {
        self.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn count(&self, name: &str) -> Option<u64> {
        self.get(name).and_then(Value::as_u64)
    }
}
