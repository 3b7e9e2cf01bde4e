//! Text in the form in which it is indexed and searched for.
//!
//! The index finds any three characters in a row. To find the shorter words of Korean, Chinese and Japanese too,
//! each of their characters is set between two marks.

use paddock_core::event::Body;
use paddock_core::message::{Message, spoken_text};
use paddock_core::text::for_each_string;
use unicode_normalization::UnicodeNormalization;

const MARK: char = '\u{1}';
const MAX_TERMS: usize = 16;
const MAX_TERM_CHARS: usize = 200;

/// Composed, in lower case, and with one space for any run of white space.
pub fn fold(text: &str) -> String {
    split(text).collect::<Vec<_>>().join(" ").nfc().flat_map(char::to_lowercase).collect()
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty())
}

/// The words of a query, all of which must occur. What stands in double quotes is one word.
pub fn terms(query: &str) -> Vec<String> {
    let query = fold(&query.replace(['“', '”'], "\""));
    let quoted = query.matches('"').count().is_multiple_of(2);
    let parts: Vec<_> = if quoted { query.split('"').collect() } else { vec![&query] };
    let words = parts
        .into_iter()
        .enumerate()
        .flat_map(|(index, part)| if index % 2 == 1 { vec![part.trim()] } else { part.split(' ').collect() });
    words
        .filter(|word| !word.is_empty())
        .take(MAX_TERMS)
        .map(|word| word.chars().take(MAX_TERM_CHARS).collect())
        .collect()
}

pub(crate) fn marked(folded: &str) -> String {
    let mut text = String::with_capacity(folded.len());
    for character in folded.chars() {
        let wide = matches!(character, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{1f000}'..);
        text.extend(
            (wide && !text.ends_with(MARK)).then_some(MARK).into_iter().chain([character]).chain(wide.then_some(MARK)),
        );
    }
    text
}

/// A term as a phrase of the index. Two letters match the start of a word, and one a whole word.
pub(crate) fn phrase(term: &str) -> String {
    let term = marked(term);
    let length = term.chars().count();
    format!(
        "\"{}{}{}\"",
        if length < 3 { " " } else { "" },
        term.replace('"', "\"\""),
        if length < 2 { " " } else { "" }
    )
}

/// What a search finds in an event: prompts, replies, arguments and results.
pub fn searchable(body: &Body) -> Option<String> {
    let strings = |input: &serde_json::Value| {
        let mut all = String::new();
        for_each_string(&mut input.clone(), &mut |text| all.extend([text.as_str(), "\n"]));
        all
    };
    Some(match body {
        Body::MessageAdded { message: Message::User { text } | Message::Tool { content: text, .. }, .. }
        | Body::Renamed { title: text } => text.clone(),
        Body::MessageAdded { message: Message::Assistant { blocks }, .. } => spoken_text(blocks),
        Body::BeforeToolCall { input, .. } | Body::GateVerdict { input: Some(input), .. } => strings(input),
        Body::ApprovalAnswered { answer, .. } => strings(answer.input.as_ref()?),
        Body::NetworkRequested { host, port, .. } => format!("{host}:{port}"),
        _ => return None,
    })
}
