//! The part of the gate that comes before the freeze: arguments, hooks and plugins.

use super::{
    refusal::{Refusal, denial},
    subject::Subject,
};
use crate::{
    active_run::ActiveRun,
    event::{EventKind, GateStage},
    hooks::{self, AdvicePoint, BeforeToolCall, HookProvider, Objection, SideModel},
    message::{Outcome, ToolCall, ToolOutput},
    prelude::*,
    settings::Guards,
    tool::{Tool, ToolError},
    tool_name::CallView,
};

pub(super) struct Screening<'a> {
    pub run: &'a ActiveRun,
    pub guards: &'a Guards,
    pub call: &'a ToolCall,
    pub model: Option<&'a dyn SideModel>,
}

impl Screening<'_> {
    pub fn find_tool(&self) -> Result<Arc<dyn Tool>, Refusal> {
        let name = &self.call.name;
        let why = match (self.guards.tool(name), &self.call.malformed) {
            (Some(tool), None) => return Ok(tool),
            (Some(_), Some(why)) => format!("The call did not run: {why}"),
            (None, _) => {
                let tools = self.guards.offered_tools();
                let names: Vec<_> = tools.iter().map(|tool| tool.spec().name.as_str()).collect();
                format!(
                    "There is no tool named \"{name}\". The tools are: {}.",
                    names.join(", ")
                )
            }
        };
        self.record_refusal(GateStage::Arguments, &why);
        Err(ToolError::Failed(why).into())
    }

    pub async fn freeze(&self, tool: &dyn Tool, proposed: &Value) -> Result<Subject, Refusal> {
        let checked = self.check(tool, proposed).await?;
        let mut subject = Subject {
            id: self.call.id.clone(),
            action: self.call.name.clone(),
            kind: tool.spec().kind,
            input: checked.clone(),
            fingerprint: tool.fingerprint().map(str::to_owned),
            ..Subject::default()
        };
        let registry = &self.guards.registry;
        self.consult(GateStage::Hooks, registry.hook_providers(), &mut subject)
            .await?;
        self.consult(
            GateStage::Plugins,
            registry.plugin_providers(),
            &mut subject,
        )
        .await?;
        if subject.input != checked {
            subject.input = self.check(tool, &subject.input).await?;
        }

        let point = AdvicePoint::ToolCall(CallView {
            tool: &subject.action,
            kind: subject.kind,
            input: &subject.input,
        });
        match self.run.advise(self.guards, point, self.model).await? {
            Some(objection) => Err(self.refuse(GateStage::Plugins, objection)),
            None => Ok(subject),
        }
    }

    async fn check(&self, tool: &dyn Tool, input: &Value) -> Result<Value, Refusal> {
        let checked = tool.normalise(input, self.guards.sandbox.as_ref()).await;
        if let Err(error) = &checked {
            self.record_refusal(GateStage::Arguments, &error.to_string());
        }
        Ok(checked?)
    }

    /// The providers may rewrite the subject's arguments, and want a person to be asked.
    async fn consult(
        &self,
        stage: GateStage,
        providers: Vec<&dyn HookProvider>,
        subject: &mut Subject,
    ) -> Result<(), Refusal> {
        let state = self.run.journal.state();
        let mut event = BeforeToolCall {
            run: &state,
            call_id: &subject.id,
            tool: &subject.action,
            kind: subject.kind,
            input: subject.input.clone(),
            ask: subject.hook_asks.take(),
        };
        let answers = self
            .run
            .unless_stopped(hooks::fire(providers, &mut event))
            .await?;
        let BeforeToolCall { input, ask, .. } = event;
        drop(state);
        if let Some(objection) = answers.record(&self.run.journal).pop() {
            return Err(self.refuse(stage, objection));
        }

        self.run.journal.record(EventKind::GateVerdict {
            call: subject.id.clone(),
            gate: stage,
            passed: true,
            reason: None,
            input: (input != subject.input).then(|| input.clone()),
        });
        subject.input = input;
        subject.hook_asks = ask;
        Ok(())
    }

    fn refuse(&self, stage: GateStage, objection: Objection) -> Refusal {
        if let Some(why) = objection.reason() {
            self.record_refusal(stage, why);
        }
        match &objection {
            Objection::Pause(_) => Refusal::Postponed(objection.into()),
            Objection::Cancel(why) | Objection::Broken(why) => Refusal::Refused(denial(why)),
            Objection::Steer(advice) => Refusal::Refused(ToolOutput::ended(
                Outcome::Denied,
                format!("GUIDANCE: {advice}"),
            )),
            Objection::Abort(why) => Refusal::Aborted(denial(why), Box::new(objection.into())),
        }
    }

    fn record_refusal(&self, stage: GateStage, why: &str) {
        self.run.journal.record(EventKind::GateVerdict {
            call: self.call.id.clone(),
            gate: stage,
            passed: false,
            reason: Some(why.into()),
            input: None,
        });
    }
}
