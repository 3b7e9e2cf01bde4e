//! One step's call to the model, with its retries.

use super::{Agent, truncation::truncated_at, unfinished::comes_to_nothing};
use crate::{
    conversation::{BYTES_PER_TOKEN, Conversation, json_bytes},
    delta::Delta,
    event::{Ending, EventKind, Pause},
    hooks::{AdvicePoint, SideModel},
    message::{Block, Message, spoken_text},
    model::{Failure, Reply, Retry, SideRequest, StopReason, Usage},
    prelude::*,
    supervisor::{ModelCall, ModelOutcome},
};
use std::{
    collections::HashSet,
    sync::atomic::{AtomicU64, Ordering},
};

const MAX_ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(300);
/// With these, the waits add up to more than a minute, by which most quotas are counted.
const MAX_ATTEMPTS_ON_QUOTA: u32 = 10;
const LONGEST_BACK_OFF: Duration = Duration::from_secs(30);

enum Attempt {
    Replied(Reply),
    Failed(Failure),
    Stopped,
}

#[async_trait]
impl SideModel for Agent {
    async fn ask(&self, request: &SideRequest) -> Result<String, Ending> {
        let reply = self.request_reply(Some(request)).await?;
        Ok(reply
            .map(|reply| spoken_text(&reply.blocks))
            .unwrap_or_default())
    }
}

impl Agent {
    pub(super) async fn call_model(&self) -> Result<(), Ending> {
        if self.nears_context_limit() {
            self.compact().await?;
        }
        self.supervisor
            .seek_advice(AdvicePoint::BeforeModel, Some(self))
            .await?;
        while self.request_reply(None).await?.is_none() {
            if !self.compact().await? {
                let why =
                    "The request does not fit the model's context, and cannot be made shorter.";
                let remedy = "Give the model a larger context, or start a run with a shorter task.";
                return Err(Problem::new(Code::Model, why).remedy(remedy).into());
            }
        }
        Ok(())
    }

    /// The reply joins the conversation, unless it is to a side request. `None` if the request is
    /// too long for the model.
    pub(super) async fn request_reply(
        &self,
        side_request: Option<&SideRequest>,
    ) -> Result<Option<Reply>, Ending> {
        let run = &self.supervisor.run;
        let mut number = 1;
        let mut last_failure = None;
        loop {
            let attempt = self.attempt(number, side_request).await;
            // Failed attempts may have used up the budget, which must not hide why they failed.
            if let (Err(Ending::Paused { .. }), Some(cause)) = (&attempt, last_failure) {
                run.journal.warn_for_now(cause);
            }
            let failure = match attempt? {
                Attempt::Replied(reply) => return Ok(Some(reply)),
                Attempt::Failed(failure) => failure,
                Attempt::Stopped => return Err(Ending::Stopped),
            };
            let delay = match failure.retry {
                Retry::WhenShorter => return Ok(None),
                Retry::WithBackOff if number < MAX_ATTEMPTS => back_off(number),
                Retry::WhenQuotaRenews if number < MAX_ATTEMPTS_ON_QUOTA => back_off(number),
                Retry::After(delay) if number < MAX_ATTEMPTS && delay <= LONGEST_DELAY => delay,
                Retry::No if side_request.is_none() && self.gives_up_images(&failure) => {
                    Duration::ZERO
                }
                _ => return Err(failure.problem.into()),
            };
            run.journal.record(EventKind::ModelRetry {
                delay_ms: delay.as_millis() as u64,
            });
            run.journal.commit().await?;
            run.unless_stopped(tokio::time::sleep(delay)).await?;
            run.follow_settings().await?;
            last_failure = Some(failure.problem.message);
            number += 1;
        }
    }

