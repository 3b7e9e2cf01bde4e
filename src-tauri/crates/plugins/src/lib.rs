//! The built-in hooks and plugins, the loader for a user's own, and MCP servers.

mod catalogue;
mod folders;
mod injection;
mod instructions;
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
pub use injection::{ContextInjection, Injection};
pub use loop_guard::LoopGuard;
pub use masking::{LabelGuard, MaskedSandbox, Masker, Secrets, is_secret_name};
pub use offloading::{OffloadSettings, Offloading};
pub use patterns::{HookPatterns, HookSettings, PolicyControl};
pub use rules::HookRule;
pub use skills::{Skill, SkillSettings, Skills};
pub use steering::{Steering, SteeringSettings};

use paddock_core::{
    prelude::*,
    tool::{Tool, Typed},
};

/// The built-in plugins' tools, for guards to name.
pub fn built_in_tools() -> [Arc<dyn Tool>; 2] {
    [
        Typed::<offloading::Retrieve>::tool(None),
        Typed::<skills::LoadSkill>::tool(None),
    ]
}
