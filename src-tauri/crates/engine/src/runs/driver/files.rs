//! Getting an invocation's files ready: the copy, its repository and the folder's set-up.

use super::Driver;
use crate::{
    background::blocking,
    runs::{
        set_up::{Cache, SetUp},
        stranded::StrandedWork,
    },
};
use paddock_core::delta::Delta;
use paddock_core::{
    event::{Ending, EventKind},
    journal::Journal,
    prelude::*,
    sandbox::{Command, Sandbox},
    state,
    supervisor::Supervisor,
    text::listed,
};
use paddock_sandbox::copy::{Checkpoints, Description, GitHistory, Refreshed};
use paddock_sandbox::{network::Proxy, provider::Started};
use std::sync::Mutex;

const GIT_INIT_TIME: Duration = Duration::from_secs(300);
const START_REPOSITORY: &str =
    "[[ -e .git ]] || { git init -q && git add -A && git commit -qm 'Start of the task'; }";
/// A tracked file that was left out must not look deleted. One under a filter such as LFS must not
/// look changed, although the filter's program is not there.
const SETTLE_INDEX: &str = r#"
for path; do git update-index --skip-worktree -- "$path"; done
git grep -q --cached filter= -- ':(glob)**/.gitattributes' || exit 0
git ls-files -z -- . ':(exclude,attr:!filter)' | git update-index -z --skip-worktree --stdin"#;
/// A smaller copy is scanned in a millisecond, and the system has only so many watchers.
const WATCHED_FROM_FILES: usize = 300;

impl Driver {
    /// A set-up that failed starts again in a new copy, unless the old one holds work. Returns
    /// whether no program has run in the copy.
    pub(super) async fn clear_failed_set_up(&self) -> Result<bool> {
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
    pub(super) async fn set_up(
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

    /// Makes the copy, or brings the user's later edits into the one that is there, and starts the
    /// sandbox on it.
    pub(super) async fn start_on_copy(
        &self,
        proxy: Arc<Proxy>,
    ) -> Result<(Started, Option<(Description, Checkpoints)>), Ending> {
        let start = self.unless_stopped(self.session.clone().start(proxy, self.journal.clone()));
        let announce = || {
            self.journal.stream(Delta::Progress {
                label: "Starting the sandbox".into(),
                fraction: None,
            })
        };
        if self.dependencies.watched.setup.place.in_place.is_some() {
            announce();
            return Ok((start.await?, None));
        }
        let copy = self.runs.workspaces.working_copy(&self.journal.summary());
        let is_new = !copy.exists();
        if is_new {
            blocking(move || copy.make_room()).await?;
        }
        let ready = async { self.ready_copy(is_new).await.inspect(|_| announce()) };
        if is_new && self.session.mounts_the_copy() {
            let (copy, started) = tokio::join!(ready, start);
            // Without its folder the sandbox fails too, but that is not the cause.
            let copy = copy?;
            return Ok((started?, Some(copy)));
        }
        let copy = ready.await?;
        Ok((start.await?, Some(copy)))
    }

    async fn ready_copy(&self, is_new: bool) -> Result<(Description, Checkpoints)> {
        let journal = self.journal.clone();
        let summary = journal.summary();
        let waiting = self
            .owned
            .stop
            .run_until_cancelled(self.runs.workspaces.copy_among_relatives(&summary))
            .await;
        let (mut copy, turn) =
            waiting.ok_or_else(|| Problem::new(Code::Workspace, "The run was stopped."))??;
        let policy = self.dependencies.settings.policy.clone();
        let mut donors_lock = None;
        if is_new {
            (copy.donor, donors_lock) = self.runs.workspaces.donor_for(&summary).await?.unzip();
            copy.policy_mark = policy.mark();
        }
        let stop = self.owned.stop.clone();
        // A call that is still open was made, and perhaps approved, with the files as they are.
        // A fork starts with its step's.
        let is_between_steps =
            journal.state().open_calls.is_empty() && journal.conversation().system_prompt.is_some();
        blocking(move || {
            if is_new {
                copy.copy_folder(&policy.forbids(), &stop, &|delta| journal.stream(delta))?;
            }
            drop((turn, donors_lock));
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
            Ok((
                description,
                copy.checkpoints()?.watching_from(WATCHED_FROM_FILES),
            ))
        })
        .await
    }

    /// Makes `git status` and `git diff` show the agent's changes and no others. Returns the plugin
    /// that watches the repository, if there is one.
    pub(super) async fn prepare_repository(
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
