//! Judging by one run's policy.

use super::{Policies, read};
use crate::config::Config;
use paddock_core::{
    changes::{CHANGE_FILE, UnjudgedStep},
    event::Setup,
    policy::{Judgement, Policy, PolicyRequest, Rulebook},
    prelude::*,
    summary::RunSummary,
    tool_kind::ToolKind,
};
use paddock_policy::{AllowedTools, Grant, Judge, RuleSet, apply_grants};
use paddock_sandbox::kinds;
use paddock_store::Store;
use serde_json::Map;
use std::{
    collections::hash_map::{Entry, HashMap},
    sync::Mutex,
};

/// `context.session` as a tool's first call sees it now.
pub(super) fn first_call_session(context: &Map<String, Value>) -> Map<String, Value> {
    let mut session = context.clone();
    session.insert("hour_utc".into(), Timestamp::now().hour_utc().into());
    session.insert("call_count".into(), 1.into());
    session
}

/// A run's policy, as its files were at one moment.
pub(crate) struct RunPolicy {
    store: Store,
    run: String,
    setup: Setup,
    pub principal: Option<String>,
    allowed_tools: AllowedTools,
    pub rules: RuleSet,
    /// Grants never change, so each is parsed once.
    grants: Mutex<HashMap<String, Grant>>,
}

impl Policies {
    pub(crate) fn of_run(&self, run: &str, setup: &Setup, config: &Config) -> Result<RunPolicy> {
        let sources = setup
            .policies
            .iter()
            .map(|located| read(located))
            .collect::<Result<Vec<_>>>()?;
        Ok(RunPolicy {
            store: self.log.store.clone(),
            run: run.into(),
            setup: setup.clone(),
            principal: config.policy.principal(&setup.context),
            allowed_tools: AllowedTools(config.approval.allowed_tools.clone()),
            rules: self.load_rules(config, &sources)?,
            grants: Mutex::default(),
        })
    }

    /// As the files are now.
    pub(crate) fn of(&self, run: &RunSummary) -> Result<RunPolicy> {
        self.of_run(&run.id, &run.setup, &self.log.config()?)
    }
}

impl RunPolicy {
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
        let mut grants = Vec::new();
        for saved in saved {
            if !saved.reaches(&self.run, &self.setup.workspace) {
                continue;
            }
            let grant = match parsed.entry(saved.id.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => {
                    slot.insert(Grant::new(&saved.id, &saved.title, &saved.text)?)
                }
            };
            grants.push(grant.clone());
        }
        Ok(grants)
    }

    /// For the working copy and Apply: why a forbid covers a file tool on a path, if one does.
    pub fn forbids(&self) -> impl Fn(ToolKind, &str) -> Option<String> + Sync + '_ {
        move |kind, path| {
            let request = self.request(kind.usual_tool(), kind, json!({ "path": path }));
            self.by_rules()
                .forbids(&request)
                .map(|denial| denial.reason)
        }
    }

    /// Stands for all that `forbids` goes by, beside the path. `None` if the hour may count.
    pub fn mark(&self) -> Option<String> {
        let Setup {
            context,
            fixtures,
            place,
            ..
        } = &self.setup;
        let request = json!([self.principal, context, fixtures, kinds::facts(place)]);
        let rules = self.rules.version_without_hour()?;
        Some(paddock_core::digest(format!(
            "{} {rules} {request}",
            env!("CARGO_PKG_VERSION")
        )))
    }

    /// What the gate would say of a step that it has not got to.
    pub async fn judge_step(&self, step: &UnjudgedStep) -> Judgement {
        self.judge(&self.request(CHANGE_FILE, ToolKind::Change, step.input()))
            .await
            .0
    }

    fn request(&self, tool: &str, tool_kind: ToolKind, input: Value) -> PolicyRequest {
        PolicyRequest {
            principal: self.principal.clone(),
            tool: tool.into(),
            tool_kind,
            fixture: self.setup.is_fixture(&input),
            input,
            session: first_call_session(&self.setup.context),
            sandbox: kinds::facts(&self.setup.place),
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
