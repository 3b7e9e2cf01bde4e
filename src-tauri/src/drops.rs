//! Files that are dropped on the window. Not every web view hands them to the page, so this does.

use paddock_core::prelude::*;
use paddock_engine::runs::Attachment;
use std::path::PathBuf;
use tauri::{AppHandle, Manager};

/// More than a message takes, so that the page can say so.
const MOST_FILES: usize = 9;

/// The page gets the content, and so never needs a way to read a path of its choosing.
pub fn hand_to_page(app: &AppHandle, paths: &[PathBuf]) {
    let describe = |path: &PathBuf| match Attachment::read(path) {
        Ok(Attachment { name, base64 }) => json!({ "name": name, "base64": base64 }),
        Err(problem) => json!({ "refusal": problem.message }),
    };
    let files: Value = paths.iter().take(MOST_FILES).map(describe).collect();
    let script = format!("dispatchEvent(new CustomEvent('paddock-drop', {{ detail: {files} }}))");
    if let Some(Err(error)) = app
        .get_webview_window("main")
        .map(|window| window.eval(script))
    {
        tracing::warn!(%error, "dropped files did not reach the page");
    }
}
