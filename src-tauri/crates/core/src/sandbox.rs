//! What tools need from the place where they run. Paths are relative to the workspace.

use crate::{line_part::LinePart, prelude::*, wait::UntimedWait};
use std::{collections::BTreeMap, sync::LazyLock};
use tokio_util::sync::CancellationToken;

/// Where the working copy is mounted.
pub const WORKSPACE: &str = "/workspace";
/// The largest file that a file tool reads or writes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// What listing and searching pass over.
pub const SKIPPED_FOLDERS: [&str; 5] = [".git", "node_modules", ".venv", "__pycache__", "target"];

/// Where a run's tools work. The sandbox crate knows the kinds, and what fields each has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[ts(type = "{ kind: string; in_place?: string | null; [field: string]: JsonValue | undefined }")]
pub struct Place {
    pub kind: String,
    /// The folder there that the agent works in, and not on a copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_place: Option<String>,
    /// Such as the name of a host.
    #[serde(flatten)]
    pub fields: BTreeMap<String, String>,
}

impl Place {
    /// A container that Paddock starts and hardens.
    pub const MANAGED: &str = "docker";

    /// No sandbox: a connected agent works on this computer.
    pub const CONNECTED: &str = "connected";

    pub fn of(kind: &str) -> Self {
        Self {
            kind: kind.into(),
            in_place: None,
            fields: BTreeMap::new(),
        }
    }

    pub fn is_managed(&self) -> bool {
        self.kind == Self::MANAGED
    }

    pub fn is_connected(&self) -> bool {
        self.kind == Self::CONNECTED
    }

    /// Empty if it is not given.
    pub fn field(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", |value| value.trim())
    }
}

impl Default for Place {
    fn default() -> Self {
        Self::of(Self::MANAGED)
    }
}

/// One plain statement about a sandbox.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Protection {
    /// False for a protection that is lacking.
    pub holds: bool,
    pub text: String,
}

impl Protection {
    pub fn holds(text: &str) -> Self {
        Self {
            holds: true,
            text: text.into(),
        }
    }

    pub fn lacks(text: &str) -> Self {
        Self {
            holds: false,
            text: text.into(),
        }
    }
}

#[async_trait]
pub trait Sandbox: Send + Sync {
    async fn run(&self, command: Command<'_>) -> Result<Finished, SandboxError>;

    /// The path with every link followed. Refused if that lies outside the workspace. But an
    /// absolute path may lead to a place that the sandbox opens for reading, and then stays so.
    async fn resolve(&self, path: &str) -> Result<String, SandboxError>;

    /// `None` if nothing is there.
    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>, SandboxError>;

    /// A file's content as `read_file` would give it.
    fn as_shown(&self, content: Vec<u8>) -> Vec<u8> {
        content
    }

    /// Replaces the file in one step, keeping its mode and making its folders.
    async fn write_file(&self, path: &str, content: &[u8]) -> Result<(), SandboxError>;

    async fn delete_file(&self, path: &str) -> Result<(), SandboxError>;

    /// Paths below a folder, three levels deep, the shallow ones first. A folder's ends in a slash.
    /// `None` if nothing is there.
    async fn list(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError>;

    /// The whole paths of the regular files at or below a path. `None` if nothing is there.
    async fn files(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError>;

    /// The matching lines of those files that are text.
    async fn search(&self, search: Search<'_>) -> Result<Vec<Match>, SandboxError>;
}

/// What `list` gives, for Paddock's own use. Nothing if the folder cannot be listed.
pub(crate) async fn paths_below(sandbox: &dyn Sandbox, folder: &str) -> Vec<String> {
    let scope = SearchScope {
        path: folder,
        most: 10_000,
        skipped: &SKIPPED_FOLDERS,
        stop: &Default::default(),
    };
    sandbox.list(scope).await.ok().flatten().unwrap_or_default()
}

/// A sandbox whose image can be added to.
#[async_trait]
pub trait Images: Send + Sync {
    /// Runs the command as root on the image, away from the workspace. If it exits with 0, the
    /// sandbox restarts on the result.
    async fn derive(&self, command: Command<'_>) -> crate::Result<Finished>;
}

/// Where to list or search.
#[derive(Clone, Copy)]
pub struct SearchScope<'a> {
    pub path: &'a str,
    pub most: usize,
    /// Folders of these names are not entered, unless `path` names them.
    pub skipped: &'a [&'a str],
    pub stop: &'a CancellationToken,
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// In the order of their bytes.
    pub files: &'a [String],
    /// A regular expression.
    pub pattern: &'a str,
    pub ignore_case: bool,
    /// How many lines to add before and after each match.
    pub context: usize,
    /// Counts those too.
    pub most_lines: usize,
    pub stop: &'a CancellationToken,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub path: String,
    pub line: u64,
    pub text: String,
    /// Whether it only stands near a matching line.
    pub is_context: bool,
}

pub struct Command<'a> {
    /// A Bash script. It starts in the workspace, with nothing on its standard input.
    pub script: &'a str,
    pub arguments: &'a [&'a str],
    pub timeout: Duration,
    pub waits: &'a UntimedWait,
    /// Past this many bytes, only the start and the end of the output are kept.
    pub output_cap: usize,
    /// Past this many, the whole output is also kept in a file of the sandbox.
    pub keep_above: Option<usize>,
    /// Whether to find out how each of its commands came out.
    pub with_parts: bool,
    pub stop: &'a CancellationToken,
    pub on_output: &'a (dyn Fn(&str) + Sync),
}

impl<'a> Command<'a> {
    /// One of Paddock's own, which nobody watches and which waits for nobody.
    pub fn quiet(
        script: &'a str,
        arguments: &'a [&'a str],
        timeout: Duration,
        stop: &'a CancellationToken,
    ) -> Self {
        static NO_WAITS: LazyLock<UntimedWait> = LazyLock::new(UntimedWait::default);
        Self {
            script,
            arguments,
            timeout,
            waits: &NO_WAITS,
            output_cap: 100_000,
            keep_above: None,
            with_parts: false,
            stop,
            on_output: &|_| {},
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Finished {
    pub exit: Exit,
    /// Standard output and standard error as they were interleaved. A gap is marked.
    pub output: String,
    pub parts: Vec<LinePart>,
    /// The file that holds the output, up to its first 16 MB.
    pub kept: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    /// It, or something that it started, was killed for want of memory.
    OutOfMemory,
    TimedOut,
    Stopped,
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exit {code}"),
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Stopped => f.write_str("stopped"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum SandboxError {
    /// Nothing was done, for this reason.
    #[error("{0}")]
    Refused(String),
    /// Nothing was done, because this path names a folder.
    #[error("{0} is a folder.")]
    IsFolder(String),
    /// The sandbox stopped answering, so the request may or may not have had effects.
    #[error("{0}")]
    Lost(String),
    /// Nothing was done, and nothing can be until a person has seen to this.
    #[error("{0}")]
    Down(crate::Problem),
}
