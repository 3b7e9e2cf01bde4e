//! The hardened container that a run works in.

use super::{DockerEngine, INSTALLATION_LABEL, RUN_LABEL};
use crate::{
    host::{Host, Pipes},
    network::own_authorities,
    platform::{self, Owner},
    provider::{SandboxProvider, SandboxSpec},
    worker::{NEEDS, worker_environment},
};
use bollard::{
    container::AttachContainerResults,
    exec::{CreateExecOptions, StartExecOptions, StartExecResults},
    models::{ContainerCreateBody, HealthConfig, HostConfig, Mount, MountType, SystemInfo},
    query_parameters::{AttachContainerOptions, CreateContainerOptions},
};
use futures::StreamExt;
use paddock_core::{prelude::*, sandbox::WORKSPACE};
use std::path::Path;
use tokio::sync::Mutex;

pub(crate) const HOME: &str = "/home/agent";
/// The worker's own, so that filling or emptying `/tmp` does it no harm.
const STATE: &str = "/run/paddock";
pub const RELAY_PORT: u16 = 3128;
/// Runs the main process, so that the agent cannot signal it.
const NOBODY: &str = "65534:65534";

pub struct ManagedContainer {
    pub(super) engine: DockerEngine,
    pub(super) spec: SandboxSpec,
    /// Starts as the spec's, and changes when system packages are added.
    pub(super) image: Mutex<String>,
    current: Mutex<Option<Running>>,
}

struct Running {
    name: String,
    user: Owner,
    /// The main process reads from this and ends when it closes, so no container outlives Paddock.
    lifeline: Option<AttachContainerResults>,
}

impl ManagedContainer {
    pub fn new(engine: DockerEngine, spec: SandboxSpec) -> Self {
        Self {
            engine,
            image: Mutex::new(spec.image.clone()),
            spec,
            current: Mutex::new(None),
        }
    }

    pub async fn name(&self) -> Option<String> {
        let current = self.current.lock().await;
        Some(current.as_ref()?.name.clone())
    }

    pub fn new_name(&self) -> String {
        format!("paddock-{}-{}", self.spec.run, paddock_core::new_id())
    }

    pub async fn remove(&self) {
        if let Some(started) = self.current.lock().await.take() {
            self.engine.remove(&started.name).await;
        }
    }

    fn write_accounts(&self, Owner { uid, gid }: Owner) -> std::io::Result<()> {
        let nobody = "nobody:x:65534:65534::/nonexistent:/usr/sbin/nologin";
        let users = format!(
            "agent:x:{uid}:{gid}::{HOME}:/bin/bash\nroot:x:0:0::/root:/bin/bash\n{nobody}\n"
        );
        let groups = format!("agent:x:{gid}:\nroot:x:0:\nnogroup:x:65534:\n");
        std::fs::create_dir_all(&self.spec.home)?;
        platform::give_to_agent(&self.spec.home)?;
        for (name, text) in [("passwd", users), ("group", groups)] {
            let mut file = std::fs::File::create(self.spec.scratch.join(name))?;
            std::io::Write::write_all(&mut file, text.as_bytes())?;
            platform::set_mode(&file, 0o644)?;
        }
        Ok(())
    }

