//! Copying the history that the branches, tags and index lead to, and nothing else.
//!
//! A repository also holds stashes, rewritten commits and files that were staged once. Those are
//! where a secret lingers after its owner has taken it out, so they stay behind.

use super::{Repository, io_error, pack};
use crate::platform;
use gix::{ObjectId, objs::Kind, odb::pack::cache::lru::MemoryCappedHashmap};
use paddock_core::user_file::RealPath;
use std::time::SystemTime;
use std::{
    collections::{BTreeMap, HashSet},
    fs, io,
    path::{Path, PathBuf},
};

/// In place of the user's, whose remotes can hold tokens and whose settings can name programs.
const CLEAN_CONFIG: &str = "[core]\n\trepositoryformatversion = 0\n\tbare = false\n";
/// The settings that decide whether a file counts as changed.
const CARRIED_SETTINGS: [&str; 4] = ["filemode", "autocrlf", "eol", "symlinks"];
/// Each names the commits of an operation that has stopped at a conflict.
const OPEN_HEADS: [&str; 3] = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
const COPIED_REFS: [&str; 3] = ["refs/heads/", "refs/remotes/", "refs/tags/"];
const CACHE_BYTES: usize = 16 << 20;

pub(in crate::copy) struct History<'a> {
    repository: &'a Repository,
    git: gix::Repository,
    refs: BTreeMap<String, ObjectId>,
    objects: HashSet<ObjectId>,
    /// When the index was written.
    staged_at: Option<SystemTime>,
    /// Each that a file has had, at any time.
    pub paths: HashSet<String>,
}

impl Repository {
    /// `on_path` hears of each path once. If `give_up` says so half-way, the result is of no use.
    pub fn history(
        &self,
        on_path: &mut dyn FnMut(&str),
        give_up: &dyn Fn() -> bool,
    ) -> io::Result<History<'_>> {
        let staged_at = self.staged_at();
        let mut git = self.open()?;
        git.objects
            .set_pack_cache(|| Box::new(MemoryCappedHashmap::new(CACHE_BYTES)));
        let refs = refs_of(&git)?;
        let mut paths = HashSet::new();
        let mut note = |path: &str| {
            if !paths.contains(path) {
                paths.insert(path.to_owned());
                on_path(path);
            }
        };
        let mut objects = HashSet::new();
        let staged = self.staged();
        for (path, id) in staged.ok_or_else(|| io_error("its index cannot be read"))? {
            note(&path);
            objects.insert(id);
        }
        let head = git.head_id().ok().map(gix::Id::detach);
        let open =
            OPEN_HEADS.map(|name| fs::read_to_string(self.own.join(name)).unwrap_or_default());
        let open = open.iter().flat_map(|ids| ids.lines());
        let open = open.filter_map(|id| ObjectId::from_hex(id.as_bytes()).ok());
        let tips = refs.values().copied().chain(head).chain(open);
        objects.extend(reachable(&git, tips, note, give_up)?);

        Ok(History {
            repository: self,
            git,
            refs,
            objects,
            staged_at,
            paths,
        })
    }

    fn staged_at(&self) -> Option<SystemTime> {
        fs::metadata(self.own.join("index"))
            .and_then(|index| index.modified())
            .ok()
    }
}

/// The objects that `tips` lead to. `on_file` gets each path that a file has had.
fn reachable(
    git: &gix::Repository,
    tips: impl Iterator<Item = ObjectId>,
    mut on_file: impl FnMut(&str),
    give_up: &dyn Fn() -> bool,
) -> io::Result<HashSet<ObjectId>> {
    let mut objects = HashSet::new();
    // A tree is visited under each name that it has had, since rules go by path.
    let mut visited = HashSet::new();
    let mut pending: Vec<_> = tips.map(|id| (id, String::new())).collect();
    while let Some((id, mut path)) = pending.pop()
        && !give_up()
    {
        if !visited.insert((id, path.clone())) {
            continue;
        }
        // A shallow clone lacks the parents of its oldest commits.
        let Some(object) = git.try_find_object(id).map_err(io_error)? else {
            continue;
        };
        objects.insert(id);
        match object.kind {
            Kind::Blob => {}
            Kind::Tag => {
                let target = object.into_tag().target_id().map_err(io_error)?.detach();
                pending.push((target, path));
            }
            Kind::Commit => {
                let commit = object.into_commit();
                for parent in commit.parent_ids() {
                    pending.push((parent.detach(), String::new()));
                }
                pending.push((commit.tree_id().map_err(io_error)?.detach(), path));
            }
            Kind::Tree => {
                let folder_length = path.len();
                for entry in object.into_tree().iter() {
                    let entry = entry.map_err(io_error)?;
                    path.truncate(folder_length);
                    path.push_str(&String::from_utf8_lossy(entry.filename()));
                    if entry.mode().is_tree() {
                        pending.push((entry.object_id(), format!("{path}/")));
                    } else if !entry.mode().is_commit() {
                        on_file(&path);
                        objects.insert(entry.object_id());
                    }
                }
            }
        }
    }
    Ok(objects)
}

