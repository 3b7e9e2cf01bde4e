//! Each step's own diff, and rewinding to before it.

use crate::{Engine, FileDiff, blocking, lock};
use async_trait::async_trait;
use paddock_core::agent::Snapshots;
use paddock_core::event::{Body, ChangeCount};
use paddock_core::{Code, Problem, Result};
use paddock_sandbox::copy::Checkpoints;
use paddock_sandbox::remote::Remote;
use std::sync::{Arc, Mutex};
use tokio::task::JoinHandle;

impl Engine {
    pub async fn checkpoint_diff(&self, run: &str, checkpoint: String) -> Result<Vec<FileDiff>> {
        let copy = self.working_copy(&self.store.run(run).await?);
        blocking(move || copy.checkpoint_diff(&checkpoint)).await
    }

    /// Puts the copy's files back as they were before a step. The user's folder is not touched.
    pub async fn rewind(self: &Arc<Self>, run: &str, checkpoint: String) -> Result<()> {
        let mut ownership = self.claim_at_rest(run).await?;
        let journal = &mut ownership.journal;
        let (copy, id) = (
            self.working_copy(&journal.state().summary),
            format!("rewind_{}", paddock_core::new_id()),
        );
        if !copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no working copy, so there is nothing to rewind.",
            ));
        }
        let (to, own_id) = (checkpoint.clone(), id.clone());
        let (changes, files) = blocking(move || {
            let changes = copy.checkpoints()?.rewind(&to, &own_id)?;
            Ok((changes, copy.checkpoint_diff(&own_id).unwrap_or_default()))
        })
        .await?;
        journal.record(Body::Rewound {
            to: checkpoint,
            call: id,
            changes,
        });
        if !files.is_empty() {
            let paths: Vec<_> = files.into_iter().map(|file| file.path).collect();
            journal.record(Body::NoticeQueued {
                text: crate::prompt::rewound(&paths),
            });
        }
        self.measure_changes(journal).await;
        journal.commit().await
    }
}

type Snapshot = JoinHandle<Option<(String, ChangeCount)>>;

pub(crate) struct BackgroundSnapshots {
    /// `None` for a run that works in place.
    checkpoints: Option<Arc<Mutex<Checkpoints>>>,
    /// Where the files are, if not in the copy itself.
    remote: Option<Arc<Remote>>,
    running: Mutex<Option<Snapshot>>,
}

impl BackgroundSnapshots {
    pub fn new(checkpoints: Option<Checkpoints>, remote: Option<Arc<Remote>>) -> Self {
        Self {
            checkpoints: checkpoints.map(|checkpoints| Arc::new(Mutex::new(checkpoints))),
            remote,
            running: Mutex::default(),
        }
    }
}

#[async_trait]
impl Snapshots for BackgroundSnapshots {
    fn begin(&self, call: &str) {
        let Some(checkpoints) = self.checkpoints.clone() else {
            return;
        };
        let (remote, call) = (self.remote.clone(), call.to_owned());
        let take = async move {
            if let Some(remote) = remote {
                remote.read_back().await?;
            }
            blocking(move || {
                Ok(lock(&checkpoints)
                    .take(&call)?
                    .map(|changes| (call, changes)))
            })
            .await
        };
        *lock(&self.running) = Some(tokio::spawn(async move {
            take.await
                .inspect_err(|problem| tracing::warn!(%problem, "a step has no checkpoint"))
                .ok()?
        }));
    }

    async fn finish(&self) -> Option<(String, ChangeCount)> {
        let running = lock(&self.running).take()?;
        running.await.ok()?
    }
}
