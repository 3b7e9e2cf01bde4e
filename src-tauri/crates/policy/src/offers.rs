//! The rules that "Always allow" proposes for a question.

use crate::{
    grants::asked_pieces,
    query::{Piece, Query},
    shell::{Part, Reach, reach},
    values::literal,
};
use paddock_core::{
    network::{Endpoint, NETWORK_CONNECT},
    policy::{Judgement, PolicyRequest, TOOL_DEFINITION},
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

/// Named lists of hosts that belong together, such as those of one package ecosystem.
pub type HostGroups = BTreeMap<String, Vec<String>>;

/// The narrowest comes first. `hosts` are those that a connection's question asks about.
pub fn offers(
    request: &PolicyRequest,
    judgement: &Judgement,
    hosts: &[Endpoint],
    host_groups: &HostGroups,
) -> Vec<Offer> {
    let query = match Query::new(request) {
        Some(query) if judgement.grantable => query,
        _ => return Vec::new(),
    };
    let tool = query.tool;
    let mut permit = permit_of(tool);
    // A server that changes what its tool does must not keep the trust that the old one was given.
    if let Some(digest) = request.session.get(TOOL_DEFINITION) {
        let digest = literal(digest);
        permit += &format!("\nwhen {{ context.session.{TOOL_DEFINITION} == {digest} }}");
    }

    if query.is_connected {
        permit += crate::grants::FOR_CONNECTED;
    }
    let all_commands = if query.is_connected {
        "all commands on this computer"
    } else {
        "all commands in this sandbox"
    };
    let (narrow, wide_title) = match query.kind {
        ToolKind::Shell => (
            Vec::from_iter(for_commands(&query, judgement)),
            all_commands.into(),
        ),
        ToolKind::Connection => (
            for_hosts(query.input, hosts, host_groups),
            "every host".into(),
        ),
        ToolKind::Change => (
            vec![for_files(&query, judgement)],
            "every change to files".into(),
        ),
        // A rule cannot say what the answer is.
        ToolKind::Question => return Vec::new(),
        _ => (vec![for_arguments(&query)], format!("every {tool} call")),
    };
    let mut offers: Vec<_> = narrow
        .into_iter()
        .map(|narrow| narrow.offer(&permit))
        .collect();
    offers.retain(|offer| offer.text.len() <= MAX_OFFER_BYTES);
    offers.push(Offer {
        title: wide_title,
        text: format!("{permit};"),
        run_only: matches!(
            query.kind,
            ToolKind::Shell | ToolKind::Connection | ToolKind::Code | ToolKind::Change
        ),
    });
    offers
}

/// An offer for less than every call of a tool.
struct Narrow {
    title: String,
    condition: String,
}

impl Narrow {
    fn offer(self, permit: &str) -> Offer {
        Offer {
            title: self.title,
            text: format!("{permit}\nwhen {{\n  {}\n}};", self.condition),
            run_only: false,
        }
    }
}

impl Offer {
    pub fn for_host(endpoint: &Endpoint) -> Self {
        for_endpoint(endpoint).offer(&permit_of(NETWORK_CONNECT))
    }
}

fn permit_of(tool: &str) -> String {
    format!(
        "permit (principal, action == Action::{}, resource)",
        literal(tool)
    )
}

fn for_endpoint(endpoint: &Endpoint) -> Narrow {
    Narrow {
        title: endpoint.to_string(),
        condition: format!(
            "context.input.host == {} &&\n  context.input.port == {}",
            literal(&endpoint.host),
            endpoint.port
        ),
    }
}

fn for_hosts(input: &Value, asked: &[Endpoint], groups: &HostGroups) -> Vec<Narrow> {
    let Ok(first) = Endpoint::deserialize(input) else {
        return Vec::new();
    };
    let asked = if asked.is_empty() {
        std::slice::from_ref(&first)
    } else {
        asked
    };
    let Endpoint { host, port } = &first;
    let on_port = format!("&&\n  context.input.port == {port}");
    let mut found = vec![any_of(asked.iter().map(for_endpoint).collect())];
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

fn for_files(query: &Query<'_>, judgement: &Judgement) -> Narrow {
    let mut each = Vec::new();
    for piece in asked_pieces(query, judgement) {
        if let Piece::File(_, file) = piece {
            let [path, kind] = ["path", "kind"]
                .map(|name| file.get(name).and_then(Value::as_str).unwrap_or_default());
            each.push(Narrow {
                title: format!("{path} being {kind}"),
                condition: format!(
                    "context.input.path == {} && context.input.kind == {}",
                    literal(path),
                    literal(kind)
                ),
            });
        }
    }
    any_of(each)
}

fn any_of(each: Vec<Narrow>) -> Narrow {
    let (titles, conditions): (Vec<_>, Vec<_>) = each
        .into_iter()
        .map(|one| (one.title, one.condition))
        .unzip();
    Narrow {
        title: titles.join(", "),
        condition: conditions.join(" ||\n  "),
    }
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
    let pieces = asked_pieces(query, judgement);
    let parts: Vec<_> = pieces.into_iter().filter_map(Piece::command).collect();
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
