//! Reading and editing text without touching what is not the target: encoding, byte order mark,
//! line ends.

use memchr::memmem;
use paddock_core::{encoding::Transcoder, sandbox::MAX_FILE_BYTES};
use std::ops::Range;

/// What the model is told along with such text.
pub(crate) const NOT_UTF8: &str = "[This text is not UTF-8, and its encoding is not stated. \
    Bytes that cannot be read are shown as \u{fffd}.]";
const CANNOT_EDIT: &str = "the file is not UTF-8, so only ASCII can be put in place of ASCII. \
    If you know its encoding, use iconv in sandbox_bash.";
const WOULD_DESTROY: &str =
    "the file is not UTF-8, and writing back what you read would destroy its text. Use edit_file.";

const MAX_REPLACED: usize = 1_000;

pub(crate) struct TextFile {
    transcoder: Transcoder,
    /// Not UTF-8, and with no mark that says what else. Only its ASCII can be read or changed.
    pub has_unknown_encoding: bool,
    /// With the byte order mark if there is one. UTF-16 has been turned into UTF-8.
    bytes: Vec<u8>,
}

impl TextFile {
    /// `None` for a binary file.
    pub fn decode(raw: &[u8]) -> Option<Self> {
        let (transcoder, bytes) = Transcoder::to_utf8(raw.into());
        if !transcoder.is_utf16() && bytes.contains(&0) {
            return None;
        }
        Some(Self {
            transcoder,
            has_unknown_encoding: str::from_utf8(&bytes).is_err(),
            bytes,
        })
    }

