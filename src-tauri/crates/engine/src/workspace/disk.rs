//! What runs take on disk, and clearing away what none needs.

use super::Workspaces;
use crate::{background::blocking, config::Config};
use paddock_core::prelude::*;
use paddock_sandbox::docker::{DerivedImage, DockerEngine};
use paddock_store::Filter;
use std::{collections::HashSet, path::Path, time::SystemTime};

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct DiskUse {
    /// With their checkpoints and their homes.
    pub copies_bytes: u64,
    pub prepared_bytes: u64,
    /// Those that Paddock has made. None if Docker does not answer.
    pub images: Vec<ImageUse>,
}

#[derive(Debug, PartialEq, Serialize, TS)]
pub struct ImageUse {
    pub name: String,
    pub bytes: u64,
    pub in_use: bool,
    #[serde(skip)]
    created_at: Timestamp,
}

impl Workspaces {
    pub async fn disk_use(&self) -> Result<DiskUse> {
        let config = self.log.config()?;
        let images = match DockerEngine::find(config.sandbox.docker_host.as_deref()).await {
            Ok(docker) => self.images(&docker, &config).await?,
            Err(_) => Vec::new(),
        };
        let home = self.log.home.clone();
        blocking(move || {
            let prepared_bytes = bytes_in(&home.prepared());
            let copies_bytes = bytes_in(&home.runs()).saturating_sub(prepared_bytes);
            Ok(DiskUse {
                copies_bytes,
                prepared_bytes,
                images,
            })
        })
        .await
    }

    /// Removes the images that are unused and were made before `time`, and the prepared
    /// environments that no run has used since.
    pub async fn clear_older_than(&self, time: Timestamp) -> Result<()> {
        let cutoff = SystemTime::UNIX_EPOCH + Duration::from_millis(time.millis().unsigned_abs());
        for file in std::fs::read_dir(self.log.home.prepared())
            .into_iter()
            .flatten()
            .flatten()
        {
            if file
                .metadata()
                .and_then(|found| found.modified())
                .is_ok_and(|used| used <= cutoff)
            {
                std::fs::remove_file(file.path())
                    .explain(Code::Storage, "Cannot remove a prepared environment")?;
            }
        }
        let config = self.log.config()?;
        let Ok(docker) = DockerEngine::find(config.sandbox.docker_host.as_deref()).await else {
            return Ok(());
        };
        for image in self.images(&docker, &config).await? {
            if !image.in_use
                && image.created_at <= time
                && let Err(problem) = docker.remove_image(&image.name).await
            {
                tracing::info!(%problem, "an image stays");
            }
        }
        Ok(())
    }

    /// One is in use if a run can go on in it, or the next run of a folder would get it.
    async fn images(&self, docker: &DockerEngine, config: &Config) -> Result<Vec<ImageUse>> {
        let images = docker.derived_images(&self.log.installation).await?;
        if images.is_empty() {
            return Ok(Vec::new());
        }
        let mut used: HashSet<_> = config
            .folders
            .values()
            .filter_map(|folder| folder.image.clone())
            .collect();
        used.insert(config.sandbox.image.clone());
        let mut folders = HashSet::new();
        let mut earliest_going = None;
        for run in self.log.store.search(&Filter::default(), u32::MAX).await? {
            if run.status.is_live() {
                earliest_going = Some(run.created_at.millis() / 1000);
            }
            let is_newest = folders.insert(run.setup.workspace.clone());
            if is_newest || self.log.home.run(&run.id).join("copy").exists() {
                used.insert(run.setup.image);
            }
        }
        let describe = |DerivedImage {
                            name,
                            bytes,
                            created_at,
                        }| {
            // A run that is going may have made one that its log does not name yet.
            let is_new = earliest_going.is_some_and(|start| created_at.millis() / 1000 >= start);
            ImageUse {
                in_use: is_new || used.contains(&name),
                name,
                bytes,
                created_at,
            }
        };
        Ok(images.into_iter().map(describe).collect())
    }
}

fn bytes_in(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    let files = entries
        .filter_map(|entry| entry.metadata().ok())
        .filter(|found| found.is_file());
    files.map(|file| file.len() / names_of(&file)).sum()
}

/// Runs share their packs through hard links.
fn names_of(_file: &std::fs::Metadata) -> u64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(_file).max(1);
    #[cfg(not(unix))]
    1
}
