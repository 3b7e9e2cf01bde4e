//! The window's size and place, kept in Paddock's own data folder.

use crate::window::main_window;
use paddock_core::prelude::*;
use paddock_engine::Home;
use tauri::{AppHandle, Manager, PhysicalPosition, PhysicalSize, WebviewWindow};
use tokio::sync::watch;

/// So that dragging the window writes the file a few times a second at most.
const SAVE_TIME: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Geometry {
    /// As it last was while not maximised.
    frame: Option<(PhysicalPosition<i32>, PhysicalSize<u32>)>,
    maximised: bool,
}

/// The window starts hidden, so that it appears where it belongs.
pub fn restore(app: &AppHandle, home: Option<&Home>) {
    let file = home.map(|home| home.data.join("window.json"));
    let saved: Geometry = file
        .as_ref()
        .and_then(|file| serde_json::from_slice(&std::fs::read(file).ok()?).ok())
        .unwrap_or_default();
    if let Some(window) = main_window(app)
        && let Err(error) = place(&window, saved).and(window.show())
    {
        tracing::warn!(%error, "cannot restore the window");
    }
    let (sender, mut changes) = watch::channel(saved);
    app.manage(sender);
    tauri::async_runtime::spawn(async move {
        while let (Ok(()), Some(file)) = (changes.changed().await, &file) {
            let json = serde_json::to_vec(&*changes.borrow_and_update()).unwrap_or_default();
            let _ = tokio::fs::write(file, json).await;
            tokio::time::sleep(SAVE_TIME).await;
        }
    });
}

fn place(window: &WebviewWindow, saved: Geometry) -> tauri::Result<()> {
    if let Some((position, size)) = saved.frame {
        window.set_size(size)?;
        // The screen that it was on may be gone.
        if window
            .monitor_from_point(position.x.into(), position.y.into())?
            .is_some()
        {
            window.set_position(position)?;
        }
    }
    if saved.maximised {
        window.maximize()?;
    }
    Ok(())
}

pub fn remember(app: &AppHandle) {
    if let Some(window) = main_window(app)
        && let Some(geometry) = app.try_state::<watch::Sender<Geometry>>()
        && window.is_visible().unwrap_or(false)
        && !window.is_minimized().unwrap_or(true)
    {
        let maximised = window.is_maximized().unwrap_or(false);
        let frame = window.outer_position().ok().zip(window.inner_size().ok());
        geometry.send_modify(|saved| {
            saved.maximised = maximised;
            if !maximised {
                saved.frame = frame;
            }
        });
    }
}
