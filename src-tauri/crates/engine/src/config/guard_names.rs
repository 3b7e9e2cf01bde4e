//! Checking that the guards in the configuration name tools that exist.

use super::Config;
use paddock_core::{changes::CHANGE_FILE, network::NETWORK_CONNECT};
use paddock_plugins::Catalogue;

impl Config {
    /// Those that `allowed_tools` marks with `!`. A slip in its other names only adds questions.
    fn always_asked(&self) -> impl Iterator<Item = &str> {
        self.approval
            .allowed_tools
            .iter()
            .flatten()
            .filter_map(|entry| entry.strip_prefix('!'))
    }

    fn hooked_names(&self) -> impl Iterator<Item = &str> {
        let of_rules = self.hooks.rules.iter().flat_map(|rule| &rule.tools);
        self.hooks
            .blocked_tools
            .iter()
            .chain(of_rules)
            .chain(&self.steering.tools)
            .map(String::as_str)
    }

    pub fn guarded_names(&self) -> Vec<String> {
        self.hooked_names()
            .chain(self.always_asked())
            .map(str::to_owned)
            .collect()
    }

    /// The error names the first guard that can match nothing.
    pub fn check_guards(&self, catalogue: &Catalogue) -> Result<(), String> {
        if self.hooked_names().any(|name| name == NETWORK_CONNECT) {
            return Err(format!(
                "hooks never see {NETWORK_CONNECT}, which is no tool. Forbid it in the policy"
            ));
        }
        if self.guarded_names().iter().any(|name| name == CHANGE_FILE) {
            return Err(format!(
                "{CHANGE_FILE} is no tool, and only the policy can guard it"
            ));
        }
        catalogue.check_hooks(&self.hooks)?;
        for name in &self.steering.tools {
            catalogue.check_name("tools under [steering]", name)?;
        }
        for name in self.always_asked() {
            catalogue.check_name("allowed_tools", name)?;
        }
        Ok(())
    }
}
