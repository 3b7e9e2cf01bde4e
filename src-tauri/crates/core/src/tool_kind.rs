//! What a tool declares about itself. Guards, policy and views go by its kind, never by its name.

use crate::{network::NETWORK_CONNECT, prelude::*};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// JSON Schema of the arguments.
    pub schema: Value,
    #[serde(skip)]
    pub kind: ToolKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Read,
    List,
    /// Lists the files whose paths fit a pattern.
    Find,
    Search,
    Write,
    /// A lesser write, which a policy may allow where it asks about others.
    Draft,
    Edit,
    Delete,
    /// Reads, writes or edits, as its `command` says.
    Editor,
    Shell,
    /// Runs source code, and so needs a sandbox that starts programs.
    Code,
    /// Changes the sandbox's image, as root.
    Install,
    /// A plugin's command, which runs in the sandbox.
    PluginCommand,
    Fetch,
    WebSearch,
    /// Reads what Paddock itself holds, such as a skill.
    Lookup,
    Mcp,
    /// Asks the user something.
    Question,
    /// Shows the user the agent's checklist.
    Plan,
    /// Another agent's bookkeeping, such as starting a helper whose own calls are judged.
    Internal,
    /// No tool, but a connection out of the sandbox.
    Connection,
    /// No tool, but what a step has changed in the working copy.
    Change,
    /// Nothing is known of it.
    #[default]
    Other,
}

/// Policies name the kinds by these, and older logs hold nothing but the name.
const RELEASED: [(&str, ToolKind); 17] = [
    ("read_file", ToolKind::Read),
    ("list_files", ToolKind::List),
    ("find_files", ToolKind::Find),
    ("search_files", ToolKind::Search),
    ("write_file", ToolKind::Write),
    ("write_draft", ToolKind::Draft),
    ("edit_file", ToolKind::Edit),
    ("delete_file", ToolKind::Delete),
    ("sandbox_file_editor", ToolKind::Editor),
    ("sandbox_bash", ToolKind::Shell),
    ("run_python", ToolKind::Code),
    ("install_packages", ToolKind::Install),
    ("fetch_url", ToolKind::Fetch),
    ("web_search", ToolKind::WebSearch),
    ("skills", ToolKind::Lookup),
    ("retrieve_offloaded_content", ToolKind::Lookup),
    (NETWORK_CONNECT, ToolKind::Connection),
];
/// What the name of every MCP tool starts with.
pub const MCP_PREFIX: &str = "mcp__";

impl ToolKind {
    pub fn of_released(tool: &str) -> Self {
        match RELEASED.iter().find(|(name, _)| *name == tool) {
            Some((_, kind)) => *kind,
            None if tool.starts_with(MCP_PREFIX) => Self::Mcp,
            None => Self::Other,
        }
    }

    /// For a stored kind, which is unknown if an older version wrote the record.
    pub fn or_released(self, tool: &str) -> Self {
        if self.is_unknown() {
            Self::of_released(tool)
        } else {
            self
        }
    }

    pub fn is_unknown(&self) -> bool {
        *self == Self::Other
    }

    /// The tool by which policies name this kind, or nothing.
    pub fn usual_tool(self) -> &'static str {
        let found = RELEASED.iter().find(|(_, kind)| *kind == self);
        found.map_or("", |(name, _)| name)
    }

    /// What the common hook protocol calls it.
    pub fn hook_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Shell => "Bash",
            Self::Read => "Read",
            Self::Write => "Write",
            Self::Edit => "Edit",
            Self::Delete => "Delete",
            Self::Search => "Grep",
            Self::List => "LS",
            Self::Find => "Glob",
            Self::Fetch => "WebFetch",
            Self::WebSearch => "WebSearch",
            _ => return None,
        })
    }

    pub fn names_a_path(self) -> bool {
        use ToolKind::{Delete, Draft, Edit, Editor, Find, List, Read, Search, Write};
        matches!(
            self,
            Read | List | Find | Search | Write | Draft | Edit | Delete | Editor
        )
    }

    /// Whether a call needs no checkpoint.
    pub fn only_reads(self) -> bool {
        use ToolKind::{
            Fetch, Find, Internal, List, Lookup, Plan, Question, Read, Search, WebSearch,
        };
        matches!(
            self,
            Read | List | Find | Search | Fetch | WebSearch | Lookup | Question | Plan | Internal
        )
    }

    /// Whether only the rules that name it count, and no rule means allow. These came after
    /// policies had been written, which must go on meaning what they meant.
    pub fn needs_no_permit(self) -> bool {
        matches!(
            self,
            Self::Change | Self::Question | Self::Plan | Self::Internal
        )
    }

    /// Whether it is known to run in the sandbox.
    pub fn is_sandboxed(self) -> bool {
        use ToolKind::{
            Connection, Fetch, Internal, Lookup, Mcp, Other, Plan, Question, WebSearch,
        };
        !matches!(
            self,
            Fetch | WebSearch | Lookup | Mcp | Question | Plan | Internal | Connection | Other
        )
    }
}
