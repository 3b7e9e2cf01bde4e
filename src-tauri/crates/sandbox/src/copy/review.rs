//! What the agent has changed, and whether each change can go to the user's folder.

use super::blobs::Blobs;
use super::git::{Index, Repository};
use super::ignore_rules::IgnoreRules;
use super::merge::merge;
use super::scan::{Scan, Suspect, scan};
use super::tree::{self, Content, Kind};
use super::{Forbids, LeftOut, Manifest, WorkingCopy, open};
use cap_std::fs::Dir;
use paddock_core::approval::ChangeKind;
use paddock_core::diff::Diff;
use paddock_core::event::ChangeCount;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use serde::Serialize;
use std::cell::LazyCell;
use std::io;
use ts_rs::TS;

const MAX_SHOWN_BYTES: usize = 2 << 20;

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
    /// New paths that the starting ignore rules or the default list cover. A folder's ends in a slash.
    pub ignored: Vec<String>,
    /// Those that the user has brought into `files`.
    pub included: Vec<String>,
    pub left_out: Vec<LeftOut>,
    /// Whether there is an Apply to take back.
    pub can_undo: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FileChange {
    pub path: String,
    pub change: ChangeKind,
    pub diff: Diff,
    /// Identifies the version that this diff shows.
    pub digest: String,
    pub obstacle: Option<Obstacle>,
    /// Reasons to look twice.
    pub cautions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Obstacle {
    /// The user's own file has changed meanwhile.
    Conflict { reason: String },
    /// Never applied.
    Held { reason: String },
}

impl std::fmt::Display for Obstacle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Conflict { reason } => write!(f, "conflict: {reason}"),
            Self::Held { reason } => write!(f, "held back: {reason}"),
        }
    }
}

impl Review {
    pub fn count(&self) -> ChangeCount {
        self.files.iter().map(|file| &file.diff).collect()
    }
}

/// A path whose content in the copy differs from its base.
pub(super) struct Change {
    pub path: String,
    pub base: Option<Content>,
    pub new: Option<Content>,
}

impl Change {
    pub fn digest(&self) -> String {
        self.new.as_ref().map_or_else(
            || "deleted".into(),
            |new| format!("{:?}-{}", new.kind, paddock_core::digest(&new.bytes)),
        )
    }
}

/// The copy, its base and the user's folder, open for comparing.
pub(super) struct Comparison<'a> {
    pub copy: &'a WorkingCopy,
    pub manifest: Manifest,
    pub blobs: Blobs,
    pub files: Dir,
    pub forbids: Forbids<'a>,
}

impl WorkingCopy {
    pub fn review(&self, forbids: Forbids<'_>) -> Result<Review> {
        if !self.exists() {
            return Ok(Review::default());
        }
        self.compare(forbids)
            .and_then(Comparison::review)
            .explain(Code::Workspace, "Cannot read the working copy")
    }

    /// Brings these ignored paths into the review, in place of those that were brought in before.
    pub fn include_ignored(&self, paths: Vec<String>) -> Result<()> {
        let saved = self.manifest().and_then(|manifest| {
            self.save(&Manifest {
                included: paths,
                ..manifest
            })
        });
        saved.explain(Code::Workspace, "Cannot write to the working copy")
    }

    pub(super) fn compare<'a>(&'a self, forbids: Forbids<'a>) -> io::Result<Comparison<'a>> {
        Ok(Comparison {
            copy: self,
            manifest: self.manifest()?,
            blobs: self.blobs()?,
            files: open(&self.files())?,
            forbids,
        })
    }
}

