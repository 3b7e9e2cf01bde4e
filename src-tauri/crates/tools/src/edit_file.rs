//! `edit_file`.

use crate::{
    prelude::*,
    rewrite::{Rewrite, nothing_changed},
};

/// Replace one piece of text in a file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct EditFile {
    path: String,
    /// Must occur exactly once, unless replace_all is true
    old_str: String,
    new_str: String,
    replace_all: Option<bool>,
}

impl Rewrite for EditFile {
    fn path(&self) -> &str {
        &self.path
    }

    fn rewrite(&self, old: Option<&[u8]>) -> Result<Vec<u8>> {
        let file = self.text_of(old)?;
        let edited = match self.replace_all {
            Some(true) => file.replace_each(&self.old_str, &self.new_str),
            _ => file.replace(&self.old_str, &self.new_str),
        };
        edited.map_err(nothing_changed)
    }
}

impl TypedTool for EditFile {
    const NAME: &str = "edit_file";
    const KIND: ToolKind = ToolKind::Edit;
    type Needs = ();

    async fn propose(&self, sandbox: &dyn Sandbox) -> Result<Option<Proposal>> {
        self.preview(sandbox).await
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        self.write(context.sandbox).await
    }
}
