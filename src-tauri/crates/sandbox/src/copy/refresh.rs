//! Bringing the user's later edits into the copy, before a follow-up.

use super::{
    Context, Forbids, UNWRITABLE, WorkingCopy,
    comparison::Comparison,
    merge::merge,
    open,
    origin::Origin,
    tree::{self, same_data},
    write,
};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::{Result, tool_kind::ToolKind};
use std::{collections::BTreeSet, fs::File, io};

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
        // A folder that was moved or unmounted has no edits, and the copy is whole without it.
        let Ok(folder) = open(&self.folder) else {
            return Ok(Refreshed::default());
        };
        let failed = format!("Cannot read the changes in {}", self.folder.display());
        self.as_users_edit(|| {
            let refreshed = self
                .compare(forbids)
                .and_then(|comparison| comparison.refresh(&folder));
            refreshed.context(failed)
        })
    }

    /// What `edit` does to the copy is recorded as the user's, which no rewind takes back.
    pub(super) fn as_users_edit<T>(&self, edit: impl FnOnce() -> Result<T>) -> Result<T> {
        self.checkpoints()?.catch_up()?;
        File::create(self.refresh_mark()).context(UNWRITABLE)?;
        let result = edit();
        self.checkpoints()?.catch_up()?;
        result
    }
}

impl Comparison<'_> {
    fn refresh(mut self, folder: &Dir) -> io::Result<Refreshed> {
        let mismatch = self.mismatch(folder);
        let mut edited = Vec::new();
        if mismatch.is_some() {
            return Ok(Refreshed { edited, mismatch });
        }
        let origin = Origin::of(&self.copy.folder);
        let mut needs_saving = origin != self.manifest.origin;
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
                write::put(&self.files, &path, &merged)?;
                write::prune(&self.files, &path, |_, above| folder.is_dir(above));
            }
            if !same_data(&merged, &ours) {
                edited.push(path.clone());
            }
            let entry = self
                .blobs
                .store(&theirs, self.manifest.base.get(&path).copied())?;
            self.set_base(&path, entry);
            needs_saving = true;
        }
        if needs_saving {
            let base = &self.manifest.base;
            let is_here = |path: &str| {
                base.contains_key(path)
                    || self
                        .copy
                        .include
                        .iter()
                        .any(|named| named == path.trim_end_matches('/'))
            };
            self.manifest
                .left_out
                .retain(|left| left.forbidden || !is_here(&left.path));
            self.save()?;
        }
        edited.sort();
        Ok(Refreshed { edited, mismatch })
    }

    /// The files that may differ from the base.
    /// Those that are gone come first, as a folder may take their place.
    fn edited_paths(&self, folder: &Dir) -> io::Result<Vec<String>> {
        let mut gone: BTreeSet<_> = self.manifest.base.keys().cloned().collect();
        let mut touched = Vec::new();
        for (path, metadata) in self.copy.survey(folder)?.files {
            gone.remove(&path);
            let entry = self.manifest.base.get(&path);
            if entry.and_then(|entry| entry.source_stamp) != Some(platform::stamp(&metadata)) {
                touched.push(path);
            }
        }
        // What an unfinished undo has yet to take back is not the user's edit.
        let reversals = self.manifest.undoing.iter();
        let undoing: BTreeSet<_> = reversals.map(|reversal| &reversal.step.path).collect();
        let is_theirs = |path: &String| {
            !undoing.contains(path) && (self.forbids)(ToolKind::Read, path).is_none()
        };
        Ok(gone.into_iter().chain(touched).filter(is_theirs).collect())
    }
}
