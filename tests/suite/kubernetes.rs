//! What is particular to a pod. `scripts/test --long cluster` starts the cluster and runs these.

use paddock_core::event::Ending;
use paddock_tests::{
    IMAGE, assert_contains,
    cluster::Namespace,
    eventually,
    model::{Turn, bash, history, say},
    scene::{Scene, done, ending},
    serve,
};
use serde_json::{Value, json};

async fn scene(
    sort: &str,
    settings: &str,
    script: impl IntoIterator<Item = Turn>,
) -> (Scene, Namespace) {
    let scene = Scene::new(script).await;
    let namespace = scene.make_namespace(sort);
    let settings =
        format!("[sandbox]\nkind = 'kubernetes'\nkubeconfig = '../kubeconfig'\n{settings}");
    scene.write_config(&scene.config().replace("[sandbox]", &settings));
    (scene, namespace)
}

/// Why a run does not start. The model is never asked, and nothing is left in the cluster.
async fn refusal(scene: &Scene, namespace: &Namespace) -> String {
    let problem = match scene.engine.runs.start(scene.new_run("contained")).await {
        Err(problem) => problem,
        Ok(invocation) => match ending(invocation).await {
            Ending::Failed { problem } => problem,
            other => panic!("{other:?}"),
        },
    };
    assert!(scene.model.requests().is_empty());
    until_empty(namespace).await;
    problem.to_string()
}

