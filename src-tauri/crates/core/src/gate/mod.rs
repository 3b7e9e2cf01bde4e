//! The one gate: arguments, hooks, plugins, policy and, where policy asks, a person.

mod connection;
mod screening;

pub(crate) use connection::connect;

use crate::agent::Agent;
use crate::approval::{Answer, Approval, Decision};
use crate::event::{Body, Ending};
use crate::journal::Journal;
use crate::message::{Outcome, ToolCall};
use crate::policy::{Judgement, PolicyRequest, Rulebook, TOOL_DEFINITION, Verdict};
use crate::tool::{Proposal, Tool, ToolError, ToolOutput};
use crate::{Problem, Timestamp};
use serde_json::Value;
use std::sync::Arc;

/// Frozen arguments that have passed the gate. Only this module can make one, and a tool needs one to run.
#[derive(Debug)]
pub struct Cleared {
    input: Value,
}

impl Cleared {
    pub fn input(&self) -> &Value {
        &self.input
    }
}

pub(crate) struct Passage {
    pub tool: Arc<dyn Tool>,
    pub cleared: Cleared,
    /// What the model should know about how the call came to run.
    pub remark: Option<String>,
}

pub(crate) enum Refusal {
    /// The call is over, with this result.
    Result(ToolOutput),
    /// The call is over, and so is the invocation.
    Abort(ToolOutput, Ending),
    /// The invocation ends with the call still open.
    Later(Ending),
}

impl Refusal {
    /// Puts a remark in front of the result.
    fn after(mut self, remark: Option<&str>) -> Self {
        if let (Self::Result(output) | Self::Abort(output, _), Some(remark)) = (&mut self, remark) {
            output.content = format!("{remark}\n\n{}", output.content);
        }
        self
    }
}

impl From<Ending> for Refusal {
    fn from(ending: Ending) -> Self {
        Self::Later(ending)
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Later(problem.into())
    }
}

impl From<ToolError> for Refusal {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::SandboxDown(problem) => problem.into(),
            error => Self::Result(ToolOutput::ended(Outcome::Failed, error.to_string())),
        }
    }
}

fn denial(why: &str) -> ToolOutput {
    ToolOutput::ended(Outcome::Denied, format!("DENIED: {why}"))
}

pub(crate) async fn pass(
    agent: &Agent,
    journal: &mut Journal,
    call: &ToolCall,
) -> Result<Passage, Refusal> {
    // An approval that outlived its process goes on from its frozen arguments.
    let pending = journal.state().pending_approval.clone();
    if pending.is_none() {
        journal.record(Body::BeforeToolCall {
            call: call.id.clone(),
            tool: call.name.clone(),
            input: call.input.clone(),
        });
    }
    // The question goes with its call, or the next call would take the answer for its own.
    let tool = screening::find_tool(agent, journal, call)
        .inspect_err(|_| journal.withdraw_approval("The tool is gone"))?;
    let mut gate = Gate {
        agent,
        journal,
        call,
        fingerprint: tool.fingerprint(),
        hook_asks: None,
    };
    let (input, remark) = gate.decide(tool.as_ref(), pending).await?;
    Ok(Passage {
        tool,
        cleared: Cleared { input },
        remark,
    })
}

struct Gate<'a> {
    agent: &'a Agent,
    journal: &'a mut Journal,
    call: &'a ToolCall,
    fingerprint: Option<&'a str>,
    /// Why a hook wants a person to be asked.
    hook_asks: Option<String>,
}

