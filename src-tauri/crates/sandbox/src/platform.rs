//! The few things that differ between operating systems.

use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;

/// Stands in for root, as whom no container runs.
const UNPRIVILEGED: u32 = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Owner {
    pub uid: u32,
    pub gid: u32,
}

/// Who the agent's files must be given to, if that is not the host user.
pub(crate) fn stand_in() -> Option<Owner> {
    rustix::process::geteuid().is_root().then_some(Owner { uid: UNPRIVILEGED, gid: UNPRIVILEGED })
}

pub(crate) fn agent_user() -> Owner {
    let (uid, gid) = (rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
    stand_in().unwrap_or(Owner { uid, gid })
}

/// Follows no link.
pub(crate) fn give_to_agent(path: &Path) -> io::Result<()> {
    stand_in().map_or(Ok(()), |owner| std::os::unix::fs::lchown(path, Some(owner.uid), Some(owner.gid)))
}

/// Best effort: only root can give a file away.
pub(crate) fn take_owner_from(file: &File, like: &Metadata) {
    let _ = std::os::unix::fs::fchown(file, Some(like.uid()), Some(like.gid()));
}

/// Permission bits, without set-id or sticky bits.
pub(crate) fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o777
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(std::fs::Permissions::from_mode(mode))
}

/// Changes whenever a file does. No program can set the change time back.
pub(crate) type Stamp = [i64; 4];

pub(crate) fn stamp(metadata: &Metadata) -> Stamp {
    [metadata.len() as i64, metadata.ino() as i64, metadata.ctime(), metadata.ctime_nsec()]
}

/// The kernel's clock ticks coarsely, so a file that has only just changed can change again under the same stamp.
pub(crate) fn has_settled([_, _, seconds, nanos]: &Stamp) -> bool {
    paddock_core::Timestamp::now().millis() - (seconds * 1_000 + nanos / 1_000_000) > 20
}

/// Best effort, like [`take_owner_from`].
pub(crate) fn inherit_owner(parent: &Dir, name: &str) {
    use rustix::fs::{AtFlags, Gid, Uid, chownat};
    if let Ok(like) = parent.dir_metadata() {
        let _ = chownat(
            parent,
            name,
            Some(Uid::from_raw(like.uid())),
            Some(Gid::from_raw(like.gid())),
            AtFlags::SYMLINK_NOFOLLOW,
        );
    }
}

/// Shares the blocks of `source` where the file system can, and says whether it did.
pub(crate) fn reflink(source: &cap_std::fs::File, target: &File) -> bool {
    #[cfg(target_os = "linux")]
    return rustix::fs::ioctl_ficlone(target, source).is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}

/// Follows no link, and does not wait on a file that has been swapped for a pipe.
pub(crate) fn open_regular(dir: &Dir, path: &str) -> io::Result<cap_std::fs::File> {
    use cap_fs_ext::{FollowSymlinks, OpenOptionsFollowExt};
    let mut options = OpenOptions::new();
    options.read(true).follow(FollowSymlinks::No).custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
    dir.open_with(path, &options)
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub(crate) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Also removes folders that were made read-only, as package caches are.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    fn unlock(path: &Path) {
        let _ = std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o700));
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
