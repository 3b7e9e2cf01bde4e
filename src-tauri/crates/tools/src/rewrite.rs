//! What the tools that change one file have in common.

use crate::{prelude::*, read_file::missing, text_file::TextFile};
use paddock_core::{
    approval::{ChangeKind, Preview},
    diff::Diff,
};

/// A change that works out a file's new content from its old.
pub(crate) trait Rewrite: Sync {
    fn path(&self) -> &str;

    fn rewrite(&self, old: Option<&[u8]>) -> Result<Vec<u8>>;

    async fn preview(&self, sandbox: &dyn Sandbox) -> Result<Option<Proposal>> {
        let old = sandbox.read_file(self.path()).await?;
        let new = self.rewrite(old.as_deref())?;
        let preview = Preview::Change {
            path: self.path().into(),
            change: if old.is_some() {
                ChangeKind::Modified
            } else {
                ChangeKind::Added
            },
            diff: difference(old.as_deref(), &new),
        };
        Ok(Some(Proposal {
            preview,
            binding: old.map(paddock_core::digest),
        }))
    }

    async fn write(&self, sandbox: &dyn Sandbox) -> Result<ToolOutput> {
        let path = self.path();
        let old = sandbox.read_file(path).await?;
        let new = self.rewrite(old.as_deref())?;
        if old.as_ref() == Some(&new) {
            return Ok(ToolOutput::done(
                format!("{path} already had this content. Nothing changed."),
                "unchanged",
            ));
        }
        sandbox.write_file(path, &new).await?;
        let Diff { added, removed, .. } = difference(old.as_deref(), &new);
        let verb = if old.is_some() { "Changed" } else { "Created" };
        Ok(ToolOutput::done(
            format!("{verb} {path} (+{added} -{removed} lines)."),
            format!("+{added} −{removed}"),
        ))
    }

    fn text_of(&self, old: Option<&[u8]>) -> Result<TextFile> {
        let old = old.ok_or_else(|| missing(self.path()))?;
        TextFile::decode(old).ok_or_else(|| nothing_changed("the file is binary."))
    }
}

pub(crate) fn nothing_changed(why: &str) -> ToolError {
    ToolError::Failed(format!("Nothing changed: {why}"))
}

/// UTF-16 is compared as text, where it would otherwise count as binary.
fn difference(old: Option<&[u8]>, new: &[u8]) -> Diff {
    let readable = |bytes: &[u8]| match TextFile::decode(bytes) {
        Some(file) if bytes.contains(&0) => file.text().into(),
        _ => bytes.to_vec(),
    };
    Diff::between(&readable(old.unwrap_or_default()), &readable(new))
}
