//! From the rules that match a call to a verdict.

use crate::query::{Hit, Query};
use crate::rules::{Asks, RuleSet};
use cedar_policy::Effect;
use paddock_core::policy::{Judgement, PolicyRequest, Verdict};
use paddock_core::tool_name::{fits, spellings};

/// `allowed_tools` from the configuration: names or patterns such as `read_*`, and `!name` to ask every time.
#[derive(Debug, Clone, Default)]
pub struct AllowedTools(pub Option<Vec<String>>);

impl AllowedTools {
    fn asks(&self, tool: &str) -> Asks {
        let Some(entries) = &self.0 else {
            return Asks::Never;
        };
        let names = |entry: &str| spellings(tool).any(|name| fits(entry, name));
        if entries
            .iter()
            .filter_map(|entry| entry.strip_prefix('!'))
            .any(names)
        {
            Asks::Always
        } else if entries.iter().any(|entry| names(entry)) {
            Asks::Never
        } else {
            Asks::UnlessGranted
        }
    }
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub rules: &'a RuleSet,
    pub allowed_tools: &'a AllowedTools,
}

impl Judge<'_> {
    pub const ANONYMOUS: &'static str = r#"User::"anonymous""#;

    /// Judges each part of a shell line on its own. The strictest verdict wins.
    pub fn judge(&self, request: &PolicyRequest) -> Judgement {
        Query::new(request)
            .and_then(|query| self.decide(&query))
            .unwrap_or_else(unjudgeable)
    }

    /// The denial, if a forbid matches or fails. An ask or a missing permit does not count here.
    pub fn forbids(&self, request: &PolicyRequest) -> Option<Judgement> {
        match Query::new(request)
            .and_then(|query| query.hits(self.rules, &self.rules.forbids, None))
        {
            Some(hits) => {
                (!hits.is_empty()).then(|| self.conclude(Verdict::Deny, hits, &request.tool))
            }
            None => Some(unjudgeable()),
        }
    }

    pub(crate) fn decide(&self, query: &Query<'_>) -> Option<Judgement> {
        let mut by_part = Vec::new();
        for part in query.parts() {
            let (verdict, hits) =
                self.weigh(query.hits(self.rules, &self.rules.all, part)?, query.tool);
            by_part.push((verdict, hits, part.map(|part| part.span)));
        }
        // The file tool's forbids and questions count. That it has no permit does not, or a Strands policy would deny.
        if let Some((tool, input)) = query.stands_for() {
            let (verdict, hits) = self.weigh(
                query
                    .recast(tool, &input)
                    .hits(self.rules, &self.rules.all, None)?,
                query.tool,
            );
            // A draft is the lesser tool, which a policy may allow where it asks about other writes.
            if ((verdict == Verdict::Ask || self.allowed_tools.asks(tool) == Asks::Always)
                && query.tool != "write_draft")
                || hits.iter().any(|hit| hit.rule.effect == Effect::Forbid)
            {
                let forbidden = hits.iter().any(|hit| hit.rule.effect == Effect::Forbid);
                by_part.push(if forbidden || verdict == Verdict::Ask {
                    (verdict, hits, None)
                } else {
                    (Verdict::Ask, Vec::new(), None)
                });
            }
        }
        let verdict = by_part.iter().map(|(verdict, ..)| *verdict).max()?;
        by_part.retain(|(own, ..)| *own == verdict);
        let marks = by_part
            .iter()
            .filter_map(|(.., span)| span.filter(|_| verdict != Verdict::Allow))
            .collect();
        let hits = by_part.into_iter().flat_map(|(_, hits, _)| hits).collect();
        let listed = query.stands_for().map(|(tool, _)| tool).filter(|tool| {
            query.tool != "write_draft" && self.allowed_tools.asks(tool) == Asks::Always
        });
        Some(Judgement {
            marks,
            ..self.conclude(verdict, hits, listed.unwrap_or(query.tool))
        })
    }

    /// The verdict, and the rules that decide it.
    fn weigh<'a>(&self, mut hits: Vec<Hit<'a>>, tool: &str) -> (Verdict, Vec<Hit<'a>>) {
        let forbids = |hit: &Hit<'_>| hit.rule.effect == Effect::Forbid;
        let asks = |hit: &Hit<'_>| hit.rule.asks > Asks::Never;
        let verdict = if hits.iter().any(forbids) {
            hits.retain(forbids);
            Verdict::Deny
        } else if hits.iter().all(|hit| hit.error.is_some()) {
            Verdict::Deny
        } else if hits.iter().any(asks) || self.allowed_tools.asks(tool) > Asks::Never {
            hits.retain(asks);
            Verdict::Ask
        } else {
            hits.retain(|hit| hit.error.is_none());
            Verdict::Allow
        };
        (verdict, hits)
    }

    fn conclude(&self, verdict: Verdict, mut hits: Vec<Hit<'_>>, tool: &str) -> Judgement {
        hits.sort_by_key(|hit| hit.rule.position);
        hits.dedup_by_key(|hit| hit.rule.position);
        let mut rules: Vec<_> = hits.iter().map(|hit| hit.rule.name.clone()).collect();
        rules.dedup();
        let by_list = if verdict == Verdict::Ask {
            self.allowed_tools.asks(tool)
        } else {
            Asks::Never
        };
        rules.extend((by_list > Asks::Never).then(|| "allowed_tools".into()));
        let opening = match verdict {
            Verdict::Deny if hits.iter().all(|hit| hit.rule.effect == Effect::Permit) => {
                "denied, because no rule permits it".into()
            }
            Verdict::Deny => format!("denied by {}", rules.join(", ")),
            Verdict::Ask => format!("asked by {}", rules.join(", ")),
            Verdict::Allow => format!("allowed by {}", rules.join(", ")),
        };
        let failure = |hit: &Hit<'_>| {
            Some(format!(
                " ({} failed to evaluate: {})",
                hit.rule.name,
                hit.error.as_ref()?
            ))
        };
        let reason = opening + &hits.iter().filter_map(failure).collect::<String>();
        let grantable = verdict == Verdict::Ask
            && hits
                .iter()
                .map(|hit| hit.rule.asks)
                .fold(by_list, Asks::max)
                < Asks::Always;
        Judgement {
            verdict,
            rules,
            reason,
            grantable,
            marks: Vec::new(),
            grants: Vec::new(),
        }
    }
}

pub(crate) fn unjudgeable() -> Judgement {
    let reason = "denied, because the principal could not be resolved".into();
    Judgement {
        verdict: Verdict::Deny,
        rules: Vec::new(),
        reason,
        grantable: false,
        marks: Vec::new(),
        grants: Vec::new(),
    }
}
