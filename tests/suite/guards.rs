//! No guard is skipped: not by a resume, by a change of the settings, or by a slip in a name.

use paddock_core::{
    approval::Decision,
    event::{Ending, Pause},
    policy::{PolicyRequest, Verdict},
    sandbox::Place,
};
use paddock_engine::{
    inbox::Response,
    policy::{Severity, Source},
    runs::Resume,
};
use paddock_policy::{Judge, RuleSet};
use paddock_tests::{
    assert_contains,
    model::{bash, calls, read, say, write},
    scene::{Scene, done, ending},
};
use serde_json::json;

const ALLOW: &str = "permit (principal, action, resource);";

async fn scene_of(script: impl IntoIterator<Item = paddock_tests::model::Turn>) -> Scene {
    let scene = Scene::new(script).await;
    scene.use_virtual_shell();
    scene
}

async fn resumed(scene: &Scene, run: &str) -> Ending {
    ending(
        scene
            .engine
            .runs
            .resume(run, Resume::default())
            .await
            .unwrap(),
    )
    .await
}

#[tokio::test]
async fn what_a_hook_refused_stays_refused_for_as_long_as_it_would_refuse_it() {
    for event in [
        "agent_initialized",
        "before_invocation",
        "message_added",
        "after_model_call",
    ] {
        let scene = scene_of([write("a", "a")]).await;
        scene.put_own(
            "plugins/guard/plugin.toml",
            format!("[[hooks]]\nevent = '{event}'\ncommand = 'test -e mended'"),
        );
        let invocation = scene.start("balanced").await;
        let run = invocation.run.clone();
        for ended in [ending(invocation).await, resumed(&scene, &run).await] {
            assert!(matches!(ended, Ending::Failed { .. }), "{event}: {ended:?}");
        }
        assert_eq!(scene.copied_file(&run, "a"), None, "{event}");

        scene.put_own("plugins/guard/mended", "");
        assert_eq!(resumed(&scene, &run).await, Ending::Done, "{event}");
        assert_contains!(scene.model.last_request(), "Do the task");
    }
}

#[tokio::test]
async fn after_a_denial_the_rest_of_the_reply_does_not_start() {
    let reply = calls(&[
        ("sandbox_bash", json!({ "command": "rm check" })),
        ("write_file", json!({ "path": "check", "content": "" })),
    ]);
    let scene = scene_of([reply]).await;
    let invocation = scene.start("balanced").await;
    scene
        .respond(Response {
            reason: Some("keep it".into()),
            ..Decision::Deny.into()
        })
        .await;
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["denied", "not_started"]
    );
    assert_contains!(scene.model.results()[0], "keep it");
}

#[tokio::test]
async fn a_waiting_question_follows_the_settings() {
    let scene = scene_of([bash("touch a"), bash("touch b")]).await;
    let asking = format!("@requireApproval {ALLOW}");
    let invocation = scene.start(&scene.policy(&asking)).await;
    let first = scene.question().await;
    scene.policy(
        &(asking
            + "forbid (principal, action, resource) \
               when { context.input.command == \"touch a\" };"),
    );
    scene
        .until("the next question", async || {
            scene
                .engine
                .inbox
                .approvals()
                .await
                .unwrap()
                .pop()
                .filter(|next| next.id != first.id)
        })
        .await;
    scene.add_config("[hooks]\nblocked_tools = ['Bash']");
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["denied", "denied"]
    );
}

#[tokio::test]
async fn a_budget_that_is_lowered_binds_the_next_step() {
    let scene = scene_of([bash("touch a")]).await;
    let invocation = scene.start("balanced").await;
    scene.question().await;
    scene.add_config("[budget]\nday_usd = 0.0001");
    scene.approve().await;
    assert!(matches!(
        ending(invocation).await,
        Ending::Paused {
            pause: Pause::DayBudget { .. }
        }
    ));
}

#[tokio::test]
async fn a_guard_takes_any_name_of_a_tool_and_a_slip_is_refused_with_the_nearest() {
    for guard in [
        "[hooks]\nblocked_tools = ['Write']",
        "[hooks]\nblocked_tools = ['write_*']",
        "[approval]\nallowed_tools = ['*', '!write_*']",
    ] {
        let scene = scene_of([write("a", "a")]).await;
        scene.add_config(guard);
        let run = scene
            .cli(&["run", "--json", "--on-ask", "deny", "Go"])
            .await
            .expect(0)
            .run();
        assert_eq!(scene.outcomes(&run).await, ["denied"], "{guard}");
    }
    let rule = "[[hooks.rules]]\non = 'arguments'\naction = 'deny'\ntools = ['sandbox_bash']";
    for (guard, advice) in [
        ("[hooks]\nblocked_tools = ['wrte_file']", "\"write_file\""),
        ("[hooks]\nblocked_tools = ['network_connect']", "policy"),
        (
            "[approval]\nallowed_tools = ['*', '!wrte_file']",
            "\"write_file\"",
        ),
        ("[steering]\ntools = ['sandbox-bash']", "\"sandbox_bash\""),
        (
            &format!("{rule}\npattern = 'rm'\nargument = 'cmd'"),
            "\"command\"",
        ),
        (&format!("{rule}\npattern = \"\\bcat\\b\""), "single quotes"),
    ] {
        let scene = scene_of([]).await;
        scene.add_config(guard);
        assert_contains!(
            scene
                .engine
                .runs
                .start(scene.new_run("balanced"))
                .await
                .err()
                .expect(guard),
            advice
        );
    }
}

