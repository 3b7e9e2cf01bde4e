//! What runs have spent, and what they have set aside.

use crate::{Store, Stored, batch::Batch, begin};
use paddock_core::{
    Money,
    budget::{Claim, Ledger, SharedBudget},
    prelude::*,
};
use sqlx::{FromRow, Row, SqliteExecutor, sqlite::SqliteRow};

/// What one model has cost in one folder, within a quarter of an hour.
/// Every time zone's day starts with one.
#[derive(FromRow)]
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
        sqlx::query_as(
            "SELECT min(at) AS at, workspace, model, count(*) AS calls,
                 sum(nanos) AS nanos, sum(saved_nanos) AS saved_nanos
             FROM spending WHERE at >= ? AND settled GROUP BY at / 900000, workspace, model",
        )
        .bind(since.millis())
        .fetch_all(&self.readers)
        .await
        .reading()
    }

    /// Each with its run's id and name.
    pub async fn spending_by_run(&self, since: Timestamp) -> Result<Vec<(Spent, String, String)>> {
        let query = sqlx::query(
            "SELECT min(at) AS at, workspace, model, count(*) AS calls,
                 sum(nanos) AS nanos, sum(saved_nanos) AS saved_nanos, run,
                 coalesce((
                     SELECT coalesce(summary ->> '$.title', summary ->> '$.setup.task')
                     FROM runs WHERE id = run
                 ), '(deleted)') AS name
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
        sqlx::query_scalar(
            "SELECT count(DISTINCT run) FROM spending WHERE at >= ? AND settled AND nanos > 0",
        )
        .bind(since.millis())
        .fetch_one(&self.readers)
        .await
        .reading()
    }

    /// With what is reserved. `start` is the start of a day.
    pub async fn spent_since(&self, start: Timestamp) -> Result<Money> {
        total(&self.readers, start, true).await
    }
}

#[async_trait]
impl Ledger for Store {
    /// No other run or process can reserve in between. It needs no sync, since `budget_reserved`
    /// is committed before the call.
    async fn reserve(&self, claim: &Claim<'_>, budgets: &[SharedBudget]) -> Result<Option<Money>> {
        let _turn = self.runs_turn.lock().await;
        let _writer = self.writer.acquire().await.writing()?;
        let mut transaction = begin(&self.unsynced).await?;
        let mut amount = claim.most;
        for budget in budgets {
            let taken = total(&mut *transaction, budget.start(), true).await?;
            amount = amount.min(budget.limit() - taken);
        }
        if amount < claim.least {
            return Ok(None);
        }
        let mut batch = Batch::default();
        set_reservation(
            &mut batch,
            claim.run,
            claim.model_call,
            Timestamp::now(),
            amount,
        );
        batch.run(&mut transaction).await?;
        transaction.commit().await.writing()?;
        Ok(Some(amount))
    }

    async fn settled_since(&self, start: Timestamp) -> Result<Money> {
        total(&self.readers, start, false).await
    }
}

async fn total(
    database: impl SqliteExecutor<'_>,
    start: Timestamp,
    with_reserved: bool,
) -> Result<Money> {
    let nanos: i64 = sqlx::query_scalar(
        "SELECT (SELECT coalesce(sum(nanos), 0) FROM settled_totals WHERE quarter >= ?1 / 900000)
             + (SELECT coalesce(sum(nanos), 0) FROM spending INDEXED BY open_reservations
                WHERE NOT settled AND at >= ?1 AND ?2)",
    )
    .bind(start.millis())
    .bind(with_reserved)
    .fetch_one(database)
    .await
    .reading()?;
    Ok(Money::from_nanos(nanos.unsigned_abs()))
}

/// A model call has one reservation at most.
pub(crate) fn set_reservation<'a>(
    batch: &'a mut Batch,
    run: &str,
    model_call: &str,
    at: Timestamp,
    amount: Money,
) -> &'a mut Batch {
    batch
        .add("DELETE FROM spending WHERE run = ? AND model_call = ? AND NOT settled")
        .bind(run)
        .bind(model_call)
        .add(
            "INSERT INTO spending (run, model_call, at, nanos, settled) VALUES (?, ?, ?, ?, FALSE)",
        )
        .bind(run)
        .bind(model_call)
        .bind(at.millis())
        .bind(amount.nanos() as i64)
}
