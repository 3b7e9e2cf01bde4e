//! The processes that a run's commands started. This goes past the worker, which may be busy.

use crate::remote::{RemoteShell, read_all};
use paddock_core::{
    prelude::*,
    text::{first_line, visible},
};

/// One line for each process of the run `$1`: id, parent and command line. The executor and the
/// shell that waits for the next command are left out.
const LIST: &str = r#"
for folder in /proc/[0-9]*; do
  mapfile -d '' -t variables <"$folder/environ" &&
    [[ " ${variables[*]} " == *" PADDOCK_COMMAND=$1 "* ]] || continue
  mapfile -d '' -t words <"$folder/cmdline" && read -r fields <"$folder/stat" || continue
  [[ ${words[1]} == */command || ${words[1]} == */worker-shell ]] &&
    read -r idle <"${words[1]%/*}/idle" && [[ " $idle " == *" ${folder##*/} "* ]] && continue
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
    let pipes = shell.bash(LIST, &["list", run], &[]).await?;
    let output = read_all(pipes.output, MOST_BYTES).await?;
    let mut processes: Vec<_> = String::from_utf8_lossy(&output)
        .lines()
        .filter_map(read_process)
        .collect();
    processes.sort_by_key(|process| process.pid);
    Ok(processes)
}

fn read_process(line: &str) -> Option<Process> {
    let mut fields = line.splitn(3, ' ');
    Some(Process {
        pid: fields.next()?.parse().ok()?,
        parent: fields.next()?.parse().ok()?,
        command: visible(&first_line(fields.next()?, 250)),
    })
}

/// Ends a process with its descendants.
pub async fn kill(shell: &dyn RemoteShell, run: &str, pid: u32) -> Result<()> {
    let mut others = list(shell, run).await?;
    let mut doomed: Vec<Process> = others
        .extract_if(.., |process| process.pid == pid)
        .collect();
    if doomed.is_empty() {
        let why = "That process has already ended.";
        return Err(Problem::new(Code::NotFound, why));
    }
    while let Some(child) = others
        .iter()
        .position(|process| doomed.iter().any(|parent| parent.pid == process.parent))
    {
        doomed.push(others.swap_remove(child));
    }
    let mut script = "kill -KILL".to_owned();
    for process in doomed {
        script += &format!(" {}", process.pid);
    }
    let pipes = shell.bash(&script, &[], &[]).await?;
    read_all(pipes.output, MOST_BYTES).await.map(drop)
}
