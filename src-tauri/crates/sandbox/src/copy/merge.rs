//! Three-way merging of one file.

use super::tree::{Content, Kind};

const MAX_MERGED_BYTES: usize = 4 << 20;

pub(super) struct Conflict;

/// Joins what two sides have made of `base`. `None` stands for no file.
pub(super) fn merge(
    base: &Option<Content>,
    ours: &Option<Content>,
    theirs: &Option<Content>,
) -> Result<Option<Content>, Conflict> {
    let is_text = |content: &Content| {
        content.kind != Kind::Link
            && content.bytes.len() <= MAX_MERGED_BYTES
            && !content.bytes.contains(&0)
    };
    match (base, ours, theirs) {
        _ if theirs == base || theirs == ours => Ok(ours.clone()),
        _ if ours == base => Ok(theirs.clone()),
        (Some(base), Some(ours), Some(theirs)) if [base, ours, theirs].into_iter().all(is_text) => {
            let bytes = diffy::merge_bytes(&base.bytes, &ours.bytes, &theirs.bytes)
                .map_err(|_| Conflict)?;
            Ok(Some(Content {
                kind: if ours.kind == base.kind {
                    theirs.kind
                } else {
                    ours.kind
                },
                bytes,
            }))
        }
        _ => Err(Conflict),
    }
}
