//! A large copy at rest does without the files that its packs and checkpoints hold anyway.
//!
//! `hollow.json` lists them. It is written before the first goes, and removed after the last is
//! back. While it is there, the list counts and not what is found at those paths. Reading the copy
//! works as it is, and whatever changes the copy fills it first.

use super::{
    Context, WorkingCopy,
    blobs::{Blob, Blobs},
    long_work::{Progress, in_parallel},
    manifest::{Entry, Folders, Tree},
    open,
    packs::{PackWriter, Packed},
    tree::{self, Found, Kind},
    write,
};
use crate::platform::{self, Stamp};
use cap_std::fs::{Dir, Metadata};
use paddock_core::{delta::Delta, prelude::*};
use std::{
    collections::{BTreeMap, HashMap},
    fs::{self, File},
    io::{self, Read, Write},
    path::PathBuf,
    time::SystemTime,
};
use tokio_util::sync::CancellationToken;

const GIT_OBJECTS: &str = ".git/objects";
const PIECE_BYTES: u64 = 8 << 20;

/// Which files are worth the time that it takes to bring them back.
#[derive(Clone, Copy)]
pub struct Worth {
    pub file_bytes: u64,
    /// Of all such files together.
    pub total_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Absent {
    content: Source,
    mode: Option<u32>,
    modified: SystemTime,
}

#[derive(Serialize, Deserialize)]
enum Source {
    /// With the stamp that the file had.
    Entry(Entry),
    /// One of git's objects or packs, which can be too large for memory.
    Pieces(Vec<Packed>),
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct List {
    pub files: BTreeMap<String, Absent>,
    /// Those that another copy has taken. Whoever reads this one first makes them again.
    pub folders: Folders,
}

impl List {
    fn make_folders(&self, root: &Dir) -> io::Result<()> {
        for (path, mode) in &self.folders {
            match write::Writer::default().make_folder(root, path, Some(*mode)) {
                // Another reader has made it just now.
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => made?,
            }
        }
        Ok(())
    }
}

/// The list as a reader has it. No file goes or comes back while this lives.
pub(super) struct Hollow {
    list: List,
    _lock: File,
}

impl Hollow {
    pub fn entry(&self, path: &str) -> Option<Entry> {
        match self.list.files.get(path)?.content {
            Source::Entry(entry) => Some(entry),
            Source::Pieces(_) => None,
        }
    }

    /// Those that differ from the base, or may.
    pub fn changed_from<'a>(&'a self, base: &'a Tree) -> impl Iterator<Item = &'a String> {
        self.list
            .files
            .keys()
            .filter(|path| self.entry(path).is_some() && !self.is_as_in(base, path))
    }

    pub fn is_as_in(&self, base: &Tree, path: &str) -> bool {
        self.entry(path)
            .zip(base.get(path))
            .is_some_and(|(absent, known)| absent.stamp == known.stamp)
    }
}

impl WorkingCopy {
    fn list_file(&self) -> PathBuf {
        self.store.join("hollow.json")
    }

    /// Says that all that is worth it has gone, down to the size in it.
    fn hollowed_mark(&self) -> PathBuf {
        self.store.join("hollowed")
    }

    fn list_lock(&self) -> io::Result<File> {
        File::create(self.store.join("hollow.lock"))
    }

    /// While this lives nobody reads the copy, so that files may go or come back.
    pub(super) fn lock_list(&self) -> io::Result<File> {
        let lock = self.list_lock()?;
        lock.lock().map(|()| lock)
    }

    /// With the list locked. Once this has returned, all that is listed may go.
    pub(super) fn add_to_list(&self, more: List) -> io::Result<List> {
        let mut list = self.list()?;
        let List {
            mut files,
            mut folders,
        } = more;
        list.files.append(&mut files);
        list.folders.append(&mut folders);
        let blobs = self.blobs()?;
        blobs.packs.sync()?;
        blobs.sync()?;
        self.replace(&self.list_file(), &serde_json::to_vec(&list)?)?;
        Ok(list)
    }

    fn list(&self) -> io::Result<List> {
        match fs::read(self.list_file()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(List::default()),
            bytes => Ok(serde_json::from_slice(&bytes?)?),
        }
    }

    pub(super) fn hollow_files(&self) -> io::Result<Hollow> {
        let lock = self.list_lock()?;
        lock.lock_shared()?;
        let list = self.list()?;
        list.make_folders(&open(&self.files())?)?;
        Ok(Hollow { list, _lock: lock })
    }

    /// If so, nothing has run in the copy since its last checkpoint.
    pub fn has_absent_files(&self) -> bool {
        self.list_file().exists()
    }

    /// Whether `hollow_out` has nothing more to do. This reads no manifest.
    pub fn is_hollow(&self, worth: Worth) -> bool {
        let done = fs::read_to_string(self.hollowed_mark()).unwrap_or_default();
        done.parse()
            .is_ok_and(|file_bytes: u64| file_bytes <= worth.file_bytes)
    }

    /// Only the run's owner may call this, and nothing may be running in the copy.
    pub fn hollow_out(&self, worth: Worth) -> Result<()> {
        let hollow = || {
            let _lock = self.lock_list()?;
            self.remove_stored(worth)?;
            fs::write(self.hollowed_mark(), worth.file_bytes.to_string())
        };
        hollow().context("Cannot shrink the working copy")
    }

