//! The user's own terminal in a run's container, and recording what they change there.

use super::Workspaces;
use crate::{background::blocking, config::Config, log::OwnedJournal};
use futures::StreamExt;
use paddock_core::{
    changes::IN_TERMINAL,
    event::EventKind,
    journal::Journal,
    network::{AddressRules, ConnectRequest, Route},
    new_id,
    prelude::*,
    text::listed,
};
use paddock_sandbox::{
    copy::{Checkpoints, WorkingCopy},
    docker::{DockerEngine, TerminalControl, TerminalSize},
    host::{Input, Output, send},
    network::{Proxy, SystemDialer},
    provider::{SandboxProvider, SandboxSession, Started},
};
use std::{fs::File, path::PathBuf};
use tokio::{
    io::AsyncWriteExt,
    sync::{Mutex, mpsc},
};

const NO_NETWORK: &str = "a terminal has no network while its run is at rest";

pub struct Terminal {
    pub id: String,
    run: String,
    input: Mutex<Option<Input>>,
    output: Mutex<Output>,
    control: TerminalControl,
    closed: tokio_util::sync::CancellationToken,
    /// Shared by the run's terminals for as long as they are open.
    mark: File,
    /// Set if the container was started for this terminal.
    sandbox: Mutex<Option<OwnSandbox>>,
}

struct OwnSandbox {
    journal: OwnedJournal,
    session: Arc<dyn SandboxSession>,
    _started: Started,
}

impl Terminal {
    /// `None` once it has ended.
    pub async fn read(&self) -> Option<Vec<u8>> {
        let next = async { self.output.lock().await.next().await };
        self.closed.run_until_cancelled(next).await?
    }

    /// What is typed after its end goes nowhere.
    pub async fn write(&self, bytes: &[u8]) {
        if let Some(input) = self.input.lock().await.as_mut() {
            let _ = self.closed.run_until_cancelled(send(input, bytes)).await;
        }
    }

    pub async fn end_input(&self) {
        if let Some(input) = self.input.lock().await.as_mut() {
            let _ = input.shutdown().await;
        }
    }

    pub async fn resize(&self, size: TerminalSize) {
        self.control.resize(size).await;
    }

    pub async fn exit_code(&self) -> Option<i64> {
        self.control.exit_code().await
    }
}

struct NoNetwork;

#[async_trait]
impl AddressRules for NoNetwork {
    async fn route(&self, _host: &str, _port: u16, _secure: bool) -> Result<Route, String> {
        Err(NO_NETWORK.into())
    }
}

impl Workspaces {
    /// Runs `command`, or else a shell. The container of a run at rest is started for it.
    pub async fn open_terminal(
        &self,
        run: &str,
        command: &[String],
        size: Option<TerminalSize>,
    ) -> Result<Arc<Terminal>> {
        let summary = self.log.run(run).await?;
        let copy = self.working_copy(&summary);
        if !summary.setup.place.is_managed() || !copy.exists() {
            return Err(Problem::new(
                Code::Usage,
                "A terminal needs a run with a working copy in a managed container.",
            ));
        }
        let config = self.log.config()?;
        let docker = DockerEngine::find(config.sandbox.docker_host.as_deref()).await?;
        let sandbox = match self.claim(run).await? {
            Some(journal) => Some(self.start_sandbox(&docker, journal, &config).await?),
            None => None,
        };
        let mark = File::create(mark_of(&copy)).and_then(|mark| mark.lock_shared().map(|()| mark));
        let mark = mark.explain(Code::Storage, "Cannot note that a terminal is open")?;
        let spec = self.sandbox_spec(&summary, &config);
        let (pipes, control) = docker.open_terminal(&spec, command, size).await?;
        let terminal = Arc::new(Terminal {
            id: new_id(),
            run: run.into(),
            input: Some(pipes.input).into(),
            output: pipes.output.into(),
            control,
            closed: Default::default(),
            mark,
            sandbox: sandbox.into(),
        });
        lock(&self.terminals).insert(terminal.id.clone(), terminal.clone());
        Ok(terminal)
    }

