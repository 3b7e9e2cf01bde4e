//! Another machine, through the system's `ssh`, so that the user's own configuration, agent and
//! known hosts apply.

use super::{Remote, RemoteShell};
use crate::{
    host::Pipes,
    kind::{Field, Kind, Provider},
    provider::{SandboxProvider, SandboxSession, SandboxSpec},
};
use futures::StreamExt;
use paddock_core::{prelude::*, sandbox::Protection, text::visible};
use std::{path::PathBuf, process::Stdio};
use tempfile::TempDir;
use tokio::process::Command;
use tokio_util::io::ReaderStream;

pub const SSH: Kind = Kind {
    name: "ssh",
    noun: "SSH host",
    description: "Another machine, with your account there.",
    reach: "Whatever that machine can reach",
    fields: &[Field {
        name: "host",
        label: "Host",
        hint: "As you would give it to ssh. Check connects, and shows what holds there.",
        required: true,
        ticked: None,
    }],
    works_in_place: true,
    contained: |_| false,
    needs_docker: false,
    connect: |place, access| {
        Box::pin(async {
            let ssh = Ssh::connect(place.field("host"), access.ssh_config.clone()).await?;
            Ok(Arc::new(ssh) as Provider)
        })
    },
};

/// These win over the user's configuration. The agent must get no use of the user's keys, display
/// or ports.
const OPTIONS: [&str; 11] = [
    "BatchMode=yes",
    "StrictHostKeyChecking=yes",
    "NoHostAuthenticationForLocalhost=no",
    "ForwardAgent=no",
    "ForwardX11=no",
    "GSSAPIDelegateCredentials=no",
    "ClearAllForwardings=yes",
    "RemoteCommand=none",
    "RequestTTY=no",
    "ConnectTimeout=15",
    "ServerAliveInterval=15",
];

pub struct Ssh {
    host: String,
    /// In place of `~/.ssh/config`.
    config_file: Option<PathBuf>,
    /// Holds the socket through which all of a run's scripts share one connection.
    control: TempDir,
}

impl Ssh {
    /// Logs in once, so that a wrong host key or a refused login is reported as such.
    pub async fn connect(host: &str, config_file: Option<PathBuf>) -> Result<Self> {
        let is_allowed = |c: char| c.is_alphanumeric() || "._-@:/[]".contains(c);
        if host.is_empty() || host.starts_with('-') || !host.chars().all(is_allowed) {
            let why = format!("\"{}\" is not the name of a host.", visible(host));
            let remedy = "Write it like user@host, or ssh://user@host:2222.";
            return Err(Problem::new(Code::Usage, why).remedy(remedy));
        }
        let control =
            tempfile::tempdir().explain(Code::Storage, "Cannot make a temporary folder")?;
        let ssh = Self {
            host: host.into(),
            config_file,
            control,
        };
        let login = ssh
            .command("true")
            .stdin(Stdio::null())
            .stderr(Stdio::piped())
            .output()
            .await
            .explain(Code::Sandbox, "Cannot start ssh")
            .map_err(|problem| problem.remedy("Install the OpenSSH client."))?;
        if login.status.success() {
            return Ok(ssh);
        }
        let (why, remedy) = login_failure(&String::from_utf8_lossy(&login.stderr));
        Err(Problem::new(Code::Sandbox, format!("Cannot log in to {host}: {why}")).remedy(remedy))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new("ssh");
        if let Some(file) = &self.config_file {
            command.arg("-F").arg(file);
        }
        for option in OPTIONS {
            command.args(["-o", option]);
        }
        // Windows' ssh cannot share a connection, so there each script logs in.
        if cfg!(unix) {
            command
                .args(["-o", "ControlMaster=auto", "-o", "ControlPersist=5", "-S"])
                .arg(self.control.path().join("s"));
        }
        #[cfg(windows)]
        command.creation_flags(paddock_core::NO_CONSOLE_WINDOW);
        // In a group of its own, so that Ctrl-C in a terminal stops the run before it cuts the
        // connection.
        #[cfg(unix)]
        command.process_group(0);
        command.args(["--", &self.host, line]).kill_on_drop(true);
        command
    }
}

/// Why a login failed, and the remedy. `ssh` says so only in words.
fn login_failure(said: &str) -> (String, &'static str) {
    if said.contains("HAS CHANGED") {
        let remedy =
            "Find out why before you trust it. Then remove the old key with `ssh-keygen -R`.";
        return ("its host key has changed".into(), remedy);
    }
    if said.contains("Host key verification failed") {
        let remedy = "Connect once with `ssh` in a terminal, and check the key's fingerprint.";
        return ("its host key is not known".into(), remedy);
    }
    let last_line = said.trim().lines().next_back().unwrap_or_default();
    let remedy = "Check that `ssh` logs in to it from a terminal without asking for anything.";
    (visible(last_line.trim()), remedy)
}

#[async_trait]
impl SandboxProvider for Ssh {
    fn protections(&self) -> Vec<Protection> {
        vec![
            Protection::holds("The host's key is checked, and your SSH agent is not forwarded."),
            Protection::lacks(
                "Commands can read and change everything that the account can, \
                 and that cannot be undone.",
            ),
            Protection::lacks("They use the host's own network, which policy does not control."),
            Protection::lacks("Paddock sets no limit on memory or processes."),
        ]
    }

    fn open(self: Arc<Self>, spec: SandboxSpec) -> Arc<dyn SandboxSession> {
        let name = format!("host {}", self.host);
        Arc::new(Remote::new(self, name, spec, false))
    }

    async fn way_in(self: Arc<Self>, _: &str, _: &str) -> Result<Option<Arc<dyn RemoteShell>>> {
        Ok(Some(self))
    }
}

#[async_trait]
impl RemoteShell for Ssh {
    async fn bash(
        &self,
        script: &str,
        arguments: &[&str],
        environment: &[String],
    ) -> Result<Pipes> {
        let line = super::command_line(script, arguments, environment)?;
        let mut child = self
            .command(&line)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .explain(Code::Sandbox, "Cannot start ssh")?;
        let (Some(input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
            return Err(super::unusable("ssh has no pipes"));
        };
        // The stream holds the child, which is killed when the stream is dropped.
        let output = ReaderStream::with_capacity(output, 1 << 16).scan(child, |_, bytes| {
            std::future::ready(bytes.ok().map(Vec::from))
        });
        Ok(Pipes {
            input: Box::pin(input),
            output: Box::pin(output),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_login_is_told_apart_by_what_ssh_says() {
        let unverified = "Host key verification failed.\n";
        let changed = format!("@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @\n{unverified}");
        assert_eq!(login_failure(&changed).0, "its host key has changed");
        assert_eq!(login_failure(unverified).0, "its host key is not known");
        assert_eq!(
            login_failure("Banner\nPermission denied.\n").0,
            "Permission denied."
        );
    }
}
