//! Reading files as people save them. This is the crate's only I/O, here because several adapters
//! share it.

use crate::{
    encoding::{self, Decoded},
    prelude::*,
};
use serde::de::DeserializeOwned;
use std::{
    io::{ErrorKind, Read},
    path::{Path, PathBuf},
};

const MAX_BYTES: u64 = 4 << 20;

/// Reads UTF-8, or UTF-16 with a byte order mark, with any line ends. `None` if there is no such
/// file.
pub fn read_text(path: &Path, code: Code) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
    {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return if path.is_symlink() {
                Err(broken_link(path, code))
            } else {
                Ok(None)
            };
        }
        read => read.explain(code, format!("Cannot read {}", path.display()))?,
    };
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Problem::new(
            code,
            format!("{} is larger than 4 MB.", path.display()),
        ));
    }
    decode(&bytes).map(Some).map_err(|line| {
        Problem::new(
            code,
            format!("{}, line {line}: the text is not UTF-8.", path.display()),
        )
        .remedy("Save the file as UTF-8.")
    })
}

/// What was meant to be there may have been a guard, so this is not the same as no file.
pub fn broken_link(path: &Path, code: Code) -> Problem {
    Problem::new(code, format!("{} is a link to nothing.", path.display()))
        .remedy("Mend the link, or remove it.")
}

/// The text with line feeds for line ends, or else the number of the first line that cannot be
/// read.
pub fn decode(bytes: &[u8]) -> Result<String, usize> {
    let Decoded {
        text, is_damaged, ..
    } = encoding::decode(bytes, None);
    // A NUL is valid UTF-8, but in no text that a person saved as that.
    match text.find(|c| c == '\0' || (is_damaged && c == char::REPLACEMENT_CHARACTER)) {
        Some(offset) => Err(line_at(&text, offset)),
        None => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
    }
}

pub fn parse_toml<T: DeserializeOwned>(text: &str, file: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = error.span().map(|span| line_at(text, span.start));
        fault(file, line, error.message().trim())
    })
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

pub fn fault(file: &Path, line: Option<usize>, why: &str) -> Problem {
    let place = line
        .map(|line| format!(", line {line}"))
        .unwrap_or_default();
    Problem::new(Code::Config, format!("{}{place}: {why}", file.display()))
        .remedy("Correct the file, then try again.")
}

pub fn expand_home(typed: &str) -> PathBuf {
    match (Path::new(typed).strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => typed.into(),
    }
}

pub trait RealPath {
    /// Absolute and without links. On Windows it lacks the `\\?\` that `canonicalize` gives it,
    /// which Docker and many scripts refuse.
    fn real_path(&self) -> std::io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> std::io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// With slashes between its names on every system, as policies and the copy spell a path.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}