async fn until_empty(namespace: &Namespace) {
    eventually("an empty namespace", async || {
        namespace.objects().is_empty().then_some(())
    })
    .await;
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn a_pod_is_hardened_and_sealed_and_reaches_hosts_only_by_permission() {
    let address = serve(axum::Router::new().fallback(async || "from outside")).await;
    let look = r#"id -u; grep -E 'CapEff|NoNewPrivs|Seccomp:' /proc/self/status; ls /run/secrets
        touch /usr/x; timeout 2 bash -c ': <>/dev/tcp/$KUBERNETES_SERVICE_HOST/443'; echo api $?"#;
    let script = [
        bash(look),
        bash(&format!("curl -s http://{address}/; echo \" $GREETING\"")),
    ];
    let (scene, namespace) = scene("sealed", "memory_mb = 512\ncpus = 1", script).await;
    scene.add_config(&format!(
        "[network]\nallow_private = ['127.0.0.2']\n[folders.'{}'.env]\nGREETING = \"it's $HOME\"",
        scene.folder.display()
    ));
    let invocation = scene.start("contained").await;

    // The first question is about the host: the command itself ran unasked.
    let question = scene.question().await;
    assert_eq!(question.input["host"], "127.0.0.2");
    let pods = namespace.kubectl("get pods --selector app.paddock.run --output json");
    let pod = &serde_json::from_str::<Value>(&pods).unwrap()["items"][0]["spec"];
    assert_eq!(
        pod["initContainers"][0]["resources"]["limits"],
        json!({ "cpu": "1", "memory": "512Mi", "ephemeral-storage": "20Gi" })
    );
    scene.approve().await;
    done(invocation).await;

    let results = scene.model.results();
    assert_contains!(
        results[0],
        "1000\n",
        "CapEff:\t0000000000000000",
        "NoNewPrivs:\t1",
        "Seccomp:\t2"
    );
    assert_contains!(
        results[0],
        "'/run/secrets': No such file",
        "Read-only file system",
        "api 124"
    );
    assert_contains!(results[1], "from outside it's $HOME");
    assert_eq!(
        namespace.kubectl("get pods --selector app.paddock.run --output name"),
        ""
    );
    until_empty(&namespace).await;
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn a_cluster_that_enforces_nothing_is_refused_unless_the_user_goes_without() {
    let (scene, namespace) = scene("open", "", [bash("touch made")]).await;
    assert_contains!(
        refusal(&scene, &namespace).await,
        "cannot be shown to block",
        "still reaches",
        "network = \"open\""
    );

    scene.write_config(
        &scene
            .config()
            .replace("[sandbox]", "[sandbox]\nnetwork = 'open'"),
    );
    let invocation = scene.start("contained").await;
    assert_eq!(scene.approve().await.input["command"], "touch made");
    let run = done(invocation).await;
    let protections = &scene.events(&run, "sandbox_ready").await[0]["protections"];
    let lacking = protections
        .as_array()
        .unwrap()
        .iter()
        .filter(|each| each["holds"] == false);
    assert_contains!(json!(Vec::from_iter(lacking)), "The network is not sealed");
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn a_cluster_that_blocks_only_pods_is_refused() {
    let (scene, namespace) = scene("leaky", "", []).await;
    assert_contains!(
        refusal(&scene, &namespace).await,
        "still reaches the cluster's API"
    );
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn another_policy_that_opens_the_pod_is_named_and_one_for_other_pods_does_no_harm() {
    let (scene, namespace) = scene("sealed", "", []).await;
    let apply = |selector: Value| {
        let policy = json!({
            "apiVersion": "networking.k8s.io/v1",
            "kind": "NetworkPolicy",
            "metadata": { "name": "allow-dns" },
            "spec": { "podSelector": selector, "egress": [{ "ports": [{ "port": 53 }] }] },
        });
        namespace.kubectl(&format!("apply --filename - <<<'{policy}'"));
    };
    apply(json!({}));
    assert_contains!(
        format!("{:?}", ending(scene.start("contained").await).await),
        "the network policy allow-dns"
    );
    apply(json!({ "matchLabels": { "app": "web" } }));
    scene.finish("contained").await;
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn missing_permissions_a_full_quota_and_an_unknown_class_each_have_their_error() {
    let (scene, namespace) = scene("sealed", "", []).await;
    let usual = scene.config();
    scene.write_config(&usual.replace("[sandbox]", "[sandbox]\nruntime_class = 'gvisor'"));
    assert_contains!(
        refusal(&scene, &namespace).await,
        "RuntimeClass \"gvisor\" not found"
    );

    scene.write_config(&usual);
    namespace.kubectl("create quota small --hard limits.memory=1Gi");
    namespace.kubectl("wait --for jsonpath={.status.hard} quota/small");
    assert_contains!(
        refusal(&scene, &namespace).await,
        "exceeded quota: small",
        "lower memory_mb"
    );

    namespace.kubectl(
        r#"patch role paddock --type json --patch '[{"op": "remove", "path": "/rules/2"}]'"#,
    );
    assert_contains!(
        refusal(&scene, &namespace).await,
        "lack the permission to get pods/exec, create pods/exec, get pods/attach, \
         create pods/attach.",
        "role.yaml"
    );
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn an_image_that_cannot_be_pulled_is_named_and_the_run_goes_on_with_another() {
    let (scene, namespace) = scene("sealed", "", [bash("echo here")]).await;
    // The cluster's own loopback, where nothing listens.
    let absent = "127.0.0.1:1/absent:1";
    scene.write_config(&scene.config().replace(IMAGE, absent));
    assert_contains!(
        refusal(&scene, &namespace).await,
        &format!("cannot pull the image {absent}"),
        "connection refused"
    );

    let run = scene.engine.history.runs("", 1).await.unwrap().remove(0).id;
    scene
        .engine
        .workspaces
        .change_image(&run, IMAGE)
        .await
        .unwrap();
    scene.resume_until_done(&run).await;
    assert_eq!(scene.model.results(), ["here\n[exit 0]"]);
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn a_run_whose_pod_is_evicted_or_deleted_resumes_from_its_last_checkpoint() {
    for way in ["evicted", "deleted"] {
        let script = [
            bash("echo kept > first"),
            bash("echo lost > second; echo waiting; sleep 600"),
            bash("echo refused"),
            bash("cat first; ls"),
        ];
        let (scene, namespace) = scene("sealed", "", script).await;
        let invocation = scene.start("contained").await;
        let run = invocation.run.clone();
        scene.until_output(&run, "waiting").await;
        let pod = namespace.kubectl(
            "get pods --selector app.paddock.run --output jsonpath={.items[0].metadata.name}",
        );
        let eviction =
            json!({ "apiVersion": "policy/v1", "kind": "Eviction", "metadata": { "name": pod } });
        namespace.kubectl(&match way {
            "deleted" => format!("delete pod {pod} --wait=false"),
            _ => format!(
                "create --raw /api/v1/namespaces/{}/pods/{pod}/eviction -f - <<<'{eviction}'",
                namespace.0
            ),
        });

        assert_contains!(
            format!("{:?}", ending(invocation).await),
            "Failed",
            "The pod was",
            way
        );
        until_empty(&namespace).await;
        scene.resume_until_done(&run).await;
        assert_eq!(
            scene.model.results().last().unwrap(),
            "kept\nfirst\n[exit 0]"
        );
        assert_contains!(
            scene.model.requests().last().unwrap(),
            "The sandbox was lost"
        );
        assert_eq!(scene.changed_paths(&run).await, ["first"]);
    }
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn no_pod_outlives_a_paddock_that_is_killed_whatever_runs_in_it() {
    let cling = "trap '' TERM HUP
        env -i setsid sh -c 'while :; do echo >/proc/1/fd/0; sleep 1; done' & touch up";
    let (scene, namespace) = scene("sealed", "", [bash(cling), bash("sleep 600")]).await;
    let mut running = scene.spawn_run("contained");
    running.next("checkpoint_taken").await;
    assert_contains!(
        namespace.objects(),
        "job.batch/paddock-",
        "pod/paddock-",
        "networkpolicy"
    );
    running.child.kill().await.unwrap();
    until_empty(&namespace).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs a cluster"]
async fn a_pod_ends_when_paddock_falls_silent_but_not_while_it_only_waits() {
    let (silent, abandoned) = scene("sealed", "", [bash("touch a")]).await;
    let (patient, _kept) = scene("sealed", "", [bash("touch a")]).await;
    // This one starts first, so it has waited longer by the time that the other's pod is gone.
    let invocation = patient.start("strict").await;
    patient.question().await;
    let mut running = silent.spawn_run("strict");
    running.question().await;
    // As when a laptop sleeps, the connection stays open.
    silent.shell(&format!("kill -STOP {}", running.child.id().unwrap()));
    abandoned.kubectl("wait --for delete --timeout 240s pod --selector app.paddock.run");
    until_empty(&abandoned).await;

    patient.approve().await;
    assert_eq!(patient.changed_paths(&done(invocation).await).await, ["a"]);
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn a_port_of_the_pod_can_be_previewed() {
    let serve = "echo served > page; python3 -u -m http.server 8000";
    let (scene, _namespace) = scene("sealed", "", [bash(serve)]).await;
    let invocation = scene.start("contained").await;
    let run = invocation.run.clone();
    scene.until_output(&run, "Serving HTTP").await;
    let port = scene
        .engine
        .workspaces
        .forward_port(&run, 8000)
        .await
        .unwrap();
    let page = reqwest::get(format!("http://127.0.0.1:{port}/page"))
        .await
        .unwrap();
    assert_eq!(page.text().await.unwrap(), "served\n");
    scene.engine.runs.stop(&run).await.unwrap();
    assert_eq!(ending(invocation).await, Ending::Stopped);
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn the_home_and_what_the_set_up_installed_last_into_a_follow_up() {
    let script = [
        bash("echo later > ~/second"),
        say("done"),
        bash("cat ~/first ~/second"),
    ];
    let (scene, _namespace) = scene("sealed", "", script).await;
    scene.add_config(&format!(
        "[folders.'{}']\nsetup = 'echo installed > ~/first'",
        scene.folder.display()
    ));
    let run = scene.finish("contained").await;
    scene.follow_up(&run, "Go on").await;
    assert_eq!(scene.model.results()[1], "installed\nlater\n[exit 0]");

    scene.put_own(&format!("runs/{run}/copy/home.tar"), "damaged");
    scene.follow_up(&run, "Once more").await;
    assert_contains!(
        json!(scene.events(&run, "warned").await),
        "The home may lack what it had"
    );
}

#[tokio::test]
#[ignore = "needs a cluster"]
async fn twenty_runs_at_once_each_get_their_own_pod_and_their_own_files() {
    const RUNS: usize = 20;
    let (scene, namespace) = scene("sealed", "", []).await;
    scene.model.improvise(|request| {
        let task = request["messages"][1]["content"]
            .as_str()
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap();
        match history(request).1.len() {
            0 => bash(&format!("echo {task} > {task}")),
            _ => say("done"),
        }
    });
    let mut invocations = Vec::new();
    for number in 0..RUNS {
        let new = paddock_engine::runs::NewRun {
            task: format!("file-{number}"),
            ..scene.new_run("strict")
        };
        invocations.push(scene.engine.runs.start(new).await.unwrap());
    }
    // Each waits for its answer in a pod of its own.
    let mut updates = scene.engine.log.subscribe();
    let all_ask = async {
        while scene.engine.inbox.approvals().await.unwrap().len() < RUNS {
            let _ = updates.recv().await;
        }
    };
    tokio::time::timeout(paddock_tests::PATIENCE * 6, all_ask)
        .await
        .unwrap();
    let pods = namespace.kubectl(
        "get pods --selector app.paddock.run --field-selector status.phase=Running --output name",
    );
    assert_eq!(pods.lines().count(), RUNS);
    for _ in 0..RUNS {
        scene.approve().await;
    }
    for (number, invocation) in invocations.into_iter().enumerate() {
        assert_eq!(
            scene.changed_paths(&done(invocation).await).await,
            [format!("file-{number}")]
        );
    }
    until_empty(&namespace).await;
}

#[tokio::test]
async fn a_place_that_cannot_be_used_says_why_without_a_cluster() {
    let scene = Scene::new([]).await;
    let usual = scene.config();
    let refusal = async |settings: &str, place: &str| {
        scene.write_config(&usual.replace(
            "[sandbox]",
            &format!("[sandbox]\nkubeconfig = 'kube'\n{settings}"),
        ));
        let refused = scene.cli(&["run", "--sandbox", place, "task"]).await;
        assert_ne!(refused.status, 0);
        refused.err
    };
    assert_contains!(
        refusal("", "kubernetes").await,
        "The kubeconfig cannot be used",
        "set kubeconfig under"
    );
    assert_contains!(
        refusal("", "kubernetes:../other").await,
        "is no name for a namespace"
    );
    assert_contains!(
        refusal("network = 'yes'", "kubernetes").await,
        "network can only be \"open\""
    );

    scene.put_own("kube", "users: [{name: me, user: {token: hunter2-token}}\n");
    assert!(!refusal("", "kubernetes").await.contains("hunter2"));
    let port = paddock_tests::free_port();
    scene.put_own(
        "kube",
        format!(
            "current-context: one\ncontexts: [{{name: one, context: {{cluster: own, user: me}}}}]\n\
         clusters: [{{name: own, cluster: {{server: 'http://127.0.0.1:{port}'}}}}]\n\
         users: [{{name: me, user: {{}}}}]\n"
        ),
    );
    assert_contains!(
        refusal("", "kubernetes").await,
        "Cannot reach the cluster at 127.0.0.1: Connection refused"
    );
    // A sandbox that is chosen for one run keeps the file's other settings.
    assert_contains!(
        refusal("context = 'two'", "kubernetes:mine").await,
        "kubeconfig cannot be used",
        "two"
    );
}
