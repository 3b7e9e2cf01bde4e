//! What a container is doing, and ending one of its processes. This goes past the worker, which may be busy.

use super::DockerEngine;
use bollard::models::ContainerCpuStats;
use bollard::query_parameters::StatsOptions;
use futures::StreamExt;
use paddock_core::problem::Explain;
use paddock_core::text::{first_line, visible};
use paddock_core::{Code, Problem, Result};
use serde::Serialize;
use std::time::Duration;
use ts_rs::TS;

const ANSWER_TIME: Duration = Duration::from_secs(5);
const MOST_CHUNKS: usize = 2_000;

/// One line for each process that a command started: id, parent and command line.
const LIST_PROCESSES: &str = r#"
for folder in /proc/[0-9]*; do
  mapfile -d '' -t variables <"$folder/environ" && [[ " ${variables[*]} " == *" PADDOCK_COMMAND=1 "* ]] || continue
  mapfile -d '' -t words <"$folder/cmdline" && read -r fields <"$folder/stat" || continue
  set -- ${fields##*) }
  line=${words[*]}
  printf '%s %s %.300s\n' "${folder##*/}" "$2" "${line//$'\n'/ }"
done 2>/dev/null"#;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ContainerActivity {
    /// 100 is one core.
    pub cpu_percent: u64,
    pub memory_bytes: u64,
    pub memory_limit_bytes: u64,
    pub processes: Vec<Process>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    pub command: String,
}

impl DockerEngine {
    /// Takes about a second, over which the engine measures.
    pub async fn activity(&self, container: &str) -> Result<ContainerActivity> {
        let mut samples = self.client.stats(container, Some(StatsOptions { stream: false, ..Default::default() }));
        let stats =
            samples.next().await.transpose().explain(Code::Docker, "Cannot measure the container")?.unwrap_or_default();
        let times = |cpu: &Option<ContainerCpuStats>| {
            Some((cpu.as_ref()?.cpu_usage.as_ref()?.total_usage?, cpu.as_ref()?.system_cpu_usage?))
        };
        let cores = u64::from(stats.cpu_stats.as_ref().and_then(|cpu| cpu.online_cpus).unwrap_or(1));
        let cpu_percent = times(&stats.cpu_stats).zip(times(&stats.precpu_stats)).and_then(|(now, before)| {
            (now.0.saturating_sub(before.0) * cores * 100).checked_div(now.1.saturating_sub(before.1))
        });
        let memory = stats.memory_stats.unwrap_or_default();
        // The file cache that the kernel can drop is not counted, as in `docker stats`.
        let cache = memory.stats.and_then(|counts| counts.get("inactive_file").copied()).unwrap_or(0);
        Ok(ContainerActivity {
            cpu_percent: cpu_percent.unwrap_or(0),
            memory_bytes: memory.usage.unwrap_or(0).saturating_sub(cache),
            memory_limit_bytes: memory.limit.unwrap_or(0),
            processes: self.processes(container).await?,
        })
    }

    async fn processes(&self, container: &str) -> Result<Vec<Process>> {
        let read = |line: &str| {
            let (pid, (parent, command)) =
                line.split_once(' ').and_then(|(pid, rest)| Some((pid, rest.split_once(' ')?)))?;
            Some(Process {
                pid: pid.parse().ok()?,
                parent: parent.parse().ok()?,
                command: visible(&first_line(command, 250)),
            })
        };
        let mut processes: Vec<_> = self.output_of(container, LIST_PROCESSES).await?.lines().filter_map(read).collect();
        processes.sort_by_key(|process| process.pid);
        Ok(processes)
    }

    /// Ends a process that a command started, with its descendants.
    pub async fn kill_process(&self, container: &str, pid: u32) -> Result<()> {
        let (mut doomed, mut others): (Vec<_>, Vec<_>) =
            self.processes(container).await?.into_iter().partition(|process| process.pid == pid);
        while let Some(child) =
            others.iter().position(|process| doomed.iter().any(|parent| parent.pid == process.parent))
        {
            doomed.push(others.swap_remove(child));
        }
        if doomed.is_empty() {
            return Err(Problem::new(Code::NotFound, "That process has already ended."));
        }
        let pids: Vec<_> = doomed.iter().map(|process| process.pid.to_string()).collect();
        self.output_of(container, &format!("kill -KILL {}", pids.join(" "))).await.map(drop)
    }

    async fn output_of(&self, container: &str, script: &str) -> Result<String> {
        let info = self.client.info().await.explain(Code::Docker, "Cannot ask the Docker engine")?;
        let pipes =
            self.exec(container, super::container::agent_user(&info), Vec::new(), &["bash", "-c", script]).await?;
        let output = tokio::time::timeout(ANSWER_TIME, pipes.output.take(MOST_CHUNKS).concat()).await;
        Ok(String::from_utf8_lossy(&output.explain(Code::Docker, "The container does not answer")?).into())
    }
}
