//! A sandbox served by a worker that stays running, so that no call pays for starting one.

mod channel;
mod search;

pub use channel::Pipes;
pub(crate) use search::too_slow;

use crate::network::{Proxy, Relay, proxy_environment};
use crate::output::CappedText;
use channel::{Call, Channel, WORKER};
use paddock_core::prelude::*;
use paddock_core::sandbox::{
    Command, Exit, Finished, MAX_FILE_BYTES, Match, Sandbox, SandboxError, SearchScope,
};
use paddock_core::wait::UntimedWait;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub(crate) const NEEDS: &str = "The sandbox needs bash, GNU coreutils, findutils, grep and util-linux, as any system based on Debian has.";
pub(crate) const FILE_TIME: Duration = Duration::from_secs(60);
const FILE_OPERATIONS: &str = include_str!("files.sh");
/// Statuses of `files.sh`.
const ABSENT: i32 = 44;
const IS_FOLDER: i32 = 45;
/// The status that a shell gives for SIGKILL.
const KILLED: i32 = 137;

/// A place where the worker can be started.
#[async_trait]
pub trait Host: Send + Sync {
    /// Runs `bash -c bootstrap STATE_FOLDER WORKSPACE` in a working state, whatever became of the last one.
    async fn launch(&self, bootstrap: &str) -> Result<Pipes>;

    /// Runs `bash -c script STATE_FOLDER WORKSPACE` beside the worker.
    async fn spawn(&self, script: &str) -> Result<Pipes>;

    /// The port that commands take for their proxy. `None` if they have a network of their own.
    fn relay_port(&self) -> Option<u16>;
}

pub struct WorkerSandbox {
    host: Arc<dyn Host>,
    channel: Mutex<Option<Channel>>,
    proxy: Arc<Proxy>,
    /// `None` if it could not be started.
    relay: Mutex<Option<Relay>>,
}

impl WorkerSandbox {
    pub async fn start(host: Arc<dyn Host>, proxy: Arc<Proxy>) -> Result<Self> {
        let channel = connect(host.as_ref()).await?;
        let relay = Relay::start(host.as_ref(), proxy.clone()).await;
        Ok(Self {
            host,
            channel: Mutex::new(Some(channel)),
            proxy,
            relay: Mutex::new(relay),
        })
    }

    pub async fn has_network(&self) -> bool {
        self.relay.lock().await.is_some()
    }

    /// Has the next call launch the host afresh.
    pub(crate) async fn restart(&self) {
        self.channel.lock().await.take();
    }

    async fn revive_relay(&self, relaunched: bool) {
        let mut relay = self.relay.lock().await;
        if relay
            .as_ref()
            .is_some_and(|relay| relaunched || relay.has_ended())
            && let Some(new) = Relay::start(self.host.as_ref(), self.proxy.clone()).await
        {
            *relay = Some(new);
        }
    }

