//! What the window always shows.

use super::Views;
use paddock_core::{
    Money,
    approval::{Approval, Preview},
    event::EventKind,
    prelude::*,
    summary::RunSummary,
};
use paddock_store::Filter;

const RECENT_RUNS: u32 = 8;
const MOST_UNSEEN: u32 = 50;
/// More than a run records between a question and the start of its next container.
const EVENTS_SINCE_QUESTION: u64 = 20;

#[derive(Debug, Serialize, TS)]
pub struct Overview {
    /// Running, waiting or paused.
    pub active: Vec<RunSummary>,
    /// The newest of the others.
    pub recent: Vec<RunSummary>,
    /// Those that have finished, failed or paused since a person last looked at them.
    pub unseen: Vec<RunSummary>,
    pub approvals: Vec<PendingApproval>,
    pub spent_today_usd: Money,
    pub day_budget_usd: Option<Money>,
    pub spent_this_month_usd: Money,
    pub month_budget_usd: Option<Money>,
}

#[derive(Debug, Serialize, TS)]
#[ts(rename = "Approval")]
pub struct PendingApproval {
    #[serde(flatten)]
    pub approval: Approval,
    pub title: String,
    /// Whether its command would run in another container than the earlier ones did.
    pub in_new_container: bool,
}

impl Views {
    pub async fn overview(&self) -> Result<Overview> {
        let store = &self.log.store;
        let active = store.unfinished_runs().await?;
        let mut recent = store
            .search(&Filter::default(), RECENT_RUNS + active.len() as u32)
            .await?;
        recent.retain(|run| active.iter().all(|other| other.id != run.id));
        recent.truncate(RECENT_RUNS as usize);

        let mut approvals = Vec::new();
        for approval in store.pending_approvals().await? {
            let run = active.iter().find(|run| run.id == approval.run);
            let in_new_container = match (run, &approval.preview) {
                (Some(run), Preview::Command { .. } | Preview::Code { .. }) => {
                    run.setup.place.is_managed() && self.has_lost_container(run).await?
                }
                _ => false,
            };
            approvals.push(PendingApproval {
                title: approval.title(),
                approval,
                in_new_container,
            });
        }
        let budget = self.log.config().unwrap_or_default().budget;
        let now = Timestamp::now();
        Ok(Overview {
            active,
            recent,
            unseen: store.unseen_runs(MOST_UNSEEN).await?,
            approvals,
            spent_today_usd: store.spent_since(now.start_of_day()).await?,
            spent_this_month_usd: store.spent_since(now.start_of_month()).await?,
            day_budget_usd: budget.day_usd,
            month_budget_usd: budget.month_usd,
        })
    }

    pub async fn mark_seen(&self, runs: &[String]) -> Result<()> {
        for run in runs {
            if self.log.store.mark_seen(run).await? {
                self.log.changed(run);
            }
        }
        Ok(())
    }

    /// Whether the container in which a run's question came up is gone.
    async fn has_lost_container(&self, run: &RunSummary) -> Result<bool> {
        if self.log.has_no_owner(&run.id)? {
            return Ok(true);
        }
        let after = run.seq.saturating_sub(EVENTS_SINCE_QUESTION);
        let events = self.log.events(&run.id, after).await?;
        let mut since = events
            .iter()
            .rev()
            .take_while(|event| !matches!(event.kind, EventKind::ApprovalRequested { .. }));
        Ok(since.any(|event| event.kind == EventKind::SandboxStarting))
    }
}
