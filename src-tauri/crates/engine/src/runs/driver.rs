//! Driving an owned run: sandbox up, agent loop, sandbox down.

use super::{
    Invocation, Runs,
    dependencies::RunDependencies,
    hosted::{HostedAgent, Stage},
    live_settings::GuardParts,
    prompt::Surroundings,
    run_inbox::RunInbox,
    set_up::{Cache, SetUp},
    stranded::StrandedWork,
};
use crate::{
    background::blocking,
    log::{OwnedJournal, OwnedRun},
    workspace::CopySnapshots,
};
use futures::future::BoxFuture;
use paddock_core::{
    agent::Agent,
    delta::Delta,
    event::{Ending, EventKind},
    journal::Journal,
    prelude::*,
    sandbox::{Command, Sandbox},
    snapshots::{NoSnapshots, Snapshots},
    state,
    supervisor::Supervisor,
    text::listed,
};
use paddock_sandbox::{
    copy::{Checkpoints, Description, GitHistory, Refreshed},
    network::{Proxy, SystemDialer},
    provider::SandboxSession,
};
use std::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

const GIT_INIT_TIME: Duration = Duration::from_secs(300);
const START_REPOSITORY: &str =
    "[[ -e .git ]] || { git init -q && git add -A && git commit -qm 'Start of the task'; }";
