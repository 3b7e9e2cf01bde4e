//! The built-in plugins.

mod cost_guard;

pub use cost_guard::{CostGuard, DayBudget, Spending};
