//! Contents that the runs of one folder share, compressed and found by their digests.
//!
//! A pack is written once. Each run that needs it has a hard link to it, so it lasts exactly as
//! long as one of them does. No sandbox can see a pack.

use crate::platform;
use paddock_core::{digest, lock};
use serde::{Deserialize, Serialize};
use std::{
    cell::RefCell,
    collections::HashMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

const FOLDER: &str = "packs";
/// Higher levels would make the first copy of a folder slower than the disk.
const LEVEL: i32 = 1;
/// Below this, compressing saves less than the time is worth.
const COMPRESSED_FROM_BYTES: usize = 256;

/// The pack, the offset and length in it, and the content's size. If the last two are equal, it is
/// not compressed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Packed(u32, u64, u64, u64);

impl Packed {
    pub fn size(self) -> u64 {
        self.3
    }
}

/// By the contents' digests.
type Index = HashMap<String, Packed>;

/// The packs of one run.
pub(super) struct Packs {
    folder: PathBuf,
    open: Mutex<HashMap<u32, Arc<File>>>,
}

impl Packs {
    pub fn of(store: &Path) -> Self {
        Self {
            folder: store.join(FOLDER),
            open: Mutex::default(),
        }
    }

    pub fn read(&self, Packed(pack, offset, length, size): Packed) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        platform::read_at(&*self.file(pack)?, &mut bytes, offset)?;
        if length == size {
            return Ok(bytes);
        }
        DECOMPRESSOR.with_borrow_mut(|zstd| zstd.decompress(&bytes, size as usize))
    }

    /// Waits until all of them are on the disk.
    pub fn sync(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder).into_iter().flatten() {
            File::options()
                .append(true)
                .open(entry?.path())?
                .sync_all()?;
        }
        platform::sync_folder(&self.folder);
        Ok(())
    }

    fn file(&self, pack: u32) -> io::Result<Arc<File>> {
        let mut open = lock(&self.open);
        if let Some(file) = open.get(&pack) {
            return Ok(file.clone());
        }
        let file = Arc::new(File::open(self.folder.join(format!("{pack}.pack")))?);
        open.insert(pack, file.clone());
        Ok(file)
    }
}

// Making one for each small file would take longer than the work.
thread_local! {
    static COMPRESSOR: RefCell<zstd::bulk::Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default();
}

/// Adds contents to a run's packs. What it or a relative has already is not written again.
pub(super) struct PackWriter {
    folder: PathBuf,
    known: Index,
    /// For each known pack, the folder that has it, or `None` once this run has it too.
    sources: Mutex<HashMap<u32, Option<PathBuf>>>,
    id: u32,
    file: File,
    end: AtomicU64,
    added: Mutex<Index>,
}

impl PackWriter {
    /// `relatives` are the stores of other runs.
    pub fn new(store: &Path, relatives: &[PathBuf]) -> io::Result<Self> {
        let folder = store.join(FOLDER);
        fs::create_dir_all(&folder)?;
        let mut known = Index::new();
        let mut sources = HashMap::new();
        let others = relatives.iter().map(|store| store.join(FOLDER));
        for source in [folder.clone()].into_iter().chain(others) {
            for entry in fs::read_dir(&source).into_iter().flatten().flatten() {
                if let Some(pack) = indexed_pack(&entry.path())
                    && !sources.contains_key(&pack)
                    && let Ok(Ok(index)) =
                        fs::read(entry.path()).map(|bytes| serde_json::from_slice::<Index>(&bytes))
                {
                    known.extend(index);
                    sources.insert(pack, (source != folder).then(|| source.clone()));
                }
            }
        }
        let id = std::iter::repeat_with(|| fastrand::u32(..))
            .find(|id| !sources.contains_key(id))
            .unwrap_or_default();
        let file = File::create_new(folder.join(format!("{id}.pack")))?;
        Ok(Self {
            folder,
            known,
            sources: sources.into(),
            id,
            file,
            end: 0.into(),
            added: Mutex::default(),
        })
    }

    pub fn add(&self, bytes: &[u8]) -> io::Result<Packed> {
        let key = format!("{:.32}", digest(bytes));
        let known = self
            .known
            .get(&key)
            .copied()
            .filter(|&known| self.share(known));
        if let Some(known) = known.or_else(|| lock(&self.added).get(&key).copied()) {
            return Ok(known);
        }
        let compressed = match bytes.len() {
            ..COMPRESSED_FROM_BYTES => None,
            _ => Some(COMPRESSOR.with_borrow_mut(|zstd| {
                zstd.set_compression_level(LEVEL)
                    .and_then(|()| zstd.compress(bytes))
            })?),
        };
        let stored = compressed
            .as_deref()
            .filter(|compressed| compressed.len() < bytes.len())
            .unwrap_or(bytes);
        let offset = self.end.fetch_add(stored.len() as u64, Ordering::Relaxed);
        platform::write_at(&self.file, stored, offset)?;
        let packed = Packed(self.id, offset, stored.len() as u64, bytes.len() as u64);
        lock(&self.added).insert(key, packed);
        Ok(packed)
    }

    /// Only a pack with an index is offered to other runs, so the index waits for the disk.
    pub fn finish(self) -> io::Result<()> {
        let name = |extension| self.folder.join(format!("{}.{extension}", self.id));
        let added = lock(&self.added);
        if added.is_empty() {
            return fs::remove_file(name("pack"));
        }
        self.file.sync_data()?;
        fs::write(name("index"), serde_json::to_vec(&*added)?)
    }

    /// Gives this run the pack that holds a relative's content. False if the relative has gone
    /// meanwhile, or the file system has no hard links.
    pub fn share(&self, Packed(pack, ..): Packed) -> bool {
        let mut sources = lock(&self.sources);
        let source = match sources.remove(&pack) {
            None => return false,
            Some(source) => source,
        };
        let link = |source: &PathBuf, extension| {
            let name = format!("{pack}.{extension}");
            fs::hard_link(source.join(&name), self.folder.join(name)).is_ok()
        };
        let is_here = source.is_none_or(|source| link(&source, "pack") && link(&source, "index"));
        if is_here {
            sources.insert(pack, None);
        }
        is_here
    }
}

fn indexed_pack(path: &Path) -> Option<u32> {
    path.file_name()?
        .to_str()?
        .strip_suffix(".index")?
        .parse()
        .ok()
}
