//! Masking secrets and personal data by their shape.

use async_trait::async_trait;
use paddock_core::Result;
use paddock_core::hooks::{AfterToolCall, Flow, HookProvider};
use paddock_core::text::count;
use regex::{Captures, Regex};
use std::sync::LazyLock;

/// Where a pattern has a group named `value`, only that is masked.
const SECRETS: [&str; 10] = [
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    // A key that is read from its middle has only its last line to show what it is.
    r"(?:[A-Za-z0-9+/=]{40,}\s+)(?:[A-Za-z0-9+/=]+\s+)*-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----",
    r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)",
    r"(?-u:\b)(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|pypi-)[A-Za-z0-9_-]{30,}",
    r"(?-u:\b)(?:sk-|[sr]k_(?:live|test)_|xox[abeprs]-|xapp-|AIza)[A-Za-z0-9_-]{20,}",
    r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
    r"(?i-u:authorization)[\x22']?\s*[:=]\s*[\x22']?(?i-u:bearer|basic|token) (?<value>[A-Za-z0-9._~+/=-]{8,})",
    r"://[^\s/:@]+:(?<value>[^\s/@$\{]+)@",
    // A quoted literal that is assigned to a telling name, and the same in an environment file.
    r"(?i-u:password|passwd|secret|token|api[_-]?key|access[_-]?key)(?i-u:_?key)?[\x22']?\s*[:=]\s*[\x22'](?<value>[^\s\x22'$\{\[]{8,})[\x22']",
    r"(?m)^(?:export )?[A-Z0-9_]*(?:PASSWORD|PASSWD|SECRET|TOKEN|API_?KEY|ACCESS_KEY)(?:_KEY)?=(?<value>[^\s\x22'$\[]{4,})",
];
const PERSONAL: [(&str, &str); 5] = [
    (
        "email address",
        r"[A-Za-z0-9._%+-]+@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}",
    ),
    (CARD, r"(?-u:\b)[3-6][0-9]{3}(?:[ -]?[0-9]){11,12}(?-u:\b)"),
    // The social security number of the United States, and Korea's resident number.
    (
        "identity number",
        r"(?-u:\b)(?:[0-9]{3}-[0-9]{2}-[0-9]{4}|[0-9]{2}[01][0-9][0-3][0-9]-[1-8][0-9]{6})(?-u:\b)",
    ),
    (
        "phone number",
        r"(?:\+[0-9]{1,3}[ -][0-9]{1,4}[ -]|\([0-9]{3}\) ?|(?-u:\b)[0-9]{3}-)[0-9]{3,4}[ -][0-9]{4}(?-u:\b)",
    ),
    (
        "account number",
        r"(?-u:\b)[A-Z]{2}[0-9]{2}(?: [A-Z0-9]{4}){3,7}(?: [A-Z0-9]{1,3})?(?-u:\b)",
    ),
];
const CARD: &str = "card number";

type Shapes = Vec<(&'static str, Regex)>;

/// A test has each of these match, so none can fail to compile unnoticed.
fn compile(shapes: impl IntoIterator<Item = (&'static str, &'static str)>) -> Shapes {
    shapes
        .into_iter()
        .filter_map(|(label, pattern)| Some((label, Regex::new(pattern).ok()?)))
        .collect()
}

static SECRET_SHAPES: LazyLock<Shapes> =
    LazyLock::new(|| compile(SECRETS.map(|pattern| ("secret", pattern))));
static PERSONAL_SHAPES: LazyLock<Shapes> = LazyLock::new(|| compile(PERSONAL));

pub struct Masker(Shapes);

impl Masker {
    pub fn new(secrets: bool, personal_data: bool, own: impl IntoIterator<Item = Regex>) -> Self {
        let built_in = [
            secrets.then(|| SECRET_SHAPES.clone()),
            personal_data.then(|| PERSONAL_SHAPES.clone()),
        ];
        Self(
            built_in
                .into_iter()
                .flatten()
                .flatten()
                .chain(own.into_iter().map(|pattern| ("value", pattern)))
                .collect(),
        )
    }

    /// Returns how many values it masked.
    pub fn mask(&self, text: &mut String) -> usize {
        let mut masked = 0;
        for (label, shape) in &self.0 {
            let replace = |found: &Captures<'_>| {
                let (whole, value) = (
                    found.get_match(),
                    found.name("value").unwrap_or(found.get_match()),
                );
                let mut text = whole.as_str().to_owned();
                if !value.is_empty()
                    && !value.as_str().starts_with("[masked")
                    && (*label != CARD || has_check_digit(&text))
                {
                    text.replace_range(
                        value.start() - whole.start()..value.end() - whole.start(),
                        &format!("[masked {label}]"),
                    );
                    masked += 1;
                }
                text
            };
            if let std::borrow::Cow::Owned(changed) = shape.replace_all(text, replace) {
                *text = changed;
            }
        }
        masked
    }
}

/// The Luhn test, which tells a card's number from other long numbers.
fn has_check_digit(number: &str) -> bool {
    let weighted = |(place, digit): (usize, u32)| {
        if place % 2 == 0 {
            digit
        } else {
            digit * 2 % 10 + digit / 5
        }
    };
    number
        .chars()
        .rev()
        .filter_map(|c| c.to_digit(10))
        .enumerate()
        .map(weighted)
        .sum::<u32>()
        % 10
        == 0
}

#[async_trait]
impl HookProvider for Masker {
    fn name(&self) -> &str {
        "masking"
    }

    async fn after_tool_call(&self, event: &mut AfterToolCall<'_>) -> Result<Flow> {
        Ok(match self.mask(&mut event.output.content) {
            0 => Flow::Continue,
            masked => Flow::Note(format!(
                "masked {} in the result",
                count(masked, "value", "values")
            )),
        })
    }
}
