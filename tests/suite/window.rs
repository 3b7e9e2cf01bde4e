//! The real window, with real Docker, dunst and keyring.

use fantoccini::key::Key;
use paddock_core::{approval::Decision, model::Usage};
use paddock_tests::{
    IMAGE, assert_contains,
    model::{bash, call, say},
    scene::Scene,
    shell,
    window::{Window, desktop, press_notification, until_buttons},
};
use serde_json::json;

fn without_model(scene: &Scene) {
    scene.write_config(&format!("[sandbox]\nimage = '{IMAGE}'\n"));
}

#[tokio::test]
async fn a_person_sets_up_supervises_applies_and_finds_the_run_after_a_restart() {
    let _desktop = desktop().await;
    let edit = call(
        "edit_file",
        json!({ "path": "app.py", "old_str": "1 + 1", "new_str": "2 + 2" }),
    );
    let scene = Scene::new([
        bash("python3 app.py > before.txt"),
        bash("rm -r docs"),
        edit.using(Usage {
            input: 330_000,
            ..Usage::default()
        }),
        say("All **four** now."),
    ])
    .await;
    scene.put("app.py", "print(1 + 1)\n");
    scene.put("docs/guide.md", "Guide\n");
    scene.model.demand_key("sk-window-4711");
    without_model(&scene);

    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.sees("is ready").await;
    window
        .field("Provider")
        .await
        .select_by_label("Other")
        .await
        .unwrap();
    let model = [
        ("Name", "mine"),
        ("Address", &scene.model.url),
        ("API key", "sk-window-4711"),
        ("Model", "claude-sonnet-4-6"),
    ];
    for (label, text) in model {
        window.fill(label, text).await;
    }
    window.screenshot("setup").await;
    window.press("Save model").await;
    window.field("Task").await;
    window.start_run(&scene, "Make it four").await;

    window.sees("Needs approval").await;
    until_buttons(&["Approve", "Deny", "Show"]).await;
    window.screenshot("approval").await;
    press_notification("Approve");

    window
        .find(
            "//section[@aria-label='Approval']\
             [contains(., 'rm -r docs')][contains(., 'shell-asks')]",
        )
        .await;
    window.fill("Note for the agent", "Keep the docs").await;
    window.press("Deny").await;

    window.fill("New budget", "$3").await;
    window.screenshot("budget").await;
    window.press("Raise and resume").await;
    window.press("Conversation").await;
    window.find("//strong[.='four']").await;
    window.press("Review changes").await;
    window.sees("print(2 + 2)").await;
    window.screenshot("changes").await;
    assert_eq!(scene.file("app.py").unwrap(), "print(1 + 1)\n");
    window.press("Apply").await;
    window.sees("Applied 2 files").await;
    assert_eq!(
        scene.shell("cat app.py before.txt docs/guide.md"),
        "print(2 + 2)\n2\nGuide"
    );
    assert_contains!(scene.model.results()[1], "DENIED", "Keep the docs");
    assert_eq!(shell(&scene.home, "grep -rl sk-window-4711 . || true"), "");

    drop(window);
    let window = Window::open(&scene).await;
    window.press("History").await;
    window.click("//main//a[contains(., 'Make it four')]").await;
    window.press("Timeline").await;
    window.sees("(notification)").await;
    window.sees("(window): Keep the docs").await;
    window
        .click("//*[@role='option'][contains(., 'python3 app.py')]")
        .await;
    window.sees("[exit 0]").await;
    window.screenshot("details").await;
    window.press("All hook events").await;
    window.sees("after_invocation").await;
}

#[tokio::test]
async fn a_request_takes_no_keys_from_someone_who_is_typing() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("touch first"), bash("touch second")]).await;
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Type on").await;
    window.sees("Needs approval").await;
    window
        .field("Message")
        .await
        .send_keys("half a")
        .await
        .unwrap();
    let first = scene.engine.inbox.approvals().await.unwrap().remove(0);
    scene
        .engine
        .inbox
        .answer(&first.id, Decision::Deny.into(), "test")
        .await
        .unwrap();
    window
        .find(
            "//section[@aria-label='Approval'][contains(., 'touch second')]\
             //button[.='Approve'][not(@disabled)]",
        )
        .await;

    window.type_keys(" thought ").await;
    assert_eq!(window.value("Message").await, "half a thought ");
    window.type_keys(&Key::Enter).await;
    window.press("Conversation").await;
    window
        .find("//main//*[not(self::textarea)][text()='half a thought']")
        .await;
    assert_eq!(
        scene
            .engine
            .views
            .run_view(&first.run, 0)
            .await
            .unwrap()
            .queued[0]
            .text,
        "half a thought"
    );
    assert_eq!(
        scene.engine.inbox.approvals().await.unwrap()[0].input["command"],
        "touch second"
    );
}

