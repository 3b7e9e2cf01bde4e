//! What the policy screen needs: the files and their faults.

use super::{Policies, read};
use crate::config::{Config, files};
use paddock_core::user_file::RealPath;
use paddock_core::{prelude::*, summary::Status, text::one_line};
use paddock_policy::{Diagnostic, PRESETS, RuleSet, Source};
use paddock_store::Filter;
use std::path::{Path, PathBuf};

#[derive(Debug, Default, Serialize, TS)]
pub struct PolicyFile {
    /// What a new run calls it by.
    pub name: String,
    /// `None` for a preset, which can only be saved under another name.
    pub path: Option<String>,
    pub text: String,
    /// The comment on its first line.
    pub description: String,
    /// Why it cannot be used.
    pub problem: Option<Problem>,
}

#[derive(Debug, Serialize, TS)]
pub struct ToolInfo {
    pub name: String,
    /// JSON Schema of the arguments.
    pub schema: Value,
}

impl Policies {
    pub fn policy_files(&self) -> Vec<PolicyFile> {
        let names = self.names(&self.log.config().unwrap_or_default());
        names.iter().map(|name| self.policy_file(name)).collect()
    }

    /// The presets, then the user's own files.
    pub(crate) fn names(&self, config: &Config) -> Vec<String> {
        let mut own = Vec::new();
        let folder = std::fs::read_dir(self.log.home.policies());
        for file in folder.into_iter().flatten().flatten() {
            if let Some(name) = file.file_name().to_str() {
                own.extend(name.strip_suffix(".cedar").map(str::to_owned));
            }
        }
        own.sort();
        own.push(config.policy.default_name().into());
        let mut names = Vec::from(PRESETS.map(|(name, _)| name.to_owned()));
        for name in own {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    pub(crate) fn policy_file(&self, name: &str) -> PolicyFile {
        let mut file = PolicyFile {
            name: name.into(),
            ..PolicyFile::default()
        };
        match self.locate_named(name).and_then(|located| read(&located)) {
            Ok(source) => {
                if Path::new(&source.name).is_absolute() {
                    file.path = Some(source.name.clone());
                }
                file.text = source.text.clone();
                file.problem = RuleSet::load(&[source]).err();
            }
            Err(problem) => file.problem = Some(problem),
        }
        let comment = file
            .text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("//"));
        file.description = comment.unwrap_or_default().trim().into();
        file
    }

    /// Reads a preset or a file, as the command line names it.
    pub fn read_policy(&self, typed: &str) -> Result<Source> {
        read(&self.locate(typed, &std::env::current_dir().unwrap_or_default())?)
    }

    /// `based_on` is the text that was loaded, or `None` for a new file.
    pub fn save_policy(&self, name: &str, text: &str, based_on: Option<&str>) -> Result<()> {
        let config = self.log.config().unwrap_or_default();
        let mut existing = PolicyFile::default();
        if self.names(&config).iter().any(|known| known == name) {
            existing = self.policy_file(name);
        }
        let path = match (existing.path, based_on) {
            (Some(path), Some(loaded)) if existing.text == loaded => path.into(),
            (Some(_), Some(_)) => {
                let why = format!("{name} has been changed outside Paddock since you opened it.");
                return Err(Problem::new(Code::Busy, why)
                    .remedy("Load that version, or save yours under another name."));
            }
            _ => self.new_policy_file(name, None, &config)?,
        };
        let source = Source {
            name: format!("{name}.cedar"),
            text: text.into(),
        };
        RuleSet::load(&[source])?.check_tool_names(&self.extensions.tool_specs(&config))?;
        files::replace(&path, text)
    }

    pub async fn rename_policy(&self, name: &str, to: &str) -> Result<()> {
        let config = self.log.config();
        let new = self.new_policy_file(to, Some(name), &config.clone().unwrap_or_default())?;
        let old = self.unused_policy_file(name, config).await?;
        std::fs::rename(old, new).explain(Code::Storage, "Cannot rename the policy")
    }

    pub async fn delete_policy(&self, name: &str) -> Result<()> {
        let file = self.unused_policy_file(name, self.log.config()).await?;
        std::fs::remove_file(file).explain(Code::Storage, "Cannot delete the policy")
    }

    /// Names that differ only in case look alike, and are one file on some systems.
    fn new_policy_file(
        &self,
        name: &str,
        replacing: Option<&str>,
        config: &Config,
    ) -> Result<PathBuf> {
        let is_allowed = |c: char| c.is_alphanumeric() || "-_ ".contains(c);
        if name.is_empty() || name != name.trim() || !name.chars().all(is_allowed) {
            return Err(Problem::new(
                Code::Usage,
                "A policy's name is made of letters, digits, spaces, - and _.",
            ));
        }
        for other in self.names(config) {
            if Some(other.as_str()) != replacing && other.to_lowercase() == name.to_lowercase() {
                let why = format!("There is a policy named {other}.");
                return Err(Problem::new(Code::Usage, why).remedy("Choose another name."));
            }
        }
        Ok(self.log.home.policy(name))
    }

    /// A run can be neither resumed nor reviewed without its policy.
    async fn unused_policy_file(&self, name: &str, config: Result<Config>) -> Result<PathBuf> {
        let file = self.log.home.policy(name);
        let real = match file.real_path() {
            Ok(real) if file.parent() == Some(&self.log.home.policies()) => real,
            _ => {
                let why = format!("You have no policy named {name}.");
                return Err(Problem::new(Code::NotFound, why));
            }
        };
        let in_use = |by: String| Err(Problem::new(Code::Busy, format!("{name} is in use {by}.")));
        let is_this = |typed: &str| {
            self.locate_named(typed)
                .is_ok_and(|found| real == Path::new(&found))
        };

        let config = config?;
        if is_this(config.policy.default_name()) {
            return in_use("as the default policy".into());
        }
        for (folder, settings) in &config.folders {
            if settings.policy.as_deref().is_some_and(is_this) {
                return in_use(format!("by the folder {folder}"));
            }
        }
        for (title, preset) in &config.presets {
            if preset.policy.as_deref().is_some_and(is_this) {
                return in_use(format!("by the preset {title}"));
            }
        }
        for run in self.log.store.search(&Filter::default(), u32::MAX).await? {
            let is_open = run.changes.files > 0
                || matches!(
                    run.status,
                    Status::Running | Status::Waiting | Status::Paused
                );
            if is_open && run.setup.policies.iter().any(|policy| is_this(policy)) {
                return in_use(format!(
                    "by the run \"{}\", which is unfinished or has changes to review",
                    one_line(run.name())
                ));
            }
        }
        Ok(file)
    }

    pub fn tools(&self) -> Vec<ToolInfo> {
        let config = self.log.config().unwrap_or_default();
        self.extensions
            .tool_specs(&config)
            .into_iter()
            .map(|spec| ToolInfo {
                name: spec.name,
                schema: spec.schema,
            })
            .collect()
    }

    pub fn check_policy(&self, source: &Source) -> Vec<Diagnostic> {
        let config = self.log.config().unwrap_or_default();
        paddock_policy::check(source, &self.extensions.tool_specs(&config))
    }
}
