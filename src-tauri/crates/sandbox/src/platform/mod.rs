//! The few things that differ between operating systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub(crate) use system::*;

use std::io;
use std::path::Path;

/// Stands in for root, as whom no container runs.
const UNPRIVILEGED: u32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Owner {
    pub uid: u32,
    pub gid: u32,
}

/// A file's extended attributes, each with its value.
pub(crate) type Attributes = Vec<(Vec<u8>, Vec<u8>)>;

/// Changes whenever a file does. No program can set the change time back.
pub(crate) type Stamp = [i64; 4];

/// The kernel's clock ticks coarsely, so a file that has only just changed can change again under the same stamp.
pub(crate) fn has_settled([_, _, seconds, nanos]: &Stamp) -> bool {
    paddock_core::Timestamp::now().millis() - (seconds * 1_000 + nanos / 1_000_000) > 20
}

/// Also removes folders that were made read-only, as package caches are.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    fn unlock(path: &Path) {
        system::make_writable(path);
        let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
        entries
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .for_each(|entry| unlock(&entry.path()));
    }
    match std::fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(_) => {
            unlock(path);
            std::fs::remove_dir_all(path)
        }
        Ok(()) => Ok(()),
    }
}
