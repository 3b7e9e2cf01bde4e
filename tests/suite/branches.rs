//! A run's work as a branch, checked with real git.

use paddock_core::Timestamp;
use paddock_engine::workspace::Reviewed;
use paddock_tests::{
    assert_contains,
    model::{bash, say},
    scene::Scene,
};

/// With work that is unstaged, staged and untracked, and hooks that must not run.
pub const REPOSITORY: &str = r#"git init -q -b main
git config user.name 'Ada L'; git config user.email ada@paddock.invalid
seq 30 > numbers; echo old > gone; echo one > staged; printf '#!/bin/sh\n' > tool
git add -A; git commit -qm start
for hook in pre-commit post-commit reference-transaction; do
  printf '#!/bin/sh\ntouch ../hook-ran\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
done
sed -i 's/^1$/mine/' numbers; echo two > staged; git add staged; echo draft > untracked"#;

const STATE: &str = "git --no-optional-locks status --porcelain; git rev-parse HEAD; \
                     cat .git/HEAD; sha256sum .git/index *";
const NO_HOOKS: &str = "git -c core.hooksPath=/dev/null";

async fn finished(commands: &[&str]) -> (Scene, String) {
    let scene = Scene::new(commands.iter().map(|command| bash(command))).await;
    scene.model.then([say("I renamed thirty.")]);
    scene.shell(REPOSITORY);
    let run = scene.finish("autonomous").await;
    (scene, run)
}

async fn refusal(scene: &Scene, run: &str, arguments: &[&str]) -> String {
    let before = scene.shell("git for-each-ref");
    let output = scene.cli(&[&["apply", run], arguments].concat()).await;
    assert_ne!(output.status, 0, "{}", output.err);
    assert_eq!(scene.shell("git for-each-ref"), before);
    output.err
}

#[tokio::test]
async fn it_holds_the_agents_work_alone_and_the_users_state_stays() {
    let work = "sed -i s/^30$/thirty/ numbers; rm gone; chmod +x tool; \
                mkdir -p '폴더'; echo new > '폴더/a b'; ln -s numbers link";
    let (scene, run) = finished(&[work]).await;
    let before = scene.shell(STATE);
    let made = scene
        .cli(&["apply", "last", "--branch", "fix/thirty"])
        .await
        .expect(0);
    assert_contains!(made.err, "git push -u origin fix/thirty");
    assert_contains!(made.out, "Do the task", "I renamed thirty.");

    assert_eq!(scene.shell(STATE), before);
    assert!(!scene.root.path().join("hook-ran").exists());
    assert_eq!(
        scene.shell(
            "git log --format='%an <%ae> %cn|%s|%b' main..fix/thirty; \
             git fsck --strict --no-dangling 2>&1"
        ),
        "Ada L <ada@paddock.invalid> Ada L|Do the task|I renamed thirty."
    );
    assert_eq!(
        scene.shell("git -c core.quotePath=false diff --raw main fix/thirty | cut -d' ' -f2,5-"),
        "000000 D\tgone\n120000 A\tlink\n100644 M\tnumbers\n\
         100755 M\ttool\n100644 A\t폴더/a b"
    );
    assert_eq!(
        scene.shell("git show fix/thirty:numbers | sed -n '1p;$p'"),
        "1\nthirty"
    );
    let summary = scene.engine.log.run(&run).await.unwrap();
    assert_eq!(
        (summary.branch.as_deref(), summary.changes.files),
        (Some("fix/thirty"), 0)
    );
    assert!(
        scene
            .engine
            .workspaces
            .review(&run)
            .await
            .unwrap()
            .files
            .iter()
            .all(|file| file.on_branch)
    );

    // Without the branch, the copy is all that there is of the work.
    scene.shell(&format!("{NO_HOOKS} branch -qD fix/thirty"));
    let in_a_year = Timestamp::now().after(std::time::Duration::from_secs(365 * 86_400));
    scene.engine.history.tidy(in_a_year).await.unwrap();
    scene
        .cli(&["apply", &run, "--branch", "fix/thirty"])
        .await
        .expect(0);
}

