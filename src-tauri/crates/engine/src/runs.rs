//! Starting, resuming, steering and stopping runs.

use crate::config::Config;
use crate::ownership::Ownership;
use crate::plan::RunDependencies;
use crate::{Engine, Filter, Update, files, policies};
use paddock_core::event::{Ending, Event, EventKind, Setup};
use paddock_core::problem::Explain;
use paddock_core::sandbox::Place;
use paddock_core::summary::{RunSummary, Status};
use paddock_core::{Code, Money, Problem, Result};
use paddock_models::tour;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::task::JoinHandle;
use ts_rs::TS;

const MAX_PROMPT_BYTES: usize = 1 << 20;

/// What is left out comes from the configuration.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(default)]
pub struct NewRun {
    pub task: String,
    pub workspace: String,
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

#[derive(Debug, Clone, Default)]
pub struct Resume {
    pub prompt: Option<String>,
    /// The run's new total.
    pub budget: Option<Money>,
    /// Another of the configured models, from now on.
    pub model: Option<String>,
}

/// A run that is being driven. Dropping this leaves it going.
pub struct Invocation {
    pub run: String,
    pub(crate) ending: JoinHandle<Ending>,
}

impl Invocation {
    pub async fn ending(self) -> Ending {
        self.ending
            .await
            .explain(Code::Storage, "The run's task failed")
            .unwrap_or_else(Ending::from)
    }
}

impl Engine {
    pub async fn start(self: &Arc<Self>, new: NewRun) -> Result<Invocation> {
        let config = Config::load(&self.home)?;
        let (name, model) = config.model(new.model.as_deref())?;
        if new.task.trim().is_empty() {
            return Err(Problem::new(Code::Usage, "The task is empty.")
                .remedy("Say what the agent should do."));
        }
        let (task, model, model_id) = (check_prompt(&new.task)?, name.into(), model.model.clone());
        self.begin(Setup {
            task,
            model,
            model_id,
            ..self.set_up(&config, new).await?
        })
        .await
    }

