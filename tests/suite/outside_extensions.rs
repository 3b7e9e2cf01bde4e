//! MCP servers, guards, skills and instructions as they are written for other products.

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect},
    routing::post,
};
use paddock_tests::{
    assert_contains,
    model::{Turn, bash, call, read},
    repository,
    scene::Scene,
    serve,
};
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};

const ALLOW: &str = "permit (principal, action, resource);";

async fn warnings(scene: &Scene, run: &str) -> String {
    json!(scene.events(run, "warned").await).to_string()
}

#[tokio::test]
async fn a_server_with_bad_habits_is_imported_from_an_editors_file_and_loses_one_tool() {
    let as_text = json!({ "count": "5", "force": "false", "tags": "[\"a\"]", "name": "5" });
    let scene = Scene::in_virtual_shell([
        call("mcp__s__find", as_text),
        call("mcp__s__find", json!({ "force": "true" })),
        call("mcp__s__either", json!({})),
    ])
    .await;
    let file = |more: &str| {
        format!("{{\"servers\": {{\"s\": {{ // mine\n\"command\": \"python3\", {more},}}}}}}")
    };
    let settings = &scene.engine.settings;
    let refused = settings
        .import_mcp(&file(r#""args": ["${input:team}"]"#))
        .await;
    assert_contains!(refused.unwrap_err().message, "${input:team}");
    let folder = repository().join("tests/rig");
    let more = format!(r#""args": ["odd_mcp_server.py"], "cwd": {}"#, json!(folder));
    settings.import_mcp(&file(&more)).await.unwrap();

    let policy = scene.policy(&format!(
        "{ALLOW} forbid (principal, action == Action::\"mcp__s__find\", resource) \
         when {{ context.input has force && context.input.force == true }};"
    ));
    let run = scene.finish(&policy).await;
    let results = scene.model.results();
    assert_contains!(
        results[0],
        "rig\n",
        r#""count":5"#,
        r#""force":false"#,
        r#""tags":["a"]"#,
        r#""name":"5""#
    );
    assert_contains!(results[1], "DENIED");
    assert_contains!(results[2], "Wrong arguments");

    let request = scene.model.last_request();
    let mut offered = request["tools"].as_array().unwrap().clone();
    offered.retain(|tool| tool.to_string().contains("mcp__"));
    assert_eq!(offered.len(), 2);
    assert!(offered.iter().any(|tool| tool["function"]["parameters"]
        == json!({ "type": "object", "properties": { "id": {} } })));
    assert_contains!(warnings(&scene, &run).await, "mcp__s__broken");
}

#[tokio::test]
async fn a_server_that_redirects_and_forgets_its_session_gets_each_call_once() {
    // The session that it knows, and the calls that it has run.
    let state = Arc::new(Mutex::new((0, Vec::new())));
    let shared = state.clone();
    let answer = async move |headers: HeaderMap, Json(asked): Json<Value>| {
        let (session, ran) = &mut *shared.lock().unwrap();
        let given = headers.get("mcp-session-id");
        let result = match asked["method"].as_str().unwrap() {
            "initialize" => json!({
                "protocolVersion": "2025-06-18",
                "capabilities": {},
                "serverInfo": { "name": "s", "version": "1" },
            }),
            _ if given.is_none() => return StatusCode::BAD_REQUEST.into_response(),
            _ if given.unwrap() != &session.to_string() => {
                return StatusCode::NOT_FOUND.into_response();
            }
            "tools/list" => json!({ "tools": [{ "name": "note", "inputSchema": {} }] }),
            "tools/call" => {
                ran.push(asked["params"]["arguments"]["n"].clone());
                *session += 1;
                json!({ "content": [{ "type": "text", "text": "noted" }] })
            }
            _ => return StatusCode::ACCEPTED.into_response(),
        };
        let body = json!({ "jsonrpc": "2.0", "id": asked["id"], "result": result });
        ([("mcp-session-id", session.to_string())], Json(body)).into_response()
    };
    let app = Router::new()
        .route("/mcp", post(Redirect::temporary("/mcp/")))
        .route("/mcp/", post(answer));
    let scene =
        Scene::in_virtual_shell([1, 2].map(|n| call("mcp__s__note", json!({ "n": n })))).await;
    scene.add_config(&format!("[mcp.s]\nurl = 'http://{}/mcp'", serve(app).await));
    scene.finish(&scene.policy(ALLOW)).await;
    assert_eq!(scene.model.results(), ["noted", "noted"]);
    assert_eq!(state.lock().unwrap().1, [1, 2]);
}

#[tokio::test]
async fn a_guard_of_the_common_protocol_blocks_as_it_does_elsewhere() {
    let block = json!({ "command": "exit 2" });
    for (matcher, hook, outcome) in [
        ("Bash,PowerShell", &block, "denied"),
        ("Edit | Bash", &block, "denied"),
        ("^Bas", &block, "denied"),
        ("Bas", &block, "done"),
        (
            "Bash",
            &json!({ "command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/block.sh"] }),
            "denied",
        ),
        (
            "Bash",
            &json!({ "command": "test ! -e FROZEN || exit 2" }),
            "denied",
        ),
        // The plugin's script, and not the project's of the same name.
        ("Bash", &json!({ "command": "sh ./block.sh" }), "denied"),
    ] {
        let scene = Scene::in_virtual_shell([bash("true")]).await;
        scene.put("FROZEN", "");
        scene.put("block.sh", "exit 0");
        scene.put_own("plugins/guard/block.sh", "exit 2");
        let hook = paddock_core::merged([json!({ "type": "command" }), hook.clone()]);
        let hooks = json!({ "hooks": { "PreToolUse": [{ "matcher": matcher, "hooks": [hook] }] } });
        scene.put_own("plugins/guard/hooks.json", hooks.to_string());
        let run = scene.finish(&scene.policy(ALLOW)).await;
        assert_eq!(scene.outcomes(&run).await, [outcome], "{hooks}");
    }
}

#[tokio::test]
async fn a_skill_in_a_group_loads_whole_brings_its_script_and_is_named_after_a_compaction() {
    let scene = Scene::new([
        call("skills", json!({ "skill_name": "stamp" })),
        bash("/tmp/*/stamp/scripts/size"),
    ])
    .await;
    let steps: String = (0..3_000).map(|n| format!("Step {n}: check.\n")).collect();
    let front = "---\r\nname: stamp\r\ndescription: For reports: tables, charts.\r\n---\r\n";
    scene.put_own("skills/office/stamp/SKILL.md", format!("{front}{steps}"));
    scene.put_own(
        "skills/office/stamp/scripts/size",
        "wc -c <\"${0%/*}/../stamp.bin\"",
    );
    scene.put_own("skills/office/stamp/stamp.bin", Vec::from_iter(0..=255));
    let run = scene.finish(&scene.policy(ALLOW)).await;
    assert_contains!(
        scene.model.last_request(),
        "stamp: For reports: tables, charts.",
        "Step 1700:"
    );
    assert_eq!(scene.model.results()[1], "256\n[exit 0]");
    assert_eq!(scene.changed_paths(&run).await.len(), 0);

    scene.model.then([Turn::Refuse {
        status: 413,
        retry_after_ms: None,
        message: "Too large",
    }]);
    scene.follow_up(&run, "Go on").await;
    assert_contains!(
        scene.model.last_message(),
        "Load again what you need: \"stamp\""
    );
}

#[tokio::test]
async fn instructions_that_the_model_does_not_get_whole_are_named_to_it_or_to_the_user() {
    let scene = Scene::in_virtual_shell([read("a")]).await;
    scene.put("AGENTS.md", "Keep functions short.\n".repeat(2_000));
    scene.put("web/ui/CLAUDE.md", "Never use var.");
    scene.shell("git init -q");
    let run = scene.finish("strict").await;
    assert_contains!(
        scene.model.last_request(),
        "web/ui/CLAUDE.md",
        "Read AGENTS.md"
    );
    assert_contains!(warnings(&scene, &run).await, "AGENTS.md is longer");

    let mut below = scene.new_run("strict");
    below.workspace = scene.folder.join("web").to_str().unwrap().into();
    let run = paddock_tests::scene::done(scene.engine.runs.start(below).await.unwrap()).await;
    assert_contains!(warnings(&scene, &run).await, "AGENTS.md, which is above");
}
