//! The beginning and the end of an invocation.

use super::Supervisor;
use crate::{
    event::{Ending, EventKind},
    hooks::{
        AfterInvocation, AfterModelCall, AgentInitialized, BeforeInvocation, SideModel, guarded,
    },
    message::Message,
    model::{Reply, StopReason},
};

impl Supervisor {
    /// `system_prompt` is used only if the run has none yet.
    pub async fn begin(
        &self,
        system_prompt: &str,
        model: Option<&dyn SideModel>,
    ) -> Result<(), Ending> {
        let journal = self.journal();
        self.run.follow_settings().await?;
        let is_new = journal.conversation().system_prompt.is_none();
        // A fork begins with messages that its hooks have not seen.
        let is_new_fork = is_new && !journal.conversation().messages.is_empty();
        if is_new {
            self.initialise(system_prompt, model).await?;
        } else {
            self.resume().await?;
        }

        let queued = self.run.inbox.messages().await?;
        let texts: Vec<_> = queued.iter().map(|queued| queued.text.as_str()).collect();
        let prompt = (!texts.is_empty()).then(|| texts.join("\n\n"));
        journal.record(EventKind::BeforeInvocation {
            prompt: prompt.clone(),
        });
        let guards = self.run.guards();
        let mut event = BeforeInvocation {
            run: &journal.state(),
            prompt: prompt.as_deref(),
        };
        let answers = self
            .run
            .unless_stopped(guards.registry.fire(&mut event))
            .await?;
        if let Some(objection) = answers.record(journal).pop() {
            return Err(self.refuse_prompts(&queued, objection));
        }
        if journal.state().objected || is_new_fork {
            let hearing = self.hear_objections_again(prompt.is_some());
            self.run.unless_stopped(hearing).await??;
        }
        self.judge_changes().await
    }

    /// The caller passes what this returns to [`crate::journal::Journal::end`], once it has put the
    /// sandbox away.
    pub async fn finish(&self, ending: Ending) -> Ending {
        let journal = self.journal();
        let mut event = AfterInvocation {
            run: &journal.state(),
            ending: &ending,
        };
        let answers = self.run.guards().registry.fire(&mut event).await;
        if !answers.record(journal).is_empty() {
            tracing::warn!("a hook objected after the invocation had ended");
        }
        match journal.commit().await {
            Ok(()) => ending,
            Err(problem) => problem.into(),
        }
    }

    async fn initialise(
        &self,
        system_prompt: &str,
        model: Option<&dyn SideModel>,
    ) -> Result<(), Ending> {
        let journal = self.journal();
        let guards = self.run.guards();
        let context = self.run.plugin_context(&guards, model);
        let mut system_prompt = system_prompt.to_owned();
        let mut plugins = Vec::new();
        for plugin in guards.registry.plugins() {
            let instructions = plugin.instructions(&context);
            system_prompt += &guarded(plugin.as_ref(), &context.waits, instructions).await?;
            plugins.push(plugin.name().into());
        }
        let tools: Vec<_> = guards
            .offered_tools()
            .iter()
            .map(|tool| tool.spec().clone())
            .collect();
        journal.record(EventKind::AgentInitialized {
            system_prompt,
            tools: tools.clone(),
            plugins,
        });
        let mut event = AgentInitialized {
            run: &journal.state(),
            tools: &tools,
        };
        guards.registry.fire(&mut event).await.require(journal)
    }

    async fn resume(&self) -> Result<(), Ending> {
        let guards = self.run.guards();
        let state = self.journal().state();
        let tools = self.journal().conversation().tools.clone();
        if state.objected && state.summary.steps == 0 {
            let mut event = AgentInitialized {
                run: &state,
                tools: &tools,
            };
            guards.registry.fire(&mut event).await.require_again()?;
        }
        let is_known = |name: &str| tools.iter().any(|tool| tool.name == name);
        if !guards
            .offered_tools()
            .iter()
            .all(|tool| is_known(&tool.spec().name))
        {
            let warning = "Tools that were added since this run began are not offered in it. \
                           Fork it to use them.";
            self.journal().warn(warning.into());
        }
        Ok(())
    }

    /// What a hook has refused stays refused, for as long as the hook would refuse it. Hooks hear
    /// of a message only once it is in the conversation, so the last turn is put to them again.
    async fn hear_objections_again(&self, has_new_prompt: bool) -> Result<(), Ending> {
        let conversation = self.journal().conversation();
        let turn = conversation.last_turn();
        for message in turn.iter().filter(|message| !message.is_reply()) {
            self.announce(message).await.require_again()?;
        }
        let is_spent = conversation.awaits_reply() && self.journal().state().open_calls.is_empty();
        let verdict = match turn.first() {
            Some(reply) if !is_spent => self.judge_reply_again(reply).await,
            _ => Ok(()),
        };
        // A new message moves on from the reply, of which nothing more is done.
        if verdict.is_err() && has_new_prompt {
            self.journal().close_open_calls("A hook refused this reply");
            return Ok(());
        }
        verdict
    }

    async fn judge_reply_again(&self, message: &Message) -> Result<(), Ending> {
        let Message::Assistant { blocks } = message else {
            return Ok(());
        };
        let reply = Reply {
            blocks: blocks.clone(),
            stop: StopReason::Finished,
            surcharge_percent: 0,
            usage: None,
        };
        let mut event = AfterModelCall {
            run: &self.journal().state(),
            side_request: None,
            reply: Some(&reply),
            usage: None,
        };
        self.run
            .guards()
            .registry
            .fire(&mut event)
            .await
            .require_again()?;
        self.announce(message).await.require_again()
    }
}
