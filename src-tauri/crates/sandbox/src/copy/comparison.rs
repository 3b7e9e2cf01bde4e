//! The copy, its base and the user's folder, open for comparing one file at a time.

use super::hollow::Hollow;
use super::{
    Context, Forbids, NOTHING_FORBIDDEN, UNWRITABLE, WorkingCopy,
    blobs::Blobs,
    ignore_rules::IgnoreRules,
    manifest::{Entry, Manifest, set_entry},
    merge::{holds_change, merge},
    modes, open,
    review::Obstacle,
    scan::{Scan, Suspect, scan},
    tree::{self, Content, Kind, bytes_of},
};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::{Result, approval::ChangeKind, diff::Diff, tool_kind::ToolKind};
use std::{io, sync::OnceLock};

const MAX_SHOWN_BYTES: usize = 2 << 20;

/// A path whose content in the copy differs from its base.
pub(super) struct Change {
    pub path: String,
    pub base: Option<Content>,
    pub new: Option<Content>,
}

impl Change {
    /// Of the new content.
    pub fn digest(&self) -> String {
        let Some(Content { kind, mode, bytes }) = &self.new else {
            return "deleted".into();
        };
        let digest = paddock_core::digest(bytes);
        format!("{kind:?}-{:o}-{digest}", mode.unwrap_or(0))
    }

    /// Of both sides, since the hunks are others once some of them have been applied.
    pub fn version(&self) -> String {
        let base = paddock_core::digest(bytes_of(&self.base));
        format!("{}-{base:.16}", self.digest())
    }

    pub fn kind(&self) -> ChangeKind {
        match (&self.base, &self.new) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    }

    pub fn diff(&self) -> Diff {
        let old = bytes_of(&self.base);
        let new = bytes_of(&self.new);
        let mut diff = if old.len().max(new.len()) > MAX_SHOWN_BYTES {
            Diff::noted(format!(
                "Too large to show: {} bytes before and {} after.",
                old.len(),
                new.len()
            ))
        } else {
            Diff::between(old, new)
        };
        diff.note = match (diff.note, self.note()) {
            (Some(first), Some(second)) => Some(format!("{first} {second}")),
            (first, second) => first.or(second),
        };
        diff
    }

    /// What the lines do not show.
    fn note(&self) -> Option<String> {
        if self.new.as_ref().is_some_and(Content::is_link) {
            return Some("A symbolic link. The text is its target.".into());
        }
        let base = self.base.as_ref()?;
        if base.is_link() {
            return Some("It was a symbolic link.".into());
        }
        let new = self.new.as_ref()?;
        match (base.kind, new.kind, base.mode.zip(new.mode)) {
            (Kind::Executable, Kind::File, _) => Some("No longer executable.".into()),
            (Kind::File, Kind::Executable, _) => Some("Now executable.".into()),
            (.., Some((old, new))) if old != new => {
                Some(format!("Its permissions change from {old:o} to {new:o}."))
            }
            _ => None,
        }
    }
}

/// The user's file as it is, and as it would be with a change.
pub(super) struct Preview {
    pub theirs: Option<Content>,
    pub merged: Option<Content>,
}

pub(super) struct Comparison<'a> {
    pub copy: &'a WorkingCopy,
    pub manifest: Manifest,
    pub blobs: Blobs,
    pub files: Dir,
    pub hollow: Hollow,
    pub forbids: Forbids<'a>,
    /// Whether the run's branch is still in the user's repository, once that has been looked up.
    pub has_branch: OnceLock<bool>,
}

impl WorkingCopy {
    pub(super) fn compare<'a>(&'a self, forbids: Forbids<'a>) -> io::Result<Comparison<'a>> {
        let mut comparison = Comparison {
            // First, since it keeps the rest from changing under the reader.
            hollow: self.hollow_files()?,
            copy: self,
            manifest: self.manifest()?,
            blobs: self.blobs()?,
            files: open(&self.files())?,
            forbids,
            has_branch: OnceLock::new(),
        };
        if comparison.manifest.applying
            && let Ok(folder) = open(&self.folder)
            && comparison.mismatch(&folder).is_none()
        {
            comparison.settle_crashed_apply(&folder)?;
        }
        Ok(comparison)
    }

    pub(super) fn edit_manifest(&self, edit: impl FnOnce(&mut Manifest)) -> Result<()> {
        let mut comparison = self.compare(NOTHING_FORBIDDEN).context(UNWRITABLE)?;
        edit(&mut comparison.manifest);
        comparison.save().context(UNWRITABLE)
    }
}

