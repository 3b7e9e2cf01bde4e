//! Plugins, and what they may do between steps.

use super::events::{Flow, HookProvider};
use crate::{
    conversation::Conversation,
    event::Ending,
    journal::Journal,
    model::SideRequest,
    prelude::*,
    sandbox::{Sandbox, paths_below},
    state::RunState,
    tool::Tool,
    tool_name::CallView,
    wait::UntimedWait,
};

/// A named bundle of hooks and tools.
#[async_trait]
pub trait Plugin: HookProvider {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// Whether "after" events reach it last, after the hooks too.
    fn has_last_word(&self) -> bool {
        false
    }

    /// Runs before each invocation, and before `tools`. A failure ends the run.
    async fn init(&self, _run: &RunState) -> Result<()> {
        Ok(())
    }

    /// Added to the system prompt when the run starts.
    async fn instructions(&self, _context: &PluginContext<'_>) -> String {
        String::new()
    }

    /// Its guidance reaches the model word for word. It has a hook's time limit, towards which
    /// waiting for the model does not count.
    async fn advise(
        &self,
        _point: AdvicePoint<'_>,
        _context: &PluginContext<'_>,
    ) -> Result<Flow, Ending> {
        Ok(Flow::Continue)
    }
}

/// A point between steps at which plugins are asked for advice.
#[derive(Clone, Copy)]
pub enum AdvicePoint<'a> {
    BeforeModel,
    /// The arguments have been through every hook, and policy is next.
    ToolCall(CallView<'a>),
    /// The model has replied without calling a tool.
    Answer,
}

/// The run's model, as a loop lends it to plugins.
#[async_trait]
pub trait SideModel: Send + Sync {
    async fn ask(&self, request: &SideRequest) -> Result<String, Ending>;
}

/// Lets a plugin look, warn and ask. It can neither run a command nor change a file.
pub struct PluginContext<'a> {
    pub(crate) journal: &'a Journal,
    pub(crate) sandbox: &'a dyn Sandbox,
    pub(crate) model: Option<&'a dyn SideModel>,
    pub(crate) waits: UntimedWait,
}

impl PluginContext<'_> {
    pub fn run(&self) -> Arc<RunState> {
        self.journal.state()
    }

    pub fn conversation(&self) -> Arc<Conversation> {
        self.journal.conversation()
    }

    /// A file of the workspace, with secrets masked. `None` if it cannot be read.
    pub async fn read_file(&self, path: &str) -> Option<Vec<u8>> {
        let path = self.sandbox.resolve(path).await.ok()?;
        self.sandbox.read_file(&path).await.ok()?
    }

    /// The workspace's paths, three levels deep, without those of installed packages.
    pub async fn list_files(&self) -> Vec<String> {
        paths_below(self.sandbox, ".").await
    }

    /// Tells the user something, once in the run.
    pub fn warn(&self, text: String) {
        self.journal.warn(text);
    }

    /// Tells the user something, once in an invocation.
    pub fn warn_for_now(&self, text: String) {
        self.journal.warn_for_now(text);
    }

    /// The question is reserved, paid for and shown like any model call.
    pub async fn ask_model(&self, request: &SideRequest) -> Result<String, Ending> {
        let Some(model) = self.model else {
            return Err(
                Problem::new(Code::Hook, "This run has no model for a plugin to ask.").into(),
            );
        };
        self.waits.during(model.ask(request)).await
    }
}
