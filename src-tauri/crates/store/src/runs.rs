//! Questions about runs that the projections answer.

use crate::{Filter, Store, Stored, begin, from_json};
use paddock_core::{prelude::*, summary::RunSummary, text::visible};

impl Store {
    pub async fn run(&self, id: &str) -> Result<RunSummary> {
        let query = sqlx::query_scalar("SELECT summary FROM runs WHERE id = ?").bind(id);
        self.fetch_json(query).await?.pop().ok_or_else(|| {
            let why = format!("There is no run \"{}\".", visible(id));
            Problem::new(Code::NotFound, why).remedy("`paddock runs` lists them.")
        })
    }

    /// Two at most, which tells whether there is only one.
    pub async fn ids_starting_with(&self, start: &str) -> Result<Vec<String>> {
        sqlx::query_scalar("SELECT id FROM runs WHERE substr(id, 1, length(?1)) = ?1 LIMIT 2")
            .bind(start)
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    pub async fn last_run_in(&self, workspace: &str) -> Result<Option<RunSummary>> {
        let filter = Filter {
            workspace: Some(workspace.into()),
            ..Filter::default()
        };
        Ok(self.search(&filter, 1).await?.pop())
    }

    pub async fn keeps_earlier_default(&self, workspace: &str) -> Result<bool> {
        sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM balanced_folders WHERE workspace = ?)")
            .bind(workspace)
            .fetch_one(&self.readers)
            .await
            .reading()
    }

    pub async fn forget_earlier_default(&self, workspace: &str) -> Result<()> {
        sqlx::query("DELETE FROM balanced_folders WHERE workspace = ?")
            .bind(workspace)
            .execute(&self.writer)
            .await
            .writing()
            .map(drop)
    }

    /// Those that have come to rest since a person last looked at them, newest first.
    pub async fn unseen_runs(&self, limit: u32) -> Result<Vec<RunSummary>> {
        let query = sqlx::query_scalar(
            "SELECT summary FROM runs INDEXED BY unseen_runs
             WHERE unseen AND status IN ('done', 'failed', 'paused')
             ORDER BY created_at DESC LIMIT ?",
        );
        self.fetch_json(query.bind(limit)).await
    }

    /// Returns whether it was unseen.
    pub async fn mark_seen(&self, run: &str) -> Result<bool> {
        let update = sqlx::query("UPDATE runs SET unseen = FALSE WHERE id = ? AND unseen");
        let done = update.bind(run).execute(&self.writer).await.writing()?;
        Ok(done.rows_affected() > 0)
    }

    pub async fn runs_since(&self, start: Timestamp) -> Result<u32> {
        sqlx::query_scalar("SELECT count(*) FROM runs WHERE created_at >= ?")
            .bind(start.millis())
            .fetch_one(&self.readers)
            .await
            .reading()
    }

    /// The ids of the runs that have been at an end since before then.
    pub async fn ended_before(&self, time: Timestamp) -> Result<Vec<String>> {
        let rows: Vec<String> = sqlx::query_scalar(
            "SELECT summary FROM runs
             WHERE created_at < ? AND status IN ('done', 'failed', 'stopped')",
        )
        .bind(time.millis())
        .fetch_all(&self.readers)
        .await
        .reading()?;
        Ok(rows
            .into_iter()
            .flat_map(from_json::<RunSummary>)
            .filter(|run| run.ended_at.is_some_and(|ended| ended < time))
            .map(|run| run.id)
            .collect())
    }

    /// Leaves what the run has spent, and the grants that reach beyond it.
    pub async fn delete(&self, run: &str) -> Result<()> {
        let mut transaction = begin(&self.writer).await?;
        for statement in [
            "DELETE FROM passage_text WHERE rowid IN (SELECT id FROM passages WHERE run = ?)",
            "DELETE FROM passages WHERE run = ?",
            "DELETE FROM calls WHERE run = ?",
            "DELETE FROM decisions WHERE run = ?",
            "DELETE FROM approvals WHERE run = ?",
            "DELETE FROM messages WHERE run = ?",
            "DELETE FROM stop_requests WHERE run = ?",
            "DELETE FROM grants WHERE run = ? AND scope = 'run'",
            "DELETE FROM events WHERE run = ?",
            "DELETE FROM runs WHERE id = ?",
        ] {
            sqlx::query(statement)
                .bind(run)
                .execute(&mut *transaction)
                .await
                .writing()?;
        }
        transaction.commit().await.writing()
    }

    /// Runs that are going, waiting or paused, newest first.
    pub async fn unfinished_runs(&self) -> Result<Vec<RunSummary>> {
        let query = sqlx::query_scalar(
            "SELECT summary FROM runs WHERE status IN ('running', 'waiting', 'paused')
             ORDER BY created_at DESC",
        );
        self.fetch_json(query).await
    }
}
