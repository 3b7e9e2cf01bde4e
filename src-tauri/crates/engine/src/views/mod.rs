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
use paddock_core::approval::Approval;
use paddock_core::summary::RunSummary;
use paddock_core::{Money, Result, Timestamp};
use serde::Serialize;
use ts_rs::TS;

const RECENT_RUNS: u32 = 8;

/// What the window always shows.
#[derive(Debug, Clone, Serialize, TS)]
pub struct Overview {
    /// Running, waiting or paused.
    pub active: Vec<RunSummary>,
    /// The newest of the others.
    pub recent: Vec<RunSummary>,
    pub approvals: Vec<Approval>,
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
        Ok(Overview {
            active,
            recent,
            approvals: self.approvals().await?,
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

const MAX_LINE_CHARS: usize = 200;

/// One line of someone else's text, safe to show anywhere.
fn one_line(text: &str) -> String {
    paddock_core::text::visible(&paddock_core::text::first_line(text, MAX_LINE_CHARS))
}

/// The argument that says most about a call.
pub fn describe_input(input: &serde_json::Value) -> String {
    let text = |name| input.get(name).and_then(serde_json::Value::as_str);
    one_line(&match (text("pattern"), text("path")) {
        (Some(pattern), Some(path)) if path != "." => format!("{pattern} in {path}"),
        (Some(subject), _) | (_, Some(subject)) => subject.into(),
        _ if let (Some(host), Some(port)) = (text("host"), input.get("port")) => {
            format!("{host}:{port}")
        }
        _ if input.as_object().is_some_and(serde_json::Map::is_empty) => String::new(),
        _ => ["command", "code", "query", "url"]
            .into_iter()
            .find_map(text)
            .map_or_else(|| input.to_string(), str::to_owned),
    })
}
