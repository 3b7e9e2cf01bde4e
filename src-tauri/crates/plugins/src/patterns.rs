//! The hooks that are set up in the configuration, and the plugin that denies or steers by rule.

use crate::{
    Masker, Secrets,
    rules::{
        HookRule, Pattern,
        RuleAction::{Abort, Deny, Rewrite, Steer},
        Seen, first_match,
    },
};
use paddock_core::{
    hooks::{
        AfterModelCall, AfterToolCall, BeforePrompt, BeforeToolCall, Flow, HookProvider, Plugin,
    },
    message::{spoken_text, tool_calls},
    prelude::*,
    text::for_each_string,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HookSettings {
    /// A name may end in `*`.
    pub blocked_tools: Vec<String>,
    /// Unset, what is surely a secret is masked.
    /// `true` adds what is likely one, and `false` masks neither.
    pub mask_secrets: Option<bool>,
    pub mask_personal_data: bool,
    /// Regular expressions for more that is to be masked in results.
    #[ts(type = "Array<string>")]
    pub mask_patterns: Vec<Pattern>,
    pub rules: Vec<HookRule>,
}

impl HookSettings {
    /// It has no keys and no salt yet.
    pub fn masker(&self) -> Masker {
        let secrets = match self.mask_secrets {
            None => Secrets::Sure,
            Some(true) => Secrets::Likely,
            Some(false) => Secrets::None,
        };
        let patterns = self.mask_patterns.iter().map(|pattern| pattern.0.clone());
        Masker {
            secrets,
            personal_data: self.mask_personal_data,
            patterns: patterns.collect(),
            ..Masker::default()
        }
    }
}

/// Cancels, rewrites and aborts.
pub struct HookPatterns(pub HookSettings);

impl HookPatterns {
    fn aborts(&self, seen: Seen<'_>) -> Flow {
        first_match(&self.0.rules, &[Abort], seen)
    }

    fn rewriters(&self) -> impl Iterator<Item = &HookRule> {
        self.0.rules.iter().filter(|rule| rule.action == Rewrite)
    }
}

#[async_trait]
impl HookProvider for HookPatterns {
    fn name(&self) -> &str {
        "hooks"
    }

    async fn before_prompt(&self, event: &mut BeforePrompt<'_>) -> Result<Flow> {
        let mut flow = self.aborts(Seen::Prompt(&event.text));
        if flow != Flow::Continue {
            return Ok(flow);
        }
        for rule in self.rewriters() {
            if rule.matches(Seen::Prompt(&event.text)) {
                rule.rewrite(&mut event.text);
                flow = rule.flow();
            }
        }
        Ok(flow)
    }

    async fn before_tool_call(&self, event: &mut BeforeToolCall<'_>) -> Result<Flow> {
        let call = event.call();
        let mut flow = self.aborts(Seen::Arguments(call));
        if flow != Flow::Continue {
            return Ok(flow);
        }
        let blocked = &self.0.blocked_tools;
        if blocked.iter().any(|name| call.is_covered_by(name)) {
            return Ok(Flow::Cancel(format!("{} is blocked.", call.tool)));
        }
        for rule in self.rewriters() {
            if rule.matches(Seen::Arguments(event.call())) {
                let target = match rule.argument_in(&event.input) {
                    Some(name) => event.input.get_mut(name),
                    None => Some(&mut event.input),
                };
                if let Some(target) = target {
                    for_each_string(target, &mut |text| rule.rewrite(text));
                }
                flow = rule.flow();
            }
        }
        Ok(flow)
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        let call = event.call();
        let content = &mut event.output.content;
        let mut flow = self.aborts(Seen::Result(call, content));
        if flow != Flow::Continue {
            return Ok(flow);
        }
        for rule in self.rewriters() {
            if rule.matches(Seen::Result(call, content)) {
                rule.rewrite(content);
                flow = rule.flow();
            }
        }
        Ok(flow)
    }

    async fn after_model_call(&self, event: &mut AfterModelCall<'_>) -> Result<Flow> {
        Ok(match (event.reply, event.side_request) {
            (Some(reply), None) if tool_calls(&reply.blocks).next().is_none() => {
                self.aborts(Seen::Answer(&spoken_text(&reply.blocks)))
            }
            _ => Flow::Continue,
        })
    }
}

/// Guidance that has the model try again is left to [`crate::Steering`], which caps the retries.
pub struct PolicyControl(pub Vec<HookRule>);

impl Plugin for PolicyControl {}

#[async_trait]
impl HookProvider for PolicyControl {
    fn name(&self) -> &str {
        "policy-control"
    }

    async fn before_prompt(&self, event: &mut BeforePrompt<'_>) -> Result<Flow> {
        Ok(first_match(
            &self.0,
            &[Deny, Steer],
            Seen::Prompt(&event.text),
        ))
    }

    async fn before_tool_call(&self, event: &mut BeforeToolCall<'_>) -> Result<Flow> {
        Ok(first_match(&self.0, &[Deny], Seen::Arguments(event.call())))
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        Ok(first_match(
            &self.0,
            &[Deny, Steer],
            Seen::Result(event.call(), &event.output.content),
        ))
    }
}
