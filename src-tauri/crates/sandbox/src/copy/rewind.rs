//! Putting the copy back to before a step.

use super::checkpoints::{Checkpoint, Checkpoints, TICKED, USERS_EDITS};
use super::ignore_rules::is_cache;
use super::merge::merge;
use super::tree::{self, Content, same_data};
use super::write::{self, Writer};
use paddock_core::event::ChangeCount;
use paddock_core::problem::Explain;
use paddock_core::{Code, Problem, Result};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io;
use std::path::Path;
use ts_rs::TS;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Rewound {
    pub changes: ChangeCount,
    /// What those steps made and the rewind has left: its content is not recorded, or it cannot move back.
    pub kept: Vec<String>,
}

/// The copy as it was before some steps.
pub(super) struct Earlier<'a> {
    checkpoints: &'a Checkpoints,
    steps: Vec<Checkpoint>,
    /// What each path that these steps touched held.
    files: BTreeMap<String, Option<Content>>,
    /// Files that stay where a step moved them, since the user has taken their old place.
    unmoved: BTreeSet<String>,
}

impl Checkpoints {
    /// Takes back the first of the steps `later` that changed anything, and all after it. The rewind is
    /// recorded as `own_id`, so that it can be taken back in turn. Nothing may be running in the copy.
    pub fn rewind(&mut self, later: &HashSet<String>, own_id: &str) -> Result<Rewound> {
        self.catch_up()?;
        let earlier = self
            .before(later)
            .explain(Code::Workspace, "Cannot read the checkpoints")?;
        if earlier.steps.is_empty() {
            return Err(Problem::new(
                Code::NotFound,
                "No file has changed from this step on, so there is nothing to take back.",
            ));
        }
        let kept = earlier.restore();
        let changes = self.take(own_id)?.changes;
        Ok(Rewound {
            changes,
            kept: kept.explain(Code::Workspace, "The rewind stopped half-way")?,
        })
    }

    pub(super) fn before(&self, later: &HashSet<String>) -> io::Result<Earlier<'_>> {
        let history = self
            .copy
            .history()
            .into_iter()
            .skip_while(|step| !later.contains(&step.id));
        let steps: Vec<_> = history.filter(|step| step.id != USERS_EDITS).collect();
        let base = self.copy.manifest()?.base;
        let new_ignored: Vec<_> = steps.iter().flat_map(|step| &step.ignored).collect();
        let touched: HashSet<_> = steps
            .iter()
            .flat_map(|step| &step.changes)
            .map(|(path, ..)| path)
            .collect();
        let is_blocked = |path| {
            let others = tree::in_the_way(&self.files, path).unwrap_or_default();
            others.iter().any(|other| !touched.contains(other))
        };
        let mut files = BTreeMap::new();
        let mut unmoved = BTreeSet::new();
        for step in steps.iter().rev() {
            let mut displaced = Vec::new();
            for (path, before, after) in &step.changes {
                // A ticked file belongs to the step that made it, and not to the moment when it was ticked.
                if step.id == TICKED
                    && !new_ignored
                        .iter()
                        .any(|made| Path::new(path).starts_with(made))
                {
                    continue;
                }
                let now = match files.remove(path) {
                    Some(now) => now,
                    None => self.blobs.content(self.tip.get(path).copied())?,
                };
                // Only an edit of the user's can be in the way, and the base is their version of the file.
                let merged = merge(
                    &self.blobs.content(*after)?,
                    &self.blobs.content(*before)?,
                    &now,
                );
                if before.is_some() && after.is_none() && (merged.is_err() || is_blocked(path)) {
                    displaced.push(self.blobs.content(*before)?);
                }
                files.insert(
                    path.clone(),
                    merged.or_else(|_| self.blobs.content(base.get(path).copied()))?,
                );
            }
            for (path, content) in self.destinations(step, &displaced)? {
                if let Some(wanted @ None) = files.get_mut(path) {
                    *wanted = content;
                    unmoved.insert(path.clone());
                }
            }
        }
        for path in steps.iter().flat_map(|step| &step.unusable) {
            if !files.contains_key(path) {
                files.insert(
                    path.clone(),
                    self.blobs.content(self.tip.get(path).copied())?,
                );
            }
        }
        Ok(Earlier {
            checkpoints: self,
            steps,
            files,
            unmoved,
        })
    }

    /// The files that a step added with one of these contents.
    fn destinations<'a>(
        &self,
        step: &'a Checkpoint,
        contents: &[Option<Content>],
    ) -> io::Result<Vec<(&'a String, Option<Content>)>> {
        let mut found = Vec::new();
        if contents.is_empty() {
            return Ok(found);
        }
        for (path, _, after) in step
            .changes
            .iter()
            .filter(|(_, before, _)| before.is_none())
        {
            let added = self.blobs.content(*after)?;
            if contents.iter().any(|content| same_data(content, &added)) {
                found.push((path, added));
            }
        }
        Ok(found)
    }
}

impl Earlier<'_> {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.checkpoints.tip.keys().chain(self.files.keys())
    }

    pub fn content(&self, path: &str) -> io::Result<Option<Content>> {
        match self.files.get(path) {
            Some(content) => Ok(content.clone()),
            None => self
                .checkpoints
                .blobs
                .content(self.checkpoints.tip.get(path).copied()),
        }
    }

    /// Returns what could not be taken back.
    fn restore(&self) -> io::Result<Vec<String>> {
        let root = &self.checkpoints.files;
        let mut kept = self.unmoved.clone();
        let differs = |path: &str, wanted: &Option<Content>| {
            !tree::look_past_replacements(root, path).is_ok_and(|now| now == *wanted)
        };
        // What was added goes first, since it may be in the place of what was removed.
        for (path, _) in self
            .files
            .iter()
            .filter(|(path, wanted)| wanted.is_none() && differs(path, wanted))
        {
            write::delete(root, path)?;
        }
        self.restore_folders();
        for (path, wanted) in self
            .files
            .iter()
            .filter(|(path, wanted)| wanted.is_some() && differs(path, wanted))
        {
            if tree::in_the_way(root, path)?.is_empty() {
                write::put(root, path, wanted.as_ref())?;
            } else {
                kept.insert(path.clone());
            }
        }
        for step in &self.steps {
            let still_there = |path: &&String| {
                root.symlink_metadata(path.trim_end_matches('/')).is_ok() && !is_cache(path)
            };
            kept.extend(step.ignored.iter().filter(still_there).cloned());
            // A name that is not UTF-8 is on record only as it is shown, and cannot be found by that.
            kept.extend(
                step.unusable
                    .iter()
                    .filter(|path| path.contains(char::REPLACEMENT_CHARACTER))
                    .cloned(),
            );
        }
        Ok(kept.into_iter().collect())
    }

    /// A folder that still holds something, such as a file of the user's, stays.
    fn restore_folders(&self) {
        let root = &self.checkpoints.files;
        let mut folders = BTreeMap::new();
        for (path, before, _) in self.steps.iter().rev().flat_map(|step| &step.folders) {
            folders.insert(path, *before);
        }
        for (path, _) in folders.iter().rev().filter(|(_, mode)| mode.is_none()) {
            let _ = tree::parent(root, path).and_then(|(dir, name)| dir.remove_dir(name));
        }
        for (path, mode) in folders.iter().filter(|(_, mode)| mode.is_some()) {
            let _ = Writer::default().make_folder(root, path, *mode);
        }
    }
}
