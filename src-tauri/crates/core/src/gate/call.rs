//! The path of a tool call. Fresh, edited and resumed calls are all examined in the same way, under
//! the settings of that moment.

use super::{
    question::{ask, wait},
    refusal::Refusal,
    screening::Screening,
    subject::Judged,
};
use crate::{
    active_run::ActiveRun,
    approval::{Answer, Approval},
    event::EventKind,
    hooks::SideModel,
    message::ToolCall,
    policy::Verdict,
    prelude::*,
    settings::Guards,
    tool::{Cleared, Proposal, Tool, ToolError},
    tool_kind::ToolKind,
};

pub(crate) struct CallGate<'a> {
    pub run: &'a ActiveRun,
    pub call: &'a ToolCall,
    pub model: Option<&'a dyn SideModel>,
}

/// Arguments that the hooks have passed, and that policy allows or asks about.
struct Examined {
    tool: Arc<dyn Tool>,
    /// Those whose hooks saw it.
    guards: Arc<Guards>,
    judged: Judged,
}

/// A question that has no answer yet.
struct Standing {
    question: Approval,
    /// `None` if it was asked in an earlier invocation.
    examined: Option<Examined>,
}

enum Decided {
    Run(Cleared),
    AskAgain(Box<Standing>),
}

/// What a person did to the arguments as they approved.
enum Edit {
    Untouched,
    /// As the tool understands it.
    Usable(Value),
    Unusable(ToolError),
}

