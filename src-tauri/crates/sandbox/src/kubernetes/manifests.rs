//! What Paddock makes in a cluster. Each pod meets the `restricted` security standard.

use crate::provider::SandboxSpec;
use paddock_core::prelude::*;

pub(super) use crate::docker::{HOME, INSTALLATION_LABEL, RUN_LABEL};

/// Names one pod among those of all runs and invocations.
pub(super) const POD_LABEL: &str = "app.paddock.pod";
/// The container that commands run in.
pub(super) const SANDBOX: &str = "sandbox";
pub(super) const LIFELINE: &str = "lifeline";

pub(super) const LISTENER_PORT: u16 = 8080;
/// For a node to be found and the image to be pulled. The cluster keeps to it too.
pub(super) const START_TIME: Duration = Duration::from_secs(600);
/// How long a pod lasts without a word from Paddock.
pub(super) const LIFELINE_TIME: Duration = Duration::from_secs(120);

const AGENT: u32 = 1000;
const NOBODY: u32 = 65534;

pub(super) struct Manifests<'a> {
    /// Of the job. The other objects' names begin with it.
    pub name: &'a str,
    pub spec: &'a SandboxSpec,
    pub runtime_class: &'a str,
}

impl Manifests<'_> {
    pub fn listener_name(&self) -> String {
        format!("{}-probe", self.name)
    }

    /// A job is there so that the cluster itself deletes the pod once that has ended.
    pub fn job(&self) -> Value {
        json!({
            "metadata": { "name": self.name, "labels": self.labels() },
            "spec": {
                "backoffLimit": 0,
                "ttlSecondsAfterFinished": 0,
                "activeDeadlineSeconds": START_TIME.as_secs(),
                "template": self.pod(),
            },
        })
    }

    /// It ends when the lifeline's input closes or falls silent. Commands run in a sidecar beside
    /// that, as another user, so they cannot keep the pod alive.
    pub fn pod(&self) -> Value {
        let seconds = LIFELINE_TIME.as_secs();
        let listen = format!("while read -r -t {seconds}; do :; done");
        let mut lifeline = self.small_container(LIFELINE, &["bash", "-c", &listen]);
        lifeline = paddock_core::merged([lifeline, json!({ "stdin": true, "stdinOnce": true })]);
        let own = json!({
            "initContainers": [self.sandbox()],
            "containers": [lifeline],
            "volumes": [
                { "name": "tmp", "emptyDir": {} },
                { "name": "home", "emptyDir": {} },
                { "name": "shm", "emptyDir": { "medium": "Memory" } },
            ],
            "runtimeClassName": Some(self.runtime_class).filter(|class| !class.is_empty()),
        });
        json!({
            "metadata": {
                "name": self.name,
                "labels": self.labels(),
                "annotations": annotations(),
            },
            "spec": hardened(own),
        })
    }

    /// What the probe tries to reach.
    pub fn listener(&self, owner: &Value) -> Value {
        let name = self.listener_name();
        let port = LISTENER_PORT.to_string();
        let command = ["python3", "-I", "-c", include_str!("listener.py"), &port];
        json!({
            "metadata": {
                "name": name,
                "labels": { POD_LABEL: name },
                "annotations": annotations(),
                "ownerReferences": [owner],
            },
            "spec": hardened(json!({ "containers": [self.small_container(SANDBOX, &command)] })),
        })
    }

    /// Denies the pod everything. Until the probe has been made, it may reach the listener.
    pub fn seal(&self, owner: &Value, with_probe: bool) -> Value {
        let to_listener = json!({ "to": [selecting(&self.listener_name())] });
        let egress = Vec::from_iter(with_probe.then_some(to_listener));
        policy(self.name, owner, json!({ "egress": egress }))
    }

    /// Lets the pod in, whatever else the namespace denies.
    pub fn listener_policy(&self, owner: &Value) -> Value {
        let rules = json!({ "ingress": [{ "from": [selecting(self.name)] }] });
        policy(&self.listener_name(), owner, rules)
    }

    fn labels(&self) -> Value {
        json!({
            "app.kubernetes.io/managed-by": "paddock",
            INSTALLATION_LABEL: self.spec.installation,
            RUN_LABEL: self.spec.run,
            POD_LABEL: self.name,
        })
    }

    fn sandbox(&self) -> Value {
        let limits = self.spec.limits;
        let millicores = (limits.cpus * 1000.0) as u64;
        // As the first process it also collects those that were orphaned.
        let idle = "trap exit TERM; while :; do sleep infinity & wait; done";
        json!({
            "name": SANDBOX,
            "image": self.spec.image,
            "command": ["bash", "-c", idle],
            "restartPolicy": "Always",
            "workingDir": "/",
            "securityContext": unprivileged(AGENT),
            "volumeMounts": [
                { "name": "tmp", "mountPath": "/tmp" },
                { "name": "home", "mountPath": HOME },
                { "name": "shm", "mountPath": "/dev/shm" },
            ],
            "resources": {
                // An agent mostly waits for its model, so little is set aside for it.
                "requests": {
                    "cpu": format!("{}m", millicores.min(50)),
                    "memory": format!("{}Mi", limits.memory_mb.min(256)),
                    "ephemeral-storage": "100Mi",
                },
                "limits": {
                    "cpu": format!("{millicores}m"),
                    "memory": format!("{}Mi", limits.memory_mb),
                    "ephemeral-storage": "20Gi",
                },
            },
        })
    }

    fn small_container(&self, name: &str, command: &[&str]) -> Value {
        json!({
            "name": name,
            "image": self.spec.image,
            "command": command,
            "workingDir": "/",
            "securityContext": unprivileged(NOBODY),
            "resources": {
                "requests": { "cpu": "5m", "memory": "16Mi", "ephemeral-storage": "1Mi" },
                "limits": { "cpu": "500m", "memory": "64Mi", "ephemeral-storage": "16Mi" },
            },
        })
    }
}

/// A service mesh's proxy would accept every connection, and carry it on.
fn annotations() -> Value {
    json!({ "sidecar.istio.io/inject": "false", "linkerd.io/inject": "disabled" })
}

fn hardened(own: Value) -> Value {
    let common = json!({
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": false,
        "enableServiceLinks": false,
        "hostname": "sandbox",
        "nodeSelector": { "kubernetes.io/os": "linux" },
        "securityContext": {
            "runAsNonRoot": true,
            "seccompProfile": { "type": "RuntimeDefault" },
        },
    });
    paddock_core::merged([common, own])
}

fn unprivileged(user: u32) -> Value {
    json!({
        "runAsUser": user,
        "runAsGroup": user,
        "allowPrivilegeEscalation": false,
        "readOnlyRootFilesystem": true,
        "capabilities": { "drop": ["ALL"] },
    })
}

fn selecting(pod: &str) -> Value {
    json!({ "podSelector": { "matchLabels": { POD_LABEL: pod } } })
}

/// Its owner is the pod and not the job, so that it lasts for as long as anything runs there.
fn policy(pod: &str, owner: &Value, rules: Value) -> Value {
    let both_ways = json!({ "policyTypes": ["Ingress", "Egress"] });
    json!({
        "metadata": { "name": pod, "ownerReferences": [owner] },
        "spec": paddock_core::merged([selecting(pod), both_ways, rules]),
    })
}
