//! The owner's end of a run's log.

use crate::{
    Money,
    conversation::Conversation,
    delta::Delta,
    event::{Ending, Event, EventKind, FORMAT_VERSION, Pause},
    message::{Message, Outcome, ToolOutput},
    prelude::*,
    state::RunState,
    summary::RunSummary,
    text::{describe_input, for_each_string},
    tool_kind::ToolKind,
};
use serde::de::DeserializeOwned;
use std::{collections::BTreeSet, sync::Mutex};

const OUTCOME_UNKNOWN: &str = "Interrupted, outcome unknown: Paddock ended while this call was \
    running. It may have had effects. Check before you repeat it.";

#[async_trait]
pub trait Log: Send + Sync {
    /// Commits the events together, then publishes them.
    async fn append(&self, events: &[Event], summary: &RunSummary) -> Result<()>;

    fn stream(&self, delta: Delta);
}

/// Events are recorded in memory and share the next commit, which comes before any effect.
pub struct Journal {
    run: String,
    log: Arc<dyn Log>,
    keys: Mutex<BTreeSet<String>>,
    recorded: Mutex<Recorded>,
    /// The events of the commit that is under way. After a failure they stay for the next one.
    committing: tokio::sync::Mutex<Vec<Event>>,
}

/// A fold is copied if an event arrives while someone still holds a snapshot of it.
#[derive(Default)]
struct Recorded {
    state: Arc<RunState>,
    conversation: Arc<Conversation>,
    uncommitted: Vec<Event>,
}

impl Recorded {
    fn apply(&mut self, event: &Event) {
        Arc::make_mut(&mut self.state).apply(event);
        Arc::make_mut(&mut self.conversation).apply(event);
    }
}

impl Journal {
    /// Goes on from the events that the run has.
    pub fn new(run: String, events: &[Event], log: Arc<dyn Log>) -> Self {
        let mut recorded = Recorded::default();
        for event in events {
            recorded.apply(event);
        }
        Self {
            run,
            log,
            keys: Mutex::default(),
            recorded: recorded.into(),
            committing: Default::default(),
        }
    }

    pub fn state(&self) -> Arc<RunState> {
        lock(&self.recorded).state.clone()
    }

    pub fn summary(&self) -> RunSummary {
        self.state().summary.clone()
    }

    pub fn conversation(&self) -> Arc<Conversation> {
        lock(&self.recorded).conversation.clone()
    }

    pub fn stream(&self, delta: Delta) {
        self.log.stream(delta);
    }

    pub fn record(&self, kind: EventKind) {
        let kind = self.without_keys(kind);
        let mut recorded = lock(&self.recorded);
        let event = Event {
            run: self.run.clone(),
            seq: recorded.state.summary.seq + 1,
            at: Timestamp::now(),
            v: FORMAT_VERSION,
            kind,
        };
        recorded.apply(&event);
        recorded.uncommitted.push(event);
    }

    pub async fn commit(&self) -> Result<()> {
        let mut events = self.committing.lock().await;
        let state = {
            let mut recorded = lock(&self.recorded);
            events.append(&mut recorded.uncommitted);
            recorded.state.clone()
        };
        if !events.is_empty() {
            self.log.append(&events, &state.summary).await?;
            events.clear();
        }
        Ok(())
    }

    /// From now on these keys are taken out of every event, and so out of the conversation.
    pub fn hide(&self, keys: &[String]) {
        lock(&self.keys).extend(keys.iter().cloned());
    }

    pub(crate) fn without_keys<T: Serialize + DeserializeOwned>(&self, value: T) -> T {
        let keys = lock(&self.keys);
        if keys.is_empty() {
            return value;
        }
        let mut json = serde_json::to_value(&value).unwrap_or_default();
        let mut found = false;
        for_each_string(&mut json, &mut |text| {
            for key in keys.iter() {
                if text.contains(key) {
                    *text = text.replace(key, "[masked secret]");
                    found = true;
                }
            }
        });
        if found {
            serde_json::from_value(json).unwrap_or(value)
        } else {
            value
        }
    }

