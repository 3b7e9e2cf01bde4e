//! What a plugin may do between steps, beyond answering a hook event.

use super::Agent;
use crate::event::{Ending, EventKind, SideRequest};
use crate::hooks::{AdvicePoint, Flow, Objection};
use crate::journal::Journal;
use crate::message::spoken_text;
use crate::sandbox::Sandbox;
use crate::settings::Guards;
use crate::state::RunState;

pub struct Aide<'a> {
    agent: &'a Agent,
    guards: &'a Guards,
    journal: &'a mut Journal,
}

impl Aide<'_> {
    pub fn run(&self) -> &RunState {
        self.journal.state()
    }

    pub fn sandbox(&self) -> &dyn Sandbox {
        self.guards.sandbox.as_ref()
    }

    /// Tells the user something, once in an invocation.
    pub fn warn_for_now(&mut self, text: String) {
        self.journal.warn_for_now(text);
    }

    /// Tells the user something, once in the run.
    pub fn warn(&mut self, text: String) {
        self.journal.warn(text);
    }

    /// Puts a question to the run's model, apart from the conversation. It is reserved, paid for and shown like any call.
    pub async fn ask_model(&mut self, aside: SideRequest) -> Result<String, Ending> {
        Ok(self
            .agent
            .request_reply(self.journal, Some(&aside))
            .await?
            .map(|reply| spoken_text(&reply.blocks))
            .unwrap_or_default())
    }
}

impl Agent {
    /// What the plugins add to the system prompt.
    pub(super) async fn instructions(&self, journal: &mut Journal) -> String {
        let guards = self.guards();
        let mut text = String::new();
        for plugin in &guards.registry.plugins {
            text += &plugin
                .instructions(&mut Aide {
                    agent: self,
                    guards: &guards,
                    journal,
                })
                .await;
        }
        text
    }

    /// Asks each plugin in turn, until one objects.
    pub(crate) async fn advise(
        &self,
        journal: &mut Journal,
        point: AdvicePoint<'_>,
    ) -> Result<Option<Objection>, Ending> {
        let guards = self.guards();
        for plugin in &guards.registry.plugins {
            let flow = plugin
                .advise(
                    point,
                    &mut Aide {
                        agent: self,
                        guards: &guards,
                        journal,
                    },
                )
                .await?;
            let hook = plugin.name().to_owned();
            match flow {
                Flow::Continue => {}
                Flow::Note(text) => journal.record(EventKind::HookActed { hook, text }),
                Flow::Steer(text) if !matches!(point, AdvicePoint::ToolCall { .. }) => {
                    journal.record(EventKind::NoticeQueued { text })
                }
                flow => return Ok(Objection::of(&hook, flow)),
            }
        }
        Ok(None)
    }
}
