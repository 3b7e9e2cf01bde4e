//! Putting a call or a connection to policy.

use super::refusal::{Refusal, denial};
use crate::{
    active_run::ActiveRun,
    event::EventKind,
    policy::{Judgement, PolicyRequest, Rulebook, TOOL_DEFINITION, Verdict},
    prelude::*,
    settings::Guards,
    state::RunState,
    text::visible,
    tool_kind::ToolKind,
};

/// What is judged. Its arguments are frozen.
#[derive(Default)]
pub(super) struct Subject {
    pub id: String,
    /// The action's name in a policy.
    pub action: String,
    pub kind: ToolKind,
    pub input: Value,
    /// See [`crate::tool::Tool::fingerprint`].
    pub fingerprint: Option<String>,
    /// Why a hook wants a person to be asked.
    pub hook_asks: Option<String>,
    /// For changes: the checkpoint that holds them.
    pub checkpoint: Option<String>,
}

pub(super) struct Judged {
    pub subject: Subject,
    request: PolicyRequest,
    pub judgement: Judgement,
    pub rulebook: Arc<Rulebook>,
}

impl Subject {
    /// Records the verdict, and refuses on a denial.
    pub async fn judge(self, run: &ActiveRun, guards: &Guards) -> Result<Judged, Refusal> {
        let judged = self.weigh(run, guards).await;
        judged.record(run);
        if judged.judgement.verdict == Verdict::Deny {
            return Err(Refusal::Refused(denial(&format!(
                "Access denied by Cedar policy: {}. Do not try to get around this.",
                judged.judgement.reason
            ))));
        }
        Ok(judged)
    }

    /// Records nothing.
    pub async fn weigh(self, run: &ActiveRun, guards: &Guards) -> Judged {
        let request = self.request(&run.journal.state(), guards);
        let (mut judgement, rulebook) = guards.policy.judge(&request).await;
        if let Some(why) = &self.hook_asks
            && judgement.verdict != Verdict::Deny
        {
            let reason = format!("asked by a hook: {}", visible(why));
            judgement.reason = reason.trim_end_matches([':', ' ']).into();
            judgement.verdict = Verdict::Ask;
            judgement.grantable = false;
            judgement.grants.clear();
        }

        Judged {
            subject: self,
            request,
            judgement,
            rulebook,
        }
    }

    fn request(&self, state: &RunState, guards: &Guards) -> PolicyRequest {
        let setup = &state.summary.setup;
        let earlier_calls = state.executions.get(&self.action).unwrap_or(&0);
        let mut session = setup.context.clone();
        session.insert("hour_utc".into(), Timestamp::now().hour_utc().into());
        session.insert("call_count".into(), (earlier_calls + 1).into());
        if let Some(fingerprint) = &self.fingerprint {
            session.insert(TOOL_DEFINITION.into(), fingerprint.as_str().into());
        }
        PolicyRequest {
            principal: guards.principal.clone(),
            tool: self.action.clone(),
            tool_kind: self.kind,
            input: self.input.clone(),
            session,
            sandbox: guards.sandbox_facts.clone(),
            fixture: setup.is_fixture(&self.input),
        }
    }
}

impl Judged {
    pub fn needs_person(&self) -> bool {
        match self.judgement.verdict {
            Verdict::Allow => self.subject.kind == ToolKind::Question,
            Verdict::Ask => true,
            Verdict::Deny => false,
        }
    }

    pub fn record(&self, run: &ActiveRun) {
        let journal = &run.journal;
        let policy_version = self.rulebook.version.clone();
        if journal.state().policy_version.as_ref() != Some(&policy_version) {
            journal.record(EventKind::PolicyLoaded {
                policy: Rulebook::clone(&self.rulebook),
            });
        }
        let call = self.subject.id.clone();
        let request = self.request.clone();
        let judgement = self.judgement.clone();
        journal.record(match self.subject.checkpoint.clone() {
            Some(checkpoint) => EventKind::ChangeVerdict {
                call,
                checkpoint,
                request,
                judgement,
                policy_version,
            },
            None => EventKind::PolicyVerdict {
                call,
                request,
                judgement,
                policy_version,
            },
        });
    }
}
