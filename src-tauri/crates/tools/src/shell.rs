//! `sandbox_bash` and `run_python`.

use crate::prelude::*;
use paddock_core::{
    approval::Preview,
    line_part::hidden_failures,
    message::Outcome,
    sandbox::{Exit, Finished},
};

const OUTPUT_CAP: usize = 24_000;
const PYTHON_TAIL_BYTES: usize = 4_000;
const MAX_SOURCE_BYTES: usize = 1 << 20;

/// Prints the number of the command's process group, and the file for its output.
const START_IN_BACKGROUND: &str = r#"
mkdir -p "$PADDOCK_OUTPUTS" && file=$(mktemp "$PADDOCK_OUTPUTS/job-XXXXXX.txt") || exit
setsid bash -c 'bash -c "$0"; echo "[exit $?]"' "$1" >"$file" 2>&1 </dev/null &
printf '%s %s' $! "$file""#;

/// Run a Bash command in the sandbox. Returns its output and exit status.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct SandboxBash {
    command: String,
    /// Seconds; 120 unless given
    timeout: Option<Count<1>>,
    /// Return at once, and name a file that gets the output
    background: Option<bool>,
}

impl SandboxBash {
    async fn start_in_background(&self, context: ToolContext<'_>) -> Result<ToolOutput> {
        let arguments = [self.command.as_str()];
        let command = context.command(START_IN_BACKGROUND, &arguments, 30, OUTPUT_CAP);
        let finished = context.sandbox.run(command).await?;
        let started = finished
            .output
            .split_once(' ')
            .filter(|_| finished.exit == Exit::Code(0));
        let Some((process, file)) = started else {
            return Ok(report(finished, 30));
        };
        let text = format!(
            "Started. Its output goes to {file}, and its exit status after that. \
             End it with `kill -- -{process}`. It ends when you finish, at the latest."
        );
        Ok(ToolOutput::done(text, "in the background"))
    }

    fn seconds(&self) -> u64 {
        self.timeout.map_or(120, |seconds| seconds.0)
    }
}

impl TypedTool for SandboxBash {
    const NAME: &str = "sandbox_bash";
    const KIND: ToolKind = ToolKind::Shell;
    /// Whether the sandbox runs programs.
    type Needs = bool;

    fn check(&mut self) -> Result<(), String> {
        check_timeout(&mut self.timeout)?;
        check_source("command", &self.command)
    }

    async fn propose(&self, _: &dyn Sandbox) -> Result<Option<Proposal>> {
        let preview = Preview::Command {
            command: self.command.clone(),
            background: self.background == Some(true),
            timeout_seconds: self.seconds(),
        };
        Ok(Some(preview.into()))
    }

    async fn run(self, runs_programs: &bool, context: ToolContext<'_>) -> Result<ToolOutput> {
        match self.background {
            Some(true) if *runs_programs => return self.start_in_background(context).await,
            Some(true) => return Err(ToolError::Failed("This shell has no background.".into())),
            _ => {}
        }
        let mut command = context.command(&self.command, &[], self.seconds(), OUTPUT_CAP);
        command.keep_above = Some(OUTPUT_CAP);
        // Finding the parts out takes a second trip to the sandbox.
        command.with_parts = self.command.trim().contains(['|', ';', '&', '\n']);
        Ok(report(context.sandbox.run(command).await?, self.seconds()))
    }
}

/// Run Python code in the sandbox. Returns the end of its output.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct RunPython {
    code: String,
    /// Seconds; 10 unless given
    timeout: Option<Count<1>>,
}

impl RunPython {
    fn seconds(&self) -> u64 {
        self.timeout.map_or(10, |seconds| seconds.0)
    }
}

impl TypedTool for RunPython {
    const NAME: &str = "run_python";
    const KIND: ToolKind = ToolKind::Code;
    type Needs = ();

    fn check(&mut self) -> Result<(), String> {
        check_timeout(&mut self.timeout)?;
        check_source("code", &self.code)
    }

    async fn propose(&self, _: &dyn Sandbox) -> Result<Option<Proposal>> {
        let preview = Preview::Code {
            code: self.code.clone(),
            timeout_seconds: self.seconds(),
        };
        Ok(Some(preview.into()))
    }

    async fn run(self, _: &(), context: ToolContext<'_>) -> Result<ToolOutput> {
        let script = r#"printf %s "$1" | python3 -"#;
        let arguments = [self.code.as_str()];
        let mut command = context.command(script, &arguments, self.seconds(), OUTPUT_CAP);
        command.keep_above = Some(PYTHON_TAIL_BYTES);
        let mut finished = context.sandbox.run(command).await?;
        let output = &mut finished.output;
        if let Some(excess @ 1..) = output.len().checked_sub(PYTHON_TAIL_BYTES) {
            let note = "[Only the end of the output is shown.]\n";
            output.replace_range(..output.ceil_char_boundary(excess), note);
        }
        Ok(report(finished, self.seconds()))
    }
}

/// Models that know other agents' tools count in milliseconds.
fn check_timeout(timeout: &mut Option<Count<1>>) -> Result<(), String> {
    match timeout {
        None | Some(Count(..=3_600)) => {}
        Some(Count(millis @ 10_000..=3_600_000)) if millis.is_multiple_of(1_000) => {
            *millis /= 1_000
        }
        Some(_) => return Err("timeout: it must be a whole number from 1 to 3600".into()),
    }
    Ok(())
}

fn check_source(name: &str, source: &str) -> Result<(), String> {
    match source {
        _ if source.trim().is_empty() => Err(format!("{name} is empty")),
        _ if source.contains('\0') => Err(format!("{name} holds a NUL character")),
        _ if source.len() > MAX_SOURCE_BYTES => Err(format!("{name} is longer than 1 MB")),
        _ => Ok(()),
    }
}

pub(crate) fn report(
    Finished {
        exit,
        mut output,
        parts,
        kept,
    }: Finished,
    seconds: u64,
) -> ToolOutput {
    let (outcome, closing) = match exit {
        Exit::Code(_) => (Outcome::Done, exit.to_string()),
        Exit::OutOfMemory => (
            Outcome::Failed,
            "The sandbox ran out of memory, and a process was killed. \
             Work on less at a time, or with fewer jobs."
                .into(),
        ),
        Exit::TimedOut => (
            Outcome::Failed,
            format!(
                "Timed out after {seconds} s and was killed. It may have had effects. \
                 Give a longer timeout if it needs one."
            ),
        ),
        Exit::Stopped => (
            Outcome::Interrupted,
            "Interrupted: the user stopped the run while this was running. \
             It may have had effects."
                .into(),
        ),
    };
    if !output.is_empty() && !output.ends_with('\n') {
        output.push('\n');
    }
    if let Some(file) = kept {
        output += &format!("[The whole output, up to 16 MB, is in {file}]\n");
    }
    let mut result = ToolOutput::ended(outcome, format!("{output}[{closing}]"));
    result.summary = exit.to_string();
    if let Exit::Code(code) = exit {
        result.exit_code = Some(code);
        if let Some(failures) = hidden_failures(&parts, code) {
            result.content += &format!("\n[Part of this line failed: {failures}.]");
            result.summary += &format!(", but {failures}");
        }
    }
    result.parts = parts;
    result
}
