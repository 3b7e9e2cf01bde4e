//! A container that is already running, and what it does and does not protect.

use super::{DockerEngine, Usage, container::agent_user, is_made_of, is_not_found};
use crate::{
    host::Pipes,
    kind::{Field, Kind, Provider},
    platform::Owner,
    provider::{SandboxProvider, SandboxSession, SandboxSpec},
    remote::{Remote, RemoteShell},
};
use bollard::models::ContainerInspectResponse;
use paddock_core::{prelude::*, sandbox::Protection};

pub const ATTACHED: Kind = Kind {
    name: "attach",
    noun: "attached container",
    description: "One of yours that is already running.",
    reach: "Anything on its own network, if it has one; otherwise hosts that policy or you allow",
    fields: &[Field {
        name: "container",
        label: "Container name",
        hint: "Check it to see which protections it has and lacks.",
        required: true,
        ticked: None,
    }],
    works_in_place: true,
    contained: |_| false,
    needs_docker: true,
    connect: |place, access| {
        Box::pin(async {
            let engine = DockerEngine::find(access.docker_host.as_deref()).await?;
            Ok(Arc::new(engine.attach(place.field("container")).await?) as Provider)
        })
    },
};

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
        if !name.starts_with(char::is_alphanumeric) || !is_made_of(name, "._-") {
            return Err(unusable("has no valid name"));
        }
        let found = match self.client.inspect_container(name, None).await {
            Err(error) if is_not_found(&error) => return Err(unusable("does not exist")),
            found => found.explain(Code::Docker, format!("Cannot inspect the container {name}"))?,
        };
        let state = found.state.as_ref();
        if state.is_none_or(|state| state.running != Some(true) || state.paused == Some(true)) {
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
        Ok(RunningContainer {
            user: Some(agent_user(&self.info)),
            ..self.attach(id).await?
        })
    }
}

impl RunningContainer {
    fn is_offline(&self) -> bool {
        let host = self.found.host_config.as_ref();
        host.is_some_and(|host| host.network_mode.as_deref() == Some("none"))
    }

    fn mount_protection(&self) -> Protection {
        let mounts = self.found.mounts.iter().flatten();
        let sources: Vec<_> = mounts
            .filter_map(|mount| mount.source.as_deref())
            .filter(|source| !source.is_empty())
            .collect();
        let listed = sources.join(", ");
        if sources.is_empty() {
            Protection::holds("Nothing from this computer is mounted.")
        } else if sources.iter().any(|source| source.ends_with(".sock")) {
            Protection::lacks(&format!(
                "A socket is mounted, which may give control of this computer. Mounted: {listed}."
            ))
        } else {
            Protection::lacks(&format!("Commands reach what is mounted: {listed}."))
        }
    }
}

fn either(holds: bool, if_so: &str, if_not: &str) -> Protection {
    let text = if holds { if_so } else { if_not }.into();
    Protection { holds, text }
}

#[async_trait]
impl SandboxProvider for RunningContainer {
    /// Measured against a managed container.
    fn protections(&self) -> Vec<Protection> {
        let host = self.found.host_config.clone().unwrap_or_default();
        let user = self.found.config.clone().and_then(|config| config.user);
        let user = user.unwrap_or_default();
        let privileged = host.privileged == Some(true);
        let dropped = host.cap_drop.unwrap_or_default();
        let no_capabilities = !privileged
            && host.cap_add.unwrap_or_default().is_empty()
            && dropped.iter().any(|name| name.eq_ignore_ascii_case("all"));
        let options = host.security_opt.unwrap_or_default();
        let no_new_privileges = options
            .iter()
            .any(|option| option.starts_with("no-new-privileges") && !option.ends_with("false"));
        let modes = [host.pid_mode, host.ipc_mode, host.network_mode];
        let shares = modes.contains(&Some("host".into()));
        let limited = |limit: Option<i64>| limit.is_some_and(|limit| limit > 0);
        vec![
            either(
                self.is_offline(),
                "It has no network, so policy judges each host.",
                "It has a network of its own, which policy does not control.",
            ),
            either(
                !privileged && !shares,
                "It is kept apart from this computer's processes and devices.",
                "It is privileged or shares this computer's namespaces.",
            ),
            self.mount_protection(),
            either(
                !matches!(user.split(':').next(), Some("" | "0" | "root")),
                "Commands do not run as root.",
                "Commands run as root.",
            ),
            either(
                no_capabilities && no_new_privileges,
                "It has no capabilities, and can gain none.",
                "It keeps capabilities, or can gain privileges.",
            ),
            either(
                host.readonly_rootfs == Some(true),
                "Its own files are read-only.",
                "Commands can change its own files, and that cannot be undone.",
            ),
            either(
                limited(host.memory) && limited(host.pids_limit),
                "Memory and processes are limited.",
                "Memory or processes are not limited.",
            ),
        ]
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
    async fn usage(&self) -> Result<Option<Usage>> {
        self.engine.usage(&self.name).await.map(Some)
    }

    async fn bash(
        &self,
        script: &str,
        arguments: &[&str],
        environment: &[String],
    ) -> Result<Pipes> {
        self.engine
            .bash(&self.name, self.user, environment, script, arguments)
            .await
    }
}
