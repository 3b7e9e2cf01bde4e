//! Reading policy files into named rules.

use crate::bounds::{measure, with_full_stack};
use crate::paths::never_matches;
use cedar_policy::{ActionConstraint, Effect, Entities, Policy, PolicyId, PolicySet};
use paddock_core::policy::{Rule, Rulebook};
use paddock_core::prelude::*;
use paddock_core::problem::root_cause;
use paddock_core::tool_kind::ToolKind;
use paddock_core::tool_name::STRANDS_SHELL;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use unicode_normalization::{UnicodeNormalization, is_nfc};

#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    /// A preset's name or a file's path.
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Refuses the file.
    Error,
    /// The rule does not fit a tool's arguments, so it would fail on some calls.
    Mismatch,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Diagnostic {
    pub severity: Severity,
    pub file: String,
    pub line: usize,
    /// Offsets in UTF-16 code units, as an editor counts.
    pub from: usize,
    pub to: usize,
    pub message: String,
}

impl Source {
    pub(crate) fn diagnostic(
        &self,
        severity: Severity,
        bytes: Range<usize>,
        message: String,
    ) -> Diagnostic {
        let units = |offset| {
            self.text
                .get(..offset)
                .unwrap_or(&self.text)
                .encode_utf16()
                .count()
        };
        let file = self.name.clone();
        let line = self.line(bytes.start);
        Diagnostic {
            severity,
            file,
            line,
            from: units(bytes.start),
            to: units(bytes.end),
            message,
        }
    }

    pub(crate) fn report(&self, severity: Severity, error: &dyn miette::Diagnostic) -> Diagnostic {
        let label = error.labels().and_then(|mut labels| labels.next());
        let bytes = label
            .as_ref()
            .map_or(0..0, |label| label.offset()..label.offset() + label.len());
        let hint = label
            .as_ref()
            .and_then(|label| label.label())
            .map(str::to_owned);
        let details = hint
            .into_iter()
            .chain(error.help().map(|help| help.to_string()));
        self.diagnostic(
            severity,
            bytes,
            details.fold(error.to_string(), |message, detail| {
                format!("{message}; {detail}")
            }),
        )
    }

    fn line(&self, offset: usize) -> usize {
        1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count()
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, line {}: {}", self.file, self.line, self.message)
    }
}

/// Why a policy with these errors is not used.
fn refusal(errors: &[Diagnostic]) -> Problem {
    let lines: Vec<_> = errors.iter().take(5).map(Diagnostic::to_string).collect();
    Problem::new(
        Code::Policy,
        format!("The policy cannot be used. {}", lines.join("\n")),
    )
    .remedy("Correct the file, or choose another policy.")
}

/// What a permit's `@requireApproval` says.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Asks {
    Never,
    UnlessGranted,
    Always,
}

#[derive(Debug, Clone)]
pub(crate) struct RuleFacts {
    pub name: String,
    pub effect: Effect,
    pub asks: Asks,
    /// Keeps the names of deciding rules in the order of their files.
    pub position: usize,
}

/// Rules sorted by the tools that they can apply to, since Cedar spends time on every rule that it is given.
#[derive(Debug, Clone, Default)]
pub(crate) struct Selection {
    by_tool: HashMap<String, PolicySet>,
    any_tool: PolicySet,
}

impl Selection {
    pub fn for_tool(&self, tool: &str) -> &PolicySet {
        self.by_tool.get(tool).unwrap_or(&self.any_tool)
    }

