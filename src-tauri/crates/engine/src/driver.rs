//! Driving an owned run: sandbox up, agent loop, sandbox down.

use crate::approvals::StoreInbox;
use crate::checkpoints::CopySnapshots;
use crate::extensions::Outsider;
use crate::live::OwnedRun;
use crate::live_settings::LiveSettings;
use crate::ownership::Ownership;
use crate::plan::RunDependencies;
use crate::site::Site;
use crate::stage::Stage;
use crate::stranded::StrandedWork;
use crate::{Engine, Invocation, Resume, blocking, lock, prompt};
use paddock_core::Result;
use paddock_core::agent::Agent;
use paddock_core::event::{Ending, EventKind, Setup};
use paddock_core::journal::{Delta, Journal};
use paddock_core::sandbox::{Command, Place, Sandbox};
use paddock_core::settings::Settings;
use paddock_core::text::listed;
use paddock_sandbox::copy::{Checkpoints, Description, GitHistory, Refreshed};
use paddock_sandbox::network::{Proxy, SystemDialer};
use std::sync::Arc;
use std::time::Duration;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

/// How often the owner looks for what other processes have left for it.
pub(crate) const INBOX_POLL_TIME: Duration = Duration::from_millis(100);
const GIT_INIT_TIME: Duration = Duration::from_secs(300);

impl Engine {
    /// The run counts as running by the time that this returns.
    pub(crate) async fn drive(
        self: &Arc<Self>,
        mut ownership: Ownership,
        plan: RunDependencies,
    ) -> Result<Invocation> {
        let run = ownership.journal.state().summary.id.clone();
        ownership.journal.hide(&plan.loaded.extensions.masker.keys);
        ownership.journal.record(EventKind::SandboxStarting);
        ownership.journal.commit().await?;
        let owned = Arc::<OwnedRun>::default();
        lock(&self.owned).insert(run.clone(), owned.clone());
        let driver = Driver {
            engine: self.clone(),
            run: run.clone(),
            owned,
            plan,
        };
        let ending = tokio::spawn(
            driver
                .finish(ownership)
                .instrument(tracing::info_span!("run", id = run)),
        );
        Ok(Invocation { run, ending })
    }
}

struct Driver {
    engine: Arc<Engine>,
    run: String,
    owned: Arc<OwnedRun>,
    plan: RunDependencies,
}

