//! The hooks that are set up in the configuration.

use paddock_core::event::Ending;
use paddock_plugins::Masker;
use paddock_tests::{
    assert_contains,
    model::{bash, call, calls, read},
    scene::{Scene, ending},
    shell,
};
use serde_json::json;

#[tokio::test]
async fn calls_are_cancelled_and_rewritten_and_results_masked() {
    let scene = Scene::new([
        call("delete_file", json!({ "path": "notes" })),
        bash("echo pip install x"),
        read("notes"),
    ])
    .await;
    scene.put(
        "notes",
        format!(
            "key: ghp_{}\nmail someone@example.com about ACME-1234",
            "a".repeat(36)
        ),
    );
    scene.add_config(
        r#"[hooks]
        blocked_tools = ["delete_*"]
        mask_secrets = true
        mask_personal_data = true
        mask_patterns = ['ACME-\d+']
        [[hooks.rules]]
        on = "arguments"
        tools = ["sandbox_shell"]
        argument = "command"
        pattern = 'pip (install)'
        action = "rewrite"
        replacement = "uv pip $1""#,
    );
    let run = scene.finish("autonomous").await;

    let masked = "key: [masked secret]\nmail [masked email address] about [masked value]";
    assert_eq!(
        paddock_tests::unnumbered(&scene.model.results()),
        [
            "DENIED: hooks: delete_file is blocked.",
            "uv pip install x\n[exit 0]",
            masked
        ]
    );
    assert_contains!(
        scene.timeline(&run).await,
        "delete_file is blocked",
        "hooks: rewritten",
        "masking: masked 3 values"
    );
    assert_eq!(shell(&scene.home, "grep -l ghp_ paddock.db* || true"), "");
}

#[tokio::test]
async fn a_rule_aborts_the_run_and_every_call_gets_a_result() {
    let scene = Scene::new([calls(&[
        ("sandbox_bash", json!({ "command": "echo DROP  table" })),
        ("list_files", json!({})),
    ])])
    .await;
    scene.add_config(
        "[[hooks.rules]]\non = 'arguments'\npattern = '(?i)drop +table'\n\
         action = 'abort'\nmessage = 'No dropping.'",
    );
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();

    assert!(matches!(
        ending(invocation).await,
        Ending::Failed { problem } if problem.message == "hooks: No dropping."
    ));
    assert_eq!(scene.outcomes(&run).await, ["denied", "not_started"]);
}

#[tokio::test]
async fn a_refused_prompt_never_reaches_the_model_and_the_next_one_does() {
    let scene = Scene::new([]).await;
    scene.add_config(
        "[hooks]\nrules = [{ on = 'prompt', pattern = 'the task', \
            action = 'deny', message = 'Too vague.' },
        { on = 'prompt', pattern = 'Project X', action = 'rewrite', replacement = 'the project' }]",
    );
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    assert!(
        matches!(ending(invocation).await, Ending::Failed { .. })
            && scene.model.requests().is_empty()
    );
    assert_contains!(
        scene.timeline(&run).await,
        "Message refused: policy-control: Too vague."
    );

    scene.follow_up(&run, "Describe Project X").await;
    assert_eq!(
        scene.model.last_request()["messages"].as_array().unwrap()[1..],
        [json!({ "role": "user", "content": "Describe the project" })]
    );
}

