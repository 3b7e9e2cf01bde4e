//! Checking, trying, replaying and saving a policy.

use paddock_core::{Code, policy::Verdict};
use paddock_engine::policy::{Severity, Source, TrialCall};
use paddock_tests::{
    assert_contains,
    model::{bash, read, write},
    repository,
    scene::Scene,
};
use serde_json::json;

const PERMIT_ALL: &str = "permit (principal, action, resource);\n";

fn draft(text: &str) -> Source {
    Source {
        name: "draft".into(),
        text: text.into(),
    }
}

#[tokio::test]
async fn rules_are_checked_against_the_tools_arguments() {
    let scene = Scene::new([]).await;
    let on = |tool: &str, condition: &str| {
        format!("// 한글\npermit (principal, action == {tool}, resource) when {{ {condition} }};")
    };
    for (text, severity, place) in [
        (
            on("Action::\"read_file\"", "context.input.pth == \"a\""),
            Severity::Mismatch,
            "context.input.pth",
        ),
        (
            on("Action::\"sandbox_bash\"", "context.command.program > 1"),
            Severity::Mismatch,
            "context.command.program",
        ),
        (
            on("Action::\"sandbox_bash\"", "context.input.timeout > 1"),
            Severity::Mismatch,
            "context.input.timeout",
        ),
        (
            on("Action::\"not_installed\"", "true"),
            Severity::Warning,
            "Action::\"not_installed\"",
        ),
        (on("Action::\"read_file\"", "1 +"), Severity::Error, "}"),
    ] {
        let [found] = &scene.engine.policies.check_policy(&draft(&text))[..] else {
            panic!(
                "{text}: {:?}",
                scene.engine.policies.check_policy(&draft(&text))
            )
        };
        let marked =
            String::from_utf16(&text.encode_utf16().collect::<Vec<_>>()[found.from..found.to])
                .unwrap();
        assert_eq!(
            (found.severity, found.line, marked.as_str()),
            (severity, 2, place),
            "{found}"
        );
    }
    let fine = [
        on(
            "Agent::Action::\"sandbox_shell\"",
            "context.session.role == \"admin\" && principal in Role::\"ops\"",
        ),
        on("Action::\"list_files\"", "context.input.path like \"src*\""),
    ];
    for text in fine
        .into_iter()
        .chain(paddock_policy::PRESETS.map(|(_, text)| text.into()))
    {
        assert_eq!(scene.engine.policies.check_policy(&draft(&text)), []);
    }
}

#[tokio::test]
async fn policy_check_says_by_its_status_what_it_found() {
    let scene = Scene::new([]).await;
    let roles = repository().join("policies/roles.cedar");
    assert_contains!(
        scene
            .cli(&["policy", "check", roles.to_str().unwrap()])
            .await
            .expect(0)
            .out,
        "warning:",
        "write_database"
    );
    let mismatch =
        scene.policy("forbid (principal, action, resource) when { context.input.amount > 1 };");
    assert_contains!(
        scene
            .cli(&["policy", "check", &mismatch])
            .await
            .expect(1)
            .out,
        "error:",
        "line 1",
        "amount"
    );
    assert_contains!(
        scene
            .cli(&["policy", "check", &scene.policy("\nforbid")])
            .await
            .expect(2)
            .out,
        "line 2"
    );
}

#[tokio::test]
async fn one_call_can_be_tried() {
    let scene = Scene::new([]).await;
    let balanced = || paddock_policy::preset("balanced").unwrap();
    let call = |tool: &str, input| TrialCall {
        tool: tool.into(),
        input,
        context: Default::default(),
    };
    let trial = scene
        .engine
        .policies
        .try_call(
            balanced(),
            call("sandbox_bash", json!({ "command": "ls && git push" })),
        )
        .await
        .unwrap();
    assert_eq!(
        (trial.judgement.verdict, trial.rules[0].name.as_str()),
        (Verdict::Ask, "shell-asks")
    );
    assert_eq!(
        json!([trial.commands[1]["verb"], trial.judgement.marks]),
        json!(["push", [{ "from": 6, "to": 14 }]])
    );
    let secret = scene
        .engine
        .policies
        .try_call(
            balanced(),
            call("read_file", json!({ "path": "/workspace/a/../.env" })),
        )
        .await
        .unwrap();
    assert_eq!(secret.judgement.verdict, Verdict::Deny);
}

#[tokio::test]
async fn a_replay_lists_the_calls_that_a_change_would_alter_and_history_keeps_the_old_rule() {
    let scene = Scene::new([
        read("a.txt"),
        write("a.txt", "x"),
        bash("ls | sort"),
        bash("ls"),
    ])
    .await;
    let saved = format!("@id(\"mine\")\n{PERMIT_ALL}");
    let run = scene.finish(&scene.policy(&saved)).await;
    let changed = format!(
        "@id(\"mine\") {PERMIT_ALL}@id(\"no-sort\") forbid (principal, action, resource) \
         when {{ context has command && context.command.program == \"sort\" }};"
    );
    let file = scene.policy(&changed);

    let replay = scene
        .engine
        .policies
        .replay(draft(&changed), Some(draft(&saved)), 10)
        .await
        .unwrap();
    let [altered] = &replay.listed[..] else {
        panic!("{replay:?}")
    };
    assert_eq!(
        (
            replay.calls,
            altered.call.subject.as_str(),
            altered.before,
            altered.after
        ),
        (4, "ls | sort", Verdict::Allow, Verdict::Deny)
    );
    assert_contains!(
        scene.cli(&["policy", "replay", &file]).await.expect(0).out,
        "allow -> deny",
        "no-sort",
        "1 of 4 past calls"
    );
    assert_eq!(
        scene
            .cli(&["policy", "replay", "strict", "--json"])
            .await
            .json()["altered"],
        3
    );

    let step = scene
        .engine
        .views
        .run_view(&run, 0)
        .await
        .unwrap()
        .steps
        .into_iter()
        .rfind(|step| step.gates.is_some())
        .unwrap();
    assert_eq!(
        scene
            .engine
            .views
            .step_detail(&run, step.index)
            .await
            .unwrap()
            .rules[0]
            .text,
        saved.trim()
    );
}

#[tokio::test]
async fn saving_overwrites_no_outside_change_and_takes_no_broken_policy() {
    let scene = Scene::new([]).await;
    let save = |name, text, based_on| {
        scene
            .engine
            .policies
            .save_policy(name, text, based_on)
            .map_err(|problem| problem.code)
    };
    assert_eq!(save("내 rules", PERMIT_ALL, None), Ok(()));
    assert_eq!(
        [
            save("내 rules", "", None),
            save("balanced", "", None),
            save("../escape", "", None)
        ],
        [Err(Code::Usage); 3]
    );
    assert_eq!(
        save("내 rules", "oops", Some(PERMIT_ALL)),
        Err(Code::Policy)
    );
    scene.finish("내 rules").await;

    std::fs::write(
        scene.home.join("policies/내 rules.cedar"),
        "\u{feff}// Mine\r\noops",
    )
    .unwrap();
    assert_eq!(save("내 rules", "", Some(PERMIT_ALL)), Err(Code::Busy));
    let file = scene.engine.policies.policy_files().pop().unwrap();
    assert_eq!(
        (
            file.text.as_str(),
            file.description.as_str(),
            file.problem.is_some()
        ),
        ("// Mine\noops", "Mine", true)
    );
}
