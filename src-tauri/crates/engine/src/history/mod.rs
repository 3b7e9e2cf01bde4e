//! Past runs: searching them, what they cost, exporting and deleting them.

mod export;
mod search;
mod spending;

pub use export::{Export, Verified, verify};
use paddock_sandbox::copy::remove_tree;
pub use paddock_store::{CallVerdict, Filter, FilterChoices, IndexBacklog};
pub use search::{CallRecord, Excerpt};
pub use spending::Spending;

use crate::{background::blocking, log::Log, views::Views, workspace::Workspaces};
use paddock_core::{event::EventKind, prelude::*};

const MAX_TITLE_CHARS: usize = 200;

pub struct History {
    pub(crate) log: Arc<Log>,
    pub(crate) views: Arc<Views>,
    pub(crate) workspaces: Arc<Workspaces>,
}

impl History {
    /// An empty title brings back the task.
    pub async fn rename(&self, run: &str, title: &str) -> Result<()> {
        if title.chars().count() > MAX_TITLE_CHARS {
            return Err(Problem::new(
                Code::Usage,
                "A name can have 200 characters at most.",
            ));
        }
        let journal = self.workspaces.claim_at_rest(run).await?;
        journal.record(EventKind::Renamed {
            title: title.split_whitespace().collect::<Vec<_>>().join(" "),
        });
        journal.commit().await
    }

    /// Removes a run with its log and its working copy. What it cost still counts towards budgets.
    pub async fn delete(&self, run: &str) -> Result<()> {
        self.remove_run(run).await?;
        self.log.store.scrub().await
    }

    async fn remove_run(&self, run: &str) -> Result<()> {
        self.workspaces.close_terminals(Some(run)).await;
        let lock = self.log.lock_at_rest(run).await?;
        // The copy goes first: a run without one is whole, but a copy without a run is never found.
        let copy = self.workspaces.working_copy(&self.log.run(run).await?);
        let folder = self.log.home.run(run);
        let inside = folder.clone();
        blocking(move || {
            copy.discard()?;
            empty_but_for_lock(&inside).explain(Code::Storage, "Cannot remove the run's files")
        })
        .await?;
        self.log.store.delete(run).await?;
        // Windows removes no folder that has an open file in it.
        drop(lock);
        let _ = remove_tree(&folder);
        self.views.cache.forget(run).await;
        self.log.changed(run);
        Ok(())
    }

    /// Deletes the runs and the working copies that are older than the configuration keeps them.
    /// Age alone never takes changes that are still to be applied.
    pub async fn tidy(&self, now: Timestamp) -> Result<()> {
        let config = self.log.config()?;
        if let Some(days) = config.history.keep_days {
            let mut has_deleted = false;
            let cutoff = now.days_earlier(days.get());
            for run in self.log.store.ended_before(cutoff).await? {
                if self.workspaces.holds_work(&self.log.run(&run).await?).await {
                    continue;
                }
                tracing::info!(run, "deleting a run that is older than history is kept");
                match self.remove_run(&run).await {
                    Ok(()) => has_deleted = true,
                    Err(problem) => tracing::warn!(run, %problem, "the run was not deleted"),
                }
            }
            if has_deleted {
                self.log.store.scrub().await?;
            }
        }
        self.workspaces.expire_copies(&config, now).await?;
        self.workspaces
            .clear_older_than(now.days_earlier(config.sandbox.keep_days.get()))
            .await
    }
}

fn empty_but_for_lock(folder: &std::path::Path) -> std::io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_tree(&entry.path())?;
        } else if entry.file_name() != "lock" {
            std::fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
