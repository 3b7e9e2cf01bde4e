//! Running a plugin's own command on this computer.

use super::{UserPlugin, manifest::Hook};
use crate::folders::{entries, name_of};
use paddock_core::{
    prelude::*,
    state::RunState,
    text::{first_line, visible},
};
use std::{path::Path, process::Stdio};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWriteExt},
    process::{Child, Command},
    time::timeout,
};

const MAX_OUTPUT_BYTES: u64 = 32 << 20;
/// A process that the command left behind may hold its pipes open.
const DRAIN_TIME: Duration = Duration::from_millis(200);

pub(super) struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// The output of a command that succeeded.
    pub fn output(self) -> Result<String> {
        let mut how = match self.status {
            Some(0) => return Ok(self.out),
            Some(status) => format!("ended with status {status}"),
            None => "was killed".into(),
        };
        if let Some(line) = self.err.lines().last() {
            how += &format!(": {}", visible(&first_line(line, 300)));
        }
        Err(failed(&how))
    }
}

fn failed(how: &str) -> Problem {
    Problem::new(Code::Hook, format!("its command {how}"))
}

/// Ends the command's whole group, unless the command has ended by itself.
struct Group(Option<u32>);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self
            .0
            .and_then(|id| rustix::process::Pid::from_raw(id as i32))
        {
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
        #[cfg(windows)]
        if let Some(id) = self.0 {
            use std::os::windows::process::CommandExt;
            let _ = std::process::Command::new("taskkill")
                .args(["/F", "/T", "/PID", &id.to_string()])
                .creation_flags(paddock_core::NO_CONSOLE_WINDOW)
                .output();
        }
    }
}

impl UserPlugin {
    pub(super) async fn run(
        &self,
        line: &str,
        run: &RunState,
        event: Value,
        seconds: u32,
    ) -> Result<Ran> {
        self.start(shell(line), &self.folder, run, event, seconds)
            .await
    }

    /// A script of the common protocol expects to be in the project. A command that names one of
    /// the plugin's files by a relative path is not run there, where it would find another.
    pub(super) async fn run_common(
        &self,
        hook: &Hook,
        run: &RunState,
        event: Value,
    ) -> Result<Ran> {
        let project = &run.summary.setup.workspace;
        let filled = |word: &String| {
            word.replace("${CLAUDE_PLUGIN_ROOT}", &self.folder.to_string_lossy())
                .replace("${CLAUDE_PROJECT_DIR}", project)
        };
        let command = match &hook.args {
            None => shell(&hook.command),
            Some(arguments) => {
                let mut command = Command::new(filled(&hook.command));
                command.args(arguments.iter().map(filled));
                command
            }
        };
        let mut texts = hook.args.iter().flatten().chain([&hook.command]);
        let names_own_file = texts.any(|text| self.has_file_named_in(text));
        let folder = if names_own_file {
            &self.folder
        } else {
            Path::new(project)
        };
        self.start(command, folder, run, event, hook.seconds())
            .await
    }

    fn has_file_named_in(&self, text: &str) -> bool {
        let is_own = |word: &str| {
            let first = word
                .trim_start_matches("./")
                .split('/')
                .next()
                .unwrap_or_default();
            // A module is named without its ending.
            entries(&self.folder).any(|entry| {
                name_of(&entry) == first || entry.path().file_stem() == Some(first.as_ref())
            })
        };
        text.split(|c: char| c.is_whitespace() || "\"'<>=;|&()".contains(c))
            .any(is_own)
    }

    async fn start(
        &self,
        mut command: Command,
        folder: &Path,
        run: &RunState,
        event: Value,
        seconds: u32,
    ) -> Result<Ran> {
        #[cfg(unix)]
        command.process_group(0);
        #[cfg(windows)]
        command.creation_flags(paddock_core::NO_CONSOLE_WINDOW);
        let child = command
            .current_dir(folder)
            .env("PADDOCK_STATE", &self.state)
            .env("PADDOCK_PLUGIN", &self.folder)
            // Scripts of the common protocol look for these two.
            .env("CLAUDE_PLUGIN_ROOT", &self.folder)
            .env("CLAUDE_PROJECT_DIR", &run.summary.setup.workspace)
            .kill_on_drop(true)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .explain(Code::Hook, "its command cannot be started")?;
        exchange(child, event, seconds).await
    }
}

#[cfg(unix)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// `cmd` does not read the escapes that other programs get. With `/S` it takes off the outer quotes
/// and leaves the rest as it is.
#[cfg(windows)]
fn shell(line: &str) -> Command {
    let mut command = Command::new("cmd");
    command.raw_arg(format!("/D /S /C \"{line}\""));
    command
}

async fn exchange(mut child: Child, event: Value, seconds: u32) -> Result<Ran> {
    let mut group = Group(child.id());
    let input = child.stdin.take();
    let mut out = Vec::new();
    let mut err = Vec::new();
    let out_pipe = child.stdout.take();
    let err_pipe = child.stderr.take();
    let status = {
        // A command need not read its event.
        let send = async { input?.write_all(format!("{event}\n").as_bytes()).await.ok() };
        let mut pipes = std::pin::pin!(async {
            tokio::join!(send, read(out_pipe, &mut out), read(err_pipe, &mut err))
        });
        let ended = async {
            tokio::select! {
                _ = &mut pipes => child.wait().await,
                status = child.wait() => {
                    let _ = timeout(DRAIN_TIME, pipes).await;
                    status
                }
            }
        };
        timeout(Duration::from_secs(seconds.into()), ended)
            .await
            .map_err(|_| failed(&format!("did not answer in {seconds} s")))?
    };
    group.0 = None;
    if out.len() as u64 >= MAX_OUTPUT_BYTES {
        return Err(failed("wrote more than 32 MB"));
    }
    let text = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes)
            .trim_start_matches('\u{feff}')
            .trim()
            .to_owned()
    };
    Ok(Ran {
        status: status.explain(Code::Hook, "its command was lost")?.code(),
        out: text(&out),
        err: text(&err),
    })
}

async fn read(pipe: Option<impl AsyncRead + Unpin>, into: &mut Vec<u8>) -> Option<()> {
    let mut pipe = pipe?.take(MAX_OUTPUT_BYTES);
    while pipe.read_buf(into).await.ok()? > 0 {}
    Some(())
}
