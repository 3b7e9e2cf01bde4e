//! Telling a secret by its shape, or by the name that it is given.

use super::{fixed, values};
use regex::{Captures, Match, Regex, regex};
use std::{ops::Range, sync::LazyLock};

const NAME: &str = concat!(
    "(?i-u:(?:password|passwd|passphrase|secret|token|(?:api|access|private)[_-]?key|_auth)",
    "(?:_?key)?(?:_base)?)",
);
/// Between two lines of a key there may be quotes, a line number or a file's name.
const MAX_GAP_IN_KEY: usize = 200;

static TELLING_NAME: LazyLock<Regex> = LazyLock::new(|| fixed(&format!("{NAME}$")));
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let sign = r"(?<sign>[ \t]*(?::=|=>|:|=)[ \t]*)";
    let value = r#"(?:\\?["'](?<quoted>[^\s"'\\]{8,})\\?["']|(?<bare>[^\s"'`,;\\]{4,}))"#;
    fixed(&format!(r#"(?<name>{NAME})\\?["']?\]?{sign}{value}"#))
});

/// Which values count as secrets.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Secrets {
    #[default]
    None,
    /// Those that look random, which a test's made-up password does not.
    Sure,
    /// Also any value that is assigned to a name such as `password`.
    Likely,
}

pub fn is_secret_name(name: &str) -> bool {
    TELLING_NAME.is_match(name)
}

impl Secrets {
    pub(super) fn find(self, text: &str) -> Vec<Range<usize>> {
        if self == Self::None {
            return Vec::new();
        }
        let is_wide = self == Self::Likely;
        let unmistakable =
            regex!(r"(?-u)\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})");
        let prefixed = regex!(
            r"(?x-u)\b
              (?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|sk-|[sr]k_(?:live|test)_
                |xox[abeprs]-|xapp-|AIza)
              (?<body>[\w-]{20,})"
        );
        let in_header = regex!(
            r#"(?x)(?i-u:authorization)["']?\s*[:=]\s*["']?(?i-u:bearer|basic|token)\x20
               (?<value>[A-Za-z0-9._~+/=-]{8,})"#
        );
        let in_url = regex!(r"://[^\s/:@]*:(?<value>[^\s/@$\{][^\s/@\{]*)@");

        let mut found = private_keys(text);
        for token in unmistakable.find_iter(text) {
            if is_wide || !token.as_str().ends_with("EXAMPLE") {
                found.push(token.range());
            }
        }
        for token in prefixed.captures_iter(text) {
            let body = token.name("body").map_or("", |body| body.as_str());
            if looks_random(body)
                || (is_wide && body.split(['-', '_']).any(|part| part.len() >= 20))
            {
                found.push(token.get_match().range());
            }
        }
        for value in values(in_header, text).chain(values(in_url, text)) {
            if is_wide || (value.len() >= 8 && looks_random(value.as_str())) {
                found.push(value.range());
            }
        }
        for assignment in ASSIGNMENT.captures_iter(text) {
            found.extend(assigned_secret(&assignment, is_wide));
        }
        found
    }
}

fn assigned_secret(assignment: &Captures<'_>, is_wide: bool) -> Option<Range<usize>> {
    let quoted = assignment.name("quoted");
    let place = quoted.or(assignment.name("bare"))?;
    let name = assignment.name("name")?.as_str();
    let sign = assignment.name("sign")?.as_str();
    let value = place.as_str();
    let is_code = quoted.is_none() && value.contains(['(', ')', '[', '<', '{']);
    if is_code || value.starts_with(['$', '{', '[', '%', '^', '~', '&', '*', ':', '=']) {
        return None;
    }
    let is_likely = || {
        let is_environment = sign == "="
            && name == name.to_uppercase()
            && !value.chars().all(|c| c.is_ascii_digit());
        let is_identifier = value.contains(['.', '_']) || is_secret_name(value);
        let is_word = value.contains(|c: char| c.is_ascii_digit())
            || (sign != " = " && value == value.to_lowercase());
        quoted.is_some() || is_environment || (value.len() >= 8 && is_word && !is_identifier)
    };
    ((value.len() >= 16 && looks_random(value)) || (is_wide && is_likely())).then(|| place.range())
}

/// Words and identifiers have long runs of small letters, and few groups of digits.
fn looks_random(value: &str) -> bool {
    let digit_groups = value
        .split(|c: char| !c.is_ascii_digit())
        .filter(|group| !group.is_empty())
        .count();
    let in_words: usize = value
        .split(|c: char| !c.is_ascii_lowercase())
        .map(str::len)
        .filter(|&run| run >= 4)
        .sum();
    let has = |class: fn(&u8) -> bool| value.as_bytes().iter().any(class);
    let is_mixed = has(u8::is_ascii_lowercase) && (has(u8::is_ascii_uppercase) || digit_groups > 0);
    (digit_groups >= 3 && has(u8::is_ascii_alphabetic)) || (is_mixed && in_words * 3 < value.len())
}

/// Each line of a key is a value of its own, so that the file keeps its line numbers.
/// Output that shows only part of a key may have its first or its last line, and so lines are
/// followed from both.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    if !text.contains("PRIVATE KEY") {
        return Vec::new();
    }
    let is_encoded = |part: &str| {
        part.contains(|c: char| c.is_ascii_uppercase())
            && part.contains(|c: char| c.is_ascii_lowercase())
    };
    let is_edge = |part: &Match<'_>| part.as_str().starts_with('-');
    let edge_or_line =
        regex!("-----(?:BEGIN|END) [A-Z ]*PRIVATE KEY[A-Z ]*-----|[A-Za-z0-9+/]{16,}={0,2}");
    let mut parts: Vec<_> = edge_or_line.find_iter(text).collect();
    parts.retain(|part| is_edge(part) || is_encoded(part.as_str()));
    let belong_together = |earlier: &Match<'_>, later: &Match<'_>| {
        later.start() - earlier.end() <= MAX_GAP_IN_KEY
            && !earlier.as_str().starts_with("-----END")
            && !later.as_str().starts_with("-----BEGIN")
    };
    let mut found = Vec::new();
    for key in parts.chunk_by(belong_together) {
        let lines = key.iter().filter(|part| !is_edge(part));
        if key.iter().any(is_edge) && lines.clone().any(|line| line.len() >= 40) {
            found.extend(lines.map(Match::range));
        }
    }
    found
}
