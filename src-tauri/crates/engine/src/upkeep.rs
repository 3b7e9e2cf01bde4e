//! Following other processes, and cleaning up after those that died.

use crate::{
    history::History,
    inbox::{Inbox, rest_with_answer},
    log::Log,
    workspace::Workspaces,
};
use paddock_core::{prelude::*, sandbox::Place, summary::Status};
use std::collections::HashSet;

const POLL_TIME: Duration = Duration::from_millis(200);
const RECOVERY_TIME: Duration = Duration::from_secs(2);
const TIDY_TIME: Duration = Duration::from_secs(3_600);

pub struct Upkeep {
    pub(crate) log: Arc<Log>,
    pub(crate) workspaces: Arc<Workspaces>,
    pub(crate) history: Arc<History>,
    pub(crate) inbox: Arc<Inbox>,
}

impl Upkeep {
    /// Runs for as long as the window is open.
    pub async fn keep_up(self: Arc<Self>) {
        let clean_up = async {
            if let Err(problem) = self.remove_containers().await {
                tracing::info!(%problem, "no containers were cleaned up");
            }
        };
        tokio::join!(
            clean_up,
            self.keep_tidy(),
            self.keep_recovering(),
            self.follow_other_processes()
        );
    }

    /// Pauses every run whose process died. One that waits for an approval goes on waiting until
    /// its time is up.
    pub(crate) async fn recover_runs(&self) -> Result<()> {
        for run in self.log.store.unfinished_runs().await? {
            let mut answered = None;
            for id in &run.approvals {
                if run.status == Status::Waiting
                    && let Some(answer) = self.log.store.answer(id).await?
                {
                    answered = Some((id, answer));
                }
            }
            if (run.needs_owner() || answered.is_some())
                && let Some(lock) = self.log.try_lock(&run.id)?
            {
                let journal = self.workspaces.take_over(&run.id, lock).await?;
                if let Some((id, answer)) = answered {
                    rest_with_answer(&journal, id, &answer).await?;
                }
            }
        }
        self.inbox.expire_approvals().await
    }

    async fn remove_containers(&self) -> Result<()> {
        let config = self.log.config().unwrap_or_default();
        let docker = self.workspaces.reach(&Place::default(), &config).await?;
        self.workspaces.remove_orphans(docker.as_ref(), None).await
    }

    async fn keep_tidy(&self) {
        loop {
            let tidied = self.history.tidy(Timestamp::now()).await;
            if let Err(problem) = tidied.and(self.log.store.update_index().await) {
                tracing::warn!(%problem, "history was not tidied");
            }
            tokio::time::sleep(TIDY_TIME).await;
        }
    }

    async fn keep_recovering(&self) {
        let mut abandoned = HashSet::new();
        loop {
            tokio::time::sleep(RECOVERY_TIME).await;
            let recovered = self.recover_runs().await;
            if let Err(problem) = recovered.and(self.announce_abandoned(&mut abandoned).await) {
                tracing::warn!(%problem, "cannot recover runs");
            }
        }
    }

    /// A process that dies while its run waits records nothing, yet the question must show it.
    async fn announce_abandoned(&self, known: &mut HashSet<String>) -> Result<()> {
        let mut abandoned = HashSet::new();
        for run in self.log.store.unfinished_runs().await? {
            if run.status == Status::Waiting && self.log.has_no_owner(&run.id)? {
                abandoned.insert(run.id);
            }
        }
        for run in abandoned.difference(known) {
            self.log.changed(run);
        }
        *known = abandoned;
        Ok(())
    }

    async fn follow_other_processes(&self) {
        let mut position = self.log.store.position().await.unwrap_or(0);
        loop {
            tokio::time::sleep(POLL_TIME).await;
            match self.log.store.changed_since(position).await {
                Ok(changed) => {
                    for (run, last) in changed {
                        position = position.max(last);
                        self.log.changed(&run);
                    }
                }
                Err(problem) => tracing::warn!(%problem, "cannot follow other processes"),
            }
        }
    }
}