#[tokio::test]
async fn a_later_round_adds_to_the_runs_own_branch_and_keeps_the_users_commits() {
    let (scene, run) = finished(&["sed -i s/^30$/thirty/ numbers; echo x > extra"]).await;
    scene
        .cli(&["apply", &run, "--branch", "fix"])
        .await
        .expect(0);
    assert_contains!(
        refusal(&scene, &run, &["--branch", "fix"]).await,
        "no change"
    );
    scene.shell(&format!(
        "{NO_HOOKS} worktree add -q ../other fix; cd ../other
        sed -i s/^15$/fifteen/ numbers; {NO_HOOKS} commit -qam 'by hand'"
    ));
    scene
        .model
        .then([bash("sed -i s/thirty/THIRTY/ numbers; rm extra")]);
    scene.follow_up(&run, "Shout it").await;
    assert_contains!(
        refusal(&scene, &run, &["--branch", "fix"]).await,
        "is checked out"
    );

    scene.shell("git worktree remove ../other");
    scene
        .cli(&["apply", &run, "--branch", "fix", "--message", "- louder"])
        .await
        .expect(0);
    assert_eq!(
        scene.shell("git log --format=%s fix"),
        "- louder\nby hand\nDo the task\nstart"
    );
    assert_eq!(
        scene.shell("git diff main fix | grep '^+'"),
        "+++ b/numbers\n+fifteen\n+THIRTY"
    );

    scene.shell(&format!("{NO_HOOKS} branch -f fix main"));
    scene.model.then([bash("touch more")]);
    scene.follow_up(&run, "More").await;
    assert_contains!(
        refusal(&scene, &run, &["--branch", "fix"]).await,
        "has been rewritten"
    );
}

#[tokio::test]
async fn chosen_hunks_go_on_it_with_what_was_applied_and_each_run_gets_its_own() {
    let (scene, run) =
        finished(&["sed -i 's/^10$/ten/; s/^30$/thirty/' numbers; echo x > new"]).await;
    scene.cli(&["apply", &run, "new"]).await.expect(0);
    let file = Reviewed {
        hunks: Some(vec![1]),
        ..scene.reviewed(&run).await.remove(0)
    };
    let outlook = scene.engine.runs.branch_outlook(&run).await.unwrap();
    assert_eq!(outlook.name, "paddock/do-the-task");
    scene
        .engine
        .runs
        .create_branch(&run, vec![file], &outlook.name, None)
        .await
        .unwrap();
    assert_eq!(
        scene.shell("git diff main paddock/do-the-task | grep '^+[a-z]'"),
        "+x\n+thirty"
    );

    scene.model.then([bash("sed -i s/^20$/twenty/ numbers")]);
    let other = scene.finish("autonomous").await;
    let overlaps = scene.engine.workspaces.overlaps(&other).await.unwrap();
    assert_eq!(
        (&overlaps[0].run, &overlaps[0].paths[..]),
        (&run, &["numbers".to_owned()][..])
    );
    let name = scene.engine.runs.branch_outlook(&other).await.unwrap().name;
    scene
        .cli(&["apply", &other[..6], "--branch", &name])
        .await
        .expect(0);
    assert_eq!(
        scene.shell(&format!("git diff main {name} | grep '^+[a-z]'")),
        "+twenty"
    );
    assert_eq!(scene.engine.workspaces.overlaps(&run).await.unwrap(), []);
}

