//! Turning a call into a Cedar request.

use crate::rules::without_namespace;
use cedar_policy::{Context, EntityId, EntityTypeName, EntityUid, Request, RestrictedExpression};
use serde_json::{Map, Number, Value};
use std::sync::LazyLock;

/// Cedar's decimals have four places and must fit 64 bits.
const LARGEST_DECIMAL: f64 = 922_337_203_685_477.0;

type Parsed<T> = LazyLock<Option<T>>;
static ACTION: Parsed<EntityTypeName> = LazyLock::new(|| "Action".parse().ok());
static RESOURCE: Parsed<EntityUid> = LazyLock::new(|| r#"Resource::"agent""#.parse().ok());
static ANONYMOUS: Parsed<EntityUid> = LazyLock::new(|| crate::judge::ANONYMOUS.parse().ok());

pub(crate) fn principal(written: &str) -> Option<EntityUid> {
    if written == crate::judge::ANONYMOUS {
        return ANONYMOUS.clone();
    }
    let uid: EntityUid = written.parse().ok()?;
    let type_name = without_namespace(&uid.type_name().to_string()).parse().ok()?;
    Some(EntityUid::from_type_name_and_id(type_name, uid.id().clone()))
}

pub(crate) fn build(principal: &EntityUid, tool: &str, context: &[(&str, &Value)]) -> Option<Request> {
    let action = EntityUid::from_type_name_and_id(ACTION.clone()?, EntityId::new(tool));
    let fields = context.iter().filter_map(|(name, value)| Some(((*name).to_owned(), cedar_value(value)?)));
    Request::new(principal.clone(), action, RESOURCE.clone()?, Context::from_pairs(fields).ok()?, None).ok()
}

/// Built by hand, because Cedar's own JSON reader gives `__entity` and `__extn` keys a meaning.
/// A null is left out.
fn cedar_value(value: &Value) -> Option<RestrictedExpression> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(flag) => RestrictedExpression::new_bool(*flag),
        Value::Number(number) => cedar_number(number),
        Value::String(text) => RestrictedExpression::new_string(text.clone()),
        Value::Array(items) => RestrictedExpression::new_set(items.iter().filter_map(cedar_value)),
        Value::Object(fields) => cedar_record(fields)?,
    })
}

fn cedar_record(fields: &Map<String, Value>) -> Option<RestrictedExpression> {
    RestrictedExpression::new_record(
        fields.iter().filter_map(|(name, value)| Some((name.clone(), cedar_value(value)?))),
    )
    .ok()
}

fn cedar_number(number: &Number) -> RestrictedExpression {
    match (number.as_i64(), number.as_f64().filter(|float| float.abs() < LARGEST_DECIMAL)) {
        (Some(whole), _) => RestrictedExpression::new_long(whole),
        (None, Some(float)) if float.fract() == 0.0 => RestrictedExpression::new_long(float as i64),
        (None, Some(float)) => RestrictedExpression::new_decimal(format!("{float:.4}")),
        (None, None) => RestrictedExpression::new_string(number.to_string()),
    }
}
