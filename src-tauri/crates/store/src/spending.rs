//! What runs have spent, and what they have set aside.

use crate::{Store, Stored};
use paddock_core::{Money, Result, Timestamp};
use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row, SqliteConnection, SqliteExecutor};

/// What one model has cost in one folder, within a quarter of an hour. Every time zone's day starts with one.
#[derive(sqlx::FromRow)]
pub struct Spent {
    at: i64,
    pub workspace: String,
    pub model: String,
    pub calls: i64,
    nanos: i64,
    saved_nanos: i64,
}

impl Spent {
    pub fn at(&self) -> Timestamp {
        Timestamp::from_millis(self.at)
    }

    pub fn cost(&self) -> Money {
        Money::from_nanos(self.nanos.unsigned_abs())
    }

    pub fn saved(&self) -> Money {
        Money::from_nanos(self.saved_nanos.unsigned_abs())
    }
}

impl Store {
    pub async fn spending(&self, since: Timestamp) -> Result<Vec<Spent>> {
        let query = sqlx::query_as(
            "SELECT min(at) AS at, workspace, model, count(*) AS calls, sum(nanos) AS nanos, sum(saved_nanos) AS saved_nanos
             FROM spending WHERE at >= ? AND settled GROUP BY at / 900000, workspace, model",
        );
        query
            .bind(since.millis())
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    /// Each with its run's id and name.
    pub async fn spending_by_run(&self, since: Timestamp) -> Result<Vec<(Spent, String, String)>> {
        let query = sqlx::query(
            "SELECT min(at) AS at, workspace, model, count(*) AS calls, sum(nanos) AS nanos, sum(saved_nanos) AS saved_nanos, run,
                 coalesce((SELECT coalesce(summary ->> '$.title', summary ->> '$.setup.task') FROM runs WHERE id = run), '(deleted)') AS name
             FROM spending WHERE at >= ? AND settled GROUP BY at / 900000, run",
        );
        let read = |row: SqliteRow| {
            Ok((
                Spent::from_row(&row)?,
                row.try_get("run")?,
                row.try_get("name")?,
            ))
        };
        query
            .bind(since.millis())
            .try_map(read)
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    /// How many runs have cost something since then, deleted ones too.
    pub async fn paid_runs(&self, since: Timestamp) -> Result<u32> {
        let query = sqlx::query_scalar(
            "SELECT count(DISTINCT run) FROM spending WHERE at >= ? AND settled AND nanos > 0",
        );
        query
            .bind(since.millis())
            .fetch_one(&self.readers)
            .await
            .reading()
    }

    /// `start` is the start of a day.
    pub async fn spent_since(&self, start: Timestamp, with_reserved: bool) -> Result<Money> {
        total(&self.readers, start, with_reserved).await
    }

    /// Sets aside as much of `most` as every limit (a start and an amount) leaves, unless that is below `least`.
    /// No other run or process can reserve in between. It needs no sync, since `budget_reserved` is committed before the call.
    pub async fn reserve(
        &self,
        run: &str,
        limits: &[(Timestamp, Money)],
        least: Money,
        most: Money,
    ) -> Result<Option<Money>> {
        let _turn = self.writer.acquire().await.writing()?;
        let mut transaction = self
            .unsynced
            .begin_with("BEGIN IMMEDIATE")
            .await
            .writing()?;
        let mut amount = most;
        for (start, limit) in limits {
            amount = amount.min(*limit - total(&mut *transaction, *start, true).await?);
        }
        if amount < least {
            return Ok(None);
        }
        set_reservation(&mut transaction, run, Timestamp::now(), amount).await?;
        transaction.commit().await.writing().map(|()| Some(amount))
    }
}

async fn total(
    database: impl SqliteExecutor<'_>,
    start: Timestamp,
    with_reserved: bool,
) -> Result<Money> {
    let query = sqlx::query_scalar(
        "SELECT (SELECT coalesce(sum(nanos), 0) FROM settled_totals WHERE quarter >= ?1 / 900000)
             + (SELECT coalesce(sum(nanos), 0) FROM spending INDEXED BY open_reservations WHERE NOT settled AND at >= ?1 AND ?2)",
    );
    let nanos: i64 = query
        .bind(start.millis())
        .bind(with_reserved)
        .fetch_one(database)
        .await
        .reading()?;
    Ok(Money::from_nanos(nanos.unsigned_abs()))
}

/// A run has one reservation at most.
pub(crate) async fn set_reservation(
    connection: &mut SqliteConnection,
    run: &str,
    at: Timestamp,
    amount: Money,
) -> Result<()> {
    let replace = sqlx::query(
        "DELETE FROM spending WHERE run = ? AND NOT settled; INSERT INTO spending (run, at, nanos, settled) VALUES (?, ?, ?, FALSE)",
    );
    replace
        .bind(run)
        .bind(run)
        .bind(at.millis())
        .bind(amount.nanos() as i64)
        .execute(connection)
        .await
        .writing()
        .map(drop)
}
