//! The sandboxes, with connections, processes, rewind and undo, in the real window.

use axum::{Router, routing::get};
use paddock_tests::{
    assert_contains, docker,
    model::bash,
    places::Kind,
    scene::{PRICE, Scene},
    serve,
    window::{Window, desktop},
};

#[tokio::test]
async fn a_person_allows_a_host_stops_a_process_rewinds_a_step_and_undoes_an_apply() {
    let _desktop = desktop().await;
    let server = serve(Router::new().route("/", get(async || "downloaded\n"))).await;
    let scene = Scene::new([
        bash(&format!("sleep 300 & curl -s {server} > first")),
        bash("echo regret > second; pgrep -c sleep"),
    ])
    .await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\n[network]\nallow_private = ['{server}']"),
    );
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Fetch it").await;
    window.press("Approve").await;
    window.sees("Connect to a host?").await;
    window.screenshot("connection").await;
    window.press("Approve").await;

    window.sees("echo regret").await;
    window
        .click("//*[@role='tab'][starts-with(., 'Sandbox')]")
        .await;
    window.find("//button[contains(., 'Stop process')]").await;
    window.sees(&server.to_string()).await;
    window.screenshot("sandbox").await;
    window.press("Stop process").await;
    window.no_longer_sees("sleep 300").await;
    window.press("Approve").await;
    window.find("//*[@data-run-status='done']").await;
    assert_contains!(scene.model.results()[1], "0\n");

    window.press("Timeline").await;
    window
        .click("//*[@role='option'][contains(., 'echo regret')]")
        .await;
    window
        .find("//button[contains(., 'Rewind to before')]")
        .await;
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

#[tokio::test]
async fn a_folder_is_described_before_its_run_and_the_choices_reach_the_sandbox() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("git log --format=%s")]).await;
    scene.shell("git init -q; touch .env package.json; git add -A; git commit -qm 'own history'");
    let window = Window::open(&scene).await;
    window.fill("Folder", scene.folder.to_str().unwrap()).await;
    window.fill("Task", "Look around").await;
    window.sees("Use node:").await;
    window.press("Copy the history anyway").await;
    window.press("More options").await;
    window.press("Keep the home").await;
    window.screenshot("folder").await;
    window.press("Start run").await;
    window.find("//*[@data-run-status='done']").await;
    assert_eq!(scene.model.results(), ["own history\n[exit 0]"]);

    window
        .click("//*[@role='tab'][starts-with(., 'Sandbox')]")
        .await;
    window.fill("Another image", "other:1").await;
    window.press("Change image").await;
    window.find("//dd[.='other:1']").await;
    window.screenshot("image").await;
    window.press("New run").await;
    window.press("Reset the kept home").await;
    window.no_longer_sees("Reset the kept home").await;
    assert_eq!(
        window
            .field("Image")
            .await
            .attr("placeholder")
            .await
            .unwrap()
            .unwrap(),
        "other:1"
    );
}

#[tokio::test]
async fn a_person_works_on_an_ssh_host_and_applies_an_ignored_file() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("echo ${SSH_CONNECTION:+remote} > made.log")]).await;
    let _host = scene.work_in(Kind::Ssh).await;
    scene.write_config(&scene.config().replace("kind = 'ssh'\nhost = 'box'", ""));
    scene.shell("git init -q; echo '*.log' > .gitignore");
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.press("SSH host").await;
    window.fill("Host", "box").await;
    window.press("Check").await;
    window.sees("Not guaranteed").await;
    window.screenshot("ssh").await;
    window.start_run(&scene, "Log it").await;
    window
        .sees("This run's SSH host box, on a working copy")
        .await;
    window.sees("can be rewound").await;
    window.press("Approve").await;
    window.find("//*[@data-run-status='done']").await;

    window.press("Changes").await;
    window.press("Ignored").await;
    window.press("made.log").await;
    window.sees("1 included").await;
    window.screenshot("ignored").await;
    window.press("Apply 1 file").await;
    window.sees("Applied 1 file").await;
    assert_eq!(scene.file("made.log").unwrap(), "remote\n");
}

#[tokio::test]
async fn a_person_works_in_place_in_a_container_of_their_own() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("echo here > made")]).await;
    let config = scene.config();
    let attached = scene.work_in(Kind::Attach).await;
    scene.write_config(&config);
    let container = attached.place.field("container");
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.press("Attached container").await;
    window.fill("Container name", container).await;
    window
        .press("Work on the files that are already there")
        .await;
    window.fill("Folder there", "/srv").await;
    window.press("Check").await;
    window.sees("Commands run as root.").await;
    window.screenshot("attach").await;
    window.start_run(&scene, "Make it").await;
    window.sees("directly in /srv, with no undo").await;
    assert!(!window.text().await.contains("can be rewound"));
    window.press("Approve").await;
    window.find("//*[@data-run-status='done']").await;
    window.press("Changes").await;
    window.sees("Nothing to apply or undo").await;
    assert_eq!(docker(&format!("exec {container} cat /srv/made")), "here");
}

#[tokio::test]
async fn a_cluster_is_offered_with_its_settings_and_check_says_why_it_cannot_be_used() {
    let scene = Scene::new([]).await;
    scene.write_config(
        &scene
            .config()
            .replace("[sandbox]", "[sandbox]\nkubeconfig = 'absent'"),
    );
    let _desktop = desktop().await;
    let window = Window::open(&scene).await;
    window.press("Kubernetes pod").await;
    window.press("Go without a sealed network").await;
    window.press("Check").await;
    window.sees("The kubeconfig cannot be used").await;
    window.screenshot("kubernetes").await;
}
