//! How much money a model call may be given, and what it has cost.

use crate::{
    Money,
    conversation::Size,
    event::{Ending, Pause},
    model::Usage,
    money::Tariff,
    prelude::*,
    summary::RunSummary,
};
use std::time::Instant;

/// A reply with less room than this is not worth paying for.
const LEAST_OUTPUT_TOKENS: u64 = 1_024;
const WARNING_PERCENT: u64 = 80;
/// For other runs to settle the reservations that are in the way.
const PATIENCE: Duration = Duration::from_secs(300);
const POLL_TIME: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Budget {
    /// `None` if the price is not known, which is not the same as free.
    pub tariff: Option<Tariff>,
    /// What the model may spend on reasoning. Its server refuses an output cap that is no higher.
    pub thinking_tokens: u64,
    pub shared: Vec<SharedBudget>,
    pub ledger: Arc<dyn Ledger>,
}

/// A limit on what all runs spend together.
#[derive(Clone, Copy)]
pub enum SharedBudget {
    Day(Money),
    Month(Money),
}

/// What a model call asks of the shared budgets.
pub struct Claim<'a> {
    pub run: &'a str,
    pub model_call: &'a str,
    pub least: Money,
    pub most: Money,
}

#[async_trait]
pub trait Ledger: Send + Sync {
    /// In one transaction, sets aside as much as every budget leaves, unless that is too little.
    async fn reserve(&self, claim: &Claim<'_>, budgets: &[SharedBudget]) -> Result<Option<Money>>;

    /// Leaves out what is only reserved.
    async fn settled_since(&self, start: Timestamp) -> Result<Money>;
}

/// What a model call has been given.
pub(crate) struct Allowance {
    pub max_output_tokens: u64,
    pub amount: Money,
    /// What its input will likely cost.
    pub input: Money,
}

pub(crate) struct Charge {
    pub cost: Money,
    /// By the cache.
    pub saved: Money,
}

impl SharedBudget {
    pub fn start(self) -> Timestamp {
        match self {
            Self::Day(_) => Timestamp::now().start_of_day(),
            Self::Month(_) => Timestamp::now().start_of_month(),
        }
    }

    pub fn limit(self) -> Money {
        let (Self::Day(limit) | Self::Month(limit)) = self;
        limit
    }

    fn pause(self) -> Pause {
        match self {
            Self::Day(limit_usd) => Pause::DayBudget { limit_usd },
            Self::Month(limit_usd) => Pause::MonthBudget { limit_usd },
        }
    }
}

impl Budget {
    pub(crate) fn least_output_tokens(&self) -> u64 {
        LEAST_OUTPUT_TOKENS.saturating_add(self.thinking_tokens)
    }

    /// Lowers the output cap to what the budgets leave. Pauses the run if that is too little.
    pub(crate) async fn allow(
        &self,
        run: &RunSummary,
        model_call: &str,
        input: Size,
        max_output_tokens: u64,
    ) -> Result<Allowance, Ending> {
        let Some(tariff) = self.tariff else {
            return Err(Pause::UnknownPrice {
                model: run.setup.model.clone(),
            }
            .into());
        };
        let price = tariff.at(input.most_tokens);
        let for_input = price.dearest_input().for_tokens(input.most_tokens);
        let with_output = |tokens| for_input + price.output.for_tokens(tokens);
        let least = with_output(self.least_output_tokens().min(max_output_tokens));
        let taken = run.cost_usd + run.reserved_usd;
        let left = run.budget_usd - taken;
        if left < least {
            return Err(Pause::Budget {
                needed_usd: taken + least,
            }
            .into());
        }

        let most = with_output(max_output_tokens).min(left);
        let granted = self
            .reserve_shared(&Claim {
                run: &run.id,
                model_call,
                least,
                most,
            })
            .await?;
        let affordable = (granted - for_input).buys_tokens(price.output);
        let max_output_tokens = max_output_tokens.min(affordable);
        Ok(Allowance {
            max_output_tokens,
            amount: with_output(max_output_tokens),
            input: price
                .dearest_input()
                .for_tokens(input.likely_tokens)
                .min(for_input),
        })
    }

    async fn reserve_shared(&self, claim: &Claim<'_>) -> Result<Money, Ending> {
        let Some(first) = self.shared.first() else {
            return Ok(claim.most);
        };
        let asked = Instant::now();
        while asked.elapsed() <= PATIENCE {
            if let Some(reserved) = self.ledger.reserve(claim, &self.shared).await? {
                return Ok(reserved);
            }
            self.check_shared(claim.least).await?;
            tokio::time::sleep(POLL_TIME).await;
        }
        Err(first.pause().into())
    }

    /// Pauses if one of them leaves less than this, reservations aside.
    pub(crate) async fn check_shared(&self, least: Money) -> Result<(), Ending> {
        for budget in &self.shared {
            let settled = self.ledger.settled_since(budget.start()).await?;
            if budget.limit() - settled < least {
                return Err(budget.pause().into());
            }
        }
        Ok(())
    }

    pub(crate) fn charge(&self, usage: Usage, surcharge_percent: u64) -> Option<Charge> {
        let mut tariff = self.tariff?;
        if !tariff.is_own {
            tariff = tariff.with_surcharge(surcharge_percent);
        }
        let price = tariff.at(usage.all_input());
        let cost = price.of(&usage);
        let uncached =
            price.input.for_tokens(usage.all_input()) + price.output.for_tokens(usage.output);
        Some(Charge {
            cost,
            saved: uncached - cost,
        })
    }

    /// One for each budget that is nearly used up once `cost` is added.
    pub(crate) async fn warnings(&self, run: &RunSummary, cost: Money) -> Result<Vec<String>> {
        let mut warnings = Vec::new();
        let mut check = |whose, before: Money, limit: Money| {
            let used = (before + cost).nanos().saturating_mul(100);
            if cost > Money::ZERO && used >= limit.nanos() * WARNING_PERCENT {
                warnings.push(format!(
                    "{WARNING_PERCENT}% of {whose} budget of {limit} is used."
                ));
            }
        };
        check("this run's", run.cost_usd, run.budget_usd);
        for budget in &self.shared {
            let whose = match budget {
                SharedBudget::Day(_) => "today's",
                SharedBudget::Month(_) => "this month's",
            };
            check(
                whose,
                self.ledger.settled_since(budget.start()).await?,
                budget.limit(),
            );
        }
        Ok(warnings)
    }
}
