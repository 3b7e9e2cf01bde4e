//! Logs, reports, tables and traces that leave Paddock.

use paddock_engine::runs::NewRun;
use paddock_tests::{
    assert_contains,
    cli::output,
    model::{bash, read, say},
    scene::{Scene, done},
    serve,
};
use serde_json::{Value, json};
use sqlx::Executor;

#[tokio::test]
async fn an_export_verifies_with_no_database_and_any_tampering_fails() {
    let token = format!("ghp_{}", "a".repeat(36));
    let scene = Scene::new([bash(&format!("echo {token} 한글"))]).await;
    let run = scene.finish("autonomous").await;
    scene
        .cli(&["export", &run, "--out", "log.jsonl"])
        .await
        .expect(0);
    let whole = scene.file("log.jsonl").unwrap();
    assert!(!whole.contains(&token) && whole.contains("echo [masked secret] 한글"));
    let verify = async |text: String| {
        scene.put("copy.jsonl", text);
        output(
            scene
                .command(&["verify", "copy.jsonl"])
                .env("PADDOCK_HOME", scene.root.path().join("none")),
        )
        .await
    };
    assert_contains!(
        verify(whole.replace('\n', "\r\n")).await.expect(0).out,
        &format!(
            "all {} events",
            scene.engine.log.run(&run).await.unwrap().seq
        )
    );
    assert!(!scene.root.path().join("none").exists());

    let database = scene.home.join("paddock.db").display().to_string();
    assert_contains!(
        scene
            .cli(&["export", &run, "--out", &database])
            .await
            .expect(2)
            .err,
        "Paddock's own files"
    );
    let lines: Vec<_> = whole.split_inclusive('\n').collect();
    for (text, cause) in [
        (
            whole.replacen("\"allow\"", "\"ask\"", 1),
            "has been changed",
        ),
        (
            [&lines[..4], &lines[5..]].concat().concat(),
            "Line 5 holds event 6",
        ),
        (lines[..lines.len() - 1].concat(), "closing line is missing"),
        (whole[..whole.len() - 20].into(), "cut short"),
        (whole.repeat(2), "after the end"),
        (String::new(), "cut short"),
    ] {
        assert_contains!(verify(text).await.expect(1).err, cause);
    }
    scene
        .database()
        .await
        .execute("DELETE FROM events WHERE seq = 7")
        .await
        .unwrap();
    assert_contains!(
        scene
            .cli(&["export", &run, "--out", "log.jsonl"])
            .await
            .expect(1)
            .err,
        "changed outside Paddock, at event 7"
    );
    assert_eq!(scene.file("log.jsonl").unwrap(), whole);
}

#[tokio::test]
async fn a_report_and_a_table_hold_a_models_or_a_persons_text_only_as_text() {
    let scene = Scene::new([read("a"), say("<img src=x onerror=alert(1)> \u{202e}")]).await;
    scene.put("a", "</pre><script>alert(1)</script>");
    let run = done(
        scene
            .engine
            .runs
            .start(NewRun {
                task: "=SUM(1,2);@x \"한글\" db://u:hunter2@h".into(),
                ..scene.new_run("balanced")
            })
            .await
            .unwrap(),
    )
    .await;
    scene
        .cli(&["export", &run, "--out", "report.html"])
        .await
        .expect(0);
    scene
        .cli(&["spending", "--out", "spending.csv"])
        .await
        .expect(0);

    let report = scene.file("report.html").unwrap();
    assert_contains!(
        report,
        "&lt;script&gt;",
        "&lt;U+202E&gt;",
        "allowed by read-workspace",
        "$0.0009 of $1.00"
    );
    assert!(
        ["<script", "<img", "<link", "url("]
            .iter()
            .all(|outside| !report.contains(outside))
    );
    let row = scene.shell(
        "python3 -c \"import csv, json; print(json.dumps(list(csv.reader(open('spending.csv', \
         encoding='utf-8-sig'), quoting=csv.QUOTE_NONNUMERIC))[1][2:]))\"",
    );
    assert_eq!(
        row.parse::<Value>().unwrap(),
        json!([
            "'=SUM(1,2);'@x \"한글\" db://u:[masked secret]@h",
            scene.folder,
            "scripted",
            2.0,
            0.0009,
            0.0
        ])
    );
}

#[tokio::test]
async fn traces_go_out_only_when_they_are_set_up_and_hold_no_content() {
    let (sender, mut received) = tokio::sync::mpsc::unbounded_channel();
    let collector = serve(axum::Router::new().route(
        "/v1/traces",
        axum::routing::post(async move |headers: axum::http::HeaderMap, body: String| {
            assert_eq!(headers["authorization"], "Bearer hush");
            sender.send(body).unwrap();
        }),
    ))
    .await;
    let scene = Scene::new([say("done"), read(".env")]).await;
    scene.finish("balanced").await;
    let mut options = json!(scene.engine.settings.options().unwrap());
    options["telemetry"] = json!({
        "otlp_endpoint": format!("http://{collector}/"),
        "headers": { "Authorization": "Bearer hush" },
    });
    scene
        .engine
        .settings
        .save_options(serde_json::from_value(options).unwrap())
        .await
        .unwrap();
    assert!(!scene.config().contains("hush"));
    output(
        scene
            .command(&["run", "A private task"])
            .env("NO_PROXY", "127.0.0.2"),
    )
    .await
    .expect(0);

    let body = received.try_recv().unwrap();
    assert!(received.is_empty() && !body.contains("private") && !body.contains(".env"));
    assert_eq!(
        crate::adapters::vendor_sdks(["check-otlp", &body, "-"]).await,
        4
    );
    let spans = body.parse::<Value>().unwrap()["resourceSpans"][0]["scopeSpans"][0]["spans"].take();
    assert_eq!(
        [0, 1, 3].map(|index| spans[index]["name"].clone()),
        [
            "chat scripted",
            "execute_tool read_file",
            "invoke_agent paddock"
        ]
    );
    assert_eq!(spans[1]["parentSpanId"], spans[3]["spanId"]);
    assert_contains!(
        body,
        r#"{"key":"gen_ai.usage.input_tokens","value":{"intValue":"100"}}"#,
        r#"{"key":"error.type","value":{"stringValue":"denied"}}"#
    );
}
