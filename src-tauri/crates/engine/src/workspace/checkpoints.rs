//! Each step's own diff, and rewinding to before it.

use super::{Workspaces, terminal::take_users_changes};
use crate::background::blocking;
use paddock_core::{
    approval::FileDiff,
    event::{Event, EventKind},
    journal::Journal,
    prelude::*,
    sandbox::Sandbox,
    snapshots::{Snapshots, StepEffects},
    text::listed,
};
use paddock_sandbox::{
    copy::{Checkpoints, Rewound, WorkingCopy},
    provider::SandboxSession,
};
use std::{collections::HashSet, sync::Mutex};

impl Workspaces {
    pub async fn checkpoint_diff(&self, run: &str, checkpoint: String) -> Result<Vec<FileDiff>> {
        let copy = self.working_copy(&self.log.run(run).await?);
        blocking(move || copy.checkpoint_diff(&checkpoint)).await
    }

    /// Puts the copy's files back as they were before a step, and returns the paths that could not
    /// be. The user's folder is not touched.
    pub async fn rewind(&self, run: &str, checkpoint: String) -> Result<Vec<String>> {
        let journal = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&journal.summary());
        if !copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no working copy, so there is nothing to rewind.",
            ));
        }
        let events = self.log.events(run, 0).await?;
        let is_earlier = |event: &&Event| checkpoint_of(event) != Some(&checkpoint);
        let later = checkpoints_in(events.iter().skip_while(is_earlier));

        let id = format!("rewind_{}", paddock_core::new_id());
        let own_id = id.clone();
        let rewind = move || copy.checkpoints()?.rewind(&later, &own_id);
        let Rewound {
            changes,
            kept,
            paths,
        } = blocking(rewind).await?;
        journal.withdraw_questions_on_changes();

        journal.record(EventKind::Rewound {
            to: checkpoint,
            call: id,
            changes,
            kept: kept.clone(),
        });
        if !paths.is_empty() {
            journal.record(EventKind::NoticeQueued {
                text: format!(
                    "The user rewound the workspace to an earlier step. \
                     These files are not as you left them: {}.",
                    listed(&paths)
                ),
            });
        }
        self.commit_measured(&journal).await?;
        Ok(kept)
    }
}

fn checkpoint_of(event: &Event) -> Option<&String> {
    match &event.kind {
        EventKind::ToolStarted { call, .. }
        | EventKind::Rewound { call, .. }
        | EventKind::UserChanged { call, .. }
        | EventKind::ChangesDecided {
            call, kept: false, ..
        } => Some(call),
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
    pub checkpoints: Arc<Mutex<Checkpoints>>,
    pub session: Arc<dyn SandboxSession>,
    pub copy: WorkingCopy,
}

#[async_trait]
impl Snapshots for CopySnapshots {
    async fn take(&self, call: &str) -> Result<StepEffects> {
        let checkpoints = self.checkpoints.clone();
        // The files are still there, and are read back with the next step's or at the end.
        if let Err(problem) = self.session.read_back().await {
            tracing::warn!(%problem, "a step has no checkpoint");
            return Ok(StepEffects::default());
        }
        let call = call.to_owned();
        blocking(move || lock(&checkpoints).take(&call)).await
    }

    async fn take_users_changes(&self, journal: &Journal) -> Result<()> {
        take_users_changes(&self.copy, Some(self.checkpoints.clone()), journal, true).await
    }

    async fn diffs(
        &self,
        checkpoint: &str,
        paths: Vec<String>,
        sandbox: Arc<dyn Sandbox>,
    ) -> Result<Vec<FileDiff>> {
        let copy = self.copy.clone();
        let checkpoint = checkpoint.to_owned();
        blocking(move || copy.diff_of_paths(&checkpoint, &paths, &|bytes| sandbox.as_shown(bytes)))
            .await
    }

    async fn take_back(&self, checkpoint: &str, own_id: &str) -> Result<Vec<String>> {
        let checkpoints = self.checkpoints.clone();
        let step = HashSet::from([checkpoint.to_owned()]);
        let own_id = own_id.to_owned();
        let rewound = blocking(move || lock(&checkpoints).rewind(&step, &own_id)).await?;
        self.session.write_back(rewound.paths).await?;
        Ok(rewound.kept)
    }
}
