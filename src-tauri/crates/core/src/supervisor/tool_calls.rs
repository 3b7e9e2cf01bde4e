//! One tool call, from the gate to its result.

use super::Supervisor;
use crate::{
    delta::Delta,
    event::{Ending, EventKind},
    gate::{CallGate, Refusal},
    hooks::{AfterToolCall, Objection, SideModel},
    message::{Outcome, ToolCall, ToolOutput},
    prelude::*,
    snapshots::StepEffects,
    text::listed,
    tool::{Cleared, ToolContext, ToolError},
    tool_kind::ToolKind,
};
use tokio_util::sync::CancellationToken;

pub enum Authorization {
    /// The intent is on disk. Have the call executed, then completed.
    Cleared(Cleared),
    /// The call is over. This result has been through the hooks, and is on record.
    Refused(ToolOutput),
}

impl Supervisor {
    /// The gate. `model` is lent to the plugins that judge the call.
    pub async fn authorize(
        &self,
        call: &ToolCall,
        model: Option<&dyn SideModel>,
    ) -> Result<Authorization, Ending> {
        let journal = self.journal();
        if self.run.stop.is_cancelled() {
            return Err(Ending::Stopped);
        }
        if journal.state().summary.running_calls.contains(&call.id) {
            return Err(Problem::new(Code::Usage, "This call has been started already.").into());
        }
        self.judge_changes().await?;
        let gate = CallGate {
            run: &self.run,
            call,
            model,
        };
        let (output, ending) = match gate.pass().await {
            Ok(cleared) => {
                self.snapshots.take_users_changes(journal).await?;
                journal.record(EventKind::ToolStarted {
                    call: call.id.clone(),
                    input: cleared.input.clone(),
                });
                journal.commit().await?;
                return Ok(Authorization::Cleared(cleared));
            }
            Err(Refusal::Refused(output)) => (output, None),
            Err(Refusal::Aborted(output, ending)) => (output, Some(*ending)),
            Err(Refusal::Postponed(ending)) => return Err(ending),
        };
        self.close_call(&call.id, output, ending)
            .await
            .map(Authorization::Refused)
    }

    /// An agent that runs its own tools skips this. After an error, the call has been completed.
    pub async fn execute(&self, mut cleared: Cleared) -> Result<ToolOutput, Ending> {
        let call = cleared.call.clone();
        let tool = cleared.tool.clone();
        let remark = cleared.remark.take();
        let command = cleared
            .input
            .get("command")
            .and_then(Value::as_str)
            .map(str::to_owned);
        let command = command.filter(|_| tool.spec().kind == ToolKind::Shell);
        let guards = self.run.guards();
        let context = ToolContext {
            sandbox: guards.sandbox.as_ref(),
            stop: &self.run.stop,
            waits: &self.waits,
            on_output: &|text| self.journal().stream(Delta::Output(text.into())),
        };
        let finished = CancellationToken::new();
        let work = async {
            let _finished = finished.drop_guard_ref();
            tool.execute(cleared, context).await
        };
        let judging = self.judge_connections(command.as_deref(), &finished);
        let (result, connections) = tokio::join!(work, judging);

        let mut ending = connections.ending;
        let mut output = match result {
            Ok(output) => output,
            Err(ToolError::Failed(why)) => ToolOutput::ended(Outcome::Failed, why),
            Err(ToolError::SandboxLost(why)) => {
                let advice = "The call may have had effects. Check before you repeat it.";
                ToolOutput::ended(Outcome::Interrupted, format!("Interrupted: {why} {advice}"))
            }
            Err(ToolError::SandboxDown(problem)) => {
                ending = Some(problem.into());
                ToolOutput::ended(Outcome::NotStarted, "Not started. The sandbox was down.")
            }
        };
        output.preface(remark.as_deref());
        output.content += &connections.notes;
        match ending {
            None => Ok(output),
            Some(_) => self.close_call(&call, output, ending).await,
        }
    }

    /// Takes the checkpoint, has the result masked and recorded, and has what the call changed
    /// judged. Returns what the model may read.
    pub async fn complete(&self, call: &str, output: ToolOutput) -> Result<ToolOutput, Ending> {
        if !self
            .journal()
            .state()
            .summary
            .running_calls
            .iter()
            .any(|id| id == call)
        {
            return Err(Problem::new(Code::Usage, "This call is not running.").into());
        }
        let output = self.close_call(call, output, None).await?;
        self.judge_changes().await?;
        Ok(output)
    }

    /// Gives a call its one result, and then returns `ending` or one that has come up meanwhile.
    async fn close_call(
        &self,
        id: &str,
        mut output: ToolOutput,
        mut ending: Option<Ending>,
    ) -> Result<ToolOutput, Ending> {
        let journal = self.journal();
        let open = journal.state().open_call(id).cloned().unwrap_or_default();
        if open.executed.is_some() && !open.kind.only_reads() {
            // After a failure, the next call would change files that could not be put back.
            if let Err(problem) = self.take_checkpoint(id, &mut output).await
                && !matches!(ending, Some(Ending::Failed { .. }))
            {
                ending = Some(problem.into());
            }
        }

        if let (ToolKind::Plan, Some(input)) = (open.kind, &open.executed) {
            self.record_plan(input);
        }
        let mut event = AfterToolCall {
            run: &journal.state(),
            tool: &open.call.name,
            kind: open.kind,
            input: open.executed.as_ref().unwrap_or(&open.call.input),
            withheld: false,
            output: &mut output,
        };
        let answers = self.run.guards().registry.fire(&mut event).await;
        for objection in answers.record(journal) {
            if let Objection::Cancel(why) | Objection::Broken(why) | Objection::Abort(why) =
                &objection
            {
                output.content = format!("The result was withheld. {why}");
                output.images.clear();
            }
            if !matches!(objection, Objection::Cancel(_) | Objection::Broken(_)) {
                ending.get_or_insert(objection.into());
            }
        }

        output.content = journal.without_keys(output.content);
        let message = journal.record_result(id, output.clone());
        self.announce(&message).await.require(journal)?;
        if let Some(Ending::Failed { .. }) = ending {
            journal.close_open_calls("The run ended");
        }
        match ending {
            Some(ending) => Err(ending),
            None => Ok(output),
        }
    }

    pub(super) async fn take_checkpoint(&self, call: &str, output: &mut ToolOutput) -> Result<()> {
        let StepEffects {
            changes,
            files,
            ignored,
        } = self.snapshots.take(call).await?;
        if changes.files > 0 {
            self.journal().record(EventKind::CheckpointTaken {
                call: call.into(),
                changes,
                files,
            });
        }
        if !ignored.is_empty() {
            let paths = listed(&ignored);
            output.content +=
                &format!("\n[Ignored, and so not delivered unless the user asks for it: {paths}.]");
        }
        Ok(())
    }

    fn record_plan(&self, input: &Value) {
        if let Some(Ok(steps)) = input.get("steps").map(Deserialize::deserialize) {
            self.journal().record(EventKind::PlanUpdated { steps });
        }
    }
}
