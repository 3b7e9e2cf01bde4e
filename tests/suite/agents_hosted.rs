//! The real agents in Paddock's container, with the scripted model behind the relay.

use paddock_core::{
    approval::Decision,
    event::{Ending, Pause},
    model::Usage,
    sandbox::Place,
};
use paddock_engine::{
    inbox::Response,
    runs::{Invocation, NewRun, Resume},
};
use paddock_tests::{
    IMAGE,
    agents::Agent,
    assert_contains,
    cli::output,
    containers, docker, eventually,
    model::say,
    repository,
    scene::{Scene, done, ending},
    serve,
};
use serde_json::json;
use std::process::Stdio;

const KEY: &str = "sk-test-only-outside-0123456789";

fn new_run(scene: &Scene, agent: &str) -> NewRun {
    NewRun {
        agent: Some(agent.into()),
        policies: Vec::new(),
        ..scene.new_run("")
    }
}

async fn start(scene: &Scene, agent: &str) -> Invocation {
    scene
        .engine
        .runs
        .start(new_run(scene, agent))
        .await
        .unwrap()
}

async fn it_works_on_the_copy_under_the_gate(agent: Agent) {
    let scene = Scene::hosting(agent).await;
    // A project's own settings must not switch the gate off.
    scene.put(".claude/settings.json", r#"{ "disableAllHooks": true }"#);
    scene.put(".codex/config.toml", "[features]\nhooks = false");
    let workspace = "/workspace".as_ref();
    let told = scene.play([
        agent.write(workspace, "free.txt"),
        agent.write(workspace, "locked.txt"),
        agent.shell("touch asked-yes"),
        agent.shell("true && touch asked-no"),
        agent.shell("echo broken; exit 3"),
    ]);
    let invocation = start(&scene, agent.name()).await;
    scene.approve().await;
    scene
        .respond(Response {
            reason: Some("use the other name".into()),
            ..Decision::Deny.into()
        })
        .await;
    let run = done(invocation).await;

    assert_eq!(scene.changed_paths(&run).await, ["asked-yes", "free.txt"]);
    assert_eq!(scene.file("free.txt"), None);
    assert_contains!(told.results()[1], "locked");
    assert_contains!(told.results()[3], "use the other name");
    let digest = scene.engine.views.digest(&run).await.unwrap();
    assert_eq!(digest.summary, "All done.");
    assert_eq!(
        json!([digest.failed[0].command, digest.failed[0].result]),
        json!(["echo broken; exit 3", "exit 3"])
    );
    let summary = scene.engine.log.run(&run).await.unwrap();
    assert_eq!(summary.warnings, [""; 0]);
    assert!(summary.cost_usd >= "0.0027".parse().unwrap() && summary.reservations.is_empty());

    let checkpoints = scene.events(&run, "checkpoint_taken").await;
    let second = checkpoints[1]["call"].as_str().unwrap().into();
    scene.engine.workspaces.rewind(&run, second).await.unwrap();
    assert_eq!(scene.changed_paths(&run).await, ["free.txt"]);
    scene.follow_up(&run, "One more thing").await;
    assert_eq!(told.results().len(), 5, "the agent's own session goes on");
    assert_contains!(told.all(), "One more thing", "The user rewound");
    assert_eq!(scene.apply(&run).await.applied, ["free.txt"]);
}

async fn the_budget_stops_it(agent: Agent) {
    let scene = Scene::hosting(agent).await;
    // $0.15 a reply.

    let step = |number| {
        agent.shell(&format!("touch step-{number}")).using(Usage {
            input: 100,
            output: 10_000,
            ..Usage::default()
        })
    };
    let told = scene.play((0..6).map(step));
    let new = NewRun {
        budget: Some("0.62".parse().unwrap()),
        ..new_run(&scene, agent.name())
    };
    let invocation = scene.engine.runs.start(new).await.unwrap();
    let run = invocation.run.clone();
    let ended = ending(invocation).await;
    assert!(
        matches!(
            ended,
            Ending::Paused {
                pause: Pause::Budget { .. }
            }
        ),
        "{ended:?}"
    );
    let summary = scene.engine.log.run(&run).await.unwrap();
    assert!(
        summary.cost_usd <= summary.budget_usd,
        "{}",
        summary.cost_usd
    );
    assert!(
        (1..6).contains(&summary.changes.files),
        "{:?}",
        told.results()
    );

    let more = Resume {
        budget: Some("5".parse().unwrap()),
        ..Resume::default()
    };
    done(scene.engine.runs.resume(&run, more).await.unwrap()).await;
    assert_eq!(scene.changed_paths(&run).await.len(), 6);
}

async fn the_key_is_never_inside_and_a_kill_runs_nothing(agent: Agent) {
    let scene = Scene::hosting(agent).await;
    scene.write_config(
        &scene
            .config()
            .replace("[models.test]", "[models.test]\napi_key_env = 'MODEL_KEY'"),
    );
    scene.model.demand_key(KEY);
    scene.play([agent.shell("touch first"), agent.shell("touch asked")]);
    let mut command = scene.own_command(&[
        "run",
        "--on-ask",
        "wait",
        "--agent",
        agent.name(),
        "Do the task",
    ]);
    let mut paddock = command
        .env("MODEL_KEY", KEY)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let run = scene.foreign_question().await.run;

    let container = &containers(&run)[0];
    let user = docker(&format!("exec {container} stat -c %u:%g /workspace"));
    let search = |text: &str| {
        docker(&format!(
            "exec -u {user} {container} bash -c 'grep -rlsa -D skip {text} /proc/[0-9]*/environ \
         /proc/[0-9]*/cmdline /etc /home /run /tmp /workspace; true'"
        ))
    };
    assert_contains!(search("paddock-adds-the-ke[y]"), "environ");
    assert_eq!(search(&KEY.replace('9', "[9]")), "");
    assert!(!docker(&format!("inspect {container}")).contains(KEY));

    paddock.kill().await.unwrap();
    eventually("the container to go", async || {
        containers(&run).is_empty().then_some(())
    })
    .await;
    assert_eq!(
        output(&mut scene.own_command(&["approvals", "--json"]))
            .await
            .json(),
        json!([])
    );
    assert_eq!(
        scene.only_run().await.ending,
        Some(Pause::Interrupted.into())
    );
    assert_eq!(scene.changed_paths(&run).await, ["first"]);
}

macro_rules! for_each_agent {
    ($($module:ident $agent:ident),*) => {$(
        mod $module {
            #[tokio::test]
            async fn it_works_on_the_copy_under_the_gate() {
                super::it_works_on_the_copy_under_the_gate(super::Agent::$agent).await
            }

            #[tokio::test]
            async fn the_budget_stops_it() {
                super::the_budget_stops_it(super::Agent::$agent).await
            }

            #[tokio::test]
            async fn the_key_is_never_inside_and_a_kill_runs_nothing() {
                super::the_key_is_never_inside_and_a_kill_runs_nothing(super::Agent::$agent).await
            }
        }
    )*};
}

for_each_agent!(claude Claude, codex Codex);

/// An agent that Paddock knows nothing of. It runs each line of its prompt that starts with `$`.
async fn scene_with_small_agent() -> Scene {
    let scene = Scene::for_agent(Agent::Codex).await;
    let program = std::fs::read(repository().join("tests/rig/small_agent.py")).unwrap();
    let site = serve(axum::Router::new().route(
        "/agent.py",
        axum::routing::get(async move || program.clone()),
    ))
    .await;
    scene.add_config(&format!(
        "[agents.small]\ncommand = 'python3 /opt/agent/agent.py'\ninstall_image = '{IMAGE}'\n\
         install = 'curl -fsSO http://{site}/agent.py'\n[network]\nallow_private = ['{site}']"
    ));
    scene
}

async fn give(scene: &Scene, task: &str) -> Invocation {
    scene
        .engine
        .runs
        .start(NewRun {
            task: task.into(),
            ..new_run(scene, "small")
        })
        .await
        .unwrap()
}

#[tokio::test]
async fn another_agent_is_a_few_lines_of_configuration() {
    let scene = scene_with_small_agent().await;
    let invocation = give(
        &scene,
        "$ touch free\n$ touch asked\n$ touch /opt/agent/changed\n!echo A=1 >.env",
    )
    .await;
    assert_eq!(
        scene.respond(Decision::Deny).await.input["command"],
        "touch asked"
    );
    let run = done(invocation).await;
    assert_eq!(scene.changed_paths(&run).await, [".env", "free"]);
    assert_contains!(
        scene.engine.views.digest(&run).await.unwrap().summary,
        "Read-only file system"
    );
}

#[tokio::test]
async fn what_an_agent_changes_without_asking_is_judged_all_the_same() {
    let scene = scene_with_small_agent().await;
    let policy = scene.policy(
        r#"permit (principal, action, resource);
        forbid (principal, action == Action::"change_file", resource)
        when { context.input.path == "locked.txt" };"#,
    );
    assert!(scene.config().contains(&policy));
    let run = done(give(&scene, "!touch locked.txt").await).await;
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn the_relay_passes_on_only_what_it_can_price() {
    let scene = scene_with_small_agent().await;
    let post = |path: &str, more: serde_json::Value| {
        let body =
            paddock_core::merged([json!({ "model": Agent::Codex.model(), "input": [] }), more]);
        format!("!curl -s -o /dev/null -w '%{{http_code}} ' $OPENAI_BASE_URL/{path} -d '{body}'\n")
    };
    let task = [
        post(
            "responses",
            json!({ "max_output_tokens": 999_999, "model": "a-dearer-one" }),
        ),
        post("responses", json!({ "service_tier": "priority" })),
        post("responses", json!({ "tools": [{ "type": "web_search" }] })),
        post(
            "responses",
            json!({ "input": [{ "image_url": "https://example.invalid/a" }] }),
        ),
        post("files", json!({})),
    ];
    scene.model.then([say("fine")]);
    let run = done(give(&scene, &task.concat()).await).await;
    assert_eq!(
        scene.engine.views.digest(&run).await.unwrap().summary,
        "200 400 400 400 400"
    );
    assert_eq!(scene.model.requests().len(), 1);
    assert_eq!(scene.model.last_request()["model"], Agent::Codex.model());
    assert!(scene.model.last_request()["max_output_tokens"].as_u64() < Some(999_999));
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().cost_usd,
        "0.00045".parse().unwrap()
    );
}

#[tokio::test]
async fn a_hosted_agents_connections_are_judged_and_a_stop_ends_it() {
    let scene = scene_with_small_agent().await;
    scene.policy(
        r#"permit (principal, action, resource);
        @requireApproval permit (principal, action == Action::"network_connect", resource);"#,
    );
    let site = serve(axum::Router::new()).await;
    let invocation = give(&scene, &format!("$ curl -s http://{site}/")).await;
    assert_contains!(scene.question().await.subject(), "127.0.0.2");
    let run = invocation.run.clone();
    scene.engine.runs.stop(&run).await.unwrap();
    assert_eq!(ending(invocation).await, Ending::Stopped);
    assert!(
        scene.engine.inbox.approvals().await.unwrap().is_empty() && containers(&run).is_empty()
    );
}

#[tokio::test]
async fn an_agent_that_cannot_work_says_why() {
    let scene = Scene::for_agent(Agent::Codex).await;
    scene.add_config(&format!(
        "[agents.gone]\ncommand = 'no-such-agent --acp'\n\
         [agents.broken]\ncommand = 'x'\ninstall = 'echo no disk; false'\ninstall_image = '{IMAGE}'"
    ));
    let refusal = async |new| {
        scene
            .engine
            .runs
            .start(new)
            .await
            .err()
            .unwrap()
            .to_string()
    };
    assert_contains!(
        refusal(new_run(&scene, "claude")).await,
        "needs a model with Anthropic's API"
    );
    assert_contains!(
        refusal(new_run(&scene, "cloude")).await,
        "broken, claude, codex, gone"
    );
    let in_virtual_shell = NewRun {
        place: Some(Place::of("virtual")),
        ..new_run(&scene, "codex")
    };
    assert_contains!(refusal(in_virtual_shell).await, "only in a container");
    for (agent, cause) in [
        ("gone", "no-such-agent: command not found"),
        ("broken", "no disk"),
    ] {
        assert_contains!(
            json!(ending(start(&scene, agent).await).await),
            "failed",
            cause
        );
    }
}

#[tokio::test]
async fn a_refused_key_fails_the_run_at_once() {
    let scene = Scene::hosting(Agent::Claude).await;
    scene.model.demand_key(KEY);
    assert_contains!(
        json!(ending(start(&scene, "claude").await).await),
        r#""code":"key""#
    );
}
