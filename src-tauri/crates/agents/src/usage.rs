//! What a connected agent says that it has used.

use crate::event::HookEvent;
use paddock_core::{model::Usage, prelude::*, supervisor::ReportedCall};
use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufRead, BufReader, Seek},
};

fn count(usage: &Value, name: &str) -> u64 {
    usage.get(name).and_then(Value::as_u64).unwrap_or(0)
}

/// From a `PostModelRequest`, whose input includes the cache.
pub fn of_event(event: &HookEvent) -> Option<ReportedCall> {
    let reported = &event.token_usage;
    let cache_read = count(reported, "cached_input_tokens");
    let cache_write = count(reported, "cache_write_input_tokens");
    let all_input = reported.get("input_tokens")?.as_u64()?;
    Some(ReportedCall {
        id: event
            .request_id
            .clone()
            .unwrap_or_else(paddock_core::new_id),
        model: event.model.as_str()?.into(),
        usage: Usage {
            input: all_input
                .saturating_sub(cache_read)
                .saturating_sub(cache_write),
            cache_read,
            cache_write,
            output: count(reported, "output_tokens"),
        },
    })
}

/// Claude Code has its usage only in the transcripts that its events name.
#[derive(Default)]
pub struct Transcripts {
    /// How far each file has been read.
    offsets: HashMap<String, u64>,
}

impl Transcripts {
    /// The replies that are new in the file, and were made after `since`. One may come twice.
    pub fn read_on(&mut self, path: &str, since: Timestamp) -> io::Result<Vec<ReportedCall>> {
        if !std::fs::metadata(path)?.is_file() {
            return Ok(Vec::new());
        }
        let offset = self.offsets.entry(path.into()).or_default();
        let mut file = BufReader::new(File::open(path)?);
        file.seek(io::SeekFrom::Start(*offset))?;
        let mut replies = Vec::new();
        let mut line = Vec::new();
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            *offset += line.len() as u64;
            if let Ok(entry) = serde_json::from_slice::<Entry>(&line)
                && entry.timestamp >= since
            {
                replies.extend(entry.message.into_call());
            }
            line.clear();
        }
        Ok(replies)
    }
}

#[derive(Deserialize)]
struct Entry {
    timestamp: Timestamp,
    message: Reply,
}

#[derive(Deserialize)]
struct Reply {
    id: String,
    model: String,
    usage: Value,
    stop_reason: Option<String>,
}

impl Reply {
    /// Each block of a reply has a line, and the count is final only in one with its stop reason.
    fn into_call(self) -> Option<ReportedCall> {
        let usage = Usage {
            input: count(&self.usage, "input_tokens"),
            cache_read: count(&self.usage, "cache_read_input_tokens"),
            cache_write: count(&self.usage, "cache_creation_input_tokens"),
            output: count(&self.usage, "output_tokens"),
        };
        (self.stop_reason.is_some() && usage != Usage::default()).then_some(ReportedCall {
            id: self.id,
            model: self.model,
            usage,
        })
    }
}
