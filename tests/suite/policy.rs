//! From matching rules to a verdict.

use paddock_core::policy::{Judgement, PolicyRequest, Verdict};
use paddock_policy::{AllowedTools, Judge, PRESETS, RuleSet, Source};
use paddock_tests::{
    assert_contains,
    model::bash,
    repository,
    scene::{PRICE, Scene, done},
};
use serde_json::{Value, json};

const PERMIT_ALL: &str = "@id(\"all\") permit (principal, action, resource);\n";

fn source(text: &str) -> Source {
    Source {
        name: "/policies/mine.cedar".into(),
        text: text.into(),
    }
}

fn judge_with(
    source: Source,
    allowed_tools: Option<&[&str]>,
    tool: &str,
    input: Value,
) -> Judgement {
    judge_in(json!({}), source, allowed_tools, tool, input)
}

fn judge_in(
    context: Value,
    source: Source,
    allowed_tools: Option<&[&str]>,
    tool: &str,
    input: Value,
) -> Judgement {
    let allowed_tools = AllowedTools(
        allowed_tools.map(|names| names.iter().map(|name| name.to_string()).collect()),
    );
    let session = context.as_object().cloned().unwrap_or_default();
    let request = PolicyRequest {
        fixture: false,
        tool_kind: Default::default(),
        sandbox: Default::default(),
        principal: Some(Judge::ANONYMOUS.into()),
        tool: tool.into(),
        input,
        session,
    };
    Judge {
        rules: &RuleSet::load(&[source]).unwrap(),
        allowed_tools: &allowed_tools,
    }
    .judge(&request)
}

fn judge(policy: &str, tool: &str, input: Value) -> Judgement {
    judge_with(source(policy), None, tool, input)
}

#[test]
fn the_presets_do_what_their_examples_say() {
    for name in PRESETS.map(|(name, _)| name).into_iter().chain(["roles"]) {
        let policy = source(
            &std::fs::read_to_string(repository().join(format!("policies/{name}.cedar"))).unwrap(),
        );
        let text =
            std::fs::read_to_string(repository().join(format!("policies/{name}.examples.toml")))
                .unwrap();
        let examples = toml::from_str::<Value>(&text).unwrap()["examples"]
            .as_array()
            .unwrap()
            .clone();
        assert!(examples.len() >= 5);
        for example in examples {
            let judgement = judge_in(
                example["context"].clone(),
                policy.clone(),
                None,
                example["tool"].as_str().unwrap(),
                example["input"].clone(),
            );
            assert_eq!(
                json!([judgement.verdict, judgement.rules]),
                json!([example["verdict"], Vec::from_iter(example.get("rule"))]),
                "{name}: {example}"
            );
        }
    }
}

#[test]
fn a_forbid_that_cannot_be_evaluated_denies() {
    let policy = format!(
        "{PERMIT_ALL}@id(\"cap\") forbid (principal, action, resource) \
         when {{ context.input.amount > 100 }};"
    );
    assert_eq!(
        judge(&policy, "pay", json!({ "amount": 50 })).verdict,
        Verdict::Allow
    );
    for input in [
        json!({ "amount": 500 }),
        json!({ "amount": "500" }),
        json!({ "amount": 100.5 }),
        json!({}),
    ] {
        let judgement = judge(&policy, "pay", input);
        assert_eq!(
            (judgement.verdict, judgement.rules),
            (Verdict::Deny, vec!["cap".into()])
        );
    }
}

