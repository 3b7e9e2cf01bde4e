//! What only Windows can get wrong. `scripts/test --long wine` runs these.

use paddock_engine::workspace::Obstacle;
use paddock_tests::{
    assert_contains,
    model::{call, read, say, write},
    scene::Scene,
};
use serde_json::json;

#[tokio::test]
async fn a_task_is_reviewed_applied_and_undone_with_its_line_ends() {
    let edit = json!({ "path": "src/app.py", "old_str": "one\ntwo", "new_str": "one\n2" });
    let scene = Scene::in_virtual_shell([call("edit_file", edit), write("새/file", "x")]).await;
    scene.put("src/app.py", "one\r\ntwo\r\n");
    let run = scene.finish("contained").await;

    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().setup.workspace,
        scene.folder.display().to_string()
    );
    assert_eq!(scene.apply(&run).await.applied, ["src/app.py", "새/file"]);
    assert_eq!(scene.file("src/app.py").unwrap(), "one\r\n2\r\n");
    scene.engine.workspaces.undo_apply(&run).await.unwrap();
    assert_eq!(
        (
            scene.file("src/app.py").unwrap().as_str(),
            scene.file("새/file")
        ),
        ("one\r\ntwo\r\n", None)
    );
    scene.engine.history.delete(&run).await.unwrap();
    assert!(!scene.home.join("runs").join(run).exists());
}

#[tokio::test]
async fn a_name_that_windows_takes_for_another_is_refused() {
    let names = [
        r"a\.env",
        ".env.",
        ".env ",
        ".env::$DATA",
        r"..\outside",
        "C:outside",
    ];
    let scene = Scene::in_virtual_shell(names.map(|name| write(name, "x"))).await;
    let run = scene.finish("autonomous").await;
    for result in scene.model.results() {
        assert_contains!(result, "no name that this system can have");
    }
    assert_eq!(
        (
            scene.model.results().len(),
            scene.changed_paths(&run).await.len()
        ),
        (names.len(), 0)
    );
}

#[tokio::test]
async fn another_letter_case_neither_reads_nor_replaces_a_forbidden_file() {
    let scene =
        Scene::in_virtual_shell([read("KEYS.txt"), write("KEYS.txt", "mine"), say("done")]).await;
    scene.put("keys.txt", "hunter2");
    let policy = scene.policy(
        r#"permit (principal, action, resource);
        forbid (principal, action, resource)
        when { context.input has path && context.input.path == "keys.txt" };"#,
    );
    let run = scene.finish(&policy).await;

    let workspaces = &scene.engine.workspaces;
    let files = workspaces.review(&run).await.unwrap().files;
    assert!(
        matches!(files[0].obstacle, Some(Obstacle::Held { .. })),
        "{files:?}"
    );
    assert!(workspaces.conflict(&run, "KEYS.txt".into()).await.is_err());
    assert!(scene.apply(&run).await.applied.is_empty());
    assert_eq!(scene.file("keys.txt").unwrap(), "hunter2");
    assert!(!scene.model.results().concat().contains("hunter2"));
}

#[tokio::test]
async fn a_hook_command_keeps_its_quotes() {
    let scene = Scene::in_virtual_shell([write("a", "x")]).await;
    let hook = |command: &str| {
        let hooks = json!([{ "type": "command", "command": command, "timeout": 3 }]);
        let file = json!({ "hooks": { "PreToolUse": [{ "hooks": hooks }] } });
        scene.put_own("plugins/guard/hooks.json", file.to_string());
    };
    scene.put_own(
        "plugins/guard/my guard.cmd",
        "@echo refused %1 1>&2\r\n@exit 2\r\n",
    );
    hook(r#""%CLAUDE_PLUGIN_ROOT%\my guard.cmd" "two words""#);
    scene.finish("autonomous").await;
    assert_contains!(scene.model.results()[0], r#"refused "two words""#);
}
