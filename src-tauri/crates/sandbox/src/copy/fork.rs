//! A new copy that starts where another one was at an earlier step.

use super::manifest::{Manifest, set_entry};
use super::rewind::Earlier;
use super::{Forbids, WorkingCopy, open, tree, write};
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use std::collections::{BTreeSet, HashSet};
use std::io;
use tokio_util::sync::CancellationToken;

impl WorkingCopy {
    /// `later` are the ids of the source's checkpoints that are left out. As in a rewind, the user's own edits stay.
    /// The copy is made afresh first, so that it has a clean repository and holds nothing that its own policy forbids.
    pub fn fork_from(
        &self,
        source: &Self,
        later: &HashSet<String>,
        forbids: Forbids<'_>,
    ) -> Result<()> {
        self.create(forbids, &CancellationToken::new(), &|_| {})?;
        let earlier = source.checkpoints().and_then(|history| {
            let taken_over = history
                .before(later)
                .and_then(|files| self.take_over(source, &files, forbids));
            taken_over.explain(Code::Workspace, "Cannot copy the run's files")
        });
        earlier
            .and_then(|()| self.checkpoints()?.take("fork").map(drop))
            .inspect_err(|_| drop(self.discard()))
    }

    fn take_over(
        &self,
        source: &Self,
        earlier: &Earlier<'_>,
        forbids: Forbids<'_>,
    ) -> io::Result<()> {
        let mut manifest = self.manifest()?;
        let blobs = self.blobs()?;
        let files = open(&self.files())?;
        let Manifest {
            base: their_base,
            left_out,
            origin,
            included,
            ..
        } = source.compare(forbids)?.manifest;
        let their_blobs = source.blobs()?;
        manifest.origin = origin;
        manifest.included = included;
        let paths: BTreeSet<_> = earlier
            .paths()
            .chain(manifest.base.keys())
            .chain(their_base.keys())
            .cloned()
            .collect();
        // What the source never had, because of its policy, comes from the user's folder as it is.
        let taken = |path: &&String| {
            forbids("read_file", path).is_none() && left_out.iter().all(|left| left.path != **path)
        };
        // Deletions go first, since a folder may take a file's place.
        for deletions in [true, false] {
            for path in paths.iter().filter(taken) {
                let wanted = earlier.content(path)?;
                if wanted.is_none() != deletions {
                    continue;
                }
                if wanted != tree::look_past_replacements(&files, path)? {
                    write::put(&files, path, wanted.as_ref())?;
                    write::prune(&files, path, |_, _| false);
                }
                let base = their_blobs.content(their_base.get(path).copied())?;
                if base != blobs.content(manifest.base.get(path).copied())? {
                    set_entry(&mut manifest.base, path, blobs.store(&base, None)?);
                }
            }
        }
        blobs.sync()?;
        self.save(&manifest)
    }
}
