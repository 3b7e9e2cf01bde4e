//! Reserves money before each model call and settles after it.

use async_trait::async_trait;
use paddock_core::event::Pause;
use paddock_core::hooks::{AfterModelCall, BeforeModelCall, Flow, HookProvider, Plugin};
use paddock_core::money::Tariff;
use paddock_core::{Money, Result};
use std::sync::Arc;

/// A reply with less room than this is not worth paying for.
const LEAST_OUTPUT_TOKENS: u64 = 1_024;

pub struct CostGuard {
    /// `None` if the price is not known, which is not the same as free.
    pub tariff: Option<Tariff>,
    pub day: Option<DayBudget>,
}

pub struct DayBudget {
    pub limit: Money,
    pub spending: Arc<dyn Spending>,
}

#[async_trait]
pub trait Spending: Send + Sync {
    /// Spent and reserved by all runs since local midnight.
    async fn today(&self) -> Result<Money>;
}

impl Plugin for CostGuard {}

#[async_trait]
impl HookProvider for CostGuard {
    fn name(&self) -> &str {
        "cost-guard"
    }

    async fn before_model_call(&self, event: &mut BeforeModelCall<'_>) -> Result<Flow> {
        let (run, input_tokens) = (&event.run.summary, event.run.input_token_bound);
        let Some(price) = self.tariff.map(|tariff| tariff.at(input_tokens)) else {
            return Ok(Flow::Pause(Pause::UnknownPrice { model: run.setup.model.clone() }));
        };
        let input = price.dearest_input().for_tokens(input_tokens);
        let least = input + price.output.for_tokens(event.max_output_tokens.min(LEAST_OUTPUT_TOKENS));

        let mut left = run.budget_usd - run.cost_usd;
        if left < least {
            return Ok(Flow::Pause(Pause::Budget { needed_usd: run.cost_usd + least }));
        }
        if let Some(day) = &self.day {
            left = left.min(day.limit - day.spending.today().await?);
            if left < least {
                return Ok(Flow::Pause(Pause::DayBudget { limit_usd: day.limit }));
            }
        }
        event.max_output_tokens = event.max_output_tokens.min((left - input).buys_tokens(price.output));
        event.reservation = Some(input + price.output.for_tokens(event.max_output_tokens));
        Ok(Flow::Continue)
    }

    async fn after_model_call(&self, event: &mut AfterModelCall<'_>) -> Result<Flow> {
        event.cost = event.usage.zip(self.tariff).map(|(usage, tariff)| tariff.at(usage.all_input()).of(&usage));
        Ok(Flow::Continue)
    }
}
