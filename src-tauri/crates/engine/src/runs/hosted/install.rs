//! Installing a hosted agent, in a container that sees nothing of any run.

use super::HostedAgent;
use crate::{config::INSTALL_IMAGE, runs::watched::WatchedSettings};
use paddock_core::{
    delta::Delta,
    event::Ending,
    journal::Journal,
    network::ConnectRequest,
    prelude::*,
    sandbox::{Command, Exit, Finished},
    text::last_words,
};
use paddock_sandbox::{
    copy::remove_tree,
    network::{Proxy, SystemDialer},
    provider::{SandboxProvider, SandboxSession, SandboxSpec},
};
use std::path::Path;
use tokio_util::sync::CancellationToken;

const INSTALL_TIME: Duration = Duration::from_secs(1_800);

impl HostedAgent {
    /// Does nothing if it is there. `spec` is the run's own.
    pub async fn install(
        &self,
        provider: &Arc<dyn SandboxProvider>,
        watched: &Arc<WatchedSettings>,
        spec: SandboxSpec,
        journal: &Arc<Journal>,
        stop: &CancellationToken,
    ) -> Result<(), Ending> {
        let (Some(folder), Some(script)) = (
            self.folder.as_ref().filter(|folder| !folder.exists()),
            &self.config.install,
        ) else {
            return Ok(());
        };
        let failed = format!("Cannot install the agent {}", self.name);
        let draft = self.scratch.join("install");
        let (files, home) = (draft.join("files"), draft.join("home"));
        prepare(&draft, &files).explain(Code::Storage, &failed)?;
        let session = provider.clone().open(SandboxSpec {
            image: self
                .config
                .install_image
                .as_deref()
                .unwrap_or(INSTALL_IMAGE)
                .into(),
            copy: files.clone(),
            home,
            environment: Vec::new(),
            ..spec
        });
        let finished = stop
            .run_until_cancelled(self.run_script(script, watched, session.clone(), journal, stop))
            .await;
        session.stop().await?;
        let Finished { exit, output, .. } = finished.ok_or(Ending::Stopped)??;
        if exit != Exit::Code(0) {
            return Err(Problem::new(
                Code::Sandbox,
                format!("{failed} ({exit}). {}", last_words(&output)),
            )
            .remedy("Resume the run to try again.")
            .into());
        }
        let moved = std::fs::create_dir_all(watched.log.home.agents())
            .and_then(|()| std::fs::rename(files, folder));
        // Another run may have installed it meanwhile.
        if !folder.exists() {
            moved.explain(Code::Storage, &failed)?;
        }
        Ok(remove_tree(&draft).explain(Code::Storage, &failed)?)
    }

    async fn run_script(
        &self,
        script: &str,
        watched: &Arc<WatchedSettings>,
        session: Arc<dyn SandboxSession>,
        journal: &Arc<Journal>,
        stop: &CancellationToken,
    ) -> Result<Finished> {
        session.prepare(journal).await?;
        journal.stream(Delta::Download {
            label: format!("Installing the agent {}, once", self.name),
            fraction: None,
        });
        // The script is the user's or Paddock's, and has nothing to give away.
        let (gate, mut requests) = tokio::sync::mpsc::unbounded_channel::<ConnectRequest>();
        tokio::spawn(async move {
            while let Some(request) = requests.recv().await {
                let _ = request.verdict.send(Ok(()));
            }
        });
        let proxy = Arc::new(Proxy::new(watched.clone(), Arc::new(SystemDialer), gate));
        let started = session.start(proxy, journal.clone()).await?;
        let finished = started
            .sandbox
            .run(Command::quiet(script, &[], INSTALL_TIME, stop))
            .await;
        finished.explain(Code::Sandbox, "The installation broke off")
    }
}

/// An earlier try may have left something.
fn prepare(draft: &Path, files: &Path) -> std::io::Result<()> {
    remove_tree(draft)?;
    std::fs::create_dir_all(files)?;
    paddock_sandbox::give_to_agent(files)
}
