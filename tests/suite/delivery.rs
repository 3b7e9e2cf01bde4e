//! Apply, undo and rewind lose nothing, and change nothing that nobody changed.

use paddock_sandbox::copy::{Reviewed, WorkingCopy};
use paddock_tests::{
    assert_contains,
    pair::{COMMIT, Pair, forbids},
};
use std::collections::HashSet;

#[test]
fn a_move_arrives_whole_or_not_at_all() {
    for (target, meanwhile) in [
        ("out/notes", ":"),
        ("notes.key", ":"),
        ("taken", "echo mine > taken"),
    ] {
        let pair = Pair::new(&format!("seq 30 > notes; echo out/ > .gitignore; {COMMIT}"));
        pair.agent(&format!("mkdir -p out; mv notes {target}"));
        pair.user(meanwhile);
        pair.apply();
        assert_eq!(pair.user("wc -l < notes"), "30", "{target}");
        assert_contains!(pair.change("notes").cautions.concat(), target);
    }
    let pair = Pair::new("seq 30 > notes");
    pair.agent("mv notes moved");
    pair.apply();
    assert_eq!(pair.user("ls"), "moved");
}

#[test]
fn work_that_a_killed_undo_took_back_stays_in_the_review() {
    for meanwhile in ["rm notes", "echo mine > notes"] {
        let pair = Pair::new("echo old > notes");
        pair.agent("echo new > notes");
        pair.apply();
        assert!(pair.kill("undo", 2));
        assert_eq!(pair.user("cat notes"), "old");
        pair.user(meanwhile);
        assert_eq!(pair.undo().skipped[0].path, "notes");
        assert_eq!(pair.changed(), ["notes"], "{meanwhile}");
    }
}

#[test]
fn work_that_was_not_committed_goes_only_when_it_is_chosen() {
    let pair = Pair::new(&format!(
        "seq 20 | tee reset > edited; {COMMIT}; echo work | tee -a reset edited > untracked"
    ));
    pair.agent("git checkout -q reset; git clean -fq; sed -i s/^1$/one/ edited");
    assert_eq!(pair.apply().applied, ["edited"]);
    assert_eq!(
        pair.user("tail -qn1 reset edited untracked"),
        "work\nwork\nwork"
    );

    let chosen = Reviewed::from(&pair.change("reset"));
    assert_eq!(
        pair.copy.apply(&[chosen], &forbids).unwrap().applied,
        ["reset"]
    );
    assert_eq!(pair.user("tail -n1 reset"), "20");
}

#[test]
fn an_uncommitted_link_goes_only_when_it_is_chosen() {
    let pair = Pair::new(&format!("echo old > a; {COMMIT}; ln -sf elsewhere a"));
    pair.agent("git stash -q; echo new > a");
    assert!(pair.change("a").needs_choice);
}

#[test]
fn uncommitted_work_is_still_the_users_after_its_move_is_applied() {
    for (work, needs_choice) in [("echo work >> a", true), (":", false)] {
        let pair = Pair::new(&format!("seq 20 > a; {COMMIT}; {work}"));
        pair.agent("mv a b");
        assert_eq!(pair.apply().applied, ["a", "b"]);
        pair.agent("git add -A; git stash -q");
        assert_eq!(pair.change("b").needs_choice, needs_choice, "{work}");
    }
}

#[test]
fn after_an_undo_the_users_edit_is_not_the_agents_and_their_empty_folder_stays() {
    let pair = Pair::new("seq 20 > a; mkdir empty");
    pair.agent("sed -i s/^1$/agent/ a; echo x > empty/new");
    pair.apply();
    pair.user("sed -i s/^20$/user/ a");
    pair.refresh();
    pair.undo();
    assert_eq!(
        pair.user("head -1 a; tail -1 a; find empty"),
        "1\nuser\nempty"
    );
    let diff = pair.copy.file_diff("a", &pair.change("a").digest).unwrap();
    assert_eq!((diff.added, diff.removed), (1, 1), "{}", diff.text);
}

#[test]
fn a_conflict_in_one_apply_does_not_block_the_undo_of_an_earlier_one() {
    let pair = Pair::new("echo old | tee first > second");
    for name in ["first", "second"] {
        pair.agent(&format!("echo agent > {name}"));
        pair.apply();
    }
    pair.user("echo user > second");
    assert_eq!(pair.undo().skipped[0].path, "second");
    assert_eq!(pair.undo().applied, ["first"]);
    assert_eq!(pair.user("cat first second"), "old\nuser");
}

