//! Folds of the log for people to read. Both fronts show these, and neither interprets events itself.

mod conversation;
mod detail;
mod hook_events;
mod news;
mod run;
mod step;
mod timeline;

pub use conversation::{ChatEntry, Speaker};
pub use detail::StepDetail;
pub use hook_events::EventRow;
pub use news::RunNews;
pub use step::{GateState, Gates, Step, StepKind, StepState};
pub use timeline::Timeline;

pub(crate) use run::Cache;
pub use run::RunView;

use crate::Engine;
use crate::config::Config;
use paddock_core::approval::{Approval, Preview};
use paddock_core::event::EventKind;
use paddock_core::sandbox::Place;
use paddock_core::summary::RunSummary;
use paddock_core::text::{describe_input, one_line};
use paddock_core::{Money, Result, Timestamp};
use serde::Serialize;
use ts_rs::TS;

const RECENT_RUNS: u32 = 8;
/// More than a run records between a question and the start of its next container.
const EVENTS_SINCE_QUESTION: u64 = 20;

/// What the window always shows.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Overview {
    /// Running, waiting or paused.
    pub active: Vec<RunSummary>,
    /// The newest of the others.
    pub recent: Vec<RunSummary>,
    pub approvals: Vec<Approval>,
    /// The ids of the questions whose command would run in another container than the earlier ones did.
    pub in_new_container: Vec<String>,
    pub spent_today_usd: Money,
    pub day_budget_usd: Option<Money>,
    pub spent_this_month_usd: Money,
    pub month_budget_usd: Option<Money>,
}

impl Engine {
    pub async fn overview(&self) -> Result<Overview> {
        let active = self.store.unfinished_runs().await?;
        let mut recent = self.runs("", RECENT_RUNS + active.len() as u32).await?;
        recent.retain(|run| active.iter().all(|other| other.id != run.id));
        recent.truncate(RECENT_RUNS as usize);
        let budget = Config::load(&self.home).unwrap_or_default().budget;
        let approvals = self.approvals().await?;
        let mut in_new_container = Vec::new();
        for approval in &approvals {
            let run = active
                .iter()
                .find(|run| run.id == approval.run && run.setup.place == Place::Docker);
            if let (Some(run), Preview::Command { .. } | Preview::Code { .. }) =
                (run, &approval.preview)
                && self.has_lost_container(run).await?
            {
                in_new_container.push(approval.id.clone());
            }
        }
        Ok(Overview {
            active,
            recent,
            approvals,
            in_new_container,
            spent_today_usd: self
                .store
                .spent_since(Timestamp::now().start_of_day(), true)
                .await?,
            spent_this_month_usd: self
                .store
                .spent_since(Timestamp::now().start_of_month(), true)
                .await?,
            day_budget_usd: budget.day_usd,
            month_budget_usd: budget.month_usd,
        })
    }

    /// Whether the container in which a run's question came up is gone.
    async fn has_lost_container(&self, run: &RunSummary) -> Result<bool> {
        if self.has_no_owner(&run.id)? {
            return Ok(true);
        }
        let events = self
            .store
            .events(&run.id, run.seq.saturating_sub(EVENTS_SINCE_QUESTION))
            .await?;
        let mut since = events
            .iter()
            .rev()
            .take_while(|event| !matches!(event.kind, EventKind::ApprovalRequested { .. }));
        Ok(since.any(|event| event.kind == EventKind::SandboxStarting))
    }
}

/// 12,345
fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

fn describe_usage(usage: &paddock_core::model::Usage) -> String {
    let cached = match usage.cache_read {
        0 => String::new(),
        tokens => format!(
            " ({}% cached)",
            tokens.saturating_mul(100) / usage.all_input()
        ),
    };
    format!(
        "{} in{cached} · {} out",
        grouped(usage.all_input()),
        grouped(usage.output)
    )
}
