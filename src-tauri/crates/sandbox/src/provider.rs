//! The one seam between a run and the kinds of sandbox.

use crate::{
    host::{Host, Pipes},
    network::Proxy,
};
use paddock_core::{
    journal::Journal,
    prelude::*,
    sandbox::{Images, Place, Protection, Sandbox},
};
use std::path::PathBuf;

/// A place that has answered.
#[async_trait]
pub trait SandboxProvider: Send + Sync {
    /// Looks for what would keep a run from starting, beyond whether the place answers.
    async fn check(&self) -> Result<()> {
        Ok(())
    }

    /// What holds in its sandboxes, and what does not.
    fn protections(&self) -> Vec<Protection>;

    /// With the one that depends on whether the agent works on a copy.
    fn protections_in(&self, place: &Place) -> Vec<Protection> {
        let of_files = match &place.in_place {
            None => Protection::holds("Your folder changes only when you apply."),
            Some(_) => Protection::lacks(
                "The agent works on the real files there: no Apply, no undo, \
                 and commands can read the files that policy forbids.",
            ),
        };
        [vec![of_files], self.protections()].concat()
    }

    /// Starts nothing yet.
    fn open(self: Arc<Self>, spec: SandboxSpec) -> Arc<dyn SandboxSession>;

    /// A way into a run's sandbox from any process. `None` while it has none that holds processes.
    async fn way_in(
        self: Arc<Self>,
        _installation: &str,
        _run: &str,
    ) -> Result<Option<Arc<dyn RemoteShell>>> {
        Ok(None)
    }

    /// Identifies the system that a sandbox starts with. `None` if it is not Paddock's to know.
    async fn system_id(&self, _image: &str) -> Option<String> {
        None
    }

    /// This installation's sandboxes, if they can outlive their process.
    async fn sandboxes(&self, _installation: &str) -> Result<Vec<RunSandbox>> {
        Ok(Vec::new())
    }

    /// Returns once nothing in it runs any more.
    async fn remove(&self, _id: &str) {}
}

/// One invocation's sandbox.
#[async_trait]
pub trait SandboxSession: Send + Sync {
    /// If so, it may start while a new copy is still being written.
    fn mounts_the_copy(&self) -> bool {
        false
    }

    /// Fetches what it needs, before the working copy is made.
    async fn prepare(&self, _journal: &Journal) -> Result<()> {
        Ok(())
    }

    async fn start(self: Arc<Self>, proxy: Arc<Proxy>, journal: Arc<Journal>) -> Result<Started>;

    /// Brings the working copy up to date, if the sandbox has files of its own.
    async fn read_back(&self) -> Result<()> {
        Ok(())
    }

    /// The other way round, for these paths.
    async fn write_back(&self, _paths: Vec<String>) -> Result<()> {
        Ok(())
    }

    /// Keeps what is in its home for the next invocation, if that is not on this computer.
    async fn save_home(&self) {}

    /// Ends everything that runs in it. Fails if the last changes could not be read back.
    async fn stop(&self) -> Result<()> {
        Ok(())
    }
}

/// A way to start programs on another system.
#[async_trait]
pub trait RemoteShell: Send + Sync {
    /// Runs `bash -c script arguments...`, with `environment` (NAME=VALUE) added to the system's
    /// own.
    async fn bash(&self, script: &str, arguments: &[&str], environment: &[String])
    -> Result<Pipes>;

    /// Why the system has gone, if it has and that is known.
    async fn loss(&self) -> Option<Problem> {
        None
    }

    /// Only a container is measured.
    async fn usage(&self) -> Result<Option<Usage>> {
        Ok(None)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(rename = "ContainerUsage")]
pub struct Usage {
    /// 100 is one core.
    pub cpu_percent: u64,
    pub memory_bytes: u64,
    pub memory_limit_bytes: u64,
}

#[derive(Clone)]
pub struct SandboxSpec {
    pub installation: String,
    pub run: String,
    pub image: String,
    pub copy: PathBuf,
    /// The folder on the other side to work in, in place of the copy.
    pub in_place: Option<String>,
    pub home: PathBuf,
    /// For files that are mounted read-only.
    pub scratch: PathBuf,
    pub limits: Limits,
    /// The folder's variables, as NAME=VALUE.
    pub environment: Vec<String>,
    /// More of them, for a sandbox whose system is not the user's own.
    pub registries: Vec<String>,
    /// Folders of this computer, each with its read-only place in a managed container.
    pub mounts: Vec<(PathBuf, String)>,
    /// One more certificate authority for a managed container to trust, in PEM.
    pub authority: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub memory_mb: u32,
    pub cpus: f64,
    pub processes: u32,
}

pub struct RunSandbox {
    pub id: String,
    pub run: String,
}

/// A running sandbox, and what it can do.
pub struct Started {
    pub sandbox: Arc<dyn Sandbox>,
    pub name: String,
    /// What the model is told of the system.
    pub system: &'static str,
    /// Whether the relay is running.
    pub network: bool,
    pub runs_programs: bool,
    /// Whether the files are on another system, at a path of its own, and come back without `.git`.
    pub is_remote: bool,
    pub images: Option<Arc<dyn Images>>,
    /// Set where an agent can be started beside the worker.
    pub host: Option<Arc<dyn Host>>,
}
