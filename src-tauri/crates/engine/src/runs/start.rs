//! Starting a run.

use super::{
    Invocation, Runs,
    attachments::{Attachment, Prompt},
    check_prompt,
    dependencies::RunDependencies,
};
use crate::{
    config::{Config, files},
    log::OwnedJournal,
    workspace::FolderOutlook,
};
use paddock_core::user_file::RealPath;
use paddock_core::{
    Money,
    event::{EventKind, Setup},
    prelude::*,
    sandbox::Place,
};
use paddock_models::tour;
use paddock_policy::{DEFAULT_PRESET, EARLIER_DEFAULT_PRESET};
use paddock_sandbox::{copy::tracked_matching, virtual_shell::VIRTUAL};
use serde_json::Map;
use std::path::PathBuf;

/// What is left out comes from the configuration.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct NewRun {
    pub task: String,
    pub attachments: Vec<Attachment>,
    pub workspace: String,
    /// A hosted agent, in place of the built-in loop.
    #[ts(optional = nullable)]
    pub agent: Option<String>,
    pub model: Option<String>,
    pub policies: Vec<String>,
    /// A number, or text as it was typed.
    #[ts(type = "string | null")]
    pub budget: Option<Money>,
    #[ts(type = "Record<string, JsonValue>")]
    pub context: Map<String, Value>,
    pub place: Option<Place>,
    /// Unless given, these two are as in the folder's last run.
    pub image: Option<String>,
    pub keep_home: Option<bool>,
    pub with_ignored: bool,
    pub with_history: bool,
}

impl Runs {
    pub async fn start(self: &Arc<Self>, mut new: NewRun) -> Result<Invocation> {
        let attachments = std::mem::take(&mut new.attachments);
        let config = self.log.config()?;
        let (name, model) = config.model_for(new.agent.as_deref(), new.model.as_deref())?;
        if new.task.trim().is_empty() {
            return Err(Problem::new(Code::Usage, "The task is empty.")
                .remedy("Say what the agent should do."));
        }
        let setup = Setup {
            task: check_prompt(&new.task)?,
            model: name.into(),
            model_id: model.model.clone(),
            ..self.set_up(&config, new).await?
        };
        self.begin(setup, &attachments, &config).await
    }

    /// `run` needs only its folder, and the policy and context that it would have.
    pub async fn folder_outlook(&self, mut run: NewRun) -> Result<FolderOutlook> {
        let config = self.log.config()?;
        run.image = None;
        run.keep_home = None;
        let setup = self.set_up(&config, run).await?;
        let default_policy = self.default_policy(&config, &setup.workspace).await?;
        self.workspaces
            .outlook(setup, default_policy, &config)
            .await
    }

    async fn default_policy(&self, config: &Config, workspace: &str) -> Result<String> {
        if let Some(own) = config.folder(workspace).policy {
            return Ok(own);
        }
        if config.policy.default.is_none()
            && self.log.store.keeps_earlier_default(workspace).await?
        {
            return Ok(EARLIER_DEFAULT_PRESET.into());
        }
        Ok(config.policy.default_name().into())
    }

    /// All of a run's setup but its task and its model.
    pub(super) async fn set_up(&self, config: &Config, new: NewRun) -> Result<Setup> {
        let home = &self.log.home;
        let workspace = home.check_workspace(&new.workspace)?;
        let folder = config.folder(&workspace.display().to_string());
        let fixtures = tracked_matching(&workspace, &folder.fixtures)?;
        let here = std::env::current_dir().unwrap_or_default();
        let mut policies = Vec::new();
        for typed in &new.policies {
            policies.push(self.policies.locate(typed, &here)?);
        }
        if policies.is_empty() {
            let name = self
                .default_policy(config, &workspace.display().to_string())
                .await?;
            let is_chosen = config.policy.default.is_some() || folder.policy.is_some();
            policies.push(if is_chosen {
                self.policies.locate_named(&name)?
            } else {
                name
            });
        }
        let entities = self
            .policies
            .entities_file(config)
            .and_then(|file| file.real_path().ok());
        for file in policies.iter().map(PathBuf::from).chain(entities) {
            home.check_out_of_reach("policy", &file, &workspace)?;
        }

        let workspace = workspace.display().to_string();
        let last = self.log.store.last_run_in(&workspace).await?;
        let last = last.unwrap_or_default().setup;
        let image: String = match new.image.or(folder.image) {
            Some(typed) => typed.trim().into(),
            None if last.own_image => last.image,
            None => config.sandbox.image.clone(),
        };
        paddock_sandbox::docker::check_image_name(&image)?;
        Ok(Setup {
            workspace,
            agent: new.agent,
            policies,
            fixtures,
            context: new.context,
            place: new.place.map_or_else(
                || config.sandbox.place(),
                |chosen| config.sandbox.completed(chosen),
            ),
            own_image: image != config.sandbox.image,
            image,
            keep_home: new.keep_home.unwrap_or(last.keep_home),
            with_ignored: new.with_ignored,
            with_history: new.with_history,
            budget_usd: new.budget.unwrap_or(config.budget.run_usd),
            ..Setup::default()
        })
    }

    /// Runs the scripted model on a fresh sample project, through the real gate and sandbox.
    pub async fn start_tour(self: &Arc<Self>, virtual_shell: bool) -> Result<Invocation> {
        let config = self.log.config()?;
        let tours = self.log.home.data.join("tours");
        let workspace = tours.join(paddock_core::new_id()).join("billing-sample");
        for (name, text) in tour::SAMPLE {
            files::replace(&workspace.join(name), text)?;
        }
        let is_virtual = virtual_shell || config.sandbox.place().kind == VIRTUAL.name;
        let setup = Setup {
            task: tour::TASK.into(),
            workspace: workspace.display().to_string(),
            model: tour::NAME.into(),
            model_id: tour::NAME.into(),
            policies: vec![DEFAULT_PRESET.into()],
            place: Place::of(if is_virtual {
                VIRTUAL.name
            } else {
                Place::MANAGED
            }),
            image: config.sandbox.image.clone(),
            budget_usd: "0.25".parse()?,
            tour: true,
            ..Setup::default()
        };
        self.begin(setup, &[], &config).await
    }

    async fn begin(
        self: &Arc<Self>,
        setup: Setup,
        attachments: &[Attachment],
        config: &Config,
    ) -> Result<Invocation> {
        let task = Prompt::new(&setup.task, attachments, &setup, config)?;
        let (journal, dependencies) = self.open_run(setup, config).await?;
        let run = journal.summary().id;
        self.log
            .store
            .leave_message(&run, &task.text, &task.images)
            .await?;
        self.drive(journal, dependencies).await
    }

    /// Nothing is stored until the journal is committed.
    pub(super) async fn open_run(
        &self,
        setup: Setup,
        config: &Config,
    ) -> Result<(OwnedJournal, RunDependencies)> {
        let run = paddock_core::new_id();
        let dependencies = self.gather(&run, &setup, config).await?;
        if setup.policies == [DEFAULT_PRESET] {
            self.log
                .store
                .forget_earlier_default(&setup.workspace)
                .await?;
        }
        let lock = self
            .log
            .try_lock(&run)?
            .ok_or_else(|| Problem::new(Code::Busy, "The new run's id is taken."))?;
        let journal = self.workspaces.take_over(&run, lock).await?;
        journal.hide(&dependencies.settings.extensions.masker.keys);
        journal.record(EventKind::RunCreated { setup });
        Ok((journal, dependencies))
    }
}
