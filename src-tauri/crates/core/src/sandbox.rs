//! What tools need from the place where they run. Paths are relative to the workspace.

use crate::network::Overtime;
use async_trait::async_trait;
use std::time::Duration;
use tokio_util::sync::CancellationToken;

/// Where the working copy is mounted.
pub const WORKSPACE: &str = "/workspace";
/// The largest file that a file tool reads or writes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

#[async_trait]
pub trait Sandbox: Send + Sync {
    async fn run(&self, command: Command<'_>) -> Result<Finished, SandboxError>;

    /// The path with every link followed. Refused if that lies outside the workspace.
    async fn resolve(&self, path: &str) -> Result<String, SandboxError>;

    /// `None` if nothing is there.
    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>, SandboxError>;

    /// Replaces the file in one step, keeping its mode and making its folders.
    async fn write_file(&self, path: &str, content: &[u8]) -> Result<(), SandboxError>;

    async fn delete_file(&self, path: &str) -> Result<(), SandboxError>;
}

pub struct Command<'a> {
    /// A Bash script. It starts in the workspace, with nothing on its standard input.
    pub script: &'a str,
    pub arguments: &'a [&'a str],
    pub timeout: Duration,
    pub overtime: &'a Overtime,
    /// Past this many bytes, only the start and the end of the output are kept.
    pub output_cap: usize,
    pub stop: &'a CancellationToken,
    pub on_output: &'a (dyn Fn(&str) + Sync),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finished {
    pub exit: Exit,
    /// Standard output and standard error as they were interleaved. A gap is marked.
    pub output: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    /// It, or something that it started, was killed for want of memory.
    OutOfMemory,
    TimedOut,
    Stopped,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SandboxError {
    /// Nothing was done, for this reason.
    #[error("{0}")]
    Refused(String),
    /// The sandbox stopped answering, so the request may or may not have had effects.
    #[error("{0}")]
    Lost(String),
}
