//! Plugins as users write them, the shipped examples among them.

#[path = "../../examples/rust_plugin.rs"]
mod rust_plugin;

use paddock_core::{event::Ending, hooks::Registry, model::Usage};
use paddock_engine::extensions::PluginStage;
use paddock_tests::{
    assert_contains, eventually,
    model::{bash, call, read, write},
    places::Kind,
    scene::{Scene, done, ending},
};
use serde_json::{Value, json};

fn hook(event: &str, command: &str) -> String {
    format!("[[hooks]]\nevent = '{event}'\ncommand = '''{command} '''\n")
}

#[tokio::test]
async fn the_example_tools_are_checked_asked_about_and_run_in_the_sandbox() {
    let deploy = |replicas: Value| {
        call(
            "deploy_production",
            json!({ "version": "1.2", "replicas": replicas }),
        )
    };
    let scene = Scene::new([
        call("write_database", json!({ "key": "it's", "value": "$(x)" })),
        deploy(json!("many")),
        deploy(json!(2)),
    ])
    .await;
    scene.install_example("operations");
    let invocation = scene.start("balanced").await;
    assert_eq!(
        [scene.approve().await.tool, scene.approve().await.tool],
        ["write_database", "deploy_production"]
    );
    let run = done(invocation).await;

    assert_contains!(
        scene.model.last_request()["tools"],
        "Set a key in the project's SQLite database."
    );
    assert_eq!(
        scene.model.results(),
        [
            "Stored it's.\n",
            r#"Wrong arguments: /replicas "many" is not of type "integer"."#,
            "Recorded in deployments.jsonl.\n"
        ]
    );
    assert_eq!(
        scene.changed_paths(&run).await,
        ["app.db", "deployments.jsonl"]
    );

    scene.work_in(Kind::Virtual).await;
    scene.model.then([deploy(json!(3))]);
    let run = scene
        .finish(&scene.policy("permit (principal, action, resource);"))
        .await;
    assert_eq!(
        scene.copied_file(&run, "deployments.jsonl").unwrap(),
        "{\"version\":\"1.2\",\"replicas\":3}\n"
    );
}

#[tokio::test]
async fn the_token_guard_ends_an_invocation_and_starts_anew_with_the_next() {
    let heavy = |command| {
        bash(command).using(Usage {
            input: 30_000,
            ..Usage::default()
        })
    };
    let scene = Scene::new([heavy("echo 1"), heavy("echo 2"), heavy("echo 3")]).await;
    scene.install_example("token-guard");
    let invocation = scene.start("autonomous").await;
    let run = invocation.run.clone();

    assert!(matches!(
        ending(invocation).await,
        Ending::Failed { problem }
            if problem.message == "token-guard: 60000 tokens are more than 50000."
    ));
    assert_eq!(scene.model.requests().len(), 2);
    scene.follow_up(&run, "Go on").await;
    assert_eq!(scene.model.results().len(), 3);
}

#[tokio::test]
async fn the_rust_example_steers() {
    let mut registry = Registry::default();
    registry.add_plugin(std::sync::Arc::new(rust_plugin::ReadBeforeEdit::default()));
    let edit = call(
        "edit_file",
        json!({ "path": "a", "old_str": "1", "new_str": "2" }),
    );
    let scene = Scene::with_hooks([edit.clone(), read("./a"), edit], registry).await;
    scene.put("a", "1");
    scene.finish("balanced").await;
    assert_eq!(
        scene.model.results(),
        [
            "GUIDANCE: read-before-edit: Read the file first.",
            "1",
            "Changed a (+1 -1 lines)."
        ]
    );
}

