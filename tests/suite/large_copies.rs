//! What makes a large copy cheap may hide no change, and share no writable file.

use paddock_engine::runs::NewRun;
use paddock_sandbox::copy::{Checkpoints, WorkingCopy};
use paddock_tests::{
    model::bash,
    pair::{ANY_FILE, COMMIT, Pair, forbids, heir_of, let_the_clock_tick, listing},
    scene::{Scene, done},
    shell,
};
use serde_json::json;
use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};

const MANY: &str =
    "mkdir -p src build; echo build >.gitignore; for n in $(seq 2000); do echo $n >src/$n; done";
const THROUGH_A_MAP: &str = "import mmap; file = open('src/1', 'r+b'); \
     mapped = mmap.mmap(file.fileno(), 0); mapped[:1] = b'x'";

fn watched() -> (Pair, Checkpoints) {
    let pair = Pair::new(MANY);
    let mut checkpoints = pair.copy.checkpoints().unwrap().watching_from(0);
    checkpoints.take("first").unwrap();
    (pair, checkpoints)
}

fn step(pair: &Pair, checkpoints: &mut Checkpoints, script: &str) -> Vec<String> {
    shell(&pair.copy.files(), script);
    checkpoints
        .take(script)
        .unwrap()
        .files
        .into_iter()
        .map(|file| file.path)
        .collect()
}

fn bytes_in(folder: &Path) -> u64 {
    shell(folder, "du -sb . | cut -f1").parse().unwrap()
}

#[test]
fn the_watcher_finds_each_kind_of_change_at_its_step() {
    let (pair, mut checkpoints) = watched();
    let mapped = format!("python3 -c \"{THROUGH_A_MAP}\"");
    for (script, changed) in [
        ("echo 9 >src/2; touch -d 2001-01-01 src/2", &["src/2"][..]),
        (&mapped, &["src/1"]),
        ("touch src/3; cat src/* >/dev/null", &[]),
        (
            "chmod +x src/3; mv src/4 four; ln -s four link",
            &["four", "link", "src/3", "src/4"],
        ),
        ("mkdir -p new/deep; echo a >new/deep/a", &["new/deep/a"]),
        ("mv new newer", &["new/deep/a", "newer/deep/a"]),
        ("echo b >newer/deep/a", &["newer/deep/a"]),
        ("mkdir own; echo '*' >own/.gitignore; touch own/a", &[]),
        ("rm own/.gitignore", &["own/a"]),
        // More events than the kernel's queue holds come first.
        (
            "python3 -c \"import os\n\
          for n in range(int(open('/proc/sys/fs/inotify/max_queued_events').read()) + 9): \
          os.utime(f'src/{10 + n % 2}')\"; echo late >src/5",
            &["src/5"],
        ),
    ] {
        assert_eq!(step(&pair, &mut checkpoints, script), changed, "{script}");
    }
}

#[test]
fn what_the_watcher_cannot_hear_is_in_the_review_and_the_last_checkpoint() {
    let (pair, mut checkpoints) = watched();
    step(
        &pair,
        &mut checkpoints,
        "mkdir -p build; ln src/2 build/other-name",
    );
    let mut mapper = Command::new("python3")
        .args(["-uc", &format!("{THROUGH_A_MAP}; print(); input()")])
        .current_dir(pair.copy.files())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(mapper.stdout.take().unwrap())
        .read_line(&mut String::new())
        .unwrap();
    let mut recorded = step(&pair, &mut checkpoints, "echo hidden >>build/other-name");
    assert_eq!(pair.changed(), ["src/1", "src/2"]);
    recorded.extend(
        checkpoints
            .take_late("last")
            .unwrap()
            .files
            .into_iter()
            .map(|file| file.path),
    );
    assert_eq!(recorded, ["src/1", "src/2"]);
    mapper.kill().and_then(|()| mapper.wait()).unwrap();
}

#[test]
fn small_changes_to_a_packed_file_store_little_and_rewind() {
    let pair = Pair::new("head -c 4000000 /dev/urandom >large");
    let before = bytes_in(&pair.copy.store);
    let steps = Vec::from_iter(
        (1..=10).map(|n| format!("echo {n} | dd of=large bs=300k seek={n} conv=notrunc")),
    );
    for script in &steps {
        pair.agent(script);
    }
    assert!(bytes_in(&pair.copy.store) < before + 500_000);
    pair.copy
        .checkpoints()
        .unwrap()
        .rewind(&steps.into_iter().collect(), "rewind")
        .unwrap();
    assert_eq!(pair.changed(), [""; 0]);
}