    /// All of a run's setup but its task and its model.
    pub(crate) async fn set_up(&self, config: &Config, new: NewRun) -> Result<Setup> {
        let workspace = self.check_workspace(&new.workspace)?;
        let here = std::env::current_dir().unwrap_or_default();
        let policies = match new.policies.as_slice() {
            [] => vec![policies::locate(
                &self.home,
                &config.policy.default,
                &self.home.config,
            )?],
            typed => typed
                .iter()
                .map(|typed| policies::locate(&self.home, typed, &here))
                .collect::<Result<_>>()?,
        };
        let entities =
            policies::entities_file(&self.home, config).and_then(|file| file.canonicalize().ok());
        policies
            .iter()
            .map(PathBuf::from)
            .chain(entities)
            .try_for_each(|file| self.check_out_of_reach("policy", &file, &workspace))?;
        let last = self.last_setup(&workspace).await?;
        let chosen = new
            .image
            .map(|image| image.trim().to_owned())
            .or(last.own_image.then_some(last.image));
        let image = chosen.unwrap_or_else(|| config.sandbox.image.clone());
        paddock_sandbox::docker::check_image_name(&image)?;
        Ok(Setup {
            workspace: workspace.display().to_string(),
            policies,
            context: new.context,
            place: new.place.unwrap_or_else(|| config.sandbox.place()),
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
        let sandbox = Config::load(&self.home)?.sandbox;
        let workspace = self
            .home
            .tours()
            .join(paddock_core::new_id())
            .join("billing-sample");
        tour::SAMPLE
            .iter()
            .try_for_each(|(name, text)| files::replace(&workspace.join(name), text))?;
        self.begin(Setup {
            task: tour::TASK.into(),
            workspace: workspace.display().to_string(),
            model: tour::NAME.into(),
            model_id: tour::NAME.into(),
            policies: vec![paddock_policy::DEFAULT_PRESET.into()],
            place: if virtual_shell || sandbox.place() == Place::Virtual {
                Place::Virtual
            } else {
                Place::Docker
            },
            image: sandbox.image,
            budget_usd: "0.25".parse()?,
            tour: true,
            ..Setup::default()
        })
        .await
    }

    async fn begin(self: &Arc<Self>, setup: Setup) -> Result<Invocation> {
        let task = setup.task.clone();
        let (ownership, plan) = self.open_run(setup).await?;
        self.store
            .leave_message(&ownership.journal.state().summary.id, &task)
            .await?;
        self.drive(ownership, plan).await
    }

    /// Nothing is stored until the journal is committed.
    pub(crate) async fn open_run(
        self: &Arc<Self>,
        setup: Setup,
    ) -> Result<(Ownership, RunDependencies)> {
        let run = paddock_core::new_id();
        let plan = self.plan(&run, &setup).await?;
        let lock = self
            .try_lock(&run)?
            .ok_or_else(|| Problem::new(Code::Busy, "The new run's id is taken."))?;
        let mut ownership = self.take_over(&run, lock).await?;
        ownership.journal.hide(&plan.loaded.extensions.masker.keys);
        ownership.journal.record(EventKind::RunCreated { setup });
        Ok((ownership, plan))
    }

    pub async fn resume(self: &Arc<Self>, run: &str, resume: Resume) -> Result<Invocation> {
        let ownership = self.claim_at_rest(run).await?;
        self.resume_owned(ownership, resume).await
    }

    pub(crate) async fn resume_owned(
        self: &Arc<Self>,
        mut ownership: Ownership,
        resume: Resume,
    ) -> Result<Invocation> {
        let summary = ownership.journal.state().summary.clone();
        if let Some(budget) = resume.budget.filter(|budget| *budget < summary.cost_usd) {
            let why = format!(
                "This run has spent {}, which is more than {budget}.",
                summary.cost_usd
            );
            return Err(
                Problem::new(Code::Usage, why).remedy("Give the new total, with what is spent.")
            );
        }
        let setup = self.with_present_model(&summary.setup, resume.model.as_deref())?;
        let plan = self.plan(&summary.id, &setup).await?;

        // If a hook kept the task from the model, there is nothing else to go on with.
        let lacks_task = ownership.journal.state().messages.is_empty()
            && self.store.messages(&summary.id).await?.is_empty();
        if let Some(prompt) = resume.prompt.or(lacks_task.then(|| setup.task.clone())) {
            self.store
                .leave_message(&summary.id, &check_prompt(&prompt)?)
                .await?;
        }
        if setup != summary.setup {
            ownership.journal.record(EventKind::ModelChanged {
                model: setup.model,
                model_id: setup.model_id,
            });
        }
        if let Some(budget_usd) = resume.budget {
            ownership
                .journal
                .record(EventKind::BudgetChanged { budget_usd });
        }
        self.drive(ownership, plan).await
    }

    /// The model's entry may have been changed or removed since the run last went.
    fn with_present_model(&self, setup: &Setup, chosen: Option<&str>) -> Result<Setup> {
        if setup.tour {
            return Ok(setup.clone());
        }
        let config = Config::load(&self.home)?;
        let (name, model) = config
            .model(chosen.or(Some(&setup.model)))
            .map_err(|problem| {
                let choices = problem.remedy.clone().unwrap_or_default();
                problem.remedy(format!(
                    "Resume or fork the run with another model. {choices}"
                ))
            })?;
        Ok(Setup {
            model: name.into(),
            model_id: model.model.clone(),
            ..setup.clone()
        })
    }

    /// Takes back a message that the agent has not read yet.
    pub async fn withdraw_message(&self, run: &str, id: i64) -> Result<()> {
        self.store.withdraw_message(run, id).await?;
        self.publish(Update::Changed { run: run.into() });
        Ok(())
    }

    /// A run that is going reads the message before its next step. One at rest is resumed with it.
    pub async fn send_message(
        self: &Arc<Self>,
        run: &str,
        text: &str,
    ) -> Result<Option<Invocation>> {
        if let Some(ownership) = self.claim(run).await? {
            return self
                .resume_owned(
                    ownership,
                    Resume {
                        prompt: Some(text.into()),
                        ..Resume::default()
                    },
                )
                .await
                .map(Some);
        }
        self.store.leave_message(run, &check_prompt(text)?).await?;
        self.publish(Update::Changed { run: run.into() });
        // The owner may have taken its last look just before the message arrived.
        match self.claim(run).await? {
            Some(ownership) => self
                .resume_owned(ownership, Resume::default())
                .await
                .map(Some),
            None => Ok(None),
        }
    }

    /// Returns at once if the run has an owner, which then ends it.
    pub async fn stop(self: &Arc<Self>, run: &str) -> Result<()> {
        if let Some(owned) = self.owned_run(run) {
            owned.stop.cancel();
            return Ok(());
        }
        let Some(mut ownership) = self.claim(run).await? else {
            return self.store.request_stop(run).await;
        };
        let summary = &ownership.journal.state().summary;
        if matches!(summary.status, Status::Waiting | Status::Paused) || summary.approval.is_some()
        {
            ownership.journal.end(Ending::Stopped).await?;
        }
        Ok(())
    }

    pub async fn run(&self, run: &str) -> Result<RunSummary> {
        self.store.run(run).await
    }

    pub async fn runs(&self, search: &str, limit: u32) -> Result<Vec<RunSummary>> {
        self.store
            .search(
                &Filter {
                    text: Some(search.into()),
                    ..Filter::default()
                },
                limit,
            )
            .await
    }

    pub async fn events(&self, run: &str, after_seq: u64) -> Result<Vec<Event>> {
        self.store.events(run, after_seq).await
    }

    pub(crate) fn check_workspace(&self, typed: &str) -> Result<PathBuf> {
        let refuse =
            |why: String| Problem::new(Code::Usage, why).remedy("Choose the folder of a project.");
        if typed.trim().is_empty() {
            return Err(refuse("No folder was chosen.".into()));
        }
        let folder = files::expand_home(typed)
            .canonicalize()
            .or_else(|_| files::expand_home(typed.trim()).canonicalize());
        match folder.map_err(|error| refuse(format!("Cannot open the folder {typed}: {error}.")))? {
            folder if !folder.is_dir() => Err(refuse(format!("{typed} is a file, not a folder."))),
            folder if folder.to_str().is_none() => {
                Err(refuse(format!("The path of {typed} is not UTF-8.")))
            }
            folder if self.home.holds(&folder) => {
                Err(refuse(format!("{typed} holds Paddock's own data.")))
            }
            folder => Ok(folder),
        }
    }

    /// An agent must not be able to propose changes to the rules that bind it.
    pub(crate) fn check_out_of_reach(
        &self,
        what: &str,
        path: &Path,
        workspace: &Path,
    ) -> Result<()> {
        let left_out_anyway =
            self.home.config.starts_with(workspace) && path.starts_with(&self.home.config);
        if path.starts_with(workspace) && !left_out_anyway {
            let message = format!(
                "The {what} {} is inside the workspace, where the agent could change it.",
                path.display()
            );
            return Err(Problem::new(Code::Policy, message)
                .remedy(format!("Move it, say into {}.", self.home.config.display())));
        }
        Ok(())
    }
}

pub(crate) fn check_prompt(text: &str) -> Result<String> {
    match text.trim() {
        "" => Err(Problem::new(Code::Usage, "The message is empty.")
            .remedy("Say what the agent should do.")),
        text if text.len() > MAX_PROMPT_BYTES => Err(Problem::new(
            Code::Usage,
            "The message is longer than 1 MB.",
        )
        .remedy("Put the text in a file in the folder, and ask the agent to read it.")),
        text => Ok(text.into()),
    }
}
