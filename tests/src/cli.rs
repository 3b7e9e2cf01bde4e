//! Running the real `paddock` binary.

use crate::{binary, in_time, scene::Scene};
use serde_json::Value;
use std::process::Stdio;
use tokio::{
    io::{AsyncBufReadExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
};

pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    pub fn events(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// The id of the run whose events were printed.
    pub fn run(&self) -> String {
        self.events()[0]["run"].as_str().unwrap().into()
    }
}

pub async fn output(command: &mut Command) -> Output {
    let output = in_time("paddock to exit", command.output()).await.unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

/// A `paddock run --json` that is still going.
pub struct Running {
    pub child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Running {
    pub async fn next(&mut self, kind: &str) -> Value {
        in_time(kind, async {
            loop {
                let line = self
                    .lines
                    .next_line()
                    .await
                    .unwrap()
                    .unwrap_or_else(|| panic!("paddock ended before {kind}"));
                let event: Value = serde_json::from_str(&line).unwrap();
                if event["type"] == kind {
                    return event;
                }
            }
        })
        .await
    }

    /// The run's id and the approval's.
    pub async fn question(&mut self) -> (String, String) {
        let event = self.next("approval_requested").await;
        (
            event["run"].as_str().unwrap().into(),
            event["approval"]["id"].as_str().unwrap().into(),
        )
    }

    pub async fn status(mut self) -> i32 {
        in_time("paddock to exit", async {
            while self.lines.next_line().await.unwrap().is_some() {}
            self.child.wait().await.unwrap().code().unwrap()
        })
        .await
    }
}

impl Scene {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary("paddock"));
        command
            .args(arguments)
            .env("PADDOCK_HOME", &self.home)
            .current_dir(&self.folder)
            .stdin(Stdio::null())
            .kill_on_drop(true);
        command
    }

    /// With none of this computer's variables but those that lead to Docker and the keyring.
    pub fn bare_command(&self, arguments: &[&str]) -> Command {
        let kept = ["PATH", "DOCKER_HOST", "DBUS_SESSION_BUS_ADDRESS"];
        let mut command = self.command(arguments);
        command
            .env_clear()
            .envs(std::env::vars().filter(|(name, _)| kept.contains(&name.as_str())))
            .env("PADDOCK_HOME", &self.home)
            .env("HOME", self.root.path());
        command
    }

    pub async fn cli(&self, arguments: &[&str]) -> Output {
        output(&mut self.command(arguments)).await
    }

    pub fn spawn_run(&self, policy: &str) -> Running {
        let arguments = [
            "run",
            "--json",
            "--on-ask",
            "wait",
            "--policy",
            policy,
            "Task from the command line",
        ];
        let mut child = self
            .command(&arguments)
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Running {
            lines: BufReader::new(child.stdout.take().unwrap()).lines(),
            child,
        }
    }
}
