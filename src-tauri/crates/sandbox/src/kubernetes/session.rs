//! One invocation's pod, from its job to its end.

use super::{
    Kubernetes,
    cluster::Resource,
    manifests::{HOME, Manifests},
    pod::{LOOK_TIME, Pod},
    probe,
};
use crate::{
    docker::home_environment,
    network::Proxy,
    provider::{RemoteShell, SandboxProvider, SandboxSession, SandboxSpec, Started},
    remote::{Remote, kept_home},
};
use paddock_core::{delta::Delta, event::EventKind, journal::Journal, prelude::*};
use std::sync::{Mutex, OnceLock};
use tokio::time::{Instant, sleep};
use tokio_util::task::AbortOnDropHandle;

/// For a job to make its pod.
const JOB_TIME: Duration = Duration::from_secs(60);
const LOST: &str = "The sandbox was lost, and this is a new one. What your last call changed \
    may be missing, and so may packages in the home. Check before you rely on them.";

pub(super) struct Session {
    provider: Arc<Kubernetes>,
    spec: SandboxSpec,
    /// Of the job. It is chosen first, so that `stop` finds one whose start was given up.
    name: String,
    lifeline: Mutex<Option<AbortOnDropHandle<()>>>,
    working: OnceLock<Working>,
}

struct Working {
    pod: Arc<Pod>,
    remote: Arc<Remote>,
    journal: Arc<Journal>,
}

impl Session {
    pub fn new(provider: Arc<Kubernetes>, spec: SandboxSpec) -> Self {
        Self {
            provider,
            name: format!("paddock-{}-{:.6}", spec.run, paddock_core::new_id()),
            spec,
            lifeline: Mutex::default(),
            working: OnceLock::new(),
        }
    }

    /// Nothing of the user's is in it yet.
    async fn start_pod(&self, report: &(dyn Fn(&str) + Sync)) -> Result<Pod> {
        let Kubernetes {
            cluster,
            runtime_class,
            must_be_sealed,
        } = self.provider.as_ref();
        let manifests = Manifests {
            name: &self.name,
            spec: &self.spec,
            runtime_class,
        };
        report("Starting the pod");
        let pod = self.submit(&manifests).await?;
        let waiting = |why: &str| report(format!("Starting the pod. {why}").trim_end_matches(". "));
        let pod = pod.until_running(&waiting).await?;
        *lock(&self.lifeline) = Some(pod.hold().await?);
        let no_deadline = json!({ "spec": { "activeDeadlineSeconds": null } });
        cluster
            .patch(Resource::Jobs, &self.name, no_deadline)
            .await?;
        if *must_be_sealed {
            report("Checking that the cluster blocks the pod's traffic");
            probe::seal(cluster, &manifests, &pod).await?;
        } else {
            let seal = manifests.seal(&pod.as_owner(), false);
            cluster.create(Resource::NetworkPolicies, seal).await?;
        }
        Ok(pod)
    }

    /// A job whose pod is refused only waits. Trying the pod out gives the reason.
    async fn submit(&self, manifests: &Manifests<'_>) -> Result<Pod> {
        let cluster = &self.provider.cluster;
        cluster.try_out(Resource::Pods, manifests.pod()).await?;
        cluster.create(Resource::Jobs, manifests.job()).await?;
        let deadline = Instant::now() + JOB_TIME;
        while Instant::now() < deadline {
            if let Some(pod) = Pod::find(cluster, &self.name).await? {
                return Ok(pod);
            }
            sleep(LOOK_TIME).await;
        }
        cluster.try_out(Resource::Pods, manifests.pod()).await?;
        Err(Problem::new(
            Code::Sandbox,
            "The cluster has made no pod for the job in a minute.",
        ))
    }

    fn remote(&self) -> Option<&Remote> {
        Some(&self.working.get()?.remote)
    }
}

#[async_trait]
impl SandboxSession for Session {
    async fn start(self: Arc<Self>, proxy: Arc<Proxy>, journal: Arc<Journal>) -> Result<Started> {
        let report = |label: &str| {
            journal.stream(Delta::Progress {
                label: label.into(),
                fraction: None,
            })
        };
        let pod = Arc::new(self.start_pod(&report).await?);
        // The agent made that archive, and a bad one must not keep the run from going on.
        if let Err(problem) = kept_home::restore(pod.as_ref(), HOME, &self.spec.home).await {
            journal.warn(format!(
                "The home may lack what it had. {}",
                problem.message
            ));
        }

        let mut spec = self.spec.clone();
        spec.environment = [
            spec.registries.clone(),
            spec.environment,
            home_environment(),
        ]
        .concat();
        let name = format!("pod {}", pod.name());
        let remote = Arc::new(Remote::of_own_system(pod.clone(), name, spec));
        let started = remote.clone().start(proxy, journal.clone()).await?;
        let _ = self.working.set(Working {
            pod,
            remote,
            journal,
        });
        Ok(started)
    }

    async fn read_back(&self) -> Result<()> {
        let Some(remote) = self.remote() else {
            return Ok(());
        };
        remote.read_back().await
    }

    async fn write_back(&self, paths: Vec<String>) -> Result<()> {
        let Some(remote) = self.remote() else {
            return Ok(());
        };
        remote.write_back(paths).await
    }

    async fn save_home(&self) {
        if let Some(Working { pod, journal, .. }) = self.working.get()
            && let Err(problem) = kept_home::save(pod.as_ref(), HOME, &self.spec.home).await
        {
            journal.warn(problem.message);
        }
    }

    async fn stop(&self) -> Result<()> {
        let mut stopped = Ok(());
        if let Some(Working {
            pod,
            remote,
            journal,
        }) = self.working.get()
        {
            stopped = remote.stop().await;
            match pod.loss().await {
                Some(loss) => {
                    journal.record(EventKind::NoticeQueued { text: LOST.into() });
                    stopped = stopped.map_err(|_| loss);
                }
                None => self.save_home().await,
            }
        }
        lock(&self.lifeline).take();
        self.provider.remove(&self.name).await;
        stopped
    }
}
