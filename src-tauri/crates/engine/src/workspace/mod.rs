//! A run's working copy and its sandbox.

mod changes;
mod checkpoints;
mod conflicts;
mod disk;
mod environment;
mod folder;
mod ports;
mod proposal;
mod sandboxes;
mod sharing;
mod terminal;
mod unjudged;

pub(crate) use checkpoints::{CopySnapshots, checkpoints_in};
pub use conflicts::Overlap;
pub use disk::DiskUse;
pub use environment::FolderOutlook;
pub use paddock_core::approval::FileDiff;
pub use paddock_sandbox::{
    copy::{
        Applied, AppliedChange, ConflictSides, FileChange, Obstacle, Resolution, Review, Reviewed,
    },
    docker::TerminalSize,
    kinds,
};
pub use sandboxes::SandboxActivity;
use std::{collections::HashMap, sync::Mutex};
pub use terminal::Terminal;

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
    /// By their ids.
    pub(crate) terminals: Mutex<HashMap<String, Arc<Terminal>>>,
    /// The port on this computer for each run and port.
    pub(crate) forwards: Mutex<HashMap<(String, u16), u16>>,
}

impl Workspaces {
    pub(crate) fn working_copy(&self, run: &RunSummary) -> WorkingCopy {
        let settings = self
            .log
            .config()
            .unwrap_or_default()
            .folder(&run.setup.workspace);
        WorkingCopy {
            folder: run.setup.workspace.clone().into(),
            store: self.store_of(&run.id),
            protected: vec![self.log.home.config.clone(), self.log.home.data.clone()],
            with_ignored: run.setup.with_ignored,
            include: settings.included_paths(),
            with_history: run.setup.with_history,
            ..WorkingCopy::default()
        }
    }

    fn store_of(&self, run: &str) -> std::path::PathBuf {
        self.log.home.run(run).join("copy")
    }

    /// Takes a run over. `None` if it is going under another owner.
    pub(crate) async fn claim(&self, run: &str) -> Result<Option<OwnedJournal>> {
        self.close_terminals(Some(run)).await;
        match self.log.wait_for_lock(run).await? {
            Some(lock) => self.take_over(run, lock).await.map(Some),
            None => Ok(None),
        }
    }

    pub(crate) async fn claim_at_rest(&self, run: &str) -> Result<OwnedJournal> {
        self.close_terminals(Some(run)).await;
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
