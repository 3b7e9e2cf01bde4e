//! Making the working copy.

use super::blobs::Blobs;
use super::git::{Repository, make_folder};
use super::ignore_rules::{IgnoreRules, IgnoreSources};
use super::manifest::{Entry, Folders, GitHistory, LeftOut, Manifest};
use super::origin::Origin;
use super::tree::{self, Found, Kind};
use super::write::{self, Writer};
use super::{Forbids, WorkingCopy, open};
use crate::platform;
use cap_std::fs::{Dir, Metadata};
use paddock_core::journal::Delta;
use paddock_core::problem::Explain;
use paddock_core::{Code, Result};
use std::collections::HashSet;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use tokio_util::sync::CancellationToken;

const MAX_FILES: usize = 500_000;
/// Below this, trying for a reflink costs more than it saves.
const REFLINK_BYTES: usize = 64 << 10;
const FILES_BETWEEN_REPORTS: usize = 500;

/// What is in the user's folder, before policy has had its say.
#[derive(Default)]
pub(super) struct Survey {
    folders: Folders,
    pub files: Vec<(String, Metadata)>,
    left_out: Vec<LeftOut>,
    ignore: IgnoreSources,
    repository: Option<Repository>,
    tracked: Option<HashSet<String>>,
}

struct Copier<'a> {
    copy: &'a WorkingCopy,
    source: Dir,
    blobs: Blobs,
    forbids: Forbids<'a>,
}

impl WorkingCopy {
    pub fn create(
        &self,
        forbids: Forbids<'_>,
        stop: &CancellationToken,
        report: &(dyn Fn(Delta) + Sync),
    ) -> Result<()> {
        self.discard()?;
        let made = self.make(forbids, stop, report);
        if made.is_err() {
            self.discard()?;
        }
        made.explain(
            Code::Workspace,
            format!("Cannot make a working copy of {}", self.folder.display()),
        )
    }

    fn make(
        &self,
        forbids: Forbids<'_>,
        stop: &CancellationToken,
        report: &(dyn Fn(Delta) + Sync),
    ) -> io::Result<()> {
        let source = open(&self.folder)?;
        let Survey {
            folders,
            files,
            left_out,
            ignore,
            repository,
            tracked,
        } = self.survey(&source)?;

        make_folder(&self.files())?;
        let root = open(&self.files())?;
        for (path, mode) in &folders {
            Writer::default().make_folder(&root, path, Some(*mode))?;
        }
        let mut manifest = Manifest::new();
        manifest.folders = Some(folders);
        manifest.origin = Origin::of(&self.folder);
        manifest.left_out = left_out;
        manifest.ignore = ignore;
        let copier = Copier {
            copy: self,
            source,
            blobs: self.blobs()?,
            forbids,
        };
        for (path, copied) in copier.copy_all(&files, stop, report)? {
            match copied {
                Ok(entry) => drop(manifest.base.insert(path, entry)),
                Err(left_out) => manifest.left_out.push(left_out),
            }
        }
        manifest.left_out.sort_by(|a, b| a.path.cmp(&b.path));

        if let Some(repository) = repository {
            manifest.history = GitHistory::Withheld;
            let lacks = |tracked: HashSet<_>| {
                manifest.left_out.iter().any(|left| {
                    !left.forbidden && tracked.contains(left.path.trim_end_matches('/'))
                })
            };
            if repository.can_stand_alone() && (self.with_history || !tracked.is_none_or(lacks)) {
                report(Delta::Progress {
                    label: "Copying the git history".into(),
                    fraction: None,
                });
                self.copy_history(&repository, &mut manifest, forbids, stop)?;
            }
        }
        self.save(&manifest)
    }

    /// A history that cannot be read stays withheld, since what it would reveal is not known.
    fn copy_history(
        &self,
        repository: &Repository,
        manifest: &mut Manifest,
        forbids: Forbids<'_>,
        stop: &CancellationToken,
    ) -> io::Result<()> {
        let is_secret = |path: &str| {
            !self.with_history
                && !manifest.base.contains_key(path)
                && forbids("read_file", path).is_some()
        };
        match repository.history(&is_secret, &|| stop.is_cancelled()) {
            _ if stop.is_cancelled() => return Err(io::ErrorKind::Interrupted.into()),
            Err(error) => tracing::warn!(%error, "the git history cannot be read"),
            Ok(history) if history.secrets.is_empty() => {
                history.copy_to(&self.files().join(".git"))?;
                manifest.history = GitHistory::Copied;
            }
            Ok(history) => manifest.secrets_in_history = history.secrets.into_iter().collect(),
        }
        Ok(())
    }

