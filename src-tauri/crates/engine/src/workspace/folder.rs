//! Changing what a folder remembers, and bringing ignored files into a run.

use super::Workspaces;
use crate::{
    background::blocking,
    config::{ConfigFile, FolderSettings, filled, inside_folder},
};
use paddock_core::{event::EventKind, prelude::*, text::listed, tool_kind::ToolKind};
use paddock_sandbox::{
    copy::{complete_paths, tracked_matching},
    docker::check_image_name,
};
use std::path::Path;

impl Workspaces {
    pub fn save_folder(&self, workspace: &str, mut settings: FolderSettings) -> Result<()> {
        let folder = self.log.home.check_workspace(workspace)?;
        for text in [
            &mut settings.setup,
            &mut settings.image,
            &mut settings.policy,
        ] {
            *text = filled(text.as_ref());
        }
        settings
            .image
            .as_deref()
            .map(check_image_name)
            .transpose()?;
        settings
            .policy
            .as_deref()
            .map(|name| self.policies.locate_named(name))
            .transpose()?;
        tracked_matching(&folder, &settings.fixtures)?;
        let mut file = ConfigFile::open(&self.log.home)?;
        let key = file
            .config
            .folder_key(&folder.display().to_string())
            .to_owned();
        if settings == FolderSettings::default() {
            file.config.folders.remove(&key);
        } else {
            file.config.folders.insert(key, settings);
        }
        file.save()
    }

    pub async fn complete_paths(&self, workspace: &str, typed: String) -> Result<Vec<String>> {
        let folder = self.log.home.check_workspace(workspace)?;
        blocking(move || Ok(complete_paths(&folder, &typed))).await
    }

    /// Those that are worth offering, and that the run's copy lacks.
    pub async fn ignored_files(&self, run: &str) -> Result<Vec<String>> {
        let mut delivery = self.delivery(&self.log.run(run).await?, &[]).await?;
        let files = delivery.copy.files();
        delivery
            .copy
            .include
            .retain(|path| files.join(path).symlink_metadata().is_ok());
        blocking(move || Ok(delivery.copy.ignored_files(&delivery.forbids()))).await
    }

    /// Adds ignored paths to the copy, and to those that the folder's later runs get.
    pub async fn include_in_run(&self, run: &str, typed: &[String]) -> Result<()> {
        let journal = self.claim_at_rest(run).await?;
        let summary = journal.summary();
        let workspace = &summary.setup.workspace;
        let policy = self.policies.of(&summary)?;
        let mut settings = self.log.config()?.folder(workspace);
        for typed in typed {
            let relative = Path::new(typed)
                .strip_prefix(workspace)
                .map_or(typed.as_str(), |rest| rest.to_str().unwrap_or_default());
            let path = inside_folder(relative)
                .filter(|path| Path::new(workspace).join(path).symlink_metadata().is_ok());
            let path = path.ok_or_else(|| {
                Problem::new(Code::NotFound, format!("{workspace} has no {typed}."))
            })?;
            if let Some(why) = policy.forbids()(ToolKind::Read, &path) {
                return Err(Problem::new(
                    Code::Policy,
                    format!("Reading {path} is {why}."),
                ));
            }
            if !settings.included_paths().contains(&path) {
                settings.include.push(path);
            }
        }
        self.save_folder(workspace, settings)?;
        let copy = self.working_copy(&summary);
        if !copy.exists() {
            return Ok(());
        }
        let refreshed = blocking(move || copy.refresh(&policy.forbids())).await?;
        if let Some(mismatch) = refreshed.mismatch {
            return Err(Problem::new(
                Code::Workspace,
                format!("{mismatch} Nothing was brought into the copy."),
            ));
        }
        if !refreshed.edited.is_empty() {
            let text = format!(
                "The user has added or changed these files in /workspace: {}.",
                listed(&refreshed.edited)
            );
            journal.record(EventKind::NoticeQueued { text });
        }
        self.commit_measured(&journal).await
    }
}
