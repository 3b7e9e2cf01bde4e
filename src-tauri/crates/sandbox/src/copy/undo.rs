//! Taking an Apply back out of the user's folder.

use super::{
    Applied, Context, NOTHING_FORBIDDEN, WorkingCopy,
    applied_file::{AppliedFile, CHANGED_SINCE, Direction, Failures, Plan},
    comparison::Comparison,
    merge::merge,
    tree,
};
use cap_std::fs::Dir;
use paddock_core::prelude::*;
use std::{collections::HashMap, io};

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
        let mut comparison = self.compare(NOTHING_FORBIDDEN).context(&failed)?;
        let folder = comparison.open_for_writing()?;
        let undone = if comparison.manifest.undoing.is_empty() {
            comparison.undo_latest(&folder)
        } else {
            comparison.finish_undo(&folder)
        };
        undone.context(&failed)
    }
}

impl Comparison<'_> {
    /// Files that conflicted before are tried again first. If they all still do, the Apply before
    /// them has its turn.
    fn undo_latest(&mut self, folder: &Dir) -> io::Result<Applied> {
        let mut applies = std::mem::take(&mut self.manifest.applies);
        let mut failures = Failures::new();
        for files in applies.iter_mut().rev() {
            let was_tried = files.iter().all(|file| file.stuck);
            let plan = self.plan_undo(folder, files, &failures);
            failures.extend(plan.failures);
            let mut steps: HashMap<_, _> = plan
                .files
                .into_iter()
                .map(|step| (step.path.clone(), step))
                .collect();
            for of in std::mem::take(files) {
                match steps.remove(&of.path) {
                    Some(step) => {
                        self.set_base(&step.path, step.new_base);
                        self.manifest.undoing.push(Reversal { step, of });
                    }
                    None => files.push(AppliedFile { stuck: true, ..of }),
                }
            }
            if !was_tried || !self.manifest.undoing.is_empty() {
                break;
            }
        }
        applies.retain(|files| !files.is_empty());
        self.manifest.applies = applies;
        self.manifest.cut_short = false;
        self.save()?;
        self.carry_out_undo(folder, failures, false)
    }

    /// `stuck` are the files of later Applies that cannot be taken back.
    fn plan_undo(&self, folder: &Dir, files: &[AppliedFile], stuck: &Failures) -> Plan {
        // A file that the user had deleted before the Apply has no place to move back to.
        let moved_from: HashMap<_, _> = files
            .iter()
            .filter(|file| file.theirs.is_some())
            .filter_map(|file| Some((file.moved_to.as_ref()?, &file.path)))
            .collect();
        let has_gone = |path: &&String| {
            stuck.contains_key(*path)
                || files
                    .iter()
                    .any(|file| file.path == **path && file.theirs.is_some())
        };
        let mut plan = Plan::default();
        for file in files {
            let mut reversed = file.reversed();
            let source = moved_from.get(&file.path).copied();
            reversed.moved_to = source
                .or(file.moved_from.as_ref().filter(has_gone))
                .cloned();
            plan.add(&file.path, self.plan_reversal(folder, reversed));
        }
        plan.drop_incomplete(folder);
        plan
    }

    /// The base may have taken in the user's edits since, so the change is merged out of it too.
    fn plan_reversal(&self, folder: &Dir, reversed: AppliedFile) -> Result<AppliedFile, String> {
        let failed = |error: io::Error| format!("it could not be read: {error}");
        let content = |entry| self.blobs.content(entry).map_err(failed);
        let store = |content, earlier| self.blobs.store(content, earlier).map_err(failed);
        let now = tree::look_past_replacements(folder, &reversed.path).map_err(failed)?;
        let from = content(reversed.theirs)?;
        let to = content(reversed.written)?;
        let restored = merge(&from, &to, &now).map_err(|_| CHANGED_SINCE)?;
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

    /// `failures` are the files that could not be planned.
    fn carry_out_undo(
        &mut self,
        folder: &Dir,
        failures: Failures,
        was_cut_short: bool,
    ) -> io::Result<Applied> {
        let reversals = std::mem::take(&mut self.manifest.undoing);
        let files = reversals.iter().map(|each| each.step.clone()).collect();
        let mut plan = Plan { files, failures };
        if reversals.is_empty() {
            return Ok(plan.outcome());
        }
        let failures = self.carry_out(folder, &plan.files, Direction::Undo);
        let mut stuck = Vec::new();
        for Reversal { step, of } in reversals {
            if failures.contains_key(&step.path) {
                // After a crash, the file may have been taken back before the user changed it.
                // Counting it as applied would then hide the agent's work from the review.
                if !was_cut_short {
                    self.set_base(&step.path, step.old_base);
                }
                stuck.push(AppliedFile { stuck: true, ..of });
            }
        }
        if !stuck.is_empty() {
            self.manifest.applies.push(stuck);
        }
        self.save()?;
        plan.take_out(failures);
        plan.files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(plan.outcome())
    }
}
