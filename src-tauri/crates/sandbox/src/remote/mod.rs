//! A sandbox on a system that cannot mount the copy: an attached container, an SSH host or a pod.
//!
//! The working copy stays on this computer. It is uploaded to a temporary folder, and what changes
//! there is read back.

pub mod kept_home;
mod ssh;
mod transfer;

pub use crate::provider::RemoteShell;
pub use ssh::SSH;

use crate::{
    docker::HOME,
    host::{Host, Output, Pipes, send},
    network::{Proxy, own_authorities},
    provider::{SandboxSession, SandboxSpec, Started},
    worker::{NEEDS, WorkerSandbox, worker_environment},
};
use futures::StreamExt;
use paddock_core::{
    journal::Journal,
    prelude::*,
    text::{first_line, visible},
};
use tokio::{sync::Mutex, time::timeout};
use transfer::Listing;

const KEEPER: &str = include_str!("keeper.sh");
/// The longest silence from a script that is at work.
const SILENCE: Duration = Duration::from_secs(60);

pub struct Remote {
    shell: Arc<dyn RemoteShell>,
    name: String,
    spec: SandboxSpec,
    relay_port: Option<u16>,
    /// Whether Paddock has made the system for this run, and will remove it.
    is_own: bool,
    lease: Mutex<Option<Lease>>,
}

/// The temporary folder lasts as long as the keeper's input is open, so it does not outlive
/// Paddock.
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
            spec,
            // Several runs may share the system.
            relay_port: relayed.then(|| fastrand::u16(20_000..32_000)),
            is_own: false,
            lease: Mutex::default(),
        }
    }

    pub fn of_own_system(shell: Arc<dyn RemoteShell>, name: String, spec: SandboxSpec) -> Self {
        Self {
            is_own: true,
            ..Self::new(shell, name, spec, true)
        }
    }

    async fn take_lease(&self) -> Result<Lease> {
        let in_place = self.spec.in_place.as_deref().unwrap_or_default();
        // The script comes over its input, because text in its arguments would match the agent's
        // `pkill -f`.
        let load = format!(r#"eval "$(head -c {})""#, KEEPER.len());
        let token = paddock_core::new_id();
        let arguments = ["keeper", &self.spec.run, &token, in_place];
        let mut keeper = self.shell.bash(&load, &arguments, &[]).await?;
        let _ = send(&mut keeper.input, KEEPER.as_bytes()).await;
        let folder = read_folder(&mut keeper.output).await?;
        let mut listing = Listing::new();
        if self.spec.in_place.is_none() {
            let workspace = format!("{folder}/workspace");
            listing = transfer::upload(self.shell.as_ref(), &self.spec.copy, &workspace).await?;
        }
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
        let system = if self.is_own {
            "pip, npm, cargo, git and curl reach the web through a proxy; each new host may \
             need approval. You are not root, and cannot install system packages."
        } else if network {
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
            host: None,
        })
    }

    async fn read_back(&self) -> Result<()> {
        let mut lease = self.lease.lock().await;
        let (Some(lease), None) = (lease.as_mut(), &self.spec.in_place) else {
            return Ok(());
        };
        let folder = format!("{}/workspace", lease.folder);
        let files = &self.spec.copy;
        transfer::download(self.shell.as_ref(), &folder, files, &mut lease.listing).await
    }

    async fn write_back(&self, paths: Vec<String>) -> Result<()> {
        let lease = self.lease.lock().await;
        let Some(lease) = lease.as_ref() else {
            return Ok(());
        };
        let folder = format!("{}/workspace", lease.folder);
        transfer::replace(self.shell.as_ref(), &self.spec.copy, &folder, paths).await
    }

    /// Returns once the run's processes and its folder are gone. Files that could not be read back
    /// are left on the other side.
    async fn stop(&self) -> Result<()> {
        let read_back = self.read_back().await;
        let Some(mut lease) = self.lease.lock().await.take() else {
            return Ok(());
        };
        let last_word = if read_back.is_ok() || self.is_own {
            b"done\n"
        } else {
            b"keep\n"
        };
        let _ = send(&mut lease.keeper.input, last_word).await;
        let _ = timeout(SILENCE, lease.keeper.output.count()).await;
        read_back.map_err(|problem| {
            if self.is_own {
                return problem;
            }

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
        if let Some(loss) = self.shell.loss().await {
            return Err(loss);
        }
        self.stop().await?;
        *self.lease.lock().await = Some(self.take_lease().await?);
        self.spawn(bootstrap).await
    }

    async fn spawn(&self, script: &str) -> Result<Pipes> {
        let folder = match &*self.lease.lock().await {
            Some(lease) => lease.folder.clone(),
            None => return Err(unusable("it has ended")),
        };
        let state = format!("{folder}/state");
        let uploaded = format!("{folder}/workspace");
        let workspace = self.spec.in_place.as_ref().unwrap_or(&uploaded);
        let mut own = worker_environment(&self.spec.run, self.relay_port);
        let packages = if self.is_own {
            format!(":{HOME}:/usr:/opt")
        } else {
            String::new()
        };
        own.push(format!("PADDOCK_OUTPUTS={folder}/outputs"));
        own.push(format!("PADDOCK_READABLE={folder}/outputs{packages}"));
        let environment = [self.spec.environment.clone(), own].concat();
        self.shell
            .bash(script, &[&state, workspace], &environment)
            .await
    }

    fn relay_port(&self) -> Option<u16> {
        self.relay_port
    }

    fn certificates(&self) -> String {
        if self.is_own {
            own_authorities().into()
        } else {
            String::new()
        }
    }
}

/// For a way in that takes one line for a shell.
pub(crate) fn command_line(
    script: &str,
    arguments: &[&str],
    environment: &[String],
) -> Result<String> {
    let mut words: Vec<&str> = vec!["exec", "env"];
    words.extend(environment.iter().map(String::as_str));
    words.extend(["bash", "-c", script]);
    words.extend_from_slice(arguments);
    shlex::try_join(words).explain(Code::Usage, "Cannot pass this to a shell")
}

fn unusable(said: &str) -> Problem {
    let why = if said.trim().is_empty() {
        "it did not answer".into()
    } else {
        visible(&first_line(said, 300))
    };
    Problem::new(Code::Sandbox, format!("The sandbox cannot be used: {why}"))
}

/// The keeper names its temporary folder between two NULs.
async fn read_folder(output: &mut Output) -> Result<String> {
    let mut said = String::new();
    loop {
        if let Some((_, rest)) = said.split_once('\0')
            && let Some((folder, _)) = rest.split_once('\0')
        {
            return Ok(folder.into());
        }
        match timeout(SILENCE, output.next()).await {
            Ok(Some(bytes)) if said.len() < 1 << 16 => said += &String::from_utf8_lossy(&bytes),
            _ => break,
        }
    }
    Err(unusable(&said).remedy(format!(
        "{NEEDS} It also needs GNU tar, and a temporary folder that it can write to."
    )))
}

pub(crate) async fn read_all(mut output: Output, most_bytes: usize) -> Result<Vec<u8>> {
    let mut all = Vec::new();
    while let Some(bytes) = timeout(SILENCE, output.next())
        .await
        .explain(Code::Sandbox, "The sandbox does not answer")?
    {
        all.extend(bytes);
        if all.len() > most_bytes {
            return Err(unusable("its answer is too long"));
        }
    }
    Ok(all)
}
