//! A pod for each run, in the user's cluster.
//!
//! The pod is one more remote system: the copy is uploaded and read back, and the relay is its only
//! way out. What is particular to it is its life, and the proof that it is sealed.

mod cluster;
mod manifests;
mod pod;
mod probe;
mod session;

use crate::{
    kind::{Field, Kind, Provider},
    provider::{RemoteShell, RunSandbox, SandboxProvider, SandboxSession, SandboxSpec},
};
use cluster::{Cluster, Resource};
use manifests::{INSTALLATION_LABEL, RUN_LABEL};
use paddock_core::{
    prelude::*,
    sandbox::{Place, Protection},
};
use pod::Pod;

/// The value of `network` by which a user goes without the proof.
const OPEN: &str = "open";

pub const KUBERNETES: Kind = Kind {
    name: "kubernetes",
    noun: "Kubernetes pod",
    description: "A new one for this run, in your cluster.",
    reach: "Only hosts that policy or you allow, unless you go without a sealed network",
    fields: &[
        Field::optional(
            "namespace",
            "Namespace",
            "Leave it empty for that of your kubeconfig.",
        ),
        Field::optional("context", "Context", "Leave it empty for the current one."),
        Field::optional(
            "runtime_class",
            "Runtime class",
            "Such as gvisor or kata, if the cluster has one.",
        ),
        Field {
            ticked: Some(OPEN),
            ..Field::optional(
                "network",
                "Go without a sealed network",
                "For a cluster that enforces no network policy. Commands are then asked about.",
            )
        },
    ],
    works_in_place: false,
    // No call is judged before the probe has passed.
    contained: |place| place.field("network") != OPEN,
    needs_docker: false,
    connect: |place, access| {
        Box::pin(async {
            for name in ["namespace", "runtime_class"] {
                check_name(name, place.field(name))?;
            }
            let cluster = Cluster::connect(place, access.kubeconfig.as_deref()).await?;
            Ok(Arc::new(Kubernetes::new(cluster, place)) as Provider)
        })
    },
};

/// The client puts a namespace into a URL as it is.
fn check_name(what: &str, name: &str) -> Result<()> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-.".contains(c);
    if name.chars().all(is_allowed) && !name.starts_with('.') {
        return Ok(());
    }
    let why = format!("{name:?} is no name for a {}.", what.replace('_', " "));
    Err(Problem::new(Code::Usage, why).remedy("Use small letters, digits and dashes."))
}

struct Kubernetes {
    cluster: Arc<Cluster>,
    /// Empty for the cluster's usual one.
    runtime_class: String,
    must_be_sealed: bool,
}

impl Kubernetes {
    fn new(cluster: Cluster, place: &Place) -> Self {
        Self {
            cluster: Arc::new(cluster),
            runtime_class: place.field("runtime_class").into(),
            must_be_sealed: (KUBERNETES.contained)(place),
        }
    }
}

#[async_trait]
impl SandboxProvider for Kubernetes {
    async fn check(&self) -> Result<()> {
        self.cluster.check_permissions().await
    }

    fn protections(&self) -> Vec<Protection> {
        let Cluster {
            namespace, server, ..
        } = self.cluster.as_ref();
        let network = if self.must_be_sealed {
            Protection::holds(
                "There is no network but for the hosts that policy allows. \
                 A probe must show this before the first command.",
            )
        } else {
            Protection::lacks(
                "The network is not sealed: commands may reach the cluster and the \
                 internet, unjudged.",
            )
        };
        let kernel = match self.runtime_class.as_str() {
            "" => Protection::lacks("The pod shares its node's kernel."),
            class => Protection::holds(&format!("The pod runs under the runtime class {class}.")),
        };
        vec![
            Protection::holds("Commands see only the copy and a home of their own."),
            network,
            Protection::holds(
                "Commands have no privileges and no token for the cluster, \
                 and limited memory, processors and disk.",
            ),
            kernel,
            Protection::lacks("Only the node can limit the number of processes."),
            Protection::lacks("A host that you allow can be sent anything in the copy."),
            Protection::lacks(&format!(
                "Whoever can enter pods in {namespace} at {server} can read and change the copy."
            )),
        ]
    }

    fn open(self: Arc<Self>, spec: SandboxSpec) -> Arc<dyn SandboxSession> {
        Arc::new(session::Session::new(self, spec))
    }

    async fn way_in(
        self: Arc<Self>,
        installation: &str,
        run: &str,
    ) -> Result<Option<Arc<dyn RemoteShell>>> {
        let labels = format!("{INSTALLATION_LABEL}={installation},{RUN_LABEL}={run}");
        let pod = Pod::running(&self.cluster, &labels).await?;
        Ok(pod.map(|pod| Arc::new(pod) as _))
    }

    async fn sandboxes(&self, installation: &str) -> Result<Vec<RunSandbox>> {
        let labels = format!("{INSTALLATION_LABEL}={installation}");
        let jobs = self.cluster.list(Resource::Jobs, &labels).await?;
        let sandboxes = jobs.into_iter().filter_map(|job| {
            Some(RunSandbox {
                run: job.metadata.labels?.remove(RUN_LABEL)?,
                id: job.metadata.name?,
            })
        });
        Ok(sandboxes.collect())
    }

    async fn remove(&self, job: &str) {
        if let Err(problem) = pod::remove_job(&self.cluster, job).await {
            tracing::warn!(job, %problem, "the pod is left to end by itself");
        }
    }
}