    /// For the model to read: no byte order mark, and every line ends in a line feed alone.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes)
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
    }

    /// The file's new bytes. An error completes the sentence "Nothing changed: ".
    pub fn replace(&self, old: &str, new: &str) -> Result<Vec<u8>, &'static str> {
        match self.occurrences(old)?.as_slice() {
            [only] => self.splice(only.start, only.end, new),
            _ => Err(
                "old_str occurs more than once in the file. Include more of the lines around it.",
            ),
        }
    }

    pub fn replace_each(&self, old: &str, new: &str) -> Result<Vec<u8>, &'static str> {
        let mut result = Vec::new();
        let mut done = 0;
        for place in self.occurrences(old)? {
            if let Some(between) = self.bytes.get(done..place.start) {
                result.extend(between);
                result.extend(self.fitted(place.start, place.end, new)?);
                done = place.end;
            }
            if result.len() > MAX_FILE_BYTES {
                return Err("the file would be longer than 16 MB.");
            }
        }
        result.extend(self.bytes.split_at(done).1);
        Ok(self.transcoder.back(result))
    }

    /// There is at least one. They may overlap.
    fn occurrences(&self, old: &str) -> Result<Vec<Range<usize>>, &'static str> {
        if self.has_unknown_encoding && !old.is_ascii() {
            return Err(CANNOT_EDIT);
        }
        let old = old.replace("\r\n", "\n");
        // The file without the CR of each CRLF, and where each of its bytes came from.
        let kept = self
            .bytes
            .iter()
            .enumerate()
            .filter(|&(at, &byte)| byte != b'\r' || self.bytes.get(at + 1) != Some(&b'\n'));
        let (places, plain): (Vec<u32>, Vec<u8>) =
            kept.map(|(at, &byte)| (at as u32, byte)).unzip();

        let boundary = |at: usize| {
            at.checked_sub(1)
                .and_then(|before| places.get(before))
                .map_or(0, |&place| place as usize + 1)
        };
        let mut starts: Vec<_> = memmem::find_iter(&plain, old.as_bytes())
            .take(MAX_REPLACED + 1)
            .collect();
        // The last one may overlap the one before it, and then was passed over.
        starts.extend(memmem::rfind(&plain, old.as_bytes()));
        starts.dedup();
        if starts.is_empty() || old.is_empty() {
            return Err(
                "old_str does not occur in the file. Read the file and copy the text exactly.",
            );
        }
        if starts.len() > MAX_REPLACED {
            return Err(
                "old_str occurs more than once, over 1,000 times. Use sed in sandbox_bash.",
            );
        }
        let place = |start| boundary(start)..boundary(start + old.len());
        Ok(starts.into_iter().map(place).collect())
    }

    /// The model never saw the mark or the line ends, so they stay unless `new` has a CRLF of its
    /// own.
    pub fn replace_all(&self, new: &str) -> Result<Vec<u8>, &'static str> {
        if self.has_unknown_encoding && new.contains(char::REPLACEMENT_CHARACTER) {
            return Err(WOULD_DESTROY);
        }
        if self.has_unknown_encoding && !new.is_ascii() {
            return Ok(new.into());
        }
        let mark = self.mark();
        let new = if mark.is_empty() {
            new
        } else {
            new.trim_start_matches('\u{feff}')
        };
        if new.contains("\r\n") {
            return Ok(self.transcoder.back([mark, new.as_bytes()].concat()));
        }
        self.splice(mark.len(), self.bytes.len(), new)
    }

    /// The byte order mark, or nothing.
    fn mark(&self) -> &'static [u8] {
        let mark = "\u{feff}".as_bytes();
        if self.bytes.starts_with(mark) {
            mark
        } else {
            &[]
        }
    }

    /// Puts whole lines after line number `after`; 0 is the top.
    pub fn insert(&self, after: usize, new: &str) -> Result<Vec<u8>, &'static str> {
        let mark = self.mark().len();
        let lines = self.bytes.split_inclusive(|&byte| byte == b'\n');
        if after > lines.clone().count() {
            return Err("insert_line is past the end of the file.");
        }
        let at = lines.take(after).map(<[u8]>::len).sum::<usize>().max(mark);
        let new = new.strip_suffix('\n').unwrap_or(new);
        let after_open_line = at > mark && self.bytes.get(at - 1) != Some(&b'\n');
        self.splice(
            at,
            at,
            &if after_open_line {
                format!("\n{new}")
            } else {
                format!("{new}\n")
            },
        )
    }

    fn splice(&self, start: usize, end: usize, new: &str) -> Result<Vec<u8>, &'static str> {
        let (before, after) = (self.bytes.split_at(start).0, self.bytes.split_at(end).1);
        Ok(self
            .transcoder
            .back([before, &self.fitted(start, end, new)?, after].concat()))
    }

    /// `new` with the line ends of the place that it takes.
    fn fitted(&self, start: usize, end: usize, new: &str) -> Result<Vec<u8>, &'static str> {
        let (before, rest) = self.bytes.split_at(start);
        let target = rest.split_at(end - start).0;
        // In Shift JIS, GBK and CP949, the second byte of a character can look like a letter or a
        // sign.
        let may_split_a_character = before.last().is_some_and(|byte| !byte.is_ascii())
            && target.first().is_some_and(|&byte| byte >= b'0');
        if self.has_unknown_encoding && (!new.is_ascii() || may_split_a_character) {
            return Err(CANNOT_EDIT);
        }
        let ending = |line: &[u8]| {
            line.ends_with(b"\n").then(|| {
                if line.ends_with(b"\r\n") {
                    "\r\n"
                } else {
                    "\n"
                }
            })
        };
        let lines = |bytes| <[u8]>::split_inclusive(bytes, |&byte| byte == b'\n');
        let mut current = lines(rest)
            .next()
            .and_then(ending)
            .or_else(|| lines(before).rev().find_map(ending))
            .unwrap_or("\n");

        // A line that stays keeps its own end. A new one takes that of the line before it.
        // Looking a line up is slow, and needed only where the ends differ.
        let is_mixed = lines(target).filter_map(ending).any(|own| own != current);
        let mut old_lines = lines(if is_mixed { target } else { &[] });
        let mut result = Vec::new();
        for line in new.replace("\r\n", "\n").split_inclusive('\n') {
            let Some(content) = line.strip_suffix('\n') else {
                result.extend(line.bytes());
                continue;
            };
            let mut ahead = old_lines.clone();
            if let Some(own) = ahead.find_map(|old| {
                ending(old)
                    .filter(|own| old.strip_suffix(own.as_bytes()) == Some(content.as_bytes()))
            }) {
                old_lines = ahead;
                current = own;
            }
            result.extend(content.bytes().chain(current.bytes()));
        }
        Ok(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_written_whole_keeps_its_form() {
        let cases: [(&[u8], &str, &[u8]); 8] = [
            (b"a\r\nb\r\n", "a\nc\nb\n", b"a\r\nc\r\nb\r\n"),
            (b"a\nb\r\nc\n", "a\nb\nc\n", b"a\nb\r\nc\n"),
            (b"\xef\xbb\xbfa\n", "b\n", b"\xef\xbb\xbfb\n"),
            (b"\xef\xbb\xbfa\n", "\u{feff}b", b"\xef\xbb\xbfb"),
            (b"\xff\xfea\0\r\0\n\0", "b\n", b"\xff\xfeb\0\r\0\n\0"),
            (b"a\n", "b\r\n", b"b\r\n"),
            (b"\xe9\r\n", "e\n", b"e\r\n"),
            (b"", "a\n", b"a\n"),
        ];
        for (old, new, expected) in cases {
            let file = TextFile::decode(old).unwrap();
            assert_eq!(file.replace_all(new).unwrap(), expected, "{new:?}");
        }
    }

    #[test]
    fn text_in_an_unknown_encoding_is_never_damaged() {
        // In Shift JIS, the second byte of the character before the space is a backslash.
        let file = TextFile::decode(b"\x95\\ X\r\n").unwrap();
        assert_eq!(file.text(), "\u{fffd}\\ X\n");
        assert_eq!(file.replace("X", "20 C").unwrap(), b"\x95\\ 20 C\r\n");
        for (old, new) in [("X", "20\u{b0}C"), ("\\", "/"), ("\u{fffd}", "")] {
            assert_eq!(file.replace(old, new), Err(CANNOT_EDIT));
        }
    }
}
