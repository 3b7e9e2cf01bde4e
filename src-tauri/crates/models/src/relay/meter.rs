//! Reading the usage out of a reply while it passes.

use crate::{adapter::Fields, anthropic, openai_chat, prices::tier_surcharge};
use paddock_core::{
    model::{Reply, StopReason, Usage},
    prelude::*,
};

#[derive(Default)]
pub struct Meter {
    /// What has arrived of the current line, or all of a reply that is no stream.
    pending: Vec<u8>,
    is_stream: bool,
    usage: Option<Usage>,
    surcharge_percent: u64,
    /// Until its last event, a stream's count is not final.
    is_complete: bool,
}

impl Meter {
    pub fn new(response: &reqwest::Response) -> Self {
        let media_type = response.headers().get(reqwest::header::CONTENT_TYPE);
        Self {
            is_stream: media_type
                .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream")),
            ..Self::default()
        }
    }

    pub fn take(&mut self, chunk: &[u8]) {
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            self.pending.extend(piece);
            if self.is_stream && piece.ends_with(b"\n") {
                self.read_pending();
            }
        }
    }

    /// `None` if it broke off. It has no blocks, since the agent tells what was said.
    pub fn finish(mut self) -> Option<Reply> {
        self.read_pending();
        self.is_complete.then(|| Reply {
            blocks: Vec::new(),
            stop: StopReason::Finished,
            usage: self.usage.filter(Usage::is_plausible),
            surcharge_percent: self.surcharge_percent,
        })
    }

    fn read_pending(&mut self) {
        let line = std::mem::take(&mut self.pending);
        let data = line.strip_prefix(b"data:").unwrap_or(&line).trim_ascii();
        self.is_complete |= data == b"[DONE]";
        let Ok(event) = serde_json::from_slice::<Value>(data) else {
            return;
        };
        let whole = event
            .present("/response")
            .or(event.present("/message"))
            .unwrap_or(&event);
        let usage = whole.at("/usage");
        let kind = event.text("/type");
        if kind.starts_with("message") {
            anthropic::take_usage(&mut self.usage, usage);
        } else {
            let of_responses =
                || openai_chat::split_usage(usage, "/input_tokens", usage.count("/output_tokens"));
            self.usage = openai_chat::read_usage(usage)
                .or_else(of_responses)
                .or(self.usage);
        }
        self.surcharge_percent = self
            .surcharge_percent
            .max(tier_surcharge(whole.text("/service_tier")));
        self.is_complete |= !self.is_stream
            || matches!(
                kind,
                "message_stop" | "response.completed" | "response.incomplete"
            );
    }
}