#[test]
fn a_hollow_copy_comes_back_as_it_was_after_its_relative_has_gone() {
    let first = Pair::new(&format!(
        "head -c 3000000 /dev/urandom >large; echo a >a; chmod 750 a; {COMMIT}"
    ));
    let second = WorkingCopy {
        store: first.root.path().join("second"),
        relatives: vec![first.copy.store.clone()],
        ..first.copy.clone()
    };
    second
        .create(&forbids, &Default::default(), &|_| {})
        .unwrap();
    let before = listing(&second);
    first.copy.hollow_out(ANY_FILE).unwrap();
    second.hollow_out(ANY_FILE).unwrap();
    // The user's file and its object, and the two of them once more.
    assert!(bytes_in(first.root.path()) < 12_500_000);
    assert_eq!(second.review(&forbids).unwrap().files, []);

    first.agent(
        "echo overwritten >large; chmod -R u+w .git; \
         find .git/objects -type f -exec truncate -s 0 {} +",
    );
    first.copy.discard().unwrap();
    let stopped = tokio_util::sync::CancellationToken::new();
    stopped.cancel();
    assert!(second.fill(&stopped, &|_| {}).is_err() && second.has_absent_files());
    second.fill(&Default::default(), &|_| {}).unwrap();
    assert_eq!(listing(&second), before);
}

#[test]
fn a_large_file_with_small_changes_rests_in_its_checkpoints_and_is_delivered_from_there() {
    let pair = Pair::new("head -c 4000000 /dev/urandom >large");
    pair.agent("echo change | dd of=large bs=300k seek=2 conv=notrunc; chmod +x large");
    let (before, review) = (listing(&pair.copy), pair.review());
    let sum = shell(&pair.copy.files(), "md5sum large");
    pair.copy.hollow_out(ANY_FILE).unwrap();
    assert!(bytes_in(&pair.copy.store) < 4_200_000);
    assert_eq!(pair.review(), review);
    assert_eq!(pair.apply().applied, ["large"]);
    assert_eq!(pair.user("md5sum large"), sum);
    pair.undo();
    assert_eq!(pair.changed(), ["large"]);
    pair.fill();
    assert_eq!(listing(&pair.copy), before);
}

/// Each of `folders` has a file, and a folder with another.
fn donor_with(folders: &str) -> Pair {
    let pair = Pair::empty_in(&std::env::temp_dir());
    pair.user(&format!(
        "for name in {folders}; do mkdir -p $name/in; echo $name | tee $name/a $name/in/b; done; \
         echo '*.log' >.gitignore; {COMMIT}"
    ));
    let_the_clock_tick();
    pair.create();
    pair
}

/// The files that are the very ones which `before` lists.
fn same_files(copy: &WorkingCopy, before: &str) -> Vec<String> {
    let now = identities(copy);
    let same = now
        .lines()
        .filter(|line| before.lines().any(|known| known == *line));
    same.map(|line| line.split(' ').next().unwrap().into())
        .collect()
}

fn identities(copy: &WorkingCopy) -> String {
    shell(
        &copy.files(),
        "find * -type f -printf '%p %i %C@\\n' | sort",
    )
}

#[test]
fn the_next_run_takes_over_only_the_folders_that_nobody_has_touched() {
    let pair =
        donor_with("same edited added logged hidden mode sticky linked gone unrecorded mine new");
    pair.agent(
        "echo x >edited/a; touch -r same/a edited/a; touch added/c logged/c.log; \
         mkdir hidden/.GIT; chmod 700 mode; chmod +t sticky; ln -s a linked/link; rm gone/a",
    );
    shell(&pair.copy.files(), "echo unrecordeD >unrecorded/a");
    pair.user("echo MINE >mine/a; echo c >new/c");
    let (before, files, review) = (listing(&pair.copy), identities(&pair.copy), pair.review());

    let heir = pair.hand_over();
    let mut taken = same_files(&heir, &files);
    assert_eq!(
        taken.extract_if(.., |path| path.ends_with("/in/b")).count(),
        12
    );
    assert_eq!(taken, ["new/a", "same/a"]);

    shell(&heir.files(), "echo overwritten | tee */a */in/b");
    heir.discard().unwrap();
    assert_eq!(pair.review(), review);
    pair.fill();
    assert_eq!(listing(&pair.copy), before);
}

