//! How a file's or a page's bytes become text: by a byte order mark, else as declared, else as
//! UTF-8. Nothing is guessed.

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

pub struct Decoded {
    /// Without the mark. What cannot be read has become U+FFFD.
    pub text: String,
    pub is_damaged: bool,
    pub is_utf8: bool,
}

pub fn decode(bytes: &[u8], charset: Option<&str>) -> Decoded {
    let declared = charset.and_then(|label| Encoding::for_label(label.as_bytes()));
    let (text, encoding, is_damaged) = declared.unwrap_or(UTF_8).decode(bytes);
    Decoded {
        text: text.into(),
        is_damaged,
        is_utf8: encoding == UTF_8,
    }
}

/// Turns a UTF-16 file into UTF-8 and back, mark and all. Any other file passes as it is.
#[derive(Clone, Copy)]
pub struct Transcoder(Option<&'static Encoding>);

impl Transcoder {
    pub fn to_utf8(bytes: Vec<u8>) -> (Self, Vec<u8>) {
        if let Some((encoding, _)) = Encoding::for_bom(&bytes)
            && encoding != UTF_8
            && let (text, false) = encoding.decode_without_bom_handling(&bytes)
        {
            return (Self(Some(encoding)), text.as_bytes().into());
        }
        (Self(None), bytes)
    }

    pub fn is_utf16(self) -> bool {
        self.0.is_some()
    }

    /// The library cannot encode UTF-16.
    pub fn back(self, bytes: Vec<u8>) -> Vec<u8> {
        let unit = match self.0 {
            None => return bytes,
            Some(encoding) if encoding == UTF_16BE => u16::to_be_bytes,
            Some(_) => u16::to_le_bytes,
        };
        String::from_utf8_lossy(&bytes)
            .encode_utf16()
            .flat_map(unit)
            .collect()
    }
}
