//! Asking a person, and waiting for them.

use super::{
    refusal::{Refusal, denial},
    subject::Judged,
};
use crate::{
    active_run::ActiveRun,
    approval::{Answer, Approval, Decision},
    event::{Ending, EventKind},
    policy::Verdict,
    prelude::*,
    settings::Guards,
    tool::Proposal,
};

impl Judged {
    pub fn question(&self, run: &ActiveRun, proposal: Proposal) -> Approval {
        let state = run.journal.state();
        let now = Timestamp::now();
        Approval {
            id: crate::new_id(),
            run: state.summary.id.clone(),
            call: self.subject.id.clone(),
            tool: self.subject.action.clone(),
            tool_kind: self.subject.kind,
            input: self.subject.input.clone(),
            edit: None,
            preview: proposal.preview,
            binding: proposal.binding,
            rules: self.rulebook.named(&self.judgement.rules),
            reason: self.judgement.reason.clone(),
            marks: self.judgement.marks.clone(),
            agent_said: state.last_said.clone(),
            requested_at: now,
            expires_at: run
                .guards()
                .approval_timeout
                .map(|timeout| now.after(timeout)),
        }
    }

    /// Whether a question no longer shows what would run, or why it is asked. One that policy has
    /// come to allow still stands, since its answer may be on the way.
    pub fn outdates(&self, question: &Approval) -> bool {
        let asks = self.judgement.verdict == Verdict::Ask;
        let has_other_cause = self.judgement.marks != question.marks
            || self.rulebook.named(&self.judgement.rules) != question.rules;
        self.subject.input != question.input || (asks && has_other_cause)
    }
}

pub(super) fn ask(run: &ActiveRun, question: &Approval) {
    run.journal.record(EventKind::ApprovalRequested {
        approval: Box::new(question.clone()),
    });
}

/// Waits for an approval, and refuses on a denial. `None` means that the subject must be judged
/// first: the settings are no longer those that it was `judged_under`, or it has not been yet.
pub(super) async fn wait(
    run: &ActiveRun,
    question: &Approval,
    judged_under: Option<&Arc<Guards>>,
) -> Result<Option<Answer>, Refusal> {
    let version = run.settings.version().await.ok();
    run.journal.commit().await?;
    let watch = async {
        loop {
            let answer = run.inbox.answer(question).await?;
            let (None, Some(guards)) = (&answer, judged_under) else {
                return Ok::<_, Ending>(answer);
            };
            if have_changed(run, guards, version.as_ref()).await {
                return Ok(None);
            }
            run.inbox.wait().await?;
        }
    };
    let Some(answer) = run.unless_stopped(watch).await?? else {
        return Ok(None);
    };

    run.journal.record(EventKind::ApprovalAnswered {
        call: question.call.clone(),
        id: question.id.clone(),
        answer: answer.clone(),
    });
    if answer.decision == Decision::Approve {
        return Ok(Some(answer));
    }
    let why = match &answer.reason {
        Some(why) if answer.is_a_persons_denial() => format!("The user denied this call: {why}"),
        Some(why) => format!("This call needs approval, and {why}."),
        None => "The user denied this call.".into(),
    };
    Err(Refusal::Refused(denial(&why)))
}

/// A settings file that is broken for a moment does not end the wait. The answer will meet it.
async fn have_changed(run: &ActiveRun, guards: &Arc<Guards>, version: Option<&String>) -> bool {
    let Ok(guards_now) = run.settings.guards().await else {
        return false;
    };
    let Ok(version_now) = run.settings.version().await else {
        return false;
    };
    Some(&version_now) != version || !Arc::ptr_eq(&guards_now, guards)
}
