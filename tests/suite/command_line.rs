//! The `paddock` binary.

use paddock_tests::{
    assert_contains, binary, containers, in_time,
    model::{bash, write},
    scene::Scene,
};

use serde_json::json;
use std::process::Stdio;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

#[tokio::test]
async fn run_show_diff_and_apply() {
    let scene = Scene::new([write("a.txt", "new\n")]).await;
    scene.put("a.txt", "old\n");
    let output = scene
        .cli(&["run", "--json", "Fix the Größe"])
        .await
        .expect(0);
    let run = output.run();
    for (index, event) in output.events().iter().enumerate() {
        assert_eq!(json!([event["run"], event["seq"]]), json!([run, index + 1]));
        assert!(
            event["type"].is_string()
                && event["at"]
                    .as_str()
                    .unwrap()
                    .parse::<jiff::Timestamp>()
                    .is_ok()
        );
    }
    assert_eq!(scene.cli(&["show", &run, "--json"]).await.out, output.out);
    assert_contains!(
        scene.cli(&["show", &run]).await.out,
        "write_file",
        "allowed by edit-working-copy",
        "\ndone\n"
    );

    let listed = &scene
        .cli(&["runs", "--json", "--search", "GRÖß"])
        .await
        .json()[0];
    assert_eq!(
        json!([listed["id"], listed["status"], listed["cost_usd"]]),
        json!([run, "done", 0.0009])
    );
    assert_eq!(
        scene.cli(&["runs", "--json", "--search", "%"]).await.json(),
        json!([])
    );
    assert_eq!(
        scene.cli(&["diff", &run]).await.out,
        "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-old\n+new\n"
    );

    scene.put("a.txt", "mine\n");
    assert_contains!(
        scene.cli(&["apply", &run]).await.expect(1).err,
        "a.txt: conflict"
    );
    scene.put("a.txt", "old\n");
    scene.cli(&["apply", &run]).await.expect(0);
    assert_eq!(scene.file("a.txt").unwrap(), "new\n");
}

#[tokio::test]
async fn a_budget_pauses_with_status_3_and_resume_can_apply() {
    let scene = Scene::new([write("a.txt", "new\n")]).await;
    let paused = scene
        .cli(&["run", "--json", "--budget", "$0.001", "--apply", "task"])
        .await
        .expect(3);
    assert_contains!(paused.err, "budget is used up", "--budget");

    let resumed = scene
        .cli(&[
            "resume",
            &paused.run(),
            "--budget",
            "1,50",
            "--apply",
            "--json",
        ])
        .await
        .expect(0);
    assert_eq!(
        json!([
            resumed.events()[0]["seq"],
            resumed.events()[0]["budget_usd"]
        ]),
        json!([paused.events().len() + 1, 1.5])
    );
    assert_eq!(scene.file("a.txt").unwrap(), "new\n");
}

#[tokio::test]
async fn another_process_answers_a_waiting_run() {
    let scene = Scene::new([bash("touch one"), bash("touch two")]).await;
    let mut running = scene.spawn_run("balanced");
    let (run, id) = running.question().await;
    let listed = &scene.cli(&["approvals", "--json"]).await.json()[0];
    assert_eq!(
        json!([listed["id"], listed["run"], listed["tool"], listed["input"]]),
        json!([id, run, "sandbox_bash", { "command": "touch one" }])
    );
    assert_contains!(
        scene.cli(&["resume", &run]).await.expect(1).err,
        "still going"
    );

    scene.cli(&["approve", &id]).await.expect(0);
    scene
        .cli(&[
            "deny",
            &running.question().await.1,
            "--reason",
            "One is enough",
        ])
        .await
        .expect(0);
    assert_eq!(running.status().await, 0);
    assert_eq!(
        scene.model.results(),
        [
            "[exit 0]",
            "DENIED: The user denied this call: One is enough"
        ]
    );
}

