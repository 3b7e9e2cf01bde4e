//! Getting answers to the run's owner.

use crate::driver::INBOX_POLL_TIME;
use crate::live::OwnedRun;
use crate::ownership::Ownership;
use crate::{Engine, Front, GrantDraft, Resume, Update};
use async_trait::async_trait;
use paddock_core::approval::{Answer, Approval, Decision, Inbox, Queued};
use paddock_core::event::Pause;
use paddock_core::{Code, Problem, Result, Timestamp};
use paddock_store::SavedGrant;
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use ts_rs::TS;

/// What a person says to a question.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct Response {
    pub decision: Decision,
    pub reason: Option<String>,
    /// With an approval: the arguments to run instead.
    #[ts(optional)]
    pub input: Option<Value>,
    /// With an approval: a rule that answers such questions from now on.
    #[ts(optional)]
    pub grant: Option<GrantDraft>,
    /// Who they are, unless they are this computer's user.
    #[serde(skip)]
    pub by: Option<String>,
}

impl From<Decision> for Response {
    fn from(decision: Decision) -> Self {
        Self {
            decision,
            reason: None,
            input: None,
            grant: None,
            by: None,
        }
    }
}

impl Engine {
    pub async fn approvals(&self) -> Result<Vec<Approval>> {
        self.store.pending_approvals().await
    }

    /// From now on a question pauses its run in this process, and waits for an answer from another.
    pub fn leave_unattended(&self) {
        self.unattended.store(true, Ordering::Relaxed);
    }

    pub async fn answer(self: &Arc<Self>, id: &str, response: Response, via: &str) -> Result<()> {
        let approval = self.store.pending_approval(id).await?;
        if let Some(timeout) = timeout_of(&approval) {
            self.deliver(&approval, &timeout, None).await?;
            return Err(Problem::new(
                Code::Settled,
                "This request has timed out, and was denied.",
            ));
        }
        let Response {
            decision,
            reason,
            input,
            grant,
            by,
        } = response;
        if (decision == Decision::Deny && (input.is_some() || grant.is_some()))
            || (input.is_some() && grant.is_some())
        {
            return Err(Problem::new(
                Code::Usage,
                "An edit or a grant goes with an approval, and only one of them.",
            ));
        }
        if input.is_some() && approval.tool == paddock_core::network::NETWORK_CONNECT {
            return Err(Problem::new(
                Code::Usage,
                "A connection can be approved or denied, but not edited.",
            ));
        }
        if input.is_some() || grant.is_some() {
            self.check_answerable(&approval, input.as_ref()).await?;
        }
        let by = by.unwrap_or_else(local_user);
        let grant = match grant {
            Some(draft) => Some(self.grant_from(&approval, draft, &by).await?),
            None => None,
        };
        let reason = reason
            .map(|reason| reason.trim().to_owned())
            .filter(|reason| !reason.is_empty());
        let answer = Answer {
            decision,
            reason,
            by,
            via: via.into(),
            input,
            grant: grant.as_ref().map(|grant| grant.id.clone()),
        };
        self.deliver(&approval, &answer, grant.as_ref()).await?;
        match grant {
            Some(grant) => self.answer_what_is_covered(&grant).await,
            None => Ok(()),
        }
    }

    pub(crate) async fn deliver(
        self: &Arc<Self>,
        approval: &Approval,
        answer: &Answer,
        grant: Option<&SavedGrant>,
    ) -> Result<()> {
        let Approval { id, run, .. } = approval;
        self.store.leave_answer(id, answer, grant).await?;
        tracing::info!(run, id, decision = ?answer.decision, via = answer.via, "approval answered");
        self.publish(Update::Changed { run: run.clone() });
        if let Some(owned) = self.owned_run(run) {
            owned.answered.notify_one();
            return Ok(());
        }
        let Some(mut ownership) = self.claim(run).await? else {
            return Ok(());
        };
        // Recorded first, so that the run can still be resumed by hand if it cannot be now.
        if !ownership.rest_with_answer(id, answer).await? {
            return Ok(());
        }
        drop(ownership);
        // Nobody asked for a run to start spending again just because time has passed.
        if self.front == Front::Window && answer.by != Answer::AUTOMATIC {
            self.resume(run, Resume::default()).await?;
        }
        Ok(())
    }

    /// Denies the questions whose time is up. A run that has an owner sees to its own.
    pub(crate) async fn expire_approvals(self: &Arc<Self>) -> Result<()> {
        for approval in self.approvals().await? {
            if let Some(timeout) = timeout_of(&approval) {
                unless_settled(self.deliver(&approval, &timeout, None).await)?;
            }
        }
        Ok(())
    }
}

impl Ownership {
    /// Pauses a run that was waiting with no process. Returns whether it has yet to take this answer.
    pub async fn rest_with_answer(&mut self, id: &str, answer: &Answer) -> Result<bool> {
        let summary = &self.journal.state().summary;
        if summary.approval.as_deref() != Some(id) {
            return Ok(false);
        }
        let ending = if answer.via == Answer::VIA_TIMEOUT {
            Pause::TimedOut
        } else {
            Pause::Answered
        }
        .into();
        if summary.ending.as_ref() != Some(&ending) {
            self.journal.end(ending).await?;
        }
        Ok(true)
    }
}

/// Losing the race to answer is no failure.
pub(crate) fn unless_settled(result: Result<()>) -> Result<()> {
    result.or_else(|problem| {
        if problem.code == Code::Settled {
            Ok(())
        } else {
            Err(problem)
        }
    })
}

fn timeout_of(approval: &Approval) -> Option<Answer> {
    approval
        .expires_at
        .filter(|deadline| *deadline <= Timestamp::now())
        .map(|_| Answer {
            decision: Decision::Deny,
            reason: Some("nobody answered in time".into()),
            by: Answer::AUTOMATIC.into(),
            via: Answer::VIA_TIMEOUT.into(),
            input: None,
            grant: None,
        })
}

pub(crate) fn local_user() -> String {
    ["USER", "USERNAME", "LOGNAME"]
        .iter()
        .find_map(|name| std::env::var(name).ok())
        .unwrap_or_else(|| "the user".into())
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

    async fn answer(&self, approval: &Approval) -> Result<Option<Answer>> {
        if let Some(timeout) = timeout_of(approval) {
            unless_settled(
                self.engine
                    .store
                    .leave_answer(&approval.id, &timeout, None)
                    .await,
            )?;
        }
        self.engine.store.answer(&approval.id).await
    }

    async fn wait(&self) -> Result<(), Pause> {
        if self.engine.unattended.load(Ordering::Relaxed) {
            return Err(Pause::Unanswered);
        }
        let _ = tokio::time::timeout(INBOX_POLL_TIME, self.owned.answered.notified()).await;
        Ok(())
    }
}