    pub(super) fn definition(&self, image: &str) -> ContainerCreateBody {
        let info = &self.engine.info;
        let engine_cpus = info.ncpu.unwrap_or(1) as f64;
        let spec = &self.spec;
        let mount = |source: &Path, target: &str, read_only| Mount {
            typ: Some(MountType::BIND),
            source: Some(source.display().to_string()),
            target: Some(target.into()),
            read_only: Some(read_only),
            ..Default::default()
        };
        let memory = i64::from(spec.limits.memory_mb) << 20;
        let mut security = vec!["no-new-privileges".to_owned()];
        // SELinux would otherwise keep the container from its own mounts.
        if has_feature(info, "name=selinux") {
            security.push("label=disable".into());
        }
        let temporary = [
            ("/tmp".into(), "rw,exec,nosuid,mode=1777,size=1g".into()),
            (STATE.into(), "rw,exec,nosuid,mode=1777,size=48m".into()),
        ];
        let mut mounts = vec![
            mount(&spec.copy, WORKSPACE, false),
            mount(&spec.home, HOME, false),
            mount(&spec.scratch.join("passwd"), "/etc/passwd", true),
            mount(&spec.scratch.join("group"), "/etc/group", true),
        ];
        mounts.extend(
            spec.mounts
                .iter()
                .map(|(source, target)| mount(source, target, true)),
        );
        let host_config = HostConfig {
            network_mode: Some("none".into()),
            cap_drop: Some(vec!["ALL".into()]),
            security_opt: Some(security),
            readonly_rootfs: Some(true),
            memory: Some(memory),
            memory_swap: Some(memory),
            // Browsers and data loaders need more than the usual 64 MB. It counts as memory.
            shm_size: Some(memory / 2),
            // An engine that lacks this controller refuses the container, and ignores the others.
            nano_cpus: (info.cpu_cfs_quota != Some(false))
                .then(|| (spec.limits.cpus.min(engine_cpus) * 1e9) as i64),
            pids_limit: Some(spec.limits.processes.into()),
            init: Some(true),
            auto_remove: Some(true),
            tmpfs: Some(temporary.into()),
            mounts: Some(mounts),
            ..Default::default()
        };
        let labels = [
            (INSTALLATION_LABEL.to_owned(), spec.installation.clone()),
            (RUN_LABEL.to_owned(), spec.run.clone()),
        ];
        ContainerCreateBody {
            image: Some(image.into()),
            entrypoint: Some(vec!["cat".into()]),
            cmd: Some(Vec::new()),
            user: Some(NOBODY.into()),
            working_dir: Some("/".into()),
            hostname: Some("sandbox".into()),
            open_stdin: Some(true),
            stdin_once: Some(true),
            attach_stdin: Some(true),
            healthcheck: Some(HealthConfig {
                test: Some(vec!["NONE".into()]),
                ..Default::default()
            }),
            labels: Some(labels.into()),
            host_config: Some(host_config),
            ..Default::default()
        }
    }
}

#[async_trait]
impl Host for ManagedContainer {
    async fn launch(&self, bootstrap: &str) -> Result<Pipes> {
        self.remove().await;
        let image = self.image.lock().await.clone();
        let failed = format!("Cannot start a container from {image}");
        let user = agent_user(&self.engine.info);
        self.write_accounts(user)
            .explain(Code::Storage, "Cannot prepare the sandbox's home")?;

        let name = self.new_name();
        let mut current = self.current.lock().await;
        // Noted first, so that `stop` finds the container even if this is dropped half-way.
        let started = current.insert(Running {
            name: name.clone(),
            user,
            lifeline: None,
        });
        let definition = self.definition(&image);
        let lifeline = self.engine.start(&name, definition).await;
        started.lifeline = Some(
            lifeline
                .explain(Code::Docker, &failed)
                .map_err(with_sharing_advice)?,
        );

        drop(current);
        self.spawn(bootstrap)
            .await
            .map_err(|problem| problem.remedy(NEEDS))
    }

    async fn spawn(&self, script: &str) -> Result<Pipes> {
        let current = self.current.lock().await;
        let Some(Running { name, user, .. }) = current.as_ref() else {
            return Err(Problem::new(Code::Docker, "The container is not running."));
        };
        let environment = environment(&self.spec);
        self.engine
            .bash(name, Some(*user), &environment, script, &[STATE, WORKSPACE])
            .await
    }

    fn relay_port(&self) -> Option<u16> {
        Some(RELAY_PORT)
    }

    fn certificates(&self) -> String {
        own_authorities().to_owned() + &self.spec.authority
    }
}

/// An engine in a virtual machine sees only the folders that are shared with it.
fn with_sharing_advice(problem: Problem) -> Problem {
    let said = problem.message.to_lowercase();
    if !said.contains("mounts denied") && !said.contains("source path does not exist") {
        return problem;
    }
    problem.remedy(
        "The engine must see Paddock's data folder. \
         In Docker Desktop, add it under Settings, Resources, File sharing.",
    )
}

fn has_feature(info: &SystemInfo, feature: &str) -> bool {
    info.security_options
        .iter()
        .flatten()
        .any(|found| found.contains(feature))
}

/// A rootless engine maps the container's root, and only that, to the host user. So does Docker
/// Desktop on Linux, though not under WSL.
pub(super) fn agent_user(info: &SystemInfo) -> Owner {
    let is_desktop = info.operating_system.as_deref() == Some("Docker Desktop");
    let is_wsl = info
        .kernel_version
        .as_ref()
        .is_some_and(|kernel| kernel.contains("microsoft"));
    if has_feature(info, "name=rootless") || (cfg!(target_os = "linux") && is_desktop && !is_wsl) {
        Owner { uid: 0, gid: 0 }
    } else {
        platform::agent_user()
    }
}

