//! Copying only the wanted objects of a pack, without compressing them again.
//!
//! The formats are those of `gitformat-pack`: version 2 of both the pack and its index.

use super::io_error;
use gix::{
    ObjectId,
    objs::Write as _,
    odb::pack::{self, Bundle, data::entry::Header},
};
use std::{
    collections::{HashMap, HashSet},
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::Path,
};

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

/// One object in the index, which is sorted by id.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    id: ObjectId,
    crc: u32,
    offset: u64,
}

/// Copies the pack's `missing` objects into the folder `objects`, and takes them out of that set.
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
    for (&(offset, id), end) in entries.iter().zip(ends) {
        if !ids.contains(&id) {
            continue;
        }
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
    if !kept.is_empty() {
        write(&kept, &target)?;
    }
    Ok(())
}

fn write(objects: &[Kept<'_>], index_file: &Path) -> io::Result<()> {
    let header = pack::data::header::encode(pack::data::Version::V2, objects.len() as u32);
    let mut parts = vec![header.as_slice()];
    let mut length = header.len() as u64;
    let mut rows = Vec::new();
    for object in objects {
        let offset = length;
        let mut crc = crc32fast::Hasher::new();
        for part in [object.header.as_slice(), object.compressed] {
            crc.update(part);
            length += part.len() as u64;
            parts.push(part);
        }
        rows.push(Row {
            id: object.id,
            crc: crc.finalize(),
            offset,
        });
    }
    let pack_checksum = write_with_checksum(&index_file.with_extension("pack"), &parts)?;

    rows.sort();
    let mut index = INDEX_HEADER.to_vec();
    for first_byte in 0..=u8::MAX {
        let so_far = rows.partition_point(|row| row.id.first_byte() <= first_byte);
        index.extend((so_far as u32).to_be_bytes());
    }
    index.extend(rows.iter().flat_map(|row| row.id.as_bytes()));
    index.extend(rows.iter().flat_map(|row| row.crc.to_be_bytes()));
    let mut large_offsets = Vec::new();
    for Row { offset, .. } in rows {
        if offset < u64::from(LARGE_OFFSET) {
            index.extend((offset as u32).to_be_bytes());
        } else {
            index.extend((LARGE_OFFSET | large_offsets.len() as u32).to_be_bytes());
            large_offsets.push(offset);
        }
    }
    index.extend(large_offsets.into_iter().flat_map(u64::to_be_bytes));
    write_with_checksum(index_file, &[index.as_slice(), pack_checksum.as_bytes()]).map(drop)
}

fn write_with_checksum(path: &Path, parts: &[&[u8]]) -> io::Result<ObjectId> {
    let mut file = BufWriter::new(File::create(path)?);
    let mut hasher = gix::hash::hasher(SHA1);
    for part in parts {
        hasher.update(part);
        file.write_all(part)?;
    }
    let checksum = hasher.try_finalize().map_err(io_error)?;
    file.write_all(checksum.as_bytes())?;
    file.flush()?;
    Ok(checksum)
}
