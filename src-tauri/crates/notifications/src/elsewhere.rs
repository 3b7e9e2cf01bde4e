//! Notifications on macOS and Windows, where one cannot be taken back.
//! A late press answers nothing.

use notify_rust::Notification;
use paddock_core::Result;
use tokio_util::sync::CancellationToken;

/// Returns the id of what was pressed, if anything was.
pub async fn show(notification: Notification, withdrawn: CancellationToken) -> Option<String> {
    let notification = from_paddock(notification);
    let (sender, pressed) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || match notification.show() {
        Ok(handle) => handle.wait_for_action(|id| drop(sender.send(id.to_owned()))),
        Err(error) => tracing::warn!(%error, "cannot show a notification"),
    });
    withdrawn
        .run_until_cancelled(pressed)
        .await?
        .ok()
        .filter(|id| id != "__closed")
}

pub async fn describe() -> Result<String> {
    Ok("Shown if the system's settings allow them.".into())
}

/// The system knows the id only of an app that is installed, and shows nothing for any other.
fn from_paddock(notification: Notification) -> Notification {
    const APP: &str = "app.paddock.desktop";
    let program = std::env::current_exe().unwrap_or_default();
    #[cfg(windows)]
    if program.with_file_name("uninstall.exe").exists() {
        return notification.clone().app_id(APP).finalize();
    }
    #[cfg(target_os = "macos")]
    if program
        .parent()
        .is_some_and(|folder| folder.ends_with("Contents/MacOS"))
    {
        // It can be set only once.
        let _ = notify_rust::set_application(APP);
    }
    notification
}
