//! What an agent sends to its hook. Fields that Paddock does not need are passed over.

use paddock_core::{json::excess, prelude::*};

pub const MAX_EVENT_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventName {
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PostModelRequest,
    SubagentStop,
    Stop,
    StopFailure,
    SessionEnd,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct HookEvent {
    #[serde(rename = "hook_event_name")]
    pub name: EventName,
    pub session_id: Option<String>,
    pub cwd: Option<String>,
    pub prompt: Option<String>,
    pub last_assistant_message: Option<String>,
    pub tool_name: Option<String>,
    pub tool_use_id: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    pub tool_response: Value,
    #[serde(default)]
    pub error: Value,
    #[serde(default)]
    pub model: Value,
    #[serde(default)]
    pub token_usage: Value,
    pub request_id: Option<String>,
    pub transcript_path: Option<String>,
    pub agent_transcript_path: Option<String>,
}

impl HookEvent {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let refuse = |why: &str| Err(Problem::new(Code::Usage, format!("The event {why}.")));
        if bytes.len() > MAX_EVENT_BYTES {
            return refuse("is larger than 32 MB");
        }
        let event: Self =
            serde_json::from_slice(bytes).explain(Code::Usage, "The event cannot be read")?;
        if let Some(excess) = excess(&event.tool_input.to_string()) {
            return refuse(&format!("has arguments that are {excess}"));
        }
        if event.name == EventName::PreToolUse && event.tool().is_empty() {
            return refuse("names no tool");
        }
        Ok(event)
    }

    pub fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    pub fn call_id(&self) -> &str {
        self.tool_use_id.as_deref().unwrap_or_default()
    }
}
