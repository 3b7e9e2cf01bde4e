//! The built-in tools. But for those in [`web`], each acts only through the sandbox.

mod ask_user;
mod delete_file;
mod edit_file;
mod file_editor;
mod find_files;
mod install_packages;
mod list_files;
mod read_file;
mod rewrite;
mod search_files;
mod shell;
mod text_file;
mod update_plan;
pub mod web;
mod write_file;

use paddock_core::{
    network::AddressRules,
    sandbox::Images,
    tool::{Tool, Typed},
};
use std::sync::Arc;

/// What a run has for its tools, beside the sandbox.
#[derive(Default)]
pub struct Provisions {
    pub runs_programs: bool,
    /// Whether the model takes images.
    pub shows_images: bool,
    pub images: Option<Arc<dyn Images>>,
    pub addresses: Option<Arc<dyn AddressRules>>,
    pub search: Option<web::SearchService>,
}

/// Every tool. Those whose needs are not provided for are not offered to the model.
pub fn built_in(provided: Provisions) -> Vec<Arc<dyn Tool>> {
    let always = Some(());
    vec![
        Typed::<read_file::ReadFile>::tool(Some(provided.shows_images)),
        Typed::<list_files::ListFiles>::tool(always),
        Typed::<find_files::FindFiles>::tool(always),
        Typed::<search_files::SearchFiles>::tool(always),
        Typed::<write_file::WriteFile>::tool(always),
        Typed::<edit_file::EditFile>::tool(always),
        Typed::<delete_file::DeleteFile>::tool(always),
        Typed::<write_file::WriteDraft>::tool(always),
        Typed::<file_editor::FileEditor>::tool(always),
        Typed::<shell::RunPython>::tool(provided.runs_programs.then_some(())),
        Typed::<shell::SandboxBash>::tool(Some(provided.runs_programs)),
        Typed::<ask_user::AskUser>::tool(always),
        Typed::<update_plan::UpdatePlan>::tool(always),
        Typed::<web::FetchUrl>::tool(provided.addresses),
        Typed::<web::WebSearch>::tool(provided.search),
        Typed::<install_packages::InstallPackages>::tool(provided.images),
    ]
}

/// What the tools' files all import.
mod prelude {
    pub use paddock_core::{
        message::ToolOutput,
        sandbox::Sandbox,
        tool::{Count, Proposal, ToolContext, ToolError, TypedTool},
        tool_kind::ToolKind,
    };
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};

    pub type Result<T, E = ToolError> = std::result::Result<T, E>;
}

#[cfg(test)]
mod tests {
    use super::*;
    use paddock_core::tool_kind::ToolKind;
    use serde_json::json;

    #[test]
    fn an_older_log_gets_the_kinds_that_the_tools_declare() {
        for tool in built_in(Provisions::default()) {
            let spec = tool.spec();
            assert_eq!(spec.kind.or_released(&spec.name), spec.kind);
            let released = ToolKind::of_released(&spec.name);
            assert!(
                released == spec.kind || released.is_unknown(),
                "{}",
                spec.name
            );
        }
    }

    #[test]
    fn a_schema_is_derived_from_the_struct_and_stays_plain() {
        let tools = built_in(Provisions::default());
        let read = tools[0].spec();
        assert!(read.description.starts_with("Read a text file"));
        let properties = json!({
            "path": { "type": "string" },
            "offset": { "type": "integer", "description": "First line, from 1" },
            "limit": { "type": "integer", "description": "Most lines" },
        });
        assert_eq!(
            read.schema,
            json!({ "type": "object", "properties": properties, "required": ["path"] })
        );
        for tool in tools {
            let schema = tool.spec().schema.to_string();
            assert!(
                !["null", "$ref", "anyOf"]
                    .iter()
                    .any(|word| schema.contains(word)),
                "{schema}"
            );
        }
    }
}
