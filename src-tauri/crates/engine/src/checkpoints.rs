//! Each step's own diff, and rewinding to before it.

use crate::{Engine, FileDiff, blocking, lock, prompt};
use async_trait::async_trait;
use paddock_core::agent::{Snapshots, StepEffects};
use paddock_core::event::{Event, EventKind};
use paddock_core::{Code, Problem, Result};
use paddock_sandbox::copy::{Checkpoints, Rewound};
use paddock_sandbox::remote::Remote;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

impl Engine {
    pub async fn checkpoint_diff(&self, run: &str, checkpoint: String) -> Result<Vec<FileDiff>> {
        let copy = self.working_copy(&self.store.run(run).await?);
        blocking(move || copy.checkpoint_diff(&checkpoint)).await
    }

    /// Puts the copy's files back as they were before a step, and returns the paths that could not be.
    /// The user's folder is not touched.
    pub async fn rewind(self: &Arc<Self>, run: &str, checkpoint: String) -> Result<Vec<String>> {
        let mut ownership = self.claim_at_rest(run).await?;
        let journal = &mut ownership.journal;
        let copy = self.working_copy(&journal.state().summary);
        if !copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no working copy, so there is nothing to rewind.",
            ));
        }
        let events = self.store.events(run, 0).await?;
        let later = checkpoints_in(
            events
                .iter()
                .skip_while(|event| checkpoint_of(event) != Some(&checkpoint)),
        );

        let id = format!("rewind_{}", paddock_core::new_id());
        let own_id = id.clone();
        let (Rewound { changes, kept }, files) = blocking(move || {
            let rewound = copy.checkpoints()?.rewind(&later, &own_id)?;
            Ok((rewound, copy.checkpoint_diff(&own_id).unwrap_or_default()))
        })
        .await?;

        journal.record(EventKind::Rewound {
            to: checkpoint,
            call: id,
            changes,
            kept: kept.clone(),
        });
        if !files.is_empty() {
            let paths: Vec<_> = files.into_iter().map(|file| file.path).collect();
            journal.record(EventKind::NoticeQueued {
                text: prompt::rewound(&paths),
            });
        }
        self.measure_changes(journal).await;
        journal.commit().await.map(|()| kept)
    }
}

fn checkpoint_of(event: &Event) -> Option<&String> {
    match &event.kind {
        EventKind::ToolStarted { call, .. } | EventKind::Rewound { call, .. } => Some(call),
        _ => None,
    }
}

/// The ids that the checkpoints of these events have, if they changed anything.
pub(crate) fn checkpoints_in<'a>(events: impl IntoIterator<Item = &'a Event>) -> HashSet<String> {
    events
        .into_iter()
        .filter_map(checkpoint_of)
        .cloned()
        .collect()
}

pub(crate) struct CopySnapshots {
    /// `None` for a run that works in place.
    checkpoints: Option<Arc<Mutex<Checkpoints>>>,
    /// Where the files are, if not in the copy itself.
    remote: Option<Arc<Remote>>,
}

impl CopySnapshots {
    pub fn new(checkpoints: Option<Checkpoints>, remote: Option<Arc<Remote>>) -> Self {
        Self {
            checkpoints: checkpoints.map(|checkpoints| Arc::new(Mutex::new(checkpoints))),
            remote,
        }
    }
}

#[async_trait]
impl Snapshots for CopySnapshots {
    async fn take(&self, call: &str) -> Result<StepEffects> {
        let Some(checkpoints) = self.checkpoints.clone() else {
            return Ok(StepEffects::default());
        };
        // The files are still there, and are read back with the next step's or at the end.
        if let Some(remote) = &self.remote
            && let Err(problem) = remote.read_back().await
        {
            tracing::warn!(%problem, "a step has no checkpoint");
            return Ok(StepEffects::default());
        }
        let call = call.to_owned();
        blocking(move || lock(&checkpoints).take(&call)).await
    }
}
