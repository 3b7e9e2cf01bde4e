//! One tool of an MCP server.

use crate::schema::Checked;
use paddock_core::{
    approval::Preview,
    message::{Outcome, ToolOutput},
    prelude::*,
    sandbox::Sandbox,
    text::abridged,
    tool::{Cleared, Proposal, Tool, ToolContext, ToolError},
    tool_kind::{ToolKind, ToolSpec},
};
use rmcp::{
    ServiceError,
    model::CallToolRequestParams,
    service::{Peer, RoleClient},
};

const MAX_RESULT_BYTES: usize = 4 << 20;

pub(super) struct McpTool {
    tool: Checked,
    server: String,
    /// As the server spells it.
    own_name: String,
    /// Changes with anything that the server says about the tool.
    fingerprint: String,
    peer: Peer<RoleClient>,
    seconds: u32,
}

impl McpTool {
    pub fn new(
        server: &str,
        listed: &rmcp::model::Tool,
        peer: Peer<RoleClient>,
        seconds: u32,
    ) -> Result<Self, String> {
        let name = paddock_core::text::plain_name(&format!("mcp__{server}__{}", listed.name));
        let mut schema = serde_json::Map::clone(&listed.input_schema);
        schema.entry("type").or_insert("object".into());
        let mut definition = json!([listed.name, listed.description, schema, listed.annotations]);
        definition.sort_all_objects();
        let spec = ToolSpec {
            name,
            description: listed.description.as_deref().unwrap_or_default().into(),
            schema: schema.into(),
            kind: ToolKind::Mcp,
        };
        let fingerprint = format!("{:.32}", paddock_core::digest(definition.to_string()));
        Ok(Self {
            tool: Checked::new(spec)?,
            server: server.into(),
            own_name: listed.name.to_string(),
            fingerprint,
            peer,
            seconds,
        })
    }
}

#[async_trait]
impl Tool for McpTool {
    fn spec(&self) -> &ToolSpec {
        &self.tool.spec
    }

    fn fingerprint(&self) -> Option<&str> {
        Some(&self.fingerprint)
    }

    async fn normalise(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        self.tool.check(input)
    }

    async fn propose(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let preview = Preview::Mcp {
            server: self.server.clone(),
            description: self.tool.spec.description.clone(),
            json: format!("{input:#}"),
        };
        Ok(Proposal {
            preview,
            binding: Some(self.fingerprint.clone()),
        })
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        if self.peer.is_transport_closed() {
            return Err(ToolError::Failed(format!(
                "The MCP server {} has ended, so the call was not sent.",
                self.server
            )));
        }
        let request = CallToolRequestParams::new(self.own_name.clone())
            .with_arguments(call.input().as_object().cloned().unwrap_or_default());
        let lost =
            |why: &str| ToolError::SandboxLost(format!("The MCP server {} {why}.", self.server));
        let limit = Duration::from_secs(self.seconds.into());
        let answer = tokio::time::timeout(limit, self.peer.call_tool(request));
        let result = context
            .stop
            .run_until_cancelled(answer)
            .await
            .ok_or_else(|| lost("was told that the user stopped the run"))?
            .map_err(|_| lost("did not answer in time"))?
            .map_err(|error| match error {
                ServiceError::McpError(error) => ToolError::Failed(abridged(&error.message, 4_000)),
                _ if error.is_authorization_required() => ToolError::Failed(format!(
                    "The user must sign in to the MCP server {} again. The call did not run.",
                    self.server
                )),
                _ => lost("broke off"),
            })?;
        let mut parts: Vec<_> = result
            .content
            .iter()
            .map(|block| describe(&json!(block)))
            .collect();
        if let Some(data) = result.structured_content
            && !parts.iter().any(|part| repeats(part, &data))
        {
            parts.push(data.to_string());
        }
        let text = if parts.is_empty() {
            "[Done.]".into()
        } else {
            parts.join("\n")
        };
        let outcome = match result.is_error {
            Some(true) => Outcome::Failed,
            _ => Outcome::Done,
        };
        Ok(ToolOutput::ended(
            outcome,
            abridged(&text, MAX_RESULT_BYTES),
        ))
    }
}

/// Most servers send their structured result as text too, a plain one under the name `result`.
fn repeats(text: &str, data: &Value) -> bool {
    let said = serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    said == *data || json!({ "result": said }) == *data
}

/// The model is given text only.
fn describe(block: &Value) -> String {
    let text = |places: &[&str]| {
        places
            .iter()
            .find_map(|place| block.pointer(place)?.as_str())
    };
    match text(&["/text", "/resource/text"]) {
        Some(text) => text.into(),
        None => format!(
            "[{} left out: {}]",
            text(&["/type"]).unwrap_or("content"),
            text(&["/uri", "/resource/uri", "/mimeType"]).unwrap_or_default()
        ),
    }
}
