//! Reviewing, applying and discarding what a run has changed.

use super::Workspaces;
use crate::background::blocking;
use paddock_core::{
    approval::FileDiff, diff::Diff, event::EventKind, journal::Journal, prelude::*,
    summary::RunSummary,
};
use paddock_sandbox::copy::{Applied, FileChange, Review, Reviewed, Unapplied};

/// Held while a user's folder is written to. All share it, since one may lie inside another.
const FOLDERS_LOCK: &str = "apply.lock";
const FRESH_COPY: &str = "The user discarded the working copy. /workspace is a fresh copy of their \
    folder, without changes that they did not apply.";

impl Workspaces {
    pub async fn review(&self, run: &str) -> Result<Review> {
        let run = self.log.run(run).await?;
        let delivery = self
            .delivery(&run, &self.unjudged_steps(&run).await?)
            .await?;
        blocking(move || delivery.copy.review(&delivery.forbids())).await
    }

    /// The diff of one file of the review, as long as the file is as `digest` says.
    pub async fn file_diff(&self, run: &str, path: String, digest: String) -> Result<Diff> {
        let copy = self.working_copy(&self.log.run(run).await?);
        blocking(move || copy.file_diff(&path, &digest)).await
    }

    /// Hands `each` every file with its part of a patch, one at a time.
    pub async fn patch(
        &self,
        run: &str,
        files: Vec<FileChange>,
        each: fn(&FileChange, &[u8]),
    ) -> Result<()> {
        let copy = self.working_copy(&self.log.run(run).await?);
        blocking(move || {
            copy.patch(&files, &mut |file, part| {
                each(file, &part);
                Ok(())
            })
        })
        .await
    }

    pub async fn applied_diff(&self, run: &str, path: String) -> Result<Diff> {
        let copy = self.working_copy(&self.log.run(run).await?);
        blocking(move || copy.applied_diff(&path)).await
    }

    pub async fn applied_patch(&self, run: &str, path: String) -> Result<Vec<u8>> {
        let copy = self.working_copy(&self.log.run(run).await?);
        blocking(move || copy.applied_patch(&path)).await
    }

    pub async fn since_review(&self, run: &str) -> Result<Vec<FileDiff>> {
        let copy = self.working_copy(&self.log.run(run).await?);
        blocking(move || copy.since_review()).await
    }

    /// What the user did with their review stands, even if this fails.
    pub(crate) async fn mark_reviewed(&self, run: &RunSummary) {
        let copy = self.working_copy(run);
        if let Err(problem) = blocking(move || copy.mark_reviewed()).await {
            tracing::warn!(%problem, "the review was not noted");
        }
    }

    /// Takes the user's word that this is the folder, though it was replaced or has changed branch.
    pub async fn accept_folder(&self, run: &str) -> Result<()> {
        let journal = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&journal.summary());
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
    pub async fn apply(&self, run: &str, files: Vec<Reviewed>) -> Result<Applied> {
        let journal = self.claim_at_rest(run).await?;
        let state = journal.state();
        let delivery = self.delivery(&state.summary, &state.unjudged).await?;
        if !delivery.copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "This run has no working copy, so there is nothing to apply.",
            ));
        }
        let _turn = self.log.home.lock(FOLDERS_LOCK).await?;
        let outcome = blocking(move || delivery.copy.apply(&files, &delivery.forbids())).await?;
        if !outcome.applied.is_empty() {
            journal.record(EventKind::ChangesApplied {
                paths: outcome.applied.clone(),
            });
            self.mark_reviewed(&state.summary).await;
        }
        self.commit_measured(&journal).await?;
        Ok(outcome)
    }

    pub async fn include_ignored(&self, run: &str, paths: Vec<String>) -> Result<()> {
        let journal = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&journal.summary());
        blocking(move || copy.include_ignored(paths)).await?;
        self.commit_measured(&journal).await
    }

    /// Takes the last Apply back out of the user's folder.
    pub async fn undo_apply(&self, run: &str) -> Result<Applied> {
        let journal = self.claim_at_rest(run).await?;
        let copy = self.working_copy(&journal.summary());
        let _turn = self.log.home.lock(FOLDERS_LOCK).await?;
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
        journal.record(EventKind::ApplyUndone {
            paths: outcome.applied.clone(),
        });
        self.commit_measured(&journal).await?;
        Ok(outcome)
    }

    pub async fn discard(&self, run: &str) -> Result<()> {
        let journal = self.claim_at_rest(run).await?;
        if journal.summary().setup.place.in_place.is_some() {
            return Err(Problem::new(
                Code::Usage,
                "This run works in place, so it has no copy to discard.",
            ));
        }
        let copy = self.working_copy(&journal.summary());
        blocking(move || copy.discard()).await?;
        journal.withdraw_questions_on_changes();
        journal.record(EventKind::ChangesDiscarded);
        journal.record(EventKind::NoticeQueued {
            text: FRESH_COPY.into(),
        });
        journal.commit().await
    }

    /// Whether any of the agent's work would go with the copy. An unreadable one may hold some.
    pub(crate) async fn holds_work(&self, run: &RunSummary) -> bool {
        let copy = self.working_copy(run);
        blocking(move || copy.unapplied()).await != Ok(Unapplied::default())
    }

    pub(crate) async fn commit_measured(&self, journal: &Journal) -> Result<()> {
        self.measure_changes(journal).await;
        journal.commit().await
    }

    pub(crate) async fn measure_changes(&self, journal: &Journal) {
        let summary = &journal.summary();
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
}
