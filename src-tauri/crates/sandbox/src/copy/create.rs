//! Making the working copy.

use super::{
    Context, Forbids, WorkingCopy,
    blobs::Blob,
    git::Repository,
    ignore_rules::{IgnoreRules, IgnoreSources},
    long_work::{Progress, in_parallel},
    manifest::{Entry, Folders, GitHistory, LeftOut, Manifest},
    open,
    origin::Origin,
    packs::PackWriter,
    tree::{self, Found},
    write::{self, Writer},
};
use crate::platform;
use cap_std::fs::{Dir, Metadata};
use paddock_core::{Result, delta::Delta, tool_kind::ToolKind};

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Write},
    path::Path,
};
use tokio_util::sync::CancellationToken;

const MAX_FILES: usize = 500_000;

/// Below this, trying for a reflink costs more than it saves.
const REFLINK_BYTES: usize = 64 << 10;

/// What is in the user's folder, before policy has had its say.
#[derive(Default)]
pub(super) struct Survey {
    folders: Folders,
    pub files: Vec<(String, Metadata)>,
    pub left_out: Vec<LeftOut>,
    /// Those of them that are left out for being ignored.
    pub ignored: Vec<String>,
    /// The folders that have a `.git` of their own.
    inner_roots: Vec<String>,
    ignore: IgnoreSources,
    repository: Option<Repository>,
    tracked: Option<HashSet<String>>,
}

enum Copied {
    File { path: String, entry: Entry },
    LeftOut(LeftOut),
}

struct Copier<'a> {
    copy: &'a WorkingCopy,
    source: Dir,
    forbids: Forbids<'a>,
    stop: &'a CancellationToken,
    report: &'a (dyn Fn(Delta) + Sync),
}

impl WorkingCopy {
    pub fn create(
        &self,
        forbids: Forbids<'_>,
        stop: &CancellationToken,
        report: &(dyn Fn(Delta) + Sync),
    ) -> Result<()> {
        self.discard()?;
        let made = open(&self.folder).and_then(|source| {
            Copier {
                copy: self,
                source,
                forbids,
                stop,
                report,
            }
            .run()
        });
        if made.is_err() {
            self.discard()?;
        }
        let failed = format!("Cannot make a working copy of {}", self.folder.display());
        made.context(failed)
    }

