//! Bounds on JSON from outside, and reading back JSON of Paddock's own.

use serde::de::DeserializeOwned;

/// Well below the parser's own limit, since what is taken in is later wrapped in events and
/// requests.
const MAX_DEPTH: usize = 64;
/// A parsed value takes about 70 bytes however short it is, and is copied several times.
const MAX_VALUES: usize = 100_000;

/// Why the text should not be parsed, if it should not. It need not be valid JSON.
pub fn excess(text: &str) -> Option<&'static str> {
    let mut depth = 0usize;
    let mut values = 0;
    let mut in_string = false;
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => {
                bytes.next();
            }
            _ if in_string => {}
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        values += usize::from(!in_string && matches!(byte, b',' | b'[' | b'{'));
        if depth > MAX_DEPTH {
            return Some("nested more than 64 levels deep");
        }
        if values > MAX_VALUES {
            return Some("made of more than 100,000 values");
        }
    }
    None
}

/// For what Paddock has stored. Its parts were each parsed within the usual limit on depth, which
/// the whole may pass by a few levels.
pub fn read_stored<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nested(levels: usize) -> String {
        "[".repeat(levels) + &"]".repeat(levels)
    }

    #[test]
    fn depth_and_count_are_bounded_outside_strings_only() {
        assert_eq!(excess(&nested(64)), None);
        assert!(excess(&nested(65)).unwrap().contains("64 levels"));
        assert!(
            excess(&format!("[{}0]", "0,".repeat(100_000)))
                .unwrap()
                .contains("100,000")
        );
        assert_eq!(
            excess(&format!(r#"{{"text": "\"{}"}}"#, "[,".repeat(200_000))),
            None
        );
    }

    #[test]
    fn what_was_stored_is_read_past_the_usual_depth() {
        assert!(serde_json::from_str::<serde_json::Value>(&nested(135)).is_err());
        assert!(
            read_stored::<serde_json::Value>(&nested(135))
                .unwrap()
                .is_array()
        );
    }
}
