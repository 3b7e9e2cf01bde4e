//! An approval is for one call, and is used once.

use paddock_core::{
    Code,
    approval::{ChangeKind, Decision, Preview},
};
use paddock_engine::inbox::Response;
use paddock_tests::{
    assert_contains,
    model::{bash, write},
    scene::{PRICE, Scene, done},
};
use serde_json::{Value, json};

fn edit(input: Value) -> Response {
    Response {
        input: Some(input),
        ..Decision::Approve.into()
    }
}

#[tokio::test]
async fn a_denial_and_its_reason_go_to_the_model() {
    let scene = Scene::new([bash("touch x")]).await;
    let invocation = scene.start("balanced").await;
    let approval = scene
        .respond(Response {
            reason: Some("Use the Makefile".into()),
            ..Decision::Deny.into()
        })
        .await;
    let run = done(invocation).await;

    assert_eq!(
        approval.preview,
        Preview::Command {
            background: false,
            command: "touch x".into(),
            timeout_seconds: 120
        }
    );
    assert_eq!(approval.rules[0].name, "shell-asks");
    assert_eq!(
        scene.model.results(),
        ["DENIED: The user denied this call: Use the Makefile"]
    );
    assert_eq!(scene.copied_file(&run, "x"), None);
}

#[tokio::test]
async fn a_late_answer_approves_no_other_request() {
    let scene = Scene::new([bash("touch first"), bash("touch second")]).await;
    let invocation = scene.start("balanced").await;
    let first = scene.respond(Decision::Deny).await;
    let second = scene.question().await;

    let late = scene
        .engine
        .inbox
        .answer(&first.id, Decision::Approve.into(), "notification")
        .await;
    assert_eq!(late.unwrap_err().code, Code::Settled);
    assert_eq!(scene.engine.inbox.approvals().await.unwrap(), [second]);
    scene.respond(Decision::Deny).await;
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["denied", "denied"]
    );
}

#[tokio::test]
async fn of_answers_at_the_same_moment_one_is_taken() {
    let scene = Scene::new([bash("echo ran >> count")]).await;
    let invocation = scene.start("balanced").await;
    let id = scene.question().await.id;
    let answers = futures::future::join_all((0..8).map(|_| {
        scene
            .engine
            .inbox
            .answer(&id, Decision::Approve.into(), "test")
    }))
    .await;

    assert_eq!(answers.iter().filter(|answer| answer.is_ok()).count(), 1);
    assert_eq!(
        scene.copied_file(&done(invocation).await, "count").unwrap(),
        "ran\n"
    );
}

#[tokio::test]
async fn a_write_is_asked_again_if_its_target_changed_meanwhile() {
    let scene = Scene::new([write("a.txt", "new\n")]).await;
    scene.put("a.txt", "old\n");
    let invocation = scene.start("strict").await;
    let first = scene.question().await;
    std::fs::write(scene.copy(&first.run).join("a.txt"), "precious\n").unwrap();
    scene.approve().await;
    let second = scene.approve().await;
    done(invocation).await;

    let Preview::Change {
        change: ChangeKind::Modified,
        diff,
        ..
    } = &first.preview
    else {
        panic!("{first:?}")
    };
    assert_eq!(diff.text, "@@ -1 +1 @@\n-old\n+new\n");
    assert_contains!(second.subject(), "-precious", "+new");
    assert_contains!(second.reason, "is not as it was when you were asked");
}

#[tokio::test]
async fn policy_is_asked_again_after_the_wait() {
    let scene = Scene::new([bash("touch x")]).await;
    let invocation = scene
        .start(&scene.policy("@requireApproval permit (principal, action, resource);"))
        .await;
    scene.question().await;
    scene.policy(r#"@id("too-late") forbid (principal, action, resource);"#);
    scene.approve().await;
    let run = done(invocation).await;

    assert_contains!(scene.model.results()[0], "DENIED", "too-late");
    assert_eq!(scene.copied_file(&run, "x"), None);
}

#[tokio::test]
async fn hidden_characters_are_spelt_out_where_someone_approves() {
    let scene = Scene::new([bash("make \u{202e}txt.exe\r\u{1b}[2K\u{200b} 한글")]).await;
    let invocation = scene.start("balanced").await;
    let approval = scene.respond(Decision::Deny).await;
    done(invocation).await;

    assert_eq!(
        approval.subject(),
        "make <U+202E>txt.exe<U+000D><U+001B>[2K<U+200B> 한글"
    );
    assert!(
        !scene
            .cli(&["show", &approval.run])
            .await
            .expect(0)
            .out
            .contains(['\u{1b}', '\u{202e}', '\r'])
    );
}

#[tokio::test]
async fn an_edit_runs_in_place_of_the_call_and_the_model_is_told() {
    let scene = Scene::new([bash("touch proposed")]).await;
    let invocation = scene.start("balanced").await;
    let refused = scene
        .engine
        .inbox
        .answer(
            &scene.question().await.id,
            edit(json!({ "command": " " })),
            "test",
        )
        .await;
    assert_contains!(refused.unwrap_err(), "command is empty");
    scene
        .respond(edit(json!({ "command": "touch edited; ls" })))
        .await;
    let run = done(invocation).await;

    assert_eq!(
        scene.model.results(),
        [
            "The user edited the arguments to: {\"command\":\"touch edited; ls\"}\n\nedited\n\
             [exit 0]"
        ]
    );
    let step = scene
        .engine
        .views
        .run_view(&run, 0)
        .await
        .unwrap()
        .steps
        .into_iter()
        .find(|step| step.gates.is_some())
        .unwrap();
    let detail = scene
        .engine
        .views
        .step_detail(&run, step.index)
        .await
        .unwrap();
    assert_eq!(
        json!([detail.proposed, detail.executed]),
        json!([{ "command": "touch proposed" }, { "command": "touch edited; ls" }])
    );
}

#[tokio::test]
async fn an_edit_cannot_get_past_a_forbid_or_overwrite_a_file_unseen() {
    let scene = Scene::new([write("a.txt", "x")]).await;
    scene.put("other.txt", "precious\n");
    let invocation = scene.start("strict").await;
    let question = scene.question().await;
    for (path, cause) in [(".env", "denied by no-secrets"), ("../out.txt", "outside")] {
        let refused = scene
            .engine
            .inbox
            .answer(
                &question.id,
                edit(json!({ "path": path, "content": "x" })),
                "test",
            )
            .await;
        assert_contains!(refused.unwrap_err(), cause);
    }
    scene
        .respond(edit(json!({ "path": "other.txt", "content": "x" })))
        .await;
    assert_contains!(scene.approve().await.subject(), "other.txt", "-precious");
    done(invocation).await;

    assert_contains!(
        scene.model.results()[0],
        "The user edited",
        "Changed other.txt"
    );
}

#[tokio::test]
async fn a_question_that_nobody_answers_in_time_is_denied() {
    let scene = Scene::new([bash("touch x")]).await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\n[approval]\ntimeout_seconds = 1"),
    );
    let run = scene.finish("balanced").await;

    assert_eq!(
        scene.model.results(),
        ["DENIED: This call needs approval, and nobody answered in time."]
    );
    assert_eq!(
        scene.events(&run, "approval_answered").await[0]["answer"]["via"],
        "timeout"
    );
}
