//! Everything that is written to the terminal. No text reaches it with its control characters.

use paddock_core::{
    approval::{Approval, Preview},
    event::{Event, EventKind},
    message::{Message, spoken_text},
    prelude::*,
    summary::RunSummary,
    text::{first_line, listed, visible},
};
use paddock_engine::{
    extensions::PluginStatus,
    history::Spending,
    policy::Replay,
    views::{Step, StepKind, StepState, Timeline},
};
use std::{
    collections::{HashMap, HashSet},
    io::{ErrorKind, Write},
    sync::OnceLock,
};

const FAILURE_LINES: usize = 8;

static FIRST_FAILURE: OnceLock<String> = OnceLock::new();

/// A failure to write is no reason to abandon a run, so it is kept for the end.
/// A closed pipe is no failure.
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

pub fn json(value: &impl Serialize) {
    write_out(&serde_json::to_string(value).unwrap_or_default());
}

pub fn heading(run: &RunSummary) {
    let setup = &run.setup;
    say(format!(
        "Run {} · {} · {} · {}",
        run.id,
        setup.workspace,
        [setup.agent.as_deref().unwrap_or_default(), &setup.model_id]
            .join(" ")
            .trim(),
        setup.policies.join(" + ")
    ));
}

pub fn question(approval: &Approval) -> String {
    let subject = approval.subject().replace('\n', "\n  | ");
    let mut text = format!("{} ({})\n  | {subject}", approval.title(), approval.reason);
    match &approval.preview {
        Preview::Changes { step: command, .. }
        | Preview::Connection {
            command: Some(command),
            ..
        } => text += &format!("\n  During: {}", first_line(command, 200)),
        _ => {}
    }
    let command = approval
        .input
        .get("command")
        .and_then(Value::as_str)
        .unwrap_or_default();
    for mark in &approval.marks {
        let part: String = command.chars().take(mark.to).skip(mark.from).collect();
        if part != command {
            text += &format!("\n  Asked for: {}", first_line(&part, 100));
        }
    }
    text
}

pub fn runs(runs: &[RunSummary], as_json: bool) {
    if as_json {
        return json(&runs);
    }
    if runs.is_empty() {
        note("No runs.");
    }
    for run in runs {
        say(format!(
            "{}  {}  {:<8}{:>9}  {}",
            run.id,
            run.created_at.local().strftime("%Y-%m-%d %H:%M"),
            run.status.name(),
            run.cost_usd,
            first_line(run.name(), 70)
        ));
    }
}

pub fn plugins(plugins: &[PluginStatus]) {
    for plugin in plugins {
        let state = match &plugin.problem {
            _ if !plugin.enabled => "switched off".into(),
            Some(problem) => format!("failed: {}", problem.message),
            None => format!("ready  {}", plugin.tools.join(", ")),
        };
        say(format!("{:<23} {}", plugin.name, state.trim_end()));
    }
    if plugins.is_empty() {
        note("There are no plugins, MCP servers or skills.");
    }
}

pub fn spending(spending: &Spending) {
    let shares = [&spending.by_day, &spending.by_model, &spending.by_folder];
    for share in shares.into_iter().flatten() {
        if share.model_calls > 0 {
            say(format!("{:>10}  {}", share.cost_usd, share.name));
        }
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
#[derive(Default)]
pub struct Transcript {
    json: bool,
    /// Events up to here were shown by an earlier command.
    seen: u64,
    timeline: Timeline,
    /// The last event that the timeline has taken, and the last that it had at the previous look.
    applied: u64,
    looked: u64,
    shown: HashSet<usize>,
    /// The end of what each failed call has returned, by its step.
    failures: HashMap<usize, String>,
}

impl Transcript {
    pub fn new(json: bool, seen: u64) -> Self {
        Self {
            json,
            seen,
            ..Self::default()
        }
    }

    pub fn add(&mut self, events: &[Event], with_unfinished: bool) {
        for event in events {
            if !self.json {
                self.timeline.apply(event);
                self.applied = event.seq;
            }
            if event.seq > self.seen {
                self.show_event(event);
            }
        }
        self.show_steps(with_unfinished);
    }

    fn show_event(&mut self, event: &Event) {
        match &event.kind {
            _ if self.json => json(event),
            EventKind::SandboxReady {
                left_out,
                protections,
                ..
            } => {
                if !left_out.is_empty() {
                    say(format!("Left out of the copy: {}.", listed(left_out)));
                }
                for protection in protections {
                    if !protection.holds && !self.timeline.place.is_managed() {
                        say(format!("! {}", protection.text));
                    }
                }
            }
            EventKind::MessageAdded {
                message: Message::Tool { content, .. },
                ..
            } => {
                for step in self.timeline.revised_between(event.seq - 1, event.seq) {
                    if step.state == StepState::Failed {
                        self.failures.insert(step.index, last_lines(content));
                    }
                }
            }
            EventKind::MessageAdded {
                message: Message::Assistant { blocks },
                ..
            } => {
                let text = spoken_text(blocks);
                if !text.trim().is_empty() {
                    self.show_steps(false);
                    say(format!("\n{}\n", text.trim()));
                }
            }
            _ => {}
        }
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
                if let Some(lines) = self.failures.remove(&step.index) {
                    say(lines);
                }
            }
        }
    }
}

fn last_lines(content: &str) -> String {
    let lines: Vec<_> = content
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let last = lines.iter().skip(lines.len().saturating_sub(FAILURE_LINES));
    let quoted: Vec<_> = last
        .map(|line| format!("        | {}", first_line(line, 200)))
        .collect();
    quoted.join("\n")
}

pub fn step_line(step: &Step) -> String {
    let cost = step
        .cost_usd
        .map(|cost| cost.to_string())
        .unwrap_or_default();
    let mut parts = vec![step.subject.as_str(), &step.result, &step.verdict, &cost];
    parts.retain(|part| !part.is_empty());
    let mark = if step.kind == StepKind::Tool {
        '>'
    } else {
        ' '
    };
    format!(
        "{:>3} {mark} {:<13} {}",
        step.index,
        step.title,
        parts.join(" · ")
    )
}
