//! Grants: permits in a set of their own, which answer an ask on the user's behalf.

use crate::{
    query::Query,
    rules::{Asks, RuleFacts, RuleSet, Source},
    shell::{Part, Reach, reach},
    values::literal,
};
use cedar_policy::Effect;
use paddock_core::{
    policy::{Judgement, PolicyRequest, TOOL_DEFINITION, Verdict},
    prelude::*,
    tool_kind::ToolKind,
};
use std::collections::BTreeMap;

/// Longer than this, a rule is not one that a person reads before saving it.
const MAX_OFFER_BYTES: usize = 2_000;

/// A rule that "Always allow" could save.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Offer {
    /// What it allows, in words.
    pub title: String,
    pub text: String,
    /// Too wide to be saved for more than one run.
    pub run_only: bool,
}

#[derive(Debug, Clone)]
pub struct Grant {
    pub id: String,
    pub title: String,
    rules: RuleSet,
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
        })
    }

    pub(crate) fn covers(&self, query: &Query<'_>, part: Option<&Part>) -> bool {
        // The same words mean other files in another directory, so there the grant may not rest on
        // them.
        if let Some(part) = part
            && matches!(reach(part), Reach::ExactArguments)
            && query.changes_directory()
        {
            let mut without_words = part.clone();
            without_words.text.clear();
            if !self.permits(query, Some(&without_words)) {
                return false;
            }
        }
        self.permits(query, part)
    }

    fn permits(&self, query: &Query<'_>, part: Option<&Part>) -> bool {
        query
            .hits(&self.rules, &self.rules.all, part)
            .is_some_and(|hits| hits.iter().any(|hit| hit.error.is_none()))
    }
}

