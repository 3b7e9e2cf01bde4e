//! Running commands.

use crate::arguments::{Arguments, Kind, Signature, optional, required};
use async_trait::async_trait;
use paddock_core::approval::Preview;
use paddock_core::gate::Cleared;
use paddock_core::message::Outcome;
use paddock_core::sandbox::{Command, Exit, Finished, Sandbox};
use paddock_core::tool::{Proposal, Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use serde_json::Value;
use std::time::Duration;

const DEFAULT_SECONDS: u64 = 120;
const OUTPUT_CAP: usize = 24_000;
const MAX_COMMAND_BYTES: usize = 1 << 20;

pub(crate) struct SandboxBash;

const SANDBOX_BASH: Signature = Signature {
    name: "sandbox_bash",
    description: "Run a Bash command in the sandbox. Returns its output and exit status.",
    parameters: &[
        required("command", Kind::Text, ""),
        optional("timeout", Kind::Count(3_600), "Seconds; 120 unless given"),
    ],
};

#[async_trait]
impl Tool for SandboxBash {
    fn spec(&self) -> ToolSpec {
        SANDBOX_BASH.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        let input = SANDBOX_BASH.normalise(input, sandbox).await?;
        match input.text("command") {
            command if command.trim().is_empty() => Err(SANDBOX_BASH.wrong("command is empty")),
            command if command.contains('\0') => Err(SANDBOX_BASH.wrong("command holds a NUL character")),
            command if command.len() > MAX_COMMAND_BYTES => Err(SANDBOX_BASH.wrong("command is longer than 1 MB")),
            _ => Ok(input),
        }
    }

    async fn propose(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let preview = Preview::Command { command: input.text("command").into(), timeout_seconds: seconds(input) };
        Ok(Proposal { preview, binding: None })
    }

    async fn execute(&self, call: Cleared, context: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let seconds = seconds(call.input());
        let command = Command {
            script: call.input().text("command"),
            arguments: &[],
            timeout: Duration::from_secs(seconds),
            output_cap: OUTPUT_CAP,
            stop: context.stop,
            on_output: context.on_output,
        };
        Ok(report(context.sandbox.run(command).await?, seconds))
    }
}

fn seconds(input: &Value) -> u64 {
    input.count("timeout").unwrap_or(DEFAULT_SECONDS)
}

fn report(Finished { exit, mut output }: Finished, seconds: u64) -> ToolOutput {
    let (outcome, summary, closing) = match exit {
        Exit::Code(code) => (Outcome::Done, format!("exit {code}"), format!("[exit {code}]")),
        Exit::TimedOut => (
            Outcome::Failed,
            "timed out".into(),
            format!(
                "[Timed out after {seconds} s and was killed. It may have had effects. Give a longer timeout if it needs one.]"
            ),
        ),
        Exit::Stopped => (
            Outcome::Interrupted,
            "stopped".into(),
            "[Interrupted: the user stopped the run while this was running. It may have had effects.]".into(),
        ),
    };
    if !output.is_empty() && !output.ends_with('\n') {
        output.push('\n');
    }
    ToolOutput { outcome, content: output + &closing, summary }
}
