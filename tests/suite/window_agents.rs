//! Other people's agents in the window.

use paddock_tests::{
    agents::{Agent, before_shell, prompt, stop},
    assert_contains,
    scene::Scene,
    window::{Window, desktop},
};

#[tokio::test]
async fn a_person_connects_an_agent_answers_it_and_disconnects_it() {
    let _desktop = desktop().await;
    let scene = Scene::for_agent(Agent::Claude).await;
    let settings = scene.root.path().join("CLAUDE_CONFIG_DIR/settings.json");
    let window = Window::open(&scene).await;
    window.press("Settings").await;
    window
        .click("//button[@aria-label='Connect Claude Code']")
        .await;
    window.sees("hook claude --wait").await;
    window.screenshot("connect").await;
    assert!(!settings.exists());
    window.press("Add the hooks").await;
    window.sees("Waiting for its first event").await;

    scene
        .hook(&["claude"], prompt("Tidy up the logs"))
        .await
        .expect(0);
    window.sees("Last heard from").await;
    window.screenshot("connected").await;
    let person = async {
        window.press("Tidy up the logs").await;
        window.sees("with no sandbox and no undo").await;
        window.screenshot("connected-run").await;
        window.press("Approve").await;
    };
    let (reply, ()) = tokio::join!(
        scene.hook(&["claude"], before_shell("rm asked.log")),
        person
    );
    assert_eq!(reply.denial(), None);
    scene.hook(&["claude"], stop()).await.expect(0);
    window.sees("Finished").await;
    assert_contains!(
        window.text().await,
        "There is no sandbox",
        "no working copy",
        "named with @"
    );

    window.press("Settings").await;
    window
        .click("//button[@aria-label='Disconnect Claude Code']")
        .await;
    window.press("Take the hooks out").await;
    window.no_longer_sees("Last heard from").await;
    assert!(!settings.exists());
}

#[tokio::test]
async fn a_person_chooses_an_agent_and_reviews_its_work() {
    let _desktop = desktop().await;
    let scene = Scene::hosting(Agent::Claude).await;
    scene.play([Agent::Claude.shell("echo made >asked.txt")]);
    let window = Window::open(&scene).await;
    window.choose("Agent", "Codex").await;
    window.sees("None of your models").await;
    window.choose("Agent", "Claude Code").await;
    window.click("//label[.='Agent']").await;
    window.screenshot("new-run-agent").await;
    window.start_run(&scene, "Make a file").await;
    window.press("Approve").await;
    window.sees("The agent has finished").await;
    window.screenshot("hosted-run").await;
    window.press("Review changes").await;
    window.sees("asked.txt").await;
    assert_eq!(
        scene.only_run().await.setup.agent.as_deref(),
        Some("claude")
    );
}
