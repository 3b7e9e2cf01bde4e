//! What Podman before 4.6, as in Debian 12, leaves out when it describes itself as Docker.

use bollard::models::SystemInfo;
use paddock_core::prelude::*;

pub(super) async fn completed(mut info: SystemInfo, address: &str) -> SystemInfo {
    // Docker has had no such version.
    let is_old_podman = info
        .server_version
        .as_ref()
        .is_some_and(|version| version.starts_with(['3', '4']) && version.get(1..2) == Some("."));
    if !is_old_podman || is_rootless(address).await != Some(true) {
        return info;
    }
    info.security_options
        .get_or_insert_default()
        .push("name=rootless".into());
    // It reports what the kernel can do, and under the first cgroups only root may.
    if json!(info.cgroup_version) != "2" {
        info.memory_limit = Some(false);
        info.cpu_cfs_quota = Some(false);
        info.pids_limit = Some(false);
    }
    info
}

/// It says so in a field of its own, which the client drops.
async fn is_rootless(address: &str) -> Option<bool> {
    let socket = address.strip_prefix("unix://")?;
    let client = reqwest::Client::builder()
        .unix_socket(socket)
        .build()
        .ok()?;
    let info: Value = client
        .get("http://podman/info")
        .send()
        .await
        .ok()?
        .json()
        .await
        .ok()?;
    info.get("Rootless")?.as_bool()
}
