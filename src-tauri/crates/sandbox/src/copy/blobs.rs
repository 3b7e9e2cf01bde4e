//! Earlier contents of files, appended to one file, which is far quicker than a second tree.

use super::Entry;
use super::tree::Content;
use crate::platform;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

/// Offset and length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Blob(u64, u64);

/// Any process may read. Only the run's owner adds.
pub(super) struct Blobs {
    file: File,
    end: AtomicU64,
}

impl Blobs {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        Ok(Self {
            end: file.metadata()?.len().into(),
            file,
        })
    }

    fn add(&self, bytes: &[u8]) -> io::Result<Blob> {
        let offset = self.end.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        platform::write_at(&self.file, bytes, offset)?;
        Ok(Blob(offset, bytes.len() as u64))
    }

    pub fn store(&self, content: &Option<Content>) -> io::Result<Option<Entry>> {
        content
            .as_ref()
            .map(|content| self.entry(content))
            .transpose()
    }

    pub fn entry(&self, content: &Content) -> io::Result<Entry> {
        Ok(Entry {
            kind: content.kind,
            blob: self.add(&content.bytes)?,
            stamp: None,
            source_stamp: None,
        })
    }

    pub fn content(&self, entry: Option<Entry>) -> io::Result<Option<Content>> {
        entry
            .map(|entry| {
                Ok(Content {
                    kind: entry.kind,
                    bytes: self.read(entry.blob)?,
                })
            })
            .transpose()
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    fn read(&self, Blob(offset, length): Blob) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        platform::read_at(&self.file, &mut bytes, offset)?;
        Ok(bytes)
    }
}
