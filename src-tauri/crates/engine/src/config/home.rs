//! Where Paddock keeps its configuration, its data and its log.

use super::{files, registries::UserSettings};
use crate::background::blocking;
use paddock_core::user_file::RealPath;
use paddock_core::{
    prelude::*,
    user_file::{expand_home, read_text},
};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::EnvFilter;

const LOG_DAYS: usize = 7;

#[derive(Debug, Clone)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
    /// `None` in a program that embeds the engine with a folder of its own.
    pub(crate) user: Option<UserSettings>,
}

impl Home {
    /// `PADDOCK_HOME`, or else the platform's usual folders.
    pub fn locate() -> Result<Self> {
        if let Some(folder) = std::env::var_os("PADDOCK_HOME").filter(|folder| !folder.is_empty()) {
            let home = Self::at(&expand_home(&folder.to_string_lossy()))?;
            return Ok(Self {
                user: UserSettings::of_this_user(),
                ..home
            });
        }
        let usual = directories::ProjectDirs::from("", "", "paddock").ok_or_else(|| {
            Problem::new(Code::Config, "This user has no home folder.")
                .remedy("Set PADDOCK_HOME to a folder for Paddock.")
        })?;
        Ok(Self {
            config: private_folder(usual.config_dir())?,
            data: private_folder(usual.data_local_dir())?,
            user: UserSettings::of_this_user(),
        })
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let folder = private_folder(folder)?;
        Ok(Self {
            config: folder.clone(),
            data: folder,
            user: None,
        })
    }

    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    pub fn logs(&self) -> PathBuf {
        self.data.join("logs")
    }

    /// Held by the one window of this data folder.
    pub fn window_lock(&self) -> PathBuf {
        self.data.join("window.lock")
    }