    pub(super) fn survey(&self, source: &Dir) -> io::Result<Survey> {
        let repository = Repository::around(&self.folder);
        let tracked = repository.as_ref().and_then(Repository::tracked);
        let outer_rules = repository
            .as_ref()
            .map(Repository::outer_ignore_rules)
            .unwrap_or_default();
        let mut rules = IgnoreRules::new(outer_rules, repository.is_none());
        let enter = |rules: &mut IgnoreRules, folder: &str| {
            if let Ok(Some(file)) = tree::look(
                source,
                format!("{folder}/.gitignore").trim_start_matches('/'),
            ) {
                rules.add(folder, &String::from_utf8_lossy(&file.bytes));
            }
        };
        enter(&mut rules, "");
        let mut survey = Survey::default();
        // Ignored folders that are entered only for the tracked files in them.
        let mut ignored_folders = HashSet::new();
        tree::walk(source, &mut |path, found| {
            let is_folder = matches!(found, Found::Folder(_));
            let ignored = tree::folders_of(path)
                .next()
                .is_some_and(|folder| ignored_folders.contains(folder))
                || rules.cover(path, is_folder);
            let reason = match found {
                _ if write::is_draft(path) => return Ok(false),
                _ if self.is_protected(path) => "it holds Paddock's own data".into(),
                _ if ignored
                    && !self.with_ignored
                    && !tracked
                        .as_ref()
                        .is_some_and(|tracked| tracked.contains(path)) =>
                {
                    "it is ignored".into()
                }
                Found::Unusable(reason) => reason,
                Found::Folder(mode) => {
                    ignored_folders.extend(ignored.then(|| path.to_owned()));
                    enter(&mut rules, path);
                    survey.folders.insert(path.into(), mode);
                    return Ok(true);
                }
                Found::Leaf(_) if survey.files.len() >= MAX_FILES => {
                    return Err(io::Error::other(
                        "it holds more than 500,000 files; choose a smaller folder",
                    ));
                }
                Found::Leaf(metadata) => {
                    survey.files.push((path.into(), metadata));
                    return Ok(false);
                }
            };
            let path = format!("{path}{}", if is_folder { "/" } else { "" });
            survey.left_out.push(LeftOut {
                path,
                reason,
                forbidden: false,
            });
            Ok(false)
        })?;
        Ok(Survey {
            ignore: rules.sources,
            repository,
            tracked,
            ..survey
        })
    }
}

/// A file's entry, or why it was left out.
type Copied = Result<Entry, LeftOut>;

impl Copier<'_> {
    fn copy_all(
        &self,
        files: &[(String, Metadata)],
        stop: &CancellationToken,
        report: &(dyn Fn(Delta) + Sync),
    ) -> io::Result<Vec<(String, Copied)>> {
        let done = AtomicUsize::new(0);
        let copy_share = |share: &[(String, Metadata)]| -> io::Result<Vec<_>> {
            let copy = |(path, metadata): &(String, Metadata)| {
                let number = done.fetch_add(1, Ordering::Relaxed);
                if number.is_multiple_of(FILES_BETWEEN_REPORTS) {
                    let label = format!("Copying the folder: {number} of {} files", files.len());
                    report(Delta::Progress {
                        label,
                        fraction: Some(number as f64 / files.len() as f64),
                    });
                }
                if stop.is_cancelled() {
                    Err(io::ErrorKind::Interrupted.into())
                } else {
                    Ok((path.clone(), self.copy(path, metadata)?))
                }
            };
            share.iter().map(copy).collect()
        };
        let threads = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8));
        std::thread::scope(|scope| {
            let shares = files.chunks(files.len().div_ceil(threads).max(1));
            let workers: Vec<_> = shares
                .map(|share| scope.spawn(move || copy_share(share)))
                .collect();
            let results = workers.into_iter().map(|worker| {
                worker
                    .join()
                    .map_err(|_| io::Error::other("a thread failed"))?
            });
            Ok(results.collect::<io::Result<Vec<_>>>()?.concat())
        })
    }

    fn copy(&self, path: &str, metadata: &Metadata) -> io::Result<Copied> {
        let left_out = |reason, forbidden| {
            Ok(Err(LeftOut {
                path: path.into(),
                reason,
                forbidden,
            }))
        };
        if let Some(reason) = (self.forbids)("read_file", path) {
            return left_out(format!("reading it is {reason}"), true);
        }
        let content = match tree::read(&self.source, path, metadata) {
            Ok(content) => content,
            Err(error) => return left_out(format!("it cannot be read: {error}"), false),
        };
        let target = self.copy.files().join(path);
        if content.kind == Kind::Link {
            platform::link(
                &open(&self.copy.files())?,
                &String::from_utf8_lossy(&content.bytes),
                path,
            )?;
        } else {
            let mut file = std::fs::File::create_new(&target)?;
            let shares_blocks = content.bytes.len() >= REFLINK_BYTES
                && platform::open_regular(&self.source, path).is_ok_and(|source| {
                    // If the user saved meanwhile, the blocks are not what was read.
                    platform::reflink(&source, &file)
                        && source
                            .metadata()
                            .is_ok_and(|now| platform::stamp(&now) == platform::stamp(metadata))
                });
            if !shares_blocks {
                file.write_all(&content.bytes)?;
                file.set_len(content.bytes.len() as u64)?;
            }
            platform::set_mode(&file, content.mode.unwrap_or_default() | 0o400)?;
            // Build tools compare times.
            file.set_modified(metadata.modified()?.into_std())?;
        }
        platform::give_to_agent(&target)?;
        let stamp = platform::stamp(&Metadata::from_just_metadata(target.symlink_metadata()?));
        Ok(Ok(Entry {
            stamp: Some(stamp),
            source_stamp: Some(platform::stamp(metadata)).filter(platform::has_settled),
            ..self.blobs.entry(&content, None)?
        }))
    }
}
