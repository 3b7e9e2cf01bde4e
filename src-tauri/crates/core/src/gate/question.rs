//! Asking a person, and waiting for them.

use super::{Examined, Gate, Judged, Refusal, denial};
use crate::Timestamp;
use crate::approval::{Answer, Approval, Decision};
use crate::event::{Ending, EventKind};
use crate::policy::Verdict;
use crate::tool::Proposal;
use serde_json::Value;
use std::sync::Arc;

impl Judged {
    /// Whether a question that stands no longer shows what would run, or why it is asked. One that
    /// policy has come to allow stands too, since its answer may be on the way.
    pub(super) fn outdates(&self, question: &Approval) -> bool {
        let has_other_cause = self.judgement.marks != question.marks
            || self.rulebook.named(&self.judgement.rules) != question.rules;
        self.input != question.input || (self.judgement.verdict == Verdict::Ask && has_other_cause)
    }
}

impl Gate<'_> {
    pub(super) async fn propose(&self, examined: &Examined) -> Result<Proposal, Refusal> {
        Ok(examined
            .tool
            .propose(&examined.judged.input, examined.guards.sandbox.as_ref())
            .await?)
    }

    /// `doubt` is why an answer that was given is not enough.
    pub(super) async fn ask_about(
        &mut self,
        examined: &Examined,
        edit: Option<Value>,
        doubt: Option<String>,
    ) -> Result<Approval, Refusal> {
        let mut question = self.question(&examined.judged, self.propose(examined).await?);
        question.edit = edit;
        if let Some(doubt) = doubt {
            question.reason = format!("asked again, because {doubt}");
        }
        self.ask(&question);
        Ok(question)
    }

    pub(super) fn ask(&mut self, question: &Approval) {
        self.journal.record(EventKind::ApprovalRequested {
            approval: Box::new(question.clone()),
        });
    }

    pub(super) fn question(&self, judged: &Judged, proposal: Proposal) -> Approval {
        let run = self.journal.state();
        let now = Timestamp::now();
        Approval {
            id: crate::new_id(),
            run: run.summary.id.clone(),
            call: self.call.id.clone(),
            tool: self.call.name.clone(),
            input: judged.input.clone(),
            edit: None,
            preview: proposal.preview,
            binding: proposal.binding,
            rules: judged.rulebook.named(&judged.judgement.rules),
            reason: judged.judgement.reason.clone(),
            marks: judged.judgement.marks.clone(),
            agent_said: run.last_said.clone(),
            requested_at: now,
            expires_at: self
                .agent
                .guards()
                .approval_timeout
                .map(|timeout| now.after(timeout)),
        }
    }

    /// Refuses on a denial, so an answer that comes back approves. `None` means that the call must be
    /// judged again first: the settings have changed, or it has not been `is_judged` in this invocation.
    pub(super) async fn wait(
        &mut self,
        question: &Approval,
        is_judged: bool,
    ) -> Result<Option<Answer>, Refusal> {
        let Gate { agent, .. } = *self;
        let judged_under = agent.guards();
        let version = agent.settings.version().await.ok();
        self.journal.commit().await?;
        let watch = async {
            loop {
                let answer = agent.inbox.answer(question).await?;
                if answer.is_some() || !is_judged {
                    return Ok::<_, Ending>(answer);
                }
                // A file that is broken for a moment does not end the wait. The answer will meet it.
                if let (Ok(guards), Ok(now)) = (
                    agent.settings.guards().await,
                    agent.settings.version().await,
                ) && (Some(now) != version || !Arc::ptr_eq(&guards, &judged_under))
                {
                    return Ok(None);
                }
                agent.inbox.wait().await?;
            }
        };
        let Some(answer) = agent.unless_stopped(watch).await?? else {
            return Ok(None);
        };
        let call = self.call.id.clone();
        let id = question.id.clone();
        self.journal.record(EventKind::ApprovalAnswered {
            call,
            id,
            answer: answer.clone(),
        });
        let why = match (answer.decision, &answer.reason) {
            (Decision::Approve, _) => return Ok(Some(answer)),
            (Decision::Deny, Some(why)) if !answer.is_a_persons_denial() => {
                format!("This call needs approval, and {why}.")
            }
            (Decision::Deny, Some(why)) => format!("The user denied this call: {why}"),
            (Decision::Deny, None) => "The user denied this call.".into(),
        };
        Err(Refusal::Result(denial(&why)))
    }
}
