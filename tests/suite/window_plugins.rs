//! Plugins, MCP, the pauses and the choice of sandbox, in the real window.

use paddock_core::model::Usage;
use paddock_tests::{
    assert_contains, eventually,
    model::{bash, call, read, say},
    scene::{PRICE, Scene},
    window::{Window, click_tray, close_window, desktop, until_tray_count, until_visible},
};
use serde_json::json;

#[tokio::test]
async fn a_person_imports_a_server_blocks_a_tool_and_approves_an_mcp_call_without_docker() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        read("a"),
        call("mcp__everything__echo", json!({ "message": "hi" })),
    ])
    .await;
    scene.write_config(&scene.config().replace(
        "[sandbox]",
        &format!(
            "[sandbox]\ndocker_host = '{}/dead.sock'",
            scene.root.path().display()
        ),
    ));
    scene.install_example("token-guard");
    scene.put_own("plugins/broken/plugin.toml", "hoks = []");
    let window = Window::open(&scene).await;
    window.press("Plugins").await;
    window
        .fill(
            "mcpServers JSON",
            &json!({
                "mcpServers": { "everything": { "command": crate::mcp::reference_server() } },
            })
            .to_string(),
        )
        .await;
    window.click("//button[.='Import']").await;
    window.sees("Imported everything").await;
    window.press("Start each once").await;
    window
        .find(
            "//main[.//*[@data-plugin='everything'][@data-stage='ready']]\
             //*[@data-plugin='token-guard'][@data-stage='ready']",
        )
        .await;
    window
        .find("//*[@data-plugin='broken'][contains(., 'unknown field')]")
        .await;
    window.screenshot("plugins").await;
    window
        .click("//*[@data-plugin='broken']//*[@role='switch']")
        .await;
    eventually("the switch", async || {
        scene
            .config()
            .contains("disabled = [\"broken\"]")
            .then_some(())
    })
    .await;
    window.press("Hook patterns").await;
    window.fill("Blocked tools", "read_file").await;
    window.press("Save hook patterns").await;
    window.sees("Saved").await;

    window.start_run(&scene, "Echo").await;
    window.press("Use the virtual shell").await;
    window.sees("cannot run tests").await;
    window.screenshot("virtual-shell").await;
    window.press("Start run").await;
    window.sees("This server runs outside the sandbox").await;
    window.screenshot("mcp").await;
    window.press("Approve").await;
    window.sees("Finished").await;
    assert_eq!(
        scene.model.results(),
        ["DENIED: hooks: read_file is blocked.", "Echo: hi"]
    );
}

#[tokio::test]
async fn each_form_of_options_saves_what_was_typed() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    let window = Window::open(&scene).await;
    let save = async |form: &str, field: &str, typed: &str, stored: &str| {
        window.fill(field, typed).await;
        window.press(&format!("Save {form}")).await;
        eventually(stored, async || {
            scene.config().contains(stored).then_some(())
        })
        .await;
        window.no_longer_sees("Not saved yet").await;
    };
    window.press("Plugins").await;
    window.press("Steering").await;
    save(
        "steering",
        "Guidelines",
        "Test first",
        r#"guidelines = "Test first""#,
    )
    .await;
    save("loop guard", "Repeats", "7", "repeats = 7").await;
    window.press("Context").await;
    window.press("Add injection").await;
    save(
        "context injection",
        "Text",
        "It is {time}",
        r#"text = "It is {time}""#,
    )
    .await;
    save(
        "offloading",
        "Offload results above",
        "9000",
        "above_bytes = 9000",
    )
    .await;
    save(
        "skills",
        "Skill folders",
        "~/내 skills",
        r#"folders = ["~/내 skills"]"#,
    )
    .await;

    window.press("Settings").await;
    save(
        "network",
        "Private addresses to allow",
        "db:5432, 10.0.0.0/8",
        r#"["db:5432", "10.0.0.0/8"]"#,
    )
    .await;
    window.choose("Search provider", "SearXNG").await;
    save(
        "web search",
        "Search address",
        &scene.model.url,
        r#"provider = "searxng""#,
    )
    .await;
    save("retention", "Days to keep a run", "30", "keep_days = 30").await;
    save("traces", "OTLP endpoint", &scene.model.url, "otlp_endpoint").await;
    assert_eq!(scene.engine.settings.current().await.unwrap().problem, None);
}

#[tokio::test]
async fn while_hidden_a_tool_an_mcp_call_the_budget_and_a_loop_each_notify_once_and_are_counted() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("touch x")]).await;
    scene.configure(
        "openai-chat",
        &format!(
            "{PRICE}\n[mcp.everything]\ncommand = '{}'",
            crate::mcp::reference_server()
        ),
    );
    let log = scene.root.path().join("notifications");
    let mut monitor = tokio::process::Command::new("dbus-monitor");
    let _monitor = monitor
        .arg("member='Notify'")
        .stdout(std::fs::File::create(&log).unwrap())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "First").await;
    until_tray_count(1).await;
    close_window();
    until_visible(false).await;

    let dear = read("a").using(Usage {
        input: 330_000,
        ..Usage::default()
    });
    let scripts = [
        vec![call("mcp__everything__echo", json!({ "message": "hi" }))],
        vec![dear],
        [vec![read("a"); 4], vec![say("unused")]].concat(),
    ];
    let mut processes = Vec::new();
    for (count, script) in (2..).zip(scripts) {
        scene.model.then(script);
        // WebDriver cannot work a hidden page.
        processes.push(scene.spawn_run("balanced"));
        until_tray_count(count).await;
    }
    let sent = eventually("the last notification", async || {
        std::fs::read_to_string(&log)
            .ok()
            .filter(|sent| sent.contains("going in circles"))
    })
    .await;
    let times = [
        "Run a shell command?",
        "outside the sandbox?",
        "The budget is used up",
        "going in circles",
    ]
    .map(|text| sent.matches(text).count());
    assert_eq!(times, [1; 4], "{sent}");
    assert_contains!(
        scene.engine.history.runs("", 2).await.unwrap()[1].warnings[0],
        "80% of this run's budget"
    );
    click_tray();
    until_visible(true).await;
}
