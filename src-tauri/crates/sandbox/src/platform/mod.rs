//! The few things that differ between operating systems.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg_attr(target_os = "linux", path = "inotify.rs")]
#[cfg_attr(not(target_os = "linux"), path = "no_watcher.rs")]
mod watcher;

pub use system::give_to_agent;
pub(crate) use system::*;
pub(crate) use watcher::Watcher;

use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, File, OpenOptions};
use std::{io, path::Path};

/// Stands in for root, as whom no container runs.
const UNPRIVILEGED: Owner = Owner {
    uid: 1000,
    gid: 1000,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Owner {
    pub uid: u32,
    pub gid: u32,
}

/// What a watcher has seen.
#[derive(Default)]
pub(crate) struct Touched {
    pub files: std::collections::BTreeSet<String>,
    /// False if more may have changed: a folder, an ignore rule, or what a lost event told of.
    pub is_all: bool,
}

/// A file's extended attributes, each with its value.
pub(crate) type Attributes = Vec<(Vec<u8>, Vec<u8>)>;

/// A file's length, inode and change time in seconds and nanoseconds.
/// It changes whenever the file does, since no program can set the change time back.
pub(crate) type Stamp = [i64; 4];

/// `None` for a file that has only just changed. The kernel's clock ticks coarsely, so it could
/// change again under the same stamp.
pub(crate) fn settled(stamp: Stamp) -> Option<Stamp> {
    let [.., seconds, nanos] = stamp;
    let age = paddock_core::Timestamp::now().millis() - (seconds * 1_000 + nanos / 1_000_000);
    (age > 20).then_some(stamp)
}

/// Follows no link, and does not wait on a file that has been swapped for a pipe.
pub(crate) fn open_regular(dir: &Dir, path: &str) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).follow(FollowSymlinks::No).nonblock(true);
    dir.open_with(path, &options)
}

/// As `open_regular`, if the system can refuse in one call a link anywhere in the path.
#[cfg(target_os = "linux")]
pub(crate) fn open_without_links(root: &Dir, path: &str) -> Option<File> {
    use rustix::fs::{Mode, OFlags, ResolveFlags, openat2};
    let flags = OFlags::RDONLY | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    let resolve = ResolveFlags::BENEATH | ResolveFlags::NO_SYMLINKS;
    openat2(root, path, flags, Mode::empty(), resolve)
        .ok()
        .map(File::from)
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn open_without_links(_root: &Dir, _path: &str) -> Option<File> {
    None
}

/// What a folder has beside its permission bits: the special ones, and its attributes.
pub(crate) fn folder_extras(root: &Dir, path: &str) -> io::Result<(u32, Attributes)> {
    let folder = open_regular(root, path)?;
    Ok((
        special_bits(&folder.metadata()?),
        attributes(&folder.into_std()),
    ))
}

/// Also removes folders that were made read-only, as package caches are.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match std::fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        Err(_) => {
            unlock(path);
            std::fs::remove_dir_all(path)
        }
        Ok(()) => Ok(()),
    }
}

/// Or a power cut could undo a rename in it. Not every system can do this.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = std::fs::File::open(folder).and_then(|folder| folder.sync_all());
}

/// Waits for all that has been written to the folder's file system. Windows has no call for it.
pub(crate) fn sync_all_near(folder: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(std::fs::File::open(folder)?)?;
    #[cfg(target_os = "macos")]
    rustix::fs::sync();
    sync_folder(folder);
    Ok(())
}
