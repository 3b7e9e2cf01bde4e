//! Writing reviewed changes to the user's folder.

use super::comparison::Comparison;
use super::delivery::{AppliedFile, Direction, Failures, drop_incomplete, folder_modes};
use super::manifest::set_entry;
use super::review::FileChange;
use super::write::Extras;
use super::{Forbids, WorkingCopy};
use cap_std::fs::Dir;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::io;
use ts_rs::TS;

const CHANGED_SINCE_REVIEW: &str = "it has changed since it was reviewed";

/// A change as the user saw it.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct Reviewed {
    pub path: String,
    pub digest: String,
}

impl From<&FileChange> for Reviewed {
    fn from(file: &FileChange) -> Self {
        Self {
            path: file.path.clone(),
            digest: file.digest.clone(),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Applied {
    pub applied: Vec<String>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl Applied {
    pub(super) fn of(done: &[AppliedFile], failures: Failures) -> Self {
        Self {
            applied: done.iter().map(|delivery| delivery.path.clone()).collect(),
            skipped: failures
                .into_iter()
                .map(|(path, reason)| Skipped { path, reason })
                .collect(),
        }
    }
}

impl WorkingCopy {
    /// Applies each file that can be applied, and moves its base forward. Nothing may be running in
    /// the copy, and no other Apply or undo in the folder.
    pub fn apply(&self, selection: &[Reviewed], forbids: Forbids<'_>) -> Result<Applied> {
        let failed = format!("Cannot apply the changes to {}", self.folder.display());
        let mut comparison = self.compare(forbids).explain(Code::Workspace, &failed)?;
        let folder = comparison.open_for_writing()?;
        comparison
            .finish_undo(&folder)
            .explain(Code::Workspace, &failed)?;
        comparison
            .apply(&folder, selection)
            .explain(Code::Workspace, &failed)
    }
}

impl Comparison<'_> {
    fn apply(&mut self, folder: &Dir, selection: &[Reviewed]) -> io::Result<Applied> {
        // Only a path that the review finds is taken, which rules out `..` and `.git`.
        let review = self.review()?;
        let files: BTreeMap<_, _> = review.files.iter().map(|file| (&file.path, file)).collect();
        let digests: BTreeMap<_, _> = selection
            .iter()
            .map(|each| (&each.path, &each.digest))
            .collect();
        let mut planned = Vec::new();
        let mut failures = Failures::new();
        for (path, digest) in digests {
            let plan = match files.get(path) {
                None => Err("it has no change to apply".into()),
                Some(FileChange {
                    obstacle: Some(obstacle),
                    ..
                }) => Err(obstacle.to_string()),
                Some(file) if file.digest != *digest => Err(CHANGED_SINCE_REVIEW.into()),
                Some(file) => self.plan(folder, file),
            };
            match plan {
                Ok(delivery) => planned.push(delivery),
                Err(reason) => drop(failures.insert(path.clone(), reason)),
            }
        }
        drop_incomplete(folder, &mut planned, &mut failures);
        if !planned.is_empty() {
            self.deliver_all(folder, &mut planned, &mut failures)?;
        }
        Ok(Applied::of(&planned, failures))
    }

    /// Leaves in `planned` what has arrived.
    fn deliver_all(
        &mut self,
        folder: &Dir,
        planned: &mut Vec<AppliedFile>,
        failures: &mut Failures,
    ) -> io::Result<()> {
        let paths: HashSet<_> = planned.iter().map(|each| &each.path).collect();
        let is_the_rest = std::mem::take(&mut self.manifest.cut_short);
        let begun = self.manifest.applies.pop_if(|earlier| {
            is_the_rest && earlier.iter().all(|each| !paths.contains(&each.path))
        });
        let mut done = begun.unwrap_or_default();

        self.manifest
            .applies
            .push([done.as_slice(), planned].concat());
        self.manifest.applying = true;
        self.save()?;
        failures.append(&mut self.carry_out(folder, planned, Direction::Apply));
        planned.retain(|each| !failures.contains_key(&each.path));

        for delivery in planned.iter() {
            set_entry(&mut self.manifest.base, &delivery.path, delivery.new_base);
            done.push(delivery.clone());
        }
        self.manifest.applies.pop();
        if !done.is_empty() {
            self.manifest.applies.push(done);
        }
        self.manifest.applying = false;
        self.save()
    }

    fn plan(&self, folder: &Dir, file: &FileChange) -> Result<AppliedFile, String> {
        let path = &file.path;
        let change = self.change(path).map_err(|error| error.to_string())?;
        let change = change
            .filter(|change| file.digest.starts_with(&change.digest()))
            .ok_or(CHANGED_SINCE_REVIEW)?;
        let meeting = self
            .meet(folder, &change)
            .map_err(|obstacle| obstacle.to_string())?;
        let old_base = self.manifest.base.get(path).copied();
        let store = |content| {
            self.blobs
                .store(content, old_base)
                .map_err(|error| error.to_string())
        };
        let new_base = store(&change.new)?;
        // An entry of version 0 lacks the mode, which an undo needs.
        let is_base =
            meeting.theirs == change.base && old_base.is_none_or(|entry| entry.mode.is_some());
        let is_new = meeting.merged == change.new;
        Ok(AppliedFile {
            path: path.clone(),
            theirs: if is_base {
                old_base
            } else {
                store(&meeting.theirs)?
            },
            written: if is_new {
                new_base
            } else {
                store(&meeting.merged)?
            },
            extras: Extras::of(folder, path),
            folders_before: folder_modes(folder, path),
            folders_after: folder_modes(&self.files, path),
            old_base,
            new_base,
            // The user who chooses such a deletion has been told that it comes alone.
            moved_to: file.moved_to.clone().filter(|_| !file.needs_choice),
            ..AppliedFile::default()
        })
    }
}
