//! What the loop needs from a model.

use crate::{
    delta::Delta,
    message::{Block, Message},
    prelude::*,
    tool_kind::ToolSpec,
};

#[async_trait]
pub trait Model: Send + Sync {
    /// Makes one attempt. The loop does the retrying, so that each attempt is reserved and shown.
    async fn reply(
        &self,
        request: Request<'_>,
        stream: &(dyn Fn(Delta) + Sync),
    ) -> Result<Reply, Failure>;

    /// Whether a request has left for the server since this was last asked.
    fn has_sent(&self) -> bool {
        true
    }

    /// What `reply` sends to its server.
    fn body(&self, _request: Request<'_>) -> serde_json::Value {
        serde_json::Value::Null
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Message],
    /// Of two requests to one model that have the same, the later differs only in
    /// the messages that it has added, and in its output cap.
    pub edition: Option<u64>,
    pub max_output_tokens: u64,
}

/// A question to the model that is no part of the conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SideRequest {
    /// A word for the timeline.
    pub purpose: String,
    pub system: String,
    pub prompt: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub blocks: Vec<Block>,
    pub stop: StopReason,
    pub usage: Option<Usage>,
    /// How much dearer than the listed price the service's tier was that answered.
    pub surcharge_percent: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Finished,
    /// The output cap or the context window cut the reply short.
    CutOff,
    Refused,
    /// The server gave up on it, or it holds neither an answer nor a call.
    Unfinished,
}

/// Disjoint counts of tokens: `input` leaves out what was read from or written to the cache.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    pub output: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_write = self.cache_write.saturating_add(more.cache_write);
        self.output = self.output.saturating_add(more.output);
    }
}

impl Usage {
    /// No model takes or writes a hundred million tokens in one call. Booking such a report would
    /// use up every budget.
    pub fn is_plausible(&self) -> bool {
        self.all_input().saturating_add(self.output) <= 100_000_000
    }

    pub fn all_input(&self) -> u64 {
        self.input
            .saturating_add(self.cache_read)
            .saturating_add(self.cache_write)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Failure {
    pub problem: Problem,
    pub retry: Retry,
    /// False when the server was never reached or refused the request outright.
    pub maybe_billed: bool,
    /// All that was used, if the server said that it failed before any output.
    pub usage: Option<Box<Usage>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retry {
    No,
    WithBackOff,
    /// A quota is used up, and the server does not say for how long.
    WhenQuotaRenews,
    After(Duration),
    /// The request does not fit the model's context.
    WhenShorter,
}
