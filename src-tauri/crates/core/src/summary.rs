//! The fold of a run's log that lists show.

use crate::{
    Money,
    changes::stays_unjudged,
    event::{ChangeCount, Ending, Event, EventKind, Setup},
    money::Reservation,
    plan::PlanStep,
    prelude::*,
};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Running,
    /// For an approval.
    Waiting,
    Paused,
    Done,
    Failed,
    Stopped,
}

impl Status {
    /// As opposed to at rest.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Running | Self::Waiting)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Waiting => "waiting",
            Self::Paused => "paused",
            Self::Done => "done",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
        }
    }
}

/// What a running run is busy with.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    #[default]
    Preparing,
    Thinking,
    Working,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
// An older Paddock that is still running writes fewer fields.
#[serde(default)]
pub struct RunSummary {
    pub id: String,
    /// The name that a person gave it.
    pub title: Option<String>,
    pub status: Status,
    pub activity: Activity,
    /// How the last invocation ended; `None` while one is going.
    pub ending: Option<Ending>,
    /// The ids of the approvals that the run has yet to take an answer to.
    pub approvals: Vec<String>,
    /// The ids of the calls that are executing, which they may be while a connection is asked
    /// about.
    pub running_calls: Vec<String>,
    /// The open model calls, by id.
    #[ts(skip)]
    pub reservations: BTreeMap<String, Reservation>,
    pub setup: Setup,
    pub cost_usd: Money,
    /// The part of the cost for which no usage was reported.
    pub estimated_usd: Money,
    pub reserved_usd: Money,
    pub budget_usd: Money,
    /// Model calls that gave a reply.
    pub steps: u32,
    /// The agent's own checklist.
    pub plan: Vec<PlanStep>,
    /// What was left to review when the run last came to rest.
    pub changes: ChangeCount,
    /// How many ignored paths the agent had made by then, but for caches.
    pub ignored_paths: u64,
    /// The checkpoints whose changes are still to be judged, each with the number of its event.
    #[ts(skip)]
    pub unjudged: Vec<(String, u64)>,
    pub applied_files: u64,
    /// The branch of the user's repository that its work was last committed to.
    pub branch: Option<String>,
    pub discarded: bool,
    pub warnings: Vec<String>,
    /// Those that lapse when the run is next resumed.
    #[ts(skip)]
    pub passing_warnings: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// When the last invocation ended.
    #[ts(skip)]
    pub ended_at: Option<Timestamp>,
    /// The number of the last event.
    pub seq: u64,
}

