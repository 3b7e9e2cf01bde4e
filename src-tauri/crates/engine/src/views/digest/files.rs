//! The files that a run's steps have changed, but for the steps that were taken back.

use paddock_core::{
    approval::ChangeKind,
    changes::ChangedFile,
    event::{Event, EventKind},
    prelude::*,
};
use std::collections::{BTreeMap, HashMap};

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct DigestFile {
    pub path: String,
    pub change: ChangeKind,
    /// The last that changed it. Null for a process in the background.
    pub step: Option<usize>,
}

struct Checkpoint {
    files: Vec<ChangedFile>,
    step: Option<usize>,
    parent: Option<usize>,
}

/// A tree, since a rewind can itself be rewound.
#[derive(Default)]
pub(super) struct Files {
    checkpoints: Vec<Checkpoint>,
    tip: Option<usize>,
    /// The tip as it was before each call and each rewind.
    before: HashMap<String, Option<usize>>,
}

impl Files {
    pub fn apply(&mut self, event: &Event, step: Option<usize>) {
        match &event.kind {
            EventKind::ToolStarted { call, .. } => {
                self.before.insert(call.clone(), self.tip);
            }
            EventKind::CheckpointTaken { call, files, .. }
            | EventKind::UserChanged { call, files, .. } => {
                self.before.insert(call.clone(), self.tip);
                self.checkpoints.push(Checkpoint {
                    files: files.clone(),
                    step,
                    parent: self.tip,
                });
                self.tip = Some(self.checkpoints.len() - 1);
            }
            EventKind::Rewound { to, call, .. }
            | EventKind::ChangesDecided {
                checkpoint: to,
                call,
                kept: false,
            } => {
                self.before.insert(call.clone(), self.tip);
                self.tip = self.before.get(to).copied().unwrap_or(self.tip);
            }
            EventKind::ChangesDiscarded => self.tip = None,
            _ => {}
        }
    }

    pub fn finish(self) -> Vec<DigestFile> {
        let at = |index: Option<usize>| self.checkpoints.get(index?);
        let mut latest = BTreeMap::new();
        for checkpoint in std::iter::successors(at(self.tip), |later| at(later.parent)) {
            for file in &checkpoint.files {
                latest.entry(&file.path).or_insert((file, checkpoint.step));
            }
        }
        let changed = latest.into_values().filter(|(file, _)| !file.restored);
        changed
            .map(|(file, step)| DigestFile {
                path: file.path.clone(),
                change: net_change(file),
                step,
            })
            .collect()
    }
}

fn net_change(file: &ChangedFile) -> ChangeKind {
    match file.kind {
        ChangeKind::Deleted => ChangeKind::Deleted,
        _ if file.tracked => ChangeKind::Modified,
        _ => ChangeKind::Added,
    }
}
