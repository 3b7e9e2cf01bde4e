//! A tool that the agent runs by itself. The gate only checks, shows and judges its calls.

use crate::Protocol;
use paddock_core::{
    approval::{ChangeKind, Preview},
    diff::Diff,
    message::ToolOutput,
    prelude::*,
    sandbox::{Sandbox, SandboxError},
    tool::{Cleared, Proposal, Tool, ToolContext, ToolError},
    tool_kind::{ToolKind, ToolSpec},
};
use std::path::Path;

pub struct ForeignTool {
    spec: ToolSpec,
    /// Paddock's own tool of that name, which knows how to show a call.
    twin: Option<Arc<dyn Tool>>,
}

impl ForeignTool {
    pub fn named(protocol: Protocol, name: &str, built_in: &[Arc<dyn Tool>]) -> Arc<dyn Tool> {
        let kind = protocol.kind_of(name);
        let is_twin = |tool: &&Arc<dyn Tool>| kind.names_a_path() && tool.spec().name == name;
        Arc::new(Self {
            spec: ToolSpec {
                name: name.into(),
                description: String::new(),
                schema: json!({ "type": "object" }),
                kind,
            },
            twin: built_in.iter().find(is_twin).cloned(),
        })
    }
}

#[async_trait]
impl Tool for ForeignTool {
    fn spec(&self) -> &ToolSpec {
        &self.spec
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let wrong = |why: &str| Err(ToolError::Failed(format!("Wrong arguments: {why}.")));
        let kind = self.spec.kind;
        let Some(mut fields) = input.as_object().cloned() else {
            return wrong("they must be an object");
        };
        if kind == ToolKind::Shell && !fields.get("command").is_some_and(Value::is_string) {
            return wrong("the command must be one text");
        }
        if kind.names_a_path() {
            let Some(Value::String(path)) = fields.get_mut("path") else {
                return wrong("the path must be one text");
            };
            *path = locate(path, kind, sandbox).await?;
        }
        Ok(fields.into())
    }

    async fn propose(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        if let Some(twin) = &self.twin
            && let Ok(proposal) = twin.propose(input, sandbox).await
        {
            return Ok(proposal);
        }
        let text = |name| input.get(name).and_then(Value::as_str);
        Ok(match (self.spec.kind, text("old_str"), text("new_str")) {
            (ToolKind::Shell, ..) => Preview::Command {
                command: text("command").unwrap_or_default().into(),
                timeout_seconds: input.get("timeout").and_then(Value::as_u64).unwrap_or(0),
                background: input.get("background") == Some(&Value::Bool(true)),
            }
            .into(),
            // As with a patch of several hunks.
            (ToolKind::Edit, Some(old), Some(new)) => Preview::Change {
                path: text("path").unwrap_or_default().into(),
                change: ChangeKind::Modified,
                diff: Diff {
                    note: Some(
                        "Only the agent's own lines, without their places in the file.".into(),
                    ),
                    ..Diff::between(old.as_bytes(), new.as_bytes())
                },
            }
            .into(),
            _ => Proposal::of_arguments(input),
        })
    }

    async fn execute(&self, _: Cleared, _: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        Err(ToolError::Failed(
            "Only the agent can run this tool.".into(),
        ))
    }
}

/// With links followed, and relative if it is inside the folder. A deletion is of the link itself.
async fn locate(written: &str, kind: ToolKind, sandbox: &dyn Sandbox) -> Result<String, ToolError> {
    let path = Path::new(written);
    let (to_follow, last) = match (path.parent().and_then(Path::to_str), path.file_name()) {
        (Some(folder), Some(name)) if kind == ToolKind::Delete => (folder, name.to_str()),
        _ => (written, None),
    };
    let resolved = match sandbox.resolve(to_follow).await {
        // The agent's tools reach more of a container than Paddock's do.
        Err(SandboxError::Refused(_)) if written.starts_with('/') => return Ok(written.into()),
        resolved => resolved?,
    };
    Ok(match last {
        Some(name) if resolved == "." => name.into(),
        Some(name) => format!("{}/{name}", resolved.trim_end_matches('/')),
        None => resolved,
    })
}
