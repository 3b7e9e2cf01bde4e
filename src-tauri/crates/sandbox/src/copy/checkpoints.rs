//! What each step changed in the copy.

use super::change_finder::ChangeFinder;
use super::{
    Context, WorkingCopy,
    blobs::Blobs,
    changed_file,
    comparison::Change,
    ignore_rules::{IgnoreRules, is_cache},
    manifest::{Entry, Folders, Tree, set_entry},
    open,
    scan::Suspect,
    tree,
    tree::Content,
};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::{approval::FileDiff, prelude::*, snapshots::StepEffects};
use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs::File,
    io::{self, Write},
};

/// The id of changes that the user's own edits brought, which a rewind leaves in place.
pub(super) const USERS_EDITS: &str = "user";
/// The id under which ignored files that the user has ticked come to be tracked.
pub(super) const TICKED: &str = "ticked";

/// The id of changes that belong to no step.
const BETWEEN_STEPS: &str = "stragglers";
const HISTORY_FILE: &str = "checkpoints.jsonl";
/// Of all the diffs of one step together.
const MAX_SHOWN_BYTES: usize = 4 << 20;

type Shown<'a> = &'a dyn Fn(Vec<u8>) -> Vec<u8>;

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

impl Checkpoint {
    pub fn change_at(&self, path: &str) -> Option<&Transition<Entry>> {
        self.changes.iter().find(|(changed, ..)| changed == path)
    }

    fn unrecorded(&self) -> impl Iterator<Item = String> {
        self.ignored.iter().chain(&self.unusable).cloned()
    }
}

/// Only the run's owner may have one, and nothing else may add to the blobs meanwhile.
pub struct Checkpoints {
    pub(super) copy: WorkingCopy,
    pub(super) files: Dir,
    pub(super) blobs: Blobs,
    rules: IgnoreRules,
    finder: ChangeFinder,
    /// The user's folder, as it was last copied or written to.
    originals: Tree,
    /// The copy as of the last checkpoint.
    pub(super) tip: Tree,
    folders: Option<Folders>,
    /// Its ignored and unusable paths.
    unrecorded: HashSet<String>,
}

impl WorkingCopy {
    pub fn checkpoints(&self) -> Result<Checkpoints> {
        self.fill(&Default::default(), &|_| {})?;
        Checkpoints::open(self).context("Cannot read the working copy's checkpoints")
    }

    pub fn checkpoint_diff(&self, id: &str) -> Result<Vec<FileDiff>> {
        self.diffs(&self.checkpoint(id)?.changes, &|bytes| bytes)
    }

    /// Only these files of it, in this order, with their contents as `shown` makes them.
    pub fn diff_of_paths(
        &self,
        id: &str,
        paths: &[String],
        shown: Shown<'_>,
    ) -> Result<Vec<FileDiff>> {
        let checkpoint = self.checkpoint(id)?;
        let by_path: HashMap<_, _> = checkpoint
            .changes
            .iter()
            .map(|change| (&change.0, change))
            .collect();
        let changes = paths.iter().filter_map(|path| by_path.get(path).copied());
        self.diffs(&Vec::from_iter(changes.cloned()), shown)
    }

    fn checkpoint(&self, id: &str) -> Result<Checkpoint> {
        let why = "This step has no checkpoint: it changed nothing, or its working copy was \
                   discarded.";
        let found = self.history().into_iter().find(|step| step.id == id);
        found.ok_or_else(|| Problem::new(Code::NotFound, why))
    }

    pub(super) fn diffs(
        &self,
        changes: &[Transition<Entry>],
        shown: Shown<'_>,
    ) -> Result<Vec<FileDiff>> {
        let diffs = self.blobs().and_then(|blobs| diffs(&blobs, changes, shown));
        diffs.context("Cannot read the checkpoint")
    }

    /// Brings these ignored paths into the review, in place of those that were brought in before.
    pub fn include_ignored(&self, paths: Vec<String>) -> Result<()> {
        self.checkpoints()?.catch_up()?;
        self.edit_manifest(|manifest| manifest.included = paths)?;
        self.checkpoints()?.take(TICKED).map(drop)
    }

    /// While this file exists, changes are recorded as the user's, also after a crash.
    pub(super) fn refresh_mark(&self) -> std::path::PathBuf {
        self.store.join("refreshing")
    }

    /// Each path that a checkpoint has changed, as the last of them has it.
    pub(super) fn last_recorded(&self) -> HashMap<String, Option<Entry>> {
        let changes = self
            .history()
            .into_iter()
            .flat_map(|checkpoint| checkpoint.changes);
        changes.map(|(path, _, after)| (path, after)).collect()
    }

    /// A line that a crash cut short is passed over. Its changes then count towards the next.
    pub(super) fn history(&self) -> Vec<Checkpoint> {
        let lines = std::fs::read(self.store.join(HISTORY_FILE)).unwrap_or_default();
        lines
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }
}

fn diffs(
    blobs: &Blobs,
    changes: &[Transition<Entry>],
    shown: Shown<'_>,
) -> io::Result<Vec<FileDiff>> {
    let show = |content: Content| Content {
        bytes: shown(content.bytes),
        ..content
    };
    let mut files = Vec::new();
    let mut room = MAX_SHOWN_BYTES;
    for (path, before, after) in changes {
        let change = Change {
            path: path.clone(),
            base: blobs.content(*before)?.map(show),
            new: blobs.content(*after)?.map(show),
        };
        let mut diff = change.diff();
        if diff.text.len() <= room {
            room -= diff.text.len();
        } else {
            diff.text = String::new();
            diff.note =
                Some("This step changed too much to show all of it here. See Changes.".into());
        }
        files.push(FileDiff {
            change: change.kind(),
            path: change.path,
            diff,
        });
    }
    Ok(files)
}

