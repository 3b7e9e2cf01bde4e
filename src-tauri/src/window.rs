//! The window's comings and goings.

use paddock_core::{
    approval::Approval,
    prelude::*,
    summary::{RunSummary, Status},
};
use paddock_engine::{
    Engine, Home,
    inbox::{ApprovalChannel, Response},
};
use std::fs::{File, TryLockError};
use tauri::{AppHandle, Manager, UserAttentionType, WebviewWindow};
use tokio_util::sync::CancellationToken;

const KNOCK_POLL_TIME: Duration = Duration::from_millis(300);
const KNOCK_FILE: &str = "window.knock";

pub fn main_window(app: &AppHandle) -> Option<WebviewWindow> {
    app.get_webview_window("main")
}

pub fn is_focused(app: &AppHandle) -> bool {
    main_window(app).is_some_and(|window| window.is_focused().unwrap_or(false))
}

pub fn show(app: &AppHandle) {
    if let Some(window) = main_window(app)
        && let Err(error) = window
            .show()
            .and_then(|()| window.unminimize())
            .and_then(|()| window.set_focus())
    {
        tracing::warn!(%error, "cannot bring the window forward");
    }
}

/// Hides the window while a run is going, and else quits.
pub async fn close(app: AppHandle, engine: Option<Arc<Engine>>) {
    if let Some(engine) = engine
        && let Ok(overview) = engine.views.overview().await
        && overview
            .active
            .iter()
            .any(|run| run.status != Status::Paused)
        && main_window(&app).is_some_and(|window| window.hide().is_ok())
    {
        return;
    }
    app.exit(0);
}

pub enum Instance {
    /// The lock, if the system gave one, is held for as long as this lives.
    First(Option<File>),
    /// The one that is running has been asked to show its window.
    Second,
}

/// One window for each data folder.
/// Starting Paddock again brings it back, also where there is no tray.
pub fn claim_instance(home: &Home) -> Instance {
    let lock = File::create(home.window_lock()).ok();
    match lock.as_ref().map(File::try_lock) {
        Some(Err(TryLockError::WouldBlock)) if File::create(home.data.join(KNOCK_FILE)).is_ok() => {
            Instance::Second
        }
        _ => Instance::First(lock),
    }
}

pub async fn answer_knocks(app: AppHandle, home: Home) {
    loop {
        tokio::time::sleep(KNOCK_POLL_TIME).await;
        if std::fs::remove_file(home.data.join(KNOCK_FILE)).is_ok() {
            show(&app);
        }
    }
}

/// The window as an approval channel. The page lists the questions and sends its answers as
/// commands; this only marks the window in the task bar, and never takes the focus.
pub struct WindowChannel(pub AppHandle);

impl paddock_notifications::Window for WindowChannel {
    fn show(&self) {
        show(&self.0);
    }

    fn is_focused(&self) -> bool {
        is_focused(&self.0)
    }
}

#[async_trait]
impl ApprovalChannel for WindowChannel {
    fn name(&self) -> &str {
        "window"
    }

    async fn ask(
        &self,
        _approval: &Approval,
        _run: &RunSummary,
        withdrawn: CancellationToken,
    ) -> Option<Response> {
        if is_focused(&self.0) {
            return None;
        }
        let window = main_window(&self.0)?;
        window
            .request_user_attention(Some(UserAttentionType::Informational))
            .ok()?;
        withdrawn.cancelled().await;
        window.request_user_attention(None).ok()?;
        None
    }
}
