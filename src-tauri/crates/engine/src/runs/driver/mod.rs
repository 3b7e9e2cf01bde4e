//! Driving an owned run: sandbox up, agent loop, sandbox down.

mod files;

use super::{
    Invocation, Runs,
    dependencies::RunDependencies,
    hosted::{HostedAgent, Stage},
    live_settings::GuardParts,
    prompt::Surroundings,
    run_inbox::RunInbox,
};
use crate::{
    log::{OwnedJournal, OwnedRun},
    workspace::CopySnapshots,
};
use futures::future::BoxFuture;
use paddock_core::{
    agent::Agent,
    event::{Ending, EventKind},
    journal::Journal,
    prelude::*,
    snapshots::{NoSnapshots, Snapshots},
    supervisor::Supervisor,
};
use paddock_sandbox::{
    network::{Proxy, SystemDialer},
    provider::SandboxSession,
};
use std::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

const MOST_LEFT_OUT: usize = 200;

impl Runs {
    /// The run counts as running by the time that this returns.
    pub(super) async fn drive(
        self: &Arc<Self>,
        journal: OwnedJournal,
        dependencies: RunDependencies,
    ) -> Result<Invocation> {
        journal.hide(&dependencies.settings.extensions.masker.keys);
        let summary = journal.summary();
        let mut spec = self
            .workspaces
            .sandbox_spec(&summary, &dependencies.settings.config);
        if let Some(hosted) = &dependencies.hosted {
            hosted.add_to(&mut spec)?;
        }
        journal.record(EventKind::SandboxStarting);
        dependencies.secrets.add_to(&mut spec, &journal);
        journal.commit().await?;
        let run = summary.id;
        let driver = Driver {
            runs: self.clone(),
            run: run.clone(),
            journal: journal.shared.clone(),
            owned: Arc::default(),
            session: dependencies.provider.clone().open(spec),
            dependencies,
        };
        lock(&self.log.owned).insert(run.clone(), driver.owned.clone());
        let span = tracing::info_span!("run", id = run);
        let ending = tokio::spawn(driver.drive(journal).instrument(span));
        Ok(Invocation { run, ending })
    }
}

struct Driver {
    runs: Arc<Runs>,
    run: String,
    journal: Arc<Journal>,
    owned: Arc<OwnedRun>,
    session: Arc<dyn SandboxSession>,
    dependencies: RunDependencies,
}

