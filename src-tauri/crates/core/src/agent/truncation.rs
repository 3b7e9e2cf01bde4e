//! Noticing a server that silently drops a long request's oldest messages, as Ollama does.

use crate::{
    conversation::{BYTES_PER_TOKEN, Conversation, json_bytes},
    message::Message,
    model::Usage,
};

/// The contexts that local servers are usually given.
const SMALL_CONTEXTS: std::ops::RangeInclusive<u64> = 2_000..=32_768;
/// How far below the estimate a true count can be.
const FACTOR: u64 = 3;
/// With less that is new, the count need not grow visibly.
const LEAST_NEW_WORDS: u64 = 200;

/// About how many tokens the server reads, if it has read less than it was sent.
/// `knows_window` says that the conversation is being kept within a window that was stated.
pub(super) fn truncated_at(
    usage: &Usage,
    conversation: &Conversation,
    knows_window: bool,
) -> Option<u64> {
    let read = usage.all_input();
    let is_far_short = read.saturating_mul(FACTOR) < conversation.size.bytes / BYTES_PER_TOKEN;
    if is_far_short && SMALL_CONTEXTS.contains(&read) {
        return Some(read);
    }
    if knows_window {
        return None;
    }
    let read_before = conversation.size.reported_tokens;
    let (_, new) = conversation.last_turn().split_first()?;
    if is_cut_to_size(read, read_before, new) {
        return Some(read);
    }
    stopped_growing_at(read, read_before, new)
}

/// One message that is too long by itself is cut to the very size of the context.
fn is_cut_to_size(read: u64, read_before: u64, new: &[Message]) -> bool {
    let new_bytes: u64 = new
        .iter()
        .filter(|message| message.images().is_empty())
        .map(json_bytes)
        .sum();
    let is_long = new_bytes / BYTES_PER_TOKEN >= read / 2;
    let is_a_context = read.is_power_of_two() && SMALL_CONTEXTS.contains(&read);
    // Text seldom has over 4 bytes a token.
    let grew_too_little = read_before > 0 && read.saturating_sub(read_before) < new_bytes / 4;
    is_long && is_a_context && grew_too_little
}

fn stopped_growing_at(read: u64, read_before: u64, new: &[Message]) -> Option<u64> {
    // A word is a token or more.
    let mut new_words = 0;
    for message in new {
        // After a person's message a server may drop earlier reasoning, so only results count.
        let Message::Tool { content, .. } = message else {
            return None;
        };
        new_words += content.split_whitespace().count() as u64;
    }
    let most_read = read.max(read_before);
    let has_not_grown = new_words >= LEAST_NEW_WORDS && read < read_before + new_words / 2;
    let is_near_a_context = SMALL_CONTEXTS.contains(&(most_read + new_words)) && read_before >= 500;
    (has_not_grown && is_near_a_context).then_some(most_read.max(*SMALL_CONTEXTS.start()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Outcome;

    #[test]
    fn a_count_that_does_not_grow_with_the_conversation_gives_it_away() {
        let mut run = Conversation::default();
        let result = Message::Tool {
            images: Vec::new(),
            call: "c".into(),
            outcome: Outcome::Done,
            content: "word ".repeat(900),
        };
        run.messages = vec![Message::Assistant { blocks: Vec::new() }, result];
        run.size.reported_tokens = 7_500;
        let read = |input| Usage {
            input,
            ..Usage::default()
        };
        assert_eq!(truncated_at(&read(7_600), &run, false), Some(7_600));
        assert_eq!(truncated_at(&read(8_400), &run, false), None);
        assert_eq!(truncated_at(&read(7_600), &run, true), None);
        run.size.reported_tokens = 1_200;
        assert_eq!(truncated_at(&read(2_048), &run, false), Some(2_048));
        assert_eq!(truncated_at(&read(2_100), &run, false), None);
        run.size.bytes = 100_000;
        assert_eq!(truncated_at(&read(4_096), &run, true), Some(4_096));
    }
}
