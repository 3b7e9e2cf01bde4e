//! Past calls and their verdicts, for replaying a policy or a grant.

use crate::{Store, Stored, batch::Batch, from_json, to_json};
use paddock_core::{
    event::Event,
    policy::{Judgement, PolicyRequest, Verdict},
    prelude::*,
    summary::RunSummary,
};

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
pub(crate) fn note_verdict(
    batch: &mut Batch,
    event: &Event,
    summary: &RunSummary,
    call: &str,
    request: &PolicyRequest,
    judgement: &Judgement,
) -> Result<()> {
    for grant in &judgement.grants {
        batch
            .add(
                "UPDATE grants SET uses = uses + 1
             WHERE id = ? AND NOT EXISTS (SELECT 1 FROM decisions WHERE run = ? AND call = ?)",
            )
            .bind(grant)
            .bind(&event.run)
            .bind(call);
    }
    batch
        .add(
            "INSERT INTO decisions (run, call, at, workspace, tool, asked, request, judgement)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (run, call) DO UPDATE
         SET last_request = excluded.request, last_judgement = excluded.judgement",
        )
        .bind(&event.run)
        .bind(call)
        .bind(event.at.millis())
        .bind(&summary.setup.workspace)
        .bind(&request.tool)
        .bind(judgement.verdict == Verdict::Ask)
        .bind(to_json(request)?)
        .bind(to_json(judgement)?);
    Ok(())
}
