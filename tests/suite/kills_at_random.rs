//! Seeded kills in the middle of an Apply, an undo, a branch, and a copy's shrinking and filling.
//! There are nine of these for each kill of a whole run in `faults.rs`.

use paddock_tests::{
    pair::{ANY_FILE, COMMIT, Pair, forbids, let_the_clock_tick},
    shell,
};

const MOMENTS: [&str; 6] = ["apply", "undo", "branch", "hollow", "fill", "hand-over"];
/// Each with about as many as the longest of those makes.
const CALLS: [(&str, u8); 6] = [
    ("rename,renameat,renameat2", 8),
    ("unlink,unlinkat", 16),
    ("write,pwrite64", 16),
    ("fsync,fdatasync,syncfs", 10),
    ("mkdir,mkdirat", 4),
    ("openat,openat2", 200),
];
/// Names, modes and contents.
const LISTING: &str =
    "find . -name .git -prune -o -type f -printf '%m ' -exec md5sum {} \\; | sort";

fn changed_pair() -> Pair {
    let pair = Pair::empty_in(&std::env::temp_dir());
    pair.user(&format!(
        "mkdir -p old kept/deep too; for name in a b c same old/d kept/deep/f too/g; \
         do seq 99 | sed \"s|^|$name|\" >$name; done; \
        {COMMIT}; git config user.name Test; git config user.email test@paddock.invalid"
    ));
    let_the_clock_tick();
    pair.create();
    pair.agent("echo more >>a; chmod +x b; rm c; mkdir new; mv old/d new/d; echo e >e");
    pair
}

/// Returns whether the process got far enough to be killed.
fn survives(seed: u64) -> bool {
    let mut random = fastrand::Rng::with_seed(seed);
    let (moment, (calls, most)) = (
        random.choice(MOMENTS).unwrap(),
        random.choice(CALLS).unwrap(),
    );
    let pair = changed_pair();
    let (before, wanted, review) = (
        pair.user(LISTING),
        shell(&pair.copy.files(), LISTING),
        pair.changed(),
    );
    match moment {
        "undo" => drop(pair.apply()),
        "fill" => pair.copy.hollow_out(ANY_FILE).unwrap(),
        _ => {}
    }
    let was_killed = pair.kill_at(moment, calls, random.u8(1..=most));
    let case = format!("seed {seed}: {moment} at {calls}");
    if moment == "branch" {
        assert_eq!(
            pair.user("git fsck --no-dangling; git status --porcelain"),
            "",
            "{case}"
        );
        pair.copy
            .commit_to_branch(&pair.everything(), "again", "Work", &forbids)
            .unwrap();
        assert_eq!(
            pair.user("! git rev-parse -q --verify work >/dev/null || git diff work again"),
            "",
            "{case}"
        );
    }
    if moment == "hand-over" {
        pair.hand_over();
    }
    if moment == "apply" {
        pair.apply();
        assert_eq!(pair.user(LISTING), wanted, "{case}");
    }
    while pair.review().can_undo {
        assert_eq!(pair.undo().skipped, [], "{case}");
    }
    assert_eq!(
        (pair.user(LISTING), pair.changed()),
        (before, review),
        "{case}"
    );
    pair.fill();
    assert_eq!(
        shell(
            &pair.copy.files(),
            &format!("git fsck --no-dangling; {LISTING}")
        ),
        wanted,
        "{case}"
    );
    was_killed
}

#[test]
fn no_kill_loses_a_file_of_the_users_or_the_agents() {
    let kills = 9 * std::env::var("PADDOCK_TEST_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let seeds = (0..20 * kills as u64).filter(|&seed| survives(seed));
    assert_eq!(seeds.take(kills).count(), kills);
}

#[test]
fn a_move_that_a_kill_has_split_is_not_undone_by_half() {
    let pair = Pair::new("seq 9 >old");
    pair.agent("mv old new");
    assert!(pair.kill_at("apply", "unlink,unlinkat", 2));
    assert_eq!(pair.user("ls"), "new\nold");
    assert_eq!(pair.apply().applied, ["old"]);
    pair.user("echo mine >old");
    assert_eq!(pair.undo().applied, [""; 0]);
    assert_eq!(pair.user("cat old; wc -l <new"), "mine\n9");
}
