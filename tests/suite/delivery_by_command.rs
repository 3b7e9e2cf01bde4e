//! Delivery across processes and crashes, and what the command line says about it.

use paddock_core::event::{Ending, Pause};
use paddock_tests::{
    assert_contains,
    cli::output,
    in_time,
    model::{bash, say, write},
    pair::COMMIT,
    scene::{Scene, ending},
};

#[tokio::test]
async fn two_runs_that_are_applied_at_once_both_arrive() {
    let scene = Scene::new([
        bash("sed -i s/^2$/FIRST/ f*"),
        say("done"),
        bash("sed -i s/^17$/SECOND/ f*"),
    ])
    .await;
    scene.shell("for n in $(seq 150); do seq 20 > f$n; done");
    let first = scene.finish("autonomous").await;
    let second = scene.finish("autonomous").await;
    let apply = async |run| scene.cli(&["apply", run]).await.expect(0);
    tokio::join!(apply(&first), apply(&second));
    assert_eq!(scene.shell("cat f* | grep -c -e FIRST -e SECOND"), "300");
}

/// Kills `paddock` as soon as the first file has this content.
async fn kill_half_way(scene: &Scene, arguments: &[&str], content: &str) {
    let mut process = scene
        .command(arguments)
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap();
    in_time("the first file", async {
        while scene.file("f1").as_deref() != Some(content) {
            tokio::task::yield_now().await;
        }
    })
    .await;
    process.kill().await.unwrap();
}

#[tokio::test]
async fn an_apply_or_an_undo_that_is_killed_loses_nothing_and_leaves_nothing_behind() {
    let scene = Scene::new([bash("sed -i s/old/new/ f*")]).await;
    scene.shell("for n in $(seq 400); do echo old > f$n; done");
    let run = scene.finish("autonomous").await;
    let contents = || scene.shell("find . -type f -exec cat {} + | uniq -c | xargs");

    kill_half_way(&scene, &["apply", &run], "new\n").await;
    scene.cli(&["undo", &run]).await.expect(0);
    assert_eq!(contents(), "400 old");

    scene.cli(&["apply", &run]).await.expect(0);
    kill_half_way(&scene, &["undo", &run], "old\n").await;
    scene.follow_up(&run, "Anything else?").await;
    scene.cli(&["apply", &run]).await.expect(0);
    assert_eq!(contents(), "400 new");
}

#[tokio::test]
async fn the_diff_is_a_patch_for_any_name_and_a_failed_write_is_an_error() {
    let names = ["my notes.txt", "회의 기록.txt", "10\u{a0}AM.txt"];
    let scene = Scene::new(names.map(|name| write(name, "new\n"))).await;
    scene.use_virtual_shell();
    names.iter().for_each(|name| scene.put(name, "old\n"));
    let run = scene.finish("balanced").await;
    std::fs::write(
        scene.root.path().join("patch"),
        scene.cli(&["diff", &run]).await.expect(0).out,
    )
    .unwrap();
    assert_eq!(
        scene.shell("git apply ../patch; cat *; patch -sRp1 < ../patch; cat *"),
        "new\nnew\nnew\nold\nold\nold"
    );

    let full = std::fs::File::create("/dev/full").unwrap();
    let mut command = scene.command(&["diff", &run]);
    let status = command
        .stdout(full)
        .stderr(std::process::Stdio::null())
        .status()
        .await
        .unwrap();
    assert_eq!(status.code(), Some(1));
}

