//! The event log and its projections in SQLite. Several processes may have it open at once.

mod decisions;
mod grants;
mod inbox;
mod index;
mod log;
mod runs;
mod search;
mod spending;
mod upkeep;
pub mod words;

pub use decisions::PastCall;
pub use grants::{SavedGrant, Scope};
pub use index::CallVerdict;
pub use search::{CallRow, Filter, FilterChoices};
pub use spending::Spent;

use paddock_core::problem::{Explain, root_cause};
use paddock_core::{Code, Problem, Result};
use serde::{Serialize, de::DeserializeOwned};
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{
    SqliteConnectOptions, SqliteJournalMode, SqlitePool, SqlitePoolOptions, SqliteSynchronous,
};
use std::path::Path;
use std::time::Duration;

const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Store {
    /// One connection, so that writers queue here and not in SQLite's sleeping busy handler.
    writer: SqlitePool,
    /// Its commits reach the disk with the writer's next one. Use it only while holding the writer.
    unsynced: SqlitePool,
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
            .pragma("secure_delete", "ON")
            .busy_timeout(BUSY_TIMEOUT);
        let pool = |size| {
            SqlitePoolOptions::new()
                .max_connections(size)
                .test_before_acquire(false)
        };
        let unusable = |cause: String| {
            with_remedy(Problem::new(
                Code::Storage,
                format!("Cannot open the database {}: {cause}.", file.display()),
            ))
        };
        let writer = pool(1)
            .connect_with(options.clone())
            .await
            .map_err(|error| unusable(root_cause(&error)))?;
        sqlx::migrate!()
            .run(&writer)
            .await
            .map_err(|error| match error {
                MigrateError::VersionMissing(_) => Problem::new(
                    Code::Storage,
                    format!("{} was written by a newer Paddock.", file.display()),
                )
                .remedy("Update Paddock. Nothing has been changed."),
                error => unusable(root_cause(&error)),
            })?;
        let unsynced =
            pool(1).connect_lazy_with(options.clone().synchronous(SqliteSynchronous::Normal));
        Ok(Self {
            writer,
            unsynced,
            readers: pool(4).connect_lazy_with(options),
        })
    }
}

trait Stored<T> {
    fn reading(self) -> Result<T>;
    fn writing(self) -> Result<T>;
}

impl<T, E: std::error::Error> Stored<T> for Result<T, E> {
    fn reading(self) -> Result<T> {
        self.explain(Code::Storage, "Cannot read the database")
            .map_err(with_remedy)
    }

    fn writing(self) -> Result<T> {
        self.explain(Code::Storage, "Cannot write to the database")
            .map_err(with_remedy)
    }
}

fn with_remedy(problem: Problem) -> Problem {
    let says = |words: &[&str]| words.iter().any(|word| problem.message.contains(word));
    let remedy = match () {
        () if says(&["locked", "timed out"]) => {
            "Another program is holding it. Close that, then try again."
        }
        () if says(&["malformed", "not a database"]) => {
            "It is damaged, and Paddock has not changed it. Restore a backup, or move it away to start a new history."
        }
        () => "Check that the disk has room and that the file may be written, then try again.",
    };
    problem.remedy(remedy)
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).writing()
}

fn from_json<T: DeserializeOwned>(json: String) -> Result<T> {
    paddock_core::json::read_stored(&json).reading()
}
