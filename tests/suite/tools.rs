//! The built-in tools, in a real container.

use paddock_tests::{
    assert_contains,
    model::{bash, call, read, write},
    scene::Scene,
};
use serde_json::json;

#[tokio::test]
async fn bad_arguments_go_back_to_the_model() {
    let edit = |old: &str| {
        call(
            "edit_file",
            json!({ "path": "a.txt", "old_str": old, "new_str": "x" }),
        )
    };
    let cases = [
        (
            call("read_file", json!({})),
            "path is missing. Call read_file(path, offset?, limit?)",
        ),
        (
            call("read_file", json!({ "path": 7 })),
            "path: invalid type",
        ),
        (
            call("read_file", json!({ "path": "a.txt", "lines": 3 })),
            "no argument \"lines\"",
        ),
        (
            call("read_file", json!({ "path": "a.txt", "offset": 9 })),
            "has only 1 line",
        ),
        (
            call("sandbox_bash", json!({ "command": "ls", "timeout": -1 })),
            "timeout: it must be a whole number",
        ),
        (call("search_files", json!({ "pattern": "(" })), "grep:"),
        (
            call("list_files", json!({ "path": "nowhere" })),
            "nowhere does not exist",
        ),
        (
            call("teleport", json!({})),
            "There is no tool named \"teleport\"",
        ),
        (bash("echo \0"), "NUL"),
        (read("a\0b"), "control character"),
        (read("missing.txt"), "missing.txt does not exist"),
        (read("."), "is a folder"),
        (read("image.bin"), "is binary"),
        (write("a.txt/below", ""), "File exists"),
        (edit("absent"), "does not occur"),
        (edit("aa"), "more than once"),
    ];
    let scene = Scene::new(cases.iter().map(|(turn, _)| turn.clone())).await;
    scene.put("a.txt", "aaa");
    scene.put("image.bin", b"\x89\0");
    let run = scene.finish("autonomous").await;

    assert_eq!(scene.outcomes(&run).await, ["failed"; 16]);
    for (result, (_, cause)) in scene.model.results().iter().zip(cases) {
        assert_contains!(result, cause);
    }
}

#[tokio::test]
async fn policy_judges_where_a_link_leads_and_a_pipe_blocks_nothing() {
    let scene = Scene::new([
        bash("ln -s .env notes; mkfifo pipe"),
        write("notes", "x"),
        read("pipe"),
        call("delete_file", json!({ "path": "notes" })),
    ])
    .await;
    scene.finish("autonomous").await;

    assert_contains!(scene.model.results()[1], "denied by no-secrets");
    assert_eq!(
        scene.model.results()[2..],
        ["pipe is not a regular file.", "Deleted notes."]
    );
}

#[tokio::test]
async fn the_worker_survives_careless_commands_and_is_restarted_after_fatal_ones() {
    let careless = [
        "kill $PPID; echo alive",
        "rm -rf /tmp/* ~/*; cat; echo alive",
        "exec >&- 2>&-; exit 3",
    ];
    let scene = Scene::new(
        careless
            .into_iter()
            .chain(["echo kept > file; kill -9 -1", "cat file"])
            .map(bash),
    )
    .await;
    let run = scene.finish("autonomous").await;

    let results = scene.model.results();
    assert_eq!(
        results[..3],
        ["alive\n[exit 0]", "alive\n[exit 0]", "[exit 3]"]
    );
    assert_contains!(results[3], "Interrupted", "may have had effects");
    assert_eq!(
        (results[4].as_str(), scene.outcomes(&run).await[3].as_str()),
        ("kept\n[exit 0]", "interrupted")
    );
}

