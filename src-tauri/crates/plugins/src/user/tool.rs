//! A plugin's tool: a command that runs in the sandbox, with the arguments as JSON on its input.

use super::manifest::ToolEntry;
use crate::schema::Checked;
use paddock_core::{
    message::{Outcome, ToolOutput},
    prelude::*,
    sandbox::{Exit, Finished, Sandbox},
    tool::{Cleared, Tool, ToolContext, ToolError},
    tool_kind::{ToolKind, ToolSpec},
    user_file::{fault, read_text},
};
use std::path::Path;

const USUAL_SECONDS: u32 = 120;
const OUTPUT_CAP: usize = 4 << 20;
/// The file is written afresh for each call, so the agent cannot change it for a later one.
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
    seconds: u32,
}

impl CommandTool {
    pub fn new(entry: ToolEntry, folder: &Path, taken: &[String]) -> Result<Self> {
        let wrong = |why: &str| fault(&folder.join("plugin.toml"), None, why);
        if taken.contains(&entry.name) || entry.name.starts_with("mcp__") {
            return Err(wrong(&format!("the tool name {} is taken", entry.name)));
        }
        let read = |file: String| {
            read_text(&folder.join(&file), Code::Config)?
                .ok_or_else(|| wrong(&format!("the file {file} is missing")))
        };
        let spec = ToolSpec {
            name: entry.name,
            description: entry.description,
            schema: entry.schema,
            kind: ToolKind::PluginCommand,
        };
        Ok(Self {
            tool: Checked::new(spec).map_err(|why| wrong(&why))?,
            command: entry.command,
            file: entry.file.map(read).transpose()?.unwrap_or_default(),
            seconds: entry.timeout.map_or(USUAL_SECONDS, Into::into),
        })
    }
}

#[async_trait]
impl Tool for CommandTool {
    fn spec(&self) -> &ToolSpec {
        &self.tool.spec
    }

    async fn normalise(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        self.tool.check(input)
    }

    async fn execute(
        &self,
        call: Cleared,
        context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let arguments: &[&str] = &[&self.command, &call.input().to_string(), &self.file];
        let command = context.command(SCRIPT, arguments, self.seconds.into(), OUTPUT_CAP);
        let Finished { exit, output, .. } = context.sandbox.run(command).await?;
        let outcome = match exit {
            Exit::Code(0) if output.trim().is_empty() => {
                return Ok(ToolOutput::done("[Done.]", "done"));
            }
            Exit::Code(0) => return Ok(ToolOutput::done(output, "done")),
            Exit::Stopped => Outcome::Interrupted,
            _ => Outcome::Failed,
        };
        let content = format!("{}\n[{exit}. It may have had effects.]", output.trim_end());
        Ok(ToolOutput::ended(outcome, content).summarised(exit.to_string()))
    }
}