impl CallGate<'_> {
    pub async fn pass(&self) -> Result<Cleared, Refusal> {
        let passed = self.decide().await;
        // A question outlives the invocation, but not its call.
        if !matches!(passed, Err(Refusal::Postponed(_))) {
            self.run
                .journal
                .withdraw_question(&self.call.id, "The call is no longer allowed");
        }
        passed
    }

    async fn decide(&self) -> Result<Cleared, Refusal> {
        let earlier = self
            .run
            .journal
            .state()
            .question_about(&self.call.id)
            .cloned();
        let mut standing = match earlier {
            Some(question) => Standing {
                question,
                examined: None,
            },
            None => {
                self.record_proposal(self.call);
                let examined = self.examine(&self.call.input).await?;
                if !examined.judged.needs_person() {
                    let is_granted = !examined.judged.judgement.grants.is_empty();
                    return Ok(examined.clear(None, is_granted));
                }
                let standing = self.ask(examined, None, None).await?;
                self.ask_ahead().await;
                standing
            }
        };
        loop {
            let judged_under = standing.examined.as_ref().map(|examined| &examined.guards);
            standing = match wait(self.run, &standing.question, judged_under).await? {
                None => self.bring_up_to_date(standing).await?,
                Some(approval) => match self.take_approval(standing, approval).await? {
                    Decided::Run(cleared) => return Ok(cleared),
                    Decided::AskAgain(standing) => *standing,
                },
            };
        }
    }

    pub(super) fn record_proposal(&self, call: &ToolCall) {
        let journal = &self.run.journal;
        if journal
            .state()
            .open_call(&call.id)
            .is_some_and(|open| open.proposed)
        {
            return;
        }
        let tool = self.run.guards().tool(&call.name);
        journal.record(EventKind::BeforeToolCall {
            call: call.id.clone(),
            tool: call.name.clone(),
            tool_kind: tool.map(|tool| tool.spec().kind).unwrap_or_default(),
            input: call.input.clone(),
        });
    }

    /// Arguments, hooks, plugins and policy.
    async fn examine(&self, proposed: &Value) -> Result<Examined, Refusal> {
        let guards = self.run.follow_settings().await?;
        let screening = self.screening(&guards);
        let tool = screening.find_tool()?;
        let subject = screening.freeze(tool.as_ref(), proposed).await?;
        let judged = subject.judge(self.run, &guards).await?;
        Ok(Examined {
            tool,
            guards,
            judged,
        })
    }

    /// Hooks can count calls or cost money, so they are not asked twice under the same settings.
    /// Policy always is.
    async fn examine_again(
        &self,
        earlier: Option<Examined>,
        edit: Option<&Value>,
    ) -> Result<Examined, Refusal> {
        let guards = self.run.follow_settings().await?;
        let examined = match earlier {
            Some(earlier) if Arc::ptr_eq(&earlier.guards, &guards) => {
                let judged = earlier.judged.subject.judge(self.run, &guards).await;
                judged.map(|judged| Examined { judged, ..earlier })
            }
            _ => self.examine(edit.unwrap_or(&self.call.input)).await,
        };
        examined.map_err(|refusal| refusal.prefaced(edit.map(told_of_edit).as_deref()))
    }

    /// `doubt` is why an answer that was given is not enough.
    async fn ask(
        &self,
        examined: Examined,
        edit: Option<Value>,
        doubt: Option<String>,
    ) -> Result<Standing, Refusal> {
        let mut question = examined
            .judged
            .question(self.run, examined.propose().await?);
        question.edit = edit;
        if let Some(doubt) = doubt {
            question.reason = format!("asked again, because {doubt}");
        }
        ask(self.run, &question);
        Ok(Standing {
            question,
            examined: Some(examined),
        })
    }

    /// Keeps the question, unless the settings have come to make it another.
    async fn bring_up_to_date(&self, standing: Standing) -> Result<Standing, Refusal> {
        let Standing { question, examined } = standing;
        let now = self.examine_again(examined, question.edit.as_ref()).await?;
        if !now.judged.outdates(&question) {
            return Ok(Standing {
                question,
                examined: Some(now),
            });
        }
        self.run
            .journal
            .withdraw_question(&self.call.id, "The settings have changed");
        self.ask(now, question.edit, None).await
    }

    /// An approval is for exactly what the person saw or typed. If anything else would run, they
    /// are asked again.
    async fn take_approval(
        &self,
        standing: Standing,
        approval: Answer,
    ) -> Result<Decided, Refusal> {
        let Standing {
            question,
            mut examined,
        } = standing;
        let new_edit = self.edit_in(&approval, &question).await?;
        let mut edit = question.edit.clone();
        if let Edit::Usable(meant) = &new_edit {
            edit = Some(meant.clone());
            examined = None;
        }
        let now = self.examine_again(examined, edit.as_ref()).await?;
        let input = &now.judged.subject.input;
        let told = edit.is_some().then(|| told_of_edit(input));
        let proposal = now
            .propose()
            .await
            .map_err(|refusal| refusal.prefaced(told.as_deref()))?;

        let is_allowed = now.judged.judgement.verdict == Verdict::Allow;
        let doubt = match &new_edit {
            Edit::Unusable(error) => Some(format!("your edit cannot be used. {error}")),
            Edit::Usable(meant) if meant != input => Some("a hook rewrote your edit".into()),
            Edit::Untouched if question.input != *input => Some("a hook rewrote it".into()),
            // It would have run unasked, whatever its target holds.
            Edit::Usable(_) if is_allowed => None,
            _ if proposal.binding != question.binding => {
                Some("the file or the tool is not as it was when you were asked".into())
            }
            _ => None,
        };
        if doubt.is_some() {
            return Ok(Decided::AskAgain(self.ask(now, edit, doubt).await?.into()));
        }
        let note = approval.reason.map(|note| match question.tool_kind {
            ToolKind::Question => format!("The user answers: {note}"),
            _ => format!("The user approved this call and says: {note}"),
        });
        let remark = told
            .into_iter()
            .chain(note)
            .reduce(|told, note| told + "\n" + &note);
        Ok(Decided::Run(now.clear(remark, true)))
    }

    async fn edit_in(&self, approval: &Answer, question: &Approval) -> Result<Edit, Refusal> {
        let typed = match &approval.input {
            Some(typed) if *typed != question.input => typed,
            _ => return Ok(Edit::Untouched),
        };
        let guards = self.run.follow_settings().await?;
        let tool = self.screening(&guards).find_tool()?;
        let sandbox = guards.sandbox.as_ref();
        let tried = async {
            let meant = tool.normalise(typed, sandbox).await?;
            tool.propose(&meant, sandbox).await?;
            Ok(Edit::Usable(meant))
        };
        Ok(tried.await.unwrap_or_else(Edit::Unusable))
    }

    fn screening<'a>(&'a self, guards: &'a Guards) -> Screening<'a> {
        Screening {
            run: self.run,
            guards,
            call: self.call,
            model: self.model,
        }
    }
}

impl Examined {
    async fn propose(&self) -> Result<Proposal, Refusal> {
        let input = &self.judged.subject.input;
        Ok(self
            .tool
            .propose(input, self.guards.sandbox.as_ref())
            .await?)
    }

    fn clear(self, remark: Option<String>, is_approved: bool) -> Cleared {
        Cleared {
            call: self.judged.subject.id,
            tool: self.tool,
            input: self.judged.subject.input,
            remark,
            is_approved,
        }
    }
}

fn told_of_edit(input: &Value) -> String {
    format!("The user edited the arguments to: {input}")
}
