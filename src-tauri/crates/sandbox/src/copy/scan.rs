//! Finding the paths at which the copy may differ from a known tree, without reading any file.

use super::{
    ignore_rules::IgnoreRules,
    manifest::{Folders, Tree},
    tree::{self, Found},
};
use crate::platform::{self, Stamp};
use cap_std::fs::Dir;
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
}

pub(super) fn scan(files: &Dir, known: &Tree, rules: &IgnoreRules) -> io::Result<Scan> {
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
        if !is_known && rules.leave_out(files, path, is_folder) {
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
