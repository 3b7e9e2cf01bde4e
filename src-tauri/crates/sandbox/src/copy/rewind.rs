//! Putting the copy back to before a step.

use super::{
    Context,
    checkpoints::{Checkpoint, Checkpoints, TICKED, USERS_EDITS},
    ignore_rules::is_cache,
    merge::merge,
    tree::{self, Content, same_data},
    write::{self, Writer},
};
use paddock_core::{changes::IN_TERMINAL, event::ChangeCount, prelude::*};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    io,
    path::Path,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Rewound {
    pub changes: ChangeCount,
    /// What those steps made and the rewind has left, being unrecorded or unable to move back.
    pub kept: Vec<String>,
    /// The files that it has changed.
    pub paths: Vec<String>,
}

/// The copy as it was before some steps.
pub(super) struct EarlierState<'a> {
    checkpoints: &'a Checkpoints,
    steps: Vec<Checkpoint>,
    /// What each path that these steps touched held.
    files: BTreeMap<String, Option<Content>>,
    /// Files that stay where a step moved them, since the user has taken their old place.
    unmoved: BTreeSet<String>,
}

impl Checkpoints {
    /// Takes back the first of the steps `later` that changed anything, and all after it.
    /// The rewind is recorded as `own_id`, so that it can be taken back in turn.
    /// A process that still runs in the copy may change the files again.
    pub fn rewind(&mut self, later: &HashSet<String>, own_id: &str) -> Result<Rewound> {
        self.catch_up()?;
        let earlier = self.before(later).context("Cannot read the checkpoints")?;
        if earlier.steps.is_empty() {
            let why = "No file has changed from this step on, so there is nothing to take back.";
            return Err(Problem::new(Code::NotFound, why));
        }
        let kept = earlier.restore();
        let effects = self.take(own_id)?;
        Ok(Rewound {
            changes: effects.changes,
            paths: effects.files.into_iter().map(|file| file.path).collect(),
            kept: kept.context("The rewind stopped half-way")?,
        })
    }

    pub(super) fn before(&self, later: &HashSet<String>) -> io::Result<EarlierState<'_>> {
        let steps: Vec<_> = self
            .copy
            .history()
            .into_iter()
            .skip_while(|step| !later.contains(&step.id))
            .filter(|step| step.id != USERS_EDITS)
            .filter(|step| !step.id.starts_with(IN_TERMINAL) || later.contains(&step.id))
            .collect();
        let base = self.copy.manifest()?.base;
        let new_ignored: Vec<_> = steps.iter().flat_map(|step| &step.ignored).collect();
        let was_made = |path: &Path| new_ignored.iter().any(|made| path.starts_with(made));
        let changes = steps.iter().flat_map(|step| &step.changes);
        let touched: HashSet<_> = changes.map(|(path, ..)| path).collect();
        let stays = |path: &String| !touched.contains(path);
        let is_blocked = |path: &str| tree::first_in_the_way(&self.files, path, stays).is_some();

        let mut earlier = EarlierState {
            checkpoints: self,
            steps: Vec::new(),
            files: BTreeMap::new(),
            unmoved: BTreeSet::new(),
        };
        for step in steps.iter().rev() {
            let mut returning = Vec::new();
            for (path, before, after) in &step.changes {
                // A ticked file belongs to the step that made it, not to the moment of ticking.
                if step.id == TICKED && !was_made(Path::new(path)) {
                    continue;
                }
                let from = self.blobs.content(*after)?;
                let to = self.blobs.content(*before)?;
                let merged = merge(&from, &to, &earlier.content(path)?);
                if from.is_none() && to.is_some() {
                    returning.push((path, to, merged.is_err() || is_blocked(path)));
                }
                // Only an edit of the user's can conflict, and the base is their version.
                let wanted = merged.or_else(|_| self.blobs.content_at(&base, path))?;
                earlier.files.insert(path.clone(), wanted);
            }
            returning.retain(|(path, _, is_taken)| *is_taken || earlier.has_file_in_the_way(path));
            let displaced: Vec<_> = returning
                .into_iter()
                .map(|(_, content, _)| content)
                .collect();
            if !displaced.is_empty() {
                earlier.keep_moved(step, &displaced)?;
            }
        }
        for path in steps.iter().flat_map(|step| &step.unusable) {
            let content = earlier.content(path)?;
            earlier.files.insert(path.clone(), content);
        }
        earlier.steps = steps;
        Ok(earlier)
    }
}

impl EarlierState<'_> {
    /// Among the paths that the steps touched, which can stay for an edit of the user's.
    fn has_file_in_the_way(&self, path: &str) -> bool {
        let inside = format!("{path}/");
        let mut below = self
            .files
            .range(inside.clone()..)
            .take_while(|(other, _)| other.starts_with(&inside));
        below.any(|(_, content)| content.is_some())
            || tree::folders_of(path).any(|folder| matches!(self.files.get(folder), Some(Some(_))))
    }

    /// Keeps the files that `step` added with a content that cannot return to its old place.
    fn keep_moved(&mut self, step: &Checkpoint, displaced: &[Option<Content>]) -> io::Result<()> {
        for (path, before, after) in &step.changes {
            if before.is_none()
                && let Some(wanted @ None) = self.files.get_mut(path)
            {
                let added = self.checkpoints.blobs.content(*after)?;
                if displaced.iter().any(|content| same_data(content, &added)) {
                    *wanted = added;
                    self.unmoved.insert(path.clone());
                }
            }
        }
        Ok(())
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.checkpoints.tip.keys().chain(self.files.keys())
    }

    pub fn content(&self, path: &str) -> io::Result<Option<Content>> {
        let Checkpoints { blobs, tip, .. } = self.checkpoints;
        match self.files.get(path) {
            Some(content) => Ok(content.clone()),
            None => blobs.content_at(tip, path),
        }
    }

    /// Returns what could not be taken back.
    fn restore(&self) -> io::Result<Vec<String>> {
        let root = &self.checkpoints.files;
        let mut kept = self.unmoved.clone();
        let holds = |path: &str, wanted: &Option<Content>| {
            tree::look_past_replacements(root, path).is_ok_and(|now| now == *wanted)
        };
        // What was added goes first, since it may be in the place of what was removed.
        for (path, wanted) in &self.files {
            if wanted.is_none() && !holds(path, wanted) {
                write::delete(root, path)?;
            }
        }
        self.restore_folders();
        for (path, wanted) in &self.files {
            if wanted.is_none() || holds(path, wanted) {
                continue;
            }
            if tree::in_the_way(root, path)?.is_empty() {
                write::put(root, path, wanted)?;
            } else {
                kept.insert(path.clone());
            }
        }
        for step in &self.steps {
            for path in &step.ignored {
                if root.symlink_metadata(path.trim_end_matches('/')).is_ok() && !is_cache(path) {
                    kept.insert(path.clone());
                }
            }
            for path in &step.unusable {
                // A name that is not UTF-8 is recorded as it is shown, and cannot be found by that.
                if path.contains(char::REPLACEMENT_CHARACTER) {
                    kept.insert(path.clone());
                }
            }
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
        for (path, mode) in folders.iter().rev() {
            if mode.is_none() {
                write::remove_if_empty(root, path);
            }
        }
        for (path, mode) in folders {
            if mode.is_some() {
                let _ = Writer::default().make_folder(root, path, mode);
            }
        }
    }
}
