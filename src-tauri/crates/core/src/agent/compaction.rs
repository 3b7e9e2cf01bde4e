//! Replacing a long conversation with a summary.
//!
//! No earlier turn is kept. A server's signature on reasoning covers everything before it, so none would stay valid.

use super::Agent;
use crate::event::{Ending, EventKind, SideRequest};
use crate::journal::Journal;
use crate::message::{Message, spoken_text, tool_calls};
use crate::text::abridged;
use crate::{Code, Problem};

const SYSTEM: &str = "You summarise an agent's work so that it can go on from the summary alone. Say what has been done, \
    which files were changed and how, what was learned, what failed or was denied, and what remains. Keep exact names and paths.";
/// Sizes are fractions of the context window, in tokens. Prose and code take two bytes or more for a token.
const TRANSCRIPT_SHARE: u64 = 1;
const VERBATIM_SHARE: u64 = 5;
const MAX_RESULT_BYTES: usize = 2_000;

impl Agent {
    pub(super) fn nears_context_limit(&self, journal: &Journal) -> bool {
        // An output cap near the whole window would otherwise leave room for no conversation at all.
        let needed = |window: u64| {
            journal
                .state()
                .input_token_estimate
                .saturating_add(self.max_output_tokens.min(window / 2))
        };
        journal.state().truncated_at.is_some()
            || self
                .context_window
                .is_some_and(|window| needed(window) > window - window / 10)
    }

    /// Says whether there was anything to summarise.
    pub(super) async fn compact(&self, journal: &mut Journal) -> Result<bool, Ending> {
        let run = journal.state();
        let Some(last_reply) = run
            .messages
            .iter()
            .rposition(|message| matches!(message, Message::Assistant { .. }))
        else {
            return Ok(false);
        };
        // After a server's refusal, the window is at most what was sent.
        let window = run
            .truncated_at
            .or(self.context_window)
            .unwrap_or(u64::MAX)
            .min(
                run.input_token_estimate
                    .saturating_add(self.max_output_tokens),
            );
        let share = |divisor| (window / divisor) as usize;
        let prompt = abridged(
            &transcript(&run.messages, MAX_RESULT_BYTES),
            share(TRANSCRIPT_SHARE),
        );
        let asked = abridged(&run.asked.join("\n---\n"), share(VERBATIM_SHARE));
        let latest = abridged(
            &transcript(run.messages.split_at(last_reply).1, usize::MAX),
            share(VERBATIM_SHARE),
        );

        let aside = SideRequest {
            purpose: "Compaction".into(),
            system: SYSTEM.into(),
            prompt,
        };
        let Some(reply) = self.request_reply(journal, Some(&aside)).await? else {
            return Ok(false);
        };
        if spoken_text(&reply.blocks).trim().is_empty() {
            return Err(Problem::new(
                Code::Model,
                "The model gave no summary of the conversation.",
            )
            .remedy("Resume the run to try again.")
            .into());
        }
        let text = format!(
            "The conversation grew too long, and was replaced by this. Go on with the task.\n\n\
             <user_messages>\n{asked}\n</user_messages>\n\n<summary>\n{}\n</summary>\n\n<last_step>\n{latest}\n</last_step>",
            spoken_text(&reply.blocks).trim()
        );
        journal.record(EventKind::Compacted { text });
        Ok(true)
    }
}

/// The conversation as plain text, with each call and result cut to `most_bytes`.
pub fn transcript(messages: &[Message], most_bytes: usize) -> String {
    let describe = |message: &Message| match message {
        Message::User { text } => format!("User: {text}"),
        Message::Notice { text } => format!("Notice: {text}"),
        Message::Tool { content, .. } => format!("Result: {}", abridged(content, most_bytes)),
        Message::Assistant { blocks } => {
            let calls = tool_calls(blocks).map(|call| {
                format!(
                    "\nCall: {} {}",
                    call.name,
                    abridged(&call.input.to_string(), most_bytes)
                )
            });
            format!(
                "Agent: {}{}",
                spoken_text(blocks),
                calls.collect::<String>()
            )
        }
    };
    messages.iter().map(describe).collect::<Vec<_>>().join("\n")
}
