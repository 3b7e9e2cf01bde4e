//! A new copy that starts where another one was at an earlier step.

use super::{Checkpoints, Context, Forbids, WorkingCopy, tree, write};
use paddock_core::{Result, tool_kind::ToolKind};
use std::{
    collections::{BTreeSet, HashSet},
    io,
};
use tokio_util::sync::CancellationToken;

impl WorkingCopy {
    /// `later` are the ids of the source's checkpoints that are left out. As in a rewind, the
    /// user's own edits stay. The copy is made afresh first, so that it has a clean repository and
    /// holds nothing that its own policy forbids.
    pub fn fork_from(
        &self,
        source: &Self,
        later: &HashSet<String>,
        forbids: Forbids<'_>,
    ) -> Result<()> {
        self.create(forbids, &CancellationToken::new(), &|_| {})?;
        let forked = source.checkpoints().and_then(|checkpoints| {
            self.copy_earlier_state(&checkpoints, later, forbids)
                .context("Cannot copy the run's files")?;
            self.checkpoints()?.take("fork")
        });
        if forked.is_err() {
            let _ = self.discard();
        }
        forked.map(drop)
    }

    fn copy_earlier_state(
        &self,
        source: &Checkpoints,
        later: &HashSet<String>,
        forbids: Forbids<'_>,
    ) -> io::Result<()> {
        let earlier = source.before(later)?;
        let mut fork = self.compare(forbids)?;
        let source = source.copy.compare(forbids)?;
        fork.manifest.origin = source.manifest.origin.clone();
        fork.manifest.included = source.manifest.included.clone();
        let mut paths: BTreeSet<_> = earlier
            .paths()
            .chain(fork.manifest.base.keys())
            .chain(source.manifest.base.keys())
            .cloned()
            .collect();
        // What the source never had, because of its policy, comes from the user's folder as it is.
        for left_out in &source.manifest.left_out {
            paths.remove(&left_out.path);
        }
        paths.retain(|path| forbids(ToolKind::Read, path).is_none());
        // Deletions go first, since a folder may take a file's place.
        for deletions in [true, false] {
            for path in &paths {
                let wanted = earlier.content(path)?;
                if wanted.is_none() != deletions {
                    continue;
                }
                if wanted != tree::look_past_replacements(&fork.files, path)? {
                    write::put(&fork.files, path, &wanted)?;
                    write::prune(&fork.files, path, |_, _| false);
                }
                let base = source.base(path)?;
                if base != fork.base(path)? {
                    let entry = fork.blobs.store(&base, None)?;
                    fork.set_base(path, entry);
                }
            }
        }
        fork.save()
    }
}
