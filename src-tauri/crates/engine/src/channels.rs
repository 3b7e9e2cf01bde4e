//! The places where people are asked, kept in step with the pending approvals.

use crate::{Check, Engine, Response, lock, next_change};
use async_trait::async_trait;
use paddock_core::Result;
use paddock_core::approval::Approval;
use paddock_core::event::Pause;
use paddock_core::summary::{RunSummary, Status};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;
use tokio_util::sync::{CancellationToken, DropGuard};

const CLOSING_TIME: Duration = Duration::from_secs(3);

/// A place where people can be asked. The first answer from any channel wins.
#[async_trait]
pub trait ApprovalChannel: Send + Sync {
    /// Recorded with each answer.
    fn name(&self) -> &str;

    /// Shows the question until it is answered here or `withdrawn` fires, which it does once there is any answer.
    async fn ask(
        &self,
        approval: &Approval,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response>;

    /// Says that a run has finished, failed or paused.
    async fn tell(&self, _run: &RunSummary) {}

    /// Passes on a warning from a run that goes on.
    async fn warn(&self, _run: &RunSummary, _text: &str) {}

    async fn check(&self) -> Option<Check> {
        None
    }
}

impl Engine {
    /// From now on, puts every pending question to this channel too.
    pub fn add_channel(self: &Arc<Self>, channel: Arc<dyn ApprovalChannel>) {
        lock(&self.channels).push(channel.clone());
        let mut updates = self.subscribe();
        let closing = self.closing.clone();
        let mut desk = ChannelDispatcher {
            engine: self.clone(),
            channel,
            asked: HashMap::new(),
            going: HashMap::new(),
        };
        tokio::spawn(closing.run_until_cancelled_owned(async move {
            loop {
                if let Err(problem) = desk.catch_up().await {
                    tracing::warn!(%problem, "cannot list the pending approvals");
                }
                next_change(&mut updates).await;
            }
        }));
    }

    /// Gives the channels a moment to take their questions down. The approvals themselves stay pending.
    pub async fn close_channels(&self) {
        self.closing.cancel();
        self.questions.close();
        let _ = tokio::time::timeout(CLOSING_TIME, self.questions.wait()).await;
    }
}

struct ChannelDispatcher {
    engine: Arc<Engine>,
    channel: Arc<dyn ApprovalChannel>,
    /// Dropping a guard withdraws its question.
    asked: HashMap<String, DropGuard>,
    /// How many warnings each run had at the last look.
    going: HashMap<String, usize>,
}

impl ChannelDispatcher {
    async fn catch_up(&mut self) -> Result<()> {
        let pending = self.engine.approvals().await?;
        self.asked
            .retain(|id, _| pending.iter().any(|approval| approval.id == *id));
        for approval in pending {
            if !self.asked.contains_key(&approval.id) {
                let run = self.engine.run(&approval.run).await?;
                self.put(approval, run);
            }
        }

        let unfinished = self.engine.store.unfinished_runs().await?.into_iter();
        let going: Vec<_> = unfinished
            .filter(|run| run.status != Status::Paused)
            .collect();
        for run in &going {
            for text in run
                .warnings
                .iter()
                .skip(self.going.get(&run.id).copied().unwrap_or(usize::MAX))
            {
                let channel = self.channel.clone();
                let run = run.clone();
                let text = text.clone();
                tokio::spawn(async move { channel.warn(&run, &text).await });
            }
        }
        let going = going
            .into_iter()
            .map(|run| (run.id, run.warnings.len()))
            .collect();
        for id in std::mem::replace(&mut self.going, going)
            .into_keys()
            .filter(|id| !self.going.contains_key(id))
        {
            // It may have been deleted.
            let (Ok(run), channel) = (self.engine.run(&id).await, self.channel.clone()) else {
                continue;
            };
            if run.status != Status::Stopped
                && run
                    .ending
                    .as_ref()
                    .is_some_and(|ending| *ending != Pause::Answered.into())
            {
                tokio::spawn(async move { channel.tell(&run).await });
            }
        }
        Ok(())
    }

    fn put(&mut self, approval: Approval, run: RunSummary) {
        let engine = self.engine.clone();
        let channel = self.channel.clone();
        let withdrawn = CancellationToken::new();
        self.asked
            .insert(approval.id.clone(), withdrawn.clone().drop_guard());
        self.engine.questions.spawn(async move {
            if let Some(response) = channel.ask(&approval, &run, withdrawn).await
                && let Err(problem) = engine.answer(&approval.id, response, channel.name()).await
            {
                tracing::warn!(%problem, via = channel.name(), "an answer was not taken");
            }
        });
    }
}
