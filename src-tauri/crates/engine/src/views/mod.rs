//! Folds of the log for people to read. Both fronts show these, and neither interprets events itself.

mod conversation;
mod detail;
mod hook_events;
mod timeline;

pub use conversation::{ChatEntry, Speaker};
pub use detail::StepDetail;
pub use hook_events::EventRow;
pub use timeline::{GateState, Gates, Step, StepKind, StepState, Timeline};

use crate::config::Config;
use crate::{Engine, Live};
use paddock_core::approval::Approval;
use paddock_core::event::{Body, Event};
use paddock_core::policy::Rule;
use paddock_core::sandbox::Protection;
use paddock_core::summary::RunSummary;
use paddock_core::{Code, Money, Problem, Result, Timestamp};
use serde::Serialize;
use std::collections::BTreeSet;
use tokio::sync::Mutex;
use ts_rs::TS;

const CACHED_RUNS: usize = 4;
const RECENT_RUNS: u32 = 8;

/// What the window always shows.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Overview {
    /// Running, waiting or paused.
    pub active: Vec<RunSummary>,
    /// The newest of the others.
    pub recent: Vec<RunSummary>,
    pub approvals: Vec<Approval>,
    pub spent_today_usd: Money,
    pub day_budget_usd: Option<Money>,
    pub spent_this_month_usd: Money,
    pub month_budget_usd: Option<Money>,
}

/// What has changed in a run since the event that the caller saw last.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RunView {
    /// Its `seq` is the `after` of the next request.
    pub summary: RunSummary,
    /// New and revised steps. Each takes the place that its `index` names.
    pub steps: Vec<Step>,
    /// To be appended.
    pub events: Vec<EventRow>,
    /// To be appended.
    pub chat: Vec<ChatEntry>,
    /// All the messages that the agent has yet to read.
    pub queued: Vec<String>,
    pub live: Live,
    /// What held when the sandbox last started.
    pub protections: Vec<Protection>,
}

#[derive(Default)]
struct Folded {
    summary: RunSummary,
    timeline: Timeline,
    events: Vec<EventRow>,
    chat: Vec<ChatEntry>,
    protections: Vec<Protection>,
}

impl Folded {
    fn apply(&mut self, event: &Event) {
        self.summary.apply(event);
        self.timeline.apply(event);
        if let Body::SandboxReady { protections, .. } = &event.body {
            self.protections.clone_from(protections);
        }
        self.events.push(EventRow::of(event));
        self.chat.extend(ChatEntry::of(event, &self.timeline));
    }
}

/// The runs that were looked at last, the latest at the end.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Vec<Folded>>);

impl Engine {
    pub async fn overview(&self) -> Result<Overview> {
        let active = self.store.unfinished_runs().await?;
        let mut recent = self.store.runs("", RECENT_RUNS + active.len() as u32).await?;
        recent.retain(|run| active.iter().all(|other| other.id != run.id));
        recent.truncate(RECENT_RUNS as usize);
        let budget = Config::load(&self.home).unwrap_or_default().budget;
        Ok(Overview {
            active,
            recent,
            approvals: self.approvals().await?,
            spent_today_usd: self.store.spent_since(Timestamp::now().start_of_day(), true).await?,
            spent_this_month_usd: self.store.spent_since(Timestamp::now().start_of_month(), true).await?,
            day_budget_usd: budget.day_usd,
            month_budget_usd: budget.month_usd,
        })
    }

    pub async fn run_view(&self, run: &str, after: u64) -> Result<RunView> {
        let queued = self.store.messages(run).await?.into_iter().map(|queued| queued.text).collect();
        self.with_folded(run, |folded| RunView {
            summary: folded.summary.clone(),
            steps: folded.timeline.revised_since(after).cloned().collect(),
            events: folded.events.iter().skip(after as usize).cloned().collect(),
            chat: folded.chat.iter().filter(|entry| entry.seq > after).cloned().collect(),
            queued,
            live: self.live(run),
            protections: folded.protections.clone(),
        })
        .await
    }

    pub async fn step_detail(&self, run: &str, index: usize) -> Result<StepDetail> {
        let seqs = self.with_folded(run, |folded| folded.timeline.events_of(index)).await?;
        let mut events = Vec::new();
        for seq in seqs {
            events.push(self.event(run, seq).await?);
        }
        let mut detail = StepDetail::of(&events);
        for id in events.iter().flat_map(detail::grants_in).collect::<BTreeSet<_>>() {
            let grant = self.store.grant(id).await?;
            detail.rules.push(Rule { name: format!("grant for {}", grant.title), text: grant.text });
        }
        Ok(detail)
    }

    pub async fn event(&self, run: &str, seq: u64) -> Result<Event> {
        self.store
            .event(run, seq)
            .await?
            .ok_or_else(|| Problem::new(Code::NotFound, format!("The run has no event {seq}.")))
    }

    async fn with_folded<T>(&self, run: &str, read: impl FnOnce(&Folded) -> T) -> Result<T> {
        let mut cache = self.views.0.lock().await;
        let mut folded = match cache.iter().position(|folded| folded.summary.id == run) {
            Some(position) => cache.remove(position),
            None => self.store.run(run).await.map(|_| Folded::default())?,
        };
        self.store.events(run, folded.summary.seq).await?.iter().for_each(|event| folded.apply(event));
        let result = read(&folded);
        cache.push(folded);
        if cache.len() > CACHED_RUNS {
            cache.remove(0);
        }
        Ok(result)
    }
}

/// 12,345
fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

fn describe_usage(usage: &paddock_core::model::Usage) -> String {
    let cached = match usage.cache_read {
        0 => String::new(),
        tokens => format!(" ({}% cached)", tokens.saturating_mul(100) / usage.all_input()),
    };
    format!("{} in{cached} · {} out", grouped(usage.all_input()), grouped(usage.output))
}

const MAX_LINE_CHARS: usize = 200;

/// One line of someone else's text, safe to show anywhere.
fn one_line(text: &str) -> String {
    paddock_core::text::visible(&paddock_core::text::first_line(text, MAX_LINE_CHARS))
}

/// The argument that says most about a call.
pub fn describe_input(input: &serde_json::Value) -> String {
    let text = |name| input.get(name).and_then(serde_json::Value::as_str);
    one_line(&match (text("pattern"), text("path")) {
        (Some(pattern), Some(path)) if path != "." => format!("{pattern} in {path}"),
        (Some(subject), _) | (_, Some(subject)) => subject.into(),
        _ if let (Some(host), Some(port)) = (text("host"), input.get("port")) => format!("{host}:{port}"),
        _ if input.as_object().is_some_and(serde_json::Map::is_empty) => String::new(),
        _ => ["command", "code", "query", "url"]
            .into_iter()
            .find_map(text)
            .map_or_else(|| input.to_string(), str::to_owned),
    })
}
