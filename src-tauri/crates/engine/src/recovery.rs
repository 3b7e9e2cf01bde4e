//! Following other processes, and cleaning up after those that died.

use crate::config::Config;
use crate::{Engine, Update};
use paddock_core::summary::Status;
use paddock_core::{Code, Result};
use paddock_sandbox::docker::DockerEngine;
use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

const POLL_TIME: Duration = Duration::from_millis(200);
const TIDY_TIME: Duration = Duration::from_secs(3_600);
const POLLS_BETWEEN_RECOVERIES: u32 = 10;

impl Engine {
    /// Pauses every run whose process died. One that waits for an approval goes on waiting until its time is up.
    pub(crate) async fn recover_runs(self: &Arc<Self>) -> Result<()> {
        for run in self.store.unfinished_runs().await? {
            let answer = match run
                .approval
                .as_ref()
                .filter(|_| run.status == Status::Waiting)
            {
                Some(id) => self.store.answer(id).await?.map(|answer| (id, answer)),
                None => None,
            };
            if (run.needs_owner() || answer.is_some())
                && let Some(lock) = self.try_lock(&run.id)?
            {
                let mut ownership = self.take_over(&run.id, lock).await?;
                if let Some((id, answer)) = answer {
                    ownership.rest_with_answer(id, &answer).await?;
                }
            }
        }
        self.expire_approvals().await
    }

    /// Removes this installation's containers whose runs have no owner, and those that `starting` has left before.
    pub(crate) async fn remove_orphans(
        &self,
        docker: &DockerEngine,
        starting: Option<&str>,
    ) -> Result<()> {
        for container in docker.containers(&self.installation).await? {
            let unknown = self
                .store
                .run(&container.run)
                .await
                .is_err_and(|problem| problem.code == Code::NotFound);
            if unknown
                || starting == Some(&container.run)
                || self.try_lock(&container.run)?.is_some()
            {
                tracing::info!(
                    run = container.run,
                    "removing a container that was left behind"
                );
                docker.remove(&container.id).await;
            }
        }
        Ok(())
    }

    /// A process that dies while its run waits records nothing, yet the question's card must say so.
    async fn announce_abandoned(&self, known: &mut HashSet<String>) -> Result<()> {
        let mut abandoned = HashSet::new();
        for run in self.store.unfinished_runs().await? {
            if run.status == Status::Waiting && self.has_no_owner(&run.id)? {
                abandoned.insert(run.id);
            }
        }
        for run in abandoned.difference(known).cloned() {
            self.publish(Update::Changed { run });
        }
        *known = abandoned;
        Ok(())
    }

    pub(crate) fn has_no_owner(&self, run: &str) -> Result<bool> {
        Ok(self.owned_run(run).is_none() && self.try_lock(run)?.is_some())
    }

    async fn keep_tidy(self: Arc<Self>) {
        loop {
            if let Err(problem) = self
                .tidy(paddock_core::Timestamp::now())
                .await
                .and(self.store.update_index().await)
            {
                tracing::warn!(%problem, "history was not tidied");
            }
            tokio::time::sleep(TIDY_TIME).await;
        }
    }

    /// Publishes what other processes commit. Runs for as long as the window is open.
    pub async fn follow_other_processes(self: Arc<Self>) {
        let engine = self.clone();
        tokio::spawn(async move {
            let host = Config::load(&engine.home)
                .ok()
                .and_then(|config| config.sandbox.docker_host);
            if let Err(problem) = async {
                engine
                    .remove_orphans(&DockerEngine::find(host.as_deref()).await?, None)
                    .await
            }
            .await
            {
                tracing::info!(%problem, "no containers were cleaned up");
            }
        });
        tokio::spawn(self.clone().keep_tidy());
        let mut position = self.store.position().await.unwrap_or(0);
        let mut abandoned = HashSet::new();
        for polls in (1..=POLLS_BETWEEN_RECOVERIES).cycle() {
            tokio::time::sleep(POLL_TIME).await;
            let poll = async {
                for (run, last) in self.store.changed_since(position).await? {
                    position = position.max(last);
                    self.publish(Update::Changed { run });
                }
                if polls == POLLS_BETWEEN_RECOVERIES {
                    self.recover_runs().await?;
                    self.announce_abandoned(&mut abandoned).await
                } else {
                    Ok(())
                }
            };
            if let Err(problem) = poll.await {
                tracing::warn!(%problem, "cannot follow other processes");
            }
        }
    }
}
