//! Linux and macOS.

use super::{Owner, Stamp, UNPRIVILEGED};
use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use std::fs::File;
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;

/// Who the agent's files must be given to, if that is not the host user.
fn stand_in() -> Option<Owner> {
    rustix::process::geteuid().is_root().then_some(Owner {
        uid: UNPRIVILEGED,
        gid: UNPRIVILEGED,
    })
}

pub(crate) fn agent_user() -> Owner {
    let (uid, gid) = (
        rustix::process::geteuid().as_raw(),
        rustix::process::getegid().as_raw(),
    );
    stand_in().unwrap_or(Owner { uid, gid })
}

/// Follows no link.
pub(crate) fn give_to_agent(path: &Path) -> io::Result<()> {
    stand_in().map_or(Ok(()), |owner| {
        std::os::unix::fs::lchown(path, Some(owner.uid), Some(owner.gid))
    })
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

pub(crate) fn stamp(metadata: &Metadata) -> Stamp {
    [
        metadata.len() as i64,
        metadata.ino() as i64,
        metadata.ctime(),
        metadata.ctime_nsec(),
    ]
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
    options
        .read(true)
        .follow(FollowSymlinks::No)
        .custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
    dir.open_with(path, &options)
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub(crate) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

pub(crate) fn make_writable(folder: &Path) {
    let _ = std::fs::set_permissions(folder, std::fs::Permissions::from_mode(0o700));
}

pub(crate) fn link(dir: &Dir, target: &str, name: &str) -> io::Result<()> {
    dir.symlink_contents(target, name)
}
