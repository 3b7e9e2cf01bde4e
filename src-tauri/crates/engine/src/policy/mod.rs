//! Finding policy files, judging by them, and trying them out.

mod editor;
mod replay;
mod run_policy;
mod trial;

pub use editor::{PolicyFile, ToolInfo};
use paddock_core::user_file::RealPath;
pub use paddock_policy::{Diagnostic, Severity, Source};
pub use replay::Replay;
pub(crate) use replay::{CallSummary, in_parallel};
pub(crate) use run_policy::RunPolicy;
pub use trial::{Trial, TrialCall};

use crate::{config::Config, extensions::Extensions, log::Log};
use paddock_core::{
    prelude::*,
    user_file::{expand_home, read_text},
};
use paddock_policy::RuleSet;
use std::path::{Path, PathBuf};

pub struct Policies {
    pub(crate) log: Arc<Log>,
    pub(crate) extensions: Arc<Extensions>,
}

impl Policies {
    /// Turns what someone typed into a preset's name or an absolute path.
    pub(crate) fn locate(&self, typed: &str, relative_to: &Path) -> Result<String> {
        // Users could give this name to a policy of their own before a preset had it.
        let is_own =
            typed == paddock_policy::DEFAULT_PRESET && self.log.home.policy(typed).is_file();
        if paddock_policy::preset(typed).is_some() && !is_own {
            return Ok(typed.into());
        }
        // A bare name means the user's policy of that name, whatever other file has it.
        let mut candidates = [
            self.log.home.policy(typed),
            relative_to.join(expand_home(typed)),
        ];
        if typed.contains(['/', '\\', '.']) {
            candidates.reverse();
        }
        let found = candidates
            .into_iter()
            .find(|file| file.is_file())
            .and_then(|file| file.real_path().ok());
        let Some(file) = found else {
            let why = format!("\"{typed}\" is neither a preset nor a policy file.");
            return Err(Problem::new(Code::Policy, why).remedy(
                "Use strict, balanced, contained, autonomous, or the path of a Cedar file.",
            ));
        };
        Ok(file.display().to_string())
    }

    /// For a name in the configuration.
    pub(crate) fn locate_named(&self, name: &str) -> Result<String> {
        self.locate(name, &self.log.home.config)
    }

    pub(crate) fn load_rules(&self, config: &Config, sources: &[Source]) -> Result<RuleSet> {
        let rules = RuleSet::load(sources)?;
        match self.entities_file(config) {
            Some(file) => rules.with_entities(&read(&file.display().to_string())?),
            None => Ok(rules),
        }
    }

    pub(crate) fn entities_file(&self, config: &Config) -> Option<PathBuf> {
        Some(self.log.home.named(config.policy.entities.as_ref()?))
    }
}

pub(crate) fn read(located: &str) -> Result<Source> {
    if let Some(preset) = paddock_policy::preset(located) {
        return Ok(preset);
    }
    let Some(text) = read_text(Path::new(located), Code::Policy)? else {
        let why = format!("The policy file {located} is gone.");
        return Err(Problem::new(Code::Policy, why).remedy("Put it back, then try again."));
    };
    Ok(Source {
        name: located.into(),
        text,
    })
}
