//! Telling a secret by its shape, or by the name that it is given.

use super::{fixed, values};
use regex::Regex;
use std::ops::Range;
use std::sync::LazyLock;

const NAME: &str = r"(?i-u:(?:password|passwd|passphrase|secret|token|api[_-]?key|access[_-]?key|private[_-]?key|_auth)(?:_?key)?(?:_base)?)";
/// Between two lines of a key there may be quotes, a line number or a file's name.
const MAX_GAP_IN_KEY: usize = 200;

static TELLING_NAME: LazyLock<Regex> = LazyLock::new(|| fixed(&format!("{NAME}$")));
static UNMISTAKABLE: LazyLock<Regex> = LazyLock::new(|| {
    fixed(
        r"(?-u:\b)(?:(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)|eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})",
    )
});
static PREFIXED: LazyLock<Regex> = LazyLock::new(|| {
    fixed(
        r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|xapp-|AIza)(?<body>[A-Za-z0-9_-]{20,})",
    )
});
static IN_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    fixed(
        r#"(?i-u:authorization)["']?\s*[:=]\s*["']?(?i-u:bearer|basic|token) (?<value>[A-Za-z0-9._~+/=-]{8,})"#,
    )
});
static IN_URL: LazyLock<Regex> =
    LazyLock::new(|| fixed(r"://[^\s/:@]*:(?<value>[^\s/@$\{][^\s/@\{]*)@"));
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    fixed(&format!(
        r#"(?<name>{NAME})\\?["']?\]?(?<sign>[ \t]*(?::=|=>|:|=)[ \t]*)(?:\\?["'](?<quoted>[^\s"'\\]{{8,}})\\?["']|(?<bare>[^\s"'`,;\\]{{4,}}))"#
    ))
});
static KEY_PARTS: LazyLock<Regex> = LazyLock::new(|| {
    fixed(r"-----(?:BEGIN|END) [A-Z ]*PRIVATE KEY[A-Z ]*-----|[A-Za-z0-9+/]{16,}={0,2}")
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
        let mut found = private_keys(text);
        let unmistakable = UNMISTAKABLE
            .find_iter(text)
            .filter(|token| is_wide || !token.as_str().ends_with("EXAMPLE"));
        found.extend(unmistakable.map(|token| token.range()));
        for token in PREFIXED.captures_iter(text) {
            let body = token.name("body").map_or("", |body| body.as_str());
            if looks_random(body)
                || (is_wide && body.split(['-', '_']).any(|part| part.len() >= 20))
            {
                found.push(token.get_match().range());
            }
        }
        let placed = values(&IN_HEADER, text).chain(values(&IN_URL, text));
        found.extend(
            placed
                .filter(|value| is_wide || (value.len() >= 8 && looks_random(value.as_str())))
                .map(|value| value.range()),
        );
        found.extend(
            ASSIGNED
                .captures_iter(text)
                .filter_map(|assignment| assigned_secret(&assignment, is_wide)),
        );
        found
    }
}

fn assigned_secret(assignment: &regex::Captures<'_>, is_wide: bool) -> Option<Range<usize>> {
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

/// Each line of a key is a value of its own, so that the file keeps its line numbers. Output that shows only
/// part of a key may have its first or its last line, and so lines are followed from both.
fn private_keys(text: &str) -> Vec<Range<usize>> {
    if !text.contains("PRIVATE KEY") {
        return Vec::new();
    }
    let is_encoded = |part: &str| {
        part.contains(|c: char| c.is_ascii_uppercase())
            && part.contains(|c: char| c.is_ascii_lowercase())
    };
    let parts: Vec<_> = KEY_PARTS
        .find_iter(text)
        .filter(|part| part.as_str().starts_with('-') || is_encoded(part.as_str()))
        .collect();
    let belong_together = |earlier: &regex::Match<'_>, later: &regex::Match<'_>| {
        later.start() - earlier.end() <= MAX_GAP_IN_KEY
            && !earlier.as_str().starts_with("-----END")
            && !later.as_str().starts_with("-----BEGIN")
    };
    let is_edge = |part: &regex::Match<'_>| part.as_str().starts_with('-');
    let keys = parts
        .chunk_by(belong_together)
        .filter(|key| key.iter().any(is_edge));
    let keys = keys.filter(|key| key.iter().any(|part| !is_edge(part) && part.len() >= 40));
    keys.flatten()
        .filter(|part| !is_edge(part))
        .map(regex::Match::range)
        .collect()
}
