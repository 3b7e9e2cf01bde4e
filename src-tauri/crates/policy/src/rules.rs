//! Reading policy files into named rules.

use crate::{
    bounds::{measure, with_full_stack},
    paths::never_matches,
};
use cedar_policy::{ActionConstraint, Effect, Entities, Policy, PolicyId, PolicySet};
use paddock_core::{
    changes::CHANGE_FILE,
    policy::{Rule, Rulebook},
    prelude::*,
    problem::root_cause,
    tool_kind::ToolKind,
    tool_name::STRANDS_SHELL,
};
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
};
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
        let units = |offset: usize| {
            let before = self.text.get(..offset).unwrap_or(&self.text);
            before.encode_utf16().count()
        };
        Diagnostic {
            severity,
            file: self.name.clone(),
            line: self.line(bytes.start),
            from: units(bytes.start),
            to: units(bytes.end),
            message,
        }
    }

    pub(crate) fn report(&self, severity: Severity, error: &dyn miette::Diagnostic) -> Diagnostic {
        let mut bytes = 0..0;
        let mut message = error.to_string();
        if let Some(label) = error.labels().and_then(|mut labels| labels.next()) {
            bytes = label.offset()..label.offset() + label.len();
            if let Some(hint) = label.label() {
                message += &format!("; {hint}");
            }
        }
        if let Some(help) = error.help() {
            message += &format!("; {help}");
        }
        self.diagnostic(severity, bytes, message)
    }

    fn line(&self, offset: usize) -> usize {
        let before = self.text.bytes().take(offset);
        1 + before.filter(|&byte| byte == b'\n').count()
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
    let why = format!("The policy cannot be used. {}", lines.join("\n"));
    Problem::new(Code::Policy, why).remedy("Correct the file, or choose another policy.")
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

/// Rules sorted by the tools that they can apply to, since Cedar spends time on every rule that it
/// is given.
#[derive(Debug, Clone, Default)]
pub(crate) struct Selection {
    by_tool: HashMap<String, PolicySet>,
    any_tool: PolicySet,
    /// Without the rules about every tool, unless their conditions name it.
    by_name: HashMap<String, PolicySet>,
    none: PolicySet,
}

impl Selection {
    pub fn for_tool(&self, tool: &str, kind: ToolKind) -> &PolicySet {
        if kind.needs_no_permit() {
            return self.by_name.get(tool).unwrap_or(&self.none);
        }
        self.by_tool.get(tool).unwrap_or(&self.any_tool)
    }

    fn add(&mut self, policy: &Policy) -> Result<(), String> {
        let add_to =
            |set: &mut PolicySet| set.add(policy.clone()).map_err(|error| error.to_string());
        for tool in tools_of(policy).unwrap_or_else(|| tools_in_conditions(policy)) {
            add_to(self.by_name.entry(tool).or_default())?;
        }
        let Some(tools) = tools_of(policy) else {
            for set in self.by_tool.values_mut() {
                add_to(set)?;
            }
            return add_to(&mut self.any_tool);
        };
        for tool in tools {
            let entry = self.by_tool.entry(tool);
            add_to(entry.or_insert_with(|| self.any_tool.clone()))?;
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Default)]
pub struct RuleSet {
    pub(crate) all: Selection,
    pub(crate) forbids: Selection,
    pub(crate) entities: Entities,
    entities_digest: String,
    pub(crate) facts: HashMap<PolicyId, RuleFacts>,
    /// Each tool that a forbid or an asking rule names, with that rule's name.
    pub(crate) guarded: Vec<(String, String)>,
    /// How many operators the longest rule has.
    pub(crate) longest: usize,
    pub rulebook: Arc<Rulebook>,
}

impl RuleSet {
    pub fn load(sources: &[Source]) -> Result<Self> {
        with_full_stack(|| Self::parse(sources)).map_err(|errors| refusal(&errors))
    }

    /// Takes principals' attributes and groups from Cedar's JSON form.
    pub fn with_entities(mut self, source: &Source) -> Result<Self> {
        let refuse = |why: String| {
            let message = format!("The entities in {} cannot be used: {why}", source.name);
            Problem::new(Code::Policy, message)
        };
        let mut json: Value =
            serde_json::from_str(&source.text).map_err(|error| refuse(error.to_string()))?;
        flatten(&mut json);
        self.entities =
            Entities::from_json_value(json, None).map_err(|error| refuse(root_cause(&error)))?;
        self.entities_digest = paddock_core::digest(&source.text);
        for entity in self.entities.iter() {
            if entity.uid().type_name().basename() == "Action" {
                let why = "groups of actions are not supported; list the tools in the rule";
                return Err(refuse(why.into()));
            }
        }
        Ok(self)
    }

    /// Identifies the rules with their entities, unless one of them may look at the hour.
    pub fn version_without_hour(&self) -> Option<String> {
        // An escape could spell the name.
        let may_look = |rule: &Rule| {
            rule.text.contains("hour_utc") || rule.text.contains("\\u") || rule.text.contains("\\x")
        };
        let Rulebook { version, rules } = &*self.rulebook;
        (!rules.iter().any(may_look)).then(|| format!("{version} {}", self.entities_digest))
    }

    pub(crate) fn judges_changes(&self) -> bool {
        self.all.by_name.contains_key(CHANGE_FILE)
    }

    /// The rules that only one of two sets has. A call that none of them touches gets the same
    /// verdict from both.
    pub(crate) fn difference(&self, other: &Self) -> Result<Self> {
        let texts = |set: &Self| -> HashSet<String> {
            let rules = &set.rulebook.rules;
            rules.iter().map(|rule| rule.text.clone()).collect()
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
        if !errors.is_empty() {
            return Err(errors);
        }
        let all_text: String = rules
            .iter()
            .flat_map(|rule| [&rule.name, "\0", &rule.text, "\0"])
            .collect();
        let version = paddock_core::digest(all_text).chars().take(16).collect();
        set.rulebook = Arc::new(Rulebook { version, rules });
        Ok(set)
    }

    /// Returns the rule's name.
    fn add(&mut self, source: &Source, policy: &Policy, offset: usize) -> Result<String, String> {
        let asks = read_annotations(policy)?;
        if is_a_guard(policy)
            && let Some(fault) = never_matches(policy)
        {
            return Err(fault);
        }
        let name = match policy.annotation("id") {
            None | Some("") => self.name_by_line(source, offset),
            Some(id) => id.to_owned(),
        };
        let position = self.facts.len();
        let id = PolicyId::new(position.to_string());
        let policy = in_flat_form(policy, id.clone())?;
        let facts = RuleFacts {
            name: name.clone(),
            effect: policy.effect(),
            asks,
            position,
        };
        self.facts.insert(id, facts);
        if is_a_guard(&policy) {
            for tool in tools_of(&policy).unwrap_or_default() {
                self.guarded.push((tool, name.clone()));
            }
        }
        if policy.effect() == Effect::Forbid {
            self.forbids.add(&policy)?;
        }
        self.all.add(&policy)?;
        Ok(name)
    }

    /// `file:line`, and `file:line#2` for a second rule on that line.
    fn name_by_line(&self, source: &Source, offset: usize) -> String {
        let file = source.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = format!("{file}:{}", source.line(offset));
        let on_this_line = self.facts.values().filter(|rule| {
            let rest = rule.name.strip_prefix(&name);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        });
        match on_this_line.count() {
            0 => name,
            earlier => format!("{name}#{}", earlier + 1),
        }
    }
}

/// `None` for a rule about every tool.
fn tools_of(policy: &Policy) -> Option<HashSet<String>> {
    let actions = match policy.action_constraint() {
        ActionConstraint::Any => return None,
        ActionConstraint::Eq(action) => vec![action],
        ActionConstraint::In(actions) => actions,
    };
    let names = actions.iter().map(|action| action.id().unescaped());
    Some(names.map(str::to_owned).collect())
}

fn tools_in_conditions(policy: &Policy) -> HashSet<String> {
    let entities = policy.entity_literals();
    let actions = entities
        .iter()
        .filter(|entity| entity.type_name().basename() == "Action");
    actions
        .map(|action| action.id().unescaped().to_owned())
        .collect()
}

/// Whether the rule holds calls back, so that harm comes of its never matching.
pub(crate) fn is_a_guard(policy: &Policy) -> bool {
    policy.effect() == Effect::Forbid || policy.annotation("requireApproval").is_some()
}

/// Each rule with its place in the text, in the order of the text.
pub(crate) fn parse_file(source: &Source) -> Result<Vec<(Policy, Range<usize>)>, Vec<Diagnostic>> {
    let fault = |bytes, why: &str| vec![source.diagnostic(Severity::Error, bytes, why.into())];
    measure(&source.text).map_err(|(offset, limit)| fault(offset..offset + 1, limit))?;
    let set = source.text.parse::<PolicySet>().map_err(|errors| {
        errors
            .iter()
            .map(|error| source.report(Severity::Error, error))
            .collect::<Vec<_>>()
    })?;
    if let Some(template) = set.templates().next() {
        let place = template.as_ref().loc();
        let bytes = place.map_or(0..0, |place| place.start()..place.end());
        let why = "a template (?principal, ?resource) is never linked, so it would never apply";
        return Err(fault(bytes, why));
    }
    let mut policies = Vec::new();
    for policy in set.policies() {
        let place = policy.as_ref().loc();
        let bytes = place.map_or(0..0, |place| place.start()..place.end());
        policies.push((policy.clone(), bytes));
    }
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

/// Rewrites the other spellings that Strands accepts (a namespace, `sandbox_shell`), and decomposed
/// letters, to the one that requests use.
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
        Value::Array(items) => {
            for item in items {
                flatten(item);
            }
        }
        Value::Object(fields) => {
            let has_id = fields.contains_key("id");
            for (key, value) in fields.iter_mut() {
                if let Value::String(name) = value
                    && (key == "entity_type" || (key == "type" && has_id))
                {
                    *name = without_namespace(name).into();
                }
                flatten(value);
            }
            let text = |key| fields.get(key).and_then(Value::as_str);
            let usual_id = match (text("type"), text("id")) {
                (Some("Action"), Some(STRANDS_SHELL)) => ToolKind::Shell.usual_tool(),
                (Some("Resource"), Some("default")) => "agent",
                _ => return,
            };
            fields.insert("id".into(), usual_id.into());
        }
        _ => {}
    }
}

pub(crate) fn without_namespace(type_name: &str) -> &str {
    type_name.rsplit("::").next().unwrap_or(type_name)
}
