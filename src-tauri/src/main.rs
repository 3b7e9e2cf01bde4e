//! The desktop shell: it opens the engine, and connects the window to it.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod bridge;
mod drops;
mod environment;
mod geometry;

mod tray;
mod window;

use bridge::Bridge;
use paddock_core::{hooks::Registry, prelude::*};
use paddock_engine::{Engine, Front, Home, inbox::Slack};
use std::process::ExitCode;
use tauri::{
    AppHandle, DragDropEvent, Manager, RunEvent, WindowEvent,
    async_runtime::{block_on, spawn},
};
use window::Instance;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    environment::complete();
    let home = Home::locate();
    let _lock = match home.as_ref().map(window::claim_instance) {
        Ok(Instance::Second) => return ExitCode::SUCCESS,
        Ok(Instance::First(lock)) => lock,
        Err(_) => None,
    };
    if !environment::has_display() {
        eprintln!(
            "Paddock cannot open its window, since no display answers.\nTake the same tour in \
             this terminal, with no key and no Docker: paddock tour"
        );
        return ExitCode::FAILURE;
    }
    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .invoke_handler(tauri::generate_handler![
            bridge::call,
            bridge::subscribe,
            bridge::open_plugin_folder,
            bridge::open_local_port,
            bridge::sign_in,
            bridge::pick_folder,
            bridge::pick_save_path
        ])
        .setup(|app| {
            geometry::restore(app.handle(), home.as_ref().ok());
            // A failure is kept, so that the window can say what is wrong.
            let engine = block_on(open_engine(app.handle().clone(), home));
            match (tray::Tray::new(app.handle()), &engine) {
                (Ok(tray), Ok(engine)) => drop(spawn(tray.follow(engine.clone()))),
                (Err(error), _) => tracing::warn!(%error, "there is no tray icon"),
                _ => {}
            }
            app.manage(Bridge {
                engine,
                forwarder: Default::default(),
            });
            Ok(())
        });
    match app.build(tauri::generate_context!()) {
        Ok(app) => app.run(on_event),
        Err(error) => {
            eprintln!("Paddock cannot open its window: {error}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

async fn open_engine(app: AppHandle, home: Result<Home>) -> Result<Arc<Engine>> {
    let home = home?;
    home.start_logging()?;
    spawn(window::answer_knocks(app.clone(), home.clone()));
    let engine = Engine::open(home, Front::Window, Registry::default()).await?;
    let inbox = &engine.inbox;
    inbox.add_channel(Arc::new(window::WindowChannel(app.clone())));
    inbox.add_channel(Arc::new(paddock_notifications::Notifications {
        window: Box::new(window::WindowChannel(app)),
        engine: engine.clone(),
    }));
    inbox.add_channel(Arc::new(Slack::new(inbox.clone())));
    spawn(engine.upkeep.clone().keep_up());
    Ok(engine)
}

fn on_event(app: &AppHandle, event: RunEvent) {
    let engine = || app.try_state::<Bridge>()?.engine.clone().ok();
    match event {
        RunEvent::WindowEvent { event, .. } => match event {
            WindowEvent::CloseRequested { api, .. } => {
                api.prevent_close();
                spawn(window::close(app.clone(), engine()));
            }
            WindowEvent::DragDrop(DragDropEvent::Drop { paths, .. }) => {
                let app = app.clone();
                tauri::async_runtime::spawn_blocking(move || drops::hand_to_page(&app, &paths));
            }
            WindowEvent::Moved(_) | WindowEvent::Resized(_) => geometry::remember(app),
            _ => {}
        },
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => window::show(app),
        RunEvent::Exit if let Some(engine) = engine() => block_on(engine.close()),
        _ => {}
    }
}
