//! What the policy screen needs: the files and their faults.

use super::{Policies, read};
use crate::config::files;
use paddock_core::prelude::*;
use paddock_core::summary::Status;
use paddock_core::text::one_line;
use paddock_policy::{Diagnostic, RuleSet, Source};
use paddock_store::Filter;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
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

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct ToolInfo {
    pub name: String,
    /// JSON Schema of the arguments.
    pub schema: Value,
}

impl Policies {
    /// The presets, then the user's own files.
    pub fn policy_files(&self) -> Vec<PolicyFile> {
        let entries = std::fs::read_dir(self.log.home.policies())
            .into_iter()
            .flatten()
            .flatten();
        let mut own: Vec<_> = entries
            .filter_map(|file| {
                Some(
                    file.file_name()
                        .to_str()?
                        .strip_suffix(".cedar")?
                        .to_owned(),
                )
            })
            .collect();
        own.sort();
        let default = self.log.config().map(|config| config.policy.default);
        let mut names = Vec::new();
        for name in paddock_policy::PRESETS
            .map(|(name, _)| name.to_owned())
            .into_iter()
            .chain(own)
            .chain(default)
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
            .into_iter()
            .map(|name| self.policy_file(name))
            .collect()
    }

    fn policy_file(&self, name: String) -> PolicyFile {
        let source = self.locate_named(&name).and_then(|located| read(&located));
        let problem = source
            .clone()
            .and_then(|source| RuleSet::load(&[source]))
            .err();
        let (path, text) = source
            .map(|source| {
                (
                    Some(source.name).filter(|located| Path::new(located).is_absolute()),
                    source.text,
                )
            })
            .unwrap_or_default();
        let description = text
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("//"))
            .unwrap_or_default()
            .trim()
            .into();
        PolicyFile {
            name,
            path,
            text,
            description,
            problem,
        }
    }

    /// Reads a preset or a file, as the command line names it.
    pub fn read_policy(&self, typed: &str) -> Result<Source> {
        read(&self.locate(typed, &std::env::current_dir().unwrap_or_default())?)
    }

    /// `based_on` is the file's text as the editor loaded it, or `None` for a new file. A broken policy is not saved.
    pub fn save_policy(&self, name: &str, text: &str, based_on: Option<&str>) -> Result<()> {
        let existing = self
            .policy_files()
            .into_iter()
            .find(|file| file.name == name);
        let path = match (existing, based_on) {
            (
                Some(PolicyFile {
                    path: Some(path),
                    text: now,
                    ..
                }),
                Some(loaded),
            ) if now == loaded => path.into(),
            (Some(PolicyFile { path: Some(_), .. }), Some(_)) => {
                return Err(Problem::new(
                    Code::Busy,
                    format!("{name} has been changed outside Paddock since you opened it."),
                )
                .remedy("Load that version, or save yours under another name."));
            }
            _ => self.new_policy_file(name, None)?,
        };
        RuleSet::load(&[Source {
            name: format!("{name}.cedar"),
            text: text.into(),
        }])?
        .check_tool_names(&self.extensions.tool_specs())?;
        files::replace(&path, text)
    }

    pub async fn rename_policy(&self, name: &str, to: &str) -> Result<()> {
        let new = self.new_policy_file(to, Some(name))?;
        std::fs::rename(self.unused_policy_file(name).await?, new)
            .explain(Code::Storage, "Cannot rename the policy")
    }

    pub async fn delete_policy(&self, name: &str) -> Result<()> {
        std::fs::remove_file(self.unused_policy_file(name).await?)
            .explain(Code::Storage, "Cannot delete the policy")
    }

    /// Names that differ only in case look alike, and are one file on some systems.
    fn new_policy_file(&self, name: &str, replacing: Option<&str>) -> Result<PathBuf> {
        if name.is_empty()
            || name != name.trim()
            || !name
                .chars()
                .all(|c| c.is_alphanumeric() || "-_ ".contains(c))
        {
            return Err(Problem::new(
                Code::Usage,
                "A policy's name is made of letters, digits, spaces, - and _.",
            ));
        }
        let mut others = self
            .policy_files()
            .into_iter()
            .filter(|file| Some(file.name.as_str()) != replacing);
        match others.find(|file| file.name.to_lowercase() == name.to_lowercase()) {
            Some(file) => Err(Problem::new(
                Code::Usage,
                format!("There is a policy named {}.", file.name),
            )
            .remedy("Choose another name.")),
            None => Ok(self.log.home.policies().join(format!("{name}.cedar"))),
        }
    }

    /// A run can be neither resumed nor reviewed without its policy.
    async fn unused_policy_file(&self, name: &str) -> Result<PathBuf> {
        let file = self.log.home.policies().join(format!("{name}.cedar"));
        let Some(real) = file
            .canonicalize()
            .ok()
            .filter(|_| file.parent() == Some(&self.log.home.policies()))
        else {
            return Err(Problem::new(
                Code::NotFound,
                format!("You have no policy named {name}."),
            ));
        };
        let in_use = |by: String| Err(Problem::new(Code::Busy, format!("{name} is in use {by}.")));
        let is_this = |typed: &str| {
            self.locate_named(typed)
                .is_ok_and(|found| real == Path::new(&found))
        };

        let config = self.log.config()?;
        if is_this(&config.policy.default) {
            return in_use("as the default policy".into());
        }
        if let Some((preset, _)) = config
            .presets
            .iter()
            .find(|(_, preset)| preset.policy.as_deref().is_some_and(is_this))
        {
            return in_use(format!("by the preset {preset}"));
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
        self.extensions
            .tool_specs()
            .into_iter()
            .map(|spec| ToolInfo {
                name: spec.name,
                schema: spec.schema,
            })
            .collect()
    }

    pub fn check_policy(&self, source: &Source) -> Vec<Diagnostic> {
        paddock_policy::check(source, &self.extensions.tool_specs())
    }
}
