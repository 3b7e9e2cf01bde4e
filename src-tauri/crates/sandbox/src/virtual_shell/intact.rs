//! Keeping the shell from damaging text that is not UTF-8.
//!
//! Its text commands decode what they read, and put U+FFFD for the bytes that they cannot. So once
//! a script has read such a file, a write with that character is refused. So is every change after
//! it, or `sed … >t; mv t file` would still empty the file.

use bashkit::{DirEntry, FileSystem, FileSystemExt, Metadata, Result};
use paddock_core::prelude::*;
use std::{
    path::{Path, PathBuf},
    sync::Mutex,
    time::SystemTime,
};

/// What one script has done so far.
#[derive(Default)]
pub(super) struct Watch {
    undecodable: Option<PathBuf>,
    /// Why changes are refused.
    pub refusal: Option<String>,
}

pub(super) struct Intact {
    pub inner: Arc<dyn FileSystem>,
    pub watch: Arc<Mutex<Watch>>,
}

impl Intact {
    fn allow(&self, content: &[u8]) -> Result<()> {
        let mut watch = lock(&self.watch);
        if let Some(file) = &watch.undecodable
            && str::from_utf8(content).is_ok_and(|text| text.contains(char::REPLACEMENT_CHARACTER))
        {
            let name = file.file_name().unwrap_or_default().display();
            watch.refusal = Some(format!(
                "{name} is not UTF-8, and this shell would damage it. Use edit_file."
            ));
        }
        match &watch.refusal {
            Some(why) => Err(std::io::Error::other(why.clone()).into()),
            None => Ok(()),
        }
    }
}

#[async_trait]
impl FileSystemExt for Intact {
    fn usage(&self) -> bashkit::FsUsage {
        self.inner.usage()
    }

    fn limits(&self) -> bashkit::FsLimits {
        self.inner.limits()
    }

    async fn mkfifo(&self, path: &Path, mode: u32) -> Result<()> {
        self.inner.mkfifo(path, mode).await
    }
}

#[async_trait]
impl FileSystem for Intact {
    async fn read_file(&self, path: &Path) -> Result<Vec<u8>> {
        let content = self.inner.read_file(path).await?;
        if str::from_utf8(&content).is_err() {
            lock(&self.watch).undecodable = Some(path.into());
        }
        Ok(content)
    }

    async fn write_file(&self, path: &Path, content: &[u8]) -> Result<()> {
        self.allow(content)?;
        self.inner.write_file(path, content).await
    }

    async fn append_file(&self, path: &Path, content: &[u8]) -> Result<()> {
        self.allow(content)?;
        self.inner.append_file(path, content).await
    }

    async fn remove(&self, path: &Path, recursive: bool) -> Result<()> {
        self.allow(&[])?;
        self.inner.remove(path, recursive).await
    }

    async fn rename(&self, from: &Path, to: &Path) -> Result<()> {
        self.allow(&[])?;
        self.inner.rename(from, to).await
    }

    async fn copy(&self, from: &Path, to: &Path) -> Result<()> {
        self.allow(&[])?;
        self.inner.copy(from, to).await
    }

    async fn mkdir(&self, path: &Path, recursive: bool) -> Result<()> {
        self.inner.mkdir(path, recursive).await
    }

    async fn stat(&self, path: &Path) -> Result<Metadata> {
        self.inner.stat(path).await
    }

    async fn lstat(&self, path: &Path) -> Result<Metadata> {
        self.inner.lstat(path).await
    }

    async fn read_dir(&self, path: &Path) -> Result<Vec<DirEntry>> {
        self.inner.read_dir(path).await
    }

    async fn exists(&self, path: &Path) -> Result<bool> {
        self.inner.exists(path).await
    }

    async fn symlink(&self, target: &Path, link: &Path) -> Result<()> {
        self.inner.symlink(target, link).await
    }

    async fn read_link(&self, path: &Path) -> Result<PathBuf> {
        self.inner.read_link(path).await
    }

    async fn chmod(&self, path: &Path, mode: u32) -> Result<()> {
        self.inner.chmod(path, mode).await
    }

    async fn set_modified_time(&self, path: &Path, time: SystemTime) -> Result<()> {
        self.inner.set_modified_time(path, time).await
    }
}
