//! Trying a policy or a grant on past calls.

use crate::grants::{Grant, asked_parts};
use crate::judge::{Judge, unjudgeable};
use crate::query::Query;
use paddock_core::policy::{Judgement, PolicyRequest, Verdict};

/// The verdict that a call had or has, and what it would get instead.
pub struct Alteration {
    pub before: Verdict,
    pub after: Judgement,
}

/// Compares `draft` with `saved`, or else with the verdict that policy gave at the time.
pub fn alteration(
    request: &PolicyRequest,
    recorded: &Judgement,
    saved: Option<Judge<'_>>,
    draft: Judge<'_>,
) -> Option<Alteration> {
    let query = Query::new(request);
    let decide = |judge: Judge<'_>| query.as_ref().and_then(|query| judge.decide(query)).unwrap_or_else(unjudgeable);
    let before = match saved {
        Some(saved) => decide(saved).verdict,
        None if recorded.grants.is_empty() => recorded.verdict,
        None => Verdict::Ask,
    };
    let after = decide(draft);
    (after.verdict != before).then_some(Alteration { before, after })
}

/// Whether the grant would have answered the question that this call raised.
pub fn would_answer(grant: &Grant, request: &PolicyRequest, recorded: &Judgement) -> bool {
    let asked = recorded.verdict == Verdict::Ask && recorded.grantable;
    asked
        && Query::new(request).is_some_and(|query| {
            let mut parts = asked_parts(&query, recorded).peekable();
            parts.peek().is_some() && parts.all(|part| grant.covers(&query, part))
        })
}
