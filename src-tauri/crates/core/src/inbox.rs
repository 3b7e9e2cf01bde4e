//! How messages and answers reach a run.

use crate::{
    approval::{Answer, Approval},
    event::Pause,
    message::Image,
    network::Endpoint,
    prelude::*,
};

/// A person's message that the model has not seen yet.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Queued {
    pub id: i64,
    pub text: String,
    #[serde(skip)]
    pub images: Vec<Image>,
}

/// What people have left for a run, from this process or another.
#[async_trait]
pub trait Inbox: Send + Sync {
    /// A message stays here until an event that carries its id is committed.
    async fn messages(&self) -> Result<Vec<Queued>>;

    /// The first answer, if there is one yet.
    async fn answer(&self, approval: &Approval) -> Result<Option<Answer>>;

    /// Returns when it is worth looking for an answer again. Fails if none can come in this
    /// process.
    async fn wait(&self) -> Result<(), Pause>;

    /// Saves a grant for one more host, that holds where and as long as this grant does.
    async fn extend_grant(&self, _grant: &str, _endpoint: &Endpoint) -> Result<()> {
        Ok(())
    }
}
