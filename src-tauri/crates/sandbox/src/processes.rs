//! The processes that a run's commands started. This goes past the worker, which may be busy.

use crate::remote::{RemoteShell, output_of};
use paddock_core::prelude::*;
use paddock_core::text::{first_line, visible};

/// One line for each process of the run `$1`: id, parent and command line. The shell that waits for the next command is left out.
const LIST: &str = r#"
for folder in /proc/[0-9]*; do
  mapfile -d '' -t variables <"$folder/environ" && [[ " ${variables[*]} " == *" PADDOCK_COMMAND=$1 "* ]] || continue
  mapfile -d '' -t words <"$folder/cmdline" && read -r fields <"$folder/stat" || continue
  [[ ${words[1]} == */command ]] && read -r waiting <"${words[1]%/*}/waiting" && [[ $folder == "/proc/$waiting" ]] && continue
  read -r _ parent _ <<<"${fields##*) }"
  line=${words[*]}
  printf '%s %s %.300s\n' "${folder##*/}" "$parent" "${line//$'\n'/ }"
done 2>/dev/null"#;
const MOST_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub command: String,
}

pub async fn list(shell: &dyn RemoteShell, run: &str) -> Result<Vec<Process>> {
    let read = |line: &str| {
        let (pid, (parent, command)) = line
            .split_once(' ')
            .and_then(|(pid, rest)| Some((pid, rest.split_once(' ')?)))?;
        Some(Process {
            pid: pid.parse().ok()?,
            parent: parent.parse().ok()?,
            command: visible(&first_line(command, 250)),
        })
    };
    let output = output_of(shell.bash(LIST, &["list", run], &[]).await?, MOST_BYTES).await?;
    let mut processes: Vec<_> = String::from_utf8_lossy(&output)
        .lines()
        .filter_map(read)
        .collect();
    processes.sort_by_key(|process| process.pid);
    Ok(processes)
}

/// Ends a process with its descendants.
pub async fn kill(shell: &dyn RemoteShell, run: &str, pid: u32) -> Result<()> {
    let (mut doomed, mut others): (Vec<_>, Vec<_>) = list(shell, run)
        .await?
        .into_iter()
        .partition(|process| process.pid == pid);
    while let Some(child) = others
        .iter()
        .position(|process| doomed.iter().any(|parent| parent.pid == process.parent))
    {
        doomed.push(others.swap_remove(child));
    }
    if doomed.is_empty() {
        return Err(Problem::new(
            Code::NotFound,
            "That process has already ended.",
        ));
    }
    let pids: Vec<_> = doomed
        .iter()
        .map(|process| process.pid.to_string())
        .collect();
    output_of(
        shell
            .bash(&format!("kill -KILL {}", pids.join(" ")), &[], &[])
            .await?,
        MOST_BYTES,
    )
    .await
    .map(drop)
}
