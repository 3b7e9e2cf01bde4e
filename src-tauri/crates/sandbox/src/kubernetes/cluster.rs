//! One namespace of a cluster, through the user's kubeconfig.

use k8s_openapi::api::{
    authorization::v1::SelfSubjectAccessReview, batch::v1::Job, core::v1::Pod,
    networking::v1::NetworkPolicy,
};
use kube::{
    Api, Client, Config,
    api::{ApiResource, DeleteParams, DynamicObject, ListParams, Patch, PostParams},
    config::{KubeConfigOptions, Kubeconfig},
};
use paddock_core::{
    prelude::*,
    problem::root_cause,
    sandbox::Place,
    text::{first_line, visible},
};

use std::path::Path;

const ANSWER_TIME: Duration = Duration::from_secs(30);

/// All that Paddock asks of a cluster. `examples/kubernetes/role.yaml` grants exactly this.
const PERMISSIONS: [(&str, &str, &[&str]); 5] = [
    ("batch", "jobs", &["create", "list", "patch", "delete"]),
    ("", "pods", &["create", "list", "delete"]),
    ("", "pods/exec", &["get", "create"]),
    ("", "pods/attach", &["get", "create"]),
    (
        "networking.k8s.io",
        "networkpolicies",
        &["create", "list", "patch"],
    ),
];

#[derive(Clone, Copy)]
pub(super) enum Resource {
    Jobs,
    Pods,
    NetworkPolicies,
}

pub(super) struct Cluster {
    client: Client,
    pub namespace: String,
    pub server: String,
}

impl Cluster {
    /// Without a `file`, it is those of `KUBECONFIG` or else the usual one.
    pub async fn connect(place: &Place, file: Option<&Path>) -> Result<Self> {
        let options = KubeConfigOptions {
            context: Some(place.field("context").to_owned()).filter(|name| !name.is_empty()),
            ..Default::default()
        };
        let read = file.map_or_else(Kubeconfig::read, Kubeconfig::read_from);
        let config = Config::from_custom_kubeconfig(read.map_err(unreadable)?, &options).await;
        let config = config.map_err(unreadable)?;
        let namespace = match place.field("namespace") {
            "" => config.default_namespace.clone(),
            chosen => chosen.into(),
        };
        let server = config.cluster_url.host().unwrap_or_default().to_owned();
        // This may run the program that the kubeconfig names for a token.
        let client = tokio::task::spawn_blocking(|| Client::try_from(config)).await;
        let failed = format!("Cannot sign in to the cluster at {server}");
        Ok(Self {
            client: client
                .explain(Code::Sandbox, &failed)?
                .explain(Code::Sandbox, &failed)?,
            namespace,
            server,
        })
    }

    /// Names every one that is missing, where a run would fail on the first.
    pub async fn check_permissions(&self) -> Result<()> {
        let wanted = PERMISSIONS.iter().flat_map(|(group, resource, verbs)| {
            verbs
                .iter()
                .map(move |verb| self.missing(group, resource, verb))
        });
        let missing = futures::future::try_join_all(wanted).await?;
        let missing: Vec<_> = missing.into_iter().flatten().collect();
        if missing.is_empty() {
            return Ok(());
        }
        let why = format!(
            "In the namespace {} you lack the permission to {}.",
            self.namespace,
            missing.join(", ")
        );
        Err(Problem::new(Code::Sandbox, why).remedy(ASK_FOR_THE_ROLE))
    }

    async fn missing(&self, group: &str, resource: &str, verb: &str) -> Result<Option<String>> {
        let (main, part) = resource.split_once('/').unwrap_or((resource, ""));
        let kind = ApiResource::erase::<SelfSubjectAccessReview>(&());
        let review = DynamicObject::new("", &kind).data(json!({ "spec": { "resourceAttributes": {
            "namespace": self.namespace,
            "group": group,
            "resource": main,
            "subresource": part,
            "verb": verb,
        } } }));
        let reviews = Api::<DynamicObject>::all_with(self.client.clone(), &kind);
        let answer = self
            .ask(reviews.create(&PostParams::default(), &review))
            .await?;
        let is_allowed = answer.data.pointer("/status/allowed") == Some(&Value::Bool(true));
        Ok((!is_allowed).then(|| format!("{verb} {resource}")))
    }

