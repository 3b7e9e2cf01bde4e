//! What a call has done to the working copy, which is known before the model reads its result.

use super::Agent;
use crate::Result;
use crate::event::{ChangeCount, EventKind};
use crate::journal::Journal;
use crate::text::listed;
use async_trait::async_trait;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct StepEffects {
    pub changes: ChangeCount,
    /// New paths that the review will leave out, but for caches. A folder's ends in a slash.
    pub ignored: Vec<String>,
}

#[async_trait]
pub trait Snapshots: Send + Sync {
    /// Records what has changed, under the id of the call that changed it.
    async fn take(&self, call: &str) -> Result<StepEffects>;
}

impl Agent {
    /// Returns what to tell the model.
    pub(super) async fn take_checkpoint(
        &self,
        journal: &mut Journal,
        call: &str,
    ) -> Result<String> {
        let StepEffects { changes, ignored } = self.snapshots.take(call).await?;
        if changes.files > 0 {
            journal.record(EventKind::CheckpointTaken {
                call: call.into(),
                changes,
            });
        }
        if ignored.is_empty() {
            return Ok(String::new());
        }
        Ok(format!(
            "\n[Ignored, and so not delivered unless the user asks for it: {}.]",
            listed(&ignored)
        ))
    }
}