#[test]
fn what_was_taken_over_is_handed_on_and_rewinds_after_its_donor_has_gone() {
    let mut pair = donor_with("one two");
    let (first, files) = (pair.copy.clone(), identities(&pair.copy));
    pair.copy = pair.hand_over();
    first.discard().unwrap();
    pair.copy = pair.hand_over();
    assert_eq!(same_files(&pair.copy, &files).len(), 4);

    let step = "rm -r one; echo changed >two/a";
    pair.agent(step);
    assert_eq!(pair.changed(), ["one/a", "one/in/b", "two/a"]);
    pair.copy
        .checkpoints()
        .unwrap()
        .rewind(&[step.into()].into(), "rewind")
        .unwrap();
    assert_eq!(shell(&pair.copy.files(), "cat one/in/b two/a"), "one\ntwo");
}

#[test]
fn what_the_user_commits_while_the_files_are_copied_is_in_the_copys_history() {
    let pair = donor_with("one");
    let commit_once = std::sync::Once::new();
    let report = |delta| {
        if matches!(
            delta,
            paddock_core::delta::Delta::Progress { fraction: None, .. }
        ) {
            commit_once.call_once(|| drop(pair.user("echo b >b; git add b; git commit -qm late")));
        }
    };
    pair.copy
        .create(&forbids, &Default::default(), &report)
        .unwrap();
    let log = shell(
        &pair.copy.files(),
        "git fsck --no-dangling; git log --format=%s",
    );
    assert_eq!(log, "late\nstart");
}

#[test]
fn a_file_that_the_next_policy_forbids_stays_behind() {
    let pair = donor_with("open closed");
    let heir = heir_of(&pair.copy);
    let stricter = |_, path: &str| (path == "closed/in/b").then(|| "denied".to_owned());
    heir.create(&stricter, &Default::default(), &|_| {})
        .unwrap();
    assert_eq!(
        shell(&heir.files(), "find . -type f | sort | xargs"),
        "./.gitignore ./closed/a ./open/a ./open/in/b"
    );
}

#[tokio::test]
async fn a_later_run_gets_the_same_files_only_while_its_policy_and_context_allow_them() {
    let scene = Scene::in_virtual_shell([]).await;
    scene.shell(&format!("{MANY}; mkdir private; echo a >private/a"));
    let_the_clock_tick();
    let by_context = "permit (principal, action, resource);
        forbid (principal, action, resource) when { context.session has guest
            && context.input has path && context.input.path like \"private/*\" };";
    let has_private = async |policy: &str, context: serde_json::Value| {
        let context = context.as_object().unwrap().clone();
        let new_run = NewRun {
            context,
            ..scene.new_run(&scene.policy(policy))
        };
        let run = done(scene.engine.runs.start(new_run).await.unwrap()).await;
        let files = scene.home.join("runs").join(run).join("copy/files");
        (
            shell(&files, "stat -c '%i %z' src/1"),
            files.join("private/a").exists(),
        )
    };
    let (file, _) = has_private(by_context, json!({})).await;
    let for_all = by_context.replace("context.session has guest", "true");
    for (policy, context, wanted) in [
        (by_context, json!({}), true),
        (by_context, json!({ "guest": 1 }), false),
        (by_context, json!({}), true),
        (&for_all, json!({}), false),
    ] {
        assert_eq!(has_private(policy, context).await, (file.clone(), wanted));
    }
}

#[tokio::test]
async fn large_runs_shrink_at_rest_and_go_on_with_all_their_files() {
    let scene = Scene::new([bash("echo one >>src/1")]).await;
    scene.shell(&format!("{MANY}; head -c 17000000 /dev/urandom >large"));
    let first = scene.finish("contained").await;
    let second = scene.finish("contained").await;
    assert!(bytes_in(&scene.home.join("runs")) < 21_000_000);
    assert_eq!(scene.changed_paths(&second).await, [""; 0]);
    assert_eq!(scene.apply(&first).await.applied, ["src/1"]);

    let sum = scene.shell("md5sum large");
    scene.model.then([bash("md5sum large; echo two >>src/2")]);
    scene.follow_up(&first, "Go on").await;
    assert!(scene.model.results()[1].starts_with(&sum));
    assert_eq!(scene.changed_paths(&first).await, ["src/2"]);
    assert_eq!(
        scene
            .cli(&["shell", &second, "--", "md5sum", "large"])
            .await
            .expect(0)
            .out
            .trim(),
        sum
    );
}
