//! Replacing a long conversation with a summary.
//!
//! No earlier turn is kept. A server's signature on reasoning covers everything before it, so none
//! would stay valid.

use super::Agent;
use crate::{
    conversation::{Size, transcript},
    event::{Ending, EventKind},
    message::{Message, spoken_text},
    model::SideRequest,
    prelude::*,
    text::{abridged, listed},
};

const SYSTEM: &str = "You summarise an agent's work so that it can go on from the summary alone. \
    Say what has been done, which files were changed and how, what was learned, what failed or \
    was denied, and what remains. Keep exact names and paths.";
/// The user's messages and the last step each get a byte for so many tokens of the window.
const VERBATIM_SHARE: usize = 5;
const MAX_RESULT_BYTES: usize = 2_000;

impl Agent {
    pub(super) fn nears_context_limit(&self) -> bool {
        let conversation = self.journal().conversation();
        let size = conversation.size;
        let nearly_fills = |window: u64| {
            // An output cap near the whole window would otherwise leave room for no conversation.
            let output = self.max_output_tokens.min(window / 2);
            let is_near = size.likely_tokens.saturating_add(output) > window - window / 10;
            // Instructions and tools may fill most of it, and no summary shortens those.
            is_near && conversation.replaceable_tokens() > window / 10
        };
        size.truncated_at.is_some() || self.context_window.is_some_and(nearly_fills)
    }

    /// Some servers refuse a request whose input and output cap together pass the window.
    pub(super) fn output_that_fits(&self, input: Size) -> u64 {
        let Some(window) = self.context_window else {
            return self.max_output_tokens;
        };
        let left = (window - window / 20).saturating_sub(input.likely_tokens);
        let least = self.supervisor.run.guards().budget.least_output_tokens();
        self.max_output_tokens.min(left.max(least))
    }

    /// Says whether there was anything to summarise.
    pub(super) async fn compact(&self) -> Result<bool, Ending> {
        let conversation = self.journal().conversation();
        if !conversation.messages.iter().any(Message::is_reply) {
            return Ok(false);
        }
        // After a server's refusal, the window is at most what was sent.
        let sent = conversation
            .size
            .likely_tokens
            .saturating_add(self.max_output_tokens);
        let stated = conversation.size.truncated_at.or(self.context_window);
        let window = stated.unwrap_or(sent).min(sent) as usize;

        let request = SideRequest {
            purpose: "Compaction".into(),
            system: SYSTEM.into(),
            // Prose and code take two bytes or more for a token, so this fills half of it at most.
            prompt: abridged(
                &transcript(&conversation.messages, MAX_RESULT_BYTES),
                window,
            ),
        };
        let Some(reply) = self.request_reply(Some(&request)).await? else {
            return Ok(false);
        };
        let summary = spoken_text(&reply.blocks).trim().to_owned();
        if summary.is_empty() {
            let problem = Problem::new(
                Code::Model,
                "The model gave no summary of the conversation.",
            );
            return Err(problem.remedy("Resume the run to try again.").into());
        }

        let asked = abridged(&conversation.asked.join("\n---\n"), window / VERBATIM_SHARE);
        let latest = transcript(conversation.last_turn(), usize::MAX);
        let latest = abridged(&latest, window / VERBATIM_SHARE);
        let mut text = format!(
            "The conversation grew too long, and was replaced by this. Go on with the task.\n\n\
             <user_messages>\n{asked}\n</user_messages>\n\n\
             <summary>\n{summary}\n</summary>\n\n\
             <last_step>\n{latest}\n</last_step>"
        );
        if !conversation.skills.is_empty() {
            let skills = listed(&Vec::from_iter(conversation.skills.iter().cloned()));
            text +=
                &format!("\n\nYou had loaded these skills. Load again what you need: {skills}.");
        }
        self.journal().record(EventKind::Compacted { text });
        Ok(true)
    }
}
