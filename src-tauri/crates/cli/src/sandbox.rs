//! The commands that reach into a run's sandbox.

use crate::{
    Exit,
    follow::interruption,
    print::{note, say, write_bytes},
};
use paddock_core::prelude::*;
use paddock_engine::{
    Engine,
    workspace::{Terminal, TerminalSize},
};
use std::io::{IsTerminal, Read, Write, stdin, stdout};
use tokio::sync::mpsc;

const SIZE_POLL_TIME: Duration = Duration::from_millis(200);

pub async fn forward(engine: &Engine, run: &str, port: u16) -> Result<()> {
    let local = engine.workspaces.forward_port(run, port).await?;
    say(format!("http://127.0.0.1:{local}/"));
    note("Press Ctrl+C to end.");
    interruption().await;
    Ok(())
}

/// Exits as the command does.
pub async fn shell(engine: &Engine, run: &str, command: &[String]) -> Result<Exit> {
    let size = screen_size().filter(|_| stdin().is_terminal() && stdout().is_terminal());
    let terminal = engine.workspaces.open_terminal(run, command, size).await?;
    if size.is_some() {
        crossterm::terminal::enable_raw_mode()
            .explain(Code::Usage, "Cannot take over the terminal")?;
    }
    let show = async {
        while let Some(bytes) = terminal.read().await {
            write_bytes(&bytes);
            let _ = stdout().flush();
        }
        terminal
            .exit_code()
            .await
            .and_then(|code| u8::try_from(code).ok())
            .map_or(Exit::Failed, Exit::OfCommand)
    };
    let exit = tokio::select! {
        exit = show => exit,
        () = interruption() => Exit::Stopped,
        never = pass_input(&terminal) => never,
        never = follow_size(&terminal, size) => never,
    };
    if size.is_some() {
        let _ = crossterm::terminal::disable_raw_mode();
    }
    engine.workspaces.close_terminal(&terminal.id).await?;
    Ok(exit)
}

fn screen_size() -> Option<TerminalSize> {
    let (columns, rows) = crossterm::terminal::size().ok()?;
    Some(TerminalSize { rows, columns })
}

async fn pass_input(terminal: &Terminal) -> Exit {
    let (sender, mut typed) = mpsc::channel(4);
    std::thread::spawn(move || {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = stdin().read(&mut buffer)
            && sender
                .blocking_send(buffer.get(..length).unwrap_or_default().to_vec())
                .is_ok()
        {}
    });
    while let Some(bytes) = typed.recv().await {
        terminal.write(&bytes).await;
    }
    terminal.end_input().await;
    std::future::pending().await
}

async fn follow_size(terminal: &Terminal, mut known: Option<TerminalSize>) -> Exit {
    while known.is_some() {
        tokio::time::sleep(SIZE_POLL_TIME).await;
        if let Some(size) = screen_size().filter(|size| known != Some(*size)) {
            terminal.resize(size).await;
            known = Some(size);
        }
    }
    std::future::pending().await
}
