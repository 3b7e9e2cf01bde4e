//! What each step changed in the copy, and rewinding to before one.

use super::blobs::Blobs;
use super::ignore_rules::IgnoreRules;
use super::merge::merge;
use super::refresh::put;
use super::review::difference;
use super::scan::{Suspect, scan};
use super::tree::{self, Content};
use super::{Entry, Manifest, Tree, WorkingCopy, open, set_entry};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::approval::ChangeKind;
use paddock_core::diff::Diff;
use paddock_core::event::ChangeCount;
use paddock_core::problem::Explain;
use paddock_core::{Code, Problem, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, Write};
use ts_rs::TS;

/// The id of changes that the user's own edits brought, which a rewind leaves in place.
const USERS_EDITS: &str = "user";

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FileDiff {
    pub path: String,
    pub change: ChangeKind,
    pub diff: Diff,
}

/// One line of the checkpoint file.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    id: String,
    /// Each path with its content before and after.
    changes: Vec<(String, Option<Entry>, Option<Entry>)>,
}

/// Only the run's owner may have one, and nothing else may add to the blobs meanwhile.
pub struct Checkpoints {
    copy: WorkingCopy,
    /// The copy as of the last checkpoint.
    tip: Tree,
    files: Dir,
    blobs: Blobs,
    rules: IgnoreRules,
}

impl WorkingCopy {
    pub fn checkpoints(&self) -> Result<Checkpoints> {
        let read = || -> io::Result<_> {
            let Manifest {
                base: mut tip,
                ignore,
                ..
            } = serde_json::from_slice(&std::fs::read(self.start_file())?)?;
            for (path, _, after) in self
                .history()
                .into_iter()
                .flat_map(|checkpoint| checkpoint.changes)
            {
                set_entry(&mut tip, &path, after);
            }
            Ok(Checkpoints {
                copy: self.clone(),
                tip,
                files: open(&self.files())?,
                blobs: self.blobs()?,
                rules: IgnoreRules::new(ignore, true),
            })
        };
        read().explain(
            Code::Workspace,
            "Cannot read the working copy's checkpoints",
        )
    }

    pub fn checkpoint_diff(&self, id: &str) -> Result<Vec<FileDiff>> {
        let checkpoint = self
            .history()
            .into_iter()
            .find(|checkpoint| checkpoint.id == id)
            .ok_or_else(no_such_checkpoint)?;
        self.blobs()
            .and_then(|blobs| diffs(&blobs, &checkpoint))
            .explain(Code::Workspace, "Cannot read the checkpoint")
    }

    fn refresh_mark(&self) -> std::path::PathBuf {
        self.store.join("refreshing")
    }

    /// A line that a crash cut short is passed over. Its changes then count towards the next.
    fn history(&self) -> Vec<Checkpoint> {
        let lines = std::fs::read(self.store.join("checkpoints.jsonl")).unwrap_or_default();
        lines
            .split(|&byte| byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect()
    }
}

fn no_such_checkpoint() -> Problem {
    Problem::new(
        Code::NotFound,
        "This step has no checkpoint: it changed nothing, or its working copy was discarded.",
    )
}

fn diffs(blobs: &Blobs, checkpoint: &Checkpoint) -> io::Result<Vec<FileDiff>> {
    let describe = |(path, before, after): &(String, _, _)| {
        let (change, diff) = difference(
            blobs.content(*before)?.as_ref(),
            blobs.content(*after)?.as_ref(),
        );
        Ok(FileDiff {
            path: path.clone(),
            change,
            diff,
        })
    };
    checkpoint.changes.iter().map(describe).collect()
}

impl Checkpoints {
    /// Records what has changed since the last checkpoint. `None` if nothing has.
    pub fn take(&mut self, id: &str) -> Result<Option<ChangeCount>> {
        self.record(id)
            .explain(Code::Workspace, "Cannot take a checkpoint")
    }

    /// Records what `bring_in` changes as the user's, also if a crash cuts it short.
    pub(super) fn around_users_edits<T>(
        copy: &WorkingCopy,
        bring_in: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        copy.checkpoints()?.catch_up()?;
        File::create(copy.refresh_mark())
            .explain(Code::Workspace, "Cannot write to the working copy")?;
        let result = bring_in();
        copy.checkpoints()?.catch_up().and(result)
    }

    /// Records changes that belong to no step, such as a background process's last.
    fn catch_up(&mut self) -> Result<()> {
        let mark = self.copy.refresh_mark();
        self.take(if mark.exists() {
            USERS_EDITS
        } else {
            "stragglers"
        })?;
        let _ = std::fs::remove_file(mark);
        Ok(())
    }

