//! A new run that starts from a step of another.

use super::{Invocation, Runs, check_prompt, start::NewRun};
use crate::{
    background::blocking,
    config::{Config, filled},
    workspace::checkpoints_in,
};
use paddock_core::{
    Money,
    conversation::Conversation,
    event::{Event, EventKind, Setup},
    message::{Message, tool_calls},
    prelude::*,
    summary::RunSummary,
};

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

impl Runs {
    /// Starts a run with the conversation and the files as they were after a step.
    pub async fn fork(self: &Arc<Self>, run: &str, step: usize, fork: Fork) -> Result<Invocation> {
        let source = self.log.run(run).await?;
        super::check_driven_by_paddock(&source.setup)?;
        let source_copy = self.workspaces.working_copy(&source);
        let events = self.log.events(run, 0).await?;
        let step = self.views.events_of_step(run, step).await?;
        let (earlier, later) = events.split_at(end_of(&step, &events));
        let conversation = Conversation::fold(earlier);
        let typed = filled(fork.prompt.as_ref());
        let prompt = typed.as_deref().map(check_prompt).transpose()?;

        let has_work = match conversation.messages.last() {
            Some(Message::Assistant { blocks }) => tool_calls(blocks).next().is_some(),
            last => last.is_some(),
        };
        let refusal = |why| Problem::new(Code::Usage, why);
        let has = |events: &[Event], kind| events.iter().any(|event| event.kind == kind);
        if prompt.is_none() && !has_work {
            return Err(refusal("The agent has nothing to answer at this step.")
                .remedy("Say what it should do."));
        }
        if !has(earlier, EventKind::SandboxStarting) {
            return Err(refusal("This step was taken over from another run.")
                .remedy("Fork that run instead."));
        }
        if !source_copy.exists() || has(later, EventKind::ChangesDiscarded) {
            return Err(refusal(
                "The run has no working copy for this step, so it cannot be forked.",
            ));
        }

        let left_out = checkpoints_in(later);
        let mut unjudged = self.workspaces.unjudged_steps(&source).await?;
        unjudged.retain(|step| !left_out.contains(&step.checkpoint));
        if !self.workspaces.would_keep(&source, &unjudged).await? {
            return Err(refusal(
                "The files at this step hold changes that have not been approved.",
            )
            .remedy("Resume the run to keep them or take them back, or fork an earlier step."));
        }
        let config = self.log.config()?;
        let mut setup = self.set_up_fork(source, fork, &config).await?;
        if let Some(prompt) = &prompt {
            setup.task.clone_from(prompt);
        }
        let (journal, dependencies) = self.open_run(setup, &config).await?;
        let (copy, turn) = self
            .workspaces
            .copy_among_relatives(&journal.summary())
            .await?;
        let policy = dependencies.settings.policy.clone();

        blocking(move || copy.fork_from(&source_copy, &left_out, &policy.forbids())).await?;
        drop(turn);
        for mut message in conversation.messages {
            // Its signatures are bound to the other run's model and system prompt.
            message.drop_reasoning();
            journal.record(EventKind::MessageAdded {
                message,
                queued: None,
            });
        }
        journal.close_open_calls("The run was forked before this call");
        if let Some(prompt) = prompt {
            let run = journal.summary().id;
            self.log.store.leave_message(&run, &prompt, &[]).await?;
        }
        self.drive(journal, dependencies).await
    }

    async fn set_up_fork(&self, source: RunSummary, fork: Fork, config: &Config) -> Result<Setup> {
        let old = source.setup;
        // The tour's model is in no configuration.
        let own_model = (!old.tour).then_some(old.model.as_str());
        let (name, model) =
            config.model_for(old.agent.as_deref(), fork.model.as_deref().or(own_model))?;
        let new = NewRun {
            workspace: old.workspace.clone(),
            policies: if fork.policies.is_empty() {
                old.policies
            } else {
                fork.policies
            },
            ..NewRun::default()
        };
        Ok(Setup {
            model: name.into(),
            model_id: model.model.clone(),
            policies: self.set_up(config, new).await?.policies,
            budget_usd: fork.budget.unwrap_or(source.budget_usd),
            tour: false,
            forked_from: Some(source.id),
            ..old
        })
    }
}

/// How many events lead up to a step's end. Its checkpoint is logged later, and does not count.
fn end_of(step: &[u64], events: &[Event]) -> usize {
    let is_own = |event: &&Event| {
        step.contains(&event.seq) && !matches!(event.kind, EventKind::CheckpointTaken { .. })
    };
    events
        .iter()
        .rfind(is_own)
        .map_or(0, |event| event.seq as usize)
}
