//! Finding a run's policy files, and following them as they change.

use crate::config::Config;
use crate::{Home, files, lock};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::policy::{Judgement, Policy, PolicyRequest, Rulebook};
use paddock_core::{Code, Problem, Result, Timestamp};
use paddock_policy::{AllowedTools, Judge, RuleSet, Source};
use serde_json::json;
use std::path::Path;
use std::sync::{Arc, Mutex};

/// Turns what someone typed into a preset's name or an absolute path.
pub(crate) fn locate(home: &Home, typed: &str, relative_to: &Path) -> Result<String> {
    if paddock_policy::preset(typed).is_some() {
        return Ok(typed.into());
    }
    let candidates = [relative_to.join(files::expand_home(typed)), home.policies().join(format!("{typed}.cedar"))];
    let found = candidates.into_iter().find(|file| file.is_file()).and_then(|file| file.canonicalize().ok());
    found.map(|file| file.display().to_string()).ok_or_else(|| {
        Problem::new(Code::Policy, format!("\"{typed}\" is neither a preset nor a policy file."))
            .remedy("Use strict, balanced, autonomous, or the path of a Cedar file.")
    })
}

pub(crate) fn read(located: &str) -> Result<Source> {
    if let Some(preset) = paddock_policy::preset(located) {
        return Ok(preset);
    }
    let text = files::read_text(Path::new(located), Code::Policy)?;
    let gone = || {
        Problem::new(Code::Policy, format!("The policy file {located} is gone.")).remedy("Put it back, then try again.")
    };
    Ok(Source { name: located.into(), text: text.ok_or_else(gone)? })
}

pub(crate) struct RunPolicy {
    setup: Setup,
    pub principal: Option<String>,
    allowed_tools: AllowedTools,
    /// The files as they were last read, and the last rules that were good.
    current: Mutex<(Vec<Source>, Arc<RuleSet>)>,
}

impl RunPolicy {
    pub fn load(setup: &Setup, config: &Config) -> Result<Self> {
        let sources = read_all(setup)?;
        let rules = Arc::new(RuleSet::load(&sources)?);
        Ok(Self {
            setup: setup.clone(),
            principal: Some(Judge::ANONYMOUS.into()),
            allowed_tools: AllowedTools(config.approval.allowed_tools.clone()),
            current: Mutex::new((sources, rules)),
        })
    }

    fn rules(&self) -> Arc<RuleSet> {
        let mut current = lock(&self.current);
        if let Ok(sources) = read_all(&self.setup)
            && sources != current.0
        {
            match RuleSet::load(&sources) {
                Ok(rules) => current.1 = Arc::new(rules),
                Err(problem) => tracing::warn!(%problem, "keeping the last good policy"),
            }
            current.0 = sources;
        }
        current.1.clone()
    }

    /// For the working copy and Apply: why a forbid covers a file tool on a path, if one does.
    pub fn forbids(&self) -> impl Fn(&str, &str) -> Option<String> + Sync + '_ {
        let rules = self.rules();
        let mut session = self.setup.context.clone();
        session.extend([("hour_utc".into(), Timestamp::now().hour_utc().into()), ("call_count".into(), 1.into())]);
        move |tool, path| {
            let (principal, session) = (self.principal.clone(), session.clone());
            let request = PolicyRequest { principal, tool: tool.into(), input: json!({ "path": path }), session };
            Judge { rules: &rules, allowed_tools: &self.allowed_tools }.forbids(&request).map(|denial| denial.reason)
        }
    }
}

fn read_all(setup: &Setup) -> Result<Vec<Source>> {
    setup.policies.iter().map(|located| read(located)).collect()
}

#[async_trait]
impl Policy for RunPolicy {
    async fn judge(&self, request: &PolicyRequest) -> (Judgement, Arc<Rulebook>) {
        let rules = self.rules();
        (Judge { rules: &rules, allowed_tools: &self.allowed_tools }.judge(request), rules.rulebook.clone())
    }
}
