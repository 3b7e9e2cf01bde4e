//! The built-in tools. Each one acts only through the sandbox.

mod arguments;
mod read;
mod shell;
mod write;

pub use arguments::relative;

use paddock_core::tool::Tool;
use std::sync::Arc;

pub fn built_in() -> Vec<Arc<dyn Tool>> {
    vec![
        Arc::new(read::ReadFile),
        Arc::new(read::ListFiles),
        Arc::new(read::SearchFiles),
        Arc::new(write::Rewriting(write::WriteFile)),
        Arc::new(write::Rewriting(write::EditFile)),
        Arc::new(write::DeleteFile),
        Arc::new(shell::SandboxBash),
    ]
}
