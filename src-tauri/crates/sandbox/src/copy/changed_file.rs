//! The facts about a changed file that policy goes by.

use super::{
    comparison::Change,
    tree::{Content, bytes_of, name_of},
};
use paddock_core::{
    changes::ChangedFile,
    diff::Diff,
    encoding::{self, Transcoder},
    prelude::*,
};

/// `original` is what the user's folder has at the path.
pub(super) fn describe(change: &Change, diff: &Diff, original: &Option<Content>) -> ChangedFile {
    let is_manifest = name_of(&change.path).eq_ignore_ascii_case("package.json");
    ChangedFile {
        path: change.path.clone(),
        kind: change.kind(),
        lines_added: diff.added,
        lines_removed: diff.removed,
        tracked: original.is_some(),
        restored: change.new == *original,
        lines: lines_of_text(&change.new),
        lines_before: lines_of_text(&change.base),
        original_lines: lines_of_text(original),
        scripts_changed: is_manifest && scripts(&change.base) != scripts(&change.new),
    }
}

/// A link or a binary file has none.
fn lines_of_text(content: &Option<Content>) -> u64 {
    let (_, bytes) = Transcoder::to_utf8(bytes_of(content).into());
    if bytes.contains(&0) || content.as_ref().is_some_and(Content::is_link) {
        return 0;
    }
    let lines = bytes.split(|&byte| byte == b'\n');
    lines.filter(|line| !line.trim_ascii().is_empty()).count() as u64
}

/// What cannot be read stands for itself, so that any change to it counts.
fn scripts(content: &Option<Content>) -> Option<Value> {
    let text = encoding::decode(&content.as_ref()?.bytes, None).text;
    match serde_json::from_str::<Value>(&text) {
        Ok(manifest) => manifest.get("scripts").cloned(),
        Err(_) => Some(text.into()),
    }
}
