//! Writing reviewed changes to the user's folder.

use super::review::{Change, Comparison};
use super::{Entry, Forbids, WorkingCopy, open, tree};
use cap_std::fs::Dir;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use serde::{Deserialize, Serialize};
use std::io;
use ts_rs::TS;

/// A change as the user saw it.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct Reviewed {
    pub path: String,
    pub digest: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Applied {
    pub applied: Vec<String>,
    pub skipped: Vec<Skipped>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
}

impl WorkingCopy {
    /// Applies each file that can be applied, and moves its base forward. Nothing may be running in the copy.
    pub fn apply(&self, selection: &[Reviewed], forbids: Forbids<'_>) -> Result<Applied> {
        let apply = || {
            let (mut comparison, folder) = (self.compare(forbids)?, open(&self.folder)?);
            let outcome = comparison.apply(&folder, selection)?;
            self.save(&comparison.manifest).map(|()| outcome)
        };
        apply().explain(Code::Workspace, format!("Cannot apply the changes to {}", self.folder.display()))
    }
}

impl Comparison<'_> {
    fn apply(&mut self, folder: &Dir, selection: &[Reviewed]) -> io::Result<Applied> {
        // Only a path that the scan finds is taken, which rules out `..` and `.git`.
        let suspects = self.scan()?.suspects;
        // Deletions go first, since a folder may take a file's place.
        let mut selection: Vec<_> = selection.iter().collect();
        selection.sort_by_key(|reviewed| reviewed.digest != "deleted");
        let mut outcome = Applied::default();
        for Reviewed { path, digest } in selection {
            let applied = match suspects.get(path) {
                Some(None) => self.apply_one(folder, path, digest),
                Some(Some(reason)) => Err(format!("held back: {reason}")),
                None => Err("it has no change to apply".into()),
            };
            match applied {
                Ok(()) => outcome.applied.push(path.clone()),
                Err(reason) => outcome.skipped.push(Skipped { path: path.clone(), reason }),
            }
        }
        Ok(outcome)
    }

    fn apply_one(&mut self, folder: &Dir, path: &str, digest: &str) -> Result<(), String> {
        let change = self.change(path).map_err(|error| error.to_string())?;
        let change = change.filter(|change| change.digest() == digest).ok_or("it has changed since it was reviewed")?;
        match self.hold(&change).or_else(|| self.conflict(&change)) {
            Some(obstacle) => Err(obstacle.to_string()),
            None => self.deliver(folder, change).map_err(|error| format!("it could not be written: {error}")),
        }
    }

    fn deliver(&mut self, folder: &Dir, Change { path, new, .. }: Change) -> io::Result<()> {
        let delivered_already = tree::look(folder, &path)? == new;
        match new {
            Some(new) => {
                let entry = Entry { kind: new.kind, blob: self.blobs.add(&new.bytes)?, stamp: None };
                if !delivered_already {
                    tree::write(folder, &path, &new)?;
                }
                self.manifest.base.insert(path, entry);
            }
            None => {
                if !delivered_already {
                    tree::delete(folder, &path, &|kept| self.files.is_dir(kept))?;
                }
                self.manifest.base.remove(&path);
            }
        }
        Ok(())
    }
}
