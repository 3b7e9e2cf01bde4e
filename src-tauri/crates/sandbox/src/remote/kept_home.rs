//! Keeping the home of a system that does not last. It is one archive, which this computer never
//! opens.

use super::{SILENCE, read_all, unusable};
use crate::{host::Pipes, provider::RemoteShell};
use futures::StreamExt;
use paddock_core::prelude::*;
use std::{
    io,
    path::{Path, PathBuf},
};
use tokio::{fs::File, io::AsyncWriteExt, time::timeout};

const MAX_BYTES: usize = 4 << 30;
/// Ends an archive that is whole. Tar stops reading before it.
const COMPLETE: &str = "complete";
/// The folder itself is left out, since it belongs to root. Tar's status is 1 if a file changed
/// meanwhile.
const PACK: &str = r#"cd "$1" || exit
find . -mindepth 1 -maxdepth 1 ! -name .cache -print0 | tar -c --ignore-failed-read --null -T -
(($? < 2)) && printf complete"#;
const UNPACK: &str = r#"tar -x -C "$1" --warning=no-timestamp 2>&1 && printf complete
cat >/dev/null"#;

/// Beside the folder that a container on this computer would have as its home.
pub fn archive_of(home: &Path) -> PathBuf {
    home.with_extension("tar")
}

pub(crate) async fn save(shell: &dyn RemoteShell, folder: &str, home: &Path) -> Result<()> {
    let mut output = shell.bash(PACK, &["save", folder], &[]).await?.output;
    let saving = async {
        let beside = home.parent().unwrap_or(home);
        tokio::fs::create_dir_all(beside).await?;
        let (file, draft) = tempfile::NamedTempFile::new_in(beside)?.into_parts();
        let mut file = File::from_std(file);
        let (mut length, mut end) = (0, Vec::new());
        while let Some(bytes) = timeout(SILENCE, output.next()).await? {
            length += bytes.len();
            if length > MAX_BYTES {
                return Err(io::Error::other("it is larger than 4 GB"));
            }
            file.write_all(&bytes).await?;
            end.extend(bytes);
            end.drain(..end.len().saturating_sub(COMPLETE.len()));
        }
        if end != COMPLETE.as_bytes() {
            return Err(io::Error::other("it did not arrive whole"));
        }
        file.sync_all().await?;
        Ok(draft.persist(archive_of(home))?)
    };
    saving
        .await
        .explain(Code::Sandbox, "The sandbox's home was not kept")
}

pub(crate) async fn restore(shell: &dyn RemoteShell, folder: &str, home: &Path) -> Result<()> {
    let failed = "Cannot upload the sandbox's home";
    let mut archive = match File::open(archive_of(home)).await {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        opened => opened.explain(Code::Storage, failed)?,
    };
    let Pipes { mut input, output } = shell.bash(UNPACK, &["restore", folder], &[]).await?;
    tokio::io::copy(&mut archive, &mut input)
        .await
        .explain(Code::Sandbox, failed)?;
    input.shutdown().await.explain(Code::Sandbox, failed)?;
    let said = read_all(output, 1 << 20).await?;
    if said.ends_with(COMPLETE.as_bytes()) {
        return Ok(());
    }
    Err(unusable(&String::from_utf8_lossy(&said)))
}
