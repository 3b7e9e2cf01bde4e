//! Rules on what a step has changed.

use paddock_core::{
    approval::{Decision, Preview},
    event::Ending,
    policy::Verdict,
};
use paddock_engine::{
    inbox::Response,
    policy::{Severity, Source, TrialCall},
    runs::{Fork, Resume},
    workspace::Obstacle,
};
use paddock_tests::{
    assert_contains,
    model::{bash, calls, say},
    places::Kind,
    scene::{Scene, done, ending},
};
use serde_json::json;

const PERMIT_ALL: &str = "permit (principal, action, resource);\n";
const FORBID_LOCK: &str = r#"@id("keep-lock")
forbid (principal, action == Action::"change_file", resource)
when { context.input.path == "/workspace/deps.lock" };"#;

fn draft(text: &str) -> Source {
    Source {
        name: "draft".into(),
        text: text.into(),
    }
}

fn with_test(scene: Scene) -> Scene {
    scene.put("tests/test_a.py", "def test_a():\n    assert 1\n");
    scene
}

#[tokio::test]
async fn a_forbid_takes_the_whole_step_back_in_every_kind_of_sandbox() {
    for kind in [Kind::Docker, Kind::Virtual, Kind::Attach, Kind::Ssh] {
        let scene = Scene::new([
            bash("echo kept > first"),
            bash("echo new > deps.lock; mkdir made; echo x > made/file; rm -r src"),
            bash("cat deps.lock first src/a; cat made/file"),
        ])
        .await;
        scene.put("deps.lock", "old\n");
        scene.put("src/a", "source\n");
        let _backend = scene.work_in(kind).await;
        let run = scene
            .finish(&scene.policy(&format!("{PERMIT_ALL}{FORBID_LOCK}")))
            .await;
        assert_contains!(scene.model.results()[2], "old\nkept\nsource\n", "[exit 1]");
        let told = scene.model.requests()[2]["messages"].to_string();
        assert_contains!(told, "TAKEN BACK", "deps.lock", "denied by keep-lock");
        assert_eq!(scene.changed_paths(&run).await, ["first"], "{kind:?}");
        assert_contains!(
            scene.timeline(&run).await,
            "change_file: deps.lock denied by keep-lock"
        );
    }
}

