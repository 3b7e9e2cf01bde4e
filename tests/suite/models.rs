//! The wire formats, their failures, and a real model.

use paddock_core::{Code, event::Ending, model::Usage};
use paddock_engine::runs::NewRun;
use paddock_tests::{
    IMAGE, assert_contains,
    model::{Turn, anthropic_call, anthropic_message, bash, chunk},
    scene::{PRICE, Scene, ending},
};
use serde_json::{Value, json};

fn calls_then(pieces: Vec<Value>, finish_reason: &str) -> Turn {
    let chunks = pieces
        .into_iter()
        .map(|piece| chunk(json!({ "tool_calls": [piece] }), None));
    Turn::Events(
        chunks
            .chain([chunk(json!({}), Some(finish_reason))])
            .collect(),
    )
}

#[tokio::test]
async fn a_real_model_on_llama_server_runs_a_command_in_the_container() {
    let scene = Scene::new([]).await;
    let url = std::env::var("MODEL_URL").expect("run scripts/test");
    // A model this small calls a tool only now and then, unless it has to.
    scene.write_config(&format!(
        "[models.smol]\napi = 'openai-chat'\nbase_url = '{url}'\n\
         model = 'smol'\nmax_output_tokens = 64\n{PRICE}\n\
         extra_body = {{ tool_choice = 'required' }}\n\
         [budget]\nmax_steps = 1\n[sandbox]\nimage = '{IMAGE}'"
    ));
    let task = NewRun {
        task: "Run the shell command: uname".into(),
        ..scene.new_run("autonomous")
    };
    let invocation = scene.engine.runs.start(task).await.unwrap();
    let run = invocation.run.clone();
    invocation.ending().await;

    assert_eq!(
        scene.events(&run, "tool_started").await[0]["input"]["command"],
        "uname"
    );
    assert_eq!(
        scene.events(&run, "message_added").await[2]["message"]["content"],
        "Linux\n[exit 0]"
    );
    assert_eq!(
        scene.events(&run, "budget_settled").await[0]["estimated"],
        false
    );
}

#[tokio::test]
async fn calls_are_read_however_a_compatible_server_spells_them() {
    let function = |arguments: Value| json!({ "name": "sandbox_bash", "arguments": arguments });
    let echo = |word: &str| json!({ "command": format!("echo {word}") });
    let signature = json!({ "google": { "thought_signature": "c2ln" } });
    let scene = Scene::new([
        // Every call at index 0, and arguments as an object.
        calls_then(
            vec![
                json!({ "index": 0, "id": "a", "function": function(echo("1")) }),
                json!({
                    "index": 0,
                    "id": "b",
                    "function": function(echo("2").to_string().into()),
                }),
            ],
            "tool_calls",
        ),
        // No index, an id that was used before, a signature in a piece of its own, and "stop".
        calls_then(
            vec![
                json!({ "id": "a", "function": function(echo("3")) }),
                json!({ "extra_content": signature }),
            ],
            "stop",
        ),
        calls_then(
            vec![json!({ "index": 0, "function": function(echo("4")) })],
            "tool_calls",
        ),
    ])
    .await;
    scene.finish("autonomous").await;

    assert_eq!(
        scene.model.results(),
        [1, 2, 3, 4].map(|number| format!("{number}\n[exit 0]"))
    );
    assert_eq!(
        scene.model.last_request()["messages"][5]["tool_calls"][0]["extra_content"],
        signature
    );
}

