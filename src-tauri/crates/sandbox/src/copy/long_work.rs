//! Work on many files: on several cores, with its progress shown, and with a way to stop it.

use paddock_core::delta::Delta;
use rayon::prelude::*;
use std::{
    io,
    sync::atomic::{AtomicUsize, Ordering},
};
use tokio_util::sync::CancellationToken;

const FILES_BETWEEN_REPORTS: usize = 500;
const MOST_THREADS: usize = 8;
/// Enough for Cedar to judge a path, which would otherwise map a new stack for each file.
const STACK_BYTES: usize = 32 << 20;
/// For fewer, starting the threads would take longer than the work.
const SHARED_FROM_ITEMS: usize = 16;

pub(super) fn in_parallel<Item: Sync, Output: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> io::Result<Output> + Sync,
) -> io::Result<Vec<Output>> {
    if items.len() < SHARED_FROM_ITEMS {
        return items.iter().map(work).collect();
    }
    // In a shared pool, one run's work would hold up another's.
    let threads =
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_THREADS));
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .build()
        .map_err(io::Error::other)?;
    pool.install(|| items.par_iter().map(&work).collect())
}

/// Does the first on a thread of its own, and the second on this one.
pub(super) fn beside<First: Send, Second>(
    first: impl FnOnce() -> First + Send,
    second: impl FnOnce() -> Second,
) -> io::Result<(First, Second)> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, first)?;
        let second = second();
        let first = thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((first, second))
    })
}

pub(super) struct Progress<'a> {
    label: &'a str,
    files: usize,
    begun: AtomicUsize,
    stop: &'a CancellationToken,
    report: &'a (dyn Fn(Delta) + Sync),
}

impl<'a> Progress<'a> {
    pub fn new(
        label: &'a str,
        files: usize,
        stop: &'a CancellationToken,
        report: &'a (dyn Fn(Delta) + Sync),
    ) -> Self {
        Self {
            label,
            files,
            begun: 0.into(),
            stop,
            report,
        }
    }

    /// Call it before each file. It fails once the run is stopped.
    pub fn advance(&self) -> io::Result<()> {
        let Self { label, files, .. } = *self;
        let number = self.begun.fetch_add(1, Ordering::Relaxed);
        if number.is_multiple_of(FILES_BETWEEN_REPORTS) {
            (self.report)(Delta::Progress {
                label: format!("{label}: {number} of {files} files"),
                fraction: Some(number as f64 / files as f64),
            });
        }
        if self.stop.is_cancelled() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        Ok(())
    }
}