#[tokio::test]
async fn rules_that_do_not_name_the_action_have_no_say() {
    let scene = Scene::in_virtual_shell([bash("echo x > a")]).await;
    scene.add_config("[approval]\nallowed_tools = ['sandbox_bash']");
    let policy = scene.policy(
        r#"permit (principal, action == Action::"sandbox_bash", resource);
        forbid (principal, action, resource) unless { action == Action::"sandbox_bash" };"#,
    );
    let run = scene.finish(&policy).await;
    assert_eq!(scene.changed_paths(&run).await, ["a"]);

    scene.model.then([bash("echo x > a")]);
    let in_condition =
        r#"forbid (principal, action, resource) when { action == Action::"change_file" };"#;
    let run = scene
        .finish(&scene.policy(&format!("{PERMIT_ALL}{in_condition}")))
        .await;
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn an_ask_shows_the_real_diff_before_the_next_call_and_a_note_goes_to_the_model() {
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let empty = json!({ "command": "cp secret a; : > tests/test_a.py" });
    let next = json!({ "command": "touch next" });
    let reply = calls(&[("sandbox_bash", empty), ("sandbox_bash", next)]);
    let scene = with_test(Scene::new([reply.clone(), reply]).await);
    scene.put("secret", format!("TOKEN={token}\n"));
    let invocation = scene.start("contained").await;
    let run = invocation.run.clone();

    let question = scene.question().await;
    assert_eq!(question.tool, "change_file");
    assert!(matches!(
        question.preview,
        Preview::Changes {
            asked: 1,
            more: 0,
            ..
        }
    ));
    assert!(question.subject().starts_with("tests/test_a.py (modified)"));
    assert_contains!(
        question.subject(),
        "-def test_a():",
        "a (added)",
        "+TOKEN=[masked"
    );
    assert_eq!(scene.copied_file(&run, "next"), None);
    let noted = |decision: Decision, note: &str| Response {
        reason: Some(note.into()),
        ..decision.into()
    };
    scene
        .respond(noted(Decision::Deny, "Fix the code instead"))
        .await;
    scene.question().await;
    assert_contains!(
        scene.model.last_message(),
        "TAKEN BACK",
        "Fix the code instead"
    );
    assert_eq!(scene.copied_file(&run, "next"), None);

    scene
        .respond(noted(Decision::Approve, "Just this once"))
        .await;
    done(invocation).await;
    assert_contains!(
        scene.model.last_message(),
        "kept your changes",
        "Just this once"
    );
    assert_eq!(
        scene.changed_paths(&run).await,
        ["a", "next", "tests/test_a.py"]
    );
    assert!(
        !json!(scene.events(&run, "").await)
            .to_string()
            .contains(&token)
    );
}

#[tokio::test]
async fn the_question_outlives_a_crash_and_its_files_are_not_applied_meanwhile() {
    let scene = with_test(Scene::new([bash("echo x > a; rm tests/test_a.py")]).await);
    let mut owner = scene.spawn_run("contained");
    let (run, id) = owner.question().await;
    owner.child.kill().await.unwrap();

    let listed = scene.cli(&["approvals", "--json"]).await.json();
    assert_eq!(
        json!([listed[0]["id"], listed[0]["tool"]]),
        json!([id, "change_file"])
    );
    assert_contains!(
        scene.cli(&["approvals"]).await.out,
        "-def test_a():",
        "During: sandbox_bash"
    );
    let step = scene.step(&run, "echo x").await;
    let fork = scene.engine.runs.fork(&run, step, Fork::default()).await;
    assert_contains!(fork.err().unwrap(), "have not been approved");
    assert_contains!(
        scene.cli(&["apply", &run]).await.expect(1).err,
        "nobody has said to keep it"
    );
    assert!(scene.file("a").is_some() && scene.file("tests/test_a.py").is_some());

    scene.cli(&["deny", &id]).await.expect(0);
    scene.resume_until_done(&run).await;
    assert!(scene.copied_file(&run, "tests/test_a.py").is_some());
    assert_eq!(scene.events(&run, "approval_requested").await.len(), 1);
}

#[tokio::test]
async fn a_question_that_nobody_answers_takes_the_step_back() {
    let scene = with_test(Scene::in_virtual_shell([bash("rm tests/test_a.py")]).await);
    let run = scene
        .cli(&["run", "--json", "--on-ask", "deny", "task"])
        .await
        .expect(0)
        .run();
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);

    scene.add_config("[approval]\ntimeout_seconds = 1");
    scene.model.then([bash("rm tests/test_a.py")]);
    let run = scene.finish("contained").await;
    assert_contains!(scene.model.last_message(), "nobody answered in time");
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn after_a_stop_it_is_asked_again_and_after_a_rewind_it_is_gone() {
    let scene = with_test(Scene::in_virtual_shell([bash("rm tests/test_a.py")]).await);
    let invocation = scene.start("contained").await;
    let run = invocation.run.clone();
    scene.question().await;
    scene.engine.runs.stop(&run).await.unwrap();
    assert_eq!(ending(invocation).await, Ending::Stopped);
    assert_eq!(scene.reviewed(&run).await.len(), 0);

    scene.cli(&["resume", &run]).await.expect(3);
    scene.question().await;
    let checkpoint = scene.events(&run, "checkpoint_taken").await[0]["call"].clone();
    let rewound = scene
        .engine
        .workspaces
        .rewind(&run, checkpoint.as_str().unwrap().into());
    rewound.await.unwrap();
    assert_eq!(scene.engine.inbox.approvals().await.unwrap(), []);
    scene.resume_until_done(&run).await;
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn what_a_background_process_changes_last_is_judged_too() {
    let linger = "(until [[ -e .git/go ]]; do sleep 0.05; done; echo new > deps.lock) >/dev/null &";
    let question = paddock_tests::model::call("ask_user", json!({ "question": "Ready?" }));
    let scene = Scene::new([bash(linger), question]).await;
    scene.shell("echo old > deps.lock; git init -q; git add -A; git commit -qm start");
    let invocation = scene
        .start(&scene.policy(&format!("{PERMIT_ALL}{FORBID_LOCK}")))
        .await;
    let run = invocation.run.clone();
    scene.question().await;
    std::fs::write(scene.copy(&run).join(".git/go"), "").unwrap();
    paddock_tests::eventually("the late change", async || {
        (scene.copied_file(&run, "deps.lock")? == "new\n").then_some(())
    })
    .await;
    scene.respond(Response::saying("Yes")).await;
    done(invocation).await;

    let review = scene.engine.workspaces.review(&run).await.unwrap();
    assert!(matches!(
        review.files[0].obstacle,
        Some(Obstacle::Held { .. })
    ));
    scene.model.then([say("I see.")]);
    done(
        scene
            .engine
            .runs
            .resume(&run, Resume::default())
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(scene.copied_file(&run, "deps.lock").unwrap(), "old\n");
}

#[tokio::test]
async fn a_grant_covers_its_file_and_kind_of_change_in_the_folder() {
    let touch = || bash("echo x >> .envrc");
    let scene = Scene::in_virtual_shell([touch(), touch()]).await;
    scene.put(".envrc", "");
    let invocation = scene.start("contained").await;
    let id = scene.question().await.id;
    scene.cli(&["approve", &id, "--always"]).await.expect(0);
    done(invocation).await;

    scene.model.then([touch(), bash("rm .envrc")]);
    let invocation = scene.start("contained").await;
    assert_contains!(scene.approve().await.subject(), ".envrc (deleted)");
    let run = done(invocation).await;
    assert_contains!(
        scene.timeline(&run).await,
        "your grant for .envrc being modified"
    );
}

#[tokio::test]
async fn a_rule_is_checked_tried_and_replayed_like_any_other() {
    let scene = Scene::in_virtual_shell([bash("echo new > deps.lock"), bash("touch a")]).await;
    scene.finish("autonomous").await;
    let policies = &scene.engine.policies;
    let text = format!("{PERMIT_ALL}{FORBID_LOCK}");
    assert_eq!(policies.check_policy(&draft(&text)), []);
    let misspelt = policies.check_policy(&draft(&text.replace("input.path", "step.file")));
    assert_eq!(misspelt[0].severity, Severity::Mismatch);

    let try_on = async |text: &str, input| {
        let call = TrialCall {
            tool: "change_file".into(),
            input,
            context: Default::default(),
        };
        policies
            .try_call(draft(text), call)
            .await
            .map(|trial| trial.judgement.verdict)
    };
    assert_eq!(
        try_on(&text, json!({ "path": "./deps.lock" })).await,
        Ok(Verdict::Deny)
    );
    assert_eq!(
        try_on(&text, json!({ "path": "a" })).await,
        Ok(Verdict::Allow)
    );
    assert_contains!(
        try_on(&text, json!({ "path": "a", "kind": "gone" }))
            .await
            .unwrap_err(),
        "kind"
    );
    let contained = paddock_policy::preset("contained").unwrap().text;
    let many = json!({ "path": "a", "kind": "deleted", "step": { "deleted_tracked": 10 } });
    assert_eq!(try_on(&contained, many).await, Ok(Verdict::Ask));

    let replay = policies.replay(draft(&text), None, 10).await.unwrap();
    assert_eq!([replay.calls, replay.altered], [4, 1]);
    assert_eq!(replay.listed[0].call.subject, "deps.lock");
    assert_eq!(
        policies
            .replay(draft(PERMIT_ALL), None, 10)
            .await
            .unwrap()
            .calls,
        2
    );
}
