//! The one gate: arguments, hooks, plugins, policy and, where policy asks, a person.

mod connection;
mod question;
mod screening;

pub(crate) use connection::connect;

use crate::agent::Agent;
use crate::approval::Approval;
use crate::event::{Ending, EventKind};
use crate::journal::Journal;
use crate::message::{Outcome, ToolCall};
use crate::policy::{Judgement, PolicyRequest, Rulebook, TOOL_DEFINITION, Verdict};
use crate::settings::Guards;
use crate::tool::{Tool, ToolError, ToolOutput};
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
    let pending = journal.state().pending_approval.clone();
    if pending.is_none() {
        journal.record(EventKind::BeforeToolCall {
            call: call.id.clone(),
            tool: call.name.clone(),
            input: call.input.clone(),
        });
    }
    let passed = Gate::new(agent, journal, call).decide(pending).await;
    // The question goes with its call, or the next call would take the answer for its own.
    if !matches!(passed, Err(Refusal::Later(_))) {
        journal.withdraw_approval("The call is no longer allowed");
    }
    passed
}

struct Gate<'a> {
    agent: &'a Agent,
    journal: &'a mut Journal,
    call: &'a ToolCall,
    fingerprint: Option<String>,
    /// Why a hook wants a person to be asked.
    hook_asks: Option<String>,
}

/// Arguments that the hooks have passed, and that policy allows or asks about.
struct Examined {
    tool: Arc<dyn Tool>,
    /// Those whose hooks saw it.
    guards: Arc<Guards>,
    judged: Judged,
}

struct Judged {
    input: Value,
    judgement: Judgement,
    rulebook: Arc<Rulebook>,
}

impl Examined {
    fn clear(self, remark: Option<String>) -> Passage {
        Passage {
            tool: self.tool,
            cleared: Cleared {
                input: self.judged.input,
            },
            remark,
        }
    }
}

fn told_of_edit(input: &Value) -> String {
    format!("The user edited the arguments to: {input}")
}

impl<'a> Gate<'a> {
    fn new(agent: &'a Agent, journal: &'a mut Journal, call: &'a ToolCall) -> Self {
        Self {
            agent,
            journal,
            call,
            fingerprint: None,
            hook_asks: None,
        }
    }

    /// Fresh, edited and resumed calls all go through [`Self::examine`], under the settings of that moment.
    async fn decide(&mut self, pending: Option<Approval>) -> Result<Passage, Refusal> {
        let mut examined = None;
        let mut question = match pending {
            Some(question) => question,
            None => {
                let fresh = self.examine(&self.call.input).await?;
                if fresh.judged.judgement.verdict == Verdict::Allow {
                    return Ok(fresh.clear(None));
                }
                self.ask_about(examined.insert(fresh), None, None).await?
            }
        };
        loop {
            let answer = self.wait(&question, examined.is_some()).await?;
            let Some(answer) = answer else {
                let now = self
                    .examine_again(examined.take(), question.edit.as_ref())
                    .await?;
                if now.judged.outdates(&question) {
                    self.journal.withdraw_approval("The settings have changed");
                    question = self.ask_about(&now, question.edit.take(), None).await?;
                }
                examined = Some(now);
                continue;
            };

            let mut edit = question.edit.clone();
            let mut doubt = None;
            let mut is_newly_edited = false;
            if let Some(typed) = answer.input.filter(|typed| *typed != question.input) {
                match self.usable(&typed).await? {
                    Ok(meant) => (edit, examined, is_newly_edited) = (Some(meant), None, true),
                    Err(error) => doubt = Some(format!("your edit cannot be used. {error}")),
                }
            }
            let now = self.examine_again(examined.take(), edit.as_ref()).await?;
            let approved = edit
                .as_ref()
                .filter(|_| is_newly_edited)
                .unwrap_or(&question.input);
            if now.judged.input != *approved {
                doubt = doubt.or(Some(format!(
                    "a hook rewrote {}",
                    if is_newly_edited { "your edit" } else { "it" }
                )));
            }
            let told = edit.as_ref().map(|_| told_of_edit(&now.judged.input));
            let binding = self
                .propose(&now)
                .await
                .map_err(|refusal| refusal.after(told.as_deref()))?
                .binding;
            if binding != question.binding
                && (!is_newly_edited || now.judged.judgement.verdict == Verdict::Ask)
            {
                doubt = doubt.or(Some(
                    "the file or the tool is not as it was when you were asked".into(),
                ));
            }
            if doubt.is_none() {
                let note = answer
                    .reason
                    .map(|note| format!("The user approved this call and says: {note}"));
                return Ok(now.clear(
                    told.into_iter()
                        .chain(note)
                        .reduce(|first, second| first + "\n" + &second),
                ));
            }
            question = self.ask_about(examined.insert(now), edit, doubt).await?;
        }
    }

