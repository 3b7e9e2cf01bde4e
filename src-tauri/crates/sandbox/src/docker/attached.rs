//! A container that is already running, and what it does and does not protect.

use super::DockerEngine;
use super::container::agent_user;
use crate::platform::Owner;
use crate::provider::{SandboxProvider, SandboxSession, SandboxSpec};
use crate::remote::{Remote, RemoteShell};
use crate::worker::Pipes;
use bollard::errors::Error;
use bollard::models::ContainerInspectResponse;
use paddock_core::prelude::*;
use paddock_core::sandbox::Protection;

pub struct RunningContainer {
    engine: DockerEngine,
    name: String,
    /// `None` is the container's own user.
    user: Option<Owner>,
    found: ContainerInspectResponse,
}

impl DockerEngine {
    pub async fn attach(&self, name: &str) -> Result<RunningContainer> {
        let unusable = |why: &str| {
            Problem::new(Code::Sandbox, format!("The container \"{name}\" {why}."))
                .remedy("`docker ps` lists those that are running.")
        };
        // The client puts the name into a URL as it is.
        if !name.starts_with(char::is_alphanumeric)
            || !name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        {
            return Err(unusable("has no valid name"));
        }
        let found = match self.client.inspect_container(name, None).await {
            Err(Error::DockerResponseServerError {
                status_code: 404, ..
            }) => return Err(unusable("does not exist")),
            found => found.explain(Code::Docker, format!("Cannot inspect the container {name}"))?,
        };
        if found
            .state
            .as_ref()
            .is_none_or(|state| state.running != Some(true) || state.paused == Some(true))
        {
            return Err(unusable("is not running"));
        }
        Ok(RunningContainer {
            engine: self.clone(),
            name: name.into(),
            user: None,
            found,
        })
    }

    /// A managed container, entered as its agent.
    pub async fn enter(&self, id: &str) -> Result<RunningContainer> {
        let info = self
            .client
            .info()
            .await
            .explain(Code::Docker, "Cannot ask the Docker engine")?;
        Ok(RunningContainer {
            user: Some(agent_user(&info)),
            ..self.attach(id).await?
        })
    }
}

impl RunningContainer {
    fn is_offline(&self) -> bool {
        self.found
            .host_config
            .as_ref()
            .is_some_and(|host| host.network_mode.as_deref() == Some("none"))
    }
}

#[async_trait]
impl SandboxProvider for RunningContainer {
    /// Measured against a managed container.
    fn protections(&self) -> Vec<Protection> {
        let host = self.found.host_config.clone().unwrap_or_default();
        let user = self
            .found
            .config
            .as_ref()
            .and_then(|config| config.user.as_deref())
            .unwrap_or_default();
        let privileged = host.privileged == Some(true);
        let no_capabilities = !privileged
            && host.cap_add.iter().flatten().next().is_none()
            && host
                .cap_drop
                .iter()
                .flatten()
                .any(|dropped| dropped.eq_ignore_ascii_case("all"));
        let no_new_privileges =
            host.security_opt.iter().flatten().any(|option| {
                option.starts_with("no-new-privileges") && !option.ends_with("false")
            });
        let shares = [&host.pid_mode, &host.ipc_mode, &host.network_mode]
            .iter()
            .any(|mode| mode.as_deref() == Some("host"));
        let mounts: Vec<_> = self
            .found
            .mounts
            .iter()
            .flatten()
            .filter_map(|mount| mount.source.as_deref())
            .filter(|source| !source.is_empty())
            .collect();
        let listed = mounts.join(", ");
        let mounted = if mounts.iter().any(|source| source.ends_with(".sock")) {
            format!(
                "A socket is mounted, which may give control of this computer. Mounted: {listed}."
            )
        } else {
            format!("Commands reach what is mounted: {listed}.")
        };
        let limited = |limit: Option<i64>| limit.is_some_and(|limit| limit > 0);
        [
            (
                self.is_offline(),
                "It has no network, so policy judges each host.",
                "It has a network of its own, which policy does not control.",
            ),
            (
                !privileged && !shares,
                "It is kept apart from this computer's processes and devices.",
                "It is privileged or shares this computer's namespaces.",
            ),
            (
                mounts.is_empty(),
                "Nothing from this computer is mounted.",
                &mounted,
            ),
            (
                !matches!(user.split(':').next(), Some("" | "0" | "root")),
                "Commands do not run as root.",
                "Commands run as root.",
            ),
            (
                no_capabilities && no_new_privileges,
                "It has no capabilities, and can gain none.",
                "It keeps capabilities, or can gain privileges.",
            ),
            (
                host.readonly_rootfs == Some(true),
                "Its own files are read-only.",
                "Commands can change its own files, and that cannot be undone.",
            ),
            (
                limited(host.memory) && limited(host.pids_limit),
                "Memory and processes are limited.",
                "Memory or processes are not limited.",
            ),
        ]
        .map(|(holds, yes, no)| Protection {
            holds,
            text: if holds { yes } else { no }.into(),
        })
        .into()
    }

    fn open(self: Arc<Self>, spec: SandboxSpec) -> Arc<dyn SandboxSession> {
        let name = format!("container {}", self.name);
        let relayed = self.is_offline();
        Arc::new(Remote::new(self, name, spec, relayed))
    }

    async fn way_in(self: Arc<Self>, _: &str, _: &str) -> Result<Option<Arc<dyn RemoteShell>>> {
        Ok(Some(self))
    }
}

#[async_trait]
impl RemoteShell for RunningContainer {
    async fn usage(&self) -> Result<Option<super::Usage>> {
        self.engine.usage(&self.name).await.map(Some)
    }

    async fn bash(
        &self,
        script: &str,
        arguments: &[&str],
        environment: &[String],
    ) -> Result<Pipes> {
        self.engine
            .exec(
                &self.name,
                self.user,
                environment.into(),
                &[&["bash", "-c", script], arguments].concat(),
            )
            .await
    }
}