impl Gate<'_> {
    async fn decide(
        &mut self,
        tool: &dyn Tool,
        pending: Option<Approval>,
    ) -> Result<(Value, Option<String>), Refusal> {
        let mut approval = match pending {
            Some(approval) => approval,
            None => {
                let input = self.screen(tool, &self.call.input).await?;
                let (judgement, rulebook) = self.judge(&input).await?;
                if judgement.verdict == Verdict::Allow {
                    return Ok((input, None));
                }
                let proposal = self.propose(tool, &input).await?;
                self.request(input, proposal, judgement, &rulebook)
            }
        };
        loop {
            let answer = self.wait_for(&approval).await?;
            let edit = answer.input.filter(|edit| *edit != approval.input);
            let (input, mut doubt) = match &edit {
                Some(edit) => self.take_edit(tool, edit, &approval).await?,
                None => (approval.input.clone(), None),
            };
            let edited = (Some(&input) != self.journal.state().first_asked.as_ref())
                .then(|| format!("The user edited the arguments to: {input}"));
            let tell = |refusal: Refusal| refusal.after(edited.as_deref());
            let (mut judgement, rulebook) = self.judge(&input).await.map_err(tell)?;
            let proposal = self.propose(tool, &input).await.map_err(tell)?;
            if proposal.binding != approval.binding
                && (edit.is_none() || judgement.verdict == Verdict::Ask)
            {
                doubt = doubt.or(Some(
                    "the file or the tool is not as it was when you were asked".into(),
                ));
            }
            let Some(doubt) = doubt else {
                let note = answer
                    .reason
                    .map(|note| format!("The user approved this call and says: {note}"));
                return Ok((
                    input,
                    edited
                        .into_iter()
                        .chain(note)
                        .reduce(|first, second| first + "\n" + &second),
                ));
            };
            judgement.reason = format!("asked again, because {doubt}");
            approval = self.request(input, proposal, judgement, &rulebook);
        }
    }

    /// Screens a person's edit. Returns the arguments to go on with, and why they need asking about, if they do.
    async fn take_edit(
        &mut self,
        tool: &dyn Tool,
        edit: &Value,
        approval: &Approval,
    ) -> Result<(Value, Option<String>), Refusal> {
        let usable = async {
            let meant = tool.normalise(edit, self.agent.sandbox.as_ref()).await?;
            tool.propose(&meant, self.agent.sandbox.as_ref())
                .await
                .map(|_| meant)
        };
        match usable.await {
            Err(error) => Ok((
                approval.input.clone(),
                Some(format!("your edit cannot be used. {error}")),
            )),
            Ok(meant) => {
                let told = format!("The user edited the arguments to: {meant}");
                let frozen = self
                    .screen(tool, &meant)
                    .await
                    .map_err(|refusal| refusal.after(Some(&told)))?;
                let rewritten = frozen != meant;
                Ok((frozen, rewritten.then(|| "a hook rewrote your edit".into())))
            }
        }
    }

    /// Refuses on a denial, so what comes back allows or asks.
    async fn judge(&mut self, input: &Value) -> Result<(Judgement, Arc<Rulebook>), Refusal> {
        let run = self.journal.state();
        let mut session = run.summary.setup.context.clone();
        session.insert("hour_utc".into(), Timestamp::now().hour_utc().into());
        session.insert(
            "call_count".into(),
            (run.executions.get(&self.call.name).unwrap_or(&0) + 1).into(),
        );
        session.extend(
            self.fingerprint
                .map(|fingerprint| (TOOL_DEFINITION.into(), fingerprint.into())),
        );
        let principal = self.agent.principal.clone();
        let request = PolicyRequest {
            principal,
            tool: self.call.name.clone(),
            input: input.clone(),
            session,
        };

        let (mut judgement, rulebook) = self.agent.policy.judge(&request).await;
        if let Some(why) = self
            .hook_asks
            .as_ref()
            .filter(|_| judgement.verdict != Verdict::Deny)
        {
            let reason = format!("asked by a hook: {}", crate::text::visible(why))
                .trim_end_matches([':', ' '])
                .into();
            judgement = Judgement {
                verdict: Verdict::Ask,
                reason,
                grantable: false,
                grants: Vec::new(),
                ..judgement
            };
        }
        if run.policy_version.as_ref() != Some(&rulebook.version) {
            self.journal.record(Body::PolicyLoaded {
                policy: Rulebook::clone(&rulebook),
            });
        }
        let (call, policy_version) = (self.call.id.clone(), rulebook.version.clone());
        self.journal.record(Body::PolicyVerdict {
            call,
            request,
            judgement: judgement.clone(),
            policy_version,
        });
        if judgement.verdict == Verdict::Deny {
            let why = format!(
                "Access denied by Cedar policy: {}. Do not try to get around this.",
                judgement.reason
            );
            return Err(Refusal::Result(denial(&why)));
        }
        Ok((judgement, rulebook))
    }

    async fn propose(&self, tool: &dyn Tool, input: &Value) -> Result<Proposal, Refusal> {
        Ok(tool.propose(input, self.agent.sandbox.as_ref()).await?)
    }

    fn request(
        &mut self,
        input: Value,
        proposal: Proposal,
        judgement: Judgement,
        rulebook: &Rulebook,
    ) -> Approval {
        let run = self.journal.state();
        let approval = Approval {
            id: crate::new_id(),
            run: run.summary.id.clone(),
            call: self.call.id.clone(),
            tool: self.call.name.clone(),
            input,
            preview: proposal.preview,
            binding: proposal.binding,
            rules: rulebook.named(&judgement.rules),
            reason: judgement.reason,
            marks: judgement.marks,
            agent_said: run.last_said.clone(),
            requested_at: Timestamp::now(),
            expires_at: self
                .agent
                .approval_timeout
                .map(|timeout| Timestamp::now().after(timeout)),
        };
        self.journal.record(Body::ApprovalRequested {
            approval: Box::new(approval.clone()),
        });
        approval
    }

    /// Refuses on a denial, so what comes back approves.
    async fn wait_for(&mut self, approval: &Approval) -> Result<Answer, Refusal> {
        self.journal.commit().await?;
        let answer = self
            .agent
            .unless_stopped(self.agent.inbox.answer(approval))
            .await??;
        let (call, id) = (self.call.id.clone(), approval.id.clone());
        self.journal.record(Body::ApprovalAnswered {
            call,
            id,
            answer: answer.clone(),
        });
        match (answer.decision, &answer.reason) {
            (Decision::Approve, _) => Ok(answer),
            (Decision::Deny, Some(why)) if answer.by == Answer::AUTOMATIC => Err(Refusal::Result(
                denial(&format!("This call needs approval, and {why}.")),
            )),
            (Decision::Deny, Some(why)) => Err(Refusal::Result(denial(&format!(
                "The user denied this call: {why}"
            )))),
            (Decision::Deny, None) => Err(Refusal::Result(denial("The user denied this call."))),
        }
    }
}
