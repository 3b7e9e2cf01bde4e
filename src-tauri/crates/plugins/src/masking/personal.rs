//! Telling personal data by its shape.

use super::{Found, fixed};
use regex::Regex;
use std::sync::LazyLock;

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

static SHAPES: LazyLock<[(&str, Regex); 5]> =
    LazyLock::new(|| PERSONAL.map(|(kind, pattern)| (kind, fixed(pattern))));

pub(super) fn find(text: &str) -> impl Iterator<Item = Found> {
    SHAPES.iter().flat_map(move |(kind, shape)| {
        let values = shape
            .find_iter(text)
            .filter(move |value| *kind != CARD || has_check_digit(value.as_str()));
        values.map(move |value| (value.range(), *kind))
    })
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