impl Driver {
    /// Boxed, because it may start the next invocation.
    fn finish(self, mut ownership: Ownership) -> futures::future::BoxFuture<'static, Ending> {
        Box::pin(async move {
            tracing::info!("invocation starts");
            let start = ownership.journal.state().summary.seq - 1;
            let setup = ownership.journal.state().summary.setup.clone();
            let ending = self.invoke(&mut ownership.journal).await;
            let ending = ownership
                .journal
                .end(ending.clone())
                .await
                .map_or_else(Ending::from, |()| ending);
            // The ending itself may quote a call or a server, and this file outlives a deleted run.
            tracing::info!(
                status = ownership.journal.state().summary.status.name(),
                "invocation ends"
            );
            lock(&self.engine.owned).remove(&self.run);
            drop(ownership);

            self.wrap_up(&setup, start).await;

            // A message that came in after the loop's last look found the run still owned.
            let Self { engine, run, .. } = self;
            let go_on = async {
                if ending != Ending::Done || engine.store.messages(&run).await?.is_empty() {
                    return Ok(ending);
                }
                match engine.claim(&run).await? {
                    Some(ownership) => Ok(engine
                        .resume_owned(ownership, Resume::default())
                        .await?
                        .ending()
                        .await),
                    None => Result::<_>::Ok(ending),
                }
            };
            go_on.await.unwrap_or_else(Ending::from)
        })
    }

    /// A failure here is no failure of the run.
    async fn wrap_up(&self, setup: &Setup, start: u64) {
        let config = &self.plan.loaded.config;
        let trace = async {
            match (&config.telemetry, config.model(Some(&setup.model))) {
                (Some(telemetry), Ok((_, model))) => {
                    self.engine
                        .send_trace(telemetry, &self.run, setup, model.api.provider(), start)
                        .await
                }
                _ => Ok(()),
            }
        };
        let (indexed, traced) = tokio::join!(self.engine.store.update_index(), trace);
        [indexed, traced]
            .into_iter()
            .filter_map(Result::err)
            .for_each(|problem| tracing::warn!(%problem, "after the invocation"));
    }

    async fn invoke(&self, journal: &mut Journal) -> Ending {
        let _stop_watcher = AbortOnDropHandle::new(tokio::spawn(watch_for_stop(
            self.engine.clone(),
            self.run.clone(),
        )));
        let stage = Stage::new(&self.engine, &self.plan, &journal.state().summary);
        let ending = match self.prepare(journal, &stage).await {
            Ok(agent) => agent.invoke(journal).await,
            Err(_) if self.owned.stop.is_cancelled() => Ending::Stopped,
            Err(ending) => ending,
        };
        let cleared = stage.clear().await;
        self.engine.measure_changes(journal).await;
        match cleared {
            Err(problem) if ending == Ending::Done => problem.into(),
            Err(problem) => {
                journal.warn(problem.message);
                ending
            }
            Ok(()) => ending,
        }
    }

    async fn prepare(&self, journal: &mut Journal, stage: &Stage) -> Result<Agent, Ending> {
        let plan = &self.plan;
        let stop = &self.owned.stop;
        let log = journal.log();
        let setup = journal.state().summary.setup.clone();
        let report = |delta| log.stream(delta);
        if let Site::Docker(docker) = &plan.site {
            stop.run_until_cancelled(docker.ensure_image(&setup.image, &report))
                .await
                .ok_or(Ending::Stopped)??;
        }
        self.start_plugins(journal).await?;
        let (copy, checkpoints) = match setup.place.in_place() {
            Some(_) => None,
            None => Some(self.ensure_copy(journal).await?),
        }
        .unzip();
        report(Delta::Progress {
            label: "Starting the sandbox".into(),
            fraction: None,
        });
        let (gate, connections) = tokio::sync::mpsc::unbounded_channel();
        let proxy = Arc::new(Proxy::new(
            plan.watched.clone(),
            Arc::new(SystemDialer),
            gate,
        ));
        let started = stop
            .run_until_cancelled(stage.start(proxy))
            .await
            .ok_or(Ending::Stopped)??;
        let mut stranded = None;
        if let Some(copy) = copy.as_ref().filter(|_| setup.place != Place::Virtual) {
            self.prepare_repository(started.sandbox.as_ref(), copy, setup.with_history)
                .await;
            let has_repository = copy.history != GitHistory::NoRepository;
            let copy = self.engine.working_copy(&journal.state().summary);
            stranded = has_repository.then(|| {
                Arc::new(StrandedWork {
                    copy,
                    stop: stop.clone(),
                })
            });
        }
        let left_out = copy
            .iter()
            .flat_map(|copy| &copy.left_out)
            .take(200)
            .map(|left| left.path.clone())
            .collect();
        let protections = plan.site.protections(&setup.place);
        let network = started.network;
        journal.record(EventKind::SandboxReady {
            container: started.name.clone(),
            left_out,
            network,
            protections,
        });

        let settings = Arc::new(LiveSettings {
            watched: plan.watched.clone(),
            terms: plan.terms.clone(),
            started,
            stranded,
            current: (plan.loaded.clone(), None).into(),
        });
        Ok(Agent {
            model: plan.terms.model.clone(),
            guards: settings.guards().await?.into(),
            settings,
            connections: connections.into(),
            context_window: plan.terms.context_window,
            inbox: Arc::new(StoreInbox {
                engine: self.engine.clone(),
                run: self.run.clone(),
                owned: self.owned.clone(),
            }),
            system_prompt: prompt::system_prompt(&setup.place, copy.as_ref(), network),
            snapshots: Arc::new(CopySnapshots::new(checkpoints, stage.remote())),
            max_output_tokens: plan.terms.max_output_tokens,
            stop: stop.clone(),
        })
    }

    async fn start_plugins(&self, journal: &mut Journal) -> Result<(), Ending> {
        let extensions = &self.plan.loaded.extensions;
        for text in &extensions.warnings {
            journal.warn_for_now(text.clone());
        }
        for Outsider {
            identity, plugin, ..
        } in &extensions.outside
        {
            journal.log().stream(Delta::Progress {
                label: format!("Starting {}", plugin.name()),
                fraction: None,
            });
            self.owned
                .stop
                .run_until_cancelled(self.engine.start_plugin(
                    identity,
                    plugin.as_ref(),
                    journal.state(),
                ))
                .await
                .ok_or(Ending::Stopped)??;
        }
        Ok(())
    }

    /// Makes the copy, or brings the user's later edits into the one that is there.
    async fn ensure_copy(&self, journal: &mut Journal) -> Result<(Description, Checkpoints)> {
        let copy = self.engine.working_copy(&journal.state().summary);
        let policy = self.plan.loaded.policy.clone();
        let stop = self.owned.stop.clone();
        let log = journal.log();
        // A call that is still open was made, and perhaps approved, with the files as they are. A fork starts with its step's.
        let between_steps =
            journal.state().open_calls.is_empty() && journal.state().system_prompt.is_some();
        let (description, checkpoints, refreshed) = blocking(move || {
            let mut refreshed = Refreshed::default();
            if !copy.exists() {
                copy.create(&policy.forbids(), &stop, &|delta| log.stream(delta))?;
            } else if between_steps {
                refreshed = copy.refresh(&policy.forbids())?;
            }
            Ok((copy.describe()?, copy.checkpoints()?, refreshed))
        })
        .await?;

        if !refreshed.edited.is_empty() {
            journal.record(EventKind::NoticeQueued {
                text: prompt::edited_by_user(&refreshed.edited),
            });
        }
        if let Some(mismatch) = refreshed.mismatch {
            journal.warn_for_now(format!(
                "{mismatch} Nothing from the folder was brought into the copy."
            ));
        }
        if !description.secrets_in_history.is_empty() {
            let files = listed(&description.secrets_in_history);
            journal.warn(format!("The agent does not get the git history, which holds files that policy forbids: {files}."));
        }
        Ok((description, checkpoints))
    }

    /// Makes `git status` and `git diff` show the agent's changes and no others. An image may lack git.
    async fn prepare_repository(
        &self,
        sandbox: &dyn Sandbox,
        copy: &Description,
        with_history: bool,
    ) {
        let script = match copy.history {
            GitHistory::Withheld => {
                "[[ -e .git ]] || { git init -q && git add -A && git commit -qm 'Start of the task'; }"
            }
            // A tracked file that was left out must not look deleted.
            GitHistory::Copied if with_history => {
                r#"for path; do git update-index --skip-worktree -- "$path"; done"#
            }
            _ => return,
        };
        let forbidden = copy.left_out.iter().filter(|left| left.forbidden);
        let arguments: &[&str] = &forbidden.map(|left| left.path.as_str()).collect::<Vec<_>>();
        let command = Command {
            script,
            arguments,
            timeout: GIT_INIT_TIME,
            waits: &Default::default(),
            output_cap: 1_000,
            stop: &self.owned.stop,
            on_output: &|_| {},
        };
        let result = sandbox.run(command).await;
        tracing::debug!(?result, "prepared the copy's repository");
    }
}

async fn watch_for_stop(engine: Arc<Engine>, run: String) {
    while !engine.store.stop_requested(&run).await.unwrap_or(false) {
        tokio::time::sleep(INBOX_POLL_TIME).await;
    }
    engine.owned_run(&run).inspect(|owned| owned.stop.cancel());
}
