//! The event log and its projections in SQLite. Several processes may have it open at once.

mod decisions;
mod grants;
mod inbox;
mod log;
mod runs;
mod spending;

pub use decisions::PastCall;
pub use grants::{SavedGrant, Scope};

use paddock_core::problem::{Explain, root_cause};
use paddock_core::{Code, Problem, Result};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePool, SqlitePoolOptions, SqliteSynchronous};
use std::path::Path;
use std::time::Duration;

const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Store {
    /// One connection, so that writers queue here and not in SQLite's sleeping busy handler.
    writer: SqlitePool,
    readers: SqlitePool,
}

impl Store {
    /// Opens or creates the database. The caller keeps other processes from doing so at the same moment.
    pub async fn open(file: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new()
            .filename(file)
            .create_if_missing(true)
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT);
        let pool = |size| SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
        let unusable = |cause: String| {
            Problem::new(Code::Storage, format!("Cannot open the database {}: {cause}.", file.display())).remedy(
                "Check the disk and the file's permissions. If it is damaged, move it away to start a new history.",
            )
        };
        let writer = pool(1).connect_with(options.clone()).await.map_err(|error| unusable(root_cause(&error)))?;
        sqlx::migrate!().run(&writer).await.map_err(|error| match error {
            MigrateError::VersionMissing(_) => {
                Problem::new(Code::Storage, format!("{} was written by a newer Paddock.", file.display()))
                    .remedy("Update Paddock. Nothing has been changed.")
            }
            error => unusable(root_cause(&error)),
        })?;
        Ok(Self { writer, readers: pool(4).connect_lazy_with(options) })
    }
}

trait Stored<T> {
    fn reading(self) -> Result<T>;
    fn writing(self) -> Result<T>;
}

impl<T, E: std::error::Error> Stored<T> for Result<T, E> {
    fn reading(self) -> Result<T> {
        self.explain(Code::Storage, "Cannot read the database")
    }

    fn writing(self) -> Result<T> {
        self.explain(Code::Storage, "Cannot write to the database")
            .map_err(|problem| problem.remedy("Check that the disk has room, then try again."))
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).writing()
}

fn from_json<T: DeserializeOwned>(json: String) -> Result<T> {
    serde_json::from_str(&json).reading()
}
