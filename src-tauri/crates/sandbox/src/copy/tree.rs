//! Walking and reading a folder without following links.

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
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Content {
    pub kind: Kind,
    pub bytes: Vec<u8>,
}

pub(crate) enum Found {
    Folder,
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
            Ok(metadata) if metadata.is_dir() => Found::Folder,
            Ok(metadata) if metadata.len() > MAX_FILE_BYTES => {
                Found::Unusable("it is larger than 256 MB".into())
            }
            Ok(metadata) if metadata.is_file() || metadata.is_symlink() => Found::Leaf(metadata),
            Ok(_) => Found::Unusable("it is a special file".into()),
        };
        let is_folder = matches!(found, Found::Folder);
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
        return Ok(Content {
            kind: Kind::Link,
            bytes,
        });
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
    Ok(Content {
        kind: if platform::mode(metadata) & 0o100 == 0 {
            Kind::File
        } else {
            Kind::Executable
        },
        bytes,
    })
}

/// What is at `path`, if anything. Fails if one of its folders is a link or a file.
pub(crate) fn look(root: &Dir, path: &str) -> io::Result<Option<Content>> {
    let found = parent(root, path, false)
        .and_then(|(dir, name)| read(&dir, name, &dir.symlink_metadata(name)?));
    match found {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// Opens the folder that holds `path`, and returns it with the last name.
pub(crate) fn parent<'a>(root: &Dir, path: &'a str, create: bool) -> io::Result<(Dir, &'a str)> {
    let mut names = path.split('/');
    let last = names.next_back().unwrap_or(path);
    let mut dir = root.try_clone()?;
    for name in names {
        if create && dir.symlink_metadata(name).is_err() {
            dir.create_dir(name)?;
            platform::inherit_owner(&dir, name);
        }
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

/// Puts `content` at `path` in one step. A file that is replaced passes on its permissions and its owner.
/// A new one gets `mode`, or else the usual permissions.
pub(crate) fn write(
    root: &Dir,
    path: &str,
    content: &Content,
    mode: Option<u32>,
) -> io::Result<()> {
    replace(root, path, content, mode, true)
}

/// Like [`write`], but does not wait for the disk.
pub(crate) fn write_quickly(root: &Dir, path: &str, content: &Content) -> io::Result<()> {
    replace(root, path, content, None, false)
}

fn replace(
    root: &Dir,
    path: &str,
    content: &Content,
    mode: Option<u32>,
    durable: bool,
) -> io::Result<()> {
    let (dir, name) = parent(root, path, true)?;
    // Always the same name, so that the next try clears away what a crash left.
    let draft = format!(".paddock-{:.16}", paddock_core::digest(name));
    let _ = dir.remove_file(&draft);
    let written = write_draft(&dir, &draft, name, content, mode, durable)
        .and_then(|()| dir.rename(&draft, &dir, name));
    written.inspect_err(|_| drop(dir.remove_file(&draft)))
}

fn write_draft(
    dir: &Dir,
    draft: &str,
    name: &str,
    content: &Content,
    mode: Option<u32>,
    durable: bool,
) -> io::Result<()> {
    if content.kind == Kind::Link {
        return platform::link(dir, &String::from_utf8_lossy(&content.bytes), draft);
    }
    let file = dir.open_with(
        draft,
        cap_std::fs::OpenOptions::new().write(true).create_new(true),
    )?;
    let replaced = dir.symlink_metadata(name).ok().filter(Metadata::is_file);
    let mode = replaced
        .as_ref()
        .map(platform::mode)
        .or(mode)
        .unwrap_or(platform::mode(&file.metadata()?));
    let mode = match (content.kind == Kind::Executable, mode & 0o100 != 0) {
        (true, false) => mode | (mode & 0o444) >> 2,
        (false, true) => mode & !0o111,
        _ => mode,
    };
    let mut file = file.into_std();
    platform::take_owner_from(&file, &replaced.map_or_else(|| dir.dir_metadata(), Ok)?);
    platform::set_mode(&file, mode)?;
    io::Write::write_all(&mut file, &content.bytes)?;
    if durable { file.sync_all() } else { Ok(()) }
}

/// Also removes the folders that this leaves empty, but for those that `keep` names.
pub(crate) fn delete(root: &Dir, path: &str, keep: &dyn Fn(&str) -> bool) -> io::Result<()> {
    let (dir, name) = parent(root, path, false)?;
    dir.remove_file(name)?;
    let _ = folders_of(path)
        .take_while(|folder| !keep(folder))
        .try_for_each(|folder| root.remove_dir(folder));
    Ok(())
}
