//! System packages, which come through an image that is derived from the run's.

use super::{
    DockerEngine, INSTALLATION_LABEL, MAKER_LABEL, RUN_LABEL,
    container::{ManagedContainer, RELAY_PORT},
};
use crate::{
    host::{Host, Pipes},
    network::{Proxy, own_authorities},
    platform::Owner,
    provider::SandboxProvider,
    worker::{WorkerSandbox, worker_environment},
};
use bollard::{models::ContainerConfig, query_parameters::CommitContainerOptions};
use paddock_core::{
    event::EventKind,
    journal::Journal,
    prelude::*,
    sandbox::{Command, Exit, Finished, Images, Sandbox},
};

/// The least with which dpkg can install.
const CAPABILITIES: [&str; 7] = [
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "SETUID",
    "SETGID",
    "KILL",
];

pub(super) struct SystemPackages {
    pub container: Arc<ManagedContainer>,
    pub sandbox: Arc<WorkerSandbox>,
    pub proxy: Arc<Proxy>,
    pub journal: Arc<Journal>,
}

/// A container in which root may change the image's files. It sees neither the copy nor the home.
struct Builder {
    engine: DockerEngine,
    run: String,
    name: String,
}

#[async_trait]
impl Images for SystemPackages {
    async fn derive(&self, command: Command<'_>) -> Result<Finished> {
        let engine = &self.container.engine;
        let base = self.container.image.lock().await.clone();
        let mut definition = self.container.definition(&base);
        definition.user = Some("0:0".into());
        if let Some(host) = &mut definition.host_config {
            host.mounts = None;
            host.readonly_rootfs = Some(false);
            // Any other mount would leave a folder in the image, whose permissions a later mount
            // takes on.
            if let Some(mounts) = &mut host.tmpfs {
                mounts.retain(|path, _| path == "/tmp");
            }
            host.cap_add = Some(CAPABILITIES.map(String::from).into());
        }
        let builder = Arc::new(Builder {
            engine: engine.clone(),
            run: self.container.spec.run.clone(),
            name: self.container.new_name(),
        });
        let failed = format!("Cannot start a container from {base}");
        let started = engine.start(&builder.name, definition).await;
        let _lifeline = started.explain(Code::Docker, failed)?;
        let built = self.build(&builder, command).await;
        engine.remove(&builder.name).await;
        let (finished, image) = built?;
        if let Some(image) = image {
            self.container.image.lock().await.clone_from(&image);
            self.sandbox.restart().await;
            self.journal.record(EventKind::ImageChanged { image });
        }
        Ok(finished)
    }
}

impl SystemPackages {
    async fn build(
        &self,
        builder: &Arc<Builder>,
        command: Command<'_>,
    ) -> Result<(Finished, Option<String>)> {
        let shell = WorkerSandbox::start(builder.clone(), self.proxy.clone()).await?;
        let finished = shell
            .run(command)
            .await
            .map_err(|error| Problem::new(Code::Docker, error.to_string()))?;
        if finished.exit != Exit::Code(0) {
            return Ok((finished, None));
        }
        let repository = "paddock-derived";
        let tag = paddock_core::new_id();
        let options = CommitContainerOptions {
            container: Some(builder.name.clone()),
            repo: Some(repository.into()),
            tag: Some(tag.clone()),
            ..Default::default()
        };
        // Or a container that the user starts from the image would count as one of this run's.
        let maker = self.container.spec.installation.as_str();
        let labels = [
            (INSTALLATION_LABEL, ""),
            (RUN_LABEL, ""),
            (MAKER_LABEL, maker),
        ];
        let labels = labels.map(|(label, value)| (label.to_owned(), value.to_owned()));
        let settings = ContainerConfig {
            labels: Some(labels.into()),
            ..Default::default()
        };
        builder
            .engine
            .client
            .commit_container(options, settings)
            .await
            .explain(Code::Docker, "Cannot save the new image")?;
        Ok((finished, Some(format!("{repository}:{tag}"))))
    }
}

#[async_trait]
impl Host for Builder {
    async fn launch(&self, bootstrap: &str) -> Result<Pipes> {
        self.spawn(bootstrap).await
    }

    async fn spawn(&self, script: &str) -> Result<Pipes> {
        let root = Some(Owner { uid: 0, gid: 0 });
        let environment = worker_environment(&self.run, Some(RELAY_PORT));
        self.engine
            .bash(&self.name, root, &environment, script, &["/tmp", "/tmp"])
            .await
    }

    fn relay_port(&self) -> Option<u16> {
        Some(RELAY_PORT)
    }

    fn certificates(&self) -> String {
        own_authorities().into()
    }
}
