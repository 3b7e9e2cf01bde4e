//! One step of a run, and how its own events move it on.

use super::describe_usage;
use paddock_core::{
    Money,
    approval::{Answer, Decision},
    event::{ChangeCount, Event, EventKind, GateStage},
    message::Outcome,
    model::StopReason,
    policy::{Judgement, PolicyRequest, Verdict},
    prelude::*,
    sandbox::Place,
    text::{count, describe_input, one_line},
    tool_kind::ToolKind,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Step {
    pub index: usize,
    pub kind: StepKind,
    /// For a tool call, the tool's name.
    pub title: String,
    pub tool_kind: Option<ToolKind>,
    /// Whether a fork took it over from its source.
    pub inherited: bool,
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
    /// When a person was first asked.
    pub asked_at: Option<Timestamp>,
    /// When the wait for a person ended. The step worked from then on.
    pub answered_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    /// The numbers of its events.
    #[serde(skip)]
    pub(super) seqs: Vec<u64>,
    #[serde(skip)]
    pub(super) policy_asks: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct StepCheckpoint {
    pub id: String,
    pub changes: ChangeCount,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Sandbox,
    Message,
    Model,
    Tool,
    /// Something that happened to the run, such as its end.
    #[default]
    Note,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StepState {
    #[default]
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

impl Step {
    pub(super) fn finish(&mut self, event: &Event, state: StepState) {
        self.state = state;
        self.ended_at = Some(event.at);
    }

    pub(super) fn follow_work(&mut self, event: &Event, place: &Place) {
        use EventKind::*;
        match &event.kind {
            SandboxReady {
                container,
                left_out,
                network,
                ..
            } => {
                self.subject = match (place.is_managed(), network) {
                    (true, true) => "container ready".into(),
                    (true, false) => {
                        "container ready, with no network: the image has no Python".into()
                    }
                    _ if place.is_connected() => format!("{container}, with no sandbox"),
                    _ => one_line(&format!("{container} ready")),
                };
                if !left_out.is_empty() {
                    self.result = format!("{} left out", count(left_out.len(), "path", "paths"));
                }
                self.finish(event, StepState::Done);
            }
            SetUpFinished {
                succeeded, reused, ..
            } => {
                let (state, result) = match (succeeded, reused) {
                    (false, _) => (StepState::Failed, "failed"),
                    (true, true) => (StepState::Done, "reused"),
                    (true, false) => (StepState::Done, ""),
                };
                self.result = result.into();
                self.finish(event, state);
            }
            AfterModelCall {
                error: Some(error), ..
            } => {
                self.subject = one_line(error);
                self.finish(event, StepState::Failed);
            }
            AfterModelCall { usage, stop, .. } => {
                self.subject = usage
                    .as_ref()
                    .map_or_else(|| "no usage reported".into(), describe_usage);
                self.result = match stop {
                    Some(StopReason::CutOff) => "cut off at the output limit".into(),
                    Some(StopReason::Refused) => "refused".into(),
                    Some(StopReason::Unfinished) => "no finished answer".into(),
                    _ => String::new(),
                };
                self.finish(event, StepState::Done);
            }
            BudgetSettled {
                cost_usd,
                estimated,
                ..
            } => {
                self.cost_usd = Some(*cost_usd);
                if *estimated && self.result.is_empty() {
                    self.result = "cost estimated".into();
                }
            }
            ModelRetry { delay_ms } => {
                self.result = format!("retry after {:.1} s", *delay_ms as f64 / 1000.0)
            }
            _ => {}
        }
    }

    pub(super) fn follow_call(&mut self, event: &Event, mut gates: Gates) -> Gates {
        use EventKind::*;
        match &event.kind {
            GateVerdict {
                gate,
                passed,
                reason,
                ..
            } => {
                match gate {
                    GateStage::Arguments => {}
                    GateStage::Hooks => gates.hooks = (*passed).into(),
                    GateStage::Plugins => gates.plugins = (*passed).into(),
                }
                // An edit that passes leaves the person as the one who decided.
                if let Some(reason) = reason {
                    self.verdict = one_line(reason);
                }
            }
            PolicyVerdict {
                request, judgement, ..
            }
            | ChangeVerdict {
                request, judgement, ..
            } => {
                self.subject = describe_subject(request, judgement);
                self.policy_asks = judgement.verdict == Verdict::Ask;
                gates.cedar = (judgement.verdict != Verdict::Deny).into();
                // After an approval, the person stays the one who decided.
                if gates.approval == GateState::Unused || judgement.verdict == Verdict::Deny {
                    self.verdict = one_line(&judgement.reason);
                }
            }
            ApprovalRequested { .. } => {
                self.state = StepState::Waiting;
                self.answered_at = None;
                gates.approval = GateState::Waiting;
                self.asked_at.get_or_insert(event.at);
                self.ended_at = None;
                self.verdict = "waiting for you".into();
            }
            ApprovalAnswered { answer, .. } => {
                self.state = StepState::Running;
                self.answered_at = Some(event.at);
                gates.approval = (answer.decision == Decision::Approve).into();
                self.verdict = describe_answer(answer, self.tool_kind.unwrap_or_default());
            }
            ApprovalWithdrawn { .. } => {
                self.answered_at = Some(event.at);
                gates.approval = GateState::Unused;
                // A denial that ended the question says more.
                if ![gates.hooks, gates.plugins, gates.cedar].contains(&GateState::Refused) {
                    self.verdict = "question withdrawn".into();
                }
                self.finish(event, StepState::Halted);
            }
            NetworkDecided { allowed, .. } => {
                if *allowed && self.policy_asks && self.asked_at.is_none() {
                    self.verdict = "approved earlier in this run".into();
                }
                let state = if *allowed {
                    StepState::Done
                } else {
                    StepState::Denied
                };
                self.finish(event, state);
            }
            ChangesDecided { kept, .. } if self.tool_kind == Some(ToolKind::Change) => {
                let (state, result) = if *kept {
                    (StepState::Done, "kept")
                } else {
                    (StepState::Denied, "taken back")
                };
                self.result = result.into();
                self.finish(event, state);
            }
            ChangesDecided { kept: false, .. } => self.result += ", taken back",
            CheckpointTaken { call, changes, .. } => {
                self.checkpoint = Some(StepCheckpoint {
                    id: call.clone(),
                    changes: *changes,
                })
            }
            ToolStarted { .. } if self.tool_kind.is_some_and(ToolKind::is_sandboxed) => {
                gates.sandbox = GateState::Passed
            }
            AfterToolCall {
                outcome,
                summary,
                parts,
                ..
            } => {
                let (mut state, word) = describe_outcome(*outcome);
                // The tool has done its part when the command has run, however that came out.
                let has_failed = event.kind.exit_code().is_some_and(|code| code != 0)
                    || parts.iter().any(|part| part.failed);
                if state == StepState::Done && has_failed {
                    state = StepState::Failed;
                }
                self.result = if summary.is_empty() {
                    word.into()
                } else {
                    one_line(summary)
                };
                self.finish(event, state);
            }
            _ => {}
        }
        gates
    }
}

/// Of a step's changes, the files that the verdict is about.
fn describe_subject(request: &PolicyRequest, judgement: &Judgement) -> String {
    let files = request
        .input
        .get("files")
        .filter(|_| request.tool_kind == ToolKind::Change);
    let marked: Vec<_> = judgement
        .marks
        .iter()
        .filter_map(|mark| files?.get(mark.from))
        .collect();
    if marked.is_empty() {
        return describe_input(&request.input);
    }
    describe_input(&json!({ "files": marked }))
}

fn describe_answer(answer: &Answer, kind: ToolKind) -> String {
    let verb = match answer.decision {
        Decision::Approve if kind == ToolKind::Question => "answered",
        Decision::Deny if kind == ToolKind::Question => "skipped",
        Decision::Deny => "denied",
        _ if answer.input.is_some() => "edited and approved",
        _ if answer.grant.is_some() => "always allowed",
        _ => "approved",
    };
    let mut text = format!("{verb} by {} ({})", answer.by, answer.via);
    if let Some(reason) = &answer.reason {
        text += &format!(": {reason}");
    }
    one_line(&text)
}

pub(super) fn describe_outcome(outcome: Outcome) -> (StepState, &'static str) {
    match outcome {
        Outcome::Done => (StepState::Done, ""),
        Outcome::Denied => (StepState::Denied, ""),
        Outcome::Failed => (StepState::Failed, "failed"),
        Outcome::NotStarted => (StepState::Halted, "not started"),
        Outcome::Interrupted => (StepState::Halted, "interrupted"),
    }
}
