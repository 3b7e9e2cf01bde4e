//! Time that does not count towards a timeout, such as a command's wait for a person.

use crate::prelude::*;
use std::sync::Mutex;
use tokio::time::Instant;

/// How soon a timeout looks again while a wait is holding it off.
pub const RECHECK_TIME: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct UntimedWait(Mutex<Waits>);

#[derive(Default)]
struct Waits {
    /// Waits that overlap count once.
    open: usize,
    open_since: Option<Instant>,
    earlier: Duration,
}

struct OpenWait<'a>(&'a UntimedWait);

impl Drop for OpenWait<'_> {
    fn drop(&mut self) {
        let mut waits = lock(&self.0.0);
        waits.open -= 1;
        if waits.open == 0
            && let Some(since) = waits.open_since.take()
        {
            waits.earlier += since.elapsed();
        }
    }
}

impl UntimedWait {
    pub async fn during<T>(&self, wait: impl Future<Output = T>) -> T {
        let _open = self.open();
        wait.await
    }

    /// `None` if `work` takes longer than `limit`, waits aside.
    pub async fn timeout<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let start = self.now();
        let expiry = async {
            while let Some(left) = limit.checked_sub(self.now() - start) {
                tokio::time::sleep(left.max(RECHECK_TIME)).await;
            }
        };
        tokio::select! {
            result = work => Some(result),
            () = expiry => None,
        }
    }

    /// The time on a clock that stands still during waits.
    pub fn now(&self) -> Instant {
        let waits = lock(&self.0);
        waits.open_since.unwrap_or_else(Instant::now) - waits.earlier
    }

    fn open(&self) -> OpenWait<'_> {
        let mut waits = lock(&self.0);
        waits.open += 1;
        waits.open_since.get_or_insert_with(Instant::now);
        OpenWait(self)
    }
}
