//! A user's folder and its working copy, with no run around them.
//! The tests play both the user and the agent.

use crate::shell;
use paddock_sandbox::copy::{Applied, FileChange, Review, Reviewed, WorkingCopy};
use paddock_sandbox::copy::{Donor, Worth};
use std::path::Path;
use tempfile::TempDir;

pub const COMMIT: &str = "git init -qb main; git add -A; git commit -qm start";

pub const ANY_FILE: Worth = Worth {
    file_bytes: 0,
    total_bytes: 0,
};

pub struct Pair {
    pub root: TempDir,
    pub copy: WorkingCopy,
}

/// The policy of these tests.
pub fn forbids(_tool: paddock_core::tool_kind::ToolKind, path: &str) -> Option<String> {
    path.ends_with(".key")
        .then(|| "denied by no-secrets".into())
}

/// The copy of the folder's next run, which has yet to be made.
pub fn heir_of(copy: &WorkingCopy) -> WorkingCopy {
    let store = copy.store.clone();
    WorkingCopy {
        store: store.with_added_extension("next"),
        relatives: vec![store.clone()],
        donor: Some(Donor {
            store,
            from_files: 0,
        }),
        ..copy.clone()
    }
}

/// A file that has only just changed gets no stamp, and so is never handed over.
pub fn let_the_clock_tick() {
    std::thread::sleep(std::time::Duration::from_millis(25));
}

/// Names, kinds, modes, owners, times and contents.
pub fn listing(copy: &WorkingCopy) -> String {
    shell(
        &copy.files(),
        "find . -path ./.git -prune -o -type f -printf '%m %U %T@ ' -exec md5sum {} \\; \
         -o -printf '%y %m %U %p %l\\n' | sort",
    )
}

impl Pair {
    /// `script` fills the user's folder before it is copied.
    pub fn new(script: &str) -> Self {
        let pair = Self::empty_in(&std::env::temp_dir());
        pair.user(script);
        pair.create();
        pair
    }

    pub fn empty_in(parent: &Path) -> Self {
        let root = tempfile::tempdir_in(parent).unwrap();
        let copy = WorkingCopy {
            folder: root.path().join("내 project"),
            store: root.path().join("copy"),
            ..WorkingCopy::default()
        };
        std::fs::create_dir(&copy.folder).unwrap();
        Self { root, copy }
    }

    pub fn create(&self) {
        self.copy
            .create(&forbids, &Default::default(), &|_| {})
            .unwrap();
    }

    /// Makes the next run's copy, and checks it against one that takes nothing over.
    pub fn hand_over(&self) -> WorkingCopy {
        let heir = heir_of(&self.copy);
        let fresh = WorkingCopy {
            store: self.root.path().join("fresh"),
            ..self.copy.clone()
        };
        for copy in [&heir, &fresh] {
            copy.create(&forbids, &Default::default(), &|_| {}).unwrap();
        }
        assert_eq!(listing(&heir), listing(&fresh));
        assert_eq!(heir.review(&forbids), fresh.review(&forbids));
        heir
    }

    pub fn user(&self, script: &str) -> String {
        shell(&self.copy.folder, script)
    }

    /// One step, whose checkpoint has the script for its id.
    pub fn agent(&self, script: &str) -> String {
        let output = shell(&self.copy.files(), script);
        self.copy.checkpoints().unwrap().take(script).unwrap();
        output
    }

    pub fn review(&self) -> Review {
        self.copy.review(&forbids).unwrap()
    }

    pub fn changed(&self) -> Vec<String> {
        self.review()
            .files
            .into_iter()
            .map(|file| file.path)
            .collect()
    }

    pub fn change(&self, path: &str) -> FileChange {
        self.review()
            .files
            .into_iter()
            .find(|file| file.path == path)
            .unwrap_or_else(|| panic!("{path} has not changed"))
    }

    /// What "everything" is in the window and on the command line.
    pub fn everything(&self) -> Vec<Reviewed> {
        self.review()
            .files
            .iter()
            .filter(|file| !file.needs_choice)
            .map(Reviewed::from)
            .collect()
    }

    pub fn apply(&self) -> Applied {
        self.copy.apply(&self.everything(), &forbids).unwrap()
    }

    pub fn undo(&self) -> Applied {
        self.copy.undo_apply().unwrap()
    }

    /// Begins an `apply` or an `undo`, and kills it just before its nth rename, which is how each
    /// file and the record of it arrive. Returns whether it got that far.
    pub fn kill(&self, what: &str, nth: u8) -> bool {
        self.kill_at(what, "rename,renameat,renameat2", nth)
    }

    /// The same for anything that `deliver` does, and any system calls.
    pub fn kill_at(&self, what: &str, calls: &str, nth: u8) -> bool {
        let inject = format!("inject={calls}:signal=KILL:when={nth}");
        let mut command = std::process::Command::new("strace");
        command
            .args(["-fqq", "-o", "/dev/null", "-e", &inject])
            .arg(crate::binary("deliver"));
        let status = command
            .arg(what)
            .args([&self.copy.folder, &self.copy.store])
            .status()
            .unwrap();
        assert!(status.code().is_none_or(|code| code == 0), "{status}");
        !status.success()
    }

    pub fn fill(&self) {
        self.copy.fill(&Default::default(), &|_| {}).unwrap();
    }

    /// What a follow-up does first.
    pub fn refresh(&self) {
        self.copy.refresh(&forbids).unwrap();
    }
}