#[tokio::test]
async fn the_command_line_tells_what_the_window_tells() {
    let scene = Scene::new([bash(
        "git checkout -q notes; chmod +x tool; mkdir out; echo x > out/report",
    )])
    .await;
    scene.shell(&format!(
        "echo 1 | tee notes > tool; echo out/ > .gitignore; {COMMIT}; echo work | tee notes > a.pem"
    ));
    let ran = output(&mut scene.command(&["run", "--policy", "autonomous", "Go"]))
        .await
        .expect(0);
    assert_contains!(
        ran.out + &ran.err,
        "Left out of the copy: \"a.pem\"",
        "1 ignored path"
    );
    assert_contains!(scene.model.results()[0], "Ignored", "out/");

    let run = scene.engine.history.runs("", 1).await.unwrap().remove(0).id;
    assert_contains!(scene.cli(&["diff", &run]).await.err, "out/");
    assert_contains!(
        scene.cli(&["apply", &run]).await.expect(1).err,
        "skipped  notes",
        "not committed",
        "becomes executable"
    );
    assert_eq!(scene.file("notes").unwrap(), "work\n");
    scene.cli(&["apply", &run, "notes"]).await.expect(0);
    assert_eq!(scene.file("notes").unwrap(), "1\n");
    assert_contains!(scene.cli(&["discard", &run]).await.expect(0).err, "no undo");
}

#[tokio::test]
async fn a_crashed_runs_changes_are_counted_and_can_be_rewound() {
    let scene = Scene::new([bash("echo work > a; sleep 600")]).await;
    let mut running = scene.spawn_run("autonomous");
    let started = running.next("tool_started").await;
    let run = started["run"].as_str().unwrap();
    paddock_tests::eventually("the file", async || {
        scene.copied_file(run, "a").filter(|text| !text.is_empty())
    })
    .await;
    running.child.kill().await.unwrap();

    let summary = &scene.cli(&["runs", "--json"]).await.json()[0];
    assert_eq!(summary["changes"]["files"], 1);
    assert_contains!(summary["ending"], "sleep 600");
    scene
        .engine
        .workspaces
        .rewind(run, started["call"].as_str().unwrap().into())
        .await
        .unwrap();
    assert_eq!(scene.copied_file(run, "a"), None);
    scene.follow_up(run, "Go on").await;
    assert_eq!(paddock_tests::containers(run), [""; 0]);
}

#[tokio::test]
async fn the_model_is_told_once_of_work_in_a_stash_or_on_another_branch() {
    for (work, place) in [
        ("echo fixed > app; git stash -q", "stash"),
        (
            "git checkout -qb fix; echo fixed > app; git commit -qam fix; git checkout -q main",
            "fix",
        ),
    ] {
        let scene = Scene::new([bash(work), say("Fixed."), say("It is fixed.")]).await;
        scene.shell(&format!("echo broken > app; {COMMIT}"));
        let ended = ending(scene.start("autonomous").await).await;
        assert!(
            matches!(
                ended,
                Ending::Paused {
                    pause: Pause::Steering { .. }
                }
            ),
            "{ended:?}"
        );
        assert_contains!(scene.model.last_message(), place, "Bring it back");
        assert_eq!(scene.model.requests().len(), 3);
    }
    let scene = Scene::new([
        bash("echo fixed > app; git stash -q"),
        say("Fixed."),
        bash("git stash pop -q"),
    ])
    .await;
    scene.shell(&format!("echo broken > app; {COMMIT}"));
    assert_eq!(
        scene.changed_paths(&scene.finish("autonomous").await).await,
        ["app"]
    );
}

#[tokio::test]
async fn the_virtual_shell_damages_no_bytes_and_misses_no_match() {
    let search =
        paddock_tests::model::call("search_files", serde_json::json!({ "pattern": "needle" }));
    let scene = Scene::new([bash("sed -i s/old/new/ legacy"), search]).await;
    scene.use_virtual_shell();
    scene.put("legacy", b"old \xc7\xd1\xb1\xdb\n");
    scene.put("log", "a line of the log\n".repeat(1_000_000) + "needle\n");
    let run = scene.finish("autonomous").await;
    assert!(
        std::fs::read(scene.copy(&run).join("legacy"))
            .unwrap()
            .ends_with(b" \xc7\xd1\xb1\xdb\n")
    );
    assert_contains!(scene.model.results()[1], "log");
}