    /// Arguments, hooks, plugins and policy.
    async fn examine(&mut self, proposed: &Value) -> Result<Examined, Refusal> {
        let guards = self.agent.follow_settings(self.journal).await?;
        let tool = screening::find_tool(&guards, self.journal, self.call)?;
        self.fingerprint = tool.fingerprint().map(str::to_owned);
        self.hook_asks = None;
        let input = self.screen(tool.as_ref(), proposed).await?;
        Ok(Examined {
            tool,
            guards,
            judged: self.judge(input).await?,
        })
    }

    /// Hooks can count calls or cost money, so they are not asked twice under the same settings. Policy always is.
    async fn examine_again(
        &mut self,
        earlier: Option<Examined>,
        edit: Option<&Value>,
    ) -> Result<Examined, Refusal> {
        let guards = self.agent.follow_settings(self.journal).await?;
        let examined = match earlier.filter(|earlier| Arc::ptr_eq(&earlier.guards, &guards)) {
            Some(Examined { tool, judged, .. }) => {
                self.judge(judged.input).await.map(|judged| Examined {
                    tool,
                    guards,
                    judged,
                })
            }
            None => self.examine(edit.unwrap_or(&self.call.input)).await,
        };
        examined.map_err(|refusal| refusal.after(edit.map(told_of_edit).as_deref()))
    }

    /// A person's edit as the tool understands it, or why the tool cannot use it.
    async fn usable(&mut self, typed: &Value) -> Result<Result<Value, ToolError>, Refusal> {
        let guards = self.agent.follow_settings(self.journal).await?;
        let tool = screening::find_tool(&guards, self.journal, self.call)?;
        Ok(match tool.normalise(typed, guards.sandbox.as_ref()).await {
            Ok(meant) => tool
                .propose(&meant, guards.sandbox.as_ref())
                .await
                .map(|_| meant),
            Err(error) => Err(error),
        })
    }

    /// Refuses on a denial, so what comes back allows or asks.
    async fn judge(&mut self, input: Value) -> Result<Judged, Refusal> {
        let guards = self.agent.guards();
        let run = self.journal.state();
        let setup = &run.summary.setup;
        let mut session = setup.context.clone();
        session.insert("hour_utc".into(), Timestamp::now().hour_utc().into());
        session.insert(
            "call_count".into(),
            (run.executions.get(&self.call.name).unwrap_or(&0) + 1).into(),
        );
        session.extend(
            self.fingerprint
                .clone()
                .map(|fingerprint| (TOOL_DEFINITION.into(), fingerprint.into())),
        );
        let request = PolicyRequest {
            principal: guards.principal.clone(),
            tool: self.call.name.clone(),
            input: input.clone(),
            session,
            sandbox: (&setup.place).into(),
        };

        let (mut judgement, rulebook) = guards.policy.judge(&request).await;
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
            self.journal.record(EventKind::PolicyLoaded {
                policy: Rulebook::clone(&rulebook),
            });
        }
        let call = self.call.id.clone();
        let policy_version = rulebook.version.clone();
        self.journal.record(EventKind::PolicyVerdict {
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
        Ok(Judged {
            input,
            judgement,
            rulebook,
        })
    }
}
