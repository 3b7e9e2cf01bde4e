//! One invocation of a connected run: from the user's prompt to the agent's answer.

use super::Conversation;
use crate::{
    config::Config,
    log::{OwnedJournal, OwnedRun},
    runs::{NewRun, Runs, live_settings::GuardParts, run_inbox::RunInbox, run_model::ModelTerms},
};
use paddock_agents::{
    Protocol,
    event::{EventName, HookEvent},
    mediator::{Caller, Mediator},
    reply::Reply,
    usage::{self, Transcripts},
};
use paddock_core::{
    event::{Ending, EventKind, Pause, Setup},
    money::{Money, Tariff},
    prelude::*,
    sandbox::{Place, Protection},
    snapshots::NoSnapshots,
    summary::RunSummary,
    supervisor::Supervisor,
    text::abridged,
};
use paddock_sandbox::host_folder::HostFolder;
use std::{collections::HashSet, sync::Mutex};
use tokio_util::task::AbortOnDropHandle;

const MAX_PROMPT_BYTES: usize = 100_000;

pub(super) struct Turn {
    runs: Arc<Runs>,
    mediator: Mediator,
    journal: OwnedJournal,
    phase: Mutex<Phase>,
    transcripts: Mutex<Transcripts>,
    /// The ids of the model calls whose cost is in the log.
    booked: Mutex<HashSet<String>>,
    _stop_watcher: AbortOnDropHandle<()>,
}

#[derive(Clone, PartialEq)]
enum Phase {
    /// The run stays at rest for an event that only reports, such as late usage.
    NotBegun,
    Going,
    Over(Ending),
}

impl Turn {
    pub async fn open(
        runs: &Arc<Runs>,
        conversation: &Conversation,
        event: &HookEvent,
    ) -> Result<Self> {
        let Conversation { run, protocol, .. } = conversation;
        let config = runs.log.config()?;
        let journal = runs
            .workspaces
            .take_over(run, runs.log.lock_when_free(run).await?)
            .await?;
        let is_new = journal.summary().seq == 0;
        let setup = if is_new {
            set_up(runs, &config, conversation, event).await?
        } else {
            journal.summary().setup
        };
        let watched = runs.watch(run, &setup, &config);
        let settings = runs
            .read_settings(&watched, &ModelTerms::default(), &Default::default())
            .await?;
        let booked = runs
            .log
            .events(run, 0)
            .await?
            .into_iter()
            .filter_map(|event| match event.kind {
                EventKind::BeforeModelCall { model_call, .. } => Some(model_call),
                _ => None,
            });
        journal.hide(&settings.extensions.masker.keys);
        if is_new {
            journal.record(EventKind::RunCreated {
                setup: setup.clone(),
            });
        }
        runs.extensions
            .start_all(&settings.extensions, &journal)
            .await?;
        let owned = Arc::<OwnedRun>::default();
        lock(&runs.log.owned).insert(run.clone(), owned.clone());
        let inbox = RunInbox {
            runs: runs.clone(),
            run: run.clone(),
            owned: owned.clone(),
        };
        let parts = GuardParts {
            runs: runs.clone(),
            watched,
            model: ModelTerms::default(),
            started: HostFolder(setup.workspace.clone().into()).into(),
            stranded: None,
            protocol: Some(*protocol),
        };
        let active = parts.into_run(
            &settings,
            journal.shared.clone(),
            inbox.clone(),
            owned.stop.clone(),
        );
        let supervisor = Supervisor::new(
            active,
            Arc::new(NoSnapshots),
            tokio::sync::mpsc::unbounded_channel().1,
        );
        Ok(Self {
            runs: runs.clone(),
            mediator: Mediator::new(supervisor, *protocol, &setup.workspace),
            journal,
            phase: Phase::NotBegun.into(),
            transcripts: Mutex::default(),
            booked: Mutex::new(booked.collect()),
            _stop_watcher: AbortOnDropHandle::new(tokio::spawn(inbox.watch_for_stop())),
        })
    }

    fn supervisor(&self) -> &Supervisor {
        &self.mediator.supervisor
    }

    fn phase(&self) -> Phase {
        match lock(&self.phase).clone() {
            Phase::Going if self.supervisor().stop_signal().is_cancelled() => {
                Phase::Over(Ending::Stopped)
            }
            phase => phase,
        }
    }

    pub fn is_over(&self) -> bool {
        self.phase() != Phase::Going
    }

    /// The first cause counts. Unless the agent is done, whatever waits for a person ends too.
    pub fn end(&self, ending: Ending) {
        if !matches!(self.phase(), Phase::Going | Phase::Over(Ending::Done)) {
            return;
        }
        let is_done = ending == Ending::Done;
        *lock(&self.phase) = Phase::Over(ending);
        if !is_done {
            self.supervisor().stop_signal().cancel();
        }
    }

    /// Begins the invocation if the event is one of work. The error holds that work back.
    pub async fn begin_for(&self, event: &HookEvent) -> Result<(), Ending> {
        let summary = self.journal.summary();
        let is_prompt = event.name == EventName::UserPromptSubmit;
        let is_work = is_prompt || event.name == EventName::PreToolUse;
        match self.phase() {
            Phase::NotBegun if !is_work && summary.ending.is_some() => Ok(()),
            Phase::NotBegun => match ending_that_holds(&summary) {
                Some(ending) if !is_prompt => Err(ending),
                _ => self
                    .begin()
                    .await
                    .inspect_err(|ending| self.end(ending.clone())),
            },
            // A helper of the agent's may work on after its answer.
            Phase::Over(Ending::Done) if is_work => {
                *lock(&self.phase) = Phase::Going;
                Ok(())
            }
            Phase::Over(ending) if is_work => Err(ending),
            _ => Ok(()),
        }
    }

