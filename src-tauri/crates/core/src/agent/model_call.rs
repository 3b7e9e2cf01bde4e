//! One step's call to the model, with its retries.

use super::Agent;
use crate::event::{Aside, Body, Ending};
use crate::hooks::{AfterModelCall, BeforeModelCall, Moment};
use crate::journal::{Delta, Journal};
use crate::message::{Block, Message, tool_calls};
use crate::model::{Failure, Reply, Request, Retry, StopReason, Usage};
use crate::state::{BYTES_PER_TOKEN, PREAMBLE_TOKENS, RunState};
use crate::{Code, Money, Problem};
use std::collections::HashSet;
use std::time::Duration;

const MAX_ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(300);
/// A server that counts fewer tokens than this share of the estimate has dropped part of the request.
const TRUNCATION_FACTOR: u64 = 3;
const USUAL_SMALL_CONTEXTS: std::ops::RangeInclusive<u64> = 2_000..=32_768;

impl Agent {
    pub(super) async fn call_model(&self, journal: &mut Journal) -> Result<(), Ending> {
        if self.nears_context_limit(journal) {
            self.compact(journal).await?;
        }
        self.seek_advice(journal, Moment::BeforeModel).await?;
        self.add_notices(journal).await?;
        while self.request_reply(journal, None).await?.is_none() {
            if !self.compact(journal).await? {
                let problem = Problem::new(
                    Code::Model,
                    "The request does not fit the model's context, and cannot be made shorter.",
                );
                return Err(problem
                    .remedy("Give the model a larger context, or start a run with a shorter task.")
                    .into());
            }
        }
        Ok(())
    }

    pub(super) async fn seek_advice(
        &self,
        journal: &mut Journal,
        moment: Moment<'_>,
    ) -> Result<(), Ending> {
        self.advise(journal, moment)
            .await?
            .map_or(Ok(()), |objection| Err(objection.into()))
    }

    /// Without an `aside`, the reply joins the conversation. `None` if the request is too long for the model.
    pub(super) async fn request_reply(
        &self,
        journal: &mut Journal,
        aside: Option<&Aside>,
    ) -> Result<Option<Reply>, Ending> {
        let mut attempt = 1;
        loop {
            let failure = match self.attempt(journal, attempt, aside).await? {
                Ok(reply) => return Ok(Some(reply)),
                Err(failure) => failure,
            };
            let delay = match failure.retry {
                Retry::WhenShorter => return Ok(None),
                Retry::WithBackOff if attempt < MAX_ATTEMPTS => back_off(attempt),
                Retry::After(delay) if attempt < MAX_ATTEMPTS && delay <= LONGEST_DELAY => delay,
                _ => return Err(failure.problem.into()),
            };
            journal.record(Body::ModelRetry {
                delay_ms: delay.as_millis() as u64,
            });
            journal.commit().await?;
            self.unless_stopped(tokio::time::sleep(delay)).await?;
            attempt += 1;
        }
    }

    async fn attempt(
        &self,
        journal: &mut Journal,
        attempt: u32,
        aside: Option<&Aside>,
    ) -> Result<Result<Reply, Failure>, Ending> {
        let max_output_tokens = self.reserve(journal, attempt, aside).await?;
        let (run, log) = (journal.state(), journal.log());
        let question = aside.map(Aside::question);
        let request = Request::of(run, aside.zip(question.as_ref()), max_output_tokens);
        let show = |delta: Delta| {
            if aside.is_none() {
                log.stream(delta)
            }
        };
        let result = self.unless_stopped(self.model.reply(request, &show)).await;
        let hooks_agree = self.settle(journal, result.as_ref().ok(), aside).await;
        let result = result?;
        if let (Ok(reply), None) = (&result, aside) {
            self.take_reply(journal, reply.clone(), max_output_tokens)
                .await?;
        }
        hooks_agree.map(|()| result)
    }

