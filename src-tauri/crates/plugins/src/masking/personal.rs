//! Telling personal data by its shape.

use super::{Found, fixed};
use regex::Regex;
use std::sync::LazyLock;

const CARD: &str = "card number";
const PATTERNS: [(&str, &str); 5] = [
    (
        "email address",
        r"[\w.%+-]+@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)*\.[A-Za-z]{2,}",
    ),
    (CARD, r"\b[3-6]\d{3}(?:[ -]?\d){11,12}\b"),
    // The social security number of the United States, and Korea's resident number.
    (
        "identity number",
        r"\b(?:\d{3}-\d{2}-\d{4}|\d{2}[01]\d[0-3]\d-[1-8]\d{6})\b",
    ),
    (
        "phone number",
        r"(?:\+\d{1,3}[ -]\d{1,4}[ -]|\(\d{3}\) ?|\b\d{3}-)\d{3,4}[ -]\d{4}\b",
    ),
    (
        "account number",
        r"\b[A-Z]{2}\d{2}(?: [A-Z\d]{4}){3,7}(?: [A-Z\d]{1,3})?\b",
    ),
];

/// `(?-u)` keeps `\b`, `\d` and `\w` to ASCII.
static SHAPES: LazyLock<[(&str, Regex); 5]> =
    LazyLock::new(|| PATTERNS.map(|(kind, pattern)| (kind, fixed(&format!("(?-u){pattern}")))));

pub fn find(text: &str) -> Vec<Found> {
    let mut found = Vec::new();
    for (kind, shape) in SHAPES.iter() {
        for value in shape.find_iter(text) {
            if *kind != CARD || has_check_digit(value.as_str()) {
                found.push((value.range(), *kind));
            }
        }
    }
    found
}

/// The Luhn test, which tells a card's number from other long numbers.
fn has_check_digit(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|c| c.to_digit(10));
    let mut sum = 0;
    for (place, digit) in digits.enumerate() {
        sum += if place % 2 == 0 {
            digit
        } else {
            digit * 2 % 10 + digit / 5
        };
    }
    sum % 10 == 0
}
