//! The files that a run's steps have changed, but for the steps that were taken back.

use paddock_core::{
    approval::ChangeKind,
    changes::ChangedFile,
    event::{Event, EventKind},
    message::Outcome,
    prelude::*,
    tool_kind::ToolKind,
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
    /// A run without a copy has no checkpoints, so its file tools are all that is known.
    is_in_place: bool,
    /// By their calls.
    changing: HashMap<String, DigestFile>,
    written: BTreeMap<String, DigestFile>,
}

impl Files {
    pub fn apply(&mut self, event: &Event, step: Option<usize>) {
        match &event.kind {
            EventKind::RunCreated { setup } => self.is_in_place = setup.place.in_place.is_some(),
            EventKind::BeforeToolCall {
                call, tool_kind, ..
            } if self.is_in_place => {
                let change = match tool_kind {
                    ToolKind::Write | ToolKind::Edit => ChangeKind::Modified,
                    ToolKind::Delete => ChangeKind::Deleted,
                    _ => return,
                };
                self.changing.insert(
                    call.clone(),
                    DigestFile {
                        path: String::new(),
                        change,
                        step,
                    },
                );
            }
            EventKind::ToolStarted { call, input } => {
                self.before.insert(call.clone(), self.tip);
                if let (Some(file), Some(path)) = (
                    self.changing.get_mut(call),
                    input.get("path").and_then(Value::as_str),
                ) {
                    file.path = path.into();
                }
            }
            EventKind::AfterToolCall { call, outcome, .. } => {
                let file = self
                    .changing
                    .remove(call)
                    .filter(|_| *outcome == Outcome::Done);
                self.written
                    .extend(file.map(|file| (file.path.clone(), file)));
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
        if self.is_in_place {
            return self.written.into_values().collect();
        }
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
