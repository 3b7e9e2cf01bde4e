//! Everything that is written to the terminal. No text reaches it with its control characters.

use paddock_core::approval::Approval;
use paddock_core::event::{Event, EventKind};
use paddock_core::message::{Message, spoken_text};
use paddock_core::prelude::*;
use paddock_core::sandbox::Place;
use paddock_core::summary::RunSummary;
use paddock_core::text::{first_line, listed, visible};
use paddock_engine::extensions::PluginStatus;
use paddock_engine::history::Spending;
use paddock_engine::policy::Replay;
use paddock_engine::views::{Step, StepKind, Timeline};
use std::collections::HashSet;
use std::io::{ErrorKind, Write};
use std::sync::OnceLock;

static FIRST_FAILURE: OnceLock<String> = OnceLock::new();

/// A failure to write is no reason to abandon a run, so it is kept for the end. A closed pipe is no failure.
pub fn write_bytes(bytes: &[u8]) {
    if let Err(error) = std::io::stdout().write_all(bytes)
        && error.kind() != ErrorKind::BrokenPipe
    {
        FIRST_FAILURE.get_or_init(|| error.to_string());
    }
}

pub fn check_written() -> Result<()> {
    match FIRST_FAILURE.get() {
        Some(why) => Err(Problem::new(
            Code::Storage,
            format!("The output is not whole: {why}."),
        )),
        None => Ok(()),
    }
}

fn write_out(text: &str) {
    write_bytes(format!("{text}\n").as_bytes());
}

pub fn say(text: impl AsRef<str>) {
    write_out(&visible(text.as_ref()));
}

pub fn note(text: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", visible(text.as_ref()));
}

fn json(value: &impl serde::Serialize) {
    write_out(&serde_json::to_string(value).unwrap_or_default());
}

pub fn heading(run: &RunSummary) {
    let setup = &run.setup;
    say(format!(
        "Run {} · {} · {} · {}",
        run.id,
        setup.workspace,
        setup.model_id,
        setup.policies.join(" + ")
    ));
}

pub fn question(approval: &Approval) -> String {
    let subject: Vec<_> = approval
        .subject()
        .split('\n')
        .map(|line| format!("  | {line}"))
        .collect();
    let command = approval
        .input
        .get("command")
        .and_then(|command| command.as_str())
        .unwrap_or_default();
    let marked = approval.marks.iter().map(|mark| {
        command
            .chars()
            .take(mark.to)
            .skip(mark.from)
            .collect::<String>()
    });
    let causes: String = marked
        .filter(|part| part != command)
        .map(|part| format!("\n  Asked for: {}", first_line(&part, 100)))
        .collect();
    format!(
        "{} ({})\n{}{causes}",
        approval.title(),
        approval.reason,
        subject.join("\n")
    )
}

pub fn approvals(approvals: &[Approval], as_json: bool) {
    match approvals {
        _ if as_json => json(&approvals),
        [] => note("Nothing is waiting."),
        _ => approvals.iter().for_each(|approval| {
            say(format!(
                "{}  run {}  {}",
                approval.id,
                approval.run,
                question(approval)
            ))
        }),
    }
}

pub fn runs(runs: &[RunSummary], as_json: bool) {
    let line = |run: &RunSummary| {
        let time = run
            .created_at
            .local()
            .strftime("%Y-%m-%d %H:%M")
            .to_string();
        let task = first_line(run.name(), 70);
        say(format!(
            "{}  {time}  {:<8}{:>9}  {task}",
            run.id,
            run.status.name(),
            run.cost_usd
        ));
    };
    match runs {
        _ if as_json => json(&runs),
        [] => note("No runs."),
        _ => runs.iter().for_each(line),
    }
}

