//! Does one thing to a working copy, in a process that a test can kill.
//! Usage: deliver apply|undo|branch|hollow|fill|hand-over FOLDER STORE

use paddock_sandbox::copy::{Reviewed, WorkingCopy};
use paddock_tests::pair::{ANY_FILE, forbids, heir_of};

fn main() {
    let [_, what, folder, store] = Vec::from_iter(std::env::args()).try_into().unwrap();
    let copy = WorkingCopy {
        folder: folder.into(),
        store: store.into(),
        ..WorkingCopy::default()
    };
    let everything = || {
        let files = copy.review(&forbids).unwrap().files;
        Vec::from_iter(
            files
                .iter()
                .filter(|file| !file.needs_choice)
                .map(Reviewed::from),
        )
    };
    match what.as_str() {
        "apply" => drop(copy.apply(&everything(), &forbids).unwrap()),
        "undo" => drop(copy.undo_apply().unwrap()),
        "branch" => drop(
            copy.commit_to_branch(&everything(), "work", "Work", &forbids)
                .unwrap(),
        ),
        "hollow" => copy.hollow_out(ANY_FILE).unwrap(),
        "fill" => copy.fill(&Default::default(), &|_| {}).unwrap(),
        "hand-over" => heir_of(&copy)
            .create(&forbids, &Default::default(), &|_| {})
            .unwrap(),
        _ => panic!("{what} is unknown"),
    }
}
