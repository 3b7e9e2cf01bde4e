//! Slack as an approval channel.

use crate::questions::which_database;
use paddock_core::approval::Decision;
use paddock_engine::{Health, inbox::Slack, settings::SlackDraft};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{Turn, bash},
    repository,
    scene::{PRICE, Scene, done},
    slack::{APP_TOKEN, BOT_TOKEN, FakeSlack},
};
use serde_json::json;
use std::sync::Arc;

async fn scene_with_slack(
    script: impl IntoIterator<Item = Turn>,
    bot_token: &str,
) -> (Scene, FakeSlack) {
    let scene = Scene::new(script).await;
    let slack = FakeSlack::start().await;
    scene.configure(
        "openai-chat",
        &format!(
            "{PRICE}\n[slack]\nchannel = 'old'\napprovers = ['U0']\napi_url = '{}'",
            slack.url
        ),
    );
    let app_token = Some(APP_TOKEN.into());
    let bot_token = Some(bot_token.into());
    let draft = SlackDraft {
        channel: "#agents".into(),
        approvers: vec!["U1".into()],
        app_token,
        bot_token,
    };
    scene
        .engine
        .settings
        .save_slack(Some(&draft))
        .await
        .unwrap();
    scene
        .engine
        .inbox
        .add_channel(Arc::new(Slack::new(scene.engine.inbox.clone())));
    (scene, slack)
}

#[tokio::test]
async fn only_a_listed_person_can_answer_and_the_record_names_them() {
    let (scene, slack) = scene_with_slack([bash("touch '<!channel> *x*'")], BOT_TOKEN).await;
    let invocation = scene.start("balanced").await;
    let question = slack.nth("chat.postMessage", 0).await;
    assert_eq!(
        question["blocks"][1]["elements"][1]["elements"],
        json!([{ "type": "text", "text": "touch '<!channel> *x*'" }])
    );
    assert_eq!(
        json!([question["channel"], question["text"]]),
        json!(["#agents", "Run a shell command?"])
    );

    slack.press(&question, "Approve", "U2");
    assert_eq!(slack.nth("chat.postEphemeral", 0).await["user"], "U2");
    slack.ask_to_reconnect();
    slack.nth("connected", 1).await;
    assert_eq!(scene.engine.inbox.approvals().await.unwrap().len(), 1);
    slack.press(&question, "Approve", "U1");
    let run = done(invocation).await;

    let answer = &scene.events(&run, "approval_answered").await[0]["answer"];
    assert_eq!(
        json!([answer["by"], answer["via"]]),
        json!(["tester U1", "Slack"])
    );
    assert_eq!(
        slack.nth("chat.update", 0).await["blocks"][2]["elements"][0]["text"],
        "Approved by tester U1 (Slack)."
    );
    slack.nth("ack", 1).await;
    assert!(!scene.config().contains("xoxb"));
}

#[tokio::test]
async fn an_answer_elsewhere_withdraws_the_question_and_a_late_press_answers_no_other() {
    let (scene, slack) = scene_with_slack(
        [
            bash("touch first"),
            bash(&format!("touch {}", "long ".repeat(600))),
        ],
        BOT_TOKEN,
    )
    .await;
    let invocation = scene.start("balanced").await;
    let first = slack.nth("chat.postMessage", 0).await;
    scene.respond(Decision::Deny).await;
    let update = slack.nth("chat.update", 0).await;
    let second = slack.nth("chat.postMessage", 1).await;
    assert_contains!(update, "Denied by", "(test)");
    assert_contains!(second, "Too long to show here");
    assert!(!update.to_string().contains("button") && !second.to_string().contains("Approve"));

    slack.press(&first, "Approve", "U1");
    slack.press(&second, "Deny", "U1");
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["denied", "denied"]
    );
}

