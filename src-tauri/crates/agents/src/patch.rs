//! Codex's patches, as the calls of the file tools that they amount to.

use paddock_core::{prelude::*, tool_kind::ToolKind};

#[derive(Default)]
struct File<'a> {
    kind: ToolKind,
    path: &'a str,
    moved_to: Option<&'a str>,
    old: String,
    new: String,
}

/// Each with its arguments. Empty if the text names no file.
pub(crate) fn calls(patch: &str) -> Vec<(ToolKind, Value)> {
    let mut files: Vec<File<'_>> = Vec::new();
    for line in patch.lines() {
        // Codex takes a header with space around it, so anything that may be one counts.
        let header = line
            .trim()
            .strip_prefix("*** ")
            .and_then(|header| header.split_once(':'));
        let kind = match header {
            Some(("Add File", _)) => Some(ToolKind::Write),
            Some(("Update File", _)) => Some(ToolKind::Edit),
            Some(("Delete File", _)) => Some(ToolKind::Delete),
            _ => None,
        };
        match (header, kind, files.last_mut()) {
            (Some((_, path)), Some(kind), _) => files.push(File {
                kind,
                path: path.trim(),
                ..File::default()
            }),
            (Some(("Move to", path)), _, Some(file)) => file.moved_to = Some(path.trim()),
            (.., Some(file)) => file.take(line),
            _ => {}
        }
    }
    files.into_iter().flat_map(File::into_calls).collect()
}

impl File<'_> {
    fn take(&mut self, line: &str) {
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", ""));
        if matches!(sign, " " | "-") {
            self.old += &format!("{text}\n");
        }
        if matches!(sign, " " | "+") {
            self.new += &format!("{text}\n");
        }
    }

    fn into_calls(self) -> Vec<(ToolKind, Value)> {
        let Self {
            kind,
            path,
            moved_to,
            old,
            new,
        } = self;
        let write = |path| (ToolKind::Write, json!({ "path": path, "content": new }));
        let delete = (ToolKind::Delete, json!({ "path": path }));
        match (kind, moved_to) {
            (_, Some(target)) => vec![delete, write(target)],
            (ToolKind::Write, _) => vec![write(path)],
            (ToolKind::Delete, _) => vec![delete],
            _ => vec![(
                kind,
                json!({ "path": path, "old_str": old, "new_str": new }),
            )],
        }
    }
}
