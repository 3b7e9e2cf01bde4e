//! Replies that a run must not end on.

use super::Agent;
use crate::{
    event::{Ending, Pause},
    message::{Block, Message, spoken_text, tool_calls},
    model::{Reply, StopReason},
    tool_kind::ToolSpec,
};
use serde_json::Value;

/// After so many in a row, the model is not asked again.
const MAX_UNFINISHED_REPLIES: u32 = 3;

impl Agent {
    /// None of such a reply's calls runs, and something follows it for the model to answer.
    pub(super) async fn follow_if_unfinished(&self, reply: &Reply) -> Result<(), Ending> {
        let (why, advice, pause) = match reply.stop {
            StopReason::Finished => return Ok(()),
            StopReason::Refused => (
                "Your reply was stopped before its end",
                "Go on if you can, or else say why not.",
                Pause::Filtered,
            ),
            StopReason::CutOff => (
                "Your reply was cut off at the output limit",
                "Go on from where it ended, and send less at a time.",
                Pause::CutOff,
            ),
            StopReason::Unfinished => (
                "Your reply did not arrive as a finished answer or tool call",
                "Go on. A call that is written out as text does not run.",
                Pause::NoAnswer,
            ),
        };
        let journal = self.journal();
        journal.close_open_calls(why);
        let text = format!("{why}. {advice}");
        self.supervisor
            .add_message(Message::Notice { text })
            .await?;

        let in_a_row = journal.conversation().unfinished_replies;
        if pause == Pause::Filtered || in_a_row >= MAX_UNFINISHED_REPLIES {
            return Err(pause.into());
        }
        Ok(())
    }
}

/// Whether a reply that its server calls finished holds neither an answer nor a call.
pub(super) fn comes_to_nothing(blocks: &[Block], tools: &[ToolSpec]) -> bool {
    let text = spoken_text(blocks);
    let text = text.trim();
    tool_calls(blocks).next().is_none() && (text.is_empty() || is_call_as_text(text, tools))
}

/// What a server passes on when its parser does not know the model's way of calling.
fn is_call_as_text(text: &str, tools: &[ToolSpec]) -> bool {
    let has_marks = text.starts_with("[TOOL_CALLS]")
        || ["</tool_call>", "</function>", "</function_calls>"]
            .iter()
            .any(|mark| text.ends_with(mark));
    let bare = text.trim_matches('`').trim_start_matches("json");
    let call: Value = serde_json::from_str(bare).unwrap_or_default();
    let has_arguments = call.get("arguments").or(call.get("parameters")).is_some();
    let name = call.get("name").and_then(Value::as_str);
    has_marks || has_arguments && tools.iter().any(|tool| Some(tool.name.as_str()) == name)
}