    async fn begin(&self) -> Result<(), Ending> {
        *lock(&self.phase) = Phase::Going;
        let protocol = self.mediator.protocol;
        self.journal.record(EventKind::SandboxStarting);
        self.journal.record(EventKind::SandboxReady {
            container: protocol.label().into(),
            left_out: Vec::new(),
            network: true,
            protections: protections(protocol),
        });
        self.supervisor().begin("", None).await
    }

    pub async fn take(&self, event: &HookEvent, caller: &Caller) -> Result<Reply, Ending> {
        self.reply_to(event, caller)
            .await
            .inspect_err(|ending| self.end(ending.clone()))
    }

    async fn reply_to(&self, event: &HookEvent, caller: &Caller) -> Result<Reply, Ending> {
        let mediator = &self.mediator;
        self.book_usage(event).await?;
        match event.name {
            EventName::PreToolUse => {
                self.supervisor().check_shared_budgets().await?;
                return mediator.before_call(event, caller).await;
            }
            EventName::PostToolUse | EventName::PostToolUseFailure => {
                return mediator
                    .after_call(event, mediator.protocol.output_of(event))
                    .await;
            }
            EventName::UserPromptSubmit => self.take_prompt(event).await?,
            EventName::Stop | EventName::SessionEnd => {
                mediator.hear(event.last_assistant_message.as_deref().unwrap_or_default());
                self.end(Ending::Done);
            }
            EventName::StopFailure => {
                let why = event.error.as_str().unwrap_or("no cause was given");
                self.end(
                    Problem::new(
                        Code::Model,
                        format!("The agent's turn failed: {}.", abridged(why, 500)),
                    )
                    .into(),
                );
            }
            _ => {}
        }
        self.journal.commit().await?;
        Ok(Reply::default())
    }

    async fn take_prompt(&self, event: &HookEvent) -> Result<(), Ending> {
        self.supervisor().check_shared_budgets().await?;
        if let Some(prompt) = prompt_of(event) {
            self.runs
                .log
                .store
                .leave_message(&self.journal.summary().id, &prompt, &[])
                .await?;
        }
        // The agent has the prompt already.
        self.mediator.take_news().await?;
        Ok(())
    }

    async fn book_usage(&self, event: &HookEvent) -> Result<()> {
        let mut calls = Vec::from_iter(usage::of_event(event));
        if self.mediator.protocol == Protocol::Claude {
            let since = self.journal.state().summary.created_at;
            for path in [&event.transcript_path, &event.agent_transcript_path]
                .into_iter()
                .flatten()
            {
                // A new conversation has no file yet.
                calls.extend(
                    lock(&self.transcripts)
                        .read_on(path, since)
                        .unwrap_or_default(),
                );
            }
        }
        calls.retain(|call| lock(&self.booked).insert(call.id.clone()));
        for call in calls {
            let tariff = tariff_of(&call.model, &self.runs.log.config()?);
            self.supervisor().book(call, tariff).await?;
        }
        Ok(())
    }

    pub async fn close(&self) {
        // The turn has its ending, and a later objection changes nothing.
        let _ = self.mediator.end_turn().await;
        let written = match self.phase() {
            Phase::Over(ending) => {
                self.journal
                    .end(self.supervisor().finish(ending).await)
                    .await
            }
            _ => self.journal.commit().await,
        };
        lock(&self.runs.log.owned).remove(&self.journal.summary().id);
        if let Err(problem) = written.and(self.runs.log.store.update_index().await) {
            tracing::warn!(%problem, "a connected agent's turn was not closed");
        }
    }
}

async fn set_up(
    runs: &Runs,
    config: &Config,
    conversation: &Conversation,
    event: &HookEvent,
) -> Result<Setup> {
    let protocol = conversation.protocol;
    let new = NewRun {
        workspace: conversation.folder.clone(),
        agent: Some(protocol.to_string()),
        policies: conversation.policies.clone(),
        budget: Some(Money::ZERO),
        ..NewRun::default()
    };
    let setup = runs.set_up(config, new).await?;
    Ok(Setup {
        task: prompt_of(event)
            .unwrap_or_else(|| format!("A conversation with {}", protocol.label())),
        place: Place {
            in_place: Some(setup.workspace.clone()),
            ..Place::of(Place::CONNECTED)
        },
        ..setup
    })
}

fn prompt_of(event: &HookEvent) -> Option<String> {
    let prompt = crate::config::filled(event.prompt.as_ref())?;
    Some(abridged(&prompt, MAX_PROMPT_BYTES))
}

/// What the user or a guard has ended stays so until the user's next prompt.
fn ending_that_holds(run: &RunSummary) -> Option<Ending> {
    run.ending.clone().filter(|ending| match ending {
        Ending::Stopped
        | Ending::Paused {
            pause: Pause::Loop { .. } | Pause::Steering { .. },
        } => true,
        Ending::Failed { problem } => problem.code == Code::Hook,
        _ => false,
    })
}

/// The user's own price for that model, or else the bundled one.
fn tariff_of(model_id: &str, config: &Config) -> Option<Tariff> {
    let mut own = config
        .models
        .values()
        .filter(|model| model.model == model_id);
    own.find_map(|model| model.tariff())
        .or_else(|| paddock_models::prices::bundled(model_id))
}

fn protections(protocol: Protocol) -> Vec<Protection> {
    vec![
        Protection::holds("Each call that the agent shows to its hooks passes your policy first."),
        Protection::lacks("There is no sandbox. A command that runs can do all that you can."),
        Protection::lacks("There is no working copy: no review, no Apply and no undo."),
        Protection::lacks(protocol.unseen()),
        Protection::lacks("Cost is counted afterwards, so the run has no budget of its own."),
    ]
}
