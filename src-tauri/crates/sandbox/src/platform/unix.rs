//! Linux and macOS.

use super::{Attributes, Owner, Stamp, UNPRIVILEGED};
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
    let uid = rustix::process::geteuid().as_raw();
    let gid = rustix::process::getegid().as_raw();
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
pub(crate) fn mode(metadata: &Metadata) -> Option<u32> {
    Some(metadata.mode() & 0o777)
}

pub(crate) fn special_bits(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7000
}

pub(crate) fn inode(metadata: &Metadata) -> Option<u64> {
    Some(metadata.ino())
}

pub(crate) fn has_other_names(metadata: &Metadata) -> bool {
    metadata.is_file() && metadata.nlink() > 1
}

/// The umask narrows `mode`.
pub(crate) fn create(dir: &Dir, name: &str, mode: u32) -> io::Result<File> {
    Ok(dir
        .open_with(
            name,
            OpenOptions::new().write(true).create_new(true).mode(mode),
        )?
        .into_std())
}

/// The most that Linux allows for a value, or for the list of names.
const MAX_ATTRIBUTE_BYTES: usize = 64 << 10;
const ACCESS_LIST: &[u8] = b"system.posix_acl_access";

/// Without capabilities, which any write takes from a file.
pub(crate) fn attributes(file: &File) -> Attributes {
    let mut names = vec![0; MAX_ATTRIBUTE_BYTES];
    let length = rustix::fs::flistxattr(file, &mut names[..]).unwrap_or(0);
    names.truncate(length);
    let with_value = |name: &[u8]| {
        let mut value = vec![0; MAX_ATTRIBUTE_BYTES];
        let length = rustix::fs::fgetxattr(file, name, &mut value[..]).ok()?;
        Some((name.to_vec(), value.get(..length)?.to_vec()))
    };
    names
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty() && *name != b"security.capability")
        .filter_map(with_value)
        .collect()
}

/// Fails only for an access list, without which the group would get the rights of the list's mask.
pub(crate) fn set_attributes(file: &File, attributes: &Attributes) -> io::Result<()> {
    // A new file inherits a list from its folder, which the one that it replaces may not have had.
    let _ = rustix::fs::fremovexattr(file, ACCESS_LIST);
    for (name, value) in attributes {
        let set = rustix::fs::fsetxattr(
            file,
            name.as_slice(),
            value,
            rustix::fs::XattrFlags::empty(),
        );
        if name == ACCESS_LIST {
            set?;
        }
    }
    Ok(())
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

/// The folder gets its parent's owner. Unless `is_exact`, the umask narrows `mode`.
pub(crate) fn make_folder(parent: &Dir, name: &str, mode: u32, is_exact: bool) -> io::Result<()> {
    use rustix::fs::{Mode, OFlags};
    rustix::fs::mkdirat(parent, name, Mode::from_raw_mode(mode as _))?;
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let folder = File::from(rustix::fs::openat(parent, name, flags, Mode::empty())?);
    take_owner_from(&folder, &parent.dir_metadata()?);
    if is_exact {
        // It keeps the set-group bit that it may have inherited.
        set_mode(
            &folder,
            mode | folder.metadata()?.permissions().mode() & 0o2000,
        )?;
    }
    Ok(())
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
