//! What was typed into the real window stays until it is saved or given up, and bad input is named.

use paddock_core::approval::Decision;
use paddock_tests::{
    model::{say, write},
    scene::Scene,
    window::{Window, desktop},
};
use serde_json::json;

/// Leaves the page with only what would outlive quitting.
async fn start_afresh(window: &Window) {
    window.script("sessionStorage.clear()", Vec::new()).await;
    window.client.refresh().await.unwrap();
}

#[tokio::test]
async fn forms_keep_what_was_typed_and_no_key_is_stored() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    let window = Window::open(&scene).await;
    window.press("More options").await;
    window.fill("Image", "other:1").await;
    window.fill("Folder", scene.folder.to_str().unwrap()).await;
    window.press("Policies").await;
    window.write_policy("// Half a thought").await;
    window.press("Settings").await;
    window.fill("Run budget", "7.25").await;
    window.fill("Bot token", "hush-bot").await;
    window.press("Add model").await;
    window.fill("Model", "half-typed").await;
    window.fill("API key", "hush-key").await;

    window.press("History").await;
    window.field("Search").await;
    window.press("Settings").await;
    assert_eq!(window.value("API key").await, "hush-key");
    let stored = window
        .script(
            "return JSON.stringify([{ ...localStorage }, { ...sessionStorage }])",
            Vec::new(),
        )
        .await
        .to_string();
    assert!(
        stored.contains("half-typed") && !stored.contains("hush"),
        "{stored}"
    );

    start_afresh(&window).await;
    assert_eq!(window.value("Run budget").await, "7.25");
    assert_eq!(window.value("Model").await, "half-typed");
    assert_eq!(window.value("API key").await, "");
    window.press("Policies").await;
    window.sees("Half a thought").await;
    window.press("New run").await;
    assert_eq!(window.value("Image").await, "other:1");
}

#[tokio::test]
async fn an_edit_outlives_its_screen_and_its_question() {
    let _desktop = desktop().await;
    let scene = Scene::new([write("one", "1"), write("two", "2"), say("done")]).await;
    scene.use_virtual_shell();
    let _invocation = scene.start("strict").await;
    let window = Window::open(&scene).await;
    window.press("Inbox").await;
    window.press("Edit").await;
    window.fill("path", "better").await;
    window.press("History").await;
    window.field("Search").await;
    window.press("Inbox").await;
    window.field("path").await.send_keys("-name").await.unwrap();

    scene.respond(Decision::Deny).await;
    window.sees("This request no longer waits").await;
    window.type_keys(".txt").await;
    assert_eq!(window.value("path").await, "better-name.txt");
    window.press("Dismiss").await;
    window
        .find("//section[@aria-label='Approval'][contains(., 'two')]//button[.='Approve']")
        .await;
}

#[tokio::test]
async fn a_field_says_what_it_needs_and_nothing_is_saved() {
    let _desktop = desktop().await;
    let scene = Scene::new([]).await;
    let window = Window::open(&scene).await;
    let config = scene.config();
    let refuses = async |label: &str, typed: &str, button: &str, needs: &str| {
        window.fill(label, typed).await;
        window.press(button).await;
        window.sees(needs).await;
        let field = json!(window.field(label).await);
        let is_valid = window.script("return arguments[0].validity.valid", vec![field]);
        assert_eq!(is_valid.await, false, "{label}");
    };
    refuses("Task", "  ", "Start run", "Say what the agent should do").await;
    window.press("Policies").await;
    refuses(
        "Name",
        "Strict",
        "Save policy",
        "Another policy has this name",
    )
    .await;
    window.press("Settings").await;
    refuses(
        "Private addresses to allow",
        "10.0.0.0/99",
        "Save network",
        "is not a name, an address or a range",
    )
    .await;
    refuses(
        "OTLP endpoint",
        "collector",
        "Save traces",
        "Give a whole address",
    )
    .await;
    window.choose("Search provider", "Tavily").await;
    refuses(
        "Search key variable",
        "tvly-0123456789",
        "Save web search",
        "not the key itself",
    )
    .await;
    assert_eq!(scene.config(), config);
}
