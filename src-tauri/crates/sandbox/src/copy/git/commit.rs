//! Writing a commit and its branch. Only objects and that one ref are written, and nothing is run.

use super::{
    Repository,
    conversion::{Conversion, Failure},
};
use crate::copy::{
    branch::{BranchTarget, Committed},
    comparison::Change,
    merge::merge,
    tree::{self, Content, Kind},
};
use gix::{
    ObjectId,
    object::tree::{Editor, EntryKind},
    refs::{FullName, transaction::PreviousValue},
};
use paddock_core::{prelude::*, text::visible};

/// How far back a branch's history is searched for the run's last commit.
const MOST_ANCESTORS: usize = 10_000;

pub(in crate::copy) struct Edit {
    pub change: Change,
    /// One that was not is left out where it does not fit.
    pub is_chosen: bool,
}

pub(in crate::copy) struct NewCommit<'a> {
    pub branch: &'a str,
    /// Where a new branch begins. `None` before the repository's first commit.
    pub start: Option<String>,
    /// Set if the branch is the run's own.
    pub last_commit: Option<String>,
    pub message: &'a str,
    pub edits: Vec<Edit>,
}

pub(in crate::copy) struct BranchWriter {
    git: gix::Repository,
    prefix: String,
}

impl Repository {
    /// With the user's own settings, which say who they are and how lines end.
    pub fn for_writing(&self) -> Result<BranchWriter> {
        let git = gix::open(&self.root).explain(Code::Workspace, "Cannot open the repository")?;
        Ok(BranchWriter {
            git,
            prefix: self.prefix.clone(),
        })
    }
}

fn refusal(why: impl std::fmt::Display) -> Problem {
    Problem::new(
        Code::Workspace,
        visible(&format!("Nothing was committed: {why}.")),
    )
}

impl BranchWriter {
    pub fn target(&self) -> Result<BranchTarget> {
        let remotes = self.git.remote_names();
        let usual = remotes.iter().find(|name| name.as_slice() == b"origin");
        Ok(BranchTarget {
            branches: self.branches().map_err(refusal)?,
            remote: usual.or(remotes.first()).map(ToString::to_string),
            signs: self.git.config_snapshot().boolean("commit.gpgSign") == Some(true),
        })
    }

    pub fn has_branch(&self, name: &str) -> bool {
        self.branches()
            .is_ok_and(|branches| branches.iter().any(|branch| branch == name))
    }

