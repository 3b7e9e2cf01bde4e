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

/// Search the workspace's text files. Returns paths and line ranges.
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
        let ranges: String = matches
            .chunk_by(are_neighbours)
            .map(describe_range)
            .collect();
        Ok(ToolOutput::done(
            ranges + advice,
            count(matches.len(), "match", "matches"),
        ))
    }
}

fn are_neighbours(one: &Match, next: &Match) -> bool {
    one.path == next.path && one.line.checked_add(1) == Some(next.line)
}

/// A range is shown with its first line.
fn describe_range(range: &[Match]) -> String {
    let (first, lines) = match range {
        [] => return String::new(),
        [only] => (only, only.line.to_string()),
        [first, .., last] => (first, format!("{}-{}", first.line, last.line)),
    };
    format!(
        "{}:{lines}: {}\n",
        first.path,
        first_line(&first.text, MAX_MATCH_CHARS)
    )
}
