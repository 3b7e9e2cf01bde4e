//! A tool's description, with its arguments checked against its JSON Schema.

use jsonschema::Validator;
use paddock_core::{
    text::{MAX_NAME_CHARS, first_line, is_name},
    tool::{ToolError, read_as_declared},
    tool_kind::ToolSpec,
};
use serde_json::Value;

const MAX_ARGUMENT_BYTES: usize = 1 << 20;

pub struct Checked {
    pub spec: ToolSpec,
    validator: Validator,
}

impl Checked {
    /// The error says why a model could not be given this tool.
    pub fn new(mut spec: ToolSpec) -> Result<Self, String> {
        let name = &spec.name;
        if !is_name(name, MAX_NAME_CHARS) {
            return Err(format!(
                "the tool name \"{name}\" must be up to 64 letters, digits, - and _"
            ));
        }
        if spec.schema.get("type").and_then(Value::as_str) != Some("object") {
            return Err(format!(
                "the schema of {name} must have the type \"object\""
            ));
        }
        let validator = jsonschema::validator_for(&spec.schema)
            .map_err(|error| format!("the schema of {name} cannot be used: {error}"))?;
        flatten(&mut spec.schema);
        Ok(Self { spec, validator })
    }

    /// Returns the very values that policy sees and the tool gets.
    pub fn check(&self, input: &Value) -> Result<Value, ToolError> {
        let mut input = input.clone();
        read_as_declared(&mut input, &self.spec.schema);
        let why = match self.validator.validate(&input) {
            Ok(()) if input.to_string().len() <= MAX_ARGUMENT_BYTES => return Ok(input.clone()),
            Ok(()) => "they are longer than 1 MB".into(),
            Err(error) => format!(
                "{} {}",
                error.instance_path(),
                first_line(&error.to_string(), 300)
            ),
        };
        Err(ToolError::Failed(format!(
            "Wrong arguments: {}.",
            why.trim()
        )))
    }
}

/// Model servers refuse a whole request over one schema that has no `properties` or has choices at
/// its top. The model is given every field; the arguments are still checked against the original.
fn flatten(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    let mut fields = serde_json::Map::new();
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let choices = schema.remove(keyword).unwrap_or_default();
        for choice in choices.as_array().into_iter().flatten() {
            if let Some(Value::Object(own)) = choice.get("properties") {
                fields.extend(own.clone());
            }
        }
    }
    if let Some(Value::Object(own)) = schema.get("properties") {
        fields.extend(own.clone());
    }
    schema.insert("properties".into(), fields.into());
}
