//! Notifications on macOS and Windows, where one cannot be taken back.
//! A late press answers nothing.

use notify_rust::Notification;
use paddock_core::Result;
use tokio_util::sync::CancellationToken;

/// Returns the id of what was pressed, if anything was.
pub async fn show(notification: Notification, withdrawn: CancellationToken) -> Option<String> {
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
