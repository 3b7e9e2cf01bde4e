//! Checkpoints, merging, and taking things back.

use paddock_engine::views::Step;
use paddock_tests::{
    assert_contains,
    model::{bash, read, say, write},
    scene::Scene,
};

const LINES: &str = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";

async fn changing_steps(scene: &Scene, run: &str) -> Vec<Step> {
    scene
        .engine
        .views
        .run_view(run, 0)
        .await
        .unwrap()
        .steps
        .into_iter()
        .filter(|step| step.checkpoint.is_some())
        .collect()
}

fn id(step: &Step) -> String {
    step.checkpoint.clone().unwrap().id
}

#[tokio::test]
async fn every_step_that_changes_files_has_its_own_diff_and_can_be_rewound() {
    let second =
        "echo b > a; rm old; mkdir old; touch old/inside; mkdir node_modules; touch node_modules/x";
    let scene = Scene::new([
        write("a", "a\n"),
        bash("ls"),
        bash(second),
        read("a"),
        bash("echo c > a"),
    ])
    .await;
    scene.put("old", "kept\n");
    let run = scene.finish("autonomous").await;
    let steps = changing_steps(&scene, &run).await;
    assert_eq!(
        steps
            .iter()
            .map(|step| step.subject.as_str())
            .collect::<Vec<_>>(),
        ["a", second, "echo c > a"]
    );
    let files = scene
        .engine
        .workspaces
        .checkpoint_diff(&run, id(&steps[1]))
        .await
        .unwrap();
    assert_eq!(
        files
            .iter()
            .map(|file| file.path.as_str())
            .collect::<Vec<_>>(),
        ["a", "old", "old/inside"]
    );
    assert_eq!(files[0].diff.text, "@@ -1 +1 @@\n-a\n+b\n");

    scene
        .engine
        .workspaces
        .rewind(&run, id(&steps[1]))
        .await
        .unwrap();
    assert_eq!(
        [
            scene.copied_file(&run, "a").unwrap(),
            scene.copied_file(&run, "old").unwrap()
        ],
        ["a\n", "kept\n"]
    );
    let rewind = changing_steps(&scene, &run).await.pop().unwrap();
    scene
        .engine
        .workspaces
        .rewind(&run, id(&rewind))
        .await
        .unwrap();

    scene
        .model
        .then([bash("cat a; echo writable > old/inside")]);
    scene.follow_up(&run, "Go on").await;
    assert_contains!(scene.model.last_request(), "rewound the workspace");
    assert_eq!(scene.model.results()[5], "c\n[exit 0]");
}

#[tokio::test]
async fn apply_merges_with_the_users_edit_and_undo_keeps_it() {
    let scene = Scene::new([bash(
        "sed -i s/1/agent/ a; rm gone; mkdir new; touch new/file",
    )])
    .await;
    scene.put("a", LINES);
    scene.shell("echo back again > gone; chmod 600 gone");
    let run = scene.finish("autonomous").await;
    scene.shell("sed -i s/9/before/ a");
    assert_contains!(
        scene.engine.workspaces.review(&run).await.unwrap().files[0].cautions[0],
        "merged"
    );

    assert_eq!(scene.apply(&run).await.skipped, []);
    assert_eq!(
        scene.shell("paste -s a; ls"),
        "agent\t2\t3\t4\t5\t6\t7\t8\tbefore\na\nnew"
    );
    scene.shell("sed -i s/5/after/ a");
    scene.cli(&["undo", &run]).await.expect(0);
    assert_eq!(
        scene.shell("paste -s a; ls; cat gone; stat -c %a gone"),
        "1\t2\t3\t4\tafter\t6\t7\t8\tbefore\na\ngone\nback again\n600"
    );
    assert_eq!(scene.changed_paths(&run).await, ["a", "gone", "new/file"]);
    assert_contains!(scene.cli(&["undo", &run]).await.expect(2).err, "no Apply");
}

#[tokio::test]
async fn undo_never_overwrites_what_the_user_wrote_on_the_same_line() {
    let scene = Scene::new([write("a", "agent\n")]).await;
    scene.put("a", "base\n");
    let run = scene.finish("balanced").await;
    scene.apply(&run).await;
    scene.put("a", "user\n");

    assert_contains!(
        scene
            .engine
            .workspaces
            .undo_apply(&run)
            .await
            .unwrap()
            .skipped[0]
            .reason,
        "conflict"
    );
    assert_eq!(scene.file("a").unwrap(), "user\n");
    scene.put("a", "agent\n");
    assert_eq!(
        scene
            .engine
            .workspaces
            .undo_apply(&run)
            .await
            .unwrap()
            .applied,
        ["a"]
    );
    assert_eq!(scene.file("a").unwrap(), "base\n");
}

