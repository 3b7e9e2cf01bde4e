//! Tools that change one file.

use crate::arguments::{Arguments, Kind, Signature, required};
use crate::read::missing;
use crate::text_file::TextFile;
use async_trait::async_trait;
use paddock_core::approval::{ChangeKind, Preview};
use paddock_core::diff::Diff;
use paddock_core::gate::Cleared;
use paddock_core::sandbox::{Sandbox, SandboxError};
use paddock_core::tool::{Proposal, Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use serde_json::Value;

/// A tool that works out a file's new content from its old.
pub(crate) trait Rewrite: Send + Sync {
    const SIGNATURE: Signature;

    fn check(_input: &Value) -> Result<(), ToolError> {
        Ok(())
    }

    fn rewrite(input: &Value, old: Option<&[u8]>) -> Result<Vec<u8>, ToolError>;
}

pub(crate) struct Rewriting<R>(pub R);

#[async_trait]
impl<R: Rewrite> Tool for Rewriting<R> {
    fn spec(&self) -> ToolSpec {
        R::SIGNATURE.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let input = R::SIGNATURE.normalise(input, sandbox).await?;
        R::check(&input).map(|()| input)
    }

    async fn propose(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let path = input.text("path");
        let old = sandbox.read_file(path).await?;
        let diff = difference(old.as_deref(), &R::rewrite(input, old.as_deref())?);
        let change = if old.is_some() {
            ChangeKind::Modified
        } else {
            ChangeKind::Added
        };
        Ok(Proposal {
            preview: Preview::Change {
                path: path.into(),
                change,
                diff,
            },
            binding: old.map(paddock_core::digest),
        })
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let path = call.input().text("path");
        let old = context.sandbox.read_file(path).await?;
        let new = R::rewrite(call.input(), old.as_deref())?;
        if old.as_ref() == Some(&new) {
            return Ok(ToolOutput::done(
                format!("{path} already had this content. Nothing changed."),
                "unchanged",
            ));
        }
        context.sandbox.write_file(path, &new).await?;
        let Diff { added, removed, .. } = difference(old.as_deref(), &new);
        let verb = if old.is_some() { "Changed" } else { "Created" };
        Ok(ToolOutput::done(
            format!("{verb} {path} (+{added} -{removed} lines)."),
            format!("+{added} −{removed}"),
        ))
    }
}

pub(crate) struct WriteFile;

impl Rewrite for WriteFile {
    const SIGNATURE: Signature = Signature {
        name: "write_file",
        description: "Create a file in the workspace, or replace all of one.",
        parameters: &[
            required("path", Kind::Path, ""),
            required("content", Kind::Text, ""),
        ],
    };

    fn rewrite(input: &Value, old: Option<&[u8]>) -> Result<Vec<u8>, ToolError> {
        let content = input.text("content");
        match old.and_then(TextFile::decode) {
            Some(file) => file.replace_all(content).map_err(nothing_changed),
            None => Ok(content.into()),
        }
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
        edit_text(input, old, |file| {
            file.replace(input.text("old_str"), input.text("new_str"))
        })
    }
}

pub(crate) fn edit_text(
    input: &Value,
    old: Option<&[u8]>,
    edit: impl FnOnce(TextFile) -> Result<Vec<u8>, &'static str>,
) -> Result<Vec<u8>, ToolError> {
    let file = TextFile::decode(old.ok_or_else(|| missing(input.text("path")))?);
    file.ok_or("the file is binary.")
        .and_then(edit)
        .map_err(nothing_changed)
}

fn nothing_changed(why: &str) -> ToolError {
    ToolError::Failed(format!("Nothing changed: {why}"))
}

pub(crate) struct WriteDraft;

impl Rewrite for WriteDraft {
    const SIGNATURE: Signature = Signature {
        name: "write_draft",
        description: "Write a Markdown file, such as a plan or a report.",
        parameters: WriteFile::SIGNATURE.parameters,
    };

    fn check(input: &Value) -> Result<(), ToolError> {
        let is_markdown = [".md", ".markdown"]
            .iter()
            .any(|ending| input.text("path").to_lowercase().ends_with(ending));
        if is_markdown {
            Ok(())
        } else {
            Err(Self::SIGNATURE.wrong("path must end in .md; use write_file for other files"))
        }
    }

    fn rewrite(input: &Value, old: Option<&[u8]>) -> Result<Vec<u8>, ToolError> {
        WriteFile::rewrite(input, old)
    }
}

/// UTF-16 is compared as text, where it would otherwise count as binary.
fn difference(old: Option<&[u8]>, new: &[u8]) -> Diff {
    let readable = |bytes: &[u8]| {
        TextFile::decode(bytes)
            .filter(|_| bytes.contains(&0))
            .map_or_else(|| bytes.to_vec(), |file| file.text().into())
    };
    Diff::between(&readable(old.unwrap_or_default()), &readable(new))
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
            // A link to a folder can be deleted, and resolves to another path than its own.
            Err(SandboxError::Refused(why))
                if why.ends_with("is a folder.") && sandbox.resolve(path).await? == path =>
            {
                return Err(ToolError::Failed(format!(
                    "{why} delete_file deletes one file."
                )));
            }
            Err(SandboxError::Refused(_)) => (
                Diff::noted("Not shown: this is a link, or no small regular file.".into()),
                None,
            ),
            Err(lost) => return Err(lost.into()),
        };
        Ok(Proposal {
            preview: Preview::Change {
                path: path.into(),
                change: ChangeKind::Deleted,
                diff,
            },
            binding,
        })
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let path = call.input().text("path");
        context.sandbox.delete_file(path).await?;
        Ok(ToolOutput::done(format!("Deleted {path}."), "deleted"))
    }
}
