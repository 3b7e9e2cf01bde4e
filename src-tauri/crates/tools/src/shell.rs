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
const PYTHON_SECONDS: u64 = 10;
const PYTHON_TAIL_BYTES: usize = 4_000;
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
        check_source(
            &SANDBOX_BASH,
            "command",
            SANDBOX_BASH.normalise(input, sandbox).await?,
        )
    }

    async fn propose(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let preview = Preview::Command {
            command: input.text("command").into(),
            timeout_seconds: seconds(input),
        };
        Ok(Proposal {
            preview,
            binding: None,
        })
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let seconds = seconds(call.input());
        Ok(report(
            run(&context, call.input().text("command"), &[], seconds).await?,
            seconds,
        ))
    }
}

fn seconds(input: &Value) -> u64 {
    input.count("timeout").unwrap_or(DEFAULT_SECONDS)
}

pub(crate) struct RunPython;

const RUN_PYTHON: Signature = Signature {
    name: "run_python",
    description: "Run Python code in the sandbox. Returns the end of its output.",
    parameters: &[
        required("code", Kind::Text, ""),
        optional("timeout", Kind::Count(3_600), "Seconds; 10 unless given"),
    ],
};

#[async_trait]
impl Tool for RunPython {
    fn spec(&self) -> ToolSpec {
        RUN_PYTHON.spec()
    }

    async fn normalise(&self, input: &Value, sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        check_source(
            &RUN_PYTHON,
            "code",
            RUN_PYTHON.normalise(input, sandbox).await?,
        )
    }

    async fn propose(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Proposal, ToolError> {
        let preview = Preview::Code {
            code: input.text("code").into(),
            timeout_seconds: input.count("timeout").unwrap_or(PYTHON_SECONDS),
        };
        Ok(Proposal {
            preview,
            binding: None,
        })
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let seconds = call.input().count("timeout").unwrap_or(PYTHON_SECONDS);
        let mut finished = run(
            &context,
            r#"printf %s "$1" | python3 -"#,
            &[call.input().text("code")],
            seconds,
        )
        .await?;
        let start = finished
            .output
            .ceil_char_boundary(finished.output.len().saturating_sub(PYTHON_TAIL_BYTES));
        if start > 0 {
            finished.output.replace_range(
                ..start,
                "[Only the end of the output is shown. Write it to a file to see more.]\n",
            );
        }
        Ok(report(finished, seconds))
    }
}

fn check_source(signature: &Signature, name: &str, input: Value) -> Result<Value, ToolError> {
    match input.text(name) {
        source if source.trim().is_empty() => Err(signature.wrong(&format!("{name} is empty"))),
        source if source.contains('\0') => {
            Err(signature.wrong(&format!("{name} holds a NUL character")))
        }
        source if source.len() > MAX_COMMAND_BYTES => {
            Err(signature.wrong(&format!("{name} is longer than 1 MB")))
        }
        _ => Ok(input),
    }
}

async fn run(
    context: &ToolContext<'_>,
    script: &str,
    arguments: &[&str],
    seconds: u64,
) -> Result<Finished, ToolError> {
    let ToolContext {
        sandbox,
        stop,
        waits,
        on_output,
        ..
    } = *context;
    let timeout = Duration::from_secs(seconds);
    Ok(sandbox
        .run(Command {
            script,
            arguments,
            timeout,
            waits,
            output_cap: OUTPUT_CAP,
            stop,
            on_output,
        })
        .await?)
}

pub(crate) fn report(Finished { exit, mut output }: Finished, seconds: u64) -> ToolOutput {
    let (outcome, summary, closing) = match exit {
        Exit::Code(code) => (Outcome::Done, format!("exit {code}"), format!("[exit {code}]")),
        Exit::OutOfMemory => (
            Outcome::Failed,
            "out of memory".into(),
            "[The sandbox ran out of memory, and a process was killed. Work on less at a time, or with fewer jobs.]"
                .into(),
        ),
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
    ToolOutput {
        outcome,
        content: output + &closing,
        summary,
    }
}
