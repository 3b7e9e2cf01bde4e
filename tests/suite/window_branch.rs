//! In the window: from setting a folder up to a branch.

use crate::branches::REPOSITORY;
use paddock_tests::{
    assert_contains,
    model::{bash, say},
    repository,
    scene::Scene,
    window::{Window, desktop},
};

const COMMIT: &str = "//button[.='Commit']";

#[tokio::test]
async fn four_clicks_lead_from_a_typed_task_to_a_branch_and_a_comment_to_its_second_commit() {
    let _desktop = desktop().await;
    let work = "sed -i 's/^10$/ten/; s/^30$/thirty/' numbers; mkdir src; echo 'x = 1' > src/new.py";
    let scene = Scene::new([bash(work), say("Two numbers are words now.")]).await;
    scene.shell(REPOSITORY);
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Spell the numbers").await;
    window.press("Review changes").await;
    window.sees("thirty").await;
    window.screenshot("review").await;
    window.press("Create branch").await;
    window.find(COMMIT).await;
    window.screenshot("branch-dialog").await;
    window.click(COMMIT).await;
    window
        .sees("git push -u origin paddock/spell-the-numbers")
        .await;
    window.screenshot("branch-made").await;
    let added = || scene.shell("git diff main paddock/spell-the-numbers | grep '^+[a-z]' | xargs");
    assert_eq!(added(), "+ten +thirty +x = 1");

    window.press("Side by side").await;
    window
        .click("//button[@aria-label='Comment on line 30']")
        .await;
    window.fill("Comment", "Use a hyphen").await;
    window.screenshot("comment").await;
    window.press("Done").await;
    window.press("Viewed").await;
    window.frames().await;
    window.client.refresh().await.unwrap();
    scene.model.then([bash("sed -i s/thirty/thir-ty/ numbers")]);
    window.press("Send 1 comment").await;
    window.press("Since my last review").await;
    window.sees("thir-ty").await;
    assert!(!window.text().await.contains("x = 1"));
    window.screenshot("since-review").await;
    assert_contains!(
        scene.model.last_request(),
        r"numbers:30\n> thirty\nUse a hyphen"
    );

    window.press("All changes").await;
    window.press("Add to branch").await;
    window.click(COMMIT).await;
    paddock_tests::eventually("the second commit", async || {
        added().contains("thir-ty").then_some(())
    })
    .await;
    assert_eq!(
        scene.shell("git log -1 --format=%s paddock/spell-the-numbers"),
        "Address the review's comments"
    );
}

#[tokio::test]
async fn a_conflict_is_settled_and_one_hunk_is_applied() {
    let _desktop = desktop().await;
    let scene =
        Scene::in_virtual_shell([bash("sed -i 's/^15$/agent/; s/^30$/last/' numbers")]).await;
    scene.shell(REPOSITORY);
    let run = scene.finish("contained").await;
    scene.model.then([bash("echo 31 >> numbers")]);
    scene.finish("contained").await;
    scene.shell("sed -i 's/^15$/user/' numbers");
    let window = Window::open(&scene).await;
    window.sees("History").await;
    window
        .script(
            &format!("location.hash = '#/run/{run}/changes'"),
            Vec::new(),
        )
        .await;
    window.sees("Your change").await;
    window.sees("Another run changes the same files").await;
    window.screenshot("conflict").await;
    window.press("Use the agent's").await;
    window.click("//input[@aria-label='Hunk 2 of 2']").await;
    window.press("Apply").await;
    window
        .click("//section[@aria-label='Applied']//*[contains(text(), 'numbers')]")
        .await;
    window.sees("agent").await;
    window.no_longer_sees("1 of 2 hunks").await;
    window.screenshot("applied").await;
    assert_eq!(scene.shell("grep '[a-z]' numbers | xargs"), "mine agent");
}

#[tokio::test]
async fn a_folder_is_set_up_a_file_is_dropped_and_the_result_is_tried_in_a_terminal() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("cat ~/ready _version.py")]).await;
    scene.shell("git init -q; echo '_*' > .gitignore; echo 1.0 > _version.py; touch app.py");
    scene.put(
        ".devcontainer.json",
        r#"{ "postCreateCommand": "echo prepared > ~/ready" }"#,
    );
    scene.shell("convert -size 64x64 plasma: ../shot.png");
    let window = Window::open(&scene).await;
    window.fill("Folder", scene.folder.to_str().unwrap()).await;
    window.sees("The project may need 1 ignored file").await;
    window.screenshot("folder-offers").await;
    window.press("Use this set-up").await;
    window.sees("Set-up:").await;
    window.click("//button[.='Include']").await;
    window.no_longer_sees("The project may need").await;
    window.press("Folder settings").await;
    window.fill("Variables", "MODE=trial").await;
    window.screenshot("folder-settings").await;
    window.press("Save folder").await;
    window.no_longer_sees("Save folder").await;

    window.fill("Task", "Fix @ap").await;
    window
        .find("//*[@aria-label='Paths']//*[@role='option']")
        .await;
    window.type_keys("\u{e007}").await;
    let drag = repository().join("tests/rig/drag-file");
    scene.shell(&format!(
        "'{}' '{}/shot.png' 800 300",
        drag.display(),
        scene.root.path().display()
    ));
    window.sees("shot.png").await;
    window.screenshot("task-with-image").await;
    window.press("Start run").await;
    window.sees("Finished").await;
    assert_eq!(scene.model.results(), ["prepared\n1.0\n[exit 0]"]);
    assert_contains!(
        scene.model.last_raw_request(),
        "Fix @app.py",
        "data:image/png;base64,"
    );

    window.press("Sandbox").await;
    window.press("Open terminal").await;
    window.sees("/workspace $").await;
    window
        .type_keys("echo $MODE > mine; python3 -m http.server 8000\u{e007}")
        .await;
    window.sees("Serving HTTP").await;
    window.fill("Port", "8000").await;
    window.press("Preview").await;
    window.sees("http://127.0.0.1:").await;
    window.screenshot("terminal").await;
    let text = window.text().await;
    let url = text
        .split_whitespace()
        .find(|word| word.starts_with("http://127.0.0.1:"))
        .unwrap();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let page = client
        .get(format!("{}/mine", url.trim_end_matches('/')))
        .send()
        .await;
    assert_eq!(page.unwrap().text().await.unwrap(), "trial\n");
    window.press("Close terminal").await;
    window.press("Timeline").await;
    window.sees("changed files in a terminal").await;

    window.press("Settings").await;
    window.press("Clear unused").await;
    window.sees("Cleared").await;
    window.screenshot("disk").await;
}
