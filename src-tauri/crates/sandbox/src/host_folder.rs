//! The folder in which a connected agent works. Paddock only looks at it, to judge and show calls.

use crate::provider::Started;
use paddock_core::user_file::with_slashes;
use paddock_core::{
    prelude::*,
    problem::root_cause,
    sandbox::{
        Command, Finished, MAX_FILE_BYTES, Match, Sandbox, SandboxError, Search, SearchScope,
    },
    user_file::expand_home,
};
use std::{io::ErrorKind, path::PathBuf};

type Result<T> = std::result::Result<T, SandboxError>;

/// Its path has no link in it.
pub struct HostFolder(pub PathBuf);

impl From<HostFolder> for Started {
    fn from(folder: HostFolder) -> Self {
        Self {
            sandbox: std::sync::Arc::new(folder),
            name: String::new(),
            system: "",
            network: false,
            runs_programs: false,
            is_remote: false,
            images: None,
            host: None,
        }
    }
}

fn only_looks<T>() -> Result<T> {
    Err(SandboxError::Refused(
        "A connected agent has no sandbox.".into(),
    ))
}

#[async_trait]
impl Sandbox for HostFolder {
    /// A path outside the folder stays absolute.
    async fn resolve(&self, path: &str) -> Result<String> {
        let real = soft_canonicalize::soft_canonicalize(self.0.join(expand_home(path)));
        let real =
            real.map_err(|error| SandboxError::Lost(format!("{path}: {}", root_cause(&error))))?;
        let Ok(inside) = real.strip_prefix(&self.0) else {
            return Ok(with_slashes(&real));
        };
        let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
        Ok(if names.is_empty() {
            ".".into()
        } else {
            names.join("/")
        })
    }

    async fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let file = self.0.join(path);
        let unreadable = || SandboxError::Refused(format!("{path} cannot be shown."));
        match tokio::fs::metadata(&file).await {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Ok(found) if found.is_file() && found.len() <= MAX_FILE_BYTES as u64 => {
                tokio::fs::read(file)
                    .await
                    .map(Some)
                    .map_err(|_| unreadable())
            }
            _ => Err(unreadable()),
        }
    }

    async fn run(&self, _: Command<'_>) -> Result<Finished> {
        only_looks()
    }

    async fn write_file(&self, _: &str, _: &[u8]) -> Result<()> {
        only_looks()
    }

    async fn delete_file(&self, _: &str) -> Result<()> {
        only_looks()
    }

    async fn list(&self, _: SearchScope<'_>) -> Result<Option<Vec<String>>> {
        only_looks()
    }

    async fn files(&self, _: SearchScope<'_>) -> Result<Option<Vec<String>>> {
        only_looks()
    }

    async fn search(&self, _: Search<'_>) -> Result<Vec<Match>> {
        only_looks()
    }
}
