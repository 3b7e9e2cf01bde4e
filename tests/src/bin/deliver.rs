//! Applies everything, or undoes the last Apply, in a process that a test can kill.
//!
//! Usage: deliver apply|undo FOLDER STORE

use paddock_sandbox::copy::{Reviewed, WorkingCopy};
use paddock_tests::pair::forbids;

fn main() {
    let arguments: Vec<_> = std::env::args().collect();
    let [_, what, folder, store] = arguments.as_slice() else {
        panic!("wrong usage")
    };
    let copy = WorkingCopy {
        folder: folder.into(),
        store: store.into(),
        ..WorkingCopy::default()
    };
    if what == "undo" {
        copy.undo_apply().unwrap();
    } else {
        let files = copy.review(&forbids).unwrap().files;
        let everything: Vec<_> = files
            .iter()
            .filter(|file| !file.needs_choice)
            .map(Reviewed::from)
            .collect();
        copy.apply(&everything, &forbids).unwrap();
    }
}
