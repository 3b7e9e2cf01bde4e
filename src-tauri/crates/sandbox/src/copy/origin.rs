//! Whether the user's folder is still the one that was copied, and on the same branch.

use super::{
    Context, WorkingCopy,
    comparison::Comparison,
    git::{Head, Repository},
    open,
};
use crate::platform;
use cap_std::fs::Dir;
use paddock_core::prelude::*;
use std::path::Path;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Origin {
    inode: Option<u64>,
    head: Option<Head>,
}

impl Origin {
    /// What the folder had checked out when it was last copied or written to.
    pub fn commit(&self) -> Option<String> {
        self.head.as_ref()?.commit.clone()
    }

    pub fn of(folder: &Path) -> Self {
        let metadata = open(folder).and_then(|folder| folder.dir_metadata());
        Self {
            inode: metadata.as_ref().ok().and_then(platform::inode),
            head: Repository::around(folder).and_then(|repository| repository.head()),
        }
    }
}

impl WorkingCopy {
    /// Takes the user's word that the folder, as it is now, is where the changes belong.
    pub fn accept_folder(&self) -> Result<()> {
        self.edit_manifest(|manifest| manifest.origin = Origin::of(&self.folder))
    }
}

impl Comparison<'_> {
    /// Why nothing may pass between the copy and the folder for now.
    pub fn mismatch(&self, folder: &Dir) -> Option<String> {
        let then = &self.manifest.origin;
        let now = Origin::of(&self.copy.folder);
        // A folder that was restored from a backup has another inode too, but it has the files.
        let is_another = match then.inode {
            Some(inode) => now.inode != Some(inode),
            None => !self.manifest.base.is_empty(),
        };
        let paths = self.manifest.base.keys();
        let mut first_names = paths.filter_map(|path| path.split('/').next());
        if is_another && !first_names.any(|name| folder.symlink_metadata(name).is_ok()) {
            let folder = self.copy.folder.display();
            return Some(format!(
                "{folder} is not the folder that this run copied: it has none of its files."
            ));
        }
        let then = then.head.as_ref()?;
        let now = now.head?;
        // A branch that was just made from the first has the same files.
        let tip = || Repository::around(&self.copy.folder)?.tip_of(then.branch.as_ref()?);
        let agrees = now.branch == then.branch
            || now.commit == then.commit
            || (now.commit.is_some() && now.commit == tip());
        if agrees {
            return None;
        }
        Some(format!(
            "This run began on {then}, and the folder is now on {now}."
        ))
    }

    /// The user's folder, for an Apply or an undo.
    pub fn open_for_writing(&mut self) -> Result<Dir> {
        let cannot_open = format!("Cannot open {}", self.copy.folder.display());
        let folder = open(&self.copy.folder).context(cannot_open)?;
        if let Some(mismatch) = self.mismatch(&folder) {
            let message = format!("{mismatch} Nothing was written.");
            let remedy =
                "Put the folder back as it was, or choose to use it as it is now (--here).";
            return Err(Problem::new(Code::Workspace, message).remedy(remedy));
        }
        self.manifest.origin = Origin::of(&self.copy.folder);
        self.clear_drafts(&folder);
        Ok(folder)
    }
}
