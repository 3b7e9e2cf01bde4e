//! Folding the log into the tables that history is searched by.

use crate::{Store, Stored, from_json, words};
use paddock_core::approval::{AnswerSource, Decision};
use paddock_core::event::{Event, EventKind};
use paddock_core::network::NETWORK_CONNECT;
use paddock_core::policy::Verdict;
use paddock_core::prelude::*;
use sqlx::SqliteConnection;
use std::collections::BTreeMap;

/// Few enough that a live run does not wait long for the write lock.
const BATCH: u32 = 400;

/// How a call came to run, or not to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum CallVerdict {
    /// By policy, with nobody looking.
    Allowed,
    /// By a saved grant, with nobody looking.
    Granted,
    Approved,
    /// Approved with other arguments.
    Edited,
    /// By policy or a hook, or for want of an answer.
    Denied,
    /// By a person.
    Refused,
    /// It waits, or it ended before a verdict, as with wrong arguments.
    Undecided,
}

impl Store {
    /// Any process may call this at any time.
    pub async fn update_index(&self) -> Result<()> {
        loop {
            let from: i64 = sqlx::query_scalar("SELECT id FROM indexed_through")
                .fetch_one(&self.readers)
                .await
                .reading()?;
            let rows =
                sqlx::query_as("SELECT id, json FROM events WHERE id > ? ORDER BY id LIMIT ?")
                    .bind(from)
                    .bind(BATCH);
            let rows: Vec<(i64, String)> = rows.fetch_all(&self.readers).await.reading()?;
            let (Some(&(last, _)), complete) = (rows.last(), rows.len() < BATCH as usize) else {
                return Ok(());
            };
            // One event that cannot be read must not make all history unsearchable.
            let mut events: Vec<Event> = rows
                .into_iter()
                .filter_map(|(_, json)| from_json(json).ok())
                .collect();
            let mut transaction = self.writer.begin_with("BEGIN IMMEDIATE").await.writing()?;
            let advance = sqlx::query("UPDATE indexed_through SET id = ? WHERE id = ?")
                .bind(last)
                .bind(from);
            if advance
                .execute(&mut *transaction)
                .await
                .writing()?
                .rows_affected()
                == 1
            {
                // A run may have been deleted since its events were read.
                let left = sqlx::query_scalar(
                    "SELECT DISTINCT run FROM events NOT INDEXED WHERE id > ? AND id <= ?",
                )
                .bind(from)
                .bind(last);
                let left: Vec<String> = left.fetch_all(&mut *transaction).await.writing()?;
                events.retain(|event| left.contains(&event.run));
                add(&mut transaction, &events).await.writing()?;
                transaction.commit().await.writing()?;
                if complete {
                    return Ok(());
                }
            }
        }
    }
}