#[tokio::test]
async fn stop_and_ctrl_c_end_a_run_with_status_130() {
    for by_signal in [false, true] {
        let scene = Scene::new([bash("sleep 60")]).await;
        let mut running = scene.spawn_run("autonomous");
        let run = running.next("tool_started").await["run"]
            .as_str()
            .unwrap()
            .to_owned();
        if by_signal {
            scene.shell(&format!("kill -INT {}", running.child.id().unwrap()));
        } else {
            scene.cli(&["stop", &run]).await.expect(0);
        }
        assert_eq!(running.status().await, 130);
        assert_eq!(
            (scene.outcomes(&run).await, containers(&run).len()),
            (vec!["interrupted".into()], 0)
        );
        scene.cli(&["resume", &run]).await.expect(0);
    }
}

#[tokio::test]
async fn a_question_is_denied_if_that_was_asked_for() {
    let scene = Scene::new([bash("touch x")]).await;
    scene.default_to_balanced();

    scene
        .cli(&["run", "--on-ask", "deny", "task"])
        .await
        .expect(0);
    assert_contains!(scene.model.results()[0], "DENIED", "nobody is there");
}

#[tokio::test]
async fn a_terminal_asks_y_or_n() {
    let scene = Scene::new([bash("touch one"), bash("touch two")]).await;
    scene.default_to_balanced();

    let mut command = tokio::process::Command::new("script");
    command.args([
        "-qec",
        &format!("'{}' run task", binary("paddock").display()),
        "/dev/null",
    ]);
    command
        .env("PADDOCK_HOME", &scene.home)
        .current_dir(&scene.folder)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut terminal = command.kill_on_drop(true).spawn().unwrap();
    let mut keys = terminal.stdin.take().unwrap();
    let mut screen = terminal.stdout.take().unwrap();

    for (shown, typed) in [
        ("| touch one", "maybe\n"),
        ("", "y\n"),
        ("| touch two", "n not that\n"),
    ] {
        let mut text = Vec::new();
        while !text.ends_with(b"a reason] ") {
            text.push(in_time("the prompt", screen.read_u8()).await.unwrap());
        }
        assert_contains!(String::from_utf8_lossy(&text), shown);
        keys.write_all(typed.as_bytes()).await.unwrap();
    }
    assert!(in_time("the end", terminal.wait()).await.unwrap().success());
    assert_eq!(
        scene.model.results(),
        ["[exit 0]", "DENIED: The user denied this call: not that"]
    );
}

#[tokio::test]
async fn wrong_usage_is_explained_with_status_2() {
    let scene = Scene::new([]).await;
    let broken = scene.policy("permit (principal, action);");
    scene.put("own.cedar", "permit (principal, action, resource);");
    for (arguments, cause) in [
        (&["run", " "][..], "task is empty"),
        (
            &["run", "--workspace", "nowhere", "task"],
            "Cannot open the folder nowhere",
        ),
        (
            &["run", "--workspace", scene.home.to_str().unwrap(), "task"],
            "Paddock's own data",
        ),
        (
            &["run", "--policy", "lax", "task"],
            "neither a preset nor a policy file",
        ),
        (&["run", "--policy", &broken, "task"], "test.cedar, line 1"),
        (
            &["run", "--policy", "own.cedar", "task"],
            "inside the workspace",
        ),
        (&["run", "--budget", "lots", "task"], "not an amount"),
        (&["run", "--context", "role", "task"], "KEY=VALUE"),
        (
            &["run", "--model", "other", "task"],
            "no model named \"other\"",
        ),
        (&["resume", "../escape"], "There is no run"),
        (&["diff", "nothing"], "There is no run"),
        (&["approve", "nothing"], "There is no approval"),
    ] {
        assert_contains!(scene.cli(arguments).await.expect(2).err, cause);
    }
    assert_eq!(scene.engine.history.runs("", 10).await.unwrap(), []);
}
