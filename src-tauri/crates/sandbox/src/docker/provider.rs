//! The managed container as a kind of sandbox.

use super::{
    DockerEngine, INSTALLATION_LABEL, RUN_LABEL, container::ManagedContainer,
    packages::SystemPackages,
};
use crate::{
    kind::{Kind, Provider},
    network::Proxy,
    provider::{RemoteShell, RunSandbox, SandboxProvider, SandboxSession, SandboxSpec, Started},
    virtual_shell,
    worker::WorkerSandbox,
};
use bollard::query_parameters::{ListContainersOptions, RemoveContainerOptions};
use paddock_core::{
    journal::Journal,
    prelude::*,
    sandbox::{Place, Protection},
};

pub const MANAGED: Kind = Kind {
    name: Place::MANAGED,
    noun: "container",
    description: "A new one for this run. Needs Docker.",
    reach: "Only hosts that policy or you allow",
    fields: &[],
    works_in_place: false,
    contained: |_| true,
    needs_docker: true,
    connect: |_, access| {
        Box::pin(async {
            let engine = DockerEngine::find(access.docker_host.as_deref()).await;
            Ok(Arc::new(engine.map_err(virtual_shell::offer_instead)?) as Provider)
        })
    },
};

const WITH_RELAY: &str = "pip, npm, cargo, git and curl reach the web through a proxy; \
    each new host may need approval. You are not root.";

#[async_trait]
impl SandboxProvider for DockerEngine {
    fn protections(&self) -> Vec<Protection> {
        vec![
            Protection::holds("Commands see only the copy and a home of their own."),
            Protection::holds("There is no network but for the hosts that policy allows."),
            match self.missing_limits() {
                None => Protection::holds(
                    "Commands have no privileges, and limited memory, processors and processes.",
                ),
                Some(missing) => Protection::lacks(&missing),
            },
            Protection::lacks("A host that you allow can be sent anything in the copy."),
            Protection::lacks("The container shares this computer's kernel."),
        ]
    }

    fn open(self: Arc<Self>, spec: SandboxSpec) -> Arc<dyn SandboxSession> {
        Arc::new(ManagedContainer::new(Self::clone(&self), spec))
    }

    async fn way_in(
        self: Arc<Self>,
        installation: &str,
        run: &str,
    ) -> Result<Option<Arc<dyn RemoteShell>>> {
        let containers = self.sandboxes(installation).await?;
        match containers.iter().find(|container| container.run == run) {
            Some(container) => Ok(Some(Arc::new(self.enter(&container.id).await?))),
            None => Ok(None),
        }
    }

    async fn system_id(&self, image: &str) -> Option<String> {
        self.client.inspect_image(image).await.ok()?.id
    }

    async fn sandboxes(&self, installation: &str) -> Result<Vec<RunSandbox>> {
        let label = format!("{INSTALLATION_LABEL}={installation}");
        let options = ListContainersOptions {
            all: true,
            filters: Some([("label".into(), vec![label])].into()),
            ..Default::default()
        };
        let found = self.client.list_containers(Some(options)).await;
        let found = found.explain(Code::Docker, "Cannot list containers")?;
        let containers = found.into_iter().filter_map(|found| {
            Some(RunSandbox {
                run: found.labels?.remove(RUN_LABEL)?,
                id: found.id?,
            })
        });
        Ok(containers.collect())
    }

    async fn remove(&self, container: &str) {
        let options = RemoveContainerOptions {
            force: true,
            v: true,
            ..Default::default()
        };
        if let Err(error) = self.client.remove_container(container, Some(options)).await {
            // Usual when the container has just removed itself.
            tracing::debug!(container, %error, "container was not removed");
        }
    }
}

#[async_trait]
impl SandboxSession for ManagedContainer {
    fn mounts_the_copy(&self) -> bool {
        true
    }

    async fn prepare(&self, journal: &Journal) -> Result<()> {
        if let Some(missing) = self.engine.missing_limits() {
            journal.warn(missing);
        }
        self.engine
            .ensure_image(&self.spec.image, &|delta| journal.stream(delta))
            .await
    }

    async fn start(self: Arc<Self>, proxy: Arc<Proxy>, journal: Arc<Journal>) -> Result<Started> {
        let sandbox = Arc::new(WorkerSandbox::start(self.clone(), proxy.clone()).await?);
        let network = sandbox.has_network().await;
        Ok(Started {
            sandbox: sandbox.clone(),
            name: self.name().await.unwrap_or_default(),
            system: if network {
                WITH_RELAY
            } else {
                "There is no network."
            },
            network,
            runs_programs: true,
            is_remote: false,
            host: Some(self.clone()),
            images: Some(Arc::new(SystemPackages {
                container: self,
                sandbox,
                proxy,
                journal,
            })),
        })
    }

    async fn stop(&self) -> Result<()> {
        self.remove().await;
        Ok(())
    }
}
