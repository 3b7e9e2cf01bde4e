//! The four wire formats side by side, and what is particular to Bedrock, Responses and the
//! compatible servers.

use paddock_core::{event::Ending, model::Usage};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{APIS, Reply, ScriptedModel, Turn, bash, chunk, read, say},
    repository,
    scene::{PRICE, Scene, ending},
};
use serde_json::{Value, json};

pub async fn vendor_sdks(arguments: [&str; 3]) -> Value {
    let mut command =
        tokio::process::Command::new(std::env::var("RIG_PYTHON").expect("run scripts/test"));
    command
        .arg(repository().join("tests/rig/vendor_sdks.py"))
        .args(arguments)
        .env("AWS_EC2_METADATA_DISABLED", "true")
        .env("NO_PROXY", "127.0.0.1");
    output(&mut command).await.expect(0).json()
}

#[tokio::test]
async fn the_vendors_own_sdks_read_the_scripted_streams_as_they_are_meant() {
    for api in APIS {
        let (input, usage) = (
            json!({ "command": "echo 한글" }),
            Usage {
                input: 1_000,
                cache_read: 9_000,
                cache_write: 0,
                output: 100,
            },
        );
        let reply = Reply {
            text: "Hello".into(),
            calls: vec![("sandbox_bash".into(), input.clone())],
            usage,
            signature: None,
        };
        let model = ScriptedModel::start([Turn::Reply(reply)]).await;
        assert_eq!(
            vendor_sdks(["read", api, &model.url]).await,
            json!(["Hello", "sandbox_bash", input, 9_000, 100]),
            "{api}"
        );
    }
}

#[tokio::test]
async fn signed_reasoning_comes_back_unchanged_also_after_a_restart() {
    for (api, place, block) in [
        (
            "openai-chat",
            "/messages/2/reasoning_details/0",
            json!({ "type": "reasoning.text", "index": 0, "text": "Hmm.", "signature": "c2ln" }),
        ),
        (
            "anthropic",
            "/messages/1/content/0",
            json!({ "type": "thinking", "thinking": "Hmm.", "signature": "c2ln" }),
        ),
        (
            "openai-responses",
            "/input/1",
            json!({
                "type": "reasoning",
                "id": "rs_1",
                "summary": [],
                "encrypted_content": "c2ln",
            }),
        ),
        (
            "bedrock",
            "/messages/1/content/0",
            json!({
                "reasoningContent": { "reasoningText": { "text": "Hmm.", "signature": "c2ln" } },
            }),
        ),
    ] {
        let scene = Scene::new([bash("echo hi").signed("c2ln")]).await;
        scene.configure(api, PRICE);
        let run = scene.finish("autonomous").await;
        scene.cli(&["resume", &run, "More"]).await.expect(0);

        let first = &scene.model.requests()[0];
        let last = scene.model.last_request();
        assert_eq!(
            (last.pointer(place), scene.model.results()),
            (Some(&block), vec!["hi\n[exit 0]".into()]),
            "{api}"
        );
        assert!(
            ["system", "instructions", "tools", "toolConfig"]
                .iter()
                .all(|frozen| first[frozen] == last[frozen])
        );
    }
}

