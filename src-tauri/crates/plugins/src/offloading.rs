//! Keeps a large result out of the model's context, and lets the model fetch parts of it.

use paddock_core::{
    hooks::{AfterToolCall, Flow, HookProvider, Plugin},
    message::ToolOutput,
    prelude::*,
    text::{abridged, count},
    tool::{Count, Tool, ToolContext, ToolError, Typed, TypedTool},
    tool_kind::ToolKind,
};
use std::path::PathBuf;

const TOOL: &str = "retrieve_offloaded_content";
const MAX_FETCHED_CHARS: usize = 12_000;
/// A longer line counts as several, so that a result on one line can be read in parts too.
const MAX_LINE_CHARS: usize = 1_000;
const MAX_PREVIEW_BYTES: usize = 4_000;
const USUAL_CONTEXT_LINES: u64 = 2;
/// More than any built-in tool returns.
const USUAL_ABOVE_BYTES: u32 = 40_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OffloadSettings {
    /// Unless this is set, only the results of plugins and MCP servers are long enough.
    pub above_bytes: Option<std::num::NonZeroU32>,
}

pub struct Offloading {
    above_bytes: usize,
    folder: PathBuf,
    retrieve: Arc<dyn Tool>,
}

impl Offloading {
    pub fn new(settings: &OffloadSettings, folder: PathBuf) -> Self {
        Self {
            above_bytes: settings.above_bytes.map_or(USUAL_ABOVE_BYTES, u32::from) as usize,
            retrieve: Typed::<Retrieve>::tool(Some(folder.clone())),
            folder,
        }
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
        if event.withheld || event.tool == TOOL || content.len() <= self.above_bytes {
            return Ok(Flow::Continue);
        }
        let reference = format!("{:.12}", paddock_core::digest(&content));
        let created = tokio::fs::create_dir_all(&self.folder).await;
        let written = tokio::fs::write(self.folder.join(&reference), &content).await;
        created
            .and(written)
            .explain(Code::Storage, "Cannot store the result")?;
        let size = format!(
            "{} bytes in {}",
            content.len(),
            count(lines(content).len(), "line", "lines")
        );
        let preview = abridged(content, MAX_PREVIEW_BYTES.min(self.above_bytes / 2));
        *content = format!(
            "{preview}\n[This is a preview of {size}. \
             Fetch a range or matches with {TOOL}(reference=\"{reference}\").]"
        );
        Ok(Flow::Note(format!("stored {size} as {reference}")))
    }
}

fn lines(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for mut line in text.lines() {
        while let Some((at, _)) = line.char_indices().nth(MAX_LINE_CHARS) {
            let (part, rest) = line.split_at(at);
            parts.push(part);
            line = rest;
        }
        parts.push(line);
    }
    parts
}

/// Read lines of a result that was too long to show, or search it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Retrieve {
    reference: String,
    /// A regular expression
    pattern: Option<String>,
    line_range: Option<LineRange>,
    context_lines: Option<Count<0, 50>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct LineRange {
    start: Count<1>,
    end: Count<1>,
}

impl TypedTool for Retrieve {
    const NAME: &str = TOOL;
    const KIND: ToolKind = ToolKind::Lookup;
    type Needs = PathBuf;

    async fn run(self, folder: &PathBuf, _: ToolContext<'_>) -> Result<ToolOutput, ToolError> {
        let unknown = || ToolError::Failed("Nothing is stored under this reference.".into());
        if !self.reference.chars().all(|c| c.is_ascii_hexdigit()) {
            return Err(unknown());
        }
        let stored = tokio::fs::read_to_string(folder.join(&self.reference))
            .await
            .map_err(|_| unknown())?;
        let pattern = regex::Regex::new(&self.pattern.unwrap_or_default())
            .map_err(|error| ToolError::Failed(error.to_string()))?;
        let range = self
            .line_range
            .map_or(1..=u64::MAX, |range| range.start.0..=range.end.0);
        let mut numbered: Vec<_> = (1..).zip(lines(&stored)).collect();
        numbered.retain(|(number, _)| range.contains(number));
        let matches: Vec<_> = numbered
            .iter()
            .map(|(_, line)| pattern.is_match(line))
            .collect();
        let around = self
            .context_lines
            .map_or(USUAL_CONTEXT_LINES, |lines| lines.0) as usize;

        let mut shown = String::new();
        for (index, (number, line)) in numbered.into_iter().enumerate() {
            let mut near = index.saturating_sub(around)..=index + around;
            if !near.any(|other| matches.get(other) == Some(&true)) {
                continue;
            }
            if shown.len() + line.len() > MAX_FETCHED_CHARS {
                shown += &format!("[There is more. Go on from line {number}.]");
                return Ok(ToolOutput::done(shown, "part"));
            }
            shown += &format!("{number}: {line}\n");
        }
        let summary = count(shown.lines().count(), "line", "lines");
        if shown.is_empty() {
            shown = "[No line matches.]".into();
        }
        Ok(ToolOutput::done(shown, summary))
    }
}
