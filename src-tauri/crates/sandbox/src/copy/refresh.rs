//! Bringing the user's later edits into the copy, before a follow-up.

use super::comparison::Comparison;
use super::manifest::set_entry;
use super::merge::merge;
use super::origin::Origin;
use super::tree::{self, same_data};
use super::{Checkpoints, Forbids, WorkingCopy, open, write};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use std::collections::BTreeSet;
use std::io;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Refreshed {
    /// The paths that changed in the copy.
    pub edited: Vec<String>,
    /// Why nothing was brought in.
    pub mismatch: Option<String>,
}

impl WorkingCopy {
    /// A file that both sides have changed in the same lines stays as it is, for Apply to report.
    /// Nothing may be running in the copy.
    pub fn refresh(&self, forbids: Forbids<'_>) -> Result<Refreshed> {
        // A folder that has been moved or unmounted has no edits to offer, and the copy is whole without it.
        let Ok(folder) = open(&self.folder) else {
            return Ok(Refreshed::default());
        };
        let failed = format!("Cannot read the changes in {}", self.folder.display());
        Checkpoints::around_users_edits(self, || {
            self.compare(forbids)
                .and_then(|comparison| comparison.refresh(&folder))
                .explain(Code::Workspace, failed)
        })
    }
}

impl Comparison<'_> {
    fn refresh(mut self, folder: &Dir) -> io::Result<Refreshed> {
        let mut refreshed = Refreshed {
            mismatch: self.mismatch(folder),
            ..Refreshed::default()
        };
        if refreshed.mismatch.is_some() {
            return Ok(refreshed);
        }
        let origin = Origin::of(&self.copy.folder);
        let mut has_moved = origin != self.manifest.origin;
        self.manifest.origin = origin;
        for path in self.edited_paths(folder)? {
            let Ok(theirs) = tree::look_past_replacements(folder, &path) else {
                continue;
            };
            let Ok(ours) = tree::look_past_replacements(&self.files, &path) else {
                continue;
            };
            let base = self.base(&path)?;
            let Ok(merged) = merge(&base, &theirs, &ours) else {
                continue;
            };
            if theirs == base
                || (merged.is_some() && !tree::in_the_way(&self.files, &path)?.is_empty())
            {
                continue;
            }
            if merged != ours {
                write::put(&self.files, &path, merged.as_ref())?;
                write::prune(&self.files, &path, |_, above| folder.is_dir(above));
            }
            if !same_data(&merged, &ours) {
                refreshed.edited.push(path.clone());
            }
            let entry = self
                .blobs
                .store(&theirs, self.manifest.base.get(&path).copied())?;
            set_entry(&mut self.manifest.base, &path, entry);
            has_moved = true;
        }
        if has_moved {
            self.save()?;
        }
        refreshed.edited.sort();
        Ok(refreshed)
    }

    /// The files that may differ from the base. Those that are gone come first, as a folder may take their place.
    fn edited_paths(&self, folder: &Dir) -> io::Result<Vec<String>> {
        let mut gone: BTreeSet<_> = self.manifest.base.keys().cloned().collect();
        let mut touched = Vec::new();
        for (path, metadata) in self.copy.survey(folder)?.files {
            gone.remove(&path);
            if self
                .manifest
                .base
                .get(&path)
                .and_then(|entry| entry.source_stamp)
                != Some(platform::stamp(&metadata))
            {
                touched.push(path);
            }
        }
        // What an unfinished undo has yet to take back is not the user's edit.
        let undoing: BTreeSet<_> = self
            .manifest
            .undoing
            .iter()
            .map(|reversal| &reversal.step.path)
            .collect();
        let is_theirs =
            |path: &String| !undoing.contains(path) && (self.forbids)("read_file", path).is_none();
        Ok(gone.into_iter().chain(touched).filter(is_theirs).collect())
    }
}
