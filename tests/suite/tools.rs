//! The built-in tools, in a real container.

use paddock_tests::assert_contains;
use paddock_tests::model::{bash, call, read, write};
use paddock_tests::scene::{Scene, done};
use serde_json::json;

#[tokio::test]
async fn the_file_tools_work_on_the_copy_and_leave_the_folder_alone() {
    let odd = "-a dir/it's $(한글)\n.txt";
    let scene = Scene::new([
        call("list_files", json!({})),
        call("search_files", json!({ "pattern": r"def \w+" })),
        call("read_file", json!({ "path": "/workspace/src/app.py", "offset": 2, "limit": "1" })),
        call("edit_file", json!({ "path": "./src/app.py", "old_str": "return 1", "new_str": "return 2" })),
        write(odd, "안녕\n"),
        write(odd, "안녕\n"),
        call("delete_file", json!({ "path": "old.txt" })),
    ])
    .await;
    scene.put("src/app.py", "def one():\n    return 1\n# end\n");
    scene.put("old.txt", "old");
    let run = scene.finish("autonomous").await;

    assert_eq!(
        scene.model.results(),
        [
            "old.txt\nsrc/\nsrc/app.py",
            "src/app.py:1: def one():\n[Read a range with read_file.]",
            "    return 1\n\n[Lines 2 to 2 of 3. Go on with offset=3.]",
            "Changed src/app.py (+1 -1 lines).",
            &format!("Created {odd} (+1 -0 lines)."),
            &format!("{odd} already had this content. Nothing changed."),
            "Deleted old.txt.",
        ]
    );
    assert_eq!(scene.changed_paths(&run).await, [odd, "old.txt", "src/app.py"]);
    assert_eq!(scene.shell("cat src/app.py old.txt; echo; ls"), "def one():\n    return 1\n# end\nold\nold.txt\nsrc");
}

#[tokio::test]
async fn bad_arguments_go_back_to_the_model() {
    let edit = |old: &str| call("edit_file", json!({ "path": "a.txt", "old_str": old, "new_str": "x" }));
    let cases = [
        (call("read_file", json!({})), "path is missing. Call read_file(path, offset?, limit?)"),
        (call("read_file", json!({ "path": 7 })), "path must be a string"),
        (call("read_file", json!({ "path": "a.txt", "lines": 3 })), "no argument \"lines\""),
        (call("read_file", json!({ "path": "a.txt", "offset": 9 })), "has only 1 line"),
        (call("sandbox_bash", json!({ "command": "ls", "timeout": -1 })), "timeout must be a whole number"),
        (call("search_files", json!({ "pattern": "(" })), "grep:"),
        (call("list_files", json!({ "path": "nowhere" })), "nowhere does not exist"),
        (call("teleport", json!({})), "There is no tool named \"teleport\""),
        (bash("echo \0"), "NUL"),
        (read("a\0b"), "NUL"),
        (read("missing.txt"), "missing.txt does not exist"),
        (read("."), "is a folder"),
        (read("image.png"), "is binary"),
        (write("a.txt/below", ""), "File exists"),
        (edit("absent"), "does not occur"),
        (edit("aa"), "more than once"),
    ];
    let scene = Scene::new(cases.iter().map(|(turn, _)| turn.clone())).await;
    scene.put("a.txt", "aaa");
    scene.put("image.png", b"\x89PNG\0");
    let run = scene.finish("autonomous").await;

    assert_eq!(scene.outcomes(&run).await, ["failed"; 16]);
    for (result, (_, cause)) in scene.model.results().iter().zip(cases) {
        assert_contains!(result, cause);
    }
}

