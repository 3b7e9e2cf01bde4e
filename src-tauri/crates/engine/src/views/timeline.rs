//! A run as a list of steps.

use super::step::{Gates, Step, StepCheckpoint, StepKind, StepState, describe_outcome};
use paddock_core::{
    changes::CHANGE_FILE,
    event::{Ending, Event, EventKind, Pause},
    message::{Message, Outcome, ToolCall, tool_calls},
    network::NETWORK_CONNECT,
    policy::Verdict,
    sandbox::Place,
    text::{count, describe_input, one_line},
    tool_kind::ToolKind,
};
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub struct Timeline {
    pub place: Place,
    steps: Vec<Step>,
    /// Each event that touched a step, with that step.
    revisions: Vec<(u64, usize)>,
    /// The step of the last sandbox start or model call.
    busy: Option<usize>,
    /// The step of each model call, tool call and connection, by its id.
    calls: HashMap<String, usize>,
    /// The event that holds the policy in force.
    policy_seq: Option<u64>,
    /// While a fork takes over its source's conversation: the calls of the last reply.
    inherited: Option<Vec<ToolCall>>,
}

impl Timeline {
    /// The steps that the events in this range began or revised, in their order.
    pub fn revised_between(&self, after: u64, through: u64) -> impl Iterator<Item = &Step> {
        let start = self.revisions.partition_point(|(seq, _)| *seq <= after);
        let indices: BTreeSet<_> = self
            .revisions
            .iter()
            .skip(start)
            .take_while(|(seq, _)| *seq <= through)
            .map(|(_, index)| *index)
            .collect();
        indices
            .into_iter()
            .filter_map(|index| self.steps.get(index))
    }

    pub(crate) fn events_of(&self, index: usize) -> Vec<u64> {
        self.steps
            .get(index)
            .map(|step| step.seqs.clone())
            .unwrap_or_default()
    }

    pub(super) fn step_begun_by(&self, event: &Event) -> Option<usize> {
        let step = self.steps.last()?;
        (step.seqs.first() == Some(&event.seq)).then_some(step.index)
    }

