//! The one way in which a guard names a tool: in `blocked_tools`, `allowed_tools`, a rule, steering or a hook.

use crate::tool::stands_for;
use serde_json::{Value, json};

/// What the common hook protocol calls each tool.
const COMMON_NAMES: [(&str, &str); 9] = [
    ("sandbox_bash", "Bash"),
    ("read_file", "Read"),
    ("write_file", "Write"),
    ("edit_file", "Edit"),
    ("delete_file", "Delete"),
    ("search_files", "Grep"),
    ("list_files", "LS"),
    ("fetch_url", "WebFetch"),
    ("web_search", "WebSearch"),
];

pub fn common_name(tool: &str) -> Option<&'static str> {
    COMMON_NAMES
        .iter()
        .find(|(own, _)| *own == tool)
        .map(|(_, common)| *common)
}

/// The tool's own name, and those that other products have for it.
pub fn spellings(tool: &str) -> impl Iterator<Item = &str> {
    let in_strands = (tool == "sandbox_bash").then_some("sandbox_shell");
    [Some(tool), common_name(tool), in_strands]
        .into_iter()
        .flatten()
}

/// Every name that covers this call: its tool's, and those of the file tool that it stands for.
pub fn names_of<'a>(tool: &'a str, input: &Value) -> impl Iterator<Item = &'a str> + use<'a> {
    spellings(tool).chain(
        stands_for(tool, input)
            .into_iter()
            .flat_map(spellings as fn(&'a str) -> _),
    )
}

/// Every name that covers some call of this tool.
pub fn possible_names(tool: &str) -> impl Iterator<Item = &str> {
    ["view", "create", "insert"]
        .into_iter()
        .flat_map(|command| names_of(tool, &json!({ "command": command })))
}

/// What a guard has written may end in `*`.
pub fn fits(written: &str, name: &str) -> bool {
    written == name
        || written
            .strip_suffix('*')
            .is_some_and(|start| name.starts_with(start))
}

pub fn covers(written: &str, tool: &str, input: &Value) -> bool {
    names_of(tool, input).any(|name| fits(written, name))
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
            assert_eq!(covers(written, tool, &create), wanted, "{written} {tool}");
        }
        assert_eq!(
            nearest("wrte_file", ["read_file", "write_file"]),
            Some(("write_file", 1))
        );
    }
}
