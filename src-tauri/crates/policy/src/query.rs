//! Putting a call to Cedar.

use crate::{
    bounds::with_stack_for,
    paths::{file_facts, is_outside, with_absolute_path},
    rules::{RuleFacts, RuleSet, Selection, without_namespace},
    shell::{self, Part},
    values::cedar_value,
};
use cedar_policy::{
    AuthorizationError, Authorizer, Context, EntityId, EntityTypeName, EntityUid, PolicySet,
    Request, RestrictedExpression,
};
use paddock_core::{
    policy::{PolicyRequest, Span},
    tool_kind::ToolKind,
    tool_name::CallView,
};
use serde_json::{Value, json};
use std::sync::LazyLock;

pub(crate) const ANONYMOUS: &str = r#"User::"anonymous""#;

static ACTION: LazyLock<Option<EntityTypeName>> = LazyLock::new(|| "Action".parse().ok());
static RESOURCE: LazyLock<Option<EntityUid>> =
    LazyLock::new(|| r#"Resource::"agent""#.parse().ok());
static ANONYMOUS_USER: LazyLock<Option<EntityUid>> = LazyLock::new(|| ANONYMOUS.parse().ok());

/// A rule that applies to a request, or that could not be evaluated for it.
pub(crate) struct Hit<'a> {
    pub rule: &'a RuleFacts,
    pub error: Option<String>,
}

/// What is judged on its own.
#[derive(Clone, Copy)]
pub(crate) enum Piece<'a> {
    Whole,
    Command(&'a Part),
    /// One of a step's changed files, with its place among them.
    File(usize, &'a Value),
}

impl<'a> Piece<'a> {
    /// How a judgement marks it.
    pub fn span(self) -> Option<Span> {
        match self {
            Self::Whole => None,
            Self::Command(part) => Some(part.span),
            Self::File(index, _) => Some(Span {
                from: index,
                to: index + 1,
            }),
        }
    }

    pub fn command(self) -> Option<&'a Part> {
        match self {
            Self::Command(part) => Some(part),
            _ => None,
        }
    }
}

pub(crate) struct Query<'a> {
    pub tool: &'a str,
    pub kind: ToolKind,
    pub input: &'a Value,
    principal: EntityUid,
    session: RestrictedExpression,
    sandbox: RestrictedExpression,
    fixture: bool,
    pub is_connected: bool,
    /// Empty unless the tool is the shell.
    parts: Vec<Part>,
}

/// The written form of a principal, or `None` if `type_name` is no Cedar type.
pub fn principal(type_name: &str, id: &str) -> Option<String> {
    let type_name = without_namespace(type_name).parse().ok()?;
    Some(EntityUid::from_type_name_and_id(type_name, EntityId::new(id)).to_string())
}

impl<'a> Query<'a> {
    pub fn new(request: &'a PolicyRequest) -> Option<Self> {
        let principal = match request.principal.as_deref()? {
            ANONYMOUS => ANONYMOUS_USER.clone()?,
            written => written.parse().ok()?,
        };
        let kind = request.tool_kind.or_released(&request.tool);
        let parts = match (kind, request.input.get("command")) {
            (ToolKind::Shell, Some(Value::String(line))) => shell::parts(line),
            _ => Vec::new(),
        };
        Some(Self {
            tool: &request.tool,
            kind,
            input: &request.input,
            principal,
            session: cedar_value(&request.session.clone().into())?,
            sandbox: cedar_value(&json!(request.sandbox))?,
            fixture: request.fixture,
            is_connected: request.sandbox.kind == paddock_core::sandbox::Place::CONNECTED,
            parts,
        })
    }

