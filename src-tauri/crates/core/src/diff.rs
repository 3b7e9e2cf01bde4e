//! The difference between two versions of a file.

use crate::prelude::*;
use similar::{Algorithm, ChangeTag, udiff::UnifiedHunkHeader};
use std::{
    fmt::{self, Write},
    time::Instant,
};

const CONTEXT_LINES: usize = 3;
/// Past this the diff is still correct, only not the shortest.
const SEARCH_TIME: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Diff {
    /// Unified hunks without a file header. Only a line feed ends a line.
    pub text: String,
    pub added: u64,
    pub removed: u64,
    /// Said in place of, or beside, the hunks: a binary file, a changed mode.
    pub note: Option<String>,
}

impl Diff {
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        if old.contains(&0) || new.contains(&0) {
            return Self::noted(format!(
                "Binary content, {} bytes before and {} after.",
                old.len(),
                new.len()
            ));
        }
        let Hunks {
            bytes,
            added,
            removed,
        } = hunks(old, new);
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            let _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        }
        Self {
            text,
            added,
            removed,
            note: None,
        }
    }

    pub fn noted(note: String) -> Self {
        Self {
            note: Some(note),
            ..Self::default()
        }
    }
}

/// Unified hunks, in the files' own bytes.
#[derive(Default)]
pub struct Hunks {
    pub bytes: Vec<u8>,
    pub added: u64,
    pub removed: u64,
}

pub fn hunks(old: &[u8], new: &[u8]) -> Hunks {
    let [old, new] = [old, new].map(lines);
    let mut hunks = Hunks::default();
    for hunk in grouped_steps(&old, &new) {
        hunks
            .bytes
            .extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for change in hunk.iter().flat_map(|step| step.iter_changes(&old, &new)) {
            hunks.push(change.tag(), change.value());
        }
    }
    hunks
}

/// `old` with only these of the hunks that lead to `new`, counted from 0. `None` if there is no
/// such hunk, or if the search ran out of time and so may not have found those that were shown.
pub fn with_hunks(old: &[u8], new: &[u8], chosen: &[usize]) -> Option<Vec<u8>> {
    let [old, new] = [old, new].map(lines);
    let started = Instant::now();
    let hunks = grouped_steps(&old, &new);
    if started.elapsed() > SEARCH_TIME / 2 || chosen.iter().any(|&index| index >= hunks.len()) {
        return None;
    }
    let mut result = Vec::new();
    let mut position = 0;
    for (_, hunk) in hunks
        .iter()
        .enumerate()
        .filter(|(index, _)| chosen.contains(index))
    {
        let mut old_ranges = hunk
            .iter()
            .filter(|step| step.tag() != similar::DiffTag::Insert)
            .map(|step| step.old_range());
        let first = old_ranges.next().unwrap_or_default();
        result.extend(old.get(position..first.start)?.concat());
        position = old_ranges.next_back().unwrap_or(first).end;
        for step in hunk {
            result.extend(new.get(step.new_range())?.concat());
        }
    }
    result.extend(old.get(position..)?.concat());
    Some(result)
}

fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

fn grouped_steps(old: &[&[u8]], new: &[&[u8]]) -> Vec<Vec<similar::DiffOp>> {
    let deadline = Some(Instant::now() + SEARCH_TIME);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    similar::group_diff_ops(steps, CONTEXT_LINES)
}

impl Hunks {
    fn push(&mut self, tag: ChangeTag, line: &[u8]) {
        self.added += u64::from(tag == ChangeTag::Insert);
        self.removed += u64::from(tag == ChangeTag::Delete);
        self.bytes.push(match tag {
            ChangeTag::Equal => b' ',
            ChangeTag::Delete => b'-',
            ChangeTag::Insert => b'+',
        });
        self.bytes.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            self.bytes
                .extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(note) = &self.note {
            writeln!(f, "{note}")?;
        }
        f.write_str(&self.text)
    }
}
