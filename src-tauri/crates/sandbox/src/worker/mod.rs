//! A sandbox served by a worker that stays running, so that no call pays for starting one.

mod channel;
mod parts;
mod search;

pub use crate::host::{Host, Pipes};
use paddock_core::{line_part::LinePart, sandbox::Search};
pub(crate) use search::too_slow;

use crate::{
    network::{Proxy, Relay, proxy_environment},
    output::CappedText,
};
use channel::{Channel, Sink, WORKER};
use paddock_core::{
    prelude::*,
    sandbox::{Command, Exit, Finished, MAX_FILE_BYTES, Match, Sandbox, SandboxError, SearchScope},
    text::first_line,
};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

pub(crate) const NEEDS: &str = "The sandbox needs bash, GNU coreutils, findutils, grep and \
    util-linux, as any system based on Debian has.";
pub(crate) const FILE_TIME: Duration = Duration::from_secs(60);
const FILE_OPERATIONS: &str = include_str!("files.sh");
/// Statuses of `files.sh`.
const ABSENT: i32 = 44;
const IS_FOLDER: i32 = 45;

/// Succeeds if the kernel has killed something for want of memory since this last ran.
const RAN_OUT_OF_MEMORY: &str = r#"
kills=$(grep -hs '^oom_kill ' /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control)
[[ $kills == *[1-9]* && $kills != "$(cat "${0%/*}/kills" 2>/dev/null)" ]] &&
  echo "$kills" >"${0%/*}/kills""#;

/// Only the newest ten are kept, since the folder may be in memory.
const KEEP_OUTPUT: &str = r#"PATH=/usr/local/bin:/usr/bin:/bin
mkdir -p "$PADDOCK_OUTPUTS" && cd "$PADDOCK_OUTPUTS" && cat >"$1" || exit
ls -t output-* | tail -n +11 | xargs -r rm -f
printf %s "$PADDOCK_OUTPUTS/$1""#;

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
        if let Some(old) = relay.as_ref()
            && (relaunched || old.has_ended())
            && let Some(new) = Relay::start(self.host.as_ref(), self.proxy.clone()).await
        {
            *relay = Some(new);
        }
    }

    async fn ran_out_of_memory(&self) -> bool {
        let stop = CancellationToken::new();
        let command = Command::quiet(RAN_OUT_OF_MEMORY, &[], FILE_TIME, &stop);
        self.call(&command, &[], &mut |_| {}).await == Ok(Exit::Code(0))
    }

    /// A line whose notes cannot be read has run all the same.
    async fn parts(&self, notes: &str, line: &str, output: &str) -> Vec<LinePart> {
        let stop = CancellationToken::new();
        let arguments = [notes];
        let command = Command::quiet(parts::TAKE_NOTES, &arguments, FILE_TIME, &stop);
        let notes = self
            .collect(&command, &[])
            .await
            .map(|(_, notes)| notes)
            .unwrap_or_default();
        parts::read(&String::from_utf8_lossy(&notes), line, output)
    }

    /// Returns the file's path. A command has run all the same if its output cannot be kept.
    async fn keep_output(&self, output: &[u8]) -> Option<String> {
        let stop = CancellationToken::new();
        // Equal output has an equal name, or the loop guard would see no repetition.
        let name = format!("output-{:.10}.txt", paddock_core::digest(output));
        let arguments = [name.as_str()];
        let command = Command::quiet(KEEP_OUTPUT, &arguments, FILE_TIME, &stop);
        let (exit, path) = self.collect(&command, output).await.ok()?;
        (exit == Exit::Code(0)).then(|| first_line(&String::from_utf8_lossy(&path), 500))
    }

    /// The output is cut one byte past the size of the largest file.
    async fn collect(
        &self,
        command: &Command<'_>,
        input: &[u8],
    ) -> Result<(Exit, Vec<u8>), SandboxError> {
        let mut output = Vec::new();
        let mut keep = |bytes: &[u8]| {
            output.extend_from_slice(bytes);
            output.truncate(MAX_FILE_BYTES + 1);
        };
        let exit = self.call(command, input, &mut keep).await?;
        Ok((exit, output))
    }

    async fn call(
        &self,
        command: &Command<'_>,
        input: &[u8],
        sink: Sink<'_>,
    ) -> Result<Exit, SandboxError> {
        self.call_with_notes(command, input, None, sink).await
    }

    async fn call_with_notes(
        &self,
        command: &Command<'_>,
        input: &[u8],
        notes: Option<&str>,
        sink: Sink<'_>,
    ) -> Result<Exit, SandboxError> {
        let script = with_arguments(command.script, command.arguments)?;
        let mut slot = self.channel.lock().await;
        // Out of its slot during the call, so that a call which fails or is dropped takes the
        // channel with it.
        let open = slot.take().filter(|channel| !channel.is_closed());
        let relaunched = open.is_none();
        let mut channel = match open {
            Some(channel) => channel,
            None => connect(self.host.as_ref()).await.map_err(not_restarted)?,
        };
        self.revive_relay(relaunched).await;
        let exit = channel.call(&script, input, notes, command, sink).await?;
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
        let arguments = [operation, path, &most_bytes];
        let stop = CancellationToken::new();
        let command = Command::quiet(FILE_OPERATIONS, &arguments, FILE_TIME, &stop);
        let (exit, output) = self.collect(&command, input).await?;
        match exit {
            Exit::Code(0) if output.len() > MAX_FILE_BYTES => Err(too_large()),
            Exit::Code(0) => Ok(Some(output)),
            Exit::Code(ABSENT) => Ok(None),
            Exit::Code(IS_FOLDER) => Err(SandboxError::IsFolder(path.into())),
            Exit::Code(_) => Err(refusal(&String::from_utf8_lossy(&output))),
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
        // Or a folder of ordinary files could pass for a repository, and have `git status` run a
        // program that it names.
        ("safe.bareRepository", "explicit"),
        ("core.fsmonitor", "false"),
    ];
    let mut variables: Vec<String> = vec![
        "LANG=C.UTF-8".into(),
        "TERM=dumb".into(),
        "PAGER=cat".into(),
        // Keeps the message that git proposes, where nobody could close an editor.
        "GIT_EDITOR=true".into(),
        "NO_COLOR=1".into(),
        "PYTHONUNBUFFERED=1".into(),
        // A repository that does not ignore `__pycache__` would get it in its review.
        "PYTHONDONTWRITEBYTECODE=1".into(),
        format!("PADDOCK_RUN={run}"),
        format!("GIT_CONFIG_COUNT={}", git.len()),
    ];
    for (index, (key, value)) in git.iter().enumerate() {
        variables.push(format!("GIT_CONFIG_KEY_{index}={key}"));
        variables.push(format!("GIT_CONFIG_VALUE_{index}={value}"));
    }
    if let Some(port) = relay_port {
        variables.extend(proxy_environment(port));
    }
    variables
}

async fn connect(host: &dyn Host) -> Result<Channel> {
    // The worker is loaded from a file, because text in its arguments would match the agent's
    // `pkill -f`.
    let worker = WORKER.replace(
        "# The certificates go here.",
        &format!("certificates='{}'", host.certificates()),
    );
    let bootstrap = format!(
        r#"head -c {} >"$0/worker" && exec "$BASH" "$0/worker" "$0" "$1" 2>&1"#,
        worker.len()
    );
    let pipes = host.launch(&bootstrap).await?;
    Channel::open(pipes, &worker).await.map_err(|said| {
        let why = format!("The sandbox's worker did not start: {said}");
        Problem::new(Code::Sandbox, why).remedy(NEEDS)
    })
}

fn not_restarted(problem: Problem) -> SandboxError {
    let why = format!("The sandbox could not be restarted. {}", problem.message);
    let remedy = "Once Docker, the host or the cluster answers, resume the run.";
    SandboxError::Down(Problem::new(problem.code, why).remedy(remedy))
}

fn with_arguments(script: &str, arguments: &[&str]) -> Result<String, SandboxError> {
    let nul = || SandboxError::Refused("A NUL character cannot be passed to a shell.".into());
    if script.contains('\0') {
        return Err(nul());
    }
    if arguments.is_empty() {
        return Ok(script.into());
    }
    let quoted = shlex::try_join(arguments.iter().copied()).map_err(|_| nul())?;
    Ok(format!("set -- {quoted}\n{script}"))
}

fn refusal(said: &str) -> SandboxError {
    SandboxError::Refused(first_line(said, 500))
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
        let mut output = CappedText::new(command.output_cap);
        let mut whole = Vec::new();
        let mut keep = |bytes: &[u8]| {
            (command.on_output)(&output.push(bytes));
            whole.extend(bytes.iter().take(MAX_FILE_BYTES - whole.len()));
        };
        let notes = command.with_parts.then(paddock_core::new_id);
        let mut exit = self
            .call_with_notes(&command, &[], notes.as_deref(), &mut keep)
            .await?;
        let output = output.finish();
        // What was killed may be a child, whose parent then fails in a way of its own.
        if matches!(exit, Exit::Code(1..)) && self.ran_out_of_memory().await {
            exit = Exit::OutOfMemory;
        }
        let parts = match notes {
            Some(notes) => self.parts(&notes, command.script, &output).await,
            None => Vec::new(),
        };
        let kept = match command.keep_above {
            Some(bytes) if whole.len() > bytes => self.keep_output(&whole).await,
            _ => None,
        };
        Ok(Finished {
            exit,
            output,
            parts,
            kept,
        })
    }

    async fn resolve(&self, path: &str) -> Result<String, SandboxError> {
        let resolved = self.file_operation("resolve", path, &[]).await?;
        String::from_utf8(resolved.unwrap_or_default()).map_err(|_| {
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
        match self.file_operation("delete", path, &[]).await? {
            Some(_) => Ok(()),
            None => Err(SandboxError::Refused(format!("{path} does not exist."))),
        }
    }

    async fn list(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        self.list_below(scope).await
    }

    async fn files(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        self.files_below(scope).await
    }

    async fn search(&self, search: Search<'_>) -> Result<Vec<Match>, SandboxError> {
        self.grep(search).await
    }
}
