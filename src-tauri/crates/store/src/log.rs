//! Appending to the log and reading it back.

use crate::{Store, Stored, begin, decisions, from_json, spending, to_json};
use paddock_core::{
    approval::AnswerSource,
    event::{Event, EventKind, chain},
    prelude::*,
    summary::RunSummary,
};
use sqlx::{QueryBuilder, SqliteConnection};

const RUNS_IN_A_TRANSACTION: usize = 200;
const ROWS_IN_A_STATEMENT: usize = 16;

impl Store {
    /// Commits events of one run, with everything that is derived from them.
    pub async fn append(&self, events: &[Event], summary: &RunSummary) -> Result<()> {
        let _turn = self.runs_turn.lock().await;
        let mut transaction = begin(&self.writer).await?;
        let mut hash: String =
            sqlx::query_scalar("SELECT hash FROM events WHERE run = ? ORDER BY seq DESC LIMIT 1")
                .bind(&summary.id)
                .fetch_optional(&mut *transaction)
                .await
                .writing()?
                .unwrap_or_default();
        // Each statement is a trip to the database's thread, so the events go in together.
        for batch in events.chunks(ROWS_IN_A_STATEMENT) {
            let rows = batch
                .iter()
                .map(|event| Ok((event, to_json(event)?)))
                .collect::<Result<Vec<_>>>()?;
            let mut insert = QueryBuilder::new("INSERT INTO events (run, seq, json, hash) ");
            insert.push_values(rows, |mut row, (event, json)| {
                hash = chain(&hash, &json);
                row.push_bind(&event.run)
                    .push_bind(event.seq as i64)
                    .push_bind(json)
                    .push_bind(&hash);
            });
            insert.build().execute(&mut *transaction).await.writing()?;
        }
        for event in events {
            project(&mut transaction, event, summary).await?;
        }
        sqlx::query(
            "INSERT INTO runs (id, status, created_at, searchable, summary, workspace, model)
             VALUES (?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT (id) DO UPDATE
             SET status = excluded.status, summary = excluded.summary, model = excluded.model",
        )
        .bind(&summary.id)
        .bind(summary.status.name())
        .bind(summary.created_at.millis())
        .bind(format!("{}\n{}", summary.setup.task, summary.setup.workspace).to_lowercase())
        .bind(to_json(summary)?)
        .bind(&summary.setup.workspace)
        .bind(&summary.setup.model_id)
        .execute(&mut *transaction)
        .await
        .writing()?;
        transaction.commit().await.writing()
    }

    /// Brings the summaries that an older version wrote up to date.
    pub(crate) async fn refold_older_summaries(&self) -> Result<()> {
        let runs: Vec<String> =
            sqlx::query_scalar("SELECT id FROM runs WHERE summary -> '$.running_calls' IS NULL")
                .fetch_all(&self.writer)
                .await
                .reading()?;
        for batch in runs.chunks(RUNS_IN_A_TRANSACTION) {
            let mut transaction = begin(&self.writer).await?;
            for run in batch {
                let log: Vec<String> =
                    sqlx::query_scalar("SELECT json FROM events WHERE run = ? ORDER BY seq")
                        .bind(run)
                        .fetch_all(&mut *transaction)
                        .await
                        .reading()?;
                // One damaged event must not keep the whole history shut.
                let events: Vec<_> = log.into_iter().flat_map(from_json).collect();
                let summary = RunSummary {
                    id: run.clone(),
                    ..RunSummary::fold(&events)
                };
                sqlx::query("UPDATE runs SET summary = ? WHERE id = ?")
                    .bind(to_json(&summary)?)
                    .bind(run)
                    .execute(&mut *transaction)
                    .await
                    .writing()?;
            }
            transaction.commit().await.writing()?;
        }
        Ok(())
    }

    pub async fn events(&self, run: &str, after_seq: u64) -> Result<Vec<Event>> {
        self.events_between(run, after_seq, u64::MAX).await
    }

    pub async fn events_between(
        &self,
        run: &str,
        after_seq: u64,
        through_seq: u64,
    ) -> Result<Vec<Event>> {
        let clamped = |seq: u64| i64::try_from(seq).unwrap_or(i64::MAX);
        let query = sqlx::query_scalar(
            "SELECT json FROM events WHERE run = ? AND seq > ? AND seq <= ? ORDER BY seq",
        )
        .bind(run)
        .bind(clamped(after_seq))
        .bind(clamped(through_seq));
        self.fetch_json(query).await
    }

    /// The first `count` events as they are stored. Fails if one is missing or has been changed.
    pub async fn checked_log(&self, run: &str, count: u64) -> Result<Vec<String>> {
        let rows: Vec<(String, String)> =
            sqlx::query_as("SELECT json, hash FROM events WHERE run = ? AND seq <= ? ORDER BY seq")
                .bind(run)
                .bind(count as i64)
                .fetch_all(&self.readers)
                .await
                .reading()?;
        let mut sound = Vec::new();
        let mut expected = String::new();
        for (json, hash) in rows {
            expected = chain(&expected, &json);
            if hash != expected {
                break;
            }
            sound.push(json);
        }
        if (sound.len() as u64) < count {
            let why = format!(
                "The run's log has been changed outside Paddock, at event {}.",
                sound.len() + 1
            );
            return Err(Problem::new(Code::Storage, why));
        }
        Ok(sound)
    }

    /// The position of the last commit by any process.
    pub async fn position(&self) -> Result<i64> {
        sqlx::query_scalar("SELECT coalesce(max(id), 0) FROM events")
            .fetch_one(&self.readers)
            .await
            .reading()
    }

    /// The runs that have gained events since `position`, each with the position of its last.
    pub async fn changed_since(&self, position: i64) -> Result<Vec<(String, i64)>> {
        sqlx::query_as("SELECT run, max(id) FROM events NOT INDEXED WHERE id > ? GROUP BY run")
            .bind(position)
            .fetch_all(&self.readers)
            .await
            .reading()
    }
}

async fn project(
    connection: &mut SqliteConnection,
    event: &Event,
    summary: &RunSummary,
) -> Result<()> {
    let change = match &event.kind {
        EventKind::MessageAdded {
            queued: Some(id), ..
        }
        | EventKind::PromptRefused { queued: id, .. } => {
            sqlx::query("DELETE FROM messages WHERE id = ?").bind(id)
        }
        EventKind::ApprovalRequested { approval } => {
            sqlx::query("INSERT INTO approvals (id, run, request, open) VALUES (?, ?, ?, TRUE)")
                .bind(&approval.id)
                .bind(&event.run)
                .bind(to_json(approval)?)
        }
        EventKind::PolicyVerdict {
            call,
            request,
            judgement,
            ..
        }
        | EventKind::ChangeVerdict {
            call,
            request,
            judgement,
            ..
        } => {
            return decisions::note_verdict(connection, event, summary, call, request, judgement)
                .await;
        }
        EventKind::ApprovalAnswered { id, call, answer } if answer.is_a_persons_denial() => {
            sqlx::query(
                "UPDATE approvals SET open = FALSE WHERE id = ?;
             UPDATE decisions SET refused = TRUE WHERE run = ? AND call = ?",
            )
            .bind(id)
            .bind(&event.run)
            .bind(call)
        }
        EventKind::ApprovalAnswered { id, answer, .. }
            if answer.source() == AnswerSource::Grant =>
        {
            sqlx::query(
                "UPDATE approvals SET open = FALSE WHERE id = ?;
                 UPDATE grants SET uses = uses + 1 WHERE id = ?",
            )
            .bind(id)
            .bind(&answer.grant)
        }
        EventKind::ApprovalAnswered { id, .. } | EventKind::ApprovalWithdrawn { id, .. } => {
            sqlx::query("UPDATE approvals SET open = FALSE WHERE id = ?").bind(id)
        }
        EventKind::BudgetReserved {
            model_call,
            amount_usd,
            ..
        } if !summary.setup.tour => {
            return spending::set_reservation(
                connection,
                &event.run,
                model_call,
                event.at,
                *amount_usd,
            )
            .await;
        }
        EventKind::BudgetSettled {
            model_call,
            cost_usd,
            saved_usd,
            ..
        } => sqlx::query(
            "UPDATE spending SET nanos = ?, saved_nanos = ?, workspace = ?, model = ?,
             settled = TRUE WHERE run = ? AND model_call = ? AND NOT settled",
        )
        .bind(cost_usd.nanos() as i64)
        .bind(saved_usd.nanos() as i64)
        .bind(&summary.setup.workspace)
        .bind(&summary.setup.model_id)
        .bind(&event.run)
        .bind(model_call),
        // What is still reserved now was set aside for a call that was never made.
        EventKind::AfterInvocation { .. } => sqlx::query(
            "DELETE FROM stop_requests WHERE run = ?;
             DELETE FROM spending WHERE run = ? AND NOT settled;
             UPDATE runs SET unseen = TRUE WHERE id = ?",
        )
        .bind(&event.run)
        .bind(&event.run)
        .bind(&event.run),
        _ => return Ok(()),
    };
    change.execute(connection).await.writing().map(drop)
}