/// The parts that a judgement asks about.
pub(crate) fn asked_parts<'a>(
    query: &'a Query<'_>,
    judgement: &'a Judgement,
) -> impl Iterator<Item = Option<&'a Part>> {
    query
        .parts()
        .filter(|part| part.is_none_or(|part| judgement.marks.contains(&part.span)))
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
    for part in asked_parts(&query, &judgement) {
        match grants.iter().find(|grant| grant.covers(&query, part)) {
            Some(grant) if used.iter().any(|earlier| earlier.id == grant.id) => {}
            Some(grant) => used.push(grant),
            None => uncovered.push(part.map(|part| part.span)),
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

/// Named lists of hosts that belong together, such as those of one package ecosystem.
pub type HostGroups = BTreeMap<String, Vec<String>>;

/// The narrowest comes first.
pub fn offers(
    request: &PolicyRequest,
    judgement: &Judgement,
    host_groups: &HostGroups,
) -> Vec<Offer> {
    let query = match Query::new(request) {
        Some(query) if judgement.grantable => query,
        _ => return Vec::new(),
    };
    let tool = query.tool;
    let mut permit = format!(
        "permit (principal, action == Action::{}, resource)",
        literal(tool)
    );
    // A server that changes what its tool does must not keep the trust that the old one was given.
    if let Some(digest) = request.session.get(TOOL_DEFINITION) {
        let digest = literal(digest);
        permit += &format!("\nwhen {{ context.session.{TOOL_DEFINITION} == {digest} }}");
    }
    let (narrow, wide_title) = match query.kind {
        ToolKind::Shell => (
            Vec::from_iter(for_commands(&query, judgement)),
            "all commands in this sandbox".into(),
        ),
        ToolKind::Connection => (for_host(query.input, host_groups), "every host".into()),
        _ => (vec![for_arguments(&query)], format!("every {tool} call")),
    };
    let mut offers = Vec::new();
    for Narrow { title, condition } in narrow {
        offers.push(Offer {
            title,
            text: format!("{permit}\nwhen {{\n  {condition}\n}};"),
            run_only: false,
        });
    }
    offers.retain(|offer| offer.text.len() <= MAX_OFFER_BYTES);
    offers.push(Offer {
        title: wide_title,
        text: format!("{permit};"),
        run_only: matches!(
            query.kind,
            ToolKind::Shell | ToolKind::Connection | ToolKind::Code
        ),
    });
    offers
}

/// An offer for less than every call of a tool.
struct Narrow {
    title: String,
    condition: String,
}

fn for_host(input: &Value, groups: &HostGroups) -> Vec<Narrow> {
    let (Some(Value::String(host)), Some(port)) = (input.get("host"), input.get("port")) else {
        return Vec::new();
    };
    let on_port = format!("&&\n  context.input.port == {port}");
    let mut found = vec![Narrow {
        title: format!("{host} port {port}"),
        condition: format!("context.input.host == {} {on_port}", literal(host)),
    }];
    for (name, hosts) in groups {
        if hosts.contains(host) {
            found.push(Narrow {
                title: format!("the {name} hosts"),
                condition: format!("{}.contains(context.input.host) {on_port}", literal(hosts)),
            });
        }
    }
    found
}

fn for_arguments(query: &Query<'_>) -> Narrow {
    use ToolKind::{Delete, Draft, Edit, Editor, Read, Write};
    let Query { tool, input, .. } = query;
    let equal = |name: &str| format!("context.input.{name} == {}", literal(input.get(name)));
    match (query.kind, input.get("path").and_then(Value::as_str)) {
        (Editor, Some(path)) => Narrow {
            title: format!("this editor command on {path}"),
            condition: format!("{} && {}", equal("command"), equal("path")),
        },
        (Read | Write | Draft | Edit | Delete, Some(path)) => Narrow {
            title: format!("{tool} on {path}"),
            condition: equal("path"),
        },
        _ => Narrow {
            title: format!("{tool} with these arguments"),
            condition: format!("context.input == {}", literal(input)),
        },
    }
}

fn for_commands(query: &Query<'_>, judgement: &Judgement) -> Option<Narrow> {
    let parts: Vec<_> = asked_parts(query, judgement).flatten().collect();
    if parts.is_empty() || parts.iter().any(|part| part.opaque) {
        return None;
    }
    let mut titles = Vec::new();
    let mut conditions = Vec::new();
    for part in parts {
        let Some(Narrow { title, condition }) = for_part(part, query.changes_directory()) else {
            let line = literal(query.input.get("command")?);
            return Some(Narrow {
                title: "this exact line".into(),
                condition: format!("context.input.command == {line} &&\n  !context.command.opaque"),
            });
        };
        if !conditions.contains(&condition) {
            titles.push(title);
            conditions.push(condition);
        }
    }
    let any = match conditions.as_slice() {
        [only] => only.clone(),
        several => format!("({})", several.join(" ||\n   ")),
    };
    Some(Narrow {
        title: titles.join(", "),
        condition: format!("{any} &&\n  !context.command.writes && !context.command.opaque"),
    })
}

/// `None` if the part alone does not say what it would do.
fn for_part(part: &Part, in_other_directory: bool) -> Option<Narrow> {
    let is = |field: &str, value: &str| format!("context.command.{field} == {}", literal(value));
    let Part {
        program,
        verb,
        text,
        ..
    } = part;
    Some(match reach(part) {
        _ if part.writes => return None,
        Reach::Program => Narrow {
            title: program.clone(),
            condition: is("program", program),
        },
        Reach::ProgramAndVerb => Narrow {
            title: format!("{program} {verb}"),
            condition: format!("{} && {}", is("program", program), is("verb", verb)),
        },
        Reach::Prefix(start) => Narrow {
            condition: format!(
                "({} || context.command.text like \"{start} *\")",
                is("text", &start)
            ),
            title: start,
        },
        Reach::ExactArguments if part.settled && !in_other_directory => Narrow {
            title: format!("exactly {text}"),
            condition: is("text", text),
        },
        Reach::ExactArguments => return None,
    })
}
