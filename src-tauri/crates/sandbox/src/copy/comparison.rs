//! The copy, its base and the user's folder, open for comparing one file at a time.

use super::blobs::Blobs;
use super::ignore_rules::IgnoreRules;
use super::manifest::Manifest;
use super::merge::merge;
use super::review::Obstacle;
use super::scan::{Scan, scan};
use super::tree::{self, Content, Kind};
use super::{Forbids, WorkingCopy, modes, open};
use cap_std::fs::Dir;
use paddock_core::approval::ChangeKind;
use paddock_core::diff::Diff;
use std::io;

const MAX_SHOWN_BYTES: usize = 2 << 20;

/// A path whose content in the copy differs from its base.
pub(super) struct Change {
    pub path: String,
    pub base: Option<Content>,
    pub new: Option<Content>,
}

impl Change {
    pub fn digest(&self) -> String {
        let Some(Content { kind, mode, bytes }) = &self.new else {
            return "deleted".into();
        };
        format!(
            "{kind:?}-{:o}-{}",
            mode.unwrap_or(0),
            paddock_core::digest(bytes)
        )
    }
}

/// The user's file as it is, and as it would be with a change.
pub(super) struct Meeting {
    pub theirs: Option<Content>,
    pub merged: Option<Content>,
}

pub(super) struct Comparison<'a> {
    pub copy: &'a WorkingCopy,
    pub manifest: Manifest,
    pub blobs: Blobs,
    pub files: Dir,
    pub forbids: Forbids<'a>,
}

impl WorkingCopy {
    pub(super) fn compare<'a>(&'a self, forbids: Forbids<'a>) -> io::Result<Comparison<'a>> {
        let manifest = self.manifest()?;
        let mut comparison = Comparison {
            copy: self,
            manifest,
            blobs: self.blobs()?,
            files: open(&self.files())?,
            forbids,
        };
        if comparison.manifest.applying
            && let Ok(folder) = open(&self.folder)
            && comparison.mismatch(&folder).is_none()
        {
            comparison.settle_crashed_apply(&folder)?;
        }
        Ok(comparison)
    }
}

impl Comparison<'_> {
    pub fn save(&self) -> io::Result<()> {
        self.blobs.sync()?;
        self.copy.save(&self.manifest)
    }

    pub fn scan(&self) -> io::Result<Scan> {
        scan(
            &self.files,
            &self.manifest.base,
            &IgnoreRules::of(&self.manifest),
        )
    }

    pub fn base(&self, path: &str) -> io::Result<Option<Content>> {
        self.blobs.content(self.manifest.base.get(path).copied())
    }

    pub fn change(&self, path: &str) -> io::Result<Option<Change>> {
        let base = self.base(path)?;
        let mut new = tree::look_past_replacements(&self.files, path)?;
        if let (Some(base), Some(new)) = (
            base.as_ref().filter(|base| base.kind != Kind::Link),
            &mut new,
        ) {
            new.mode = base
                .mode
                .zip(new.mode)
                .map(|(base, now)| modes::delivered(base, now));
        }
        Ok((base != new).then(|| Change {
            path: path.into(),
            base,
            new,
        }))
    }

    /// What is in the way of a new file is left to the caller, since the same Apply may delete it.
    pub fn meet(&self, folder: &Dir, change: &Change) -> Result<Meeting, Obstacle> {
        if let Some(reason) = self.reason_to_hold(change) {
            return Err(Obstacle::Held { reason });
        }
        let reason = match tree::look_past_replacements(folder, &change.path) {
            Ok(theirs) => match merge(&change.base, &change.new, &theirs) {
                Ok(merged) => return Ok(Meeting { theirs, merged }),
                _ if theirs.is_none() => "you have deleted this file since the run began".into(),
                _ if change.base.is_none() => "your folder has another file of this name".into(),
                _ => "you have changed this file since the run began, and the changes cannot be merged".into(),
            },
            Err(error) => format!("something else is in its place in your folder ({error})"),
        };
        Err(Obstacle::Conflict { reason })
    }

    fn reason_to_hold(&self, change: &Change) -> Option<String> {
        if self.copy.is_protected(&change.path) {
            return Some("it is in Paddock's own data".into());
        }
        let link = change.new.as_ref().filter(|new| new.kind == Kind::Link);
        if link.is_some_and(|link| {
            !self.stays_inside(&change.path, &String::from_utf8_lossy(&link.bytes))
        }) {
            return Some("it is a link that points out of the folder, or into .git".into());
        }
        let (tool, verb) = if change.new.is_some() {
            ("write_file", "writing")
        } else {
            ("delete_file", "deleting")
        };
        Some(format!(
            "{verb} it is {}",
            (self.forbids)(tool, &change.path)?
        ))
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
}

pub(super) fn bytes_of(content: Option<&Content>) -> &[u8] {
    content.map_or(&[], |content| &content.bytes)
}

pub(super) fn difference(old: Option<&Content>, new: Option<&Content>) -> (ChangeKind, Diff) {
    let old_bytes = bytes_of(old);
    let new_bytes = bytes_of(new);
    let mut diff = if old_bytes.len().max(new_bytes.len()) > MAX_SHOWN_BYTES {
        Diff::noted(format!(
            "Too large to show: {} bytes before and {} after.",
            old_bytes.len(),
            new_bytes.len()
        ))
    } else {
        Diff::between(old_bytes, new_bytes)
    };
    let modes = old
        .and_then(|old| old.mode)
        .zip(new.and_then(|new| new.mode));
    let kind_note = match (old.map(|old| old.kind), new.map(|new| new.kind), modes) {
        (_, Some(Kind::Link), _) => Some("A symbolic link. The text is its target.".into()),
        (Some(Kind::Link), ..) => Some("It was a symbolic link.".into()),
        (Some(Kind::Executable), Some(Kind::File), _) => Some("No longer executable.".into()),
        (Some(Kind::File), Some(Kind::Executable), _) => Some("Now executable.".into()),
        (.., Some((old, new))) if old != new => {
            Some(format!("Its permissions change from {old:o} to {new:o}."))
        }
        _ => None,
    };
    diff.note = diff
        .note
        .into_iter()
        .chain(kind_note)
        .reduce(|first, second| format!("{first} {second}"));
    let kind = match (old, new) {
        (None, _) => ChangeKind::Added,
        (_, None) => ChangeKind::Deleted,
        _ => ChangeKind::Modified,
    };
    (kind, diff)
}