#[tokio::test]
async fn a_wrong_token_shows_in_the_checkup_and_the_question_still_waits_elsewhere() {
    let (scene, _slack) = scene_with_slack([bash("touch x")], "xoxb-wrong").await;
    let check = scene
        .engine
        .settings
        .checkup()
        .await
        .into_iter()
        .find(|check| check.name == paddock_engine::CheckName::Slack)
        .unwrap();
    assert_eq!(
        (check.health, check.detail.as_str()),
        (Health::Limited, "Slack refused auth.test: invalid_auth.")
    );

    let invocation = scene.start("balanced").await;
    scene.approve().await;
    done(invocation).await;
}

#[tokio::test]
async fn slacks_own_sdk_accepts_what_paddock_posts_and_what_the_test_server_sends() {
    let (scene, slack) = scene_with_slack([bash("touch x")], BOT_TOKEN).await;
    let invocation = scene.start("balanced").await;
    let question = slack.nth("chat.postMessage", 0).await;
    slack.press(&question, "Approve", "U1");
    let update = slack.nth("chat.update", 0).await;
    let paddocks_ack = slack.nth("ack", 0).await;
    done(invocation).await;

    let for_sdk = FakeSlack::start().await;
    for_sdk.press(&question, "Deny", "U1");
    let mut peer =
        tokio::process::Command::new(std::env::var("RIG_PYTHON").expect("run scripts/test"));
    peer.arg(repository().join("tests/rig/slack_sdk_peer.py"))
        .args([&for_sdk.url, APP_TOKEN, BOT_TOKEN]);
    let understood = output(peer.arg(json!([question, update]).to_string()))
        .await
        .expect(0)
        .json();

    assert_eq!(
        json!([
            understood["type"],
            understood["payload"]["actions"][0]["action_id"]
        ]),
        json!(["interactive", "deny"])
    );
    assert_eq!(
        (for_sdk.all("chat.postMessage"), for_sdk.all("chat.update")),
        (vec![question], vec![update])
    );
    assert_eq!(
        for_sdk.nth("ack", 0).await,
        json!({ "envelope_id": understood["envelope_id"] })
    );
    assert_eq!(
        paddocks_ack,
        json!({ "envelope_id": paddocks_ack["envelope_id"] })
    );
}

#[tokio::test]
async fn a_post_holds_no_secret_and_what_is_not_shown_whole_cannot_be_approved() {
    let token = format!("ghp_{}", "Zq7hV2mK9xTw".repeat(3));
    let (scene, slack) = scene_with_slack([bash(&format!("./publish {token}"))], BOT_TOKEN).await;
    let new = paddock_engine::runs::NewRun {
        task: format!("Release with {token}"),
        ..scene.new_run("balanced")
    };
    let invocation = scene.engine.runs.start(new).await.unwrap();
    let post = slack.nth("chat.postMessage", 0).await;
    assert_contains!(
        post,
        "./publish [masked secret]",
        "Release with [masked secret]"
    );
    assert!(!post.to_string().contains("Approve"));

    scene.respond(Decision::Deny).await;
    done(invocation).await;
    assert!(
        !slack
            .nth("chat.update", 0)
            .await
            .to_string()
            .contains(&token)
    );
}

#[tokio::test]
async fn the_agents_questions_and_a_steps_changes_are_answered_there_too() {
    let script = [which_database(), which_database(), bash("echo x > .envrc")];
    let (scene, slack) = scene_with_slack(script, BOT_TOKEN).await;
    let invocation = scene.start("contained").await;
    slack.press(&slack.nth("chat.postMessage", 0).await, "Postgres", "U1");
    slack.enter(&slack.nth("chat.postMessage", 1).await, "Neither", "U1");
    let changes = slack.nth("chat.postMessage", 2).await;
    assert_contains!(changes["blocks"], ".envrc (added)", "+x", "Keep");
    slack.press(&changes, "Take back", "U1");
    let run = done(invocation).await;
    assert_contains!(
        scene.model.results().concat(),
        "answers: Postgres",
        "answers: Neither"
    );
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
    assert_contains!(slack.nth("chat.update", 2).await, "Taken back by tester");
}