#[test]
fn each_shape_is_masked_and_ordinary_code_is_not() {
    let masker = Masker {
        secrets: paddock_plugins::Secrets::Likely,
        personal_data: true,
        ..Masker::default()
    };
    let masked = |text: &str| masker.mask(text);
    let filler = "a1B2".repeat(9);
    for (text, expected) in [
        (
            format!("{filler}{filler}\n-----END PRIVATE KEY-----"),
            "[masked secret]\n-----END PRIVATE KEY-----",
        ),
        (format!("키AKIA{} ", "A".repeat(16)), "키[masked secret] "),
        (
            format!("sk-ant-{filler} hf_{filler} eyJ{filler}.{filler}.{filler}"),
            "[masked secret] [masked secret] [masked secret]",
        ),
        (
            format!("Authorization: Bearer {filler}"),
            "Authorization: Bearer [masked secret]",
        ),
        (
            "postgres://app:hunter2@db/x".into(),
            "postgres://app:[masked secret]@db/x",
        ),
        (
            r#"{"db_password": "correct-horse"}"#.into(),
            r#"{"db_password": "[masked secret]"}"#,
        ),
        (
            "A=1\nexport MY_TOKEN=abcdef\n".into(),
            "A=1\nexport MY_TOKEN=[masked secret]\n",
        ),
        (
            "4111 1111 1111 1111, 078-05-1120, 900101-1234567".into(),
            "[masked card number], [masked identity number], [masked identity number]",
        ),
        (
            "+82 10 1234 5678, (202) 555-0100, 010-1234-5678".into(),
            "[masked phone number], [masked phone number], [masked phone number]",
        ),
        (
            "DE89 3704 0044 0532 0130 00".into(),
            "[masked account number]",
        ),
    ] {
        assert_eq!(masked(&text), expected);
    }
    for plain in [
        "token = request.headers['token']",
        "password = os.environ[\"PASSWORD\"]",
        "4111111111111112 2026-12-25 v1.2.3 @types/node",
        "TOKEN=$OTHER task-runner-for-everything-at-once",
    ] {
        assert_eq!(masked(plain), plain);
    }
}

#[tokio::test]
async fn the_window_changes_options_and_keeps_the_comments() {
    let scene = Scene::new([]).await;
    let rule = |comment: &str, pattern: &str| {
        format!(
            "\n# {comment}\n\
             [[hooks.rules]]\non = 'result'\npattern = '{pattern}' # why\naction = 'deny'\n"
        )
    };
    scene.add_config(&format!(
        "[hooks]\nmask_secrets = false # for now\n{}{}",
        rule("First", "a"),
        rule("Second", "b")
    ));
    let save = async |change: &dyn Fn(&mut serde_json::Value)| {
        let mut options = json!(scene.engine.settings.options().unwrap());
        change(&mut options);
        paddock_tests::call_api(&scene.engine, "save_options", json!({ "options": options }))
            .await
            .map(|_| options)
    };
    let saved = save(&|options| {
        options["hooks"]["mask_secrets"] = true.into();
        options["hooks"]["rules"].as_array_mut().unwrap().remove(0);
        options["inject"] = json!([{ "text": "{time}", "file": null, "every_step": false }]);
        options["steering"]["answers"] = false.into();
        options["network"]["groups"]["test"] = json!(["a.test"]);
    });

    assert_eq!(
        saved.await.unwrap(),
        json!(scene.engine.settings.options().unwrap())
    );
    let written = scene.config();
    assert_contains!(
        written,
        "mask_secrets = true # for now",
        &rule("Second", "b"),
        "[[inject]]\ntext = \"{time}\"\n"
    );
    assert!(
        !written.contains("First") && !written.contains("max_retries"),
        "{written}"
    );
    assert_contains!(
        save(&|options| options["hooks"]["rules"][0]["pattern"] = "(".into())
            .await
            .unwrap_err(),
        "unclosed group"
    );
    assert_contains!(
        save(&|options| options["hooks"]["rules"][0]["action"] = "steer".into())
            .await
            .unwrap_err(),
        "needs a message"
    );
    assert_eq!(scene.config(), written);
}

#[tokio::test]
async fn a_blocked_file_tool_is_blocked_under_its_other_names() {
    let create = call(
        "sandbox_file_editor",
        json!({ "command": "create", "path": "a", "file_text": "" }),
    );
    let scene = Scene::new([
        create,
        call("write_draft", json!({ "path": "a.md", "content": "" })),
        call(
            "sandbox_file_editor",
            json!({ "command": "view", "path": "." }),
        ),
    ])
    .await;
    scene.add_config("[hooks]\nblocked_tools = ['write_file']");
    assert_eq!(
        scene.outcomes(&scene.finish("autonomous").await).await,
        ["denied", "denied", "done"]
    );

    scene.model.then([call(
        "sandbox_file_editor",
        json!({ "command": "create", "path": "a", "file_text": "eval" }),
    )]);
    let rule = "rules = [{ on = 'arguments', tools = ['write_*'], \
                argument = 'content', pattern = 'eval', action = 'deny' }]";
    scene.write_config(
        &scene
            .config()
            .replace("blocked_tools = ['write_file']", rule),
    );
    assert_eq!(
        scene.outcomes(&scene.finish("autonomous").await).await,
        ["denied"]
    );
}
