//! The ignore rules that a copy started with. The agent's later edits to them hide nothing.

use super::tree;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// Installed packages and caches.
const DEFAULT_LIST: &str = ".venv/\nvenv/\nnode_modules/\ntarget/\n__pycache__/\n.pytest_cache/\n.mypy_cache/\n\
                            .ruff_cache/\n.tox/\n.gradle/\n.next/\n.cache/\n*.egg-info/\n.DS_Store\n";

#[derive(Default, Clone, Serialize, Deserialize)]
pub(super) struct IgnoreSources {
    /// From the repository's root to the user's folder, with a final slash unless it is empty.
    pub prefix: String,
    /// The rules of each folder, by its path from the repository's root.
    pub by_folder: BTreeMap<String, String>,
}

pub(super) struct IgnoreRules {
    pub sources: IgnoreSources,
    compiled: HashMap<String, Gitignore>,
    default_list: Option<Gitignore>,
    /// Paths that no rule covers, with everything below them.
    pub exempt: Vec<String>,
}

impl IgnoreRules {
    pub fn new(sources: IgnoreSources, with_default_list: bool) -> Self {
        let compiled = sources
            .by_folder
            .iter()
            .map(|(folder, text)| (folder.clone(), compile(text)))
            .collect();
        Self {
            sources,
            compiled,
            exempt: Vec::new(),
            default_list: with_default_list.then(|| compile(DEFAULT_LIST)),
        }
    }

    /// `folder` is relative to the user's folder. Later rules win over earlier ones.
    pub fn add(&mut self, folder: &str, text: &str) {
        let key = format!("{}{folder}", self.sources.prefix)
            .trim_end_matches('/')
            .to_owned();
        let rules = self.sources.by_folder.entry(key.clone()).or_default();
        rules.extend(["\n", text]);
        self.compiled.insert(key, compile(rules));
    }

    pub fn cover(&self, path: &str, is_folder: bool) -> bool {
        if self
            .exempt
            .iter()
            .any(|exempt| std::path::Path::new(path).starts_with(exempt))
        {
            return false;
        }
        let full = format!("{}{path}", self.sources.prefix);
        let own = tree::folders_of(&full).chain([""]).filter_map(|folder| {
            let below = full.strip_prefix(folder)?.trim_start_matches('/');
            Some(self.compiled.get(folder)?.matched(below, is_folder))
        });
        let mut verdicts = own.chain(
            self.default_list
                .iter()
                .map(|list| list.matched(path, is_folder)),
        );
        verdicts
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    }
}

/// A pattern that cannot be read matches nothing, as in git.
fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.lines() {
        let _ = builder.add_line(None, line.trim_start_matches('\u{feff}'));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
