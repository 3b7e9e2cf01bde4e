//! Reading the user's repository and adding a branch to it, without running git.

mod commit;
mod conversion;
mod history;
mod pack;

pub(super) use commit::{Edit, NewCommit};
pub(super) use history::History;

use super::{Forbids, ignore_rules::IgnoreSources, tree};
use gix::ObjectId;
use paddock_core::user_file::RealPath;
use paddock_core::{prelude::*, tool_kind::ToolKind};

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt, fs, io,
    path::{Path, PathBuf},
    time::Instant,
};

/// New run looks into the history while someone types, and a run reads all of it anyway.
const OUTLOOK_TIME: Duration = Duration::from_secs(1);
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
    /// Files that policy keeps from the agent, and that the history would reveal.
    pub tracked_secrets: Vec<String>,
}

impl RepositoryOutlook {
    pub fn of(folder: &Path, forbids: Forbids<'_>) -> Self {
        let mut outlook = Self::default();
        let Some(repository) = Repository::around(folder) else {
            return outlook;
        };
        let deadline = Instant::now() + OUTLOOK_TIME;
        if !repository.prefix.is_empty() {
            outlook.root = Some(repository.root.display().to_string());
            return outlook;
        }
        let mut note_secret = |path: &str| {
            if forbids(ToolKind::Read, path).is_some() {
                outlook.tracked_secrets.push(path.into());
            }
        };
        // A history that cannot be read is withheld anyway.
        let _ = repository.history(&mut note_secret, &|| Instant::now() > deadline);
        outlook.tracked_secrets.sort();
        outlook
    }
}

/// What a folder has checked out.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    /// `None` if it is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub commit: Option<String>,
}

impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.branch {
            Some(branch) => write!(f, "the branch {}", branch.trim_start_matches("refs/heads/")),
            None => write!(
                f,
                "the commit {:.8}",
                self.commit.as_deref().unwrap_or_default()
            ),
        }
    }
}

/// The versions that git has of the files below the user's folder.
pub(super) struct Committed {
    git: gix::Repository,
    pub head: Ids,
    index: HashMap<String, ObjectId>,
}

/// Of one commit's files, by their paths.
pub(super) struct Ids(HashMap<String, ObjectId>);

impl Ids {
    /// Much quicker than reading git's version, and any thread can ask.
    pub fn has(&self, path: &str, bytes: &[u8]) -> bool {
        let id = gix::objs::compute_hash(gix::hash::Kind::Sha1, gix::objs::Kind::Blob, bytes);
        id.is_ok_and(|id| self.0.get(path) == Some(&id))
    }
}

impl Committed {
    pub fn in_head(&self, path: &str) -> Option<Vec<u8>> {
        self.blob(*self.head.0.get(path)?)
    }

    pub fn in_index(&self, path: &str) -> Option<Vec<u8>> {
        self.blob(*self.index.get(path)?)
    }

    fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        Some(self.git.find_blob(id).ok()?.take_data())
    }
}

pub(super) struct Repository {
    root: PathBuf,
    /// Holds HEAD and the index. In a linked worktree it differs from `common`.
    own: PathBuf,
    common: PathBuf,
    /// From the root to the user's folder.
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
            if !own.join("HEAD").exists() {
                return None;
            }
            let to_common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
            let common = own.join(to_common.trim());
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

    /// The repository of a submodule, or any other whose root is this folder inside the user's.
    /// One whose data lies elsewhere on this computer is none of the run's business.
    pub fn inner(&self, path: &str) -> Option<Self> {
        let inner = Self::around(&self.root.join(path)).filter(Self::can_stand_alone)?;
        let outer = [self.root.real_path().ok()?, self.common.real_path().ok()?];
        let is_within = |folder: &Path| {
            folder
                .real_path()
                .is_ok_and(|real| outer.iter().any(|outer| real.starts_with(outer)))
        };
        (is_within(&inner.own) && is_within(&inner.common)).then_some(inner)
    }

    /// Tracked paths below the user's folder, with the folders that lead to them.
    /// `None` if the index cannot be read.
    pub fn tracked(&self) -> Option<HashSet<String>> {
        let mut paths = HashSet::new();
        for (path, _) in self.staged()? {
            paths.extend(tree::folders_of(&path).map(String::from));
            paths.insert(path);
        }
        Some(paths)
    }

    /// Reads none of the settings outside the repository, and runs no program.
    fn open(&self) -> io::Result<gix::Repository> {
        let options = gix::open::Options::isolated().open_path_as_is(true);
        let mut git = gix::open_opts(&self.own, options).map_err(io_error)?;
        git.objects.ignore_replacements = true;
        Ok(git)
    }

    pub fn head(&self) -> Option<Head> {
        let git = self.open().ok()?;
        Some(Head {
            branch: git.head_name().ok()?.map(|name| name.as_bstr().to_string()),
            commit: git.head_id().ok().map(|id| id.to_string()),
        })
    }

    pub fn tip_of(&self, branch: &str) -> Option<String> {
        let git = self.open().ok()?;
        Some(git.find_reference(branch).ok()?.try_id()?.to_string())
    }

    pub fn committed(&self) -> Option<Committed> {
        let git = self.open().ok()?;
        // There is none before the first commit.
        let entries = git
            .head_tree()
            .ok()
            .and_then(|tree| tree.traverse().breadthfirst.files().ok());
        let below = |entry: gix::traverse::tree::recorder::Entry| {
            Some((
                entry
                    .filepath
                    .to_string()
                    .strip_prefix(&self.prefix)?
                    .to_owned(),
                entry.oid,
            ))
        };
        Some(Committed {
            head: Ids(entries.into_iter().flatten().filter_map(below).collect()),
            git,
            index: self.staged()?.into_iter().collect(),
        })
    }

    /// The staged version of each tracked file below the user's folder. A conflict has several.
    fn staged(&self) -> Option<Vec<(String, ObjectId)>> {
        let file = self.own.join("index");
        if !file.exists() {
            return Some(Vec::new());
        }
        let index =
            gix::index::File::at(file, gix::hash::Kind::Sha1, true, Default::default()).ok()?;
        let below = |entry: &gix::index::Entry| {
            let path = String::from_utf8_lossy(entry.path(&index));
            Some((path.strip_prefix(&self.prefix)?.to_owned(), entry.id))
        };
        Some(index.entries().iter().filter_map(below).collect())
    }

    /// The rules that come from outside the user's folder.
    pub fn outer_ignore_rules(&self) -> IgnoreSources {
        let read = |file: PathBuf| {
            String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned() + "\n"
        };
        let global = ignore::gitignore::gitconfig_excludes_path()
            .map(read)
            .unwrap_or_default();
        let local = read(self.common.join("info/exclude"));
        let mut by_folder = BTreeMap::from([(String::new(), global + &local)]);
        if !self.prefix.is_empty() {
            for folder in tree::folders_of(self.prefix.trim_end_matches('/')).chain([""]) {
                let rules = read(self.root.join(folder).join(".gitignore"));
                by_folder.entry(folder.into()).or_default().push_str(&rules);
            }
        }
        IgnoreSources {
            prefix: self.prefix.clone(),
            by_folder,
        }
    }

    /// A subfolder's history would bring the rest of the repository with it.
    pub fn can_stand_alone(&self) -> bool {
        let config = fs::read_to_string(self.common.join("config"))
            .unwrap_or_default()
            .to_lowercase();
        self.prefix.is_empty() && !UNCOPYABLE.iter().any(|setting| config.contains(setting))
    }
}

fn io_error(error: impl fmt::Display) -> io::Error {
    io::Error::other(error.to_string())
}
