//! The owner's end of a run's log.

use crate::event::{Ending, Event, EventKind, FORMAT_VERSION, Pause};
use crate::message::{Message, Outcome, ToolCall};
use crate::state::RunState;
use crate::summary::RunSummary;
use crate::tool::ToolOutput;
use crate::{Result, Timestamp};
use async_trait::async_trait;
use std::sync::Arc;

#[async_trait]
pub trait Log: Send + Sync {
    /// Commits the events together, then publishes them.
    async fn append(&self, events: &[Event], summary: &RunSummary) -> Result<()>;

    fn stream(&self, delta: Delta);
}

/// Shown while it happens, and never stored.
#[derive(Debug, Clone, PartialEq)]
pub enum Delta {
    Text(String),
    Thinking(String),
    Output(String),
    Progress {
        label: String,
        fraction: Option<f64>,
    },
}

/// Events are recorded in memory and share the next commit, which comes before any effect.
pub struct Journal {
    run: String,
    state: RunState,
    uncommitted: Vec<Event>,
    log: Arc<dyn Log>,
    keys: Vec<String>,
}

impl Journal {
    pub fn new(run: String, state: RunState, log: Arc<dyn Log>) -> Self {
        Self {
            run,
            state,
            uncommitted: Vec::new(),
            log,
            keys: Vec::new(),
        }
    }

    /// From now on these keys are taken out of every event, and so out of the conversation, wherever they turn up.
    pub fn hide(&mut self, keys: &[String]) {
        self.keys.extend_from_slice(keys);
        self.keys.sort();
        self.keys.dedup();
    }

    fn without_keys(&self, kind: EventKind) -> EventKind {
        if self.keys.is_empty() {
            return kind;
        }
        let mut json = serde_json::to_value(&kind).unwrap_or_default();
        let mut found = false;
        crate::text::for_each_string(&mut json, &mut |text| {
            for key in &self.keys {
                if text.contains(key) {
                    *text = text.replace(key, "[masked secret]");
                    found = true;
                }
            }
        });
        if found {
            serde_json::from_value(json).unwrap_or(kind)
        } else {
            kind
        }
    }

    pub fn state(&self) -> &RunState {
        &self.state
    }

    pub fn log(&self) -> Arc<dyn Log> {
        self.log.clone()
    }

    pub fn record(&mut self, kind: EventKind) {
        let seq = self.state.summary.seq + 1;
        let kind = self.without_keys(kind);
        let event = Event {
            run: self.run.clone(),
            seq,
            at: Timestamp::now(),
            v: FORMAT_VERSION,
            kind,
        };
        self.state.apply(&event);
        self.uncommitted.push(event);
    }

    /// Each warning is given once in a run.
    pub fn warn(&mut self, text: String) {
        self.add_warning(text, false);
    }

    /// A warning that lapses when the run is next resumed.
    pub fn warn_for_now(&mut self, text: String) {
        self.add_warning(text, true);
    }

    fn add_warning(&mut self, text: String, passing: bool) {
        if !self.state.summary.warnings.contains(&text) {
            self.record(EventKind::Warned { text, passing });
        }
    }

    /// The call that has started and has no result yet.
    pub fn running_call(&self) -> Option<&ToolCall> {
        self.state
            .open_calls
            .front()
            .filter(|_| self.state.summary.call_running)
    }

    /// After a failure the events are kept for the next attempt.
    pub async fn commit(&mut self) -> Result<()> {
        if !self.uncommitted.is_empty() {
            self.log
                .append(&self.uncommitted, &self.state.summary)
                .await?;
            self.uncommitted.clear();
        }
        Ok(())
    }

    pub(crate) fn record_result(&mut self, call: &str, output: ToolOutput) {
        let ToolOutput {
            outcome,
            content,
            summary,
        } = output;
        self.record(EventKind::AfterToolCall {
            call: call.into(),
            outcome,
            summary,
        });
        self.record(EventKind::MessageAdded {
            message: Message::Tool {
                call: call.into(),
                outcome,
                content,
            },
            queued: None,
        });
    }

    /// Ends the invocation, leaving a history that a model accepts. Unless the run was stopped,
    /// calls that never started stay open, with their approval, for the next invocation.
    pub async fn end(&mut self, ending: Ending) -> Result<()> {
        self.close_started_work();
        if ending == Ending::Stopped {
            self.close_open_calls("The user stopped the run");
        }
        self.record(EventKind::AfterInvocation { ending });
        self.commit().await
    }

    /// Ends an invocation whose process died.
    pub async fn recover(&mut self) -> Result<()> {
        let pause = self
            .running_call()
            .map_or(Pause::Interrupted, |call| Pause::UnknownOutcome {
                tool: call.name.clone(),
                subject: crate::text::describe_input(&call.input),
            });
        self.end(pause.into()).await
    }

    fn close_started_work(&mut self) {
        if let Some(reservation) = self.state.reservation {
            let error = Some("Paddock ended before the reply did.".into());
            self.record(EventKind::AfterModelCall {
                usage: None,
                stop: None,
                error,
            });
            self.record(EventKind::BudgetSettled {
                cost_usd: reservation.estimate(Timestamp::now(), 0),
                estimated: true,
                saved_usd: crate::Money::ZERO,
            });
        }
        if let Some(call) = self.running_call() {
            let content = "Interrupted, outcome unknown: Paddock ended while this call was running. \
                           It may have had effects. Check before you repeat it.";
            let output = ToolOutput {
                summary: "outcome unknown".into(),
                ..ToolOutput::ended(Outcome::Interrupted, content)
            };
            self.record_result(&call.id.clone(), output);
            self.close_open_calls("The call before this one was interrupted");
        }
    }

    pub(crate) fn withdraw_approval(&mut self, why: &str) {
        if let Some(approval) = self.state.pending_approval.clone() {
            self.record(EventKind::ApprovalWithdrawn {
                call: approval.call,
                id: approval.id,
                reason: why.into(),
            });
        }
    }

    pub fn close_open_calls(&mut self, why: &str) {
        self.withdraw_approval(why);
        for call in self.state.open_calls.clone() {
            self.record_result(
                &call.id,
                ToolOutput::ended(Outcome::NotStarted, format!("Not started. {why}.")),
            );
        }
    }
}
