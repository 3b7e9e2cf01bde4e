//! Folds of the log for people to read. Both fronts show these, and neither interprets events itself.

mod conversation;
mod detail;
mod hook_events;
mod news;
mod overview;
mod run;
mod sent;
mod step;
mod timeline;

pub use conversation::{ChatEntry, Speaker};
pub use detail::StepDetail;
pub use hook_events::EventRow;
pub use news::RunNews;
pub use overview::{Overview, PendingApproval};
pub use run::RunView;
pub use sent::SentToModel;
pub use step::{GateState, Gates, Step, StepKind, StepState};
pub use timeline::Timeline;

use crate::log::Log;
use std::sync::Arc;

pub struct Views {
    pub(crate) log: Arc<Log>,
    pub(crate) cache: run::Cache,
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
