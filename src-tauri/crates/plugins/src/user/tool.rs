//! A plugin's tool: a command that runs in the sandbox, with the arguments as JSON on its input.

use super::manifest::ToolEntry;
use crate::schema::Checked;
use async_trait::async_trait;
use paddock_core::gate::Cleared;
use paddock_core::message::Outcome;
use paddock_core::sandbox::{Command, Exit, Sandbox};
use paddock_core::tool::{Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use paddock_core::user_file::{fault, read_text};
use paddock_core::{Code, Result};
use serde_json::Value;
use std::path::Path;
use std::time::Duration;

const USUAL_SECONDS: u32 = 120;
const OUTPUT_CAP: usize = 4 << 20;
/// The file is written afresh for each call, so the agent's changes to an earlier one have no effect.
const SCRIPT: &str = r#"PADDOCK_FILE=$(mktemp) && printf %s "$3" >"$PADDOCK_FILE" || exit
export PADDOCK_FILE
printf %s "$2" | bash -c "$1"
status=$?
rm -f "$PADDOCK_FILE"
exit $status"#;

pub(super) struct CommandTool {
    tool: Checked,
    command: String,
    file: String,
    timeout: Duration,
}

impl CommandTool {
    pub fn new(
        ToolEntry {
            name,
            description,
            schema,
            command,
            file,
            timeout,
        }: ToolEntry,
        folder: &Path,
    ) -> Result<Self> {
        let wrong = |why: &str| fault(&folder.join("plugin.toml"), None, why);
        let read = |file: String| {
            read_text(&folder.join(&file), Code::Config)?
                .ok_or_else(|| wrong(&format!("the file {file} is missing")))
        };
        Ok(Self {
            tool: Checked::new(ToolSpec {
                name,
                description,
                schema,
            })
            .map_err(|why| wrong(&why))?,
            command,
            file: file.map(read).transpose()?.unwrap_or_default(),
            timeout: Duration::from_secs(timeout.map_or(USUAL_SECONDS, Into::into).into()),
        })
    }
}

#[async_trait]
impl Tool for CommandTool {
    fn spec(&self) -> ToolSpec {
        self.tool.spec.clone()
    }

    async fn normalise(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        self.tool.check(input)
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let ToolContext {
            sandbox,
            stop,
            waits,
            on_output,
            ..
        } = context;
        let arguments: &[&str] = &[&self.command, &call.input().to_string(), &self.file];
        let finished = sandbox
            .run(Command {
                script: SCRIPT,
                arguments,
                timeout: self.timeout,
                waits,
                output_cap: OUTPUT_CAP,
                stop,
                on_output,
            })
            .await?;
        let (outcome, summary) = match finished.exit {
            Exit::Code(0) if finished.output.trim().is_empty() => {
                return Ok(ToolOutput::done("[Done.]", "done"));
            }
            Exit::Code(0) => return Ok(ToolOutput::done(finished.output, "done")),
            Exit::Code(code) => (Outcome::Failed, format!("exit {code}")),
            Exit::OutOfMemory => (Outcome::Failed, "out of memory".into()),
            Exit::TimedOut => (Outcome::Failed, "timed out".into()),
            Exit::Stopped => (Outcome::Interrupted, "stopped".into()),
        };
        Ok(ToolOutput {
            outcome,
            content: format!(
                "{}\n[{summary}. It may have had effects.]",
                finished.output.trim_end()
            ),
            summary,
        })
    }
}
