//! Text in the form in which it is indexed and searched for.
//!
//! The index finds any three characters in a row. To find the shorter words of Korean, Chinese and
//! Japanese too, each of their characters is set between two marks.

use paddock_core::{
    event::EventKind,
    message::{Message, spoken_text},
    text::for_each_string,
};
use unicode_normalization::UnicodeNormalization;

const MARK: char = '\u{1}';
const MAX_TERMS: usize = 16;
const MAX_TERM_CHARS: usize = 200;

/// Composed, in lower case, and with one space for any run of white space.
pub fn fold(text: &str) -> String {
    split(text)
        .collect::<Vec<_>>()
        .join(" ")
        .nfc()
        .flat_map(char::to_lowercase)
        .map(|letter| if letter == 'ς' { 'σ' } else { letter })
        .collect()
}

pub fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
}

/// The words of a query, all of which must occur.
/// Double quotes around whole words keep them together.
pub fn terms(query: &str) -> Vec<String> {
    let query = fold(&query.replace(['“', '”'], "\"")) + " ";
    let mut rest = query.as_str();
    let mut terms = Vec::new();
    while let Some((term, after)) = rest
        .strip_prefix('"')
        .and_then(|quoted| quoted.split_once("\" "))
        .or_else(|| rest.split_once(' '))
    {
        let term = term.trim();
        if !term.is_empty() {
            terms.push(term.chars().take(MAX_TERM_CHARS).collect());
        }
        rest = after;
    }
    terms.truncate(MAX_TERMS);
    terms
}

pub(crate) fn marked(folded: &str) -> String {
    let mut text = String::with_capacity(folded.len());
    for character in folded.chars() {
        let is_wide = matches!(
            character,
            '\u{1100}'..='\u{11ff}'
                | '\u{2e80}'..='\u{d7ff}'
                | '\u{f900}'..='\u{faff}'
                | '\u{1f000}'..
        );
        if is_wide && !text.ends_with(MARK) {
            text.push(MARK);
        }
        text.push(character);
        if is_wide {
            text.push(MARK);
        }
    }
    text
}

/// A term as a query of the index. Two letters match the start of a word, and one a whole word.
pub(crate) fn phrase(term: &str) -> String {
    let term = marked(term);
    let spellings = match term.chars().count() {
        1 => vec![format!(" {term} "), format!("\"{term}\"")],
        2 => " \"'(/=."
            .chars()
            .map(|before| format!("{before}{term}"))
            .collect(),
        _ => vec![term],
    };
    spellings
        .iter()
        .map(|spelling| format!("\"{}\"", spelling.replace('"', "\"\"")))
        .collect::<Vec<_>>()
        .join(" OR ")
}

/// What a search finds in an event. Results lose their colour codes.
pub fn searchable(kind: &EventKind) -> Option<String> {
    let strings = |input: &serde_json::Value| {
        let mut all = String::new();
        for_each_string(&mut input.clone(), &mut |text| {
            all.extend([text.as_str(), "\n"])
        });
        all
    };
    Some(match kind {
        EventKind::MessageAdded { message, .. } => match message {
            Message::Tool { content, .. } => anstream::adapter::strip_str(content).to_string(),
            Message::User { text, .. } => text.clone(),
            Message::Assistant { blocks } => spoken_text(blocks),
            _ => return None,
        },
        EventKind::Renamed { title } => title.clone(),
        EventKind::BeforeToolCall { input, .. }
        | EventKind::GateVerdict {
            input: Some(input), ..
        } => strings(input),
        EventKind::ApprovalAnswered { answer, .. } => strings(answer.input.as_ref()?),
        EventKind::CheckpointTaken { files, .. } if !files.is_empty() => {
            let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
            paths.join("\n")
        }
        EventKind::NetworkRequested { host, port, .. } => format!("{host}:{port}"),
        _ => return None,
    })
}
