//! What a container takes of the processor and the memory.

use super::DockerEngine;
use bollard::models::ContainerCpuStats;
use bollard::query_parameters::StatsOptions;
use futures::StreamExt;
use paddock_core::prelude::*;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[ts(rename = "ContainerUsage")]
pub struct Usage {
    /// 100 is one core.
    pub cpu_percent: u64,
    pub memory_bytes: u64,
    pub memory_limit_bytes: u64,
}

impl DockerEngine {
    /// Takes about a second, over which the engine measures.
    pub async fn usage(&self, container: &str) -> Result<Usage> {
        let mut samples = self.client.stats(
            container,
            Some(StatsOptions {
                stream: false,
                ..Default::default()
            }),
        );
        let stats = samples
            .next()
            .await
            .transpose()
            .explain(Code::Docker, "Cannot measure the container")?
            .unwrap_or_default();
        let times = |cpu: &Option<ContainerCpuStats>| {
            Some((
                cpu.as_ref()?.cpu_usage.as_ref()?.total_usage?,
                cpu.as_ref()?.system_cpu_usage?,
            ))
        };
        let cores = u64::from(
            stats
                .cpu_stats
                .as_ref()
                .and_then(|cpu| cpu.online_cpus)
                .unwrap_or(1),
        );
        let cpu_percent = times(&stats.cpu_stats)
            .zip(times(&stats.precpu_stats))
            .and_then(|(now, before)| {
                (now.0.saturating_sub(before.0) * cores * 100)
                    .checked_div(now.1.saturating_sub(before.1))
            });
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
