//! Keeps a large result out of the model's context, and lets the model fetch parts of it.

use crate::schema::Checked;
use async_trait::async_trait;
use paddock_core::gate::Cleared;
use paddock_core::hooks::{AfterToolCall, Flow, HookProvider, Plugin};
use paddock_core::problem::Explain;
use paddock_core::sandbox::Sandbox;
use paddock_core::text::{abridged, count};
use paddock_core::tool::{Tool, ToolContext, ToolError, ToolOutput, ToolSpec};
use paddock_core::{Code, Problem, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::path::PathBuf;
use std::sync::Arc;
use ts_rs::TS;

const TOOL: &str = "retrieve_offloaded_content";
const MAX_FETCHED_CHARS: usize = 12_000;
/// A longer line counts as several, so that a result on one line can be read in parts too.
const MAX_LINE_CHARS: usize = 1_000;
const MAX_PREVIEW_BYTES: usize = 4_000;
const USUAL_CONTEXT_LINES: u64 = 2;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct OffloadSettings {
    /// Unless this is set, only the results of plugins and MCP servers are long enough to be offloaded.
    pub above_bytes: Option<std::num::NonZeroU32>,
}

pub struct Offloading {
    above_bytes: usize,
    retrieve: Arc<Retrieve>,
}

struct Retrieve {
    tool: Checked,
    folder: PathBuf,
}

impl Offloading {
    /// More than any built-in tool returns.
    const USUAL_BYTES: usize = 40_000;

    pub fn new(settings: &OffloadSettings, folder: PathBuf) -> Result<Self> {
        let line = json!({ "type": "integer", "minimum": 1 });
        let range = json!({ "type": "object", "properties": { "start": line, "end": line }, "required": ["start", "end"] });
        let pattern = json!({ "type": "string", "description": "A regular expression" });
        let properties = json!({ "reference": { "type": "string" }, "pattern": pattern, "line_range": range, "context_lines": { "type": "integer", "minimum": 0, "maximum": 50 } });
        let schema =
            json!({ "type": "object", "properties": properties, "required": ["reference"] });
        let spec = ToolSpec {
            name: TOOL.into(),
            description: "Read lines of a result that was too long to show, or search it.".into(),
            schema,
        };
        let tool = Checked::new(spec).map_err(|why| Problem::new(Code::Hook, why))?;
        Ok(Self {
            above_bytes: settings
                .above_bytes
                .map_or(Self::USUAL_BYTES, |bytes| bytes.get() as usize),
            retrieve: Arc::new(Retrieve { tool, folder }),
        })
    }
}

impl Plugin for Offloading {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        vec![self.retrieve.clone()]
    }

    /// So that it stores what every masker has been through.
    fn has_last_word(&self) -> bool {
        true
    }
}

#[async_trait]
impl HookProvider for Offloading {
    fn name(&self) -> &str {
        "context-offloading"
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        let content = &mut event.output.content;
        let folder = &self.retrieve.folder;
        if event.withheld || event.tool == TOOL || content.len() <= self.above_bytes {
            return Ok(Flow::Continue);
        }
        let reference = format!("{:.12}", paddock_core::digest(&content));
        let stored = async {
            tokio::fs::create_dir_all(folder)
                .await
                .and(tokio::fs::write(folder.join(&reference), &content).await)
        };
        stored
            .await
            .explain(Code::Storage, "Cannot store the result")?;
        let size = format!(
            "{} bytes in {}",
            content.len(),
            count(lines(content).count(), "line", "lines")
        );
        let preview = abridged(content, MAX_PREVIEW_BYTES.min(self.above_bytes / 2));
        *content = format!(
            "{preview}\n[This is a preview of {size}. Fetch a range or matches with {TOOL}(reference=\"{reference}\").]"
        );
        Ok(Flow::Note(format!("stored {size} as {reference}")))
    }
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| {
        let mut rest = Some(line);
        std::iter::from_fn(move || {
            let line = rest?;
            let (part, more) = line.split_at(
                line.char_indices()
                    .nth(MAX_LINE_CHARS)
                    .map_or(line.len(), |(at, _)| at),
            );
            rest = Some(more).filter(|more| !more.is_empty());
            Some(part)
        })
    })
}

#[async_trait]
impl Tool for Retrieve {
    fn spec(&self) -> ToolSpec {
        self.tool.spec.clone()
    }

    fn only_reads(&self) -> bool {
        true
    }

    async fn normalise(&self, input: &Value, _sandbox: &dyn Sandbox) -> Result<Value, ToolError> {
        self.tool.check(input)
    }

    async fn execute(
        &self,
        call: Cleared,
        _context: ToolContext<'_>,
    ) -> Result<ToolOutput, ToolError> {
        let text = |name| call.input().get(name).and_then(Value::as_str);
        let number = |at| call.input().pointer(at).and_then(Value::as_u64);
        let unknown = || ToolError::Failed("Nothing is stored under this reference.".into());
        let reference = text("reference")
            .filter(|name| name.chars().all(|c| c.is_ascii_hexdigit()))
            .ok_or_else(unknown)?;
        let stored = tokio::fs::read_to_string(self.folder.join(reference))
            .await
            .map_err(|_| unknown())?;
        let pattern = regex::Regex::new(text("pattern").unwrap_or_default())
            .map_err(|error| ToolError::Failed(error.to_string()))?;
        let range = number("/line_range/start").unwrap_or(1)
            ..=number("/line_range/end").unwrap_or(u64::MAX);
        let numbered: Vec<_> = (1..)
            .zip(lines(&stored))
            .filter(|(number, _)| range.contains(number))
            .collect();
        let around = number("/context_lines").unwrap_or(USUAL_CONTEXT_LINES) as usize;
        let mut shown = String::new();
        let mut next = 0;
        for (found, _) in numbered
            .iter()
            .enumerate()
            .filter(|(_, (_, line))| pattern.is_match(line))
        {
            for (number, line) in numbered
                .get(found.saturating_sub(around).max(next)..numbered.len().min(found + around + 1))
                .unwrap_or_default()
            {
                if shown.len() + line.len() > MAX_FETCHED_CHARS {
                    return Ok(ToolOutput::done(
                        format!("{shown}[There is more. Go on from line {number}.]"),
                        "part",
                    ));
                }
                shown += &format!("{number}: {line}\n");
            }
            next = found + around + 1;
        }
        let summary = count(shown.lines().count(), "line", "lines");
        Ok(ToolOutput::done(
            if shown.is_empty() {
                "[No line matches.]".into()
            } else {
                shown
            },
            summary,
        ))
    }
}
