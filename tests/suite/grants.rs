//! Always allow.

use paddock_core::{Code, approval::Decision};
use paddock_engine::{
    inbox::{GrantDraft, Response, Scope},
    runs::NewRun,
};
use paddock_tests::{
    assert_contains,
    model::{bash, call, say, write},
    scene::{PRICE, Scene, done},
};
use serde_json::json;

const NARROW: usize = 0;
const WIDE: usize = 1;

async fn draft(scene: &Scene, offer: usize, scope: Scope) -> GrantDraft {
    let offers = scene
        .engine
        .inbox
        .grant_offers(&scene.question().await.id)
        .await
        .unwrap();
    GrantDraft {
        text: offers[offer].text.clone(),
        scope,
        expires_in_seconds: None,
    }
}

fn saving(grant: GrantDraft) -> Response {
    Response {
        grant: Some(grant),
        ..Decision::Approve.into()
    }
}

async fn always_allow(scene: &Scene, offer: usize, scope: Scope) {
    scene
        .respond(saving(draft(scene, offer, scope).await))
        .await;
}

async fn denied_command(scene: &Scene) -> String {
    scene.respond(Decision::Deny).await.input["command"]
        .as_str()
        .unwrap()
        .into()
}

#[tokio::test]
async fn one_rule_for_a_test_runner_ends_its_prompts_until_it_is_revoked() {
    let scene = Scene::new([
        bash("pytest a.py"),
        bash("pytest b.py"),
        bash("cd . && pytest c.py 2>&1 | tail"),
        say("done"),
        bash("pytest d.py"),
    ])
    .await;
    let invocation = scene.start("balanced").await;
    always_allow(&scene, NARROW, Scope::Folder).await;
    let run = done(invocation).await;

    let [listed] = &scene.engine.inbox.grants().await.unwrap()[..] else {
        panic!("not one grant")
    };
    assert_eq!(
        (
            listed.grant.title.as_str(),
            listed.grant.uses,
            listed.task.as_str()
        ),
        ("pytest", 2, "Do the task")
    );
    assert_eq!(scene.events(&run, "approval_requested").await.len(), 1);

    scene
        .engine
        .inbox
        .revoke_grant(&listed.grant.id)
        .await
        .unwrap();
    let again = scene.start("balanced").await;
    assert_eq!(denied_command(&scene).await, "pytest d.py");
    done(again).await;
    let steps = scene.engine.views.run_view(&run, 0).await.unwrap().steps;
    let granted = steps
        .iter()
        .find(|step| step.verdict == "allowed by your grant for pytest")
        .unwrap();
    assert_eq!(
        scene
            .engine
            .views
            .step_detail(&run, granted.index)
            .await
            .unwrap()
            .rules
            .last()
            .unwrap()
            .text,
        listed.grant.text
    );
}

