//! Starting a process in a sandbox, and talking to it.

use futures::Stream;
use paddock_core::prelude::*;
use std::pin::Pin;
use tokio::io::{AsyncWrite, AsyncWriteExt};

pub type Input = Pin<Box<dyn AsyncWrite + Send>>;
pub type Output = Pin<Box<dyn Stream<Item = Vec<u8>> + Send>>;

pub struct Pipes {
    pub input: Input,
    pub output: Output,
}

/// A place where the worker can be started.
#[async_trait]
pub trait Host: Send + Sync {
    /// Runs `bash -c bootstrap STATE_FOLDER WORKSPACE` in a working state, whatever became of the
    /// last one.
    async fn launch(&self, bootstrap: &str) -> Result<Pipes>;

    /// Runs `bash -c script STATE_FOLDER WORKSPACE` beside the worker.
    async fn spawn(&self, script: &str) -> Result<Pipes>;

    /// The port that commands take for their proxy. `None` if they have a network of their own.
    fn relay_port(&self) -> Option<u16>;

    /// The authorities that its programs are to trust beside its own, in PEM.
    fn certificates(&self) -> String {
        String::new()
    }
}

pub async fn send(input: &mut Input, bytes: &[u8]) -> std::io::Result<()> {
    input.write_all(bytes).await?;
    input.flush().await
}
