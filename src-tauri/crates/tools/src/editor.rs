//! `sandbox_file_editor`, the one tool with which Strands agents view and change files.

use crate::arguments::{Arguments, Kind, Signature, optional, required};
use crate::read::{excerpt, list, missing};
use crate::write::{Rewrite, Rewriting, edit_text};
use async_trait::async_trait;
use paddock_core::gate::Cleared;
use paddock_core::sandbox::{Sandbox, SandboxError};
use paddock_core::tool::{Proposal, Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use serde_json::Value;

pub(crate) struct FileEditor;

struct Change;

impl Rewrite for Change {
    const SIGNATURE: Signature = Signature {
        name: "sandbox_file_editor",
        description: "View, create or edit a file.",
        parameters: &[
            required("command", Kind::Text, "view, create, str_replace or insert"),
            required("path", Kind::Path, ""),
            optional("file_text", Kind::Text, ""),
            optional(
                "view_range",
                Kind::Lines,
                "First and last line; -1 is the end",
            ),
            optional("old_str", Kind::Text, ""),
            optional("new_str", Kind::Text, ""),
            optional("insert_line", Kind::Position, "The line to insert after"),
        ],
    };

    fn rewrite(input: &Value, old: Option<&[u8]>) -> Result<Vec<u8>, ToolError> {
        match input.text("command") {
            "create" if old.is_some() => Err(ToolError::Failed(format!(
                "{} exists. Use str_replace.",
                input.text("path")
            ))),
            "create" => Ok(input.text("file_text").into()),
            "insert" => edit_text(input, old, |file| {
                file.insert(
                    input.count("insert_line").unwrap_or(0) as usize,
                    input.text("new_str"),
                )
            }),
            _ => edit_text(input, old, |file| {
                file.replace(input.text("old_str"), input.text("new_str"))
            }),
        }
    }
}

#[async_trait]
impl Tool for FileEditor {
    fn spec(&self) -> ToolSpec {
        Change::SIGNATURE.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let input = Change::SIGNATURE.normalise(input, sandbox).await?;
        let needed: &[&str] = match input.text("command") {
            "view" => &[],
            "create" => &["file_text"],
            "str_replace" => &["old_str"],
            "insert" => &["insert_line", "new_str"],
            _ => {
                return Err(
                    Change::SIGNATURE.wrong("command must be view, create, str_replace or insert")
                );
            }
        };
        match needed.iter().find(|name| input.get(name).is_none()) {
            Some(name) => Err(Change::SIGNATURE.wrong(&format!("this command needs {name}"))),
            None => Ok(input),
        }
    }

    async fn propose(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        if input.text("command") == "view" {
            Ok(Proposal::of_arguments(input))
        } else {
            Rewriting(Change).propose(input, sandbox).await
        }
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        if call.input().text("command") != "view" {
            return Rewriting(Change).execute(call, context).await;
        }
        let path = call.input().text("path");
        let line = |index: usize| {
            call.input()
                .get("view_range")?
                .get(index)?
                .as_u64()
                .map(|line| line as usize)
        };
        let first = line(0).unwrap_or(1).max(1);
        let limit = line(1).map_or(usize::MAX, |last| last.saturating_sub(first) + 1);
        match context.sandbox.read_file(path).await {
            Err(SandboxError::Refused(why)) if why.ends_with("is a folder.") => {
                list(&context, path).await
            }
            read => excerpt(
                path,
                &read?.ok_or_else(|| missing(path))?,
                first,
                limit,
                true,
            ),
        }
    }
}
