//! Seeded sequences of steps, commits, stashes, edits, applies, undos, kills, rewinds and
//! follow-ups, against a model of who wrote which line and where it must still be. No line is lost
//! unless someone who saw it removed it, and nothing arrives that the review did not show.
//! `PADDOCK_TEST_SEQUENCES` sets how many there are.

mod files;

use files::{Files, Hand, Lines, PATHS, lines, read, slots};
use paddock_sandbox::copy::Checkpoints;
use paddock_sandbox::copy::Reviewed;
use paddock_tests::pair::ANY_FILE;
use paddock_tests::pair::let_the_clock_tick;
use paddock_tests::pair::{COMMIT, Pair, forbids};
use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

/// Under Wine there is no git, and no strace to kill with.
const HAS_UNIX_TOOLS: bool = cfg!(unix);

struct Step {
    id: String,
    copy_before: Files,
    wrote: Lines,
}

struct World {
    pair: Pair,
    hand: Hand,
    has_git: bool,
    /// Whether other runs of the folder start, and take folders over.
    has_heirs: bool,
    /// The user's lines that nobody has knowingly removed.
    must_be_in_folder: Lines,
    /// The same for the agent's.
    must_be_in_copy: Lines,
    /// The lines that a stash took out of the agent's sight, each with its slot.
    stashed: Vec<(String, String)>,
    steps: Vec<Step>,
    /// How many of the steps came before the last follow-up.
    steps_before_refresh: usize,
    kills: usize,
    story: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        // Each write waits for the disk, which memory spares.
        let memory = Path::new("/dev/shm");
        let pair = Pair::empty_in(&if HAS_UNIX_TOOLS && memory.is_dir() {
            memory.into()
        } else {
            std::env::temp_dir()
        });
        let mut hand = Hand {
            random: fastrand::Rng::with_seed(seed),
            count: 0,
        };
        for path in ["a", "b", "dir/d"] {
            hand.create(&pair.copy.folder, path, "user");
        }
        let has_git = HAS_UNIX_TOOLS && seed.is_multiple_of(3);
        if has_git {
            pair.user(COMMIT);
        }
        let has_heirs = HAS_UNIX_TOOLS && seed.is_multiple_of(4);
        if has_heirs {
            let_the_clock_tick();
        }
        pair.create();
        Self {
            must_be_in_folder: lines(read(&pair.copy.folder).values()),
            must_be_in_copy: Lines::new(),
            stashed: Vec::new(),
            steps: Vec::new(),
            steps_before_refresh: 0,
            has_heirs,
            kills: 0,
            story: vec![format!("seed {seed}")],
            pair,
            hand,
            has_git,
        }
    }

    fn folder(&self) -> Files {
        read(&self.pair.copy.folder)
    }

    fn copy(&self) -> Files {
        self.pair.fill();
        read(&self.pair.copy.files())
    }

    fn forget(&mut self, removed: &Lines) {
        self.must_be_in_folder = &self.must_be_in_folder - removed;
        self.must_be_in_copy = &self.must_be_in_copy - removed;
    }

    fn user_edits(&mut self) {
        let before = self.folder();
        self.story
            .push(self.hand.edit(&self.pair.copy.folder, "user"));
        let after = self.folder();
        // File by file, since half of a move leaves a line in two places, and the user removes it
        // from one.
        for path in PATHS {
            self.forget(&(&lines(before.get(path)) - &lines(after.get(path))));
        }
        self.must_be_in_folder
            .extend(&lines(after.values()) - &lines(before.values()));
    }

    fn agent_edits(&mut self) {
        let before = self.copy();
        let watching = self.begin_step();
        self.story
            .push(self.hand.edit(&self.pair.copy.files(), "agent"));
        let after = self.copy();
        self.forget(&(&lines(before.values()) - &lines(after.values())));

        // Writing over the place of a stashed line looks just like editing that line, and the
        // review shows it so.
        let old_slots = slots(&before);
        let new_slots = slots(&after);
        let overwritten = self
            .stashed
            .iter()
            .filter(|(slot, _)| old_slots.get(slot) != new_slots.get(slot));
        self.forget(&overwritten.map(|(_, line)| line.clone()).collect());

        let wrote = &lines(after.values()) - &lines(before.values());
        self.must_be_in_copy.extend(wrote.clone());
        self.end_step(watching, before, wrote);
    }

    /// A stash takes the agent's own lines away on purpose, and the user's by accident.
    fn agent_uses_git(&mut self) {
        let before = self.copy();
        let script = self
            .hand
            .random
            .choice([
                "git add -A; git commit -qm step --allow-empty",
                // Git refuses to stash once a tracked folder has become a link.
                "git add -A; git stash -q || test -L a || test -L dir",
            ])
            .unwrap();
        self.story.push(script.into());
        let watching = self.begin_step();
        paddock_tests::shell(&self.pair.copy.files(), script);
        let left = lines(self.copy().values());
        self.must_be_in_copy = &self.must_be_in_copy & &left;
        self.stashed.extend(
            slots(&before)
                .into_iter()
                .filter(|(_, line)| !left.contains(line)),
        );
        if self.copy() != before {
            self.end_step(watching, before, Lines::new());
        }
    }

    /// Its first look is a scan, so that the step's own goes by the watcher.
    fn begin_step(&self) -> Checkpoints {
        let mut watching = self.pair.copy.checkpoints().unwrap().watching_from(0);
        watching.take("between").unwrap();
        watching
    }

    fn end_step(&mut self, mut watching: Checkpoints, copy_before: Files, wrote: Lines) {
        let id = self.hand.line("step");
        if watching.take(&id).unwrap().changes.files > 0 {
            self.steps.push(Step {
                id,
                copy_before,
                wrote,
            });
        }
        let scanned = self
            .pair
            .copy
            .checkpoints()
            .unwrap()
            .take("missed")
            .unwrap();
        assert_eq!(scanned, Default::default(), "{:#?}", self.story);
    }

    /// Only the chosen files change, and only by lines that their diffs show.
    fn check_against_review<T>(
        &mut self,
        chosen: &[Reviewed],
        apply: impl FnOnce(&Pair) -> T,
    ) -> T {
        let diff = |file: &Reviewed| {
            (
                file.path.clone(),
                self.pair
                    .copy
                    .file_diff(&file.path, &file.digest)
                    .unwrap()
                    .text,
            )
        };
        let shown: BTreeMap<_, _> = chosen.iter().map(diff).collect();
        let before = self.folder();
        let outcome = apply(&self.pair);
        let after = self.folder();
        for path in PATHS
            .into_iter()
            .filter(|path| before.get(path) != after.get(path))
        {
            let diff = shown
                .get(path)
                .unwrap_or_else(|| panic!("{path} was not chosen: {:#?}", self.story));
            let old = lines(before.get(path));
            let new = lines(after.get(path));
            let is_shown = |sign, lines: Lines| {
                lines
                    .iter()
                    .all(|line| diff.contains(&format!("\n{sign}{line}")))
            };
            assert!(
                is_shown('+', &new - &old) && is_shown('-', &old - &new),
                "{path}: {diff} {:#?}",
                self.story
            );
        }
        outcome
    }

    /// An Apply would do this first, and so write files that its review does not list.
    fn finish_undo(&mut self) {
        if self.pair.review().undo_unfinished {
            self.undo();
        }
    }

    fn apply(&mut self, only_some: bool) -> Vec<String> {
        self.finish_undo();
        let mut chosen = self.pair.everything();
        chosen.retain(|_| !only_some || self.hand.random.bool());
        let outcome =
            self.check_against_review(&chosen, |pair| pair.copy.apply(&chosen, &forbids).unwrap());
        self.story.push(format!("{outcome:?}"));
        assert!(
            self.pair
                .changed()
                .iter()
                .all(|path| !outcome.applied.contains(path)),
            "{:#?}",
            self.story
        );
        outcome.applied
    }

    fn undo(&mut self) {
        self.story.push(format!("undo: {:?}", self.pair.undo()));
    }

    fn apply_and_undo(&mut self) {
        self.finish_undo();
        let before = (self.folder(), self.pair.changed());
        // The rest of an Apply that was killed joins it, and is undone with it.
        if !self.apply(false).is_empty() && self.kills == 0 {
            self.undo();
            assert_eq!(
                (self.folder(), self.pair.changed()),
                before,
                "{:#?}",
                self.story
            );
        }
    }

    fn kill(&mut self) {
        let nth = self.hand.random.u8(1..4);
        let before = self.folder();
        let was_killed = if self.pair.review().can_undo && self.hand.random.bool() {
            self.story.push(format!("undo, killed at rename {nth}"));
            self.pair.kill("undo", nth)
        } else {
            self.finish_undo();
            self.story.push(format!("apply, killed at rename {nth}"));
            self.check_against_review(&self.pair.everything(), |pair| pair.kill("apply", nth))
        };
        self.kills += usize::from(was_killed);

        // A file that makes way for a folder, or the reverse, has to go first.
        // If it was moving, an undo must find it.
        let missing = &self.must_be_in_folder - &lines(self.folder().values());
        let may_make_way = before
            .iter()
            .filter(|(path, _)| !matches!(**path, "b" | "c"));
        if was_killed
            && !missing.is_empty()
            && missing.is_subset(&lines(may_make_way.map(|(_, file)| file)))
        {
            self.undo();
        }
    }

    fn rewind(&mut self) {
        let first = self.hand.random.usize(..self.steps.len());
        let later = self.steps.split_off(first);
        self.story
            .push(format!("rewind the last {} steps", later.len()));
        let ids: HashSet<_> = later.iter().map(|step| step.id.clone()).collect();
        let id = self.hand.line("rewind");
        self.pair
            .copy
            .checkpoints()
            .unwrap()
            .rewind(&ids, &id)
            .unwrap();
        later.iter().for_each(|step| self.forget(&step.wrote));
        if first >= self.steps_before_refresh {
            assert_eq!(self.copy(), later[0].copy_before, "{:#?}", self.story);
        }
        self.steps_before_refresh = self.steps_before_refresh.min(first);
    }

    fn act(&mut self) {
        if self.hand.random.u8(..4) == 0 {
            self.story.push("hollow".into());
            self.pair.copy.hollow_out(ANY_FILE).unwrap();
        }
        if self.has_heirs && self.hand.random.u8(..8) == 0 {
            self.story.push("another run".into());
            let heir = self.pair.hand_over();
            paddock_tests::shell(
                &heir.files(),
                "find . -name .git -prune -o -type f -exec truncate -s 1 {} +",
            );
        }
        let folder = self.folder();
        match self.hand.random.u8(..24) {
            0..5 => return self.user_edits(),
            5 | 6 => return drop(self.apply(false)),
            7 => return drop(self.apply(true)),
            8 => return self.undo(),
            9 => return self.apply_and_undo(),
            10 if HAS_UNIX_TOOLS => return self.kill(),
            11 | 12 if !self.steps.is_empty() => self.rewind(),
            13 | 14 => {
                self.story.push("follow-up".into());
                self.pair.refresh();
                self.steps_before_refresh = self.steps.len();
            }
            15..18 if self.has_git => self.agent_uses_git(),
            _ => self.agent_edits(),
        }
        assert_eq!(self.folder(), folder, "{:#?}", self.story);
    }

    fn check_nothing_is_lost(&self) {
        assert_eq!(
            &self.must_be_in_folder - &lines(self.folder().values()),
            Lines::new(),
            "{:#?}",
            self.story
        );
        assert_eq!(
            &self.must_be_in_copy - &lines(self.copy().values()),
            Lines::new(),
            "{:#?}",
            self.story
        );
    }

    /// After a last Apply, each of the agent's lines is in the folder, or in a file that the review
    /// still lists.
    fn check_all_arrives(&mut self) {
        self.apply(false);
        self.check_nothing_is_lost();
        let mut held = self.copy();
        let listed = self.pair.changed();
        held.retain(|path, _| listed.iter().any(|listed| listed == path));
        let accounted_for = lines(held.values().chain(self.folder().values()));
        assert_eq!(
            &self.must_be_in_copy - &accounted_for,
            Lines::new(),
            "{:#?}",
            self.story
        );
        if self.kills > 0 {
            assert_eq!(
                self.pair.user("find . -name '.paddock-*'"),
                "",
                "{:#?}",
                self.story
            );
        }
    }
}

