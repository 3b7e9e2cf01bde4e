//! Running a folder's set-up command, or unpacking what it made for an earlier run.

use crate::{background::blocking, config::FolderSettings};
use paddock_core::{
    digest,
    event::{Ending, EventKind},
    prelude::*,
    sandbox::{Command, Exit, Finished, Sandbox},
    supervisor::Supervisor,
};
use paddock_sandbox::{copy::WorkingCopy, provider::SandboxSession};
use std::path::{Path, PathBuf};
use tokio_util::sync::CancellationToken;

const ARCHIVE_TIME: Duration = Duration::from_secs(1_800);
/// A file of one of these names decides what is installed, wherever it lies.
const INPUTS: [&str; 17] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "Pipfile",
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    ".npmrc",
    ".yarnrc.yml",
    "Cargo.toml",
    "go.mod",
    "go.sum",
    "Gemfile",
    "Makefile",
    "pom.xml",
    "build.gradle",
];

pub(super) struct SetUp<'a> {
    pub supervisor: &'a Supervisor,
    pub sandbox: &'a dyn Sandbox,
    pub session: &'a dyn SandboxSession,
    pub stop: &'a CancellationToken,
    pub settings: &'a FolderSettings,
    /// `None` for a run that works in place.
    pub copy: Option<WorkingCopy>,
    /// `None` if the result is not to be shared with other runs.
    pub cache: Option<Cache>,
}

pub(super) struct Cache {
    pub folder: PathBuf,
    /// Identifies the image.
    pub system: String,
    /// Only what was made from the user's own files may be kept, and never from an agent's.
    pub may_add: bool,
}

impl SetUp<'_> {
    pub async fn run(&self, command: &str) -> Result<(), Ending> {
        let journal = self.supervisor.journal();
        journal.record(EventKind::SetUpStarted {
            command: command.into(),
        });
        journal.commit().await?;
        let (finished, reused) = match &self.copy {
            Some(copy) => self.run_in_copy(copy, command).await?,
            None => (self.supervisor.run_set_up(command).await?, false),
        };
        let Finished { exit, output, .. } = finished;
        self.session.save_home().await;
        let last_line = output.lines().rfind(|line| !line.trim().is_empty());
        let why = format!(
            "The folder's set-up command failed ({exit}). {}",
            paddock_core::text::one_line(last_line.unwrap_or_default())
        );
        journal.record(EventKind::SetUpFinished {
            succeeded: exit == Exit::Code(0),
            reused,
            output,
        });
        match exit {
            Exit::Code(0) => Ok(()),
            Exit::Stopped => Err(Ending::Stopped),
            _ => Err(Problem::new(Code::Sandbox, why)
                .remedy("Mend it in the folder's settings, then resume the run.")
                .into()),
        }
    }

    /// Also says whether an earlier result was reused.
    async fn run_in_copy(
        &self,
        copy: &WorkingCopy,
        command: &str,
    ) -> Result<(Finished, bool), Ending> {
        let own = copy.clone();
        let before = blocking(move || own.all_paths()).await?;
        let archive = self
            .cache
            .as_ref()
            .map(|cache| self.archive(cache, copy, &Vec::from_iter(&before)));
        let mut unpacked = None;
        if let Some(archive) = &archive
            && copy.lend_archive(archive).is_ok()
        {
            unpacked = self.succeeded(WorkingCopy::UNPACK, &[]).await;
            copy.remove_archive()?;
        }
        let reused = unpacked.is_some();
        let finished = match unpacked {
            Some(finished) => Ok(finished),
            None => self.supervisor.run_set_up(command).await,
        };
        self.session.read_back().await?;
        let own = copy.clone();
        let (made, restored) = blocking(move || own.settle_set_up(&before)).await?;
        if !restored.is_empty() {
            self.session.write_back(restored).await?;
        }
        let finished = finished?;
        let may_add = self.cache.as_ref().is_some_and(|cache| cache.may_add);
        if let Some(archive) =
            archive.filter(|_| may_add && !reused && finished.exit == Exit::Code(0))
        {
            self.keep(copy, archive, &made).await?;
        }
        Ok((finished, reused))
    }

    /// A result that cannot be kept only costs the next run its time.
    async fn keep(&self, copy: &WorkingCopy, archive: PathBuf, made: &[String]) -> Result<()> {
        let paths: Vec<_> = made.iter().map(String::as_str).collect();
        let is_packed = self.succeeded(WorkingCopy::PACK, &paths).await.is_some();
        let copy = copy.clone();
        blocking(move || {
            let folder = archive.parent().unwrap_or(&archive);
            if is_packed
                && let Err(error) =
                    std::fs::create_dir_all(folder).and_then(|()| copy.keep_archive(&archive))
            {
                tracing::warn!(%error, "the prepared environment was not kept");
            }
            copy.remove_archive()
        })
        .await
    }

    async fn succeeded(&self, script: &str, arguments: &[&str]) -> Option<Finished> {
        let finished = self
            .sandbox
            .run(Command::quiet(script, arguments, ARCHIVE_TIME, self.stop))
            .await;
        finished
            .ok()
            .filter(|finished| finished.exit == Exit::Code(0))
    }

    /// Its name changes with everything that is known to go into it.
    fn archive(&self, cache: &Cache, copy: &WorkingCopy, paths: &[&String]) -> PathBuf {
        let FolderSettings { setup, env, .. } = self.settings;
        let command = setup.as_deref().unwrap_or_default();
        let words: Vec<_> = command
            .split([' ', '\n', ';', '&', '=', '"', '\''])
            .map(|word| word.trim_start_matches("./"))
            .collect();
        let mut inputs = Vec::new();
        for path in paths
            .iter()
            .filter(|path| is_input(path) || words.contains(&path.as_str()))
        {
            inputs.push((path, copy.digest_of(path)));
        }
        inputs.sort();
        // The result may give away a file that this copy lacks.
        let lacking = copy
            .describe()
            .map(|description| description.left_out)
            .unwrap_or_default();
        let forbidden: Vec<_> = lacking
            .iter()
            .filter(|left| left.forbidden)
            .map(|left| &left.path)
            .collect();
        let files = json!([
            copy.folder,
            copy.include,
            copy.with_ignored,
            forbidden,
            inputs
        ]);
        let all = json!([cache.system, setup, env, files]);
        cache
            .folder
            .join(format!("{:.32}.tar", digest(all.to_string())))
    }
}

fn is_input(path: &str) -> bool {
    let name = Path::new(path)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let lists_requirements = path.contains("requirements") && name.ends_with(".txt");
    INPUTS.contains(&name.as_ref()) || name.ends_with(".lock") || lists_requirements
}
