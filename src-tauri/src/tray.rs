//! The tray icon, which shows how many things wait for a person.

use paddock_core::summary::Status;
use paddock_engine::{Engine, log::next_change};
use std::sync::Arc;
use tauri::{
    AppHandle, Wry,
    image::Image,
    include_image,
    menu::{MenuBuilder, MenuItem},
    tray::{TrayIcon, TrayIconBuilder},
};

const QUIET: Image<'static> = include_image!("icons/tray.png");
/// By count; the last stands for all higher ones.
/// Few trays show a label, so the number is in the picture.
const COUNTED: [Image<'static>; 6] = [
    include_image!("icons/tray-1.png"),
    include_image!("icons/tray-2.png"),
    include_image!("icons/tray-3.png"),
    include_image!("icons/tray-4.png"),
    include_image!("icons/tray-5.png"),
    include_image!("icons/tray-more.png"),
];

pub struct Tray {
    icon: TrayIcon,
    status: MenuItem<Wry>,
}

impl Tray {
    pub fn new(app: &AppHandle) -> tauri::Result<Self> {
        let status = MenuItem::with_id(app, "status", describe(0), true, None::<&str>)?;
        let menu = MenuBuilder::new(app)
            .item(&status)
            .text("open", "Open Paddock")
            .separator()
            .text("quit", "Quit")
            .build()?;
        let icon = TrayIconBuilder::with_id("paddock")
            .icon(QUIET)
            .tooltip(describe(0))
            .menu(&menu)
            .on_menu_event(|app, event| {
                if event.id() == "quit" {
                    app.exit(0)
                } else {
                    crate::window::show(app)
                }
            });
        // There the title names the icon, and a click does not open the menu.
        #[cfg(target_os = "linux")]
        let icon = icon
            .title("Paddock")
            .on_tray_icon_event(|icon, _| crate::window::show(icon.app_handle()));
        Ok(Self {
            icon: icon.build(app)?,
            status,
        })
    }

    pub async fn follow(self, engine: Arc<Engine>) {
        let mut updates = engine.log.subscribe();
        let mut shown = 0;
        loop {
            let count = engine.views.overview().await.map_or(shown, |overview| {
                let paused = overview
                    .active
                    .iter()
                    .filter(|run| run.status == Status::Paused);
                overview.approvals.len() + paused.count()
            });
            if count != shown
                && let Err(error) = self.show(count)
            {
                tracing::warn!(%error, "cannot update the tray");
            }
            shown = count;
            next_change(&mut updates).await;
        }
    }

    fn show(&self, count: usize) -> tauri::Result<()> {
        self.icon.set_icon(Some(
            COUNTED.into_iter().take(count).next_back().unwrap_or(QUIET),
        ))?;
        self.icon.set_tooltip(Some(describe(count)))?;
        self.status.set_text(describe(count))
    }
}

fn describe(count: usize) -> String {
    if count == 0 {
        "Nothing is waiting".into()
    } else {
        format!("{count} waiting for you")
    }
}
