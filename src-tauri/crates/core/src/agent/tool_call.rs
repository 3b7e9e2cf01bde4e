//! One tool call, from the gate to its result.

use super::Agent;
use crate::event::{Ending, EventKind};
use crate::gate::{self, Passage, Refusal};
use crate::hooks::{AfterToolCall, Objection};
use crate::journal::{Delta, Journal};
use crate::message::{Outcome, ToolCall};
use crate::network::{ConnectRequest, UntimedWait};
use crate::tool::{ToolContext, ToolError, ToolOutput};
use tokio_util::sync::CancellationToken;

impl Agent {
    pub(super) async fn call_tool(
        &self,
        journal: &mut Journal,
        call: &ToolCall,
    ) -> Result<(), Ending> {
        if self.stop.is_cancelled() {
            return Err(Ending::Stopped);
        }

        let passed = gate::pass(self, journal, call).await;
        let input = passed
            .as_ref()
            .map_or(&call.input, |passage| passage.cleared.input())
            .clone();
        let (mut output, mut ending) = match passed {
            Ok(passage) => self.execute(journal, call, passage).await?,
            Err(Refusal::Result(output)) => (output, None),
            Err(Refusal::Abort(output, ending)) => (output, Some(ending)),
            Err(Refusal::Later(ending)) => return Err(ending),
        };

        let mut after = AfterToolCall {
            run: journal.state(),
            tool: &call.name,
            input: &input,
            withheld: false,
            output: &mut output,
        };
        for objection in self
            .guards()
            .registry
            .fire(&mut after)
            .await
            .record(journal)
        {
            if let Objection::Cancel(why) | Objection::Broken(why) | Objection::Abort(why) =
                &objection
            {
                output.content = format!("The result was withheld. {why}");
            }
            if !matches!(objection, Objection::Cancel(_) | Objection::Broken(_)) {
                ending = ending.or(Some(objection.into()));
            }
        }
        journal.record_result(&call.id, output);
        self.announce_last_message(journal).await?;
        if matches!(ending, Some(Ending::Failed { .. })) {
            journal.close_open_calls("The run ended");
        }
        ending.map_or(Ok(()), Err)
    }

    async fn execute(
        &self,
        journal: &mut Journal,
        call: &ToolCall,
        passage: Passage,
    ) -> Result<(ToolOutput, Option<Ending>), Ending> {
        let Passage {
            tool,
            cleared,
            remark,
        } = passage;
        journal.record(EventKind::ToolStarted {
            call: call.id.clone(),
            input: cleared.input().clone(),
        });
        journal.commit().await?;

        let log = journal.log();
        let on_output = |text: &str| log.stream(Delta::Output(text.into()));
        let waits = UntimedWait::default();
        let finished = CancellationToken::new();
        let (recorder, recorded) = std::sync::mpsc::channel();
        let guards = self.guards();
        let context = ToolContext {
            sandbox: guards.sandbox.as_ref(),
            stop: &self.stop,
            waits: &waits,
            on_output: &on_output,
            record: &|kind| drop(recorder.send(kind)),
        };
        let work = async {
            let _finished = finished.drop_guard_ref();
            tool.execute(cleared, context).await
        };
        let (result, (mut told, mut ending)) =
            tokio::join!(work, self.judge_connections(journal, &waits, &finished));
        recorded.try_iter().for_each(|kind| journal.record(kind));
        if !tool.only_reads() {
            match self.take_checkpoint(journal, &call.id).await {
                Ok(note) => told += &note,
                // The next call would change files that could not be put back.
                Err(problem) => ending = Some(problem.into()),
            }
        }
        let mut output = result.unwrap_or_else(|error| match error {
            ToolError::SandboxDown(problem) => {
                ending = Some(problem.into());
                ToolOutput::ended(Outcome::NotStarted, "Not started. The sandbox was down.")
            }
            ToolError::Failed(why) => ToolOutput::ended(Outcome::Failed, why),
            ToolError::SandboxLost(why) => ToolOutput::ended(
                Outcome::Interrupted,
                format!(
                    "Interrupted: {why} The call may have had effects. Check before you repeat it."
                ),
            ),
        });
        if let Some(remark) = remark {
            output.content = format!("{remark}\n\n{}", output.content);
        }
        output.content += &told;
        Ok((output, ending))
    }

    /// A question outlasts a command that gives up on it, so that the next try can succeed. /// Returns what to tell the model, and how the invocation must end after this call, if it must.
    async fn judge_connections(
        &self,
        journal: &mut Journal,
        waits: &UntimedWait,
        finished: &CancellationToken,
    ) -> (String, Option<Ending>) {
        let mut requests = self.connections.lock().await;
        let mut told = String::new();
        let mut ending = None;
        while let Some(Some(ConnectRequest {
            host,
            port,
            verdict,
        })) = finished.run_until_cancelled(requests.recv()).await
        {
            let decided = match waits
                .during(gate::connect(self, journal, &host, port))
                .await
            {
                Ok(decided) => decided,
                Err(Ending::Stopped) => break,
                Err(other) => {
                    ending = Some(other);
                    Err("it could not be decided now. Try again.".into())
                }
            };
            match &decided {
                Err(why) => told += &format!("\n[Connection to {host}:{port}: {why}]"),
                Ok(()) if finished.is_cancelled() => {
                    told += &format!("\n[{host}:{port} is allowed now. Try again.]")
                }
                Ok(()) => {}
            }
            let _ = verdict.send(decided);
        }
        (told, ending)
    }
}
