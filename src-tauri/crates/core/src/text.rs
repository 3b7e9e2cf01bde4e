//! Showing text that a model or a tool wrote.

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
    let mut line: String = text.chars().take_while(|&character| character != '\n').take(max_chars).collect();
    if line.len() < text.len() {
        line.push('…');
    }
    line
}

/// "1 file", "2 files".
pub fn count(number: usize, singular: &str, plural: &str) -> String {
    format!("{number} {}", if number == 1 { singular } else { plural })
}
