//! One run's view, a page at a time, and the folds that are kept for it.

use super::{ChatEntry, EventRow, Step, StepDetail, Timeline, Views, detail};
use crate::log::Live;
use paddock_core::{
    event::{Event, EventKind},
    inbox::Queued,
    policy::Rule,
    prelude::*,
    sandbox::Protection,
    summary::RunSummary,
};
use std::collections::BTreeSet;
use tokio::sync::Mutex;

const CACHED_RUNS: usize = 4;
/// Few enough for the window to take in within a frame or two.
const PAGE_EVENTS: u64 = 2_000;
const TAIL_EVENTS: u64 = 600;

/// What has changed in a run since the event that the caller saw last.
#[derive(Debug, Clone, Serialize, TS)]
pub struct RunView {
    /// As it is now.
    pub summary: RunSummary,
    /// This page's last event, and the next `after`. More follows while it is below `summary.seq`.
    pub through: u64,
    /// New and revised steps. Each takes the place that its `index` names.
    pub steps: Vec<Step>,
    /// To be appended.
    pub events: Vec<EventRow>,
    /// To be appended.
    pub chat: Vec<ChatEntry>,
    /// All the messages that the agent has yet to read.
    pub queued: Vec<Queued>,
    pub live: Live,
    /// What held when the sandbox last started.
    pub protections: Vec<Protection>,
}

#[derive(Default)]
struct Folded {
    run: String,
    seq: u64,
    timeline: Timeline,
    events: Vec<EventRow>,
    chat: Vec<ChatEntry>,
    protections: Vec<Protection>,
}

impl Folded {
    fn apply(&mut self, event: &Event) {
        self.seq = event.seq;
        self.timeline.apply(event);
        if let EventKind::SandboxReady { protections, .. } = &event.kind {
            self.protections.clone_from(protections);
        }
        self.events.push(EventRow::of(event));
        self.chat.extend(ChatEntry::of(event, &self.timeline));
    }

    fn page(&self, summary: RunSummary, after: u64, through: u64) -> RunView {
        fn between<T: Clone>(rows: &[T], seq: fn(&T) -> u64, after: u64, through: u64) -> Vec<T> {
            rows.iter()
                .skip(rows.partition_point(|row| seq(row) <= after))
                .take_while(|row| seq(row) <= through)
                .cloned()
                .collect()
        }
        RunView {
            summary,
            through,
            steps: self
                .timeline
                .revised_between(after, through)
                .cloned()
                .collect(),
            events: between(&self.events, |row| row.seq, after, through),
            chat: between(&self.chat, |entry| entry.seq, after, through),
            queued: Vec::new(),
            live: Live::default(),
            protections: self.protections.clone(),
        }
    }
}

/// The runs that were looked at last, the latest at the end.
#[derive(Default)]
pub(crate) struct Cache(Mutex<Vec<Folded>>);

impl Cache {
    pub async fn forget(&self, run: &str) {
        self.0.lock().await.retain(|folded| folded.run != run);
    }
}

impl Views {
    pub async fn run_view(&self, run: &str, after: u64) -> Result<RunView> {
        let summary = self.log.run(run).await?;
        let through = summary.seq.min(after.saturating_add(PAGE_EVENTS));
        let page = |folded: &Folded| folded.page(summary, after, through);
        self.with_live(self.with_folded(run, through, page).await?)
            .await
    }

    /// The end of a run, to show while the rest loads. Its steps count from the first one in it, so
    /// they have no details.
    pub async fn run_tail(&self, run: &str) -> Result<RunView> {
        let summary = self.log.run(run).await?;
        let mut folded = Folded::default();
        let through = summary.seq;
        folded.timeline.place = summary.setup.place.clone();
        let after = through.saturating_sub(TAIL_EVENTS);
        for event in self.log.store.events_between(run, after, through).await? {
            folded.apply(&event);
        }
        self.with_live(folded.page(summary, 0, through)).await
    }

    async fn with_live(&self, mut view: RunView) -> Result<RunView> {
        view.queued = self.log.store.messages(&view.summary.id).await?;
        view.live = self.log.live(&view.summary.id);
        Ok(view)
    }

    pub async fn step_detail(&self, run: &str, index: usize) -> Result<StepDetail> {
        let mut events = Vec::new();
        for seq in self.events_of_step(run, index).await? {
            events.push(self.log.event(run, seq).await?);
        }
        let mut detail = StepDetail::of(&events);
        let grants: BTreeSet<_> = events.iter().flat_map(detail::grants_in).collect();
        for id in grants {
            let grant = self.log.store.grant(id).await?;
            detail.rules.push(Rule {
                name: format!("grant for {}", grant.title),
                text: grant.text,
            });
        }
        Ok(detail)
    }

    /// The index of the step that an event belongs to.
    pub async fn step_at(&self, run: &str, seq: u64) -> Result<Option<usize>> {
        let through = self.log.run(run).await?.seq.min(seq);
        let find = |folded: &Folded| {
            let mut steps = folded.timeline.revised_between(seq.saturating_sub(1), seq);
            steps.next().map(|step| step.index)
        };
        self.with_folded(run, through, find).await
    }

    pub(crate) async fn events_of_step(&self, run: &str, index: usize) -> Result<Vec<u64>> {
        let through = self.log.run(run).await?.seq;
        let find = |folded: &Folded| folded.timeline.events_of(index);
        let seqs = self.with_folded(run, through, find).await?;
        if seqs.is_empty() {
            let why = format!("The run has no step {index}.");
            return Err(Problem::new(Code::NotFound, why));
        }
        Ok(seqs)
    }

    /// The fold has taken at least the events up to `through`.
    async fn with_folded<T>(
        &self,
        run: &str,
        through: u64,
        read: impl FnOnce(&Folded) -> T,
    ) -> Result<T> {
        let mut cache = self.cache.0.lock().await;
        let mut folded = match cache.iter().position(|folded| folded.run == run) {
            Some(position) => cache.remove(position),
            None => Folded {
                run: run.into(),
                ..Folded::default()
            },
        };
        for after in (folded.seq..through).step_by(PAGE_EVENTS as usize) {
            let last = through.min(after + PAGE_EVENTS);
            for event in self.log.store.events_between(run, after, last).await? {
                folded.apply(&event);
            }
        }
        let result = read(&folded);
        cache.push(folded);
        if cache.len() > CACHED_RUNS {
            cache.remove(0);
        }
        Ok(result)
    }
}