    fn remove_stored(&self, worth: Worth) -> io::Result<()> {
        let (files, mut stored) = (open(&self.files())?, self.manifest()?.base);
        for (path, after) in self.last_recorded() {
            // A large file that has changed a little shares most of its bytes with its base.
            if let Some(
                entry @ Entry {
                    blob: Blob::Pieces { .. },
                    ..
                },
            ) = after
                && let Some(known) = stored.get_mut(&path)
                && let Ok(metadata) = files.symlink_metadata(&path)
                && known.stamp != Some(platform::stamp(&metadata))
            {
                *known = Entry {
                    stamp: Some(platform::stamp(&metadata)),
                    ..entry
                };
            }
        }
        let mut found = untouched(&files, &stored);
        found.retain(|(_, metadata)| metadata.len() >= worth.file_bytes);
        if found.is_empty()
            || found
                .iter()
                .map(|(_, metadata)| metadata.len())
                .sum::<u64>()
                < worth.total_bytes
        {
            return Ok(());
        }
        let (blobs, packs) = (
            self.blobs()?,
            PackWriter::new(&self.store, &self.relatives)?,
        );
        let listed = self.list()?.files;
        found.retain(|(path, _)| !listed.contains_key(path));
        let absent = in_parallel(&found, |(path, metadata)| {
            let content = match stored.get(path) {
                // Nothing is deleted on a stamp's word alone.
                Some(&entry) if tree::look(&files, path)? == blobs.content(Some(entry))? => {
                    Source::Entry(entry)
                }
                Some(_) => return Ok(None),
                None => Source::Pieces(pack_in_pieces(&files, path, &packs)?),
            };
            Ok(Some((path.clone(), Absent::new(content, metadata)?)))
        })?;
        packs.finish()?;
        let list = self.add_to_list(List {
            files: absent.into_iter().flatten().collect(),
            ..List::default()
        })?;
        for path in list.files.keys() {
            // One that stays costs only its room.
            let _ = write::delete(&files, path);
        }
        Ok(())
    }

    /// Brings the files back, if any are absent. After a stop, the copy is as hollow as before.
    pub fn fill(&self, stop: &CancellationToken, report: &(dyn Fn(Delta) + Sync)) -> Result<()> {
        let _ = fs::remove_file(self.hollowed_mark());
        if !self.has_absent_files() {
            return Ok(());
        }
        let fill = || {
            let _lock = self.lock_list()?;
            // Another process may have done it meanwhile.
            if !self.has_absent_files() {
                return Ok(());
            }
            let (files, blobs) = (open(&self.files())?, self.blobs()?);
            let list = self.list()?;
            list.make_folders(&files)?;
            let list = Vec::from_iter(list.files);
            let progress = Progress::new("Unpacking the working copy", list.len(), stop, report);
            let stamps = in_parallel(&list, |(path, absent)| {
                progress.advance()?;
                absent.bring_back(&files, path, &blobs)
            })?;
            platform::sync_all_near(&self.store)?;

            fs::remove_file(self.list_file())?;
            self.restamp(&HashMap::from_iter(stamps.into_iter().flatten()))
        };
        fill().context("Cannot unpack the working copy")
    }
}

impl Absent {
    pub fn stored(entry: Entry, metadata: &Metadata) -> io::Result<Self> {
        Self::new(Source::Entry(entry), metadata)
    }

    fn new(content: Source, metadata: &Metadata) -> io::Result<Self> {
        Ok(Self {
            content,
            mode: platform::mode(metadata),
            modified: metadata.modified()?.into_std(),
        })
    }

    /// Returns a stored file's old stamp and its new one.
    fn bring_back(
        &self,
        files: &Dir,
        path: &str,
        blobs: &Blobs,
    ) -> io::Result<Option<(Stamp, Stamp)>> {
        let (folder, name) = tree::parent(files, path)?;
        // It may never have gone, or be half written.
        let removed = folder.remove_file(name);
        if removed.is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) {
            return Ok(None);
        }
        let mut file = platform::create(&folder, name, 0o600)?;
        let (pieces, old_stamp) = match &self.content {
            Source::Entry(entry) => (vec![entry.blob], entry.stamp),
            Source::Pieces(pieces) => (pieces.iter().copied().map(Blob::Packed).collect(), None),
        };
        for piece in pieces {
            file.write_all(&blobs.bytes(piece)?)?;
        }
        platform::take_owner_from(&file, &folder.dir_metadata()?);
        platform::set_mode(&file, self.mode.unwrap_or(0o644))?;
        file.set_modified(self.modified)?;
        Ok(old_stamp.zip(Some(platform::stamp(&Metadata::from_file(&file)?))))
    }
}

/// The files that still have their entries' stamps, and git's objects.
fn untouched(files: &Dir, stored: &Tree) -> Vec<(String, Metadata)> {
    let mut found = Vec::new();
    for (path, entry) in stored.iter().filter(|(_, entry)| entry.kind != Kind::Link) {
        if let Ok(metadata) = files.symlink_metadata(path)
            && entry.stamp == Some(platform::stamp(&metadata))
        {
            found.push((path.clone(), metadata));
        }
    }
    if let Ok((objects, _)) = tree::parent(files, &format!("{GIT_OBJECTS}/.")) {
        let _ = tree::walk(&objects, &mut |path, kind| {
            // The walk passes over a large file, as a pack is.
            let metadata = objects
                .symlink_metadata(path)
                .ok()
                .filter(Metadata::is_file);
            found.extend(metadata.map(|metadata| (format!("{GIT_OBJECTS}/{path}"), metadata)));
            Ok(matches!(kind, Found::Folder(_)))
        });
    }
    found
}

fn pack_in_pieces(files: &Dir, path: &str, packs: &PackWriter) -> io::Result<Vec<Packed>> {
    let (folder, name) = tree::parent(files, path)?;
    let file = platform::open_regular(&folder, name)?;
    let mut pieces = Vec::new();
    let mut bytes = Vec::new();
    while (&file).take(PIECE_BYTES).read_to_end(&mut bytes)? > 0 {
        pieces.push(packs.add(&bytes)?);
        bytes.clear();
    }
    Ok(pieces)
}
