//! The part of the gate that comes before the freeze.

use super::{Gate, Refusal, denial};
use crate::agent::Agent;
use crate::event::{Body, Screen};
use crate::hooks::{self, BeforeToolCall, HookProvider, Objection};
use crate::journal::Journal;
use crate::message::ToolCall;
use crate::tool::{Tool, ToolError};
use serde_json::Value;
use std::sync::Arc;

pub(super) fn find_tool(agent: &Agent, journal: &mut Journal, call: &ToolCall) -> Result<Arc<dyn Tool>, Refusal> {
    let why = match (agent.tools.iter().find(|tool| tool.spec().name == call.name), &call.malformed) {
        (Some(tool), None) => return Ok(tool.clone()),
        (Some(_), Some(why)) => format!("The call did not run: {why}"),
        (None, _) => {
            let names: Vec<_> = agent.tools.iter().map(|tool| tool.spec().name).collect();
            format!("There is no tool named \"{}\". The tools are: {}.", call.name, names.join(", "))
        }
    };
    journal.record(refused(call, Screen::Arguments, &why));
    Err(ToolError::Failed(why).into())
}

fn refused(call: &ToolCall, gate: Screen, why: &str) -> Body {
    Body::GateVerdict { call: call.id.clone(), gate, passed: false, reason: Some(why.into()), input: None }
}

impl Gate<'_> {
    /// Returns the frozen arguments.
    pub(super) async fn screen(&mut self, tool: &dyn Tool, proposed: &Value) -> Result<Value, Refusal> {
        let registry = &self.agent.registry;
        let checked = self.check(tool, proposed).await?;
        let after_hooks = self.consult(Screen::Hooks, registry.hook_providers(), &checked).await?;
        let after_plugins = self.consult(Screen::Plugins, registry.plugin_providers(), &after_hooks).await?;
        if after_plugins == checked { Ok(checked) } else { self.check(tool, &after_plugins).await }
    }

    async fn check(&mut self, tool: &dyn Tool, input: &Value) -> Result<Value, Refusal> {
        let checked = tool.normalise(input, self.agent.sandbox.as_ref()).await;
        Ok(checked
            .inspect_err(|error| self.journal.record(refused(self.call, Screen::Arguments, &error.to_string())))?)
    }

    async fn consult(
        &mut self,
        gate: Screen,
        providers: Vec<&dyn HookProvider>,
        input: &Value,
    ) -> Result<Value, Refusal> {
        let mut event = BeforeToolCall { run: self.journal.state(), tool: &self.call.name, input: input.clone() };
        let objection = self.agent.unless_stopped(hooks::fire(providers, &mut event)).await?.pop();
        let result = event.input;
        match objection {
            None => {
                let (call, input) = (self.call.id.clone(), (result != *input).then(|| result.clone()));
                self.journal.record(Body::GateVerdict { call, gate, passed: true, reason: None, input });
                Ok(result)
            }
            Some(Objection::Pause(pause)) => Err(Refusal::Later(pause.into())),
            Some(Objection::Cancel(why)) => {
                self.journal.record(refused(self.call, gate, &why));
                Err(Refusal::Result(denial(&why)))
            }
            Some(Objection::Abort(why)) => {
                self.journal.record(refused(self.call, gate, &why));
                Err(Refusal::Abort(denial(&why), Objection::Abort(why).into()))
            }
        }
    }
}
