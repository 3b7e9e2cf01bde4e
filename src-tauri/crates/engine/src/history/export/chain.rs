//! A run as JSON Lines that can be verified.
//!
//! Each line ends in the hash of itself and all before it, and a closing line counts them.

use paddock_core::{event::chain, prelude::*};
use std::io::{BufRead, Read};

const CLOSING: &str = "export_ended";
const HASH_FIELD: &str = ",\"hash\":\"";
const MAX_LINE_BYTES: u64 = 256 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Verified {
    pub run: String,
    pub events: u64,
    /// Of the whole file. Kept somewhere else, it shows whether the file was written anew.
    pub hash: String,
}

#[derive(Deserialize)]
struct Line {
    run: String,
    seq: u64,
    #[serde(rename = "type")]
    kind: String,
}

pub(super) fn lines(run: &str, events: &[String]) -> String {
    let seq = events.len() + 1;
    let closing = json!({ "run": run, "seq": seq, "at": Timestamp::now(), "type": CLOSING });
    let mut text = String::new();
    let mut hash = String::new();
    for json in events.iter().chain([&closing.to_string()]) {
        hash = chain(&hash, json);
        let fields = json.strip_suffix('}').unwrap_or(json);
        text += &format!("{fields}{HASH_FIELD}{hash}\"}}\n");
    }
    text
}

/// Needs nothing but the file.
pub fn verify(mut file: impl BufRead) -> Result<Verified> {
    let mut verified = Verified::default();
    let mut closed = false;
    let mut bytes = Vec::new();
    for number in 1.. {
        let fault = |why: &str| Problem::new(Code::Storage, format!("Line {number} {why}."));
        bytes.clear();
        let read = file
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes);
        if read.explain(Code::Storage, "Cannot read the file")? == 0 {
            break;
        }
        let text = str::from_utf8(&bytes)
            .map_err(|_| fault("is not UTF-8"))?
            .trim_start_matches('\u{feff}')
            .trim_end_matches(['\n', '\r']);
        if closed && text.is_empty() {
            continue;
        }
        let (fields, hash) = text
            .strip_suffix("\"}")
            .and_then(|text| text.rsplit_once(HASH_FIELD))
            .ok_or_else(|| fault("is cut short, or is no event of an export"))?;
        let json = format!("{fields}}}");
        let Line { run, seq, kind } =
            serde_json::from_str(&json).map_err(|_| fault("is no event of an export"))?;
        verified.hash = chain(&verified.hash, &json);
        if closed {
            return Err(fault("comes after the end"));
        }
        if seq != number {
            let why = format!("holds event {seq}, so one is missing or out of place");
            return Err(fault(&why));
        }
        if hash != verified.hash || (number > 1 && run != verified.run) {
            return Err(fault("has been changed"));
        }
        closed = kind == CLOSING;
        verified.run = run;
        verified.events = number - 1;
    }
    if !closed {
        let why = "The file is cut short: its closing line is missing.";
        return Err(Problem::new(Code::Storage, why));
    }
    Ok(verified)
}
