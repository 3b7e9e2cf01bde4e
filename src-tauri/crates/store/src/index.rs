//! Folding the log into the tables that history is searched by.

use crate::{Store, Stored, begin, from_json, words};
use paddock_core::{
    approval::{Answer, AnswerSource, Decision},
    changes::CHANGE_FILE,
    event::{Event, EventKind, GateStage},
    message::Outcome,
    network::NETWORK_CONNECT,
    policy::Verdict,
    prelude::*,
};
use sqlx::{AssertSqlSafe, Sqlite, SqliteConnection, query::Query, sqlite::SqliteArguments};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;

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

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct IndexBacklog {
    /// About how many have yet to be taken in.
    pub events: u64,
    pub is_paused: bool,
}

impl Store {
    /// For this process only. Meanwhile a search goes by what is indexed.
    pub fn pause_indexing(&self, is_paused: bool) {
        self.indexing_is_paused.store(is_paused, Ordering::Relaxed);
    }

    pub async fn index_backlog(&self) -> Result<IndexBacklog> {
        let query = sqlx::query_scalar(
            "SELECT max(0, (SELECT coalesce(max(id), 0) FROM events) - id) FROM indexed_through",
        );
        Ok(IndexBacklog {
            events: query.fetch_one(&self.readers).await.reading()?,
            is_paused: self.indexing_is_paused.load(Ordering::Relaxed),
        })
    }

    /// Any process may call this at any time.
    pub async fn update_index(&self) -> Result<()> {
        while !self.indexing_is_paused.load(Ordering::Relaxed) {
            let from: i64 = sqlx::query_scalar("SELECT id FROM indexed_through")
                .fetch_one(&self.readers)
                .await
                .reading()?;
            let rows: Vec<(i64, String)> =
                sqlx::query_as("SELECT id, json FROM events WHERE id > ? ORDER BY id LIMIT ?")
                    .bind(from)
                    .bind(BATCH)
                    .fetch_all(&self.readers)
                    .await
                    .reading()?;
            let Some(&(last, _)) = rows.last() else {
                return Ok(());
            };
            // One event that cannot be read must not make all history unsearchable.
            let mut events: Vec<Event> =
                rows.iter().flat_map(|(_, json)| from_json(json)).collect();
            let mut transaction = begin(&self.writer).await?;
            let advanced = sqlx::query("UPDATE indexed_through SET id = ? WHERE id = ?")
                .bind(last)
                .bind(from)
                .execute(&mut *transaction)
                .await
                .writing()?;
            // Another process got there first.
            if advanced.rows_affected() != 1 {
                continue;
            }
            // A run may have been deleted since its events were read.
            let left: Vec<String> = sqlx::query_scalar(
                "SELECT DISTINCT run FROM events NOT INDEXED WHERE id > ? AND id <= ?",
            )
            .bind(from)
            .bind(last)
            .fetch_all(&mut *transaction)
            .await
            .writing()?;
            events.retain(|event| left.contains(&event.run));
            add(&mut transaction, &events).await.writing()?;
            transaction.commit().await.writing()?;
            if rows.len() < BATCH as usize {
                break;
            }
        }
        Ok(())
    }
}

struct Passage {
    first_seq: u64,
    last_seq: u64,
    text: String,
}

async fn add(connection: &mut SqliteConnection, events: &[Event]) -> sqlx::Result<()> {
    let mut passages = BTreeMap::new();
    for event in events {
        note_call(connection, event).await?;
        if let Some(text) = words::searchable(&event.kind) {
            let passage = passages.entry(&event.run).or_insert(Passage {
                first_seq: event.seq,
                last_seq: 0,
                text: " ".into(),
            });
            passage.last_seq = event.seq;
            passage.text += &words::marked(&words::fold(&text));
            passage.text += " \n ";
        }
    }
    for (run, passage) in passages {
        sqlx::query(
            "INSERT INTO passages (run, first_seq, last_seq) VALUES (?, ?, ?);
             INSERT INTO passage_text (rowid, text) VALUES (last_insert_rowid(), ?)",
        )
        .bind(run)
        .bind(passage.first_seq as i64)
        .bind(passage.last_seq as i64)
        .bind(passage.text)
        .execute(&mut *connection)
        .await?;
    }
    Ok(())
}

