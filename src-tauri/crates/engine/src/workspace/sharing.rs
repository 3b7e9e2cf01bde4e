//! Keeping a folder's many copies from taking many times its room.

use super::Workspaces;
use crate::{background::blocking, log::RunLock};
use paddock_core::{digest, prelude::*, summary::RunSummary};
use paddock_sandbox::copy::{Donor, WorkingCopy, Worth};
use paddock_store::Filter;
use std::fs::File;

const MOST_RELATIVES: u32 = 30;
/// A follow-up is likely, and a few large files are back in a moment.
const FOR_THE_LATEST: Worth = Worth {
    file_bytes: 128 << 10,
    total_bytes: 16 << 20,
};
const FOR_THE_OTHERS: Worth = Worth {
    file_bytes: 0,
    total_bytes: 16 << 20,
};

/// Fewer are copied in a moment.
const HANDED_OVER_FROM_FILES: usize = 1_000;

impl Workspaces {
    /// For adding to the packs, with a lock: of two runs at once, the second finds what the first
    /// has packed.
    pub(crate) async fn copy_among_relatives(
        &self,
        run: &RunSummary,
    ) -> Result<(WorkingCopy, File)> {
        let lock = self
            .log
            .home
            .lock(&format!("runs/{:.16}.lock", digest(&run.setup.workspace)))
            .await?;
        let relatives = self.relatives(run).await?;
        let relatives = relatives
            .iter()
            .map(|other| self.store_of(&other.id))
            .collect();
        Ok((
            WorkingCopy {
                relatives,
                ..self.working_copy(run)
            },
            lock,
        ))
    }

    /// The folder's latest copy that nobody is using, with the lock that keeps it so.
    pub(crate) async fn donor_for(&self, run: &RunSummary) -> Result<Option<(Donor, RunLock)>> {
        for other in self.relatives(run).await? {
            let copy = WorkingCopy::in_store(self.store_of(&other.id));
            if copy.exists()
                && let Some(lock) = self.lock_if_at_rest(&other).await?
            {
                return Ok(Some((
                    Donor {
                        store: copy.store,
                        from_files: HANDED_OVER_FROM_FILES,
                    },
                    lock,
                )));
            }
        }
        Ok(None)
    }

    async fn lock_if_at_rest(&self, run: &RunSummary) -> Result<Option<RunLock>> {
        if run.status.is_live() {
            return Ok(None);
        }
        let lock = self.log.try_lock(&run.id)?;
        // It may have been resumed or deleted meanwhile.
        let is_unchanged = self
            .log
            .run(&run.id)
            .await
            .is_ok_and(|now| now.seq == run.seq);
        Ok(lock.filter(|_| is_unchanged))
    }

    async fn relatives(&self, run: &RunSummary) -> Result<Vec<RunSummary>> {
        let filter = Filter {
            workspace: Some(run.setup.workspace.clone()),
            ..Filter::default()
        };
        let mut runs = self.log.store.search(&filter, MOST_RELATIVES).await?;
        runs.retain(|other| other.id != run.id && other.setup.place.in_place.is_none());
        Ok(runs)
    }

    /// For a run that has just come to rest, and the others of its folder that nobody is using.
    pub(crate) async fn shrink_copies(&self, run: &RunSummary) -> Result<()> {
        self.shrink(run, FOR_THE_LATEST).await?;
        for other in self.relatives(run).await? {
            self.shrink(&other, FOR_THE_OTHERS).await?;
        }
        Ok(())
    }

    async fn shrink(&self, run: &RunSummary, worth: Worth) -> Result<()> {
        let copy = WorkingCopy::in_store(self.store_of(&run.id));
        let is_at_rest = !run.status.is_live();
        if !is_at_rest || !copy.exists() || copy.is_hollow(worth) {
            return Ok(());
        }
        let (copy, _turn) = self.copy_among_relatives(run).await?;
        let Some(_own) = self.lock_if_at_rest(run).await? else {
            return Ok(());
        };
        blocking(move || copy.hollow_out(worth)).await
    }
}
