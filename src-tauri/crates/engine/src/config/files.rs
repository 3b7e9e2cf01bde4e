//! Writing files so that none is ever half there.

use paddock_core::prelude::*;
use paddock_core::user_file::RealPath;
use std::{io::Write, path::Path};

/// Replaces a file in one step. A link, as dotfile managers make, stays a link.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.real_path().unwrap_or_else(|_| path.into());
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        if let Ok(old) = path.metadata() {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        Ok(())
    };
    write().explain(Code::Storage, format!("Cannot write {}", path.display()))
}

pub(crate) fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    let copy = || -> std::io::Result<()> {
        let parent = to.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(parent)?;
        let draft = tempfile::tempdir_in(parent)?;
        for entry in walkdir::WalkDir::new(from).min_depth(1).follow_links(true) {
            let entry = entry?;
            let inside = entry.path().strip_prefix(from).unwrap_or(Path::new(""));
            let place = draft.path().join(inside);
            if entry.file_type().is_dir() {
                std::fs::create_dir(place)?;
            } else {
                std::fs::copy(entry.path(), place)?;
            }
        }
        std::fs::rename(draft.path(), to)
    };
    copy().explain(Code::Storage, format!("Cannot copy {}", from.display()))
}
