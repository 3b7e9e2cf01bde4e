//! What a folder's runs work in: its image, its kept home, and what its copy will lack.

use super::{
    Workspaces,
    proposal::{SetupProposal, propose},
};
use crate::{
    background::blocking,
    config::{Config, FolderSettings},
};
use paddock_core::{
    event::{EventKind, Setup},
    prelude::*,
    summary::{RunSummary, Status},
};
use paddock_sandbox::copy::{RepositoryOutlook, remove_tree};
use paddock_sandbox::kubernetes::KUBERNETES;
use paddock_sandbox::remote::kept_home;
use std::path::PathBuf;

/// Each of these also has Python, which the network relay needs.
const IMAGE_FOR_MANIFEST: [(&str, &str); 6] = [
    ("Cargo.toml", "rust:1-bookworm"),
    ("go.mod", "golang:1-bookworm"),
    ("pyproject.toml", paddock_sandbox::docker::DEFAULT_IMAGE),
    ("requirements.txt", paddock_sandbox::docker::DEFAULT_IMAGE),
    ("package.json", "node:24-bookworm"),
    ("Gemfile", "ruby:3-bookworm"),
];
const DAY_MILLIS: u64 = 86_400_000;

/// What to tell someone before they start a run in a folder.
#[derive(Debug, Serialize, TS)]
pub struct FolderOutlook {
    /// The name of the policy that a run gets unless it says otherwise.
    pub policy: String,
    /// What a run gets unless it says otherwise: the folder's last choice, or else the default.
    pub image: String,
    pub keep_home: bool,
    /// From the folder's manifest, if that differs from `image`.
    pub suggested_image: Option<String>,
    /// Whether there is a kept home to reset.
    pub has_home: bool,
    pub repository: RepositoryOutlook,
    pub settings: FolderSettings,
    /// Null once the folder has a set-up command.
    pub proposal: Option<SetupProposal>,
    /// Small ignored files among the source, which the copy would lack.
    pub ignored_files: Vec<String>,
}

impl Workspaces {
    /// Of a run that would start with this setup.
    pub(crate) async fn outlook(
        &self,
        setup: Setup,
        default_policy: String,
        config: &Config,
    ) -> Result<FolderOutlook> {
        let policy = self.policies.of_run("", &setup, config)?;
        let folder = PathBuf::from(&setup.workspace);
        let mut manifests = IMAGE_FOR_MANIFEST.iter();
        let suggested = manifests.find(|(manifest, _)| folder.join(manifest).is_file());
        let suggested_image = suggested
            .map(|(_, image)| image.to_string())
            .filter(|image| *image != setup.image);
        let home = self.log.home.kept_home(&setup.workspace);
        let has_home = home.exists() || kept_home::archive_of(&home).exists();
        let settings = config.folder(&setup.workspace);
        let copy = self.working_copy(&RunSummary {
            setup: setup.clone(),
            ..RunSummary::default()
        });
        blocking(move || {
            Ok(FolderOutlook {
                policy: default_policy,
                suggested_image,
                has_home,
                repository: RepositoryOutlook::of(&folder, &policy.forbids()),
                proposal: settings.setup.is_none().then(|| propose(&folder)).flatten(),
                ignored_files: copy.ignored_files(&policy.forbids()),
                settings,
                image: setup.image,
                keep_home: setup.keep_home,
            })
        })
        .await
    }

    pub async fn reset_home(&self, workspace: &str) -> Result<()> {
        let folder = self.log.home.check_workspace(workspace)?;
        let workspace = folder.display().to_string();
        for run in self.log.store.unfinished_runs().await? {
            if run.status != Status::Paused
                && run.setup.keep_home
                && run.setup.workspace == workspace
            {
                return Err(
                    Problem::new(Code::Busy, "A run is using this folder's home.")
                        .remedy("Wait for it, or stop it first."),
                );
            }
        }
        let home = self.log.home.kept_home(&workspace);
        blocking(move || {
            // Only a folder that has had a run in a pod has one.
            let _ = std::fs::remove_file(kept_home::archive_of(&home));
            remove_tree(&home).explain(Code::Storage, "Cannot remove the kept home")
        })
        .await
    }

    /// The run's next invocation gets this image, with the same working copy.
    pub async fn change_image(&self, run: &str, image: &str) -> Result<()> {
        let image = image.trim();
        paddock_sandbox::docker::check_image_name(image)?;
        let journal = self.claim_at_rest(run).await?;
        let place = journal.summary().setup.place;
        if !place.is_managed() && place.kind != KUBERNETES.name {
            return Err(Problem::new(
                Code::Usage,
                "Only a run in a managed container or a pod has an image to change.",
            ));
        }
        journal.record(EventKind::ImageChanged {
            image: image.into(),
        });
        journal.commit().await
    }

    /// Discards the old copies that have nothing left to apply.
    pub(crate) async fn expire_copies(&self, config: &Config, now: Timestamp) -> Result<()> {
        let keep_millis = u64::from(config.sandbox.keep_days.get()) * DAY_MILLIS;
        let folders = std::fs::read_dir(self.log.home.runs());
        for folder in folders.into_iter().flatten().flatten() {
            if folder.path().join("copy").exists()
                && let Ok(run) = self.log.run(&folder.file_name().to_string_lossy()).await
                && matches!(run.status, Status::Done | Status::Failed | Status::Stopped)
                && now.millis_since(run.updated_at) > keep_millis
                && !self.holds_work(&run).await
            {
                tracing::info!(run = run.id, "discarding an expired working copy");
                if let Err(problem) = self.discard(&run.id).await {
                    tracing::warn!(run = run.id, %problem, "the copy was not discarded");
                }
            }
        }
        Ok(())
    }
}
