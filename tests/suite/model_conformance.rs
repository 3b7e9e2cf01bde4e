//! What every model adapter must do. A new one gets a `Dialect`, and a line in `cases!`.

use crate::adapters::vendor_sdks;
use paddock_core::{
    Code,
    event::{Ending, Pause},
    model::Usage,
};
use paddock_tests::{
    assert_contains,
    model::{Dialect, Reply, ScriptedModel, Turn, bash, calls, dialect, read, say, write},
    scene::{PRICE, Scene, done, ending},
};
use serde_json::{Value, json};

macro_rules! cases {
    ($($module:ident: $dialect:ident,)*) => {
        $(mod $module {
            cases!(for $dialect:
                no_call_runs_from_a_reply_that_is_cut_off_refused_or_given_up,
                a_stream_that_ends_early_is_asked_for_again,
                an_error_before_the_stream_is_retried_or_names_its_cause_and_remedy,
                an_error_inside_the_stream_is_retried_or_names_its_cause,
                an_overflow_before_or_inside_the_stream_sets_off_a_compaction,
                reasoning_comes_back_unchanged_also_after_a_restart,
                parallel_calls_each_get_their_result,
                usage_is_priced_with_its_cache,
                an_image_that_was_read_is_sent_until_the_server_refuses_it,
                the_vendors_sdk_reads_the_test_server_and_accepts_the_request
            );
        })*

        #[test]
        fn every_adapter_is_listed() {
            assert_eq!(json!([$(dialect::$dialect.api),*]), json!(paddock_models::Api::ALL));
        }
    };
    (for $dialect:ident: $($case:ident),*) => {
        $(#[tokio::test]
        async fn $case() {
            super::$case(&super::dialect::$dialect).await;
        })*
    };
}

cases! {
    openai_chat: OPENAI_CHAT,
    anthropic: ANTHROPIC,
    openai_responses: OPENAI_RESPONSES,
    bedrock: BEDROCK,
}

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const PNG_IN_BASE64: &str = "iVBORw0KGgoAAAANSUhEUg==";

async fn scene(dialect: &Dialect, script: impl IntoIterator<Item = Turn>) -> Scene {
    let scene = Scene::new(script).await;
    scene.configure(dialect.api, PRICE);
    scene.use_virtual_shell();
    scene
}

fn refusal(status: u16, message: &'static str) -> Turn {
    Turn::Refuse {
        status,
        retry_after_ms: Some(1),
        message,
    }
}

async fn failure(scene: &Scene) -> paddock_core::Problem {
    match ending(scene.start("contained").await).await {
        Ending::Failed { problem } => problem,
        other => panic!("{other:?}"),
    }
}

async fn no_call_runs_from_a_reply_that_is_cut_off_refused_or_given_up(dialect: &Dialect) {
    let endings = [
        (dialect.cut_off, Pause::CutOff),
        (dialect.refused, Pause::Filtered),
        (dialect.given_up, Pause::NoAnswer),
    ];
    for (words, pause) in endings {
        for word in words {
            let mut events = write("made", "x").events(dialect.api);
            (dialect.end_with)(&mut events, word);
            let tries = if pause == Pause::Filtered { 1 } else { 3 };
            let scene = scene(dialect, vec![Turn::Events(events); tries]).await;
            let invocation = scene.start("contained").await;
            let run = invocation.run.clone();
            assert_eq!(ending(invocation).await, pause.clone().into(), "{word}");

            scene.resume_until_done(&run).await;
            assert_contains!(scene.model.results()[0], "Not started");
            assert_eq!(scene.copied_file(&run, "made"), None);
        }
    }
}

async fn a_stream_that_ends_early_is_asked_for_again(dialect: &Dialect) {
    let mut events = write("made", "x").events(dialect.api);
    events.truncate(events.len() - 3);
    let scene = scene(dialect, [Turn::Events(events)]).await;
    let run = scene.finish("contained").await;
    assert_contains!(scene.timeline(&run).await, "ended before the reply did");
    assert_eq!(
        scene.events(&run, "budget_settled").await[0]["estimated"],
        true
    );
    assert_eq!(scene.copied_file(&run, "made"), None);
}

async fn an_error_before_the_stream_is_retried_or_names_its_cause_and_remedy(dialect: &Dialect) {
    let scene = scene(
        dialect,
        [408, 429, 500, 529].map(|status| refusal(status, "Later")),
    )
    .await;
    let run = scene.finish("contained").await;
    let costs: Value = scene
        .events(&run, "budget_settled")
        .await
        .iter()
        .map(|event| event["cost_usd"].clone())
        .collect();
    assert_eq!(costs, json!([0.0, 0.0, 0.0, 0.0, 0.00045]));

    for (status, code, remedy) in [
        (400, Code::Model, "settings"),
        (401, Code::Key, "API key"),
        (402, Code::Model, "credit"),
        (404, Code::Model, "name"),
    ] {
        scene.model.then([refusal(status, "Not like that")]);
        let problem = failure(&scene).await;
        assert_eq!(problem.code, code);
        assert_contains!(problem, &scene.model.url, "Not like that", remedy);
    }
}

