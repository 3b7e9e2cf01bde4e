//! Moving the working copy to another system and back with tar. What comes back is untrusted.

use super::{RemoteShell, SILENCE, read_all, unusable};
use crate::{
    copy::mirror,
    host::{Output, Pipes, send},
};
use futures::StreamExt;
use paddock_core::prelude::*;
use std::{collections::HashMap, io, path::Path};
use tokio::task::spawn_blocking;
use tokio_util::io::{StreamReader, SyncIoBridge};

/// Each file's path, with a stamp that changes when the file does.
pub(super) type Listing = HashMap<String, String>;

const MAX_LISTING_BYTES: usize = 256 << 20;
/// A listing counts only if it ends in this, so that one which is cut short does not look like
/// deletions.
const COMPLETE: &str = "complete";
/// What the agent has made unreadable is opened up first.
/// The pause lets the kernel's coarse clock move on, so that no later change can keep a stamp that
/// is listed here.
const LIST: &str = r#"chmod u+rx "$1" && cd "$1" &&
  find . -ignore_readdir_race -name .git -prune -o \
    \( \( -type d ! -perm -500 -o -type f ! -perm -400 \) -exec chmod u+rX {} \; , \
    \( -type f -o -type l \) -printf '%s:%i:%C@ %P\0' \) 2>&1 &&
  sleep 0.01 && printf complete"#;
const UNPACK: &str =
    r#"tar -x --same-permissions --no-same-owner --warning=no-timestamp -C "$1" 2>&1 || exit"#;
const PACK: &str = r#"head -c "$2" >"$1.names" &&
  tar -c -C "$1" --no-recursion --hard-dereference --null -T "$1.names" 2>/dev/null"#;

/// The names come first on its input, and then the archive.
const REPLACE: &str = r#"head -c "$2" >"$1.names" && head -c "$3" >"$1.tar" && cd "$1" &&
xargs -0 rm -rf -- <"$1.names" 2>&1 &&
tar -x --same-permissions --no-same-owner --warning=no-timestamp -f "$1.tar" 2>&1 &&
rm "$1.tar" && printf complete"#;

pub(super) async fn upload(shell: &dyn RemoteShell, files: &Path, folder: &str) -> Result<Listing> {
    let script = format!("{UNPACK}; {LIST}");
    let Pipes { input, output } = shell.bash(&script, &["upload", folder], &[]).await?;
    let files = files.to_owned();
    let sent = spawn_blocking(move || {
        let writer = io::BufWriter::with_capacity(1 << 16, SyncIoBridge::new(input));
        mirror::pack(&files, writer)?.into_inner()?.shutdown()
    })
    .await;
    // What tar said explains more than the broken pipe does.
    let listing = read_listing(output).await?;
    sent.map_err(io::Error::other)
        .flatten()
        .explain(Code::Sandbox, "Cannot upload the working copy")?;
    Ok(listing)
}

/// Makes these paths on the other side as they are in the copy.
pub(super) async fn replace(
    shell: &dyn RemoteShell,
    files: &Path,
    folder: &str,
    paths: Vec<String>,
) -> Result<()> {
    let failed = "Cannot put the files back in the sandbox";
    let names: String = paths.iter().map(|path| format!("./{path}\0")).collect();
    let files = files.to_owned();
    let archive = spawn_blocking(move || mirror::pack_paths(&files, &paths)).await;
    let archive = archive
        .map_err(io::Error::other)
        .flatten()
        .explain(Code::Sandbox, failed)?;
    let [names_length, archive_length] =
        [names.len(), archive.len()].map(|length| length.to_string());
    let arguments = ["replace", folder, &names_length, &archive_length];
    let Pipes { mut input, output } = shell.bash(REPLACE, &arguments, &[]).await?;
    let sent = send(&mut input, &[names.as_bytes(), &archive].concat()).await;
    read_listing(output).await?;
    sent.explain(Code::Sandbox, failed)
}

pub(super) async fn download(
    shell: &dyn RemoteShell,
    folder: &str,
    files: &Path,
    known: &mut Listing,
) -> Result<()> {
    let now = {
        let pipes = shell.bash(LIST, &["list", folder], &[]).await?;
        read_listing(pipes.output).await?
    };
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
    let length = names.len().to_string();
    let Pipes { mut input, output } = shell
        .bash(PACK, &["download", folder, &length], &[])
        .await?;
    let failed = "Cannot read the changes back";
    send(&mut input, names.as_bytes())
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
    let arrived = spawn_blocking(move || mirror::unpack(&files, &gone, archive))
        .await
        .map_err(io::Error::other)
        .flatten()
        .explain(Code::Sandbox, failed)?;
    // A file that did not arrive keeps its old stamp, and is asked for again next time.
    known.retain(|path, _| now.contains_key(path));
    known.extend(now.into_iter().filter(|(path, _)| arrived.contains(path)));
    Ok(())
}

async fn read_listing(output: Output) -> Result<Listing> {
    let output = read_all(output, MAX_LISTING_BYTES).await?;
    let mut records = output.split(|&byte| byte == 0);
    if records.next_back() != Some(COMPLETE.as_bytes()) {
        let said = String::from_utf8_lossy(&output);
        let complaint = said.rsplit('\0').find(|record| record.contains(": "));
        return Err(unusable(complaint.unwrap_or_default()));
    }
    let entries = records.filter_map(|record| {
        let (stamp, path) = str::from_utf8(record).ok()?.split_once(' ')?;
        Some((path.to_owned(), stamp.to_owned()))
    });
    Ok(entries.collect())
}
