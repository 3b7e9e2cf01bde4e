//! What a killed process leaves behind.

use paddock_core::{approval::Decision, summary::Status};
use paddock_sandbox::docker::{INSTALLATION_LABEL, RUN_LABEL};
use paddock_tests::{
    IMAGE, assert_contains, containers, docker, eventually,
    model::{Turn, bash, calls},
    scene::Scene,
};
use serde_json::json;

#[tokio::test]
async fn an_approval_survives_a_kill_and_an_answer_from_the_command_line_waits_for_resume() {
    let scene = Scene::new([bash("echo ran >> count")]).await;
    let mut running = scene.spawn_run("balanced");
    let (run, id) = running.question().await;
    running.child.kill().await.unwrap();

    assert_eq!(
        scene.cli(&["approvals", "--json"]).await.json()[0]["id"],
        id
    );
    assert_contains!(
        scene.cli(&["approve", &id]).await.expect(0).err,
        &format!("paddock resume {run}")
    );
    assert_contains!(
        scene.cli(&["approve", &id]).await.expect(1).err,
        "already been answered"
    );
    assert_eq!(
        (
            scene.engine.log.run(&run).await.unwrap().status,
            scene.copied_file(&run, "count")
        ),
        (Status::Paused, None)
    );

    scene.cli(&["resume", &run]).await.expect(0);
    scene.cli(&["resume", &run]).await.expect(0);
    assert_eq!(scene.copied_file(&run, "count").unwrap(), "ran\n");
}

#[tokio::test]
async fn an_approval_whose_tool_is_gone_passes_to_no_other_call() {
    let pair = [
        (
            "deploy_production",
            json!({ "version": "1", "replicas": 2 }),
        ),
        ("sandbox_bash", json!({ "command": "echo own" })),
    ];
    let scene = Scene::new([calls(&pair)]).await;
    scene.install_example("operations");
    let mut running = scene.spawn_run("balanced");
    let (run, id) = running.question().await;
    running.child.kill().await.unwrap();
    scene.cli(&["approve", &id]).await.expect(0);
    scene.add_config("[plugins]\ndisabled = ['operations']");

    scene.cli(&["resume", &run]).await.expect(0);
    assert_contains!(scene.model.results()[0], "There is no tool named");
    assert_eq!(scene.model.results()[1], "own\n[exit 0]");
    assert_eq!(scene.events(&run, "approval_answered").await[0]["id"], id);
}

#[tokio::test]
async fn an_answer_in_the_window_resumes_a_run_that_nobody_owns() {
    let scene = Scene::new([bash("echo ran >> count")]).await;
    let mut running = scene.spawn_run("balanced");
    let (run, id) = running.question().await;
    running.child.kill().await.unwrap();

    scene
        .engine
        .inbox
        .answer(&id, Decision::Approve.into(), "window")
        .await
        .unwrap();
    scene
        .until("the end", async || {
            (scene.engine.log.run(&run).await.unwrap().status == Status::Done).then_some(())
        })
        .await;
    assert_eq!(scene.copied_file(&run, "count").unwrap(), "ran\n");
}

#[tokio::test]
async fn a_call_that_had_started_is_never_repeated() {
    let commands = ["echo ran >> count; sleep 60", "touch second"]
        .map(|command| ("sandbox_bash", json!({ "command": command })));
    let scene = Scene::new([calls(&commands)]).await;
    let mut running = scene.spawn_run("autonomous");
    let run = running.next("tool_started").await["run"]
        .as_str()
        .unwrap()
        .to_owned();
    eventually("the effect", async || {
        scene
            .copied_file(&run, "count")
            .filter(|text| !text.is_empty())
    })
    .await;
    running.child.kill().await.unwrap();

    let listed = &scene.cli(&["runs", "--json"]).await.json()[0];
    assert_eq!(
        json!([listed["status"], listed["ending"]["pause"]["reason"]]),
        json!(["paused", "unknown_outcome"])
    );
    scene.cli(&["resume", &run]).await.expect(0);
    assert_contains!(scene.model.results()[0], "outcome unknown");
    assert_eq!(scene.outcomes(&run).await, ["interrupted", "not_started"]);
    assert_eq!(scene.copied_file(&run, "count").unwrap(), "ran\n");
}

#[tokio::test]
async fn a_kill_during_a_model_call_costs_its_input_and_the_output_that_the_time_allows() {
    let scene = Scene::new([Turn::Stall("Thinking")]).await;
    let mut running = scene.spawn_run("balanced");
    let reserved = running.next("budget_reserved").await;
    running.child.kill().await.unwrap();

    let listed = &scene.cli(&["runs", "--json"]).await.json()[0];
    assert_eq!(
        json!([
            listed["status"],
            listed["estimated_usd"],
            listed["reserved_usd"]
        ]),
        json!(["paused", listed["cost_usd"], 0.0])
    );
    let cost = listed["cost_usd"].as_f64().unwrap();
    assert!(
        cost > 0.0 && cost < reserved["amount_usd"].as_f64().unwrap(),
        "{cost}"
    );
}

#[tokio::test]
async fn a_kill_ends_this_installations_containers_and_no_others() {
    let mine = Scene::new([bash("make")]).await;
    let theirs = Scene::new([bash("echo untouched")]).await;
    let mut killed = mine.spawn_run("strict");
    let mut spared = theirs.spawn_run("strict");
    let ((my_run, _), (their_run, their_question)) =
        (killed.question().await, spared.question().await);
    let their_containers = containers(&their_run);
    killed.child.kill().await.unwrap();
    eventually("the container to end with its process", async || {
        containers(&my_run).is_empty().then_some(())
    })
    .await;

    // One that did not notice, as after a crash between creating and attaching.
    let installation = std::fs::read_to_string(mine.home.join("installation")).unwrap();
    docker(&format!(
        "run -d --rm --network none -l {INSTALLATION_LABEL}={installation} \
         -l {RUN_LABEL}={my_run} {IMAGE} sleep 120"
    ));
    mine.cli(&["doctor"]).await.expect(0);
    theirs.cli(&["doctor"]).await.expect(0);

    assert_eq!((containers(&my_run).len(), their_containers.len()), (0, 1));
    assert_eq!(containers(&their_run), their_containers);
    theirs.cli(&["approve", &their_question]).await.expect(0);
    assert_eq!(
        (spared.status().await, theirs.model.results()),
        (0, vec!["untouched\n[exit 0]".into()])
    );
}
