//! Tools that only look.

use crate::arguments::{Arguments, Kind, Signature, optional, required};
use crate::text_file::{NOT_UTF8, TextFile};
use async_trait::async_trait;
use paddock_core::gate::Cleared;
use paddock_core::sandbox::{Match, Sandbox, SearchScope};
use paddock_core::text::{count, first_line};
use paddock_core::tool::{Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use serde_json::Value;
use std::fmt::Write;

const MAX_READ_CHARS: usize = 12_000;
const MAX_LISTED: usize = 300;
const MAX_MATCHES: usize = 100;
const MAX_MATCH_CHARS: usize = 160;
const SKIPPED_FOLDERS: [&str; 5] = [".git", "node_modules", ".venv", "__pycache__", "target"];

pub(crate) struct ReadFile;

const READ_FILE: Signature = Signature {
    name: "read_file",
    description: "Read a text file in the workspace, up to 12,000 characters at a time.",
    parameters: &[
        required("path", Kind::Path, ""),
        optional("offset", Kind::Count(1 << 32), "First line, from 1"),
        optional("limit", Kind::Count(1 << 32), "Most lines"),
    ],
};

#[async_trait]
impl Tool for ReadFile {
    fn spec(&self) -> ToolSpec {
        READ_FILE.spec()
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let mut input = input.clone();
        // Models that count from zero mean the start.
        if let Some(offset) = input.get_mut("offset").filter(|offset| **offset == 0) {
            *offset = 1.into();
        }
        READ_FILE.normalise(&input, sandbox).await
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let input = call.input();
        let path = call.input().text("path");
        let bytes = context
            .sandbox
            .read_file(path)
            .await?
            .ok_or_else(|| missing(path))?;
        let limit = input
            .count("limit")
            .map_or(usize::MAX, |limit| limit as usize);
        excerpt(
            path,
            &bytes,
            input.count("offset").unwrap_or(1) as usize,
            limit,
            false,
        )
    }
}

pub(crate) fn missing(path: &str) -> ToolError {
    ToolError::Failed(format!(
        "{path} does not exist. Use list_files or search_files to find the right path."
    ))
}

/// `numbered` is the file editor's way of showing lines.
pub(crate) fn excerpt(
    path: &str,
    bytes: &[u8],
    first: usize,
    limit: usize,
    numbered: bool,
) -> Result<ToolOutput, ToolError> {
    let Some(file) = TextFile::decode(bytes) else {
        return Err(ToolError::Failed(format!(
            "{path} is binary ({} bytes). Inspect it with sandbox_bash.",
            bytes.len()
        )));
    };
    let text = file.text();
    let total = text.lines().count();
    if total == 0 {
        return Ok(ToolOutput::done("[The file is empty.]", "empty"));
    }
    if first > total {
        return Err(ToolError::Failed(format!(
            "{path} has only {}.",
            count(total, "line", "lines")
        )));
    }
    let mut content = String::new();
    let mut room = MAX_READ_CHARS;
    let mut last = first - 1;
    for line in text.split_inclusive('\n').skip(first - 1).take(limit) {
        match room.checked_sub(line.chars().count()) {
            Some(left) => (room, last) = (left, last + 1),
            None if content.is_empty() => {
                content.extend(line.chars().take(room));
                let _ = write!(
                    content,
                    "\n[Line {first} is cut off here. See the rest of it with sandbox_bash.]"
                );
                last = first;
                break;
            }
            None => break,
        }
        if numbered {
            let _ = write!(content, "{last:>6}\t");
        }
        content.push_str(line);
    }
    if last < total {
        let next = if numbered {
            format!("view_range=[{}, -1]", last + 1)
        } else {
            format!("offset={}", last + 1)
        };
        let _ = write!(
            content,
            "\n[Lines {first} to {last} of {total}. Go on with {next}.]"
        );
    }
    if file.has_unknown_encoding() {
        let _ = write!(content, "\n{NOT_UTF8}");
    }
    Ok(ToolOutput::done(
        content,
        count(last + 1 - first, "line", "lines"),
    ))
}

pub(crate) struct ListFiles;

const LIST_FILES: Signature = Signature {
    name: "list_files",
    description: "List the files in a folder of the workspace, three levels deep.",
    parameters: &[optional("path", Kind::Path, "")],
};

#[async_trait]
impl Tool for ListFiles {
    fn spec(&self) -> ToolSpec {
        LIST_FILES.spec()
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        LIST_FILES.normalise(input, sandbox).await
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        list(&context, call.input().text("path")).await
    }
}

pub(crate) async fn list(context: &ToolContext<'_>, path: &str) -> Result<ToolOutput, ToolError> {
    let Some(listed) = context
        .stop
        .run_until_cancelled(context.sandbox.list(scope(context, path, MAX_LISTED)))
        .await
    else {
        return Ok(ToolOutput::stopped());
    };
    let prefix = if path == "." {
        String::new()
    } else {
        format!("{path}/")
    };
    let mut entries: Vec<_> = listed?
        .ok_or_else(|| missing(path))?
        .iter()
        .map(|entry| format!("{prefix}{entry}"))
        .collect();
    let more = entries.len() > MAX_LISTED;
    entries.truncate(MAX_LISTED);
    entries.sort();
    let summary = count(entries.len(), "entry", "entries");
    entries.extend(more.then(|| "[There are more. List a subfolder to see them.]".into()));
    Ok(ToolOutput::done(
        if entries.is_empty() {
            format!("[{path} has nothing in it.]")
        } else {
            entries.join("\n")
        },
        summary,
    ))
}

pub(crate) struct SearchFiles;

const SEARCH_FILES: Signature = Signature {
    name: "search_files",
    description: "Search the workspace's text files. Returns paths and line ranges.",
    parameters: &[
        required("pattern", Kind::Text, "A regular expression"),
        optional("path", Kind::Path, ""),
    ],
};

#[async_trait]
impl Tool for SearchFiles {
    fn spec(&self) -> ToolSpec {
        SEARCH_FILES.spec()
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        SEARCH_FILES.normalise(input, sandbox).await
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let input = call.input();
        let search = context.sandbox.search(
            scope(&context, input.text("path"), MAX_MATCHES),
            input.text("pattern"),
        );
        let Some(found) = context.stop.run_until_cancelled(search).await else {
            return Ok(ToolOutput::stopped());
        };
        let matches = found?.ok_or_else(|| missing(input.text("path")))?;
        let total = matches.len();
        let advice = match total {
            0 => "[No matches.]",
            1..=MAX_MATCHES => "[Read a range with read_file.]",
            _ => "[There are more. Narrow the pattern or the path.]",
        };
        Ok(ToolOutput::done(
            line_ranges(&matches) + advice,
            count(total.min(MAX_MATCHES), "match", "matches"),
        ))
    }
}

/// Joins matches on neighbouring lines into one range, shown with its first line.
fn line_ranges(matches: &[Match]) -> String {
    let mut ranges: Vec<(&str, u64, u64, &str)> = Vec::new();
    for Match { path, line, text } in matches.iter().take(MAX_MATCHES) {
        let path = path.as_str();
        let number = *line;
        match ranges.last_mut() {
            Some((last_path, _, end, _))
                if *last_path == path && end.checked_add(1) == Some(number) =>
            {
                *end = number
            }
            _ => ranges.push((path, number, number, text)),
        }
    }
    let describe = |(path, start, end, text): (&str, u64, u64, &str)| {
        let end = if end > start {
            format!("-{end}")
        } else {
            String::new()
        };
        format!(
            "{path}:{start}{end}: {}\n",
            first_line(text, MAX_MATCH_CHARS)
        )
    };
    ranges.into_iter().map(describe).collect()
}

fn scope<'a>(context: &ToolContext<'a>, path: &'a str, most: usize) -> SearchScope<'a> {
    // One more than is shown tells whether there are more.
    SearchScope {
        path,
        most: most + 1,
        skipped: &SKIPPED_FOLDERS,
        stop: context.stop,
    }
}
