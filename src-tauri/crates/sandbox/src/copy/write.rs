//! Replacing and deleting files in one step, without following links.

use super::{
    modes,
    tree::{self, Content, Kind},
};
use crate::platform::{self, Attributes};
use cap_fs_ext::DirExt;
use cap_std::fs::{Dir, Metadata};
use paddock_core::prelude::*;
use std::io::{self, Write};

const DRAFT_PREFIX: &str = ".paddock-";
const DRAFT_DIGITS: usize = 16;

/// What a file has beside its content and permission bits.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Extras {
    /// The set-id and sticky bits.
    special_bits: u32,
    /// An access list is one of these.
    attributes: Attributes,
}

impl Extras {
    /// `None` unless a regular file is at `path`.
    pub fn of(root: &Dir, path: &str) -> Option<Self> {
        let (dir, name) = tree::parent(root, path).ok()?;
        let metadata = dir.symlink_metadata(name).ok().filter(Metadata::is_file)?;
        let file = platform::open_regular(&dir, name).ok()?.into_std();
        Some(Self {
            special_bits: platform::special_bits(&metadata),
            attributes: platform::attributes(&file),
        })
    }
}

/// How a file is put in its place.
#[derive(Default)]
pub(crate) struct Writer<'a> {
    /// Whether to wait for the disk.
    pub durable: bool,
    /// Whether the user's umask narrows the permissions of new files and folders.
    pub within_umask: bool,
    /// For the folders above the file that are missing, the innermost first.
    pub folder_modes: &'a [Option<u32>],
    /// For a file that is brought back. One that is replaced passes on its own.
    pub extras: Option<&'a Extras>,
}

impl Writer<'_> {
    pub fn write(&self, root: &Dir, path: &str, content: &Content) -> io::Result<()> {
        let folders: Vec<_> = tree::folders_of(path).collect();
        for (level, folder) in folders.into_iter().enumerate().rev() {
            let mode = self.folder_modes.get(level).copied().flatten();
            self.make_folder(root, folder, mode)?;
        }
        let (dir, name) = tree::parent(root, path)?;
        remove_empty_folders(&dir, name);
        let draft = draft_name(name);
        let _ = dir.remove_file(&draft);
        let written = match content.kind {
            Kind::Link => platform::link(&dir, &String::from_utf8_lossy(&content.bytes), &draft),
            _ => self.write_draft(&dir, &draft, name, content),
        };
        let renamed = written.and_then(|()| dir.rename(&draft, &dir, name));
        if renamed.is_err() {
            let _ = dir.remove_file(&draft);
        }
        renamed
    }

    fn write_draft(&self, dir: &Dir, draft: &str, name: &str, content: &Content) -> io::Result<()> {
        let replaced = dir.symlink_metadata(name).ok().filter(Metadata::is_file);
        let known_mode = content.mode.or_else(|| platform::mode(replaced.as_ref()?));
        let is_executable = content.kind == Kind::Executable;
        let mode = modes::with_executable(known_mode.unwrap_or(0o666), is_executable);
        let is_exact = known_mode.is_some() && (replaced.is_some() || !self.within_umask);
        let mut file = platform::create(dir, draft, if is_exact { 0o600 } else { mode })?;
        file.write_all(&content.bytes)?;
        let owned_like = replaced.map_or_else(|| dir.dir_metadata(), Ok)?;
        platform::take_owner_from(&file, &owned_like);
        let own = Extras::of(dir, name);
        let extras = own.as_ref().or(self.extras);
        if let Some(extras) = extras {
            platform::set_attributes(&file, &extras.attributes)?;
        }
        if is_exact {
            platform::set_mode(&file, mode | extras.map_or(0, |extras| extras.special_bits))?;
        }
        if self.durable {
            file.sync_all()?;
        }
        Ok(())
    }

    /// Does nothing if something has the name already.
    pub fn make_folder(&self, root: &Dir, path: &str, mode: Option<u32>) -> io::Result<()> {
        let (dir, name) = tree::parent(root, path)?;
        if dir.symlink_metadata(name).is_ok() {
            return Ok(());
        }
        let is_exact = mode.is_some() && !self.within_umask;
        platform::make_folder(&dir, name, mode.unwrap_or(0o777) | 0o700, is_exact)
    }
}

/// Always the same, so that the next try clears away what a crash left.
fn draft_name(name: &str) -> String {
    let digest = paddock_core::digest(name);
    format!("{DRAFT_PREFIX}{digest:.DRAFT_DIGITS$}")
}

pub(crate) fn is_draft(path: &str) -> bool {
    let digits = tree::name_of(path).strip_prefix(DRAFT_PREFIX);
    digits.is_some_and(|digits| {
        digits.len() == DRAFT_DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
    })
}

pub(crate) fn remove_draft(root: &Dir, path: &str) {
    if let Ok((dir, name)) = tree::parent(root, path) {
        let _ = dir.remove_file(draft_name(name));
    }
}

/// Removes a folder that holds nothing but folders, and leaves anything else.
fn remove_empty_folders(dir: &Dir, name: &str) {
    let Ok(folder) = dir.open_dir_nofollow(name) else {
        return;
    };
    let mut inner = Vec::new();
    let _ = tree::walk(&folder, &mut |path, _| {
        inner.push(path.to_owned());
        Ok(true)
    });
    for path in inner.iter().rev() {
        let _ = folder.remove_dir(path);
    }
    // Windows removes no folder that is open.
    drop(folder);
    let _ = dir.remove_dir(name);
}

pub(crate) fn delete(root: &Dir, path: &str) -> io::Result<()> {
    let (dir, name) = tree::parent(root, path)?;
    dir.remove_file(name)
}

pub(super) fn remove_if_empty(root: &Dir, folder: &str) {
    let _ = tree::parent(root, folder).and_then(|(dir, name)| dir.remove_dir(name));
}

/// Removes the empty folders above `path`, up to the first that `keep` wants.
/// `keep` gets the folder's level, from 0 for the innermost, and its path.
pub(crate) fn prune(root: &Dir, path: &str, keep: impl Fn(usize, &str) -> bool) {
    for (level, folder) in tree::folders_of(path).enumerate() {
        if keep(level, folder) {
            return;
        }
        remove_if_empty(root, folder);
    }
}

/// Writes or deletes a file of the copy.
pub(super) fn put(files: &Dir, path: &str, content: &Option<Content>) -> io::Result<()> {
    let writer = Writer {
        durable: true,
        ..Writer::default()
    };
    match content {
        Some(content) => writer.write(files, path, content),
        None => delete(files, path),
    }
}
