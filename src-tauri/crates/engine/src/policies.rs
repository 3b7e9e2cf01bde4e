//! Finding a run's policy files, and following them as they change.

use crate::config::Config;
use crate::{Engine, Home, files, lock};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::policy::{Judgement, Policy, PolicyRequest, Rulebook};
use paddock_core::{Code, Problem, Result, Timestamp};
use paddock_policy::{AllowedTools, Grant, Judge, RuleSet, Source, apply_grants};
use paddock_store::{SavedGrant, Store};
use serde_json::{Map, Value, json};
use std::collections::hash_map::{Entry, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Turns what someone typed into a preset's name or an absolute path.
pub(crate) fn locate(home: &Home, typed: &str, relative_to: &Path) -> Result<String> {
    if paddock_policy::preset(typed).is_some() {
        return Ok(typed.into());
    }
    let candidates = [
        relative_to.join(files::expand_home(typed)),
        home.policies().join(format!("{typed}.cedar")),
    ];
    let found = candidates
        .into_iter()
        .find(|file| file.is_file())
        .and_then(|file| file.canonicalize().ok());
    found.map(|file| file.display().to_string()).ok_or_else(|| {
        Problem::new(
            Code::Policy,
            format!("\"{typed}\" is neither a preset nor a policy file."),
        )
        .remedy("Use strict, balanced, autonomous, or the path of a Cedar file.")
    })
}

pub(crate) fn read(located: &str) -> Result<Source> {
    if let Some(preset) = paddock_policy::preset(located) {
        return Ok(preset);
    }
    let text = files::read_text(Path::new(located), Code::Policy)?;
    let gone = || {
        Problem::new(Code::Policy, format!("The policy file {located} is gone."))
            .remedy("Put it back, then try again.")
    };
    Ok(Source {
        name: located.into(),
        text: text.ok_or_else(gone)?,
    })
}

pub(crate) fn load_rules(home: &Home, config: &Config, sources: &[Source]) -> Result<RuleSet> {
    let rules = RuleSet::load(sources)?;
    match entities_file(home, config) {
        Some(file) => rules.with_entities(&read(&file.display().to_string())?),
        None => Ok(rules),
    }
}

pub(crate) fn entities_file(home: &Home, config: &Config) -> Option<PathBuf> {
    config
        .policy
        .entities
        .as_ref()
        .map(|file| home.config.join(files::expand_home(file)))
}

/// `context.session` as a tool's first call sees it now.
pub(crate) fn first_call_session(context: &Map<String, Value>) -> Map<String, Value> {
    let built_in = [
        ("hour_utc".into(), Timestamp::now().hour_utc().into()),
        ("call_count".into(), 1.into()),
    ];
    context.clone().into_iter().chain(built_in).collect()
}

pub(crate) struct RunPolicy {
    home: Home,
    store: Store,
    config: Config,
    run: String,
    setup: Setup,
    allowed_tools: AllowedTools,
    /// The files as they were last read, and the last rules that were good.
    current: Mutex<(Vec<Source>, Arc<RuleSet>)>,
    /// Grants never change, so each is parsed once.
    grants: Mutex<HashMap<String, Grant>>,
}

impl RunPolicy {
    pub fn load(engine: &Engine, run: &str, setup: &Setup, config: &Config) -> Result<Self> {
        let sources = read_all(setup)?;
        let rules = Arc::new(load_rules(&engine.home, config, &sources)?);
        Ok(Self {
            home: engine.home.clone(),
            store: engine.store.clone(),
            config: config.clone(),
            run: run.into(),
            setup: setup.clone(),
            allowed_tools: AllowedTools(config.approval.allowed_tools.clone()),
            current: Mutex::new((sources, rules)),
            grants: Mutex::default(),
        })
    }

    pub fn principal(&self) -> Option<String> {
        self.config.policy.principal(&self.setup.context)
    }

    fn rules(&self) -> Arc<RuleSet> {
        let mut current = lock(&self.current);
        if let Ok(sources) = read_all(&self.setup)
            && sources != current.0
        {
            match load_rules(&self.home, &self.config, &sources) {
                Ok(rules) => current.1 = Arc::new(rules),
                Err(problem) => tracing::warn!(%problem, "keeping the last good policy"),
            }
            current.0 = sources;
        }
        current.1.clone()
    }

    /// Read for every question, so that a revocation or an expiry takes effect at once.
    async fn grants(&self) -> Result<Vec<Grant>> {
        let saved = self.store.grants(Timestamp::now()).await?;
        let mut parsed = lock(&self.grants);
        let parse = |saved: &SavedGrant| match parsed.entry(saved.id.clone()) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(slot) => Ok(slot
                .insert(Grant::new(&saved.id, &saved.title, &saved.text)?)
                .clone()),
        };
        saved
            .iter()
            .filter(|saved| saved.reaches(&self.run, &self.setup.workspace))
            .map(parse)
            .collect()
    }

    /// For the working copy and Apply: why a forbid covers a file tool on a path, if one does.
    pub fn forbids(&self) -> impl Fn(&str, &str) -> Option<String> + Sync + '_ {
        let (rules, principal, session) = (
            self.rules(),
            self.principal(),
            first_call_session(&self.setup.context),
        );
        move |tool, path| {
            let (principal, session) = (principal.clone(), session.clone());
            let request = PolicyRequest {
                principal,
                tool: tool.into(),
                input: json!({ "path": path }),
                session,
            };
            Judge {
                rules: &rules,
                allowed_tools: &self.allowed_tools,
            }
            .forbids(&request)
            .map(|denial| denial.reason)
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
        let mut judgement = Judge {
            rules: &rules,
            allowed_tools: &self.allowed_tools,
        }
        .judge(request);
        if judgement.grantable {
            match self.grants().await {
                Ok(grants) => judgement = apply_grants(request, judgement, &grants),
                Err(problem) => {
                    tracing::warn!(%problem, "asking, because the grants cannot be read")
                }
            }
        }
        (judgement, rules.rulebook.clone())
    }
}