impl RunSummary {
    pub fn fold(events: &[Event]) -> Self {
        let mut summary = Self::default();
        for event in events {
            summary.apply(event);
        }
        summary
    }

    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.setup.task)
    }

    /// Whether the run is in the middle of something that cannot outlive its process.
    pub fn needs_owner(&self) -> bool {
        // Another agent gives a call up when its hook gets no answer.
        let holds_a_hook = self.status == Status::Waiting && self.setup.agent.is_some();
        self.status == Status::Running || !self.running_calls.is_empty() || holds_a_hook
    }

    pub fn apply(&mut self, event: &Event) {
        self.seq = event.seq;
        self.updated_at = event.at;
        match &event.kind {
            EventKind::RunCreated { setup } => {
                self.id.clone_from(&event.run);
                self.created_at = event.at;
                self.budget_usd = setup.budget_usd;
                self.setup = setup.clone();
            }
            EventKind::ImageChanged { image } => {
                self.setup.image = image.clone();
                self.setup.own_image = true;
            }
            EventKind::SandboxStarting => {
                self.status = Status::Running;
                self.activity = Activity::Preparing;
                self.ending = None;
                let passing = std::mem::take(&mut self.passing_warnings);
                self.warnings.retain(|text| !passing.contains(text));
            }
            EventKind::ModelChanged { model, model_id } => {
                self.setup.model.clone_from(model);
                self.setup.model_id.clone_from(model_id);
            }
            EventKind::SandboxReady { .. } => {
                self.discarded = false;
                if self.setup.place.is_connected() {
                    self.activity = Activity::Working;
                }
            }
            EventKind::BeforeModelCall {
                model_call,
                max_output_tokens,
                ..
            } => {
                self.activity = Activity::Thinking;
                let reservation = Reservation {
                    max_output_tokens: *max_output_tokens,
                    since: event.at,
                    ..Reservation::default()
                };
                self.reservations.insert(model_call.clone(), reservation);
            }
            EventKind::AfterModelCall {
                model_call,
                stop: Some(_),
                ..
            } => {
                self.steps += 1;
                // A call that was only reported, and has no price, is never settled.
                if self.setup.place.is_connected() {
                    self.reservations.remove(model_call);
                }
            }
            EventKind::BeforeToolCall { .. } => self.activity = Activity::Working,
            EventKind::ToolStarted { call, .. } => {
                self.activity = Activity::Working;
                self.running_calls.push(call.clone());
                // Questions about the calls after it hold nothing up yet.
                if self.status == Status::Waiting {
                    self.status = Status::Running;
                }
            }
            EventKind::AfterToolCall { call, .. } => {
                self.running_calls.retain(|id| id != call);
                if self.status == Status::Running && !self.approvals.is_empty() {
                    self.status = Status::Waiting;
                }
            }
            EventKind::PlanUpdated { steps } => self.plan.clone_from(steps),
            EventKind::BeforeInvocation { .. } if !self.approvals.is_empty() => {
                self.status = Status::Waiting
            }
            EventKind::ApprovalRequested { approval } => {
                self.status = Status::Waiting;
                self.approvals.push(approval.id.clone());
            }
            EventKind::ApprovalAnswered { id, .. } | EventKind::ApprovalWithdrawn { id, .. } => {
                self.approvals.retain(|open| open != id);
                if self.approvals.is_empty() || !self.running_calls.is_empty() {
                    self.status = Status::Running;
                }
            }
            EventKind::BudgetChanged { budget_usd } => self.budget_usd = *budget_usd,
            EventKind::BudgetReserved {
                model_call,
                amount_usd,
                input_usd,
            } => {
                let reservation = self.reservations.entry(model_call.clone()).or_default();
                reservation.amount = *amount_usd;
                reservation.input = input_usd.unwrap_or(*amount_usd);
                self.reserved_usd = self.reserved_usd + *amount_usd;
            }
            EventKind::BudgetSettled {
                model_call,
                cost_usd,
                estimated,
                ..
            } => {
                if *estimated {
                    self.estimated_usd = self.estimated_usd + *cost_usd;
                }
                self.cost_usd = self.cost_usd + *cost_usd;
                let reservation = self.reservations.remove(model_call).unwrap_or_default();
                self.reserved_usd = self.reserved_usd - reservation.amount;
            }
            EventKind::AfterInvocation { ending } => {
                self.status = match ending {
                    Ending::Done => Status::Done,
                    Ending::Stopped => Status::Stopped,
                    Ending::Paused { .. } => Status::Paused,
                    Ending::Failed { .. } => Status::Failed,
                };
                self.ending = Some(ending.clone());
                self.ended_at = Some(event.at);
            }
            EventKind::Renamed { title } => {
                self.title = Some(title.clone()).filter(|title| !title.is_empty())
            }
            EventKind::Warned { text, passing } => {
                self.warnings.push(text.clone());
                if *passing {
                    self.passing_warnings.push(text.clone());
                }
            }
            EventKind::CheckpointTaken { call, files, .. }
            | EventKind::UserChanged {
                call,
                files,
                beside_agent: true,
                ..
            } if !files.is_empty() => self.unjudged.push((call.clone(), event.seq)),
            EventKind::ChangesDecided {
                checkpoint, kept, ..
            } => self
                .unjudged
                .retain(|(step, _)| stays_unjudged(step, checkpoint, *kept)),
            EventKind::Rewound { .. } => self.unjudged.clear(),
            EventKind::ChangesMeasured { changes, ignored } => {
                self.changes = *changes;
                self.ignored_paths = *ignored;
            }
            EventKind::BranchCommitted { branch, .. } => self.branch = Some(branch.clone()),
            EventKind::ChangesApplied { paths } => self.applied_files += paths.len() as u64,
            EventKind::ApplyUndone { paths } => {
                self.applied_files = self.applied_files.saturating_sub(paths.len() as u64)
            }
            EventKind::ChangesDiscarded => {
                self.discarded = true;
                self.unjudged.clear();
                self.changes = ChangeCount::default();
                self.ignored_paths = 0;
            }
            _ => {}
        }
    }
}
