//! Reading and editing text without touching what is not the target: encoding, byte order mark, line ends.

use memchr::memmem;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// Also for a file that is UTF-8 but for a few bytes, which are kept as they are.
    Utf8,
    Utf16 {
        big_endian: bool,
    },
    /// Any single- or double-byte encoding, read as Latin-1 so that every byte comes back unchanged.
    Legacy,
}

pub(crate) struct TextFile {
    encoding: Encoding,
    /// In UTF-8, with the byte order mark if there is one.
    bytes: Vec<u8>,
}

impl TextFile {
    /// `None` for a binary file.
    pub fn decode(raw: &[u8]) -> Option<Self> {
        let utf16 = |big_endian, unit: fn([u8; 2]) -> u16| {
            let (pairs, []) = raw.as_chunks::<2>() else {
                return None;
            };
            let text =
                String::from_utf16(&pairs.iter().copied().map(unit).collect::<Vec<_>>()).ok()?;
            Some(Self {
                encoding: Encoding::Utf16 { big_endian },
                bytes: text.into(),
            })
        };
        let count =
            |pick: fn(std::str::Utf8Chunk<'_>) -> usize| raw.utf8_chunks().map(pick).sum::<usize>();
        match raw {
            [0xff, 0xfe, ..] => utf16(false, u16::from_le_bytes),
            [0xfe, 0xff, ..] => utf16(true, u16::from_be_bytes),
            _ if raw.contains(&0) => None,
            _ if count(|chunk| chunk.invalid().len())
                > count(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()) =>
            {
                Some(Self {
                    encoding: Encoding::Legacy,
                    bytes: raw
                        .iter()
                        .copied()
                        .map(char::from)
                        .collect::<String>()
                        .into(),
                })
            }
            _ => Some(Self {
                encoding: Encoding::Utf8,
                bytes: raw.into(),
            }),
        }
    }

    /// For the model to read: no byte order mark, and every line ends in a line feed alone.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes)
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
    }

    /// The file's new bytes. An error completes the sentence "Nothing changed: ".
    pub fn replace(&self, old: &str, new: &str) -> Result<Vec<u8>, &'static str> {
        let old = old.replace("\r\n", "\n");
        // The file without the CR of each CRLF, and where each of its bytes came from.
        let kept = self
            .bytes
            .iter()
            .enumerate()
            .filter(|&(at, &byte)| byte != b'\r' || self.bytes.get(at + 1) != Some(&b'\n'));
        let (places, plain): (Vec<u32>, Vec<u8>) =
            kept.map(|(at, &byte)| (at as u32, byte)).unzip();
        let start = memmem::find(&plain, old.as_bytes()).filter(|_| !old.is_empty());
        let start = start.ok_or(
            "old_str does not occur in the file. Read the file and copy the text exactly.",
        )?;
        if memmem::rfind(&plain, old.as_bytes()) != Some(start) {
            return Err(
                "old_str occurs more than once in the file. Include more of the lines around it.",
            );
        }
        let boundary = |at: usize| {
            at.checked_sub(1)
                .and_then(|before| places.get(before))
                .map_or(0, |&place| place as usize + 1)
        };
        self.splice(boundary(start), boundary(start + old.len()), new)
    }

    /// Puts whole lines after line number `after`; 0 is the top.
    pub fn insert(&self, after: usize, new: &str) -> Result<Vec<u8>, &'static str> {
        let mark = if self.bytes.starts_with("\u{feff}".as_bytes()) {
            '\u{feff}'.len_utf8()
        } else {
            0
        };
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
        let (before, rest) = self.bytes.split_at(start);
        let (target, after) = rest.split_at(end - start);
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
        let (mut old_lines, mut result) = (lines(target), before.to_vec());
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
                (old_lines, current) = (ahead, own);
            }
            result.extend(content.bytes().chain(current.bytes()));
        }
        result.extend(after);
        self.encode(result)
    }

    fn encode(&self, bytes: Vec<u8>) -> Result<Vec<u8>, &'static str> {
        match self.encoding {
            Encoding::Utf8 => Ok(bytes),
            Encoding::Utf16 { big_endian } => {
                let unit = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Ok(String::from_utf8_lossy(&bytes).encode_utf16().flat_map(unit).collect())
            }
            Encoding::Legacy => String::from_utf8_lossy(&bytes)
                .chars()
                .map(u8::try_from)
                .collect::<Result<_, _>>()
                .map_err(|_| "the file is not UTF-8, and its encoding may lack characters in the new text. Use iconv in sandbox_bash."),
        }
    }
}
