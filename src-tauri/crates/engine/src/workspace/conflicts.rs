//! Where a run's changes meet the user's own, or another run's.

use super::Workspaces;
use crate::background::blocking;
use paddock_core::{event::EventKind, journal::Journal, prelude::*, text::first_line};
use paddock_sandbox::copy::{ConflictSides, Obstacle, Resolution, Reviewed};
use paddock_store::Filter;

/// Each takes a scan of its copy.
const MOST_OTHER_RUNS: usize = 10;

/// Another run on the same folder, with the files that both have changed and not delivered.
#[derive(Debug, PartialEq, Serialize, TS)]
pub struct Overlap {
    pub run: String,
    pub name: String,
    pub paths: Vec<String>,
}

impl Workspaces {
    pub async fn conflict(&self, run: &str, path: String) -> Result<ConflictSides> {
        let delivery = self.delivery(&self.log.run(run).await?, &[]).await?;
        blocking(move || delivery.copy.conflict(&path, &delivery.forbids())).await
    }

    pub async fn resolve_conflict(
        &self,
        run: &str,
        file: Reviewed,
        choice: Resolution,
    ) -> Result<()> {
        let journal = self.claim_at_rest(run).await?;
        let delivery = self.delivery(&journal.summary(), &[]).await?;
        let text = format!(
            "The user has merged their own changes into {:?}. Read it again before you edit it.",
            file.path
        );
        blocking(move || {
            delivery
                .copy
                .resolve_conflict(&file, choice, &delivery.forbids())
        })
        .await?;
        journal.record(EventKind::NoticeQueued { text });
        self.commit_measured(&journal).await
    }

    /// Puts both sides of every conflict in text into the copy. Returns their paths.
    pub(crate) async fn mark_conflicts(&self, journal: &Journal) -> Result<Vec<String>> {
        let delivery = self.delivery(&journal.summary(), &[]).await?;
        blocking(move || {
            let forbids = delivery.forbids();
            let mut marked = Vec::new();
            for file in delivery.copy.review(&forbids)?.files {
                if matches!(file.obstacle, Some(Obstacle::Conflict { .. }))
                    && delivery
                        .copy
                        .conflict(&file.path, &forbids)
                        .is_ok_and(|sides| sides.is_text)
                {
                    delivery.copy.resolve_conflict(
                        &Reviewed::from(&file),
                        Resolution::Both,
                        &forbids,
                    )?;
                    marked.push(file.path);
                }
            }
            Ok(marked)
        })
        .await
    }

    pub async fn overlaps(&self, run: &str) -> Result<Vec<Overlap>> {
        let run = self.log.run(run).await?;
        let filter = Filter {
            workspace: Some(run.setup.workspace.clone()),
            ..Filter::default()
        };
        let mut others = self.log.store.search(&filter, 200).await?;
        others.retain(|other| {
            other.id != run.id && (other.changes.files > 0 || other.ending.is_none())
        });
        others.truncate(MOST_OTHER_RUNS);
        let own = self.working_copy(&run);
        let others: Vec<_> = others
            .into_iter()
            .map(|other| (self.working_copy(&other), other))
            .collect();
        blocking(move || {
            let own = std::cell::LazyCell::new(|| own.undelivered_paths().unwrap_or_default());
            let mut overlaps = Vec::new();
            for (copy, other) in others {
                let mut paths = copy.undelivered_paths().unwrap_or_default();
                paths.retain(|path| own.binary_search(path).is_ok());
                if !paths.is_empty() {
                    overlaps.push(Overlap {
                        name: first_line(other.name(), 120),
                        run: other.id,
                        paths,
                    });
                }
            }
            Ok(overlaps)
        })
        .await
    }
}
