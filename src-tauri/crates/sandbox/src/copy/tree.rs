//! Walking and reading a folder without following links.

use super::modes;
use crate::platform;
use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata};
use serde::{Deserialize, Serialize};
use std::io::{self, ErrorKind, Read};

/// Files are handled whole, in memory.
pub(crate) const MAX_FILE_BYTES: u64 = 256 << 20;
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

    #[cfg(test)]
    pub fn text(text: &str) -> Self {
        Self::file(text.into(), Some(0o644))
    }
}

/// A mode that is not known is no difference.
impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        let same_mode = self
            .mode
            .zip(other.mode)
            .is_none_or(|(own, others)| own == others);
        self.kind == other.kind && same_mode && self.bytes == other.bytes
    }
}

/// Whether two files are the same but for their permissions.
pub(crate) fn same_data(one: &Option<Content>, other: &Option<Content>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => {
            (one.kind == Kind::Link) == (other.kind == Kind::Link) && one.bytes == other.bytes
        }
        _ => one.is_none() && other.is_none(),
    }
}

pub(crate) enum Found {
    /// With its permissions.
    Folder(u32),
    Leaf(Metadata),
    /// Neither copied nor applied, for this reason.
    Unusable(String),
}

/// `visit` says whether to enter a folder. Anything named `.git` is passed over.
pub(crate) fn walk(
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
        let path = format!("{prefix}{}", name.to_string_lossy());
        if is_git_name(&name.to_string_lossy()) {
            continue;
        }
        let found = match entry.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            Err(error) => Found::Unusable(format!("it cannot be read: {error}")),
            Ok(_) if name.to_str().is_none() => Found::Unusable("its name is not UTF-8".into()),
            Ok(metadata) if metadata.is_dir() && depth >= MAX_DEPTH => {
                Found::Unusable("it is nested too deeply".into())
            }
            Ok(metadata) if metadata.is_dir() => Found::Folder(folder_mode(&metadata)),
            Ok(metadata) if metadata.len() > MAX_FILE_BYTES => {
                Found::Unusable("it is larger than 256 MB".into())
            }
            Ok(metadata) if metadata.is_file() || metadata.is_symlink() => Found::Leaf(metadata),
            Ok(_) => Found::Unusable("it is a special file".into()),
        };
        let is_folder = matches!(found, Found::Folder(_));
        if visit(&path, found)? && is_folder {
            match dir
                .open_dir_nofollow(&name)
                .and_then(|inner| inner.entries().map(|_| inner))
            {
                Ok(inner) => walk_from(&inner, &format!("{path}/"), depth + 1, visit)?,
                Err(error) => drop(visit(
                    &path,
                    Found::Unusable(format!("it cannot be read: {error}")),
                )?),
            }
        }
    }
    Ok(())
}

pub(crate) fn folder_mode(metadata: &Metadata) -> u32 {
    platform::mode(metadata).unwrap_or(0o777)
}

/// Includes the spellings that macOS and Windows take for `.git`.
pub(crate) fn is_git_name(name: &str) -> bool {
    let ignorable = |c| matches!(c, '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}');
    let folded: String = name
        .chars()
        .filter(|&c| !ignorable(c))
        .map(|c| c.to_ascii_lowercase())
        .collect();
    folded.split('\\').any(|part| {
        matches!(
            part.split(':')
                .next()
                .unwrap_or(part)
                .trim_end_matches(['.', ' ']),
            ".git" | "git~1"
        )
    })
}

/// Fails for a folder or a special file.
pub(crate) fn read(dir: &Dir, path: &str, metadata: &Metadata) -> io::Result<Content> {
    if metadata.is_symlink() {
        let target = dir.read_link_contents(path)?.into_os_string().into_string();
        let bytes = target
            .map_err(|_| io::Error::other("the link's target is not UTF-8"))?
            .into_bytes();
        return Ok(Content::link(bytes));
    }
    let not_regular = || io::Error::other("it is not a regular file");
    let file = if metadata.is_file() {
        platform::open_regular(dir, path)?
    } else {
        return Err(not_regular());
    };
    let mut bytes = Vec::with_capacity(metadata.len().min(MAX_FILE_BYTES) as usize + 1);
    if file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other("it is larger than 256 MB"));
    }
    Ok(Content::file(bytes, platform::mode(metadata)))
}

/// What is at `path`, if anything. Fails if one of its folders is a link or a file.
pub(crate) fn look(root: &Dir, path: &str) -> io::Result<Option<Content>> {
    let found =
        parent(root, path).and_then(|(dir, name)| read(&dir, name, &dir.symlink_metadata(name)?));
    match found {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Opens the folder that holds `path`, and returns it with the last name.
pub(crate) fn parent<'a>(root: &Dir, path: &'a str) -> io::Result<(Dir, &'a str)> {
    let mut names = path.split('/');
    let last = names.next_back().unwrap_or(path);
    let mut dir = root.try_clone()?;
    for name in names {
        dir = dir.open_dir_nofollow(name)?;
    }
    Ok((dir, last))
}

/// The folders above `path`, innermost first.
pub(crate) fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        path.rsplit_once('/').map(|(folder, _)| folder)
    })
    .skip(1)
}

/// Like [`look`], but a file counts as gone if a folder has taken its place, or a file or link its folder's.
pub(crate) fn look_past_replacements(root: &Dir, path: &str) -> io::Result<Option<Content>> {
    look(root, path).or_else(|error| {
        let is = |path, test: fn(&Metadata) -> bool| {
            root.symlink_metadata(path)
                .is_ok_and(|metadata| test(&metadata))
        };
        let replaced = is(path, Metadata::is_dir)
            || folders_of(path).any(|folder| is(folder, |metadata| !metadata.is_dir()));
        if replaced { Ok(None) } else { Err(error) }
    })
}

/// The files that would have to go before a file can be at `path`: one that has the name of a folder
/// above it, or those in a folder of its name.
pub(crate) fn in_the_way(root: &Dir, path: &str) -> io::Result<Vec<String>> {
    let above: Vec<_> = folders_of(path).collect();
    for folder in above.into_iter().rev() {
        if root
            .symlink_metadata(folder)
            .is_ok_and(|metadata| !metadata.is_dir())
        {
            return Ok(vec![folder.into()]);
        }
    }
    let mut files = Vec::new();
    if root
        .symlink_metadata(path)
        .is_ok_and(|metadata| metadata.is_dir())
    {
        walk(&root.open_dir_nofollow(path)?, &mut |inner, found| {
            if !matches!(found, Found::Folder(_)) {
                files.push(format!("{path}/{inner}"));
            }
            Ok(true)
        })?;
    }
    Ok(files)
}