    fn branches(&self) -> Result<Vec<String>, Failure> {
        let references = self.git.references()?;
        let names = references
            .local_branches()?
            .flatten()
            .map(|branch| branch.name().as_bstr().to_string());
        Ok(names
            .filter_map(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()))
            .collect())
    }

    pub fn commit(&self, new: NewCommit<'_>) -> Result<Committed> {
        let identity = self
            .git
            .author()
            .and_then(Result::ok)
            .zip(self.git.committer().and_then(Result::ok));
        let Some((author, committer)) = identity else {
            let remedy = "Set user.name and user.email with `git config`.";
            return Err(refusal("git does not know who you are").remedy(remedy));
        };
        let write = || -> Result<Committed, Failure> {
            let name = self.check_branch(&new)?;
            let tip = self.own_tip(&name, &new)?;
            let start = new
                .start
                .as_deref()
                .map(str::parse::<ObjectId>)
                .transpose()?;
            let parent = tip.or(start);
            let (tree, mut committed) = self.write_tree(parent, &new.edits)?;
            let message = format!("{}\n", new.message.trim());
            let commit = self
                .git
                .new_commit_as(committer, author, message, tree, parent)?
                .id;
            let expected = tip.map_or(PreviousValue::MustNotExist, |tip| {
                PreviousValue::MustExistAndMatch(tip.into())
            });
            self.git
                .reference(name, commit, expected, "commit: by Paddock")?;
            committed.commit = commit.to_string();
            Ok(committed)
        };
        write().map_err(refusal)
    }

    fn check_branch(&self, new: &NewCommit<'_>) -> Result<FullName, Failure> {
        let branch = new.branch;
        let name = FullName::try_from(format!("refs/heads/{branch}")).ok();
        let name = name.filter(|_| !branch.starts_with('-') && !matches!(branch, "HEAD" | "@"));
        let name = name.ok_or(format!(
            "git does not take \"{branch}\" as the name of a branch"
        ))?;
        for other in self.branches()? {
            let is_below =
                |one: &str, other: &str| tree::folders_of(one).any(|folder| folder == other);
            if other == branch && new.last_commit.is_none() {
                return Err(format!("the branch {branch} exists, and is not this run's").into());
            }
            if is_below(branch, &other) || is_below(&other, branch) {
                return Err(format!("git cannot have {branch} beside the branch {other}").into());
            }
        }
        for checkout in self.git.worktrees_including_main()? {
            if checkout?.head_name()?.as_ref() == Some(&name) {
                return Err(format!(
                    "{branch} is checked out, and moving it would change what you have there"
                )
                .into());
            }
        }
        Ok(name)
    }

    /// The user may have added commits of their own.
    fn own_tip(&self, name: &FullName, new: &NewCommit<'_>) -> Result<Option<ObjectId>, Failure> {
        let Some(last) = &new.last_commit else {
            return Ok(None);
        };
        let last: ObjectId = last.parse()?;
        let tip = self.git.find_reference(name)?.into_fully_peeled_id()?;
        let mut ancestors = tip.ancestors().all()?.flatten().take(MOST_ANCESTORS);
        if !ancestors.any(|ancestor| ancestor.id == last) {
            return Err(format!(
                "{} has been rewritten since this run's last commit, so choose a new name",
                new.branch
            )
            .into());
        }
        Ok(Some(tip.detach()))
    }

    fn write_tree(
        &self,
        parent: Option<ObjectId>,
        edits: &[Edit],
    ) -> Result<(ObjectId, Committed), Failure> {
        let before = match parent {
            Some(parent) => self.git.find_commit(parent)?.tree()?,
            None => self.git.empty_tree(),
        };
        let mut editor = before.edit()?;
        let mut committed = Committed {
            commit: String::new(),
            paths: Vec::new(),
            left_out: Vec::new(),
        };
        // Attributes go first, since they say how the rest is stored. Deletions make room.
        let turn = |edit: &Edit| match tree::name_of(&edit.change.path) {
            ".gitattributes" => 0,
            _ if edit.change.new.is_none() => 1,
            _ => 2,
        };
        for now in (0..3).filter(|&now| edits.iter().any(|edit| turn(edit) == now)) {
            let tree = self.git.find_tree(editor.write()?)?;
            let mut conversion = Conversion::new(&self.git, tree.id)?;
            for Edit { change, is_chosen } in edits.iter().filter(|edit| turn(edit) == now) {
                match self.write_file(&mut editor, &tree, &mut conversion, change) {
                    Ok(true) => committed.paths.push(change.path.clone()),
                    Ok(false) => {}
                    Err(why) if *is_chosen => {
                        return Err(format!(
                            "{} cannot go on the branch, since {why}",
                            change.path
                        )
                        .into());
                    }
                    Err(_) => committed.left_out.push(change.path.clone()),
                }
            }
        }
        if committed.paths.is_empty() {
            return Err("the branch would gain no change".into());
        }
        committed.paths.sort();
        Ok((editor.write()?.detach(), committed))
    }

    /// Returns whether that changed the tree.
    fn write_file(
        &self,
        editor: &mut Editor<'_>,
        tree: &gix::Tree<'_>,
        conversion: &mut Conversion<'_>,
        change: &Change,
    ) -> Result<bool, Failure> {
        if change.base == change.new {
            return Ok(false);
        }
        let path = format!("{}{}", self.prefix, change.path);
        let stored = self.stored(tree, &path)?;
        let from = if tree::same_data(&change.base, &stored)
            && change.base.as_ref().map(|base| base.kind)
                == stored.as_ref().map(|stored| stored.kind)
        {
            stored.clone()
        } else {
            conversion.stored_form(&path, &change.base, &stored)?
        };
        let to = conversion.stored_form(&path, &change.new, &stored)?;
        let why = if stored.is_none() {
            "it changes a file that you have not committed"
        } else {
            "its change overlaps yours, which the branch does not have"
        };
        let merged = merge(&from, &to, &stored).map_err(|_| why)?;
        match &merged {
            _ if merged == stored => return Ok(false),
            None => editor.remove(path.as_str())?,
            Some(Content { kind, bytes, .. }) => {
                let kind = match kind {
                    Kind::File => EntryKind::Blob,
                    Kind::Executable => EntryKind::BlobExecutable,
                    Kind::Link => EntryKind::Link,
                };
                editor.upsert(path.as_str(), kind, self.git.write_blob(bytes)?)?
            }
        };
        Ok(true)
    }

    fn stored(&self, tree: &gix::Tree<'_>, path: &str) -> Result<Option<Content>, Failure> {
        let names: Vec<_> = tree::folders_of(path).collect();
        for folder in names.into_iter().rev() {
            match tree
                .lookup_entry_by_path(folder)?
                .map(|entry| entry.mode().kind())
            {
                None => return Ok(None),
                Some(EntryKind::Tree) => {}
                Some(EntryKind::Commit) => {
                    return Err(format!("it is in the submodule {folder}").into());
                }
                Some(_) => return Err(format!("{folder} is a file there").into()),
            }
        }
        let Some(entry) = tree.lookup_entry_by_path(path)? else {
            return Ok(None);
        };
        let kind = match entry.mode().kind() {
            EntryKind::Blob => Kind::File,
            EntryKind::BlobExecutable => Kind::Executable,
            EntryKind::Link => Kind::Link,
            EntryKind::Tree | EntryKind::Commit => return Err("it is a folder there".into()),
        };
        let bytes = self.git.find_blob(entry.object_id())?.take_data();
        Ok(Some(Content {
            kind,
            mode: None,
            bytes,
        }))
    }
}
