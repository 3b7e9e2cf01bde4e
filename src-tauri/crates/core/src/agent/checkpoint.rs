//! Snapshots of the working copy, taken while the model thinks so that they cost a step nothing.

use super::Agent;
use crate::event::{Body, ChangeCount};
use crate::journal::Journal;
use async_trait::async_trait;

#[async_trait]
pub trait Snapshots: Send + Sync {
    /// Starts to record what has changed, under the id of the call that changed it.
    fn begin(&self, call: &str);

    /// Waits for the snapshot that was begun. `None` if there is none, or nothing had changed.
    async fn finish(&self) -> Option<(String, ChangeCount)>;
}

impl Agent {
    /// Must come before anything else can change the files.
    pub(super) async fn finish_checkpoint(&self, journal: &mut Journal) {
        if let Some((call, changes)) = self.snapshots.finish().await {
            journal.record(Body::CheckpointTaken { call, changes });
        }
    }
}
