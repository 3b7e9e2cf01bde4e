//! What has changed since the user last reviewed the copy.

use super::{Context, UNWRITABLE, WorkingCopy, checkpoints::USERS_EDITS};
use paddock_core::{approval::FileDiff, prelude::*};
use std::{collections::BTreeMap, fs, path::PathBuf};

impl WorkingCopy {
    /// Holds how many checkpoints there were then.
    fn review_mark(&self) -> PathBuf {
        self.store.join("reviewed")
    }

    pub fn mark_reviewed(&self) -> Result<()> {
        fs::write(self.review_mark(), self.history().len().to_string()).context(UNWRITABLE)
    }

    pub(super) fn has_earlier_review(&self) -> bool {
        self.review_mark().exists()
    }

    pub fn since_review(&self) -> Result<Vec<FileDiff>> {
        let mark = fs::read_to_string(self.review_mark()).unwrap_or_default();
        let later = self.history().into_iter().skip(mark.parse().unwrap_or(0));
        let mut net = BTreeMap::new();
        for step in later.filter(|step| step.id != USERS_EDITS) {
            for (path, before, after) in step.changes {
                net.entry(path).or_insert((before, None)).1 = after;
            }
        }
        let changes: Vec<_> = net
            .into_iter()
            .filter(|(_, (before, after))| before.is_some() || after.is_some())
            .map(|(path, (before, after))| (path, before, after))
            .collect();
        let mut files = self.diffs(&changes, &|bytes| bytes)?;
        // A file may have been changed back.
        files.retain(|file| {
            file.change != paddock_core::approval::ChangeKind::Modified
                || file.diff != Default::default()
        });
        Ok(files)
    }
}
