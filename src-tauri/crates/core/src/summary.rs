//! The fold of a run's log that lists show.

use crate::event::{ChangeCount, Ending, Event, EventKind, Setup};
use crate::{Money, Timestamp};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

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
pub struct RunSummary {
    pub id: String,
    /// The name that a person gave it.
    #[serde(default)]
    pub title: Option<String>,
    pub status: Status,
    pub activity: Activity,
    /// How the last invocation ended; `None` while one is going.
    pub ending: Option<Ending>,
    /// The id of the approval that the run has yet to take an answer to.
    pub approval: Option<String>,
    /// Whether a tool is executing, which it may be while a connection is asked about.
    pub call_running: bool,
    pub setup: Setup,
    pub cost_usd: Money,
    /// The part of the cost for which no usage was reported.
    #[serde(default)]
    pub estimated_usd: Money,
    pub reserved_usd: Money,
    pub budget_usd: Money,
    /// Model calls that gave a reply.
    pub steps: u32,
    /// What was left to review when the run last came to rest.
    pub changes: ChangeCount,
    /// How many ignored paths the agent had made by then, but for caches.
    #[serde(default)]
    pub ignored_paths: u64,
    pub applied_files: u64,
    pub discarded: bool,
    #[serde(default)]
    pub warnings: Vec<String>,
    /// Those that lapse when the run is next resumed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(skip)]
    pub passing_warnings: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// When the last invocation ended.
    #[serde(default)]
    #[ts(skip)]
    pub ended_at: Option<Timestamp>,
    /// The number of the last event.
    pub seq: u64,
}

impl RunSummary {
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or(&self.setup.task)
    }

    /// Whether the run is in the middle of something that cannot outlive its process.
    pub fn needs_owner(&self) -> bool {
        self.status == Status::Running || self.call_running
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
            EventKind::SandboxReady { .. } => self.discarded = false,
            EventKind::BeforeModelCall { .. } => self.activity = Activity::Thinking,
            EventKind::AfterModelCall { stop: Some(_), .. } => self.steps += 1,
            EventKind::BeforeToolCall { .. } => self.activity = Activity::Working,
            EventKind::ToolStarted { .. } => {
                self.activity = Activity::Working;
                self.call_running = true;
            }
            EventKind::AfterToolCall { .. } => self.call_running = false,
            EventKind::BeforeInvocation { .. } if self.approval.is_some() => {
                self.status = Status::Waiting
            }
            EventKind::ApprovalRequested { approval } => {
                self.status = Status::Waiting;
                self.approval = Some(approval.id.clone());
            }
            EventKind::ApprovalAnswered { .. } | EventKind::ApprovalWithdrawn { .. } => {
                self.status = Status::Running;
                self.approval = None;
            }
            EventKind::BudgetChanged { budget_usd } => self.budget_usd = *budget_usd,
            EventKind::BudgetReserved { amount_usd, .. } => self.reserved_usd = *amount_usd,
            EventKind::BudgetSettled {
                cost_usd,
                estimated,
                ..
            } => {
                if *estimated {
                    self.estimated_usd = self.estimated_usd + *cost_usd;
                }
                self.cost_usd = self.cost_usd + *cost_usd;
                self.reserved_usd = Money::ZERO;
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
                self.passing_warnings.extend(passing.then(|| text.clone()));
            }
            EventKind::ChangesMeasured { changes, ignored } => {
                self.changes = *changes;
                self.ignored_paths = *ignored;
            }
            EventKind::ChangesApplied { paths } => self.applied_files += paths.len() as u64,
            EventKind::ApplyUndone { paths } => {
                self.applied_files = self.applied_files.saturating_sub(paths.len() as u64)
            }
            EventKind::ChangesDiscarded => {
                self.discarded = true;
                self.changes = ChangeCount::default();
                self.ignored_paths = 0;
            }
            _ => {}
        }
    }
}
