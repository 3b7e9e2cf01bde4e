//! Making the difference between two values in a TOML document, and leaving the rest of it alone.

use serde_json::Value as Json;
use toml_edit::{ArrayOfTables, InlineTable, Item, Table, TableLike, Value};

/// With `verbatim`, the keys are the user's own, so that a false or empty value is no default.
pub(super) fn merge(table: &mut dyn TableLike, old: &Json, new: &Json, verbatim: bool) {
    let names = |value: &Json| {
        value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.clone())
            .collect::<Vec<_>>()
    };
    for name in names(new).into_iter().chain(
        names(old)
            .into_iter()
            .filter(|name| new.get(name).is_none()),
    ) {
        let old = old.get(&name).unwrap_or(&Json::Null);
        let new = new.get(&name).unwrap_or(&Json::Null);
        match (table.get_mut(&name), new) {
            _ if old == new => {}
            (_, Json::Null) => drop(table.remove(&name)),
            // In a new table, these are the defaults.
            (None, _) if old.is_null() && is_blank(new) && !verbatim => {}
            (Some(Item::ArrayOfTables(tables)), Json::Array(entries)) => {
                *tables = merged_tables(tables, old, entries)
            }
            (None, Json::Array(entries)) if entries.iter().any(Json::is_object) => {
                table.insert(
                    &name,
                    Item::ArrayOfTables(merged_tables(&ArrayOfTables::new(), old, entries)),
                );
            }
            (_, Json::Object(_)) => {
                let mut fresh = Table::new();
                fresh.set_implicit(
                    !old.is_null()
                        || new
                            .as_object()
                            .is_some_and(|fields| fields.values().any(Json::is_object)),
                );
                table
                    .entry(&name)
                    .or_insert(Item::Table(fresh))
                    .as_table_like_mut()
                    .into_iter()
                    .for_each(|inner| {
                        merge(
                            inner,
                            old,
                            new,
                            matches!(name.as_str(), "context" | "groups"),
                        )
                    });
            }
            (item, _) => {
                let mut value = plain(new);
                item.and_then(|item| item.as_value())
                    .into_iter()
                    .for_each(|old| *value.decor_mut() = old.decor().clone());
                match table.get_mut(&name) {
                    Some(item) => *item = Item::Value(value),
                    None => drop(table.insert(&name, Item::Value(value))),
                }
            }
        }
    }
}

fn is_blank(value: &Json) -> bool {
    *value == Json::Bool(false)
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// An entry that is still there, wherever it has moved to, keeps its text. So does one that was changed where it stands.
fn merged_tables(tables: &ArrayOfTables, old: &Json, entries: &[Json]) -> ArrayOfTables {
    let old = old.as_array().map_or(&[][..], Vec::as_slice);
    let first_place = tables.get(0).and_then(Table::position);
    let merged = entries.iter().enumerate().map(|(index, entry)| {
        let changed_in_place = old
            .get(index)
            .is_some_and(|before| !entries.contains(before))
            .then_some(index);
        let source = old
            .iter()
            .position(|before| before == entry)
            .or(changed_in_place);
        let mut table = source
            .and_then(|source| tables.get(source))
            .cloned()
            .unwrap_or_default();
        table.set_position(first_place);
        merge(
            &mut table,
            source
                .and_then(|source| old.get(source))
                .unwrap_or(&Json::Null),
            entry,
            false,
        );
        table
    });
    merged.collect()
}

fn plain(value: &Json) -> Value {
    match value {
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Json::Array(items) => items.iter().map(plain).collect(),
        Json::Object(fields) => fields
            .iter()
            .filter(|(_, field)| !field.is_null())
            .map(|(name, field)| (name, plain(field)))
            .collect::<InlineTable>()
            .into(),
        Json::String(_) | Json::Null => value.as_str().unwrap_or_default().into(),
    }
}
