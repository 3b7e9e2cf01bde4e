//! What is particular to one wire format or to the compatible servers, and compaction.

use paddock_core::{event::Ending, model::Usage};
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{APIS, ScriptedModel, Turn, bash, chunk, read, say},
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