    /// Whether the kernel has killed something for want of memory since this was last asked.
    async fn ran_out_of_memory(&self) -> bool {
        let script = r#"kills=$(grep -hs '^oom_kill ' /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control)
                        [[ $kills == *[1-9]* && $kills != "$(cat "${0%/*}/kills" 2>/dev/null)" ]] && echo "$kills" >"${0%/*}/kills""#;
        let call = Call {
            script,
            input: &[],
            timeout: FILE_TIME,
            waits: &UntimedWait::default(),
            stop: &CancellationToken::new(),
        };
        self.call(call, &mut |_| {}).await == Ok(Exit::Code(0))
    }

    async fn call(
        &self,
        call: Call<'_>,
        sink: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<Exit, SandboxError> {
        let mut slot = self.channel.lock().await;
        // Out of its slot during the call, so that a call which fails or is dropped takes the channel with it.
        let open = slot.take().filter(|channel| !channel.is_closed());
        let relaunched = open.is_none();
        let mut channel = match open {
            Some(channel) => channel,
            None => connect(self.host.as_ref()).await.map_err(|problem| {
                let message = format!("The sandbox could not be restarted. {}", problem.message);
                SandboxError::Down(
                    Problem { message, ..problem }
                        .remedy("Start Docker or reconnect the host, then resume the run."),
                )
            })?,
        };
        self.revive_relay(relaunched).await;
        let exit = channel.call(call, sink).await?;
        *slot = Some(channel);
        Ok(exit)
    }

    async fn file_operation(
        &self,
        operation: &str,
        path: &str,
        input: &[u8],
    ) -> Result<Option<Vec<u8>>, SandboxError> {
        let most_bytes = (MAX_FILE_BYTES + 1).to_string();
        let script = with_arguments(FILE_OPERATIONS, &[operation, path, &most_bytes])?;
        let call = Call {
            script: &script,
            input,
            timeout: FILE_TIME,
            waits: &UntimedWait::default(),
            stop: &CancellationToken::new(),
        };
        let mut output = Vec::new();
        let mut keep = |bytes: &[u8]| {
            output.extend(
                bytes
                    .iter()
                    .take((MAX_FILE_BYTES + 1).saturating_sub(output.len())),
            )
        };
        match self.call(call, &mut keep).await? {
            Exit::Code(0) if output.len() > MAX_FILE_BYTES => Err(too_large()),
            Exit::Code(0) => Ok(Some(output)),
            Exit::Code(ABSENT) => Ok(None),
            Exit::Code(IS_FOLDER) => Err(SandboxError::IsFolder(path.into())),
            Exit::Code(_) => Err(SandboxError::Refused(paddock_core::text::first_line(
                &String::from_utf8_lossy(&output),
                500,
            ))),
            Exit::OutOfMemory | Exit::TimedOut | Exit::Stopped => Err(SandboxError::Lost(
                "The file operation did not end in time.".into(),
            )),
        }
    }
}

/// The variables that every sandbox gives its worker, as NAME=VALUE.
pub(crate) fn worker_environment(run: &str, relay_port: Option<u16>) -> Vec<String> {
    let git = [
        ("user.name", "Paddock agent"),
        ("user.email", "agent@paddock.invalid"),
        ("core.hooksPath", "/dev/null"),
        // Or a folder of ordinary files could pass for a repository, and have `git status` run a program that it names.
        ("safe.bareRepository", "explicit"),
        ("core.fsmonitor", "false"),
    ];
    let git_settings = git.iter().enumerate().flat_map(|(index, (key, value))| {
        [
            format!("GIT_CONFIG_KEY_{index}={key}"),
            format!("GIT_CONFIG_VALUE_{index}={value}"),
        ]
    });
    let plain = [
        "LANG=C.UTF-8",
        "TERM=dumb",
        "PAGER=cat",
        "NO_COLOR=1",
        "PYTHONUNBUFFERED=1",
        // A repository that does not ignore `__pycache__` would get it in its review.
        "PYTHONDONTWRITEBYTECODE=1",
    ]
    .map(String::from);
    let counted = [
        format!("PADDOCK_RUN={run}"),
        format!("GIT_CONFIG_COUNT={}", git.len()),
    ];
    plain
        .into_iter()
        .chain(counted)
        .chain(git_settings)
        .chain(relay_port.into_iter().flat_map(proxy_environment))
        .collect()
}

async fn connect(host: &dyn Host) -> Result<Channel> {
    // The worker is loaded from a file, because text in its arguments would match the agent's `pkill -f`.
    let bootstrap = format!(
        r#"head -c {} >"$0/worker" && exec "$BASH" "$0/worker" "$0" "$1" 2>&1"#,
        WORKER.len()
    );
    Channel::open(host.launch(&bootstrap).await?)
        .await
        .map_err(|said| {
            Problem::new(
                paddock_core::Code::Sandbox,
                format!("The sandbox's worker did not start: {said}"),
            )
            .remedy(NEEDS)
        })
}

fn with_arguments(script: &str, arguments: &[&str]) -> Result<String, SandboxError> {
    let nul = || SandboxError::Refused("A NUL character cannot be passed to a shell.".into());
    match arguments {
        _ if script.contains('\0') => Err(nul()),
        [] => Ok(script.into()),
        _ => Ok(format!(
            "set -- {}\n{script}",
            shlex::try_join(arguments.iter().copied()).map_err(|_| nul())?
        )),
    }
}

pub(crate) fn too_large() -> SandboxError {
    SandboxError::Refused(format!(
        "File tools stop at {} MB. Use sandbox_bash for larger files.",
        MAX_FILE_BYTES >> 20
    ))
}

#[async_trait]
impl Sandbox for WorkerSandbox {
    async fn run(&self, command: Command<'_>) -> Result<Finished, SandboxError> {
        let script = with_arguments(command.script, command.arguments)?;
        let call = Call {
            script: &script,
            input: &[],
            timeout: command.timeout,
            waits: command.waits,
            stop: command.stop,
        };
        let mut output = CappedText::new(command.output_cap);
        let exit = self
            .call(call, &mut |bytes| (command.on_output)(&output.push(bytes)))
            .await?;
        let output = output.finish();
        let killed = exit == Exit::Code(KILLED)
            || (matches!(exit, Exit::Code(1..)) && output.to_lowercase().contains("kill"));
        Ok(Finished {
            exit: if killed && self.ran_out_of_memory().await {
                Exit::OutOfMemory
            } else {
                exit
            },
            output,
        })
    }

    async fn resolve(&self, path: &str) -> Result<String, SandboxError> {
        let resolved = self
            .file_operation("resolve", path, &[])
            .await?
            .unwrap_or_default();
        String::from_utf8(resolved).map_err(|_| {
            SandboxError::Refused(format!("{path} leads to a name that is not UTF-8."))
        })
    }

    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>, SandboxError> {
        self.file_operation("read", path, &[]).await
    }

    async fn write_file(&self, path: &str, content: &[u8]) -> Result<(), SandboxError> {
        if content.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        self.file_operation("write", path, content).await.map(drop)
    }

    async fn delete_file(&self, path: &str) -> Result<(), SandboxError> {
        let deleted = self.file_operation("delete", path, &[]).await?;
        deleted
            .map(drop)
            .ok_or_else(|| SandboxError::Refused(format!("{path} does not exist.")))
    }

    async fn list(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        search::list(self, scope).await
    }

    async fn search(
        &self,
        scope: SearchScope<'_>,
        pattern: &str,
    ) -> Result<Option<Vec<Match>>, SandboxError> {
        search::search(self, scope, pattern).await
    }
}
