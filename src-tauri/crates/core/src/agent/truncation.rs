//! Noticing a server that drops the oldest messages of a long request without a word, as Ollama does.

use crate::message::Message;
use crate::model::Usage;
use crate::state::{BYTES_PER_TOKEN, RunState, json_bytes};

/// The contexts that local servers are usually given.
const SMALL_CONTEXTS: std::ops::RangeInclusive<u64> = 2_000..=32_768;
/// How far below the estimate a true count can be.
const FACTOR: u64 = 3;
/// With less that is new, the count need not grow visibly.
const LEAST_NEW_WORDS: u64 = 200;

/// About how many tokens the server reads, if it has read less than it was sent.
/// `knows_window` says that the conversation is being kept within a window that was stated.
pub(super) fn truncated_at(usage: &Usage, run: &RunState, knows_window: bool) -> Option<u64> {
    let read = usage.all_input();
    let is_far_short = read.saturating_mul(FACTOR) < run.conversation_bytes / BYTES_PER_TOKEN;
    if is_far_short && SMALL_CONTEXTS.contains(&read) {
        return Some(read);
    }
    // One message that is too long by itself is cut to the very size of the context. Text seldom has over 4 bytes a token.
    let new_bytes: u64 = run.last_turn().iter().skip(1).map(json_bytes).sum();
    let is_long = new_bytes / BYTES_PER_TOKEN >= read / 2;
    let is_cut_to_size = is_long
        && read.is_power_of_two()
        && read.saturating_sub(run.reported_input) < new_bytes / 4;
    if is_cut_to_size && SMALL_CONTEXTS.contains(&read) && run.reported_input > 0 && !knows_window {
        return Some(read);
    }

    // After a person's message a server may drop earlier reasoning, so only results count. A word is a token or more.
    let words = |message: &Message| match message {
        Message::Tool { content, .. } => Some(content.split_whitespace().count() as u64),
        _ => None,
    };
    let new_words: u64 = run
        .last_turn()
        .iter()
        .skip(1)
        .map(words)
        .sum::<Option<_>>()?;
    let most_read = read.max(run.reported_input);
    let has_not_grown = new_words >= LEAST_NEW_WORDS && read < run.reported_input + new_words / 2;
    let is_near_a_context =
        SMALL_CONTEXTS.contains(&(most_read + new_words)) && run.reported_input >= 500;
    (!knows_window && has_not_grown && is_near_a_context)
        .then_some(most_read.max(*SMALL_CONTEXTS.start()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Outcome;

    #[test]
    fn a_count_that_does_not_grow_with_the_conversation_gives_it_away() {
        let mut run = RunState::default();
        let result = Message::Tool {
            call: "c".into(),
            outcome: Outcome::Done,
            content: "word ".repeat(900),
        };
        run.messages = vec![Message::Assistant { blocks: Vec::new() }, result];
        run.reported_input = 7_500;
        let read = |input| Usage {
            input,
            ..Usage::default()
        };
        assert_eq!(truncated_at(&read(7_600), &run, false), Some(7_600));
        assert_eq!(truncated_at(&read(8_400), &run, false), None);
        assert_eq!(truncated_at(&read(7_600), &run, true), None);
        run.reported_input = 1_200;
        assert_eq!(truncated_at(&read(2_048), &run, false), Some(2_048));
        assert_eq!(truncated_at(&read(2_100), &run, false), None);
        run.conversation_bytes = 100_000;
        assert_eq!(truncated_at(&read(4_096), &run, true), Some(4_096));
    }
}