#[tokio::test]
async fn a_call_that_was_cut_off_never_runs_and_an_error_in_the_stream_is_read() {
    let item = json!({
        "type": "function_call",
        "call_id": "a",
        "name": "sandbox_bash",
        "arguments": r#"{"command": "touch x"}"#,
    });
    let start = json!({
        "contentBlockIndex": 0,
        "start": { "toolUse": { "toolUseId": "a", "name": "sandbox_bash" } },
    });
    for (api, cut_off, error) in [
        (
            "openai-responses",
            vec![
                json!({ "type": "response.output_item.done", "item": item }),
                json!({
                    "type": "response.incomplete",
                    "response": { "incomplete_details": { "reason": "max_output_tokens" } },
                }),
            ],
            json!({
                "type": "response.failed",
                "response": { "error": { "code": "invalid_prompt", "message": "Not like that" } },
            }),
        ),
        (
            "bedrock",
            vec![
                json!({ "contentBlockStart": start }),
                json!({ "messageStop": { "stopReason": "max_tokens" } }),
            ],
            json!({ "validationException": { "message": "Not like that" } }),
        ),
    ] {
        let scene = Scene::new([Turn::Events(cut_off), Turn::Events(vec![error])]).await;
        scene.configure(api, PRICE);
        let Ending::Failed { problem } = ending(scene.start("autonomous").await).await else {
            panic!("{api} went on")
        };
        assert_contains!(problem, "400: Not like that");
        assert_contains!(scene.model.results()[0], "Not started", "cut off");
    }
}

