//! Windows, whose files have no owners or permission bits that a container would see.

use super::{Attributes, Owner, Stamp, UNPRIVILEGED};
use cap_std::fs::{Dir, Metadata, OpenOptions};
use std::{fs::File, io, os::windows::fs::FileExt, path::Path};

pub(crate) fn agent_user() -> Owner {
    UNPRIVILEGED
}

pub fn give_to_agent(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn take_owner_from(_file: &File, _like: &Metadata) {}

pub(crate) fn make_folder(parent: &Dir, name: &str, _mode: u32, _is_exact: bool) -> io::Result<()> {
    parent.create_dir(name)
}

pub(crate) fn create(dir: &Dir, name: &str, _mode: u32) -> io::Result<File> {
    let file = dir.open_with(name, OpenOptions::new().write(true).create_new(true))?;
    Ok(file.into_std())
}

pub(crate) fn mode(_metadata: &Metadata) -> Option<u32> {
    None
}

pub(crate) fn special_bits(_metadata: &Metadata) -> u32 {
    0
}

pub(crate) fn inode(_metadata: &Metadata) -> Option<u64> {
    None
}

pub(crate) fn has_other_names(_metadata: &Metadata) -> bool {
    false
}

pub(crate) fn attributes(_file: &File) -> Attributes {
    Attributes::new()
}

pub(crate) fn set_attributes(_file: &File, _attributes: &Attributes) -> io::Result<()> {
    Ok(())
}

pub(crate) fn set_mode(_file: &File, _mode: u32) -> io::Result<()> {
    Ok(())
}

pub(crate) fn unlock(_folder: &Path) {}

/// The standard library gives no change time here, so a program that sets the modification time
/// back goes unnoticed.
pub(crate) fn stamp(metadata: &Metadata) -> Stamp {
    let modified = metadata
        .modified()
        .ok()
        .and_then(|time| time.into_std().duration_since(std::time::UNIX_EPOCH).ok())
        .unwrap_or_default();
    [
        metadata.len() as i64,
        0,
        modified.as_secs() as i64,
        modified.subsec_nanos().into(),
    ]
}

pub(crate) fn reflink(_source: &cap_std::fs::File, _target: &File) -> bool {
    false
}

/// Needs developer mode.
pub(crate) fn link(dir: &Dir, target: &str, name: &str) -> io::Result<()> {
    dir.symlink_file(target, name)
}

pub(crate) fn read_at(file: &File, mut buffer: &mut [u8], mut offset: u64) -> io::Result<()> {
    while !buffer.is_empty() {
        let length = some_progress(file.seek_read(buffer, offset)?)?;
        buffer = buffer.split_at_mut(length).1;
        offset += length as u64;
    }
    Ok(())
}

pub(crate) fn write_at(file: &File, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
    while !bytes.is_empty() {
        let length = some_progress(file.seek_write(bytes, offset)?)?;
        bytes = bytes.split_at(length).1;
        offset += length as u64;
    }
    Ok(())
}

fn some_progress(length: usize) -> io::Result<usize> {
    if length == 0 {
        Err(io::ErrorKind::UnexpectedEof.into())
    } else {
        Ok(length)
    }
}

/// False for a name that Windows would take for another file's: a path, a stream, or the name
/// without its final dots and spaces.
pub(crate) fn is_plain_name(name: &str) -> bool {
    let is_trimmed = name.ends_with(['.', ' ']) && !matches!(name, "." | "..");
    !is_trimmed && !name.contains(['\\', ':', '<', '>', '"', '|', '?', '*'])
}