    fn record(&mut self, id: &str) -> io::Result<Option<ChangeCount>> {
        let mut checkpoint = Checkpoint {
            id: id.into(),
            changes: Vec::new(),
        };
        for (path, suspect) in scan(&self.files, &self.tip, &self.rules)?.suspects {
            let stamp = match suspect {
                Suspect::Touched(stamp) => Some(stamp).filter(platform::has_settled),
                Suspect::Gone => None,
                Suspect::Unusable(_) => continue,
            };
            let Ok(now) = tree::look_past_replacements(&self.files, &path) else {
                continue;
            };
            let before = self.tip.get(&path).copied();
            if now == self.blobs.content(before)? {
                set_entry(
                    &mut self.tip,
                    &path,
                    before.map(|entry| Entry { stamp, ..entry }),
                );
            } else {
                checkpoint.changes.push((
                    path,
                    before,
                    self.blobs
                        .store(&now)?
                        .map(|entry| Entry { stamp, ..entry }),
                ));
            }
        }
        if checkpoint.changes.is_empty() {
            return Ok(None);
        }
        self.blobs.sync()?;
        let line = [b"\n", serde_json::to_vec(&checkpoint)?.as_slice()].concat();
        File::options()
            .append(true)
            .create(true)
            .open(self.copy.store.join("checkpoints.jsonl"))?
            .write_all(&line)?;
        checkpoint
            .changes
            .iter()
            .for_each(|(path, _, after)| set_entry(&mut self.tip, path, *after));
        Ok(Some(
            diffs(&self.blobs, &checkpoint)?
                .iter()
                .map(|file| &file.diff)
                .collect(),
        ))
    }

    /// Takes back the step `id` and all later ones. The rewind is recorded as `own_id`, so that it can
    /// be taken back in turn. Nothing may be running in the copy.
    pub fn rewind(&mut self, id: &str, own_id: &str) -> Result<ChangeCount> {
        self.catch_up()?;
        let history = self.copy.history();
        let first = history
            .iter()
            .position(|checkpoint| checkpoint.id == id)
            .ok_or_else(no_such_checkpoint)?;
        let undone = self.undoing(history.split_at(first).1).and_then(|wanted| {
            // What was added goes first, since it may be in the place of what was removed.
            let (removed, others): (Vec<_>, Vec<_>) = wanted
                .into_iter()
                .partition(|(_, content)| content.is_none());
            for (path, content) in removed.into_iter().chain(others) {
                if content != tree::look_past_replacements(&self.files, &path)? {
                    put(&self.files, &path, content.as_ref())?;
                }
            }
            Ok(())
        });
        let changes = self.take(own_id)?.unwrap_or_default();
        undone
            .map(|()| changes)
            .explain(Code::Workspace, "The rewind stopped half-way")
    }

    /// The files as they were before the first of these checkpoints.
    pub(super) fn before(&self, ids: &HashSet<String>) -> io::Result<Earlier<'_>> {
        let history = self.copy.history();
        let first = history
            .iter()
            .position(|checkpoint| ids.contains(&checkpoint.id))
            .unwrap_or(history.len());
        Ok(Earlier {
            checkpoints: self,
            undone: self.undoing(history.split_at(first).1)?,
        })
    }

    /// What each path that these steps touched holds once they are taken back.
    fn undoing(&self, steps: &[Checkpoint]) -> io::Result<BTreeMap<String, Option<Content>>> {
        let (base, mut wanted) = (self.copy.manifest()?.base, BTreeMap::new());
        for (path, before, after) in steps
            .iter()
            .rev()
            .filter(|step| step.id != USERS_EDITS)
            .flat_map(|step| &step.changes)
        {
            let now = wanted
                .remove(path)
                .map_or_else(|| self.blobs.content(self.tip.get(path).copied()), Ok)?;
            // Only an edit of the user's can be in the way, and the base is their version of the file.
            let merged = merge(
                &self.blobs.content(*after)?,
                &self.blobs.content(*before)?,
                &now,
            );
            wanted.insert(
                path.clone(),
                merged.or_else(|_| self.blobs.content(base.get(path).copied()))?,
            );
        }
        Ok(wanted)
    }
}

pub(super) struct Earlier<'a> {
    checkpoints: &'a Checkpoints,
    undone: BTreeMap<String, Option<Content>>,
}

impl Earlier<'_> {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.checkpoints.tip.keys().chain(self.undone.keys())
    }

    pub fn content(&self, path: &str) -> io::Result<Option<Content>> {
        self.undone.get(path).cloned().map_or_else(
            || {
                self.checkpoints
                    .blobs
                    .content(self.checkpoints.tip.get(path).copied())
            },
            Ok,
        )
    }
}