#[tokio::test]
async fn a_rewind_that_collides_with_the_users_edit_keeps_their_version() {
    let scene = Scene::new([write("a", "agent\n")]).await;
    scene.put("a", "base\n");
    let run = scene.finish("balanced").await;
    scene.apply(&run).await;
    scene.put("a", "user\n");
    scene.follow_up(&run, "Look").await;
    scene
        .engine
        .workspaces
        .rewind(&run, id(&changing_steps(&scene, &run).await[0]))
        .await
        .unwrap();

    assert_eq!(
        (
            scene.copied_file(&run, "a").unwrap(),
            scene.changed_paths(&run).await
        ),
        ("user\n".into(), vec![])
    );
}

#[tokio::test]
async fn an_apply_that_is_killed_half_way_can_be_undone_or_finished() {
    let scene = Scene::new([bash("for f in *; do echo new > $f; done")]).await;
    scene.shell("for n in $(seq 1000 1599); do echo old > $n; done");
    let run = scene.finish("autonomous").await;
    let contents = || scene.shell("cat [0-9]* | sort -u | paste -s");
    let crash = async || loop {
        let mut apply = scene
            .command(&["apply", &run])
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        let started = std::time::Instant::now();
        while scene.file("1000").unwrap() != "new\n" {
            assert!(started.elapsed() < paddock_tests::PATIENCE);
        }
        apply.kill().await.unwrap();
        if contents() == "new\told" {
            break;
        }
        // The kill came too late.
        scene.cli(&["undo", &run]).await.expect(0);
    };

    crash().await;
    scene.cli(&["undo", &run]).await.expect(0);
    assert_eq!(contents(), "old");
    crash().await;
    scene.cli(&["apply", &run]).await.expect(0);
    assert_eq!(
        (contents(), scene.shell("ls -A | wc -l")),
        ("new".into(), "600".into())
    );
    assert_eq!(
        (
            scene
                .engine
                .workspaces
                .undo_apply(&run)
                .await
                .unwrap()
                .applied
                .len(),
            contents()
        ),
        (600, "old".into())
    );
}

#[tokio::test]
async fn a_follow_up_sees_the_users_later_edits_and_a_rewind_keeps_them() {
    let scene = Scene::new([
        bash("sed -i s/1/agent/ a"),
        say("done"),
        bash("paste -s a; ls -A"),
    ])
    .await;
    scene.put("a", LINES);
    scene.put("removed", "");
    let run = scene.finish("autonomous").await;
    scene.shell("sed -i s/9/user/ a; rm removed; touch added .env");
    scene.follow_up(&run, "Look again").await;

    assert_eq!(
        scene.model.results()[1],
        "agent\t2\t3\t4\t5\t6\t7\t8\tuser\na\nadded\n[exit 0]"
    );
    assert_contains!(
        scene.model.last_request(),
        "The user has changed these files"
    );
    assert_eq!(
        scene.engine.log.run(&run).await.unwrap().changes,
        paddock_core::event::ChangeCount {
            files: 1,
            added: 1,
            removed: 1
        }
    );
    scene
        .engine
        .workspaces
        .rewind(&run, id(&changing_steps(&scene, &run).await[0]))
        .await
        .unwrap();
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn a_linked_worktree_gets_a_repository_of_its_own_and_a_subfolder_none_of_the_rest() {
    let look = "git log --format=%s; git status --short; git ls-files";
    let scene = Scene::new([bash(look), say("done"), bash(look)]).await;
    scene.shell(
        "git init -q; mkdir sub; touch top sub/inner; git add -A; \
         git commit -qm first; git worktree add -q ../linked",
    );
    for (folder, seen) in [
        ("linked", "first\nsub/inner\ntop\n[exit 0]"),
        ("내 project/sub", "Start of the task\ninner\n[exit 0]"),
    ] {
        let new = paddock_engine::runs::NewRun {
            workspace: scene.root.path().join(folder).display().to_string(),
            ..scene.new_run("autonomous")
        };
        paddock_tests::scene::done(scene.engine.runs.start(new).await.unwrap()).await;
        assert_eq!(scene.model.results(), [seen]);
    }
}
