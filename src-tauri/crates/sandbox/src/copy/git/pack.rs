//! Copying a pack without the objects that are not wanted, and without compressing the others again.
//!
//! The formats are those of `gitformat-pack`: version 2 of both the pack and its index.

use super::io_error;
use gix::ObjectId;
use gix::objs::Write as _;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::{self, Bundle};
use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

const SHA1: gix::hash::Kind = gix::hash::Kind::Sha1;
const INDEX_HEADER: &[u8] = b"\xfftOc\0\0\0\x02";
/// An offset with this bit points into the table of 64-bit offsets.
const LARGE_OFFSET: u32 = 1 << 31;

/// An object whose compressed bytes are taken over.
struct Kept<'a> {
    id: ObjectId,
    header: Vec<u8>,
    compressed: &'a [u8],
}

/// Copies the pack's objects that are `missing` into the folder `objects`, and takes them out of that set.
pub(super) fn copy(
    git: &gix::Repository,
    index: &Path,
    objects: &Path,
    missing: &mut HashSet<ObjectId>,
) -> io::Result<()> {
    // Git leaves an index without its pack for a moment, and passes over it too.
    let Ok(bundle) = Bundle::at(index, SHA1) else {
        return Ok(());
    };
    let mut entries: Vec<_> = bundle
        .index
        .iter()
        .map(|entry| (entry.pack_offset, entry.oid))
        .collect();
    entries.sort();
    let wanted: HashMap<_, _> = entries
        .iter()
        .copied()
        .filter(|(_, id)| missing.remove(id))
        .collect();
    let target = objects
        .join("pack")
        .join(index.file_name().unwrap_or_default());
    if wanted.len() == entries.len() {
        fs::copy(index.with_extension("pack"), target.with_extension("pack"))?;
        return fs::copy(index, target).map(drop);
    }

    let ids: HashSet<_> = wanted.values().collect();
    let ends = entries
        .iter()
        .skip(1)
        .map(|(offset, _)| *offset)
        .chain([bundle.pack.pack_end() as u64]);
    let loose = gix::odb::loose::Store::at(objects, SHA1);
    let mut kept = Vec::new();
    for (&(offset, id), end) in entries
        .iter()
        .zip(ends)
        .filter(|((_, id), _)| ids.contains(id))
    {
        let entry = bundle.pack.entry(offset).map_err(io_error)?;
        // Offsets move, so a delta names its base by id.
        let header = match entry.header {
            Header::OfsDelta { base_distance } => entry
                .checked_base_pack_offset(base_distance)
                .and_then(|base| wanted.get(&base))
                .map(|&base_id| Header::RefDelta { base_id }),
            Header::RefDelta { base_id } if !ids.contains(&base_id) => None,
            whole => Some(whole),
        };
        match header.zip(bundle.pack.entry_slice(entry.data_offset..end)) {
            Some((kind, compressed)) => {
                let mut header = Vec::new();
                kind.write_to(entry.decompressed_size, &mut header)?;
                kept.push(Kept {
                    id,
                    header,
                    compressed,
                });
            }
            // Its base stays behind.
            None => {
                let object = git.find_object(id).map_err(io_error)?;
                loose
                    .write_buf(object.kind, &object.data)
                    .map_err(io_error)?;
            }
        }
    }
    if kept.is_empty() {
        Ok(())
    } else {
        write(&kept, &target)
    }
}

fn write(objects: &[Kept<'_>], index_file: &Path) -> io::Result<()> {
    let mut pack = Checksummed::create(&index_file.with_extension("pack"))?;
    pack.add(&pack::data::header::encode(
        pack::data::Version::V2,
        objects.len() as u32,
    ))?;
    let mut rows = Vec::new();
    for Kept {
        id,
        header,
        compressed,
    } in objects
    {
        let mut crc = crc32fast::Hasher::new();
        crc.update(header);
        crc.update(compressed);
        rows.push((*id, crc.finalize(), pack.length));
        pack.add(header)?;
        pack.add(compressed)?;
    }
    let pack_checksum = pack.finish()?;

    rows.sort();
    let mut index = Checksummed::create(index_file)?;
    index.add(INDEX_HEADER)?;
    for first_byte in 0..=u8::MAX {
        let so_far = rows.partition_point(|(id, ..)| id.first_byte() <= first_byte);
        index.add(&(so_far as u32).to_be_bytes())?;
    }
    rows.iter()
        .try_for_each(|(id, ..)| index.add(id.as_bytes()))?;
    rows.iter()
        .try_for_each(|(_, crc, _)| index.add(&crc.to_be_bytes()))?;
    let mut large_offsets = Vec::new();
    for &(.., offset) in &rows {
        let small = u32::try_from(offset)
            .ok()
            .filter(|offset| *offset < LARGE_OFFSET);
        index.add(
            &small
                .unwrap_or(LARGE_OFFSET | large_offsets.len() as u32)
                .to_be_bytes(),
        )?;
        large_offsets.extend(small.is_none().then_some(offset));
    }
    large_offsets
        .iter()
        .try_for_each(|offset| index.add(&offset.to_be_bytes()))?;
    index.add(pack_checksum.as_bytes())?;
    index.finish().map(drop)
}

/// A file that ends in the hash of its content.
struct Checksummed {
    file: BufWriter<File>,
    hasher: gix::hash::Hasher,
    length: u64,
}

impl Checksummed {
    fn create(path: &Path) -> io::Result<Self> {
        Ok(Self {
            file: BufWriter::new(File::create(path)?),
            hasher: gix::hash::hasher(SHA1),
            length: 0,
        })
    }

    fn add(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.hasher.update(bytes);
        self.length += bytes.len() as u64;
        self.file.write_all(bytes)
    }

    fn finish(mut self) -> io::Result<ObjectId> {
        let checksum = self.hasher.try_finalize().map_err(io_error)?;
        self.file.write_all(checksum.as_bytes())?;
        self.file.flush().map(|()| checksum)
    }
}
