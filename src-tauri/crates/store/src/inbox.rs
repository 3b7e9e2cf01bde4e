//! What people leave for a run's owner.

use crate::{SavedGrant, Store, Stored, begin, from_json, to_json};
use paddock_core::{
    approval::{Answer, Approval},
    inbox::Queued,
    message::Image,
    prelude::*,
    text::visible,
};

impl Store {
    /// Approvals that nobody has answered, oldest first.
    pub async fn pending_approvals(&self) -> Result<Vec<Approval>> {
        let query = sqlx::query_scalar(
            "SELECT request FROM approvals INDEXED BY open_approvals
             WHERE open AND answer IS NULL ORDER BY rowid",
        );
        let approvals = self.fetch_json(query).await?;
        Ok(approvals.into_iter().map(with_tool_kind).collect())
    }

    pub async fn pending_approval(&self, id: &str) -> Result<Approval> {
        let row: Option<(String, bool)> =
            sqlx::query_as("SELECT request, open AND answer IS NULL FROM approvals WHERE id = ?")
                .bind(id)
                .fetch_optional(&self.readers)
                .await
                .reading()?;
        match row {
            Some((request, true)) => from_json(request).map(with_tool_kind),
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
        let mut transaction = begin(&self.writer).await?;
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
            sqlx::query_scalar("SELECT answer FROM approvals WHERE id = ? AND answer IS NOT NULL");
        Ok(self.fetch_json(query.bind(id)).await?.pop())
    }

    pub async fn leave_message(&self, run: &str, text: &str, images: &[Image]) -> Result<()> {
        sqlx::query("INSERT INTO messages (run, text, images) VALUES (?, ?, ?)")
            .bind(run)
            .bind(text)
            .bind(to_json(&images)?)
            .execute(&self.writer)
            .await
            .writing()
            .map(drop)
    }

    pub async fn withdraw_message(&self, run: &str, id: i64) -> Result<()> {
        let done = sqlx::query("DELETE FROM messages WHERE run = ? AND id = ?")
            .bind(run)
            .bind(id)
            .execute(&self.writer)
            .await
            .writing()?;
        if done.rows_affected() == 0 {
            return Err(Problem::new(
                Code::Settled,
                "The agent has already read this message.",
            ));
        }
        Ok(())
    }

    pub async fn messages(&self, run: &str) -> Result<Vec<Queued>> {
        let rows: Vec<(i64, String, String)> =
            sqlx::query_as("SELECT id, text, images FROM messages WHERE run = ? ORDER BY id")
                .bind(run)
                .fetch_all(&self.readers)
                .await
                .reading()?;
        rows.into_iter()
            .map(|(id, text, images)| {
                Ok(Queued {
                    id,
                    text,
                    images: from_json(images)?,
                })
            })
            .collect()
    }

    /// Only a run that is going can be asked, or the request would stop a later invocation.
    pub async fn request_stop(&self, run: &str) -> Result<()> {
        sqlx::query(
            "INSERT OR IGNORE INTO stop_requests
             SELECT id FROM runs WHERE id = ? AND status IN ('running', 'waiting')",
        )
        .bind(run)
        .execute(&self.writer)
        .await
        .writing()
        .map(drop)
    }

    pub async fn stop_requested(&self, run: &str) -> Result<bool> {
        sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM stop_requests WHERE run = ?)")
            .bind(run)
            .fetch_one(&self.readers)
            .await
            .reading()
    }
}

fn with_tool_kind(mut approval: Approval) -> Approval {
    approval.tool_kind = approval.tool_kind.or_released(&approval.tool);
    approval
}

fn settled() -> Problem {
    Problem::new(
        Code::Settled,
        "This request has already been answered or withdrawn.",
    )
}
