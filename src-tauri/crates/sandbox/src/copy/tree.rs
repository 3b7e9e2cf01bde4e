//! Walking and reading a folder without following links.

use super::modes;
use crate::platform;
use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, File, Metadata};
use paddock_core::prelude::*;
use std::io::{self, ErrorKind, Read};

/// Files are handled whole, in memory.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
const TOO_LARGE: &str = "it is larger than 256 MB";
const MAX_DEPTH: usize = 128;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    File,
    Executable,
    Link,
}

/// A file's bytes or a link's target.
#[derive(Debug, Clone)]
pub(crate) struct Content {
    pub kind: Kind,
    /// Permission bits. A link has none, nor has a file on Windows or in a manifest of version 0.
    pub mode: Option<u32>,
    pub bytes: Vec<u8>,
}

impl Content {
    pub fn file(bytes: Vec<u8>, mode: Option<u32>) -> Self {
        let kind = if mode.is_some_and(modes::is_executable) {
            Kind::Executable
        } else {
            Kind::File
        };
        Self { kind, mode, bytes }
    }

    pub fn link(target: Vec<u8>) -> Self {
        Self {
            kind: Kind::Link,
            mode: None,
            bytes: target,
        }
    }

    pub fn is_link(&self) -> bool {
        self.kind == Kind::Link
    }

    #[cfg(test)]
    pub fn text(text: &str) -> Self {
        Self::file(text.into(), Some(0o644))
    }
}

/// A mode that is not known is no difference.
impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        let modes = self.mode.zip(other.mode);
        let same_mode = modes.is_none_or(|(own, others)| own == others);
        self.kind == other.kind && same_mode && self.bytes == other.bytes
    }
}

pub(super) fn bytes_of(content: &Option<Content>) -> &[u8] {
    content.as_ref().map_or(&[], |content| &content.bytes)
}

/// Whether two files are the same but for their permissions.
pub(crate) fn same_data(one: &Option<Content>, other: &Option<Content>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.is_link() == other.is_link() && one.bytes == other.bytes,
        _ => one == other,
    }
}

pub(crate) enum Found {
    /// With its permissions.
    Folder(u32),
    Leaf(Metadata),
    /// Neither copied nor applied, for this reason.
    Unusable(String),
}

impl Found {
    pub fn of(metadata: io::Result<Metadata>) -> Self {
        match metadata {
            Err(error) => Self::Unusable(unreadable(error)),
            Ok(metadata) if metadata.is_dir() => Self::Folder(folder_mode(&metadata)),
            Ok(metadata) if metadata.len() > MAX_FILE_BYTES => Self::Unusable(TOO_LARGE.into()),
            Ok(metadata) if metadata.is_file() || metadata.is_symlink() => Self::Leaf(metadata),
            Ok(_) => Self::Unusable("it is a special file".into()),
        }
    }
}

/// `visit` says whether to enter a folder. Anything named `.git` is passed over.
pub(crate) fn walk(
    root: &Dir,
    visit: &mut dyn FnMut(&str, Found) -> io::Result<bool>,
) -> io::Result<()> {
    walk_with_git(root, &mut |path, found| {
        if is_git_name(name_of(path)) {
            return Ok(false);
        }
        visit(path, found)
    })
}

pub(super) fn walk_with_git(
    root: &Dir,
    visit: &mut dyn FnMut(&str, Found) -> io::Result<bool>,
) -> io::Result<()> {
    walk_from(root, "", 0, visit)
}

fn walk_from(
    dir: &Dir,
    prefix: &str,
    depth: usize,
    visit: &mut dyn FnMut(&str, Found) -> io::Result<bool>,
) -> io::Result<()> {
    for entry in dir.entries()? {
        let entry = entry?;
        let name = entry.file_name();
        let shown = name.to_string_lossy();

        let path = format!("{prefix}{shown}");
        let found = match entry.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Ok(_) if name.to_str().is_none() => Found::Unusable("its name is not UTF-8".into()),
            Ok(metadata) if metadata.is_dir() && depth >= MAX_DEPTH => {
                Found::Unusable("it is nested too deeply".into())
            }
            metadata => Found::of(metadata),
        };
        let is_folder = matches!(found, Found::Folder(_));
        if visit(&path, found)? && is_folder {
            let opened = dir.open_dir_nofollow(&name);
            let listable = opened.and_then(|inner| inner.entries().map(|_| inner));
            match listable {
                Ok(inner) => walk_from(&inner, &format!("{path}/"), depth + 1, visit)?,
                Err(error) => {
                    visit(&path, Found::Unusable(unreadable(error)))?;
                }
            }
        }
    }
    Ok(())
}

pub(super) fn unreadable(error: io::Error) -> String {
    format!("it cannot be read: {error}")
}

pub(crate) fn folder_mode(metadata: &Metadata) -> u32 {
    platform::mode(metadata).unwrap_or(0o777)
}