impl Comparison<'_> {
    fn review(self) -> io::Result<Review> {
        let Scan { suspects, ignored } = self.scan()?;
        let (mut files, index) = (
            Vec::new(),
            LazyCell::new(|| Repository::around(&self.copy.folder)?.index()),
        );
        for (path, suspect) in suspects {
            let change = match suspect {
                Suspect::Unusable(reason) => Err(reason),
                _ => self.change(&path).map_err(|error| error.to_string()),
            };
            match change {
                Ok(change) => {
                    files.extend(change.map(|change| self.describe(change, index.as_ref())))
                }
                Err(reason) => files.push(FileChange {
                    change: if self.manifest.base.contains_key(&path) {
                        ChangeKind::Modified
                    } else {
                        ChangeKind::Added
                    },
                    path,
                    diff: Diff::default(),
                    digest: String::new(),
                    obstacle: Some(Obstacle::Held { reason }),
                    cautions: Vec::new(),
                }),
            }
        }
        Ok(Review {
            files,
            ignored,
            included: self.manifest.included,
            left_out: self.manifest.left_out,
            can_undo: !self.manifest.applies.is_empty(),
        })
    }

    pub fn scan(&self) -> io::Result<Scan> {
        let mut rules = IgnoreRules::new(self.manifest.ignore.clone(), true);
        rules.exempt.clone_from(&self.manifest.included);
        scan(&self.files, &self.manifest.base, &rules)
    }

    pub fn change(&self, path: &str) -> io::Result<Option<Change>> {
        let base = self.blobs.content(self.manifest.base.get(path).copied())?;
        let new = tree::look_past_replacements(&self.files, path)?;
        Ok((base != new).then(|| Change {
            path: path.into(),
            base,
            new,
        }))
    }

    fn describe(&self, change: Change, index: Option<&Index>) -> FileChange {
        let gone = |error| Obstacle::Conflict {
            reason: format!("your folder cannot be opened ({error})"),
        };
        let met = open(&self.copy.folder)
            .map_err(gone)
            .and_then(|folder| self.meet(&folder, &change));
        let (old_kind, new_kind) = (
            change.base.as_ref().map(|base| base.kind),
            change.new.as_ref().map(|new| new.kind),
        );
        let mut cautions = Vec::new();
        if met.as_ref().is_ok_and(|(_, merged)| *merged != change.new) {
            cautions.push("You have changed this file too. The two will be merged.".into());
        }
        if index.is_some_and(|index| index.loses_uncommitted_work(&change)) {
            cautions.push("This takes back work that you had not committed.".into());
        }
        if new_kind == Some(Kind::Executable) && old_kind != new_kind {
            cautions.push("It becomes executable.".into());
        }
        if new_kind.is_some()
            && change
                .path
                .split('/')
                .any(|name| SELF_RUNNING.contains(&name))
        {
            cautions
                .push("Your editor, shell, package manager or CI may run this by itself.".into());
        }
        let (change_kind, diff) = difference(change.base.as_ref(), change.new.as_ref());
        FileChange {
            digest: change.digest(),
            path: change.path,
            change: change_kind,
            diff,
            obstacle: met.err(),
            cautions,
        }
    }

    fn hold(&self, change: &Change) -> Option<Obstacle> {
        let (tool, verb) = if change.new.is_some() {
            ("write_file", "writing")
        } else {
            ("delete_file", "deleting")
        };
        let link = change.new.as_ref().filter(|new| new.kind == Kind::Link);
        let reason = if self.copy.is_protected(&change.path) {
            "it is in Paddock's own data".into()
        } else if link.is_some_and(|link| {
            !self.stays_inside(&change.path, &String::from_utf8_lossy(&link.bytes))
        }) {
            "it is a link that points out of the folder, or into .git".into()
        } else {
            format!("{verb} it is {}", (self.forbids)(tool, &change.path)?)
        };
        Some(Obstacle::Held { reason })
    }

    /// `..` may only lead the target, because after another link it would climb from somewhere else.
    fn stays_inside(&self, path: &str, target: &str) -> bool {
        let names = || target.split('/').filter(|name| !matches!(*name, "" | "."));
        let climbs = names().take_while(|name| *name == "..").count();
        let escapes_through_another_link = self
            .files
            .canonicalize(path)
            .is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        !target.starts_with('/')
            && climbs <= tree::folders_of(path).count()
            && !names()
                .skip(climbs)
                .any(|name| name == ".." || tree::is_git_name(name))
            && !escapes_through_another_link
    }

    /// The user's file as it is, and as it would be with the change.
    pub fn meet(
        &self,
        folder: &Dir,
        change: &Change,
    ) -> Result<(Option<Content>, Option<Content>), Obstacle> {
        self.hold(change).map_or(Ok(()), Err)?;
        let reason = match tree::look(folder, &change.path) {
            Ok(theirs) => match (merge(&change.base, &change.new, &theirs), &theirs) {
                (Ok(merged), _) => return Ok((theirs, merged)),
                (_, None) => "you have deleted this file since the run began".into(),
                _ if change.base.is_none() => "your folder has another file of this name".into(),
                _ => "you have changed this file since the run began, and the changes cannot be merged".into(),
            },
            Err(error) => format!("something else is in its place in your folder ({error})"),
        };
        Err(Obstacle::Conflict { reason })
    }
}

pub(super) fn difference(old: Option<&Content>, new: Option<&Content>) -> (ChangeKind, Diff) {
    let [old_bytes, new_bytes] =
        [old, new].map(|content| content.map_or(&[][..], |content| &content.bytes));
    let mut diff = if old_bytes.len().max(new_bytes.len()) > MAX_SHOWN_BYTES {
        Diff::noted(format!(
            "Too large to show: {} bytes before and {} after.",
            old_bytes.len(),
            new_bytes.len()
        ))
    } else {
        Diff::between(old_bytes, new_bytes)
    };
    let kind_note = match (old.map(|old| old.kind), new.map(|new| new.kind)) {
        (_, Some(Kind::Link)) => Some("A symbolic link. The text is its target."),
        (Some(Kind::Link), _) => Some("It was a symbolic link."),
        (Some(Kind::Executable), Some(Kind::File)) => Some("No longer executable."),
        (Some(Kind::File), Some(Kind::Executable)) => Some("Now executable."),
        _ => None,
    };
    diff.note = diff.note.or(kind_note.map(str::to_owned));
    let kind = match (old, new) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    (kind, diff)
}
