//! Searching files in the virtual shell.

use super::files::Files;
use crate::worker::{FILE_TIME, too_slow};
use paddock_core::sandbox::{MAX_FILE_BYTES, Match, SandboxError, Search};
use regex::{Regex, RegexBuilder};
use std::{
    collections::VecDeque,
    io::{BufRead, Read},
    time::Instant,
};

pub(super) struct Searcher {
    paths: Vec<String>,
    pattern: Regex,
    context: usize,
    most_lines: usize,
}

impl Searcher {
    pub fn new(search: Search<'_>) -> Result<Self, SandboxError> {
        let pattern = RegexBuilder::new(search.pattern)
            .case_insensitive(search.ignore_case)
            .build();
        let unusable =
            |error| SandboxError::Refused(format!("The pattern cannot be used: {error}"));
        Ok(Self {
            paths: search.files.into(),
            pattern: pattern.map_err(unusable)?,
            context: search.context,
            most_lines: search.most_lines,
        })
    }

    pub fn run(&self, files: &Files) -> Result<Vec<Match>, SandboxError> {
        let started = Instant::now();
        let mut found = Vec::new();
        for path in &self.paths {
            if started.elapsed() >= FILE_TIME {
                return Err(too_slow());
            }
            if found.len() < self.most_lines
                && let Some(text) = files.open_text(path)
            {
                self.search_file(path, text, &mut found);
            }
        }
        Ok(found)
    }

    /// Reads a line at a time, so that no file is too large. Like grep, it ends at the first NUL.
    fn search_file(&self, path: &str, mut file: impl BufRead, found: &mut Vec<Match>) {
        let mut before = VecDeque::new();
        let mut still_after = 0;
        let mut number = 1;
        while found.len() < self.most_lines {
            let mut bytes = Vec::new();
            let mut limited = file.by_ref().take(MAX_FILE_BYTES as u64);
            if limited.read_until(b'\n', &mut bytes).unwrap_or(0) == 0 || bytes.contains(&0) {
                break;
            }
            let text = String::from_utf8_lossy(&bytes);
            let text = text
                .trim_start_matches('\u{feff}')
                .trim_end_matches(['\n', '\r']);
            let line = Match {
                path: path.into(),
                line: number,
                text: text.into(),
                is_context: !self.pattern.is_match(text),
            };
            number += u64::from(bytes.ends_with(b"\n"));

            if !line.is_context {
                found.extend(before.drain(..).chain([line]));
                still_after = self.context;
            } else if still_after > 0 {
                found.push(line);
                still_after -= 1;
            } else {
                before.push_back(line);
                before.drain(..before.len().saturating_sub(self.context));
            }
        }
    }
}
