//! Files and paths as people save and type them.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use paddock_core::problem::Explain;
use paddock_core::{Code, Problem, Result};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 4 << 20;

/// Reads UTF-8 or UTF-16, with any line ends. `None` if there is no such file.
pub(crate) fn read_text(path: &Path, code: Code) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.explain(code, format!("Cannot read {}", path.display()))?,
    };
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Problem::new(code, format!("{} is larger than 4 MB.", path.display())));
    }
    let unmarked: &Encoding = match bytes.as_slice() {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, damaged) = unmarked.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if damaged {
        let line = 1 + text.chars().take_while(|&c| c != char::REPLACEMENT_CHARACTER).filter(|&c| c == '\n').count();
        return Err(Problem::new(code, format!("{}, line {line}: the text is not UTF-8.", path.display()))
            .remedy("Save the file as UTF-8."));
    }
    Ok(Some(text))
}

/// Replaces a file in one step. A link, as dotfile managers make, stays a link.
pub(crate) fn replace(path: &Path, text: &str) -> Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let write = || -> std::io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        Ok(draft.persist(&path).map(drop)?)
    };
    write().explain(Code::Storage, format!("Cannot write {}", path.display()))
}

pub(crate) fn expand_home(typed: &str) -> PathBuf {
    match (Path::new(typed).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => typed.into(),
    }
}