#[test]
fn an_asking_permit_wins_over_a_plain_one_even_when_it_fails() {
    let asking = "@requireApproval permit (principal, action, resource) \
                  when { context.input.amount > 100 };";
    let verdict = |policy: &str, input| judge(policy, "pay", input).verdict;
    let both = format!("{PERMIT_ALL}{asking}");
    assert_eq!(
        [json!({ "amount": 5 }), json!({ "amount": 500 }), json!({})]
            .map(|input| verdict(&both, input)),
        [Verdict::Allow, Verdict::Ask, Verdict::Ask]
    );
    assert_eq!(
        [verdict(asking, json!({})), verdict("", json!({}))],
        [Verdict::Deny; 2]
    );
    assert_eq!(
        judge(
            &format!("{asking} {asking}"),
            "pay",
            json!({ "amount": 500 })
        )
        .rules,
        ["mine.cedar:1", "mine.cedar:1#2"]
    );
    assert_eq!(
        judge(&both, "pay", json!({ "amount": 500 })).rules,
        ["mine.cedar:2"]
    );
}

#[test]
fn forbids_are_also_tried_on_the_absolute_path() {
    let policy = format!(
        "{PERMIT_ALL}forbid (principal, action, resource) \
         when {{ context.input.path like \"/workspace/ci/*\" }};"
    );
    let verdicts = ["ci/deploy.sh", "src/ci/x"]
        .map(|path| judge(&policy, "write_file", json!({ "path": path })).verdict);
    assert_eq!(verdicts, [Verdict::Deny, Verdict::Allow]);
}

#[test]
fn allowed_tools_asks_for_what_it_leaves_out_and_never_allows() {
    let verdict = |policy, allowed: &[&str], tool| {
        judge_with(source(policy), Some(allowed), tool, json!({})).verdict
    };
    assert_eq!(verdict(PERMIT_ALL, &["a"], "a"), Verdict::Allow);
    assert_eq!(verdict(PERMIT_ALL, &["a*"], "ab"), Verdict::Allow);
    assert_eq!(verdict(PERMIT_ALL, &["a"], "ab"), Verdict::Ask);
    assert_eq!(
        verdict(PERMIT_ALL, &["*", "!deploy"], "other"),
        Verdict::Allow
    );
    assert_eq!(
        verdict(PERMIT_ALL, &["*", "!deploy"], "deploy"),
        Verdict::Ask
    );
    assert_eq!(verdict("", &["*"], "a"), Verdict::Deny);
}

#[test]
fn a_faulty_file_is_refused_with_its_line() {
    let deep = format!(
        "permit (principal, action, resource) when {{ {}true{} }};",
        "(".repeat(5_000),
        ")".repeat(5_000)
    );
    for (fault, cause) in [
        ("permit (principal, action resource);", "unexpected token"),
        (
            "@requiresApproval permit (principal, action, resource);",
            "unknown annotation @requiresApproval",
        ),
        (
            "@requireApproval(\"never\") permit (principal, action, resource);",
            "not \"never\"",
        ),
        (
            "@requireApproval forbid (principal, action, resource);",
            "belongs on a permit",
        ),
        (
            "forbid (principal == ?principal, action, resource);",
            "template",
        ),
        (&deep, "nested"),
    ] {
        assert_contains!(
            RuleSet::load(&[source(&format!("{PERMIT_ALL}\n{fault}"))]).unwrap_err(),
            "mine.cedar, line 3",
            cause
        );
    }
}

#[tokio::test]
async fn a_file_that_breaks_during_a_run_lets_nothing_run_until_it_is_mended() {
    let scene = Scene::new([bash("echo 1"), bash("echo 2")]).await;
    let invocation = scene
        .start(
            &scene.policy("@id(\"good\") @requireApproval permit (principal, action, resource);"),
        )
        .await;
    scene.question().await;
    scene.policy("permit (principal, action, resource); oops");
    let run = scene.approve().await.run;
    let ended = paddock_tests::scene::ending(invocation).await;
    assert_contains!(json!(ended), "The policy cannot be used");
    assert_eq!(scene.outcomes(&run).await, [""; 0]);

    scene.policy("permit (principal, action, resource);");
    done(
        scene
            .engine
            .runs
            .resume(&run, Default::default())
            .await
            .unwrap(),
    )
    .await;
    assert_eq!(scene.outcomes(&run).await, ["done", "done"]);
}

