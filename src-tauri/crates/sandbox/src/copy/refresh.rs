//! Bringing the user's later edits into the copy, before a follow-up.

use super::merge::merge;
use super::review::Comparison;
use super::tree::{self, Content};
use super::{Checkpoints, Forbids, WorkingCopy, open, set_entry};
use crate::platform;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use std::collections::BTreeSet;
use std::io;

impl WorkingCopy {
    /// Returns the paths that changed in the copy. A file that both sides have changed in the same
    /// lines stays as it is, for Apply to report. Nothing may be running in the copy.
    pub fn refresh(&self, forbids: Forbids<'_>) -> Result<Vec<String>> {
        // A folder that has been moved or unmounted has no edits to offer, and the copy is whole without it.
        if !self.folder.is_dir() {
            return Ok(Vec::new());
        }
        let failed = format!("Cannot read the changes in {}", self.folder.display());
        Checkpoints::around_users_edits(self, || {
            self.compare(forbids)
                .and_then(Comparison::refresh)
                .explain(Code::Workspace, failed)
        })
    }
}

impl Comparison<'_> {
    fn refresh(mut self) -> io::Result<Vec<String>> {
        let folder = open(&self.copy.folder)?;
        let mut suspects: BTreeSet<_> = self.manifest.base.keys().cloned().collect();
        for (path, metadata) in self.copy.survey(&folder)?.files {
            if self
                .manifest
                .base
                .get(&path)
                .is_some_and(|entry| entry.source_stamp == Some(platform::stamp(&metadata)))
            {
                suspects.remove(&path);
            } else {
                suspects.insert(path);
            }
        }
        let (mut brought_in, mut moved) = (Vec::new(), false);
        for path in suspects
            .into_iter()
            .filter(|path| (self.forbids)("read_file", path).is_none())
        {
            let (Ok(theirs), Ok(ours)) =
                (tree::look(&folder, &path), tree::look(&self.files, &path))
            else {
                continue;
            };
            let base = self.blobs.content(self.manifest.base.get(&path).copied())?;
            let Ok(merged) = merge(&base, &ours, &theirs) else {
                continue;
            };
            if merged != ours {
                put(&self.files, &path, merged.as_ref())?;
                brought_in.push(path.clone());
            }
            if theirs != base {
                set_entry(&mut self.manifest.base, &path, self.blobs.store(&theirs)?);
                moved = true;
            }
        }
        if moved {
            self.blobs.sync()?;
            self.copy.save(&self.manifest)?;
        }
        Ok(brought_in)
    }
}

pub(super) fn put(
    files: &cap_std::fs::Dir,
    path: &str,
    content: Option<&Content>,
) -> io::Result<()> {
    content.map_or_else(
        || tree::delete(files, path, &|_| false),
        |content| tree::write(files, path, content, None),
    )
}
