//! `list_files`.

use crate::{prelude::*, read_file::missing};
use paddock_core::{
    sandbox::{SKIPPED_FOLDERS, SearchScope},
    text::count,
};

const MAX_LISTED: usize = 300;

/// List the files in a folder of the workspace, three levels deep.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct ListFiles {
    #[serde(default = "whole_workspace")]
    pub path: String,
}

/// Spelt out, so that a rule about paths has one to look at.
pub(crate) fn whole_workspace() -> String {
    ".".into()
}

/// Asks for one more than is `shown`, which tells whether there are more.
pub(crate) fn scope<'a>(context: &ToolContext<'a>, path: &'a str, shown: usize) -> SearchScope<'a> {
    SearchScope {
        path,
        most: shown + 1,
        skipped: &SKIPPED_FOLDERS,
        stop: context.stop,
    }
}

impl TypedTool for ListFiles {
    const NAME: &str = "list_files";
    const KIND: ToolKind = ToolKind::List;
    type Needs = ();

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        let path = &self.path;
        let listing = context.sandbox.list(scope(&context, path, MAX_LISTED));
        let Some(listed) = context.stop.run_until_cancelled(listing).await else {
            return Ok(ToolOutput::stopped());
        };
        let mut entries = listed?.ok_or_else(|| missing(path))?;
        let has_more = entries.len() > MAX_LISTED;
        entries.truncate(MAX_LISTED);
        entries.sort();
        let summary = count(entries.len(), "entry", "entries");
        if path != "." {
            for entry in &mut entries {
                *entry = format!("{path}/{entry}");
            }
        }
        if has_more {
            entries.push("[There are more. List a subfolder to see them.]".into());
        } else if entries.is_empty() {
            entries.push(format!("[{path} has nothing in it.]"));
        }
        Ok(ToolOutput::done(entries.join("\n"), summary))
    }
}
