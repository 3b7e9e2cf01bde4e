//! The event log and its projections in SQLite. Several processes may have it open at once.

mod batch;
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
pub use index::{CallVerdict, IndexBacklog};
pub use search::{CallRow, Filter, FilterChoices};
pub use spending::Spent;

use paddock_core::{prelude::*, problem::root_cause};
use serde::de::DeserializeOwned;
use sqlx::{
    Sqlite, SqlitePool, SqliteTransaction,
    migrate::MigrateError,
    query::QueryScalar,
    sqlite::{
        SqliteArguments, SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions,
        SqliteSynchronous,
    },
};
use std::{error::Error, path::Path};

const BUSY_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Store {
    /// One connection, so that writers queue here and not in SQLite's sleeping busy handler.
    writer: SqlitePool,
    /// Its commits reach the disk with the writer's next one. Use it only while holding the writer.
    unsynced: SqlitePool,
    readers: SqlitePool,
    /// Runs queue here first, so that what a person does waits for one commit and not for all.
    runs_turn: Arc<tokio::sync::Mutex<log::LastEvent>>,
    indexing_is_paused: Arc<std::sync::atomic::AtomicBool>,
}

impl Store {
    /// The caller keeps other processes from opening the file at the same moment.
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
        let unusable = |error: &(dyn Error + 'static)| {
            let message = format!(
                "Cannot open the database {}: {}.",
                file.display(),
                root_cause(error)
            );
            Problem::new(Code::Storage, message).remedy(remedy_for(error))
        };
        let writer = pool(1)
            .connect_with(options.clone())
            .await
            .map_err(|error| unusable(&error))?;
        match sqlx::migrate!().run(&writer).await {
            Ok(()) => {}
            Err(MigrateError::VersionMissing(_)) => {
                let message = format!("{} was written by a newer Paddock.", file.display());
                let remedy = "Update Paddock. Nothing has been changed.";
                return Err(Problem::new(Code::Storage, message).remedy(remedy));
            }
            Err(error) => return Err(unusable(&error)),
        }
        let unsynced = options.clone().synchronous(SqliteSynchronous::Normal);
        let store = Self {
            writer,
            unsynced: pool(1).connect_lazy_with(unsynced),
            readers: pool(4).connect_lazy_with(options),
            runs_turn: Arc::default(),
            indexing_is_paused: Arc::default(),
        };
        store.refold_older_summaries().await?;
        Ok(store)
    }

    /// Runs a query whose one column is JSON.
    async fn fetch_json<T: DeserializeOwned>(
        &self,
        query: QueryScalar<'_, Sqlite, String, SqliteArguments>,
    ) -> Result<Vec<T>> {
        let rows = query.fetch_all(&self.readers).await.reading()?;
        rows.into_iter().map(from_json).collect()
    }
}

async fn begin(pool: &SqlitePool) -> Result<SqliteTransaction<'static>> {
    pool.begin_with("BEGIN IMMEDIATE").await.writing()
}

trait Stored<T> {
    fn reading(self) -> Result<T>;
    fn writing(self) -> Result<T>;
}

impl<T, E: Error + 'static> Stored<T> for Result<T, E> {
    fn reading(self) -> Result<T> {
        self.map_err(|error| failure("Cannot read the database", &error))
    }

    fn writing(self) -> Result<T> {
        self.map_err(|error| failure("Cannot write to the database", &error))
    }
}

fn failure(doing: &str, error: &(dyn Error + 'static)) -> Problem {
    let message = format!("{doing}: {}", root_cause(error));
    Problem::new(Code::Storage, message).remedy(remedy_for(error))
}

fn remedy_for(error: &(dyn Error + 'static)) -> &'static str {
    // SQLite's primary result codes.
    const BUSY: u8 = 5;
    const LOCKED: u8 = 6;
    const CORRUPT: u8 = 11;
    const NOT_A_DATABASE: u8 = 26;

    let mut causes = std::iter::successors(Some(error), |&error| error.source());
    let code = match causes.find_map(|cause| cause.downcast_ref()) {
        Some(sqlx::Error::PoolTimedOut) => Some(BUSY),
        Some(sqlx::Error::Database(error)) => error
            .code()
            .and_then(|code| code.parse::<u32>().ok())
            .map(|extended| extended as u8),
        _ => None,
    };
    match code {
        Some(BUSY | LOCKED) => "Another program is holding it. Close that, then try again.",
        Some(CORRUPT | NOT_A_DATABASE) => {
            "It is damaged, and Paddock has not changed it. \
             Restore a backup, or move it away to start a new history."
        }
        _ => "Check that the disk has room and that the file may be written, then try again.",
    }
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).writing()
}

fn from_json<T: DeserializeOwned>(json: impl AsRef<str>) -> Result<T> {
    paddock_core::json::read_stored(json.as_ref()).reading()
}
