//! What runs have spent, and what they have set aside.

use crate::{Store, Stored};
use paddock_core::{Money, Result, Timestamp};
use sqlx::{SqliteConnection, SqliteExecutor};

impl Store {
    pub async fn spent_since(&self, start: Timestamp, with_reserved: bool) -> Result<Money> {
        total(&self.readers, start, with_reserved).await
    }

    /// Sets aside as much of `most` as every limit (a start and an amount) leaves, unless that is below `least`.
    /// No other run or process can reserve in between.
    pub async fn reserve(
        &self,
        run: &str,
        limits: &[(Timestamp, Money)],
        least: Money,
        most: Money,
    ) -> Result<Option<Money>> {
        let (mut transaction, mut amount) = (self.writer.begin_with("BEGIN IMMEDIATE").await.writing()?, most);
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

async fn total(database: impl SqliteExecutor<'_>, start: Timestamp, with_reserved: bool) -> Result<Money> {
    let query = sqlx::query_scalar("SELECT coalesce(sum(nanos), 0) FROM spending WHERE at >= ? AND (settled OR ?)");
    let nanos: i64 = query.bind(start.millis()).bind(with_reserved).fetch_one(database).await.reading()?;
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
