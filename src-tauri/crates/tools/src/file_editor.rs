//! `sandbox_file_editor`, the one tool with which Strands agents view and change files.

use crate::{
    list_files::ListFiles,
    prelude::*,
    read_file::Excerpt,
    rewrite::{Rewrite, nothing_changed},
};
use paddock_core::sandbox::SandboxError;

/// View, create or edit a file.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct FileEditor {
    command: Command,
    path: String,
    file_text: Option<String>,
    /// First and last line; -1 is the end
    view_range: Option<[i64; 2]>,
    old_str: Option<String>,
    new_str: Option<String>,
    /// The line to insert after
    insert_line: Option<Count<0>>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Command {
    View,
    Create,
    StrReplace,
    Insert,
}

impl Rewrite for FileEditor {
    fn path(&self) -> &str {
        &self.path
    }

    fn rewrite(&self, old: Option<&[u8]>) -> Result<Vec<u8>> {
        let [file_text, old_str, new_str] = [&self.file_text, &self.old_str, &self.new_str]
            .map(|text| text.as_deref().unwrap_or_default());
        let edited = match self.command {
            Command::Create if old.is_some() => {
                return Err(ToolError::Failed(format!(
                    "{} exists. Use str_replace.",
                    self.path
                )));
            }
            Command::Create => Ok(file_text.into()),
            Command::Insert => {
                let after = self.insert_line.map_or(0, |line| line.0 as usize);
                self.text_of(old)?.insert(after, new_str)
            }
            _ => self.text_of(old)?.replace(old_str, new_str),
        };
        edited.map_err(nothing_changed)
    }
}

impl TypedTool for FileEditor {
    const NAME: &str = "sandbox_file_editor";
    const KIND: ToolKind = ToolKind::Editor;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        let lacking = match self.command {
            Command::Create if self.file_text.is_none() => "file_text",
            Command::StrReplace if self.old_str.is_none() => "old_str",
            Command::Insert if self.insert_line.is_none() => "insert_line",
            Command::Insert if self.new_str.is_none() => "new_str",
            _ => return Ok(()),
        };
        Err(format!("this command needs {lacking}"))
    }

    async fn propose(&self, sandbox: &dyn Sandbox) -> Result<Option<Proposal>> {
        match self.command {
            Command::View => Ok(None),
            _ => self.preview(sandbox).await,
        }
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        if self.command != Command::View {
            return self.write(context.sandbox).await;
        }
        let bytes = match context.sandbox.read_file(&self.path).await {
            Err(SandboxError::IsFolder(_)) => {
                return ListFiles { path: self.path }.run(&(), context).await;
            }
            read => read?,
        };
        let [first, last] = self.view_range.unwrap_or([1, -1]);
        let first = first.max(1) as usize;
        let limit = usize::try_from(last).map_or(usize::MAX, |last| last.saturating_sub(first) + 1);
        Excerpt {
            path: &self.path,
            first,
            limit,
            numbered: true,
        }
        .of(bytes)
    }
}
