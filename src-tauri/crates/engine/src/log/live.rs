//! Telling the fronts what has happened, and what is happening right now.

use super::Log;
use paddock_core::{
    delta::Delta,
    event::{Event, EventKind},
    journal,
    prelude::*,
    summary::RunSummary,
};
use std::sync::Mutex;
use tokio::sync::{Notify, broadcast};
use tokio_util::sync::CancellationToken;

const OUTPUT_TAIL_BYTES: usize = 16 << 10;
/// So that those who watch a quick run do not slow it down.
pub const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(30);

/// A hint to look again. The log is the truth, so a listener that misses one loses nothing.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Update {
    /// The run has new events, or something new in its inbox.
    Changed { run: String },
    /// The run's [`Live`] has moved.
    Live { run: String },
    /// Someone asked to see the run, as by pressing a notification.
    Show { run: String },
}

/// Waits until some run has changed. One look covers all updates so far, so they are dropped.
pub async fn next_change(updates: &mut broadcast::Receiver<Update>) {
    tokio::time::sleep(TIME_BETWEEN_LOOKS).await;
    while let Ok(Update::Live { .. } | Update::Show { .. }) = updates.recv().await {}
    *updates = updates.resubscribe();
}

/// What is not in the log yet. Only the owner's process has it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Live {
    pub text: String,
    pub thinking: String,
    /// The end of the running command's output.
    pub output: String,
    pub progress: Option<String>,
    pub fraction: Option<f64>,
    #[serde(skip)]
    pub is_download: bool,
}

#[derive(Default)]
pub(crate) struct OwnedRun {
    pub stop: CancellationToken,
    /// Spares an answer from this process the wait for the next poll.
    pub answered: Notify,
    live: Mutex<Live>,
}

impl Log {
    pub fn subscribe(&self) -> broadcast::Receiver<Update> {
        self.updates.subscribe()
    }

    pub fn publish(&self, update: Update) {
        // Fails only if nobody listens.
        let _ = self.updates.send(update);
    }

    pub(crate) fn changed(&self, run: &str) {
        self.publish(Update::Changed { run: run.into() });
    }

    pub fn live(&self, run: &str) -> Live {
        self.owned_run(run)
            .map(|owned| lock(&owned.live).clone())
            .unwrap_or_default()
    }

    pub(crate) fn owned_run(&self, run: &str) -> Option<Arc<OwnedRun>> {
        lock(&self.owned).get(run).cloned()
    }
}

pub(super) struct RunLog {
    pub log: Arc<Log>,
    pub run: String,
}

#[async_trait]
impl journal::Log for RunLog {
    async fn append(&self, events: &[Event], summary: &RunSummary) -> Result<()> {
        self.log.store.append(events, summary).await?;
        let supersedes_live = |event: &Event| {
            use EventKind::*;
            matches!(
                event.kind,
                AfterModelCall { .. }
                    | AfterToolCall { .. }
                    | SandboxReady { .. }
                    | AfterInvocation { .. }
            )
        };
        if events.iter().any(supersedes_live)
            && let Some(owned) = self.log.owned_run(&self.run)
        {
            *lock(&owned.live) = Live::default();
        }
        self.log.changed(&self.run);
        Ok(())
    }

    fn stream(&self, delta: Delta) {
        let Some(owned) = self.log.owned_run(&self.run) else {
            return;
        };
        let mut live = lock(&owned.live);
        live.is_download = matches!(delta, Delta::Download { .. });
        match delta {
            Delta::Text(text) => live.text.push_str(&text),
            Delta::Thinking(text) => live.thinking.push_str(&text),
            Delta::Output(text) => {
                live.output.push_str(&text);
                let excess = live.output.len().saturating_sub(OUTPUT_TAIL_BYTES);
                let start = live.output.ceil_char_boundary(excess);
                live.output.drain(..start);
            }
            Delta::Progress { label, fraction } | Delta::Download { label, fraction } => {
                live.progress = Some(label);
                live.fraction = fraction;
            }
        }
        self.log.publish(Update::Live {
            run: self.run.clone(),
        });
    }
}
