//! The eight hook events, and what a provider can answer.

use crate::{
    event::{Ending, Pause},
    message::{Message, ToolOutput},
    model::{Reply, SideRequest, Usage},
    prelude::*,
    state::RunState,
    tool_kind::{ToolKind, ToolSpec},
    tool_name::CallView,
};
use futures::future::BoxFuture;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub struct AgentInitialized<'a> {
    pub run: &'a RunState,
    pub tools: &'a [ToolSpec],
}

pub struct BeforeInvocation<'a> {
    pub run: &'a RunState,
    pub prompt: Option<&'a str>,
}

pub struct AfterInvocation<'a> {
    pub run: &'a RunState,
    pub ending: &'a Ending,
}

/// Not one of the eight: a person's message, before it joins the conversation.
pub struct BeforePrompt<'a> {
    pub run: &'a RunState,
    /// May be rewritten.
    pub text: String,
}

pub struct MessageAdded<'a> {
    pub run: &'a RunState,
    pub message: &'a Message,
}

pub struct BeforeModelCall<'a> {
    pub run: &'a RunState,
    /// Set for a call that is no part of the conversation.
    pub side_request: Option<&'a SideRequest>,
    /// May be lowered.
    pub max_output_tokens: u64,
}

pub struct AfterModelCall<'a> {
    pub run: &'a RunState,
    pub side_request: Option<&'a SideRequest>,
    /// `None` if the call failed or was stopped.
    pub reply: Option<&'a Reply>,
    /// What the call used, if that is known.
    pub usage: Option<Usage>,
}

pub struct BeforeToolCall<'a> {
    pub run: &'a RunState,
    pub call_id: &'a str,
    pub tool: &'a str,
    pub kind: ToolKind,
    /// May be rewritten. The gate checks it again.
    pub input: Value,
    /// Set this to a reason, and a person is asked even if policy allows the call.
    pub ask: Option<String>,
}

impl BeforeToolCall<'_> {
    pub fn call(&self) -> CallView<'_> {
        CallView {
            tool: self.tool,
            kind: self.kind,
            input: &self.input,
        }
    }
}

pub struct AfterToolCall<'a> {
    pub run: &'a RunState,
    pub tool: &'a str,
    pub kind: ToolKind,
    /// As the tool got them, or as the model gave them if it never ran.
    pub input: &'a Value,
    /// Whether an earlier provider has withheld the result.
    pub withheld: bool,
    /// May be masked before the model or the log sees it.
    pub output: &'a mut ToolOutput,
}

impl<'a> AfterToolCall<'a> {
    pub fn call(&self) -> CallView<'a> {
        CallView {
            tool: self.tool,
            kind: self.kind,
            input: self.input,
        }
    }
}

/// A provider's answer. An error, a panic or a timeout counts as [`Flow::Cancel`].
#[derive(Debug, Clone, PartialEq)]
pub enum Flow {
    Continue,
    /// Continues, and says in the timeline what was done.
    Note(String),
    /// Guidance for the model. Before a tool call it takes the place of the call.
    Steer(String),
    /// Denies a tool call, withholds its result or refuses a prompt. Anywhere else it ends the run.
    Cancel(String),
    Pause(Pause),
    Abort(String),
}

/// When an event comes, which decides what an objection to it can do.
#[derive(PartialEq)]
pub(crate) enum Timing {
    /// The first objection is final.
    Before,
    /// The same, and guidance is an objection too: it takes the place of the call.
    BeforeCall,
    /// Everyone is asked, in reverse, so that a result is masked whatever the others say.
    After,
}

pub(crate) trait HookEvent: Send {
    const TIMING: Timing;

    fn objected(&mut self) {}

    fn deliver<'a>(&'a mut self, provider: &'a dyn HookProvider) -> BoxFuture<'a, Result<Flow>>;
}

/// Gives [`HookProvider`] a method for each event, and each event the way to call it.
macro_rules! hook_events {
    ($($method:ident($event:ident) $timing:ident $({ $objected:item })?;)*) => {
        #[async_trait]
        pub trait HookProvider: Send + Sync {
            fn name(&self) -> &str;

            fn timeout(&self) -> Duration {
                DEFAULT_TIMEOUT
            }

            $(async fn $method(&self, _event: &mut $event<'_>) -> Result<Flow> {
                Ok(Flow::Continue)
            })*
        }

        $(impl HookEvent for $event<'_> {
            const TIMING: Timing = Timing::$timing;

            $($objected)?

            fn deliver<'a>(&'a mut self, to: &'a dyn HookProvider) -> BoxFuture<'a, Result<Flow>> {
                to.$method(self)
            }
        })*
    };
}

hook_events! {
    agent_initialized(AgentInitialized) Before;
    before_invocation(BeforeInvocation) Before;
    after_invocation(AfterInvocation) After;
    before_prompt(BeforePrompt) Before;
    message_added(MessageAdded) Before;
    before_model_call(BeforeModelCall) Before;
    after_model_call(AfterModelCall) After;
    before_tool_call(BeforeToolCall) BeforeCall;
    after_tool_call(AfterToolCall) After {
        fn objected(&mut self) {
            self.withheld = true;
        }
    };
}
