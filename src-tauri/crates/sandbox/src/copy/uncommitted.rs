//! Telling a change that wipes the user's uncommitted work from one that builds on it.

use super::{
    checkpoints::{Checkpoint, USERS_EDITS},
    comparison::{Change, Comparison},
    git::Committed,
    merge::merge,
    tree::{Content, bytes_of},
};
use similar::{Algorithm, DiffTag};
use std::{
    collections::HashSet,
    ops::Range,
    time::{Duration, Instant},
};

/// Fewer new lines than this may be a stub that the agent was asked to fill in.
const LEAST_LINES_OF_WORK: usize = 3;
const SEARCH_TIME: Duration = Duration::from_millis(500);

impl Comparison<'_> {
    pub fn loses_uncommitted_work(
        &self,
        committed: &Committed,
        history: &[Checkpoint],
        change: &Change,
    ) -> bool {
        let Some(base) = &change.base else {
            return false;
        };
        if committed.head.has(&change.path, &base.bytes) {
            return false;
        }
        let head = committed.in_head(&change.path);

        let staged = committed.in_index(&change.path);
        let new = change.new.as_ref().map(|new| new.bytes.as_slice());
        let loses = |mine: &Content| {
            // A link cannot be built on, only replaced.
            (mine.is_link() && head.as_ref() != Some(&mine.bytes))
                || is_lost(head.as_deref(), &mine.bytes, new)
                || (staged.is_some() && is_lost(staged.as_deref(), &mine.bytes, new))
        };
        (loses(base) && self.without_own_applies(change).as_ref().is_some_and(loses))
            || self.loses_moved_work(committed, &change.path, new)
            || self.puts_older_lines_back(history, change)
    }

    /// Uncommitted work is still the user's after an Apply has moved its file.
    /// Git knows it by the old name.
    fn loses_moved_work(&self, committed: &Committed, path: &str, new: Option<&[u8]>) -> bool {
        self.manifest
            .applies
            .iter()
            .flatten()
            .filter(|source| source.moved_to.as_deref() == Some(path))
            .any(|source| {
                let moved = self.blobs.content(source.old_base).ok().flatten();
                let in_git = committed.in_head(&source.path);
                is_lost(in_git.as_deref(), bytes_of(&moved), new)
            })
    }

    /// A reset to a commit of the agent's own, which the user's repository knows nothing of, takes
    /// back the edits that a follow-up has brought in since.
    fn puts_older_lines_back(&self, history: &[Checkpoint], change: &Change) -> bool {
        let is_users_edit =
            |step: &Checkpoint| step.id == USERS_EDITS && step.change_at(&change.path).is_some();
        let Some(last_edit) = history.iter().rposition(is_users_edit) else {
            return false;
        };

        let lines_of = |entry| -> HashSet<Vec<u8>> {
            let content = self.blobs.content(entry).ok().flatten();
            lines(bytes_of(&content))
                .into_iter()
                .map(Vec::from)
                .collect()
        };
        let mut older = HashSet::new();
        let mut users = HashSet::new();
        for step in history.iter().take(last_edit + 1) {
            if let Some((_, before, after)) = step.change_at(&change.path) {
                let before = lines_of(*before);
                if step.id == USERS_EDITS {
                    users.extend(&lines_of(*after) - &before);
                }
                older.extend(before);
            }
        }

        let mine = lines(bytes_of(&change.base));
        let new = lines(bytes_of(&change.new));
        edits(&mine, &new).into_iter().any(|Edit { place, put }| {
            let taken = mine.get(place).unwrap_or_default();
            taken.iter().any(|line| users.contains(*line))
                && !put.is_empty()
                && put.iter().all(|line| older.contains(*line))
        })
    }

    /// What this run has applied is uncommitted too, but the agent may take that back.
    pub fn without_own_applies(&self, change: &Change) -> Option<Content> {
        let mut version = change.base.clone();
        for file in self.manifest.applies.iter().flatten().rev() {
            if file.path == change.path
                && let Ok(after) = self.blobs.content(file.new_base)
                && let Ok(before) = self.blobs.content(file.old_base)
            {
                version = merge(&after, &before, &version).unwrap_or(version);
            }
        }
        version
    }
}

/// Whether `new` lacks something that `mine` has over what git holds.
fn is_lost(in_git: Option<&[u8]>, mine: &[u8], new: Option<&[u8]>) -> bool {
    if mine.contains(&0) {
        return in_git != Some(mine) && (new.is_none() || new == in_git);
    }
    let in_git = lines(in_git.unwrap_or_default());
    let mine = lines(mine);
    if in_git == mine {
        return false;
    }
    let Some(new) = new.map(lines) else {
        return true;
    };
    !edits(&mine, &in_git).is_disjoint(&edits(&mine, &new)) || has_vanished(&in_git, &mine, &new)
}