/// A tracked file that was left out must not look deleted. One under a filter such as LFS must not
/// look changed, although the filter's program is not there.
const SETTLE_INDEX: &str = r#"
for path; do git update-index --skip-worktree -- "$path"; done
git grep -q --cached filter= -- ':(glob)**/.gitattributes' || exit 0
git ls-files -z -- . ':(exclude,attr:!filter)' | git update-index -z --skip-worktree --stdin"#;
const MOST_LEFT_OUT: usize = 200;
/// A smaller copy is scanned in a millisecond, and the system has only so many watchers.
const WATCHED_FROM_FILES: usize = 300;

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
        let (copy, checkpoints) = self.ensure_copy().await?.unzip();

        journal.stream(Delta::Progress {
            label: "Starting the sandbox".into(),
            fraction: None,
        });
        let (gate, connections) = tokio::sync::mpsc::unbounded_channel();
        let mut proxy = Proxy::new(watched.clone(), Arc::new(SystemDialer), gate);
        proxy.secrets.clone_from(&secrets.for_proxy);
        let proxy = Arc::new(proxy);
        let started = self
            .unless_stopped(self.session.clone().start(proxy.clone(), journal.clone()))
            .await?;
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

    /// A set-up that failed starts again in a new copy, unless the old one holds work. Returns
    /// whether no program has run in the copy.
    async fn clear_failed_set_up(&self) -> Result<bool> {
        let state = self.journal.state();
        let copy = self.runs.workspaces.working_copy(&state.summary);
        let holds_work =
            state.summary.changes.files > 0 || state.summary.setup.forked_from.is_some();
        let starts_again = state.set_up == state::SetUp::Unfinished && !holds_work;
        let is_new = state.set_up == state::SetUp::NotBegun;
        blocking(move || {
            if starts_again {
                copy.discard()?
            } else {
                copy.remove_archive()?
            }
            Ok(starts_again || is_new)
        })
        .await
    }

    /// `sandbox` is `None` if it runs no programs.
    async fn set_up(
        &self,
        supervisor: &Supervisor,
        sandbox: Option<&dyn Sandbox>,
        is_fresh: bool,
        checkpoints: Option<&Mutex<Checkpoints>>,
    ) -> Result<(), Ending> {
        let summary = self.journal.summary();
        let setup = &summary.setup;
        let settings = &self.dependencies.settings.config.folder(&setup.workspace);
        let Some(command) = settings
            .setup
            .as_ref()
            .filter(|_| self.journal.state().set_up != state::SetUp::Over)
        else {
            return Ok(());
        };
        let Some(sandbox) = sandbox else {
            self.journal.warn(
                "The folder's set-up command did not run, since this sandbox runs no programs."
                    .into(),
            );
            return Ok(());
        };
        let copy = self.runs.workspaces.working_copy(&summary);
        let system = self.dependencies.provider.system_id(&setup.image).await;
        let cache = system
            .filter(|_| is_fresh && !setup.keep_home)
            .map(|system| Cache {
                folder: self.runs.log.home.prepared(),
                system,
                may_add: setup.forked_from.is_none() && summary.changes.files == 0,
            });
        let set_up = SetUp {
            supervisor,
            sandbox,
            stop: &self.owned.stop,
            settings,
            copy: checkpoints.map(|_| copy.clone()),
            cache,
            session: self.session.as_ref(),
        };
        set_up.run(command).await?;
        if let Some(checkpoints) = checkpoints {
            let reopened = blocking(move || copy.checkpoints()).await?;
            *lock(checkpoints) = reopened.watching_from(WATCHED_FROM_FILES);
        }
        Ok(())
    }

    async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T, Ending> {
        let finished = self.owned.stop.run_until_cancelled(work).await;
        Ok(finished.ok_or(Ending::Stopped)??)
    }

    /// Makes the copy, or brings the user's later edits into the one that is there.
    async fn ensure_copy(&self) -> Result<Option<(Description, Checkpoints)>> {
        if self.dependencies.watched.setup.place.in_place.is_some() {
            return Ok(None);
        }
        let journal = self.journal.clone();
        let summary = journal.summary();
        let waiting = self
            .owned
            .stop
            .run_until_cancelled(self.runs.workspaces.copy_among_relatives(&summary))
            .await;
        let (copy, turn) =
            waiting.ok_or_else(|| Problem::new(Code::Workspace, "The run was stopped."))??;
        let policy = self.dependencies.settings.policy.clone();
        let stop = self.owned.stop.clone();
        // A call that is still open was made, and perhaps approved, with the files as they are.
        // A fork starts with its step's.
        let is_between_steps =
            journal.state().open_calls.is_empty() && journal.conversation().system_prompt.is_some();
        blocking(move || {
            let is_new = !copy.exists();
            if is_new {
                copy.create(&policy.forbids(), &stop, &|delta| journal.stream(delta))?;
            }
            drop(turn);
            copy.fill(&stop, &|delta| journal.stream(delta))?;
            if !is_new && is_between_steps {
                tell_of_refresh(&journal, copy.refresh(&policy.forbids())?);
            }
            let description = copy.describe()?;
            if !description.secrets_in_history.is_empty() {
                journal.warn(format!(
                    "The agent does not get the git history, \
                     which holds files that policy forbids: {}.",
                    listed(&description.secrets_in_history)
                ));
            }
            Ok(Some((
                description,
                copy.checkpoints()?.watching_from(WATCHED_FROM_FILES),
            )))
        })
        .await
    }

    /// Makes `git status` and `git diff` show the agent's changes and no others. Returns the plugin
    /// that watches the repository, if there is one.
    async fn prepare_repository(
        &self,
        sandbox: &Arc<dyn Sandbox>,
        copy: &Description,
    ) -> Option<Arc<StrandedWork>> {
        let stop = &self.owned.stop;
        let script = match copy.history {
            GitHistory::NoRepository => return None,
            GitHistory::Withheld => START_REPOSITORY,
            _ => SETTLE_INDEX,
        };
        let with_history = self.dependencies.watched.setup.with_history;
        let forbidden = copy
            .left_out
            .iter()
            .filter(|left| left.forbidden && with_history);
        let paths: Vec<_> = forbidden.map(|left| left.path.as_str()).collect();
        // An image may lack git.
        let result = sandbox
            .run(Command::quiet(script, &paths, GIT_INIT_TIME, stop))
            .await;
        tracing::debug!(?result, "prepared the copy's repository");
        Some(Arc::new(StrandedWork {
            sandbox: sandbox.clone(),
            copy: self.runs.workspaces.working_copy(&self.journal.summary()),
            stop: stop.clone(),
        }))
    }
}

fn tell_of_refresh(journal: &Journal, refreshed: Refreshed) {
    if !refreshed.edited.is_empty() {
        let text = format!(
            "The user has changed these files since, and /workspace now has their edits: {}.",
            listed(&refreshed.edited)
        );
        journal.record(EventKind::NoticeQueued { text });
    }
    if let Some(mismatch) = refreshed.mismatch {
        journal.warn_for_now(format!(
            "{mismatch} Nothing from the folder was brought into the copy."
        ));
    }
}
