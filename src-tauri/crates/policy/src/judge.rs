//! From the rules that match a call to a verdict.

use crate::bounds::with_stack_for;
use crate::{
    query::{ANONYMOUS, Hit, Piece, Query},
    rules::{Asks, RuleSet},
};
use cedar_policy::Effect;
use paddock_core::{
    policy::{Judgement, PolicyRequest, Span, Verdict},
    tool_kind::ToolKind,
    tool_name::{fits, spellings},
};

/// `allowed_tools` from the configuration: names or patterns such as `read_*`, and `!name` to ask
/// every time.
#[derive(Debug, Clone, Default)]
pub struct AllowedTools(pub Option<Vec<String>>);

impl AllowedTools {
    fn asks(&self, tool: &str) -> Asks {
        let Some(entries) = &self.0 else {
            return Asks::Never;
        };
        let names = |entry: &str| spellings(tool).any(|name| fits(entry, name));
        let mut always_asked = entries.iter().filter_map(|entry| entry.strip_prefix('!'));
        if always_asked.any(names) {
            Asks::Always
        } else if entries.iter().any(|entry| names(entry)) {
            Asks::Never
        } else {
            Asks::UnlessGranted
        }
    }
}

/// The verdict on one part of a call, and the rules that decide it.
struct Finding<'a> {
    verdict: Verdict,
    hits: Vec<Hit<'a>>,
    span: Option<Span>,
}

#[derive(Clone, Copy)]
pub struct Judge<'a> {
    pub rules: &'a RuleSet,
    pub allowed_tools: &'a AllowedTools,
}

impl Judge<'_> {
    pub const ANONYMOUS: &'static str = ANONYMOUS;

    /// Judges each part of a shell line on its own. The strictest verdict wins.
    pub fn judge(&self, request: &PolicyRequest) -> Judgement {
        // One stack serves all of its parts.
        with_stack_for(self.rules.longest, || self.decide(&Query::new(request)?))
            .unwrap_or_else(unjudgeable)
    }

    /// The denial, if a forbid matches or fails. An ask or a missing permit does not count here.
    pub fn forbids(&self, request: &PolicyRequest) -> Option<Judgement> {
        let hits = Query::new(request)
            .and_then(|query| query.hits(self.rules, &self.rules.forbids, Piece::Whole));
        match hits {
            Some(hits) if hits.is_empty() => None,
            Some(hits) => Some(self.conclude(Verdict::Deny, hits, &request.tool)),
            None => Some(unjudgeable()),
        }
    }

    pub(crate) fn decide(&self, query: &Query<'_>) -> Option<Judgement> {
        // Like a rule about every tool, the list has no say over what needs no permit.
        if query.kind.needs_no_permit() && self.allowed_tools.0.is_some() {
            let allowed_tools = &AllowedTools(None);
            return Judge {
                rules: self.rules,
                allowed_tools,
            }
            .decide(query);
        }
        let mut findings = Vec::new();
        for piece in query.pieces() {
            let hits = query.hits(self.rules, &self.rules.all, piece)?;
            findings.push(self.weigh(hits, query, piece.span()));
        }

        // The forbids and questions of the file tool that it stands for count too. That this tool
        // has no permit does not, or a Strands policy would deny.
        let mut listed_tool = query.tool;
        if let Some((kind, input)) = query.stands_for() {
            let hits =
                query
                    .recast(kind, &input)
                    .hits(self.rules, &self.rules.all, Piece::Whole)?;
            let is_forbidden = hits.iter().any(forbids);
            let finding = self.weigh(hits, query, None);
            // A draft is the lesser tool, which a policy may allow where it asks about other
            // writes.
            let questions_count = query.kind != ToolKind::Draft;
            let is_always_asked =
                questions_count && self.allowed_tools.asks(kind.usual_tool()) == Asks::Always;
            if is_always_asked {
                listed_tool = kind.usual_tool();
            }
            if is_forbidden || (questions_count && finding.verdict == Verdict::Ask) {
                findings.push(finding);
            } else if is_always_asked {
                findings.push(Finding {
                    verdict: Verdict::Ask,
                    hits: Vec::new(),
                    span: None,
                });
            }
        }

        let verdict = findings.iter().map(|finding| finding.verdict).max()?;
        let mut marks = Vec::new();
        let mut hits = Vec::new();
        findings.retain(|finding| finding.verdict == verdict);
        for finding in findings {
            hits.extend(finding.hits);
            if verdict != Verdict::Allow {
                marks.extend(finding.span);
            }
        }
        Some(Judgement {
            marks,
            ..self.conclude(verdict, hits, listed_tool)
        })
    }

    fn weigh<'a>(
        &self,
        mut hits: Vec<Hit<'a>>,
        query: &Query<'_>,
        span: Option<Span>,
    ) -> Finding<'a> {
        let asks = |hit: &Hit<'_>| hit.rule.asks > Asks::Never;
        let verdict = if hits.iter().any(forbids) {
            hits.retain(forbids);
            Verdict::Deny
        } else if !query.kind.needs_no_permit() && hits.iter().all(|hit| hit.error.is_some()) {
            Verdict::Deny
        } else if hits.iter().any(asks) || self.allowed_tools.asks(query.tool) > Asks::Never {
            hits.retain(asks);
            Verdict::Ask
        } else {
            hits.retain(|hit| hit.error.is_none());
            Verdict::Allow
        };
        Finding {
            verdict,
            hits,
            span,
        }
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
        if by_list > Asks::Never {
            rules.push("allowed_tools".into());
        }
        let mut reason: String = match verdict {
            Verdict::Deny if hits.iter().all(|hit| hit.rule.effect == Effect::Permit) => {
                "denied, because no rule permits it".into()
            }
            Verdict::Deny => format!("denied by {}", rules.join(", ")),
            Verdict::Ask => format!("asked by {}", rules.join(", ")),
            Verdict::Allow if rules.is_empty() => "allowed, because no rule holds it back".into(),
            Verdict::Allow => format!("allowed by {}", rules.join(", ")),
        };
        for hit in &hits {
            if let Some(error) = &hit.error {
                reason += &format!(" ({} failed to evaluate: {error})", hit.rule.name);
            }
        }
        let grantable = verdict == Verdict::Ask
            && by_list < Asks::Always
            && hits.iter().all(|hit| hit.rule.asks < Asks::Always);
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

fn forbids(hit: &Hit<'_>) -> bool {
    hit.rule.effect == Effect::Forbid
}

pub(crate) fn unjudgeable() -> Judgement {
    Judgement {
        verdict: Verdict::Deny,
        rules: Vec::new(),
        reason: "denied, because the principal could not be resolved".into(),
        grantable: false,
        marks: Vec::new(),
        grants: Vec::new(),
    }
}
