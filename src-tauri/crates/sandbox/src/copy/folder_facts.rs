//! Looking into the user's folder, to help them set a run up.

use super::{Forbids, WorkingCopy, git::Repository, ignore_rules::is_cache, open, tree::name_of};
use globset::{GlobBuilder, GlobSetBuilder};
use paddock_core::user_file::with_slashes;
use paddock_core::{prelude::*, tool_kind::ToolKind};
use std::path::Path;

const MOST_OFFERED: usize = 30;
const MAX_OFFERED_BYTES: u64 = 256 << 10;
/// What editors and compilers leave behind, and no project needs in order to run.
const LITTER: [&str; 12] = [
    ".pyc",
    ".log",
    ".swp",
    "~",
    ".o",
    ".orig",
    ".rej",
    ".bak",
    ".tmp",
    ".coverage",
    ".iml",
    "Thumbs.db",
];
const MOST_COMPLETIONS: usize = 20;
const MOST_SEARCHED: usize = 100_000;

impl WorkingCopy {
    /// Small ignored files that lie among the source, and that a copy would lack.
    pub fn ignored_files(&self, forbids: Forbids<'_>) -> Vec<String> {
        let survey = open(&self.folder).and_then(|folder| self.survey(&folder));
        let is_small = |path: &str| {
            let found = self.folder.join(path).symlink_metadata();
            found.is_ok_and(|found| found.is_file() && found.len() <= MAX_OFFERED_BYTES)
        };
        let mut paths: Vec<_> = survey
            .unwrap_or_default()
            .ignored
            .into_iter()
            .filter(|path| !is_cache(path) && !LITTER.iter().any(|end| path.ends_with(end)))
            .filter(|path| is_small(path) && forbids(ToolKind::Read, path).is_none())
            .collect();
        paths.sort();
        paths.truncate(MOST_OFFERED);
        paths
    }
}

/// The files that git tracks and that one of the patterns covers. A `*` stays within a name.
pub fn tracked_matching(folder: &Path, patterns: &[String]) -> Result<Vec<String>> {
    if patterns.is_empty() {
        return Ok(Vec::new());
    }
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        let glob = GlobBuilder::new(pattern.trim_start_matches("./"))
            .literal_separator(true)
            .build();
        set.add(glob.explain(Code::Config, "A pattern in fixtures cannot be used")?);
    }
    let set = set
        .build()
        .explain(Code::Config, "The fixtures cannot be used")?;
    let tracked = Repository::around(folder).and_then(|repository| repository.tracked());
    let mut paths: Vec<_> = tracked
        .into_iter()
        .flatten()
        .filter(|path| set.is_match(path))
        .collect();
    paths.sort();
    Ok(paths)
}

/// Paths that hold what was typed, the likeliest first. A folder's ends in a slash.
pub fn complete_paths(folder: &Path, typed: &str) -> Vec<String> {
    let typed = typed.to_lowercase();
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false)
        .require_git(false)
        .filter_entry(|entry| entry.file_name() != ".git");
    let mut found = Vec::new();
    for entry in walk.build().flatten().skip(1).take(MOST_SEARCHED) {
        let Some(path) = entry.path().strip_prefix(folder).ok().map(with_slashes) else {
            continue;
        };
        let lower = path.to_lowercase();
        if lower.contains(&typed) {
            let begins_so = name_of(&lower).starts_with(&typed) || lower.starts_with(&typed);
            let slash = if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                "/"
            } else {
                ""
            };
            found.push((!begins_so, path.len(), format!("{path}{slash}")));
        }
    }
    found.sort();
    found
        .into_iter()
        .take(MOST_COMPLETIONS)
        .map(|(.., path)| path)
        .collect()
}
