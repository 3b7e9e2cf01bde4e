//! The built-in hooks and plugins, the loader for a user's own, and MCP servers.

mod catalogue;
mod cost_guard;
mod injection;
mod loop_guard;
mod masking;
pub mod mcp;
mod offloading;
mod patterns;
mod rules;
mod schema;
mod skills;
mod steering;
pub mod user;

pub use catalogue::{Catalogue, IdleGuards};
pub use cost_guard::{CostGuard, Ledger, Period, SharedBudget};
pub use injection::{ContextInjection, Injection};
pub use loop_guard::LoopGuard;
pub use masking::{LabelGuard, MaskedSandbox, Masker, Secrets, is_secret_name};
pub use offloading::{OffloadSettings, Offloading};
pub use patterns::{HookPatterns, HookSettings, PolicyControl};
pub use rules::HookRule;
pub use skills::{Skill, SkillSettings, Skills};
pub use steering::{Steering, SteeringSettings};

use paddock_core::lock;
