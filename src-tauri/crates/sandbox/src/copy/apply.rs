//! Writing reviewed changes to the user's folder, and taking them back.
//!
//! What each file held is on disk before it is replaced, and each is replaced in one step. So after a
//! crash half-way, applying again finishes the job and undoing reverses it.

use super::merge::merge;
use super::review::Comparison;
use super::scan::Suspect;
use super::{Entry, Forbids, WorkingCopy, open, set_entry, tree};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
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

impl Applied {
    fn note(&mut self, path: &str, result: Result<(), String>) {
        match result {
            Ok(()) => self.applied.push(path.into()),
            Err(reason) => self.skipped.push(Skipped {
                path: path.into(),
                reason,
            }),
        }
    }
}

/// One file of one Apply.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Delivery {
    path: String,
    /// The user's file before and after.
    theirs: Option<Entry>,
    written: Option<Entry>,
    /// The permissions of the user's file, for putting back one that was deleted.
    mode: Option<u32>,
    /// The base before and after.
    old_base: Option<Entry>,
    new_base: Option<Entry>,
}

impl WorkingCopy {
    /// Applies each file that can be applied, and moves its base forward. Nothing may be running in the copy.
    pub fn apply(&self, selection: &[Reviewed], forbids: Forbids<'_>) -> Result<Applied> {
        let apply = || {
            self.compare(forbids)?
                .apply(&open(&self.folder)?, selection)
        };
        apply().explain(
            Code::Workspace,
            format!("Cannot apply the changes to {}", self.folder.display()),
        )
    }

    /// Takes back the last Apply. Its changes can then be reviewed again, and the user's later edits stay.
    pub fn undo_apply(&self) -> Result<Applied> {
        let undo = || self.compare(&|_, _| None)?.undo(&open(&self.folder)?);
        undo().explain(
            Code::Workspace,
            format!("Cannot undo the changes to {}", self.folder.display()),
        )
    }
}

impl Comparison<'_> {
    fn apply(mut self, folder: &Dir, selection: &[Reviewed]) -> io::Result<Applied> {
        // Only a path that the scan finds is taken, which rules out `..` and `.git`.
        let suspects = self.scan()?.suspects;
        let cut_short = std::mem::replace(&mut self.manifest.applying, true);
        let mut done = self
            .manifest
            .applies
            .pop_if(|_| cut_short)
            .unwrap_or_default();
        let (mut outcome, earlier) = (Applied::default(), self.manifest.applies.len());
        // Deletions go first, since a folder may take a file's place.
        for deletions in [true, false] {
            let mut planned = Vec::new();
            for reviewed in selection
                .iter()
                .filter(|reviewed| (reviewed.digest == "deleted") == deletions)
            {
                match self.plan(folder, reviewed, &suspects) {
                    Ok(delivery) => planned.push(delivery),
                    Err(reason) => outcome.note(&reviewed.path, Err(reason)),
                }
            }
            if !planned.is_empty() {
                self.record(earlier, [done.as_slice(), &planned].concat())?;
            }
            for delivery in planned {
                let result = self.replace(folder, &delivery, delivery.theirs, delivery.written);
                if result.is_ok() {
                    set_entry(&mut self.manifest.base, &delivery.path, delivery.new_base);
                    done.push(delivery.clone());
                }
                outcome.note(&delivery.path, result);
            }
        }
        self.manifest.applying = false;
        self.record(earlier, done).map(|()| outcome)
    }

    fn record(&mut self, earlier_applies: usize, deliveries: Vec<Delivery>) -> io::Result<()> {
        self.manifest.applies.truncate(earlier_applies);
        self.manifest
            .applies
            .extend((!deliveries.is_empty()).then_some(deliveries));
        self.blobs.sync()?;
        self.copy.save(&self.manifest)
    }

    fn plan(
        &self,
        folder: &Dir,
        Reviewed { path, digest }: &Reviewed,
        suspects: &BTreeMap<String, Suspect>,
    ) -> Result<Delivery, String> {
        if let Suspect::Unusable(reason) = suspects.get(path).ok_or("it has no change to apply")? {
            return Err(format!("held back: {reason}"));
        }
        let change = self.change(path).map_err(|error| error.to_string())?;
        let change = change
            .filter(|change| change.digest() == *digest)
            .ok_or("it has changed since it was reviewed")?;
        let (theirs, written) = self
            .meet(folder, &change)
            .map_err(|obstacle| obstacle.to_string())?;
        let store = |content| self.blobs.store(content).map_err(|error| error.to_string());
        let (old_base, new_base) = (self.manifest.base.get(path).copied(), store(&change.new)?);
        Ok(Delivery {
            path: path.clone(),
            theirs: if theirs == change.base {
                old_base
            } else {
                store(&theirs)?
            },
            written: if written == change.new {
                new_base
            } else {
                store(&written)?
            },
            mode: folder
                .symlink_metadata(path)
                .ok()
                .map(|metadata| platform::mode(&metadata)),
            old_base,
            new_base,
        })
    }

    /// Makes the change from one version to another in the user's file, whatever that holds by now.
    fn replace(
        &self,
        folder: &Dir,
        Delivery { path, mode, .. }: &Delivery,
        from: Option<Entry>,
        to: Option<Entry>,
    ) -> Result<(), String> {
        let failed = |error: io::Error| format!("it could not be written: {error}");
        let (from, to) = (
            self.blobs.content(from).map_err(failed)?,
            self.blobs.content(to).map_err(failed)?,
        );
        let now = tree::look(folder, path).map_err(failed)?;
        match merge(&from, &to, &now)
            .map_err(|_| "conflict: you have changed the same lines since")?
        {
            merged if merged == now => Ok(()),
            Some(merged) => tree::write(folder, path, &merged, *mode).map_err(failed),
            // A folder stays if the base has other files in it.
            None => tree::delete(folder, path, &|kept| self.has_other_files_in(kept, path))
                .map_err(failed),
        }
    }

    fn has_other_files_in(&self, folder: &str, but_for: &str) -> bool {
        let prefix = format!("{folder}/");
        self.manifest
            .base
            .range(prefix.clone()..)
            .take_while(|(path, _)| path.starts_with(&prefix))
            .any(|(path, _)| path != but_for)
    }

    /// A file that cannot be put back stays on record, for another try.
    fn undo(mut self, folder: &Dir) -> io::Result<Applied> {
        let (mut results, mut left) = (BTreeMap::new(), Vec::new());
        for delivery in self.manifest.applies.pop().into_iter().flatten().rev() {
            let result = self.replace(folder, &delivery, delivery.written, delivery.theirs);
            match result {
                Ok(()) => set_entry(&mut self.manifest.base, &delivery.path, delivery.old_base),
                Err(_) => left.insert(0, delivery.clone()),
            }
            results.insert(delivery.path, result);
        }
        let mut outcome = Applied::default();
        results
            .into_iter()
            .for_each(|(path, result)| outcome.note(&path, result));
        self.manifest.applying = false;
        self.record(self.manifest.applies.len(), left)
            .map(|()| outcome)
    }
}
