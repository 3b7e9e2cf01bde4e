//! A shell that is interpreted in this process. It starts no program, has no network, and sees only
//! the working copy.

mod files;
mod intact;
mod provider;
mod search;

use paddock_core::sandbox::{MAX_FILE_BYTES, Search};
pub use provider::VIRTUAL;
pub(crate) use provider::offer_instead;

use crate::output::CappedText;
use bashkit::{
    Bash, ExecOptions, ExecutionLimits, FileSystem, InMemoryFs, PosixFs, RealFs, RealFsMode,
    SessionLimits,
};
use files::Files;
use intact::{Intact, Watch};
use paddock_core::{
    line_part::LinePart,
    prelude::*,
    sandbox::{Command, Exit, Finished, Match, Sandbox, SandboxError, SearchScope, WORKSPACE},
};
use std::{
    path::Path,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

/// The interpreter recurses, and an overflow would end the whole process.
const STACK_BYTES: usize = 256 << 20;
const MAX_OUTPUT_BYTES: usize = 16 << 20;
const MAX_STEPS: usize = 10_000_000;
/// For a cancelled script to notice.
const KILL_TIME: Duration = Duration::from_secs(5);

const KEPT_OUTPUT: &str = "/tmp/output.txt";

pub struct VirtualShell {
    files: Arc<Files>,
    workspace: Arc<dyn FileSystem>,
    /// Everything outside the workspace, such as `/tmp`.
    memory: Arc<InMemoryFs>,
}

impl VirtualShell {
    pub async fn open(copy: &Path) -> Result<Self> {
        let failed = "Cannot open the working copy";
        let real = RealFs::open(copy, RealFsMode::ReadWrite).await;
        let real = real.explain(Code::Workspace, failed)?;
        Ok(Self {
            files: Arc::new(Files::open(copy).explain(Code::Workspace, failed)?),
            workspace: Arc::new(PosixFs::new(real)),
            memory: Arc::new(InMemoryFs::new()),
        })
    }

    fn shell(&self, timeout: Duration, watch: &Arc<Mutex<Watch>>) -> bashkit::Result<Bash> {
        let watched = |inner| {
            Arc::new(Intact {
                inner,
                watch: watch.clone(),
            })
        };
        let limits = ExecutionLimits::new()
            .max_commands(MAX_STEPS)
            .max_loop_iterations(MAX_STEPS)
            .max_total_loop_iterations(MAX_STEPS)
            .max_stdout_bytes(MAX_OUTPUT_BYTES)
            .max_stderr_bytes(MAX_OUTPUT_BYTES)
            .timeout(timeout + KILL_TIME);
        let shell = Bash::builder()
            .fs(watched(self.memory.clone() as Arc<dyn FileSystem>))
            .limits(limits)
            .session_limits(SessionLimits::unlimited())
            .cwd(WORKSPACE)
            .build();
        shell.mount(WORKSPACE, watched(self.workspace.clone()))?;
        Ok(shell)
    }

    /// Only the last is kept, since it takes Paddock's own memory.
    async fn keep_output(&self, mut output: Vec<u8>) -> Option<String> {
        output.truncate(MAX_FILE_BYTES);
        let written = self
            .memory
            .write_file(Path::new(KEPT_OUTPUT), &output)
            .await;
        written.ok().map(|()| KEPT_OUTPUT.into())
    }

    async fn with_files<T: Send + 'static>(
        &self,
        path: &str,
        work: impl FnOnce(&Files, &str) -> Result<T, SandboxError> + Send + 'static,
    ) -> Result<T, SandboxError> {
        let files = self.files.clone();
        let path = path.to_owned();
        tokio::task::spawn_blocking(move || work(&files, &path))
            .await
            .map_err(|_| failed())?
    }
}

fn failed() -> SandboxError {
    SandboxError::Lost("The virtual shell failed.".into())
}

/// The script's, and those of its last pipeline.
type Statuses = (i32, Vec<i32>);

/// Ends the script when it is dropped.
struct Running {
    interrupt: Arc<AtomicBool>,
    cancelled: CancellationToken,
}

impl Drop for Running {
    fn drop(&mut self) {
        self.interrupt.store(true, Ordering::Relaxed);
        self.cancelled.cancel();
    }
}

/// On a thread and a runtime of its own, so that a busy loop holds up nothing else and no job
/// outlives the script.
fn interpret(
    mut shell: Bash,
    command: &Command<'_>,
    output: mpsc::UnboundedSender<Vec<u8>>,
) -> std::io::Result<(Running, oneshot::Receiver<Statuses>)> {
    let (sender, status) = oneshot::channel();
    let cancelled = CancellationToken::new();
    let running = Running {
        interrupt: shell.cancellation_token(),
        cancelled: cancelled.clone(),
    };
    let script = command.script.to_owned();
    let with_parts = command.with_parts;
    let streamed = output.clone();
    let options = ExecOptions::new()
        .positional(command.arguments.iter().copied())
        .streaming(Box::new(move |out, err| {
            let _ = streamed.send([out.as_bytes(), err.as_bytes()].concat());
        }));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            let result = runtime
                .block_on(cancelled.run_until_cancelled(shell.exec_with_options(&script, options)));
            let statuses = if with_parts {
                pipe_statuses(&shell)
            } else {
                Vec::new()
            };
            // Waits for file operations that are under way.
            drop((shell, runtime));
            let code = match result {
                Some(Ok(result)) => result.exit_code,
                Some(Err(error)) if !cancelled.is_cancelled() => {
                    let _ = output.send(format!("bash: {error}\n").into());
                    2
                }
                _ => 130,
            };
            let _ = sender.send((code, statuses));
        })?;
    Ok((running, status))
}

