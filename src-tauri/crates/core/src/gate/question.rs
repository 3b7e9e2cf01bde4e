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
    tool_kind::ToolKind,
};

impl Judged {
    pub fn question(&self, run: &ActiveRun, proposal: Proposal) -> Approval {
        let state = run.journal.state();
        let now = Timestamp::now();
        let reason = match self.subject.kind {
            ToolKind::Question => "asked by the agent".into(),
            _ => self.judgement.reason.clone(),
        };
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
            reason,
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

/// As [`wait_for_answer`], but refuses on a denial.
pub(super) async fn wait(
    run: &ActiveRun,
    question: &Approval,
    judged_under: Option<&Arc<Guards>>,
) -> Result<Option<Answer>, Refusal> {
    match wait_for_answer(run, question, judged_under).await? {
        Some(answer) if answer.decision == Decision::Deny => {
            Err(refusal(question.tool_kind, &answer))
        }
        approval => Ok(approval),
    }
}

pub(super) fn refusal(kind: ToolKind, answer: &Answer) -> Refusal {
    let why = match &answer.reason {
        reason if kind == ToolKind::Question => {
            let said = reason.as_deref().filter(|_| answer.is_a_persons_denial());
            let said = said
                .map(|said| format!(" They say: {said}"))
                .unwrap_or_default();
            format!("The user gave no answer. Decide yourself, and say what you assumed.{said}")
        }
        Some(why) if answer.is_a_persons_denial() => format!("The user denied this call: {why}"),
        Some(why) => format!("This call needs approval, and {why}."),
        None => "The user denied this call.".into(),
    };
    Refusal::Refused(denial(&why))
}

/// `None` means that the subject must be judged first: the settings are no longer those that it
/// was `judged_under`, or it has not been yet.
pub(super) async fn wait_for_answer(
    run: &ActiveRun,
    question: &Approval,
    judged_under: Option<&Arc<Guards>>,
) -> Result<Option<Answer>, Ending> {
    let version = run.settings.version().await.ok();
    run.journal.commit().await?;
    let watch = async {
        loop {
            if let Some(why) = lock(&run.abandoned).remove(&question.call) {
                return Ok(Some(Answer::unattended(why)));
            }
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
    Ok(Some(answer))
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
