//! The test rig.
//! Only the model is scripted: Docker, SQLite, the window, dunst and the keyring are real.

pub mod agents;
pub mod cli;
pub mod cluster;
pub mod model;
pub mod oauth;
pub mod pair;
pub mod places;
pub mod scene;
pub mod slack;
pub mod tls;
pub mod window;

use std::{
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

pub const IMAGE: &str = "paddock-test:bookworm";
/// Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(45);

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .unwrap()
        .into()
}

/// A program that the workspace has built.
pub fn binary(name: &str) -> PathBuf {
    let own = std::env::current_exe().unwrap();
    own.ancestors()
        .skip(1)
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
        .expect("run scripts/test")
}

pub async fn in_time<T>(what: &str, work: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, work)
        .await
        .unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

/// For states outside Paddock, which send no event: asks until there is an answer.
pub async fn eventually<T>(what: &str, mut look: impl AsyncFnMut() -> Option<T>) -> T {
    in_time(what, async {
        loop {
            if let Some(found) = look().await {
                return found;
            }
            // A pause after each look, since one that blocks would otherwise starve the servers on
            // this thread.
            tokio::time::sleep(Duration::from_millis(40)).await;
        }
    })
    .await
}

/// Runs a Bash script on the host and returns its output.
pub fn shell(folder: &Path, script: &str) -> String {
    let mut command = Command::new("bash");
    command
        .args(["-euc", script])
        .current_dir(folder)
        .env("GIT_CONFIG_GLOBAL", "/dev/null")
        // A working copy belongs to the sandbox's user.
        .envs([
            ("GIT_CONFIG_COUNT", "1"),
            ("GIT_CONFIG_KEY_0", "safe.directory"),
            ("GIT_CONFIG_VALUE_0", "*"),
        ]);
    for role in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{role}_NAME"), "Test")
            .env(format!("GIT_{role}_EMAIL"), "test@paddock.invalid");
    }
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{script}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8_lossy(&output.stdout).trim_end().into()
}

pub fn docker(arguments: &str) -> String {
    shell(Path::new("/"), &format!("docker {arguments}"))
}

/// The ids of a run's containers.
pub fn containers(run: &str) -> Vec<String> {
    docker(&format!(
        "ps -aq --filter label={}={run}",
        paddock_sandbox::docker::RUN_LABEL
    ))
    .lines()
    .map(Into::into)
    .collect()
}

/// Serves `app` on an address that the sandbox does not take for its own, and returns that.
pub async fn serve(app: axum::Router) -> std::net::SocketAddr {
    let listener = tokio::net::TcpListener::bind("127.0.0.2:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(axum::serve(listener, app).into_future());
    address
}

/// Tokio swallows a panic in a task that nobody awaits. A test's tasks all run on its own thread.
pub fn count_panics_on_this_thread() -> impl Fn() -> usize {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let count = std::sync::Arc::new(AtomicUsize::new(0));
    let thread = std::thread::current().id();
    let earlier = std::panic::take_hook();
    let counted = count.clone();
    std::panic::set_hook(Box::new(move |panic| {
        counted.fetch_add(usize::from(std::thread::current().id() == thread), Relaxed);
        earlier(panic);
    }));
    move || count.load(Relaxed)
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
}

#[macro_export]
macro_rules! assert_contains {
    ($text:expr, $($part:expr),+ $(,)?) => {{
        let text = $text.to_string();
        $(assert!(text.contains($part), "expected {:?} in:\n{text}", $part);)+
    }};
}

/// Takes the numbers off the labels of masked values, since they differ between installations.
pub fn unnumbered(texts: &[String]) -> Vec<String> {
    texts
        .iter()
        .map(|text| {
            paddock_plugins::Masker {
                secrets: paddock_plugins::Secrets::None,
                ..Default::default()
            }
            .mask(text)
        })
        .collect()
}

/// A command of the window's, with its result parsed.
pub async fn call_api(
    engine: &paddock_engine::Engine,
    name: &str,
    parameters: serde_json::Value,
) -> paddock_core::Result<serde_json::Value> {
    let json = paddock_engine::api::call(engine, name, parameters).await?;
    Ok(serde_json::from_str(&json).unwrap())
}
