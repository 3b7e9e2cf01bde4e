//! Past calls and their verdicts, for replaying a policy or a grant.

use crate::{Store, Stored, to_json};
use paddock_core::event::Event;
use paddock_core::policy::{Judgement, PolicyRequest, Verdict};
use paddock_core::summary::RunSummary;
use paddock_core::{Result, Timestamp};
use sqlx::SqliteConnection;

/// The request and the judgement stay JSON until they are needed, so that many can be read on several threads.
#[derive(sqlx::FromRow)]
pub struct PastCall {
    pub id: i64,
    pub run: String,
    pub workspace: String,
    pub refused: bool,
    at: i64,
    request: String,
    judgement: String,
}

impl PastCall {
    pub fn at(&self) -> Timestamp {
        Timestamp::from_millis(self.at)
    }

    pub fn read(&self) -> Result<(PolicyRequest, Judgement)> {
        Ok((
            serde_json::from_str(&self.request).reading()?,
            serde_json::from_str(&self.judgement).reading()?,
        ))
    }
}

impl Store {
    /// A page of calls, newest first, from below the id `before`.
    pub async fn past_calls(&self, before: i64, limit: u32) -> Result<Vec<PastCall>> {
        let query = sqlx::query_as("SELECT * FROM decisions WHERE id < ? ORDER BY id DESC LIMIT ?");
        query
            .bind(before)
            .bind(limit)
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    /// The calls that raised a question, newest first, but for one.
    pub async fn past_questions(&self, run: &str, call: &str) -> Result<Vec<PastCall>> {
        let query = sqlx::query_as(
            "SELECT * FROM decisions WHERE asked AND NOT (run = ? AND call = ?) ORDER BY id DESC",
        );
        query
            .bind(run)
            .bind(call)
            .fetch_all(&self.readers)
            .await
            .reading()
    }

    pub async fn past_call(&self, run: &str, call: &str) -> Result<PastCall> {
        let query = sqlx::query_as("SELECT * FROM decisions WHERE run = ? AND call = ?");
        query
            .bind(run)
            .bind(call)
            .fetch_one(&self.readers)
            .await
            .reading()
    }
}

/// Only a call's first verdict is kept, and counted as a use of its grants.
pub(crate) async fn note_verdict(
    connection: &mut SqliteConnection,
    (event, summary): (&Event, &RunSummary),
    call: &str,
    request: &PolicyRequest,
    judgement: &Judgement,
) -> Result<()> {
    let insert = sqlx::query(
        "INSERT OR IGNORE INTO decisions (run, call, at, workspace, tool, asked, request, judgement)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    )
    .bind(&event.run)
    .bind(call)
    .bind(event.at.millis())
    .bind(&summary.setup.workspace)
    .bind(&request.tool)
    .bind(judgement.verdict == Verdict::Ask)
    .bind(to_json(request)?)
    .bind(to_json(judgement)?);
    if insert
        .execute(&mut *connection)
        .await
        .writing()?
        .rows_affected()
        == 1
    {
        for grant in &judgement.grants {
            let count = sqlx::query("UPDATE grants SET uses = uses + 1 WHERE id = ?").bind(grant);
            count.execute(&mut *connection).await.writing()?;
        }
    }
    Ok(())
}
