//! Resuming, steering and stopping a run.

use super::{
    Invocation, Runs,
    attachments::{Attachment, Prompt},
};
use crate::{config::Config, log::OwnedJournal};
use paddock_core::{
    Money,
    event::{Ending, EventKind, Setup},
    prelude::*,
    summary::Status,
};

#[derive(Debug, Clone, Default)]
pub struct Resume {
    pub prompt: Option<String>,
    /// They go with the prompt.
    pub attachments: Vec<Attachment>,
    /// The run's new total.
    pub budget: Option<Money>,
    /// Another of the configured models, from now on.
    pub model: Option<String>,
}

impl Runs {
    pub async fn resume(self: &Arc<Self>, run: &str, resume: Resume) -> Result<Invocation> {
        let journal = self.workspaces.claim_at_rest(run).await?;
        self.resume_owned(journal, resume).await
    }

    pub(super) async fn resume_owned(
        self: &Arc<Self>,
        journal: OwnedJournal,
        resume: Resume,
    ) -> Result<Invocation> {
        let summary = journal.summary();
        super::check_driven_by_paddock(&summary.setup)?;
        if let Some(budget) = resume.budget
            && budget < summary.cost_usd
        {
            let why = format!(
                "This run has spent {}, which is more than {budget}.",
                summary.cost_usd
            );
            return Err(
                Problem::new(Code::Usage, why).remedy("Give the new total, with what is spent.")
            );
        }
        let config = self.log.config()?;
        let setup = with_present_model(&summary.setup, &config, resume.model.as_deref())?;
        let dependencies = self.gather(&summary.id, &setup, &config).await?;

        // If a hook kept the task from the model, there is nothing else to go on with.
        let lacks_task = journal.conversation().messages.is_empty()
            && self.log.store.messages(&summary.id).await?.is_empty();
        if let Some(prompt) = resume.prompt.or(lacks_task.then(|| setup.task.clone())) {
            let Prompt { text, images } =
                Prompt::new(&prompt, &resume.attachments, &setup, &config)?;
            self.log
                .store
                .leave_message(&summary.id, &text, &images)
                .await?;
        }
        if setup != summary.setup {
            journal.record(EventKind::ModelChanged {
                model: setup.model,
                model_id: setup.model_id,
            });
        }
        if let Some(budget_usd) = resume.budget {
            journal.record(EventKind::BudgetChanged { budget_usd });
        }
        self.drive(journal, dependencies).await
    }

    /// Takes back a message that the agent has not read yet.
    pub async fn withdraw_message(&self, run: &str, id: i64) -> Result<()> {
        self.log.store.withdraw_message(run, id).await?;
        self.log.changed(run);
        Ok(())
    }

    /// A run that is going reads the message before its next step. One at rest is resumed with it.
    pub async fn send_message(
        self: &Arc<Self>,
        run: &str,
        text: &str,
    ) -> Result<Option<Invocation>> {
        self.send_with(run, text, Vec::new()).await
    }

    pub async fn send_with(
        self: &Arc<Self>,
        run: &str,
        text: &str,
        attachments: Vec<Attachment>,
    ) -> Result<Option<Invocation>> {
        if let Some(journal) = self.workspaces.claim(run).await? {
            let resume = Resume {
                prompt: Some(text.into()),
                attachments,
                ..Resume::default()
            };
            return self.resume_owned(journal, resume).await.map(Some);
        }
        self.queue_message(run, text, &attachments).await?;
        // The owner may have taken its last look just before the message arrived.
        self.resume_unless_owned(run).await
    }

    /// For a process that cannot stay to drive the run, and so must not resume it.
    pub async fn leave_message(
        &self,
        run: &str,
        text: &str,
        attachments: &[Attachment],
    ) -> Result<()> {
        let is_going = async || -> Result<bool> { Ok(self.log.run(run).await?.status.is_live()) };
        let remedy = format!("Go on with: paddock resume {run}");
        if !is_going().await? {
            return Err(Problem::new(
                Code::Usage,
                "This run is at rest, so nothing would read the message.",
            )
            .remedy(format!("{remedy} TEXT")));
        }
        self.queue_message(run, text, attachments).await?;
        if !is_going().await? && !self.log.store.messages(run).await?.is_empty() {
            return Err(Problem::new(
                Code::Busy,
                "The run has just come to rest. The message waits for it.",
            )
            .remedy(remedy));
        }
        Ok(())
    }

    async fn queue_message(&self, run: &str, text: &str, attachments: &[Attachment]) -> Result<()> {
        let setup = self.log.run(run).await?.setup;
        super::check_driven_by_paddock(&setup)?;
        let Prompt { text, images } = Prompt::new(text, attachments, &setup, &self.log.config()?)?;
        self.log.store.leave_message(run, &text, &images).await?;
        self.log.changed(run);
        Ok(())
    }

    pub(super) async fn resume_unless_owned(
        self: &Arc<Self>,
        run: &str,
    ) -> Result<Option<Invocation>> {
        let Some(journal) = self.workspaces.claim(run).await? else {
            return Ok(None);
        };
        self.resume_owned(journal, Resume::default())
            .await
            .map(Some)
    }

    /// Returns at once if the run has an owner, which then ends it.
    pub async fn stop(&self, run: &str) -> Result<()> {
        if let Some(owned) = self.log.owned_run(run) {
            owned.stop.cancel();
            return Ok(());
        }
        let Some(journal) = self.workspaces.claim(run).await? else {
            return self.log.store.request_stop(run).await;
        };
        let summary = &journal.summary();
        if matches!(summary.status, Status::Waiting | Status::Paused)
            || !summary.approvals.is_empty()
        {
            journal.end(Ending::Stopped).await?;
        }
        Ok(())
    }
}

/// The model's entry may have been changed or removed since the run last went.
fn with_present_model(setup: &Setup, config: &Config, chosen: Option<&str>) -> Result<Setup> {
    if setup.tour {
        return Ok(setup.clone());
    }

    let (name, model) = config
        .model_for(setup.agent.as_deref(), chosen.or(Some(&setup.model)))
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
