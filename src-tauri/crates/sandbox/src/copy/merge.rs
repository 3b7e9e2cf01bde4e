//! Three-way merging of one file.

use super::{
    modes,
    tree::{Content, Kind, same_data},
};
use paddock_core::diff::hunks;
use std::collections::HashMap;

const MAX_MERGED_BYTES: usize = 4 << 20;

#[derive(Debug, PartialEq)]
pub(super) struct Conflict;

/// Makes the change from `from` to `to` in `onto`. `None` stands for no file.
pub(super) fn merge(
    from: &Option<Content>,
    to: &Option<Content>,
    onto: &Option<Content>,
) -> Result<Option<Content>, Conflict> {
    match (from, to, onto) {
        (Some(from), Some(to), Some(onto))
            if !from.is_link() && !to.is_link() && !onto.is_link() =>
        {
            merge_files(from, to, onto).map(Some)
        }
        _ if same_data(to, onto) || same_data(from, to) => Ok(onto.clone()),
        _ if same_data(from, onto) => Ok(to.clone()),
        _ => Err(Conflict),
    }
}

fn merge_files(from: &Content, to: &Content, onto: &Content) -> Result<Content, Conflict> {
    let kind = if to.kind == from.kind {
        onto.kind
    } else {
        to.kind
    };
    let mode = onto.mode.map(|mode| match from.mode.zip(to.mode) {
        Some((from, to)) => modes::merged(from, to, mode),
        None => modes::with_executable(mode, kind == Kind::Executable),
    });
    Ok(Content {
        kind,
        mode,
        bytes: merge_bytes(&from.bytes, &to.bytes, &onto.bytes)?,
    })
}

fn merge_bytes(from: &[u8], to: &[u8], onto: &[u8]) -> Result<Vec<u8>, Conflict> {
    if onto == from || onto == to {
        return Ok(to.into());
    }
    if to == from {
        return Ok(onto.into());
    }

    if ![from, to, onto].into_iter().all(is_small_text) {
        return Err(Conflict);
    }
    let merged = similar::TextMergeConfig::default().merge_lines(from, to, onto);
    if merged.is_conflicted() {
        return Err(Conflict);
    }
    let mut bytes = Vec::new();
    merged.to_writer(&mut bytes).map_err(|_| Conflict)?;
    Ok(bytes)
}

pub(super) fn is_small_text(bytes: &[u8]) -> bool {
    bytes.len() <= MAX_MERGED_BYTES && !bytes.contains(&0)
}

/// Whether someone has merged the change into `onto` by hand: it has gained every line that the
/// change adds, and lost every line that the change removes.
pub(super) fn holds_change(
    from: &Option<Content>,
    to: &Option<Content>,
    onto: &Option<Content>,
) -> bool {
    let (Some(from), Some(to), Some(onto)) = (from, to, onto) else {
        return false;
    };
    let versions = [from, to, onto];
    if !versions
        .iter()
        .all(|version| !version.is_link() && is_small_text(&version.bytes))
        || to.kind != onto.kind
    {
        return false;
    }
    let mut counts: HashMap<&[u8], [usize; 3]> = HashMap::new();
    for (index, version) in versions.iter().enumerate() {
        for line in version.bytes.split(|&byte| byte == b'\n') {
            if let Some(count) = counts.entry(line).or_default().get_mut(index) {
                *count += 1;
            }
        }
    }
    let is_followed =
        |&[from, to, onto]: &[usize; 3]| (to <= from || onto >= to) && (to >= from || onto <= to);
    // Counting cannot show whether a line that the change moves has been moved.
    let gained: usize = counts
        .values()
        .map(|&[from, to, _]| to.saturating_sub(from))
        .sum();
    let moves_none = gained as u64 == hunks(&from.bytes, &to.bytes).added;
    let has_own_line = counts.values().any(|&[from, to, _]| from == 0 && to > 0);
    moves_none && has_own_line && counts.values().all(is_followed)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(
        from: Option<&str>,
        to: Option<&str>,
        onto: Option<&str>,
    ) -> Result<Option<Content>, Conflict> {
        merge(
            &from.map(Content::text),
            &to.map(Content::text),
            &onto.map(Content::text),
        )
    }

    #[test]
    fn changes_to_different_lines_join() {
        for [from, to, onto, wanted] in [
            ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"],
            ["a\r\nb\r\nc", "A\r\nb\r\nc", "a\r\nb\r\nC", "A\r\nb\r\nC"],
            ["a\nb\nc\n", "A\nb\nc\n", "A\nb\nC\n", "A\nb\nC\n"],
            ["a\nb\nc\n", "b\nc\n", "a\nb\nc\nd\n", "b\nc\nd\n"],
        ] {
            assert_eq!(
                merged(Some(from), Some(to), Some(onto)),
                Ok(Some(Content::text(wanted)))
            );
        }
    }

    #[test]
    fn what_cannot_be_joined_is_a_conflict() {
        for (from, to, onto) in [
            (Some("a\n"), Some("b\n"), Some("c\n")),
            (Some("a\n"), Some("a\nb\n"), Some("a\nc\n")),
            (Some("a\nb"), Some("a\nb\nc\n"), Some("a\nB")),
            (Some("a\n"), None, Some("a\nb\n")),
            (Some("a\n"), Some("b\n"), None),
            (None, Some("b\n"), Some("c\n")),
            (
                Some("\0\na\nb\nc\n"),
                Some("\0\nA\nb\nc\n"),
                Some("\0\na\nb\nC\n"),
            ),
        ] {
            assert_eq!(
                merged(from, to, onto),
                Err(Conflict),
                "{from:?} {to:?} {onto:?}"
            );
        }
    }

    #[test]
    fn a_changed_mode_is_no_conflict_with_an_edit_of_a_binary_file() {
        let executable = |text| Content {
            kind: Kind::Executable,
            mode: Some(0o755),
            ..Content::text(text)
        };
        let merged = merge(
            &Some(Content::text("\0")),
            &Some(Content::text("\0x")),
            &Some(executable("\0")),
        );
        assert_eq!(merged, Ok(Some(executable("\0x"))));
    }
}
