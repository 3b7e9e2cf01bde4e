//! The review as a patch that `git apply` and `patch -p1` take.

use super::{
    Context, FileChange, NOTHING_FORBIDDEN, UNREADABLE, WorkingCopy,
    comparison::Change,
    tree::{Content, Kind, bytes_of},
};
use paddock_core::Result;

impl WorkingCopy {
    /// Hands `each` every file with its part of the patch, in the file's own encoding.
    pub fn patch(
        &self,
        files: &[FileChange],
        each: &mut dyn FnMut(&FileChange, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let comparison = self.compare(NOTHING_FORBIDDEN).context(UNREADABLE)?;
        for file in files {
            let part = match comparison.change(&file.path) {
                Ok(Some(change)) => part_for(&change),
                _ => left_out(&file.path),
            };
            each(file, part)?;
        }
        Ok(())
    }
}

pub(super) fn part_for(Change { path, base, new }: &Change) -> Vec<u8> {
    if bytes_of(base).contains(&0) || bytes_of(new).contains(&0) {
        return left_out(path);
    }
    match (base, new) {
        (Some(one), Some(other)) if one.is_link() != other.is_link() => {
            [one_file(path, base, &None), one_file(path, &None, new)].concat()
        }
        // Git has no words for other changes of a mode.
        (Some(one), Some(other)) if one.kind == other.kind && one.bytes == other.bytes => {
            left_out(path)
        }
        _ => one_file(path, base, new),
    }
}

/// What a patch cannot carry keeps its header, as a comment.
fn left_out(path: &str) -> Vec<u8> {
    format!("# --- {}\n# +++ {}\n", quoted("a", path), quoted("b", path)).into()
}

fn one_file(path: &str, old: &Option<Content>, new: &Option<Content>) -> Vec<u8> {
    let mode = |content: &Content| match content.kind {
        Kind::File => "100644",
        Kind::Executable => "100755",
        Kind::Link => "120000",
    };
    let modes = match (old.as_ref().map(mode), new.as_ref().map(mode)) {
        (None, Some(new)) => format!("new file mode {new}\n"),
        // This index line is how `patch` tells the deletion of an empty file from its creation.
        (Some(mode), None) if bytes_of(old).is_empty() => {
            format!("deleted file mode {mode}\nindex e69de29..0000000\n")
        }
        (Some(old), None) => format!("deleted file mode {old}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
        (Some(link @ "120000"), _) => format!("index 1111111..2222222 {link}\n"),
        _ => String::new(),
    };
    let before = quoted("a", path);
    let after = quoted("b", path);
    let from = if old.is_some() { &before } else { "/dev/null" };
    let to = if new.is_some() { &after } else { "/dev/null" };
    let header = format!("diff --git {before} {after}\n{modes}--- {from}\n+++ {to}\n");
    let hunks = paddock_core::diff::hunks(bytes_of(old), bytes_of(new));
    [header.into_bytes(), hunks.bytes].concat()
}

/// As git quotes a name, but also for white space, at which `patch` would end it.
fn quoted(side: &str, path: &str) -> String {
    let needs_quotes = |c: char| c.is_whitespace() || c.is_control() || matches!(c, '"' | '\\');
    if !path.contains(needs_quotes) {
        return format!("{side}/{path}");
    }
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character.is_ascii_control() => format!("\\{:03o}", u32::from(character)),
        _ => character.into(),
    };
    let escaped: String = path.chars().map(escape).collect();
    format!("\"{side}/{escaped}\"")
}