async fn an_error_inside_the_stream_is_retried_or_names_its_cause(dialect: &Dialect) {
    let scene = scene(dialect, [Turn::Events(vec![(dialect.busy)("Later")])]).await;
    let run = scene.finish("contained").await;
    assert_eq!(
        scene.events(&run, "budget_settled").await[0]["cost_usd"],
        0.0
    );

    let mut events = write("made", "x").events(dialect.api);
    events.truncate(events.len() - 3);
    events.push((dialect.invalid)("Not like that"));
    scene.model.then([Turn::Events(events)]);
    assert_contains!(
        failure(&scene).await,
        &scene.model.url,
        "400: Not like that"
    );
}

async fn an_overflow_before_or_inside_the_stream_sets_off_a_compaction(dialect: &Dialect) {
    let inside = Turn::Events(vec![(dialect.invalid)(dialect.overflow)]);
    for overflow in [refusal(400, dialect.overflow), inside] {
        let scene = scene(dialect, [read("a"), overflow, say("A summary.")]).await;
        scene.finish("contained").await;
        assert_contains!(scene.model.last_request(), "A summary.", "Do the task");
    }
}

async fn reasoning_comes_back_unchanged_also_after_a_restart(dialect: &Dialect) {
    let scene = scene(dialect, [bash("echo hi").signed("c2ln")]).await;
    let run = scene.finish("contained").await;
    scene.cli(&["resume", &run, "More"]).await.expect(0);

    let first = &scene.model.requests()[0];
    let last = scene.model.last_request();
    let (place, block) = dialect.reasoning;
    assert_eq!(last.pointer(place), Some(&block.parse().unwrap()));
    for frozen in ["system", "instructions", "tools", "toolConfig"] {
        assert_eq!(first[frozen], last[frozen]);
    }
}

async fn parallel_calls_each_get_their_result(dialect: &Dialect) {
    let reading = |path| ("read_file", json!({ "path": path }));
    let scene = scene(dialect, [calls(&["가", ".env", "b"].map(reading))]).await;
    scene.put("가", "first");
    scene.put("b", "third");
    scene.finish("contained").await;
    let results = scene.model.results();
    assert_eq!([&results[0], &results[2]], ["first", "third"]);
    assert_contains!(results[1], "DENIED");
}

async fn usage_is_priced_with_its_cache(dialect: &Dialect) {
    let usage = Usage {
        input: 1_000,
        cache_read: 10_000,
        cache_write: 2_000,
        output: 100,
    };
    let scene = scene(dialect, [say("Done.").using(usage)]).await;
    let run = scene.finish("contained").await;
    assert_eq!(
        scene.events(&run, "after_model_call").await[0]["usage"],
        json!(usage)
    );
    assert_eq!(
        scene.events(&run, "budget_settled").await[0]["cost_usd"],
        0.015
    );
}

async fn an_image_that_was_read_is_sent_until_the_server_refuses_it(dialect: &Dialect) {
    let scene = scene(
        dialect,
        [read("a.png"), refusal(400, "Could not process image")],
    )
    .await;
    scene.put("a.png", PNG);
    scene.finish("contained").await;
    let sent = |number: usize| {
        scene.model.requests()[number]
            .to_string()
            .contains(PNG_IN_BASE64)
    };
    assert_eq!([sent(1), sent(2)], [true, false]);
    assert_contains!(scene.model.results()[0], "[Image, not shown: a.png]");

    scene.write_config(
        &scene
            .config()
            .replace(PRICE, &format!("{PRICE}\nimages = false")),
    );
    scene.model.then([read("a.png")]);
    scene.finish("contained").await;
    assert_contains!(scene.model.results()[0], "you take no images");
}

async fn the_vendors_sdk_reads_the_test_server_and_accepts_the_request(dialect: &Dialect) {
    let input = json!({ "command": "echo 한글" });
    let usage = Usage {
        input: 1_000,
        cache_read: 9_000,
        cache_write: 0,
        output: 100,
    };
    let reply = Reply {
        text: "Hello".into(),
        calls: vec![("sandbox_bash".into(), input.clone())],
        usage,
        signature: None,
    };
    let model = ScriptedModel::start([Turn::Reply(reply.clone())]).await;
    assert_eq!(
        vendor_sdks(["read", dialect.api, &model.url]).await,
        json!(["Hello", "sandbox_bash", input, 9_000, 100])
    );

    let mut several =
        calls(&["a.png", "absent", "a.png"].map(|path| ("read_file", json!({ "path": path }))));
    if dialect.vendor_signs {
        several = several.signed("c2ln");
    }
    let scene = scene(dialect, [Turn::Reply(reply), several]).await;
    scene.put("a.png", PNG);
    let mut new = scene.new_run("contained");
    new.attachments
        .push(paddock_engine::runs::Attachment::read(&scene.folder.join("a.png")).unwrap());
    let run = done(scene.engine.runs.start(new).await.unwrap()).await;
    scene.follow_up(&run, "More").await;

    let request = scene.model.last_request().to_string();
    assert_eq!(vendor_sdks(["accepts", dialect.api, &request]).await, true);
    let misspelt = request.replacen("\"role\"", "\"roll\"", 1);
    assert_eq!(
        vendor_sdks(["accepts", dialect.api, &misspelt]).await,
        false
    );
}