/// For a system of Paddock's own, in which little but the home can be written to.
pub(crate) fn home_environment() -> Vec<String> {
    vec![
        format!("HOME={HOME}"),
        format!("PADDOCK_VENV={HOME}/.venv"),
        // The image's own places for cargo and Go are read-only.
        format!("CARGO_HOME={HOME}/.cargo"),
        format!("GOPATH={HOME}/go"),
        "USER=agent".into(),
    ]
}

pub(super) fn environment(spec: &SandboxSpec) -> Vec<String> {
    let mut variables = vec![
        "PADDOCK_OUTPUTS=/tmp/paddock".into(),
        // Where output is kept, and where packages are installed.
        format!("PADDOCK_READABLE=/tmp:{HOME}:/usr:/opt"),
    ];
    variables.extend(worker_environment(&spec.run, Some(RELAY_PORT)));
    // Of two with one name, the later holds.
    [
        spec.registries.clone(),
        spec.environment.clone(),
        home_environment(),
        variables,
    ]
    .concat()
}

impl DockerEngine {
    /// Says which limits the engine cannot set, as a rootless one often cannot.
    pub fn missing_limits(&self) -> Option<String> {
        let info = &self.info;
        let limits = [
            ("memory", info.memory_limit),
            ("processors", info.cpu_cfs_quota),
            ("processes", info.pids_limit),
        ];
        let missing = limits
            .into_iter()
            .filter(|(_, is_there)| *is_there == Some(false));
        let missing: Vec<_> = missing.map(|(name, _)| name).collect();
        (!missing.is_empty()).then(|| format!(
            "This engine cannot limit a sandbox's {}. Delegate the cgroup controllers to its user.",
            missing.join(" or ")
        ))
    }

    /// Returns the main process's input.
    pub(super) async fn start(
        &self,
        name: &str,
        definition: ContainerCreateBody,
    ) -> Result<AttachContainerResults, bollard::errors::Error> {
        let options = CreateContainerOptions {
            name: Some(name.into()),
            ..Default::default()
        };
        self.client
            .create_container(Some(options), definition)
            .await?;
        let attach = AttachContainerOptions {
            stream: true,
            stdin: true,
            stdout: true,
            ..Default::default()
        };
        let lifeline = self.client.attach_container(name, Some(attach)).await?;
        self.client.start_container(name, None).await?;
        Ok(lifeline)
    }

    /// Without a `user`, the program runs as the container's own.
    pub(super) async fn bash(
        &self,
        container: &str,
        user: Option<Owner>,
        environment: &[String],
        script: &str,
        arguments: &[&str],
    ) -> Result<Pipes> {
        let command = [&["bash", "-c", script], arguments].concat();
        let options = CreateExecOptions {
            attach_stdin: Some(true),
            attach_stdout: Some(true),
            attach_stderr: Some(true),
            cmd: Some(command.iter().map(|&word| word.to_owned()).collect()),
            env: Some(environment.into()),
            user: user.map(|user| format!("{}:{}", user.uid, user.gid)),
            ..Default::default()
        };
        Ok(self.exec(container, options).await?.1)
    }

    /// Returns the program's id too.
    pub(super) async fn exec(
        &self,
        container: &str,
        options: CreateExecOptions<String>,
    ) -> Result<(String, Pipes)> {
        let start = StartExecOptions {
            tty: options.tty == Some(true),
            ..Default::default()
        };
        let failed = "Cannot run a program in the container";
        let exec = self.client.create_exec(container, options).await;
        let exec = exec.explain(Code::Docker, failed)?;
        let started = self.client.start_exec(&exec.id, Some(start)).await;
        let StartExecResults::Attached { input, output } = started.explain(Code::Docker, failed)?
        else {
            let why = format!("{failed}: Docker did not attach to it.");
            return Err(Problem::new(Code::Docker, why));
        };
        let bytes = output.scan((), |(), frame| {
            std::future::ready(frame.ok().map(|frame| frame.into_bytes().into()))
        });
        Ok((
            exec.id,
            Pipes {
                input,
                output: Box::pin(bytes),
            },
        ))
    }
}
