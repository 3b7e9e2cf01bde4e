//! A run's working copy and its sandbox.

mod changes;
mod checkpoints;
mod environment;
mod sandboxes;

pub(crate) use checkpoints::{CopySnapshots, checkpoints_in};
pub use environment::FolderOutlook;
pub use paddock_sandbox::copy::{Applied, FileChange, FileDiff, Obstacle, Review, Reviewed};
pub use sandboxes::SandboxActivity;

use crate::{
    background::blocking,
    log::{Log, OwnedJournal, RunLock},
    policy::Policies,
};
use paddock_core::{
    event::EventKind,
    journal::Journal,
    prelude::*,
    summary::{RunSummary, Status},
};
use paddock_sandbox::copy::WorkingCopy;

pub struct Workspaces {
    pub(crate) log: Arc<Log>,
    pub(crate) policies: Arc<Policies>,
}

impl Workspaces {
    pub(crate) fn working_copy(&self, run: &RunSummary) -> WorkingCopy {
        WorkingCopy {
            folder: run.setup.workspace.clone().into(),
            store: self.log.home.run(&run.id).join("copy"),
            protected: vec![self.log.home.config.clone(), self.log.home.data.clone()],
            with_ignored: run.setup.with_ignored,
            with_history: run.setup.with_history,
        }
    }

    /// Takes a run over. `None` if it is going under another owner.
    pub(crate) async fn claim(&self, run: &str) -> Result<Option<OwnedJournal>> {
        match self.log.wait_for_lock(run).await? {
            Some(lock) => self.take_over(run, lock).await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) async fn claim_at_rest(&self, run: &str) -> Result<OwnedJournal> {
        self.take_over(run, self.log.lock_at_rest(run).await?).await
    }

    /// A run that is running, yet had no owner, has lost its process.
    pub(crate) async fn take_over(&self, run: &str, lock: RunLock) -> Result<OwnedJournal> {
        let journal = self.log.open_journal(run, lock).await?;
        let summary = journal.summary();
        let crashed = summary.seq > 0 && summary.needs_owner();
        if crashed || summary.status == Status::Waiting {
            self.take_stock(&journal, summary).await?;
        }
        if crashed {
            tracing::warn!(run, "recovering a run whose process ended");
            journal.recover().await?;
        }
        Ok(journal)
    }

    /// Does what the end of the step and of the invocation would have done for the copy.
    async fn take_stock(&self, journal: &Journal, summary: RunSummary) -> Result<()> {
        if let Some(call) = summary.running_calls.first().cloned() {
            let copy = self.working_copy(&summary);
            let id = call.clone();
            if let Ok(effects) = blocking(move || copy.checkpoints()?.take(&id)).await
                && effects.changes.files > 0
            {
                journal.record(EventKind::CheckpointTaken {
                    call,
                    changes: effects.changes,
                });
            }
        }
        self.commit_measured(journal).await
    }
}