    /// Returns the output cap, which the budget may have lowered.
    async fn reserve(
        &self,
        journal: &mut Journal,
        attempt: u32,
        aside: Option<&Aside>,
    ) -> Result<u64, Ending> {
        let input_tokens = aside.map_or(journal.state().input_token_bound, |aside| {
            PREAMBLE_TOKENS + (aside.system.len() + aside.prompt.len()) as u64
        });
        let mut before = BeforeModelCall {
            run: journal.state(),
            aside,
            input_tokens,
            max_output_tokens: self.max_output_tokens,
            reservation: None,
        };
        let answers = self.unless_stopped(self.registry.fire(&mut before)).await?;
        let BeforeModelCall {
            max_output_tokens,
            reservation,
            ..
        } = before;
        answers.require(journal)?;
        journal.record(Body::BeforeModelCall {
            attempt,
            max_output_tokens,
            aside: aside.cloned(),
        });
        if let Some(amount_usd) = reservation {
            journal.record(Body::BudgetReserved { amount_usd });
        }
        journal.commit().await?;
        Ok(max_output_tokens)
    }

    async fn take_reply(
        &self,
        journal: &mut Journal,
        reply: Reply,
        max_output_tokens: u64,
    ) -> Result<(), Ending> {
        // A reply that only the budget cut short is finished once there is money again.
        let unfinished = reply.stop == StopReason::CutOff
            && max_output_tokens < self.max_output_tokens
            && tool_calls(&reply.blocks).next().is_none();
        let blocks = with_unique_call_ids(reply.blocks, journal.state());
        self.add_message(journal, Message::Assistant { blocks }, None)
            .await?;
        if unfinished {
            let text =
                "Your reply was cut off at the output limit. Go on from where it ended.".into();
            self.add_message(journal, Message::Notice { text }, None)
                .await?;
        }
        Ok(())
    }

    /// Records how a call ended and what it cost. `result` is `None` if it was stopped.
    async fn settle(
        &self,
        journal: &mut Journal,
        result: Option<&Result<Reply, Failure>>,
        aside: Option<&Aside>,
    ) -> Result<(), Ending> {
        let (reply, usage, error) = match result {
            Some(Ok(reply)) => (Some(reply), reply.usage, None),
            Some(Err(failure)) => (
                None,
                (!failure.maybe_billed).then(Usage::default),
                Some(failure.problem.message.clone()),
            ),
            None => (None, None, Some("Stopped by the user.".into())),
        };
        let warnings = Vec::from_iter(
            usage
                .filter(|_| aside.is_none())
                .and_then(|usage| truncation_warning(&usage, journal.state())),
        );
        let mut after = AfterModelCall {
            run: journal.state(),
            aside,
            reply,
            usage,
            cost: None,
            saved: Money::ZERO,
            warnings,
        };
        let answers = self.registry.fire(&mut after).await;
        let (
            AfterModelCall {
                cost,
                saved,
                warnings,
                ..
            },
            reserved,
        ) = (after, journal.state().summary.reserved_usd);
        let (usage, stop) = (
            reply.and_then(|reply| reply.usage),
            reply.map(|reply| reply.stop),
        );
        journal.record(Body::AfterModelCall { usage, stop, error });
        journal.record(Body::BudgetSettled {
            cost_usd: cost.unwrap_or(reserved),
            estimated: cost.is_none(),
            saved_usd: saved,
        });
        warnings.into_iter().for_each(|text| journal.warn(text));
        answers.require(journal)
    }
}

/// Ollama cuts a request down to its context without saying so.
fn truncation_warning(usage: &Usage, run: &RunState) -> Option<String> {
    let read = usage.all_input();
    let shrank = read.saturating_mul(TRUNCATION_FACTOR) < run.conversation_bytes / BYTES_PER_TOKEN;
    (USUAL_SMALL_CONTEXTS.contains(&read) && shrank).then(|| {
        "The server seems to have cut the conversation short. Raise its context length, and set context_window to match.".into()
    })
}

/// Doubles with each attempt, less up to a quarter so that runs do not retry in step.
fn back_off(attempt: u32) -> Duration {
    (FIRST_DELAY * 2u32.pow(attempt - 1)).mul_f64(1.0 - fastrand::f64() / 4.0)
}

/// Some servers give calls no id, or the same one in every reply.
fn with_unique_call_ids(mut blocks: Vec<Block>, run: &RunState) -> Vec<Block> {
    let mut in_reply = HashSet::new();
    for block in &mut blocks {
        if let Block::ToolCall(call) = block
            && (call.id.is_empty()
                || run.call_ids.contains(&call.id)
                || !in_reply.insert(call.id.clone()))
        {
            call.id = format!("call_{}", crate::new_id());
        }
    }
    blocks
}
