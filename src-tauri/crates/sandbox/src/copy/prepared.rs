//! What a folder's set-up makes: keeping it out of the review, and handing it to later runs.
//!
//! It travels as an archive that the sandbox itself packs and unpacks, so the host never has to
//! walk what an installer has written.

use super::{
    Context, UNREADABLE, UNWRITABLE, WorkingCopy,
    ignore_rules::{IgnoreRules, is_cache},
    open, tree,
};
use crate::platform;
use paddock_core::prelude::*;
use std::{collections::HashSet, fs, io, path::Path};

/// In the sandbox's home.
const ARCHIVE: &str = ".paddock-prepared.tar";
const SET_UP: &str = "set_up";

impl WorkingCopy {
    /// Its arguments are the paths that were made in the workspace. Status 1 says only that the
    /// home changed meanwhile, as the archive makes it.
    pub const PACK: &str = r#"tar -cf ~/.paddock-prepared.tar --exclude=.paddock-prepared.tar \
        --exclude=agent/.cache/pip --exclude=agent/.npm/_cacache \
        --exclude=agent/.cargo/config.toml \
        -C / -- "${HOME#/}" "${@/#/workspace/}"; (($? < 2))"#;
    /// The archive is the very file that other runs use, so it is removed before anything else.
    pub const UNPACK: &str =
        "exec < ~/.paddock-prepared.tar; rm ~/.paddock-prepared.tar && tar -x -C /";

    /// Of files and folders alike.
    pub fn all_paths(&self) -> Result<HashSet<String>> {
        let mut paths = HashSet::new();
        self.walk(&mut |path, _| paths.insert(path.to_owned()))?;
        Ok(paths)
    }

    /// Takes what is new since `before` for ignored, and takes back every other change. Returns
    /// the new paths, and those that were put back.
    pub fn settle_set_up(&self, before: &HashSet<String>) -> Result<(Vec<String>, Vec<String>)> {
        let rules = IgnoreRules::of(&self.manifest().context(UNREADABLE)?);
        let files = open(&self.files()).context(UNREADABLE)?;
        let mut made = Vec::new();
        let mut prepared = Vec::new();
        self.walk(&mut |path, is_folder| {
            if before.contains(path) {
                return true;
            }
            if tree::folders_of(path)
                .next()
                .is_none_or(|parent| before.contains(parent))
            {
                made.push(path.to_owned());
            }
            // What the agent later puts into an ordinary folder is its work, whoever made that.
            let is_whole =
                !is_folder || is_cache(&format!("{path}/")) || rules.leave_out(&files, path, true);
            if is_whole {
                prepared.push(path.to_owned());
            }
            !is_whole
        })?;
        self.edit_manifest(|manifest| manifest.prepared.extend(prepared))?;
        let id = format!("{SET_UP}_{}", paddock_core::new_id());
        let mut checkpoints = self.checkpoints()?;
        if checkpoints.take(&id)?.changes.files == 0 {
            return Ok((made, Vec::new()));
        }
        Ok((
            made,
            checkpoints.rewind(&HashSet::from([id]), SET_UP)?.paths,
        ))
    }

    /// `visit` is told whether the path is a folder, and says whether to enter it.
    fn walk(&self, visit: &mut dyn FnMut(&str, bool) -> bool) -> Result<()> {
        let mut visit =
            |path: &str, found| Ok(visit(path, matches!(found, tree::Found::Folder(_))));
        open(&self.files())
            .and_then(|files| tree::walk(&files, &mut visit))
            .context(UNREADABLE)
    }

    /// `None` for anything but a file or a link.
    pub fn digest_of(&self, path: &str) -> Option<String> {
        let content = tree::look(&open(&self.files()).ok()?, path).ok()??;
        Some(paddock_core::digest(content.bytes))
    }

    /// The sandbox's home, unless the folder's runs share one.
    pub fn home(&self) -> std::path::PathBuf {
        self.store.join("home")
    }

    /// Puts a kept archive where `UNPACK` finds it.
    pub fn lend_archive(&self, kept: &Path) -> io::Result<()> {
        // Its time says when it was last of use.
        fs::File::options()
            .append(true)
            .open(kept)?
            .set_modified(std::time::SystemTime::now())?;
        fs::hard_link(kept, self.home().join(ARCHIVE))
    }

    /// Takes the archive that `PACK` has made.
    pub fn keep_archive(&self, kept: &Path) -> io::Result<()> {
        let mut packed = platform::open_regular(&open(&self.home())?, ARCHIVE)?;
        let draft = kept.with_extension(paddock_core::new_id());
        let mut file = fs::File::create(&draft)?;
        let copied = io::copy(&mut packed, &mut file).and_then(|_| file.sync_all());
        platform::set_mode(&file, 0o644)?;
        copied
            .and_then(|()| fs::rename(&draft, kept))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    pub fn remove_archive(&self) -> Result<()> {
        match fs::remove_file(self.home().join(ARCHIVE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed.context(UNWRITABLE),
        }
    }
}
