//! The part of the gate that comes before the freeze.

use super::{Gate, Refusal, denial};
use crate::event::{EventKind, GateStage};
use crate::hooks::{self, AdvicePoint, BeforeToolCall, HookProvider, Objection};
use crate::journal::Journal;
use crate::message::{Outcome, ToolCall};
use crate::settings::Guards;
use crate::tool::{Tool, ToolError, ToolOutput};
use serde_json::Value;
use std::sync::Arc;

pub(super) fn find_tool(
    guards: &Guards,
    journal: &mut Journal,
    call: &ToolCall,
) -> Result<Arc<dyn Tool>, Refusal> {
    let tools = guards.all_tools();
    let why = match (
        tools.iter().find(|tool| tool.spec().name == call.name),
        &call.malformed,
    ) {
        (Some(tool), None) => return Ok(tool.clone()),
        (Some(_), Some(why)) => format!("The call did not run: {why}"),
        (None, _) => {
            let names: Vec<_> = tools.iter().map(|tool| tool.spec().name).collect();
            format!(
                "There is no tool named \"{}\". The tools are: {}.",
                call.name,
                names.join(", ")
            )
        }
    };
    journal.record(refused(call, GateStage::Arguments, &why));
    Err(ToolError::Failed(why).into())
}

fn refused(call: &ToolCall, gate: GateStage, why: &str) -> EventKind {
    EventKind::GateVerdict {
        call: call.id.clone(),
        gate,
        passed: false,
        reason: Some(why.into()),
        input: None,
    }
}

impl Gate<'_> {
    /// Returns the frozen arguments.
    pub(super) async fn screen(
        &mut self,
        tool: &dyn Tool,
        proposed: &Value,
    ) -> Result<Value, Refusal> {
        let guards = self.agent.guards();
        let registry = &guards.registry;
        let checked = self.check(tool, proposed).await?;
        let after_hooks = self
            .consult(GateStage::Hooks, registry.hook_providers(), &checked)
            .await?;
        let after_plugins = self
            .consult(
                GateStage::Plugins,
                registry.plugin_providers(),
                &after_hooks,
            )
            .await?;
        let input = if after_plugins == checked {
            checked
        } else {
            self.check(tool, &after_plugins).await?
        };
        match self
            .agent
            .advise(
                self.journal,
                AdvicePoint::ToolCall {
                    tool: &self.call.name,
                    input: &input,
                },
            )
            .await?
        {
            Some(objection) => Err(self.refusal(GateStage::Plugins, objection)),
            None => Ok(input),
        }
    }

    async fn check(&mut self, tool: &dyn Tool, input: &Value) -> Result<Value, Refusal> {
        let checked = tool
            .normalise(input, self.agent.guards().sandbox.as_ref())
            .await;
        Ok(checked.inspect_err(|error| {
            self.journal
                .record(refused(self.call, GateStage::Arguments, &error.to_string()))
        })?)
    }

    async fn consult(
        &mut self,
        gate: GateStage,
        providers: Vec<&dyn HookProvider>,
        input: &Value,
    ) -> Result<Value, Refusal> {
        let mut event = BeforeToolCall {
            run: self.journal.state(),
            tool: &self.call.name,
            input: input.clone(),
            ask: self.hook_asks.take(),
        };
        let answers = self
            .agent
            .unless_stopped(hooks::fire(providers, &mut event))
            .await?;
        let result = event.input;
        self.hook_asks = event.ask;
        answers
            .record(self.journal)
            .pop()
            .map_or(Ok(()), |objection| Err(self.refusal(gate, objection)))?;
        let call = self.call.id.clone();
        let input = (result != *input).then(|| result.clone());
        self.journal.record(EventKind::GateVerdict {
            call,
            gate,
            passed: true,
            reason: None,
            input,
        });
        Ok(result)
    }

    fn refusal(&mut self, gate: GateStage, objection: Objection) -> Refusal {
        let (why, refusal) = match &objection {
            Objection::Pause(_) => return Refusal::Later(objection.into()),
            Objection::Cancel(why) | Objection::Broken(why) => (why, Refusal::Result(denial(why))),
            Objection::Steer(advice) => (
                advice,
                Refusal::Result(ToolOutput::ended(
                    Outcome::Denied,
                    format!("GUIDANCE: {advice}"),
                )),
            ),
            Objection::Abort(why) => (why, Refusal::Abort(denial(why), objection.clone().into())),
        };
        self.journal.record(refused(self.call, gate, why));
        refusal
    }
}
