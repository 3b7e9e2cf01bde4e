//! A run as a list of steps.

use super::{describe_input, describe_usage, one_line};
use paddock_core::approval::Decision;
use paddock_core::event::{Body, ChangeCount, Ending, Event, Screen};
use paddock_core::message::{Message, Outcome};
use paddock_core::model::StopReason;
use paddock_core::network::NETWORK_CONNECT;
use paddock_core::policy::Verdict;
use paddock_core::text::count;
use paddock_core::{Money, Timestamp};
use serde::Serialize;
use std::collections::HashMap;
use ts_rs::TS;

const OUTSIDE_THE_SANDBOX: [&str; 5] = ["fetch_url", "web_search", "mcp__", "skills", "retrieve_offloaded_content"];

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Step {
    pub index: usize,
    pub kind: StepKind,
    /// For a tool call, the tool's name.
    pub title: String,
    pub subject: String,
    /// A few words on how it came out, such as "exit 1".
    pub result: String,
    pub state: StepState,
    pub gates: Option<Gates>,
    /// Who or what decided, such as "allowed by read-workspace".
    pub verdict: String,
    pub cost_usd: Option<Money>,
    /// Set if the step changed files in the working copy.
    pub checkpoint: Option<StepCheckpoint>,
    pub started_at: Timestamp,
    /// When the wait for a person ended. The step worked from then on.
    pub answered_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// The events that make up the step.
    #[serde(skip)]
    seqs: Vec<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StepCheckpoint {
    pub id: String,
    pub changes: ChangeCount,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Sandbox,
    Message,
    Model,
    Tool,
    /// Something that happened to the run, such as its end.
    Note,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    Running,
    /// For a person.
    Waiting,
    Done,
    Denied,
    Failed,
    /// Interrupted, stopped, paused or never started.
    Halted,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
pub struct Gates {
    pub hooks: GateState,
    pub plugins: GateState,
    pub cedar: GateState,
    pub approval: GateState,
    pub sandbox: GateState,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GateState {
    /// Not reached, or not needed.
    #[default]
    Unused,
    Passed,
    Waiting,
    Refused,
}

impl From<bool> for GateState {
    fn from(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Refused }
    }
}

#[derive(Default)]
pub struct Timeline {
    steps: Vec<Step>,
    /// The step of the last sandbox start or model call.
    busy: Option<usize>,
    /// The step of each tool call and connection, by its id.
    calls: HashMap<String, usize>,
    /// The event that holds the policy in force.
    policy_seq: Option<u64>,
}

impl Timeline {
    pub fn revised_since(&self, seq: u64) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(move |step| step.seqs.iter().any(|&own| own > seq))
    }

    pub(super) fn events_of(&self, index: usize) -> Vec<u64> {
        self.steps.get(index).map(|step| step.seqs.clone()).unwrap_or_default()
    }

    pub(super) fn last_index(&self) -> usize {
        self.steps.len().saturating_sub(1)
    }

    pub fn apply(&mut self, event: &Event) {
        match &event.body {
            Body::SandboxStarting => self.busy = Some(self.begin(event, StepKind::Sandbox, "Sandbox", String::new())),
            Body::BeforeModelCall { attempt, aside, .. } => {
                let subject = if *attempt > 1 { format!("attempt {attempt}") } else { String::new() };
                self.busy = Some(self.begin(
                    event,
                    StepKind::Model,
                    aside.as_ref().map_or("Model call", |aside| &aside.purpose),
                    subject,
                ));
            }
            Body::BeforeToolCall { call, tool, input } if self.step_of(call).is_none() => {
                let index = self.begin(event, StepKind::Tool, &one_line(tool), describe_input(input));
                self.calls.insert(call.clone(), index);
            }
            Body::NetworkRequested { call, host, port } => {
                let index = self.begin(event, StepKind::Tool, NETWORK_CONNECT, one_line(&format!("{host}:{port}")));
                self.calls.insert(call.clone(), index);
            }
            Body::PolicyLoaded { .. } => self.policy_seq = Some(event.seq),
            Body::GateVerdict { call, .. }
            | Body::PolicyVerdict { call, .. }
            | Body::ApprovalAnswered { call, .. }
            | Body::ApprovalWithdrawn { call, .. }
            | Body::ToolStarted { call, .. }
            | Body::CheckpointTaken { call, .. }
            | Body::NetworkDecided { call, .. }
            | Body::AfterToolCall { call, .. }
            | Body::MessageAdded { message: Message::Tool { call, .. }, .. } => self.revise(self.step_of(call), event),
            Body::ApprovalRequested { approval } => self.revise(self.step_of(&approval.call), event),
            Body::SandboxReady { .. }
            | Body::AfterModelCall { .. }
            | Body::BudgetReserved { .. }
            | Body::BudgetSettled { .. }
            | Body::ModelRetry { .. }
            | Body::MessageAdded { message: Message::Assistant { .. }, .. } => self.revise(self.busy, event),
            Body::MessageAdded { message: Message::User { text }, .. } => {
                self.instant(event, StepKind::Message, "You", one_line(text), StepState::Done);
            }
            Body::MessageAdded { message: Message::Notice { text }, .. } => {
                self.note(event, "Told the agent", one_line(text))
            }
            Body::BudgetChanged { budget_usd } => self.note(event, "Budget", format!("set to {budget_usd}")),
            Body::ChangesApplied { paths } => self.note(event, "Applied", count(paths.len(), "file", "files")),
            Body::ApplyUndone { paths } => self.note(event, "Apply undone", count(paths.len(), "file", "files")),
            Body::Rewound { to, call, changes } => {
                let target = self.step_of(to).and_then(|index| self.steps.get(index));
                let subject = target.map(|step| format!("to before {} {}", step.title, step.subject));
                self.note(event, "Rewound", one_line(&subject.unwrap_or_default()));
                self.calls.insert(call.clone(), self.last_index());
                let checkpoint = (changes.files > 0).then(|| StepCheckpoint { id: call.clone(), changes: *changes });
                self.steps.last_mut().into_iter().for_each(|step| step.checkpoint.clone_from(&checkpoint));
            }
            Body::HookActed { hook, text } => self.note(event, &one_line(hook), one_line(text)),
            Body::Warned { text } => self.instant(event, StepKind::Note, "Warning", one_line(text), StepState::Halted),
            Body::PromptRefused { reason, .. } => {
                self.instant(event, StepKind::Note, "Message refused", one_line(reason), StepState::Denied)
            }
            Body::Compacted { .. } => {
                self.note(event, "Compacted", "a summary replaces the conversation so far".into())
            }
            Body::ImageChanged { image } => self.note(event, "Image", format!("changed to {image}")),
            Body::ChangesDiscarded => self.note(event, "Discarded", "the working copy".into()),
            Body::AfterInvocation { ending } => self.end(event, ending),
            _ => {}
        }
    }

    fn step_of(&self, call: &str) -> Option<usize> {
        self.calls.get(call).copied()
    }

    fn begin(&mut self, event: &Event, kind: StepKind, title: &str, subject: String) -> usize {
        let index = self.steps.len();
        self.steps.push(Step {
            index,
            kind,
            title: title.into(),
            subject,
            result: String::new(),
            state: StepState::Running,
            gates: (kind == StepKind::Tool).then(Gates::default),
            verdict: String::new(),
            cost_usd: None,
            checkpoint: None,
            started_at: event.at,
            answered_at: None,
            ended_at: None,
            seqs: vec![event.seq],
        });
        index
    }

    fn instant(&mut self, event: &Event, kind: StepKind, title: &str, subject: String, state: StepState) {
        self.begin(event, kind, title, subject);
        self.steps.last_mut().into_iter().for_each(|step| step.finish(event, state));
    }

    fn note(&mut self, event: &Event, title: &str, subject: String) {
        self.instant(event, StepKind::Note, title, subject, StepState::Done);
    }

    fn end(&mut self, event: &Event, ending: &Ending) {
        let (title, subject, state) = match ending {
            Ending::Done => ("Finished", String::new(), StepState::Done),
            Ending::Stopped => ("Stopped", String::new(), StepState::Halted),
            Ending::Paused { pause } => ("Paused", pause.describe(), StepState::Halted),
            Ending::Failed { problem } => ("Failed", one_line(&problem.message), StepState::Failed),
        };
        if let Some(step) = self.busy.and_then(|index| self.steps.get_mut(index)).filter(|step| step.ended_at.is_none())
        {
            step.seqs.push(event.seq);
            step.finish(event, state);
        }
        self.instant(event, StepKind::Note, title, subject, state);
    }

    fn revise(&mut self, index: Option<usize>, event: &Event) {
        let Some(step) = index.and_then(|index| self.steps.get_mut(index)) else { return };
        if matches!(event.body, Body::PolicyVerdict { .. }) {
            step.seqs.extend(self.policy_seq);
        }
        step.seqs.push(event.seq);
        match step.gates {
            Some(gates) => step.gates = Some(step.follow_call(event, gates)),
            None => step.follow_work(event),
        }
    }
}

impl Step {
    fn finish(&mut self, event: &Event, state: StepState) {
        (self.state, self.ended_at) = (state, Some(event.at));
    }

    fn follow_work(&mut self, event: &Event) {
        match &event.body {
            Body::SandboxReady { container, left_out, network, .. } => {
                self.subject = match (container.starts_with("paddock-"), network) {
                    (true, true) => "container ready".into(),
                    (true, false) => "container ready, with no network: the image has no Python".into(),
                    (false, _) => one_line(&format!("{container} ready")),
                };
                if !left_out.is_empty() {
                    self.result = format!("{} left out", count(left_out.len(), "path", "paths"));
                }
                self.finish(event, StepState::Done);
            }
            Body::AfterModelCall { error: Some(error), .. } => {
                self.subject = one_line(error);
                self.finish(event, StepState::Failed);
            }
            Body::AfterModelCall { usage, stop, .. } => {
                self.subject = usage.as_ref().map_or_else(|| "no usage reported".into(), describe_usage);
                self.result = match stop {
                    Some(StopReason::CutOff) => "cut off at the output limit".into(),
                    Some(StopReason::Refused) => "refused".into(),
                    _ => String::new(),
                };
                self.finish(event, StepState::Done);
            }
            Body::BudgetSettled { cost_usd, estimated } => {
                self.cost_usd = Some(*cost_usd);
                if *estimated && self.result.is_empty() {
                    self.result = "cost estimated".into();
                }
            }
            Body::ModelRetry { delay_ms } => self.result = format!("retry after {:.1} s", *delay_ms as f64 / 1000.0),
            _ => {}
        }
    }

    fn follow_call(&mut self, event: &Event, mut gates: Gates) -> Gates {
        match &event.body {
            Body::GateVerdict { gate, passed, reason, .. } => {
                match gate {
                    Screen::Arguments => {}
                    Screen::Hooks => gates.hooks = (*passed).into(),
                    Screen::Plugins => gates.plugins = (*passed).into(),
                }
                self.verdict = reason.as_deref().map(one_line).unwrap_or_default();
            }
            Body::PolicyVerdict { request, judgement, .. } => {
                self.subject = describe_input(&request.input);
                gates.cedar = (judgement.verdict != Verdict::Deny).into();
                // After an approval, the person stays the one who decided.
                if gates.approval == GateState::Unused || judgement.verdict == Verdict::Deny {
                    self.verdict = one_line(&judgement.reason);
                }
            }
            Body::ApprovalRequested { .. } => {
                (self.state, self.answered_at, gates.approval) = (StepState::Waiting, None, GateState::Waiting);
                self.verdict = "waiting for you".into();
            }
            Body::ApprovalAnswered { answer, .. } => {
                let approved = answer.decision == Decision::Approve;
                (self.state, self.answered_at, gates.approval) = (StepState::Running, Some(event.at), approved.into());
                let reason = answer.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
                let verb = match (approved, &answer.input, &answer.grant) {
                    (false, ..) => "denied",
                    (true, Some(_), _) => "edited and approved",
                    (true, _, Some(_)) => "always allowed",
                    _ => "approved",
                };
                self.verdict = one_line(&format!("{verb} by {} ({}){reason}", answer.by, answer.via));
            }
            Body::ApprovalWithdrawn { .. } => {
                (self.answered_at, gates.approval) = (Some(event.at), GateState::Unused);
                self.verdict = "question withdrawn".into();
                self.finish(event, StepState::Halted);
            }
            Body::NetworkDecided { allowed, .. } => {
                if *allowed && self.verdict.starts_with("asked") {
                    self.verdict = "approved earlier in this run".into();
                }
                self.finish(event, if *allowed { StepState::Done } else { StepState::Denied });
            }
            Body::CheckpointTaken { call, changes } => {
                self.checkpoint = Some(StepCheckpoint { id: call.clone(), changes: *changes })
            }
            Body::ToolStarted { .. } if !OUTSIDE_THE_SANDBOX.iter().any(|name| self.title.starts_with(name)) => {
                gates.sandbox = GateState::Passed
            }
            Body::AfterToolCall { outcome, summary, .. } => {
                let (state, word) = match outcome {
                    Outcome::Done => (StepState::Done, ""),
                    Outcome::Denied => (StepState::Denied, ""),
                    Outcome::Failed => (StepState::Failed, "failed"),
                    Outcome::NotStarted => (StepState::Halted, "not started"),
                    Outcome::Interrupted => (StepState::Halted, "interrupted"),
                };
                self.result = if summary.is_empty() { word.into() } else { one_line(summary) };
                self.finish(event, state);
            }
            _ => {}
        }
        gates
    }
}
