//! What a run has applied to the user's folder, over all its Applies.

use super::{
    Context, NOTHING_FORBIDDEN, UNREADABLE, WorkingCopy,
    comparison::{Change, Comparison},
    patch::part_for,
};
use paddock_core::{approval::ChangeKind, diff::Diff, prelude::*};
use std::{collections::BTreeSet, io};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct AppliedChange {
    pub path: String,
    pub change: ChangeKind,
    /// Lines.
    pub added: u64,
    pub removed: u64,
}

impl WorkingCopy {
    pub fn applied_diff(&self, path: &str) -> Result<Diff> {
        Ok(self.applied_change(path)?.diff())
    }

    /// Its part of a patch.
    pub fn applied_patch(&self, path: &str) -> Result<Vec<u8>> {
        Ok(part_for(&self.applied_change(path)?))
    }

    fn applied_change(&self, path: &str) -> Result<Change> {
        let comparison = self.compare(NOTHING_FORBIDDEN).context(UNREADABLE)?;
        let found = comparison.applied_change(path).context(UNREADABLE)?;
        found.ok_or_else(|| Problem::new(Code::NotFound, "No change to this file is applied."))
    }
}

impl Comparison<'_> {
    pub fn applied_paths(&self) -> BTreeSet<&String> {
        self.manifest
            .applies
            .iter()
            .flatten()
            .map(|file| &file.path)
            .collect()
    }

    pub fn applied(&self) -> io::Result<Vec<AppliedChange>> {
        let mut applied = Vec::new();
        for path in self.applied_paths() {
            if let Some(change) = self.applied_change(path)? {
                let Diff { added, removed, .. } = change.diff();
                applied.push(AppliedChange {
                    change: change.kind(),
                    path: change.path,
                    added,
                    removed,
                });
            }
        }
        Ok(applied)
    }

    /// From before its first Apply to after its last.
    fn applied_change(&self, path: &str) -> io::Result<Option<Change>> {
        let mut applies = self
            .manifest
            .applies
            .iter()
            .flatten()
            .filter(|file| file.path == path);
        let Some(first) = applies.next() else {
            return Ok(None);
        };
        let base = self.blobs.content(first.old_base)?;
        let new = self
            .blobs
            .content(applies.next_back().unwrap_or(first).new_base)?;
        Ok((base != new).then(|| Change {
            path: path.into(),
            base,
            new,
        }))
    }
}
