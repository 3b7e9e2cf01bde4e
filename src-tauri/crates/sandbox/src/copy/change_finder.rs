//! Finding a step's suspects at a cost that follows what it touched, and not the copy's size.

use super::{
    ignore_rules::IgnoreRules,
    manifest::Tree,
    scan::{Scan, Suspect, look_at, scan},
};
use crate::platform::Watcher;
use cap_std::fs::Dir;
use std::{io, path::Path, time::Instant};

/// The watcher hears neither of a memory map that stays open, nor of a write through a hard link
/// in an ignored folder. So a scan is due after this many times as long as the last one took.
const SCAN_SPACING: u32 = 500;

#[derive(Default)]
pub(super) struct ChangeFinder {
    /// Without one, every look is a scan.
    watcher: Option<Watcher>,
    /// `None` if the next look must be a scan.
    scan_is_due: Option<Instant>,
}

impl ChangeFinder {
    pub fn watching(files: &Path) -> Self {
        let watcher = Watcher::new(files)
            .inspect_err(|error| tracing::info!(%error, "every step will scan the copy"));
        Self {
            watcher: watcher.ok(),
            scan_is_due: None,
        }
    }

    pub fn scan_next(&mut self) {
        self.scan_is_due = None;
    }

    /// Also says whether it has looked at everything.
    pub fn look(
        &mut self,
        files: &Dir,
        known: &Tree,
        rules: &IgnoreRules,
    ) -> io::Result<(Scan, bool)> {
        let Some(watcher) = &mut self.watcher else {
            return Ok((scan(files, known, rules, &mut |_, _| {})?, true));
        };
        let touched = watcher.touched();
        let mut seen = look_at(files, &touched.files, known, rules);
        let start = Instant::now();
        if touched.is_all && self.scan_is_due.is_some_and(|due| start < due) {
            return Ok((seen, false));
        }
        watcher.forget_folders();
        let mut whole = scan(files, known, rules, &mut |folder, is_ignored| {
            watcher.add(folder, is_ignored)
        })?;
        self.scan_is_due = Some(start + start.elapsed() * SCAN_SPACING);
        // A known file that was written to is read, even if the scan takes it for unchanged.
        seen.suspects.retain(|path, suspect| {
            known.contains_key(path) && matches!(suspect, Suspect::Touched(_))
        });
        seen.suspects.append(&mut whole.suspects);
        Ok((
            Scan {
                suspects: seen.suspects,
                ..whole
            },
            true,
        ))
    }
}