fn refs_of(git: &gix::Repository) -> io::Result<BTreeMap<String, ObjectId>> {
    let mut refs = BTreeMap::new();
    let references = git.references().map_err(io_error)?;
    for mut reference in references.all().map_err(io_error)?.flatten() {
        let name = reference.name().as_bstr().to_string();
        if COPIED_REFS.iter().any(|start| name.starts_with(start))
            && let Ok(id) = reference.follow_to_object()
        {
            refs.insert(name, id.detach());
        }
    }
    Ok(refs)
}

impl History<'_> {
    /// Whether the user has staged or committed something since it was read.
    pub fn is_outdated(&self) -> bool {
        self.staged_at != self.repository.staged_at()
    }

    /// Makes `target` a repository that refers to nothing outside itself.
    /// It copies and never links, since the agent could write through a hard link to the original.
    pub fn copy_to(&self, target: &Path) -> io::Result<()> {
        let Repository { own, common, .. } = self.repository;
        for folder in ["objects/pack", "refs/heads", "refs/tags", "info"] {
            fs::create_dir_all(target.join(folder))?;
        }
        let mut missing = self.objects.clone();
        for store in object_stores(common) {
            self.copy_objects(&store, &target.join("objects"), &mut missing)?;
        }
        let lines: String = self
            .refs
            .iter()
            .map(|(name, id)| format!("{id} {name}\n"))
            .collect();
        fs::write(target.join("packed-refs"), lines)?;
        fs::write(target.join("config"), self.config())?;
        let copy_file = |folder: &Path, name: &str| -> io::Result<()> {
            if folder.join(name).is_file() {
                fs::copy(folder.join(name), target.join(name))?;
            }
            Ok(())
        };
        for name in ["HEAD", "index", "MERGE_MSG", "MERGE_MODE"]
            .into_iter()
            .chain(OPEN_HEADS)
        {
            copy_file(own, name)?;
        }
        // By this time git tells which files may have changed again just as they were staged.
        if let Some(time) = self.staged_at
            && let Ok(index) = fs::File::options().write(true).open(target.join("index"))
        {
            index.set_modified(time)?;
        }
        for name in names_in(own).filter(|name| name.starts_with("sharedindex.")) {
            copy_file(own, &name)?;
        }
        copy_file(common, "shallow")?;
        copy_file(common, "info/exclude")?;
        give_all_to_agent(target)
    }

    fn config(&self) -> String {
        // Such a setting is often in the user's global file, which only this way of opening reads.
        let with_global = gix::open(&self.repository.root);
        let users = with_global.as_ref().unwrap_or(&self.git).config_snapshot();
        let mut config = CLEAN_CONFIG.to_owned();
        for name in CARRIED_SETTINGS {
            if let Some(value) = users.string(format!("core.{name}").as_str())
                && value.iter().all(u8::is_ascii_alphanumeric)
            {
                config += &format!("\t{name} = {value}\n");
            }
        }
        config
    }

    /// Takes what it copies out of `missing`.
    fn copy_objects(
        &self,
        store: &Path,
        target: &Path,
        missing: &mut HashSet<ObjectId>,
    ) -> io::Result<()> {
        for name in names_in(&store.join("pack")).filter(|name| name.ends_with(".idx")) {
            pack::copy(&self.git, &store.join("pack").join(name), target, missing)?;
        }
        for folder in names_in(store).filter(|name| name.len() == 2) {
            let from = store.join(&folder);
            let to = target.join(&folder);
            for name in names_in(&from) {
                let id = ObjectId::from_hex(format!("{folder}{name}").as_bytes());
                if id.is_ok_and(|id| missing.remove(&id)) {
                    fs::create_dir_all(&to)?;
                    fs::copy(from.join(&name), to.join(&name))?;
                }
            }
        }
        Ok(())
    }
}

/// The repository's own, and those that it borrows from.
fn object_stores(common: &Path) -> Vec<PathBuf> {
    let mut stores = Vec::new();
    let mut pending = vec![common.join("objects")];
    while let Some(store) = pending.pop() {
        if let Ok(store) = store.real_path()
            && !stores.contains(&store)
        {
            let alternates = fs::read_to_string(store.join("info/alternates")).unwrap_or_default();
            for line in alternates.lines().filter(|line| !line.starts_with('#')) {
                pending.push(store.join(line));
            }
            stores.push(store);
        }
    }
    stores
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
}

fn give_all_to_agent(path: &Path) -> io::Result<()> {
    platform::give_to_agent(path)?;
    for name in names_in(path) {
        give_all_to_agent(&path.join(name))?;
    }
    Ok(())
}
