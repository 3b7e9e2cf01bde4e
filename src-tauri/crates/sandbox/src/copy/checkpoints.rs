//! What each step changed in the copy.

use super::blobs::Blobs;
use super::comparison::difference;
use super::ignore_rules::{IgnoreRules, is_cache};
use super::manifest::{Entry, Folders, Tree, set_entry};
use super::scan::{Scan, Suspect, scan};
use super::{NOTHING_FORBIDDEN, UNWRITABLE, WorkingCopy, open, tree};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::agent::StepEffects;
use paddock_core::approval::ChangeKind;
use paddock_core::diff::Diff;
use paddock_core::problem::Explain;
use paddock_core::{Code, Problem, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashSet};
use std::fs::File;
use std::io::{self, Write};
use ts_rs::TS;

/// The id of changes that the user's own edits brought, which a rewind leaves in place.
pub(super) const USERS_EDITS: &str = "user";
/// The id under which ignored files that the user has ticked come to be tracked.
pub(super) const TICKED: &str = "ticked";
/// Of all the diffs of one step together.
const MAX_SHOWN_BYTES: usize = 4 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FileDiff {
    pub path: String,
    pub change: ChangeKind,
    pub diff: Diff,
}

/// A path, with what it held before and after.
pub(super) type Transition<T> = (String, Option<T>, Option<T>);

/// One line of the checkpoint file.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Checkpoint {
    pub id: String,
    pub changes: Vec<Transition<Entry>>,
    pub folders: Vec<Transition<u32>>,
    /// Ignored paths that are new. Their content is not recorded.
    pub ignored: Vec<String>,
    /// Paths that have come to hold something too large, or that cannot be read.
    pub unusable: Vec<String>,
}

/// Only the run's owner may have one, and nothing else may add to the blobs meanwhile.
pub struct Checkpoints {
    pub(super) copy: WorkingCopy,
    pub(super) files: Dir,
    pub(super) blobs: Blobs,
    rules: IgnoreRules,
    /// The copy as of the last checkpoint.
    pub(super) tip: Tree,
    folders: Option<Folders>,
    /// Its ignored and unusable paths.
    unrecorded: HashSet<String>,
}

impl WorkingCopy {
    pub fn checkpoints(&self) -> Result<Checkpoints> {
        Checkpoints::open(self).explain(
            Code::Workspace,
            "Cannot read the working copy's checkpoints",
        )
    }

    pub fn checkpoint_diff(&self, id: &str) -> Result<Vec<FileDiff>> {
        let missing = || {
            let why = "This step has no checkpoint: it changed nothing, or its working copy was discarded.";
            Problem::new(Code::NotFound, why)
        };
        let checkpoint = self
            .history()
            .into_iter()
            .find(|checkpoint| checkpoint.id == id)
            .ok_or_else(missing)?;
        self.blobs()
            .and_then(|blobs| diffs(&blobs, &checkpoint))
            .explain(Code::Workspace, "Cannot read the checkpoint")
    }

    /// Brings these ignored paths into the review, in place of those that were brought in before.
    pub fn include_ignored(&self, paths: Vec<String>) -> Result<()> {
        self.checkpoints()?.catch_up()?;
        let mut comparison = self
            .compare(NOTHING_FORBIDDEN)
            .explain(Code::Workspace, UNWRITABLE)?;
        comparison.manifest.included = paths;
        comparison.save().explain(Code::Workspace, UNWRITABLE)?;
        self.checkpoints()?.take(TICKED).map(drop)
    }

    fn refresh_mark(&self) -> std::path::PathBuf {
        self.store.join("refreshing")
    }

    /// A line that a crash cut short is passed over. Its changes then count towards the next.
    pub(super) fn history(&self) -> Vec<Checkpoint> {
        let lines = std::fs::read(self.store.join("checkpoints.jsonl")).unwrap_or_default();
        lines
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }
}

fn diffs(blobs: &Blobs, checkpoint: &Checkpoint) -> io::Result<Vec<FileDiff>> {
    let mut files = Vec::new();
    let mut room = MAX_SHOWN_BYTES;
    for (path, before, after) in &checkpoint.changes {
        let (change, mut diff) = difference(
            blobs.content(*before)?.as_ref(),
            blobs.content(*after)?.as_ref(),
        );
        match room.checked_sub(diff.text.len()) {
            Some(left) => room = left,
            None => {
                diff.text = String::new();
                diff.note =
                    Some("This step changed too much to show all of it here. See Changes.".into());
            }
        }
        files.push(FileDiff {
            path: path.clone(),
            change,
            diff,
        });
    }
    Ok(files)
}

impl Checkpoints {
    fn open(copy: &WorkingCopy) -> io::Result<Self> {
        let start = copy.first_manifest()?;
        let mut checkpoints = Self {
            copy: copy.clone(),
            files: open(&copy.files())?,
            blobs: copy.blobs()?,
            rules: IgnoreRules::of(&copy.manifest()?),
            tip: start.base,
            folders: start.folders,
            unrecorded: HashSet::new(),
        };
        for checkpoint in copy.history() {
            checkpoints.advance(&checkpoint);
        }
        Ok(checkpoints)
    }