/// Says whether all that are enabled work.
pub fn plugins(plugins: &[PluginStatus]) -> bool {
    for plugin in plugins {
        let state = match &plugin.problem {
            _ if !plugin.enabled => "switched off".into(),
            Some(problem) => format!("failed: {}", problem.message),
            None => ["ready".into(), plugin.tools.join(", ")].join("  "),
        };
        say(format!(
            "{:<24}{}",
            format!("{} ", plugin.name),
            state.trim_end()
        ));
    }
    if plugins.is_empty() {
        note("There are no plugins, MCP servers or skills.");
    }
    plugins
        .iter()
        .all(|plugin| !plugin.enabled || plugin.problem.is_none())
}

pub fn spending(spending: &Spending) {
    for share in [&spending.by_day, &spending.by_model, &spending.by_folder]
        .into_iter()
        .flatten()
        .filter(|share| share.model_calls > 0)
    {
        say(format!("{:>10}  {}", share.cost_usd, share.name));
    }
    say(format!(
        "{:>10}  in all; the cache saved {}",
        spending.total_usd, spending.saved_usd
    ));
}

pub fn replay(replay: &Replay, as_json: bool) {
    if as_json {
        return json(replay);
    }
    for altered in &replay.listed {
        let call = &altered.call;
        let change = format!("{:?} -> {:?}", altered.before, altered.after).to_lowercase();
        say(format!(
            "{change:<15}{}  {} {} ({})",
            call.run, call.tool, call.subject, altered.reason
        ));
    }
    say(format!(
        "{} of {} past calls would get another verdict.",
        replay.altered, replay.calls
    ));
}

/// A run's events, as JSON lines or as finished steps.
pub struct Transcript {
    json: bool,
    /// Events up to here were shown by an earlier command.
    seen: u64,
    timeline: Timeline,
    /// The last event that the timeline has taken, and the last that it had at the previous look.
    applied: u64,
    looked: u64,
    shown: HashSet<usize>,
}

impl Transcript {
    pub fn new(json: bool, seen: u64) -> Self {
        Self {
            json,
            seen,
            timeline: Timeline::default(),
            applied: 0,
            looked: 0,
            shown: HashSet::new(),
        }
    }

    pub fn add(&mut self, events: &[Event], with_unfinished: bool) {
        if self.json {
            return events
                .iter()
                .filter(|event| event.seq > self.seen)
                .for_each(json);
        }
        for event in events {
            self.timeline.apply(event);
            self.applied = event.seq;
            if let EventKind::SandboxReady { left_out, .. } = &event.kind
                && event.seq > self.seen
                && !left_out.is_empty()
            {
                say(format!("Left out of the copy: {}.", listed(left_out)));
            }
            if let EventKind::SandboxReady { protections, .. } = &event.kind
                && event.seq > self.seen
                && self.timeline.place != Place::Docker
            {
                protections
                    .iter()
                    .filter(|protection| !protection.holds)
                    .for_each(|lacking| say(format!("! {}", lacking.text)));
            }
            if let EventKind::MessageAdded {
                message: Message::Assistant { blocks },
                ..
            } = &event.kind
                && let text = spoken_text(blocks)
                && event.seq > self.seen
                && !text.trim().is_empty()
            {
                self.show_steps(false);
                say(format!("\n{}\n", text.trim()));
            }
        }
        self.show_steps(with_unfinished);
    }

    fn show_steps(&mut self, with_unfinished: bool) {
        let since = if with_unfinished {
            self.seen
        } else {
            std::mem::replace(&mut self.looked, self.applied).max(self.seen)
        };
        for step in self.timeline.revised_between(since, u64::MAX) {
            if (with_unfinished || step.ended_at.is_some()) && self.shown.insert(step.index) {
                say(step_line(step));
            }
        }
    }
}

fn step_line(step: &Step) -> String {
    let cost = step
        .cost_usd
        .map(|cost| cost.to_string())
        .unwrap_or_default();
    let parts: Vec<_> = [&step.subject, &step.result, &step.verdict, &cost]
        .into_iter()
        .filter(|part| !part.is_empty())
        .cloned()
        .collect();
    format!(
        "{}{:<14}{}",
        if step.kind == StepKind::Tool {
            "> "
        } else {
            "  "
        },
        format!("{} ", step.title),
        parts.join(" · ")
    )
}
