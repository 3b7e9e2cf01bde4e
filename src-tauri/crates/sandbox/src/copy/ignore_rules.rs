//! The ignore rules that a copy started with. The agent's later edits to them hide nothing.

use super::{
    manifest::{GitHistory, Manifest},
    tree,
};
use cap_std::fs::Dir;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use paddock_core::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    path::Path,
    sync::LazyLock,
};

/// Installed packages and caches, for a folder in which git has no say.
const DEFAULT_LIST: &str = ".venv/\nvenv/\nnode_modules/\ntarget/\n__pycache__/\n.pytest_cache/\n\
                            .mypy_cache/\n.ruff_cache/\n.tox/\n.gradle/\n.next/\n.cache/\n\
                            *.egg-info/\n.DS_Store\n";

static CACHES: LazyLock<Gitignore> = LazyLock::new(|| compile(DEFAULT_LIST));

/// Whether an ignored path is a usual by-product of running things. A folder's ends in a slash.
pub(super) fn is_cache(path: &str) -> bool {
    let name = path.trim_end_matches('/');
    // Source can be called `target` too, but hardly at the top, beside a build's manifest.
    let may_be_source = name.ends_with("/target");
    !may_be_source
        && CACHES
            .matched_path_or_any_parents(name, path.ends_with('/'))
            .is_ignore()
}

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
    with_default_list: bool,
    /// Paths that no rule covers, with everything below them.
    exempt: Vec<String>,
    /// Paths that count as ignored, whatever the rules say.
    prepared: BTreeSet<String>,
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
            with_default_list,
            exempt: Vec::new(),
            prepared: BTreeSet::new(),
        }
    }

    /// The rules for what the agent adds to a copy.
    pub fn of(manifest: &Manifest) -> Self {
        let outside_git = manifest.history == GitHistory::NoRepository;
        Self {
            exempt: manifest.included.clone(),
            prepared: manifest.prepared.clone(),
            ..Self::new(manifest.ignore.clone(), outside_git)
        }
    }

    /// Whether a new path stays out of the review. As in git, a folder's rule holds for all in it.
    pub fn leave_out(&self, files: &Dir, path: &str, is_folder: bool) -> bool {
        let is_below = |exempt: &String| Path::new(path).starts_with(exempt);
        if self.exempt.iter().any(is_below) {
            return false;
        }
        tree::folders_of(path)
            .chain([path])
            .any(|name| self.prepared.contains(name))
            || self.ignores(path, is_folder)
            || tree::folders_of(path).any(|folder| self.ignores(folder, true))
            || (is_folder && ignores_itself(files, path))
    }

    /// Takes in the `.gitignore` of a folder below `root`. Later rules win over earlier ones.
    pub fn add_folder(&mut self, root: &Dir, folder: &str) {
        let Some(text) = gitignore_in(root, folder) else {
            return;
        };
        let full = format!("{}{folder}", self.sources.prefix);
        let key = full.trim_end_matches('/');
        let rules = self.sources.by_folder.entry(key.into()).or_default();
        rules.extend(["\n", text.as_str()]);
        self.compiled.insert(key.into(), compile(rules));
    }

    pub fn ignores(&self, path: &str, is_folder: bool) -> bool {
        let full = format!("{}{path}", self.sources.prefix);
        for folder in tree::folders_of(&full).chain([""]) {
            if let Some(rules) = self.compiled.get(folder)
                && let Some(below) = full.strip_prefix(folder)
            {
                let verdict = rules.matched(below.trim_start_matches('/'), is_folder);
                if !verdict.is_none() {
                    return verdict.is_ignore();
                }
            }
        }
        self.with_default_list && CACHES.matched(path, is_folder).is_ignore()
    }
}

fn gitignore_in(root: &Dir, folder: &str) -> Option<String> {
    let path = format!("{folder}/.gitignore");
    let file = tree::look(root, path.trim_start_matches('/')).ok()??;
    Some(String::from_utf8_lossy(&file.bytes).into())
}

/// Test runners and virtual environments put a `.gitignore` of `*` into the folder that they make.
fn ignores_itself(files: &Dir, folder: &str) -> bool {
    let text = gitignore_in(files, folder).unwrap_or_default();
    text.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .eq(["*"])
}

/// A pattern that cannot be read matches nothing, as in git.
fn compile(text: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for line in text.lines() {
        let _ = builder.add_line(None, line.trim_start_matches('\u{feff}'));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
