//! The working copy, and how its changes reach the user's folder.
//!
//! The agent controls everything in the copy. So the host runs no program there, and reads it only
//! through a handle that follows no link out of it. Everything here blocks.

mod apply;
mod blobs;
mod checkpoints;
mod create;
mod fork;
mod git;
mod ignore_rules;
mod merge;
pub(crate) mod mirror;
mod refresh;
mod review;
mod scan;
pub(crate) mod tree;

pub use crate::platform::remove_tree;
pub use apply::{Applied, Reviewed, Skipped};
pub use checkpoints::{Checkpoints, FileDiff};
pub use git::RepositoryOutlook;
pub use review::{FileChange, Obstacle, Review};

use crate::platform::{self, Stamp};
use blobs::{Blob, Blobs};
use cap_std::{ambient_authority, fs::Dir};
use ignore_rules::IgnoreSources;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use ts_rs::TS;

/// Says why policy forbids a file tool on a path, if it does.
pub type Forbids<'a> = &'a (dyn Fn(&str, &str) -> Option<String> + Sync);

#[derive(Debug, Clone, Default)]
pub struct WorkingCopy {
    /// The user's folder.
    pub folder: PathBuf,
    /// Holds the copy and what is known about it.
    pub store: PathBuf,
    /// Paddock's own folders, which are neither copied nor written to.
    pub protected: Vec<PathBuf>,
    /// Whether to copy what git or the default list ignores.
    pub with_ignored: bool,
    /// Whether to copy the history although it reveals a file that is left out.
    pub with_history: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LeftOut {
    /// A folder's ends in a slash.
    pub path: String,
    pub reason: String,
}

impl LeftOut {
    /// Opens the reason for a file that policy keeps from the agent.
    const FORBIDDEN: &str = "reading it is";

    pub fn is_forbidden(&self) -> bool {
        self.reason.starts_with(Self::FORBIDDEN)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum GitHistory {
    #[default]
    NoRepository,
    Copied,
    /// The history would reveal a file that was left out, or cannot be copied on its own.
    Withheld,
}

/// What changes in the copy are measured against.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    base: Tree,
    left_out: Vec<LeftOut>,
    ignore: IgnoreSources,
    history: GitHistory,
    /// What can be undone, the latest last.
    applies: Vec<Vec<apply::Delivery>>,
    /// Whether the latest was cut short, so that the next is the rest of it.
    applying: bool,
    /// Ignored paths that the user has chosen to review. A folder's ends in a slash.
    #[serde(default)]
    included: Vec<String>,
}

type Tree = BTreeMap<String, Entry>;

fn set_entry(tree: &mut Tree, path: &str, entry: Option<Entry>) {
    match entry {
        Some(entry) => drop(tree.insert(path.into(), entry)),
        None => drop(tree.remove(path)),
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Entry {
    kind: tree::Kind,
    blob: Blob,
    /// While the copy's file has this stamp, it equals the blob and need not be read.
    stamp: Option<Stamp>,
    /// The same for the user's file.
    source_stamp: Option<Stamp>,
}

/// What the model and the user are told about a copy.
pub struct Description {
    pub left_out: Vec<LeftOut>,
    pub history: GitHistory,
}

impl WorkingCopy {
    /// The folder that the sandbox mounts.
    pub fn files(&self) -> PathBuf {
        self.store.join("files")
    }

    /// The manifest is written last, so a copy that was cut short does not count.
    pub fn exists(&self) -> bool {
        self.manifest_file().exists()
    }

    pub fn describe(&self) -> Result<Description> {
        let Manifest {
            left_out, history, ..
        } = self
            .manifest()
            .explain(Code::Workspace, "Cannot read the working copy")?;
        Ok(Description { left_out, history })
    }

    pub fn discard(&self) -> Result<()> {
        // Without its manifest, a copy that is half removed cannot be mistaken for deletions.
        let _ = std::fs::remove_file(self.manifest_file());
        platform::remove_tree(&self.store)
            .explain(Code::Workspace, "Cannot remove the working copy")
    }

    fn manifest_file(&self) -> PathBuf {
        self.store.join("manifest.json")
    }

    /// The manifest as it was first written, which checkpoints count from.
    fn start_file(&self) -> PathBuf {
        self.store.join("start.json")
    }

    fn manifest(&self) -> io::Result<Manifest> {
        Ok(serde_json::from_slice(&std::fs::read(
            self.manifest_file(),
        )?)?)
    }

    fn save(&self, manifest: &Manifest) -> io::Result<()> {
        let draft = self.store.join("manifest.new");
        let mut file = std::fs::File::create(&draft)?;
        file.write_all(&serde_json::to_vec(manifest)?)?;
        file.sync_all()?;
        if !self.start_file().exists() {
            std::fs::copy(&draft, self.start_file())?;
            std::fs::File::options()
                .write(true)
                .open(self.start_file())?
                .sync_all()?;
        }
        std::fs::rename(draft, self.manifest_file())
    }

    fn blobs(&self) -> io::Result<Blobs> {
        Blobs::open(&self.store.join("blobs"))
    }

    fn is_protected(&self, path: &str) -> bool {
        let absolute = self.folder.join(path);
        self.protected
            .iter()
            .any(|own| own.starts_with(&self.folder) && absolute.starts_with(own))
    }
}

fn open(folder: &Path) -> io::Result<Dir> {
    Dir::open_ambient_dir(folder, ambient_authority())
}
