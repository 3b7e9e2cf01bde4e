//! Reviewing by hunk and by line, over several rounds.

use crate::branches::REPOSITORY;
use paddock_engine::workspace::Reviewed;
use paddock_tests::{
    assert_contains,
    model::{bash, write},
    scene::{Scene, done},
};
use serde_json::json;

#[tokio::test]
async fn a_hunk_is_applied_alone_and_stays_visible() {
    let scene =
        Scene::in_virtual_shell([bash("sed -i 's/^10$/ten/; s/^30$/thirty/' numbers")]).await;
    scene.shell(REPOSITORY);
    let run = scene.finish("contained").await;
    let apply = async |hunks: Vec<usize>| {
        let file = Reviewed {
            hunks: Some(hunks),
            ..scene.reviewed(&run).await.remove(0)
        };
        scene
            .engine
            .workspaces
            .apply(&run, vec![file])
            .await
            .unwrap()
    };
    assert_eq!(apply(vec![2]).await.applied, [""; 0]);
    assert_eq!(apply(vec![1]).await.applied, ["numbers"]);
    assert_eq!(scene.shell("grep '[a-z]' numbers | xargs"), "mine thirty");

    let left = scene.cli(&["diff", &run]).await.out;
    assert!(left.contains("+ten") && !left.contains("thirty"), "{left}");
    assert_contains!(
        scene.cli(&["diff", &run, "--applied"]).await.out,
        "-30\n+thirty"
    );
    scene.apply(&run).await;
    let counted = scene.cli(&["diff", &run, "--applied", "--stat"]).await.out;
    assert_eq!(
        counted.split_whitespace().collect::<Vec<_>>(),
        ["+2", "-2", "numbers", "1", "file"]
    );
    scene.cli(&["undo", &run]).await.expect(0);
    scene.cli(&["undo", &run]).await.expect(0);
    assert_eq!(scene.shell("grep '[a-z]' numbers"), "mine");
}

#[test]
fn any_choice_of_hunks_leaves_a_diff_of_just_the_others() {
    use paddock_core::diff::{Diff, with_hunks};
    for seed in 0..500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let old: String = (0..random.usize(0..60))
            .map(|line| format!("{line}\n"))
            .collect();
        let mut new = String::new();
        for (number, line) in old.split_inclusive('\n').chain([""]).enumerate() {
            match random.u8(0..20) {
                0 => {}
                1 => new += &format!("new {number}\n{line}"),
                _ => new += line,
            }
        }
        let [old, new] = [old.as_bytes(), new.as_bytes()];
        let whole = Diff::between(old, new);
        let count = whole
            .text
            .lines()
            .filter(|line| line.starts_with("@@"))
            .count();
        let (chosen, rest): (Vec<_>, Vec<_>) = (0..count).partition(|_| random.bool());
        let [one, other] =
            [chosen, rest].map(|hunks| Diff::between(old, &with_hunks(old, new, &hunks).unwrap()));
        assert_eq!(
            [one.added + other.added, one.removed + other.removed],
            [whole.added, whole.removed],
            "{seed}"
        );
        assert_eq!(
            with_hunks(old, new, &Vec::from_iter(0..count)).unwrap(),
            new
        );
    }
}

#[tokio::test]
async fn comments_become_one_message_and_the_next_round_shows_only_what_is_new() {
    let scene = Scene::in_virtual_shell([write("a.py", "x = 1\n"), write("b.py", "y = 2\n")]).await;
    let run = scene.finish("contained").await;
    scene.model.then([
        write("a.py", "count = 1\n"),
        write("tmp", ""),
        bash("rm tmp"),
    ]);
    let comments = json!([
        { "path": "a.py", "line": 1, "side": "new", "quote": "x = 1", "text": "Name it" },
        { "path": "b.py", "line": 7, "side": "old", "quote": "z", "text": "Why?" },
    ]);
    let comments: Vec<_> = serde_json::from_value(comments).unwrap();
    done(
        scene
            .engine
            .runs
            .send_review(&run, &comments, "")
            .await
            .unwrap()
            .unwrap(),
    )
    .await;
    assert_contains!(
        scene.model.requests()[3]["messages"],
        r"a.py:1\n> x = 1\nName it\n\nb.py:7 (a line that you removed)\n> z\nWhy?"
    );
    let since = scene.engine.workspaces.since_review(&run).await.unwrap();
    assert_eq!(since.len(), 1);
    assert_contains!(since[0].diff, "-x = 1\n+count = 1");
}

#[tokio::test]
async fn the_terminal_rewinds_and_messages_a_run() {
    let scene = Scene::in_virtual_shell([write("a", "1"), write("b", "2"), write("c", "3")]).await;
    let run = scene.finish("contained").await;
    scene.cli(&["rewind", "last", "--last"]).await.expect(0);
    assert_eq!(scene.changed_paths(&run).await, ["a", "b"]);
    scene.cli(&["rewind", &run, "4"]).await.expect(0);
    assert_eq!(scene.changed_paths(&run).await, ["a"]);
    scene.cli(&["rewind", &run, "99"]).await.expect(2);
    assert_contains!(
        scene.cli(&["send", &run, "Hello"]).await.expect(2).err,
        "at rest"
    );
    scene.cli(&["show", ""]).await.expect(2);

    scene.model.then([bash("touch d")]);
    let invocation = scene.start("balanced").await;
    scene.question().await;
    scene.cli(&["send", "last", "Also do e"]).await.expect(0);
    scene.approve().await;
    done(invocation).await;
    assert_eq!(scene.model.last_message(), "Also do e");
}
