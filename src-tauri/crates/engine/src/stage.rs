//! One invocation's sandbox, whichever kind it is.

use crate::Engine;
use crate::plan::RunDependencies;
use crate::site::Site;
use paddock_core::Result;
use paddock_core::sandbox::{Place, Sandbox};
use paddock_core::summary::RunSummary;
use paddock_core::tool::Tool;
use paddock_sandbox::docker::{ContainerSpec, ManagedContainer, SystemPackages};
use paddock_sandbox::network::Proxy;
use paddock_sandbox::remote::{Remote, RemoteShell, Workspace};
use paddock_sandbox::virtual_shell::VirtualShell;
use paddock_sandbox::worker::WorkerSandbox;
use paddock_tools::InstallPackages;
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) enum Stage {
    Managed(Arc<ManagedContainer>),
    Remote { remote: Arc<Remote>, name: String },
    Virtual { files: PathBuf },
}

pub(crate) struct Started {
    pub sandbox: Arc<dyn Sandbox>,
    pub name: String,
    /// Whether the relay is running.
    pub network: bool,
    runs_programs: bool,
    /// The tool that only this kind of sandbox has.
    installer: Option<Arc<dyn Tool>>,
}

impl Started {
    /// Fits `tools` to what this kind of sandbox can do.
    pub fn fit(&self, mut tools: Vec<Arc<dyn Tool>>) -> Vec<Arc<dyn Tool>> {
        tools.retain(|tool| self.runs_programs || tool.spec().name != "run_python");
        tools.extend(self.installer.clone());
        tools
    }
}

impl Stage {
    pub fn new(engine: &Engine, plan: &RunDependencies, run: &RunSummary) -> Self {
        let copy = engine.working_copy(run);
        let setup = &run.setup;
        let remote = |shell: Arc<dyn RemoteShell>, relayed| {
            let workspace = setup.place.in_place().map_or_else(
                || Workspace::Copy(copy.files()),
                |folder| Workspace::InPlace(folder.into()),
            );
            let name = match &setup.place {
                Place::Attach { container, .. } => format!("container {container}"),
                Place::Ssh { host, .. } => format!("host {host}"),
                Place::Docker | Place::Virtual => String::new(),
            };
            Self::Remote {
                remote: Arc::new(Remote::new(shell, run.id.clone(), workspace, relayed)),
                name,
            }
        };
        match &plan.site {
            Site::Virtual => Self::Virtual {
                files: copy.files(),
            },
            Site::Attached(container) => remote(container.clone(), container.is_offline()),
            Site::Ssh(ssh) => remote(ssh.clone(), false),
            Site::Docker(docker) => {
                let spec = ContainerSpec {
                    installation: engine.installation.clone(),
                    run: run.id.clone(),
                    image: setup.image.clone(),
                    copy: copy.files(),
                    home: if setup.keep_home {
                        engine.kept_home(&setup.workspace)
                    } else {
                        copy.store.join("home")
                    },
                    scratch: engine.home.runs().join(&run.id),
                    limits: plan.loaded.config.sandbox.limits(),
                };
                Self::Managed(Arc::new(ManagedContainer::new(docker.clone(), spec)))
            }
        }
    }

    pub async fn start(&self, proxy: Arc<Proxy>) -> Result<Started> {
        let mut installer: Option<Arc<dyn Tool>> = None;
        let (sandbox, name) = match self {
            Self::Virtual { files } => {
                let sandbox = Arc::new(VirtualShell::open(files).await?);
                return Ok(Started {
                    sandbox,
                    name: "virtual shell".into(),
                    network: false,
                    runs_programs: false,
                    installer,
                });
            }
            Self::Remote { remote, name } => (
                Arc::new(WorkerSandbox::start(remote.clone(), proxy).await?),
                name.clone(),
            ),
            Self::Managed(container) => {
                let sandbox =
                    Arc::new(WorkerSandbox::start(container.clone(), proxy.clone()).await?);
                let images = SystemPackages {
                    container: container.clone(),
                    sandbox: sandbox.clone(),
                    proxy,
                };
                installer = Some(Arc::new(InstallPackages(Some(Arc::new(images)))));
                (sandbox, container.name().await.unwrap_or_default())
            }
        };
        Ok(Started {
            network: sandbox.has_network().await,
            sandbox,
            name,
            runs_programs: true,
            installer,
        })
    }

    pub fn remote(&self) -> Option<Arc<Remote>> {
        if let Self::Remote { remote, .. } = self {
            Some(remote.clone())
        } else {
            None
        }
    }

    /// Ends everything that runs in the sandbox. Fails if the last changes could not be read back.
    pub async fn clear(&self) -> Result<()> {
        match self {
            Self::Managed(container) => container.stop().await,
            Self::Virtual { .. } => {}
            Self::Remote { remote, .. } => remote.stop().await?,
        }
        Ok(())
    }
}
