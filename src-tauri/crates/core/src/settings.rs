//! The one way in which a setting reaches a live run: it asks before every step.

use crate::{
    budget::Budget, hooks::Registry, policy::Policy, prelude::*, sandbox::Sandbox, tool::Tool,
};

#[async_trait]
pub trait Settings: Send + Sync {
    /// The very same value for as long as nothing has changed. Fails while a file cannot be used.
    async fn guards(&self) -> Result<Arc<Guards>>;

    /// Changes with everything that a verdict can depend on beside the call: the guards, the
    /// grants, the hour.
    async fn version(&self) -> Result<String>;
}

/// Everything that the user can change while a run is going.
pub struct Guards {
    pub registry: Registry,
    /// But for those of plugins.
    pub tools: Vec<Arc<dyn Tool>>,
    pub policy: Arc<dyn Policy>,
    pub principal: Option<String>,
    /// As the tools may see it, with secrets masked.
    pub sandbox: Arc<dyn Sandbox>,
    /// The keys that Paddock itself holds.
    pub keys: Vec<String>,
    /// Model calls in one invocation.
    pub max_steps: u32,
    pub budget: Budget,
    pub approval_timeout: Option<Duration>,
}

impl Guards {
    pub fn offered_tools(&self) -> Vec<Arc<dyn Tool>> {
        let mut tools = [self.tools.clone(), self.registry.tools()].concat();
        tools.retain(|tool| tool.is_offered());
        tools
    }

    pub fn tool(&self, name: &str) -> Option<Arc<dyn Tool>> {
        self.offered_tools()
            .into_iter()
            .find(|tool| tool.spec().name == name)
    }
}
