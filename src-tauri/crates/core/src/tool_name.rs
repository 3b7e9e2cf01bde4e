//! How a guard names a tool: in `blocked_tools`, `allowed_tools`, a rule, steering or a hook.

use crate::{
    prelude::*,
    tool_kind::{ToolKind, ToolSpec},
};

/// What Strands calls the shell tool.
pub const STRANDS_SHELL: &str = "sandbox_shell";

/// A call as a guard sees it.
#[derive(Clone, Copy)]
pub struct CallView<'a> {
    pub tool: &'a str,
    pub kind: ToolKind,
    pub input: &'a Value,
}

impl<'a> CallView<'a> {
    /// The usual file tool that this call of another tool amounts to.
    pub fn stands_for(self) -> Option<ToolKind> {
        use ToolKind::{Delete, Draft, Edit, Editor, Find, List, Read, Write};
        let command = self.input.get("command").and_then(Value::as_str);
        match (self.kind, command) {
            (Draft, _) | (Editor, Some("create")) => Some(Write),
            (Find, _) => Some(List),
            (Editor, Some("view")) => Some(Read),
            (Editor, Some(_)) => Some(Edit),
            (Read | Write | Edit | Delete, _) if self.tool != self.kind.usual_tool() => {
                Some(self.kind)
            }
            _ => None,
        }
    }

    /// Every name that covers this call: its tool's, and those of the file tool that it stands for.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let file_tool = self.stands_for().map(ToolKind::usual_tool);
        [self.tool].into_iter().chain(file_tool).flat_map(spellings)
    }

    pub fn is_covered_by(self, written: &str) -> bool {
        self.names().any(|name| fits(written, name))
    }
}

/// The tool's own name, and those that other products have for it.
pub fn spellings(tool: &str) -> impl Iterator<Item = &str> {
    let kind = ToolKind::of_released(tool);
    let in_strands = (kind == ToolKind::Shell).then_some(STRANDS_SHELL);
    [tool].into_iter().chain(kind.hook_name()).chain(in_strands)
}

/// Every name that covers some call of this tool.
pub fn possible_names(spec: &ToolSpec) -> Vec<&str> {
    let mut names = Vec::from_iter(spellings(&spec.name));
    for command in ["view", "create", "insert"] {
        let call = CallView {
            tool: &spec.name,
            kind: spec.kind,
            input: &json!({ "command": command }),
        };
        if let Some(kind) = call.stands_for() {
            names.extend(spellings(kind.usual_tool()));
        }
    }
    names
}

/// What a guard has written may end in `*`.
pub fn fits(written: &str, name: &str) -> bool {
    written == name
        || written
            .strip_suffix('*')
            .is_some_and(|start| name.starts_with(start))
}

/// The name that was probably meant, and how many letters it is away.
pub fn nearest<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Option<(&'a str, usize)> {
    let distance = |name: &str| strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase());
    names
        .into_iter()
        .map(|name| (name, distance(name)))
        .min_by_key(|(_, distance)| *distance)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_may_use_any_name_of_a_tool() {
        let create = json!({ "command": "create" });
        for (written, tool, wanted) in [
            ("Bash", "sandbox_bash", true),
            ("sandbox_shell", "sandbox_bash", true),
            ("write_*", "write_file", true),
            ("Write", "write_draft", true),
            ("write_file", "sandbox_file_editor", true),
            ("read_file", "sandbox_file_editor", false),
            ("write_draft", "write_file", false),
            ("write", "write_file", false),
        ] {
            let call = CallView {
                tool,
                kind: ToolKind::of_released(tool),
                input: &create,
            };
            assert_eq!(call.is_covered_by(written), wanted, "{written} {tool}");
        }
        let append = CallView {
            tool: "append",
            kind: ToolKind::Write,
            input: &create,
        };
        assert!(append.is_covered_by("write_file"));
        assert_eq!(
            nearest("wrte_file", ["read_file", "write_file"]),
            Some(("write_file", 1))
        );
    }
}
