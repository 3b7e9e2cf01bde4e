//! Finding the paths at which the copy may differ from a known tree, without reading any file.

use super::Tree;
use super::ignore_rules::IgnoreRules;
use super::tree::{self, Found};
use crate::platform::{self, Stamp};
use cap_std::fs::Dir;
use std::collections::{BTreeMap, HashSet};
use std::io;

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
}

pub(super) fn scan(files: &Dir, known: &Tree, rules: &IgnoreRules) -> io::Result<Scan> {
    let known_folders: HashSet<_> = known
        .keys()
        .flat_map(|path| tree::folders_of(path))
        .collect();
    let mut unseen: HashSet<_> = known.keys().map(String::as_str).collect();
    let mut scan = Scan::default();
    tree::walk(files, &mut |path, found| {
        let (is_folder, entry) = (matches!(found, Found::Folder), known.get(path));
        if entry.is_none() && !known_folders.contains(path) && rules.cover(path, is_folder) {
            scan.ignored
                .push(format!("{path}{}", if is_folder { "/" } else { "" }));
            return Ok(false);
        }
        match found {
            Found::Folder => return Ok(true),
            Found::Leaf(metadata) => {
                unseen.remove(path);
                let stamp = platform::stamp(&metadata);
                if entry.and_then(|entry| entry.stamp) != Some(stamp) {
                    scan.suspects.insert(path.into(), Suspect::Touched(stamp));
                }
            }
            Found::Unusable(reason) => {
                // What cannot be seen must not look deleted.
                unseen.retain(|known| {
                    *known != path && !tree::folders_of(known).any(|folder| folder == path)
                });
                scan.suspects.insert(path.into(), Suspect::Unusable(reason));
            }
        }
        Ok(false)
    })?;
    scan.suspects
        .extend(unseen.into_iter().map(|path| (path.into(), Suspect::Gone)));
    scan.ignored.sort();
    Ok(scan)
}
