//! One step's call to the model, with its retries.

use super::Agent;
use super::truncation::truncated_at;
use crate::event::{Ending, EventKind, Pause, SideRequest};
use crate::hooks::{AdvicePoint, AfterModelCall, BeforeModelCall};
use crate::journal::{Delta, Journal};
use crate::message::{Block, Message, tool_calls};
use crate::model::{Failure, Reply, Request, Retry, StopReason, Usage};
use crate::state::{BYTES_PER_TOKEN, PREAMBLE_TOKENS, RunState, json_bytes};
use crate::{Code, Money, Problem, Timestamp};
use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

const MAX_ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(300);
/// After so many answers in a row that the output limit cut off, the model is not asked to go on again.
const MAX_CUT_OFF_REPLIES: u32 = 3;

/// How one attempt came out.
struct Attempted<'a> {
    /// `None` if the call failed or was stopped.
    reply: Option<&'a Reply>,
    usage: Option<Usage>,
    error: Option<String>,
    /// False for a request that never left, or that the server refused outright.
    maybe_billed: bool,
    bytes_seen: u64,
}

impl Agent {
    pub(super) async fn call_model(&self, journal: &mut Journal) -> Result<(), Ending> {
        if self.nears_context_limit(journal) {
            self.compact(journal).await?;
        }
        self.seek_advice(journal, AdvicePoint::BeforeModel).await?;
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
        point: AdvicePoint<'_>,
    ) -> Result<(), Ending> {
        self.advise(journal, point)
            .await?
            .map_or(Ok(()), |objection| Err(objection.into()))
    }

    /// Without an `aside`, the reply joins the conversation. `None` if the request is too long for the model.
    pub(super) async fn request_reply(
        &self,
        journal: &mut Journal,
        aside: Option<&SideRequest>,
    ) -> Result<Option<Reply>, Ending> {
        let mut attempt = 1;
        let mut last_failure = None;
        loop {
            let failure = match self.attempt(journal, attempt, aside).await {
                Ok(Ok(reply)) => return Ok(Some(reply)),
                Ok(Err(failure)) => failure,
                Err(ending) => {
                    // Failed attempts may have used up the budget, which must not hide why they failed.
                    if let (Ending::Paused { .. }, Some(cause)) = (&ending, last_failure) {
                        journal.warn_for_now(cause);
                    }
                    return Err(ending);
                }
            };
            last_failure = Some(failure.problem.message.clone());
            let delay = match failure.retry {
                Retry::WhenShorter => return Ok(None),
                Retry::WithBackOff if attempt < MAX_ATTEMPTS => back_off(attempt),
                Retry::After(delay) if attempt < MAX_ATTEMPTS && delay <= LONGEST_DELAY => delay,
                _ => return Err(failure.problem.into()),
            };
            journal.record(EventKind::ModelRetry {
                delay_ms: delay.as_millis() as u64,
            });
            journal.commit().await?;
            self.unless_stopped(tokio::time::sleep(delay)).await?;
            self.follow_settings(journal).await?;
            attempt += 1;
        }
    }

    async fn attempt(
        &self,
        journal: &mut Journal,
        attempt: u32,
        aside: Option<&SideRequest>,
    ) -> Result<Result<Reply, Failure>, Ending> {
        let max_output_tokens = self.reserve(journal, attempt, aside).await?;
        let run = journal.state();
        let log = journal.log();
        let question = aside.map(SideRequest::question);
        let request = Request::of(run, aside.zip(question.as_ref()), max_output_tokens);
        let streamed = AtomicU64::new(0);
        let show = |delta: Delta| {
            if let Delta::Text(text) | Delta::Thinking(text) = &delta {
                streamed.fetch_add(text.len() as u64, Ordering::Relaxed);
            }
            if aside.is_none() {
                log.stream(delta)
            }
        };
        let result = self.unless_stopped(self.model.reply(request, &show)).await;
        let mut attempted = Attempted::of(&result, self.model.has_sent(), streamed.into_inner());
        let knows_window = self.context_window.is_some();
        let truncated = attempted
            .usage
            .filter(|_| aside.is_none())
            .and_then(|usage| truncated_at(&usage, run, knows_window));
        if let Some(tokens) = truncated {
            attempted.reply = None;
            attempted.error = Some("The server dropped the start of the conversation.".into());
            self.settle(journal, attempted, aside).await?;
            return Err(Pause::Truncated { tokens }.into());
        }
        let hooks_agree = self.settle(journal, attempted, aside).await;
        let result = result?;
        let taken = match (&result, aside) {
            (Ok(reply), None) => self.take_reply(journal, reply.clone()).await,
            _ => Ok(()),
        };
        hooks_agree.and(taken).map(|()| result)
    }

