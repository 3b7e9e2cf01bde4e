//! A user's rule: where to look, for what, and what to do about it.

use paddock_core::{hooks::Flow, prelude::*, tool_name::CallView};
use regex::Regex;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t')) {
            return Err(format!(
                "the pattern {} holds a control character. \
                 In double quotes \\b is a backspace: put the pattern in single quotes",
                paddock_core::text::visible(&text)
            ));
        }
        Regex::new(&text).map(Self).map_err(|error| {
            let report = error.to_string();
            let cause = report
                .lines()
                .last()
                .unwrap_or_default()
                .replace("error: ", "");
            format!("the pattern {text} cannot be used: {cause}")
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().into()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HookRule {
    pub on: RuleSubject,
    /// Empty means every tool.
    #[serde(default)]
    pub tools: Vec<String>,
    /// Looks at this argument alone.
    pub argument: Option<String>,
    /// A regular expression.
    #[ts(type = "string")]
    pub pattern: Pattern,
    pub action: RuleAction,
    /// The reason or the guidance, for the model and the timeline.
    pub message: Option<String>,
    /// For `rewrite`. `$1` stands for the pattern's first group.
    pub replacement: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleSubject {
    Prompt,
    Arguments,
    Result,
    /// A reply in which the model calls no tool.
    Answer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RuleAction {
    Deny,
    Steer,
    Rewrite,
    Abort,
}

/// What a rule can be tried on.
#[derive(Clone, Copy)]
pub(crate) enum Seen<'a> {
    Prompt(&'a str),
    Arguments(CallView<'a>),
    /// A call, and its result's text.
    Result(CallView<'a>, &'a str),
    Answer(&'a str),
}

impl HookRule {
    /// Why the rule could never do what it says.
    pub fn fault(&self) -> Option<&'static str> {
        let on_tools = matches!(self.on, RuleSubject::Arguments | RuleSubject::Result);
        Some(match self.action {
            RuleAction::Deny | RuleAction::Rewrite if self.on == RuleSubject::Answer => {
                "a rule on answers can steer or abort"
            }
            RuleAction::Steer if self.message.is_none() => "a rule that steers needs a message",
            action if (action == RuleAction::Rewrite) != self.replacement.is_some() => {
                "a rule that rewrites needs a replacement, and no other rule takes one"
            }
            _ if self.argument.is_some() && self.on != RuleSubject::Arguments => {
                "only a rule on arguments can name an argument"
            }
            _ if !self.tools.is_empty() && !on_tools => {
                "only a rule on arguments or results can name tools"
            }
            _ => return None,
        })
    }

    pub(crate) fn matches(&self, seen: Seen<'_>) -> bool {
        let pattern = &self.pattern.0;
        match (seen, self.on) {
            (Seen::Prompt(text), RuleSubject::Prompt)
            | (Seen::Answer(text), RuleSubject::Answer) => pattern.is_match(text),
            (Seen::Result(call, content), RuleSubject::Result) => {
                covers(&self.tools, call) && pattern.is_match(content)
            }
            (Seen::Arguments(call), RuleSubject::Arguments) => {
                let target = match self.argument_in(call.input) {
                    Some(name) => call.input.get(name),
                    None => Some(call.input),
                };
                covers(&self.tools, call) && target.is_some_and(|value| occurs(pattern, value))
            }
            _ => false,
        }
    }

    /// The file editor has another name for what `write_file` calls `content`.
    pub(crate) fn argument_in(&self, input: &Value) -> Option<&str> {
        match self.argument.as_deref() {
            Some("content") if input.get("content").is_none() => Some("file_text"),
            name => name,
        }
    }

    pub(crate) fn rewrite(&self, text: &mut String) {
        let replacement = self.replacement.as_deref().unwrap_or_default();
        *text = self.pattern.0.replace_all(text, replacement).into();
    }

    pub(crate) fn flow(&self) -> Flow {
        let message = self
            .message
            .clone()
            .unwrap_or_else(|| format!("a rule matches {}", self.pattern.0));
        match self.action {
            RuleAction::Deny => Flow::Cancel(message),
            RuleAction::Steer => Flow::Steer(message),
            RuleAction::Abort => Flow::Abort(message),
            RuleAction::Rewrite => Flow::Note(format!("rewritten: {message}")),
        }
    }
}

/// The verdict of the first rule with one of these actions that matches.
/// An earlier action wins over a later one.
pub(crate) fn first_match(rules: &[HookRule], actions: &[RuleAction], seen: Seen<'_>) -> Flow {
    for &action in actions {
        for rule in rules {
            if rule.action == action && rule.matches(seen) {
                return rule.flow();
            }
        }
    }
    Flow::Continue
}

/// An empty list covers every tool.
pub(crate) fn covers(names: &[String], call: CallView<'_>) -> bool {
    names.is_empty() || names.iter().any(|name| call.is_covered_by(name))
}

fn occurs(pattern: &Regex, value: &Value) -> bool {
    match value {
        Value::String(text) => pattern.is_match(text),
        Value::Array(items) => items.iter().any(|item| occurs(pattern, item)),
        Value::Object(fields) => fields.values().any(|field| occurs(pattern, field)),
        other => pattern.is_match(&other.to_string()),
    }
}