    fn advance(&mut self, checkpoint: &Checkpoint) {
        for (path, _, after) in &checkpoint.changes {
            set_entry(&mut self.tip, path, *after);
        }
        if let Some(folders) = &mut self.folders {
            for (path, _, after) in &checkpoint.folders {
                set_entry(folders, path, *after);
            }
        }
        self.unrecorded.extend(
            checkpoint
                .ignored
                .iter()
                .chain(&checkpoint.unusable)
                .cloned(),
        );
    }

    /// Records what has changed since the last checkpoint.
    pub fn take(&mut self, id: &str) -> Result<StepEffects> {
        self.record(id)
            .explain(Code::Workspace, "Cannot take a checkpoint")
    }

    /// Records what `bring_in` changes as the user's, also if a crash cuts it short.
    pub(super) fn around_users_edits<T>(
        copy: &WorkingCopy,
        bring_in: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        copy.checkpoints()?.catch_up()?;
        File::create(copy.refresh_mark()).explain(Code::Workspace, UNWRITABLE)?;
        let result = bring_in();
        copy.checkpoints()?.catch_up().and(result)
    }

    /// Records changes that belong to no step, such as a background process's last.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let mark = self.copy.refresh_mark();
        self.take(if mark.exists() {
            USERS_EDITS
        } else {
            "stragglers"
        })?;
        let _ = std::fs::remove_file(mark);
        Ok(())
    }

    fn record(&mut self, id: &str) -> io::Result<StepEffects> {
        let Scan {
            suspects,
            mut ignored,
            folders,
        } = scan(&self.files, &self.tip, &self.rules)?;
        let mut changes = Vec::new();
        let mut unusable = Vec::new();
        for (path, suspect) in suspects {
            let stamp = match suspect {
                Suspect::Touched(stamp) => Some(stamp).filter(platform::has_settled),
                Suspect::Gone => None,
                Suspect::Unusable(_) => {
                    unusable.push(path);
                    continue;
                }
            };
            let Ok(now) = tree::look_past_replacements(&self.files, &path) else {
                continue;
            };
            let before = self.tip.get(&path).copied();
            let stamped = |entry: Option<Entry>| entry.map(|entry| Entry { stamp, ..entry });
            if now == self.blobs.content(before)? {
                set_entry(&mut self.tip, &path, stamped(before));
            } else {
                changes.push((path, before, stamped(self.blobs.store(&now, before)?)));
            }
        }
        let known = std::mem::replace(
            &mut self.unrecorded,
            ignored.iter().chain(&unusable).cloned().collect(),
        );
        ignored.retain(|path| !known.contains(path));
        unusable.retain(|path| !known.contains(path));
        let folders = folder_changes(
            self.folders.get_or_insert_with(|| folders.clone()),
            &folders,
            &self.unrecorded,
        );
        // A folder that the copy began with, and that has no file, is not the agent's doing.
        ignored.retain(|path| {
            self.folders
                .as_ref()
                .is_none_or(|known| !known.contains_key(path.trim_end_matches('/')))
        });
        if changes.is_empty() && folders.is_empty() && ignored.is_empty() && unusable.is_empty() {
            return Ok(StepEffects::default());
        }

        let checkpoint = Checkpoint {
            id: id.into(),
            changes,
            folders,
            ignored,
            unusable,
        };
        self.blobs.sync()?;
        let line = [b"\n", serde_json::to_vec(&checkpoint)?.as_slice()].concat();
        File::options()
            .append(true)
            .create(true)
            .open(self.copy.store.join("checkpoints.jsonl"))?
            .write_all(&line)?;
        self.advance(&checkpoint);
        Ok(StepEffects {
            changes: diffs(&self.blobs, &checkpoint)?
                .into_iter()
                .map(|file| file.diff)
                .collect(),
            ignored: checkpoint
                .ignored
                .into_iter()
                .filter(|path| !is_cache(path))
                .collect(),
        })
    }
}

/// A folder that is only passed over, being ignored, has not gone.
fn folder_changes(
    before: &Folders,
    after: &Folders,
    unrecorded: &HashSet<String>,
) -> Vec<Transition<u32>> {
    let is_passed_over = |path: &str| {
        tree::folders_of(path)
            .chain([path])
            .any(|folder| unrecorded.contains(&format!("{folder}/")))
    };
    let made = after.keys().filter(|path| !before.contains_key(*path));
    let gone = before
        .keys()
        .filter(|path| !after.contains_key(*path) && !is_passed_over(path));
    let paths: BTreeSet<_> = made.chain(gone).collect();
    paths
        .into_iter()
        .map(|path| {
            (
                path.clone(),
                before.get(path).copied(),
                after.get(path).copied(),
            )
        })
        .collect()
}
