//! Instants, and the calendar that budgets go by.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// An instant to the millisecond, written as RFC 3339 in UTC.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS,
)]
#[ts(type = "string")]
pub struct Timestamp(jiff::Timestamp);

impl From<std::time::SystemTime> for Timestamp {
    fn from(time: std::time::SystemTime) -> Self {
        Self::from_millis(
            jiff::Timestamp::try_from(time)
                .unwrap_or_default()
                .as_millisecond(),
        )
    }
}

impl Timestamp {
    pub fn now() -> Self {
        Self::from_millis(jiff::Timestamp::now().as_millisecond())
    }

    pub fn from_millis(millis: i64) -> Self {
        Self(jiff::Timestamp::from_millisecond(millis).unwrap_or(jiff::Timestamp::MAX))
    }

    pub fn millis(self) -> i64 {
        self.0.as_millisecond()
    }

    pub fn after(self, duration: std::time::Duration) -> Self {
        Self::from_millis(
            self.millis()
                .saturating_add(i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)),
        )
    }

    /// Zero if the clock went backwards.
    pub fn millis_since(self, earlier: Self) -> u64 {
        u64::try_from(self.millis() - earlier.millis()).unwrap_or(0)
    }

    pub fn hour_utc(self) -> i64 {
        self.0.as_second().rem_euclid(86_400) / 3_600
    }

    pub fn local(self) -> jiff::ZonedDateTime {
        self.0.to_zoned_datetime(jiff::tz::TimeZone::system())
    }

    /// YYYY-MM-DD in local time.
    pub fn day(self) -> String {
        self.local().date().to_string()
    }

    /// By the calendar, so that the time of day stays the same when the clocks change.
    pub fn days_earlier(self, days: u32) -> Self {
        let earlier = jiff::Span::new()
            .try_days(days)
            .and_then(|days| self.local().checked_sub(days));
        earlier.map_or_else(|_| Self::default(), |earlier| Self(earlier.timestamp()))
    }

    pub fn start_of_month(self) -> Self {
        self.local()
            .first_of_month()
            .map_or(self, |first| Self(first.timestamp()))
            .start_of_day()
    }

    /// The local midnight that began this instant's day.
    pub fn start_of_day(self) -> Self {
        self.local()
            .start_of_day()
            .map_or(self, |midnight| Self(midnight.timestamp()))
    }
}
