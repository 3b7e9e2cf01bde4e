//! Getting answers to the run's owner.

use super::{Front, Inbox, grants::GrantDraft, local_user};
use crate::{
    config::filled,
    runs::{Resume, timeout_of, unless_settled},
};
use paddock_core::{
    approval::{Answer, AnswerSource, Approval, Decision},
    event::Pause,
    journal::Journal,
    prelude::*,
    tool_kind::ToolKind,
};
use paddock_store::SavedGrant;

const MAX_NOTE_BYTES: usize = 100_000;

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
    /// With the approval of a connection: it is also for the hosts that the command goes on to
    /// reach, and so is the grant.
    #[serde(default)]
    #[ts(optional, as = "Option<bool>")]
    pub whole_command: bool,
    /// Who they are, unless they are this computer's user.
    #[serde(skip)]
    pub by: Option<String>,
    #[serde(skip)]
    pub source: AnswerSource,
}

impl From<Decision> for Response {
    fn from(decision: Decision) -> Self {
        Self {
            decision,
            reason: None,
            input: None,
            grant: None,
            whole_command: false,
            by: None,
            source: AnswerSource::Person,
        }
    }
}

impl Response {
    /// To a question of the agent's own.
    pub fn saying(text: &str) -> Self {
        Self {
            reason: Some(text.into()),
            ..Decision::Approve.into()
        }
    }

    /// Why it is no answer to this question.
    fn fault(&self, approval: &Approval) -> Option<&'static str> {
        let is_edit = self.input.is_some();
        let is_grant = self.grant.is_some();
        let is_denial = self.decision == Decision::Deny;
        let kind = approval.tool_kind;
        Some(match kind {
            _ if (is_denial && (is_edit || is_grant)) || (is_edit && is_grant) => {
                "An edit or a grant goes with an approval, and only one of them."
            }
            _ if self.whole_command && (is_denial || kind != ToolKind::Connection) => {
                "Only the approval of a connection can be for the whole command."
            }
            _ if self
                .reason
                .as_ref()
                .is_some_and(|text| text.len() > MAX_NOTE_BYTES) =>
            {
                "The text is longer than 100 KB."
            }
            ToolKind::Connection if is_edit => {
                "A connection can be approved or denied, but not edited."
            }
            ToolKind::Change if is_edit => "Changes can be kept or taken back, but not edited.",
            ToolKind::Question
                if is_edit || (!is_denial && filled(self.reason.as_ref()).is_none()) =>
            {
                "This is the agent's own question, and needs an answer in words."
            }
            _ => return None,
        })
    }
}

impl Inbox {
    pub async fn answer(&self, id: &str, response: Response, via: &str) -> Result<()> {
        let approval = self.log.store.pending_approval(id).await?;
        if let Some(timeout) = timeout_of(&approval) {
            self.deliver(&approval, &timeout, None).await?;
            return Err(Problem::new(
                Code::Settled,
                "This request has timed out, and was denied.",
            ));
        }
        if let Some(why) = response.fault(&approval) {
            return Err(Problem::new(Code::Usage, why));
        }
        let is_plain = response.input.is_none() && response.grant.is_none();
        let mut answer = Answer {
            whole_command: response.whole_command,
            decision: response.decision,
            reason: filled(response.reason.as_ref()),
            by: response.by.unwrap_or_else(local_user),
            via: via.into(),
            source: Some(response.source),
            input: response.input,
            grant: None,
        };
        if is_plain {
            return self.deliver(&approval, &answer, None).await;
        }

        let config = self.log.config()?;
        self.policies
            .check_answerable(&approval, answer.input.as_ref(), &config)
            .await?;
        let Some(draft) = response.grant else {
            return self.deliver(&approval, &answer, None).await;
        };
        let offers = self.offers(&approval, &config).await?;
        let grant = self
            .grant_among(offers, &approval.run, draft, &answer.by)
            .await?;
        answer.grant = Some(grant.id.clone());
        self.deliver(&approval, &answer, Some(&grant)).await?;
        self.answer_what_is_covered(&grant, &config).await
    }

    pub(crate) async fn deliver(
        &self,
        approval: &Approval,
        answer: &Answer,
        grant: Option<&SavedGrant>,
    ) -> Result<()> {
        let Approval { id, run, .. } = approval;
        self.log.store.leave_answer(id, answer, grant).await?;
        tracing::info!(run, id, decision = ?answer.decision, via = answer.via, "approval answered");
        self.log.changed(run);
        if let Some(owned) = self.log.owned_run(run) {
            // Each open question looks, and so does one that is just about to wait.
            owned.answered.notify_waiters();
            owned.answered.notify_one();
            return Ok(());
        }
        let Some(journal) = self.workspaces.claim(run).await? else {
            return Ok(());
        };
        // Recorded first, so that the run can still be resumed by hand if it cannot be now.
        if !rest_with_answer(&journal, id, answer).await? {
            return Ok(());
        }
        drop(journal);
        // Nobody asked for a run to start spending again just because time has passed.
        if self.front == Front::Window
            && matches!(answer.source(), AnswerSource::Person | AnswerSource::Grant)
        {
            self.runs.resume(run, Resume::default()).await?;
        }
        Ok(())
    }

    /// Denies the questions whose time is up. A run that has an owner sees to its own.
    pub(crate) async fn expire_approvals(&self) -> Result<()> {
        for approval in self.approvals().await? {
            if let Some(timeout) = timeout_of(&approval) {
                unless_settled(self.deliver(&approval, &timeout, None).await)?;
            }
        }
        Ok(())
    }
}

/// Pauses a run that was waiting with no process. Returns whether it has yet to take this answer.
pub(crate) async fn rest_with_answer(journal: &Journal, id: &str, answer: &Answer) -> Result<bool> {
    let summary = journal.summary();
    if !summary.approvals.iter().any(|open| open == id) {
        return Ok(false);
    }
    let ending = match answer.source() {
        AnswerSource::Timeout => Pause::TimedOut.into(),
        _ => Pause::Answered.into(),
    };
    if summary.ending.as_ref() != Some(&ending) {
        journal.end(ending).await?;
    }
    Ok(true)
}