    pub fn apply(&mut self, event: &Event) {
        use EventKind::*;
        match &event.kind {
            RunCreated { setup } => {
                self.place = setup.place.clone();
                if let Some(source) = &setup.forked_from {
                    self.inherited = Some(Vec::new());
                    self.note(event, "Forked", format!("from run {source}"));
                }
            }
            SandboxStarting => {
                self.inherited = None;
                let title = if self.place.is_connected() {
                    "Connected"
                } else {
                    "Sandbox"
                };
                self.busy = Some(self.begin(event, StepKind::Sandbox, title).index);
            }
            SetUpStarted { command } => {
                let step = self.begin(event, StepKind::Sandbox, "Set-up");
                step.subject = one_line(command);
                self.busy = Some(step.index);
            }
            UserChanged { call, changes, .. } => {
                self.calls.insert(call.clone(), self.steps.len());
                let step = self.note(event, "You", "changed files in a terminal".into());
                step.checkpoint = Some(StepCheckpoint {
                    id: call.clone(),
                    changes: *changes,
                });
            }
            BeforeModelCall {
                model_call,
                attempt,
                side_request,
                ..
            } => {
                self.calls.insert(model_call.clone(), self.steps.len());
                let title = side_request
                    .as_ref()
                    .map_or("Model call", |request| &request.purpose);
                let step = self.begin(event, StepKind::Model, title);
                if *attempt > 1 {
                    step.subject = format!("attempt {attempt}");
                }
                self.busy = Some(step.index);
            }
            BeforeToolCall {
                call,
                tool,
                tool_kind,
                input,
            } if self.step_of(call).is_none() => {
                let step = self.begin_call(event, call, tool, *tool_kind);
                step.subject = describe_input(input);
            }
            NetworkRequested { call, host, port } => {
                let step = self.begin_call(event, call, NETWORK_CONNECT, ToolKind::Connection);
                step.subject = one_line(&format!("{host}:{port}"));
            }
            ChangeVerdict {
                call, judgement, ..
            } => {
                // Changes that simply pass get no step of their own.
                let is_notable =
                    judgement.verdict != Verdict::Allow || !judgement.grants.is_empty();
                if is_notable && self.step_of(call).is_none() {
                    self.begin_call(event, call, CHANGE_FILE, ToolKind::Change)
                        .seqs
                        .clear();
                }
                self.revise(self.step_of(call), event);
            }
            ChangesDecided {
                call, checkpoint, ..
            } => {
                self.revise(self.step_of(checkpoint), event);
                self.revise(self.step_of(call), event);
            }
            PolicyLoaded { .. } => self.policy_seq = Some(event.seq),
            GateVerdict { call, .. }
            | PolicyVerdict { call, .. }
            | ApprovalAnswered { call, .. }
            | ApprovalWithdrawn { call, .. }
            | ToolStarted { call, .. }
            | CheckpointTaken { call, .. }
            | NetworkDecided { call, .. }
            | AfterToolCall { call, .. } => self.revise(self.step_of(call), event),
            ApprovalRequested { approval } => self.revise(self.step_of(&approval.call), event),
            AfterModelCall { model_call, .. }
            | BudgetReserved { model_call, .. }
            | BudgetSettled { model_call, .. } => self.revise(self.step_of(model_call), event),
            SandboxReady { .. } | SetUpFinished { .. } | ModelRetry { .. } => {
                self.revise(self.busy, event)
            }
            MessageAdded { message, .. } => self.add_message(event, message),
            Rewound {
                to,
                call,
                changes,
                kept,
            } => {
                let target = self.step_of(to).and_then(|index| self.steps.get(index));
                let subject =
                    target.map(|step| format!("to before {} {}", step.title, step.subject));
                self.calls.insert(call.clone(), self.steps.len());
                let step = self.note(event, "Rewound", one_line(&subject.unwrap_or_default()));
                if changes.files > 0 {
                    step.checkpoint = Some(StepCheckpoint {
                        id: call.clone(),
                        changes: *changes,
                    });
                }
                if !kept.is_empty() {
                    step.result = format!("{} not taken back", count(kept.len(), "path", "paths"));
                }
            }
            HookActed { hook, text } => {
                self.note(event, &one_line(hook), one_line(text));
            }
            Warned { text, .. } => {
                self.note(event, "Warning", one_line(text)).state = StepState::Halted;
            }
            PromptRefused { reason, .. } => {
                self.note(event, "Message refused", one_line(reason)).state = StepState::Denied;
            }
            AfterInvocation { ending } => self.end(event, ending),
            _ => self.note_change(event),
        }
    }

    fn note_change(&mut self, event: &Event) {
        use EventKind::*;
        let (title, subject) = match &event.kind {
            BudgetChanged { budget_usd } => ("Budget", format!("set to {budget_usd}")),
            // A connected agent names its model with each call.
            ModelChanged { .. } if self.place.is_connected() => return,
            ModelChanged { model_id, .. } => ("Model", one_line(&format!("changed to {model_id}"))),
            ImageChanged { image } => ("Image", format!("changed to {image}")),
            ChangesApplied { paths } => ("Applied", count(paths.len(), "file", "files")),
            ApplyUndone { paths } => ("Apply undone", count(paths.len(), "file", "files")),
            BranchCommitted { branch, paths, .. } => (
                "Committed",
                one_line(&format!(
                    "{} to {branch}",
                    count(paths.len(), "file", "files")
                )),
            ),
            ChangesDiscarded => ("Discarded", "the working copy".into()),
            Compacted { .. } => (
                "Compacted",
                "a summary replaces the conversation so far".into(),
            ),
            _ => return,
        };
        self.note(event, title, subject);
    }

    fn add_message(&mut self, event: &Event, message: &Message) {
        match message {
            Message::User { text, .. } => {
                let step = self.begin(event, StepKind::Message, "You");
                step.subject = one_line(text);
                step.finish(event, StepState::Done);
            }
            Message::Notice { text } => {
                self.note(event, "Told the agent", one_line(text));
            }
            Message::Assistant { blocks } => {
                if let Some(calls) = &mut self.inherited {
                    *calls = tool_calls(blocks).cloned().collect();
                }
                self.revise(self.busy, event);
            }
            Message::Tool { call, outcome, .. } => {
                self.inherit(event, call, *outcome);
                self.revise(self.step_of(call), event);
            }
        }
    }

