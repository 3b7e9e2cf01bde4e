//! Reserves money before each model call and settles after it.

use async_trait::async_trait;
use paddock_core::event::Pause;
use paddock_core::hooks::{AfterModelCall, BeforeModelCall, Flow, HookProvider, Plugin};
use paddock_core::money::Tariff;
use paddock_core::{Money, Result, Timestamp};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// A reply with less room than this is not worth paying for.
const LEAST_OUTPUT_TOKENS: u64 = 1_024;
const WARNING_PERCENT: u64 = 80;
/// For other runs to settle the reservations that are in the way.
const PATIENCE: Duration = Duration::from_secs(300);
const POLL_TIME: Duration = Duration::from_millis(100);

pub struct CostGuard {
    /// `None` if the price is not known, which is not the same as free.
    pub tariff: Option<Tariff>,
    /// What the model is set to spend on reasoning. Its server refuses an output cap that is no higher.
    pub thinking_tokens: u64,
    pub shared: Vec<SharedBudget>,
    pub ledger: Arc<dyn Ledger>,
}

/// A limit on what all runs spend together.
#[derive(Clone, Copy)]
pub struct SharedBudget {
    pub period: Period,
    pub limit: Money,
}

#[derive(Clone, Copy)]
pub enum Period {
    Day,
    Month,
}

#[async_trait]
pub trait Ledger: Send + Sync {
    /// In one transaction, sets aside as much of `most` as every limit (a start and an amount) leaves, but no less than `least`.
    async fn reserve(
        &self,
        run: &str,
        limits: &[(Timestamp, Money)],
        least: Money,
        most: Money,
    ) -> Result<Option<Money>>;

    /// Leaves out what is only reserved.
    async fn settled_since(&self, start: Timestamp) -> Result<Money>;
}

impl SharedBudget {
    fn start(&self) -> Timestamp {
        match self.period {
            Period::Day => Timestamp::now().start_of_day(),
            Period::Month => Timestamp::now().start_of_month(),
        }
    }

    fn pause(&self) -> Pause {
        match self.period {
            Period::Day => Pause::DayBudget {
                limit_usd: self.limit,
            },
            Period::Month => Pause::MonthBudget {
                limit_usd: self.limit,
            },
        }
    }
}

impl CostGuard {
    async fn reserve_shared(
        &self,
        run: &str,
        least: Money,
        most: Money,
    ) -> Result<Result<Money, Pause>> {
        let (Some(first), asked) = (self.shared.first(), Instant::now()) else {
            return Ok(Ok(most));
        };
        loop {
            let limits: Vec<_> = self
                .shared
                .iter()
                .map(|budget| (budget.start(), budget.limit))
                .collect();
            if let Some(reserved) = self.ledger.reserve(run, &limits, least, most).await? {
                return Ok(Ok(reserved));
            }
            for budget in &self.shared {
                if budget.limit - self.ledger.settled_since(budget.start()).await? < least {
                    return Ok(Err(budget.pause()));
                }
            }
            if asked.elapsed() > PATIENCE {
                return Ok(Err(first.pause()));
            }
            tokio::time::sleep(POLL_TIME).await;
        }
    }
}

impl Plugin for CostGuard {}

#[async_trait]
impl HookProvider for CostGuard {
    fn name(&self) -> &str {
        "cost-guard"
    }

    fn timeout(&self) -> Duration {
        PATIENCE * 2
    }

    async fn before_model_call(&self, event: &mut BeforeModelCall<'_>) -> Result<Flow> {
        let run = &event.run.summary;
        let Some(price) = self.tariff.map(|tariff| tariff.at(event.input_tokens)) else {
            return Ok(Flow::Pause(Pause::UnknownPrice {
                model: run.setup.model.clone(),
            }));
        };
        let input = price.dearest_input().for_tokens(event.input_tokens);
        let with_output = |tokens| input + price.output.for_tokens(tokens);
        let least = with_output(
            event
                .max_output_tokens
                .min(LEAST_OUTPUT_TOKENS.saturating_add(self.thinking_tokens)),
        );
        let left = run.budget_usd - run.cost_usd;
        if left < least {
            return Ok(Flow::Pause(Pause::Budget {
                needed_usd: run.cost_usd + least,
            }));
        }
        let granted = match self
            .reserve_shared(
                &run.id,
                least,
                with_output(event.max_output_tokens).min(left),
            )
            .await?
        {
            Ok(granted) => granted,
            Err(pause) => return Ok(Flow::Pause(pause)),
        };
        event.max_output_tokens = event
            .max_output_tokens
            .min((granted - input).buys_tokens(price.output));
        event.reservation = Some(with_output(event.max_output_tokens));
        // The reservation counts a token for every byte, which is far more than a call that reports nothing is likely to cost.
        let likely_tokens = if event.aside.is_some() {
            event.input_tokens / 2
        } else {
            event.run.input_token_estimate
        };
        event.input_cost = Some(price.dearest_input().for_tokens(likely_tokens).min(input));
        Ok(Flow::Continue)
    }

    async fn after_model_call(&self, event: &mut AfterModelCall<'_>) -> Result<Flow> {
        if let Some((usage, price)) = event
            .usage
            .zip(self.tariff)
            .map(|(usage, tariff)| (usage, tariff.at(usage.all_input())))
        {
            let uncached =
                price.input.for_tokens(usage.all_input()) + price.output.for_tokens(usage.output);
            event.cost = Some(price.of(&usage));
            event.saved = uncached - price.of(&usage);
        }
        let run = &event.run.summary;
        let mut levels = vec![("this run's", run.cost_usd, run.budget_usd)];
        for budget in &self.shared {
            let whose = if matches!(budget.period, Period::Day) {
                "today's"
            } else {
                "this month's"
            };
            levels.push((
                whose,
                self.ledger.settled_since(budget.start()).await?,
                budget.limit,
            ));
        }
        let cost = event.cost.unwrap_or(event.estimate);
        for (whose, before, limit) in levels {
            if cost > Money::ZERO
                && (before + cost).nanos().saturating_mul(100) >= limit.nanos() * WARNING_PERCENT
            {
                event.warnings.push(format!(
                    "{WARNING_PERCENT}% of {whose} budget of {limit} is used."
                ));
            }
        }
        Ok(Flow::Continue)
    }
}
