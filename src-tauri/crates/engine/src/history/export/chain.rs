//! A run as JSON Lines. Each line ends in the hash of itself and all before it, and a closing line counts them.

use paddock_core::event::chain;
use paddock_core::prelude::*;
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
    let closing =
        json!({ "run": run, "seq": events.len() + 1, "at": Timestamp::now(), "type": CLOSING })
            .to_string();
    let mut text = String::new();
    let mut hash = String::new();
    for json in events.iter().chain([&closing]) {
        hash = chain(&hash, json);
        text.extend([
            json.strip_suffix('}').unwrap_or(json),
            HASH_FIELD,
            &hash,
            "\"}\n",
        ]);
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
        if file
            .by_ref()
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut bytes)
            .explain(Code::Storage, "Cannot read the file")?
            == 0
        {
            break;
        }
        let text = str::from_utf8(&bytes)
            .map_err(|_| fault("is not UTF-8"))?
            .trim_start_matches('\u{feff}')
            .trim_end_matches(['\n', '\r']);
        if closed && text.is_empty() {
            continue;
        }
        let parts = text
            .strip_suffix("\"}")
            .and_then(|text| text.rsplit_once(HASH_FIELD))
            .map(|(json, hash)| (format!("{json}}}"), hash));
        let (json, hash) =
            parts.ok_or_else(|| fault("is cut short, or is no event of an export"))?;
        let line: Line =
            serde_json::from_str(&json).map_err(|_| fault("is no event of an export"))?;
        verified.hash = chain(&verified.hash, &json);
        match line.seq {
            _ if closed => return Err(fault("comes after the end")),
            seq if seq != number => {
                return Err(fault(&format!(
                    "holds event {seq}, so one is missing or out of place"
                )));
            }
            _ if hash != verified.hash || (number > 1 && line.run != verified.run) => {
                return Err(fault("has been changed"));
            }
            _ => {
                closed = line.kind == CLOSING;
                verified.run = line.run;
                verified.events = number - 1;
            }
        }
    }
    if closed {
        Ok(verified)
    } else {
        Err(Problem::new(
            Code::Storage,
            "The file is cut short: its closing line is missing.",
        ))
    }
}
