//! The habits of real model servers, played from their documentation.

use paddock_core::event::{Ending, Pause};
use paddock_tests::{
    assert_contains,
    model::{APIS, Turn, call, read, say},
    scene::{Scene, ending},
};
use serde_json::{Value, json};

/// A turn's events, with one text in their JSON put in place of another.
fn edited(turn: &Turn, api: &str, old: &str, new: &str) -> Turn {
    let text = json!(turn.events(api)).to_string();
    assert_contains!(text, old);
    Turn::Events(serde_json::from_str(&text.replace(old, new)).unwrap())
}

fn chat(delta: Value, more: Value) -> Turn {
    let chunk = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
    Turn::Events(vec![paddock_core::merged([chunk, more])])
}

fn refusal(status: u16, message: &'static str) -> Turn {
    Turn::Refuse {
        status,
        retry_after_ms: None,
        message,
    }
}

/// The model has this name, and no price but a bundled one.
fn use_model(scene: &Scene, api: &str, name: &str, rest: &str) {
    let url = &scene.model.url;
    scene.write_config(&format!(
        "[models.test]\napi = '{api}'\nbase_url = '{url}'\nmodel = '{name}'\n\
         api_key_env = 'CARGO_PKG_NAME'\n{rest}\n[sandbox]\nkind = 'virtual'"
    ));
}

async fn first_cost(scene: &Scene, run: &str) -> Value {
    scene.events(run, "budget_settled").await[0]["cost_usd"].clone()
}

