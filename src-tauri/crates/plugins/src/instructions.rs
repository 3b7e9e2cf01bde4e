//! What a project tells agents in its `AGENTS.md`, or else its `CLAUDE.md`.

use crate::injection::workspace_text;
use paddock_core::{
    hooks::PluginContext,
    text::{abridged, listed},
};
use std::path::{Path, PathBuf};

const NAMES: [&str; 2] = ["AGENTS.md", "CLAUDE.md"];
const MAX_BYTES: usize = 32_000;

/// The root's text, and the places of the subfolders' own.
pub(crate) async fn of_project(context: &PluginContext<'_>) -> String {
    let mut text = String::new();
    for name in NAMES {
        if let Some(own) = workspace_text(context, name).await {
            text = format!(
                "\n\nThe project's {name} says:\n{}",
                abridged(own.trim(), MAX_BYTES)
            );
            if own.trim().len() > MAX_BYTES {
                text += &format!("\n[Read {name} for the part that is left out.]");
                context.warn(format!(
                    "{name} is longer than 32,000 bytes. The agent was given its start and end."
                ));
            }
            break;
        }
    }

    let mut nested = context.list_files().await;
    nested.retain(|path| {
        path.rsplit_once('/')
            .is_some_and(|(_, name)| NAMES.contains(&name))
    });
    if !nested.is_empty() {
        text += &format!(
            "\n\nBefore you work in a folder that has instructions, read them: {}.",
            listed(&nested)
        );
    }

    // Policy and masking cover the run's folder only, so nothing above it is sent.
    if let Some(file) = above(Path::new(&context.run().summary.setup.workspace)) {
        context.warn(format!(
            "The agent was not given {}, which is above the run's folder. \
             To have it followed, start the run on that folder.",
            file.display()
        ));
    }
    text
}

/// The nearest such file between a folder and the root of its repository.
fn above(folder: &Path) -> Option<PathBuf> {
    let levels = folder
        .ancestors()
        .position(|folder| folder.join(".git").exists())?;
    let folders = folder.ancestors().skip(1).take(levels);
    let mut files = folders.flat_map(|folder| NAMES.map(|name| folder.join(name)));
    files.find(|file| file.is_file())
}
