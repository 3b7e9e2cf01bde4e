use std::{io, path::Path, process::Command};

fn main() -> io::Result<()> {
    // The scripts build the UI themselves. `cargo install` starts from a bare checkout.
    if cfg!(feature = "embedded-ui") && !Path::new("ui/dist/index.html").exists() {
        npm(&["ci", "--include=dev", "--no-audit", "--no-fund"])?;
        npm(&["run", "build"])?;
    }
    tauri_build::build();
    Ok(())
}

fn npm(arguments: &[&str]) -> io::Result<()> {
    let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" })
        .args(arguments)
        .current_dir("ui")
        .status();
    match status {
        Ok(status) if status.success() => Ok(()),
        _ => Err(io::Error::other(format!(
            "`npm {}` failed in ui. Building the window needs Node.js 20.19 or later.",
            arguments.join(" ")
        ))),
    }
}