/// Includes the spellings that macOS and Windows take for `.git`.
pub(crate) fn is_git_name(name: &str) -> bool {
    // Every name of a scan comes this way, and few have this letter.
    if !name.contains(['g', 'G']) {
        return false;
    }
    let mut folded = name.to_ascii_lowercase();
    folded.retain(|character| !is_invisible(character));
    folded.split('\\').any(|part| {
        let before_stream = part.split(':').next().unwrap_or(part);
        matches!(before_stream.trim_end_matches(['.', ' ']), ".git" | "git~1")
    })
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}'
    )
}

/// Fails for a folder or a special file.
pub(crate) fn read(dir: &Dir, path: &str, metadata: &Metadata) -> io::Result<Content> {
    if metadata.is_symlink() {
        let target = dir.read_link_contents(path)?.into_os_string().into_string();
        let target = target.map_err(|_| io::Error::other("the link's target is not UTF-8"))?;
        return Ok(Content::link(target.into()));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_open(platform::open_regular(dir, path)?, metadata)
}

fn read_open(file: File, metadata: &Metadata) -> io::Result<Content> {
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_FILE_BYTES) as usize + 1);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(TOO_LARGE));
    }
    Ok(Content::file(bytes, platform::mode(metadata)))
}

/// What is at `path`, if anything. Fails if one of its folders is a link or a file.
pub(crate) fn look(root: &Dir, path: &str) -> io::Result<Option<Content>> {
    // The usual case, in half as many calls to the system.
    if !path.split('/').any(|name| matches!(name, "" | "." | ".."))
        && let Some(file) = platform::open_without_links(root, path)
        && let Ok(metadata) = file.metadata()
        && metadata.is_file()
    {
        return read_open(file, &metadata).map(Some);
    }
    let found =
        parent(root, path).and_then(|(dir, name)| read(&dir, name, &dir.symlink_metadata(name)?));
    match found {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Opens the folder that holds `path`, and returns it with the last name.
pub(crate) fn parent<'a>(root: &Dir, path: &'a str) -> io::Result<(Dir, &'a str)> {
    if !path.split('/').all(platform::is_plain_name) {
        return Err(io::Error::other(
            "this system cannot have a file of that name",
        ));
    }
    let mut names = path.split('/');
    let last = names.next_back().unwrap_or(path);
    let mut dir = match names.next() {
        Some(first) => root.open_dir_nofollow(first)?,
        None => root.try_clone()?,
    };
    for name in names {
        dir = dir.open_dir_nofollow(name)?;
    }
    Ok((dir, last))
}

pub(super) fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folders above `path`, innermost first.
pub(crate) fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/')
        .filter_map(|(end, _)| path.get(..end))
}

/// Whether the system takes `path`, or a folder of it, for something whose name is spelt another
/// way: in other letter case, in another form of Unicode, or as a short name of Windows.
pub(super) fn is_spelt_otherwise(root: &Dir, path: &str) -> bool {
    let is_alias = |path: &str| -> io::Result<bool> {
        let (dir, name) = parent(root, path)?;
        dir.symlink_metadata(name)?;
        Ok(!dir
            .entries()?
            .flatten()
            .any(|entry| entry.file_name() == name))
    };
    cfg!(not(target_os = "linux"))
        && folders_of(path)
            .chain([path])
            .any(|path| is_alias(path).unwrap_or(false))
}

/// A link to a folder is not one.
pub(super) fn is_folder(root: &Dir, path: &str) -> bool {
    root.symlink_metadata(path)
        .is_ok_and(|found| found.is_dir())
}

/// The outermost file or link that has the name of a folder above `path`.
fn file_above<'a>(root: &Dir, path: &'a str) -> Option<&'a str> {
    let is_file = |name: &&str| {
        root.symlink_metadata(name)
            .is_ok_and(|found| !found.is_dir())
    };
    folders_of(path).filter(is_file).last()
}

/// Like [`look`], but a file is gone if a folder has its name, or a file or link has its folder's.
pub(crate) fn look_past_replacements(root: &Dir, path: &str) -> io::Result<Option<Content>> {
    match look(root, path) {
        Err(_) if is_folder(root, path) || file_above(root, path).is_some() => Ok(None),
        found => found,
    }
}

/// The first file in the way of `path` that `stays` where it is.
pub(super) fn first_in_the_way(
    root: &Dir,
    path: &str,
    stays: impl Fn(&String) -> bool,
) -> Option<String> {
    in_the_way(root, path).ok()?.into_iter().find(stays)
}

/// The files that would have to go before a file can be at `path`.
pub(crate) fn in_the_way(root: &Dir, path: &str) -> io::Result<Vec<String>> {
    if let Some(file) = file_above(root, path) {
        return Ok(vec![file.into()]);
    }
    let mut files = Vec::new();
    if is_folder(root, path) {
        walk(&root.open_dir_nofollow(path)?, &mut |inner, found| {
            if !matches!(found, Found::Folder(_)) {
                files.push(format!("{path}/{inner}"));
            }
            Ok(true)
        })?;
    }
    Ok(files)
}
