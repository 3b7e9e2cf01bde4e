//! The commands that the window may invoke.

use paddock_core::prelude::*;
use paddock_engine::{Engine, api, log::Update};
use std::{collections::HashSet, path::PathBuf};
use tauri::{State, WebviewWindow, ipc::Channel};
use tauri_plugin_dialog::DialogExt;
use tokio::sync::{
    Mutex,
    broadcast::{Receiver, error::RecvError},
};
use tokio_util::task::AbortOnDropHandle;

/// The least time between two batches of updates, about a frame.
const BATCH_TIME: Duration = Duration::from_millis(16);

pub struct Bridge {
    pub engine: Result<Arc<Engine>>,
    /// A page that reloads subscribes again, which ends the earlier forwarding.
    pub forwarder: Mutex<Option<AbortOnDropHandle<()>>>,
}

#[tauri::command]
pub async fn call(
    bridge: State<'_, Bridge>,
    name: String,
    params: Value,
) -> Result<tauri::ipc::Response> {
    let json = api::call(bridge.engine.clone()?.as_ref(), &name, params).await?;
    Ok(tauri::ipc::Response::new(json))
}

#[tauri::command]
pub async fn subscribe(bridge: State<'_, Bridge>, channel: Channel<Vec<Update>>) -> Result<()> {
    let updates = bridge.engine.clone()?.log.subscribe();
    let task = tokio::spawn(forward(updates, channel));
    *bridge.forwarder.lock().await = Some(AbortOnDropHandle::new(task));
    Ok(())
}

/// An update that is lost to lag is made good by the engine's poll of the log.
async fn forward(mut updates: Receiver<Update>, channel: Channel<Vec<Update>>) {
    loop {
        let mut batch = match updates.recv().await {
            // The page gets streamed text through `run_news`, and need not be woken for it here.
            Ok(Update::Live { .. }) | Err(RecvError::Lagged(_)) => continue,
            Ok(first) => HashSet::from([first]),
            Err(RecvError::Closed) => return,
        };
        batch.extend(std::iter::from_fn(|| updates.try_recv().ok()));
        if channel.send(batch.into_iter().collect()).is_err() {
            return;
        }
        tokio::time::sleep(BATCH_TIME).await;
    }
}

/// The page cannot name the path, so it cannot have a program started.
#[tauri::command]
pub async fn open_plugin_folder(bridge: State<'_, Bridge>) -> Result<()> {
    let folder = bridge.engine.clone()?.home.plugins();
    let opened = std::fs::create_dir_all(&folder).and_then(|()| open::that_detached(&folder));
    opened.explain(Code::Usage, format!("Cannot open {}", folder.display()))
}

/// The page names only a port, so it can have no other address opened.
#[tauri::command]
pub async fn open_local_port(port: u16) -> Result<()> {
    open::that_detached(format!("http://127.0.0.1:{port}/"))
        .explain(Code::Usage, "Cannot open the browser")
}

/// Opens the server's own page in the browser, and returns once the person has signed in there.
#[tauri::command]
pub async fn sign_in(bridge: State<'_, Bridge>, server: String) -> Result<()> {
    let sign_in = bridge
        .engine
        .clone()?
        .extensions
        .begin_sign_in(&server)
        .await?;
    open::that_detached(sign_in.address()).explain(Code::Usage, "Cannot open the browser")?;
    sign_in.finish().await
}

#[tauri::command]
pub async fn pick_folder(window: WebviewWindow) -> Option<String> {
    let (sender, picked) = tokio::sync::oneshot::channel();
    window
        .dialog()
        .file()
        .set_parent(&window)
        .set_title("Choose a folder")
        .pick_folder(|folder| drop(sender.send(folder)));
    Some(picked.await.ok()??.to_string())
}

#[tauri::command]
pub async fn pick_save_path(window: WebviewWindow, suggested: PathBuf) -> Option<String> {
    let (sender, picked) = tokio::sync::oneshot::channel();
    window
        .dialog()
        .file()
        .set_parent(&window)
        .set_directory(suggested.parent()?)
        .set_file_name(suggested.file_name()?.to_string_lossy())
        .save_file(|file| drop(sender.send(file)));
    Some(picked.await.ok()??.to_string())
}
