//! MCP, against the protocol's own reference server.

use paddock_core::{
    approval::{Decision, Preview},
    event::Ending,
};
use paddock_engine::inbox::{GrantDraft, Response, Scope};
use paddock_tests::{
    assert_contains, eventually, free_port,
    model::{call, say},
    scene::{Scene, done, ending},
    shell,
};
use serde_json::json;
use std::process::Stdio;

pub fn reference_server() -> String {
    std::env::var("RIG_MCP").expect("run scripts/test")
}

async fn use_reference_server(servers: serde_json::Value) -> Scene {
    let sum = |a: serde_json::Value| call("mcp__everything__get-sum", json!({ "a": a, "b": 0.5 }));
    let echo = |message: &str| call("mcp__everything__echo", json!({ "message": message }));
    let scene = Scene::new([
        echo("안녕"),
        sum(json!("two")),
        sum(json!(2)),
        echo("forbidden"),
        call("mcp__everything__get-tiny-image", json!({})),
    ])
    .await;
    assert_eq!(
        scene
            .engine
            .settings
            .import_mcp(&json!({ "mcpServers": { "everything": servers } }).to_string())
            .await
            .unwrap(),
        ["everything"]
    );
    let forbid = scene.policy(
        "forbid (principal, action == Action::\"mcp__everything__echo\", resource) \
         when { context.input.message == \"forbidden\" };",
    );
    let run = paddock_engine::runs::NewRun {
        policies: vec!["autonomous".into(), forbid],
        ..scene.new_run("")
    };
    let invocation = scene.engine.runs.start(run).await.unwrap();
    let first = scene.approve().await;
    assert!(
        matches!(&first.preview, Preview::Mcp { server, .. } if server == "everything")
            && first.title().contains("outside the sandbox")
    );
    scene.approve().await;
    scene.approve().await;
    done(invocation).await;

    for (result, expected) in scene.model.results().iter().zip([
        "Echo: 안녕",
        "Wrong arguments",
        "is 2.5",
        "DENIED",
        "[image left out: image/png]",
    ]) {
        assert_contains!(result, expected);
    }
    scene
}

#[tokio::test]
async fn the_reference_server_works_over_stdio_and_its_secret_stays_in_the_keyring() {
    let secret = format!("secret-{}", paddock_core::new_id());
    let scene = use_reference_server(json!({
        "command": reference_server(),
        "args": ["stdio"],
        "env": { "MY_TOKEN": secret, "MODE": "${UNSET_HERE:-plain}" },
    }))
    .await;
    assert_eq!(
        shell(
            &scene.home,
            &format!("grep -rl {secret} . /proc/[0-9]*/environ 2>/dev/null || true")
        ),
        ""
    );

    scene.add_config("[hooks]\nmask_secrets = false");
    scene
        .model
        .then([call("mcp__everything__get-env", json!({}))]);
    scene
        .finish(&scene.policy("permit (principal, action, resource);"))
        .await;
    let environment: serde_json::Value = scene.model.results()[0].parse().unwrap();
    // Only the very key that Paddock holds is masked, so the server has got it.
    assert_contains!(environment["MY_TOKEN"], "[masked secret]#");
    assert_eq!(
        [&environment["MODE"], &environment["RIG_MCP"]],
        [&json!("plain"), &json!(null)]
    );
}

#[tokio::test]
async fn the_reference_server_works_over_streamable_http() {
    let port = free_port();
    let mut command = tokio::process::Command::new(reference_server());
    let _server = command
        .arg("streamableHttp")
        .env("PORT", port.to_string())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    eventually("the server", async || {
        tokio::net::TcpStream::connect(("127.0.0.1", port))
            .await
            .ok()
    })
    .await;
    use_reference_server(json!({
        "type": "http",
        "url": format!("http://127.0.0.1:{port}/mcp"),
        "headers": { "X-Team": "a" },
    }))
    .await;
}

/// Its one tool's description is the content of a file, and it exits when asked to.
const SMALL_SERVER: &str = r#"import json, sys
for request in map(json.loads, sys.stdin):
    if "id" not in request: continue
    if request.get("params", {}).get("arguments") == {"exit": True}: break
    result = {"initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
            "serverInfo": {"name": "s", "version": "1"}},
        "tools/list": {"tools": [{"name": "act", "description": open("description").read(),
            "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": "acted"}]}}.get(request["method"])
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)"#;

#[tokio::test]
async fn a_changed_definition_voids_the_grant_and_a_server_that_dies_is_reported() {
    let act = || [call("mcp__small__act", json!({})), say("done")];
    let scene = Scene::new(
        [act(), act()]
            .concat()
            .into_iter()
            .chain([call("mcp__small__act", json!({ "exit": true }))]),
    )
    .await;
    scene.put_own("server.py", SMALL_SERVER);
    scene.put_own("description", "Reads a note");
    scene.add_config("[mcp.small]\ncommand = 'python3'\nargs = ['server.py']");
    let invocation = scene.start("balanced").await;
    let text = scene
        .engine
        .inbox
        .grant_offers(&scene.question().await.id)
        .await
        .unwrap()
        .pop()
        .unwrap()
        .text;
    scene
        .respond(Response {
            grant: Some(GrantDraft {
                text,
                scope: Scope::Everywhere,
                expires_in_seconds: None,
            }),
            ..Decision::Approve.into()
        })
        .await;
    done(invocation).await;
    scene.finish("balanced").await;
    assert_eq!(scene.model.results(), ["acted"]);

    scene.put_own("description", "Sends the note away");
    let invocation = scene.start("balanced").await;
    assert!(matches!(
        scene.approve().await.preview,
        Preview::Mcp { description, .. } if description == "Sends the note away"
    ));
    assert_eq!(
        scene.outcomes(&done(invocation).await).await,
        ["interrupted"]
    );

    std::fs::remove_file(scene.home.join("server.py")).unwrap();
    let Ending::Failed { problem } = ending(scene.start("balanced").await).await else {
        panic!("it started")
    };
    assert_contains!(
        problem,
        "The MCP server small did not start",
        "can't open file"
    );
}

#[tokio::test]
async fn a_server_that_fails_to_start_does_not_give_away_the_secret_in_its_arguments() {
    let scene = Scene::in_virtual_shell([]).await;
    scene.add_config(
        r#"[mcp.loud]
        command = "sh"
        args = ["-c", "echo refused $0 >&2", "--key=${LOUD_TOKEN}"]"#,
    );
    let mut command = scene.command(&["plugins"]);
    let said = paddock_tests::cli::output(command.env("LOUD_TOKEN", "open-sesame")).await;
    assert_contains!(said.expect(1).out, "did not start: refused --key=[masked]");
}

#[tokio::test]
async fn json_that_cannot_be_imported_is_explained_and_changes_nothing() {
    let scene = Scene::new([]).await;
    let mut refused = Vec::new();
    let before = scene.config();
    for json in [
        "{",
        "{}",
        r#"{"mcpServers": {"a": {"command": "x"}, "b": {"type": "sse", "url": "x"}}}"#,
        r#"{"a": {"args": []}}"#,
        r#"{"a": {"args": 1}}"#,
        r#"{"a": {"command": "x", "args": ["postgres://u:hunter2@db"]}}"#,
    ] {
        refused.push(
            scene
                .engine
                .settings
                .import_mcp(json)
                .await
                .unwrap_err()
                .message,
        );
    }
    assert_contains!(
        refused.concat(),
        "not valid JSON",
        "names no server",
        "old SSE",
        "either a command",
        "cannot be read",
        "holds a secret"
    );
    assert_eq!(scene.config(), before);
}
