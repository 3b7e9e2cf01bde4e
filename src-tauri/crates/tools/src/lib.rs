//! The built-in tools. But for those in [`web`], each acts only through the sandbox.

mod arguments;
mod editor;
mod packages;
mod read;
mod shell;
mod text_file;
pub mod web;
mod write;

pub use arguments::relative;
pub use packages::InstallPackages;

use paddock_core::tool::Tool;
use std::sync::Arc;

pub fn in_sandbox() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read::ReadFile),
        Arc::new(read::ListFiles),
        Arc::new(read::SearchFiles),
        Arc::new(write::Rewriting(write::WriteFile)),
        Arc::new(write::Rewriting(write::EditFile)),
        Arc::new(write::DeleteFile),
        Arc::new(write::Rewriting(write::WriteDraft)),
        Arc::new(editor::FileEditor),
        Arc::new(shell::RunPython),
        Arc::new(shell::SandboxBash),
    ]
}
