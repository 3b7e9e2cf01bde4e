//! Searching history, and the decisions in it.

use super::{History, MAX_TITLE_CHARS};
use paddock_core::{
    event::EventKind,
    message::Outcome,
    prelude::*,
    summary::RunSummary,
    text::{describe_input, first_line, visible},
};
use paddock_store::{CallRow, CallVerdict, Filter, FilterChoices, words};

const WORDS_AROUND: usize = 10;
const MAX_SIDE_CHARS: usize = 70;

/// Where a run matches a search.
#[derive(Debug, PartialEq, Serialize, TS)]
pub struct Excerpt {
    /// The event that holds it.
    pub seq: u64,
    pub before: String,
    /// The words that hold the match.
    pub found: String,
    pub after: String,
}

/// One call, and how it came to run or not to.
#[derive(Debug, PartialEq, Serialize, TS)]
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
        let filter = Filter {
            text: Some(text.into()),
            ..Filter::default()
        };
        self.search(&filter, limit).await
    }

    pub async fn filter_choices(&self) -> Result<FilterChoices> {
        self.log.store.filter_choices().await
    }

    pub async fn excerpt(&self, run: &str, text: &str) -> Result<Option<Excerpt>> {
        // The longest word says most, but it may match only the folder.
        let mut terms = words::terms(text);
        terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
        for term in terms {
            for event in self.log.store.passage_with(run, &term).await? {
                if let Some(text) = words::searchable(&event.kind)
                    && let Some(found) = excerpt(event.seq, &text, &term)
                {
                    return Ok(Some(found));
                }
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
        let proposed = self.arguments_at(&row.run, Some(row.proposed_seq)).await?;
        let proposed = proposed.unwrap_or_default();
        let asked = self.arguments_at(&row.run, row.asked_seq).await?;
        let edited = self.arguments_at(&row.run, row.edited_seq).await?;
        let executed = self.arguments_at(&row.run, row.executed_seq).await?;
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

    async fn arguments_at(&self, run: &str, seq: Option<i64>) -> Result<Option<Value>> {
        use EventKind::*;
        let Some(seq) = seq else { return Ok(None) };
        Ok(match self.log.event(run, seq as u64).await?.kind {
            BeforeToolCall { input, .. } | ToolStarted { input, .. } => Some(input),
            ChangeVerdict { request, .. } => Some(request.input),
            ApprovalRequested { approval } => Some(approval.input),
            ApprovalAnswered { answer, .. } => answer.input,
            NetworkRequested { host, port, .. } | NetworkDecided { host, port, .. } => {
                Some(json!({ "host": host, "port": port }))
            }
            _ => None,
        })
    }
}

/// Folding changes lengths, so the match is located by counting words.
fn excerpt(seq: u64, text: &str, term: &str) -> Option<Excerpt> {
    let folded = words::fold(text);
    let first = folded.get(..folded.find(term)?)?.matches(' ').count();
    let skipped = first.saturating_sub(WORDS_AROUND);
    let mut words = words::split(text).skip(skipped);
    let mut take = |count| words.by_ref().take(count).collect::<Vec<_>>().join(" ");
    let before = take(first - skipped);
    let found = from_match_on(take(term.split(' ').count()), term);
    let after = take(WORDS_AROUND);
    let excess = before.chars().count().saturating_sub(MAX_SIDE_CHARS);
    Some(Excerpt {
        seq,
        before: visible(&before.chars().skip(excess).collect::<String>()),
        found: visible(&first_line(&found, 2 * MAX_SIDE_CHARS)),
        after: visible(&first_line(&after, MAX_SIDE_CHARS)),
    })
}

/// A word can be as long as a minified line. If so, the part before the match is left out.
fn from_match_on(word: String, term: &str) -> String {
    let folded = words::fold(&word);
    match folded.find(term).and_then(|at| folded.split_at_checked(at)) {
        Some((start, rest)) if start.chars().count() > MAX_SIDE_CHARS => format!("…{rest}"),
        _ => word,
    }
}
