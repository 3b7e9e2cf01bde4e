//! Money in whole billionths of a dollar, and what tokens cost.

use crate::{model::Usage, prelude::*};
use std::{fmt, iter::Sum, ops, str::FromStr};

const NANOS_PER_DOLLAR: u64 = 1_000_000_000;
/// Up to here, every amount survives the trip through a JSON number.
const MAX_DOLLARS: f64 = 1_000_000.0;
const PRICED_TOKENS: u128 = 1_000_000;
/// Several times what the dear models write. The few that are quicker cost little.
const MOST_TOKENS_A_SECOND: u64 = 400;

/// Written as a number of US dollars.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    TS,
    JsonSchema,
)]
#[serde(try_from = "Written", into = "f64")]
#[ts(type = "number")]
pub struct Money(u64);

impl Money {
    pub const ZERO: Self = Self(0);
    const MAX: Self = Self::dollars(MAX_DOLLARS as u64);

    pub const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    pub const fn dollars(dollars: u64) -> Self {
        Self(dollars * NANOS_PER_DOLLAR)
    }

    pub const fn nanos(self) -> u64 {
        self.0
    }

    /// What `tokens` cost when a million of them cost `self`, rounded up.
    pub fn for_tokens(self, tokens: u64) -> Self {
        let nanos = (u128::from(self.0) * u128::from(tokens)).div_ceil(PRICED_TOKENS);
        Self(u64::try_from(nanos).unwrap_or(u64::MAX)).min(Self::MAX)
    }

    /// How many tokens `self` buys when a million of them cost `price`.
    pub fn buys_tokens(self, price: Self) -> u64 {
        let tokens = (u128::from(self.0) * PRICED_TOKENS).checked_div(u128::from(price.0));
        tokens
            .and_then(|tokens| u64::try_from(tokens).ok())
            .unwrap_or(u64::MAX)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected an amount in US dollars, such as 1.50")]
enum Written {
    Number(f64),
    Text(String),
}

impl TryFrom<Written> for Money {
    type Error = Problem;

    fn try_from(written: Written) -> Result<Self, Problem> {
        match written {
            Written::Text(text) => text.parse(),
            Written::Number(dollars) if (0.0..=MAX_DOLLARS).contains(&dollars) => {
                Ok(Self((dollars * NANOS_PER_DOLLAR as f64).round() as u64))
            }
            Written::Number(dollars) => Err(Problem::new(
                Code::Usage,
                format!("{dollars} is not an amount between 0 and 1,000,000 dollars."),
            )),
        }
    }
}

/// Reads an amount as people type it: `1.5`, `$1.50`, `1,50`, `1,000.50`, `2 USD`.
impl FromStr for Money {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        let refuse = |why: &str| Problem::new(Code::Usage, format!("\"{typed}\" {why}."));
        let lower = typed.to_lowercase().replace("usd", "");
        let bare = lower.trim_matches(|c: char| c == '$' || c.is_whitespace());
        let plain = match (bare.split_once(','), bare.split_once('.')) {
            (Some((whole, rest)), None) if rest.len() == 3 && whole != "0" => {
                return Err(refuse(&format!(
                    "could mean {whole}{rest} or {whole}.{rest}: write one of those"
                )));
            }
            (Some(_), None) => bare.replacen(',', ".", 1),
            (Some(_), Some((whole, fraction)))
                if whole.split(',').skip(1).all(|group| group.len() == 3) =>
            {
                format!("{}.{fraction}", whole.replace(',', ""))
            }
            _ => bare.to_owned(),
        };
        match plain.parse::<f64>() {
            Ok(dollars) if plain.chars().all(|c| c.is_ascii_digit() || c == '.') => {
                Written::Number(dollars).try_into()
            }
            _ => Err(refuse("is not an amount in US dollars, such as 1.50")),
        }
    }
}

impl From<Money> for f64 {
    fn from(money: Money) -> f64 {
        money.0 as f64 / NANOS_PER_DOLLAR as f64
    }
}

impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole_cents = self.0.is_multiple_of(NANOS_PER_DOLLAR / 100);
        let places = if whole_cents || self.0 >= NANOS_PER_DOLLAR {
            2
        } else {
            4
        };
        f.pad(&format!("${:.places$}", f64::from(*self)))
    }
}

/// Stops at the largest amount that can be read back.
impl ops::Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0)).min(Self::MAX)
    }
}

/// Stops at zero.
impl ops::Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, ops::Add::add)
    }
}