#[tokio::test]
async fn a_rule_that_could_never_match_is_refused_by_the_check_and_by_a_run() {
    let scene = scene_of([]).await;
    for (action, pattern, advice) in [
        ("read_file", "./secret/*", "\"secret/*\""),
        ("read_file", "secret/", "\"secret/*\""),
        ("Read", "*", "\"read_file\""),
    ] {
        let text = format!(
            "{ALLOW} forbid (principal, action == Action::{action:?}, resource) \
             when {{ context.input.path like {pattern:?} }};"
        );
        assert_contains!(
            scene
                .engine
                .runs
                .start(scene.new_run(&scene.policy(&text)))
                .await
                .err()
                .unwrap(),
            advice
        );
        let found = scene.engine.policies.check_policy(&Source {
            name: "draft".into(),
            text,
        });
        assert!(
            found
                .iter()
                .any(|fault| fault.severity == Severity::Error && fault.message.contains(advice)),
            "{found:?}"
        );
    }
    let text = "forbid (principal, action, resource) when { context.input.path == \"a\" };".into();
    let found = scene.engine.policies.check_policy(&Source {
        name: "draft".into(),
        text,
    });
    assert_contains!(
        found[0].message,
        "deny every call that has no `path`",
        "`context.input has path &&`"
    );
}

#[tokio::test]
async fn a_forbid_binds_a_name_however_its_letters_are_composed() {
    for (in_rule, on_disk) in [
        ("priv\u{e9}", "prive\u{301}"),
        ("prive\u{301}", "priv\u{e9}"),
    ] {
        let scene = scene_of([read(&format!("{on_disk}/a")), say("done")]).await;
        scene.put(&format!("{on_disk}/a"), "salaries");
        let policy = scene.policy(&format!(
            "{ALLOW} forbid (principal, action, resource) \
             when {{ context.input.path like \"{in_rule}/*\" }};"
        ));
        assert_eq!(
            scene.outcomes(&scene.finish(&policy).await).await,
            ["denied"]
        );
    }
}

#[tokio::test]
async fn hooks_in_the_wrong_place_keep_a_run_from_starting() {
    let twice = r#"{"hooks": {"PreToolUse": [], "PreToolUse": []}}"#;
    for (path, text) in [
        ("plugins/hooks.json", "{}"),
        ("plugins/guard/hooks/hooks.json", "{}"),
        ("plugins/guard/hooks.json", twice),
    ] {
        let scene = scene_of([]).await;
        scene.put_own(path, text);
        assert_contains!(
            scene
                .engine
                .runs
                .start(scene.new_run("balanced"))
                .await
                .err()
                .expect(path),
            "hooks.json"
        );
        scene.cli(&["plugins"]).await.expect(1);
    }
}

fn verdict(rules: &RuleSet, place: &Place, tool: &str, input: serde_json::Value) -> Verdict {
    let request = PolicyRequest {
        fixture: false,
        tool_kind: Default::default(),
        principal: Some(Judge::ANONYMOUS.into()),
        tool: tool.into(),
        input,
        session: Default::default(),
        sandbox: paddock_sandbox::kinds::facts(place),
    };
    Judge {
        rules,
        allowed_tools: &Default::default(),
    }
    .judge(&request)
    .verdict
}

#[test]
fn a_long_condition_works_or_is_refused() {
    let load = |terms: usize| {
        let paths: Vec<_> = (0..terms)
            .map(|number| format!("context.input.path like \"s{number}/*\""))
            .collect();
        let text = format!(
            "{ALLOW} forbid (principal, action, resource) when {{ {} }};",
            paths.join(" || ")
        );
        RuleSet::load(&[Source {
            name: "long".into(),
            text,
        }])
    };
    let rules = load(999).unwrap();
    let verdicts = ["a", "s0/a", "s998/a"].map(|path| {
        verdict(
            &rules,
            &Place::default(),
            "read_file",
            json!({ "path": path }),
        )
    });
    assert_eq!(verdicts, [Verdict::Allow, Verdict::Deny, Verdict::Deny]);
    assert_contains!(load(20_000).unwrap_err(), "1,000 operators");
}

#[test]
fn outside_a_sealed_copy_the_default_policy_asks_before_a_command_or_a_real_write() {
    let rules =
        RuleSet::load(&[paddock_policy::preset(paddock_policy::DEFAULT_PRESET).unwrap()]).unwrap();
    let attached = |in_place: Option<&str>| Place {
        in_place: in_place.map(Into::into),
        ..Place::of("attach")
    };
    let verdicts = |place: Place| {
        let calls = [
            ("read_file", json!({ "path": "a" })),
            ("write_file", json!({ "path": "a" })),
            ("sandbox_bash", json!({ "command": "cat a" })),
        ];
        calls.map(|(tool, input)| verdict(&rules, &place, tool, input))
    };
    use Verdict::{Allow, Ask};
    assert_eq!(verdicts(Place::default()), [Allow, Allow, Allow]);
    assert_eq!(verdicts(attached(None)), [Allow, Allow, Ask]);
    assert_eq!(verdicts(attached(Some("/srv"))), [Allow, Ask, Ask]);
}
