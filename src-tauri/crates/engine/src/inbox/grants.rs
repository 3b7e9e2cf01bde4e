//! "Always allow": what is on offer, how far it would reach, and the grants that were saved.

use super::{Inbox, local_user};
use crate::{
    background::blocking,
    config::Config,
    policy::{CallSummary, in_parallel},
    runs::unless_settled,
};
use paddock_core::{
    approval::{Answer, AnswerSource, Approval, Decision},
    policy::{Judgement, Policy, PolicyRequest},
    prelude::*,
    text::{first_line, visible},
};
use paddock_policy::{Grant, Offer, offers, replay::would_answer};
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
#[derive(Debug, Default, PartialEq, Serialize, TS)]
pub struct GrantReach {
    pub saved_prompts: usize,
    /// How many of those a person denied.
    pub denied: usize,
    /// The newest of them.
    pub denied_calls: Vec<CallSummary>,
    /// How many other questions are waiting now, and would be approved with this one.
    pub waiting: usize,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct ListedGrant {
    pub grant: SavedGrant,
    /// The task of the run that it was made in.
    pub task: String,
}

impl Inbox {
    /// Empty if no grant may answer this question.
    pub async fn grant_offers(&self, approval: &str) -> Result<Vec<Offer>> {
        let approval = self.log.store.pending_approval(approval).await?;
        self.offers(&approval, &self.log.config()?).await
    }

    /// What "always" saves where there is no room for a choice.
    pub async fn narrowest_grant(&self, approval: &str) -> Result<GrantDraft> {
        let offers = self.grant_offers(approval).await?;
        let Some(offer) = offers.into_iter().find(|offer| !offer.run_only) else {
            let why = "No rule for the folder can answer this request.";
            return Err(Problem::new(Code::Usage, why).remedy("Approve it this once."));
        };
        Ok(GrantDraft {
            text: offer.text,
            scope: Scope::Folder,
            expires_in_seconds: None,
        })
    }

    pub(super) async fn offers(&self, approval: &Approval, config: &Config) -> Result<Vec<Offer>> {
        let Some((request, judgement)) = self.question(approval).await? else {
            return Ok(Vec::new());
        };
        Ok(offers(
            &request,
            &judgement,
            &approval.endpoints(),
            &config.network.groups,
        ))
    }

    /// The call as policy last judged it. `None` if it has been edited, and so is a case apart.
    async fn question(&self, approval: &Approval) -> Result<Option<(PolicyRequest, Judgement)>> {
        let past = self
            .log
            .store
            .past_call(&approval.run, &approval.call)
            .await?;
        let (request, judgement) = past.last()?;
        let is_unedited = request.input == approval.input && approval.edit.is_none();
        Ok(is_unedited.then_some((request, judgement)))
    }

    pub(super) async fn grant_among(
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
        let offers = self.offers(&approval, &self.log.config()?).await?;
        let saved = self.grant_among(offers, &approval.run, draft, "").await?;
        let grant = Grant::new(&saved.id, &saved.title, &saved.text)?;
        let mut calls = self
            .log
            .store
            .past_questions(&approval.run, &approval.call)
            .await?;
        calls.retain(|call| saved.reaches(&call.run, &call.workspace));
        let mut reach = GrantReach::default();
        for other in self.approvals().await? {
            if other.id == approval.id {
                continue;
            }
            let run = self.log.run(&other.run).await?;
            if let Some((request, judgement)) = self.question(&other).await?
                && saved.reaches(&run.id, &run.setup.workspace)
                && would_answer(&grant, &request, &judgement)
            {
                reach.waiting += 1;
            }
        }

        blocking(move || {
            // One entry for each question that it would have answered: the call, if it was denied.
            let answered = in_parallel(&calls, PastCall::first, |call, request, judgement| {
                // A question at which the user put another call in its place was worth asking.
                let was_kept = || {
                    call.last()
                        .is_ok_and(|(last, _)| last.input == request.input)
                };
                if !would_answer(&grant, request, judgement) || !was_kept() {
                    return None;
                }
                Some(call.refused.then(|| CallSummary::of(call, request)))
            })?;
            reach.saved_prompts = answered.len();
            reach.denied_calls = answered.into_iter().flatten().collect();
            reach.denied = reach.denied_calls.len();
            reach.denied_calls.truncate(MOST_LISTED);
            Ok(reach)
        })
        .await
    }

    /// A new grant also answers the other questions that are waiting for just that.
    pub(super) async fn answer_what_is_covered(
        &self,
        saved: &SavedGrant,
        config: &Config,
    ) -> Result<()> {
        for approval in self.approvals().await? {
            let run = self.log.run(&approval.run).await?;
            // Judged afresh, since its policy may have changed during the wait.
            if let Some((request, judgement)) = self.question(&approval).await?
                && judgement.grantable
                && let Ok(policy) = self.policies.of_run(&run.id, &run.setup, config)
                && policy.judge(&request).await.0.grants.contains(&saved.id)
            {
                let answer = Answer {
                    decision: Decision::Approve,
                    reason: None,
                    by: saved.created_by.clone(),
                    via: "grant".into(),
                    input: None,
                    grant: Some(saved.id.clone()),
                    whole_command: false,
                    source: Some(AnswerSource::Grant),
                };
                unless_settled(self.deliver(&approval, &answer, None).await)?;
            }
        }
        Ok(())
    }

    /// Saves a grant that a past question had on offer.
    pub async fn adopt_grant(&self, run: &str, call: &str, draft: GrantDraft) -> Result<()> {
        let gone = |_| Problem::new(Code::NotFound, "That question is no longer in history.");
        let past = self.log.store.past_call(run, call).await.map_err(gone)?;
        let (request, judgement) = past.first()?;
        let config = self.log.config()?;
        let offers = offers(&request, &judgement, &[], &config.network.groups);
        let grant = self.grant_among(offers, run, draft, &local_user()).await?;
        self.log.store.save_grant(&grant).await?;
        self.answer_what_is_covered(&grant, &config).await
    }

    /// Those that still hold, newest first.
    pub async fn grants(&self) -> Result<Vec<ListedGrant>> {
        let mut listed = Vec::new();
        for grant in self.log.store.grants(Timestamp::now()).await? {
            let run = self.log.run(&grant.run).await.unwrap_or_default();
            let task = first_line(&run.setup.task, 120);
            listed.push(ListedGrant { grant, task });
        }
        Ok(listed)
    }

    pub async fn revoke_grant(&self, id: &str) -> Result<()> {
        self.log.store.revoke_grant(id).await
    }
}