async fn add(connection: &mut SqliteConnection, events: &[Event]) -> sqlx::Result<()> {
    let mut passages = BTreeMap::<&str, (u64, u64, String)>::new();
    for event in events {
        note_call(connection, event).await?;
        if let Some(text) = words::searchable(&event.kind) {
            let (_, last, passage) =
                passages
                    .entry(&event.run)
                    .or_insert((event.seq, 0, " ".into()));
            *last = event.seq;
            passage.extend([words::marked(&words::fold(&text)).as_str(), " \n "]);
        }
    }
    for (run, (first, last, text)) in passages {
        let insert = sqlx::query(
            "INSERT INTO passages (run, first_seq, last_seq) VALUES (?, ?, ?); INSERT INTO passage_text (rowid, text) VALUES (last_insert_rowid(), ?)",
        );
        insert
            .bind(run)
            .bind(first as i64)
            .bind(last as i64)
            .bind(text)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

async fn note_call(connection: &mut SqliteConnection, event: &Event) -> sqlx::Result<()> {
    let seq = event.seq as i64;
    let at = event.at.millis();
    let open = |tool: &str| {
        sqlx::query("INSERT OR IGNORE INTO calls (tool, at, proposed_seq, run, call) VALUES (?, ?, ?, ?, ?)")
            .bind(tool.to_owned())
            .bind(at)
            .bind(seq)
    };
    let (change, call) = match &event.kind {
        EventKind::BeforeToolCall { call, tool, .. } => (open(tool), call),
        EventKind::NetworkRequested { call, .. } => (open(NETWORK_CONNECT), call),
        EventKind::GateVerdict {
            call,
            gate,
            passed: false,
            reason,
            ..
        } => {
            let verdict = if *gate == paddock_core::event::GateStage::Arguments {
                CallVerdict::Undecided
            } else {
                CallVerdict::Denied
            };
            (
                sqlx::query("UPDATE calls SET verdict = ?, reason = ? WHERE run = ? AND call = ?")
                    .bind(verdict)
                    .bind(reason.clone().unwrap_or_default()),
                call,
            )
        }
        EventKind::PolicyVerdict {
            call, judgement, ..
        } => {
            let verdict = match judgement.verdict {
                Verdict::Allow if judgement.grants.is_empty() => CallVerdict::Allowed,
                Verdict::Allow => CallVerdict::Granted,
                Verdict::Ask => CallVerdict::Undecided,
                Verdict::Deny => CallVerdict::Denied,
            };
            // After an answer, only a denial overrules the person.
            let update = sqlx::query(
                "UPDATE calls SET verdict = ?, reason = ?, rules = ? WHERE (answered_at IS NULL OR ?) AND run = ? AND call = ?",
            );
            (
                update
                    .bind(verdict)
                    .bind(&judgement.reason)
                    .bind(format!("\n{}\n", judgement.rules.join("\n")))
                    .bind(verdict == CallVerdict::Denied),
                call,
            )
        }
        EventKind::ApprovalRequested { approval } => {
            let update = sqlx::query(
                "UPDATE calls SET verdict = 'undecided', asked_at = coalesce(asked_at, ?), asked_seq = ? WHERE run = ? AND call = ?",
            );
            (update.bind(at).bind(seq), &approval.call)
        }
        EventKind::ApprovalAnswered { call, answer, .. } => {
            let verdict = match answer.decision {
                Decision::Deny if answer.is_a_persons_denial() => CallVerdict::Refused,
                Decision::Deny => CallVerdict::Denied,
                Decision::Approve if answer.source() == AnswerSource::Grant => CallVerdict::Granted,
                Decision::Approve if answer.input.is_some() => CallVerdict::Edited,
                Decision::Approve => CallVerdict::Approved,
            };
            let reason = format!(
                "by {} ({}){}",
                answer.by,
                answer.via,
                answer
                    .reason
                    .as_ref()
                    .map(|why| format!(": {why}"))
                    .unwrap_or_default()
            );
            let update = sqlx::query(
                "UPDATE calls SET verdict = ?, reason = ?, answered_at = ?, edited_seq = coalesce(?, edited_seq) WHERE run = ? AND call = ?",
            );
            (
                update
                    .bind(verdict)
                    .bind(reason)
                    .bind(at)
                    .bind(answer.input.as_ref().map(|_| seq)),
                call,
            )
        }
        EventKind::ToolStarted { call, .. } => (
            sqlx::query("UPDATE calls SET executed_seq = ? WHERE run = ? AND call = ?").bind(seq),
            call,
        ),
        EventKind::NetworkDecided {
            call,
            allowed: true,
            ..
        } => {
            // It asked nobody if the host had been approved earlier in the run.
            let update = "UPDATE calls SET executed_seq = ?, outcome = '\"done\"', verdict = iif(verdict = 'undecided', 'approved', verdict) WHERE run = ? AND call = ?";
            (sqlx::query(update).bind(seq), call)
        }
        EventKind::AfterToolCall { call, outcome, .. } => (
            sqlx::query("UPDATE calls SET outcome = ? WHERE run = ? AND call = ?")
                .bind(serde_json::json!(outcome).to_string()),
            call,
        ),
        _ => return Ok(()),
    };
    change
        .bind(&event.run)
        .bind(call)
        .execute(connection)
        .await
        .map(drop)
}
