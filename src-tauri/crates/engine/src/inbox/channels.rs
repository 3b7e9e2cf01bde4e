//! The places where people are asked, kept in step with the pending approvals.

use super::{Inbox, answers::Response};
use crate::{health::Check, log::next_change};
use futures::future::join_all;
use paddock_core::{
    approval::Approval,
    event::{Ending, Pause},
    prelude::*,
    summary::{RunSummary, Status},
};
use std::{collections::HashMap, sync::Mutex};
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

const CLOSING_TIME: Duration = Duration::from_secs(3);

/// A place where people can be asked. The first answer from any channel wins.
#[async_trait]
pub trait ApprovalChannel: Send + Sync {
    /// Recorded with each answer.
    fn name(&self) -> &str;

    /// Shows the question until it is answered here or `withdrawn` fires, as any answer makes it.
    async fn ask(
        &self,
        approval: &Approval,
        run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response>;

    /// Says that a run has finished, failed or paused.
    async fn tell(&self, _run: &RunSummary) {}

    /// From a run that goes on.
    async fn warn(&self, _run: &RunSummary, _text: &str) {}

    async fn check(&self) -> Option<Check> {
        None
    }
}

#[derive(Default)]
pub(crate) struct Channels {
    all: Mutex<Vec<Arc<dyn ApprovalChannel>>>,
    /// The questions that they are showing, and the signal to take them down.
    questions: TaskTracker,
    closing: CancellationToken,
}

impl Inbox {
    pub(crate) async fn check_channels(&self) -> Vec<Check> {
        let channels = lock(&self.channels.all).clone();
        let mut checks = Vec::new();
        for channel in channels {
            checks.extend(channel.check().await);
        }
        checks
    }

    /// From now on, puts every pending question to this channel too.
    pub fn add_channel(self: &Arc<Self>, channel: Arc<dyn ApprovalChannel>) {
        lock(&self.channels.all).push(channel.clone());
        let mut updates = self.log.subscribe();
        let closing = self.channels.closing.clone();
        let mut dispatcher = ChannelDispatcher {
            inbox: self.clone(),
            channel,
            asked: HashMap::new(),
            going: HashMap::new(),
        };
        tokio::spawn(closing.run_until_cancelled_owned(async move {
            loop {
                if let Err(problem) = dispatcher.catch_up().await {
                    tracing::warn!(%problem, "cannot list the pending approvals");
                }
                next_change(&mut updates).await;
            }
        }));
    }

    /// Gives the channels a moment to take their questions down. The approvals stay pending.
    pub async fn close_channels(&self) {
        self.channels.closing.cancel();
        self.channels.questions.close();
        let _ = tokio::time::timeout(CLOSING_TIME, self.channels.questions.wait()).await;
    }
}

struct ChannelDispatcher {
    inbox: Arc<Inbox>,
    channel: Arc<dyn ApprovalChannel>,
    /// Dropping a guard withdraws its question.
    asked: HashMap<String, DropGuard>,
    /// How many warnings each run had at the last look.
    going: HashMap<String, usize>,
}

impl ChannelDispatcher {
    async fn catch_up(&mut self) -> Result<()> {
        let pending = self.inbox.approvals().await?;
        self.asked
            .retain(|id, _| pending.iter().any(|approval| approval.id == *id));
        for approval in pending {
            if !self.asked.contains_key(&approval.id) {
                let run = self.inbox.log.run(&approval.run).await?;
                self.put(approval, run);
            }
        }

        self.pass_on_news().await
    }

    /// Tells of new warnings, and of the runs that have come to rest since the last look.
    async fn pass_on_news(&mut self) -> Result<()> {
        let mut going = self.inbox.log.store.unfinished_runs().await?;
        going.retain(|run| run.status != Status::Paused);
        let mut earlier = std::mem::take(&mut self.going);
        for run in going {
            let told = earlier.remove(&run.id).unwrap_or(run.warnings.len());
            self.going.insert(run.id.clone(), run.warnings.len());
            let channel = self.channel.clone();
            if run.warnings.len() > told {
                tokio::spawn(async move {
                    let new = run.warnings.iter().skip(told);
                    join_all(new.map(|text| channel.warn(&run, text))).await
                });
            }
        }
        for id in earlier.keys() {
            // It may have been deleted.
            let Ok(run) = self.inbox.log.run(id).await else {
                continue;
            };
            if let Some(ending) = &run.ending
                && *ending != Ending::Stopped
                && *ending != Ending::from(Pause::Answered)
            {
                let channel = self.channel.clone();
                tokio::spawn(async move { channel.tell(&run).await });
            }
        }
        Ok(())
    }

    fn put(&mut self, approval: Approval, run: RunSummary) {
        let inbox = self.inbox.clone();
        let channel = self.channel.clone();
        let withdrawn = CancellationToken::new();
        self.asked
            .insert(approval.id.clone(), withdrawn.clone().drop_guard());
        self.inbox.channels.questions.spawn(async move {
            if let Some(response) = channel.ask(&approval, &run, withdrawn).await
                && let Err(problem) = inbox.answer(&approval.id, response, channel.name()).await
            {
                tracing::warn!(%problem, via = channel.name(), "an answer was not taken");
            }
        });
    }
}
