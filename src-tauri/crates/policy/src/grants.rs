//! Grants: permits in a set of their own, which answer an ask on the user's behalf.

use crate::query::Query;
use crate::rules::{Asks, RuleSet, Source};
use crate::shell::{Part, Reach, reach};
use crate::values::literal;
use cedar_policy::Effect;
use paddock_core::policy::{Judgement, PolicyRequest, TOOL_DEFINITION, Verdict};
use paddock_core::prelude::*;
use paddock_core::tool_kind::ToolKind;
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
        if rules.facts.is_empty()
            || rules
                .facts
                .values()
                .any(|rule| rule.effect == Effect::Forbid || rule.asks > Asks::Never)
        {
            return Err(Problem::new(
                Code::Policy,
                "A grant is made of permits, without @requireApproval.",
            ));
        }
        Ok(Self {
            id: id.into(),
            title: title.into(),
            rules,
        })
    }

    pub(crate) fn covers(&self, query: &Query<'_>, part: Option<&Part>) -> bool {
        // The same words mean other files in another directory, so there the grant may not rest on them.
        let elsewhere = part.filter(|part| {
            matches!(reach(part), Reach::ExactArguments) && query.changes_directory()
        });
        let without_words = elsewhere.map(|part| Part {
            text: String::new(),
            ..part.clone()
        });
        self.permits(query, part)
            && without_words.is_none_or(|part| self.permits(query, Some(&part)))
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
    let Some(query) = (judgement.grantable && !grants.is_empty())
        .then(|| Query::new(request))
        .flatten()
    else {
        return judgement;
    };
    let (mut used, mut uncovered): (Vec<&Grant>, Vec<_>) = (Vec::new(), Vec::new());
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
    let Some(query) = Query::new(request).filter(|_| judgement.grantable) else {
        return Vec::new();
    };
    let tool = request.tool.as_str();
    let permit = format!(
        "permit (principal, action == Action::{}, resource)",
        literal(&json!(tool))
    );
    let (narrow, wide) = match query.kind {
        ToolKind::Shell => (
            Vec::from_iter(for_commands(&query, judgement)),
            "all commands in this sandbox".into(),
        ),
        ToolKind::Connection => (for_host(&request.input, host_groups), "every host".into()),
        _ => (vec![for_arguments(&query)], format!("every {tool} call")),
    };
    // A server that changes what its tool does must not keep the trust that the old one was given.
    let unchanged = request.session.get(TOOL_DEFINITION).map(|digest| {
        format!(
            "\nwhen {{ context.session.{TOOL_DEFINITION} == {} }}",
            literal(digest)
        )
    });
    let permit = permit + &unchanged.unwrap_or_default();
    let offer = |(title, condition)| Offer {
        title,
        text: format!("{permit}\nwhen {{\n  {condition}\n}};"),
        run_only: false,
    };
    let wide = Offer {
        title: wide,
        text: format!("{permit};"),
        run_only: matches!(
            query.kind,
            ToolKind::Shell | ToolKind::Connection | ToolKind::Code
        ),
    };
    narrow
        .into_iter()
        .map(offer)
        .filter(|offer| offer.text.len() <= MAX_OFFER_BYTES)
        .chain([wide])
        .collect()
}

fn for_host(input: &Value, groups: &HostGroups) -> Vec<Narrow> {
    let (Some(Value::String(host)), Some(port)) = (input.get("host"), input.get("port")) else {
        return Vec::new();
    };
    let on_port = |hosts: String| format!("{hosts} &&\n  context.input.port == {port}");
    let alone = (
        format!("{host} port {port}"),
        on_port(format!("context.input.host == {}", literal(&json!(host)))),
    );
    let together = groups
        .iter()
        .filter(|(_, hosts)| hosts.contains(host))
        .map(|(name, hosts)| {
            (
                format!("the {name} hosts"),
                on_port(format!(
                    "{}.contains(context.input.host)",
                    literal(&json!(hosts))
                )),
            )
        });
    [alone].into_iter().chain(together).collect()
}

/// A title and a condition.
type Narrow = (String, String);

fn for_arguments(
    &Query {
        tool, kind, input, ..
    }: &Query<'_>,
) -> Narrow {
    use ToolKind::{Delete, Draft, Edit, Editor, Read, Write};
    let equal = |name| {
        format!(
            "context.input.{name} == {}",
            literal(input.get(name).unwrap_or_default())
        )
    };
    match (kind, input.get("path").and_then(Value::as_str)) {
        (Editor, Some(path)) => (
            format!("this editor command on {path}"),
            format!("{} && {}", equal("command"), equal("path")),
        ),
        (Read | Write | Draft | Edit | Delete, Some(path)) => {
            (format!("{tool} on {path}"), equal("path"))
        }
        _ => (
            format!("{tool} with these arguments"),
            format!("context.input == {}", literal(input)),
        ),
    }
}

fn for_commands(query: &Query<'_>, judgement: &Judgement) -> Option<Narrow> {
    let parts: Vec<_> = asked_parts(query, judgement).flatten().collect();
    if parts.is_empty() || parts.iter().any(|part| part.opaque) {
        return None;
    }
    let each = parts
        .into_iter()
        .map(|part| for_part(part, query.changes_directory()));
    let Some(each) = each.collect::<Option<Vec<_>>>() else {
        let same_line = format!(
            "context.input.command == {} &&\n  !context.command.opaque",
            literal(query.input.get("command")?)
        );
        return Some(("this exact line".into(), same_line));
    };
    let mut titles = Vec::new();
    let mut conditions = Vec::new();
    for (title, condition) in each {
        if !conditions.contains(&condition) {
            titles.push(title);
            conditions.push(condition);
        }
    }
    let any = match conditions.as_slice() {
        [only] => only.clone(),
        several => format!("({})", several.join(" ||\n   ")),
    };
    Some((
        titles.join(", "),
        format!("{any} &&\n  !context.command.writes && !context.command.opaque"),
    ))
}

/// `None` if the part alone does not say what it would do.
fn for_part(part: &Part, in_other_directory: bool) -> Option<Narrow> {
    let is =
        |field: &str, value: &str| format!("context.command.{field} == {}", literal(&json!(value)));
    match reach(part) {
        _ if part.writes => None,
        Reach::Program => Some((part.program.clone(), is("program", &part.program))),
        Reach::ProgramAndVerb => Some((
            format!("{} {}", part.program, part.verb),
            format!(
                "{} && {}",
                is("program", &part.program),
                is("verb", &part.verb)
            ),
        )),
        Reach::Prefix(start) => {
            let condition = format!(
                "({} || context.command.text like \"{start} *\")",
                is("text", &start)
            );
            Some((start, condition))
        }
        Reach::ExactArguments => (part.settled && !in_other_directory)
            .then(|| (format!("exactly {}", part.text), is("text", &part.text))),
    }
}
