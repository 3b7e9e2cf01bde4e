//! Reading the user's repository, without running git.

use super::Forbids;
use super::ignore_rules::IgnoreSources;
use super::review::Change;
use super::tree::{self, Content};
use crate::platform;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{fs, io};
use ts_rs::TS;

/// Written in place of the user's, whose remote addresses can hold tokens and whose settings can name programs.
const CLEAN_CONFIG: &str =
    "[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n\tbare = false\n";
/// Repositories that need more than their objects and refs.
const UNCOPYABLE: [&str; 5] = [
    "objectformat",
    "refstorage",
    "partialclone",
    "promisor",
    "sparsecheckout",
];

/// What a folder's repository means for its copy.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct RepositoryOutlook {
    /// Set if the folder lies below it, in which case the copy has no history.
    pub root: Option<String>,
    /// Tracked files that policy keeps from the agent, and that the history would reveal.
    pub tracked_secrets: Vec<String>,
}

impl RepositoryOutlook {
    pub fn of(folder: &Path, forbids: Forbids<'_>) -> Self {
        let Some(repository) = Repository::around(folder) else {
            return Self::default();
        };
        if !repository.prefix.is_empty() {
            return Self {
                root: Some(repository.root.display().to_string()),
                ..Self::default()
            };
        }
        let is_secret =
            |path: &String| forbids("read_file", path).is_some() && folder.join(path).is_file();
        let mut tracked_secrets: Vec<_> = repository
            .tracked()
            .into_iter()
            .flatten()
            .filter(is_secret)
            .collect();
        tracked_secrets.sort();
        Self {
            root: None,
            tracked_secrets,
        }
    }
}

/// The version that git has of each tracked file below the user's folder.
pub(super) struct Index(HashMap<String, gix_hash::ObjectId>);

impl Index {
    /// Whether a change deletes, or puts back to git's version, a file that git does not have as the user had it.
    pub fn loses_uncommitted_work(&self, change: &Change) -> bool {
        let in_git = |content: &Content| {
            let mut hasher = gix_hash::hasher(gix_hash::Kind::Sha1);
            hasher.update(format!("blob {}\0", content.bytes.len()).as_bytes());
            hasher.update(&content.bytes);
            hasher
                .try_finalize()
                .is_ok_and(|id| self.0.get(&change.path) == Some(&id))
        };
        change.new.as_ref().is_none_or(in_git)
            && change.base.as_ref().is_some_and(|base| !in_git(base))
    }
}

pub(super) struct Repository {
    root: PathBuf,
    /// Holds HEAD and the index. In a linked worktree it differs from `common`.
    own: PathBuf,
    common: PathBuf,
    prefix: String,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(|root| {
            let marker = root.join(".git");
            let own = match fs::read_to_string(&marker) {
                Ok(text) => root.join(text.strip_prefix("gitdir:")?.trim()),
                Err(_) => marker,
            };
            own.join("HEAD").exists().then_some(())?;
            let common = fs::read_to_string(own.join("commondir"))
                .map_or_else(|_| own.clone(), |text| own.join(text.trim()));
            let prefix = folder
                .strip_prefix(root)
                .ok()?
                .iter()
                .map(|name| format!("{}/", name.to_string_lossy()))
                .collect();
            Some(Self {
                root: root.into(),
                own,
                common,
                prefix,
            })
        })
    }

    /// Tracked paths below the user's folder, with the folders that lead to them. `None` if the index cannot be read.
    pub fn tracked(&self) -> Option<HashSet<String>> {
        let Index(files) = self.index()?;
        Some(
            files
                .keys()
                .flat_map(|path| tree::folders_of(path).chain([path.as_str()]))
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn index(&self) -> Option<Index> {
        let file = self.own.join("index");
        if !file.exists() {
            return Some(Index(HashMap::new()));
        }
        let index =
            gix_index::File::at(file, gix_hash::Kind::Sha1, true, Default::default()).ok()?;
        let below = |entry: &gix_index::Entry| {
            Some((
                String::from_utf8_lossy(entry.path(&index))
                    .strip_prefix(&self.prefix)?
                    .to_owned(),
                entry.id,
            ))
        };
        Some(Index(index.entries().iter().filter_map(below).collect()))
    }

    /// The rules that come from outside the user's folder.
    pub fn outer_ignore_rules(&self) -> IgnoreSources {
        let read = |file: PathBuf| {
            String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned() + "\n"
        };
        let global = ignore::gitignore::gitconfig_excludes_path()
            .map(read)
            .unwrap_or_default();
        let mut sources = IgnoreSources {
            prefix: self.prefix.clone(),
            ..Default::default()
        };
        sources.by_folder.insert(
            String::new(),
            global + &read(self.common.join("info/exclude")),
        );
        if !self.prefix.is_empty() {
            for folder in tree::folders_of(self.prefix.trim_end_matches('/')).chain([""]) {
                sources
                    .by_folder
                    .entry(folder.into())
                    .or_default()
                    .push_str(&read(self.root.join(folder).join(".gitignore")));
            }
        }
        sources
    }

    /// A subfolder's history would bring the rest of the repository with it.
    pub fn can_stand_alone(&self) -> bool {
        let config = fs::read_to_string(self.common.join("config"))
            .unwrap_or_default()
            .to_lowercase();
        self.prefix.is_empty() && !UNCOPYABLE.iter().any(|setting| config.contains(setting))
    }

    /// Makes `target` a repository that refers to nothing outside itself.
    pub fn copy_history(&self, target: &Path) -> io::Result<()> {
        for folder in ["", "objects", "refs", "info"] {
            make_folder(&target.join(folder))?;
        }
        let mut stores = vec![self.common.join("objects")];
        let mut copied = HashSet::new();
        while let Some(store) = stores.pop() {
            if store.canonicalize().is_ok_and(|real| copied.insert(real)) {
                let alternates =
                    fs::read_to_string(store.join("info/alternates")).unwrap_or_default();
                stores.extend(
                    alternates
                        .lines()
                        .filter(|line| !line.starts_with('#'))
                        .map(|line| store.join(line)),
                );
                copy_children(&store, &target.join("objects"), &|name| name != "info")?;
            }
        }
        copy_children(&self.common, target, &|name| {
            matches!(name, "refs" | "packed-refs" | "shallow")
        })?;
        copy_children(&self.common.join("info"), &target.join("info"), &|name| {
            name == "exclude"
        })?;
        copy_children(&self.own, target, &|name| {
            matches!(name, "HEAD" | "index") || name.starts_with("sharedindex.")
        })?;
        fs::write(target.join("config"), CLEAN_CONFIG)?;
        platform::give_to_agent(&target.join("config"))
    }
}

pub(super) fn make_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)?;
    platform::give_to_agent(path)
}

/// Copies, never links: the agent could write through a hard link into the user's objects.
fn copy_children(from: &Path, to: &Path, wanted: &dyn Fn(&str) -> bool) -> io::Result<()> {
    for entry in fs::read_dir(from).into_iter().flatten() {
        let entry = entry?;
        let (kind, target) = (entry.file_type()?, to.join(entry.file_name()));
        if !wanted(&entry.file_name().to_string_lossy()) {
            continue;
        }
        if kind.is_dir() {
            make_folder(&target)?;
            copy_children(&entry.path(), &target, &|_| true)?;
        } else if kind.is_file() && !target.exists() {
            fs::copy(entry.path(), &target)?;
            platform::give_to_agent(&target)?;
        }
    }
    Ok(())
}
