//! Taking an Apply back out of the user's folder.

use super::comparison::Comparison;
use super::delivery::{AppliedFile, CHANGED_SINCE, Direction, Failures, drop_incomplete};
use super::manifest::set_entry;
use super::merge::merge;
use super::{Applied, NOTHING_FORBIDDEN, WorkingCopy, tree};
use cap_std::fs::Dir;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::io;

/// One file of an undo.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reversal {
    pub step: AppliedFile,
    /// What it takes back, which goes on record again if the step fails.
    of: AppliedFile,
}

impl WorkingCopy {
    /// Takes back the last Apply, or finishes an undo that was cut short. The changes can then be
    /// reviewed again, and the user's later edits stay.
    pub fn undo_apply(&self) -> Result<Applied> {
        let failed = format!("Cannot undo the changes to {}", self.folder.display());
        let mut comparison = self
            .compare(NOTHING_FORBIDDEN)
            .explain(Code::Workspace, &failed)?;
        let folder = comparison.open_for_writing()?;
        let was_cut_short = !comparison.manifest.undoing.is_empty();
        let mut failures = Failures::new();
        if !was_cut_short {
            failures = comparison
                .begin_undo(&folder)
                .explain(Code::Workspace, &failed)?;
        }
        comparison
            .carry_out_undo(&folder, failures, was_cut_short)
            .explain(Code::Workspace, &failed)
    }
}

impl Comparison<'_> {
    /// Records the plan. Files that conflicted before are tried again first; if they all still do,
    /// the Apply before them has its turn.
    fn begin_undo(&mut self, folder: &Dir) -> io::Result<Failures> {
        let mut applies = std::mem::take(&mut self.manifest.applies);
        let mut all_failures = Failures::new();
        for deliveries in applies.iter_mut().rev() {
            let was_tried = deliveries.iter().all(|each| each.stuck);
            let (steps, mut failures) = self.plan_undo(folder, deliveries);
            let mut steps: HashMap<_, _> = steps
                .into_iter()
                .map(|step| (step.path.clone(), step))
                .collect();
            for of in std::mem::take(deliveries) {
                match steps.remove(&of.path) {
                    Some(step) => {
                        set_entry(&mut self.manifest.base, &step.path, step.new_base);
                        self.manifest.undoing.push(Reversal { step, of });
                    }
                    None => deliveries.push(AppliedFile { stuck: true, ..of }),
                }
            }
            all_failures.append(&mut failures);
            if !was_tried || !self.manifest.undoing.is_empty() {
                break;
            }
        }
        applies.retain(|deliveries| !deliveries.is_empty());
        self.manifest.applies = applies;
        self.manifest.cut_short = false;
        self.save()?;
        Ok(all_failures)
    }

    fn plan_undo(&self, folder: &Dir, deliveries: &[AppliedFile]) -> (Vec<AppliedFile>, Failures) {
        // A file that the user had deleted before the Apply has no place to move back to.
        let moved_from: HashMap<_, _> = deliveries
            .iter()
            .filter(|each| each.theirs.is_some())
            .filter_map(|each| Some((each.moved_to.as_ref()?, &each.path)))
            .collect();
        let mut steps = Vec::new();
        let mut failures = Failures::new();
        for delivery in deliveries {
            match self.plan_reversal(folder, delivery.reversed()) {
                Ok(step) => {
                    let moved_to = moved_from.get(&step.path);
                    steps.push(AppliedFile {
                        moved_to: moved_to.map(|path| (*path).clone()),
                        ..step
                    });
                }
                Err(reason) => drop(failures.insert(delivery.path.clone(), reason)),
            }
        }
        drop_incomplete(folder, &mut steps, &mut failures);
        (steps, failures)
    }

    /// The base may have taken in the user's edits since, so the change is taken out of it by merging too.
    fn plan_reversal(&self, folder: &Dir, reversed: AppliedFile) -> Result<AppliedFile, String> {
        let failed = |error: io::Error| format!("it could not be read: {error}");
        let content = |entry| self.blobs.content(entry).map_err(failed);
        let store = |content, earlier| self.blobs.store(content, earlier).map_err(failed);
        let now = tree::look_past_replacements(folder, &reversed.path).map_err(failed)?;
        let restored = merge(
            &content(reversed.theirs)?,
            &content(reversed.written)?,
            &now,
        )
        .map_err(|_| CHANGED_SINCE)?;
        let base = self.manifest.base.get(&reversed.path).copied();
        let earlier_base = content(reversed.new_base)?;
        let restored_base = merge(&content(reversed.old_base)?, &earlier_base, &content(base)?)
            .unwrap_or(earlier_base);
        Ok(AppliedFile {
            theirs: store(&now, reversed.theirs)?,
            written: store(&restored, reversed.written)?,
            old_base: base,
            new_base: store(&restored_base, reversed.new_base)?,
            ..reversed
        })
    }

    /// Finishes an undo that was cut short, if there is one.
    pub fn finish_undo(&mut self, folder: &Dir) -> io::Result<Applied> {
        self.carry_out_undo(folder, Failures::new(), true)
    }

    /// `earlier` are the files that could not be planned.
    fn carry_out_undo(
        &mut self,
        folder: &Dir,
        mut earlier: Failures,
        was_cut_short: bool,
    ) -> io::Result<Applied> {
        if self.manifest.undoing.is_empty() {
            return Ok(Applied::of(&[], earlier));
        }
        let reversals = std::mem::take(&mut self.manifest.undoing);
        let steps: Vec<_> = reversals
            .iter()
            .map(|reversal| reversal.step.clone())
            .collect();
        let mut failures = self.carry_out(folder, &steps, Direction::Undo);
        let mut done = Vec::new();
        let mut stuck = Vec::new();
        for Reversal { step, of } in reversals {
            if failures.contains_key(&step.path) {
                // After a crash, the file may have been taken back before the user changed it.
                // Counting it as applied would then hide the agent's work from the review.
                if !was_cut_short {
                    set_entry(&mut self.manifest.base, &step.path, step.old_base);
                }
                stuck.push(AppliedFile { stuck: true, ..of });
            } else {
                done.push(step);
            }
        }
        if !stuck.is_empty() {
            self.manifest.applies.push(stuck);
        }
        self.save()?;
        done.sort_by(|one, other| one.path.cmp(&other.path));
        earlier.append(&mut failures);
        Ok(Applied::of(&done, earlier))
    }
}
