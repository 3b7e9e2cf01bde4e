//! The notification service of Linux desktops.

use notify_rust::{Notification, NotificationResponse};
use paddock_core::prelude::*;
use tokio_util::sync::CancellationToken;

/// Returns the id of what was pressed, if anything was.
pub async fn show(mut notification: Notification, withdrawn: CancellationToken) -> Option<String> {
    if can("body-markup").await.ok()? {
        notification.body = notification
            .body
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
    }
    // "default" is a press on the notification itself.
    let shown = notification.action("default", "Show").show_async().await;
    let handle = shown
        .inspect_err(|error| tracing::warn!(%error, "cannot show a notification"))
        .ok()?;
    let mut pressed = None;
    let wait = handle.wait_for_action_async(|response| {
        pressed = match response {
            NotificationResponse::Action(id) => Some(id.clone()),
            NotificationResponse::Default => Some("default".into()),
            _ => None,
        }
    });
    withdrawn.run_until_cancelled(wait).await;
    handle.close_async().await;
    pressed
}

pub async fn describe() -> Result<String> {
    Ok(if can("actions").await? {
        "Shown, with Approve and Deny.".into()
    } else {
        "Shown, but this desktop has no buttons on them.".into()
    })
}

async fn can(capability: &str) -> Result<bool> {
    let ask = || notify_rust::get_capabilities().map_err(|error| error.to_string());
    let asked = tokio::task::spawn_blocking(ask).await;
    match asked.unwrap_or_else(|error| Err(error.to_string())) {
        Ok(offered) => Ok(offered.contains(&capability.to_owned())),
        Err(cause) => {
            let why = format!("No notification service answers: {cause}.");
            Err(Problem::new(Code::Config, why).remedy(
                "Requests wait in the window all the same. \
                 Start a service, such as dunst, to be told of them.",
            ))
        }
    }
}
