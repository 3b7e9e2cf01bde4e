//! What the agent has changed, and whether each change can go to the user's folder.

use super::{
    Context, Forbids, LeftOut, NOTHING_FORBIDDEN, UNREADABLE, WorkingCopy,
    applied::AppliedChange,
    comparison::{Change, Comparison},
    conflicts::has_markers,
    git::Repository,
    ignore_rules::is_cache,
    open,
    scan::Suspect,
    tree::{self, Kind, same_data},
};
use super::{
    long_work::{beside, in_parallel},
    moves::loses_its_content,
};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::{
    approval::ChangeKind, diff::Diff, event::ChangeCount, prelude::*, text::visible,
};
use std::{cell::LazyCell, collections::HashSet, fmt, io};

const LOSES_WORK: &str = "This takes back work that you had not committed.";
const UNAPPROVED: &str = "Policy asks about this change, and nobody has said to keep it.";

/// Names that editors, shells, package managers and CI run without being asked.
const SELF_RUNNING: [&str; 14] = [
    ".envrc",
    ".vscode",
    ".idea",
    ".husky",
    ".githooks",
    ".devcontainer",
    ".github",
    ".gitlab-ci.yml",
    ".pre-commit-config.yaml",
    ".gitmodules",
    "package.json",
    "setup.py",
    "build.rs",
    ".cargo",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Review {
    pub files: Vec<FileChange>,
    /// New paths that the starting ignore rules cover. A folder's ends in a slash.
    pub ignored: Vec<String>,
    /// Those that the user has brought into `files`.
    pub included: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// What has reached the user's folder.
    pub applied: Vec<AppliedChange>,
    /// Whether the user has commented on, applied or committed an earlier state.
    pub has_earlier_review: bool,
    /// Whether there is an Apply to take back.
    pub can_undo: bool,
    /// Whether a crash cut an undo short. The next undo or Apply finishes it.
    pub undo_unfinished: bool,
    /// Set while the folder is on another branch, or is not the one that was copied. Nothing is
    /// written to it until it is put back, or accepted as it is.
    pub mismatch: Option<String>,
}

/// One changed file. Its diff is fetched by itself, since all of them together can be huge.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FileChange {
    pub path: String,
    pub change: ChangeKind,
    /// Lines.
    pub added: u64,
    pub removed: u64,
    /// What the lines do not show: binary content, a link, a changed mode.
    pub note: Option<String>,
    /// Identifies this version of the change, and whether it needed a choice.
    pub digest: String,
    pub obstacle: Option<Obstacle>,
    /// Reasons to look twice.
    pub cautions: Vec<String>,
    /// It would lose something of the user's or is not approved, so "everything" leaves it out.
    pub needs_choice: bool,
    /// For a deleted or replaced file whose content is now at another path.
    pub moved_to: Option<String>,
    /// Whether this very version is on the run's branch.
    pub on_branch: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Obstacle {
    /// The user's own file has changed meanwhile.
    Conflict { reason: String },
    /// Never applied.
    Held { reason: String },
}

impl Obstacle {
    pub(super) fn place_taken(by: impl fmt::Display) -> Self {
        let reason = format!("something else is in its place in your folder ({by})");
        Self::Conflict { reason }
    }
}

impl std::error::Error for Obstacle {}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conflict { reason } => write!(f, "conflict: {reason}"),
            Self::Held { reason } => write!(f, "held back: {reason}"),
        }
    }
}

/// What would be lost with the copy, being neither applied nor on a branch.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Unapplied {
    pub changes: ChangeCount,
    /// New ignored paths, but for the usual caches.
    pub ignored: u64,
}

impl WorkingCopy {
    pub fn review(&self, forbids: Forbids<'_>) -> Result<Review> {
        if !self.exists() {
            return Ok(Review::default());
        }
        self.compare(forbids)
            .and_then(|comparison| comparison.review())
            .context(UNREADABLE)
    }

    /// The diff of one file of the review, as long as it is the version that `digest` names.
    pub fn file_diff(&self, path: &str, digest: &str) -> Result<Diff> {
        let comparison = self.compare(NOTHING_FORBIDDEN).context(UNREADABLE)?;
        match comparison.change(path).context(UNREADABLE)? {
            Some(change) if digest.starts_with(&change.version()) => Ok(change.diff()),
            _ => Err(Problem::new(
                Code::Settled,
                "This file has changed since the review was made.",
            )),
        }
    }

