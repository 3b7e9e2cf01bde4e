//! Writing reviewed changes to the user's folder.

use super::{
    Context, Forbids, WorkingCopy,
    applied_file::{AppliedFile, Direction, Plan, folder_modes},
    comparison::{Change, Comparison},
    review::FileChange,
    write::Extras,
};
use cap_std::fs::Dir;
use paddock_core::{diff::with_hunks, prelude::*};
use std::{
    collections::{BTreeMap, HashSet},
    error::Error,
    io,
};

const CHANGED_SINCE_REVIEW: &str = "it has changed since it was reviewed";

/// A change as the user saw it.
#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
pub struct Reviewed {
    pub path: String,
    pub digest: String,
    /// Only these hunks of its diff, counted from 0.
    #[ts(optional)]
    pub hunks: Option<Vec<usize>>,
}

impl From<&FileChange> for Reviewed {
    fn from(file: &FileChange) -> Self {
        Self {
            path: file.path.clone(),
            digest: file.digest.clone(),
            hunks: None,
        }
    }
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

impl Plan {
    pub fn outcome(self) -> Applied {
        Applied {
            applied: self.files.into_iter().map(|file| file.path).collect(),
            skipped: self
                .failures
                .into_iter()
                .map(|(path, reason)| Skipped { path, reason })
                .collect(),
        }
    }
}

impl WorkingCopy {
    /// Applies each file that can be applied, and moves its base forward. Nothing may be running in
    /// the copy, and no other Apply or undo in the folder.
    pub fn apply(&self, selection: &[Reviewed], forbids: Forbids<'_>) -> Result<Applied> {
        let failed = format!("Cannot apply the changes to {}", self.folder.display());
        let mut comparison = self.compare(forbids).context(&failed)?;
        let folder = comparison.open_for_writing()?;
        comparison.apply(&folder, selection).context(&failed)
    }
}

impl Comparison<'_> {
    fn apply(&mut self, folder: &Dir, selection: &[Reviewed]) -> io::Result<Applied> {
        self.finish_undo(folder)?;
        // Only a path that the review finds is taken, which rules out `..` and `.git`.
        let review = self.review()?;
        let files: BTreeMap<_, _> = review.files.iter().map(|file| (&file.path, file)).collect();
        let chosen: BTreeMap<_, _> = selection.iter().map(|file| (&file.path, file)).collect();
        let mut plan = Plan::default();
        for (path, reviewed) in chosen {
            let file = files.get(path).copied();
            plan.add(path, self.plan_file(folder, file, reviewed));
        }
        plan.drop_incomplete(folder);
        if !plan.files.is_empty() {
            self.carry_out_apply(folder, &mut plan)?;
        }
        Ok(plan.outcome())
    }

    /// Leaves in the plan what has arrived.
    fn carry_out_apply(&mut self, folder: &Dir, plan: &mut Plan) -> io::Result<()> {
        let paths: HashSet<_> = plan.files.iter().map(|file| &file.path).collect();
        // The rest of an Apply that was cut short joins it, so that one undo takes back both.
        let is_the_rest = std::mem::take(&mut self.manifest.cut_short);
        let begun = self.manifest.applies.pop_if(|earlier| {
            is_the_rest && earlier.iter().all(|file| !paths.contains(&file.path))
        });
        let mut done = begun.unwrap_or_default();

        let intended = [done.as_slice(), plan.files.as_slice()].concat();
        self.manifest.applies.push(intended);
        self.manifest.applying = true;
        self.save()?;
        let failures = self.carry_out(folder, &plan.files, Direction::Apply);
        plan.take_out(failures);

        for file in &plan.files {
            self.set_base(&file.path, file.new_base);
            done.push(file.clone());
        }
        self.manifest.applies.pop();
        if !done.is_empty() {
            self.manifest.applies.push(done);
        }
        self.manifest.applying = false;
        self.save()
    }

    /// As much of the file's change as was chosen, if it is still the one that was reviewed.
    pub fn chosen_change(
        &self,
        file: &FileChange,
        reviewed: &Reviewed,
    ) -> Result<Change, Box<dyn Error>> {
        let is_as_reviewed = |change: &Change| {
            file.digest == reviewed.digest && file.digest.starts_with(&change.version())
        };
        let mut change = self
            .change(&file.path)?
            .filter(is_as_reviewed)
            .ok_or(CHANGED_SINCE_REVIEW)?;
        if let Some(hunks) = &reviewed.hunks {
            let whole_only = "it can be taken only as a whole";
            let (Some(base), Some(new)) = (&change.base, &mut change.new) else {
                return Err(whole_only.into());
            };
            let is_text = !base.is_link()
                && !new.is_link()
                && !base.bytes.contains(&0)
                && !new.bytes.contains(&0);
            new.bytes = with_hunks(&base.bytes, &new.bytes, hunks)
                .filter(|_| is_text)
                .ok_or(whole_only)?;
        }
        Ok(change)
    }

    fn plan_file(
        &self,
        folder: &Dir,
        file: Option<&FileChange>,
        reviewed: &Reviewed,
    ) -> Result<AppliedFile, Box<dyn Error>> {
        let file = file.ok_or("it has no change to apply")?;
        if let Some(obstacle) = &file.obstacle {
            return Err(obstacle.clone().into());
        }
        let path = &file.path;
        let change = self.chosen_change(file, reviewed)?;
        let preview = self.preview(folder, &change)?;
        let old_base = self.manifest.base.get(path).copied();
        let store = |content| self.blobs.store(content, old_base);
        let new_base = store(&change.new)?;
        // An entry of version 0 lacks the mode, which an undo needs.
        let is_base =
            preview.theirs == change.base && old_base.is_none_or(|entry| entry.mode.is_some());
        let is_new = preview.merged == change.new;
        Ok(AppliedFile {
            path: path.clone(),
            theirs: if is_base {
                old_base
            } else {
                store(&preview.theirs)?
            },
            written: if is_new {
                new_base
            } else {
                store(&preview.merged)?
            },
            extras: Extras::of(folder, path),
            folders_before: folder_modes(folder, path),
            folders_after: folder_modes(&self.files, path),
            old_base,
            new_base,
            // The user who chooses such a deletion has been told that it comes alone.
            moved_to: if file.needs_choice {
                None
            } else {
                file.moved_to.clone()
            },
            ..AppliedFile::default()
        })
    }
}
