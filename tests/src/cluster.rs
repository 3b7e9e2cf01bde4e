//! The one-node cluster of `tests/rig/with-kube`, with a namespace for each scene.

use crate::{repository, scene::Scene, shell};
use std::path::Path;

pub fn kubectl(arguments: &str) -> String {
    shell(Path::new("/"), &format!("kubectl {arguments}"))
}

/// It admits only hardened pods, and Paddock has only the role that it ships.
pub struct Namespace(pub String);

impl Namespace {
    pub fn kubectl(&self, arguments: &str) -> String {
        kubectl(&format!("--namespace {} {arguments}", self.0))
    }

    /// The names of all that Paddock may have made in it.
    pub fn objects(&self) -> String {
        self.kubectl("get jobs,pods,networkpolicies --output name")
    }
}

impl Scene {
    /// Writes `kubeconfig` beside the home. The rig enforces no policy in a namespace whose `sort`
    /// is "open", and only between pods in a "leaky" one.
    pub fn make_namespace(&self, sort: &str) -> Namespace {
        let name = format!("{sort}-{}", paddock_core::new_id());
        let role = repository().join("examples/kubernetes/role.yaml");
        let script = format!(
            r#"kubectl create namespace {name}
            kubectl label namespace {name} pod-security.kubernetes.io/enforce=restricted
            here() {{ kubectl --namespace {name} "$@"; }}
            here apply --filename '{}'
            here create serviceaccount user
            here create rolebinding user --role paddock --serviceaccount {name}:user
            here wait --for create serviceaccount/default
            sed -e "s/token: .*/token: $(here create token user)}}}}]/" \
              -e 's/user: admin/&, namespace: {name}/' "$KUBECONFIG" >kubeconfig"#,
            role.display()
        );
        shell(self.root.path(), &script);
        Namespace(name)
    }
}