    /// The paths of the changes that are neither applied nor on a branch.
    pub fn undelivered_paths(&self) -> Result<Vec<String>> {
        let comparison = self.compare(NOTHING_FORBIDDEN).context(UNREADABLE)?;
        let is_undelivered = |path: &String| {
            let change = comparison.change(path).ok().flatten();
            change.is_some_and(|change| !comparison.is_on_branch(&change))
        };
        Ok(comparison
            .scan()
            .context(UNREADABLE)?
            .suspects
            .into_keys()
            .filter(is_undelivered)
            .collect())
    }

    pub fn unapplied(&self) -> Result<Unapplied> {
        if !self.exists() {
            return Ok(Unapplied::default());
        }
        let comparison = self.compare(NOTHING_FORBIDDEN).context(UNREADABLE)?;
        let scan = comparison.scan().context(UNREADABLE)?;
        let diffs = scan.suspects.iter().filter_map(|(path, suspect)| {
            match comparison.suspected_change(path, suspect) {
                Ok(change) => Some(
                    change
                        .filter(|change| !comparison.is_on_branch(change))?
                        .diff(),
                ),
                Err(_) => Some(Diff::default()),
            }
        });
        Ok(Unapplied {
            changes: diffs.collect(),
            ignored: scan
                .ignored
                .iter()
                .filter(|path| {
                    !is_cache(path)
                        && !comparison
                            .manifest
                            .prepared
                            .contains(path.trim_end_matches('/'))
                })
                .count() as u64,
        })
    }
}

impl Comparison<'_> {
    pub fn review(&self) -> io::Result<Review> {
        let (scan, committed) = beside(
            || self.scan(),
            || Repository::around(&self.copy.folder)?.committed(),
        )?;
        let scan = scan?;
        let folder = open(&self.copy.folder);
        let history = LazyCell::new(|| self.copy.history());
        let loses_work = |change: &Change| {
            committed
                .as_ref()
                .is_some_and(|committed| self.loses_uncommitted_work(committed, &history, change))
        };
        let head = committed.as_ref().map(|committed| &committed.head);
        // Only a file that differs from the user's last commit can hold work that is not in git.
        let may_hold_work = |Change { path, base, .. }: &Change| {
            head.zip(base.as_ref())
                .is_some_and(|(head, base)| !head.has(path, &base.bytes))
        };
        let suspects = Vec::from_iter(scan.suspects);
        let described = in_parallel(&suspects, |(path, suspect)| {
            Ok(match self.suspected_change(path, suspect) {
                Ok(change) => change.map(|change| {
                    (
                        may_hold_work(&change),
                        loses_its_content(&change),
                        self.describe(false, change, &folder),
                    )
                }),
                Err(reason) => Some((false, false, self.describe_unusable(path.clone(), reason))),
            })
        })?;
        let mut files = Vec::new();
        let mut lost = HashSet::new();
        for (may_hold_work, loses_content, mut file) in described.into_iter().flatten() {
            if loses_content {
                lost.insert(file.path.clone());
            }
            if may_hold_work
                && let Ok(Some(change)) = self.change(&file.path)
                && loses_work(&change)
            {
                file = self.describe(true, change, &folder);
            }
            files.push(file);
        }
        if let Ok(folder) = &folder {
            mark_blocked(folder, &mut files);
        }
        self.find_moves(&mut files, &lost, &scan.ignored)?;
        // Work that has moved with its file is not lost, even if it was never committed.
        for file in &mut files {
            if file.needs_choice
                && let Some(to) = &file.moved_to
            {
                file.needs_choice = loses_work(&Change {
                    path: file.path.clone(),
                    new: self.in_copy(to).ok().flatten(),
                    base: self.base(&file.path)?,
                });
            }
        }
        for file in &mut files {
            if self.copy.unapproved.contains(&file.path) {
                if !file.needs_choice {
                    file.cautions.retain(|caution| caution != LOSES_WORK);
                }
                file.needs_choice = true;
                file.cautions.push(UNAPPROVED.into());
            }
        }
        mark_choices(&mut files);
        let undo_unfinished = !self.manifest.undoing.is_empty();
        Ok(Review {
            files,
            ignored: scan.ignored,
            included: self.manifest.included.clone(),
            left_out: self.manifest.left_out.clone(),
            applied: self.applied()?,
            has_earlier_review: self.copy.has_earlier_review(),
            can_undo: undo_unfinished || !self.manifest.applies.is_empty(),
            undo_unfinished,
            mismatch: folder.ok().and_then(|folder| self.mismatch(&folder)),
        })
    }

    /// The error says why the file can be neither compared nor applied.
    fn suspected_change(&self, path: &str, suspect: &Suspect) -> Result<Option<Change>, String> {
        match suspect {
            Suspect::Unusable(reason) => Err(reason.clone()),
            _ => self.change(path).map_err(|error| error.to_string()),
        }
    }

    fn describe_unusable(&self, path: String, reason: String) -> FileChange {
        let change = if self.manifest.base.contains_key(&path) {
            ChangeKind::Modified
        } else {
            ChangeKind::Added
        };
        FileChange {
            obstacle: Some(Obstacle::Held { reason }),
            ..FileChange::new(path, change, Diff::default())
        }
    }

    fn describe(&self, needs_choice: bool, change: Change, folder: &io::Result<Dir>) -> FileChange {
        let preview = match folder {
            Ok(folder) => self.preview(folder, &change),
            Err(error) => Err(Obstacle::Conflict {
                reason: format!("your folder cannot be opened ({error})"),
            }),
        };
        let mut cautions = Vec::new();
        if let Ok(preview) = &preview
            && !same_data(&preview.merged, &change.new)
        {
            cautions.push("You have changed this file too. The two will be merged.");
        }
        if needs_choice {
            cautions.push(LOSES_WORK);
        }
        let is_marked = has_markers(&change.new) && !has_markers(&change.base);
        if is_marked {
            cautions.push("It holds both sides of a conflict, between markers.");
        }
        if let Some(new) = &change.new {
            let old_kind = change.base.as_ref().map(|base| base.kind);
            if new.kind == Kind::Executable && old_kind != Some(new.kind) {
                cautions.push("It becomes executable.");
            }
            let mut names = change.path.split('/');
            if names.any(|name| SELF_RUNNING.contains(&name)) {
                cautions.push("Your editor, shell, package manager or CI may run this by itself.");
            }
            if let Ok(folder) = folder
                && let Ok(theirs) = folder.symlink_metadata(&change.path)
                && platform::has_other_names(&theirs)
            {
                cautions.push("It is a hard link. Its other names will keep the old content.");
            }
        }
        FileChange {
            digest: change.version(),
            obstacle: preview.err(),
            cautions: cautions.into_iter().map(String::from).collect(),
            needs_choice: needs_choice || is_marked,
            on_branch: self.is_on_branch(&change),
            ..FileChange::new(change.path.clone(), change.kind(), change.diff())
        }
    }
}

