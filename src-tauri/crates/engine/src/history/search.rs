//! Searching history, and the decisions in it.

use super::{History, MAX_TITLE_CHARS};
use paddock_core::event::EventKind;
use paddock_core::message::Outcome;
use paddock_core::prelude::*;

use paddock_core::summary::RunSummary;
use paddock_core::text::{describe_input, first_line, visible};
use paddock_store::{CallRow, CallVerdict, Filter, FilterChoices, words};

const WORDS_AROUND: usize = 10;
const MAX_SIDE_CHARS: usize = 70;

/// Where a run matches a search.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Excerpt {
    /// The event that holds it.
    pub seq: u64,
    pub before: String,
    /// The words that hold the match.
    pub found: String,
    pub after: String,
}

/// One call, and how it came to run or not to.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct CallRecord {
    pub id: i64,
    pub run: String,
    /// The call's first event.
    pub seq: u64,
    pub task: String,
    pub at: Timestamp,
    pub tool: String,
    pub subject: String,
    pub verdict: CallVerdict,
    pub reason: String,
    pub rules: Vec<String>,
    pub outcome: Option<Outcome>,
    pub waited_ms: Option<i64>,
    /// As the model gave them.
    pub proposed: Value,
    /// As a person was last shown them.
    pub asked: Option<Value>,
    pub edited: Option<Value>,
    pub executed: Option<Value>,
}

impl History {
    pub async fn search(&self, filter: &Filter, limit: u32) -> Result<Vec<RunSummary>> {
        self.log.store.search(filter, limit).await
    }

    pub async fn runs(&self, text: &str, limit: u32) -> Result<Vec<RunSummary>> {
        self.search(
            &Filter {
                text: Some(text.into()),
                ..Filter::default()
            },
            limit,
        )
        .await
    }

    pub async fn filter_choices(&self) -> Result<FilterChoices> {
        self.log.store.filter_choices().await
    }

    pub async fn excerpt(&self, run: &str, text: &str) -> Result<Option<Excerpt>> {
        // The longest word says most, but it may match only the folder.
        let mut terms = words::terms(text);
        terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
        for term in terms {
            let events = self.log.store.passage_with(run, &term).await?;
            let found = events
                .iter()
                .find_map(|event| excerpt(event.seq, &words::searchable(&event.kind)?, &term));
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Newest first, from below the id `before`.
    pub async fn decisions(
        &self,
        filter: &Filter,
        before: Option<i64>,
        limit: u32,
    ) -> Result<Vec<CallRecord>> {
        let mut records = Vec::new();
        for row in self.log.store.calls(filter, before, limit).await? {
            records.push(self.call_record(row).await?);
        }
        Ok(records)
    }

    async fn call_record(&self, row: CallRow) -> Result<CallRecord> {
        let arguments_at = async |seq: Option<i64>| match seq {
            Some(seq) => self
                .log
                .event(&row.run, seq as u64)
                .await
                .map(|event| arguments_in(event.kind)),
            None => Ok(None),
        };
        let proposed = arguments_at(Some(row.proposed_seq))
            .await?
            .unwrap_or_default();
        let asked = arguments_at(row.asked_seq).await?;
        let edited = arguments_at(row.edited_seq).await?;
        let executed = arguments_at(row.executed_seq).await?;
        Ok(CallRecord {
            id: row.id,
            seq: row.proposed_seq as u64,
            task: first_line(self.log.run(&row.run).await?.name(), MAX_TITLE_CHARS),
            run: row.run,
            at: Timestamp::from_millis(row.at),
            subject: describe_input(executed.as_ref().unwrap_or(&proposed)),
            tool: visible(&first_line(&row.tool, MAX_TITLE_CHARS)),
            verdict: row.verdict,
            reason: visible(&row.reason),
            rules: row
                .rules
                .lines()
                .filter(|rule| !rule.is_empty())
                .map(str::to_owned)
                .collect(),
            outcome: row
                .outcome
                .and_then(|outcome| serde_json::from_str(&outcome).ok()),
            waited_ms: row
                .answered_at
                .zip(row.asked_at)
                .map(|(answered, asked)| (answered - asked).max(0)),
            proposed,
            asked,
            edited,
            executed,
        })
    }
}

fn arguments_in(kind: EventKind) -> Option<Value> {
    match kind {
        EventKind::BeforeToolCall { input, .. } | EventKind::ToolStarted { input, .. } => {
            Some(input)
        }
        EventKind::ApprovalRequested { approval } => Some(approval.input),
        EventKind::ApprovalAnswered { answer, .. } => answer.input,
        EventKind::NetworkRequested { host, port, .. }
        | EventKind::NetworkDecided { host, port, .. } => {
            Some(json!({ "host": host, "port": port }))
        }
        _ => None,
    }
}

/// Folding changes lengths, so the match is located by counting words.
fn excerpt(seq: u64, text: &str, term: &str) -> Option<Excerpt> {
    let folded = words::fold(text);
    let first = folded.get(..folded.find(term)?)?.matches(' ').count();
    let mut words = words::split(text);
    let skipped = first.saturating_sub(WORDS_AROUND);
    words.by_ref().take(skipped).count();
    let mut take = |count| words.by_ref().take(count).collect::<Vec<_>>().join(" ");
    let before = take(first - skipped);
    let found = take(term.split(' ').count());
    let after = take(WORDS_AROUND);
    let before: String = before
        .chars()
        .skip(before.chars().count().saturating_sub(MAX_SIDE_CHARS))
        .collect();
    let [found, after] = [
        first_line(&from_match_on(found, term), 2 * MAX_SIDE_CHARS),
        first_line(&after, MAX_SIDE_CHARS),
    ]
    .map(|part| visible(&part));
    Some(Excerpt {
        seq,
        before: visible(&before),
        found,
        after,
    })
}

/// A word can be as long as a minified line. Of one that is too long to show, the part before the match is left out.
fn from_match_on(word: String, term: &str) -> String {
    let folded = words::fold(&word);
    match folded.find(term).and_then(|at| folded.split_at_checked(at)) {
        Some((start, rest)) if start.chars().count() > MAX_SIDE_CHARS => format!("…{rest}"),
        _ => word,
    }
}
