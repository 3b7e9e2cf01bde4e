//! Money is reserved before a model call, and settled after it.

use super::Supervisor;
use crate::{
    Money, Timestamp,
    budget::Charge,
    conversation::Size,
    event::{Ending, EventKind},
    hooks::{AfterModelCall, BeforeModelCall},
    model::{Reply, SideRequest, Usage},
};

#[derive(Default)]
pub struct ModelCall<'a> {
    /// Set for a call that is no part of the conversation.
    pub side_request: Option<&'a SideRequest>,
    /// Counts from 1.
    pub attempt: u32,
    pub input: Size,
    pub max_output_tokens: u64,
}

/// A model call whose money is set aside, on disk.
pub struct Reserved<'a> {
    id: String,
    side_request: Option<&'a SideRequest>,
    /// A hook or the budget may have lowered it.
    pub max_output_tokens: u64,
}

#[derive(Default)]
pub struct ModelOutcome<'a> {
    /// `None` if the call failed or was stopped.
    pub reply: Option<&'a Reply>,
    pub usage: Option<Usage>,
    pub error: Option<String>,
    /// False for a request that never left, or that the server refused outright.
    pub maybe_billed: bool,
    /// The output that was seen to arrive, for when no usage is reported.
    pub tokens_seen: u64,
}

impl Supervisor {
    /// The hooks are asked first, so that nothing objects to a call once its money is set aside.
    pub async fn reserve<'a>(&self, call: ModelCall<'a>) -> Result<Reserved<'a>, Ending> {
        let journal = self.journal();
        let guards = self.run.guards();
        let ModelCall {
            side_request,
            attempt,
            input,
            max_output_tokens,
        } = call;
        let mut event = BeforeModelCall {
            run: &journal.state(),
            side_request,
            max_output_tokens,
        };
        let answers = self
            .run
            .unless_stopped(guards.registry.fire(&mut event))
            .await?;
        answers.require(journal)?;

        let _turn = self.reserving.lock().await;
        let id = crate::new_id();
        let run = journal.summary();
        let asking = guards
            .budget
            .allow(&run, &id, input, event.max_output_tokens);
        let allowance = self.run.unless_stopped(asking).await??;
        journal.record(EventKind::BeforeModelCall {
            model_call: id.clone(),
            attempt,
            max_output_tokens: allowance.max_output_tokens,
            side_request: side_request.cloned(),
        });
        journal.record(EventKind::BudgetReserved {
            model_call: id.clone(),
            amount_usd: allowance.amount,
            input_usd: Some(allowance.input),
        });
        journal.commit().await?;
        Ok(Reserved {
            id,
            side_request,
            max_output_tokens: allowance.max_output_tokens,
        })
    }

    /// Records how a call ended and what it cost, whatever the hooks say of it.
    pub async fn settle(
        &self,
        reserved: Reserved<'_>,
        outcome: ModelOutcome<'_>,
    ) -> Result<(), Ending> {
        let journal = self.journal();
        let guards = self.run.guards();
        let state = journal.state();
        let billed = if outcome.maybe_billed {
            outcome.usage
        } else {
            Some(Usage::default())
        };
        let surcharge = outcome.reply.map_or(0, |reply| reply.surcharge_percent);
        let reported = billed.and_then(|usage| guards.budget.charge(usage, surcharge));
        let estimated = reported.is_none();
        let charge = reported.unwrap_or_else(|| {
            let reservation = state.summary.reservations.get(&reserved.id).copied();
            let cost = reservation
                .unwrap_or_default()
                .estimate(Timestamp::now(), outcome.tokens_seen);
            Charge {
                cost,
                saved: Money::ZERO,
            }
        });
        let warnings = guards.budget.warnings(&state.summary, charge.cost).await;

        let mut event = AfterModelCall {
            run: &state,
            side_request: reserved.side_request,
            reply: outcome.reply,
            usage: billed,
        };
        let answers = guards.registry.fire(&mut event).await;
        journal.record(EventKind::AfterModelCall {
            model_call: reserved.id.clone(),
            usage: outcome.usage,
            stop: outcome.reply.map(|reply| reply.stop),
            error: outcome.error,
        });
        journal.record(EventKind::BudgetSettled {
            model_call: reserved.id,
            cost_usd: charge.cost,
            estimated,
            saved_usd: charge.saved,
        });
        for warning in warnings.iter().flatten() {
            journal.warn_for_now(warning.clone());
        }
        answers.require(journal)?;
        warnings?;
        Ok(())
    }
}
