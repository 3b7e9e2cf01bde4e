//! Reading files as people save them. This is the crate's only I/O, here because several adapters share it.

use crate::problem::Explain;
use crate::{Code, Problem, Result};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

const MAX_BYTES: u64 = 4 << 20;

/// Reads UTF-8 or UTF-16, with any line ends. `None` if there is no such file.
pub fn read_text(path: &Path, code: Code) -> Result<Option<String>> {
    let mut bytes = Vec::new();
    match std::fs::File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
    {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.explain(code, format!("Cannot read {}", path.display()))?,
    };
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Problem::new(
            code,
            format!("{} is larger than 4 MB.", path.display()),
        ));
    }
    let (text, damaged) = decode(&bytes);
    if damaged {
        let line = 1 + text
            .chars()
            .take_while(|&c| c != char::REPLACEMENT_CHARACTER)
            .filter(|&c| c == '\n')
            .count();
        return Err(Problem::new(
            code,
            format!("{}, line {line}: the text is not UTF-8.", path.display()),
        )
        .remedy("Save the file as UTF-8."));
    }
    Ok(Some(text))
}

/// The text with line feeds for line ends, and whether any of it could not be read.
pub fn decode(bytes: &[u8]) -> (String, bool) {
    let unmarked: &Encoding = match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, damaged) = unmarked.decode(bytes);
    (text.replace("\r\n", "\n").replace('\r', "\n"), damaged)
}

pub fn parse_toml<T: DeserializeOwned>(text: &str, file: &Path) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let line = |offset| {
            1 + text
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count()
        };
        fault(
            file,
            error.span().map(|span| line(span.start)),
            error.message().trim(),
        )
    })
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