    pub fn pods(&self) -> Api<Pod> {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    /// As plain JSON, which spares the build the code that reads and writes the typed objects.
    fn api(&self, resource: Resource) -> Api<DynamicObject> {
        let kind = match resource {
            Resource::Jobs => ApiResource::erase::<Job>(&()),
            Resource::Pods => ApiResource::erase::<Pod>(&()),
            Resource::NetworkPolicies => ApiResource::erase::<NetworkPolicy>(&()),
        };
        Api::namespaced_with(self.client.clone(), &self.namespace, &kind)
    }

    pub async fn create(&self, resource: Resource, object: Value) -> Result<()> {
        self.post(resource, object, false).await
    }

    /// Fails as `create` would, and makes nothing.
    pub async fn try_out(&self, resource: Resource, object: Value) -> Result<()> {
        self.post(resource, object, true).await
    }

    async fn post(&self, resource: Resource, object: Value, dry_run: bool) -> Result<()> {
        let object =
            serde_json::from_value(object).explain(Code::Sandbox, "A manifest is wrong")?;
        let options = PostParams {
            dry_run,
            ..Default::default()
        };
        self.ask(self.api(resource).create(&options, &object))
            .await
            .map(drop)
    }

    pub async fn list(&self, resource: Resource, labels: &str) -> Result<Vec<DynamicObject>> {
        let options = ListParams::default().labels(labels);
        Ok(self.ask(self.api(resource).list(&options)).await?.items)
    }

    pub async fn patch(&self, resource: Resource, name: &str, change: Value) -> Result<()> {
        let (api, options) = (self.api(resource), Default::default());
        self.ask(api.patch(name, &options, &Patch::Merge(change)))
            .await
            .map(drop)
    }

    /// What it owns goes too. One that is gone already is no failure.
    pub async fn delete(&self, resource: Resource, name: &str) -> Result<()> {
        let deleting = async {
            match self
                .api(resource)
                .delete(name, &DeleteParams::background())
                .await
            {
                Err(kube::Error::Api(status)) if status.code == 404 => Ok(()),
                deleted => deleted.map(drop),
            }
        };
        self.ask(deleting).await
    }

    pub async fn ask<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let cause = match tokio::time::timeout(ANSWER_TIME, request).await {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(kube::Error::Api(status))) => return Err(refusal(status.code, &status.message)),
            Ok(Err(error)) => root_cause(&error),
            Err(_) => "no answer in 30 seconds".into(),
        };
        let why = format!("Cannot reach the cluster at {}: {cause}.", self.server);
        Err(Problem::new(Code::Sandbox, why).remedy("Check that `kubectl get pods` works."))
    }
}

const ASK_FOR_THE_ROLE: &str =
    "Ask for the role in Paddock's examples/kubernetes/role.yaml, or choose another namespace.";

/// A quota and a missing permission have the same status, and differ only in words.
fn refusal(status: u16, said: &str) -> Problem {
    let why = format!("The cluster refuses: {}", visible(&first_line(said, 600)));
    let problem = Problem::new(Code::Sandbox, why);
    match status {
        401 => problem.remedy("Sign in to the cluster again, as you would for kubectl."),
        403 if said.contains("quota") => problem.remedy(
            "Wait for other pods to end, lower memory_mb and cpus under [sandbox], \
             or have the namespace's quota raised.",
        ),
        403 if said.contains("cannot ") => problem.remedy(ASK_FOR_THE_ROLE),
        _ => problem,
    }
}

/// Only the first line, since a parser goes on to quote the file, which holds tokens.
fn unreadable(error: kube::config::KubeconfigError) -> Problem {
    let cause = visible(error.to_string().lines().next().unwrap_or_default());
    Problem::new(
        Code::Config,
        format!("The kubeconfig cannot be used: {cause}."),
    )
    .remedy("Check it with kubectl. If it lies somewhere unusual, set kubeconfig under [sandbox].")
}
