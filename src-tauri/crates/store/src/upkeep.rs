//! Leaving the database's file whole, and free of what was deleted.

use crate::{Store, Stored};
use paddock_core::Result;

/// Few enough that a live run does not wait long for the write lock.
const PAGES_AT_A_TIME: i32 = 200;

impl Store {
    /// SQLite folds its side files into the database when the last connection closes, so they
    /// close in turn.
    pub async fn close(&self) {
        self.readers.close().await;
        self.unsynced.close().await;
        // Two processes that end together may each take the other for the last.
        let _ = sqlx::query("PRAGMA wal_checkpoint(PASSIVE)")
            .execute(&self.writer)
            .await;
        self.writer.close().await;
    }

    /// Deleted text stays in the search index until that is merged, and in the write-ahead log
    /// until that is emptied.
    pub async fn scrub(&self) -> Result<()> {
        // A negative count begins a merge of the whole index, and a positive one carries it on.
        let mut pages = -PAGES_AT_A_TIME;
        while self.merge_index(pages).await.writing()? {
            pages = PAGES_AT_A_TIME;
        }
        sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)")
            .execute(&self.writer)
            .await
            .writing()
            .map(drop)
    }

    /// Returns whether there was anything to do.
    async fn merge_index(&self, pages: i32) -> sqlx::Result<bool> {
        let mut connection = self.writer.acquire().await?;
        let changes = || sqlx::query_scalar::<_, i64>("SELECT total_changes()");
        let before = changes().fetch_one(&mut *connection).await?;
        sqlx::query("INSERT INTO passage_text (passage_text, rank) VALUES ('merge', ?)")
            .bind(pages)
            .execute(&mut *connection)
            .await?;
        Ok(changes().fetch_one(&mut *connection).await? - before >= 2)
    }
}