/// Whether two files have no line in common, so that neither is an edit of the other.
pub(super) fn are_unrelated(one: &Option<Content>, other: &Option<Content>) -> bool {
    let [one, other] = [one, other].map(|file| HashSet::<_>::from_iter(lines(bytes_of(file))));
    one.is_disjoint(&other)
}

/// Without white space, which a formatter may change.
fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes
        .split(|&byte| byte == b'\n')
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .collect()
}

/// A stretch of lines, and what is put in its place.
#[derive(PartialEq, Eq, Hash)]
struct Edit<'a> {
    place: Range<usize>,
    put: Vec<&'a [u8]>,
}

fn edits<'a>(from: &[&'a [u8]], to: &[&'a [u8]]) -> HashSet<Edit<'a>> {
    let deadline = Some(Instant::now() + SEARCH_TIME);
    similar::capture_diff_slices_deadline(Algorithm::Myers, from, to, deadline)
        .into_iter()
        .filter(|step| step.tag() != DiffTag::Equal)
        .map(|step| Edit {
            place: step.old_range(),
            put: to.get(step.new_range()).unwrap_or_default().to_vec(),
        })
        .collect()
}

/// Catches a reset that the agent's own edit of the same place has covered up.
fn has_vanished(in_git: &[&[u8]], mine: &[&[u8]], new: &[&[u8]]) -> bool {
    fn words<'a>(lines: &[&'a [u8]]) -> HashSet<&'a [u8]> {
        let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        lines
            .iter()
            .flat_map(|line| line.split(is_gap))
            .filter(|word| !word.is_empty())
            .collect()
    }
    let old_lines: HashSet<_> = in_git.iter().collect();
    let new_lines: HashSet<_> = new.iter().collect();
    let work: Vec<_> = mine
        .iter()
        .filter(|line| !old_lines.contains(line))
        .copied()
        .collect();
    let own_words = &words(&work) - &words(in_git);
    let my_lines: HashSet<_> = mine.iter().collect();
    let removed = &old_lines - &my_lines;
    let put_back = removed.intersection(&new_lines).count();
    let looks_reset = put_back >= LEAST_LINES_OF_WORK && put_back * 2 > removed.len();
    let is_replaced = mine.len() >= LEAST_LINES_OF_WORK && my_lines.is_disjoint(&new_lines);
    (work.len() >= LEAST_LINES_OF_WORK || looks_reset || is_replaced)
        && work.iter().all(|line| !new_lines.contains(line))
        && own_words.intersection(&words(new)).count() * 2 < own_words.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_is_lost_when_it_is_taken_back_and_not_when_it_is_edited() {
        let git = Some("a\nb\nc\nd\n");
        let work = "a\nb\nc\nd\nfirst idea\nsecond thought\nthird way\n";
        for (in_git, mine, new, lost) in [
            (git, "a\nb\nc\nd\nmine\n", git, true),
            (git, "a\nb\nc\nd\nmine\n", Some("A\nb\nc\nd\n"), true),
            (git, "a\nb\nd\n", git, true),
            (git, work, Some("a\nb\nc\nd\nthe agent's\n"), true),
            (git, work, None, true),
            (git, "shorter\n", Some("A\nb\nc\nd\n"), true),
            (None, "untracked\n", None, true),
            (None, "untracked\n", Some(""), true),
            (Some("\0old"), "\0mine", Some("\0old"), true),
            (git, "a\nb\nc\nd\nmine\n", Some("A\nb\nc\nd\nmine\n"), false),
            (git, "a\nb\nc\nd\nTODO\n", Some("a\nb\nc\nd\ndone\n"), false),
            (
                git,
                work,
                Some("a\nb\nc\nd\nfirst idea;\nsecond thought;\nthird way;\n"),
                false,
            ),
            (git, "a\r\nb\r\nc\r\nd\r\n", None, false),
            (git, "a \n\nb\nc\nd\n", git, false),
            (None, "untracked\n", Some("untracked\nmore\n"), false),
        ] {
            assert_eq!(
                is_lost(
                    in_git.map(str::as_bytes),
                    mine.as_bytes(),
                    new.map(str::as_bytes)
                ),
                lost,
                "{mine:?} {new:?}"
            );
        }
    }
}
