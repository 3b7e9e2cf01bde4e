//! `search_files`.

use crate::{
    list_files::{scope, whole_workspace},
    prelude::*,
    read_file::missing,
};
use paddock_core::{
    sandbox::Match,
    text::{count, first_line},
};

const MAX_MATCHES: usize = 100;
const MAX_MATCH_CHARS: usize = 160;

/// Search the workspace's text files. Returns each matching line with its path and number.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SearchFiles {
    /// A regular expression
    pattern: String,
    #[serde(default = "whole_workspace")]
    path: String,
}

impl TypedTool for SearchFiles {
    const NAME: &str = "search_files";
    const KIND: ToolKind = ToolKind::Search;
    type Needs = ();

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        let scope = scope(&context, &self.path, MAX_MATCHES);
        let search = context.sandbox.search(scope, &self.pattern);
        let Some(found) = context.stop.run_until_cancelled(search).await else {
            return Ok(ToolOutput::stopped());
        };
        let mut matches = found?.ok_or_else(|| missing(&self.path))?;
        let advice = match matches.len() {
            0 => "[No matches.]",
            1..=MAX_MATCHES => "[Read a range with read_file.]",
            _ => "[There are more. Narrow the pattern or the path.]",
        };
        matches.truncate(MAX_MATCHES);
        let lines: String = matches.iter().map(describe).collect();
        Ok(ToolOutput::done(
            lines + advice,
            count(matches.len(), "match", "matches"),
        ))
    }
}

fn describe(Match { path, line, text }: &Match) -> String {
    format!("{path}:{line}: {}\n", first_line(text, MAX_MATCH_CHARS))
}