    /// Returns the output cap, which the budget may have lowered.
    async fn reserve(
        &self,
        journal: &mut Journal,
        attempt: u32,
        aside: Option<&SideRequest>,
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
            input_cost: None,
        };
        let answers = self
            .unless_stopped(self.guards().registry.fire(&mut before))
            .await?;
        let BeforeModelCall {
            max_output_tokens,
            reservation,
            input_cost,
            ..
        } = before;
        answers.require(journal)?;
        journal.record(EventKind::BeforeModelCall {
            attempt,
            max_output_tokens,
            aside: aside.cloned(),
        });
        if let Some(amount_usd) = reservation {
            journal.record(EventKind::BudgetReserved {
                amount_usd,
                input_usd: input_cost,
            });
        }
        journal.commit().await?;
        Ok(max_output_tokens)
    }

    /// A reply that was not finished is followed by a notice, so that the conversation never rests on it.
    async fn take_reply(&self, journal: &mut Journal, reply: Reply) -> Result<(), Ending> {
        let has_calls = tool_calls(&reply.blocks).next().is_some();
        let blocks = with_unique_call_ids(reply.blocks, journal.state());
        journal.record(EventKind::MessageAdded {
            message: Message::Assistant { blocks },
            queued: None,
        });
        let hooks_agree = self.announce_last_message(journal).await;
        let (text, pause) = match reply.stop {
            StopReason::Refused => {
                journal.close_open_calls("The reply was stopped before its end");
                (
                    "Your reply was stopped before its end. Go on if you can, or else say why not.",
                    Some(Pause::Filtered),
                )
            }
            StopReason::CutOff if !has_calls => (
                "Your reply was cut off at the output limit. Go on from where it ended.",
                (journal.state().cut_off_replies >= MAX_CUT_OFF_REPLIES).then_some(Pause::CutOff),
            ),
            _ => return hooks_agree,
        };
        let noticed = self
            .add_message(journal, Message::Notice { text: text.into() }, None)
            .await;
        hooks_agree.and(noticed)?;
        pause.map_or(Ok(()), |pause| Err(pause.into()))
    }

    /// Records how a call ended and what it cost.
    async fn settle(
        &self,
        journal: &mut Journal,
        attempted: Attempted<'_>,
        aside: Option<&SideRequest>,
    ) -> Result<(), Ending> {
        let Attempted {
            reply,
            usage,
            error,
            maybe_billed,
            bytes_seen,
        } = attempted;
        let run = journal.state();
        let estimate = run
            .reservation
            .unwrap_or_default()
            .estimate(Timestamp::now(), bytes_seen / BYTES_PER_TOKEN);
        let mut after = AfterModelCall {
            run,
            aside,
            reply,
            usage: if maybe_billed {
                usage
            } else {
                Some(Usage::default())
            },
            cost: None,
            estimate,
            saved: Money::ZERO,
            warnings: Vec::new(),
        };
        let answers = self.guards().registry.fire(&mut after).await;
        let AfterModelCall {
            cost,
            saved,
            warnings,
            ..
        } = after;
        journal.record(EventKind::AfterModelCall {
            usage,
            stop: reply.map(|reply| reply.stop),
            error,
        });
        journal.record(EventKind::BudgetSettled {
            cost_usd: cost.unwrap_or(estimate),
            estimated: cost.is_none(),
            saved_usd: saved,
        });
        for text in warnings {
            journal.warn_for_now(text);
        }
        answers.require(journal)
    }
}

impl<'a> Attempted<'a> {
    /// The outer error of `result` means that the run was stopped.
    fn of(
        result: &'a Result<Result<Reply, Failure>, Ending>,
        was_sent: bool,
        bytes_seen: u64,
    ) -> Self {
        let failed = |error, maybe_billed| Self {
            reply: None,
            usage: None,
            error: Some(error),
            maybe_billed,
            bytes_seen,
        };
        match result {
            Ok(Ok(reply)) => Self {
                reply: Some(reply),
                usage: reply.usage.filter(Usage::is_plausible),
                error: None,
                maybe_billed: true,
                bytes_seen: json_bytes(&reply.blocks),
            },
            Ok(Err(failure)) => failed(
                failure.problem.message.clone(),
                was_sent && failure.maybe_billed,
            ),
            Err(_) => failed("Stopped by the user.".into(), was_sent),
        }
    }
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
