//! The tools that exist, against which the names in guards are checked.
//! A guard that can match nothing is refused.

use crate::{HookRule, HookSettings};
use paddock_core::{
    event::Ending,
    hooks::{AdvicePoint, Flow, HookProvider, Plugin, PluginContext},
    prelude::*,
    tool_kind::{MCP_PREFIX, ToolSpec},
    tool_name::{fits, nearest, possible_names},
};

pub struct Catalogue {
    /// Also those that are switched off, or that only some sandboxes offer.
    pub tools: Vec<ToolSpec>,
    /// What an MCP server offers is known only once it runs.
    pub servers: Vec<String>,
}

impl Catalogue {
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.tools.iter().flat_map(possible_names)
    }

    fn may_name_an_mcp_tool(&self, written: &str) -> bool {
        written == "mcp__*"
            || self.servers.iter().any(|server| {
                let prefix = format!("mcp__{server}__");
                written.starts_with(&prefix) || fits(written, &prefix)
            })
    }

    /// `place` is the setting in which the name is written.
    pub fn check_name(&self, place: &str, written: &str) -> Result<(), String> {
        if self.may_name_an_mcp_tool(written) || self.names().any(|name| fits(written, name)) {
            return Ok(());
        }
        let servers: Vec<_> = self
            .servers
            .iter()
            .map(|server| format!("mcp__{server}__*"))
            .collect();
        let known = self.names().chain(servers.iter().map(String::as_str));
        let (meant, _) = nearest(written, known).unwrap_or_default();
        Err(format!(
            "{place} names \"{written}\", which is no tool. The nearest is \"{meant}\""
        ))
    }

    pub fn check_hooks(&self, settings: &HookSettings) -> Result<(), String> {
        for name in &settings.blocked_tools {
            self.check_name("blocked_tools", name)?;
        }
        for rule in &settings.rules {
            self.check_rule(rule)?;
        }
        Ok(())
    }

    fn check_rule(&self, rule: &HookRule) -> Result<(), String> {
        for name in &rule.tools {
            self.check_name("a rule", name)?;
        }
        let Some(argument) = rule.argument.as_deref() else {
            return Ok(());
        };
        let covers_all = rule.tools.is_empty();
        let is_mcp = |name: &String| self.may_name_an_mcp_tool(name);
        if !self.servers.is_empty() && (covers_all || rule.tools.iter().any(is_mcp)) {
            return Ok(());
        }
        let is_named = |name: &str| rule.tools.iter().any(|written| fits(written, name));
        let mut arguments = Vec::new();
        for tool in &self.tools {
            if !covers_all && !possible_names(tool).into_iter().any(is_named) {
                continue;
            }
            // A tool that declares no arguments may take any.
            let Some(Value::Object(declared)) = tool.schema.get("properties") else {
                return Ok(());
            };
            for name in declared.keys() {
                if name == argument || (name == "file_text" && argument == "content") {
                    return Ok(());
                }
                arguments.push(name.as_str());
            }
        }
        match nearest(argument, arguments) {
            Some((meant, _)) => Err(format!(
                "a rule names the argument \"{argument}\", which its tools do not take. \
                 The nearest is \"{meant}\""
            )),
            None => Ok(()),
        }
    }
}

/// Tells the user of the guards that match nothing, where that is no reason to refuse them.
pub struct IdleGuards {
    /// Every tool name that a guard has written.
    pub names: Vec<String>,
    /// What was found when the plugins were loaded.
    pub warnings: Vec<String>,
}

impl HookProvider for IdleGuards {
    fn name(&self) -> &str {
        "hooks"
    }
}

#[async_trait]
impl Plugin for IdleGuards {
    async fn advise(
        &self,
        point: AdvicePoint<'_>,
        context: &PluginContext<'_>,
    ) -> Result<Flow, Ending> {
        if !matches!(point, AdvicePoint::BeforeModel) {
            return Ok(Flow::Continue);
        }
        for warning in &self.warnings {
            context.warn_for_now(warning.clone());
        }
        for written in &self.names {
            let Some((server, _)) = written
                .strip_prefix(MCP_PREFIX)
                .and_then(|rest| rest.split_once("__"))
            else {
                continue;
            };
            let prefix = format!("mcp__{server}__");
            let conversation = context.conversation();
            let names = conversation.tools.iter().map(|tool| tool.name.as_str());
            let offered: Vec<_> = names.filter(|name| name.starts_with(&prefix)).collect();
            if !offered.iter().any(|name| fits(written, name))
                && let Some((meant, _)) = nearest(written, offered)
            {
                context.warn_for_now(format!(
                    "A guard names \"{written}\", which {server} does not offer. \
                     The nearest is \"{meant}\"."
                ));
            }
        }
        Ok(Flow::Continue)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_that_can_match_nothing_is_refused_with_the_nearest_name() {
        let shell = ToolSpec {
            name: "sandbox_bash".into(),
            description: String::new(),
            kind: paddock_core::tool_kind::ToolKind::Shell,
            schema: json!({ "properties": { "command": {} } }),
        };
        let catalogue = Catalogue {
            tools: vec![shell],
            servers: vec!["mail".into()],
        };
        for name in ["Bash", "sandbox_*", "*", "mcp__mail__send", "mcp__*"] {
            assert_eq!(catalogue.check_name("here", name), Ok(()));
        }
        assert!(
            catalogue
                .check_name("here", "sandbox-bash")
                .unwrap_err()
                .ends_with("\"sandbox_bash\"")
        );
        assert!(
            catalogue
                .check_name("here", "mcp__mial__*")
                .unwrap_err()
                .ends_with("\"mcp__mail__*\"")
        );
        let rule = json!({
            "on": "arguments",
            "tools": ["Bash"],
            "argument": "cmd",
            "pattern": "x",
            "action": "deny",
        });
        assert!(
            catalogue
                .check_rule(&serde_json::from_value(rule).unwrap())
                .unwrap_err()
                .ends_with("\"command\"")
        );
    }
}
