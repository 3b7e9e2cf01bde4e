//! `manifest.json`: what changes in the copy are measured against, and what can be undone.

use super::tree::Content;
use super::{
    WorkingCopy, applied_file::AppliedFile, blobs::Blob, ignore_rules::IgnoreSources,
    origin::Origin, tree::Kind, undo::Reversal,
};
use crate::platform;
use crate::platform::Stamp;
use paddock_core::prelude::*;
use paddock_core::{digest, lock};
use std::collections::HashMap;
use std::sync::Mutex;
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// A manifest that names no version has version 0. From 2 on, contents can be in packs.
const VERSION: u32 = 2;

/// The last one that was read or saved, by its text's digest. A large one takes ten times as long
/// to parse as to clone, and each diff of a review needs it.
static LATEST: Mutex<Option<(String, Manifest)>> = Mutex::new(None);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LeftOut {
    /// A folder's ends in a slash.
    pub path: String,
    pub reason: String,
    /// Whether it is policy that keeps the file from the agent.
    #[serde(default)]
    pub forbidden: bool,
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

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    #[serde(default)]
    version: u32,
    pub base: Tree,
    /// The folders that the copy began with. Version 0 did not record them.
    pub folders: Option<Folders>,
    #[serde(default)]
    pub origin: Origin,
    pub left_out: Vec<LeftOut>,
    pub ignore: IgnoreSources,
    pub history: GitHistory,
    #[serde(default)]
    pub secrets_in_history: Vec<String>,
    /// Of the policy that let the agent have the files that the copy began with.
    #[serde(default)]
    pub policy_mark: Option<String>,
    /// Ignored paths that the user has chosen to review. A folder's ends in a slash.
    #[serde(default)]
    pub included: Vec<String>,
    /// What the set-up command has made, which counts as ignored.
    #[serde(default)]
    pub prepared: BTreeSet<String>,
    #[serde(default)]
    pub branch: Option<Branch>,
    /// What can be undone, the latest last.
    pub applies: Vec<Vec<AppliedFile>>,
    /// Whether the latest is only a plan, of which any part may have been carried out.
    pub applying: bool,
    /// Whether the latest was cut short, so that the next is the rest of it.
    #[serde(default)]
    pub cut_short: bool,
    /// What a crash kept from arriving. Its drafts may still lie in the user's folder.
    #[serde(default)]
    pub abandoned: Vec<AppliedFile>,
    /// An undo that has begun. `base` is already as it will be afterwards.
    #[serde(default)]
    pub undoing: Vec<Reversal>,
}

/// The run's own branch in the user's repository.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Branch {
    pub name: String,
    /// The last that the run has added.
    pub commit: String,
    pub files: BTreeMap<String, OnBranch>,
}

/// A file as it was when it was last committed.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OnBranch {
    /// Without the agent's work, and with it.
    pub original: Option<Entry>,
    pub delivered: Option<Entry>,
    /// Of the latter.
    pub digest: String,
}

pub(super) type Tree = BTreeMap<String, Entry>;
/// Each with its permissions.
pub(super) type Folders = BTreeMap<String, u32>;

pub(super) fn set_entry<T>(tree: &mut BTreeMap<String, T>, path: &str, entry: Option<T>) {
    match entry {
        Some(entry) => tree.insert(path.into(), entry),
        None => tree.remove(path),
    };
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Entry {
    pub kind: Kind,
    pub mode: Option<u32>,
    pub blob: Blob,
    /// While the copy's file has this stamp, it equals the blob and need not be read.
    pub stamp: Option<Stamp>,
    /// The same for the user's file.
    pub source_stamp: Option<Stamp>,
}

impl Entry {
    pub fn new(content: &Content, blob: Blob) -> Self {
        Self {
            kind: content.kind,
            mode: content.mode,
            blob,
            stamp: None,
            source_stamp: None,
        }
    }
}

impl Manifest {
    pub fn new() -> Self {
        Self {
            version: VERSION,
            ..Self::default()
        }
    }

    fn read(file: &Path) -> io::Result<Self> {
        let json = fs::read(file)?;
        let key = digest(&json);
        if let Some((_, known)) = lock(&LATEST).as_ref().filter(|(known, _)| *known == key) {
            return Ok(known.clone());
        }
        let mut manifest: Self = serde_json::from_slice(&json)?;
        match manifest.version {
            0 => manifest.upgrade(),
            1..=VERSION => manifest.version = VERSION,
            _ => return Err(io::Error::other("it was written by a newer Paddock")),
        }
        *lock(&LATEST) = Some((key, manifest.clone()));
        Ok(manifest)
    }

    fn upgrade(&mut self) {
        self.version = VERSION;
        for left_out in &mut self.left_out {
            left_out.forbidden = left_out.reason.starts_with("reading it is");
        }
        // An Apply that was cut short and then finished could hold a path twice.
        for mut rest in std::mem::take(&mut self.applies) {
            while !rest.is_empty() {
                let mut seen = HashSet::new();
                let (first, repeated) = rest
                    .into_iter()
                    .partition(|file| seen.insert(file.path.clone()));
                self.applies.push(first);
                rest = repeated;
            }
        }
    }
}

impl WorkingCopy {
    pub(super) fn manifest_file(&self) -> PathBuf {
        self.store.join("manifest.json")
    }

    fn start_file(&self) -> PathBuf {
        self.store.join("start.json")
    }

    pub(super) fn manifest(&self) -> io::Result<Manifest> {
        Manifest::read(&self.manifest_file())
    }

    /// The manifest as it was first written, which checkpoints count from.
    pub(super) fn first_manifest(&self) -> io::Result<Manifest> {
        Manifest::read(&self.start_file())
    }

    pub(super) fn save(&self, manifest: &Manifest) -> io::Result<()> {
        let json = serde_json::to_vec(manifest)?;
        *lock(&LATEST) = Some((digest(&json), manifest.clone()));
        if !self.start_file().exists() {
            self.replace(&self.start_file(), &json)?;
        }
        self.replace(&self.manifest_file(), &json)
    }

    /// For files that were written anew with the content that they had.
    pub(super) fn restamp(&self, renewed: &HashMap<Stamp, Stamp>) -> io::Result<()> {
        for file in [self.start_file(), self.manifest_file()] {
            let mut manifest = Manifest::read(&file)?;
            for stamp in manifest
                .base
                .values_mut()
                .filter_map(|entry| entry.stamp.as_mut())
            {
                *stamp = renewed.get(stamp).copied().unwrap_or(*stamp);
            }
            self.replace(&file, &serde_json::to_vec(&manifest)?)?;
        }
        Ok(())
    }

    /// Writes a file of the store in one step, and waits for the disk.
    pub(super) fn replace(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let draft = self.store.join("manifest.new");
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(draft, path)?;
        platform::sync_folder(&self.store);
        Ok(())
    }
}
