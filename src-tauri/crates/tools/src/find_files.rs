//! `find_files`.

use crate::{
    list_files::{scope, whole_workspace},
    prelude::*,
    read_file::missing,
};
use globset::{GlobBuilder, GlobSet};
use paddock_core::text::count;

const MAX_FOUND: usize = 300;
const MOST_SEARCHED: usize = 500_000;

/// Find files by name, at any depth.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct FindFiles {
    /// A glob, such as *.py or src/**/test_*.{js,ts}
    pattern: String,
    #[serde(default = "whole_workspace")]
    path: String,
}

impl TypedTool for FindFiles {
    const NAME: &str = "find_files";
    const KIND: ToolKind = ToolKind::Find;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        matcher(&self.pattern).map(drop)
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        let finding = files_below(&context, &self.path, Some(&self.pattern));
        let Some(found) = context.stop.run_until_cancelled(finding).await else {
            return Ok(ToolOutput::stopped());
        };
        let mut lines = found?;
        let total = lines.len();
        lines.truncate(MAX_FOUND);
        if total == 0 {
            lines.push("[No file fits.]".into());
        } else if total > MAX_FOUND {
            lines.push(format!(
                "[{total} files fit. Narrow the pattern or the path.]"
            ));
        }
        Ok(ToolOutput::done(
            lines.join("\n"),
            count(total, "file", "files"),
        ))
    }
}

/// Sorted. The glob may be written from `path` or from the workspace.
pub(crate) async fn files_below(
    context: &ToolContext<'_>,
    path: &str,
    glob: Option<&str>,
) -> Result<Vec<String>> {
    let all = context
        .sandbox
        .files(scope(context, path, MOST_SEARCHED))
        .await?;
    let mut files = all.ok_or_else(|| missing(path))?;
    if files.len() > MOST_SEARCHED {
        return Err(ToolError::Failed(format!(
            "{path} has too many files. Narrow the path."
        )));
    }
    if let Some(glob) = glob {
        let glob = matcher(glob).map_err(ToolError::Failed)?;
        let folder = format!("{path}/");
        files.retain(|file| {
            glob.is_match(file)
                || file
                    .strip_prefix(&folder)
                    .is_some_and(|rest| glob.is_match(rest))
        });
    }
    files.sort();
    Ok(files)
}

/// A glob without a slash fits a name in any folder.
pub(crate) fn matcher(glob: &str) -> Result<GlobSet, String> {
    if glob.len() > 1_000 {
        return Err("the glob is longer than 1,000 bytes".into());
    }
    let whole = if glob.contains('/') {
        glob.trim_start_matches("/workspace/")
            .trim_start_matches("./")
            .to_owned()
    } else {
        format!("**/{glob}")
    };
    let built = GlobBuilder::new(&whole).literal_separator(true).build();
    built
        .and_then(|glob| GlobSet::new([glob]))
        .map_err(|error| error.kind().to_string())
}
