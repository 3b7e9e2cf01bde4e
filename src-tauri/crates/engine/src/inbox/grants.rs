//! "Always allow": what is on offer, how far it would reach, and the grants that were saved.

use super::{Inbox, local_user};
use crate::background::blocking;
use crate::policy::{CallSummary, in_parallel};
use crate::runs::unless_settled;
use paddock_core::approval::{Answer, AnswerSource, Approval, Decision};
use paddock_core::policy::{Judgement, Policy, PolicyRequest};
use paddock_core::prelude::*;
use paddock_core::text::{first_line, visible};
use paddock_policy::replay::would_answer;
use paddock_policy::{Grant, Offer};
use paddock_store::{PastCall, SavedGrant, Scope};

const MOST_LISTED: usize = 50;

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct GrantDraft {
    /// The text of one of the offers, so that what is saved is what was shown.
    pub text: String,
    pub scope: Scope,
    /// `None` never expires.
    pub expires_in_seconds: Option<u32>,
}

/// What a grant would have done, had it always been there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct GrantReach {
    pub saved_prompts: usize,
    /// How many of those a person denied.
    pub denied: usize,
    /// The newest of them.
    pub denied_calls: Vec<CallSummary>,
    /// How many other questions are waiting now, and would be approved with this one.
    pub waiting: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ListedGrant {
    pub grant: SavedGrant,
    /// The task of the run that it was made in.
    pub task: String,
}

impl Inbox {
    /// Empty if no grant may answer this question.
    pub async fn grant_offers(&self, approval: &str) -> Result<Vec<Offer>> {
        let approval = self.log.store.pending_approval(approval).await?;
        let groups = self.log.config()?.network.groups;
        Ok(self
            .question(&approval)
            .await?
            .map(|(request, judgement)| paddock_policy::offers(&request, &judgement, &groups))
            .unwrap_or_default())
    }

    /// The call as policy last judged it. `None` if it has been edited since, which makes it a case of its own.
    async fn question(&self, approval: &Approval) -> Result<Option<(PolicyRequest, Judgement)>> {
        let judged = self
            .log
            .store
            .past_call(&approval.run, &approval.call)
            .await?
            .last()?;
        Ok(Some(judged)
            .filter(|(request, _)| request.input == approval.input && approval.edit.is_none()))
    }

    pub(crate) async fn grant_from(
        &self,
        approval: &Approval,
        draft: GrantDraft,
        by: &str,
    ) -> Result<SavedGrant> {
        self.grant_among(
            self.grant_offers(&approval.id).await?,
            &approval.run,
            draft,
            by,
        )
        .await
    }

    pub(crate) async fn grant_among(
        &self,
        offers: Vec<Offer>,
        run: &str,
        draft: GrantDraft,
        by: &str,
    ) -> Result<SavedGrant> {
        let offer = offers.into_iter().find(|offer| offer.text == draft.text);
        let offer = offer.ok_or_else(|| {
            Problem::new(Code::Usage, "This rule is not on offer for this request.")
        })?;
        if offer.run_only && draft.scope != Scope::Run {
            return Err(Problem::new(
                Code::Usage,
                format!("A grant for {} can be given for one run only.", offer.title),
            ));
        }
        let now = Timestamp::now();
        Ok(SavedGrant {
            id: paddock_core::new_id(),
            title: visible(&first_line(&offer.title, 120)),
            text: offer.text,
            scope: draft.scope,
            run: run.into(),
            workspace: self.log.run(run).await?.setup.workspace,
            created_at: now,
            created_by: by.into(),
            expires_at: draft
                .expires_in_seconds
                .map(|seconds| now.after(Duration::from_secs(seconds.into()))),
            uses: 0,
        })
    }

    /// Replays the draft over the other questions that were raised within its scope.
    pub async fn grant_reach(&self, approval: &str, draft: GrantDraft) -> Result<GrantReach> {
        let approval = self.log.store.pending_approval(approval).await?;
        let saved = self.grant_from(&approval, draft, "").await?;
        let grant = Grant::new(&saved.id, &saved.title, &saved.text)?;
        let mut calls = self
            .log
            .store
            .past_questions(&approval.run, &approval.call)
            .await?;
        calls.retain(|call| saved.reaches(&call.run, &call.workspace));
        let mut waiting = 0;
        for other in self
            .approvals()
            .await?
            .iter()
            .filter(|other| other.id != approval.id)
        {
            let is_reached =
                saved.reaches(&other.run, &self.log.run(&other.run).await?.setup.workspace);
            let question = self.question(other).await?;
            let is_covered = question
                .is_some_and(|(request, judgement)| would_answer(&grant, &request, &judgement));
            waiting += usize::from(is_reached && is_covered);
        }

        blocking(move || {
            let answered = in_parallel(&calls, PastCall::first, |call, request, judgement| {
                // A question at which the user put another call in this one's place was worth asking.
                let was_kept = || {
                    call.last()
                        .is_ok_and(|(last, _)| last.input == request.input)
                };
                (would_answer(&grant, request, judgement) && was_kept())
                    .then(|| call.refused.then(|| CallSummary::of(call, request)))
            })?;
            let denied: Vec<_> = answered.iter().flatten().cloned().collect();
            let saved_prompts = answered.len();
            let count = denied.len();
            Ok(GrantReach {
                saved_prompts,
                waiting,
                denied: count,
                denied_calls: denied.into_iter().take(MOST_LISTED).collect(),
            })
        })
        .await
    }

    /// A new grant also answers the other questions that are waiting for just that.
    pub(super) async fn answer_what_is_covered(&self, saved: &SavedGrant) -> Result<()> {
        for approval in self.approvals().await? {
            let run = self.log.run(&approval.run).await?;
            // Judged afresh, since its policy may have changed during the wait.
            if let Some((request, judgement)) = self.question(&approval).await?
                && judgement.grantable
                && let Ok(policy) = self.policies.of(&run)
                && policy.judge(&request).await.0.grants.contains(&saved.id)
            {
                let answer = Answer {
                    decision: Decision::Approve,
                    reason: None,
                    by: saved.created_by.clone(),
                    via: "grant".into(),
                    input: None,
                    grant: Some(saved.id.clone()),
                    source: Some(AnswerSource::Grant),
                };
                unless_settled(self.deliver(&approval, &answer, None).await)?;
            }
        }
        Ok(())
    }

    /// Saves a grant that a past question had on offer.
    pub async fn adopt_grant(&self, run: &str, call: &str, draft: GrantDraft) -> Result<()> {
        let past =
            self.log.store.past_call(run, call).await.map_err(|_| {
                Problem::new(Code::NotFound, "That question is no longer in history.")
            })?;
        let (request, judgement) = past.first()?;
        let offers =
            paddock_policy::offers(&request, &judgement, &self.log.config()?.network.groups);
        let grant = self.grant_among(offers, run, draft, &local_user()).await?;
        self.log.store.save_grant(&grant).await?;
        self.answer_what_is_covered(&grant).await
    }

    /// Those that still hold, newest first.
    pub async fn grants(&self) -> Result<Vec<ListedGrant>> {
        let mut listed = Vec::new();
        for grant in self.log.store.grants(Timestamp::now()).await? {
            let task = self
                .log
                .run(&grant.run)
                .await
                .map(|run| first_line(&run.setup.task, 120))
                .unwrap_or_default();
            listed.push(ListedGrant { grant, task });
        }
        Ok(listed)
    }

    pub async fn revoke_grant(&self, id: &str) -> Result<()> {
        self.log.store.revoke_grant(id).await
    }
}
