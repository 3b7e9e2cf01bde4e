//! Finding a run's policy files, and judging by them.

use crate::config::Config;
use crate::{Engine, Home, files, lock};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::policy::{Judgement, Policy, PolicyRequest, Rulebook};
use paddock_core::{Code, Problem, Result, Timestamp};
use paddock_plugins::Catalogue;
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
    // A bare name means the user's policy of that name, whatever other file has it.
    let mut candidates = [
        home.policies().join(format!("{typed}.cedar")),
        relative_to.join(files::expand_home(typed)),
    ];
    if typed.contains(['/', '\\', '.']) {
        candidates.reverse();
    }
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

/// A run's policy, as its files were at one moment.
pub(crate) struct RunPolicy {
    store: Store,
    run: String,
    setup: Setup,
    principal: Option<String>,
    allowed_tools: AllowedTools,
    rules: RuleSet,
    /// Grants never change, so each is parsed once.
    grants: Mutex<HashMap<String, Grant>>,
}

impl RunPolicy {
    pub fn load(engine: &Engine, run: &str, setup: &Setup, config: &Config) -> Result<Self> {
        let sources = setup
            .policies
            .iter()
            .map(|located| read(located))
            .collect::<Result<Vec<_>>>()?;
        Ok(Self {
            store: engine.store.clone(),
            run: run.into(),
            setup: setup.clone(),
            principal: config.policy.principal(&setup.context),
            allowed_tools: AllowedTools(config.approval.allowed_tools.clone()),
            rules: load_rules(&engine.home, config, &sources)?,
            grants: Mutex::default(),
        })
    }

    pub fn principal(&self) -> Option<String> {
        self.principal.clone()
    }

    pub fn check_tool_names(&self, catalogue: &Catalogue) -> Result<()> {
        self.rules.check_tool_names(&catalogue.tools)
    }

    fn by_rules(&self) -> Judge<'_> {
        Judge {
            rules: &self.rules,
            allowed_tools: &self.allowed_tools,
        }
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
        let session = first_call_session(&self.setup.context);
        move |tool, path| {
            let request = PolicyRequest {
                principal: self.principal(),
                tool: tool.into(),
                input: json!({ "path": path }),
                session: session.clone(),
                sandbox: (&self.setup.place).into(),
            };
            self.by_rules()
                .forbids(&request)
                .map(|denial| denial.reason)
        }
    }
}

#[async_trait]
impl Policy for RunPolicy {
    async fn judge(&self, request: &PolicyRequest) -> (Judgement, Arc<Rulebook>) {
        let mut judgement = self.by_rules().judge(request);
        if judgement.grantable {
            match self.grants().await {
                Ok(grants) => judgement = apply_grants(request, judgement, &grants),
                Err(problem) => {
                    tracing::warn!(%problem, "asking, because the grants cannot be read")
                }
            }
        }
        (judgement, self.rules.rulebook.clone())
    }
}