    async fn attempt(
        &self,
        number: u32,
        side_request: Option<&SideRequest>,
    ) -> Result<Attempt, Ending> {
        let conversation = || match side_request {
            Some(request) => Arc::new(Conversation::from(request)),
            None => self.journal().conversation(),
        };
        let call = ModelCall {
            side_request,
            attempt: number,
            input: conversation().size,
            max_output_tokens: self.output_that_fits(conversation().size),
        };
        let reserved = self.supervisor.reserve(call).await?;

        let streamed = AtomicU64::new(0);
        let show = |delta: Delta| {
            if let Delta::Text(text) | Delta::Thinking(text) = &delta {
                streamed.fetch_add(text.len() as u64, Ordering::Relaxed);
            }
            if side_request.is_none() {
                self.journal().stream(delta);
            }
        };
        let mut attempt = self
            .send(&conversation(), reserved.max_output_tokens, &show)
            .await;
        if let Attempt::Replied(reply) = &mut attempt
            && side_request.is_none()
            && reply.stop == StopReason::Finished
            && comes_to_nothing(&reply.blocks, &conversation().tools)
        {
            reply.stop = StopReason::Unfinished;
        }
        let mut outcome = attempt.outcome(self.model.has_sent(), streamed.into_inner());

        if side_request.is_none()
            && outcome.reply.is_some()
            && let Some(usage) = outcome.usage
            && let Some(tokens) = self.tokens_if_truncated(&usage)
        {
            outcome.reply = None;
            outcome.error = Some("The server dropped the start of the conversation.".into());
            self.supervisor.settle(reserved, outcome).await?;
            return Err(Pause::Truncated { tokens }.into());
        }
        // A reply is paid for, so it is kept even if a hook objects to it.
        let settled = self.supervisor.settle(reserved, outcome).await;
        match (&attempt, side_request) {
            (Attempt::Stopped, _) => {}
            (Attempt::Replied(reply), None) => settled.and(self.take_reply(reply).await)?,
            _ => settled?,
        }
        Ok(attempt)
    }

    async fn send(
        &self,
        conversation: &Conversation,
        max_output_tokens: u64,
        show: &(dyn Fn(Delta) + Sync),
    ) -> Attempt {
        let conversation = self.without_unsendable_images(conversation);
        let reply = self
            .model
            .reply(conversation.request(max_output_tokens), show);
        match self.supervisor.run.unless_stopped(reply).await {
            Ok(Ok(reply)) => Attempt::Replied(reply),
            Ok(Err(failure)) => Attempt::Failed(failure),
            Err(_) => Attempt::Stopped,
        }
    }

    fn tokens_if_truncated(&self, usage: &Usage) -> Option<u64> {
        truncated_at(
            usage,
            &self.journal().conversation(),
            self.context_window.is_some(),
        )
    }

    async fn take_reply(&self, reply: &Reply) -> Result<(), Ending> {
        let journal = self.journal();
        let blocks = with_unique_call_ids(&reply.blocks, &journal.conversation().call_ids);
        let added = self
            .supervisor
            .add_message(Message::Assistant { blocks })
            .await;
        added.and(self.follow_if_unfinished(reply).await)
    }
}

impl Attempt {
    fn outcome(&self, was_sent: bool, bytes_seen: u64) -> ModelOutcome<'_> {
        let failed = |error: &str, maybe_billed| ModelOutcome {
            error: Some(error.into()),
            maybe_billed,
            tokens_seen: bytes_seen / BYTES_PER_TOKEN,
            ..ModelOutcome::default()
        };
        match self {
            Self::Replied(reply) => ModelOutcome {
                reply: Some(reply),
                usage: reply.usage.filter(Usage::is_plausible),
                error: None,
                maybe_billed: true,
                tokens_seen: json_bytes(&reply.blocks) / BYTES_PER_TOKEN,
            },
            Self::Failed(failure) => ModelOutcome {
                usage: failure
                    .usage
                    .as_deref()
                    .copied()
                    .filter(Usage::is_plausible),
                ..failed(&failure.problem.message, was_sent && failure.maybe_billed)
            },
            Self::Stopped => failed("Stopped by the user.", was_sent),
        }
    }
}

/// Doubles with each attempt, less up to a quarter so that runs do not retry in step.
fn back_off(attempt: u32) -> Duration {
    (FIRST_DELAY * 2u32.pow(attempt - 1))
        .min(LONGEST_BACK_OFF)
        .mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// Some servers give calls no id, or the same one in every reply.
fn with_unique_call_ids(blocks: &[Block], earlier: &HashSet<String>) -> Vec<Block> {
    let mut blocks = blocks.to_vec();
    let mut in_reply = HashSet::new();
    for block in &mut blocks {
        let Block::ToolCall(call) = block else {
            continue;
        };
        if call.id.is_empty() || earlier.contains(&call.id) || in_reply.contains(&call.id) {
            call.id = format!("call_{}", crate::new_id());
        }
        in_reply.insert(call.id.clone());
    }
    blocks
}
