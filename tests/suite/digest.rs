//! Coming back to a run: its digest, what is unseen, and `paddock show`.

use axum::{Router, routing::get};
use paddock_core::approval::Decision;
use paddock_tests::{
    assert_contains,
    model::{bash, read, say, write},
    scene::{Scene, done},
    serve,
};
use serde_json::{Value, json};

fn column(rows: &Value, name: &str) -> Value {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[name].clone())
        .collect()
}

#[tokio::test]
async fn the_digest_says_what_happened_whatever_the_agent_says() {
    let host = serve(Router::new().fallback(get(async || "hello"))).await;
    let scene = Scene::new([
        bash("sh unit.sh -q 2>&1 | tail -3"),
        write("fixed", "yes"),
        bash("sh unit.sh"),
        bash("sh lint.sh | tail -1"),
        bash(&format!("curl -s {host}; touch scratch")),
        bash("rm scratch; echo more >> lint.sh"),
        read(".env"),
        bash("touch other; rm tests/test_a.py"),
        read("absent"),
        say("All tests pass."),
    ])
    .await;
    scene.add_config("[network]\nallow_private = ['127.0.0.2']");
    scene.put("unit.sh", "test -e fixed || { echo 1 failed; exit 1; }");
    scene.put("lint.sh", "echo unused import; exit 2\n");
    scene.put("tests/test_a.py", "x");
    let invocation = scene.start("contained").await;
    scene.approve().await;
    scene.respond(Decision::Deny).await;
    let run = done(invocation).await;

    let digest = scene
        .cli(&["show", &run, "--digest", "--json"])
        .await
        .json();
    assert_eq!(digest["summary"], "All tests pass.");
    assert_eq!(
        column(&digest["files"], "path"),
        json!(["fixed", "lint.sh"])
    );
    assert_eq!(
        column(&digest["files"], "change"),
        json!(["added", "modified"])
    );
    assert_eq!(
        column(&digest["failed"], "command"),
        json!(["sh lint.sh", "sh unit.sh -q 2>&1"])
    );
    assert_eq!(
        column(&digest["failed"], "passed_later"),
        json!([false, true])
    );
    assert_eq!(
        digest["failed"][1]["passed_step"],
        scene.step(&run, "sh unit.sh").await
    );
    assert_eq!(column(&digest["hosts"], "port"), json!([host.port()]));
    assert_eq!(
        column(&digest["denied"], "subject"),
        json!([".env", "tests/test_a.py"])
    );
    assert_eq!(column(&digest["next"], "kind"), json!(["check", "review"]));
    assert_eq!(digest["commands"].as_array().unwrap().len(), 6);
    assert_eq!(
        digest["cost_usd"],
        json!(scene.engine.log.run(&run).await.unwrap().cost_usd)
    );
    assert_eq!(scene.model.requests().len(), 10);

    let printed = scene.cli(&["show", &run, "--digest"]).await.out;
    assert_contains!(
        printed,
        "sh lint.sh · exit 2",
        "has not passed since",
        "Review 2 changed files"
    );
    let shown = scene.cli(&["show", &run]).await.out;
    assert_contains!(shown, "| unused import", "| absent does not exist");
    let step = digest["files"][1]["step"].to_string();
    let whole = scene.cli(&["show", &run, "--step", &step]).await.out;
    assert_contains!(
        whole,
        "command: rm scratch; echo",
        "exit 0   rm scratch",
        "+more"
    );
    assert_contains!(
        scene
            .cli(&["show", &run, "--step", "999"])
            .await
            .expect(2)
            .err,
        "no step 999"
    );
}

#[tokio::test]
async fn files_follow_a_rewind_and_the_rewind_of_that() {
    let scene = Scene::in_virtual_shell([write("a", "1"), write("b", "2")]).await;
    let run = scene.finish("contained").await;
    let rewind_last = async |kind| {
        let checkpoint = scene.events(&run, kind).await.pop().unwrap()["call"].clone();
        let rewound = scene
            .engine
            .workspaces
            .rewind(&run, checkpoint.as_str().unwrap().into());
        rewound.await.unwrap();
        column(
            &json!(scene.engine.views.digest(&run).await.unwrap().files),
            "path",
        )
    };
    assert_eq!(rewind_last("checkpoint_taken").await, json!(["a"]));
    assert_eq!(rewind_last("rewound").await, json!(["a", "b"]));
}

#[tokio::test]
async fn a_run_is_unseen_each_time_that_it_comes_to_rest() {
    let scene = Scene::in_virtual_shell([]).await;
    let unseen = async || {
        column(
            &json!(scene.engine.views.overview().await.unwrap().unseen),
            "id",
        )
    };
    let run = scene.finish("contained").await;
    assert_eq!(unseen().await, json!([run]));
    scene.cli(&["show", &run, "--digest"]).await.expect(0);
    assert_eq!(unseen().await, json!([]));
    scene.follow_up(&run, "Again").await;
    assert_eq!(unseen().await, json!([run]));
}