#[tokio::test]
async fn a_request_survives_a_reload_and_a_kill_and_runs_once() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("echo ran >> count"), say("Counted.")]).await;
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Count once").await;
    window.sees("Needs approval").await;
    window.client.refresh().await.unwrap();
    window.sees("Needs approval").await;

    drop(window);
    let window = Window::open(&scene).await;
    window.press("Inbox").await;
    let approve = window.find("//button[.='Approve'][not(@disabled)]").await;
    window.screenshot("inbox").await;
    window
        .script(
            "arguments[0].click(); arguments[0].click()",
            vec![json!(approve)],
        )
        .await;
    window.press("Count once").await;
    window.sees("Finished").await;
    assert_eq!(
        scene
            .copied_file(&scene.only_run().await.id, "count")
            .unwrap(),
        "ran\n"
    );
}

#[tokio::test]
async fn a_command_line_run_appears_and_each_notification_answers_only_its_own_request() {
    let _desktop = desktop().await;
    let long = format!("touch {}", "long".repeat(40));
    let scene = Scene::new([bash("touch first"), bash(&long)]).await;
    let window = Window::open(&scene).await;
    window.sees("History").await;
    let mut running = scene.spawn_run("balanced");
    let (run, first) = running.question().await;
    window.sees("Task from the command line").await;
    until_buttons(&["Approve", "Deny", "Show"]).await;

    scene.cli(&["deny", &first]).await.expect(0);
    running.question().await;
    until_buttons(&["Open Paddock", "Show"]).await;
    press_notification("Open Paddock");
    window
        .find(&format!(
            "//section[@aria-label='Approval'][contains(., '{long}')]"
        ))
        .await;
    assert_eq!(scene.engine.inbox.approvals().await.unwrap().len(), 1);

    window.press("Approve").await;
    assert_eq!(running.status().await, 0);
    assert_eq!(scene.outcomes(&run).await, ["denied", "done"]);
}

#[tokio::test]
async fn the_tour_works_with_no_key_no_keyring_and_no_notifications() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    without_model(&scene);
    let no_bus = format!("unix:path={}/no-bus", scene.root.path().display());
    let window = Window::open_with(&scene, &[("DBUS_SESSION_BUS_ADDRESS", &no_bus)]).await;
    window.press("Take the tour").await;
    window.sees("denied by no-secrets").await;
    assert_contains!(window.text().await.to_lowercase(), "scripted");
    window.sees("runs-on").await;
    window.find("//button[.='Keep'][not(@disabled)]").await;
    window.screenshot("tour-question").await;
    window.press("Keep").await;
    window.sees("Finished").await;

    window.press("Settings").await;
    window.sees("No keyring can be used").await;
    window.sees("No notification service answers").await;
    window.screenshot("settings").await;
}

#[tokio::test]
async fn faults_are_explained_and_the_typed_task_is_kept() {
    let _desktop = desktop().await;
    let scene = Scene::new([say("Free of charge.")]).await;
    scene.configure("openai-chat", "");
    let working = scene.config();
    let window = Window::open(&scene).await;
    scene.write_config(&working.replace(
        "[sandbox]",
        &format!(
            "[sandbox]\ndocker_host = '{}/none.sock'",
            scene.root.path().display()
        ),
    ));
    window.start_run(&scene, "My carefully worded task").await;
    window.sees("Start Docker, then try again").await;
    window.screenshot("no-docker").await;
    assert_eq!(window.value("Task").await, "My carefully worded task");

    scene.write_config(&working);
    window.press("Start run").await;
    window.fill("Input price", "0").await;
    window.fill("Output price", "0").await;
    window.press("Save price and resume").await;
    window.sees("Finished").await;
    assert_contains!(scene.config(), "price = { input = 0.0, output = 0.0 }");
}
