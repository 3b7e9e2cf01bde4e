//! The agent works on a copy, and the user's folder changes only by Apply.

use paddock_core::Code;
use paddock_engine::{
    runs::NewRun,
    workspace::{Obstacle, Reviewed},
};
use paddock_tests::{
    assert_contains,
    model::{bash, say, write},
    scene::{Scene, done},
};

#[tokio::test]
async fn apply_delivers_every_kind_of_change_and_keeps_modes() {
    let script = "echo new > edit.txt; rm -r gone; mkdir -p a/b; \
                  printf 'x\\0y' > a/b/blob; chmod +x run.sh; \
                  ln -s ../edit.txt a/link; touch same.txt";
    let scene = Scene::new([bash(script)]).await;
    scene.shell(
        "echo old > edit.txt; chmod 600 edit.txt; mkdir gone; touch gone/file run.sh same.txt",
    );
    let run = scene.finish("autonomous").await;
    assert_eq!(
        scene.changed_paths(&run).await,
        ["a/b/blob", "a/link", "edit.txt", "gone/file", "run.sh"]
    );
    assert_eq!(
        scene.engine.workspaces.review(&run).await.unwrap().files[4].cautions,
        ["It becomes executable."]
    );

    assert_eq!(scene.apply(&run).await.skipped, []);
    assert_eq!(
        scene.shell("ls; cat a/link; stat -c %a edit.txt run.sh"),
        "a\nedit.txt\nrun.sh\nsame.txt\nnew\n600\n755"
    );
    assert_eq!(scene.file("a/b/blob").unwrap(), "x\0y");
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn a_file_that_the_user_changed_meanwhile_is_never_overwritten() {
    let scene = Scene::new([bash(
        "for f in edited deleted created fine; do echo agent > $f; done; rm removed",
    )])
    .await;
    scene.shell("for f in edited deleted removed fine; do echo base > $f; done");
    let run = scene.finish("autonomous").await;
    let reviewed = scene.reviewed(&run).await;
    scene.shell("for f in edited created removed; do echo user > $f; done; rm deleted");

    let outcome = scene.engine.workspaces.apply(&run, reviewed).await.unwrap();
    assert_eq!(outcome.applied, ["fine"]);
    assert_eq!(
        outcome
            .skipped
            .iter()
            .filter(|skipped| skipped.reason.starts_with("conflict"))
            .count(),
        4
    );
    assert_eq!(
        scene.shell("grep . *"),
        "created:user\nedited:user\nfine:agent\nremoved:user"
    );
}

#[tokio::test]
async fn only_the_version_that_was_reviewed_is_applied() {
    let scene = Scene::new([
        write("a.txt", "reviewed"),
        say("done"),
        write("a.txt", "swapped"),
    ])
    .await;
    let run = scene.finish("balanced").await;
    let mut reviewed = scene.reviewed(&run).await;
    scene.follow_up(&run, "Again").await;
    reviewed.push(Reviewed {
        hunks: None,
        path: "../beside".into(),
        digest: "deleted".into(),
    });

    assert_eq!(
        scene
            .engine
            .workspaces
            .apply(&run, reviewed)
            .await
            .unwrap()
            .applied,
        [""; 0]
    );
    assert_eq!(scene.file("a.txt"), None);
}

#[tokio::test]
async fn a_follow_up_after_apply_does_not_conflict_with_itself() {
    let scene = Scene::new([
        write("a.txt", "one\n"),
        say("done"),
        write("a.txt", "two\n"),
    ])
    .await;
    let run = scene.finish("balanced").await;
    scene.apply(&run).await;
    scene.follow_up(&run, "Again").await;

    assert_eq!(scene.diff(&run, "a.txt").await, "@@ -1 +1 @@\n-one\n+two\n");
    assert_eq!(scene.apply(&run).await.applied, ["a.txt"]);
    assert_eq!(scene.file("a.txt").unwrap(), "two\n");
}

#[tokio::test]
async fn discard_waits_for_the_run_and_a_follow_up_starts_afresh() {
    let scene = Scene::new([write("a.txt", "x"), say("done"), bash("ls")]).await;
    let invocation = scene.start("strict").await;
    scene.question().await;
    assert_eq!(
        scene
            .engine
            .workspaces
            .discard(&invocation.run)
            .await
            .unwrap_err()
            .code,
        Code::Busy
    );
    scene.approve().await;
    let run = done(invocation).await;
    scene.engine.workspaces.discard(&run).await.unwrap();
    assert!(!scene.copy(&run).exists());

    let invocation = scene
        .engine
        .runs
        .send_message(&run, "Look")
        .await
        .unwrap()
        .unwrap();
    scene.approve().await;
    done(invocation).await;
    assert_eq!(scene.model.results()[1], "[exit 0]");
    assert_contains!(scene.model.last_request(), "discarded the working copy");
}

#[tokio::test]
async fn planted_git_hooks_filters_and_repositories_neither_run_nor_arrive() {
    let scene = Scene::new([]).await;
    let witness = scene.root.path().join("ran");
    let payload = format!("touch {}", witness.display());
    scene.model.then([bash(&format!(
        "mkdir -p .git/hooks; \
             for hook in pre-commit post-index-change; do \
               echo '{payload}' > .git/hooks/$hook; \
             done; chmod +x .git/hooks/*
         git config filter.x.clean '{payload}'; \
             git config core.fsmonitor '{payload}'; echo '* filter=x' > .gitattributes
         git init -q nested; echo code > nested/file; \
             mkdir -p other/.GIT/hooks; echo x > other/.GIT/hooks/pre-commit
         echo 'gitdir: ../elsewhere' > other/.git; ln -s .git/hooks shortcut"
    ))]);
    scene.shell("git init -q; echo a > a.txt; git add -A; git commit -qm start");
    let fingerprint = || {
        scene.shell(
            "find . -ipath '*/.git/*' -type f -exec sha256sum {} + | sort; find . -iname .git",
        )
    };
    let before = fingerprint();
    let run = scene.finish("autonomous").await;
    let outcome = scene.apply(&run).await;

    assert_eq!(outcome.applied, [".gitattributes", "nested/file"]);
    assert_eq!(outcome.skipped[0].path, "shortcut");
    assert_eq!(fingerprint(), before);
    scene.shell("git add -A; git commit -qm next");
    assert!(!witness.exists());
}

#[tokio::test]
async fn outward_links_special_files_and_forbidden_files_are_held_back() {
    let script = "ln -s /etc/passwd absolute; ln -s ../x climbing; ln -s . here; \
                  ln -s here/.. sly; mkfifo pipe; echo x > .env; ln -s away/x via";
    let scene = Scene::new([bash(script)]).await;
    scene.put(".env", "SECRET=1");
    scene.shell("ln -s /tmp away");
    let run = scene.finish("autonomous").await;
    let review = scene.engine.workspaces.review(&run).await.unwrap();

    let held = review
        .files
        .iter()
        .filter(|file| matches!(file.obstacle, Some(Obstacle::Held { .. })));
    assert_eq!(
        held.map(|file| file.path.as_str()).collect::<Vec<_>>(),
        [".env", "absolute", "climbing", "pipe", "sly", "via"]
    );
    assert_eq!(scene.apply(&run).await.applied, ["here"]);
    assert_eq!(scene.file(".env").unwrap(), "SECRET=1");
}

#[tokio::test]
async fn nothing_is_written_through_a_link_in_the_users_folder() {
    let scene = Scene::new([bash("rm docs; mkdir docs; echo x > docs/planted")]).await;
    scene.shell("mkdir ../outside; ln -s ../outside docs");
    let run = scene.finish("autonomous").await;
    let only_the_file = scene
        .reviewed(&run)
        .await
        .into_iter()
        .filter(|file| file.path == "docs/planted")
        .collect();

    assert_eq!(
        scene
            .engine
            .workspaces
            .apply(&run, only_the_file)
            .await
            .unwrap()
            .applied,
        [""; 0]
    );
    assert_eq!(scene.shell("ls ../outside"), "");
}

#[tokio::test]
async fn ignored_and_secret_files_stay_out_and_history_comes_without_its_config() {
    let look = "ls -A . build; git log --format=%s; git status --short; \
                git remote; echo '*' > .gitignore; touch new.py new.log";
    let scene = Scene::new([bash(look)]).await;
    scene.shell(
        "git init -q; printf 'build/\\n*.log\\n' > .gitignore; \
             mkdir build; touch build/kept build/junk old.log .env.example
         git add -A; git add -f build/kept; git commit -qm start; echo SECRET=1 > .env; \
             git remote add origin https://token@example.invalid/x",
    );
    let run = scene.finish("autonomous").await;

    assert_eq!(
        scene.model.results()[0],
        ".:\n.env.example\n.git\n.gitignore\nbuild\n\nbuild:\nkept\nstart\n[exit 0]\n\
         [Ignored, and so not delivered unless the user asks for it: \"new.log\".]"
    );
    assert_contains!(
        scene.model.last_request()["messages"][0]["content"]
            .as_str()
            .unwrap(),
        r#"".env", "build/junk", "old.log""#
    );
    assert_eq!(scene.changed_paths(&run).await, [".gitignore", "new.py"]);
    assert_eq!(
        scene.engine.workspaces.review(&run).await.unwrap().ignored,
        ["new.log"]
    );
}

#[tokio::test]
async fn a_tracked_secret_keeps_the_history_out() {
    let scene = Scene::new([bash(
        "git log -p --all | grep -c SECRET; git status --short; git ls-files",
    )])
    .await;
    scene.shell(
        "git init -q; echo SECRET=1 > .env; echo a > a.txt; git add -A; git commit -qm start",
    );
    let run = scene.finish("autonomous").await;

    assert_eq!(scene.model.results(), ["0\na.txt\n[exit 0]"]);
    assert_eq!(scene.changed_paths(&run).await, [""; 0]);
}

#[tokio::test]
async fn paddocks_own_data_is_neither_copied_nor_written_to() {
    let scene = Scene::new([bash("ls; mkdir '내 home'; echo x > '내 home/config.toml'")]).await;
    let around = NewRun {
        workspace: scene.root.path().display().to_string(),
        ..scene.new_run("autonomous")
    };
    let run = done(scene.engine.runs.start(around).await.unwrap()).await;

    assert_eq!(scene.model.results(), ["내 project\n[exit 0]"]);
    assert_contains!(
        scene.apply(&run).await.skipped[0].reason,
        "Paddock's own data"
    );
}

#[tokio::test]
async fn ignored_files_can_be_brought_into_the_review_and_lost_work_is_pointed_out() {
    let scene = Scene::new([bash(
        "git checkout edited; rm draft clean; \
         mkdir -p dist/node_modules; touch dist/node_modules/x app.log",
    )])
    .await;
    scene.shell(
        "git init -q; printf 'dist\\n*.log' > .gitignore; echo 1 > edited; \
         echo 0 > clean; git add -A; git commit -qm start; echo 2 | tee edited draft",
    );
    let run = scene.finish("autonomous").await;
    let review = scene.engine.workspaces.review(&run).await.unwrap();
    let cautions: Vec<_> = review
        .files
        .iter()
        .map(|file| {
            (
                file.path.as_str(),
                file.cautions.concat().contains("not committed"),
            )
        })
        .collect();
    assert_eq!(
        (cautions, review.ignored),
        (
            vec![("clean", false), ("draft", true), ("edited", true)],
            vec!["app.log".into(), "dist/".into()]
        )
    );

    scene
        .engine
        .workspaces
        .include_ignored(&run, vec!["dist/".into()])
        .await
        .unwrap();
    assert_eq!(
        scene.apply(&run).await.applied,
        ["clean", "dist/node_modules/x"]
    );
    assert_eq!(scene.file("app.log"), None);
}