impl FileChange {
    fn new(path: String, change: ChangeKind, diff: Diff) -> Self {
        Self {
            path,
            change,
            added: diff.added,
            removed: diff.removed,
            note: diff.note,
            digest: String::new(),
            obstacle: None,
            cautions: Vec::new(),
            needs_choice: false,
            moved_to: None,
            on_branch: false,
        }
    }
}

fn applicable(files: &[FileChange], wanted: impl Fn(&FileChange) -> bool) -> HashSet<String> {
    files
        .iter()
        .filter(|file| file.obstacle.is_none() && wanted(file))
        .map(|file| file.path.clone())
        .collect()
}

/// A file may take a folder's place, or the reverse, if all that is in its way is deleted with it.
fn mark_blocked(folder: &Dir, files: &mut [FileChange]) {
    let deleted = applicable(files, |file| file.change == ChangeKind::Deleted);
    let stays = |path: &String| !deleted.contains(path);
    for file in files {
        if file.change == ChangeKind::Added
            && file.obstacle.is_none()
            && let Some(other) = tree::first_in_the_way(folder, &file.path, stays)
        {
            file.obstacle = Some(Obstacle::place_taken(visible(&other)));
        }
    }
}

/// Where the file's content has moved, if that will not be written.
fn missing_half(file: &FileChange, written: &HashSet<String>) -> Option<String> {
    file.moved_to.clone().filter(|to| !written.contains(to))
}

/// Half of a move loses the file, so it needs a choice too.
fn mark_choices(files: &mut [FileChange]) {
    let mut written = applicable(files, |file| {
        file.change != ChangeKind::Deleted && !file.needs_choice
    });
    // One move may have made room for the next, as when logs are rotated.
    while let Some(half) = files
        .iter()
        .find(|file| written.contains(&file.path) && missing_half(file, &written).is_some())
    {
        written.remove(&half.path);
    }

    for file in files {
        if let Some(to) = missing_half(file, &written) {
            let to = visible(&to);
            file.needs_choice = true;
            file.cautions.push(format!(
                "Its content was moved to {to}, which will not be written. Applying this loses it."
            ));
        }
        if file.needs_choice {
            // So that an Apply which was asked for without knowing of the loss is refused.
            file.digest.push_str("-chosen");
        } else {
            file.cautions.retain(|caution| caution != LOSES_WORK);
        }
    }
}
