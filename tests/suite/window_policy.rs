//! Grants, edits, the inbox, the policy screen and the tray, in the real window.

use fantoccini::key::Key;
use paddock_tests::{
    assert_contains, binary,
    cli::output,
    model::{bash, say},
    scene::{PRICE, Scene},
    slack::{APP_TOKEN, BOT_TOKEN, FakeSlack},
    window::{
        Window, close_window, desktop, press_notification, until_buttons, until_tray_count,
        until_visible,
    },
};

const CARD: &str = "//section[@aria-label='Approval']";

#[tokio::test]
async fn a_prompt_becomes_a_grant_and_comes_back_when_that_is_revoked() {
    let _desktop = desktop().await;
    let scene = Scene::new([
        bash("ls && pytest a.py"),
        bash("pytest b.py"),
        bash("pytest c.py"),
        say("done"),
        bash("pytest d.py"),
    ])
    .await;
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Run the tests").await;
    window.find(&format!("{CARD}//mark[.='pytest a.py']")).await;
    window.sees("context.command.program == \"pytest\"").await;
    window.sees("Tried on your history").await;
    window.screenshot("always-allow").await;
    window.press("Save rule and approve").await;
    window.sees("Finished").await;
    window.sees("allowed by your grant for pytest").await;

    window.press("Policies").await;
    window.press("Grants").await;
    window.sees("Used 2 times").await;
    window.screenshot("grants").await;
    window.press("Revoke").await;
    window.no_longer_sees("Used 2 times").await;
    window.start_run(&scene, "Run them again").await;
    window
        .find(&format!("{CARD}[contains(., 'pytest d.py')]"))
        .await;
}

#[tokio::test]
async fn the_inbox_works_from_the_keyboard_and_a_call_can_be_edited() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("touch one"), bash("touch two")]).await;
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Two files").await;
    window.sees("Needs approval").await;
    window.press("Inbox").await;
    window
        .find(
            "//h1[.='Inbox']/following::section[@aria-label='Approval']\
             //button[.='Approve'][not(@disabled)]",
        )
        .await;
    window
        .find("//main//*[@role='listbox']")
        .await
        .send_keys(&format!("{}{}{}", Key::Control, Key::Enter, Key::Null))
        .await
        .unwrap();

    window
        .find(&format!("{CARD}[contains(., 'touch two')]"))
        .await;
    window.press("Edit").await;
    window.fill("Command", "touch 셋; ls").await;
    window.screenshot("edit").await;
    window.press("Run edited").await;
    window.press("Two files").await;
    window.sees("Finished").await;
    assert_contains!(scene.model.results()[1], "The user edited", "one\n셋\n");
}

#[tokio::test]
async fn a_policy_is_checked_tried_replayed_saved_and_reloaded() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("ls | sort")]).await;
    let all = "permit (principal, action, resource);";
    let file = scene.home.join("policies/mine.cedar");
    scene
        .engine
        .policies
        .save_policy("mine", all, None)
        .unwrap();
    scene.finish("mine").await;
    let window = Window::open(&scene).await;
    window.press("Policies").await;
    window.click("//*[@data-policy='mine']").await;

    let forbid = |field: &str| {
        format!(
            "{all}\n@id(\"no-sort\") \
             forbid (principal, action == Action::\"sandbox_bash\", resource) \
             when {{ context.command.{field} == \"sort\" }};"
        )
    };
    window.write_policy(&forbid("programm")).await;
    window
        .find("//*[contains(@class, 'cm-lintRange-error')]")
        .await;
    window.sees("did you mean `program`").await;
    window.write_policy(&forbid("program")).await;
    window
        .field("Tool")
        .await
        .select_by_label("sandbox_bash")
        .await
        .unwrap();
    window.fill("command", "cat a | sort").await;
    window.press("Try it").await;
    window.sees("enied by no-sort").await;
    window.press("Replay history").await;
    window.sees("1 of 1 past call").await;
    window.screenshot("policies").await;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), all);

    window.press("Save policy").await;
    paddock_tests::eventually("the file", async || {
        (std::fs::read_to_string(&file).unwrap() == forbid("program")).then_some(())
    })
    .await;
    std::fs::write(&file, format!("{all}\n// Written elsewhere")).unwrap();
    window.sees("Written elsewhere").await;
}

#[tokio::test]
async fn closing_the_window_leaves_a_run_going_with_its_count_in_the_tray() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("touch one"), bash("touch two")]).await;
    scene.default_to_balanced();
    let window = Window::open(&scene).await;
    window.start_run(&scene, "Carry on").await;
    window.sees("Needs approval").await;
    until_tray_count(1).await;
    close_window();
    until_visible(false).await;

    until_buttons(&["Approve", "Deny", "Show"]).await;
    press_notification("Approve");
    output(
        tokio::process::Command::new(binary("paddock-desktop")).env("PADDOCK_HOME", &scene.home),
    )
    .await
    .expect(0);
    until_visible(true).await;
    window
        .find(&format!("{CARD}[contains(., 'touch two')]"))
        .await;
    window.press("Approve").await;
    until_tray_count(0).await;
    window.sees("Finished").await;
}

#[tokio::test]
async fn slack_is_set_up_in_settings_and_answers_for_a_run_with_a_context() {
    let _desktop = desktop().await;
    let scene = Scene::new([bash("touch x")]).await;
    let slack = FakeSlack::start().await;
    let rest = format!(
        "[policy]\ndefault = 'admins'\n\
         [slack]\nchannel = 'old'\napprovers = ['U0']\napi_url = '{}'",
        slack.url
    );
    scene.configure("openai-chat", &format!("{PRICE}\n{rest}"));
    let admins = "@requireApproval permit (principal, action, resource) \
                  when { context.session.role == \"admin\" };";
    std::fs::create_dir(scene.home.join("policies")).unwrap();
    std::fs::write(scene.home.join("policies/admins.cedar"), admins).unwrap();
    let window = Window::open(&scene).await;
    window.press("Settings").await;
    for (label, text) in [
        ("Slack channel", "#agents"),
        ("Who may answer", "U1"),
        ("App token", APP_TOKEN),
        ("Bot token", BOT_TOKEN),
    ] {
        window.fill(label, text).await;
    }
    window.press("Save Slack").await;
    window.sees("Questions go to #agents in Test team").await;
    window.screenshot("slack").await;

    window.press("New run").await;
    window.press("More options").await;
    window.fill("Context", "role=admin").await;
    window.start_run(&scene, "Ask the team").await;
    slack.press(&slack.nth("chat.postMessage", 0).await, "Approve", "U1");
    window.sees("approved by tester U1 (Slack)").await;
    window.no_longer_sees("Needs approval").await;
}
