//! Getting questions to people, and their answers to the run's owner.

use crate::driver::INBOX_POLL_TIME;
use crate::live::OwnedRun;
use crate::{Check, Engine, Front, Resume, Update, lock};
use async_trait::async_trait;
use paddock_core::Result;
use paddock_core::approval::{Answer, Approval, Decision, Inbox, Queued};
use paddock_core::event::Pause;
use paddock_core::summary::{RunSummary, Status};
use serde::Deserialize;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use tokio_util::sync::{CancellationToken, DropGuard};
use ts_rs::TS;

/// What a person says to a question.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct Response {
    pub decision: Decision,
    pub reason: Option<String>,
    /// Who they are, unless they are this computer's user.
    #[serde(skip)]
    pub by: Option<String>,
}

impl From<Decision> for Response {
    fn from(decision: Decision) -> Self {
        Self { decision, reason: None, by: None }
    }
}

/// A place where people can be asked. The first answer from any channel wins.
#[async_trait]
pub trait ApprovalChannel: Send + Sync {
    /// Recorded with each answer.
    fn name(&self) -> &str;

    /// Shows the question until it is answered here or `withdrawn` fires.
    async fn ask(&self, approval: &Approval, run: &RunSummary, withdrawn: CancellationToken) -> Option<Response>;

    /// Says that a run has finished, failed or paused.
    async fn tell(&self, _run: &RunSummary) {}

    async fn check(&self) -> Option<Check> {
        None
    }
}

impl Engine {
    pub async fn approvals(&self) -> Result<Vec<Approval>> {
        self.store.pending_approvals().await
    }

    pub async fn answer(self: &Arc<Self>, id: &str, response: Response, via: &str) -> Result<()> {
        let run = self.store.pending_approval(id).await?.run;
        let reason = response.reason.map(|reason| reason.trim().to_owned()).filter(|reason| !reason.is_empty());
        let answer =
            Answer { decision: response.decision, reason, by: response.by.unwrap_or_else(local_user), via: via.into() };
        self.store.leave_answer(id, &answer).await?;
        tracing::info!(run, id, decision = ?answer.decision, via, "approval answered");
        self.publish(Update::Changed { run: run.clone() });
        if let Some(owned) = self.owned_run(&run) {
            owned.answered.notify_one();
            return Ok(());
        }
        let Some(mut ownership) = self.claim(&run).await? else { return Ok(()) };
        if ownership.journal.state().summary.approval.as_deref() != Some(id) {
            return Ok(());
        }
        // Recorded first, so that the run can still be resumed by hand if it cannot be now.
        ownership.journal.end(Pause::Answered.into()).await?;
        drop(ownership);
        if self.front == Front::Window { self.resume(&run, Resume::default()).await.map(drop) } else { Ok(()) }
    }

    /// From now on, puts every pending question to this channel too.
    pub fn add_channel(self: &Arc<Self>, channel: Arc<dyn ApprovalChannel>) {
        lock(&self.channels).push(channel.clone());
        let mut updates = self.subscribe();
        let mut desk = Desk { engine: self.clone(), channel, asked: HashMap::new(), going: HashSet::new() };
        tokio::spawn(async move {
            loop {
                if let Err(problem) = desk.catch_up().await {
                    tracing::warn!(%problem, "cannot list the pending approvals");
                }
                while let Ok(Update::Live { .. } | Update::Show { .. }) = updates.recv().await {}
                updates = updates.resubscribe();
            }
        });
    }
}

fn local_user() -> String {
    ["USER", "USERNAME", "LOGNAME"]
        .iter()
        .find_map(|name| std::env::var(name).ok())
        .unwrap_or_else(|| "the user".into())
}

/// Keeps one channel in step with the store.
struct Desk {
    engine: Arc<Engine>,
    channel: Arc<dyn ApprovalChannel>,
    /// Dropping a guard withdraws its question.
    asked: HashMap<String, DropGuard>,
    going: HashSet<String>,
}

impl Desk {
    async fn catch_up(&mut self) -> Result<()> {
        let pending = self.engine.approvals().await?;
        self.asked.retain(|id, _| pending.iter().any(|approval| approval.id == *id));
        for approval in pending {
            if !self.asked.contains_key(&approval.id) {
                let (run, withdrawn) = (self.engine.run(&approval.run).await?, CancellationToken::new());
                self.asked.insert(approval.id.clone(), withdrawn.clone().drop_guard());
                tokio::spawn(put(self.engine.clone(), self.channel.clone(), approval, run, withdrawn));
            }
        }

        let unfinished = self.engine.store.unfinished_runs().await?.into_iter();
        let going = unfinished.filter(|run| run.status != Status::Paused).map(|run| run.id).collect();
        for id in std::mem::replace(&mut self.going, going).into_iter().filter(|id| !self.going.contains(id)) {
            let (run, channel) = (self.engine.run(&id).await?, self.channel.clone());
            if run.status != Status::Stopped
                && run.ending.as_ref().is_some_and(|ending| *ending != Pause::Answered.into())
            {
                tokio::spawn(async move { channel.tell(&run).await });
            }
        }
        Ok(())
    }
}

async fn put(
    engine: Arc<Engine>,
    channel: Arc<dyn ApprovalChannel>,
    approval: Approval,
    run: RunSummary,
    withdrawn: CancellationToken,
) {
    if let Some(response) = channel.ask(&approval, &run, withdrawn).await
        && let Err(problem) = engine.answer(&approval.id, response, channel.name()).await
    {
        tracing::warn!(%problem, via = channel.name(), "an answer was not taken");
    }
}

pub(crate) struct StoreInbox {
    pub engine: Arc<Engine>,
    pub run: String,
    pub owned: Arc<OwnedRun>,
}

#[async_trait]
impl Inbox for StoreInbox {
    async fn messages(&self) -> Result<Vec<Queued>> {
        self.engine.store.messages(&self.run).await
    }

    async fn answer(&self, approval: &Approval) -> Result<Answer> {
        loop {
            if let Some(answer) = self.engine.store.answer(&approval.id).await? {
                return Ok(answer);
            }
            let _ = tokio::time::timeout(INBOX_POLL_TIME, self.owned.answered.notified()).await;
        }
    }
}
