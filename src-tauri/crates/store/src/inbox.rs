//! What people leave for a run's owner.

use crate::{SavedGrant, Store, Stored, from_json, to_json};
use paddock_core::approval::{Answer, Approval};
use paddock_core::inbox::Queued;
use paddock_core::prelude::*;
use paddock_core::text::visible;

impl Store {
    /// Approvals that nobody has answered, oldest first.
    pub async fn pending_approvals(&self) -> Result<Vec<Approval>> {
        let query = sqlx::query_scalar(
            "SELECT request FROM approvals INDEXED BY open_approvals WHERE open AND answer IS NULL ORDER BY rowid",
        );
        query
            .fetch_all(&self.readers)
            .await
            .reading()?
            .into_iter()
            .map(read_approval)
            .collect()
    }

    pub async fn pending_approval(&self, id: &str) -> Result<Approval> {
        let query =
            sqlx::query_as("SELECT request, open AND answer IS NULL FROM approvals WHERE id = ?")
                .bind(id);
        match query.fetch_optional(&self.readers).await.reading()? {
            Some((request, true)) => read_approval(request),
            Some((_, false)) => Err(settled()),
            None => Err(Problem::new(
                Code::NotFound,
                format!("There is no approval \"{}\".", visible(id)),
            )
            .remedy("`paddock approvals` lists those that are waiting.")),
        }
    }

    /// Only the first answer to an open approval is taken, and only then is its grant saved.
    pub async fn leave_answer(
        &self,
        id: &str,
        answer: &Answer,
        grant: Option<&SavedGrant>,
    ) -> Result<()> {
        let mut transaction = self.writer.begin_with("BEGIN IMMEDIATE").await.writing()?;
        let update =
            sqlx::query("UPDATE approvals SET answer = ? WHERE id = ? AND open AND answer IS NULL");
        let done = update
            .bind(to_json(answer)?)
            .bind(id)
            .execute(&mut *transaction)
            .await
            .writing()?;
        if done.rows_affected() == 0 {
            return Err(settled());
        }
        if let Some(grant) = grant {
            grant.insert(&mut transaction).await?;
        }
        transaction.commit().await.writing()
    }

    pub async fn answer(&self, id: &str) -> Result<Option<Answer>> {
        let query =
            sqlx::query_scalar("SELECT answer FROM approvals WHERE id = ? AND answer IS NOT NULL")
                .bind(id);
        query
            .fetch_optional(&self.readers)
            .await
            .reading()?
            .map(from_json)
            .transpose()
    }

    pub async fn leave_message(&self, run: &str, text: &str) -> Result<()> {
        let insert = sqlx::query("INSERT INTO messages (run, text) VALUES (?, ?)")
            .bind(run)
            .bind(text);
        insert.execute(&self.writer).await.writing().map(drop)
    }

    pub async fn withdraw_message(&self, run: &str, id: i64) -> Result<()> {
        let delete = sqlx::query("DELETE FROM messages WHERE run = ? AND id = ?")
            .bind(run)
            .bind(id);
        match delete
            .execute(&self.writer)
            .await
            .writing()?
            .rows_affected()
        {
            0 => Err(Problem::new(
                Code::Settled,
                "The agent has already read this message.",
            )),
            _ => Ok(()),
        }
    }

    pub async fn messages(&self, run: &str) -> Result<Vec<Queued>> {
        let query =
            sqlx::query_as("SELECT id, text FROM messages WHERE run = ? ORDER BY id").bind(run);
        Ok(query
            .fetch_all(&self.readers)
            .await
            .reading()?
            .into_iter()
            .map(|(id, text)| Queued { id, text })
            .collect())
    }

    /// Only a run that is going can be asked, so that no request lingers to stop a later invocation.
    pub async fn request_stop(&self, run: &str) -> Result<()> {
        let insert = sqlx::query(
            "INSERT OR IGNORE INTO stop_requests SELECT id FROM runs WHERE id = ? AND status IN ('running', 'waiting')",
        );
        insert
            .bind(run)
            .execute(&self.writer)
            .await
            .writing()
            .map(drop)
    }

    pub async fn stop_requested(&self, run: &str) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM stop_requests WHERE run = ?)")
            .bind(run);
        query.fetch_one(&self.readers).await.reading()
    }
}

fn read_approval(json: String) -> Result<Approval> {
    let mut approval: Approval = from_json(json)?;
    approval.tool_kind = approval.tool_kind.or_released(&approval.tool);
    Ok(approval)
}

fn settled() -> Problem {
    Problem::new(
        Code::Settled,
        "This request has already been answered or withdrawn.",
    )
}
