//! The agent loop. `Err(Ending)` is how any step ends the invocation early.

mod aide;
mod checkpoint;
mod compaction;
mod model_call;
mod tool_call;

pub use aide::Aide;
pub use checkpoint::Snapshots;
pub use compaction::transcript;

use crate::approval::{Inbox, Queued};
use crate::event::{Body, Ending, Pause};
use crate::hooks::{
    AfterInvocation, AgentInitialized, BeforeInvocation, BeforePrompt, MessageAdded, Moment,
    Objection, Registry,
};
use crate::journal::Journal;
use crate::message::Message;
use crate::model::Model;
use crate::network::ConnectRequest;
use crate::policy::Policy;
use crate::sandbox::Sandbox;
use crate::tool::Tool;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::{Mutex, mpsc};
use tokio_util::sync::CancellationToken;

/// Everything that one invocation works with.
pub struct Agent {
    pub model: Arc<dyn Model>,
    pub tools: Vec<Arc<dyn Tool>>,
    pub registry: Registry,
    pub policy: Arc<dyn Policy>,
    pub principal: Option<String>,
    pub sandbox: Arc<dyn Sandbox>,
    /// Connections that the sandbox asks for. They are judged while a tool runs.
    pub connections: Mutex<mpsc::UnboundedReceiver<ConnectRequest>>,
    pub inbox: Arc<dyn Inbox>,
    /// Used only if the run has none yet.
    pub system_prompt: String,
    pub snapshots: Arc<dyn Snapshots>,
    pub max_output_tokens: u64,
    /// In tokens. `None` if it is not known, in which case the server's refusal sets off a compaction.
    pub context_window: Option<u64>,
    /// Model calls in this invocation.
    pub max_steps: u32,
    pub approval_timeout: Option<Duration>,
    pub stop: CancellationToken,
}

impl Agent {
    /// Works until the model has no more to do, or something ends the invocation. The caller passes
    /// the ending to [`Journal::end`] once it has put the sandbox away.
    pub async fn invoke(mut self, journal: &mut Journal) -> Ending {
        let ending = self.work(journal).await.err().unwrap_or(Ending::Done);
        self.finish_checkpoint(journal).await;
        for objection in self
            .registry
            .fire(&mut AfterInvocation {
                run: journal.state(),
                ending: &ending,
            })
            .await
            .record(journal)
        {
            tracing::warn!(?objection, "a hook objected after the invocation had ended");
        }
        journal
            .commit()
            .await
            .map_or_else(Ending::from, |()| ending)
    }

    async fn work(&mut self, journal: &mut Journal) -> Result<(), Ending> {
        self.initialise(journal).await?;
        let queued = self.inbox.messages().await?;
        let prompt = queued
            .iter()
            .map(|queued| queued.text.clone())
            .reduce(|a, b| a + "\n\n" + &b);
        journal.record(Body::BeforeInvocation {
            prompt: prompt.clone(),
        });
        let answers = self
            .unless_stopped(self.registry.fire(&mut BeforeInvocation {
                run: journal.state(),
                prompt: prompt.as_deref(),
            }))
            .await?;
        if let Some(objection) = answers.record(journal).pop() {
            return Err(refuse_prompts(journal, &queued, objection));
        }

        for _ in 0..self.max_steps {
            if !self.catch_up(journal).await? {
                return Ok(());
            }
            self.call_model(journal).await?;
        }
        if self.catch_up(journal).await? {
            Err(Pause::StepLimit {
                steps: self.max_steps,
            }
            .into())
        } else {
            Ok(())
        }
    }

    async fn initialise(&mut self, journal: &mut Journal) -> Result<(), Ending> {
        for plugin in &self.registry.plugins {
            self.unless_stopped(plugin.init(journal.state())).await??;
        }
        self.tools.extend(self.registry.tools());
        if journal.state().system_prompt.is_some() {
            if self.tools.iter().any(|tool| {
                journal
                    .state()
                    .tools
                    .iter()
                    .all(|offered| offered.name != tool.spec().name)
            }) {
                journal.warn(
                    "Tools that were added since this run began are not offered in it. Fork it to use them.".into(),
                );
            }
            return Ok(());
        }
        let mut system_prompt = self.system_prompt.clone();
        for plugin in &self.registry.plugins {
            system_prompt += &plugin.instructions(self.sandbox.as_ref()).await;
        }
        journal.record(Body::AgentInitialized {
            system_prompt,
            tools: self.tools.iter().map(|tool| tool.spec()).collect(),
            plugins: self
                .registry
                .plugins
                .iter()
                .map(|plugin| plugin.name().into())
                .collect(),
        });
        self.registry
            .fire(&mut AgentInitialized {
                run: journal.state(),
            })
            .await
            .require(journal)
    }

    /// Settles the open calls and takes in new messages. Returns whether the model has anything to answer.
    async fn catch_up(&self, journal: &mut Journal) -> Result<bool, Ending> {
        while let Some(call) = journal.state().open_calls.front().cloned() {
            self.call_tool(journal, &call).await?;
        }
        if self.stop.is_cancelled() {
            return Err(Ending::Stopped);
        }
        self.add_notices(journal).await?;
        for queued in self.inbox.messages().await? {
            let mut event = BeforePrompt {
                run: journal.state(),
                text: queued.text.clone(),
            };
            let answers = self.unless_stopped(self.registry.fire(&mut event)).await?;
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
            self.seek_advice(journal, Moment::Answer).await?;
            self.add_notices(journal).await?;
        }
        Ok(journal.state().awaits_reply())
    }

    async fn add_notices(&self, journal: &mut Journal) -> Result<(), Ending> {
        while let Some(text) = journal.state().notices.front().cloned() {
            journal.record(Body::MessageAdded {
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
        journal.record(Body::MessageAdded { message, queued });
        self.announce_last_message(journal).await
    }

    async fn announce_last_message(&self, journal: &mut Journal) -> Result<(), Ending> {
        let run = journal.state();
        match run.messages.last() {
            Some(message) => self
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
fn refuse_prompts(journal: &mut Journal, prompts: &[Queued], objection: Objection) -> Ending {
    let ending = objection.into();
    if let Ending::Failed { problem } = &ending {
        prompts.iter().for_each(|prompt| {
            journal.record(Body::PromptRefused {
                queued: prompt.id,
                reason: problem.message.clone(),
            })
        });
    }
    ending
}
