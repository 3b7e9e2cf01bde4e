//! The eight hook events, those who listen to them, and the order in which they are asked.

use crate::event::{Ending, Pause};
use crate::message::Message;
use crate::model::{Reply, Usage};
use crate::state::RunState;
use crate::tool::{Tool, ToolOutput};
use crate::{Code, Money, Problem, Result};
use async_trait::async_trait;
use futures::{FutureExt, future::BoxFuture};
use serde_json::Value;
use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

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

pub struct MessageAdded<'a> {
    pub run: &'a RunState,
    pub message: &'a Message,
}

pub struct BeforeModelCall<'a> {
    pub run: &'a RunState,
    /// May be lowered.
    pub max_output_tokens: u64,
    /// Money to set aside. It is committed before the call is made.
    pub reservation: Option<Money>,
}

pub struct AfterModelCall<'a> {
    pub run: &'a RunState,
    /// `None` if the call failed or was stopped.
    pub reply: Option<&'a Reply>,
    /// What the call used, if that is known.
    pub usage: Option<Usage>,
    /// What the call cost. Left empty, the reservation stands as the cost.
    pub cost: Option<Money>,
}

pub struct BeforeToolCall<'a> {
    pub run: &'a RunState,
    pub tool: &'a str,
    /// May be rewritten. The gate checks it again.
    pub input: Value,
}

pub struct AfterToolCall<'a> {
    pub run: &'a RunState,
    pub tool: &'a str,
    /// May be masked before the model or the log sees it.
    pub output: &'a mut ToolOutput,
}

/// A provider's answer. An error, a panic or a timeout counts as [`Flow::Cancel`].
#[derive(Debug, Clone, PartialEq)]
pub enum Flow {
    Continue,
    /// Denies a tool call or withholds its result. Anywhere else it ends the run.
    Cancel(String),
    Pause(Pause),
    Abort(String),
}

macro_rules! hook_events {
    ($($method:ident: $event:ident, after: $after:literal;)*) => {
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
    message_added: MessageAdded, after: false;
    before_model_call: BeforeModelCall, after: false;
    after_model_call: AfterModelCall, after: true;
    before_tool_call: BeforeToolCall, after: false;
    after_tool_call: AfterToolCall, after: true;
}

pub(crate) trait HookEvent: Send {
    const AFTER: bool;

    fn deliver<'a>(&'a mut self, provider: &'a dyn HookProvider) -> BoxFuture<'a, Result<Flow>>;
}

/// A named bundle of hooks and tools.
#[async_trait]
pub trait Plugin: HookProvider {
    fn tools(&self) -> Vec<Arc<dyn Tool>> {
        Vec::new()
    }

    /// Runs before each invocation. A failure ends the run.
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
        self.plugins.iter().flat_map(|plugin| plugin.tools()).collect()
    }

    pub(crate) fn hook_providers(&self) -> Vec<&dyn HookProvider> {
        self.hooks.iter().map(AsRef::as_ref).collect()
    }

    pub(crate) fn plugin_providers(&self) -> Vec<&dyn HookProvider> {
        self.plugins.iter().map(|plugin| plugin.as_ref() as &dyn HookProvider).collect()
    }

    pub(crate) async fn fire(&self, event: &mut impl HookEvent) -> Vec<Objection> {
        fire([self.hook_providers(), self.plugin_providers()].concat(), event).await
    }

    /// Fires an event at which any objection ends the invocation.
    pub(crate) async fn require(&self, event: &mut impl HookEvent) -> Result<(), Ending> {
        self.fire(event).await.into_iter().next().map_or(Ok(()), |objection| Err(objection.into()))
    }
}

/// An answer other than [`Flow::Continue`], with the provider's name in its text.
#[derive(Debug, Clone)]
pub(crate) enum Objection {
    Cancel(String),
    Pause(Pause),
    Abort(String),
}

impl From<Objection> for Ending {
    fn from(objection: Objection) -> Self {
        match objection {
            Objection::Pause(pause) => pause.into(),
            Objection::Cancel(why) | Objection::Abort(why) => Problem::new(Code::Hook, why).into(),
        }
    }
}

/// An objection to a "before" event is final. An "after" event reaches everyone, so that costs are
/// settled and results masked whatever the others say.
pub(crate) async fn fire<E: HookEvent>(mut providers: Vec<&dyn HookProvider>, event: &mut E) -> Vec<Objection> {
    if E::AFTER {
        providers.reverse();
    }
    let mut objections = Vec::new();
    for provider in providers {
        let name = provider.name();
        let answer = tokio::time::timeout(provider.timeout(), AssertUnwindSafe(event.deliver(provider)).catch_unwind());
        objections.push(match answer.await {
            Ok(Ok(Ok(Flow::Continue))) => continue,
            Ok(Ok(Ok(Flow::Pause(pause)))) => Objection::Pause(pause),
            Ok(Ok(Ok(Flow::Cancel(why)))) => Objection::Cancel(format!("{name}: {why}")),
            Ok(Ok(Ok(Flow::Abort(why)))) => Objection::Abort(format!("{name}: {why}")),
            Ok(Ok(Err(problem))) => Objection::Cancel(format!("{name} failed: {}", problem.message)),
            Ok(Err(_)) => Objection::Cancel(format!("{name} crashed")),
            Err(_) => Objection::Cancel(format!("{name} did not answer in time")),
        });
        if !E::AFTER {
            break;
        }
    }
    objections
}