#[tokio::test]
async fn the_saved_rule_is_the_one_shown_and_reaches_no_further() {
    let others = [
        "rm -r src",
        "rm -r build src",
        "rm build -r",
        "rm -r build > x",
        "echo src | xargs rm -r build",
        "PATH=. rm -r build",
    ];
    let scene = Scene::new(
        ["rm -r build", "rm  -r 'build'"]
            .into_iter()
            .chain(others)
            .map(bash),
    )
    .await;
    let invocation = scene.start("balanced").await;
    let shown = draft(&scene, NARROW, Scope::Everywhere).await;
    let forged = GrantDraft {
        text: "permit (principal, action, resource);".into(),
        ..shown.clone()
    };
    assert_eq!(
        scene
            .engine
            .inbox
            .answer(&scene.question().await.id, saving(forged), "test")
            .await
            .unwrap_err()
            .code,
        Code::Usage
    );
    scene.respond(saving(shown.clone())).await;
    for other in others {
        assert_eq!(denied_command(&scene).await, other);
    }
    done(invocation).await;

    assert_contains!(shown.text, r#"context.command.text == "rm -r build""#);
    assert_eq!(
        scene.engine.inbox.grants().await.unwrap()[0].grant.text,
        shown.text
    );
}

#[tokio::test]
async fn allowing_git_status_lets_nothing_ride_along() {
    let riders = [
        ("git status && touch x", "touch x"),
        ("git status $(touch x)", "touch x"),
        ("git status > x", "git status > x"),
    ];
    let scene = Scene::new(
        ["git status", "git status -s"]
            .into_iter()
            .chain(riders.map(|(line, _)| line))
            .map(bash),
    )
    .await;
    let invocation = scene.start("strict").await;
    always_allow(&scene, NARROW, Scope::Run).await;
    for (line, cause) in riders {
        let approval = scene.respond(Decision::Deny).await;
        let marked: Vec<_> = approval
            .marks
            .iter()
            .map(|mark| &line[mark.from..mark.to])
            .collect();
        assert_eq!((approval.subject().as_str(), marked), (line, vec![cause]));
    }
    assert_eq!(scene.copied_file(&done(invocation).await, "x"), None);
}

#[tokio::test]
async fn what_is_on_offer_depends_on_the_command() {
    let cases = [
        (bash("git -C x commit -m hi"), "git commit"),
        (
            bash("pip install --no-index -e . && python3 -m pytest -q"),
            "pip install, python3 -m pytest",
        ),
        (bash("uv run ./tool.py"), "exactly uv run ./tool.py"),
        (bash("make > \"$log\""), "this exact line"),
        (bash("rm \"$x\""), "this exact line"),
        (bash("python3 <<E\nprint(1)\nE"), "this exact line"),
        (bash("echo 1 | python3"), "this exact line"),
        (bash("eval make"), "all commands in this sandbox"),
        (bash("touch '\"\u{202e}\\'"), "exactly touch '\"\u{202e}\\'"),
        (write("a.txt", "x"), "write_file on a.txt"),
    ];
    let scene = Scene::new(
        cases
            .iter()
            .flat_map(|(turn, _)| [turn.clone(), turn.clone(), say("done")]),
    )
    .await;
    for (_, title) in cases {
        let invocation = scene.start("strict").await;
        let offer = scene
            .engine
            .inbox
            .grant_offers(&scene.question().await.id)
            .await
            .unwrap()
            .remove(NARROW);
        assert_eq!(offer.title, title);
        assert!(offer.text.is_ascii(), "{}", offer.text);
        always_allow(&scene, NARROW, Scope::Run).await;
        assert_eq!(
            scene.outcomes(&done(invocation).await).await,
            ["done", "done"]
        );
    }
}

#[tokio::test]
async fn a_small_job_takes_at_most_three_clicks() {
    let job = [
        "ls -la",
        "cat README.md pyproject.toml",
        "git log --oneline | head -5",
        "pip install --no-index -e .",
        "python3 -m pytest -q",
        "pip install --no-index tzdata",
        "python3 -m pytest -x tests/test_dates.py 2>&1 | tail -30",
        "grep -rn parse_date src",
        "sed -n 1,40p src/dates.py",
        "sed -i s/utcnow/now/ src/dates.py",
        "python3 -m pytest tests/test_dates.py",
        "python3 -m pytest -q",
        "git diff",
    ];
    for (offer, clicks) in [(NARROW, 3), (WIDE, 1)] {
        let scene = Scene::new(job.map(bash)).await;
        let invocation = scene.start("balanced").await;
        for _ in 0..clicks {
            always_allow(&scene, offer, Scope::Run).await;
        }
        assert_eq!(scene.outcomes(&done(invocation).await).await, ["done"; 13]);
    }
}

#[tokio::test]
async fn a_grant_keeps_to_its_scope_and_its_time() {
    let scene = Scene::new([]).await;
    let elsewhere = tempfile::tempdir().unwrap();
    let there = || NewRun {
        workspace: elsewhere.path().display().to_string(),
        ..scene.new_run("balanced")
    };
    let begin = async |new| {
        scene.model.then([bash("pytest"), say("done")]);
        scene.engine.runs.start(new).await.unwrap()
    };
    for (scope, expires_in_seconds) in [
        (Scope::Everywhere, Some(0)),
        (Scope::Run, None),
        (Scope::Folder, Some(3_600)),
    ] {
        let asks_still = begin(scene.new_run("balanced")).await;
        scene
            .respond(saving(GrantDraft {
                expires_in_seconds,
                ..draft(&scene, NARROW, scope).await
            }))
            .await;
        done(asks_still).await;
    }
    done(begin(scene.new_run("balanced")).await).await;

    let asks_there = begin(there()).await;
    let too_wide = saving(draft(&scene, WIDE, Scope::Folder).await);
    assert_contains!(
        scene
            .engine
            .inbox
            .answer(&scene.question().await.id, too_wide, "test")
            .await
            .unwrap_err(),
        "one run only"
    );
    scene.approve().await;
    done(asks_there).await;
    assert_eq!(scene.engine.inbox.grants().await.unwrap().len(), 2);
}

#[tokio::test]
async fn a_grant_turns_no_denial_and_covers_nothing_that_must_always_ask() {
    let scene = Scene::new([
        bash("make"),
        bash("curl x"),
        bash("git push"),
        call("delete_file", json!({ "path": "a" })),
    ])
    .await;
    scene.put("a", "");
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\n[approval]\nallowed_tools = ['*', '!delete_file']"),
    );
    let policy = scene.policy(
        "@requireApproval permit (principal, action, resource);
           forbid (principal, action == Action::\"sandbox_bash\", resource) \
               when { context.command.program == \"curl\" };
           @requireApproval(\"always\") \
               permit (principal, action == Action::\"sandbox_bash\", resource) \
               when { context.command.verb == \"push\" };",
    );
    let invocation = scene.start(&policy).await;
    always_allow(&scene, WIDE, Scope::Run).await;
    for _ in 0..2 {
        assert_eq!(
            scene
                .engine
                .inbox
                .grant_offers(&scene.question().await.id)
                .await
                .unwrap(),
            []
        );
        scene.approve().await;
    }
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["done", "denied", "done", "done"]
    );
}

#[tokio::test]
async fn a_grant_is_replayed_before_it_is_saved_and_answers_others_that_wait() {
    let scene = Scene::new(
        [
            "pip install --no-index a",
            "pip install --no-index evil",
            "pip uninstall a",
            "pip install --no-index b && make",
        ]
        .map(bash),
    )
    .await;
    let earlier = scene.start("balanced").await;
    for decision in [
        Decision::Approve,
        Decision::Deny,
        Decision::Deny,
        Decision::Approve,
    ] {
        scene.respond(decision).await;
    }
    done(earlier).await;

    scene.model.then([
        bash("pip install --no-index c"),
        bash("pip install --no-index d"),
    ]);
    let first = scene.start("balanced").await;
    let id = scene.question().await.id;
    let grant = draft(&scene, NARROW, Scope::Folder).await;
    let reach = scene
        .engine
        .inbox
        .grant_reach(&id, grant.clone())
        .await
        .unwrap();
    assert_eq!(
        (
            reach.saved_prompts,
            reach.denied,
            reach.denied_calls[0].subject.as_str()
        ),
        (2, 1, "pip install --no-index evil")
    );
    assert_eq!(
        scene
            .engine
            .inbox
            .grant_reach(
                &id,
                GrantDraft {
                    scope: Scope::Run,
                    ..grant.clone()
                }
            )
            .await
            .unwrap()
            .saved_prompts,
        0
    );

    let second = scene.start("balanced").await;
    scene
        .until("both questions", async || {
            (scene.engine.inbox.approvals().await.unwrap().len() == 2).then_some(())
        })
        .await;
    scene.respond(saving(grant)).await;
    done(first).await;
    assert_eq!(
        scene.events(&done(second).await, "approval_answered").await[0]["answer"]["via"],
        "grant"
    );
    assert_eq!(scene.engine.inbox.grants().await.unwrap()[0].grant.uses, 1);
}

#[tokio::test]
async fn a_new_grant_answers_no_question_that_policy_has_since_reserved_for_a_person() {
    let scene = Scene::new([bash("make"), bash("make")]).await;
    let reserved = scene
        .start(&scene.policy("@requireApproval permit (principal, action, resource);"))
        .await;
    scene.question().await;
    scene.policy(r#"@requireApproval("always") permit (principal, action, resource);"#);
    let other = scene.start("balanced").await;
    let second = scene
        .until("both questions", async || {
            scene
                .engine
                .inbox
                .approvals()
                .await
                .unwrap()
                .into_iter()
                .nth(1)
        })
        .await;
    let text = scene
        .engine
        .inbox
        .grant_offers(&second.id)
        .await
        .unwrap()
        .remove(NARROW)
        .text;
    scene
        .engine
        .inbox
        .answer(
            &second.id,
            saving(GrantDraft {
                text,
                scope: Scope::Folder,
                expires_in_seconds: None,
            }),
            "test",
        )
        .await
        .unwrap();
    done(other).await;

    assert_eq!(scene.respond(Decision::Deny).await.run, reserved.run);
}
