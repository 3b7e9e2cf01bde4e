//! Past calls and their verdicts, for replaying a policy or a grant.

use crate::{Store, Stored, from_json, to_json};
use paddock_core::{
    event::Event,
    policy::{Judgement, PolicyRequest, Verdict},
    prelude::*,
    summary::RunSummary,
};
use sqlx::SqliteConnection;

/// Its JSON is parsed only when it is needed, so that many can be read on several threads.
#[derive(sqlx::FromRow)]
pub struct PastCall {
    pub id: i64,
    pub run: String,
    pub workspace: String,
    pub tool: String,
    pub refused: bool,
    at: i64,
    request: String,
    judgement: String,
    last_request: Option<String>,
    last_judgement: Option<String>,
}

impl PastCall {
    pub fn at(&self) -> Timestamp {
        Timestamp::from_millis(self.at)
    }

    /// The call as the model made it.
    pub fn first(&self) -> Result<(PolicyRequest, Judgement)> {
        Ok((from_json(&self.request)?, from_json(&self.judgement)?))
    }

    /// The call as it was judged last, which is the one that ran if any did.
    pub fn last(&self) -> Result<(PolicyRequest, Judgement)> {
        match (&self.last_request, &self.last_judgement) {
            (Some(request), Some(judgement)) => Ok((from_json(request)?, from_json(judgement)?)),
            _ => self.first(),
        }
    }
}

impl Store {
    /// A page of calls, newest first, from below the id `before`.
    pub async fn past_calls(&self, before: i64, limit: u32) -> Result<Vec<PastCall>> {
        sqlx::query_as("SELECT * FROM decisions WHERE id < ? ORDER BY id DESC LIMIT ?")
            .bind(before)
            .bind(limit)
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    /// The calls that raised a question, newest first, but for one.
    pub async fn past_questions(&self, run: &str, call: &str) -> Result<Vec<PastCall>> {
        sqlx::query_as(
            "SELECT * FROM decisions WHERE asked AND NOT (run = ? AND call = ?) ORDER BY id DESC",
        )
        .bind(run)
        .bind(call)
        .fetch_all(&self.readers)
        .await
        .reading()
    }

    pub async fn past_call(&self, run: &str, call: &str) -> Result<PastCall> {
        sqlx::query_as("SELECT * FROM decisions WHERE run = ? AND call = ?")
            .bind(run)
            .bind(call)
            .fetch_one(&self.readers)
            .await
            .reading()
    }
}

/// Keeps a call's first verdict and its last. Only the first counts as a use of its grants.
pub(crate) async fn note_verdict(
    connection: &mut SqliteConnection,
    event: &Event,
    summary: &RunSummary,
    call: &str,
    request: &PolicyRequest,
    judgement: &Judgement,
) -> Result<()> {
    let is_first: bool = sqlx::query_scalar(
        "INSERT INTO decisions (run, call, at, workspace, tool, asked, request, judgement)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (run, call) DO UPDATE
         SET last_request = excluded.request, last_judgement = excluded.judgement
         RETURNING last_request IS NULL",
    )
    .bind(&event.run)
    .bind(call)
    .bind(event.at.millis())
    .bind(&summary.setup.workspace)
    .bind(&request.tool)
    .bind(judgement.verdict == Verdict::Ask)
    .bind(to_json(request)?)
    .bind(to_json(judgement)?)
    .fetch_one(&mut *connection)
    .await
    .writing()?;

    if is_first {
        for grant in &judgement.grants {
            sqlx::query("UPDATE grants SET uses = uses + 1 WHERE id = ?")
                .bind(grant)
                .execute(&mut *connection)
                .await
                .writing()?;
        }
    }
    Ok(())
}
