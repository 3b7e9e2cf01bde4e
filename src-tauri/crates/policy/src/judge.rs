//! From the rules that match a call to a verdict.

use crate::request;
use crate::rules::{Asks, RuleFacts, RuleSet};
use cedar_policy::{AuthorizationError, Authorizer, Effect, Entities, EntityUid, PolicySet};
use paddock_core::policy::{Judgement, PolicyRequest, Verdict};
use paddock_core::sandbox::WORKSPACE;
use serde_json::Value;
use std::sync::LazyLock;

pub(crate) const ANONYMOUS: &str = r#"User::"anonymous""#;

/// `allowed_tools` from the configuration: names, `*` for all, and `!name` to ask every time.
#[derive(Debug, Clone, Default)]
pub struct AllowedTools(pub Option<Vec<String>>);

impl AllowedTools {
    fn asks(&self, tool: &str) -> Asks {
        let Some(entries) = &self.0 else { return Asks::Never };
        let names = |entry: &str| entry == tool || (entry == "sandbox_shell" && tool == "sandbox_bash");
        if entries.iter().filter_map(|entry| entry.strip_prefix('!')).any(names) {
            Asks::Always
        } else if entries.iter().any(|entry| entry == "*" || names(entry)) {
            Asks::Never
        } else {
            Asks::UnlessGranted
        }
    }
}

pub struct Judge<'a> {
    pub rules: &'a RuleSet,
    pub allowed_tools: &'a AllowedTools,
}

/// A rule that applies to a request, or that could not be evaluated for it.
struct Hit<'a> {
    rule: &'a RuleFacts,
    error: Option<String>,
}

struct Query<'a> {
    principal: EntityUid,
    tool: &'a str,
    input: &'a Value,
    session: Value,
}

impl Judge<'_> {
    pub const ANONYMOUS: &'static str = ANONYMOUS;

    pub fn judge(&self, request: &PolicyRequest) -> Judgement {
        Query::new(request).and_then(|query| self.decide(&query)).unwrap_or_else(unjudgeable)
    }

    /// The denial, if a forbid matches or fails. An ask or a missing permit does not count here.
    pub fn forbids(&self, request: &PolicyRequest) -> Option<Judgement> {
        match Query::new(request).and_then(|query| self.hits(&self.rules.forbids, &query)) {
            Some(hits) => (!hits.is_empty()).then(|| denied_by(&hits)),
            None => Some(unjudgeable()),
        }
    }

    fn decide(&self, query: &Query<'_>) -> Option<Judgement> {
        let hits = self.hits(&self.rules.all, query)?;
        let (forbids, permits): (Vec<_>, Vec<_>) = hits.into_iter().partition(|hit| hit.rule.effect == Effect::Forbid);
        if !forbids.is_empty() {
            return Some(denied_by(&forbids));
        }
        if permits.iter().all(|hit| hit.error.is_some()) {
            let reason = format!("denied, because no rule permits it{}", failures(&permits));
            return Some(Judgement { verdict: Verdict::Deny, rules: names(&permits), reason });
        }
        let (asking, mut allowing): (Vec<_>, Vec<_>) = permits.into_iter().partition(|hit| hit.rule.asks > Asks::Never);
        let mut rules = names(&asking);
        if self.allowed_tools.asks(query.tool) > Asks::Never {
            rules.push("allowed_tools".into());
        }
        if !rules.is_empty() {
            let reason = format!("asked by {}{}", rules.join(", "), failures(&asking));
            return Some(Judgement { verdict: Verdict::Ask, rules, reason });
        }
        allowing.retain(|hit| hit.error.is_none());
        let rules = names(&allowing);
        Some(Judgement { verdict: Verdict::Allow, reason: format!("allowed by {}", rules.join(", ")), rules })
    }

    /// Forbids are also tried on a path's absolute spelling, which is the one that Strands policies use.
    fn hits(&self, set: &PolicySet, query: &Query<'_>) -> Option<Vec<Hit<'_>>> {
        let mut hits = self.evaluate(set, query, query.input)?;
        if let Some(absolute) = with_absolute_path(query.input) {
            hits.extend(self.evaluate(&self.rules.forbids, query, &absolute)?);
        }
        hits.sort_by_key(|hit| hit.rule.position);
        hits.dedup_by_key(|hit| hit.rule.position);
        Some(hits)
    }

    fn evaluate(&self, set: &PolicySet, query: &Query<'_>, input: &Value) -> Option<Vec<Hit<'_>>> {
        static NO_ENTITIES: LazyLock<Entities> = LazyLock::new(Entities::empty);
        let request = request::build(&query.principal, query.tool, &[("input", input), ("session", &query.session)])?;
        let response = Authorizer::new().is_authorized(&request, set, &NO_ENTITIES);
        let matched = response.diagnostics().reason().map(|id| (id, None));
        let failed = response.diagnostics().errors().map(|AuthorizationError::PolicyEvaluationError(error)| {
            (error.policy_id(), Some(error.inner().to_string()))
        });
        matched.chain(failed).map(|(id, error)| Some(Hit { rule: self.rules.facts.get(id)?, error })).collect()
    }
}

impl<'a> Query<'a> {
    fn new(request: &'a PolicyRequest) -> Option<Self> {
        let principal = request::principal(request.principal.as_deref()?)?;
        Some(Self { principal, tool: &request.tool, input: &request.input, session: request.session.clone().into() })
    }
}

fn with_absolute_path(input: &Value) -> Option<Value> {
    let absolute = match input.get("path")?.as_str()? {
        "." => WORKSPACE.to_owned(),
        path if path.starts_with('/') => return None,
        path => format!("{WORKSPACE}/{path}"),
    };
    let mut input = input.clone();
    *input.get_mut("path")? = absolute.into();
    Some(input)
}

fn unjudgeable() -> Judgement {
    let reason = "denied, because the principal could not be resolved".into();
    Judgement { verdict: Verdict::Deny, rules: Vec::new(), reason }
}

fn denied_by(forbids: &[Hit<'_>]) -> Judgement {
    let rules = names(forbids);
    Judgement { verdict: Verdict::Deny, reason: format!("denied by {}{}", rules.join(", "), failures(forbids)), rules }
}

fn names(hits: &[Hit<'_>]) -> Vec<String> {
    let mut names: Vec<_> = hits.iter().map(|hit| hit.rule.name.clone()).collect();
    names.dedup();
    names
}

fn failures(hits: &[Hit<'_>]) -> String {
    let describe = |hit: &Hit<'_>| Some(format!(" ({} failed to evaluate: {})", hit.rule.name, hit.error.as_ref()?));
    hits.iter().filter_map(describe).collect()
}
