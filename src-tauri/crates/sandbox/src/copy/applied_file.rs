//! Changing files in the user's folder, for an Apply or an undo.
//!
//! The plan is on disk before the first file is touched, and each file is replaced in one step. So
//! after a crash, what has arrived can be told from what has not.

use super::uncommitted::are_unrelated;
use super::{
    comparison::Comparison,
    manifest::Entry,
    merge::merge,
    tree::{self, same_data},
    write::{self, Extras, Writer},
};
use cap_std::fs::Dir;
use paddock_core::{prelude::*, text::visible};
use std::{
    collections::{BTreeMap, HashSet},
    io,
    iter::successors,
};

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
    /// Where its content moves. It is deleted or replaced only if that file is written.
    pub moved_to: Option<String>,
    /// Where its content came from, if a crash kept that half of the move for a later Apply.
    pub moved_from: Option<String>,
    /// Whether an undo has tried this file, and failed.
    pub stuck: bool,
}

/// Why each file did not arrive, by its path.
pub(super) type Failures = BTreeMap<String, String>;

/// The files of an Apply or an undo that go ahead, and those that do not.
#[derive(Default)]
pub(super) struct Plan {
    pub files: Vec<AppliedFile>,
    pub failures: Failures,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Apply,
    Undo,
}

impl AppliedFile {
    /// The same change the other way round.
    pub fn reversed(&self) -> Self {
        let mut written = self.theirs;
        if !self.is_write()
            && let Some(entry) = &mut written
        {
            entry.mode = entry.mode.or(self.mode);
        }
        Self {
            theirs: self.written,
            written,
            folders_before: self.folders_after.clone(),
            folders_after: self.folders_before.clone(),
            old_base: self.new_base,
            new_base: self.old_base,
            moved_to: None,
            ..self.clone()
        }
    }

    fn is_write(&self) -> bool {
        self.written.is_some()
    }