    /// A fork's log has only the messages of the calls it took over, so each result makes a step.
    fn inherit(&mut self, event: &Event, call: &str, outcome: Outcome) {
        let Some(call) = self
            .inherited
            .iter()
            .flatten()
            .find(|made| made.id == call)
            .cloned()
        else {
            return;
        };
        let (state, word) = describe_outcome(outcome);
        let step = self.begin(event, StepKind::Tool, &one_line(&call.name));
        step.finish(event, state);
        step.subject = describe_input(&call.input);
        step.inherited = true;
        step.result = word.into();
        step.verdict = "from the run that was forked".into();
    }

    /// A question that is settled while the run has no process gets its own event only when the run
    /// is resumed.
    fn settle_question(&mut self, event: &Event, pause: &Pause) {
        let verdict = match pause {
            Pause::TimedOut => "timed out",
            Pause::Answered => "answered",
            _ => return,
        };
        let is_waiting = |step: &&mut Step| step.state == StepState::Waiting;
        if let Some(step) = self.steps.iter_mut().find(is_waiting) {
            step.state = StepState::Halted;
            step.verdict = verdict.into();
            step.answered_at = Some(event.at);
            self.revisions.push((event.seq, step.index));
        }
    }

    fn step_of(&self, call: &str) -> Option<usize> {
        self.calls.get(call).copied()
    }

    fn begin(&mut self, event: &Event, kind: StepKind, title: &str) -> &mut Step {
        let index = self.steps.len();
        self.revisions.push((event.seq, index));
        self.steps.push_mut(Step {
            index,
            kind,
            title: title.into(),
            gates: (kind == StepKind::Tool).then(Gates::default),
            started_at: event.at,
            seqs: vec![event.seq],
            ..Step::default()
        })
    }

    fn begin_call(&mut self, event: &Event, call: &str, tool: &str, kind: ToolKind) -> &mut Step {
        self.calls.insert(call.into(), self.steps.len());
        let step = self.begin(event, StepKind::Tool, &one_line(tool));
        step.tool_kind = Some(kind.or_released(tool));
        step
    }

    fn note(&mut self, event: &Event, title: &str, subject: String) -> &mut Step {
        let step = self.begin(event, StepKind::Note, title);
        step.subject = subject;
        step.finish(event, StepState::Done);
        step
    }

    fn end(&mut self, event: &Event, ending: &Ending) {
        if let Ending::Paused { pause } = ending {
            self.settle_question(event, pause);
        }
        let (title, subject, state) = match ending {
            Ending::Done => ("Finished", String::new(), StepState::Done),
            Ending::Stopped => ("Stopped", String::new(), StepState::Halted),
            Ending::Paused { pause } => ("Paused", pause.describe(), StepState::Halted),
            Ending::Failed { problem } => ("Failed", one_line(&problem.message), StepState::Failed),
        };
        if let Some(step) = self.busy.and_then(|index| self.steps.get_mut(index))
            && step.ended_at.is_none()
        {
            step.seqs.push(event.seq);
            self.revisions.push((event.seq, step.index));
            step.finish(event, state);
        }
        self.note(event, title, subject).state = state;
    }

    fn revise(&mut self, index: Option<usize>, event: &Event) {
        let Some(step) = index.and_then(|index| self.steps.get_mut(index)) else {
            return;
        };
        if matches!(
            event.kind,
            EventKind::PolicyVerdict { .. } | EventKind::ChangeVerdict { .. }
        ) {
            step.seqs.extend(self.policy_seq);
        }
        step.seqs.push(event.seq);
        self.revisions.push((event.seq, step.index));
        match step.gates {
            Some(gates) => step.gates = Some(step.follow_call(event, gates)),
            None => step.follow_work(event, &self.place),
        }
    }
}
