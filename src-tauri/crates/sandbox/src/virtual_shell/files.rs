//! The file tools' work in the virtual shell, through a handle that cannot leave the copy.

use crate::{
    copy::{
        tree::{self, Content, Found},
        write::{self, Writer},
    },
    platform,
    worker::{FILE_TIME, too_large, too_slow},
};
use cap_std::{ambient_authority, fs::Dir};
use paddock_core::{
    encoding::Transcoder,
    problem::root_cause,
    sandbox::{MAX_FILE_BYTES, SandboxError},
};
use std::{
    io::{self, BufRead, BufReader, ErrorKind},
    path::Path,
    time::Instant,
};

const MAX_LINKS: usize = 40;
const LIST_DEPTH: usize = 3;

type Result<T> = std::result::Result<T, SandboxError>;

pub(super) struct Files(Dir);

fn refused(path: &str, why: &str) -> SandboxError {
    SandboxError::Refused(format!("{path} {why}."))
}

fn failure(path: &str) -> impl Fn(io::Error) -> SandboxError {
    move |error| SandboxError::Refused(format!("{path}: {}", root_cause(&error)))
}

impl Files {
    pub fn open(copy: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(copy, ambient_authority()).map(Self)
    }

    /// Like `realpath -m`: the path need not exist.
    pub fn resolve(&self, path: &str) -> Result<String> {
        if path.contains('\0') {
            return Err(SandboxError::Refused(
                "A path cannot hold a NUL character.".into(),
            ));
        }
        let outside = || refused(path, "leads outside the workspace");
        if path.starts_with('/') {
            return Err(outside());
        }
        let mut done = Vec::<String>::new();
        let mut links = 0;
        let mut rest: Vec<_> = path.rsplit('/').map(str::to_owned).collect();
        while let Some(name) = rest.pop() {
            match name.as_str() {
                "" | "." => continue,
                ".." => {
                    done.pop().ok_or_else(outside)?;
                }
                name if !platform::is_plain_name(name) => {
                    return Err(refused(path, "is no name that this system can have"));
                }
                _ => done.push(name),
            }
            if let Ok(target) = self.0.read_link_contents(done.join("/")) {
                links += 1;
                let target = target.to_str().ok_or_else(outside)?;
                if target.starts_with('/') || links > MAX_LINKS {
                    return Err(outside());
                }
                done.pop();
                rest.extend(target.rsplit('/').map(str::to_owned));
            }
        }
        if done.is_empty() {
            return Ok(".".into());
        }
        Ok(done.join("/"))
    }

    fn regular(&self, path: &str) -> Result<Option<Content>> {
        match self.0.symlink_metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Ok(metadata) if metadata.is_dir() => Err(SandboxError::IsFolder(path.into())),
            Ok(metadata) if !metadata.is_file() => Err(refused(path, "is not a regular file")),
            Ok(metadata) if metadata.len() > MAX_FILE_BYTES as u64 => Err(too_large()),
            _ => tree::look(&self.0, path).map_err(failure(path)),
        }
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.regular(path)?.map(|content| content.bytes))
    }

    pub fn write(&self, path: &str, bytes: Vec<u8>) -> Result<()> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large());
        }
        let mode = self.regular(path)?.and_then(|old| old.mode);
        Writer::default()
            .write(&self.0, path, &Content::file(bytes, mode))
            .map_err(failure(path))
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        match self.0.symlink_metadata(path) {
            Err(_) => Err(refused(path, "does not exist")),
            Ok(metadata) if metadata.is_dir() => Err(SandboxError::IsFolder(path.into())),
            Ok(_) => write::delete(&self.0, path).map_err(failure(path)),
        }
    }

    pub fn list(&self, path: &str, most: usize, skipped: &[String]) -> Result<Option<Vec<String>>> {
        let mut entries = Vec::new();
        let exists = self.walk(path, skipped, &mut |entry, is_folder| {
            let depth = entry.split('/').count();
            let slash = if is_folder { "/" } else { "" };
            entries.push((depth, format!("{entry}{slash}")));
            depth < LIST_DEPTH
        })?;
        entries.sort();
        let shallowest = entries.into_iter().take(most).map(|(_, entry)| entry);
        Ok(exists.then(|| shallowest.collect()))
    }

    pub fn files(
        &self,
        path: &str,
        most: usize,
        skipped: &[String],
    ) -> Result<Option<Vec<String>>> {
        let is_file = |path: &str| {
            self.0
                .symlink_metadata(path)
                .is_ok_and(|found| found.is_file())
        };
        let mut files = Vec::from_iter(is_file(path).then(|| path.to_owned()));
        let exists = self.walk(path, skipped, &mut |entry, _| {
            let whole = format!("{path}/{entry}");
            if is_file(&whole) {
                files.push(whole.trim_start_matches("./").into());
            }
            files.len() < most
        })?;
        Ok(exists.then_some(files))
    }

    /// Its bytes as UTF-8, or `None` unless it is text.
    pub fn open_text(&self, path: &str) -> Option<Box<dyn BufRead>> {
        let mut file = BufReader::new(platform::open_regular(&self.0, path).ok()?);
        if !file.fill_buf().ok()?.contains(&0) {
            return Some(Box::new(file));
        }
        let (transcoder, text) = Transcoder::to_utf8(self.read(path).ok()??);
        transcoder
            .is_utf16()
            .then(|| Box::new(io::Cursor::new(text)) as _)
    }

    /// `visit` says whether to enter a folder. Returns whether anything is at `path`.
    fn walk(
        &self,
        path: &str,
        skipped: &[String],
        visit: &mut dyn FnMut(&str, bool) -> bool,
    ) -> Result<bool> {
        let Ok(folder) = self.0.open_dir(path) else {
            return Ok(self.0.exists(path));
        };
        let started = Instant::now();
        let walked = tree::walk(&folder, &mut |entry, found| {
            if started.elapsed() >= FILE_TIME {
                return Err(ErrorKind::TimedOut.into());
            }
            let is_skipped = skipped.iter().any(|name| Path::new(entry).ends_with(name));
            Ok(visit(entry, matches!(found, Found::Folder(_))) && !is_skipped)
        });
        match walked {
            Ok(()) => Ok(true),
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(too_slow()),
            Err(error) => Err(failure(path)(error)),
        }
    }
}
