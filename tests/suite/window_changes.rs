//! In the real window, nothing of the user's goes without their choice, and what they reach for is
//! there.

use paddock_tests::{
    eventually,
    model::{bash, write},
    pair::COMMIT,
    scene::Scene,
    window::{Window, desktop},
};
use serde_json::json;

async fn open_run(window: &Window, run: &str, tab: &str) {
    window
        .script(
            "location.hash = arguments[0]",
            vec![json!(format!("#/run/{run}/{tab}"))],
        )
        .await;
}

#[tokio::test]
async fn apply_waits_for_the_right_branch_and_leaves_uncommitted_work_alone() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash(
        "git checkout -q notes; mv old new; echo fixed > app; mkdir out; touch out/report",
    )])
    .await;
    scene.shell(&format!(
        "echo 1 > notes; echo broken > app; seq 9 > old; \
         echo out/ > .gitignore; {COMMIT}; git branch stable"
    ));
    scene.shell("git commit -q --allow-empty -m second; echo work >> notes");
    let run = scene.finish("autonomous").await;
    scene.shell("git switch -q stable");

    let window = Window::open(&scene).await;
    open_run(&window, &run, "changes").await;
    window.sees("This run began on").await;
    window.sees("+1").await;
    window.screenshot("other-branch").await;
    window.press("Use the folder as it is").await;
    window.no_longer_sees("This run began on").await;
    window
        .click("//button[starts-with(., 'Apply')][not(@disabled)]")
        .await;
    window.sees("Applied 3 files").await;
    window.sees("Your choice").await;
    window.screenshot("your-choice").await;
    assert_eq!(
        scene.shell("ls; cat app notes"),
        "app\nnew\nnotes\nfixed\n1\nwork"
    );
}

#[tokio::test]
async fn a_message_is_withdrawn_and_a_run_goes_on_with_another_model() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("touch a")]).await;
    let window = Window::open(&scene).await;
    let mut owner = scene.spawn_run("balanced");
    let (run, _) = owner.question().await;
    scene
        .engine
        .runs
        .send_message(&run, "Second thoughts")
        .await
        .unwrap();
    owner.child.kill().await.unwrap();

    open_run(&window, &run, "conversation").await;
    window.sees("This would run in a new container").await;
    window.screenshot("new-container").await;
    window.press("Withdraw").await;
    window.no_longer_sees("Second thoughts").await;

    scene.write_config(&scene.config().replace("[models.test]", "[models.other]"));
    scene
        .cli(&["approve", &scene.question().await.id])
        .await
        .expect(0);
    window.client.refresh().await.unwrap();
    window.field("Another model").await;
    window.screenshot("another-model").await;
    window.press("Resume with this model").await;
    eventually("the file", async || scene.copied_file(&run, "a")).await;
    window.sees("Ready to review").await;
}

#[tokio::test]
async fn a_policy_is_renamed_and_deleted_once_nothing_needs_it() {
    let _desktop = desktop().await;
    let scene = Scene::new([write("a", "a")]).await;
    scene.put_own(
        "policies/mine.cedar",
        "permit (principal, action, resource);",
    );
    let window = Window::open(&scene).await;
    window.press("Policies").await;
    window.press("Mine").await;
    window.press("Rename policy").await;
    window.fill("New name", "ours").await;
    window.press("Save name").await;
    eventually("the new name", async || {
        scene
            .home
            .join("policies/ours.cedar")
            .exists()
            .then_some(())
    })
    .await;

    let run = scene.finish("ours").await;
    window.press("Delete policy").await;
    window.press("Delete for good").await;
    window.sees("has changes to review").await;
    window.screenshot("policy-in-use").await;
    scene.apply(&run).await;
    window.press("Delete policy").await;
    window.press("Delete for good").await;
    eventually("the file to go", async || {
        (scene.engine.policies.policy_files().len() == 4).then_some(())
    })
    .await;
}
