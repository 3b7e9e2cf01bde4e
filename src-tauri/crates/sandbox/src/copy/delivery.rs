//! Changing files in the user's folder, for an Apply or an undo.
//!
//! The plan is on disk before the first file is touched, and each file is replaced in one step. So
//! after a crash, what has arrived can be told from what has not.

use super::comparison::Comparison;
use super::manifest::{Entry, set_entry};
use super::merge::merge;
use super::tree::{self, same_data};
use super::write::{self, Extras, Writer};
use cap_std::fs::Dir;
use paddock_core::text::visible;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::iter::successors;

pub(super) const CHANGED_SINCE: &str = "conflict: you have changed the same lines since";

/// One file of one Apply.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct AppliedFile {
    pub path: String,
    /// The user's file before and after.
    pub theirs: Option<Entry>,
    pub written: Option<Entry>,
    /// For bringing back a file that was deleted. Version 0 kept its permissions in `mode`.
    pub extras: Option<Extras>,
    pub mode: Option<u32>,
    /// The permissions of the folders above it, the innermost first. `None` for one that is absent.
    pub folders_before: Vec<Option<u32>>,
    pub folders_after: Vec<Option<u32>>,
    /// The base before and after.
    pub old_base: Option<Entry>,
    pub new_base: Option<Entry>,
    /// For the half of a move that takes the content away: the other half, without which it does not happen.
    pub moved_to: Option<String>,
    /// Whether an undo has tried this file, and failed.
    pub stuck: bool,
}

/// Why each file did not arrive, by its path.
pub(super) type Failures = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Apply,
    Undo,
}

impl AppliedFile {
    /// The same change the other way round.
    pub fn reversed(&self) -> Self {
        let with_mode = |entry: Entry| Entry {
            mode: entry.mode.or(self.mode),
            ..entry
        };
        Self {
            theirs: self.written,
            written: if self.written.is_none() {
                self.theirs.map(with_mode)
            } else {
                self.theirs
            },
            folders_before: self.folders_after.clone(),
            folders_after: self.folders_before.clone(),
            old_base: self.new_base,
            new_base: self.old_base,
            moved_to: None,
            ..self.clone()
        }
    }

    fn prune_folders(&self, folder: &Dir) {
        write::prune(folder, &self.path, |level, _| {
            matches!(self.folders_after.get(level), Some(Some(_)))
        });
    }
}

pub(super) fn folder_modes(root: &Dir, path: &str) -> Vec<Option<u32>> {
    let mode = |folder| {
        let metadata = root.symlink_metadata(folder).ok()?;
        metadata.is_dir().then(|| tree::folder_mode(&metadata))
    };
    tree::folders_of(path).map(mode).collect()
}

fn half_a_move(destination: &str) -> String {
    format!(
        "it is half of a move, and the other half, {}, is not written",
        visible(destination)
    )
}

/// Takes out what depends on a delivery that is not planned.
pub(super) fn drop_incomplete(
    folder: &Dir,
    planned: &mut Vec<AppliedFile>,
    failures: &mut Failures,
) {
    loop {
        let (written, deleted): (Vec<_>, Vec<_>) =
            planned.iter().partition(|each| each.written.is_some());
        let written_paths: HashSet<_> = written.iter().map(|each| &each.path).collect();
        let deleted_paths: HashSet<_> = deleted.iter().map(|each| &each.path).collect();
        let mut incomplete = Failures::new();
        for source in planned.iter() {
            if let Some(to) = source
                .moved_to
                .as_ref()
                .filter(|to| !written_paths.contains(to))
            {
                incomplete.insert(source.path.clone(), half_a_move(to));
            }
        }
        for path in written_paths {
            let others = tree::in_the_way(folder, path).unwrap_or_default();
            if let Some(other) = others.iter().find(|other| !deleted_paths.contains(other)) {
                incomplete.insert(
                    path.clone(),
                    format!("conflict: {} is in its way", visible(other)),
                );
            }
        }
        if incomplete.is_empty() {
            return;
        }
        planned.retain(|each| !incomplete.contains_key(&each.path));
        failures.append(&mut incomplete);
    }
}

