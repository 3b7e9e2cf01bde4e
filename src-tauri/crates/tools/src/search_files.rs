//! `search_files`.

use crate::{
    find_files::{files_below, matcher},
    list_files::whole_workspace,
    prelude::*,
};
use paddock_core::{
    sandbox::{Match, Search},
    text::{count, first_line},
};

const MAX_LINES: usize = 100;
const MAX_LINES_WITH_CONTEXT: usize = 200;
const MAX_LINE_CHARS: usize = 160;

/// Search the workspace's text files. Returns each matching line with its path and number.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SearchFiles {
    /// A regular expression
    pattern: String,
    #[serde(default = "whole_workspace")]
    path: String,
    /// Only in such files, as *.py
    glob: Option<String>,
    ignore_case: Option<bool>,
    /// Lines around each match
    context: Option<Count<0, 20>>,
}

impl TypedTool for SearchFiles {
    const NAME: &str = "search_files";
    const KIND: ToolKind = ToolKind::Search;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        self.glob.take_if(|glob| glob.is_empty());
        self.glob
            .iter()
            .try_for_each(|glob| matcher(glob).map(drop))
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        let around = self.context.map_or(0, |lines| lines.0 as usize);
        let shown = if around == 0 {
            MAX_LINES
        } else {
            MAX_LINES_WITH_CONTEXT
        };
        let searching = async {
            let search = Search {
                files: &files_below(&context, &self.path, self.glob.as_deref()).await?,
                pattern: &self.pattern,
                ignore_case: self.ignore_case == Some(true),
                context: around,
                most_lines: shown + 1,
                stop: context.stop,
            };
            Ok::<_, ToolError>(context.sandbox.search(search).await?)
        };
        let Some(found) = context.stop.run_until_cancelled(searching).await else {
            return Ok(ToolOutput::stopped());
        };
        let mut lines = found?;
        let advice = match lines.len() {
            0 => "[No matches.]",
            length if length <= shown => "[Read a range with read_file.]",
            _ => "[There are more. Narrow the pattern or the path.]",
        };
        lines.truncate(shown);
        let matches = lines.iter().filter(|line| !line.is_context).count();
        let text: String = lines.iter().map(describe).collect();
        Ok(ToolOutput::done(
            text + advice,
            count(matches, "match", "matches"),
        ))
    }
}

/// As grep marks them.
fn describe(found: &Match) -> String {
    let mark = if found.is_context { '-' } else { ':' };
    let text = first_line(found.text.trim_start_matches('\u{feff}'), MAX_LINE_CHARS);
    format!("{}{mark}{}{mark} {text}\n", found.path, found.line)
}
