//! The agent loop. `Err(Ending)` is how any step ends the invocation early.

mod aide;
mod checkpoint;
mod compaction;
mod model_call;
mod objections;
mod tool_call;
mod truncation;

pub use aide::Aide;
pub use checkpoint::{Snapshots, StepEffects};
pub use compaction::transcript;

use crate::approval::{Inbox, Queued};
use crate::event::{Ending, EventKind, Pause};
use crate::hooks::{
    AdvicePoint, AfterInvocation, AgentInitialized, BeforeInvocation, BeforePrompt, MessageAdded,
    Objection,
};
use crate::journal::Journal;
use crate::message::Message;
use crate::model::Model;
use crate::network::ConnectRequest;
use crate::settings::{Guards, Settings};
use crate::{Code, Problem, lock};
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

/// Everything that one invocation works with.
pub struct Agent {
    pub model: Arc<dyn Model>,
    pub settings: Arc<dyn Settings>,
    /// As the settings were when they were last followed.
    pub guards: std::sync::Mutex<Arc<Guards>>,
    /// Connections that the sandbox asks for. They are judged while a tool runs.
    pub connections: Mutex<mpsc::UnboundedReceiver<ConnectRequest>>,
    pub inbox: Arc<dyn Inbox>,
    /// Used only if the run has none yet.
    pub system_prompt: String,
    pub snapshots: Arc<dyn Snapshots>,
    pub max_output_tokens: u64,
    /// In tokens. `None` if it is not known, in which case the server's refusal sets off a compaction.
    pub context_window: Option<u64>,
    pub stop: CancellationToken,
}

impl Agent {
    /// Works until the model has no more to do, or something ends the invocation. The caller passes
    /// the ending to [`Journal::end`] once it has put the sandbox away.
    pub async fn invoke(self, journal: &mut Journal) -> Ending {
        let ending = self.work(journal).await.err().unwrap_or(Ending::Done);
        let mut event = AfterInvocation {
            run: journal.state(),
            ending: &ending,
        };
        let objections = self
            .guards()
            .registry
            .fire(&mut event)
            .await
            .record(journal);
        if !objections.is_empty() {
            tracing::warn!("a hook objected after the invocation had ended");
        }
        journal
            .commit()
            .await
            .map_or_else(Ending::from, |()| ending)
    }

    pub(crate) fn guards(&self) -> Arc<Guards> {
        lock(&self.guards).clone()
    }

    /// Takes over what the user has changed. Everything that judges a step does this first.
    pub(crate) async fn follow_settings(
        &self,
        journal: &mut Journal,
    ) -> Result<Arc<Guards>, Ending> {
        let now = self.unless_stopped(self.settings.guards()).await??;
        let before = self.guards();
        if !Arc::ptr_eq(&now, &before) {
            journal.hide(&now.keys);
            for plugin in &now.registry.plugins {
                if !before
                    .registry
                    .plugins
                    .iter()
                    .any(|started| Arc::ptr_eq(started, plugin))
                {
                    self.unless_stopped(plugin.init(journal.state())).await??;
                }
            }
            *lock(&self.guards) = now.clone();
        }
        Ok(now)
    }

    async fn work(&self, journal: &mut Journal) -> Result<(), Ending> {
        // A fork begins with messages that its hooks have not seen.
        let is_fresh_fork =
            journal.state().system_prompt.is_none() && !journal.state().messages.is_empty();
        self.initialise(journal).await?;
        let queued = self.inbox.messages().await?;
        let prompt = queued
            .iter()
            .map(|queued| queued.text.clone())
            .reduce(|a, b| a + "\n\n" + &b);
        journal.record(EventKind::BeforeInvocation {
            prompt: prompt.clone(),
        });
        let mut event = BeforeInvocation {
            run: journal.state(),
            prompt: prompt.as_deref(),
        };
        let answers = self
            .unless_stopped(self.guards().registry.fire(&mut event))
            .await?;
        if let Some(objection) = answers.record(journal).pop() {
            return Err(refuse_prompts(journal, &queued, objection));
        }
        if journal.state().objected || is_fresh_fork {
            self.unless_stopped(self.hear_objections_again(journal, prompt.is_some()))
                .await??;
        }

        let mut steps = 0;
        while self.catch_up(journal).await? {
            if steps >= self.guards().max_steps {
                return Err(Pause::StepLimit { steps }.into());
            }
            self.call_model(journal).await?;
            steps += 1;
        }
        let never_asked = journal
            .state()
            .messages
            .is_empty()
            .then(|| "The agent never got its task.".to_owned());
        match journal.state().refused_prompt.clone().or(never_asked) {
            Some(why) => Err(Problem::new(Code::Hook, why)
                .remedy("Send the run another message.")
                .into()),
            None => Ok(()),
        }
    }

