//! A sandbox on a system that Paddock does not manage: an attached container, or a machine over SSH.
//!
//! The working copy stays on this computer. It is uploaded to a temporary folder, and what changes there is read back.

mod ssh;
mod transfer;

pub use ssh::Ssh;

use crate::docker::Usage;
use crate::network::Proxy;
use crate::provider::{SandboxSession, SandboxSpec, Started};
use crate::worker::{Host, NEEDS, Pipes, WorkerSandbox, worker_environment};
use futures::StreamExt;
use paddock_core::journal::Journal;
use paddock_core::prelude::*;
use paddock_core::text::{first_line, visible};
use std::path::PathBuf;

use tokio::sync::Mutex;
use tokio::time::timeout;
use transfer::Listing;

const KEEPER: &str = include_str!("keeper.sh");
/// The longest silence from a script that is at work.
const SILENCE: Duration = Duration::from_secs(60);

/// A way to start programs on another system.
#[async_trait]
pub trait RemoteShell: Send + Sync {
    /// Runs `bash -c script arguments...`, with `environment` (NAME=VALUE) added to the system's own.
    async fn bash(&self, script: &str, arguments: &[&str], environment: &[String])
    -> Result<Pipes>;

    /// Only a container is measured.
    async fn usage(&self) -> Result<Option<Usage>> {
        Ok(None)
    }
}

enum Workspace {
    /// The working copy's files.
    Copy(PathBuf),
    /// A folder that is already there.
    InPlace(String),
}

pub struct Remote {
    shell: Arc<dyn RemoteShell>,
    name: String,
    run: String,
    workspace: Workspace,
    relay_port: Option<u16>,
    lease: Mutex<Option<Lease>>,
}

/// The temporary folder lasts as long as the keeper's input is open, so it does not outlive Paddock.
struct Lease {
    keeper: Pipes,
    folder: String,
    token: String,
    /// The files as they were when they last went either way.
    listing: Listing,
}

impl Remote {
    /// `relayed` is for a system that has no network of its own.
    pub fn new(
        shell: Arc<dyn RemoteShell>,
        name: String,
        spec: SandboxSpec,
        relayed: bool,
    ) -> Self {
        Self {
            shell,
            name,
            run: spec.run,
            workspace: spec
                .in_place
                .map_or(Workspace::Copy(spec.copy), Workspace::InPlace),
            // Several runs may share the system.
            relay_port: relayed.then(|| fastrand::u16(20_000..32_000)),
            lease: Mutex::default(),
        }
    }

    async fn take_lease(&self) -> Result<Lease> {
        let in_place = if let Workspace::InPlace(folder) = &self.workspace {
            folder.as_str()
        } else {
            ""
        };
        // The script comes over its input, because text in its arguments would match the agent's `pkill -f`.
        let load = format!(r#"eval "$(head -c {})""#, KEEPER.len());
        let token = paddock_core::new_id();
        let mut keeper = self
            .shell
            .bash(&load, &["keeper", &self.run, &token, in_place], &[])
            .await?;
        let _ = keeper.send(KEEPER.as_bytes()).await;
        let mut said = String::new();
        let folder = loop {
            if let [_, folder, _] = said.splitn(3, '\0').collect::<Vec<_>>().as_slice() {
                break (*folder).to_owned();
            }
            match timeout(SILENCE, keeper.output.next()).await {
                Ok(Some(bytes)) if said.len() < 1 << 16 => said += &String::from_utf8_lossy(&bytes),
                _ => {
                    return Err(unusable(&said).remedy(format!(
                        "{NEEDS} It also needs GNU tar, and a temporary folder that it can write to."
                    )));
                }
            }
        };
        let listing = match &self.workspace {
            Workspace::Copy(files) => {
                transfer::upload(self.shell.as_ref(), files, &format!("{folder}/workspace")).await?
            }
            Workspace::InPlace(_) => Listing::new(),
        };
        Ok(Lease {
            keeper,
            folder,
            token,
            listing,
        })
    }
}

#[async_trait]
impl SandboxSession for Remote {
    async fn start(self: Arc<Self>, proxy: Arc<Proxy>, _: Arc<Journal>) -> Result<Started> {
        let sandbox = WorkerSandbox::start(self.clone(), proxy).await?;
        let network = sandbox.has_network().await;
        let system = if network {
            "The system is the user's. The web is reached through a proxy; \
             each new host may need approval."
        } else {
            "The system is the user's. Change nothing outside the workspace."
        };
        Ok(Started {
            sandbox: Arc::new(sandbox),
            name: self.name.clone(),
            system,
            network,
            runs_programs: true,
            is_remote: true,
            images: None,
        })
    }

    async fn read_back(&self) -> Result<()> {
        let mut lease = self.lease.lock().await;
        let (Some(lease), Workspace::Copy(files)) = (lease.as_mut(), &self.workspace) else {
            return Ok(());
        };
        let folder = format!("{}/workspace", lease.folder);
        transfer::download(self.shell.as_ref(), &folder, files, &mut lease.listing).await
    }

    /// Returns once the run's processes and its folder are gone. Files that could not be read back
    /// are left on the other side.
    async fn stop(&self) -> Result<()> {
        let read_back = self.read_back().await;
        let Some(mut lease) = self.lease.lock().await.take() else {
            return Ok(());
        };
        let last_word = if read_back.is_ok() {
            b"done\n"
        } else {
            b"keep\n"
        };
        let _ = lease.keeper.send(last_word).await;
        let _ = timeout(SILENCE, lease.keeper.output.count()).await;
        read_back.map_err(|problem| {
            let message = format!(
                "The latest changes were not read back. If the other side could be reached, \
                 they are in {}-kept-{}. {}",
                lease.folder, lease.token, problem.message
            );
            Problem::new(problem.code, message)
        })
    }
}

#[async_trait]
impl Host for Remote {
    async fn launch(&self, bootstrap: &str) -> Result<Pipes> {
        self.stop().await?;
        *self.lease.lock().await = Some(self.take_lease().await?);
        self.spawn(bootstrap).await
    }

    async fn spawn(&self, script: &str) -> Result<Pipes> {
        let folder = self
            .lease
            .lock()
            .await
            .as_ref()
            .map(|lease| lease.folder.clone())
            .ok_or_else(|| unusable("it has ended"))?;
        let workspace = match &self.workspace {
            Workspace::Copy(_) => format!("{folder}/workspace"),
            Workspace::InPlace(folder) => folder.clone(),
        };
        self.shell
            .bash(
                script,
                &[&format!("{folder}/state"), &workspace],
                &worker_environment(&self.run, self.relay_port),
            )
            .await
    }

    fn relay_port(&self) -> Option<u16> {
        self.relay_port
    }
}

fn unusable(said: &str) -> Problem {
    let why = if said.trim().is_empty() {
        "it did not answer".into()
    } else {
        visible(&first_line(said, 300))
    };
    Problem::new(Code::Sandbox, format!("The sandbox cannot be used: {why}"))
}

/// Everything that a script prints.
pub(crate) async fn output_of(mut pipes: Pipes, most_bytes: usize) -> Result<Vec<u8>> {
    let mut output = Vec::new();
    while let Some(bytes) = timeout(SILENCE, pipes.output.next())
        .await
        .explain(Code::Sandbox, "The sandbox does not answer")?
    {
        output.extend(bytes);
        if output.len() > most_bytes {
            return Err(unusable("its answer is too long"));
        }
    }
    Ok(output)
}