impl Driver {
    /// Boxed, because it may start the next invocation.
    fn drive(self, journal: OwnedJournal) -> BoxFuture<'static, Ending> {
        Box::pin(async move {
            tracing::info!("invocation starts");
            let seq_before = self.journal.summary().seq - 1;
            let mut ending = self.invoke().await;
            if let Err(problem) = self.journal.end(ending.clone()).await {
                ending = problem.into();
            }
            // The ending itself may quote a call or a server, and this file outlives a deleted run.
            tracing::info!(
                status = self.journal.summary().status.name(),
                "invocation ends"
            );
            lock(&self.runs.log.owned).remove(&self.run);
            drop(journal);

            self.index_and_trace(seq_before).await;
            if let Err(problem) = self
                .runs
                .workspaces
                .shrink_copies(&self.journal.summary())
                .await
            {
                tracing::warn!(%problem, "a copy keeps its size");
            }
            match ending {
                Ending::Done => self.take_late_messages().await.unwrap_or_else(Ending::from),
                ending => ending,
            }
        })
    }

    /// A message that came in after the loop's last look found the run still owned.
    fn take_late_messages(self) -> impl Future<Output = Result<Ending>> {
        let Self { runs, run, .. } = self;
        async move {
            if !runs.log.store.messages(&run).await?.is_empty()
                && let Some(invocation) = runs.resume_unless_owned(&run).await?
            {
                return Ok(invocation.ending().await);
            }
            Ok(Ending::Done)
        }
    }

    /// A failure here is no failure of the run.
    async fn index_and_trace(&self, seq_before: u64) {
        let config = &self.dependencies.settings.config;
        let setup = &self.dependencies.watched.setup;
        let trace = async {
            let (Some(telemetry), Some(model)) =
                (&config.telemetry, config.models.get(&setup.model))
            else {
                return Ok(());
            };
            let provider = model.api.provider();
            self.runs
                .history
                .send_trace(telemetry, &self.run, setup, provider, seq_before)
                .await
        };
        let (indexed, traced) = tokio::join!(self.runs.log.store.update_index(), trace);
        for problem in [indexed.err(), traced.err()].into_iter().flatten() {
            tracing::warn!(%problem, "after the invocation");
        }
    }

    async fn invoke(&self) -> Ending {
        let inbox = RunInbox {
            runs: self.runs.clone(),
            run: self.run.clone(),
            owned: self.owned.clone(),
        };
        let _stop_watcher = AbortOnDropHandle::new(tokio::spawn(inbox.clone().watch_for_stop()));
        let ending = match self.prepare(inbox).await {
            Ok(stage) => self.run_agent(stage).await,
            Err(_) if self.owned.stop.is_cancelled() => Ending::Stopped,
            Err(ending) => ending,
        };
        let stopped = self.session.stop().await;
        self.runs
            .workspaces
            .take_late_checkpoint(&self.journal)
            .await;
        self.runs.workspaces.measure_changes(&self.journal).await;
        match stopped {
            Err(problem) if ending == Ending::Done => return problem.into(),
            Err(problem) => self.journal.warn(problem.message),
            Ok(()) => {}
        }
        ending
    }

    async fn run_agent(&self, stage: Stage) -> Ending {
        let RunDependencies { model, hosted, .. } = &self.dependencies;
        if let Some(hosted) = hosted {
            return hosted.invoke(stage, model).await;
        }
        let agent = Agent {
            supervisor: stage.supervisor,
            takes_images: model.terms.takes_images,
            refused_images: Default::default(),
            model: model.model.clone(),
            system_prompt: stage.system_prompt,
            max_output_tokens: model.max_output_tokens,
            context_window: model.context_window,
        };
        agent.invoke().await
    }

    async fn prepare(&self, inbox: RunInbox) -> Result<Stage, Ending> {
        let RunDependencies {
            watched,
            model,
            settings,
            provider,
            hosted,
            secrets,
        } = &self.dependencies;
        let journal = &self.journal;
        self.unless_stopped(self.session.prepare(journal)).await?;
        let extensions = &self.runs.extensions;
        self.unless_stopped(extensions.start_all(&settings.extensions, journal))
            .await?;
        if let Some(hosted) = hosted {
            let spec = self
                .runs
                .workspaces
                .sandbox_spec(&journal.summary(), &settings.config);
            hosted
                .install(provider, watched, spec, journal, &self.owned.stop)
                .await?;
        }
        let is_fresh = self.clear_failed_set_up().await?;

        let (gate, connections) = tokio::sync::mpsc::unbounded_channel();
        let mut proxy = Proxy::new(watched.clone(), Arc::new(SystemDialer), gate);
        proxy.secrets.clone_from(&secrets.for_proxy);
        let proxy = Arc::new(proxy);
        let (started, copy) = self.start_on_copy(proxy.clone()).await?;
        let (copy, checkpoints) = copy.unzip();
        let stranded = match &copy {
            Some(copy) if started.runs_programs => {
                self.prepare_repository(&started.sandbox, copy).await
            }
            _ => None,
        };
        let left_out = copy
            .iter()
            .flat_map(|copy| &copy.left_out)
            .take(MOST_LEFT_OUT);
        let mut protections = provider.protections_in(&watched.setup.place);
        protections.extend(hosted.iter().flat_map(HostedAgent::protections));
        journal.record(EventKind::SandboxReady {
            container: started.name.clone(),
            left_out: left_out.map(|left| left.path.clone()).collect(),
            network: started.network,
            protections,
        });

        let surroundings = Surroundings {
            sandbox: &started,
            copy: copy.as_ref(),
        };
        // A run keeps the prompt that it began with.
        let system_prompt = if hosted.is_some() {
            surroundings.briefing()
        } else if model.takes_short_prompt || journal.conversation().system_prompt.is_some() {
            surroundings.short_prompt()
        } else {
            surroundings.full_prompt(&self.owned.stop).await
        };
        let sandbox = started.runs_programs.then(|| started.sandbox.clone());
        let host = started.host.clone().filter(|_| started.network);
        let parts = GuardParts {
            runs: self.runs.clone(),
            watched: watched.clone(),
            model: model.terms.clone(),
            started,
            stranded,
            protocol: hosted.as_ref().map(HostedAgent::protocol),
        };
        // A hosted agent's invocation also stops its own work when it ends for another cause.
        let run = parts.into_run(
            settings,
            journal.clone(),
            inbox,
            self.owned.stop.child_token(),
        );
        let checkpoints = checkpoints.map(|checkpoints| Arc::new(Mutex::new(checkpoints)));
        let snapshots: Arc<dyn Snapshots> = match checkpoints.clone() {
            Some(checkpoints) => Arc::new(CopySnapshots {
                checkpoints,
                session: self.session.clone(),
                copy: self.runs.workspaces.working_copy(&journal.summary()),
            }),
            None => Arc::new(NoSnapshots),
        };
        let supervisor = Supervisor::new(run, snapshots, connections);
        self.set_up(
            &supervisor,
            sandbox.as_deref(),
            is_fresh,
            checkpoints.as_deref(),
        )
        .await?;
        Ok(Stage {
            supervisor,
            system_prompt,
            proxy,
            host,
        })
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T, Ending> {
        let finished = self.owned.stop.run_until_cancelled(work).await;
        Ok(finished.ok_or(Ending::Stopped)??)
    }
}
