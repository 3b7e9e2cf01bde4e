//! The one way in which a setting reaches a live run: it asks before every step.

use crate::{
    budget::Budget,
    hooks::Registry,
    network::Endpoint,
    policy::{Policy, SandboxFacts},
    prelude::*,
    sandbox::Sandbox,
    tool::Tool,
};

#[async_trait]
pub trait Settings: Send + Sync {
    /// The very same value for as long as nothing has changed. Fails while a file cannot be used.
    async fn guards(&self) -> Result<Arc<Guards>>;

    /// Changes with everything that a verdict can depend on beside the call: the guards, the
    /// grants, the hour.
    async fn version(&self) -> Result<String>;

    /// The hosts that belong with this one, such as a package manager's other registries.
    fn hosts_used_with(&self, _endpoint: &Endpoint) -> Vec<Endpoint> {
        Vec::new()
    }
}

pub type ToolByName = dyn Fn(&str) -> Arc<dyn Tool> + Send + Sync;

/// Everything that the user can change while a run is going.
pub struct Guards {
    pub registry: Registry,
    /// But for those of plugins.
    pub tools: Vec<Arc<dyn Tool>>,
    /// Set for an agent that runs its own tools, which may have any name.
    pub foreign_tools: Option<Box<ToolByName>>,
    pub policy: Arc<dyn Policy>,
    pub principal: Option<String>,
    /// As the tools may see it, with secrets masked.
    pub sandbox: Arc<dyn Sandbox>,
    pub sandbox_facts: SandboxFacts,
    /// The keys that Paddock itself holds.
    pub keys: Vec<String>,
    /// Model calls in one invocation.
    pub max_steps: u32,
    pub budget: Budget,
    pub approval_timeout: Option<Duration>,
    /// Whether a person may be asked about a call before its turn. Hooks see it only at its turn,
    /// so this is off wherever one might refuse or rewrite it.
    pub asks_ahead: bool,
}

impl Guards {
    pub fn offered_tools(&self) -> Vec<Arc<dyn Tool>> {
        if self.foreign_tools.is_some() {
            return Vec::new();
        }
        let mut tools = [self.tools.clone(), self.registry.tools()].concat();
        tools.retain(|tool| tool.is_offered());
        tools
    }

    pub fn tool(&self, name: &str) -> Option<Arc<dyn Tool>> {
        if let Some(tool_named) = &self.foreign_tools {
            return Some(tool_named(name));
        }
        self.offered_tools()
            .into_iter()
            .find(|tool| tool.spec().name == name)
    }
}