#[test]
fn git_decides_what_is_ignored_and_elsewhere_what_is_left_out_is_named() {
    let files = "mkdir -p src/target build node_modules; \
                 echo x | tee src/target/a build/kept build/junk > node_modules/a";
    let pair = Pair::new(&format!(
        "{files}; echo build/ > .gitignore; {COMMIT}; git add -f build/kept; git commit -qm kept"
    ));
    assert_eq!(
        pair.agent(
            "ls build src/target; echo y | tee src/target/a src/target/b build/kept > build/new"
        ),
        "build:\nkept\n\nsrc/target:\na"
    );
    assert_eq!(
        pair.changed(),
        ["build/kept", "src/target/a", "src/target/b"]
    );
    assert_eq!(pair.review().ignored, ["build/new"]);

    let left_out = Pair::new(files).review().left_out;
    assert!(
        left_out.iter().any(|left| left.path == "node_modules/"),
        "{left_out:?}"
    );
}

#[test]
fn nothing_passes_between_the_copy_and_another_branch_until_the_user_agrees() {
    let pair = Pair::new(&format!(
        "echo 1 > a; {COMMIT}; git branch stable; echo 2 > a; git commit -qam two"
    ));
    pair.agent("echo agent > new");
    pair.user("git switch -q stable");
    assert_contains!(
        pair.copy.apply(&pair.everything(), &forbids).unwrap_err(),
        "main",
        "stable"
    );
    assert!(pair.copy.refresh(&forbids).unwrap().mismatch.is_some());
    assert_eq!(
        (pair.user("ls"), pair.agent("cat a")),
        ("a".into(), "2".into())
    );

    pair.copy.accept_folder().unwrap();
    assert_eq!(pair.apply().applied, ["new"]);
}

#[test]
fn an_empty_stand_in_for_the_folder_gets_nothing() {
    let pair = Pair::new("echo 1 > a");
    pair.agent("echo 2 >> a; echo agent > new");
    let away = pair.root.path().join("away");
    std::fs::rename(&pair.copy.folder, &away).unwrap();
    std::fs::create_dir(&pair.copy.folder).unwrap();
    assert_contains!(
        pair.copy.apply(&pair.everything(), &forbids).unwrap_err(),
        "not the folder"
    );

    std::fs::rename(&away, &pair.copy.folder).unwrap();
    assert_eq!(pair.apply().applied, ["a", "new"]);
}

#[test]
fn nothing_private_becomes_more_open_and_bits_that_nobody_changed_stay() {
    let pair = Pair::new(
        "mkdir -m 700 own; seq 9 | tee private tool script > own/gone; \
         echo 1 >> private; chmod 600 private; chmod 744 tool; ln -s script link",
    );
    pair.agent(
        "mv private renamed; (umask 077; echo made > made); rm -r tool own; \
         echo more >> script; sed -i s/1/one/ link; chmod 640 link",
    );
    pair.user("chmod 755 script");
    pair.apply();
    assert_eq!(
        pair.user("stat -c %a renamed made script link | xargs"),
        "600 600 755 640"
    );
    pair.undo();
    assert_eq!(
        pair.user("stat -c %a private tool own script | xargs; readlink link"),
        "600 744 700 755\nscript"
    );
}

#[test]
fn a_file_and_a_folder_change_places_in_one_apply() {
    let pair = Pair::new("echo file > a; mkdir b; echo inner > b/x");
    pair.agent("rm -r a b; mkdir a; echo new > a/x; echo newer > b");
    assert_eq!(pair.apply().skipped, []);
    assert_eq!(pair.user("cat a/x b"), "new\nnewer");
    assert_eq!(pair.undo().skipped, []);
    assert_eq!(pair.user("cat a b/x"), "file\ninner");
}

#[test]
fn access_lists_and_attributes_stay_and_a_hard_link_gets_a_caution() {
    let pair = Pair::new(
        "echo a | tee listed tagged > linked; chmod 600 listed; setfacl -m u:1234:rw listed; \
         setfattr -n user.tag -v red tagged; ln linked ../other",
    );
    let describe = "getfacl -cn listed; getfattr -d tagged";
    let before = pair.user(describe);
    pair.agent("echo agent | tee -a listed tagged linked");
    assert_contains!(pair.change("linked").cautions.concat(), "hard link");
    assert_eq!(pair.apply().applied.len(), 3);
    assert_contains!(before, "1234", "red");
    assert_eq!(pair.user(describe), before);
}

