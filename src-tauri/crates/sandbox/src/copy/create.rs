//! Making the working copy.

use super::{
    Context, Forbids, WorkingCopy,
    blobs::Blob,
    donor::Offer,
    git::{History, Repository},
    long_work::{Progress, beside, in_parallel},
    manifest::{Entry, GitHistory, LeftOut, Manifest},
    open,
    origin::Origin,
    packs::PackWriter,
    survey::Survey,
    tree,
    write::Writer,
};
use crate::platform;
use cap_std::fs::{Dir, Metadata};
use paddock_core::{Result, delta::Delta, tool_kind::ToolKind};
use std::{
    fs::File,
    io::{self, Write},
};
use tokio_util::sync::CancellationToken;

/// Below this, trying for a reflink costs more than it saves.
const REFLINK_BYTES: usize = 64 << 10;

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
        self.make_room()?;
        self.copy_folder(forbids, stop, report)
    }

    /// The first half of `create`. It leaves an empty folder that a sandbox can mount.
    pub fn make_room(&self) -> Result<()> {
        self.discard()?;
        let made = std::fs::create_dir_all(self.files())
            .and_then(|()| platform::give_to_agent(&self.files()));
        made.context(self.cannot_create())
    }

    /// The second half.
    pub fn copy_folder(
        &self,
        forbids: Forbids<'_>,
        stop: &CancellationToken,
        report: &(dyn Fn(Delta) + Sync),
    ) -> Result<()> {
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
            // What stays has no manifest, and goes at the next try.
            let _ = self.discard();
        }
        made.context(self.cannot_create())
    }

    fn cannot_create(&self) -> String {
        format!("Cannot make a working copy of {}", self.folder.display())
    }
}

impl Copier<'_> {
    fn run(&self) -> io::Result<()> {
        let repository = Repository::around(&self.copy.folder).filter(Repository::can_stand_alone);
        let is_needless = self.stop.child_token();
        let copy_files = || {
            let copied = self.copy_files();
            let is_wanted = repository.is_some()
                && copied
                    .as_ref()
                    .is_ok_and(|(manifest, survey)| self.may_have_history(manifest, survey));
            if !is_wanted {
                is_needless.cancel();
            } else {
                let label = "Copying the git history".into();
                (self.report)(Delta::Progress {
                    label,
                    fraction: None,
                });
            }
            copied
        };
        let read_history = || {
            Some(
                repository
                    .as_ref()?
                    .history(&mut |_| {}, &|| is_needless.is_cancelled()),
            )
        };
        let (copied, mut history) = beside(copy_files, read_history)?;
        let (mut manifest, survey) = copied?;
        if matches!(&history, Some(Ok(history)) if history.is_outdated()) {
            history = read_history();
        }

        if let Some(repository) = &repository
            && let Some(history) = history
            && self.may_have_history(&manifest, &survey)
        {
            if self.copy_history(history, "", &mut manifest)? {
                manifest.history = GitHistory::Copied;
            }
            for folder in &survey.inner_roots {
                if let Some(inner) = repository.inner(folder) {
                    let history = inner.history(&mut |_| {}, &|| self.stop.is_cancelled());
                    self.copy_history(history, &format!("{folder}/"), &mut manifest)?;
                }
            }
        }
        self.copy.save(&manifest)
    }

    fn copy_files(&self) -> io::Result<(Manifest, Survey)> {
        let look_at_relatives = || {
            (
                PackWriter::new(&self.copy.store, &self.copy.relatives),
                Offer::of(self.copy),
            )
        };
        let ((packs, offer), survey) =
            beside(look_at_relatives, || self.copy.survey(&self.source))?;
        let (packs, survey) = (packs?, survey?);

        let root = open(&self.copy.files())?;
        let mut handover =
            offer.and_then(|offer| offer.accept(self.copy, &survey, &packs, self.forbids));
        for (path, mode) in &survey.folders {
            if !handover
                .as_mut()
                .is_some_and(|handover| handover.bring(&root, path))
            {
                Writer::default().make_folder(&root, path, Some(*mode))?;
            }
        }

        let mut manifest = Manifest::new();
        manifest.base = handover
            .map(|handover| handover.files())
            .unwrap_or_default();
        manifest.folders = Some(survey.folders.clone());
        manifest.origin = Origin::of(&self.copy.folder);
        manifest.left_out = survey.left_out.clone();
        manifest.ignore = survey.ignore.clone();
        manifest.policy_mark = self.copy.policy_mark.clone();
        if survey.is_in_repository {
            manifest.history = GitHistory::Withheld;
        }
        let lacking = survey
            .files
            .iter()
            .filter(|(path, _)| !manifest.base.contains_key(path));
        for copied in self.copy_all(packs, &Vec::from_iter(lacking))? {
            match copied {
                Copied::File { path, entry } => {
                    manifest.base.insert(path, entry);
                }
                Copied::LeftOut(left_out) => manifest.left_out.push(left_out),
            }
        }
        manifest.left_out.sort_by(|a, b| a.path.cmp(&b.path));
        Ok((manifest, survey))
    }

    /// Not if it would reveal a tracked file that was left out. Forbidden ones are checked later.
    fn may_have_history(&self, manifest: &Manifest, survey: &Survey) -> bool {
        let lacks_tracked_file = survey.tracked.as_ref().is_none_or(|tracked| {
            manifest
                .left_out
                .iter()
                .any(|left| !left.forbidden && tracked.contains(left.path.trim_end_matches('/')))
        });
        self.copy.with_history || !lacks_tracked_file
    }

    /// A history that cannot be read stays withheld, since what it would reveal is not known.
    /// `folder` leads to its root. Returns whether it was copied.
    fn copy_history(
        &self,
        history: io::Result<History<'_>>,
        folder: &str,
        manifest: &mut Manifest,
    ) -> io::Result<bool> {
        if self.stop.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let Ok(history) =
            history.inspect_err(|error| tracing::warn!(%error, "the git history cannot be read"))
        else {
            return Ok(false);
        };
        let paths = history.paths.iter().map(|path| format!("{folder}{path}"));
        let unjudged = Vec::from_iter(
            paths.filter(|path| !self.copy.with_history && !manifest.base.contains_key(path)),
        );
        let judged = in_parallel(&unjudged, |path| {
            Ok((self.forbids)(ToolKind::Read, path).map(|_| path.clone()))
        })?;
        let mut secrets = Vec::from_iter(judged.into_iter().flatten());
        if !secrets.is_empty() {
            secrets.sort();
            manifest.secrets_in_history.extend(secrets);
            return Ok(false);
        }
        history.copy_to(&self.copy.files().join(folder).join(".git"))?;
        Ok(true)
    }

    fn copy_all(
        &self,
        packs: PackWriter,
        files: &[&(String, Metadata)],
    ) -> io::Result<Vec<Copied>> {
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
