//! Showing that the cluster blocks a pod's traffic. Every cluster accepts a network policy, but
//! only some enforce one.
//!
//! The pod first reaches a listener, which its policy allows. That rule is then taken away, and the
//! same connection must fail. So must one to the cluster's API, which is outside the pods' network.

use super::{
    cluster::{Cluster, Resource},
    manifests::{LISTENER_PORT, Manifests},
    pod::{LOOK_TIME, Pod},
};
use crate::{provider::RemoteShell, remote::read_all};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::{
    api::DynamicObject,
    core::{Selector, SelectorExt},
};
use paddock_core::prelude::*;
use tokio::time::{Instant, sleep};

/// For a change of policy to reach the node.
const ENFORCING_TIME: Duration = Duration::from_secs(20);

/// Arguments: the listener's port and its addresses. Prints a line for each try, since silence
/// must not pass for a block. A try outlasts the first time that a lost packet is sent again.
const TRY: &str = r#"type timeout >/dev/null || exit
try() { timeout 2 bash -c ': <>"/dev/tcp/$0/$1"' "$2" "$3" && echo "reached $1" || echo blocked; }
for address in "${@:2}"; do try "another pod" "$address" "$1" & done
try "the cluster's API" "$KUBERNETES_SERVICE_HOST" "$KUBERNETES_SERVICE_PORT" &
wait"#;
const ANOTHER_POD: &str = "another pod";

/// Seals the pod, or says why it cannot be shown to be.
pub(super) async fn seal(
    cluster: &Arc<Cluster>,
    manifests: &Manifests<'_>,
    pod: &Pod,
) -> Result<()> {
    let owner = pod.as_owner();
    let policies = Resource::NetworkPolicies;
    let others = cluster.list(policies, "").await?;
    if let Some(open) = others.iter().find(|policy| opens(policy, pod)) {
        let name = open.metadata.name.as_deref().unwrap_or_default();
        return Err(not_sealed(&format!(
            "the network policy {name} allows it traffic"
        )));
    }
    cluster
        .create(policies, manifests.seal(&owner, true))
        .await?;
    cluster
        .create(policies, manifests.listener_policy(&owner))
        .await?;
    cluster
        .create(Resource::Pods, manifests.listener(&owner))
        .await?;
    let listener = Pod::find(cluster, &manifests.listener_name()).await?;
    let listener = listener.ok_or_else(|| not_sealed("the probe's pod was deleted"))?;
    let listener = listener.until_running(&|_| {}).await.map_err(|problem| {
        Problem::new(
            Code::Sandbox,
            format!("The probe did not start. {}", problem.message),
        )
        .remedy("It needs python3 in the image.")
    })?;

    let reaches_listener = |reached: &[String]| reached.iter().any(|what| what == ANOTHER_POD);
    if !reaches_listener(&reached_once(pod, &listener, reaches_listener).await?) {
        return Err(not_sealed(
            "it did not reach the probe even while that was allowed",
        ));
    }
    cluster
        .patch(
            policies,
            manifests.name,
            json!({ "spec": { "egress": [] } }),
        )
        .await?;
    if let Some(what) = reached_once(pod, &listener, <[_]>::is_empty).await?.first() {
        return Err(not_sealed(&format!("it still reaches {what}")));
    }
    if listener.loss().await.is_some() {
        return Err(not_sealed("the probe's pod ended too early"));
    }
    cluster.delete(Resource::Pods, listener.name()).await
}

/// What the pod reaches once that is as wanted, or else when the time is up.
async fn reached_once(
    pod: &Pod,
    listener: &Pod,
    is_wanted: impl Fn(&[String]) -> bool,
) -> Result<Vec<String>> {
    let port = LISTENER_PORT.to_string();
    let addresses = listener.addresses();
    let arguments = [&["probe", &port], &addresses[..]].concat();
    let deadline = Instant::now() + ENFORCING_TIME;
    loop {
        let said = read_all(pod.bash(TRY, &arguments, &[]).await?.output, 1 << 16).await?;
        let said = String::from_utf8_lossy(&said);
        if said.lines().count() != addresses.len() + 1 {
            return Err(not_sealed("the probe could not be made in it"));
        }
        let reached = said
            .lines()
            .filter_map(|line| line.strip_prefix("reached "));
        let reached: Vec<_> = reached.map(String::from).collect();
        if is_wanted(&reached) || Instant::now() > deadline {
            return Ok(reached);
        }
        sleep(LOOK_TIME).await;
    }
}

/// Policies add up, and another one may allow what no probe tries, such as the internet or DNS.
fn opens(policy: &DynamicObject, pod: &Pod) -> bool {
    let spec = |name| policy.data.get("spec").and_then(|spec| spec.get(name));
    let allows = |way| {
        spec(way)
            .and_then(Value::as_array)
            .is_some_and(|rules| !rules.is_empty())
    };
    let selects = || {
        let written = spec("podSelector")?.clone();
        let written: LabelSelector = serde_json::from_value(written).ok()?;

        Some(Selector::try_from(written).ok()?.matches(pod.labels()))
    };
    (allows("egress") || allows("ingress")) && selects().unwrap_or(true)
}

fn not_sealed(why: &str) -> Problem {
    let why = format!("The cluster cannot be shown to block the pod's traffic: {why}.");
    Problem::new(Code::Sandbox, why).remedy(
        "Use a namespace of its own, in a cluster that enforces network policies. \
         Or start a run without a sealed network: network = \"open\" under [sandbox].",
    )
}
