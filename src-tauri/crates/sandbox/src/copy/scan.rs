//! Finding the paths at which the copy may differ from a known tree, without reading any file.

use super::{
    ignore_rules::IgnoreRules,
    manifest::{Folders, Tree},
    tree::{self, Found},
};
use crate::platform::{self, Stamp};
use cap_std::fs::Dir;
use std::collections::BTreeSet;
use std::{
    collections::{BTreeMap, HashSet},
    io,
};

pub(super) enum Suspect {
    Touched(Stamp),
    Gone,
    /// It can be neither compared nor applied, for this reason.
    Unusable(String),
}

#[derive(Default)]
pub(super) struct Scan {
    pub suspects: BTreeMap<String, Suspect>,
    /// New paths that the ignore rules cover. A folder's ends in a slash.
    pub ignored: Vec<String>,
    /// All that are not ignored.
    pub folders: Folders,
    /// Paths that were looked for, and are neither there nor known.
    pub vanished: Vec<String>,
}

/// `on_folder` hears of each folder before it is listed, and whether it is ignored.
pub(super) fn scan(
    files: &Dir,
    known: &Tree,
    rules: &IgnoreRules,
    on_folder: &mut dyn FnMut(&str, bool),
) -> io::Result<Scan> {
    let known_folders: HashSet<_> = known
        .keys()
        .flat_map(|path| tree::folders_of(path))
        .collect();
    let mut unseen: HashSet<_> = known.keys().map(String::as_str).collect();
    let mut scan = Scan::default();
    tree::walk(files, &mut |path, found| {
        let is_folder = matches!(found, Found::Folder(_));
        let entry = known.get(path);
        let is_known = if is_folder {
            known_folders.contains(path)
        } else {
            entry.is_some()
        };
        let is_ignored = !is_known && rules.leave_out(files, path, is_folder);
        if is_folder {
            on_folder(path, is_ignored);
        }
        if is_ignored {
            let slash = if is_folder { "/" } else { "" };
            scan.ignored.push(format!("{path}{slash}"));
            return Ok(false);
        }
        match found {
            Found::Folder(mode) => {
                scan.folders.insert(path.into(), mode);
            }
            Found::Leaf(metadata) => {
                unseen.remove(path);
                let stamp = platform::stamp(&metadata);
                if entry.and_then(|entry| entry.stamp) != Some(stamp) {
                    scan.suspects.insert(path.into(), Suspect::Touched(stamp));
                }
            }
            Found::Unusable(reason) => {
                scan.suspects.insert(path.into(), Suspect::Unusable(reason));
            }
        }
        Ok(is_folder)
    })?;
    for path in unseen {
        // What cannot be seen must not look deleted.
        let is_unusable = |path| matches!(scan.suspects.get(path), Some(Suspect::Unusable(_)));
        if !is_unusable(path) && !tree::folders_of(path).any(is_unusable) {
            scan.suspects.insert(path.into(), Suspect::Gone);
        }
    }
    scan.ignored.sort();
    Ok(scan)
}

/// Looks only at these files. Each is a suspect whatever its stamp says, since a clock that was
/// changed or a second write through a memory map can leave that as it was.
pub(super) fn look_at(
    files: &Dir,
    paths: &BTreeSet<String>,
    known: &Tree,
    rules: &IgnoreRules,
) -> Scan {
    let mut scan = Scan::default();
    for path in paths
        .iter()
        .filter(|path| !tree::is_git_name(tree::name_of(path)))
    {
        let metadata =
            tree::parent(files, path).and_then(|(folder, name)| folder.symlink_metadata(name));
        let is_gone = metadata
            .as_ref()
            .is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
        let is_known = known.contains_key(path);
        let suspect = match Found::of(metadata) {
            _ if is_gone && is_known => Suspect::Gone,
            _ if is_gone => {
                scan.vanished.push(path.clone());
                continue;
            }
            // It has an event of its own, which brings a scan.
            Found::Folder(_) => continue,
            _ if !is_known && rules.leave_out(files, path, false) => {
                scan.ignored.push(path.clone());
                continue;
            }
            Found::Leaf(metadata) => Suspect::Touched(platform::stamp(&metadata)),
            Found::Unusable(reason) => Suspect::Unusable(reason),
        };
        scan.suspects.insert(path.clone(), suspect);
    }
    scan
}
