//! What the app needs of the environment that it is started in.

/// Without one, the toolkit ends in a panic.
pub fn has_display() -> bool {
    #[cfg(target_os = "linux")]
    return gtk::init().is_ok();
    #[cfg(not(target_os = "linux"))]
    true
}

/// Without a graphics card WebKit imitates one, and a frame takes several times as long.
#[cfg(target_os = "linux")]
pub fn complete() {
    const VARIABLE: &str = "WEBKIT_DISABLE_COMPOSITING_MODE";
    let has_gpu = ["/dev/dri", "/dev/nvidia0", "/dev/dxg"]
        .iter()
        .any(|device| std::path::Path::new(device).exists());
    if !has_gpu && std::env::var_os(VARIABLE).is_none() {
        start_again_with(&[(VARIABLE, "1")]);
    }
}

/// An app from the Dock lacks the shell's `PATH`, and with it `npx`, `docker` and the programs that
/// a kubeconfig names.
#[cfg(target_os = "macos")]
pub fn complete() {
    use std::{
        process::{Command, Stdio},
        time::Duration,
    };
    const MARK: &str = "PADDOCK_HAS_PATH";
    if std::env::var_os("TERM")
        .or(std::env::var_os(MARK))
        .is_some()
    {
        return;
    }
    let mut shell = Command::new(std::env::var_os("SHELL").unwrap_or("/bin/zsh".into()));
    shell
        .args(["-ilc", "echo; /usr/bin/printenv PATH"])
        .stdin(Stdio::null());
    let (sender, answer) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(shell.output()));
    // A profile may print things first, or wait for ever.
    if let Ok(Ok(output)) = answer.recv_timeout(Duration::from_secs(3))
        && let Some(path) = String::from_utf8_lossy(&output.stdout)
            .lines()
            .rfind(|line| line.contains("/usr/bin:"))
    {
        start_again_with(&[("PATH", path), (MARK, "1")]);
    }
}

#[cfg(windows)]
pub fn complete() {}

/// A program cannot safely set its own variables. Returns only if it fails, and then this process
/// will do.
#[cfg(unix)]
fn start_again_with(variables: &[(&str, &str)]) {
    use std::os::unix::process::CommandExt;
    if let Ok(program) = std::env::current_exe() {
        let _ = std::process::Command::new(program)
            .args(std::env::args_os().skip(1))
            .envs(variables.iter().copied())
            .exec();
    }
}