impl Checkpoints {
    fn open(copy: &WorkingCopy) -> io::Result<Self> {
        let start = copy.first_manifest()?;
        let manifest = copy.manifest()?;
        let mut checkpoints = Self {
            copy: copy.clone(),
            files: open(&copy.files())?,
            blobs: copy.blobs()?,
            rules: IgnoreRules::of(&manifest),
            finder: ChangeFinder::default(),
            originals: manifest.base,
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
        self.unrecorded.extend(checkpoint.unrecorded());
    }

    /// For one that takes many checkpoints: few of them scan a copy of this many files or more.
    pub fn watching_from(self, files: usize) -> Self {
        if self.tip.len() < files {
            return self;
        }
        Self {
            finder: ChangeFinder::watching(&self.copy.files()),
            ..self
        }
    }

    /// Records what has changed since the last checkpoint.
    pub fn take(&mut self, id: &str) -> Result<StepEffects> {
        // A failure may have used up the watcher's events.
        self.record(id)
            .inspect_err(|_| self.finder.scan_next())
            .context("Cannot take a checkpoint")
    }

    /// As `take`, for when no call is running. After a crash in the middle of a refresh, what has
    /// changed is the user's doing.
    pub fn take_late(&mut self, id: &str) -> Result<StepEffects> {
        self.finder.scan_next();
        if self.copy.refresh_mark().exists() {
            self.catch_up()?;
        }
        self.take(id)
    }

    /// Records changes that belong to no step, such as a background process's last.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        self.finder.scan_next();
        let mark = self.copy.refresh_mark();
        let id = if mark.exists() {
            USERS_EDITS
        } else {
            BETWEEN_STEPS
        };
        self.take(id)?;
        let _ = std::fs::remove_file(mark);
        Ok(())
    }

    fn find_changes(&mut self) -> io::Result<Checkpoint> {
        let (scan, is_whole) = self.finder.look(&self.files, &self.tip, &self.rules)?;
        let mut found = Checkpoint {
            ignored: scan.ignored,
            ..Checkpoint::default()
        };
        for (path, suspect) in scan.suspects {
            let stamp = match suspect {
                Suspect::Touched(stamp) => platform::settled(stamp),
                Suspect::Gone => None,
                Suspect::Unusable(_) => {
                    found.unusable.push(path);
                    continue;
                }
            };
            let Ok(now) = tree::look_past_replacements(&self.files, &path) else {
                self.finder.scan_next();
                continue;
            };
            let before = self.tip.get(&path).copied();
            let stamped = |entry: Option<Entry>| entry.map(|entry| Entry { stamp, ..entry });
            if now == self.blobs.content(before)? {
                set_entry(&mut self.tip, &path, stamped(before));
            } else {
                let after = stamped(self.blobs.store(&now, before)?);
                found.changes.push((path, before, after));
            }
        }

        let unrecorded: HashSet<_> = found.unrecorded().collect();
        found.ignored.retain(|path| !self.unrecorded.contains(path));
        found
            .unusable
            .retain(|path| !self.unrecorded.contains(path));
        if !is_whole {
            // One that has gone is new again when it comes back.
            for path in &scan.vanished {
                self.unrecorded.remove(path);
            }
            return Ok(found);
        }
        self.unrecorded = unrecorded;
        let folders = self.folders.get_or_insert_with(|| scan.folders.clone());
        found.folders = folder_changes(folders, &scan.folders, &self.unrecorded);
        // A folder that the copy began with, and that has no file, is not the agent's doing.
        found
            .ignored
            .retain(|path| !folders.contains_key(path.trim_end_matches('/')));
        Ok(found)
    }

    fn record(&mut self, id: &str) -> io::Result<StepEffects> {
        let mut checkpoint = self.find_changes()?;
        if checkpoint.changes.is_empty()
            && checkpoint.folders.is_empty()
            && checkpoint.unrecorded().next().is_none()
        {
            return Ok(StepEffects::default());
        }
        checkpoint.id = id.into();
        self.blobs.sync()?;
        let line = [b"\n", serde_json::to_vec(&checkpoint)?.as_slice()].concat();
        File::options()
            .append(true)
            .create(true)
            .open(self.copy.store.join(HISTORY_FILE))?
            .write_all(&line)?;
        self.advance(&checkpoint);
        checkpoint.ignored.retain(|path| !is_cache(path));
        self.effects(checkpoint)
    }

    fn effects(&self, checkpoint: Checkpoint) -> io::Result<StepEffects> {
        let mut effects = StepEffects {
            ignored: checkpoint.ignored,
            ..StepEffects::default()
        };
        for (path, before, after) in checkpoint.changes {
            let original = self.blobs.content_at(&self.originals, &path)?;
            let change = Change {
                path,
                base: self.blobs.content(before)?,
                new: self.blobs.content(after)?,
            };
            let diff = change.diff();
            effects.changes.files += 1;
            effects.changes.added += diff.added;
            effects.changes.removed += diff.removed;
            effects
                .files
                .push(changed_file::describe(&change, &diff, &original));
        }
        Ok(effects)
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
    let paths: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let mut changes = Vec::new();
    for path in paths {
        let old = before.get(path).copied();
        let new = after.get(path).copied();
        if old.is_none() || (new.is_none() && !is_passed_over(path)) {
            changes.push((path.clone(), old, new));
        }
    }
    changes
}
