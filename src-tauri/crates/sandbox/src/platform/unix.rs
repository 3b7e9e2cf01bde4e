//! Linux and macOS.

use super::{Attributes, Owner, Stamp, UNPRIVILEGED};
use cap_std::fs::{Dir, Metadata, MetadataExt, OpenOptions, OpenOptionsExt};
use rustix::{
    fs::{Mode, OFlags, XattrFlags},
    process::{getegid, geteuid},
};
use std::{
    fs::{self, File, Permissions},
    io,
    os::unix::fs::{FileExt, PermissionsExt, fchown, lchown},
    path::Path,
};

pub(crate) fn agent_user() -> Owner {
    if geteuid().is_root() {
        return UNPRIVILEGED;
    }
    Owner {
        uid: geteuid().as_raw(),
        gid: getegid().as_raw(),
    }
}

/// Needed only if the host user is root. Follows no link.
pub fn give_to_agent(path: &Path) -> io::Result<()> {
    if geteuid().is_root() {
        lchown(path, Some(UNPRIVILEGED.uid), Some(UNPRIVILEGED.gid))?;
    }
    Ok(())
}

/// Best effort: only root can give a file away.
pub(crate) fn take_owner_from(file: &File, like: &Metadata) {
    let _ = fchown(file, Some(like.uid()), Some(like.gid()));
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
    let mut options = OpenOptions::new();
    options.write(true).create_new(true).mode(mode);
    Ok(dir.open_with(name, &options)?.into_std())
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
        let set = rustix::fs::fsetxattr(file, name.as_slice(), value, XattrFlags::empty());
        if name == ACCESS_LIST {
            set?;
        }
    }
    Ok(())
}

pub(crate) fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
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
    rustix::fs::mkdirat(parent, name, Mode::from_raw_mode(mode as _))?;
    let flags = OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let folder = File::from(rustix::fs::openat(parent, name, flags, Mode::empty())?);
    take_owner_from(&folder, &parent.dir_metadata()?);
    if is_exact {
        // It keeps the set-group bit that it may have inherited.
        let set_group = folder.metadata()?.permissions().mode() & 0o2000;
        set_mode(&folder, mode | set_group)?;
    }
    Ok(())
}

/// Shares the blocks of `source` where the file system can, and says whether it did.
#[cfg(target_os = "linux")]
pub(crate) fn reflink(source: &cap_std::fs::File, target: &File) -> bool {
    rustix::fs::ioctl_ficlone(target, source).is_ok()
}

/// macOS clones only into a file that is not there yet.
#[cfg(not(target_os = "linux"))]
pub(crate) fn reflink(_source: &cap_std::fs::File, _target: &File) -> bool {
    false
}

pub(crate) fn is_plain_name(_name: &str) -> bool {
    true
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}

pub(crate) fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

pub(crate) fn unlock(folder: &Path) {
    let _ = fs::set_permissions(folder, Permissions::from_mode(0o700));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            unlock(&entry.path());
        }
    }
}

pub(crate) fn link(dir: &Dir, target: &str, name: &str) -> io::Result<()> {
    dir.symlink_contents(target, name)
}