    fn add(&mut self, policy: &Policy) -> Result<(), String> {
        let add_to =
            |set: &mut PolicySet| set.add(policy.clone()).map_err(|error| error.to_string());
        let Some(tools) = tools_of(policy) else {
            return self
                .by_tool
                .values_mut()
                .chain([&mut self.any_tool])
                .try_for_each(add_to);
        };
        tools.into_iter().try_for_each(|tool| {
            add_to(
                self.by_tool
                    .entry(tool)
                    .or_insert_with(|| self.any_tool.clone()),
            )
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct RuleSet {
    pub(crate) all: Selection,
    pub(crate) forbids: Selection,
    pub(crate) entities: Entities,
    pub(crate) facts: HashMap<PolicyId, RuleFacts>,
    /// Each tool that a forbid or an asking rule names, with that rule's name.
    pub(crate) guarded: Vec<(String, String)>,
    /// How many operators the longest rule has.
    pub(crate) longest: usize,
    pub rulebook: Arc<Rulebook>,
}

impl RuleSet {
    pub fn load(sources: &[Source]) -> Result<Self, Problem> {
        with_full_stack(|| Self::parse(sources)).map_err(|errors| refusal(&errors))
    }

    /// Takes principals' attributes and groups from Cedar's JSON form.
    pub fn with_entities(mut self, source: &Source) -> Result<Self, Problem> {
        let refuse = |why: String| {
            Problem::new(
                Code::Policy,
                format!("The entities in {} cannot be used: {why}", source.name),
            )
        };
        let mut json: Value =
            serde_json::from_str(&source.text).map_err(|error| refuse(error.to_string()))?;
        flatten(&mut json);
        self.entities =
            Entities::from_json_value(json, None).map_err(|error| refuse(root_cause(&error)))?;
        if self
            .entities
            .iter()
            .any(|entity| entity.uid().type_name().basename() == "Action")
        {
            return Err(refuse(
                "groups of actions are not supported; list the tools in the rule".into(),
            ));
        }
        Ok(self)
    }

    /// The rules that only one of two sets has. A call that none of them touches gets the same verdict from both.
    pub fn difference(&self, other: &Self) -> Result<Self, Problem> {
        let texts = |set: &Self| {
            set.rulebook
                .rules
                .iter()
                .map(|rule| rule.text.clone())
                .collect::<HashSet<_>>()
        };
        let own = texts(self);
        let others = texts(other);
        let sources: Vec<_> = own
            .symmetric_difference(&others)
            .map(|text| Source {
                name: String::new(),
                text: text.clone(),
            })
            .collect();
        Ok(Self {
            entities: self.entities.clone(),
            ..Self::load(&sources)?
        })
    }

    pub(crate) fn parse(sources: &[Source]) -> Result<Self, Vec<Diagnostic>> {
        let mut set = Self::default();
        let mut rules = Vec::new();
        let mut errors = Vec::new();
        for source in sources {
            set.longest = set.longest.max(measure(&source.text).unwrap_or_default());
            for (policy, bytes) in parse_file(source)? {
                match set.add(source, &policy, bytes.start) {
                    Ok(name) => rules.push(Rule {
                        name,
                        text: source.text.get(bytes).unwrap_or_default().into(),
                    }),
                    Err(message) => errors.push(source.diagnostic(Severity::Error, bytes, message)),
                }
            }
        }
        let all_text: String = rules
            .iter()
            .flat_map(|rule| [&rule.name, "\0", &rule.text, "\0"])
            .collect();
        let version = paddock_core::digest(all_text).chars().take(16).collect();
        set.rulebook = Arc::new(Rulebook { version, rules });
        if errors.is_empty() {
            Ok(set)
        } else {
            Err(errors)
        }
    }

    fn add(&mut self, source: &Source, policy: &Policy, offset: usize) -> Result<String, String> {
        let asks = read_annotations(policy)?;
        if let Some(fault) = never_matches(policy).filter(|_| is_a_guard(policy)) {
            return Err(fault);
        }
        let file = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = policy.annotation("id").filter(|id| !id.is_empty());
        let by_line = format!("{file}:{}", source.line(offset));
        let on_this_line = |rule: &&RuleFacts| {
            rule.name
                .strip_prefix(&by_line)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        };
        let name = name.map(str::to_owned).unwrap_or_else(|| {
            match self.facts.values().filter(on_this_line).count() {
                0 => by_line.clone(),
                earlier => format!("{by_line}#{}", earlier + 1),
            }
        });
        let position = self.facts.len();
        let id = PolicyId::new(position.to_string());
        let policy = in_flat_form(policy, id.clone())?;
        self.facts.insert(
            id,
            RuleFacts {
                name: name.clone(),
                effect: policy.effect(),
                asks,
                position,
            },
        );
        if is_a_guard(&policy) {
            self.guarded.extend(
                tools_of(&policy)
                    .into_iter()
                    .flatten()
                    .map(|tool| (tool, name.clone())),
            );
        }
        if policy.effect() == Effect::Forbid {
            self.forbids.add(&policy)?;
        }
        self.all.add(&policy)?;
        Ok(name)
    }
}

/// `None` for a rule about every tool.
fn tools_of(policy: &Policy) -> Option<HashSet<String>> {
    let actions = match policy.action_constraint() {
        ActionConstraint::Any => return None,
        ActionConstraint::Eq(action) => vec![action],
        ActionConstraint::In(actions) => actions,
    };
    Some(
        actions
            .iter()
            .map(|action| action.id().unescaped().to_owned())
            .collect(),
    )
}

/// Whether the rule holds calls back, so that harm comes of its never matching.
pub(crate) fn is_a_guard(policy: &Policy) -> bool {
    policy.effect() == Effect::Forbid || policy.annotation("requireApproval").is_some()
}

/// Each rule with its place in the text, in the order of the text.
pub(crate) fn parse_file(source: &Source) -> Result<Vec<(Policy, Range<usize>)>, Vec<Diagnostic>> {
    let refuse = |bytes, message: &str| {
        Err(vec![source.diagnostic(
            Severity::Error,
            bytes,
            message.into(),
        )])
    };
    if let Err((offset, limit)) = measure(&source.text) {
        return refuse(offset..offset + 1, limit);
    }
    let set = source.text.parse::<PolicySet>();
    let set = set.map_err(|errors| {
        errors
            .iter()
            .map(|error| source.report(Severity::Error, error))
            .collect::<Vec<_>>()
    })?;
    if let Some(template) = set.templates().next() {
        let bytes = template
            .as_ref()
            .loc()
            .map_or(0..0, |place| place.start()..place.end());
        return refuse(
            bytes,
            "a template (?principal, ?resource) is never linked, so it would never apply",
        );
    }
    let place = |policy: &Policy| {
        policy
            .as_ref()
            .loc()
            .map_or(0..0, |place| place.start()..place.end())
    };
    let mut policies: Vec<_> = set
        .policies()
        .map(|policy| (policy.clone(), place(policy)))
        .collect();
    policies.sort_by_key(|(_, bytes)| bytes.start);
    Ok(policies)
}

fn read_annotations(policy: &Policy) -> Result<Asks, String> {
    let mut asks = Asks::Never;
    for annotation in policy.annotations() {
        match annotation {
            ("id" | "description", _) => {}
            ("requireApproval", _) if policy.effect() == Effect::Forbid => {
                return Err(
                    "@requireApproval belongs on a permit; no person can override a forbid".into(),
                );
            }
            ("requireApproval", "" | "true") => asks = Asks::UnlessGranted,
            ("requireApproval", "always") => asks = Asks::Always,
            ("requireApproval", other) => {
                return Err(format!(
                    "@requireApproval takes no value or \"always\", not \"{other}\""
                ));
            }
            (other, _) => {
                return Err(format!(
                    "unknown annotation @{other}; use @id, @description or @requireApproval"
                ));
            }
        }
    }
    Ok(asks)
}

/// Rewrites the other spellings that Strands accepts (a namespace, `sandbox_shell`), and decomposed letters,
/// to the one that requests use.
pub(crate) fn in_flat_form(policy: &Policy, id: PolicyId) -> Result<Policy, String> {
    let text = policy.to_string();
    if !is_nfc(&text) {
        let composed = Policy::parse(Some(id.clone()), text.nfc().collect::<String>());
        return in_flat_form(&composed.map_err(|error| error.to_string())?, id);
    }
    let written = policy.to_json().map_err(|error| error.to_string())?;
    let mut flat = written.clone();
    flatten(&mut flat);
    if flat == written {
        Ok(policy.new_id(id))
    } else {
        Policy::from_json(Some(id), flat).map_err(|error| error.to_string())
    }
}

fn flatten(node: &mut Value) {
    match node {
        Value::Array(items) => items.iter_mut().for_each(flatten),
        Value::Object(fields) => {
            for key in fields
                .contains_key("id")
                .then_some("type")
                .into_iter()
                .chain(["entity_type"])
            {
                if let Some(Value::String(name)) = fields.get_mut(key) {
                    *name = without_namespace(name).into();
                }
            }
            let text = |key| fields.get(key).and_then(Value::as_str);
            let usual_id = match (text("type"), text("id")) {
                (Some("Action"), Some(STRANDS_SHELL)) => Some(ToolKind::Shell.usual_tool()),
                (Some("Resource"), Some("default")) => Some("agent"),
                _ => None,
            };
            fields.extend(usual_id.map(|id| ("id".to_owned(), id.into())));
            fields.values_mut().for_each(flatten);
        }
        _ => {}
    }
}

pub(crate) fn without_namespace(type_name: &str) -> &str {
    type_name.rsplit("::").next().unwrap_or(type_name)
}
