//! Starting, driving, steering and stopping runs.

mod attachments;
mod branch;
pub mod connected;
mod dependencies;
mod driver;
mod fork;
mod hosted;
mod live_settings;
mod prompt;
mod resume;
mod review;
mod run_inbox;
mod run_model;
mod secrets;
mod set_up;
mod start;
mod stranded;
mod watched;

pub use attachments::Attachment;
pub use branch::{BranchOutlook, MadeBranch};
pub use fork::Fork;
use paddock_core::event::Setup;
pub use resume::Resume;
pub use review::Comment;
pub(crate) use run_inbox::{timeout_of, unless_settled};
pub use start::NewRun;

use crate::{
    extensions::Extensions, history::History, log::Log, policy::Policies, views::Views,
    workspace::Workspaces,
};
use paddock_core::{event::Ending, prelude::*};
use std::sync::atomic::{AtomicBool, Ordering};
use tokio::task::JoinHandle;

const MAX_PROMPT_BYTES: usize = 1 << 20;

pub struct Runs {
    pub(crate) log: Arc<Log>,
    pub(crate) views: Arc<Views>,
    pub(crate) extensions: Arc<Extensions>,
    pub(crate) policies: Arc<Policies>,
    pub(crate) workspaces: Arc<Workspaces>,
    pub(crate) history: Arc<History>,
    pub(crate) unattended: AtomicBool,
}

impl Runs {
    /// From now on a question pauses its run in this process, and waits for an answer from another.
    pub fn leave_unattended(&self) {
        self.unattended.store(true, Ordering::Relaxed);
    }
}

/// A run that is being driven. Dropping this leaves it going.
pub struct Invocation {
    pub run: String,
    ending: JoinHandle<Ending>,
}

impl Invocation {
    pub async fn ending(self) -> Ending {
        self.ending
            .await
            .explain(Code::Storage, "The run's task failed")
            .unwrap_or_else(Ending::from)
    }
}

fn check_prompt(text: &str) -> Result<String> {
    let text = text.trim();
    if text.is_empty() {
        return Err(Problem::new(Code::Usage, "The message is empty.")
            .remedy("Say what the agent should do."));
    }
    if text.len() > MAX_PROMPT_BYTES {
        let why = "The message is longer than 1 MB.";
        return Err(Problem::new(Code::Usage, why)
            .remedy("Put the text in a file in the folder, and ask the agent to read it."));
    }
    Ok(text.into())
}

/// A connected agent is driven from where it runs.
fn check_driven_by_paddock(setup: &Setup) -> Result<()> {
    if setup.place.is_connected() {
        return Err(Problem::new(
            Code::Usage,
            "This run is a connected agent's, and Paddock only watches it.",
        )
        .remedy("Go on in the agent itself."));
    }
    Ok(())
}