#[async_trait]
impl Sandbox for VirtualShell {
    async fn run(&self, command: Command<'_>) -> Result<Finished, SandboxError> {
        let (sender, mut chunks) = mpsc::unbounded_channel();
        let watch = Arc::default();
        let shell = self.shell(command.timeout, &watch).map_err(|_| failed())?;
        let (running, mut status) = interpret(shell, &command, sender).map_err(|_| failed())?;
        let mut output = CappedText::new(command.output_cap);
        let mut deadline = std::pin::pin!(tokio::time::sleep(command.timeout));
        let mut whole = Vec::new();
        let mut statuses = Vec::new();
        let mut exit = loop {
            tokio::select! {
                biased;
                () = command.stop.cancelled() => break Exit::Stopped,
                () = &mut deadline => break Exit::TimedOut,
                Some(bytes) = chunks.recv() => {
                    (command.on_output)(&output.push(&bytes));
                    whole.extend(bytes);
                }
                ended = &mut status => {
                    let code;
                    (code, statuses) = ended.map_err(|_| failed())?;
                    break Exit::Code(code);
                }
            }
        };
        drop(running);
        if !matches!(exit, Exit::Code(_)) {
            let _ = tokio::time::timeout(KILL_TIME, status)
                .await
                .map_err(|_| failed())?;
        }
        while let Ok(bytes) = chunks.try_recv() {
            output.push(&bytes);
            whole.extend(bytes);
        }
        if let Some(why) = &lock(&watch).refusal {
            let note = format!("Paddock: {why} The command changed no file from there on.\n");
            output.push(note.as_bytes());
            if exit == Exit::Code(0) {
                exit = Exit::Code(1);
            }
        }
        let output = output.finish();
        let parts = last_pipeline(command.script, statuses, &output);
        let kept = match command.keep_above {
            Some(bytes) if whole.len() > bytes => self.keep_output(whole).await,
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
        if path == KEPT_OUTPUT {
            return Ok(path.into());
        }
        self.with_files(path, Files::resolve).await
    }

    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>, SandboxError> {
        if path == KEPT_OUTPUT {
            return Ok(self.memory.read_file(Path::new(path)).await.ok());
        }
        self.with_files(path, Files::read).await
    }

    async fn write_file(&self, path: &str, content: &[u8]) -> Result<(), SandboxError> {
        let content = content.to_vec();
        self.with_files(path, move |files, path| files.write(path, content))
            .await
    }

    async fn delete_file(&self, path: &str) -> Result<(), SandboxError> {
        self.with_files(path, Files::delete).await
    }

    async fn list(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        let most = scope.most;
        let skipped = names(scope.skipped);
        self.with_files(scope.path, move |files, path| {
            files.list(path, most, &skipped)
        })
        .await
    }

    async fn files(&self, scope: SearchScope<'_>) -> Result<Option<Vec<String>>, SandboxError> {
        let most = scope.most;
        if scope.path == KEPT_OUTPUT {
            return Err(SandboxError::Refused(
                "Search this file with grep in the shell.".into(),
            ));
        }
        let skipped = names(scope.skipped);
        self.with_files(scope.path, move |files, path| {
            files.files(path, most, &skipped)
        })
        .await
    }

    async fn search(&self, search: Search<'_>) -> Result<Vec<Match>, SandboxError> {
        let searcher = search::Searcher::new(search)?;
        self.with_files(".", move |files, _| searcher.run(files))
            .await
    }
}

fn pipe_statuses(shell: &Bash) -> Vec<i32> {
    let by_index = shell
        .shell_state()
        .arrays
        .remove("PIPESTATUS")
        .unwrap_or_default();
    (0..)
        .map_while(|index| by_index.get(&index)?.parse().ok())
        .collect()
}

/// The interpreter keeps the statuses of the last pipeline only.
fn last_pipeline(line: &str, statuses: Vec<i32>, output: &str) -> Vec<LinePart> {
    let pipeline = line.trim().rsplit([';', '\n']).next().unwrap_or_default();
    let pipeline = pipeline.rsplit("&&").next().unwrap_or_default();
    let commands: Vec<_> = pipeline
        .split('|')
        .map(|command| command.trim().to_owned())
        .collect();
    if commands.len() != statuses.len() {
        return Vec::new();
    }
    LinePart::of_pipeline(commands.into_iter().zip(statuses).collect(), output)
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}
