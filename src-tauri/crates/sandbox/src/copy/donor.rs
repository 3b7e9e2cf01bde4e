//! A new copy takes over the folders that an earlier run has left untouched.
//!
//! They are moved, so no two runs ever have the same file. The donor becomes hollow, as it would
//! have once the new run came to rest. A folder moves only if the new copy would be no different
//! for having written all that is in it.

use super::{
    Forbids, WorkingCopy,
    blobs::Blob,
    hollow::{Absent, List},
    long_work::in_parallel,
    manifest::{Entry, Folders, Tree},
    open,
    packs::PackWriter,
    survey::Survey,
    tree::{self, Found},
};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::tool_kind::ToolKind;
use std::{
    collections::{HashMap, HashSet},
    fs::File,
    io,
    path::PathBuf,
};

/// The caller holds this run's lock, and nothing is running in its copy.
#[derive(Debug, Clone)]
pub struct Donor {
    pub store: PathBuf,
    /// A smaller copy is left alone.
    pub from_files: usize,
}

/// What is untouched in the donor.
pub(super) struct Offer {
    donor: WorkingCopy,
    root: Dir,
    policy_mark: Option<String>,
    files: HashMap<String, (Entry, Absent)>,
    folders: Folders,
    /// The folders that hold anything else, however deep.
    staying: HashSet<String>,
    lock: File,
}

/// Folders that the donor has given up, and that may still be in it.
pub(super) struct Handover {
    root: Dir,
    files: Vec<(String, Entry)>,
    folders: Folders,
    brought: HashSet<String>,
    _lock: File,
}

impl Offer {
    pub fn of(copy: &WorkingCopy) -> Option<Self> {
        // A stamp of Windows can stay the same through a change.
        let donor = copy.donor.as_ref().filter(|_| cfg!(unix))?;
        Self::look(donor).unwrap_or_else(do_without)
    }

    fn look(Donor { store, from_files }: &Donor) -> io::Result<Option<Self>> {
        let donor = WorkingCopy::in_store(store.clone());
        let manifest = donor.manifest()?;
        if manifest.base.len() < *from_files {
            return Ok(None);
        }
        let lock = donor.lock_list()?;
        let (root, recorded) = (open(&donor.files())?, donor.last_recorded());
        let copied_folders = manifest.folders.unwrap_or_default();
        let (mut files, mut folders, mut staying) =
            (HashMap::new(), Folders::new(), HashSet::new());
        tree::walk_with_git(&root, &mut |path, found| {
            match found {
                Found::Folder(mode) if copied_folders.contains_key(path) => {
                    folders.insert(path.into(), mode);
                    return Ok(true);
                }
                // A link stays, since the donor's review follows it to see where others lead.
                Found::Leaf(metadata)
                    if metadata.is_file()
                        && !recorded.contains_key(path)
                        && let Some(&entry) = manifest.base.get(path)
                        && entry.stamp == Some(platform::stamp(&metadata)) =>
                {
                    files.insert(path.to_owned(), (entry, Absent::stored(entry, &metadata)?));
                }
                Found::Unusable(_) => keep(&mut staying, &format!("{path}/")),
                _ => keep(&mut staying, path),
            }
            Ok(false)
        })?;
        Ok(Some(Self {
            donor,
            root,
            policy_mark: manifest.policy_mark,
            files,
            folders,
            staying,
            lock,
        }))
    }

    pub fn accept(
        self,
        copy: &WorkingCopy,
        survey: &Survey,
        packs: &PackWriter,
        forbids: Forbids<'_>,
    ) -> Option<Handover> {
        self.hand_over(copy, survey, packs, forbids)
            .unwrap_or_else(do_without)
    }

    fn hand_over(
        mut self,
        copy: &WorkingCopy,
        survey: &Survey,
        packs: &PackWriter,
        forbids: Forbids<'_>,
    ) -> io::Result<Option<Handover>> {
        self.keep_unlike_folders(&open(&copy.files())?, &survey.folders)?;
        let mut wanted = Vec::new();
        for (path, metadata) in &survey.files {
            if self.files.get(path).is_some_and(|(entry, _)| {
                entry.source_stamp == Some(platform::stamp(metadata))
                    && matches!(entry.blob, Blob::Packed(packed) if packs.share(packed))
            }) {
                wanted.extend(self.files.remove_entry(path));
            }
        }
        for path in self.files.keys() {
            keep(&mut self.staying, path);
        }
        if copy.policy_mark.is_none() || copy.policy_mark != self.policy_mark {
            let judge =
                |(path, _): &(String, _)| Ok(forbids(ToolKind::Read, path).map(|_| path.clone()));
            for path in in_parallel(&wanted, judge)?.iter().flatten() {
                keep(&mut self.staying, path);
            }
        }

        self.folders.retain(|path, _| !self.staying.contains(path));
        wanted.retain(|(path, _)| is_in(path, |folder| self.folders.contains_key(folder)));
        if wanted.is_empty() {
            return Ok(None);
        }
        let files = wanted
            .iter()
            .map(|(path, (entry, _))| (path.clone(), *entry))
            .collect();
        self.donor.add_to_list(List {
            files: wanted
                .into_iter()
                .map(|(path, (_, absent))| (path, absent))
                .collect(),
            folders: self.folders.clone(),
        })?;
        Ok(Some(Handover {
            root: self.root,
            files,
            folders: self.folders,
            brought: HashSet::new(),
            _lock: self.lock,
        }))
    }

    /// Those that differ from one that is made below `new_root`, as by an access list.
    fn keep_unlike_folders(&mut self, new_root: &Dir, wanted: &Folders) -> io::Result<()> {
        let usual = platform::folder_extras(new_root, ".")?;
        for (path, mode) in &self.folders {
            let is_like = wanted
                .get(path)
                .is_some_and(|wanted| wanted | 0o700 == *mode)
                && platform::folder_extras(&self.root, path).is_ok_and(|extras| extras == usual);
            if !is_like {
                keep(&mut self.staying, &format!("{path}/"));
            }
        }
        Ok(())
    }
}

impl Handover {
    /// Call it for each folder, the outer ones first. Says whether it is now below `root`.
    pub fn bring(&mut self, root: &Dir, folder: &str) -> bool {
        let is_brought = self.folders.contains_key(folder)
            && (is_in(folder, |outer| self.brought.contains(outer))
                || self.root.rename(folder, root, folder).is_ok());
        if is_brought {
            self.brought.insert(folder.into());
        }
        is_brought
    }

    /// Those that have been brought.
    pub fn files(self) -> Tree {
        self.files
            .into_iter()
            .filter(|(path, _)| is_in(path, |folder| self.brought.contains(folder)))
            .collect()
    }
}

/// The folders above `path` stay with the donor.
fn keep(staying: &mut HashSet<String>, path: &str) {
    staying.extend(tree::folders_of(path).map(String::from));
}

fn is_in(path: &str, is_the_folder: impl FnOnce(&str) -> bool) -> bool {
    tree::folders_of(path).next().is_some_and(is_the_folder)
}

fn do_without<T>(error: io::Error) -> Option<T> {
    tracing::info!(%error, "nothing is taken over from an earlier copy");
    None
}
