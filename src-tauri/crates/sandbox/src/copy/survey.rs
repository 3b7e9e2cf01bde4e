//! Finding what a copy of the user's folder is to hold.

use super::{
    WorkingCopy,
    git::Repository,
    ignore_rules::{IgnoreRules, IgnoreSources},
    manifest::{Folders, LeftOut},
    tree::{self, Found},
    write,
};
use cap_std::fs::{Dir, Metadata};
use std::{collections::HashSet, io, path::Path};

const MAX_FILES: usize = 500_000;

/// What is in the user's folder, before policy has had its say.
#[derive(Default)]
pub(super) struct Survey {
    pub folders: Folders,
    pub files: Vec<(String, Metadata)>,
    pub left_out: Vec<LeftOut>,
    /// Those of them that are left out for being ignored.
    pub ignored: Vec<String>,
    /// The folders that have a `.git` of their own.
    pub inner_roots: Vec<String>,
    pub ignore: IgnoreSources,
    pub is_in_repository: bool,
    pub tracked: Option<HashSet<String>>,
}

impl WorkingCopy {
    pub(super) fn survey(&self, source: &Dir) -> io::Result<Survey> {
        let repository = Repository::around(&self.folder);
        let tracked = repository.as_ref().and_then(Repository::tracked);
        let is_tracked = |path: &str| tracked.as_ref().is_some_and(|paths| paths.contains(path));
        // The folders above an included path are entered for its sake.
        let is_included = |path: &str| {
            self.include.iter().any(|named| {
                Path::new(path).starts_with(named) || Path::new(named).starts_with(path)
            })
        };
        let outer_rules = repository.as_ref().map(Repository::outer_ignore_rules);
        let mut rules = IgnoreRules::new(outer_rules.unwrap_or_default(), repository.is_none());
        rules.add_folder(source, "");
        let mut survey = Survey::default();
        // Ignored folders that are entered only for the tracked files in them.
        let mut ignored_folders = HashSet::<String>::new();
        tree::walk(source, &mut |path, found| {
            let is_folder = matches!(found, Found::Folder(_));
            let parent = tree::folders_of(path).next();
            let ignored = parent.is_some_and(|parent| ignored_folders.contains(parent))
                || rules.ignores(path, is_folder);
            let reason = match found {
                _ if write::is_draft(path) => return Ok(false),
                _ if self.is_protected(path) => "it holds Paddock's own data".into(),
                _ if ignored && !self.with_ignored && !is_tracked(path) && !is_included(path) => {
                    survey.ignored.push(path.into());
                    "it is ignored".into()
                }
                Found::Unusable(reason) => reason,
                Found::Folder(mode) => {
                    if ignored {
                        ignored_folders.insert(path.to_owned());
                    }
                    rules.add_folder(source, path);
                    if source.symlink_metadata(format!("{path}/.git")).is_ok() {
                        survey.inner_roots.push(path.into());
                    }
                    survey.folders.insert(path.into(), mode);
                    return Ok(true);
                }
                Found::Leaf(_) if survey.files.len() >= MAX_FILES => {
                    return Err(io::Error::other(
                        "it holds more than 500,000 files; choose a smaller folder",
                    ));
                }
                Found::Leaf(metadata) => {
                    survey.files.push((path.into(), metadata));
                    return Ok(false);
                }
            };
            let slash = if is_folder { "/" } else { "" };
            survey.left_out.push(LeftOut {
                path: format!("{path}{slash}"),
                reason,
                forbidden: false,
            });
            Ok(false)
        })?;
        Ok(Survey {
            ignore: rules.sources,
            is_in_repository: repository.is_some(),
            tracked,
            ..survey
        })
    }
}
