//! A run that starts from a step of another.

use paddock_engine::runs::Fork;
use paddock_tests::{
    assert_contains,
    model::{bash, calls},
    scene::{PRICE, Scene, done},
};
use serde_json::json;

#[tokio::test]
async fn a_fork_has_its_steps_files_and_conversation_under_another_model_and_policy() {
    let both = calls(&[
        ("sandbox_bash", json!({ "command": "echo 1 >> a; rm gone" })),
        (
            "sandbox_bash",
            json!({ "command": "echo 2 >> a; touch later" }),
        ),
    ]);
    let scene = Scene::in_virtual_shell([both.signed("c2ln")]).await;
    scene.shell("echo 0 > a; touch gone; echo mine > private");
    let run = scene.finish("autonomous").await;
    scene.apply(&run).await;
    scene.add_config(&format!(
        "[models.other]\napi = 'anthropic'\nbase_url = '{}'\nmodel = 'other'\n{PRICE}",
        scene.model.url
    ));
    let policy = scene.policy(
        "permit (principal, action, resource); forbid (principal, action, resource) \
         when { context.input has path && context.input.path == \"private\" };",
    );
    scene.model.then([bash("cat a; ls")]);

    let fork = Fork {
        prompt: Some("Another way".into()),
        model: Some("other".into()),
        policies: vec![policy],
        budget: None,
    };
    let forked = done(
        scene
            .engine
            .runs
            .fork(&run, scene.step(&run, "echo 1").await, fork)
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(
        scene.model.results(),
        [
            "[exit 0]",
            "Not started. The run was forked before this call.",
            "0\n1\na\n[exit 0]"
        ]
    );
    let request = scene.model.last_request().to_string();
    assert!(
        request.contains("Do the task")
            && request.contains("Another way")
            && !request.contains("c2ln")
    );
    assert_eq!(
        (
            scene.copied_file(&run, "a").unwrap().as_str(),
            scene.apply(&forked).await.applied
        ),
        ("0\n1\n2\n", vec!["a".into(), "later".into()])
    );
    assert_eq!(scene.shell("cat a private; ls"), "0\n1\nmine\na\nprivate");
    assert_contains!(
        scene
            .engine
            .runs
            .fork(&forked, 1, Fork::default())
            .await
            .err()
            .unwrap(),
        "taken over"
    );
    assert_contains!(
        scene
            .engine
            .runs
            .fork(&run, 0, Fork::default())
            .await
            .err()
            .unwrap(),
        "nothing to answer"
    );
}
