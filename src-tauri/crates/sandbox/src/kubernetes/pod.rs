//! One pod: waiting for it, running programs in it, and keeping it alive.

use super::{
    cluster::{Cluster, Resource},
    manifests::{LIFELINE, LIFELINE_TIME, POD_LABEL, SANDBOX, START_TIME},
};
use crate::{
    host::{Pipes, send},
    provider::RemoteShell,
    remote::command_line,
    worker::NEEDS,
};
use futures::StreamExt;
use kube::ResourceExt;
use kube::api::{AttachParams, AttachedProcess, DynamicObject};
use paddock_core::{
    prelude::*,
    text::{first_line, visible},
};
use std::collections::BTreeMap;

use tokio::{
    io::AsyncWriteExt,
    time::{Instant, sleep},
};
use tokio_util::{io::ReaderStream, task::AbortOnDropHandle};

pub(super) const LOOK_TIME: Duration = Duration::from_millis(250);
const END_TIME: Duration = Duration::from_secs(60);
const BUFFER_BYTES: usize = 256 << 10;
const RESUME: &str = "Resume the run. It goes on in a new pod, from its last checkpoint.";

/// As it was at one moment.
pub(super) struct Pod {
    cluster: Arc<Cluster>,
    found: DynamicObject,
}

impl Pod {
    pub async fn find(cluster: &Arc<Cluster>, name: &str) -> Result<Option<Self>> {
        Ok(Self::all(cluster, &format!("{POD_LABEL}={name}"))
            .await?
            .next())
    }

    pub async fn running(cluster: &Arc<Cluster>, labels: &str) -> Result<Option<Self>> {
        let mut pods = Self::all(cluster, labels).await?;
        Ok(pods.find(|pod| pod.is_running() && pod.fault().is_none()))
    }

    async fn all(
        cluster: &Arc<Cluster>,
        labels: &str,
    ) -> Result<impl Iterator<Item = Self> + use<>> {
        let found = cluster.list(Resource::Pods, labels).await?;
        let cluster = cluster.clone();
        Ok(found.into_iter().map(move |found| Self {
            cluster: cluster.clone(),
            found,
        }))
    }

    /// The pod as it is once all its containers run. `report` is told what it waits for.
    pub async fn until_running(&self, report: &(dyn Fn(&str) + Sync)) -> Result<Self> {
        let deadline = Instant::now() + START_TIME - END_TIME;
        loop {
            let now = Self::find(&self.cluster, self.label())
                .await?
                .ok_or_else(gone)?;
            if let Some(fault) = now.fault() {
                return Err(fault);
            }
            if now.is_running() {
                return Ok(now);
            }
            let waits_for = now.waits_for();
            if Instant::now() > deadline {
                let why = format!("The pod did not start in nine minutes. {waits_for}");
                let remedy = "`kubectl get events` in its namespace may say why.";
                return Err(Problem::new(Code::Sandbox, why.trim_end()).remedy(remedy));
            }
            report(&waits_for);
            sleep(LOOK_TIME).await;
        }
    }

    /// The name that the cluster has given it.
    pub fn name(&self) -> &str {
        self.found.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn labels(&self) -> &BTreeMap<String, String> {
        self.found.labels()
    }

    fn label(&self) -> &str {
        self.labels().get(POD_LABEL).map_or("", String::as_str)
    }

    pub fn addresses(&self) -> Vec<&str> {
        self.items("/status/podIPs")
            .map(|entry| text(entry, "/ip"))
            .collect()
    }

    /// For what is to be deleted with it.
    pub fn as_owner(&self) -> Value {
        let uid = &self.found.metadata.uid;
        json!({ "apiVersion": "v1", "kind": "Pod", "name": self.name(), "uid": uid })
    }

    fn items(&self, pointer: &str) -> impl Iterator<Item = &Value> + use<'_> {
        self.found
            .data
            .pointer(pointer)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    }

    fn containers(&self) -> impl Iterator<Item = &Value> {
        self.items("/status/initContainerStatuses")
            .chain(self.items("/status/containerStatuses"))
    }

    fn is_running(&self) -> bool {
        let runs = |container: &Value| container.pointer("/state/running").is_some();
        text(&self.found.data, "/status/phase") == "Running" && self.containers().all(runs)
    }

    fn waits_for(&self) -> String {
        let is_unplaced = |condition: &&Value| text(condition, "/reason") == "Unschedulable";
        let condition = self.items("/status/conditions").find(is_unplaced);
        condition
            .map(|condition| quoted(text(condition, "/message")))
            .unwrap_or_default()
    }

    fn fault(&self) -> Option<Problem> {
        if let Some(fault) = self.containers().find_map(container_fault) {
            return Some(fault);
        }
        let pod = &self.found.data;
        let is_evicted = |condition: &&Value| text(condition, "/type") == "DisruptionTarget";
        let why = if let Some(condition) = self.items("/status/conditions").find(is_evicted) {
            format!(
                "The pod was evicted: {}",
                quoted(text(condition, "/message"))
            )
        } else if matches!(text(pod, "/status/phase"), "Failed" | "Succeeded") {
            format!(
                "The pod has ended. {}",
                quoted(text(pod, "/status/message"))
            )
        } else {
            return self
                .found
                .metadata
                .deletion_timestamp
                .as_ref()
                .map(|_| gone());
        };
        Some(Problem::new(Code::Sandbox, why.trim_end()).remedy(RESUME))
    }

