//! A run as a list of steps.

use super::step::{Gates, Step, StepCheckpoint, StepKind, StepState, describe_outcome};
use paddock_core::event::{Ending, Event, EventKind, Pause};
use paddock_core::message::{Message, ToolCall, tool_calls};
use paddock_core::network::NETWORK_CONNECT;
use paddock_core::sandbox::Place;
use paddock_core::text::{count, describe_input, one_line};
use paddock_core::tool_kind::ToolKind;
use std::collections::{BTreeSet, HashMap};

#[derive(Default)]
pub struct Timeline {
    /// Where the run works.
    pub place: Place,
    steps: Vec<Step>,
    /// Each event that touched a step, with that step.
    revisions: Vec<(u64, usize)>,
    /// The step of the last sandbox start or model call.
    busy: Option<usize>,
    /// The step of each tool call and connection, by its id.
    calls: HashMap<String, usize>,
    /// The event that holds the policy in force.
    policy_seq: Option<u64>,
    /// While a fork takes over its source's conversation: the calls of the last reply.
    inherited: Option<Vec<ToolCall>>,
}

impl Timeline {
    /// The steps that the events after one number and through another began or revised, in their order.
    pub fn revised_between(&self, after: u64, through: u64) -> impl Iterator<Item = &Step> {
        let revisions = self
            .revisions
            .iter()
            .skip(self.revisions.partition_point(|(seq, _)| *seq <= after));
        let indices: BTreeSet<_> = revisions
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

    pub(super) fn last_index(&self) -> usize {
        self.steps.len().saturating_sub(1)
    }

    pub(super) fn began_a_step(&self, event: &Event) -> bool {
        self.steps
            .last()
            .is_some_and(|step| step.seqs.first() == Some(&event.seq))
    }

    pub fn apply(&mut self, event: &Event) {
        if let EventKind::RunCreated { setup } = &event.kind {
            self.place = setup.place.clone();
        }
        self.inherit(event);
        match &event.kind {
            EventKind::SandboxStarting => {
                self.busy = Some(
                    self.begin(event, StepKind::Sandbox, "Sandbox", String::new())
                        .index,
                )
            }
            EventKind::BeforeModelCall {
                attempt,
                side_request,
                ..
            } => {
                let subject = if *attempt > 1 {
                    format!("attempt {attempt}")
                } else {
                    String::new()
                };
                let title = side_request
                    .as_ref()
                    .map_or("Model call", |request| &request.purpose);
                self.busy = Some(self.begin(event, StepKind::Model, title, subject).index);
            }
            EventKind::BeforeToolCall {
                call,
                tool,
                tool_kind,
                input,
            } if self.step_of(call).is_none() => {
                self.begin_call(event, call, tool, *tool_kind, describe_input(input))
            }
            EventKind::NetworkRequested { call, host, port } => {
                let subject = one_line(&format!("{host}:{port}"));
                self.begin_call(event, call, NETWORK_CONNECT, ToolKind::Connection, subject);
            }
            EventKind::PolicyLoaded { .. } => self.policy_seq = Some(event.seq),
            EventKind::GateVerdict { call, .. }
            | EventKind::PolicyVerdict { call, .. }
            | EventKind::ApprovalAnswered { call, .. }
            | EventKind::ApprovalWithdrawn { call, .. }
            | EventKind::ToolStarted { call, .. }
            | EventKind::CheckpointTaken { call, .. }
            | EventKind::NetworkDecided { call, .. }
            | EventKind::AfterToolCall { call, .. }
            | EventKind::MessageAdded {
                message: Message::Tool { call, .. },
                ..
            } => self.revise(self.step_of(call), event),
            EventKind::ApprovalRequested { approval } => {
                self.revise(self.step_of(&approval.call), event)
            }
            EventKind::SandboxReady { .. }
            | EventKind::AfterModelCall { .. }
            | EventKind::BudgetReserved { .. }
            | EventKind::BudgetSettled { .. }
            | EventKind::ModelRetry { .. }
            | EventKind::MessageAdded {
                message: Message::Assistant { .. },
                ..
            } => self.revise(self.busy, event),
            EventKind::MessageAdded {
                message: Message::User { text },
                ..
            } => {
                self.instant(
                    event,
                    StepKind::Message,
                    "You",
                    one_line(text),
                    StepState::Done,
                );
            }
            EventKind::MessageAdded {
                message: Message::Notice { text },
                ..
            } => self.note(event, "Told the agent", one_line(text)),
            EventKind::BudgetChanged { budget_usd } => {
                self.note(event, "Budget", format!("set to {budget_usd}"))
            }
            EventKind::ChangesApplied { paths } => {
                self.note(event, "Applied", count(paths.len(), "file", "files"))
            }
            EventKind::ApplyUndone { paths } => {
                self.note(event, "Apply undone", count(paths.len(), "file", "files"))
            }
            EventKind::ModelChanged { model_id, .. } => {
                self.note(event, "Model", one_line(&format!("changed to {model_id}")))
            }
            EventKind::Rewound {
                to,
                call,
                changes,
                kept,
            } => {
                let target = self.step_of(to).and_then(|index| self.steps.get(index));
                let subject =
                    target.map(|step| format!("to before {} {}", step.title, step.subject));
                self.note(event, "Rewound", one_line(&subject.unwrap_or_default()));
                self.calls.insert(call.clone(), self.last_index());
                let checkpoint = (changes.files > 0).then(|| StepCheckpoint {
                    id: call.clone(),
                    changes: *changes,
                });
                if let Some(step) = self.steps.last_mut() {
                    step.checkpoint = checkpoint;
                    if !kept.is_empty() {
                        step.result =
                            format!("{} not taken back", count(kept.len(), "path", "paths"));
                    }
                }
            }
            EventKind::HookActed { hook, text } => {
                self.note(event, &one_line(hook), one_line(text))
            }
            EventKind::Warned { text, .. } => self.instant(
                event,
                StepKind::Note,
                "Warning",
                one_line(text),
                StepState::Halted,
            ),
            EventKind::PromptRefused { reason, .. } => self.instant(
                event,
                StepKind::Note,
                "Message refused",
                one_line(reason),
                StepState::Denied,
            ),
            EventKind::Compacted { .. } => self.note(
                event,
                "Compacted",
                "a summary replaces the conversation so far".into(),
            ),
            EventKind::RunCreated { setup } if let Some(source) = &setup.forked_from => {
                self.note(event, "Forked", format!("from run {source}"))
            }
            EventKind::ImageChanged { image } => {
                self.note(event, "Image", format!("changed to {image}"))
            }
            EventKind::ChangesDiscarded => self.note(event, "Discarded", "the working copy".into()),
            EventKind::AfterInvocation { ending } => self.end(event, ending),
            _ => {}
        }
    }

    /// A fork's log has only the messages of the calls that it took over, so each result makes a step.
    fn inherit(&mut self, event: &Event) {
        match (&event.kind, &mut self.inherited) {
            (EventKind::RunCreated { setup }, _) if setup.forked_from.is_some() => {
                self.inherited = Some(Vec::new())
            }
            (EventKind::SandboxStarting, _) => self.inherited = None,
            (
                EventKind::MessageAdded {
                    message: Message::Assistant { blocks },
                    ..
                },
                Some(calls),
            ) => {
                *calls = tool_calls(blocks).cloned().collect();
            }
            (
                EventKind::MessageAdded {
                    message: Message::Tool { call, outcome, .. },
                    ..
                },
                Some(calls),
            ) => {
                let Some(call) = calls.iter().find(|made| made.id == *call).cloned() else {
                    return;
                };
                let (state, word) = describe_outcome(*outcome);
                let subject = describe_input(&call.input);
                let step = self.begin(event, StepKind::Tool, &one_line(&call.name), subject);
                step.finish(event, state);
                step.inherited = true;
                step.result = word.into();
                step.verdict = "from the run that was forked".into();
            }
            _ => {}
        }
    }

    /// A question that is settled while the run has no process gets its own event only when the run is resumed.
    fn settle_question(&mut self, event: &Event, pause: &Pause) {
        let verdict = match pause {
            Pause::TimedOut => "timed out",
            Pause::Answered => "answered",
            _ => return,
        };
        if let Some(step) = self
            .steps
            .iter_mut()
            .rfind(|step| step.state == StepState::Waiting)
        {
            step.state = StepState::Halted;
            step.verdict = verdict.into();
            step.answered_at = Some(event.at);
            self.revisions.push((event.seq, step.index));
        }
    }

    fn step_of(&self, call: &str) -> Option<usize> {
        self.calls.get(call).copied()
    }

    fn begin(&mut self, event: &Event, kind: StepKind, title: &str, subject: String) -> &mut Step {
        let index = self.steps.len();
        self.revisions.push((event.seq, index));
        self.steps.push_mut(Step {
            tool_kind: None,
            inherited: false,
            policy_asks: false,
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
            asked_at: None,
            answered_at: None,
            ended_at: None,
            seqs: vec![event.seq],
        })
    }

    fn begin_call(
        &mut self,
        event: &Event,
        call: &str,
        tool: &str,
        kind: ToolKind,
        subject: String,
    ) {
        let step = self.begin(event, StepKind::Tool, &one_line(tool), subject);
        step.tool_kind = Some(kind.or_released(tool));
        self.calls.insert(call.into(), self.last_index());
    }

    fn instant(
        &mut self,
        event: &Event,
        kind: StepKind,
        title: &str,
        subject: String,
        state: StepState,
    ) {
        self.begin(event, kind, title, subject).finish(event, state);
    }

    fn note(&mut self, event: &Event, title: &str, subject: String) {
        self.instant(event, StepKind::Note, title, subject, StepState::Done);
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
        if let Some(step) = self
            .busy
            .and_then(|index| self.steps.get_mut(index))
            .filter(|step| step.ended_at.is_none())
        {
            step.seqs.push(event.seq);
            self.revisions.push((event.seq, step.index));
            step.finish(event, state);
        }
        self.instant(event, StepKind::Note, title, subject, state);
    }

    fn revise(&mut self, index: Option<usize>, event: &Event) {
        let Some(step) = index.and_then(|index| self.steps.get_mut(index)) else {
            return;
        };
        if matches!(event.kind, EventKind::PolicyVerdict { .. }) {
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
