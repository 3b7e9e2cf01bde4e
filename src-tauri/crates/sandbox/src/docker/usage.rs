//! What a container takes of the processor and the memory.

use super::{DockerEngine, Usage};
use bollard::{models::ContainerCpuStats, query_parameters::StatsOptions};
use futures::StreamExt;
use paddock_core::prelude::*;

impl DockerEngine {
    /// Takes about a second, over which the engine measures.
    pub async fn usage(&self, container: &str) -> Result<Usage> {
        let options = StatsOptions {
            stream: false,
            ..Default::default()
        };
        let sample = self.client.stats(container, Some(options)).next().await;
        let stats = sample
            .transpose()
            .explain(Code::Docker, "Cannot measure the container")?
            .unwrap_or_default();
        let cpu_percent = cpu_percent(
            stats.precpu_stats.unwrap_or_default(),
            stats.cpu_stats.unwrap_or_default(),
        );
        let memory = stats.memory_stats.unwrap_or_default();
        // The file cache that the kernel can drop is not counted, as in `docker stats`.
        let cache = memory
            .stats
            .and_then(|counts| counts.get("inactive_file").copied())
            .unwrap_or(0);
        Ok(Usage {
            cpu_percent: cpu_percent.unwrap_or(0),
            memory_bytes: memory.usage.unwrap_or(0).saturating_sub(cache),
            memory_limit_bytes: memory.limit.unwrap_or(0),
        })
    }
}

fn cpu_percent(before: ContainerCpuStats, now: ContainerCpuStats) -> Option<u64> {
    let total = |cpu: &ContainerCpuStats| cpu.cpu_usage.as_ref()?.total_usage;
    let used = total(&now)?.saturating_sub(total(&before)?);
    let elapsed = now
        .system_cpu_usage?
        .saturating_sub(before.system_cpu_usage?);
    let cores = u64::from(now.online_cpus.unwrap_or(1));
    (used * cores * 100).checked_div(elapsed)
}