    /// The pod ends when this is dropped, or this process dies.
    pub async fn hold(&self) -> Result<AbortOnDropHandle<()>> {
        let (pods, options) = (self.cluster.pods(), streams_of(LIFELINE));
        let mut lifeline = pipes(self.cluster.ask(pods.attach(self.name(), &options)).await?)?;
        Ok(AbortOnDropHandle::new(tokio::spawn(async move {
            while send(&mut lifeline.input, b"\n").await.is_ok() {
                sleep(LIFELINE_TIME / 6).await;
            }
            // Named here, or it would be dropped at once and take the connection with it.
            drop(lifeline.output);
        })))
    }

    /// The line goes over the input. As an argument it would be in the URL, and so in the cluster's
    /// audit log, with the values of the folder's variables.
    async fn exec(&self, line: &str) -> Result<Pipes> {
        // containerd closes the input when either output closes, so this shell stays to hold both.
        let load = format!(r#"(eval "$(head -c {})") 2>/dev/null; exit"#, line.len());
        let (pods, options) = (self.cluster.pods(), streams_of(SANDBOX));
        let starting = pods.exec(self.name(), ["bash", "-c", &load], &options);
        let mut pipes = pipes(self.cluster.ask(starting).await?)?;
        let sent = send(&mut pipes.input, line.as_bytes()).await;
        sent.explain(Code::Sandbox, "Cannot run a program in the pod")?;
        Ok(pipes)
    }
}

#[async_trait]
impl RemoteShell for Pod {
    async fn loss(&self) -> Option<Problem> {
        let now = Self::find(&self.cluster, self.label()).await.ok()?;
        now.map_or_else(|| Some(gone()), |pod| pod.fault())
    }

    async fn bash(
        &self,
        script: &str,
        arguments: &[&str],
        environment: &[String],
    ) -> Result<Pipes> {
        let line = command_line(script, arguments, environment)?;
        if let Ok(pipes) = self.exec(&line).await {
            return Ok(pipes);
        }
        // A container that ran out of memory comes back, on the same files.
        self.until_running(&|_| {}).await?.exec(&line).await
    }
}

/// Returns once its pod is gone.
pub(super) async fn remove_job(cluster: &Arc<Cluster>, job: &str) -> Result<()> {
    cluster.delete(Resource::Jobs, job).await?;
    let deadline = Instant::now() + END_TIME;
    while Pod::find(cluster, job).await?.is_some() {
        if Instant::now() > deadline {
            return Err(Problem::new(
                Code::Sandbox,
                "The pod takes over a minute to end.",
            ));
        }
        sleep(LOOK_TIME).await;
    }
    Ok(())
}

fn gone() -> Problem {
    Problem::new(Code::Sandbox, "The pod was deleted or evicted.").remedy(RESUME)
}

fn container_fault(container: &Value) -> Option<Problem> {
    let image = text(container, "/image");
    let mut states = [
        "/state/waiting",
        "/state/terminated",
        "/lastState/terminated",
    ]
    .into_iter()
    .filter_map(|pointer| container.pointer(pointer));
    states.find_map(|state| {
        let (failed, remedy) = match text(state, "/reason") {
            "ErrImagePull" | "ImagePullBackOff" | "InvalidImageName" => (
                "pull",
                "Check its name. It must be in a registry that the cluster reaches, and a private \
                 one needs imagePullSecrets on the namespace's default service account.",
            ),
            "StartError" | "RunContainerError" | "CreateContainerConfigError" => ("start", NEEDS),
            _ => return None,
        };
        let said = quoted(text(state, "/message"));
        let why = format!("The cluster cannot {failed} the image {image}: {said}");
        Some(Problem::new(Code::Sandbox, why).remedy(remedy))
    })
}

fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value
        .pointer(pointer)
        .and_then(Value::as_str)
        .unwrap_or_default()
}

fn quoted(said: &str) -> String {
    visible(&first_line(said, 400))
}

fn streams_of(container: &str) -> AttachParams {
    AttachParams::default()
        .container(container)
        .stdin(true)
        .stderr(false)
        .max_stdin_buf_size(BUFFER_BYTES)
        .max_stdout_buf_size(BUFFER_BYTES)
}

/// The client's own input would wait for ever once the process has gone. This one fails then.
fn pipes(mut process: AttachedProcess) -> Result<Pipes> {
    let (Some(mut stdin), Some(stdout), Some(ended)) =
        (process.stdin(), process.stdout(), process.take_status())
    else {
        return Err(Problem::new(
            Code::Sandbox,
            "The pod's program has no streams.",
        ));
    };
    let (input, mut written) = tokio::io::duplex(BUFFER_BYTES);
    let carrying = AbortOnDropHandle::new(tokio::spawn(async move {
        let carry = async {
            let _ = tokio::io::copy(&mut written, &mut stdin).await;
            stdin.shutdown().await
        };
        tokio::select! { _ = carry => {}, _ = ended => {} }
    }));
    // The connection lasts for as long as the stream does.
    let output = ReaderStream::with_capacity(stdout, BUFFER_BYTES)
        .scan((process, carrying), |_, bytes| {
            std::future::ready(bytes.ok().map(Vec::from))
        });
    Ok(Pipes {
        input: Box::pin(input),
        output: Box::pin(output),
    })
}
