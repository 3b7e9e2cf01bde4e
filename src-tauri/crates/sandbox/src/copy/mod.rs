//! The working copy, and how its changes reach the user's folder.
//!
//! The agent controls everything in the copy. So the host runs no program there, and reads it only
//! through a handle that follows no link out of it. Everything here blocks.

mod applied;
mod applied_file;
mod apply;
mod blobs;
mod branch;
mod change_finder;
mod changed_file;
mod checkpoints;
mod comparison;
mod conflicts;
mod create;
mod donor;
mod folder_facts;
mod fork;
mod git;
mod hollow;
mod ignore_rules;
mod long_work;
mod manifest;
mod merge;
pub(crate) mod mirror;
mod modes;
mod moves;
mod origin;
mod packs;
mod patch;
mod prepared;
mod refresh;
mod review;
mod rewind;
mod rounds;
mod scan;
mod survey;
pub(crate) mod tree;
mod uncommitted;
mod undo;
pub(crate) mod write;

pub use crate::platform::remove_tree;
pub use applied::AppliedChange;
pub use apply::{Applied, Reviewed, Skipped};
pub use branch::{BranchTarget, Committed};
pub use checkpoints::Checkpoints;
pub use conflicts::{ConflictSides, Resolution};
pub use donor::Donor;
pub use folder_facts::{complete_paths, tracked_matching};
pub use git::RepositoryOutlook;
pub use hollow::Worth;
pub use manifest::{GitHistory, LeftOut};
pub use refresh::Refreshed;
pub use review::{FileChange, Obstacle, Review, Unapplied};
pub use rewind::Rewound;

use crate::platform;
use blobs::Blobs;
use cap_std::{ambient_authority, fs::Dir};
use paddock_core::{prelude::*, tool_kind::ToolKind};
use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
};

/// Says why policy forbids a file tool on a path, if it does.
pub type Forbids<'a> = &'a (dyn Fn(ToolKind, &str) -> Option<String> + Sync);

const NOTHING_FORBIDDEN: Forbids<'static> = &|_, _| None;
const UNREADABLE: &str = "Cannot read the working copy";
const UNWRITABLE: &str = "Cannot write to the working copy";

#[derive(Debug, Clone, Default)]
pub struct WorkingCopy {
    /// The user's folder.
    pub folder: PathBuf,
    /// Holds the copy and what is known about it.
    pub store: PathBuf,
    /// The stores of the folder's other runs, whose packs this one may share.
    pub relatives: Vec<PathBuf>,
    /// One of them, from which a new copy may take folders.
    pub donor: Option<Donor>,
    /// Equal marks say that two policies forbid reading the same paths.
    pub policy_mark: Option<String>,
    /// Paddock's own folders, which are neither copied nor written to.
    pub protected: Vec<PathBuf>,
    /// Whether to copy what git or the default list ignores.
    pub with_ignored: bool,
    /// Ignored paths that are copied all the same.
    pub include: Vec<String>,
    /// Whether to copy the history although it reveals a file that is left out.
    pub with_history: bool,
    /// Paths whose change policy asks about, and that nobody has said to keep.
    pub unapproved: std::collections::HashSet<String>,
}

/// What the model and the user are told about a copy.
pub struct Description {
    pub left_out: Vec<LeftOut>,
    pub history: GitHistory,
    /// The forbidden files for whose sake the history was withheld.
    pub secrets_in_history: Vec<String>,
}

impl WorkingCopy {
    /// For work on a run's store alone, with no way to the user's folder.
    pub fn in_store(store: PathBuf) -> Self {
        Self {
            store,
            ..Self::default()
        }
    }

    /// The folder that the sandbox mounts.
    pub fn files(&self) -> PathBuf {
        self.store.join("files")
    }

    /// The manifest is written last, so a copy that was cut short does not count.
    pub fn exists(&self) -> bool {
        self.manifest_file().exists()
    }

    pub fn describe(&self) -> Result<Description> {
        let manifest = self.manifest().context(UNREADABLE)?;
        Ok(Description {
            left_out: manifest.left_out,
            history: manifest.history,
            secrets_in_history: manifest.secrets_in_history,
        })
    }

    pub fn discard(&self) -> Result<()> {
        if let Ok(mut comparison) = self.compare(NOTHING_FORBIDDEN)
            && let Ok(folder) = open(&self.folder)
        {
            comparison.clear_drafts(&folder);
        }
        // Without its manifest, a copy that is half removed cannot be mistaken for deletions.
        let _ = std::fs::remove_file(self.manifest_file());
        platform::remove_tree(&self.store).context("Cannot remove the working copy")
    }

    fn blobs(&self) -> io::Result<Blobs> {
        Blobs::open(&self.store)
    }

    fn is_protected(&self, path: &str) -> bool {
        let absolute = self.folder.join(path);
        self.protected
            .iter()
            .any(|own| own.starts_with(&self.folder) && absolute.starts_with(own))
    }
}

trait Context<T> {
    /// Says what was being done. Any failure of the disk here is a problem with the workspace.
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.explain(Code::Workspace, doing)
    }
}

fn open(folder: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(folder, ambient_authority())
}
