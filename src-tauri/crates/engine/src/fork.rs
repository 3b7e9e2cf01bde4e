//! Going back to a step: what the model was sent there, and a new run that starts from there.

use crate::checkpoints::checkpoints_in;
use crate::config::Config;
use crate::runs::check_prompt;
use crate::{Engine, Invocation, NewRun, blocking, plan};
use paddock_core::event::{Event, EventKind, Setup};
use paddock_core::message::{Block, Message};
use paddock_core::model::Request;
use paddock_core::state::RunState;
use paddock_core::{Code, Money, Problem, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::sync::Arc;
use ts_rs::TS;

/// What is left out stays as it is in the run that is forked.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct Fork {
    /// Needed unless the model has something to answer at that step.
    pub prompt: Option<String>,
    pub model: Option<String>,
    pub policies: Vec<String>,
    #[ts(type = "string | null")]
    pub budget: Option<Money>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SentToModel {
    pub system: String,
    /// Each with its `name`, `description` and `schema`.
    pub tools: Vec<Value>,
    pub messages: Vec<SentMessage>,
    pub max_output_tokens: u64,
    /// The request's body, formed with the model's settings as they are now. Null if the model is no longer set up.
    pub body: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct SentMessage {
    pub speaker: crate::views::Speaker,
    pub text: String,
}

impl Engine {
    /// `step` must be a model call.
    pub async fn sent_to_model(&self, run: &str, step: usize) -> Result<SentToModel> {
        let first = self
            .events_of_step(run, step)
            .await?
            .first()
            .copied()
            .unwrap_or_default();
        let events = self.store.events_between(run, 0, first).await?;
        let Some(EventKind::BeforeModelCall {
            max_output_tokens,
            aside,
            ..
        }) = events.last().map(|event| &event.kind)
        else {
            return Err(Problem::new(Code::Usage, "This step is not a model call."));
        };
        let state = RunState::fold(&events);
        let question = aside.as_ref().map(|aside| aside.question());
        let request = Request::of(
            &state,
            aside.as_ref().zip(question.as_ref()),
            *max_output_tokens,
        );
        let config = Config::load(&self.home).unwrap_or_default();
        let model = config
            .model(Some(&state.summary.setup.model))
            .ok()
            .filter(|(_, model)| model.model == state.summary.setup.model_id);
        Ok(SentToModel {
            system: request.system.into(),
            tools: request.tools.iter().map(|tool| json!(tool)).collect(),
            messages: request.messages.iter().map(SentMessage::of).collect(),
            max_output_tokens: *max_output_tokens,
            body: model
                .and_then(|(_, model)| plan::connection(model, None).model().ok())
                .map(|model| model.body(request)),
        })
    }

    /// Starts a run with the conversation and the files as they were after a step.
    pub async fn fork(self: &Arc<Self>, run: &str, step: usize, fork: Fork) -> Result<Invocation> {
        let source = self.store.run(run).await?;
        let config = Config::load(&self.home)?;
        let events = self.store.events(run, 0).await?;
        let (earlier, later) =
            events.split_at(end_of(&self.events_of_step(run, step).await?, &events));
        let state = RunState::fold(earlier);
        let source_copy = self.working_copy(&source);
        let prompt = fork
            .prompt
            .filter(|prompt| !prompt.trim().is_empty())
            .map(|prompt| check_prompt(&prompt))
            .transpose()?;
        if prompt.is_none() && !state.awaits_reply() && state.open_calls.is_empty() {
            return Err(
                Problem::new(Code::Usage, "The agent has nothing to answer at this step.")
                    .remedy("Say what it should do."),
            );
        }
        if earlier
            .iter()
            .all(|event| event.kind != EventKind::SandboxStarting)
        {
            return Err(
                Problem::new(Code::Usage, "This step was taken over from another run.")
                    .remedy("Fork that run instead."),
            );
        }
        if !source_copy.exists()
            || later
                .iter()
                .any(|event| event.kind == EventKind::ChangesDiscarded)
        {
            return Err(Problem::new(
                Code::Usage,
                "The run has no working copy for this step, so it cannot be forked.",
            ));
        }
        let (model, settings) = config.model(
            fork.model
                .as_deref()
                .or((!source.setup.tour).then_some(&source.setup.model)),
        )?;
        let policies = if fork.policies.is_empty() {
            source.setup.policies.clone()
        } else {
            fork.policies
        };
        let checked = self
            .set_up(
                &config,
                NewRun {
                    workspace: source.setup.workspace.clone(),
                    policies,
                    ..NewRun::default()
                },
            )
            .await?;
        let setup = Setup {
            task: prompt.clone().unwrap_or_else(|| source.setup.task.clone()),
            model: model.into(),
            model_id: settings.model.clone(),
            policies: checked.policies,
            budget_usd: fork.budget.unwrap_or(source.budget_usd),
            tour: false,
            forked_from: Some(run.into()),
            ..source.setup
        };
        let (mut ownership, plan) = self.open_run(setup).await?;
        let copy = self.working_copy(&ownership.journal.state().summary);
        let policy = plan.loaded.policy.clone();
        let left_out = checkpoints_in(later);
        blocking(move || copy.fork_from(&source_copy, &left_out, &policy.forbids())).await?;
        for mut message in state.messages {
            // Its signatures are bound to the other run's model and system prompt.
            message.drop_reasoning();
            ownership.journal.record(EventKind::MessageAdded {
                message,
                queued: None,
            });
        }
        ownership
            .journal
            .close_open_calls("The run was forked before this call");
        if let Some(prompt) = prompt {
            self.store
                .leave_message(&ownership.journal.state().summary.id, &prompt)
                .await?;
        }
        self.drive(ownership, plan).await
    }
}

/// How many of the events lead up to the end of a step. Its checkpoint is logged later, and does not count.
fn end_of(step: &[u64], events: &[Event]) -> usize {
    let own = events
        .iter()
        .rev()
        .filter(|event| step.contains(&event.seq));
    own.filter(|event| !matches!(event.kind, EventKind::CheckpointTaken { .. }))
        .map(|event| event.seq as usize)
        .next()
        .unwrap_or(0)
}

impl SentMessage {
    fn of(message: &Message) -> Self {
        use crate::views::Speaker::{Agent, Paddock, Tool, User};
        let describe = |block: &Block| match block {
            Block::Text { text } => text.clone(),
            Block::ToolCall(call) => format!("{} {:#}", call.name, call.input),
            _ => "[reasoning]".into(),
        };
        let (speaker, text) = match message {
            Message::User { text } => (User, text.clone()),
            Message::Notice { text } => (Paddock, text.clone()),
            Message::Tool { content, .. } => (Tool, content.clone()),
            Message::Assistant { blocks } => (
                Agent,
                blocks
                    .iter()
                    .map(describe)
                    .collect::<Vec<_>>()
                    .join("\n")
                    .trim()
                    .into(),
            ),
        };
        Self { speaker, text }
    }
}
