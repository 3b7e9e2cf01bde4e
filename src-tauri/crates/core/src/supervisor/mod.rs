//! Supervision of one invocation: hooks, policy, approval, money, checkpoints and the log.
//!
//! A loop proposes, and the supervisor decides and records. Several calls may be under way at once,
//! since no lock is held across a hook or a question. `Err(Ending)` ends the invocation early.

mod connections;
mod foreign;
mod invocation;
mod messages;
mod model_calls;
mod set_up;
#[cfg(test)]
mod tests;
mod tool_calls;

pub use crate::active_run::ActiveRun;
pub use foreign::ReportedCall;
pub use model_calls::{ModelCall, ModelOutcome, Reserved};
pub use tool_calls::Authorization;

use crate::{
    event::Ending,
    gate::ChangeGate,
    hooks::{AdvicePoint, SideModel},
    journal::Journal,
    network::ConnectRequest,
    snapshots::Snapshots,
    wait::UntimedWait,
};
use connections::Requests;
use std::sync::Arc;
use tokio::sync::{Mutex, mpsc::UnboundedReceiver};

pub struct Supervisor {
    pub(crate) run: ActiveRun,
    snapshots: Arc<dyn Snapshots>,
    /// What the sandbox asks to reach. It is judged while a tool runs.
    connections: Mutex<Requests>,
    /// The time that commands have spent waiting for a connection to be decided.
    waits: UntimedWait,
    /// Keeps two model calls from being given the same money.
    reserving: Mutex<()>,
    /// Keeps one step's changes from being judged twice at once.
    judging: Mutex<()>,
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
            connections: Mutex::new(Requests {
                arriving: connections,
                queued: Default::default(),
            }),
            waits: UntimedWait::default(),
            reserving: Mutex::default(),
            judging: Mutex::default(),
        }
    }

    pub fn journal(&self) -> &Journal {
        &self.run.journal
    }

    /// Has every step that changed files kept or taken back. No call is cleared before that.
    async fn judge_changes(&self) -> Result<(), Ending> {
        let _turn = self.judging.lock().await;
        let oldest = || self.journal().state().unjudged.first().cloned();
        while let Some(step) = oldest() {
            let gate = ChangeGate {
                run: &self.run,
                snapshots: self.snapshots.as_ref(),
                step: &step,
            };
            gate.pass().await?;
        }
        Ok(())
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