/// Every statement here takes the run and the call as its last two parameters.
async fn note_call(connection: &mut SqliteConnection, event: &Event) -> sqlx::Result<()> {
    let seq = event.seq as i64;
    let at = event.at.millis();
    let open = |tool: &str| {
        sqlx::query(
            "INSERT OR IGNORE INTO calls (tool, at, proposed_seq, run, call)
             VALUES (?, ?, ?, ?, ?)",
        )
        .bind(tool.to_owned())
        .bind(at)
        .bind(seq)
    };
    // Changes that policy lets pass would only double the list.
    if let EventKind::ChangeVerdict {
        call, judgement, ..
    } = &event.kind
        && (judgement.verdict != Verdict::Allow || !judgement.grants.is_empty())
    {
        open(CHANGE_FILE)
            .bind(&event.run)
            .bind(call)
            .execute(&mut *connection)
            .await?;
    }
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
            let verdict = match gate {
                GateStage::Arguments => CallVerdict::Undecided,
                _ => CallVerdict::Denied,
            };
            let change = update("verdict = ?, reason = ?")
                .bind(verdict)
                .bind(reason.clone().unwrap_or_default());
            (change, call)
        }
        EventKind::PolicyVerdict {
            call, judgement, ..
        }
        | EventKind::ChangeVerdict {
            call, judgement, ..
        } => {
            let verdict = match judgement.verdict {
                Verdict::Allow if judgement.grants.is_empty() => CallVerdict::Allowed,
                Verdict::Allow => CallVerdict::Granted,
                Verdict::Ask => CallVerdict::Undecided,
                Verdict::Deny => CallVerdict::Denied,
            };
            // After an answer, only a denial overrules the person.
            let change = sqlx::query(
                "UPDATE calls SET verdict = ?, reason = ?, rules = ?
                 WHERE (answered_at IS NULL OR ?) AND run = ? AND call = ?",
            )
            .bind(verdict)
            .bind(&judgement.reason)
            .bind(format!("\n{}\n", judgement.rules.join("\n")))
            .bind(verdict == CallVerdict::Denied);
            (change, call)
        }
        EventKind::ApprovalRequested { approval } => {
            let change =
                update("verdict = 'undecided', asked_at = coalesce(asked_at, ?), asked_seq = ?");
            (change.bind(at).bind(seq), &approval.call)
        }
        EventKind::ApprovalAnswered { call, answer, .. } => {
            let mut reason = format!("by {} ({})", answer.by, answer.via);
            if let Some(why) = &answer.reason {
                reason += &format!(": {why}");
            }
            let change = update(
                "verdict = ?, reason = ?, answered_at = ?, edited_seq = coalesce(?, edited_seq)",
            )
            .bind(verdict_of(answer))
            .bind(reason)
            .bind(at)
            .bind(answer.input.as_ref().map(|_| seq));
            (change, call)
        }
        EventKind::ToolStarted { call, .. } => (update("executed_seq = ?").bind(seq), call),
        EventKind::NetworkDecided {
            call,
            allowed: true,
            ..
        } => {
            // It asked nobody if the host had been approved earlier in the run.
            let change = update(
                "executed_seq = ?, outcome = '\"done\"',
                 verdict = iif(verdict = 'undecided', 'approved', verdict)",
            );
            (change.bind(seq), call)
        }
        EventKind::ChangesDecided { call, kept, .. } => {
            let outcome = if *kept {
                Outcome::Done
            } else {
                Outcome::Denied
            };
            (update("outcome = ?").bind(json!(outcome).to_string()), call)
        }
        EventKind::AfterToolCall { call, outcome, .. } => {
            (update("outcome = ?").bind(json!(outcome).to_string()), call)
        }
        _ => return Ok(()),
    };
    change
        .bind(&event.run)
        .bind(call)
        .execute(connection)
        .await
        .map(drop)
}

fn update(columns: &'static str) -> Query<'static, Sqlite, SqliteArguments> {
    let statement = format!("UPDATE calls SET {columns} WHERE run = ? AND call = ?");
    sqlx::query(AssertSqlSafe(statement))
}

fn verdict_of(answer: &Answer) -> CallVerdict {
    match answer.decision {
        Decision::Deny if answer.is_a_persons_denial() => CallVerdict::Refused,
        Decision::Deny => CallVerdict::Denied,
        Decision::Approve if answer.source() == AnswerSource::Grant => CallVerdict::Granted,
        Decision::Approve if answer.input.is_some() => CallVerdict::Edited,
        Decision::Approve => CallVerdict::Approved,
    }
}
