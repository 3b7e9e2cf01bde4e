//! The eight hook events, those who listen to them, and the order in which they are asked.

mod dispatch;

pub(crate) use dispatch::{Answers, Objection, fire};

use crate::agent::Aide;
use crate::event::{Ending, Pause, SideRequest};
use crate::message::Message;
use crate::model::{Reply, Usage};

use crate::state::RunState;
use crate::tool::{Tool, ToolOutput};
use crate::{Money, Result};
use async_trait::async_trait;
use futures::future::BoxFuture;
use serde_json::Value;
use std::{sync::Arc, time::Duration};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub struct AgentInitialized<'a> {
    pub run: &'a RunState,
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
    pub aside: Option<&'a SideRequest>,
    /// The most that the request can count.
    pub input_tokens: u64,
    /// May be lowered.
    pub max_output_tokens: u64,
    /// Money to set aside. It is committed before the call is made.
    pub reservation: Option<Money>,
    /// The part of it that is for the input.
    pub input_cost: Option<Money>,
}

pub struct AfterModelCall<'a> {
    pub run: &'a RunState,
    pub aside: Option<&'a SideRequest>,
    /// `None` if the call failed or was stopped.
    pub reply: Option<&'a Reply>,
    /// What the call used, if that is known.
    pub usage: Option<Usage>,
    /// What the call cost. Left empty, `estimate` stands as the cost.
    pub cost: Option<Money>,
    pub estimate: Money,
    /// What the cache saved.
    pub saved: Money,
    /// For a person. Each is given once in an invocation.
    pub warnings: Vec<String>,
}

pub struct BeforeToolCall<'a> {
    pub run: &'a RunState,
    pub tool: &'a str,
    /// May be rewritten. The gate checks it again.
    pub input: Value,
    /// Set this to a reason, and a person is asked even if policy allows the call.
    pub ask: Option<String>,
}

pub struct AfterToolCall<'a> {
    pub run: &'a RunState,
    pub tool: &'a str,
    /// As the tool got them, or as the model gave them if it never ran.
    pub input: &'a Value,
    /// Whether an earlier provider has withheld the result.
    pub withheld: bool,
    /// May be masked before the model or the log sees it.
    pub output: &'a mut ToolOutput,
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

macro_rules! hook_events {
    ($($method:ident: $event:ident, after: $after:literal $(, $extra:item)*;)*) => {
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
            const AFTER: bool = $after;
$($extra)*

            fn deliver<'a>(&'a mut self, provider: &'a dyn HookProvider) -> BoxFuture<'a, Result<Flow>> {
                provider.$method(self)
            }
        })*
    };
}

hook_events! {
    agent_initialized: AgentInitialized, after: false;
    before_invocation: BeforeInvocation, after: false;
    after_invocation: AfterInvocation, after: true;
    before_prompt: BeforePrompt, after: false;
    message_added: MessageAdded, after: false;
    before_model_call: BeforeModelCall, after: false;
    after_model_call: AfterModelCall, after: true;
    before_tool_call: BeforeToolCall, after: false, const GUIDANCE_CANCELS: bool = true;;
    after_tool_call: AfterToolCall, after: true, fn objected(&mut self) {
        self.withheld = true;
    };
}

pub(crate) trait HookEvent: Send {
    const AFTER: bool;
    const GUIDANCE_CANCELS: bool = false;

    fn objected(&mut self) {}

    fn deliver<'a>(&'a mut self, provider: &'a dyn HookProvider) -> BoxFuture<'a, Result<Flow>>;
}

/// A point between steps at which plugins are asked for advice.
#[derive(Clone, Copy)]
pub enum AdvicePoint<'a> {
    BeforeModel,
    /// The arguments have been through every hook, and policy is next.
    ToolCall {
        tool: &'a str,
        input: &'a Value,
    },
    /// The model has replied without calling a tool.
    Answer,
}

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

    /// Added to the system prompt when the run starts.
    async fn instructions(&self, _aide: &mut Aide<'_>) -> String {
        String::new()
    }

    /// Unlike a hook it has no time limit, and may read the workspace or ask the model. Its guidance reaches the model word for word.
    async fn advise(&self, _moment: AdvicePoint<'_>, _aide: &mut Aide<'_>) -> Result<Flow, Ending> {
        Ok(Flow::Continue)
    }

    /// Runs before each invocation, and before `tools`. A failure ends the run.
    async fn init(&self, _run: &RunState) -> Result<()> {
        Ok(())
    }
}

/// Hooks are asked first and plugins second, each in the order of registration.
/// "After" events go the other way round.
#[derive(Default, Clone)]
pub struct Registry {
    pub(crate) hooks: Vec<Arc<dyn HookProvider>>,
    pub(crate) plugins: Vec<Arc<dyn Plugin>>,
}

impl Registry {
    pub fn add_hook(&mut self, provider: Arc<dyn HookProvider>) {
        self.hooks.push(provider);
    }

    pub fn add_plugin(&mut self, plugin: Arc<dyn Plugin>) {
        self.plugins.push(plugin);
    }

    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        self.plugins
            .iter()
            .flat_map(|plugin| plugin.tools())
            .collect()
    }

    pub(crate) fn hook_providers(&self) -> Vec<&dyn HookProvider> {
        self.hooks.iter().map(AsRef::as_ref).collect()
    }

    pub(crate) fn plugin_providers(&self) -> Vec<&dyn HookProvider> {
        self.plugins
            .iter()
            .map(|plugin| plugin.as_ref() as &dyn HookProvider)
            .collect()
    }

    pub(crate) async fn fire(&self, event: &mut impl HookEvent) -> Answers {
        let (last_word, others): (Vec<_>, Vec<_>) = self
            .plugins
            .iter()
            .partition(|plugin| plugin.has_last_word());
        let [last_word, others] = [last_word, others].map(|plugins| {
            plugins
                .into_iter()
                .map(|plugin| plugin.as_ref() as &dyn HookProvider)
                .collect()
        });
        fire([last_word, self.hook_providers(), others].concat(), event).await
    }
}
