//! What goes on the run's branch: the agent's work alone, as a change to what is there.

use super::{
    Context, Forbids, Obstacle, Reviewed, UNREADABLE, UNWRITABLE, WorkingCopy,
    comparison::{Change, Comparison},
    git::{Edit, NewCommit, Repository},
    manifest::{Branch, OnBranch},
    merge::merge,
};
use paddock_core::{prelude::*, text::visible};
use std::{collections::BTreeMap, io};

#[derive(Debug, Clone, PartialEq)]
pub struct Committed {
    pub commit: String,
    pub paths: Vec<String>,
    /// Applied files that could not go with it.
    pub left_out: Vec<String>,
}

/// The user's repository, as far as a branch is concerned.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct BranchTarget {
    pub branches: Vec<String>,
    pub remote: Option<String>,
    /// Whether `git commit` would sign.
    pub signs: bool,
}

impl WorkingCopy {
    /// Fails if no branch can be made there.
    pub fn branch_target(&self) -> Result<BranchTarget> {
        self.repository()?.for_writing()?.target()
    }

    /// Commits the chosen changes, with those that are applied. All of the chosen ones, or none.
    pub fn commit_to_branch(
        &self,
        chosen: &[Reviewed],
        name: &str,
        message: &str,
        forbids: Forbids<'_>,
    ) -> Result<Committed> {
        let writer = self.repository()?.for_writing()?;
        let mut comparison = self.compare(forbids).context(UNREADABLE)?;
        let own = comparison.manifest.branch.clone();
        let own = own.filter(|own| own.name == name && writer.has_branch(name));
        let last_commit = own.as_ref().map(|own| own.commit.clone());
        let mut branch = own.unwrap_or_else(|| Branch {
            name: name.into(),
            ..Branch::default()
        });

        let mut edits = Vec::new();
        let mut records = BTreeMap::new();
        for (change, is_chosen) in comparison.work_for(&branch, chosen)? {
            let (edit, record) = comparison
                .edit_for(&branch, change, is_chosen)
                .context(UNWRITABLE)?;
            records.insert(edit.change.path.clone(), record);
            edits.push(edit);
        }
        let start = comparison.manifest.origin.commit();
        let committed = writer.commit(NewCommit {
            branch: name,
            start,
            last_commit,
            message,
            edits,
        })?;

        records.retain(|path, _| !committed.left_out.contains(path));
        branch.files.extend(records);
        branch.commit.clone_from(&committed.commit);
        comparison.manifest.branch = Some(branch);
        comparison.save().context(UNWRITABLE)?;
        Ok(committed)
    }

    fn repository(&self) -> Result<Repository> {
        let why = "This folder is in no git repository, so it cannot have a branch.";
        Repository::around(&self.folder)
            .ok_or_else(|| Problem::new(Code::Usage, why).remedy("Apply the changes instead."))
    }
}

impl Comparison<'_> {
    pub fn is_on_branch(&self, change: &Change) -> bool {
        let Some(branch) = &self.manifest.branch else {
            return false;
        };
        let exists = || {
            let repository = Repository::around(&self.copy.folder);
            repository
                .is_some_and(|git| git.tip_of(&format!("refs/heads/{}", branch.name)).is_some())
        };
        let file = branch.files.get(&change.path);
        file.is_some_and(|file| file.digest == change.digest())
            && *self.has_branch.get_or_init(exists)
    }

    /// Each file as it is to be on the branch, and whether the user chose it.
    fn work_for(&self, branch: &Branch, chosen: &[Reviewed]) -> Result<Vec<(Change, bool)>> {
        let review = self.review().context(UNREADABLE)?;
        let in_review: BTreeMap<_, _> =
            review.files.iter().map(|file| (&file.path, file)).collect();
        let mut work = BTreeMap::new();
        // What is applied goes along. So does the undoing of a change that is on the branch.
        for path in self.applied_paths().into_iter().chain(branch.files.keys()) {
            if !(in_review.contains_key(path) && branch.files.contains_key(path)) {
                let base = self.base(path).context(UNREADABLE)?;
                work.insert(
                    path,
                    (
                        Change {
                            path: path.clone(),
                            new: base.clone(),
                            base,
                        },
                        false,
                    ),
                );
            }
        }
        for reviewed in chosen {
            let change = match in_review.get(&reviewed.path) {
                None => Err("it has no change".into()),
                Some(file) => match &file.obstacle {
                    Some(held @ Obstacle::Held { .. }) => Err(held.clone().into()),
                    _ => self.chosen_change(file, reviewed),
                },
            };
            let refuse = |why| {
                Problem::new(
                    Code::Workspace,
                    format!("Nothing was committed. {}: {why}.", visible(&reviewed.path)),
                )
            };
            work.insert(&reviewed.path, (change.map_err(refuse)?, true));
        }
        Ok(work.into_values().collect())
    }

    /// From the file as the branch got it last, so that a later round adds only what is new.
    fn edit_for(
        &self,
        branch: &Branch,
        change: Change,
        is_chosen: bool,
    ) -> io::Result<(Edit, OnBranch)> {
        let original = self.without_own_applies(&change);
        let record = OnBranch {
            original: self
                .blobs
                .store(&original, self.manifest.base.get(&change.path).copied())?,
            delivered: self
                .blobs
                .store(&change.new, self.manifest.base.get(&change.path).copied())?,
            digest: change.digest(),
        };
        let mut from = original;
        if let Some(earlier) = branch.files.get(&change.path) {
            // The user's edits since then are in both versions, and so no part of the difference.
            let delivered = self.blobs.content(earlier.delivered)?;
            from = merge(&self.blobs.content(earlier.original)?, &from, &delivered).unwrap_or(from);
        }
        Ok((
            Edit {
                change: Change {
                    base: from,
                    ..change
                },
                is_chosen,
            },
            record,
        ))
    }
}