#[tokio::test]
async fn paths_and_links_that_leave_the_workspace_are_refused() {
    let outward = ["../workspace-other/x", "/workspace-other/x", "/etc/passwd", "out", "up/etc/passwd", "host"];
    let others = [
        write("up/tmp/x", "x"),
        call("list_files", json!({ "path": "up" })),
        call("delete_file", json!({ "path": "up/tmp/x" })),
    ];
    let scene =
        Scene::new([bash("ln -s /etc/passwd out; ln -s .. up")].into_iter().chain(outward.map(read)).chain(others))
            .await;
    std::fs::write(scene.root.path().join("beside.txt"), "private").unwrap();
    scene.shell("ln -s \"$PWD/../beside.txt\" host");
    scene.finish("autonomous").await;

    assert_eq!(scene.model.results().len(), 10);
    for result in &scene.model.results()[1..] {
        assert_contains!(result, "outside the workspace");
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
    assert_eq!(scene.model.results()[2..], ["pipe is not a regular file.", "Deleted notes."]);
}

#[tokio::test]
async fn output_is_live_and_a_timeout_ends_the_whole_tree() {
    let command = "setsid sleep 301 & echo waiting; timeout 100 sleep 302";
    let scene = Scene::new([
        call("sandbox_bash", json!({ "command": command, "timeout": 2 })),
        bash("pgrep -c -f '^sleep 30'"),
    ])
    .await;
    let invocation = scene.start("autonomous").await;
    scene.until_output(&invocation.run, "waiting").await;
    done(invocation).await;

    assert_contains!(scene.model.results()[0], "waiting\n", "Timed out after 2 s");
    assert_eq!(scene.model.results()[1], "0\n[exit 1]");
}

#[tokio::test]
async fn large_files_and_floods_stay_intact_within_the_caps() {
    let large = "0123456789 한글\n".repeat(300_000);
    let scene =
        Scene::new([write("large.txt", &large), read("large.txt"), bash("python3 -c \"print('가나다' * 120_000)\"")])
            .await;
    scene.configure("openai-chat", "price = { input = 0, output = 0 }");
    let run = scene.finish("autonomous").await;

    assert!(large.len() > 5_000_000 && scene.copied_file(&run, "large.txt").unwrap() == large);
    let results = scene.model.results();
    assert_eq!(results[1], "0123456789 한글\n".repeat(857) + "\n[Lines 1 to 857 of 300000. Go on with offset=858.]");
    let (head, tail) = ("가나다".repeat(1_333) + "가", "가나다".repeat(1_333));
    assert_eq!(results[2], format!("{head}\n[1056003 bytes of output left out]\n{tail}\n[exit 0]"));
}

#[tokio::test]
async fn a_background_process_holds_up_no_call_and_leaks_into_none() {
    let chatter = "(until [ -e go ]; do sleep 0.01; done; seq 100000; touch said) & echo ok";
    let scene = Scene::new([bash(chatter), bash("touch go; until [ -e said ]; do sleep 0.01; done; echo mine")]).await;
    scene.finish("autonomous").await;

    assert_eq!(scene.model.results(), ["ok\n[exit 0]", "mine\n[exit 0]"]);
}

#[tokio::test]
async fn the_worker_survives_careless_commands_and_is_restarted_after_fatal_ones() {
    let careless = ["kill $PPID; echo alive", "rm -rf /tmp/* ~/*; cat; echo alive", "exec >&- 2>&-; exit 3"];
    let scene = Scene::new(careless.into_iter().chain(["echo kept > file; kill -9 -1", "cat file"]).map(bash)).await;
    let run = scene.finish("autonomous").await;

    let results = scene.model.results();
    assert_eq!(results[..3], ["alive\n[exit 0]", "alive\n[exit 0]", "[exit 3]"]);
    assert_contains!(results[3], "Interrupted", "may have had effects");
    assert_eq!((results[4].as_str(), scene.outcomes(&run).await[3].as_str()), ("kept\n[exit 0]", "interrupted"));
}

#[tokio::test]
async fn python_drafts_and_the_file_editor() {
    let python = |code: &str| call("run_python", json!({ "code": code }));
    let editor = |input| call("sandbox_file_editor", input);
    let scene = Scene::new([
        call("write_draft", json!({ "path": "plan.md", "content": "# Plan\n" })),
        call("write_draft", json!({ "path": "plan.py", "content": "" })),
        editor(json!({ "command": "create", "path": "/workspace/lib.py", "file_text": "a = 1\nb = 2" })),
        editor(json!({ "command": "create", "path": "/workspace/lib.py", "file_text": "" })),
        editor(json!({ "command": "insert", "path": "/workspace/lib.py", "insert_line": 2, "new_str": "c = 3" })),
        editor(json!({ "command": "str_replace", "path": "/workspace/lib.py", "old_str": "a = 1\n" })),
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
        ["     2\tc = 3", "lib.py\nplan.md", "lib.py:1-2: b = 2\n[Read a range with read_file.]", "it's 5\n[exit 0]"]
    );
    assert!(
        results[10].starts_with("[Only the end")
            && results[10].ends_with("x end\n[exit 0]")
            && results[10].len() < 4_200
    );
}

#[tokio::test]
async fn the_file_editor_is_bound_by_the_file_tools_forbids_but_needs_only_its_own_permit() {
    let create =
        |path: &str| call("sandbox_file_editor", json!({ "command": "create", "path": path, "file_text": "x" }));
    let scene = Scene::new([
        create("/workspace/ci/deploy"),
        create("/workspace/notes"),
        call("write_draft", json!({ "path": "ci/a.md", "content": "" })),
    ])
    .await;
    let policy = scene.policy(
        r#"permit (principal, action in [Action::"sandbox_file_editor", Action::"write_draft"], resource);
           forbid (principal, action == Action::"write_file", resource) when { context.input.path like "ci/*" };"#,
    );
    assert_eq!(scene.outcomes(&scene.finish(&policy).await).await, ["denied", "done", "denied"]);
}

#[tokio::test]
async fn running_out_of_memory_is_named() {
    let scene = Scene::new([bash("python3 -c 'x = b\"x\" * (600 << 20)'"), bash("kill -9 $$")]).await;
    scene.write_config(&scene.config().replace("[sandbox]", "[sandbox]\nmemory_mb = 128"));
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