#[tokio::test]
async fn each_refusal_names_its_cause() {
    let (scene, run) =
        finished(&["sed -i s/mine/ours/ numbers; echo more >> untracked; touch new"]).await;
    scene.shell(&format!(
        "{NO_HOOKS} branch taken; {NO_HOOKS} pack-refs --all"
    ));
    for (arguments, cause) in [
        (["new", "--branch", "taken"], "is not this run's"),
        (["new", "--branch", "main"], "is not this run's"),
        (
            ["new", "--branch", "taken/below"],
            "beside the branch taken",
        ),
        (["new", "--branch", "two words"], "as the name of a branch"),
        (["new", "--branch", "../up"], "as the name of a branch"),
        (["numbers", "--branch", "b"], "overlaps yours"),
        (["untracked", "--branch", "b"], "you have not committed"),
    ] {
        assert_contains!(refusal(&scene, &run, &arguments).await, cause);
    }
    scene.shell("git config --remove-section user");
    assert_contains!(
        refusal(&scene, &run, &["new", "--branch", "b"]).await,
        "user.name"
    );
    scene.shell("mv .git ../git");
    let outlook = scene.engine.runs.branch_outlook(&run).await.unwrap();
    assert_contains!(outlook.refusal.unwrap(), "no git repository");
}

#[tokio::test]
async fn files_are_stored_as_git_commit_stores_them() {
    let work = r"printf 'c\r\n' >> dos.txt; printf 'a\r\n' | tee new.txt raw.bin kept.bat
        printf 'a\r\n' > late.cfg; echo '*.cfg text' >> .gitattributes
        printf '$Id: old $\n' > stamped.c; \
        printf 'h\0i\0\n\0' > wide.u16; printf 'b\r\n' >> legacy; chmod +x dos.txt";
    let start = r#"git init -q -b main
        git config user.name A; git config user.email a@paddock.invalid
        printf 'a\r\n' > legacy; git add -A; git commit -qm legacy
        printf '%s\n' '*.txt text eol=crlf' '*.bin binary' '*.bat -text' '*.c ident' \
          '*.u16 working-tree-encoding=UTF-16LE' > .gitattributes
        printf 'a\r\nb\r\n' > dos.txt; git add -A 2>/dev/null; git commit -qm start"#;
    for settings in [
        "core.autocrlf false",
        "core.autocrlf true",
        "core.fileMode false",
    ] {
        let scene = Scene::new([bash(work)]).await;
        scene.shell(&format!("{start}; git config {settings}"));
        let run = scene.finish("autonomous").await;
        scene
            .cli(&["apply", &run, "--branch", "ours"])
            .await
            .expect(0);
        scene.cli(&["apply", &run]).await.expect(0);
        scene.shell("git add -A 2>/dev/null; git commit -qm theirs");
        assert_eq!(scene.shell("git diff --raw main ours"), "", "{settings}");
    }
}

#[tokio::test]
async fn a_filter_and_a_submodule_are_refused_and_no_program_runs() {
    let scene = Scene::new([bash("echo x | tee big.psd module/file plain")]).await;
    scene.shell(&format!(
        "{REPOSITORY}
        git init -q module; git -C module commit -qm inner --allow-empty
        echo '*.psd filter=lfs' > .gitattributes; git add module .gitattributes 2>/dev/null
        {NO_HOOKS} commit -qm more; git config filter.lfs.clean 'touch ../hook-ran; cat'"
    ));
    let run = scene.finish("autonomous").await;
    assert_contains!(
        refusal(&scene, &run, &["big.psd", "--branch", "b"]).await,
        "filter \"lfs\""
    );
    assert_contains!(
        refusal(&scene, &run, &["module", "--branch", "b"]).await,
        "submodule module"
    );
    scene
        .cli(&["apply", &run, "plain", "--branch", "b"])
        .await
        .expect(0);
    assert_eq!(scene.shell("git diff --name-only main b"), "plain");
    assert!(!scene.root.path().join("hook-ran").exists());
}

#[tokio::test]
async fn a_subfolder_and_a_repository_with_no_commit_get_one_too() {
    let scene = Scene::in_virtual_shell([bash("echo x > new")]).await;
    scene
        .shell("git init -q; mkdir app; git config user.name A; git config user.email a@a.invalid");
    let run = scene
        .cli(&["run", "--json", "--workspace", "app", "task"])
        .await
        .expect(0)
        .run();
    scene
        .cli(&["apply", &run, "--branch", "first"])
        .await
        .expect(0);
    assert_eq!(
        scene.shell("git ls-tree -r --name-only first; ls app"),
        "app/new"
    );
}
