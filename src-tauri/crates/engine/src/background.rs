//! Work that blocks, off the threads that serve runs.

use paddock_core::prelude::*;

pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .explain(Code::Storage, "A background task failed")?
}