#[tokio::test]
async fn bedrock_takes_an_api_key_or_signs_as_botocore_does() {
    let scene = Scene::new([]).await;
    let config = |more: &str| {
        let model = format!(
            "[models.b]\napi = 'bedrock'\nbase_url = '{}'\n\
             model = 'us.anthropic.claude-haiku-4-5-20251001-v1:0'",
            scene.model.url
        );
        scene.write_config(&format!("[sandbox]\nkind = 'virtual'\n{model}\n{more}"));
    };
    let run = async |variables: &[(&str, &str)]| {
        scene.model.then([read("a").signed("c2ln"), say("done")]);
        let mut command = scene.command(&["run", "task"]);
        output(
            command
                .env_clear()
                .env("PADDOCK_HOME", &scene.home)
                .env("HOME", &scene.home)
                .envs(variables.iter().copied()),
        )
        .await
    };
    let authorization = || {
        scene.model.last_raw_request()["headers"]["authorization"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let assert_signed = async |id: &str, secret: &str| {
        let signature = vendor_sdks([
            "check-bedrock",
            &scene.model.last_raw_request().to_string(),
            secret,
        ])
        .await;
        assert_contains!(
            authorization(),
            &format!("Credential={id}/"),
            "/eu-west-1/bedrock/aws4_request",
            signature.as_str().unwrap()
        );
    };
    config("region = 'eu-west-1'");
    run(&[("AWS_BEARER_TOKEN_BEDROCK", "token")])
        .await
        .expect(0);
    assert_eq!(authorization(), "Bearer token");
    run(&[
        ("AWS_ACCESS_KEY_ID", "FROMENV"),
        ("AWS_SECRET_ACCESS_KEY", "one"),
        ("AWS_SESSION_TOKEN", "brief"),
    ])
    .await
    .expect(0);
    assert_signed("FROMENV", "one").await;
    assert_eq!(
        scene.model.last_raw_request()["headers"]["x-amz-security-token"],
        "brief"
    );

    scene.put_own(".aws/config", "[profile work]\r\nregion = eu-west-1\r\n");
    scene.put_own(
        ".aws/credentials",
        "[other]\naws_access_key_id = NO\n\
         [work]\naws_access_key_id=FROMFILE\naws_secret_access_key = two\n",
    );
    config("aws_profile = 'work'");
    run(&[]).await.expect(0);
    assert_signed("FROMFILE", "two").await;
    config("");
    assert_contains!(
        run(&[]).await.expect(1).err,
        "profile \"default\" has no access keys"
    );
}

#[tokio::test]
async fn the_remaining_habits_of_compatible_servers_are_met() {
    let scene = Scene::new([
        Turn::Events(vec![
            json!([{ "error": { "code": 503, "message": "An error in a list" } }]),
        ]),
        Turn::Events(vec![
            chunk(json!({ "content": "<think>Is it" }), None),
            chunk(json!({ "content": " so?</think>\nYes." }), Some("stop")),
        ]),
    ])
    .await;
    scene.configure(
        "openai-chat",
        &format!("{PRICE}\noutput_cap_field = 'max_completion_tokens'"),
    );
    let run = scene.finish("autonomous").await;

    let said = scene
        .engine
        .views
        .run_view(&run, 0)
        .await
        .unwrap()
        .chat
        .pop()
        .unwrap();
    assert_eq!(
        (said.thinking.as_str(), said.text.as_str()),
        ("Is it so?", "Yes.")
    );
    assert_contains!(scene.timeline(&run).await, "503: An error in a list");
    assert!(
        scene.model.last_request()["max_completion_tokens"].is_u64()
            && scene.model.last_request()["max_tokens"].is_null()
    );

    scene.configure(
        "anthropic",
        &format!("{PRICE}\napi_version = '2026-10-21'\napi_key_env = 'PATH'"),
    );
    scene.finish("balanced").await;
    let headers = &scene.model.last_raw_request()["headers"];
    assert!(
        headers["anthropic-version"] == "2026-10-21"
            && headers["x-api-key"].is_null()
            && headers["authorization"].is_string()
    );
}

#[tokio::test]
async fn a_long_run_is_compacted_before_it_overflows_and_keeps_no_stale_signature() {
    let long = Usage {
        input: 14_000,
        ..Usage::default()
    };
    let scene = Scene::new([
        bash("echo first").signed("b2xk"),
        bash("echo second").signed("b2xk").using(long),
        say("I echoed twice."),
        bash("echo third").signed("bmV3"),
    ])
    .await;
    scene.configure("anthropic", &format!("{PRICE}\ncontext_window = 20000"));
    let run = scene.finish("autonomous").await;
    scene.cli(&["resume", &run, "More"]).await.expect(0);

    let requests = scene.model.requests();
    assert_contains!(requests[2]["messages"], "User: Do the task", "echo first");
    assert_eq!(
        (
            requests[2]["tools"].clone(),
            requests[3]["messages"].as_array().unwrap().len()
        ),
        (json!([]), 1)
    );
    let after_restart = scene.model.last_request();
    assert_contains!(
        after_restart["messages"][0],
        "Do the task",
        "I echoed twice.",
        "Result: second"
    );
    assert!(
        after_restart.to_string().contains("bmV3") && !after_restart.to_string().contains("b2xk")
    );
    assert_eq!(
        scene.events(&run, "budget_reserved").await.len(),
        requests.len()
    );
    assert_contains!(
        scene.timeline(&run).await,
        "Compaction: 100 in",
        "Compacted"
    );
}

#[tokio::test]
async fn a_servers_refusal_of_a_long_request_sets_off_a_compaction_too() {
    let overflow = Turn::Refuse {
        status: 500,
        retry_after_ms: None,
        message: "exceed_context_size_error",
    };
    let scene = Scene::new([
        bash("echo first"),
        overflow.clone(),
        say(""),
        overflow.clone(),
        say("A summary."),
        say("done"),
        overflow,
    ])
    .await;
    let failed = scene.cli(&["run", "--json", "task"]).await.expect(1);
    assert_contains!(failed.err, "no summary");
    scene.cli(&["resume", &failed.run()]).await.expect(0);
    assert_contains!(scene.model.last_message(), "A summary.");

    let Ending::Failed { problem } = ending(scene.start("balanced").await).await else {
        panic!("it went on")
    };
    assert_contains!(problem, "cannot be made shorter");
}

#[tokio::test]
async fn every_format_lists_its_servers_models() {
    let model = ScriptedModel::start([]).await;
    for api in APIS {
        let usual = paddock_models::Connection::new(serde_json::from_value(api.into()).unwrap());
        let connection = paddock_models::Connection {
            base_url: model.url.clone(),
            key: Some("k".into()),
            ..usual
        };
        assert_eq!(
            connection.list_models().await,
            Ok(Some(vec!["scripted".into()])),
            "{api}"
        );
    }
}
