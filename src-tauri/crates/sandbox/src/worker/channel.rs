//! The host's end of the worker's protocol. Nothing that comes back is trusted.

use super::parts::TRACE;
use crate::host::{Input, Pipes, send};
use futures::StreamExt;
use memchr::memmem;
use paddock_core::{
    prelude::*,
    sandbox::{Command, Exit, SandboxError},
    wait::RECHECK_TIME,
};
use std::sync::{LazyLock, Mutex};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep_until, timeout},
};
use tokio_util::task::AbortOnDropHandle;

pub(super) static WORKER: LazyLock<String> = LazyLock::new(|| {
    include_str!("worker.sh")
        .replace("# wait.sh goes here.", include_str!("wait.sh"))
        .replace("# trace.sh goes here.", TRACE)
        .replace("# executor.sh goes here.", include_str!("executor.sh"))
});
/// For the worker to start, or to take a request.
const ANSWER_TIME: Duration = Duration::from_secs(30);
/// For a killed command to be reported as ended.
const KILL_TIME: Duration = Duration::from_secs(5);

const STATUS_DIGITS: usize = 3;

pub(super) type Sink<'a> = &'a mut (dyn FnMut(&[u8]) + Send + 'a);
type Listener = Arc<Mutex<Option<mpsc::Sender<Vec<u8>>>>>;

pub(super) struct Channel {
    input: Input,
    listener: Listener,
    /// Reads all the time, so that output between calls is thrown away and blocks nobody.
    pump: AbortOnDropHandle<()>,
}

impl Channel {
    /// Sends the worker to a process that waits for it. The error is what the sandbox said instead
    /// of "ready".
    pub async fn open(mut pipes: Pipes, worker: &str) -> Result<Self, String> {
        let greeting = async {
            // A process that could not start says why on its output.
            let _ = send(&mut pipes.input, worker.as_bytes()).await;
            let mut said = Vec::new();
            while !said.ends_with(b"ready\n") {
                match pipes.output.next().await {
                    Some(bytes) if said.len() < 1 << 16 => said.extend(bytes),
                    _ => return Err(String::from_utf8_lossy(&said).trim().to_owned()),
                }
            }
            Ok(())
        };
        timeout(ANSWER_TIME, greeting)
            .await
            .map_err(|_| "it did not answer".to_owned())??;

        let Pipes { input, mut output } = pipes;
        let listener = Listener::default();
        let current = listener.clone();
        let pump = tokio::spawn(async move {
            while let Some(bytes) = output.next().await {
                let sender = lock(&current).clone();
                if let Some(sender) = sender {
                    let _ = sender.send(bytes).await;
                }
            }
            lock(&current).take();
        });
        Ok(Self {
            input,
            listener,
            pump: AbortOnDropHandle::new(pump),
        })
    }

    pub fn is_closed(&self) -> bool {
        self.pump.is_finished()
    }

    /// `script` has the command's arguments in it. After an error the channel must not be used
    /// again.
    pub async fn call(
        &mut self,
        script: &str,
        input: &[u8],
        notes: Option<&str>,
        command: &Command<'_>,
        sink: Sink<'_>,
    ) -> Result<Exit, SandboxError> {
        let (sender, mut chunks) = mpsc::channel(16);
        *lock(&self.listener) = Some(sender);
        let marker = format!("\u{1}{}{}", paddock_core::new_id(), paddock_core::new_id());
        let notes = notes.unwrap_or("-");
        let header = format!("run\0{marker}\0{notes}\0{}\0{script}\0", input.len());
        self.send(&[header.as_bytes(), input].concat()).await?;

        let mut frame = Frame {
            marker,
            started: false,
            held: Vec::new(),
        };
        let mut deadline = Instant::now() + ANSWER_TIME;
        let mut killed = None;
        let mut started = command.waits.now();
        loop {
            let can_kill = frame.started && killed.is_none();
            let why = tokio::select! {
                biased;
                () = command.stop.cancelled(), if can_kill => Exit::Stopped,
                () = sleep_until(deadline) => {
                    if !can_kill {
                        return Err(lost("stopped answering"));
                    }
                    if let Some(left) = command.timeout.checked_sub(command.waits.now() - started) {
                        deadline = Instant::now() + left.max(RECHECK_TIME);
                        continue;
                    }
                    Exit::TimedOut
                }
                chunk = chunks.recv() => {
                    let was_started = frame.started;
                    if let Some(status) = frame.take(&chunk.ok_or_else(|| lost("ended"))?, sink) {
                        // The call is complete even if this fails, which the next call finds out.
                        let _ = self.send(b"next\0").await;
                        return Ok(killed.unwrap_or(Exit::Code(status)));
                    }
                    if frame.started && !was_started {
                        started = command.waits.now();
                        deadline = Instant::now() + command.timeout;
                    }
                    continue;
                }
            };
            self.send(b"kill\0").await?;
            killed = Some(why);
            deadline = Instant::now() + KILL_TIME;
        }
    }

    async fn send(&mut self, bytes: &[u8]) -> Result<(), SandboxError> {
        timeout(ANSWER_TIME, send(&mut self.input, bytes))
            .await
            .map_err(|_| lost("stopped answering"))?
            .map_err(|_| lost("ended"))
    }
}

fn lost(how: &str) -> SandboxError {
    SandboxError::Lost(format!(
        "The sandbox {how}. It restarts for the next call, with the files of the workspace kept."
    ))
}

/// Picks one call's output out of the stream.
struct Frame {
    marker: String,
    started: bool,
    /// Bytes that may turn out to be the start of a marker.
    held: Vec<u8>,
}

impl Frame {
    /// Returns the exit status once it has arrived.
    fn take(&mut self, chunk: &[u8], sink: &mut dyn FnMut(&[u8])) -> Option<i32> {
        self.held.extend_from_slice(chunk);
        loop {
            let marker = self.marker.as_bytes();
            let found = memmem::find(&self.held, marker);
            let overlap = (1..marker.len())
                .rfind(|&length| self.held.ends_with(marker.split_at(length).0))
                .unwrap_or(0);
            let output_end = found.unwrap_or(self.held.len() - overlap);
            let rest = self.held.split_off(output_end);
            let output = std::mem::replace(&mut self.held, rest);
            if self.started && !output.is_empty() {
                sink(&output);
            }
            found?;
            let (&sign, after) = self.held.get(marker.len()..)?.split_first()?;
            if sign == b'<' {
                let status = String::from_utf8_lossy(after.get(..STATUS_DIGITS)?);
                return Some(status.parse().unwrap_or(-1));
            }
            self.started = true;
            self.held.drain(..=marker.len());
        }
    }
}
