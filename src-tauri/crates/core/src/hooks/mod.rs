//! The hook events, and those who listen to them.

mod dispatch;
mod events;
mod plugin;
mod registry;

pub(crate) use dispatch::{Answers, Objection, fire, guarded};
pub use events::{
    AfterInvocation, AfterModelCall, AfterToolCall, AgentInitialized, BeforeInvocation,
    BeforeModelCall, BeforePrompt, BeforeToolCall, Flow, HookProvider, MessageAdded,
};
pub use plugin::{AdvicePoint, Plugin, PluginContext, SideModel};
pub use registry::Registry;
