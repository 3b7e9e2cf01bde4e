//! Folds of the log for people to read, so that neither front interprets events itself.

mod conversation;
mod detail;
mod digest;
mod hook_events;
mod news;
mod overview;
mod run;
mod sent;
mod step;
mod timeline;

pub use conversation::{ChatEntry, Speaker};
pub use detail::StepDetail;
pub use digest::Digest;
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
    let input = usage.all_input();
    let mut cached = String::new();
    if usage.cache_read > 0 {
        let percent = usage.cache_read.saturating_mul(100) / input;
        cached = format!(" ({percent}% cached)");
    }
    format!(
        "{} in{cached} · {} out",
        grouped(input),
        grouped(usage.output)
    )
}
