//! Tools that are written as a struct of their arguments.

use super::{Cleared, Proposal, Tool, ToolContext, ToolError, arguments::locate};
use crate::{
    message::ToolOutput,
    prelude::*,
    sandbox::Sandbox,
    tool_kind::{ToolKind, ToolSpec},
};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::de::DeserializeOwned;
use serde_json::Map;

/// The model is given the struct's doc comment as the tool's description, and those of its fields.
/// A field named `path` arrives relative to the workspace, with links followed.
pub trait TypedTool: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const NAME: &str;
    const KIND: ToolKind;
    /// What it needs beside the sandbox.
    type Needs: Send + Sync;

    /// May respell the arguments. The error says what is wrong with them.
    fn check(&mut self) -> Result<(), String> {
        Ok(())
    }

    /// What a person is shown, if not just the arguments.
    fn propose(
        &self,
        _sandbox: &dyn Sandbox,
    ) -> impl Future<Output = Result<Option<Proposal>, ToolError>> + Send {
        async { Ok(None) }
    }

    fn run(
        self,
        needs: &Self::Needs,
        context: ToolContext<'_>,
    ) -> impl Future<Output = Result<ToolOutput, ToolError>> + Send;
}

pub struct Typed<T: TypedTool> {
    spec: ToolSpec,
    needs: Option<T::Needs>,
}

impl<T: TypedTool> Typed<T> {
    /// Without what it needs, the tool is not offered to the model.
    pub fn tool(needs: Option<T::Needs>) -> Arc<dyn Tool> {
        let mut settings = SchemaSettings::default().with_transform(RecursiveTransform(simplify));
        settings.inline_subschemas = true;
        settings.meta_schema = None;
        let mut schema = settings.into_generator().into_root_schema_for::<T>();
        let description = schema.remove("description").unwrap_or_default();
        let spec = ToolSpec {
            name: T::NAME.into(),
            description: description.as_str().unwrap_or_default().replace('\n', " "),
            schema: schema.into(),
            kind: T::KIND,
        };
        Arc::new(Self { spec, needs })
    }

    fn parameters(&self) -> impl Iterator<Item = &String> {
        let properties = self
            .spec
            .schema
            .get("properties")
            .and_then(Value::as_object);
        properties.into_iter().flat_map(Map::keys)
    }

    fn is_required(&self, name: &str) -> bool {
        let required = self.spec.schema.get("required").and_then(Value::as_array);
        required.is_some_and(|required| required.contains(&name.into()))
    }

    fn parse(&self, input: &Value) -> Result<T, ToolError> {
        serde_path_to_error::deserialize(input)
            .map_err(|error| self.wrong(&format!("{}: {}", error.path(), error.inner())))
    }

    fn wrong(&self, why: &str) -> ToolError {
        let marked = |name: &String| {
            let mark = if self.is_required(name) { "" } else { "?" };
            format!("{name}{mark}")
        };
        let names: Vec<_> = self.parameters().map(marked).collect();
        ToolError::Failed(format!(
            "Wrong arguments: {why}. Call {}({}).",
            T::NAME,
            names.join(", ")
        ))
    }
}

/// Leaves a schema what every model server takes, and what is worth its tokens.
fn simplify(schema: &mut Schema) {
    schema.remove("title");
    schema.remove("format");
    // An optional argument's types end with "null".
    if let Some(first) = schema.pointer("/type/0").cloned() {
        schema.insert("type".into(), first);
    }
}

fn without_nulls(input: &Value) -> Option<Map<String, Value>> {
    let mut fields = input.as_object()?.clone();
    fields.retain(|_, value| !value.is_null());
    Some(fields)
}

#[async_trait]
impl<T: TypedTool> Tool for Typed<T> {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    fn is_offered(&self) -> bool {
        self.needs.is_some()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let mut input = input.clone();
        super::read_as_declared(&mut input, &self.spec.schema);
        let mut given =
            without_nulls(&input).ok_or_else(|| self.wrong("they must be an object"))?;
        for name in given.keys() {
            if !self.parameters().any(|known| known == name) {
                return Err(self.wrong(&format!("there is no argument \"{name}\"")));
            }
        }
        for name in self.parameters() {
            if self.is_required(name) && !given.contains_key(name) {
                return Err(self.wrong(&format!("{name} is missing")));
            }
        }
        if let Some(Value::String(path)) = given.get_mut("path") {
            *path = locate(path, T::KIND, sandbox).await?;
        }
        let mut arguments = self.parse(&given.into())?;
        arguments.check().map_err(|why| self.wrong(&why))?;
        Ok(without_nulls(&json!(arguments)).unwrap_or_default().into())
    }

    async fn propose(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let own = self.parse(input)?.propose(sandbox).await?;
        Ok(own.unwrap_or_else(|| Proposal::of_arguments(input)))
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let Some(needs) = &self.needs else {
            return Err(ToolError::Failed(format!(
                "{} cannot be used in this run.",
                T::NAME
            )));
        };
        self.parse(call.input())?.run(needs, context).await
    }
}