/// The money that is set aside for a model call that is open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Reservation {
    pub amount: Money,
    /// The part that is for the input. The rest is for `max_output_tokens`.
    pub input: Money,
    pub max_output_tokens: u64,
    pub since: Timestamp,
}

impl Reservation {
    /// The least safe charge for a call that reports no usage: its input, and the output that its
    /// time allows or that was seen to arrive.
    pub fn estimate(&self, now: Timestamp, tokens_seen: u64) -> Money {
        let by_time = now
            .millis_since(self.since)
            .saturating_mul(MOST_TOKENS_A_SECOND)
            .div_ceil(1_000);
        let tokens = by_time.max(tokens_seen).min(self.max_output_tokens);
        let for_output = u128::from((self.amount - self.input).0);
        let used =
            (for_output * u128::from(tokens)).div_ceil(u128::from(self.max_output_tokens.max(1)));
        self.input + Money(used as u64)
    }
}

/// Dollars for a million tokens. A cache price that is left out equals the input price.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: Money,
    pub output: Money,
    pub cache_read: Option<Money>,
    pub cache_write: Option<Money>,
}

impl Price {
    pub fn of(&self, usage: &Usage) -> Money {
        self.input.for_tokens(usage.input)
            + self
                .cache_read
                .unwrap_or(self.input)
                .for_tokens(usage.cache_read)
            + self
                .cache_write
                .unwrap_or(self.input)
                .for_tokens(usage.cache_write)
            + self.output.for_tokens(usage.output)
    }

    /// The most that one input token can cost, however the cache behaves.
    pub fn dearest_input(&self) -> Money {
        [self.cache_read, self.cache_write]
            .into_iter()
            .flatten()
            .fold(self.input, Money::max)
    }
}

/// A model's price, and the higher one that some charge for a whole request once it is long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tariff {
    pub price: Price,
    pub long: Option<LongPrice>,
    /// The user's own price is taken to be that of the tier which they use.
    #[serde(skip)]
    pub is_own: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LongPrice {
    pub above_tokens: u64,
    pub price: Price,
}

impl Tariff {
    pub fn with_surcharge(self, percent: u64) -> Self {
        let raise = |money: Money| Money(money.0 * (100 + percent) / 100);
        let raised = |price: Price| Price {
            input: raise(price.input),
            output: raise(price.output),
            cache_read: price.cache_read.map(raise),
            cache_write: price.cache_write.map(raise),
        };
        Self {
            price: raised(self.price),
            long: self.long.map(|long| LongPrice {
                price: raised(long.price),
                ..long
            }),
            ..self
        }
    }

    pub fn at(&self, input_tokens: u64) -> Price {
        self.long
            .filter(|long| input_tokens > long.above_tokens)
            .map_or(self.price, |long| long.price)
    }
}

impl From<Price> for Tariff {
    fn from(price: Price) -> Self {
        Self {
            price,
            long: None,
            is_own: true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usd(typed: &str) -> Money {
        typed.parse().unwrap()
    }

    #[test]
    fn an_unreported_call_costs_its_input_and_the_output_that_its_time_allows() {
        let since = Timestamp::from_millis(0);
        let reservation = Reservation {
            amount: usd("0.25"),
            input: usd("0.01"),
            max_output_tokens: 16_000,
            since,
        };
        for (millis, seen, cost) in [
            (0, 0, "0.01"),
            (1_000, 5, "0.016"),
            (10, 8_000, "0.13"),
            (600_000, 0, "0.25"),
        ] {
            assert_eq!(
                reservation.estimate(Timestamp::from_millis(millis), seen),
                usd(cost)
            );
        }
    }

    #[test]
    fn every_sum_can_be_read_back() {
        let price = Price {
            input: usd("3"),
            output: usd("15"),
            cache_read: None,
            cache_write: None,
        };
        let usage = Usage {
            input: u64::MAX,
            output: u64::MAX,
            cache_read: 1,
            cache_write: 1,
        };
        let total = price.of(&usage) + price.of(&usage);
        assert_eq!(
            serde_json::from_str::<Money>(&serde_json::to_string(&total).unwrap()).unwrap(),
            total
        );
    }

    #[test]
    fn amounts_are_read_as_people_type_them() {
        for typed in ["1.5", "$1.50", "1,50", " 1.50 USD"] {
            assert_eq!(usd(typed), Money::from_nanos(1_500_000_000));
        }
        for typed in ["1,000", "-1", "1e3", "", "2000000"] {
            assert!(typed.parse::<Money>().is_err(), "{typed}");
        }
        assert_eq!(
            [usd("1").to_string(), usd("0.0015").to_string()],
            ["$1.00", "$0.0015"]
        );
    }
}
