//! Tools that change one file.

use crate::arguments::{Arguments, Kind, Signature, required};
use crate::read::missing;
use async_trait::async_trait;
use memchr::memmem;
use paddock_core::approval::{ChangeKind, Preview};
use paddock_core::diff::Diff;
use paddock_core::gate::Cleared;
use paddock_core::sandbox::{Sandbox, SandboxError};
use paddock_core::tool::{Proposal, Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use serde_json::Value;

/// A tool that works out a file's new content from its old.
pub(crate) trait Rewrite: Send + Sync {
    const SIGNATURE: Signature;

    fn rewrite(input: &Value, old: Option<&[u8]>) -> Result<Vec<u8>, ToolError>;
}

pub(crate) struct Rewriting<R>(pub R);

#[async_trait]
impl<R: Rewrite> Tool for Rewriting<R> {
    fn spec(&self) -> ToolSpec {
        R::SIGNATURE.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        R::SIGNATURE.normalise(input, sandbox).await
    }

    async fn propose(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let path = input.text("path");
        let old = sandbox.read_file(path).await?;
        let diff = Diff::between(old.as_deref().unwrap_or_default(), &R::rewrite(input, old.as_deref())?);
        let change = if old.is_some() { ChangeKind::Modified } else { ChangeKind::Added };
        Ok(Proposal {
            preview: Preview::Change { path: path.into(), change, diff },
            binding: old.map(paddock_core::digest),
        })
    }

    async fn execute(&self, call: Cleared, context: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let path = call.input().text("path");
        let old = context.sandbox.read_file(path).await?;
        let new = R::rewrite(call.input(), old.as_deref())?;
        if old.as_ref() == Some(&new) {
            return Ok(ToolOutput::done(format!("{path} already had this content. Nothing changed."), "unchanged"));
        }
        context.sandbox.write_file(path, &new).await?;
        let Diff { added, removed, .. } = Diff::between(old.as_deref().unwrap_or_default(), &new);
        let verb = if old.is_some() { "Changed" } else { "Created" };
        Ok(ToolOutput::done(format!("{verb} {path} (+{added} -{removed} lines)."), format!("+{added} −{removed}")))
    }
}

pub(crate) struct WriteFile;

impl Rewrite for WriteFile {
    const SIGNATURE: Signature = Signature {
        name: "write_file",
        description: "Create a file in the workspace, or replace all of one.",
        parameters: &[required("path", Kind::Path, ""), required("content", Kind::Text, "")],
    };

    fn rewrite(input: &Value, _old: Option<&[u8]>) -> Result<Vec<u8>, ToolError> {
        Ok(input.text("content").into())
    }
}

pub(crate) struct EditFile;

impl Rewrite for EditFile {
    const SIGNATURE: Signature = Signature {
        name: "edit_file",
        description: "Replace one piece of text in a file.",
        parameters: &[
            required("path", Kind::Path, ""),
            required("old_str", Kind::Text, "Must occur exactly once"),
            required("new_str", Kind::Text, ""),
        ],
    };

    fn rewrite(input: &Value, old: Option<&[u8]>) -> Result<Vec<u8>, ToolError> {
        let (path, target) = (input.text("path"), input.text("old_str").as_bytes());
        let old = old.ok_or_else(|| missing(path))?;
        let fail = |why: &str| Err(ToolError::Failed(format!("Nothing changed: old_str {why}")));
        let Some(start) = memmem::find(old, target).filter(|_| !target.is_empty()) else {
            return fail(&format!("does not occur in {path}. Read the file and copy the text exactly."));
        };
        if memmem::rfind(old, target) != Some(start) {
            return fail(&format!("occurs more than once in {path}. Include more of the lines around it."));
        }
        let (before, rest) = old.split_at(start);
        Ok([before, input.text("new_str").as_bytes(), rest.split_at(target.len()).1].concat())
    }
}

pub(crate) struct DeleteFile;

const DELETE_FILE: Signature = Signature {
    name: "delete_file",
    description: "Delete one file from the workspace.",
    parameters: &[required("path", Kind::Entry, "")],
};

#[async_trait]
impl Tool for DeleteFile {
    fn spec(&self) -> ToolSpec {
        DELETE_FILE.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        DELETE_FILE.normalise(input, sandbox).await
    }

    async fn propose(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let path = input.text("path");
        let (diff, binding) = match sandbox.read_file(path).await {
            Ok(Some(old)) => (Diff::between(&old, &[]), Some(paddock_core::digest(old))),
            Ok(None) => return Err(missing(path)),
            Err(SandboxError::Refused(_)) => {
                (Diff::noted("Not shown: this is a link, or no small regular file.".into()), None)
            }
            Err(lost) => return Err(lost.into()),
        };
        Ok(Proposal { preview: Preview::Change { path: path.into(), change: ChangeKind::Deleted, diff }, binding })
    }

    async fn execute(&self, call: Cleared, context: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let path = call.input().text("path");
        context.sandbox.delete_file(path).await?;
        Ok(ToolOutput::done(format!("Deleted {path}."), "deleted"))
    }
}
