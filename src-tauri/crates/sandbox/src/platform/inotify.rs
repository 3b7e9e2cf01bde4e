//! Learning from the kernel which files were touched. An event is queued before the call that
//! causes it returns, so the queue is complete once a command has ended.

use super::Touched;
use inotify::{EventMask, Inotify, WatchDescriptor, WatchMask};
use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
};

/// A write through a memory map has no event of its own, but the file is closed after it.
const EVENTS: WatchMask = WatchMask::MODIFY
    .union(WatchMask::ATTRIB)
    .union(WatchMask::CLOSE_WRITE)
    .union(WatchMask::CREATE)
    .union(WatchMask::DELETE)
    .union(WatchMask::MOVE)
    .union(WatchMask::DONT_FOLLOW)
    .union(WatchMask::ONLYDIR);
/// So that a process which never stops writing cannot keep a checkpoint waiting.
const MOST_READS: usize = 64;

pub(crate) struct Watcher {
    inotify: Inotify,
    root: PathBuf,
    /// Each folder's path with a final slash, and whether it is ignored.
    folders: HashMap<WatchDescriptor, (String, bool)>,
    /// False until the folders have been added, or if one could not be.
    is_complete: bool,
    buffer: Vec<u8>,
}

impl Watcher {
    pub fn new(root: &Path) -> io::Result<Self> {
        Ok(Self {
            inotify: Inotify::init()?,
            root: root.into(),
            folders: HashMap::new(),
            is_complete: false,
            buffer: vec![0; 64 << 10],
        })
    }

    /// Add each folder again before it is listed, since it may have moved.
    pub fn forget_folders(&mut self) {
        self.folders.clear();
        self.is_complete = true;
        self.add("", false);
    }

    /// Of an ignored folder only the `.gitignore` counts, by which it may be ignoring itself.
    pub fn add(&mut self, folder: &str, is_ignored: bool) {
        let prefix = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        match self.inotify.watches().add(self.root.join(folder), EVENTS) {
            Ok(watch) => drop(self.folders.insert(watch, (prefix, is_ignored))),
            Err(_) => self.is_complete = false,
        }
    }

    /// Since the last call.
    pub fn touched(&mut self) -> Touched {
        let mut touched = Touched {
            files: Default::default(),
            is_all: self.is_complete,
        };
        for _ in 0..MOST_READS {
            let events = match self.inotify.read_events(&mut self.buffer) {
                Ok(events) => events,
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return touched,
                Err(_) => break,
            };
            for event in events {
                touched.is_all &= !event
                    .mask
                    .intersects(EventMask::Q_OVERFLOW | EventMask::UNMOUNT);
                let Some((prefix, is_ignored)) = self.folders.get(&event.wd) else {
                    continue;
                };
                match event.name.and_then(|name| name.to_str()) {
                    Some(".gitignore") => touched.is_all = false,
                    _ if *is_ignored => {}
                    Some(name) if !event.mask.contains(EventMask::ISDIR) => {
                        touched.files.insert(format!("{prefix}{name}"));
                    }
                    _ => touched.is_all = false,
                }
            }
        }
        Touched {
            is_all: false,
            ..touched
        }
    }
}