    /// The call of the usual file tool that this one amounts to.
    pub fn stands_for(&self) -> Option<(ToolKind, Value)> {
        let call = CallView {
            tool: self.tool,
            kind: self.kind,
            input: self.input,
        };
        let kind = call.stands_for()?;
        let text = |name| self.input.get(name).cloned().unwrap_or_else(|| "".into());
        let input = match kind {
            _ if self.kind != ToolKind::Editor => self.input.clone(),
            ToolKind::Read => json!({ "path": text("path") }),
            ToolKind::Write => json!({ "path": text("path"), "content": text("file_text") }),
            _ => json!({
                "path": text("path"),
                "old_str": text("old_str"),
                "new_str": text("new_str"),
            }),
        };
        Some((kind, input))
    }

    pub fn recast<'b>(&self, kind: ToolKind, input: &'b Value) -> Query<'b> {
        Query {
            tool: kind.usual_tool(),
            kind,
            input,
            principal: self.principal.clone(),
            session: self.session.clone(),
            is_connected: self.is_connected,
            sandbox: self.sandbox.clone(),
            fixture: self.fixture,
            parts: Vec::new(),
        }
    }

    /// Whether some part of the line may run in another directory than the working copy's top.
    pub fn changes_directory(&self) -> bool {
        self.parts.iter().any(Part::changes_directory)
    }

    pub fn pieces(&self) -> Vec<Piece<'_>> {
        match self.input.get("files") {
            Some(Value::Array(files)) if self.kind == ToolKind::Change => (0..)
                .zip(files)
                .map(|(index, file)| Piece::File(index, file))
                .collect(),
            _ if self.parts.is_empty() => vec![Piece::Whole],
            _ => self.parts.iter().map(Piece::Command).collect(),
        }
    }

    /// Forbids are also tried on a path's absolute spelling, which is the one that Strands policies
    /// use.
    pub fn hits<'r>(
        &self,
        rules: &'r RuleSet,
        among: &Selection,
        piece: Piece<'_>,
    ) -> Option<Vec<Hit<'r>>> {
        let input = match piece {
            Piece::File(_, file) => file,
            _ => self.input,
        };
        let part = piece.command();
        let mut hits = self.evaluate(rules, among.for_tool(self.tool, self.kind), input, part)?;
        if let Some(absolute) = with_absolute_path(input) {
            let forbids = rules.forbids.for_tool(self.tool, self.kind);
            hits.extend(self.evaluate(rules, forbids, &absolute, part)?);
        }
        Some(hits)
    }

    fn evaluate<'r>(
        &self,
        rules: &'r RuleSet,
        set: &PolicySet,
        input: &Value,
        part: Option<&Part>,
    ) -> Option<Vec<Hit<'r>>> {
        if set.is_empty() {
            return Some(Vec::new());
        }
        let request = self.request(input, part)?;
        let response = with_stack_for(rules.longest, || {
            Authorizer::new().is_authorized(&request, set, &rules.entities)
        });
        let mut hits = Vec::new();
        for id in response.diagnostics().reason() {
            let rule = rules.facts.get(id)?;
            hits.push(Hit { rule, error: None });
        }
        for AuthorizationError::PolicyEvaluationError(error) in response.diagnostics().errors() {
            hits.push(Hit {
                rule: rules.facts.get(error.policy_id())?,
                error: Some(error.inner().to_string()),
            });
        }
        Some(hits)
    }

    fn request(&self, input: &Value, part: Option<&Part>) -> Option<Request> {
        let step = self
            .input
            .get("step")
            .filter(|_| self.kind == ToolKind::Change);
        let fields = [
            ("input", cedar_value(input)),
            ("session", Some(self.session.clone())),
            ("sandbox", Some(self.sandbox.clone())),
            (
                "file",
                file_facts(input, self.fixture, is_outside(self.input))
                    .as_ref()
                    .and_then(cedar_value),
            ),
            ("command", cedar_value(&json!(part))),
            ("step", step.and_then(cedar_value)),
        ];
        let present = fields
            .into_iter()
            .filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let context = Context::from_pairs(present).ok()?;
        let action = EntityUid::from_type_name_and_id(ACTION.clone()?, EntityId::new(self.tool));
        let principal = self.principal.clone();
        Request::new(principal, action, RESOURCE.clone()?, context, None).ok()
    }
}
