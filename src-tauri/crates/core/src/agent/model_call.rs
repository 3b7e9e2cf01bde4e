//! One step's call to the model, with its retries.

use super::Agent;
use crate::event::{Body, Ending};
use crate::hooks::{AfterModelCall, BeforeModelCall};
use crate::journal::Journal;
use crate::message::{Block, Message, tool_calls};
use crate::model::{Failure, Reply, Request, Retry, StopReason, Usage};
use crate::state::RunState;
use std::collections::HashSet;
use std::time::Duration;

const MAX_ATTEMPTS: u32 = 5;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(300);

impl Agent {
    pub(super) async fn call_model(&self, journal: &mut Journal) -> Result<(), Ending> {
        let mut attempt = 1;
        while let Some(failure) = self.attempt(journal, attempt).await? {
            let delay = match failure.retry {
                Retry::WithBackOff if attempt < MAX_ATTEMPTS => back_off(attempt),
                Retry::After(delay) if attempt < MAX_ATTEMPTS && delay <= LONGEST_DELAY => delay,
                _ => return Err(failure.problem.into()),
            };
            journal.record(Body::ModelRetry { delay_ms: delay.as_millis() as u64 });
            journal.commit().await?;
            self.unless_stopped(tokio::time::sleep(delay)).await?;
            attempt += 1;
        }
        Ok(())
    }

    /// Returns the failure, if the attempt gave no reply.
    async fn attempt(&self, journal: &mut Journal, attempt: u32) -> Result<Option<Failure>, Ending> {
        let mut before =
            BeforeModelCall { run: journal.state(), max_output_tokens: self.max_output_tokens, reservation: None };
        self.unless_stopped(self.registry.require(&mut before)).await??;
        let BeforeModelCall { max_output_tokens, reservation, .. } = before;
        journal.record(Body::BeforeModelCall { attempt, max_output_tokens });
        if let Some(amount_usd) = reservation {
            journal.record(Body::BudgetReserved { amount_usd });
        }
        journal.commit().await?;

        let (run, log) = (journal.state(), journal.log());
        let system = run.system_prompt.as_deref().unwrap_or_default();
        let request = Request { system, tools: &run.tools, messages: &run.messages, max_output_tokens };
        let result = self.unless_stopped(self.model.reply(request, &|delta| log.stream(delta))).await;
        let hooks_agree = self.settle(journal, result.as_ref().ok()).await;

        let reply = match result? {
            Ok(reply) => reply,
            Err(failure) => return hooks_agree.map(|()| Some(failure)),
        };
        // A reply that only the budget cut short is finished once there is money again.
        let unfinished = reply.stop == StopReason::CutOff
            && max_output_tokens < self.max_output_tokens
            && tool_calls(&reply.blocks).next().is_none();
        let blocks = with_unique_call_ids(reply.blocks, journal.state());
        self.add_message(journal, Message::Assistant { blocks }, None).await?;
        if unfinished {
            let text = "Your reply was cut off at the output limit. Go on from where it ended.".into();
            self.add_message(journal, Message::Notice { text }, None).await?;
        }
        hooks_agree.map(|()| None)
    }

    /// Records how a call ended and what it cost. `result` is `None` if it was stopped.
    async fn settle(&self, journal: &mut Journal, result: Option<&Result<Reply, Failure>>) -> Result<(), Ending> {
        let (reply, usage, error) = match result {
            Some(Ok(reply)) => (Some(reply), reply.usage, None),
            Some(Err(failure)) => {
                (None, (!failure.maybe_billed).then(Usage::default), Some(failure.problem.message.clone()))
            }
            None => (None, None, Some("Stopped by the user.".into())),
        };
        let mut after = AfterModelCall { run: journal.state(), reply, usage, cost: None };
        let hooks_agree = self.registry.require(&mut after).await;
        let (cost, reserved) = (after.cost, journal.state().summary.reserved_usd);
        let (usage, stop) = (reply.and_then(|reply| reply.usage), reply.map(|reply| reply.stop));
        journal.record(Body::AfterModelCall { usage, stop, error });
        journal.record(Body::BudgetSettled { cost_usd: cost.unwrap_or(reserved), estimated: cost.is_none() });
        hooks_agree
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
            && (call.id.is_empty() || run.call_ids.contains(&call.id) || !in_reply.insert(call.id.clone()))
        {
            call.id = format!("call_{}", crate::new_id());
        }
    }
    blocks
}
