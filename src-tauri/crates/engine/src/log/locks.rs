//! One owner for each run, by a lock that the operating system releases when its process dies.

use super::{Log, live::RunLog};
use paddock_core::{journal::Journal, prelude::*};
use std::fs::{File, TryLockError};

const RETRY_TIME: Duration = Duration::from_millis(20);
/// Enough to outlast another process that only looks whether the run has an owner.
const TRIES_WHILE_LIVE: u32 = 5;
/// A run at rest is locked only while its changes are applied or discarded.
const TRIES_AT_REST: u32 = 1_500;

/// A run's journal, with the lock that gives the right to write to it.
pub(crate) struct OwnedJournal {
    pub shared: Arc<Journal>,
    _lock: RunLock,
}

impl std::ops::Deref for OwnedJournal {
    type Target = Journal;

    fn deref(&self) -> &Journal {
        &self.shared
    }
}

pub(crate) struct RunLock(File);

impl Drop for RunLock {
    fn drop(&mut self) {
        // Closing alone would leave it held by a child that is between fork and exec.
        let _ = self.0.unlock();
    }
}

impl Log {
    /// `run` must be an id from the store or a new one, as it becomes part of a path.
    pub(crate) fn try_lock(&self, run: &str) -> Result<Option<RunLock>> {
        let folder = self.home.run(run);
        let locked = std::fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .and_then(|file| match file.try_lock() {
                Ok(()) => Ok(Some(RunLock(file))),
                Err(TryLockError::WouldBlock) => Ok(None),
                Err(TryLockError::Error(error)) => Err(error),
            });
        locked.explain(Code::Storage, format!("Cannot lock {}", folder.display()))
    }

    /// `None` if the run is going under another owner.
    pub(crate) async fn wait_for_lock(&self, run: &str) -> Result<Option<RunLock>> {
        for tries in 0..TRIES_AT_REST {
            let status = self.run(run).await?.status;
            let live = status.is_live();
            if let Some(lock) = self.try_lock(run)? {
                return Ok(Some(lock));
            }
            if live && (tries >= TRIES_WHILE_LIVE || self.owned_run(run).is_some()) {
                return Ok(None);
            }
            tokio::time::sleep(RETRY_TIME).await;
        }
        Err(in_use())
    }

    /// For the one process that may drive this run, which need not be stored yet.
    pub(crate) async fn lock_when_free(&self, run: &str) -> Result<RunLock> {
        for _ in 0..TRIES_AT_REST {
            if let Some(lock) = self.try_lock(run)? {
                return Ok(lock);
            }
            tokio::time::sleep(RETRY_TIME).await;
        }
        Err(in_use())
    }

    pub(crate) async fn lock_at_rest(&self, run: &str) -> Result<RunLock> {
        let going = || {
            Problem::new(Code::Busy, "This run is still going.")
                .remedy("Wait for it, or stop it first.")
        };
        self.wait_for_lock(run).await?.ok_or_else(going)
    }

    pub(crate) fn has_no_owner(&self, run: &str) -> Result<bool> {
        Ok(self.owned_run(run).is_none() && self.try_lock(run)?.is_some())
    }

    pub(crate) async fn open_journal(
        self: &Arc<Self>,
        run: &str,
        lock: RunLock,
    ) -> Result<OwnedJournal> {
        let log = Arc::new(RunLog {
            log: self.clone(),
            run: run.into(),
        });
        let journal = Journal::new(run.into(), &self.store.events(run, 0).await?, log);
        Ok(OwnedJournal {
            shared: Arc::new(journal),
            _lock: lock,
        })
    }
}

fn in_use() -> Problem {
    Problem::new(Code::Busy, "Another Paddock process is using this run.")
        .remedy("Try again when it has finished.")
}
