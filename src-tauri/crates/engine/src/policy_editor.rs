//! What the policy screen needs: the files, their faults, and a trial of one call.

use crate::config::Config;
use crate::policies::{self, load_rules};
use crate::{Engine, files};
use paddock_core::policy::{Judgement, PolicyRequest, Rule};
use paddock_core::{Code, Problem, Result};
use paddock_policy::{AllowedTools, Diagnostic, Judge, RuleSet, Source};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::Path;
use ts_rs::TS;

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

#[derive(Debug, Clone, Deserialize, TS)]
pub struct TrialCall {
    pub tool: String,
    pub input: Value,
    /// Joins `context.session`. Here it may also set `hour_utc` and `call_count`.
    #[ts(type = "Record<string, JsonValue>")]
    pub context: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Trial {
    pub judgement: Judgement,
    pub rules: Vec<Rule>,
    /// `context.command` for each part of a shell line.
    pub commands: Vec<Value>,
}

impl Engine {
    /// The presets, then the user's own files.
    pub fn policy_files(&self) -> Vec<PolicyFile> {
        let entries = std::fs::read_dir(self.home.policies())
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
        let default = Config::load(&self.home).map(|config| config.policy.default);
        let mut names = Vec::new();
        for name in paddock_policy::PRESETS
            .map(|(name, _)| name.to_owned())
            .into_iter()
            .chain(own)
            .chain(default)
        {
            names.extend((!names.contains(&name)).then_some(name));
        }
        names
            .into_iter()
            .map(|name| self.policy_file(name))
            .collect()
    }

    fn policy_file(&self, name: String) -> PolicyFile {
        let source = policies::locate(&self.home, &name, &self.home.config)
            .and_then(|located| policies::read(&located));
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
        policies::read(&policies::locate(
            &self.home,
            typed,
            &std::env::current_dir().unwrap_or_default(),
        )?)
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
            (Some(_), _) => {
                return Err(
                    Problem::new(Code::Usage, format!("There is a policy named {name}."))
                        .remedy("Choose another name."),
                );
            }
            (None, _)
                if name.is_empty()
                    || !name
                        .chars()
                        .all(|c| c.is_alphanumeric() || "-_ ".contains(c)) =>
            {
                return Err(Problem::new(
                    Code::Usage,
                    "A policy's name is made of letters, digits, spaces, - and _.",
                ));
            }
            (None, _) => self.home.policies().join(format!("{name}.cedar")),
        };
        RuleSet::load(&[Source {
            name: format!("{name}.cedar"),
            text: text.into(),
        }])?;
        files::replace(&path, text)
    }

    pub fn tools(&self) -> Vec<ToolInfo> {
        self.tool_specs()
            .into_iter()
            .map(|spec| ToolInfo {
                name: spec.name,
                schema: spec.schema,
            })
            .collect()
    }

    pub fn check_policy(&self, source: &Source) -> Vec<Diagnostic> {
        paddock_policy::check(source, &self.tool_specs())
    }

    /// Judges one call as a run would, but without grants and without following links.
    pub fn try_call(
        &self,
        source: Source,
        TrialCall {
            tool,
            mut input,
            context,
        }: TrialCall,
    ) -> Result<Trial> {
        let config = Config::load(&self.home)?;
        let rules = load_rules(&self.home, &config, &[source])?;
        if let Some(Value::String(path)) = input.get_mut("path") {
            *path = paddock_tools::relative(path)
                .map_err(|error| Problem::new(Code::Usage, error.to_string()))?;
        }
        let mut session = policies::first_call_session(&Map::new());
        session.extend(context);
        let tool = if tool == "sandbox_shell" {
            "sandbox_bash".into()
        } else {
            tool
        };
        let line = input
            .get("command")
            .and_then(Value::as_str)
            .filter(|_| tool == "sandbox_bash");
        let commands = line
            .into_iter()
            .flat_map(paddock_policy::shell::parts)
            .map(|part| serde_json::json!(part))
            .collect();
        let request = PolicyRequest {
            principal: config.policy.principal(&session),
            tool,
            input,
            session,
        };
        let judgement = Judge {
            rules: &rules,
            allowed_tools: &AllowedTools(config.approval.allowed_tools),
        }
        .judge(&request);
        Ok(Trial {
            rules: rules.rulebook.named(&judgement.rules),
            judgement,
            commands,
        })
    }
}