#[tokio::test]
async fn python_drafts_and_the_file_editor() {
    let python = |code: &str| call("run_python", json!({ "code": code }));
    let editor = |input| call("sandbox_file_editor", input);
    let scene = Scene::new([
        call(
            "write_draft",
            json!({ "path": "plan.md", "content": "# Plan\n" }),
        ),
        call("write_draft", json!({ "path": "plan.py", "content": "" })),
        editor(json!({
            "command": "create",
            "path": "/workspace/lib.py",
            "file_text": "a = 1\nb = 2",
        })),
        editor(json!({ "command": "create", "path": "/workspace/lib.py", "file_text": "" })),
        editor(json!({
            "command": "insert",
            "path": "/workspace/lib.py",
            "insert_line": 2,
            "new_str": "c = 3",
        })),
        editor(json!({
            "command": "str_replace",
            "path": "/workspace/lib.py",
            "old_str": "a = 1\n",
        })),
        editor(json!({ "command": "view", "path": "/workspace/lib.py", "view_range": [2, -1] })),
        editor(json!({ "command": "view", "path": "/workspace" })),
        call("search_files", json!({ "pattern": " = " })),
        python("import lib\nprint('it\\'s', lib.b + lib.c)"),
        python("print('x' * 100_000, 'end')"),
    ])
    .await;
    scene.finish("autonomous").await;

    let results = scene.model.results();
    assert_contains!(results[1], "must end in .md");
    assert_contains!(results[3], "lib.py exists");
    assert_eq!(
        results[6..10],
        [
            "     2\tc = 3",
            "lib.py\nplan.md",
            "lib.py:1: b = 2\nlib.py:2: c = 3\n[Read a range with read_file.]",
            "it's 5\n[exit 0]"
        ]
    );
    assert!(
        results[10].starts_with("[Only the end")
            && results[10].contains("x end\n[The whole output")
            && results[10].len() < 4_300
    );
}

#[tokio::test]
async fn the_file_editor_is_bound_by_the_file_tools_forbids_but_needs_only_its_own_permit() {
    let create = |path: &str| {
        call(
            "sandbox_file_editor",
            json!({ "command": "create", "path": path, "file_text": "x" }),
        )
    };
    let scene = Scene::new([
        create("/workspace/ci/deploy"),
        create("/workspace/notes"),
        call("write_draft", json!({ "path": "ci/a.md", "content": "" })),
    ])
    .await;
    let policy = scene.policy(
        "permit (principal, action in [Action::\"sandbox_file_editor\", Action::\"write_draft\"], \
               resource);
           forbid (principal, action == Action::\"write_file\", resource) \
               when { context.input.path like \"ci/*\" };",
    );
    assert_eq!(
        scene.outcomes(&scene.finish(&policy).await).await,
        ["denied", "done", "denied"]
    );
}

#[tokio::test]
async fn running_out_of_memory_is_named() {
    let scene = Scene::new([
        bash("python3 -c 'x = b\"x\" * (600 << 20)'"),
        bash("kill -9 $$"),
    ])
    .await;
    scene.write_config(
        &scene
            .config()
            .replace("[sandbox]", "[sandbox]\nmemory_mb = 128"),
    );
    scene.finish("autonomous").await;

    assert_contains!(scene.model.results()[0], "ran out of memory");
    assert_eq!(scene.model.results()[1], "[exit 137]");
}

#[tokio::test]
async fn starting_the_sandbox_runs_nothing_from_the_workspace() {
    let scene = Scene::new([bash("which pip")]).await;
    scene.put("venv.py", "open('ran', 'w')");
    let run = scene.finish("balanced").await;

    assert_eq!(
        (scene.copied_file(&run, "ran"), scene.model.results()),
        (None, vec!["/home/agent/.venv/bin/pip\n[exit 0]".into()])
    );
}

#[tokio::test]
async fn a_tool_that_always_asks_does_so_under_the_file_editors_name_too() {
    let scene = Scene::new([call(
        "sandbox_file_editor",
        json!({ "command": "create", "path": "a", "file_text": "" }),
    )])
    .await;
    scene.add_config("[approval]\nallowed_tools = ['*', '!write_file']");
    let _invocation = scene.start("autonomous").await;
    let question = scene.question().await;
    assert_eq!(
        (
            question.reason.as_str(),
            scene.engine.inbox.grant_offers(&question.id).await.unwrap()
        ),
        ("asked by allowed_tools", Vec::new())
    );
}
