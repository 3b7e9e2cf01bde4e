//! What people have left for a run that this process drives.

use super::Runs;
use crate::log::OwnedRun;
use paddock_core::{
    approval::{Answer, AnswerSource, Approval, Decision},
    event::Pause,
    inbox::{Inbox, Queued},
    network::Endpoint,
    prelude::*,
};
use paddock_policy::Offer;
use paddock_store::SavedGrant;
use std::sync::atomic::Ordering;

/// How often the owner looks for what other processes have left for it.
const POLL_TIME: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(super) struct RunInbox {
    pub runs: Arc<Runs>,
    pub run: String,
    pub owned: Arc<OwnedRun>,
}

impl RunInbox {
    /// Passes on another process's request to stop.
    pub async fn watch_for_stop(self) {
        let store = &self.runs.log.store;
        while !store.stop_requested(&self.run).await.unwrap_or(false) {
            tokio::time::sleep(POLL_TIME).await;
        }
        self.owned.stop.cancel();
    }
}

#[async_trait]
impl Inbox for RunInbox {
    async fn messages(&self) -> Result<Vec<Queued>> {
        self.runs.log.store.messages(&self.run).await
    }

    async fn answer(&self, approval: &Approval) -> Result<Option<Answer>> {
        let store = &self.runs.log.store;
        if let Some(timeout) = timeout_of(approval) {
            unless_settled(store.leave_answer(&approval.id, &timeout, None).await)?;
        }
        store.answer(&approval.id).await
    }

    async fn wait(&self) -> Result<(), Pause> {
        if self.runs.unattended.load(Ordering::Relaxed) {
            return Err(Pause::Unanswered);
        }
        let _ = tokio::time::timeout(POLL_TIME, self.owned.answered.notified()).await;
        Ok(())
    }

    async fn extend_grant(&self, grant: &str, endpoint: &Endpoint) -> Result<()> {
        let store = &self.runs.log.store;
        let Offer { title, text, .. } = Offer::for_host(endpoint);
        let saved = SavedGrant {
            id: paddock_core::new_id(),
            title,
            text,
            ..store.grant(grant).await?
        };
        store.save_grant(&saved).await
    }
}

/// Losing the race to answer is no failure.
pub(crate) fn unless_settled(result: Result<()>) -> Result<()> {
    match result {
        Err(problem) if problem.code == Code::Settled => Ok(()),
        result => result,
    }
}

/// The denial of a question whose time is up.
pub(crate) fn timeout_of(approval: &Approval) -> Option<Answer> {
    if approval.expires_at? > Timestamp::now() {
        return None;
    }
    Some(Answer {
        decision: Decision::Deny,
        reason: Some("nobody answered in time".into()),
        by: Answer::AUTOMATIC.into(),
        via: "timeout".into(),
        input: None,
        grant: None,
        whole_command: false,
        source: Some(AnswerSource::Timeout),
    })
}
