//! What a person needs to know when they come back to a run. No model has a part in it.

mod commands;
mod files;
mod next;

pub use commands::{DigestCommand, FailedCommand};
pub use files::DigestFile;
pub use next::NextStep;

use super::{StepKind, StepState, Timeline, Views};
use commands::Commands;
use files::Files;
use paddock_core::{
    Money,
    event::{Event, EventKind},
    message::{Message, spoken_text},
    network::Endpoint,
    prelude::*,
    summary::RunSummary,
    tool_kind::ToolKind,
};

/// Each `step` is the index of a step in the timeline.
#[derive(Debug, PartialEq, Serialize, TS)]
pub struct Digest {
    /// The agent's last words, in Markdown. Nothing else here rests on them.
    pub summary: String,
    pub summary_step: Option<usize>,
    /// Without those that were put back as they had been.
    pub files: Vec<DigestFile>,
    pub commands: Vec<DigestCommand>,
    /// Each once, with its last failure. Those that have not passed since come first.
    pub failed: Vec<FailedCommand>,
    pub hosts: Vec<ReachedHost>,
    pub denied: Vec<Denial>,
    pub cost_usd: Money,
    pub next: Vec<NextStep>,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct ReachedHost {
    pub host: String,
    pub port: u16,
    pub step: usize,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct Denial {
    pub tool: String,
    pub subject: String,
    pub reason: String,
    pub step: usize,
}

impl Views {
    pub async fn digest(&self, run: &str) -> Result<Digest> {
        let summary = self.log.run(run).await?;
        let events = self.log.store.events_between(run, 0, summary.seq).await?;
        Ok(Digest::fold(&summary, &events))
    }
}

#[derive(Default)]
struct Fold {
    timeline: Timeline,
    last_words: Option<(String, Option<usize>)>,
    files: Files,
    commands: Commands,
    hosts: Vec<ReachedHost>,
}

impl Digest {
    pub(crate) fn fold(run: &RunSummary, events: &[Event]) -> Self {
        let mut fold = Fold::default();
        for event in events {
            fold.apply(event);
        }
        let (summary, summary_step) = fold.last_words.unwrap_or_default();
        let (commands, failed) = fold.commands.finish();
        Self {
            summary,
            summary_step,
            files: fold.files.finish(),
            next: next::steps(run, &failed),
            commands,
            failed,
            hosts: fold.hosts,
            denied: denials(&fold.timeline),
            cost_usd: run.cost_usd,
        }
    }
}

impl Fold {
    fn apply(&mut self, event: &Event) {
        self.timeline.apply(event);
        let step = self
            .timeline
            .revised_between(event.seq - 1, event.seq)
            .next();
        let index = step.map(|step| step.index);
        self.files.apply(event, index);
        if let Some(step) = step {
            self.commands.apply(event, step);
        }
        let kind = step.and_then(|step| step.tool_kind);
        match &event.kind {
            EventKind::MessageAdded {
                message: Message::Assistant { blocks },
                ..
            } => {
                let text = spoken_text(blocks).trim().to_owned();
                if !text.is_empty() {
                    self.last_words = Some((text, index));
                }
            }
            EventKind::NetworkDecided {
                host,
                port,
                allowed: true,
                ..
            } => self.reach(
                Endpoint {
                    host: host.clone(),
                    port: *port,
                },
                index,
            ),
            EventKind::ToolStarted { input, .. } if kind == Some(ToolKind::Fetch) => {
                let url = input.get("url").and_then(Value::as_str);
                if let Some(endpoint) = url.and_then(Endpoint::of_url) {
                    self.reach(endpoint, index);
                }
            }
            _ => {}
        }
    }

    fn reach(&mut self, Endpoint { host, port }: Endpoint, step: Option<usize>) {
        let is_known = |known: &ReachedHost| known.host == host && known.port == port;
        if let Some(step) = step
            && !self.hosts.iter().any(is_known)
        {
            self.hosts.push(ReachedHost { host, port, step });
        }
    }
}

fn denials(timeline: &Timeline) -> Vec<Denial> {
    let steps = timeline.revised_between(0, u64::MAX);
    let denied =
        steps.filter(|step| step.kind == StepKind::Tool && step.state == StepState::Denied);
    denied
        .map(|step| Denial {
            tool: step.title.clone(),
            subject: step.subject.clone(),
            reason: step.verdict.clone(),
            step: step.index,
        })
        .collect()
}