#[test]
fn a_rewind_takes_back_all_of_a_step_or_says_what_it_left() {
    for (step, ticked, kept) in [
        ("mkdir -p made/empty; echo x > uploads/x", None, None),
        ("mkdir out; echo x > out/x", Some("out/"), None),
        ("mkdir out; echo x > out/x", None, Some("out/")),
        ("rm conf; mkdir conf", None, None),
        ("truncate -s 300M conf", None, None),
    ] {
        let pair = Pair::new(&format!(
            "echo out/ > .gitignore; echo file > conf; mkdir uploads; {COMMIT}"
        ));
        pair.agent(step);
        pair.copy
            .include_ignored(ticked.into_iter().map(Into::into).collect())
            .unwrap();
        let rewound = pair
            .copy
            .checkpoints()
            .unwrap()
            .rewind(&HashSet::from([step.into()]), "rewind")
            .unwrap();
        assert_eq!(rewound.kept, Vec::from_iter(kept), "{step}");
        assert_eq!(pair.changed(), [""; 0], "{step}");
        assert_eq!(
            pair.agent("cat conf; ls -I out"),
            "file\nconf\nuploads",
            "{step}"
        );
    }
}

#[test]
fn a_rewind_leaves_a_moved_file_whose_old_place_is_taken() {
    for meanwhile in ["mkdir dir; echo mine > dir/notes", "echo mine > dir"] {
        let pair = Pair::new("touch other");
        pair.agent("mkdir dir; echo work > dir/notes");
        let step = "mv dir/notes moved; rmdir dir";
        pair.agent(step);
        pair.user(meanwhile);
        pair.refresh();
        let mut checkpoints = pair.copy.checkpoints().unwrap();
        let rewound = checkpoints
            .rewind(&HashSet::from([step.into()]), "rewind")
            .unwrap();
        assert!(rewound.kept.contains(&"moved".into()), "{meanwhile}");
        assert_eq!(pair.agent("cat moved"), "work", "{meanwhile}");
    }
}

#[test]
fn small_edits_of_a_large_file_are_not_stored_as_copies_of_it() {
    let pair = Pair::new("head -c 1500000 /dev/urandom | base64 > large");
    (0..20).for_each(|line| drop(pair.agent(&format!("echo {line} >> large"))));
    let megabytes: u32 = pair.user("du -sm ../copy | cut -f1").parse().unwrap();
    assert!(megabytes < 10, "{megabytes} MB");
    pair.copy
        .checkpoints()
        .unwrap()
        .rewind(&HashSet::from(["echo 10 >> large".into()]), "rewind")
        .unwrap();
    assert_eq!(pair.agent("tail -n1 large"), "9");
}

#[test]
fn large_files_merge_and_the_review_holds_no_diffs() {
    let pair = Pair::new("seq 150000 > large");
    pair.agent("sed -i '1~1000s/$/ agent/' large; seq 100000 > new");
    pair.user("sed -i '500~1000s/$/ user/' large");
    assert!(serde_json::to_string(&pair.review()).unwrap().len() < 2_000);
    pair.apply();
    assert_eq!(
        pair.user("grep -c agent large; grep -c user large"),
        "150\n150"
    );
}

#[test]
fn a_forbidden_file_cannot_be_read_out_of_the_history() {
    let once = format!(
        "echo plum > old.key; echo a > a; {COMMIT}; git rm -q old.key; git commit -qm gone"
    );
    let pair = Pair::new(&once);
    assert_eq!(
        pair.copy.describe().unwrap().secrets_in_history,
        ["old.key"]
    );
    assert_eq!(pair.agent("ls -A"), "a");

    // What no branch reaches is left behind, and the rest of the history comes along.
    let pair = Pair::new(&format!(
        "echo a > a; {COMMIT}; echo plum > b.key; git add b.key; git reset -q; rm b.key"
    ));
    assert_eq!(
        pair.agent(
            "git log --format=%s; git cat-file --batch-all-objects --batch | grep -ac plum || true"
        ),
        "start\n0"
    );
}

#[test]
fn ignored_files_that_were_copied_are_reviewed_like_others() {
    let mut pair = Pair::new(&format!(
        "echo out/ > .gitignore; mkdir out; echo 1 > out/a; {COMMIT}"
    ));
    pair.copy = WorkingCopy {
        with_ignored: true,
        ..pair.copy
    };
    pair.create();
    pair.agent("echo 2 > out/a");
    assert_eq!(pair.apply().applied, ["out/a"]);
}

#[test]
fn a_move_that_made_room_for_another_holds_that_one_back_too() {
    let pair = Pair::new("seq 10 > log.1; seq 11 20 > log");
    pair.agent("mv log.1 log.2; mv log log.1");
    pair.user("echo mine > log.2");
    assert_eq!(pair.apply().applied, [""; 0]);
    pair.user("rm log.2");
    assert_eq!(pair.apply().applied, ["log", "log.1", "log.2"]);
}
