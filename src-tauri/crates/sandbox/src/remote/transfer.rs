//! Moving the working copy to another system and back, as tar streams. What comes back is untrusted.

use super::{RemoteShell, SILENCE, output_of, unusable};
use crate::copy::mirror;
use crate::worker::Pipes;
use futures::StreamExt;
use paddock_core::prelude::*;
use std::collections::HashMap;
use std::io;
use std::path::Path;
use tokio::io::AsyncWriteExt;
use tokio_util::io::{StreamReader, SyncIoBridge};

/// Each file's path, with a stamp that changes when the file does.
pub(super) type Listing = HashMap<String, String>;

const MAX_LISTING_BYTES: usize = 256 << 20;
/// A listing counts only if it ends in this, so that one which is cut short does not look like deletions.
const COMPLETE: &str = "complete";
/// What the agent has made unreadable is opened up first.
/// The pause lets the kernel's coarse clock move on, so that no later change can keep a stamp that is listed here.
const LIST: &str = r#"chmod u+rx "$1" && cd "$1" && find . -ignore_readdir_race -name .git -prune -o \
  \( \( -type d ! -perm -500 -o -type f ! -perm -400 \) -exec chmod u+rX {} \; , \( -type f -o -type l \) -printf '%s:%i:%C@ %P\0' \) 2>&1 &&
  sleep 0.01 && printf complete"#;

pub(super) async fn upload(shell: &dyn RemoteShell, files: &Path, folder: &str) -> Result<Listing> {
    let unpack = format!(
        r#"tar -x --same-permissions --no-same-owner --warning=no-timestamp -C "$1" 2>&1 || exit; {LIST}"#
    );
    let Pipes { input, output } = shell.bash(&unpack, &["upload", folder], &[]).await?;
    let files = files.to_owned();
    let sent = tokio::task::spawn_blocking(move || {
        let mut input = mirror::pack(
            &files,
            io::BufWriter::with_capacity(1 << 16, SyncIoBridge::new(input)),
        )?
        .into_inner()?;
        input.shutdown()
    })
    .await;
    // What tar said explains more than the broken pipe does.
    let listing = read_listing(
        output_of(
            Pipes {
                input: Box::pin(tokio::io::sink()),
                output,
            },
            MAX_LISTING_BYTES,
        )
        .await?,
    )?;
    sent.map_err(io::Error::other)
        .flatten()
        .explain(Code::Sandbox, "Cannot upload the working copy")
        .map(|()| listing)
}

pub(super) async fn download(
    shell: &dyn RemoteShell,
    folder: &str,
    files: &Path,
    known: &mut Listing,
) -> Result<()> {
    let now = read_listing(
        output_of(
            shell.bash(LIST, &["list", folder], &[]).await?,
            MAX_LISTING_BYTES,
        )
        .await?,
    )?;
    let gone: Vec<_> = known
        .keys()
        .filter(|path| !now.contains_key(*path))
        .cloned()
        .collect();
    let names: String = now
        .iter()
        .filter(|(path, stamp)| known.get(*path) != Some(stamp))
        .map(|(path, _)| format!("./{path}\0"))
        .collect();
    if gone.is_empty() && names.is_empty() {
        return Ok(());
    }
    let pack = r#"head -c "$2" >"$1.names" && tar -c -C "$1" --no-recursion --hard-dereference --null -T "$1.names" 2>/dev/null"#;
    let Pipes { mut input, output } = shell
        .bash(pack, &["download", folder, &names.len().to_string()], &[])
        .await?;
    let failed = "Cannot read the changes back";
    async {
        input
            .write_all(names.as_bytes())
            .await
            .and(input.flush().await)
    }
    .await
    .explain(Code::Sandbox, failed)?;
    let chunks = futures::stream::unfold(output, async |mut output| {
        let chunk = tokio::time::timeout(SILENCE, output.next())
            .await
            .transpose()?;
        Some((chunk.map(io::Cursor::new).map_err(io::Error::from), output))
    });
    let files = files.to_owned();
    let archive = SyncIoBridge::new(StreamReader::new(Box::pin(chunks.fuse())));
    let unpacked =
        tokio::task::spawn_blocking(move || mirror::unpack(&files, &gone, archive)).await;
    let arrived = unpacked
        .map_err(io::Error::other)
        .flatten()
        .explain(Code::Sandbox, failed)?;
    // A file that did not arrive keeps its old stamp, and is asked for again next time.
    known.retain(|path, _| now.contains_key(path));
    known.extend(now.into_iter().filter(|(path, _)| arrived.contains(path)));
    Ok(())
}

fn read_listing(output: Vec<u8>) -> Result<Listing> {
    let mut records = output.split(|&byte| byte == 0);
    if records.next_back() != Some(COMPLETE.as_bytes()) {
        return Err(unusable(
            String::from_utf8_lossy(&output)
                .rsplit('\0')
                .find(|record| record.contains(": "))
                .unwrap_or_default(),
        ));
    }
    let entry = |record| {
        str::from_utf8(record)
            .ok()?
            .split_once(' ')
            .map(|(stamp, path)| (path.to_owned(), stamp.to_owned()))
    };
    Ok(records.filter_map(entry).collect())
}