#[test]
fn the_spellings_of_strands_mean_the_same() {
    for policy in [
        concat!(
            r#"permit (principal == User::"anonymous", action == Action::"sandbox_shell", "#,
            r#"resource == Resource::"agent");"#,
        ),
        concat!(
            r#"permit (principal is Agent::User, action in [Agent::Action::"sandbox_bash"], "#,
            r#"resource == Agent::Resource::"default");"#,
        ),
        concat!(
            "permit (principal, action, resource) ",
            r#"when { action == Agent::Action::"sandbox_shell" "#,
            r#"&& principal == Agent::User::"anonymous" };"#,
        ),
    ] {
        let verdicts = ["sandbox_bash", "read_file"]
            .map(|tool| judge(policy, tool, json!({ "command": "a | b" })).verdict);
        assert_eq!(verdicts, [Verdict::Allow, Verdict::Deny], "{policy}");
    }
}

#[test]
fn floats_nulls_and_special_keys_have_a_mapping() {
    let input = json!({
        "whole": 2.0,
        "part": 0.123456,
        "huge": 1e300,
        "none": null,
        "list": [1, null],
        "odd": { "__entity": { "type": "A", "id": "b" } },
    });
    let policy = "permit (principal, action, resource) when {
        context.input.whole == 2 && context.input.part == decimal(\"0.1235\") \
            && context.input.huge like \"1e*300\" &&
        !(context.input has none) && context.input.list == [1] \
            && context.input.odd[\"__entity\"].id == \"b\" };";
    assert_eq!(judge(policy, "pay", input).verdict, Verdict::Allow);
}

#[tokio::test]
async fn call_count_counts_executions_across_processes_and_context_reaches_the_session() {
    let scene = Scene::new([
        bash("echo refused"),
        bash("echo 1"),
        paddock_tests::model::say("done"),
        bash("echo 2"),
        bash("echo 3"),
    ])
    .await;
    let policy = scene.policy(
        "permit (principal, action, resource) when {
             context.session.call_count <= 2 && context.session.role == \"admin\" \
                 && context.session.level > 2 &&
             context.session.hour_utc >= 0 && context.session.hour_utc < 24 };
           @requireApproval permit (principal, action, resource) \
               when { context.input.command == \"echo refused\" };",
    );
    let run = scene
        .cli(&[
            "run",
            "--json",
            "--policy",
            &policy,
            "--context",
            "role=admin",
            "--context",
            "level=3",
            "--on-ask",
            "deny",
            "task",
        ])
        .await
        .expect(0)
        .run();
    scene.follow_up(&run, "More").await;

    assert_eq!(
        scene.outcomes(&run).await,
        ["denied", "done", "done", "denied"]
    );
}

#[tokio::test]
async fn a_principal_comes_from_the_context_and_one_that_is_missing_denies() {
    let scene = Scene::new([]).await;
    scene.configure(
        "openai-chat",
        &format!(
            "{PRICE}\n[policy]\nprincipal = {{ type = 'User', context_key = 'user' }}\n\
             entities = 'people.json'"
        ),
    );
    let people = json!([
        {
            "uid": { "type": "Agent::User", "id": "u1" },
            "attrs": {},
            "parents": [{ "type": "Role", "id": "ops" }],
        },
    ]);
    std::fs::write(scene.home.join("people.json"), people.to_string()).unwrap();
    let policy = scene.policy(r#"permit (principal in Role::"ops", action, resource);"#);

    for (context, result) in [
        ("user=u1", "[exit 0]"),
        ("user=u2", "no rule permits it"),
        ("other=u1", "principal could not be resolved"),
    ] {
        scene.model.then([bash("true")]);
        scene
            .cli(&["run", "--policy", &policy, "--context", context, "task"])
            .await
            .expect(0);
        assert_contains!(scene.model.results()[0], result);
    }
}
