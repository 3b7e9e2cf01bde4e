//! The copy's files as a tar stream, in both directions.

use super::{
    open,
    tree::{self, Content, MAX_FILE_BYTES},
    write::{self, Writer},
};
use crate::platform;
use paddock_core::Timestamp;
use std::{
    collections::HashSet,
    io::{self, Read, Write},
    path::Path,
};

/// Nothing may be running in the copy.
pub(crate) fn pack<W: Write>(files: &Path, to: W) -> io::Result<W> {
    let mut archive = tar::Builder::new(to);
    archive.follow_symlinks(false);
    archive.append_dir_all(".", files)?;
    archive.into_inner()
}

/// Those of the paths that are files or links.
pub(crate) fn pack_paths(files: &Path, paths: &[String]) -> io::Result<Vec<u8>> {
    let files = open(files)?;
    let mut archive = tar::Builder::new(Vec::new());
    for path in paths {
        let Some(content) = tree::look_past_replacements(&files, path)? else {
            continue;
        };
        let mut header = tar::Header::new_gnu();
        header.set_mode(content.mode.unwrap_or(0o644));
        header.set_mtime(Timestamp::now().millis().unsigned_abs() / 1000);
        if content.is_link() {
            header.set_entry_type(tar::EntryType::Symlink);
            header.set_size(0);
            archive.append_link(
                &mut header,
                path,
                String::from_utf8_lossy(&content.bytes).as_ref(),
            )?;
        } else {
            header.set_size(content.bytes.len() as u64);
            archive.append_data(&mut header, path, content.bytes.as_slice())?;
        }
    }
    archive.into_inner()
}

/// Removes what is `gone`, then takes the archive's files and links. Returns the archive's paths.
pub(crate) fn unpack(
    files: &Path,
    gone: &[String],
    archive: impl Read,
) -> io::Result<HashSet<String>> {
    let files = open(files)?;
    let mut arrived = HashSet::new();
    for path in gone.iter().filter(|path| is_plain(path)) {
        let _ = write::delete(&files, path);
        write::prune(&files, path, |_, _| false);
    }
    for entry in tar::Archive::new(archive).entries()? {
        let mut entry = entry?;
        let path = String::from_utf8_lossy(&entry.path_bytes())
            .trim_start_matches("./")
            .to_owned();
        if let Some(content) = content_of(&mut entry)?
            && is_plain(&path)
        {
            // A folder that this file replaces can only hold what is never read back.
            if let Ok((parent, name)) = tree::parent(&files, &path)
                && tree::is_folder(&parent, name)
            {
                let _ = parent.remove_dir_all(name);
            }
            Writer::default().write(&files, &path, &content)?;
        }
        arrived.insert(path);
    }
    Ok(arrived)
}

fn is_plain(path: &str) -> bool {
    !path.split('/').any(|name| {
        matches!(name, "" | "." | "..") || tree::is_git_name(name) || !platform::is_plain_name(name)
    })
}

fn content_of(entry: &mut tar::Entry<'_, impl Read>) -> io::Result<Option<Content>> {
    let header = entry.header();
    let size = entry.size();
    if header.entry_type().is_symlink() {
        let target = entry.link_name_bytes();
        return Ok(target.map(|target| Content::link(target.into())));
    }
    if !header.entry_type().is_file() || size > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mode = header.mode()? & 0o777 | 0o400;
    let mut bytes = Vec::new();
    if (entry.read_to_end(&mut bytes)? as u64) < size {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(Some(Content::file(bytes, Some(mode))))
}
