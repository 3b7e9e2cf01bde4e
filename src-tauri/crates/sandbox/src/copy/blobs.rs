//! Earlier contents of files. Those that a copy began with are in packs, and the later ones are
//! appended to one file, which is far quicker than a second tree.
//!
//! A new version of a large file shares its unchanged stretches with the version before it.

use super::packs::{Packed, Packs};
use super::{
    manifest::{Entry, Tree},
    tree::Content,
};
use crate::platform;
use paddock_core::prelude::*;
use std::io::Read;
use std::{
    collections::HashMap,
    fs::File,
    io,
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

/// Below this, looking for shared stretches costs more than it saves.
const SHARED_FROM_BYTES: usize = 128 << 10;
const CHUNK_BYTES: usize = 8 << 10;
/// Offsets from here on count in the packed content that the file began as.
const IN_FIRST: u64 = 1 << 52;

/// Offset and length.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Stretch(u64, u64);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Blob {
    Whole(Stretch),
    /// `list` holds the stretches as JSON.
    Pieces {
        list: Stretch,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        first: Option<Packed>,
    },
    Packed(Packed),
}

impl Blob {
    fn first(self) -> Option<Packed> {
        match self {
            Self::Whole(_) => None,
            Self::Pieces { first, .. } => first,
            Self::Packed(first) => Some(first),
        }
    }
}

/// Any process may read. Only the run's owner adds.
pub(super) struct Blobs {
    file: File,
    end: AtomicU64,
    pub packs: Packs,
}

impl Blobs {
    pub fn open(store: &Path) -> io::Result<Self> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(store.join("blobs"))?;
        Ok(Self {
            end: file.metadata()?.len().into(),
            file,
            packs: Packs::of(store),
        })
    }

    /// `earlier` is another version of the same file.
    pub fn store(
        &self,
        content: &Option<Content>,
        earlier: Option<Entry>,
    ) -> io::Result<Option<Entry>> {
        content
            .as_ref()
            .map(|content| self.entry(content, earlier))
            .transpose()
    }

    pub fn entry(&self, content: &Content, earlier: Option<Entry>) -> io::Result<Entry> {
        let blob = match earlier {
            Some(earlier) if content.bytes.len() >= SHARED_FROM_BYTES => {
                self.add_sharing(&content.bytes, earlier.blob)?
            }
            _ => Blob::Whole(self.add(&content.bytes)?),
        };
        Ok(Entry::new(content, blob))
    }

    pub fn content(&self, entry: Option<Entry>) -> io::Result<Option<Content>> {
        let Some(entry) = entry else {
            return Ok(None);
        };
        Ok(Some(Content {
            kind: entry.kind,
            mode: entry.mode,
            bytes: self.bytes(entry.blob)?,
        }))
    }

    pub fn bytes(&self, blob: Blob) -> io::Result<Vec<u8>> {
        let first = blob
            .first()
            .map(|first| self.packs.read(first))
            .transpose()?
            .unwrap_or_default();
        match blob {
            Blob::Packed(_) => Ok(first),
            _ => self.read(&self.stretches(blob)?, &first),
        }
    }

    pub fn content_at(&self, tree: &Tree, path: &str) -> io::Result<Option<Content>> {
        self.content(tree.get(path).copied())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    fn add(&self, bytes: &[u8]) -> io::Result<Stretch> {
        let offset = self.end.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        platform::write_at(&self.file, bytes, offset)?;
        Ok(Stretch(offset, bytes.len() as u64))
    }

    fn add_sharing(&self, bytes: &[u8], earlier: Blob) -> io::Result<Blob> {
        let old_stretches = self.stretches(earlier)?;
        let old_bytes = self.bytes(earlier)?;
        let known: HashMap<_, _> = chunks(&old_bytes).collect();
        let mut stretches: Vec<Stretch> = Vec::new();
        for (chunk, _) in chunks(bytes) {
            let pieces = match known.get(chunk) {
                Some(&start) => cut_out(&old_stretches, start as u64, chunk.len() as u64),
                None => vec![self.add(chunk)?],
            };
            for Stretch(offset, length) in pieces {
                match stretches.last_mut() {
                    Some(Stretch(start, size)) if *start + *size == offset => *size += length,
                    _ => stretches.push(Stretch(offset, length)),
                }
            }
        }
        Ok(Blob::Pieces {
            list: self.add(&serde_json::to_vec(&stretches)?)?,
            first: earlier.first(),
        })
    }

    fn stretches(&self, blob: Blob) -> io::Result<Vec<Stretch>> {
        Ok(match blob {
            Blob::Whole(stretch) => vec![stretch],
            Blob::Pieces { list, .. } => serde_json::from_slice(&self.read(&[list], &[])?)?,
            Blob::Packed(packed) => vec![Stretch(IN_FIRST, packed.size())],
        })
    }

    fn read(&self, stretches: &[Stretch], first: &[u8]) -> io::Result<Vec<u8>> {
        let total: u64 = stretches.iter().map(|Stretch(_, length)| length).sum();
        let mut bytes = vec![0; total as usize];
        let mut rest = bytes.as_mut_slice();
        for &Stretch(offset, length) in stretches {
            let (piece, after) = rest.split_at_mut(length as usize);
            match offset.checked_sub(IN_FIRST) {
                Some(start) => first
                    .get(start as usize..)
                    .unwrap_or_default()
                    .read_exact(piece)?,
                None => platform::read_at(&self.file, piece, offset)?,
            }
            rest = after;
        }
        Ok(bytes)
    }
}

/// Cuts where the content says, so that an insertion leaves the other chunks as they were.
fn chunks(bytes: &[u8]) -> impl Iterator<Item = (&[u8], usize)> {
    let cuts = fastcdc::v2020::FastCDC::new(bytes, CHUNK_BYTES / 2, CHUNK_BYTES, CHUNK_BYTES * 8);
    cuts.filter_map(|cut| {
        let chunk = bytes.get(cut.offset..cut.offset + cut.length)?;
        Some((chunk, cut.offset))
    })
}

/// Where `length` bytes from `start` of a file lie, given where all of it lies.
fn cut_out(stretches: &[Stretch], start: u64, length: u64) -> Vec<Stretch> {
    let mut pieces = Vec::new();
    let mut position = 0;
    for &Stretch(offset, size) in stretches {
        let from = start.max(position);
        let to = (start + length).min(position + size);
        if from < to {
            pieces.push(Stretch(offset + from - position, to - from));
        }
        position += size;
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_edits_anywhere_in_a_large_file_store_little_and_read_back_whole() {
        let folder = tempfile::tempdir().unwrap();
        let blobs = Blobs::open(folder.path()).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut content = Content::text("");
        content.bytes = (0..1 << 20).map(|_| random.u8(..)).collect();
        let mut versions = vec![(blobs.entry(&content, None).unwrap(), content.clone())];
        for _ in 0..20 {
            content
                .bytes
                .insert(random.usize(..content.bytes.len()), b'x');
            content.bytes.extend(b"one more line\n");
            let earlier = versions.last().map(|(entry, _)| *entry);
            versions.push((blobs.entry(&content, earlier).unwrap(), content.clone()));
        }
        for (entry, content) in versions {
            assert!(blobs.content(Some(entry)).unwrap() == Some(content));
        }
        assert!(blobs.file.metadata().unwrap().len() < 2 << 20);
    }
}
