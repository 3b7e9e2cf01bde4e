//! JSON arguments as Cedar values. Cedar has no floats and no null.

use cedar_policy::RestrictedExpression;
use paddock_core::prelude::*;
use serde_json::Number;
use unicode_normalization::UnicodeNormalization;

/// Cedar's decimals have four places and must fit 64 bits.
const LARGEST_DECIMAL: f64 = 922_337_203_685_477.0;

/// Built by hand, because Cedar's own JSON reader gives `__entity` and `__extn` keys a meaning.
/// A null is left out. Text is composed (NFC), so that a name from a Mac matches it as typed.
pub(crate) fn cedar_value(value: &Value) -> Option<RestrictedExpression> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => RestrictedExpression::new_bool(*flag),
        Value::Number(number) => cedar_number(number),
        Value::String(text) if text.is_ascii() => RestrictedExpression::new_string(text.clone()),
        Value::String(text) => RestrictedExpression::new_string(text.nfc().collect()),
        Value::Array(items) => RestrictedExpression::new_set(items.iter().filter_map(cedar_value)),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .filter_map(|(name, value)| Some((name.clone(), cedar_value(value)?)));
            RestrictedExpression::new_record(fields).ok()?
        }
    })
}

fn cedar_number(number: &Number) -> RestrictedExpression {
    if let Some(whole) = number.as_i64() {
        return RestrictedExpression::new_long(whole);
    }
    let float = number.as_f64();
    match float.filter(|float| float.abs() < LARGEST_DECIMAL) {
        Some(float) if float.fract() == 0.0 => RestrictedExpression::new_long(float as i64),
        Some(float) => RestrictedExpression::new_decimal(format!("{float:.4}")),
        None => RestrictedExpression::new_string(number.to_string()),
    }
}

/// The value as it is written in a rule. Characters that could hide are escaped.
pub(crate) fn literal(value: impl Serialize) -> String {
    cedar_value(&json!(value))
        .map(|value| value.as_ref().to_string())
        .unwrap_or_default()
}

/// The value and every value inside it.
pub(crate) fn nodes(root: &Value) -> Vec<&Value> {
    let mut found = Vec::new();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        found.push(node);
        match node {
            Value::Object(fields) => pending.extend(fields.values()),
            Value::Array(items) => pending.extend(items),
            _ => {}
        }
    }
    found
}
