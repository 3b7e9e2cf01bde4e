//! Showing text that a model or a tool wrote.

use serde_json::Value;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

/// Spells out every character that could hide or reorder text, or steer a terminal.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if hides(character) {
            shown.push_str(&format!("<U+{:04X}>", u32::from(character)));
        } else {
            shown.push(character);
        }
    }
    shown
}

fn hides(character: char) -> bool {
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, SpaceSeparator};
    const HANGUL_FILLERS: [char; 4] = ['\u{115f}', '\u{1160}', '\u{3164}', '\u{ffa0}'];
    !matches!(character, '\n' | '\t' | ' ')
        && (matches!(
            character.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | SpaceSeparator
        ) || HANGUL_FILLERS.contains(&character))
}

/// The first line, at most `max_chars` long. Whatever is left out is marked.
pub fn first_line(text: &str, max_chars: usize) -> String {
    let text = text.trim();
    let mut line: String = text
        .chars()
        .take_while(|&character| character != '\n')
        .take(max_chars)
        .collect();
    if line.len() < text.len() {
        line.push('…');
    }
    line
}

/// One line of someone else's text, safe to show anywhere.
pub fn one_line(text: &str) -> String {
    visible(&first_line(text, 200))
}

/// The argument that says most about a call.
pub fn describe_input(input: &Value) -> String {
    let text = |name| input.get(name).and_then(Value::as_str);
    one_line(&match (text("pattern"), text("path")) {
        (Some(pattern), Some(path)) if path != "." => format!("{pattern} in {path}"),
        (Some(subject), _) | (_, Some(subject)) => subject.into(),
        _ if let (Some(host), Some(port)) = (text("host"), input.get("port")) => {
            format!("{host}:{port}")
        }
        _ if input.as_object().is_some_and(serde_json::Map::is_empty) => String::new(),
        _ if let Some(paths) = texts_in(input, "files", "path") => paths,
        _ if let Some(steps) = texts_in(input, "steps", "text") => steps,
        _ => ["command", "code", "query", "url", "question"]
            .into_iter()
            .find_map(text)
            .map_or_else(|| input.to_string(), str::to_owned),
    })
}

/// One field of each object in a list.
fn texts_in(input: &Value, list: &str, field: &str) -> Option<String> {
    let items = input.get(list)?.as_array()?.iter().take(30);
    let texts: Option<Vec<_>> = items.map(|item| item.get(field)?.as_str()).collect();
    Some(texts?.join(", "))
}

/// The first 30 paths, each in quotes.
pub fn listed(paths: &[String]) -> String {
    const MOST: usize = 30;
    let quoted: Vec<_> = paths
        .iter()
        .take(MOST)
        .map(|path| format!("{path:?}"))
        .collect();
    quoted.join(", ") + if paths.len() > MOST { " and more" } else { "" }
}

pub const MAX_NAME_CHARS: usize = 64;

pub fn is_name(name: &str, max_chars: usize) -> bool {
    (1..=max_chars).contains(&name.len()) && name.chars().all(is_name_character)
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

/// A tool's name or a call's id as every model server takes it: up to 64 letters, digits, `-` and
/// `_`. One that has to be respelt ends in a digest, so that it collides with no other.
pub fn plain_name(name: &str) -> String {
    if is_name(name, MAX_NAME_CHARS) {
        return name.into();
    }
    format!(
        "{:.55}_{:.8}",
        name.replace(|c| !is_name_character(c), "_"),
        crate::digest(name)
    )
}

/// "1 file", "2 files".
pub fn count(number: usize, singular: &str, plural: &str) -> String {
    format!("{number} {}", if number == 1 { singular } else { plural })
}

/// At most about `most_bytes` of the text: its start and its end, with the gap marked.
pub fn abridged(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text.into();
    }
    let (start, rest) = text.split_at(text.floor_char_boundary(most_bytes / 5 * 3));
    let (gap, end) = rest.split_at(rest.ceil_char_boundary(rest.len() - most_bytes / 5 * 2));
    format!("{start}\n[{} bytes left out]\n{end}", gap.len())
}

pub fn for_each_string(value: &mut Value, change: &mut dyn FnMut(&mut String)) {
    let inner: Vec<_> = match value {
        Value::String(text) => return change(text),
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => return,
    };
    for value in inner {
        for_each_string(value, change);
    }
}

/// The end of a program's output, on one line. That is where it says what went wrong.
pub fn last_words(output: &str) -> String {
    const MOST_WORDS: usize = 50;
    let words: Vec<_> = output.split_whitespace().collect();
    visible(&abridged(
        &words
            .rchunks(MOST_WORDS)
            .next()
            .unwrap_or_default()
            .join(" "),
        600,
    ))
}
