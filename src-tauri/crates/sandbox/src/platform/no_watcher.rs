//! Other systems' notices of changes come late, so they cannot say what a step has changed.

use super::Touched;
use std::{io, path::Path};

pub(crate) enum Watcher {}

impl Watcher {
    pub fn new(_root: &Path) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn forget_folders(&mut self) {}

    pub fn add(&mut self, _folder: &str, _is_ignored: bool) {}

    pub fn touched(&mut self) -> Touched {
        match *self {}
    }
}