    /// Each warning is given once in a run.
    pub fn warn(&self, text: String) {
        self.add_warning(text, false);
    }

    /// A warning that lapses when the run is next resumed.
    pub fn warn_for_now(&self, text: String) {
        self.add_warning(text, true);
    }

    fn add_warning(&self, text: String, passing: bool) {
        if !self.state().summary.warnings.contains(&text) {
            self.record(EventKind::Warned { text, passing });
        }
    }

    /// Returns the message that holds the result.
    pub(crate) fn record_result(&self, call: &str, output: ToolOutput) -> Message {
        let ToolOutput {
            outcome,
            content,
            images,
            summary,
            exit_code,
            parts,
        } = output;
        self.record(EventKind::AfterToolCall {
            call: call.into(),
            outcome,
            summary,
            exit_code,
            parts,
        });
        let message = Message::Tool {
            call: call.into(),
            outcome,
            content,
            images,
        };
        self.record(EventKind::MessageAdded {
            message: message.clone(),
            queued: None,
        });
        message
    }

    /// Ends the invocation, leaving a history that a model accepts. Unless the run was stopped,
    /// calls that never started stay open, with their questions, for the built-in loop's next one.
    pub async fn end(&self, ending: Ending) -> Result<()> {
        self.close_model_calls();
        self.close_running_calls();
        if ending == Ending::Stopped {
            self.close_open_calls("The user stopped the run");
        } else if self.state().summary.setup.agent.is_some() {
            self.close_open_calls("The agent no longer waits for this call");
        }
        self.record(EventKind::AfterInvocation { ending });
        self.commit().await
    }

    /// For a run at rest whose unjudged changes have just been rewound or discarded.
    pub fn withdraw_questions_on_changes(&self) {
        let state = self.state();
        let mut questions = state.questions.iter();
        if let Some(question) = questions.find(|question| question.tool_kind == ToolKind::Change) {
            self.withdraw_question(&question.call, "The changes are gone");
            self.record(EventKind::AfterInvocation {
                ending: Pause::Answered.into(),
            });
        }
    }

    /// Ends an invocation whose process died.
    pub async fn recover(&self) -> Result<()> {
        let state = self.state();
        let pause = match state.open_calls.iter().find(|open| open.executed.is_some()) {
            Some(running) => Pause::UnknownOutcome {
                tool: running.call.name.clone(),
                subject: describe_input(&running.call.input),
            },
            None => Pause::Interrupted,
        };
        self.end(pause.into()).await
    }

    fn close_model_calls(&self) {
        for (model_call, reservation) in self.summary().reservations {
            self.record(EventKind::AfterModelCall {
                model_call: model_call.clone(),
                usage: None,
                stop: None,
                error: Some("Paddock ended before the reply did.".into()),
            });
            self.record(EventKind::BudgetSettled {
                model_call,
                cost_usd: reservation.estimate(Timestamp::now(), 0),
                estimated: true,
                saved_usd: Money::ZERO,
            });
        }
    }

    fn close_running_calls(&self) {
        let running = self.summary().running_calls;
        for call in &running {
            let output = ToolOutput::ended(Outcome::Interrupted, OUTCOME_UNKNOWN);
            self.record_result(call, output.summarised("outcome unknown"));
        }
        if !running.is_empty() {
            self.close_open_calls("The call before this one was interrupted");
        }
    }

    /// Withdraws every question, and gives each call that has not started its result.
    pub fn close_open_calls(&self, why: &str) {
        let state = self.state();
        for question in &state.questions {
            self.withdraw_question(&question.call, why);
        }
        for open in state
            .open_calls
            .iter()
            .filter(|open| open.executed.is_none())
        {
            let output = ToolOutput::ended(Outcome::NotStarted, format!("Not started. {why}."));
            self.record_result(&open.call.id, output);
        }
    }

    pub(crate) fn withdraw_question(&self, call: &str, why: &str) {
        let id = self
            .state()
            .question_about(call)
            .map(|question| question.id.clone());
        if let Some(id) = id {
            self.record(EventKind::ApprovalWithdrawn {
                call: call.into(),
                id,
                reason: why.into(),
            });
        }
    }
}
