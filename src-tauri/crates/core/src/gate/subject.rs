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
}

/// A subject that policy allows or asks about.
pub(super) struct Judged {
    pub subject: Subject,
    pub judgement: Judgement,
    pub rulebook: Arc<Rulebook>,
}

impl Subject {
    /// Records the verdict, and refuses on a denial.
    pub async fn judge(self, run: &ActiveRun, guards: &Guards) -> Result<Judged, Refusal> {
        let journal = &run.journal;
        let request = self.request(&journal.state(), guards);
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

        if journal.state().policy_version.as_ref() != Some(&rulebook.version) {
            journal.record(EventKind::PolicyLoaded {
                policy: Rulebook::clone(&rulebook),
            });
        }
        journal.record(EventKind::PolicyVerdict {
            call: self.id.clone(),
            request,
            judgement: judgement.clone(),
            policy_version: rulebook.version.clone(),
        });
        if judgement.verdict == Verdict::Deny {
            return Err(Refusal::Refused(denial(&format!(
                "Access denied by Cedar policy: {}. Do not try to get around this.",
                judgement.reason
            ))));
        }
        Ok(Judged {
            subject: self,
            judgement,
            rulebook,
        })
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
            sandbox: (&setup.place).into(),
        }
    }
}
