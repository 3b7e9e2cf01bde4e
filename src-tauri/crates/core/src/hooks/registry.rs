//! A run's hooks and plugins, in the order in which they are asked.

use super::{
    dispatch::{Answers, fire},
    events::{HookEvent, HookProvider},
    plugin::Plugin,
};
use crate::tool::Tool;
use std::sync::Arc;

/// Hooks are asked first and plugins second, each in the order of registration.
/// "After" events go the other way round.
#[derive(Default, Clone)]
pub struct Registry {
    hooks: Vec<Arc<dyn HookProvider>>,
    plugins: Vec<Arc<dyn Plugin>>,
}

impl Registry {
    pub fn add_hook(&mut self, provider: Arc<dyn HookProvider>) {
        self.hooks.push(provider);
    }

    pub fn add_plugin(&mut self, plugin: Arc<dyn Plugin>) {
        self.plugins.push(plugin);
    }

    pub fn is_empty(&self) -> bool {
        self.hooks.is_empty() && self.plugins.is_empty()
    }

    pub fn plugins(&self) -> &[Arc<dyn Plugin>] {
        &self.plugins
    }

    pub fn tools(&self) -> Vec<Arc<dyn Tool>> {
        self.plugins
            .iter()
            .flat_map(|plugin| plugin.tools())
            .collect()
    }

    pub(crate) fn hook_providers(&self) -> Vec<&dyn HookProvider> {
        self.hooks.iter().map(AsRef::as_ref).collect()
    }

    pub(crate) fn plugin_providers(&self) -> Vec<&dyn HookProvider> {
        self.plugins
            .iter()
            .map(|plugin| plugin.as_ref() as _)
            .collect()
    }

    pub(crate) async fn fire(&self, event: &mut impl HookEvent) -> Answers {
        let mut providers = self.hook_providers();
        for plugin in &self.plugins {
            if plugin.has_last_word() {
                providers.insert(0, plugin.as_ref());
            } else {
                providers.push(plugin.as_ref());
            }
        }
        fire(providers, event).await
    }
}
