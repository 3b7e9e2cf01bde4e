//! `write_file`, and its lesser form `write_draft`.

use crate::{
    prelude::*,
    rewrite::{Rewrite, nothing_changed},
    text_file::TextFile,
};

/// Create a file in the workspace, or replace all of one.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WriteFile {
    path: String,
    content: String,
}

impl Rewrite for WriteFile {
    fn path(&self) -> &str {
        &self.path
    }

    fn rewrite(&self, old: Option<&[u8]>) -> Result<Vec<u8>> {
        match old.and_then(TextFile::decode) {
            Some(file) => file.replace_all(&self.content).map_err(nothing_changed),
            None => Ok(self.content.as_str().into()),
        }
    }
}

impl TypedTool for WriteFile {
    const NAME: &str = "write_file";
    const KIND: ToolKind = ToolKind::Write;
    type Needs = ();

    async fn propose(&self, sandbox: &dyn Sandbox) -> Result<Option<Proposal>> {
        self.preview(sandbox).await
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        self.write(context.sandbox).await
    }
}

/// Write a Markdown file, such as a plan or a report.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct WriteDraft(WriteFile);

impl TypedTool for WriteDraft {
    const NAME: &str = "write_draft";
    const KIND: ToolKind = ToolKind::Draft;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        let path = self.0.path.to_lowercase();
        if !path.ends_with(".md") && !path.ends_with(".markdown") {
            return Err("path must end in .md; use write_file for other files".into());
        }
        Ok(())
    }

    async fn propose(&self, sandbox: &dyn Sandbox) -> Result<Option<Proposal>> {
        self.0.preview(sandbox).await
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        self.0.write(context.sandbox).await
    }
}
