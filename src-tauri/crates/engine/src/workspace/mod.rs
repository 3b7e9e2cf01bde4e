//! A run's working copy and its sandbox.

mod changes;
mod checkpoints;
mod environment;
mod sandboxes;
mod unjudged;

pub(crate) use checkpoints::{CopySnapshots, checkpoints_in};
pub use environment::FolderOutlook;
pub use paddock_core::approval::FileDiff;
pub use paddock_sandbox::copy::{Applied, FileChange, Obstacle, Review, Reviewed};
pub use sandboxes::SandboxActivity;

use crate::{
    log::{Log, OwnedJournal, RunLock},
    policy::Policies,
};
use paddock_core::{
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
            unapproved: Default::default(),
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
            // The end of the step and of the invocation would have done this.
            self.take_late_checkpoint(&journal).await;
            self.commit_measured(&journal).await?;
        }
        if crashed {
            tracing::warn!(run, "recovering a run whose process ended");
            journal.recover().await?;
        }
        Ok(journal)
    }
}
