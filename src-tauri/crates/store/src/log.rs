//! Appending to the log and reading it back.

use crate::{Store, Stored, batch::Batch, begin, decisions, from_json, spending, to_json};
use paddock_core::{
    approval::AnswerSource,
    event::{Event, EventKind, chain},
    prelude::*,
    summary::RunSummary,
};

const RUNS_IN_A_TRANSACTION: usize = 200;
/// A step has fewer. Each different batch is compiled once.
const EVENTS_IN_A_BATCH: usize = 16;

/// The last that this process has committed, from which the next one's hash is likely to go on.
#[derive(Default)]
pub(crate) struct LastEvent {
    run: String,
    seq: u64,
    hash: String,
}

impl Store {
    /// Commits events of one run, with everything that is derived from them.
    pub async fn append(&self, events: &[Event], summary: &RunSummary) -> Result<()> {
        let mut last = self.runs_turn.lock().await;
        let mut transaction = begin(&self.writer).await?;
        let follows_last = last.run == summary.id
            && last.seq > 0
            && events
                .first()
                .is_some_and(|first| first.seq == last.seq + 1);
        let mut hash = if follows_last {
            last.hash.clone()
        } else {
            sqlx::query_scalar("SELECT hash FROM events WHERE run = ? ORDER BY seq DESC LIMIT 1")
                .bind(&summary.id)
                .fetch_optional(&mut *transaction)
                .await
                .writing()?
                .unwrap_or_default()
        };
        let mut batch = Batch::default();
        for (count, event) in (1..).zip(events) {
            let json = to_json(event)?;
            hash = chain(&hash, &json);
            batch
                .add("INSERT INTO events (run, seq, json, hash) VALUES (?, ?, ?, ?)")
                .bind(&event.run)
                .bind(event.seq as i64)
                .bind(json)
                .bind(&hash);
            project(&mut batch, event, summary)?;
            if count % EVENTS_IN_A_BATCH == 0 {
                std::mem::take(&mut batch).run(&mut transaction).await?;
            }
        }
        save_summary(&mut batch, summary)?;
        batch.run(&mut transaction).await?;
        transaction.commit().await.writing()?;
        *last = LastEvent {
            run: summary.id.clone(),
            seq: events.last().map_or(0, |event| event.seq),
            hash,
        };
        Ok(())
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

fn save_summary(batch: &mut Batch, summary: &RunSummary) -> Result<()> {
    batch
        .add(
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
        .bind(&summary.setup.model_id);
    Ok(())
}

fn project(batch: &mut Batch, event: &Event, summary: &RunSummary) -> Result<()> {
    match &event.kind {
        EventKind::MessageAdded {
            queued: Some(id), ..
        }
        | EventKind::PromptRefused { queued: id, .. } => {
            batch.add("DELETE FROM messages WHERE id = ?").bind(id)
        }
        EventKind::ApprovalRequested { approval } => batch
            .add("INSERT INTO approvals (id, run, request, open) VALUES (?, ?, ?, TRUE)")
            .bind(&approval.id)
            .bind(&event.run)
            .bind(to_json(approval)?),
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
            return decisions::note_verdict(batch, event, summary, call, request, judgement);
        }
        EventKind::ApprovalAnswered { id, call, answer } if answer.is_a_persons_denial() => batch
            .add(
                "UPDATE approvals SET open = FALSE WHERE id = ?;
             UPDATE decisions SET refused = TRUE WHERE run = ? AND call = ?",
            )
            .bind(id)
            .bind(&event.run)
            .bind(call),
        EventKind::ApprovalAnswered { id, answer, .. }
            if answer.source() == AnswerSource::Grant =>
        {
            batch
                .add(
                    "UPDATE approvals SET open = FALSE WHERE id = ?;
                 UPDATE grants SET uses = uses + 1 WHERE id = ?",
                )
                .bind(id)
                .bind(&answer.grant)
        }
        EventKind::ApprovalAnswered { id, .. } | EventKind::ApprovalWithdrawn { id, .. } => batch
            .add("UPDATE approvals SET open = FALSE WHERE id = ?")
            .bind(id),
        EventKind::BudgetReserved {
            model_call,
            amount_usd,
            ..
        } if !summary.setup.tour => {
            spending::set_reservation(batch, &event.run, model_call, event.at, *amount_usd)
        }
        EventKind::BudgetSettled {
            model_call,
            cost_usd,
            saved_usd,
            ..
        } => batch
            .add(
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
        EventKind::AfterInvocation { .. } => batch
            .add(
                "DELETE FROM stop_requests WHERE run = ?;
             DELETE FROM spending WHERE run = ? AND NOT settled;
             UPDATE runs SET unseen = TRUE WHERE id = ?",
            )
            .bind(&event.run)
            .bind(&event.run)
            .bind(&event.run),
        _ => return Ok(()),
    };
    Ok(())
}
