//! Supervision of one invocation: hooks, policy, approval, money, checkpoints and the log.
//!
//! A loop proposes, and the supervisor decides and records. Several calls may be under way at once,
//! since no lock is held across a hook or a question. `Err(Ending)` ends the invocation early.

mod invocation;
mod messages;
mod model_calls;
#[cfg(test)]
mod tests;
mod tool_calls;

pub use crate::active_run::ActiveRun;
pub use model_calls::{ModelCall, ModelOutcome, Reserved};
pub use tool_calls::{Authorization, Snapshots, StepEffects};

use crate::{
    event::Ending,
    hooks::{AdvicePoint, SideModel},
    journal::Journal,
    network::ConnectRequest,
    wait::UntimedWait,
};
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc::UnboundedReceiver};

pub struct Supervisor {
    pub(crate) run: ActiveRun,
    snapshots: Arc<dyn Snapshots>,
    /// What the sandbox asks to reach. It is judged while a tool runs.
    connections: Mutex<UnboundedReceiver<ConnectRequest>>,
    /// The time that commands have spent waiting for a connection to be decided.
    waits: UntimedWait,
    /// Keeps two model calls from being given the same money.
    reserving: Mutex<()>,
}

impl Supervisor {
    pub fn new(
        run: ActiveRun,
        snapshots: Arc<dyn Snapshots>,
        connections: UnboundedReceiver<ConnectRequest>,
    ) -> Self {
        run.journal.hide(&run.guards().keys);
        Self {
            run,
            snapshots,
            connections: connections.into(),
            waits: UntimedWait::default(),
            reserving: Mutex::default(),
        }
    }

    pub fn journal(&self) -> &Journal {
        &self.run.journal
    }

    /// Asks the plugins, and adds their guidance to the conversation.
    pub async fn seek_advice(
        &self,
        point: AdvicePoint<'_>,
        model: Option<&dyn SideModel>,
    ) -> Result<(), Ending> {
        match self.run.advise(&self.run.guards(), point, model).await? {
            Some(objection) => Err(objection.into()),
            None => self.add_notices().await,
        }
    }
}
