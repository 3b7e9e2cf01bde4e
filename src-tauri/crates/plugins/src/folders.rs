//! Looking into the user's folders.

use std::{fs::DirEntry, path::Path};

/// Leaves out what cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> {
    folder.read_dir().into_iter().flatten().flatten()
}

pub fn name_of(entry: &DirEntry) -> String {
    entry.file_name().to_string_lossy().into_owned()
}