    pub(super) fn survey(&self, source: &Dir) -> io::Result<Survey> {
        let repository = Repository::around(&self.folder);
        let tracked = repository.as_ref().and_then(Repository::tracked);
        let is_tracked = |path: &str| tracked.as_ref().is_some_and(|paths| paths.contains(path));
        // The folders above an included path are entered for its sake.
        let is_included = |path: &str| {
            self.include.iter().any(|named| {
                Path::new(path).starts_with(named) || Path::new(named).starts_with(path)
            })
        };
        let outer_rules = repository.as_ref().map(Repository::outer_ignore_rules);
        let mut rules = IgnoreRules::new(outer_rules.unwrap_or_default(), repository.is_none());
        rules.add_folder(source, "");
        let mut survey = Survey::default();
        // Ignored folders that are entered only for the tracked files in them.
        let mut ignored_folders = HashSet::<String>::new();
        tree::walk(source, &mut |path, found| {
            let is_folder = matches!(found, Found::Folder(_));
            let parent = tree::folders_of(path).next();
            let ignored = parent.is_some_and(|parent| ignored_folders.contains(parent))
                || rules.ignores(path, is_folder);
            let reason = match found {
                _ if write::is_draft(path) => return Ok(false),
                _ if self.is_protected(path) => "it holds Paddock's own data".into(),
                _ if ignored && !self.with_ignored && !is_tracked(path) && !is_included(path) => {
                    survey.ignored.push(path.into());
                    "it is ignored".into()
                }
                Found::Unusable(reason) => reason,
                Found::Folder(mode) => {
                    if ignored {
                        ignored_folders.insert(path.to_owned());
                    }
                    rules.add_folder(source, path);
                    if source.symlink_metadata(format!("{path}/.git")).is_ok() {
                        survey.inner_roots.push(path.into());
                    }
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
            let slash = if is_folder { "/" } else { "" };
            survey.left_out.push(LeftOut {
                path: format!("{path}{slash}"),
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

impl Copier<'_> {
    fn run(&self) -> io::Result<()> {
        let survey = self.copy.survey(&self.source)?;
        let target = self.copy.files();
        std::fs::create_dir_all(&target)?;
        platform::give_to_agent(&target)?;
        let root = open(&target)?;
        for (path, mode) in &survey.folders {
            Writer::default().make_folder(&root, path, Some(*mode))?;
        }
        let mut manifest = Manifest::new();
        manifest.folders = Some(survey.folders);
        manifest.origin = Origin::of(&self.copy.folder);
        manifest.left_out = survey.left_out;
        manifest.ignore = survey.ignore;
        for copied in self.copy_all(&survey.files)? {
            match copied {
                Copied::File { path, entry } => {
                    manifest.base.insert(path, entry);
                }
                Copied::LeftOut(left_out) => manifest.left_out.push(left_out),
            }
        }
        manifest.left_out.sort_by(|a, b| a.path.cmp(&b.path));

        if let Some(repository) = survey.repository {
            manifest.history = GitHistory::Withheld;
            let lacks_tracked_file = survey.tracked.is_none_or(|tracked| {
                manifest.left_out.iter().any(|left| {
                    !left.forbidden && tracked.contains(left.path.trim_end_matches('/'))
                })
            });
            if repository.can_stand_alone() && (self.copy.with_history || !lacks_tracked_file) {
                if self.copy_history(&repository, "", &mut manifest)? {
                    manifest.history = GitHistory::Copied;
                }
                for folder in survey.inner_roots {
                    if let Some(inner) = repository.inner(&folder) {
                        self.copy_history(&inner, &format!("{folder}/"), &mut manifest)?;
                    }
                }
            }
        }
        self.copy.save(&manifest)
    }

    /// A history that cannot be read stays withheld, since what it would reveal is not known.
    /// `folder` leads to its root. Returns whether it was copied.
    fn copy_history(
        &self,
        repository: &Repository,
        folder: &str,
        manifest: &mut Manifest,
    ) -> io::Result<bool> {
        (self.report)(Delta::Progress {
            label: "Copying the git history".into(),
            fraction: None,
        });
        let is_secret = |path: &str| {
            let path = &format!("{folder}{path}");
            !self.copy.with_history
                && !manifest.base.contains_key(path)
                && (self.forbids)(ToolKind::Read, path).is_some()
        };
        match repository.history(&is_secret, &|| self.stop.is_cancelled()) {
            _ if self.stop.is_cancelled() => return Err(io::ErrorKind::Interrupted.into()),
            Err(error) => tracing::warn!(%error, "the git history cannot be read"),
            Ok(history) if history.secrets.is_empty() => {
                history.copy_to(&self.copy.files().join(folder).join(".git"))?;
                return Ok(true);
            }
            Ok(history) => {
                let paths = history.secrets.iter().map(|path| format!("{folder}{path}"));
                manifest.secrets_in_history.extend(paths);
            }
        }
        Ok(false)
    }

    fn copy_all(&self, files: &[(String, Metadata)]) -> io::Result<Vec<Copied>> {
        let packs = PackWriter::new(&self.copy.store, &self.copy.relatives)?;
        let progress = Progress::new("Copying the folder", files.len(), self.stop, self.report);
        let copied = in_parallel(files, |(path, metadata)| {
            progress.advance()?;
            self.copy_one(&packs, path, metadata)
        })?;
        packs.finish()?;
        Ok(copied)
    }

    fn copy_one(&self, packs: &PackWriter, path: &str, metadata: &Metadata) -> io::Result<Copied> {
        let left_out = |reason, forbidden| {
            Copied::LeftOut(LeftOut {
                path: path.into(),
                reason,
                forbidden,
            })
        };
        if let Some(reason) = (self.forbids)(ToolKind::Read, path) {
            return Ok(left_out(format!("reading it is {reason}"), true));
        }
        let content = match tree::read(&self.source, path, metadata) {
            Ok(content) => content,
            Err(error) => return Ok(left_out(tree::unreadable(error), false)),
        };
        let source_stamp = platform::stamp(metadata);
        let target = self.copy.files().join(path);
        if content.is_link() {
            let points_to = String::from_utf8_lossy(&content.bytes);
            match platform::link(&open(&self.copy.files())?, &points_to, path) {
                Err(_) if cfg!(windows) => {
                    return Ok(left_out(
                        "it is a link, which needs Windows' developer mode".into(),
                        false,
                    ));
                }
                linked => linked?,
            }
        } else {
            let mut file = File::create_new(&target)?;
            // If the user saved meanwhile, the blocks are not what was read.
            let shares_blocks = content.bytes.len() >= REFLINK_BYTES
                && platform::open_regular(&self.source, path).is_ok_and(|source| {
                    platform::reflink(&source, &file)
                        && source
                            .metadata()
                            .is_ok_and(|now| platform::stamp(&now) == source_stamp)
                });
            if !shares_blocks {
                file.write_all(&content.bytes)?;
            }
            // A reflink that came too late may have been longer.
            if !shares_blocks && content.bytes.len() >= REFLINK_BYTES {
                file.set_len(content.bytes.len() as u64)?;
            }
            platform::set_mode(&file, content.mode.unwrap_or_default() | 0o400)?;
            // Build tools compare times.
            file.set_modified(metadata.modified()?.into_std())?;
        }
        platform::give_to_agent(&target)?;
        let written = Metadata::from_just_metadata(target.symlink_metadata()?);
        let entry = Entry {
            stamp: Some(platform::stamp(&written)),
            source_stamp: platform::settled(source_stamp),
            ..Entry::new(&content, Blob::Packed(packs.add(&content.bytes)?))
        };
        Ok(Copied::File {
            path: path.into(),
            entry,
        })
    }
}
