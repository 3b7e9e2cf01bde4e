//! Reviewing, applying and discarding what a run has changed.

use crate::config::Config;
use crate::policies::RunPolicy;
use crate::{Applied, Engine, FileChange, Review, Reviewed, blocking};
use paddock_core::diff::Diff;
use paddock_core::event::EventKind;
use paddock_core::journal::Journal;
use paddock_core::summary::RunSummary;
use paddock_core::{Code, Problem, Result};
use paddock_sandbox::copy::Unapplied;
use paddock_sandbox::copy::WorkingCopy;
use std::sync::Arc;

/// Held while a user's folder is written to. There is one for all of them, since a folder may lie inside another.
const FOLDERS_LOCK: &str = "apply.lock";

impl Engine {
    pub(crate) fn working_copy(&self, run: &RunSummary) -> WorkingCopy {
        WorkingCopy {
            folder: run.setup.workspace.clone().into(),
            store: self.home.runs().join(&run.id).join("copy"),
            protected: vec![self.home.config.clone(), self.home.data.clone()],
            with_ignored: run.setup.with_ignored,
            with_history: run.setup.with_history,
        }
    }

    pub(crate) fn policy_of(&self, run: &RunSummary) -> Result<RunPolicy> {
        RunPolicy::load(self, &run.id, &run.setup, &Config::load(&self.home)?)
    }

    pub async fn review(&self, run: &str) -> Result<Review> {
        let run = self.store.run(run).await?;
        let copy = self.working_copy(&run);
        let policy = self.policy_of(&run)?;
        blocking(move || copy.review(&policy.forbids())).await
    }

    /// The diff of one file of the review, as long as the file is as `digest` says.
    pub async fn file_diff(&self, run: &str, path: String, digest: String) -> Result<Diff> {
        let copy = self.working_copy(&self.store.run(run).await?);
        blocking(move || copy.file_diff(&path, &digest)).await
    }

    /// Hands `each` every file with its part of a patch, one at a time.
    pub async fn patch(
        &self,
        run: &str,
        files: Vec<FileChange>,
        each: fn(&FileChange, &[u8]),
    ) -> Result<()> {
        let copy = self.working_copy(&self.store.run(run).await?);
        blocking(move || {
            copy.patch(&files, &mut |file, part| {
                each(file, &part);
                Ok(())
            })
        })
        .await
    }

    /// Takes the user's word that the folder is the right one, although it is on another branch or was replaced.
    pub async fn accept_folder(self: &Arc<Self>, run: &str) -> Result<()> {
        let ownership = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&ownership.journal.state().summary);
        blocking(move || {
            if copy.exists() {
                copy.accept_folder()
            } else {
                Ok(())
            }
        })
        .await
    }

    /// Applies these files if they are still as they were reviewed.
    pub async fn apply(self: &Arc<Self>, run: &str, files: Vec<Reviewed>) -> Result<Applied> {
        let mut ownership = self.claim_at_rest(run).await?;
        let summary = &ownership.journal.state().summary;
        let copy = self.working_copy(summary);
        let policy = self.policy_of(summary)?;
        if !copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no working copy, so there is nothing to apply.",
            ));
        }
        let _turn = self.home.lock(FOLDERS_LOCK).await?;
        let outcome = blocking(move || copy.apply(&files, &policy.forbids())).await?;
        if !outcome.applied.is_empty() {
            ownership.journal.record(EventKind::ChangesApplied {
                paths: outcome.applied.clone(),
            });
        }
        self.measure_changes(&mut ownership.journal).await;
        ownership.journal.commit().await.map(|()| outcome)
    }

    pub async fn include_ignored(self: &Arc<Self>, run: &str, paths: Vec<String>) -> Result<()> {
        let mut ownership = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&ownership.journal.state().summary);
        blocking(move || copy.include_ignored(paths)).await?;
        self.measure_changes(&mut ownership.journal).await;
        ownership.journal.commit().await
    }

    /// Takes the last Apply back out of the user's folder.
    pub async fn undo_apply(self: &Arc<Self>, run: &str) -> Result<Applied> {
        let mut ownership = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&ownership.journal.state().summary);
        let _turn = self.home.lock(FOLDERS_LOCK).await?;
        let outcome = if copy.exists() {
            blocking(move || copy.undo_apply()).await?
        } else {
            Applied::default()
        };
        if outcome == Applied::default() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no Apply that can be undone.",
            ));
        }
        ownership.journal.record(EventKind::ApplyUndone {
            paths: outcome.applied.clone(),
        });
        self.measure_changes(&mut ownership.journal).await;
        ownership.journal.commit().await.map(|()| outcome)
    }

    pub async fn discard(self: &Arc<Self>, run: &str) -> Result<()> {
        let mut ownership = self.claim_at_rest(run).await?;
        if ownership
            .journal
            .state()
            .summary
            .setup
            .place
            .in_place()
            .is_some()
        {
            return Err(Problem::new(
                Code::Usage,
                "This run works in place, so it has no copy to discard.",
            ));
        }
        let copy = self.working_copy(&ownership.journal.state().summary);
        blocking(move || copy.discard()).await?;
        ownership.journal.record(EventKind::ChangesDiscarded);
        ownership.journal.record(EventKind::NoticeQueued {
            text: crate::prompt::FRESH_COPY.into(),
        });
        ownership.journal.commit().await
    }

    /// Whether anything of the agent's would go with the copy. One that cannot be read may hold some.
    pub(crate) async fn holds_work(&self, run: &RunSummary) -> bool {
        let copy = self.working_copy(run);
        blocking(move || copy.unapplied()).await != Ok(Unapplied::default())
    }

    pub(crate) async fn measure_changes(&self, journal: &mut Journal) {
        let summary = &journal.state().summary;
        let known = Unapplied {
            changes: summary.changes,
            ignored: summary.ignored_paths,
        };
        let copy = self.working_copy(summary);
        match blocking(move || copy.unapplied()).await {
            Ok(now) if now == known => {}
            Ok(Unapplied { changes, ignored }) => {
                journal.record(EventKind::ChangesMeasured { changes, ignored })
            }
            Err(problem) => tracing::warn!(%problem, "cannot count the changes"),
        }
    }

    /// Does for a run whose process died what the end of its step and of its invocation would have done.
    pub(crate) async fn take_stock(&self, journal: &mut Journal) {
        let copy = self.working_copy(&journal.state().summary);
        if let Some(call) = journal.running_call().map(|call| call.id.clone()) {
            let id = call.clone();
            let effects = blocking(move || copy.checkpoints()?.take(&id)).await;
            if let Some(effects) = effects.ok().filter(|effects| effects.changes.files > 0) {
                journal.record(EventKind::CheckpointTaken {
                    call,
                    changes: effects.changes,
                });
            }
        }
        self.measure_changes(journal).await;
    }
}