impl Comparison<'_> {
    /// Deletions go last, so that a move is never cut short with the file in neither place. Only
    /// those that make room for a new file go first.
    pub fn carry_out(
        &self,
        folder: &Dir,
        planned: &[AppliedFile],
        direction: Direction,
    ) -> Failures {
        let (mut writes, deletions): (Vec<_>, Vec<_>) =
            planned.iter().partition(|each| each.written.is_some());
        // A file is replaced only when its content has arrived at its new place. Files that swap places form a ring.
        let moves: BTreeMap<_, _> = writes
            .iter()
            .filter_map(|each| Some((&each.path, each.moved_to.as_ref()?)))
            .collect();
        writes.sort_by_cached_key(|each| {
            successors(Some(&each.path), |path| moves.get(path).copied())
                .take(moves.len() + 1)
                .count()
        });
        let in_the_way: HashSet<_> = writes
            .iter()
            .flat_map(|each| tree::in_the_way(folder, &each.path).unwrap_or_default())
            .collect();
        let (early, late): (Vec<_>, Vec<_>) = deletions
            .into_iter()
            .partition(|each| in_the_way.contains(&each.path));
        let mut failures = Failures::new();
        let lost_half = |deletion: &AppliedFile, failures: &Failures| {
            deletion
                .moved_to
                .as_deref()
                .filter(|to| failures.contains_key(*to))
                .map(half_a_move)
        };
        for delivery in early.iter().chain(&writes).chain(&late) {
            let result = match lost_half(delivery, &failures) {
                Some(reason) => Err(reason),
                None => self.deliver(folder, delivery, direction),
            };
            if let Err(reason) = result {
                failures.insert(delivery.path.clone(), reason);
            }
        }
        for deletion in early {
            if let Some(reason) = lost_half(deletion, &failures)
                && self
                    .deliver(folder, &deletion.reversed(), Direction::Undo)
                    .is_ok()
            {
                failures.insert(deletion.path.clone(), reason);
            }
        }
        failures
    }

    /// Makes the change in the user's file, whatever that holds by now.
    fn deliver(
        &self,
        folder: &Dir,
        delivery: &AppliedFile,
        direction: Direction,
    ) -> Result<(), String> {
        let failed = |error: io::Error| format!("it could not be written: {error}");
        let from = self.blobs.content(delivery.theirs).map_err(failed)?;
        let to = self.blobs.content(delivery.written).map_err(failed)?;
        let now = tree::look_past_replacements(folder, &delivery.path).map_err(failed)?;
        let writer = Writer {
            durable: true,
            within_umask: direction == Direction::Apply,
            folder_modes: &delivery.folders_after,
            extras: delivery.extras.as_ref(),
        };
        match merge(&from, &to, &now).map_err(|_| CHANGED_SINCE)? {
            Some(merged) if Some(&merged) == now.as_ref() => {}
            Some(merged) => writer
                .write(folder, &delivery.path, &merged)
                .map_err(failed)?,
            None => {
                if now.is_some() {
                    write::delete(folder, &delivery.path).map_err(failed)?;
                }
                delivery.prune_folders(folder);
            }
        }
        Ok(())
    }

    /// Works out how far an Apply got before a crash. It changes nothing on disk.
    pub fn settle_crashed_apply(&mut self, folder: &Dir) -> io::Result<()> {
        let mut kept = Vec::new();
        for delivery in self.manifest.applies.pop().unwrap_or_default() {
            let from = self.blobs.content(delivery.theirs)?;
            let to = self.blobs.content(delivery.written)?;
            let now = tree::look_past_replacements(folder, &delivery.path).ok();
            let has_arrived = now.and_then(|now| {
                let merged = merge(&from, &to, &now).ok()?;
                Some(if same_data(&from, &to) {
                    merged == now
                } else {
                    same_data(&merged, &now)
                })
            });
            match has_arrived {
                Some(true) => {
                    set_entry(&mut self.manifest.base, &delivery.path, delivery.new_base);
                    kept.push(delivery);
                }
                Some(false) => self.manifest.abandoned.push(delivery),
                // The user has edited the same lines since. What the file held stays on record.
                None => kept.push(delivery),
            }
        }
        self.manifest.applying = false;
        self.manifest.cut_short = !kept.is_empty();
        if !kept.is_empty() {
            self.manifest.applies.push(kept);
        }
        Ok(())
    }

    /// Removes the temporary files and empty new folders that a crash has left in the user's folder.
    pub fn clear_drafts(&mut self, folder: &Dir) {
        for delivery in self.manifest.abandoned.drain(..) {
            write::remove_draft(folder, &delivery.path);
            if !delivery.folders_before.is_empty() {
                delivery.reversed().prune_folders(folder);
            }
        }
        let cut_short = self
            .manifest
            .applies
            .last()
            .filter(|_| self.manifest.cut_short);
        let undoing = self.manifest.undoing.iter().map(|reversal| &reversal.step);
        for delivery in cut_short.into_iter().flatten().chain(undoing) {
            write::remove_draft(folder, &delivery.path);
        }
    }
}