    /// Why it may not go ahead, if it moves to a path that `is_missing`.
    fn half_a_move(&self, is_missing: impl Fn(&String) -> bool) -> Option<String> {
        let destination = self.moved_to.as_ref().filter(|to| is_missing(to))?;
        Some(format!(
            "it is half of a move, and the other half, {}, is not written",
            visible(destination)
        ))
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

impl Plan {
    pub fn add(&mut self, path: &str, planned: Result<AppliedFile, impl ToString>) {
        match planned {
            Ok(file) => self.files.push(file),
            Err(reason) => {
                self.failures.insert(path.into(), reason.to_string());
            }
        }
    }

    pub fn take_out(&mut self, failures: Failures) {
        self.files.retain(|file| !failures.contains_key(&file.path));
        self.failures.extend(failures);
    }

    /// Takes out what depends on a file that is not planned.
    pub fn drop_incomplete(&mut self, folder: &Dir) {
        loop {
            let planned: BTreeMap<_, _> =
                self.files.iter().map(|file| (&file.path, file)).collect();
            let is_written = |path: &String| planned.get(path).is_some_and(|file| file.is_write());
            let stays = |path: &String| planned.get(path).is_none_or(|file| file.is_write());
            let mut incomplete = Failures::new();
            for file in &self.files {
                if file.is_write()
                    && let Some(other) = tree::first_in_the_way(folder, &file.path, stays)
                {
                    let reason = format!("conflict: {} is in its way", visible(&other));
                    incomplete.insert(file.path.clone(), reason);
                } else if let Some(reason) = file.half_a_move(|to| !is_written(to)) {
                    incomplete.insert(file.path.clone(), reason);
                }
            }
            if incomplete.is_empty() {
                return;
            }
            self.take_out(incomplete);
        }
    }
}

/// A file is replaced only when its content has arrived at its new place.
fn sort_destinations_first(writes: &mut [&AppliedFile]) {
    let mut moves = BTreeMap::new();
    for &file in writes.iter() {
        if let Some(to) = &file.moved_to {
            moves.insert(&file.path, to);
        }
    }
    writes.sort_by_cached_key(|file| {
        let chain = successors(Some(&file.path), |path| moves.get(path).copied());
        // Files that swap places form a ring.
        chain.take(moves.len() + 1).count()
    });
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
            planned.iter().partition(|file| file.is_write());
        sort_destinations_first(&mut writes);
        let in_the_way: HashSet<_> = writes
            .iter()
            .flat_map(|file| tree::in_the_way(folder, &file.path).unwrap_or_default())
            .collect();
        let (early, late): (Vec<_>, Vec<_>) = deletions
            .into_iter()
            .partition(|file| in_the_way.contains(&file.path));

        let mut failures = Failures::new();
        for file in early.iter().chain(&writes).chain(&late) {
            if let Some(reason) = file.half_a_move(|to| failures.contains_key(to)) {
                failures.insert(file.path.clone(), reason);
            } else if let Err(reason) = self.change_file(folder, file, direction) {
                failures.insert(file.path.clone(), reason);
            }
        }
        // A file that made room for its own move comes back if the move failed.
        for file in early {
            if let Some(reason) = file.half_a_move(|to| failures.contains_key(to))
                && self
                    .change_file(folder, &file.reversed(), Direction::Undo)
                    .is_ok()
            {
                failures.insert(file.path.clone(), reason);
            }
        }
        failures
    }

    /// Makes the change in the user's file, whatever that holds by now.
    fn change_file(
        &self,
        folder: &Dir,
        file: &AppliedFile,
        direction: Direction,
    ) -> Result<(), String> {
        let failed = |error: io::Error| format!("it could not be written: {error}");
        let from = self.blobs.content(file.theirs).map_err(failed)?;
        let to = self.blobs.content(file.written).map_err(failed)?;
        let now = tree::look_past_replacements(folder, &file.path).map_err(failed)?;
        let writer = Writer {
            durable: true,
            within_umask: direction == Direction::Apply,
            folder_modes: &file.folders_after,
            extras: file.extras.as_ref(),
        };
        let merged = merge(&from, &to, &now).map_err(|_| CHANGED_SINCE)?;
        match &merged {
            _ if merged == now => {}
            Some(merged) => writer.write(folder, &file.path, merged).map_err(failed)?,
            None => write::delete(folder, &file.path).map_err(failed)?,
        }
        if merged.is_none() {
            file.prune_folders(folder);
        }
        Ok(())
    }

    /// Works out how far an Apply got before a crash. It changes nothing on disk.
    pub fn settle_crashed_apply(&mut self, folder: &Dir) -> io::Result<()> {
        let mut kept = Vec::new();
        for file in self.manifest.applies.pop().unwrap_or_default() {
            let from = self.blobs.content(file.theirs)?;
            let to = self.blobs.content(file.written)?;
            if let Ok(now) = tree::look_past_replacements(folder, &file.path)
                && let Ok(merged) = merge(&from, &to, &now)
            {
                let has_arrived = if same_data(&from, &to) {
                    merged == now
                } else {
                    same_data(&merged, &now)
                };
                if !has_arrived {
                    self.manifest.abandoned.push(file);
                    continue;
                }
                self.set_base(&file.path, file.new_base);
            } else if to.is_none()
                && let Ok(now) = tree::look_past_replacements(folder, &file.path)
                && are_unrelated(&from, &now)
            {
                // It was deleted, and the user has made another of its name.
                self.set_base(&file.path, None);
            }
            // Also if the user has edited the same lines since, what the file held stays on record.
            kept.push(file);
        }
        for source in &self.manifest.abandoned {
            let is_its_half =
                |file: &&mut AppliedFile| source.moved_to.as_ref() == Some(&file.path);
            if let Some(destination) = kept.iter_mut().find(is_its_half) {
                destination.moved_from = Some(source.path.clone());
            }
        }
        self.manifest.applying = false;
        self.manifest.cut_short = !kept.is_empty();
        if !kept.is_empty() {
            self.manifest.applies.push(kept);
        }
        Ok(())
    }

    /// Removes the drafts and empty new folders that a crash has left in the user's folder.
    pub fn clear_drafts(&mut self, folder: &Dir) {
        for file in self.manifest.abandoned.drain(..) {
            write::remove_draft(folder, &file.path);
            if !file.folders_before.is_empty() {
                file.reversed().prune_folders(folder);
            }
        }
        if self.manifest.cut_short {
            for file in self.manifest.applies.last().into_iter().flatten() {
                write::remove_draft(folder, &file.path);
            }
        }
        for reversal in &self.manifest.undoing {
            write::remove_draft(folder, &reversal.step.path);
        }
    }
}
