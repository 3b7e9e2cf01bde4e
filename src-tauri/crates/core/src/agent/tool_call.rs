//! One tool call, from the gate to its result.

use super::Agent;
use crate::event::{Body, Ending};
use crate::gate::{self, Passage, Refusal};
use crate::hooks::{AfterToolCall, Objection};
use crate::journal::{Delta, Journal};
use crate::message::{Outcome, ToolCall};
use crate::tool::{ToolContext, ToolError, ToolOutput};

impl Agent {
    pub(super) async fn call_tool(&self, journal: &mut Journal, call: &ToolCall) -> Result<(), Ending> {
        if self.stop.is_cancelled() {
            return Err(Ending::Stopped);
        }
        let (mut output, mut ending) = match gate::pass(self, journal, call).await {
            Ok(passage) => (self.execute(journal, call, passage).await?, None),
            Err(Refusal::Result(output)) => (output, None),
            Err(Refusal::Abort(output, ending)) => (output, Some(ending)),
            Err(Refusal::Later(ending)) => return Err(ending),
        };

        let mut after = AfterToolCall { run: journal.state(), tool: &call.name, output: &mut output };
        for objection in self.registry.fire(&mut after).await {
            if let Objection::Cancel(why) | Objection::Abort(why) = &objection {
                output.content = format!("The result was withheld. {why}");
            }
            if !matches!(objection, Objection::Cancel(_)) {
                ending = ending.or(Some(objection.into()));
            }
        }
        journal.record_result(&call.id, output);
        self.announce_last_message(journal).await?;
        if matches!(ending, Some(Ending::Failed { .. })) {
            journal.close_open_calls("A hook ended the run");
        }
        ending.map_or(Ok(()), Err)
    }

    async fn execute(&self, journal: &mut Journal, call: &ToolCall, passage: Passage) -> Result<ToolOutput, Ending> {
        let Passage { tool, cleared, remark } = passage;
        journal.record(Body::ToolStarted { call: call.id.clone(), input: cleared.input().clone() });
        journal.commit().await?;

        let log = journal.log();
        let on_output = |text: &str| log.stream(Delta::Output(text.into()));
        let context = ToolContext { sandbox: self.sandbox.as_ref(), stop: &self.stop, on_output: &on_output };
        let mut output = tool.execute(cleared, context).await.unwrap_or_else(|error| match error {
            ToolError::Failed(why) => ToolOutput::ended(Outcome::Failed, why),
            ToolError::SandboxLost(why) => ToolOutput::ended(
                Outcome::Interrupted,
                format!("Interrupted: {why} The call may have had effects. Check before you repeat it."),
            ),
        });
        if let Some(remark) = remark {
            output.content = format!("{remark}\n\n{}", output.content);
        }
        Ok(output)
    }
}
