//! Finding the Docker engine. An app started from a desktop often has none of the shell's
//! variables.

use super::DockerEngine;
use bollard::Docker;
use paddock_core::{prelude::*, problem::root_cause};
use std::{
    error::Error,
    io,
    path::{Path, PathBuf},
};

const ANSWER_TIME: Duration = Duration::from_secs(5);

const IN_HOME: [&str; 6] = [
    ".docker/run/docker.sock",
    ".docker/desktop/docker.sock",
    ".colima/default/docker.sock",
    ".config/colima/default/docker.sock",
    ".orbstack/run/docker.sock",
    ".rd/docker.sock",
];
const IN_RUNTIME_FOLDER: [&str; 2] = ["docker.sock", "podman/podman.sock"];
const PIPES: [&str; 2] = ["dockerDesktopLinuxEngine", "docker_engine"];
const SYSTEM_WIDE: [&str; 2] = ["/var/run/docker.sock", "/run/podman/podman.sock"];

impl DockerEngine {
    /// An engine that the user has named is the only one tried. Otherwise the usual sockets are.
    pub async fn find(configured: Option<&str>) -> Result<Self> {
        let named = configured
            .map(str::to_owned)
            .or_else(|| variable("DOCKER_HOST"));
        let candidates = match named {
            Some(address) => vec![address],
            None => context_address()?.map_or_else(usual_sockets, |address| vec![address]),
        };
        let mut failures = Vec::new();
        let mut was_denied = false;
        for address in candidates {
            match tokio::time::timeout(ANSWER_TIME, Self::connect(&address)).await {
                Ok(Ok(engine)) => return engine.for_linux(),
                Ok(Err(error)) => {
                    was_denied |= is_denial(&error);
                    failures.push(format!("{address} ({})", root_cause(&error)));
                }
                Err(_) => failures.push(format!("{address} (no answer in 5 seconds)")),
            }
        }
        Err(not_found(&failures.join(", "), was_denied))
    }

    fn for_linux(self) -> Result<Self> {
        if self.info.os_type.as_deref() != Some("windows") {
            return Ok(self);
        }
        Err(
            Problem::new(Code::Docker, "Docker is set to run Windows containers.")
                .remedy("Choose \"Switch to Linux containers\" in Docker Desktop's menu."),
        )
    }

    async fn connect(address: &str) -> Result<Self, bollard::errors::Error> {
        let with_scheme = if address.starts_with('/') {
            format!("unix://{address}")
        } else {
            address.into()
        };
        let client = Docker::connect_with_host(&with_scheme)?
            .negotiate_version()
            .await?;
        let info = client.info().await?;
        #[cfg(unix)]
        let info = super::podman::completed(info, &with_scheme).await;
        Ok(Self {
            client,
            address: with_scheme,
            info: Arc::new(info),
        })
    }
}

fn is_denial(error: &(dyn Error + 'static)) -> bool {
    match error.downcast_ref::<io::Error>() {
        Some(error) => error.kind() == io::ErrorKind::PermissionDenied,
        None => error.source().is_some_and(is_denial),
    }
}

fn not_found(failures: &str, was_denied: bool) -> Problem {
    if failures.is_empty() {
        let remedy = "Install and start Docker, Colima or Podman. \
            If it listens somewhere unusual, set docker_host under [sandbox].";
        return Problem::new(Code::Docker, "No Docker engine was found on this computer.")
            .remedy(remedy);
    }
    let remedy = if was_denied {
        "Add yourself to the docker group and log in again, or use rootless Docker."
    } else {
        "Start Docker, then try again."
    };
    Problem::new(
        Code::Docker,
        format!("Docker does not answer at {failures}."),
    )
    .remedy(remedy)
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn usual_sockets() -> Vec<String> {
    let mut paths = Vec::<PathBuf>::new();
    if let Some(home) = std::env::home_dir() {
        paths.extend(IN_HOME.map(|name| home.join(name)));
    }
    if let Some(folder) = variable("XDG_RUNTIME_DIR") {
        paths.extend(IN_RUNTIME_FOLDER.map(|name| Path::new(&folder).join(name)));
    }
    paths.extend(SYSTEM_WIDE.map(PathBuf::from));
    let mut sockets: Vec<String> = paths
        .iter()
        .filter(|path| path.exists())
        .map(|path| format!("unix://{}", path.display()))
        .collect();
    if cfg!(windows) {
        sockets.extend(PIPES.map(|pipe| format!("npipe:////./pipe/{pipe}")));
    }
    sockets
}

fn context_address() -> Result<Option<String>> {
    let folder = match (variable("DOCKER_CONFIG"), std::env::home_dir()) {
        (Some(folder), _) => PathBuf::from(folder),
        (None, Some(home)) => home.join(".docker"),
        (None, None) => return Ok(None),
    };
    let name = variable("DOCKER_CONTEXT")
        .or_else(|| json_field(&folder.join("config.json"), "/currentContext"));
    let Some(name) = name.filter(|name| !matches!(name.as_str(), "" | "default")) else {
        return Ok(None);
    };
    let meta = folder
        .join("contexts/meta")
        .join(paddock_core::digest(&name))
        .join("meta.json");
    let Some(address) = json_field(&meta, "/Endpoints/docker/Host") else {
        let why = format!("The Docker context \"{name}\" is selected but cannot be read.");
        let remedy = "Choose another with `docker context use`.";
        return Err(Problem::new(Code::Docker, why).remedy(remedy));
    };
    Ok(Some(address))
}

fn json_field(file: &Path, pointer: &str) -> Option<String> {
    let json: Value = serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
    json.pointer(pointer)?.as_str().map(str::to_owned)
}