    async fn start_sandbox(
        &self,
        docker: &DockerEngine,
        journal: OwnedJournal,
        config: &Config,
    ) -> Result<OwnSandbox> {
        let summary = journal.summary();
        self.remove_orphans(docker, Some(&summary.id)).await?;
        let copy = self.working_copy(&summary);
        blocking(move || copy.fill(&Default::default(), &|_| {})).await?;
        // No gate is there to ask.
        let (gate, mut requests) = mpsc::unbounded_channel::<ConnectRequest>();
        tokio::spawn(async move {
            while let Some(request) = requests.recv().await {
                let _ = request.verdict.send(Err(NO_NETWORK.into()));
            }
        });
        let proxy = Arc::new(Proxy::new(
            Arc::new(NoNetwork),
            Arc::new(SystemDialer),
            gate,
        ));
        let session = Arc::new(docker.clone()).open(self.sandbox_spec(&summary, config));
        session.prepare(&journal).await?;
        let started = session.clone().start(proxy, journal.shared.clone()).await?;
        Ok(OwnSandbox {
            journal,
            session,
            _started: started,
        })
    }

    pub fn terminal(&self, id: &str) -> Option<Arc<Terminal>> {
        lock(&self.terminals).get(id).cloned()
    }

    /// `None` once it has ended, which closes it.
    pub async fn read_terminal(&self, id: &str) -> Result<Option<Vec<u8>>> {
        if let Some(terminal) = self.terminal(id)
            && let Some(bytes) = terminal.read().await
        {
            return Ok(Some(bytes));
        }
        self.close_terminal(id).await.map(|()| None)
    }

    /// Returns once the run is free again. In a run that is going, its owner records the changes.
    pub async fn close_terminal(&self, id: &str) -> Result<()> {
        let Some(terminal) = self.terminal(id) else {
            return Ok(());
        };
        terminal.closed.cancel();
        let mut sandbox = terminal.sandbox.lock().await;
        terminal.input.lock().await.take();
        let _ = terminal.mark.unlock();
        let recorded = match sandbox.take() {
            Some(own) => self.put_away(own).await,
            None => Ok(()),
        };
        lock(&self.terminals).remove(id);
        recorded
    }

    async fn put_away(&self, own: OwnSandbox) -> Result<()> {
        own.session.stop().await?;
        take_users_changes(
            &self.working_copy(&own.journal.summary()),
            None,
            &own.journal,
            false,
        )
        .await?;
        self.commit_measured(&own.journal).await
    }

    /// Those that hold this run, or any, at rest.
    pub(crate) async fn close_terminals(&self, run: Option<&str>) {
        let open: Vec<_> = lock(&self.terminals).values().cloned().collect();
        for terminal in open
            .iter()
            .filter(|terminal| run.is_none_or(|run| terminal.run == run))
        {
            let holds_run = terminal.sandbox.lock().await.is_some();
            if holds_run && let Err(problem) = self.close_terminal(&terminal.id).await {
                tracing::warn!(%problem, "a terminal's changes were not recorded");
            }
        }
    }
}

/// This file is there from when a terminal opens until its last changes are recorded.
fn mark_of(copy: &WorkingCopy) -> PathBuf {
    copy.store.join("terminal")
}

/// `checkpoints` are the run's own, if it is going.
pub(super) async fn take_users_changes(
    copy: &WorkingCopy,
    checkpoints: Option<Arc<std::sync::Mutex<Checkpoints>>>,
    journal: &Journal,
    beside_agent: bool,
) -> Result<()> {
    let Ok(mark) = File::open(mark_of(copy)) else {
        return Ok(());
    };
    let are_all_closed = mark.try_lock().is_ok();
    let call = format!("{IN_TERMINAL}{}", new_id());
    let (id, own_copy) = (call.clone(), copy.clone());
    let effects = blocking(move || match checkpoints {
        Some(checkpoints) => lock(&checkpoints).take(&id),
        None => own_copy.checkpoints()?.take_late(&id),
    })
    .await?;
    if are_all_closed {
        let _ = std::fs::remove_file(mark_of(copy));
    }
    if !effects.files.is_empty() {
        let paths: Vec<_> = effects.files.iter().map(|file| file.path.clone()).collect();
        journal.record(EventKind::UserChanged {
            call,
            changes: effects.changes,
            files: effects.files,
            beside_agent,
        });
        let text = format!(
            "The user has changed these files in a terminal: {}.",
            listed(&paths)
        );
        journal.record(EventKind::NoticeQueued { text });
    }
    Ok(())
}
