//! What supervision needs from the working copy's checkpoints.

use crate::{
    approval::FileDiff, changes::ChangedFile, event::ChangeCount, journal::Journal, prelude::*,
    sandbox::Sandbox,
};

/// What a call has done to the working copy.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepEffects {
    pub changes: ChangeCount,
    pub files: Vec<ChangedFile>,
    /// New paths that the review will leave out, but for caches. A folder's ends in a slash.
    pub ignored: Vec<String>,
}

#[async_trait]
pub trait Snapshots: Send + Sync {
    /// Records what has changed, under the id of the call that changed it.
    async fn take(&self, call: &str) -> Result<StepEffects>;

    /// While the user has a terminal open, records what has changed between calls as theirs.
    async fn take_users_changes(&self, _journal: &Journal) -> Result<()> {
        Ok(())
    }

    /// These files of a checkpoint, in this order, as `sandbox` shows their contents.
    async fn diffs(
        &self,
        checkpoint: &str,
        paths: Vec<String>,
        sandbox: Arc<dyn Sandbox>,
    ) -> Result<Vec<FileDiff>>;

    /// Takes back a checkpoint and all after it, and records that as `own_id`. Returns the paths
    /// that had to stay.
    async fn take_back(&self, checkpoint: &str, own_id: &str) -> Result<Vec<String>>;
}

/// For a run that works on files of which Paddock has no copy.
pub struct NoSnapshots;

#[async_trait]
impl Snapshots for NoSnapshots {
    async fn take(&self, _call: &str) -> Result<StepEffects> {
        Ok(StepEffects::default())
    }

    async fn diffs(&self, _: &str, _: Vec<String>, _: Arc<dyn Sandbox>) -> Result<Vec<FileDiff>> {
        Ok(Vec::new())
    }

    async fn take_back(&self, _checkpoint: &str, _own_id: &str) -> Result<Vec<String>> {
        Err(Problem::new(
            Code::Workspace,
            "This run has no copy in which to take a step back.",
        ))
    }
}
