//! The user's own shell in a run's container, as the agent's user and with its variables.

use super::{
    DockerEngine,
    container::{agent_user, environment},
};
use crate::{
    host::Pipes,
    provider::{SandboxProvider, SandboxSpec},
};
use bollard::exec::{CreateExecOptions, ResizeExecOptions};
use paddock_core::{prelude::*, sandbox::WORKSPACE};

/// The first argument says whether it has a screen.
const START: &str = r#"PATH=$PADDOCK_VENV/bin:$HOME/.local/bin:$PATH
source /run/paddock/trust
unset GIT_EDITOR
[[ $0 == plain ]] || { export TERM=xterm-256color; unset NO_COLOR; }
(($#)) && exec "$@"
PS1='\w \$ ' exec bash --noprofile --norc"#;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, TS)]
pub struct TerminalSize {
    pub rows: u16,
    pub columns: u16,
}

pub struct TerminalControl {
    engine: DockerEngine,
    exec: String,
}

impl DockerEngine {
    /// Runs `command`, or else a shell. Without a size it gets no terminal device.
    pub async fn open_terminal(
        &self,
        spec: &SandboxSpec,
        command: &[String],
        size: Option<TerminalSize>,
    ) -> Result<(Pipes, TerminalControl)> {
        let containers = self.sandboxes(&spec.installation).await?;
        let container = containers
            .into_iter()
            .find(|container| container.run == spec.run);
        let container = container.ok_or_else(|| {
            Problem::new(Code::Busy, "The run's container is starting or ending.")
                .remedy("Try again in a moment.")
        })?;
        let user = agent_user(&self.info);
        let start = [
            "bash",
            "-c",
            START,
            if size.is_some() { "screen" } else { "plain" },
        ];
        let options = CreateExecOptions {
            attach_stdin: Some(true),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            tty: Some(size.is_some()),
            cmd: Some([&start.map(String::from), command].concat()),
            env: Some(environment(spec)),
            user: Some(format!("{}:{}", user.uid, user.gid)),
            working_dir: Some(WORKSPACE.into()),
            ..Default::default()
        };
        let (exec, pipes) = self.exec(&container.id, options).await?;
        let control = TerminalControl {
            engine: self.clone(),
            exec,
        };
        if let Some(size) = size {
            control.resize(size).await;
        }
        Ok((pipes, control))
    }
}

impl TerminalControl {
    /// One that has just ended needs no size.
    pub async fn resize(&self, size: TerminalSize) {
        let options = ResizeExecOptions {
            height: size.rows,
            width: size.columns,
        };
        let _ = self.engine.client.resize_exec(&self.exec, options).await;
    }

    pub async fn exit_code(&self) -> Option<i64> {
        self.engine
            .client
            .inspect_exec(&self.exec)
            .await
            .ok()?
            .exit_code
    }
}