/// Returns how many processes were killed.
fn play(seed: u64) -> usize {
    let mut world = World::new(seed);
    for _ in 0..18 {
        world.act();
        world.check_nothing_is_lost();
    }
    world.check_all_arrives();
    world.kills
}

#[test]
fn no_line_is_lost_and_none_arrives_unseen_whatever_the_order() {
    let count = std::env::var("PADDOCK_TEST_SEQUENCES").map_or(200, |count| count.parse().unwrap());
    let threads = std::thread::available_parallelism().unwrap().get();
    // A long run should name every seed that fails, not only the first.
    let attempt = |seed| std::panic::catch_unwind(|| play(seed)).map_err(|_| seed);
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let share = |first| {
            scope.spawn(move || {
                (first..count)
                    .step_by(threads)
                    .map(attempt)
                    .collect::<Vec<_>>()
            })
        };
        let shares: Vec<_> = (0..threads as u64).map(share).collect();
        shares
            .into_iter()
            .flat_map(|share| share.join().unwrap())
            .collect()
    });
    let failed: Vec<_> = outcomes.iter().filter_map(|each| each.err()).collect();
    assert!(failed.is_empty(), "These seeds failed: {failed:?}");
    assert_eq!(
        outcomes.iter().flatten().any(|kills| *kills > 0),
        HAS_UNIX_TOOLS
    );
}

#[test]
fn no_line_is_lost_in_the_rare_orders() {
    // A file made anew after a killed Apply, a file replaced outright, and three moves whose way
    // back is blocked.
    for seed in [1208, 3348, 1233, 6071, 1480] {
        play(seed);
    }
}
