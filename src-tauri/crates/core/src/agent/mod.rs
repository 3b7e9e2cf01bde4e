//! The agent loop. `Err(Ending)` is how any step ends the invocation early.

mod checkpoint;
mod model_call;
mod tool_call;

pub use checkpoint::Snapshots;

use crate::approval::Inbox;
use crate::event::{Body, Ending, Pause};
use crate::hooks::{AfterInvocation, AgentInitialized, BeforeInvocation, MessageAdded, Registry};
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
    /// Model calls in this invocation.
    pub max_steps: u32,
    pub approval_timeout: Option<Duration>,
    pub stop: CancellationToken,
}

impl Agent {
    /// Works until the model has no more to do, or something ends the invocation. The caller passes
    /// the ending to [`Journal::end`] once it has put the sandbox away.
    pub async fn invoke(mut self, journal: &mut Journal) -> Ending {
        self.tools.extend(self.registry.tools());
        let ending = self.work(journal).await.err().unwrap_or(Ending::Done);
        self.finish_checkpoint(journal).await;
        for objection in self.registry.fire(&mut AfterInvocation { run: journal.state(), ending: &ending }).await {
            tracing::warn!(?objection, "a hook objected after the invocation had ended");
        }
        journal.commit().await.map_or_else(Ending::from, |()| ending)
    }

    async fn work(&self, journal: &mut Journal) -> Result<(), Ending> {
        self.initialise(journal).await?;
        let prompt = self.inbox.messages().await?.into_iter().map(|queued| queued.text).reduce(|a, b| a + "\n\n" + &b);
        journal.record(Body::BeforeInvocation { prompt: prompt.clone() });
        self.registry.require(&mut BeforeInvocation { run: journal.state(), prompt: prompt.as_deref() }).await?;

        for _ in 0..self.max_steps {
            if !self.catch_up(journal).await? {
                return Ok(());
            }
            self.call_model(journal).await?;
        }
        if self.catch_up(journal).await? { Err(Pause::StepLimit { steps: self.max_steps }.into()) } else { Ok(()) }
    }

    async fn initialise(&self, journal: &mut Journal) -> Result<(), Ending> {
        for plugin in &self.registry.plugins {
            plugin.init(journal.state()).await?;
        }
        if journal.state().system_prompt.is_some() {
            return Ok(());
        }
        journal.record(Body::AgentInitialized {
            system_prompt: self.system_prompt.clone(),
            tools: self.tools.iter().map(|tool| tool.spec()).collect(),
            plugins: self.registry.plugins.iter().map(|plugin| plugin.name().into()).collect(),
        });
        self.registry.require(&mut AgentInitialized { run: journal.state() }).await
    }

    /// Settles the open calls and takes in new messages. Returns whether the model has anything to answer.
    async fn catch_up(&self, journal: &mut Journal) -> Result<bool, Ending> {
        while let Some(call) = journal.state().open_calls.front().cloned() {
            self.call_tool(journal, &call).await?;
        }
        if self.stop.is_cancelled() {
            return Err(Ending::Stopped);
        }
        while let Some(text) = journal.state().notices.front().cloned() {
            self.add_message(journal, Message::Notice { text }, None).await?;
        }
        for queued in self.inbox.messages().await? {
            self.add_message(journal, Message::User { text: queued.text }, Some(queued.id)).await?;
        }
        Ok(journal.state().awaits_reply())
    }

    async fn add_message(&self, journal: &mut Journal, message: Message, queued: Option<i64>) -> Result<(), Ending> {
        journal.record(Body::MessageAdded { message, queued });
        self.announce_last_message(journal).await
    }

    async fn announce_last_message(&self, journal: &Journal) -> Result<(), Ending> {
        let run = journal.state();
        match run.messages.last() {
            Some(message) => self.registry.require(&mut MessageAdded { run, message }).await,
            None => Ok(()),
        }
    }

    /// Gives up on `work` as soon as the run is stopped.
    pub(crate) async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T, Ending> {
        tokio::select! {
            biased;
            () = self.stop.cancelled() => Err(Ending::Stopped),
            result = work => Ok(result),
        }
    }
}
