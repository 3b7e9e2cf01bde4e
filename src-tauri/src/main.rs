//! The desktop shell: it opens the engine, and carries commands and updates between that and the window.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod notifications;

use paddock_core::hooks::Registry;
use paddock_engine::{Engine, Front, Home};
use std::process::ExitCode;
use std::sync::Arc;
use tauri::{AppHandle, Manager};

const WINDOW: &str = "main";

fn main() -> ExitCode {
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![bridge::call, bridge::subscribe, bridge::pick_folder])
        .setup(|app| {
            // A failure is kept, so that the window can say what is wrong.
            let engine = tauri::async_runtime::block_on(open_engine(app.handle().clone()));
            app.manage(bridge::Bridge::new(engine));
            Ok(())
        });
    match app.run(tauri::generate_context!()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("Paddock cannot open its window: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn open_engine(app: AppHandle) -> paddock_core::Result<Arc<Engine>> {
    let home = Home::locate()?;
    home.start_logging()?;
    let engine = Engine::open(home, Front::Window, Registry::default()).await?;
    engine.add_channel(Arc::new(notifications::Notifications { app, engine: engine.clone() }));
    tokio::spawn(engine.clone().follow_other_processes());
    Ok(engine)
}

fn show_window(app: &AppHandle) {
    if let Some(window) = app.get_webview_window(WINDOW)
        && let Err(error) = window.show().and_then(|()| window.unminimize()).and_then(|()| window.set_focus())
    {
        tracing::warn!(%error, "cannot bring the window forward");
    }
}