impl Comparison<'_> {
    pub fn save(&self) -> io::Result<()> {
        self.blobs.sync()?;
        self.copy.save(&self.manifest)
    }

    pub fn scan(&self) -> io::Result<Scan> {
        let rules = IgnoreRules::of(&self.manifest);
        let base = &self.manifest.base;
        let mut scan = scan(&self.files, base, &rules, &mut |_, _| {})?;
        scan.suspects
            .retain(|path, _| !self.hollow.is_as_in(base, path));
        scan.suspects.extend(
            self.hollow
                .changed_from(base)
                .map(|path| (path.clone(), Suspect::Gone)),
        );
        Ok(scan)
    }

    pub fn base(&self, path: &str) -> io::Result<Option<Content>> {
        self.blobs.content_at(&self.manifest.base, path)
    }

    pub fn in_copy(&self, path: &str) -> io::Result<Option<Content>> {
        match self.hollow.entry(path) {
            Some(entry) => self.blobs.content(Some(entry)),
            None => tree::look_past_replacements(&self.files, path),
        }
    }

    pub fn set_base(&mut self, path: &str, entry: Option<Entry>) {
        set_entry(&mut self.manifest.base, path, entry);
    }

    pub fn change(&self, path: &str) -> io::Result<Option<Change>> {
        let base = self.base(path)?;
        let mut new = self.in_copy(path)?;
        if let Some(base) = &base
            && !base.is_link()
            && let Some(new) = &mut new
        {
            let both = base.mode.zip(new.mode);
            new.mode = both.map(|(base, now)| modes::delivered(base, now));
        }
        if base == new {
            return Ok(None);
        }
        Ok(Some(Change {
            path: path.into(),
            base,
            new,
        }))
    }

    /// What is in the way of a new file is left to the caller, since the same Apply may delete it.
    pub fn preview(&self, folder: &Dir, change: &Change) -> Result<Preview, Obstacle> {
        if let Some(reason) = self.reason_to_hold(change) {
            return Err(Obstacle::Held { reason });
        }
        // Policy has judged the agent's spelling, and not the file that would be written.
        if change.base.is_none() && tree::is_spelt_otherwise(folder, &change.path) {
            return Err(Obstacle::Held {
                reason: "your folder spells this name another way".into(),
            });
        }
        let theirs =
            tree::look_past_replacements(folder, &change.path).map_err(Obstacle::place_taken)?;
        let reason = match merge(&change.base, &change.new, &theirs) {
            Ok(merged) => return Ok(Preview { theirs, merged }),
            _ if holds_change(&change.base, &change.new, &theirs) => {
                return Ok(Preview {
                    merged: theirs.clone(),
                    theirs,
                });
            }
            _ if theirs.is_none() => "you have deleted this file since the run began",
            _ if change.base.is_none() => "your folder has another file of this name",
            _ => "you have changed this file since the run began, and the changes cannot be merged",
        };
        Err(Obstacle::Conflict {
            reason: reason.into(),
        })
    }

    fn reason_to_hold(&self, change: &Change) -> Option<String> {
        if self.copy.is_protected(&change.path) {
            return Some("it is in Paddock's own data".into());
        }
        if let Some(new) = &change.new
            && new.is_link()
            && !self.stays_inside(&change.path, &String::from_utf8_lossy(&new.bytes))
        {
            return Some("it is a link that points out of the folder, or into .git".into());
        }
        let forbids = |tool| (self.forbids)(tool, &change.path);
        match change.new {
            Some(_) => forbids(ToolKind::Write).map(|why| format!("writing it is {why}")),
            None => forbids(ToolKind::Delete).map(|why| format!("deleting it is {why}")),
        }
    }

    /// `..` may only lead the target, because after another link it would climb from elsewhere.
    fn stays_inside(&self, path: &str, target: &str) -> bool {
        let names = || target.split('/').filter(|name| !matches!(*name, "" | "."));
        let climbs = names().take_while(|name| *name == "..").count();
        let is_plain =
            |name: &str| name != ".." && !tree::is_git_name(name) && platform::is_plain_name(name);
        let resolved = self.files.canonicalize(path);
        let escapes_through_another_link =
            resolved.is_err_and(|error| error.kind() != io::ErrorKind::NotFound);
        !target.starts_with('/')
            && climbs <= tree::folders_of(path).count()
            && names().skip(climbs).all(is_plain)
            && !escapes_through_another_link
    }
}