#[tokio::test]
async fn arguments_that_are_cut_off_or_malformed_never_run() {
    let piece = |arguments: &str| {
        vec![json!({ "index": 0, "function": { "name": "sandbox_bash", "arguments": arguments } })]
    };
    let scene = Scene::new([
        calls_then(piece(r#"{"command": "touch x"}"#), "length"),
        calls_then(piece(r#"{"command": "touch x"#), "tool_calls"),
        calls_then(piece(r#"["touch x"]"#), "tool_calls"),
    ])
    .await;
    let run = scene.finish("autonomous").await;

    for (result, cause) in
        scene
            .model
            .results()
            .iter()
            .zip(["cut off", "not valid JSON", "not a JSON object"])
    {
        assert_contains!(result, cause);
    }
    assert_eq!(
        scene.outcomes(&run).await,
        ["not_started", "failed", "failed"]
    );
    assert_eq!(scene.events(&run, "tool_started").await.len(), 0);
}

#[tokio::test]
async fn anthropic_gets_its_thinking_back_and_is_asked_to_cache() {
    let thinking = vec![
        json!({ "type": "thinking_delta", "thinking": "Hmm." }),
        json!({ "type": "signature_delta", "signature": "c2ln" }),
    ];
    let blocks = vec![
        (json!({ "type": "thinking", "thinking": "" }), thinking),
        (
            json!({ "type": "redacted_thinking", "data": "b3BhcXVl" }),
            vec![],
        ),
        anthropic_call("toolu_1", "sandbox_bash", &json!({ "command": "echo hi" })),
    ];
    let scene = Scene::new([Turn::Events(anthropic_message(
        blocks,
        "tool_use",
        Usage::default(),
    ))])
    .await;
    scene.configure(
        "anthropic",
        &format!("{PRICE}\nextra_body = {{ thinking = {{ type = 'adaptive' }} }}"),
    );
    let run = scene.finish("autonomous").await;
    // Another process has only the log to go on.
    scene.cli(&["resume", &run, "More"]).await.expect(0);

    let request = scene.model.last_request();
    let cached = json!({ "type": "ephemeral" });
    assert_eq!(
        request["messages"][1]["content"],
        json!([
            { "type": "thinking", "thinking": "Hmm.", "signature": "c2ln" },
            { "type": "redacted_thinking", "data": "b3BhcXVl" },
            {
                "type": "tool_use",
                "id": "toolu_1",
                "name": "sandbox_bash",
                "input": { "command": "echo hi" },
            },
        ])
    );
    assert_eq!(
        request["messages"][4]["content"],
        json!([{ "type": "text", "text": "More", "cache_control": cached }])
    );
    assert_eq!(
        (
            &request["system"][0]["cache_control"],
            &request["thinking"]["type"]
        ),
        (&cached, &json!("adaptive"))
    );
    let first = &scene.model.requests()[0];
    assert_eq!(
        (&first["system"], &first["tools"]),
        (&request["system"], &request["tools"])
    );
}

#[tokio::test]
async fn retries_show_in_the_timeline_and_only_a_broken_stream_costs_something() {
    let scene = Scene::new([
        Turn::Refuse {
            status: 429,
            retry_after_ms: Some(10),
            message: "Slow down",
        },
        Turn::Events(vec![chunk(json!({ "content": "Half a" }), None)]),
        bash("echo through"),
    ])
    .await;
    let run = scene.finish("autonomous").await;

    let steps = scene.engine.views.run_view(&run, 0).await.unwrap().steps;
    assert_contains!(
        format!("{} {}", steps[2].subject, steps[2].result),
        "429: Slow down",
        "retry after 0.0 s"
    );
    assert_contains!(steps[3].subject, "broke off");
    let settled = scene.events(&run, "budget_settled").await;
    let reserved = scene.events(&run, "budget_reserved").await;
    assert_eq!(settled[0]["cost_usd"], 0.0);
    let estimate = settled[1]["cost_usd"].as_f64().unwrap();
    assert!(
        estimate > 0.0 && estimate < reserved[1]["amount_usd"].as_f64().unwrap(),
        "{estimate}"
    );
    assert!(!scene.model.last_request().to_string().contains("Half a"));
}

#[tokio::test]
async fn an_error_that_will_not_pass_fails_at_once_and_the_run_can_go_on() {
    let in_stream =
        json!({ "type": "error", "error": { "type": "billing_error", "message": "No credit" } });
    let scene = Scene::new([Turn::Events(vec![in_stream])]).await;
    scene.configure("anthropic", PRICE);
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    let Ending::Failed { problem } = ending(invocation).await else {
        panic!("no failure")
    };

    assert_contains!(problem, "No credit", "Add credit");
    assert_eq!(scene.model.requests().len(), 1);
    scene.resume_until_done(&run).await;
}

#[tokio::test]
async fn a_server_that_is_not_there_is_named_after_the_retries() {
    let scene = Scene::new([]).await;
    // Bound but not listening, so that no other test's server gets the port meanwhile.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    scene.write_config(&scene.config().replace(&scene.model.url, &url));
    let invocation = scene.start("balanced").await;
    let run = invocation.run.clone();
    let Ending::Failed { problem } = ending(invocation).await else {
        panic!("no failure")
    };

    assert_eq!(problem.code, Code::Model);
    assert_contains!(problem, &url, "Connection refused", "Start the server");
    assert_eq!(
        (
            scene.events(&run, "model_retry").await.len(),
            scene.engine.log.run(&run).await.unwrap().cost_usd.nanos()
        ),
        (4, 0)
    );
}

#[tokio::test]
async fn the_next_step_uses_the_same_connection_although_a_reply_ends_after_its_end_mark() {
    use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
    let scene = Scene::in_virtual_shell([]).await;
    let server = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}/v1", server.local_addr().unwrap());
    scene.write_config(&scene.config().replace(&scene.model.url, &address));
    let invocation = scene.start("strict").await;

    // Only one connection is ever served.
    let mut connection = BufReader::new(server.accept().await.unwrap().0);
    let function = json!({ "name": "sandbox_bash", "arguments": r#"{"command": "true"}"# });
    let call = json!({ "tool_calls": [{ "index": 0, "id": "one", "function": function }] });
    for delta in [call, json!({ "content": "done" })] {
        let (mut line, mut length) = (String::new(), 0);
        while line != "\r\n" {
            line.clear();
            assert_ne!(
                connection.read_line(&mut line).await.unwrap(),
                0,
                "it was closed"
            );
            length = line
                .strip_prefix("content-length: ")
                .map_or(length, |rest| rest.trim().parse().unwrap());
        }
        connection.read_exact(&mut vec![0; length]).await.unwrap();
        let event = json!({ "choices": [{ "delta": delta, "finish_reason": "stop" }] });
        let body = format!("data: {event}\n\ndata: [DONE]\n\n");
        let head = "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n";
        connection
            .write_all(format!("{head}{:x}\r\n{body}\r\n", body.len()).as_bytes())
            .await
            .unwrap();
        if delta.get("tool_calls").is_some() {
            let question = scene.question().await;
            connection.write_all(b"0\r\n\r\n").await.unwrap();
            scene
                .respond_to(question, paddock_core::approval::Decision::Approve)
                .await;
        }
    }
    paddock_tests::scene::done(invocation).await;
}