    pub fn has_window(&self) -> bool {
        File::open(self.window_lock()).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    /// Holds the agents that Paddock has installed, and what it knows of connected ones.
    pub(crate) fn agents(&self) -> PathBuf {
        self.runs().join("agents")
    }

    /// Written whenever a turn of that agent begins.
    pub(crate) fn heard_from(&self, agent: paddock_agents::Protocol) -> PathBuf {
        self.agents().join(format!("{agent}.heard"))
    }

    pub(crate) fn policies(&self) -> PathBuf {
        self.config.join("policies")
    }

    pub(crate) fn policy(&self, name: &str) -> PathBuf {
        self.policies().join(format!("{name}.cedar"))
    }

    pub fn plugins(&self) -> PathBuf {
        self.config.join("plugins")
    }

    pub fn skills(&self) -> PathBuf {
        self.config.join("skills")
    }

    pub(crate) fn database(&self) -> PathBuf {
        self.data.join("paddock.db")
    }

    pub(crate) fn runs(&self) -> PathBuf {
        self.data.join("runs")
    }

    pub(crate) fn run(&self, run: &str) -> PathBuf {
        self.runs().join(run)
    }

    /// Holds what each folder's set-up command has made.
    pub(crate) fn prepared(&self) -> PathBuf {
        self.runs().join("prepared")
    }

    pub(crate) fn kept_home(&self, workspace: &str) -> PathBuf {
        let name = format!("{:.24}", paddock_core::digest(workspace));
        self.runs().join("homes").join(name)
    }

    /// Whether `folder` is one of Paddock's own, and so no place for an agent.
    pub(crate) fn holds(&self, folder: &Path) -> bool {
        folder == self.config
            || folder == self.data
            || [self.runs(), self.policies(), self.plugins(), self.skills()]
                .iter()
                .any(|own| folder.starts_with(own))
    }

    /// Turns what someone typed into a folder that an agent may work on.
    pub(crate) fn check_workspace(&self, typed: &str) -> Result<PathBuf> {
        let found = expand_home(typed)
            .real_path()
            .or_else(|_| expand_home(typed.trim()).real_path());
        let why = match found {
            _ if typed.trim().is_empty() => "No folder was chosen.".into(),
            Err(error) => format!("Cannot open the folder {typed}: {error}."),
            Ok(folder) if !folder.is_dir() => format!("{typed} is a file, not a folder."),
            Ok(folder) if folder.to_str().is_none() => format!("The path of {typed} is not UTF-8."),
            Ok(folder) if self.holds(&folder) => format!("{typed} holds Paddock's own data."),
            Ok(folder) => return Ok(folder),
        };
        Err(Problem::new(Code::Usage, why).remedy("Choose the folder of a project."))
    }

    /// An agent must not be able to propose changes to the rules that bind it.
    pub(crate) fn check_out_of_reach(
        &self,
        what: &str,
        path: &Path,
        workspace: &Path,
    ) -> Result<()> {
        let left_out_anyway = self.config.starts_with(workspace) && path.starts_with(&self.config);
        if path.starts_with(workspace) && !left_out_anyway {
            let message = format!(
                "The {what} {} is inside the workspace, where the agent could change it.",
                path.display()
            );
            return Err(Problem::new(Code::Policy, message)
                .remedy(format!("Move it, say into {}.", self.config.display())));
        }
        Ok(())
    }

    /// A path that the configuration names.
    pub(crate) fn named(&self, path: &str) -> PathBuf {
        self.config.join(expand_home(path))
    }

    /// Writes `tracing` output to a file a day. `PADDOCK_LOG` sets the level.
    pub fn start_logging(&self) -> Result<()> {
        let failed = format!("Cannot write a log in {}", self.logs().display());
        fs::create_dir_all(self.logs()).explain(Code::Storage, &failed)?;
        let file = RollingFileAppender::builder()
            .rotation(Rotation::DAILY)
            .max_log_files(LOG_DAYS)
            .filename_prefix("paddock")
            .filename_suffix("log")
            .build(self.logs())
            .explain(Code::Storage, &failed)?;
        let filter = EnvFilter::try_from_env("PADDOCK_LOG")
            .unwrap_or_else(|_| EnvFilter::new("warn,paddock=info"));
        // Fails only if a subscriber is installed already.
        let _ = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_ansi(false)
            .log_internal_errors(false)
            .with_writer(file)
            .try_init();
        Ok(())
    }

    /// Returns a lock that keeps two processes from setting up the data at once.
    pub(crate) async fn prepare(&self) -> Result<File> {
        private_folder(&self.runs())?;
        let lock = self.lock("setup.lock").await?;
        self.close_to_others().explain(
            Code::Storage,
            format!("Cannot use {}", self.database().display()),
        )?;
        Ok(lock)
    }

    /// The data folder may have been there before, open to all. SQLite gives its side files the
    /// database's mode.
    fn close_to_others(&self) -> std::io::Result<()> {
        // An existing one is not opened: closing any handle drops this process's locks on it.
        if !self.database().exists() {
            File::create(self.database())?;
        }
        #[cfg(unix)]
        for name in [
            "paddock.db",
            "paddock.db-wal",
            "paddock.db-shm",
            "runs",
            "logs",
            "tours",
        ] {
            use std::os::unix::fs::PermissionsExt;
            let path = self.data.join(name);
            let mode = path
                .metadata()
                .map_or(0, |found| found.permissions().mode());
            if mode & 0o077 != 0 {
                // Some file systems have no modes.
                let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & 0o700));
            }
        }
        Ok(())
    }

    /// Waits for a lock that all of this installation's processes share.
    pub(crate) async fn lock(&self, name: &str) -> Result<File> {
        let path = self.data.join(name);
        blocking(move || {
            let locked = File::create(&path).and_then(|file| file.lock().map(|()| file));
            locked.explain(Code::Storage, format!("Cannot lock {}", path.display()))
        })
        .await
    }

    pub(crate) fn installation(&self) -> Result<String> {
        let file = self.data.join("installation");
        if let Some(id) = read_text(&file, Code::Storage)? {
            return Ok(id.trim().into());
        }
        let id = paddock_core::new_id();
        files::replace(&file, &id)?;
        Ok(id)
    }
}

/// The log holds source code and prompts, so new folders are closed to other users.
pub(crate) fn private_folder(path: &Path) -> Result<PathBuf> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    let made = builder
        .recursive(true)
        .create(path)
        .and_then(|()| path.real_path());
    let failed = format!("Cannot use the folder {}", path.display());
    let remedy = "Check its permissions, or set PADDOCK_HOME to another folder.";
    made.explain(Code::Config, failed)
        .map_err(|problem| problem.remedy(remedy))
}
