//! In the window: questions about effects, the agent's own, its plan, and coming back to a run.

use crate::questions::which_database;
use axum::{Router, routing::get};
use paddock_tests::{
    assert_contains,
    model::{bash, call, calls, read, say, write},
    scene::Scene,
    serve,
    window::{Window, desktop, press_notification, until_buttons},
};
use serde_json::json;

#[tokio::test]
async fn a_task_is_followed_by_its_plan_and_asks_about_effects() {
    let _desktop = desktop().await;
    let [one, other] = [(); 2].map(|()| serve(Router::new().fallback(get(async || "hello"))));
    let [one, other] = [one.await, other.await];
    let plan = json!({ "steps": [
        { "text": "Choose a database", "status": "done" },
        { "text": "Port the queries", "status": "doing" },
        { "text": "Run the tests", "status": "pending" },
    ] });
    let scene = Scene::new([
        call("update_plan", plan),
        which_database(),
        call(
            "ask_user",
            json!({ "question": "Migrate?", "options": ["Now", "Later"] }),
        ),
        call("ask_user", json!({ "question": "Anything else?" })),
        bash(&format!(
            "curl -s http://{one}/index && curl -s http://{other}/file"
        )),
        bash("echo 'x = 2' > app.py; : > tests/test_app.py"),
        say("Ported."),
    ])
    .await;
    scene.add_config("[network]\nallow_private = ['127.0.0.2']");
    scene.put(
        "tests/test_app.py",
        "def test_total():\n    assert total() == 2\n",
    );
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Port the queries").await;

    window.sees("Which database?").await;
    window
        .find("//*[@aria-label='Plan']//li[@data-status='doing']")
        .await;
    window.sees("1/3").await;
    window.screenshot("agent-question").await;
    window.press("Postgres").await;

    until_buttons(&["Later", "Now", "Show"]).await;
    press_notification("Later");
    window
        .find("//*[@class][normalize-space()='Anything else?'][not(ancestor::*[@data-step])]")
        .await;
    window.fill("Your answer", "Neither").await;
    window.press("Answer").await;

    window.sees("Connect to 2 hosts?").await;
    window.screenshot("hosts-question").await;
    window.press("Approve all its hosts").await;

    window.sees("assert total() == 2").await;
    until_buttons(&["Open Paddock", "Show", "Take back"]).await;
    window.screenshot("changes-question").await;
    window.press("Take back").await;
    window.sees("Finished").await;
    let results = scene.model.results().concat();
    assert_contains!(
        results,
        "answers: Postgres",
        "answers: Later",
        "answers: Neither",
        "hellohello"
    );
    assert_contains!(scene.model.last_message(), "TAKEN BACK");
}

#[tokio::test]
async fn a_replys_questions_are_approved_with_one_press() {
    let _desktop = desktop().await;
    let reply =
        ["touch first", "touch second"].map(|line| ("sandbox_bash", json!({ "command": line })));
    let scene = Scene::in_virtual_shell([calls(&reply)]).await;
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Two files").await;
    window.sees("Approve all 2").await;
    window.screenshot("several-questions").await;
    window.press("Approve all 2").await;
    window.sees("Finished").await;
    assert_eq!(scene.model.results(), ["[exit 0]"; 2]);
}

#[tokio::test]
async fn home_leads_to_the_digest_and_each_of_its_lines_to_a_step() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        bash("sh unit.sh 2>&1 | tail -3"),
        write("fixed.py", "x = 1\n"),
        read(".env"),
        bash("sh unit.sh"),
        bash("sh lint.sh | tail -1"),
        say("I fixed it, and **everything passes**."),
    ])
    .await;
    scene.put("unit.sh", "test -e fixed.py");
    scene.put("lint.sh", "echo unused import; exit 2");
    scene.finish("contained").await;
    scene.finish("contained").await;
    let window = Window::open(&scene).await;
    window.sees("Since you last looked").await;
    window.screenshot("home-unseen").await;
    window.press("Mark all as seen").await;
    window.no_longer_sees("Since you last looked").await;

    let run = scene
        .engine
        .history
        .runs("lint", 1)
        .await
        .unwrap()
        .remove(0)
        .id;
    window
        .script(&format!("location.hash = '#/run/{run}'"), Vec::new())
        .await;
    window.sees("passed later").await;
    window.screenshot("digest").await;
    window
        .click("//*[@aria-label='Commands that failed']//button[contains(., 'lint.sh')]")
        .await;
    window.sees("unused import").await;
    window.screenshot("failed-part").await;
}
