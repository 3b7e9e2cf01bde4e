//! Grants: permits in a set of their own, which answer an ask on the user's behalf.

use crate::{
    query::{Piece, Query},
    rules::{Asks, RuleFacts, RuleSet, Source},
    shell::{Reach, reach},
};
use cedar_policy::Effect;
use paddock_core::{
    policy::{Judgement, PolicyRequest, Verdict},
    prelude::*,
};
use std::collections::HashSet;

/// Trust that was given in a sandbox must not pass to an agent that has none. So only a grant with
/// this clause answers for one.
pub(crate) const FOR_CONNECTED: &str = "\nwhen { context.sandbox.kind == \"connected\" }";

#[derive(Debug, Clone)]
pub struct Grant {
    pub id: String,
    pub title: String,
    rules: RuleSet,
    is_for_connected: bool,
}

impl Grant {
    pub fn new(id: &str, title: &str, text: &str) -> Result<Self> {
        let rules = RuleSet::load(&[Source {
            name: "The grant".into(),
            text: text.into(),
        }])?;
        let holds_back =
            |rule: &RuleFacts| rule.effect == Effect::Forbid || rule.asks > Asks::Never;
        if rules.facts.is_empty() || rules.facts.values().any(holds_back) {
            let why = "A grant is made of permits, without @requireApproval.";
            return Err(Problem::new(Code::Policy, why));
        }
        Ok(Self {
            id: id.into(),
            title: title.into(),
            rules,
            is_for_connected: text.contains(FOR_CONNECTED),
        })
    }

    pub(crate) fn covers(&self, query: &Query<'_>, piece: Piece<'_>) -> bool {
        if self.is_for_connected != query.is_connected {
            return false;
        }
        // The same words mean other files in another directory, so there the grant may not rest on
        // them.
        if let Piece::Command(part) = piece
            && matches!(reach(part), Reach::ExactArguments)
            && query.changes_directory()
        {
            let mut without_words = part.clone();
            without_words.text.clear();
            if !self.permits(query, Piece::Command(&without_words)) {
                return false;
            }
        }
        self.permits(query, piece)
    }

    fn permits(&self, query: &Query<'_>, piece: Piece<'_>) -> bool {
        query
            .hits(&self.rules, &self.rules.all, piece)
            .is_some_and(|hits| hits.iter().any(|hit| hit.error.is_none()))
    }
}

pub(crate) fn asked_pieces<'a>(query: &'a Query<'_>, judgement: &Judgement) -> Vec<Piece<'a>> {
    let marks: HashSet<_> = judgement.marks.iter().collect();
    let mut pieces = query.pieces();
    pieces.retain(|piece| piece.span().is_none_or(|span| marks.contains(&span)));
    pieces
}

/// Takes the parts that grants cover out of a question. If none is left, the call is allowed.
pub fn apply_grants(
    request: &PolicyRequest,
    mut judgement: Judgement,
    grants: &[Grant],
) -> Judgement {
    if !judgement.grantable || grants.is_empty() {
        return judgement;
    }
    let Some(query) = Query::new(request) else {
        return judgement;
    };

    let mut used = Vec::<&Grant>::new();
    let mut uncovered = Vec::new();
    for piece in asked_pieces(&query, &judgement) {
        match grants.iter().find(|grant| grant.covers(&query, piece)) {
            Some(grant) if used.iter().any(|earlier| earlier.id == grant.id) => {}
            Some(grant) => used.push(grant),
            None => uncovered.push(piece.span()),
        }
    }
    judgement.marks = uncovered.iter().flatten().copied().collect();
    if uncovered.is_empty() && !used.is_empty() {
        let titles: Vec<_> = used.iter().map(|grant| grant.title.as_str()).collect();
        judgement.verdict = Verdict::Allow;
        judgement.reason = format!("allowed by your grant for {}", titles.join(" and "));
        judgement.grants = used.iter().map(|grant| grant.id.clone()).collect();
    }
    judgement
}