    async fn initialise(&self, journal: &mut Journal) -> Result<(), Ending> {
        let guards = self.guards();
        journal.hide(&guards.keys);
        for plugin in &guards.registry.plugins {
            self.unless_stopped(plugin.init(journal.state())).await??;
        }
        let tools: Vec<_> = guards.all_tools().iter().map(|tool| tool.spec()).collect();
        let run = journal.state();
        if run.system_prompt.is_none() {
            let system_prompt = self.system_prompt.clone() + &self.instructions(journal).await;
            let plugins = guards
                .registry
                .plugins
                .iter()
                .map(|plugin| plugin.name().into())
                .collect();
            journal.record(EventKind::AgentInitialized {
                system_prompt,
                tools,
                plugins,
            });
            return guards
                .registry
                .fire(&mut AgentInitialized {
                    run: journal.state(),
                })
                .await
                .require(journal);
        }
        if run.objected && run.summary.steps == 0 {
            guards
                .registry
                .fire(&mut AgentInitialized { run })
                .await
                .require_again()?;
        }
        if tools
            .iter()
            .any(|tool| run.tools.iter().all(|offered| offered.name != tool.name))
        {
            journal.warn("Tools that were added since this run began are not offered in it. Fork it to use them.".into());
        }
        Ok(())
    }

    /// Settles the open calls and takes in new messages. Returns whether the model has anything to answer.
    async fn catch_up(&self, journal: &mut Journal) -> Result<bool, Ending> {
        while let Some(call) = journal.state().open_calls.front().cloned() {
            if journal.state().denied_by_person {
                journal.close_open_calls("The user denied an earlier call of this reply");
            } else {
                self.call_tool(journal, &call).await?;
            }
        }
        if self.stop.is_cancelled() {
            return Err(Ending::Stopped);
        }
        let guards = self.follow_settings(journal).await?;
        self.add_notices(journal).await?;
        for queued in self.inbox.messages().await? {
            let mut event = BeforePrompt {
                run: journal.state(),
                text: queued.text.clone(),
            };
            let answers = self
                .unless_stopped(guards.registry.fire(&mut event))
                .await?;
            let text = event.text;
            match answers.record(journal).pop() {
                None => {
                    self.add_message(journal, Message::User { text }, Some(queued.id))
                        .await?
                }
                // Work that is under way goes on without the message.
                Some(objection @ Objection::Cancel(_)) if journal.state().awaits_reply() => {
                    drop(refuse_prompts(journal, &[queued], objection))
                }
                Some(objection) => return Err(refuse_prompts(journal, &[queued], objection)),
            }
        }
        if journal.state().fresh_answer {
            self.seek_advice(journal, AdvicePoint::Answer).await?;
            self.add_notices(journal).await?;
        }
        Ok(journal.state().awaits_reply())
    }

    async fn add_notices(&self, journal: &mut Journal) -> Result<(), Ending> {
        while let Some(text) = journal.state().notices.front().cloned() {
            journal.record(EventKind::MessageAdded {
                message: Message::Notice { text },
                queued: None,
            });
            // A hook that answers every message with guidance would otherwise never let the model speak.
            let waiting = journal.state().notices.len();
            self.announce_last_message(journal).await?;
            if journal.state().notices.len() > waiting {
                break;
            }
        }
        Ok(())
    }

    async fn add_message(
        &self,
        journal: &mut Journal,
        message: Message,
        queued: Option<i64>,
    ) -> Result<(), Ending> {
        journal.record(EventKind::MessageAdded { message, queued });
        self.announce_last_message(journal).await
    }

    async fn announce_last_message(&self, journal: &mut Journal) -> Result<(), Ending> {
        let run = journal.state();
        match run.messages.last() {
            Some(message) => self
                .guards()
                .registry
                .fire(&mut MessageAdded { run, message })
                .await
                .require(journal),
            None => Ok(()),
        }
    }

    /// Gives up on `work` as soon as the run is stopped.
    pub(crate) async fn unless_stopped<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> Result<T, Ending> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(Ending::Stopped),
            result = work => Ok(result),
        }
    }
}

/// Takes the messages out of the inbox, where they would be refused again at every later invocation.
/// After a hook that only failed they stay, for when it has been mended.
fn refuse_prompts(journal: &mut Journal, prompts: &[Queued], objection: Objection) -> Ending {
    if matches!(objection, Objection::Broken(_)) {
        return objection.into();
    }
    let ending = objection.into();
    if let Ending::Failed { problem } = &ending {
        prompts.iter().for_each(|prompt| {
            journal.record(EventKind::PromptRefused {
                queued: prompt.id,
                reason: problem.message.clone(),
            })
        });
    }
    ending
}