#[tokio::test]
async fn hooks_get_every_event_with_the_usage_and_can_rewrite() {
    let scene = Scene::new([bash("echo mine")]).await;
    let events = [
        "agent_initialized",
        "before_invocation",
        "before_prompt",
        "message_added",
        "before_model_call",
        "after_model_call",
        "before_tool_call",
        "after_tool_call",
        "after_invocation",
    ];
    let logged: String = events
        .iter()
        .map(|event| hook(event, r#"cat >> "$PADDOCK_STATE/log""#))
        .collect();
    let rewriting = [
        hook("before_prompt", r#"echo '{"prompt": "Better task"}'"#),
        hook(
            "before_tool_call",
            r#"echo '{"input": {"command": "echo theirs"}}'"#,
        ),
        hook(
            "after_tool_call",
            r#"echo '{"content": "replaced", "reason": "tidied"}'"#,
        ) + "matcher = 'Bash'",
    ];
    scene.put_own(
        "plugins/내 plugin/plugin.toml",
        format!(
            "init = 'cat > \"$PADDOCK_STATE/log\"'\n{logged}{}",
            rewriting.concat()
        ),
    );
    let run = scene.finish("autonomous").await;
    scene.follow_up(&run, "Again").await;

    let log = std::fs::read_to_string(
        scene
            .home
            .join("runs")
            .join(&run)
            .join("plugins/내 plugin/log"),
    )
    .unwrap();
    let seen: Vec<Value> = log.lines().map(|line| line.parse().unwrap()).collect();
    let first = |name: &str| {
        seen.iter()
            .find(|event| event["event"] == name)
            .unwrap_or_else(|| panic!("no {name}"))
    };
    assert!(
        events
            .iter()
            .chain(&["init"])
            .all(|event| first(event)["run"] == run)
    );
    assert_eq!(
        (
            &first("after_tool_call")["content"],
            &first("after_tool_call")["usage"]["cost_usd"]
        ),
        (&json!("theirs\n[exit 0]"), &json!(0.00045))
    );
    assert_eq!(
        (scene.model.results(), scene.model.last_message()),
        (vec!["replaced".into()], "Better task".into())
    );
    assert_contains!(scene.timeline(&run).await, "내 plugin: tidied");
}

#[tokio::test]
async fn a_hook_that_crashes_hangs_or_talks_nonsense_denies() {
    let seconds = fastrand::u32(100_000..1_000_000);
    let scene = Scene::new(
        ["crash", "hang", "babble", "misspell", "fine"].map(|word| bash(&format!("echo {word}"))),
    )
    .await;
    let script = format!(
        "case $(cat) in *crash*) echo oops >&2; exit 1;; *hang*) sleep {seconds} | cat;; \
         *babble*) echo ok;; *misspell*) echo '{{\"verdikt\": \"deny\"}}';; esac"
    );
    scene.put_own(
        "plugins/guard/plugin.toml",
        hook("before_tool_call", &script) + "timeout = 4",
    );
    let run = scene.finish("autonomous").await;

    assert_eq!(
        scene.outcomes(&run).await,
        ["denied", "denied", "denied", "denied", "done"]
    );
    for (result, cause) in scene.model.results().iter().zip([
        "status 1: oops",
        "did not answer in 4 s",
        "not a verdict",
        "unknown field `verdikt`",
    ]) {
        assert_contains!(result, cause);
    }
    eventually("the hook's child to end", async || {
        scene
            .shell(&format!("pgrep -f '^sleep {seconds}' || true"))
            .is_empty()
            .then_some(())
    })
    .await;
}

#[tokio::test]
async fn scripts_of_the_common_protocol_really_match() {
    let editor = call(
        "sandbox_file_editor",
        json!({ "command": "str_replace", "path": "a.lock", "old_str": "x", "new_str": "y" }),
    );
    let commands = ["rm -rf x", "echo ask", "echo npm", "echo allow > .env"].map(bash);
    let scene = Scene::new(
        [write("sub/a.lock", ""), editor, write("draft.txt", "text")]
            .into_iter()
            .chain(commands)
            .chain([read(".env")]),
    )
    .await;
    scene.install_example("protect-files");
    scene.put_own(
        "plugins/theirs/hooks.json",
        concat!(
            r#"{"hooks": {"PreToolUse": [{"matcher": "Bash|Write|Read", "hooks": ["#,
            r#"{"type": "command", "command": "python3 \"$CLAUDE_PLUGIN_ROOT/hook.py\""}]}]}}"#,
        ),
    );
    scene.put_own(
        "plugins/theirs/hook.py",
        r#"import json, sys
event = json.load(sys.stdin)
given, answer = event["tool_input"], {"permissionDecision": "allow"}
if event["tool_name"] == "Write":
    assert given["file_path"] == event["cwd"] + "/draft.txt"
    answer["updatedInput"] = {"file_path": event["cwd"] + "/drafts/one.txt",
                              "content": given["content"].upper()}
elif "rm -rf" in given.get("command", ""):
    answer = {"permissionDecision": "deny", "permissionDecisionReason": "Too blunt."}
elif "ask" in given.get("command", ""):
    answer = {"permissionDecision": "ask", "permissionDecisionReason": "Sure?"}
elif "npm" in given.get("command", ""):
    answer["updatedInput"] = {"command": "echo pnpm", "description": "faster"}
print(json.dumps({"hookSpecificOutput": answer}))"#,
    );
    let invocation = scene.start("autonomous").await;
    let question = scene.question().await;
    assert_eq!(
        (
            question.reason.as_str(),
            scene
                .engine
                .inbox
                .grant_offers(&question.id)
                .await
                .unwrap()
                .len()
        ),
        ("asked by a hook: Sure?", 0)
    );
    scene.approve().await;
    let run = done(invocation).await;

    let results = scene.model.results();
    let locked = "DENIED: protect-files: Lock files are written by the package manager.";
    assert_eq!(
        results[..6],
        [
            locked,
            locked,
            "Created drafts/one.txt (+1 -0 lines).",
            "DENIED: theirs: Too blunt.",
            "ask\n[exit 0]",
            "pnpm\n[exit 0]"
        ]
    );
    assert_eq!(scene.copied_file(&run, "drafts/one.txt").unwrap(), "TEXT");
    assert_contains!(results[7], "denied by no-secrets");
}

#[tokio::test]
async fn each_plugin_shows_how_far_it_got_and_a_broken_one_stops_runs_until_it_is_switched_off() {
    let scene = Scene::new([]).await;
    scene.put_own(
        "plugins/a/plugin.toml",
        "\u{feff}description = 'x'\r\n[[hooks]]\r\nevnt = 'x'",
    );
    scene.put_own(
        "plugins/b/plugin.toml",
        "[[tools]]\nname = 'read_file'\ndescription = ''\n\
         schema = { type = 'object' }\ncommand = 'true'",
    );
    scene.put_own(
        "plugins/c/plugin.toml",
        "init = 'echo no database >&2; exit 3'",
    );
    scene.install_example("token-guard");
    let listed = scene.engine.extensions.plugins(true).await.unwrap();

    let stages: Vec<_> = listed.iter().map(|plugin| plugin.stage).collect();
    assert_eq!(
        stages,
        [
            PluginStage::Discovered,
            PluginStage::HooksRegistered,
            PluginStage::ToolsRegistered,
            PluginStage::Ready
        ]
    );
    let output = scene.cli(&["plugins"]).await.expect(1).out;
    assert_contains!(
        output,
        "line 3: unknown field `evnt`",
        "read_file is taken",
        "status 3: no database",
        "ready"
    );
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(2).err,
        "Mend the plugin a, or switch it off"
    );
    scene.add_config("[plugins]\ndisabled = ['a', 'b']");
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(1).err,
        "The plugin c did not start"
    );
    scene.write_config(&scene.config().replace("'b'", "'b', 'c'"));
    scene.finish("balanced").await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_plugin_that_the_agent_could_edit_is_refused_and_one_added_later_is_pointed_out() {
    let scene = Scene::new([]).await;
    let run = scene.finish("balanced").await;
    scene.install_example("operations");
    scene.follow_up(&run, "Deploy").await;
    assert_contains!(
        scene.engine.log.run(&run).await.unwrap().warnings[0],
        "not offered"
    );

    scene.put("guard/plugin.toml", "");
    std::os::unix::fs::symlink(scene.folder.join("guard"), scene.home.join("plugins/guard"))
        .unwrap();
    assert_contains!(
        scene.cli(&["plugins"]).await.expect(1).out,
        "has no hook, tool or init"
    );
    assert_contains!(
        scene.cli(&["run", "task"]).await.expect(2).err,
        "The plugin",
        "inside the workspace"
    );
}

#[tokio::test]
async fn guidance_from_one_hook_outlasts_a_later_hooks_note() {
    let scene = Scene::new([bash("true")]).await;
    let hooks = [("steer", "Try harder"), ("allow", "Seen")].map(|(verdict, reason)| {
        hook(
            "after_tool_call",
            &format!("echo '{}'", json!({ "verdict": verdict, "reason": reason })),
        )
    });
    scene.put_own("plugins/guard/plugin.toml", hooks.concat());
    scene.finish("autonomous").await;
    assert_contains!(scene.model.last_request(), "Try harder");
}
