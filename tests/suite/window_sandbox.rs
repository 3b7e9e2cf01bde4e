//! Connections, processes, rewind and undo, in the real window.

use axum::{Router, routing::get};
use paddock_tests::model::bash;
use paddock_tests::scene::{PRICE, Scene};
use paddock_tests::window::{Window, desktop};
use paddock_tests::{assert_contains, serve};

#[tokio::test]
async fn a_person_allows_a_host_stops_a_process_rewinds_a_step_and_undoes_an_apply() {
    let _desktop = desktop().await;
    let server = serve(Router::new().route("/", get(async || "downloaded\n"))).await;
    let scene = Scene::new([
        bash(&format!("sleep 300 & curl -s {server} > first")),
        bash("echo regret > second; pgrep -c sleep"),
    ])
    .await;
    scene.configure("openai-chat", &format!("{PRICE}\n[network]\nallow_private = ['{server}']"));
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Fetch it").await;
    window.press("Approve").await;
    window.sees("Connect to a host?").await;
    window.screenshot("connection").await;
    window.press("Approve").await;

    window.sees("echo regret").await;
    window.click("//*[@role='tab'][starts-with(., 'Sandbox')]").await;
    window.find("//button[contains(., 'Stop process')]").await;
    window.sees(&server.to_string()).await;
    window.screenshot("sandbox").await;
    window.press("Stop process").await;
    window.no_longer_sees("sleep 300").await;
    window.press("Approve").await;
    window.find("//*[@data-run-status='done']").await;
    assert_contains!(scene.model.results()[1], "0\n");

    window.press("Timeline").await;
    window.click("//*[@role='option'][contains(., 'echo regret')]").await;
    window.find("//button[contains(., 'Rewind to before')]").await;
    window.screenshot("checkpoint").await;
    window.press("Rewind to before this step").await;
    window.click("//button[normalize-space()='Rewind']").await;
    window.sees("Rewound").await;
    window.press("Changes").await;
    window.press("Apply 1 file").await;
    window.sees("Applied 1 file").await;
    assert_eq!(scene.shell("grep -r ."), "first:downloaded");
    window.press("Undo apply").await;
    window.sees("Restored 1 file").await;
    assert_eq!(scene.shell("ls"), "");
}
