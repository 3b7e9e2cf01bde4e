//! Trying a policy or a grant on past calls.

use crate::{
    RuleSet,
    grants::{Grant, asked_pieces},
    judge::{AllowedTools, Judge, unjudgeable},
    query::Query,
};
use paddock_core::{
    Result,
    policy::{Judgement, PolicyRequest, Verdict},
};

/// The verdict that a call had or has, and what it would get instead.
pub struct Alteration {
    pub before: Verdict,
    pub after: Judgement,
}

/// Compares a draft with the saved policy, or else with the verdict that policy gave at the time.
pub struct Comparison {
    draft: RuleSet,
    saved: Option<RuleSet>,
    /// The rules in which the two differ.
    changed: RuleSet,
    allowed_tools: AllowedTools,
}

impl Comparison {
    pub fn new(
        draft: RuleSet,
        saved: Option<RuleSet>,
        allowed_tools: AllowedTools,
    ) -> Result<Self> {
        let changed = match &saved {
            Some(saved) => saved.difference(&draft)?,
            None => RuleSet::default(),
        };
        Ok(Self {
            draft,
            saved,
            changed,
            allowed_tools,
        })
    }

    /// Whether past steps' changes are worth trying, beside past calls.
    pub fn judges_changes(&self) -> bool {
        self.draft.judges_changes() || self.saved.as_ref().is_some_and(RuleSet::judges_changes)
    }

    pub fn alteration(&self, request: &PolicyRequest, recorded: &Judgement) -> Option<Alteration> {
        let query = Query::new(request);
        let decide = |rules| {
            let judge = Judge {
                rules,
                allowed_tools: &self.allowed_tools,
            };
            query
                .as_ref()
                .and_then(|query| judge.decide(query))
                .unwrap_or_else(unjudgeable)
        };
        let before = match &self.saved {
            Some(_) if !touches(&self.changed, query.as_ref()?) => return None,
            Some(saved) => decide(saved).verdict,
            None if recorded.grants.is_empty() => recorded.verdict,
            None => Verdict::Ask,
        };
        let after = decide(&self.draft);
        (after.verdict != before).then_some(Alteration { before, after })
    }
}

fn touches(rules: &RuleSet, query: &Query<'_>) -> bool {
    for piece in query.pieces() {
        let hits = query.hits(rules, &rules.all, piece);
        if hits.is_none_or(|hits| !hits.is_empty()) {
            return true;
        }
    }
    query
        .stands_for()
        .is_some_and(|(kind, input)| touches(rules, &query.recast(kind, &input)))
}

/// Whether the grant would have answered the question that this call raised.
pub fn would_answer(grant: &Grant, request: &PolicyRequest, recorded: &Judgement) -> bool {
    let asked = recorded.verdict == Verdict::Ask && recorded.grantable;
    asked
        && Query::new(request).is_some_and(|query| {
            let pieces = asked_pieces(&query, recorded);
            !pieces.is_empty() && pieces.into_iter().all(|piece| grant.covers(&query, piece))
        })
}
