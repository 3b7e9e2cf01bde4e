//! Questions for people, their answers, and the grants that spare the next question.

mod answers;
mod channels;
mod grants;
mod slack;

pub use answers::Response;
pub(crate) use answers::rest_with_answer;
pub use channels::ApprovalChannel;
pub use grants::{GrantDraft, GrantReach, ListedGrant};
pub use paddock_policy::Offer;
pub use paddock_store::Scope;
pub use slack::Slack;
pub(crate) use slack::token_account;

use crate::{log::Log, policy::Policies, runs::Runs, workspace::Workspaces};
use paddock_core::{approval::Approval, prelude::*};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Front {
    /// Stays open, so an answer given here resumes a run that nobody owns.
    Window,
    CommandLine,
}

pub struct Inbox {
    pub(crate) front: Front,
    pub(crate) log: Arc<Log>,
    pub(crate) policies: Arc<Policies>,
    pub(crate) workspaces: Arc<Workspaces>,
    pub(crate) runs: Arc<Runs>,
    pub(crate) channels: channels::Channels,
}

impl Inbox {
    pub async fn approvals(&self) -> Result<Vec<Approval>> {
        self.log.store.pending_approvals().await
    }
}

fn local_user() -> String {
    ["USER", "USERNAME", "LOGNAME"]
        .iter()
        .find_map(|name| std::env::var(name).ok())
        .unwrap_or_else(|| "the user".into())
}