#[tokio::test]
async fn a_model_that_gives_no_answer_is_asked_again_and_then_the_run_pauses() {
    let as_text = r#"{"name": "read_file", "arguments": {"path": "a"}}"#;
    let scene = Scene::in_virtual_shell([
        chat(json!({ "reasoning": "Let me see" }), json!({})),
        say(&format!("```json\n{as_text}\n```")),
        say(&format!("I will look.\n<tool_call>{as_text}</tool_call>")),
    ])
    .await;
    let paused = Ending::Paused {
        pause: Pause::NoAnswer,
    };
    assert_eq!(ending(scene.start("strict").await).await, paused);
    assert_eq!(scene.model.requests().len(), 3);

    scene
        .model
        .then([say(r#"{"name": "Ada", "arguments": 2}"#)]);
    scene.finish("strict").await;
    assert_eq!(scene.model.requests().len(), 4);
}

#[tokio::test]
async fn a_name_that_the_model_made_up_is_sent_back_in_a_form_that_servers_take() {
    for api in APIS {
        let scene = Scene::new([call("functions.read_file", json!({}))]).await;
        scene.configure(api, "price = { input = 1, output = 1 }");
        scene.finish("strict").await;
        let sent = scene.model.last_request().to_string();
        assert_contains!(sent, r#""name":"functions_read_file_"#);
    }
}

#[tokio::test]
async fn reasoning_goes_back_only_to_a_server_that_sent_it_as_reasoning_content() {
    for (field, back) in [
        ("reasoning_content", json!("Look.")),
        ("reasoning", json!(null)),
    ] {
        let mut events = read("a").events("openai-chat");
        events[0]["choices"][0]["delta"][field] = json!("Look.");
        let scene = Scene::in_virtual_shell([Turn::Events(events)]).await;
        scene.finish("strict").await;
        let reply = &scene.model.last_request()["messages"][2];
        assert_eq!(
            [&reply["reasoning_content"], &reply["reasoning_details"]],
            [&back, &json!(null)]
        );
    }
}

#[tokio::test]
async fn content_in_parts_is_kept_and_mistral_gets_a_reply_between_a_result_and_a_message() {
    let thinking = json!({ "type": "thinking", "thinking": [{ "type": "text", "text": "Hm." }] });
    let parts = json!({ "content": [thinking, { "type": "text", "text": "Line 12." }] });
    let cut_off = edited(
        &read("a"),
        "openai-chat",
        r#"eason":"tool_calls"#,
        r#"eason":"length"#,
    );
    let scene = Scene::new([cut_off, chat(parts, json!({}))]).await;
    use_model(
        &scene,
        "openai-chat",
        "devstral-small",
        "price = { input = 0, output = 0 }",
    );
    let run = scene.finish("strict").await;
    scene.follow_up(&run, "Mend it").await;
    let messages = scene.model.last_request()["messages"].clone();
    let roles: Vec<_> = messages
        .as_array()
        .unwrap()
        .iter()
        .map(|message| &message["role"])
        .collect();
    assert_eq!(roles[2..6], ["assistant", "tool", "assistant", "user"]);
    assert_eq!(messages[6]["content"], "Line 12.");
}

#[tokio::test]
async fn a_quota_gets_more_attempts_than_other_errors_and_an_empty_account_gets_one() {
    let mut script = vec![
        Turn::Refuse {
            status: 429,
            retry_after_ms: Some(1),
            message: "Slow down"
        };
        4
    ];
    script.push(refusal(429, "Too many tokens"));
    let scene = Scene::in_virtual_shell(script).await;
    let invocation = scene.start("strict").await;
    let run = invocation.run.clone();
    paddock_tests::eventually("the fifth wait", async || {
        (scene.events(&run, "model_retry").await.len() == 5).then_some(())
    })
    .await;
    scene.engine.runs.stop(&run).await.unwrap();
    assert_eq!(ending(invocation).await, Ending::Stopped);

    scene.model.then([refusal(429, "insufficient_quota")]);
    assert_contains!(
        format!("{:?}", ending(scene.start("strict").await).await),
        "Add credit"
    );
}

#[tokio::test]
async fn a_wait_that_is_named_in_the_body_is_kept() {
    let details = json!([{ "reason": "quota" }, { "retryDelay": "0.012s" }]);
    let error = json!({ "error": { "code": 429, "details": details } });
    let scene = Scene::in_virtual_shell([Turn::Events(vec![error])]).await;
    let run = scene.finish("strict").await;
    assert_eq!(scene.events(&run, "model_retry").await[0]["delay_ms"], 12);
    assert_eq!(first_cost(&scene, &run).await, 0.0);
}

#[tokio::test]
async fn an_error_before_any_output_costs_the_reported_input() {
    let start =
        json!({ "type": "message_start", "message": { "usage": { "input_tokens": 1000 } } });
    let error = json!({ "type": "error", "error": { "type": "overloaded_error" } });
    let scene = Scene::new([Turn::Events(vec![start, error])]).await;
    use_model(&scene, "anthropic", "claude-sonnet-5", "");
    let run = scene.finish("strict").await;
    assert_eq!(first_cost(&scene, &run).await, 0.002);
}

#[tokio::test]
async fn a_dearer_tier_and_a_servers_own_cache_field_are_priced() {
    let usage = json!({ "prompt_tokens": 2000, "prompt_cache_hit_tokens": 1000 });
    let reply = chat(
        json!({ "content": "Done." }),
        json!({ "usage": usage, "service_tier": "priority" }),
    );
    for (rest, cost) in [
        ("", 0.01375),
        ("price = { input = 5, output = 1, cache_read = 1 }", 0.006),
    ] {
        let scene = Scene::new([reply.clone()]).await;
        use_model(&scene, "openai-chat", "gpt-5.5", rest);
        let run = scene.finish("strict").await;
        assert_eq!(first_cost(&scene, &run).await, cost);
    }
    for (api, name, rest) in [
        (
            "openai-chat",
            "gpt-5.5",
            "extra_body = { service_tier = 'priority' }",
        ),
        ("bedrock", "us.amazon.nova-pro-v1:0", "region = 'us-west-1'"),
    ] {
        let scene = Scene::new([]).await;
        use_model(&scene, api, name, rest);
        assert_contains!(
            format!("{:?}", ending(scene.start("strict").await).await),
            "UnknownPrice"
        );
    }
}

#[tokio::test]
async fn nova_gets_a_cap_that_it_takes_and_no_cache_point_beside_a_result() {
    let scene = Scene::new([read("a")]).await;
    use_model(
        &scene,
        "bedrock",
        "us.amazon.nova-pro-v1:0",
        "region = 'us-east-1'",
    );
    scene.finish("strict").await;
    let request = scene.model.last_request();
    assert_eq!(request["inferenceConfig"]["maxTokens"], 10_000);
    assert!(!request["messages"].to_string().contains("cachePoint"));
}

#[tokio::test]
async fn too_much_input_sets_off_a_compaction_in_each_servers_words() {
    for (status, words) in [
        (400, "invalid request: exceeded model token limit (8192)"),
        (400, "9100 tokens exceeds the maximum allowed input length"),
        (400, "The configured context size is 8192 tokens"),
        (429, "Request too large for this model on tokens per minute"),
        (413, "Payload too large"),
    ] {
        let scene = Scene::in_virtual_shell([read("a"), refusal(status, words)]).await;
        let run = scene.finish("strict").await;
        assert_eq!(scene.events(&run, "compacted").await.len(), 1, "{words}");
    }
}

#[tokio::test]
async fn long_instructions_in_a_small_context_do_not_buy_a_summary_at_each_step() {
    let steps = ["a", "b", "c"].map(|path| read(path).using(Default::default()));
    let scene = Scene::new(steps).await;
    use_model(
        &scene,
        "openai-chat",
        "small",
        "context_window = 16384\nprice = { input = 0, output = 0 }",
    );
    scene.put("AGENTS.md", "Keep functions short.\n".repeat(1_250));
    let run = scene.finish("strict").await;
    assert_eq!(scene.events(&run, "compacted").await.len(), 0);
    assert_eq!(scene.model.results().len(), 3);
}

#[tokio::test]
async fn the_output_cap_is_lowered_to_what_the_window_leaves() {
    let scene = Scene::new([]).await;
    use_model(&scene, "openai-chat", "gpt-5.5", "context_window = 16384");
    scene.put("AGENTS.md", "Keep functions short.\n".repeat(1_400));
    scene.finish("strict").await;
    let request = scene.model.last_request();
    let cap = request["max_tokens"].as_u64().unwrap() as usize;
    assert!(
        cap >= 1_024 && request.to_string().len() / 3 + cap <= 16_384,
        "{cap}"
    );
}
