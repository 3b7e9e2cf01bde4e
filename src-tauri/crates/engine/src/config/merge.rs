//! Making the difference between two values in a TOML document, and leaving the rest of it alone.

use serde_json::Value as Json;
use toml_edit::{ArrayOfTables, InlineTable, Item, Table, TableLike, Value};

/// With `verbatim`, the keys are the user's own, so that a false or empty value is no default.
pub(super) fn merge(table: &mut dyn TableLike, old: &Json, new: &Json, verbatim: bool) {
    let removed = names(old).filter(|name| new.get(name).is_none());
    for name in names(new).chain(removed) {
        let old = old.get(name).unwrap_or_default();
        let new = new.get(name).unwrap_or_default();
        // In a new table, these are the defaults.
        let is_default = old.is_null() && is_blank(new) && !verbatim && !table.contains_key(name);
        if old == new || is_default {
            continue;
        }
        if new.is_null() {
            table.remove(name);
        } else if let Some(item) = table.get_mut(name) {
            merge_item(item, name, old, new);
        } else {
            // Inserted when it is whole, since that is when an inline table makes it inline too.
            let mut item = empty_item(name, old, new);
            merge_item(&mut item, name, old, new);
            table.insert(name, item);
        }
    }
}

fn merge_item(item: &mut Item, name: &str, old: &Json, new: &Json) {
    if let (Some(tables), Json::Array(entries)) = (item.as_array_of_tables_mut(), new) {
        *tables = merged_tables(tables, old, entries);
    } else if let (Some(table), Json::Object(_)) = (item.as_table_like_mut(), new) {
        merge(table, old, new, matches!(name, "context" | "groups"));
    } else {
        let mut value = plain(new);
        if let Some(written) = item.as_value() {
            *value.decor_mut() = written.decor().clone();
        }
        *item = value.into();
    }
}

/// Decides the form in which a new value is written.
fn empty_item(name: &str, old: &Json, new: &Json) -> Item {
    match new {
        Json::Array(entries) if entries.iter().any(Json::is_object) => ArrayOfTables::new().into(),
        Json::Object(fields) if name != "price" => {
            let mut table = Table::new();
            table.set_implicit(!old.is_null() || fields.values().any(Json::is_object));
            table.into()
        }
        _ => Item::None,
    }
}

fn names(value: &Json) -> impl Iterator<Item = &String> {
    value
        .as_object()
        .into_iter()
        .flat_map(serde_json::Map::keys)
}

fn is_blank(value: &Json) -> bool {
    *value == Json::Bool(false)
        || value.as_array().is_some_and(Vec::is_empty)
        || value.as_object().is_some_and(serde_json::Map::is_empty)
}

/// An entry keeps its text if it has only moved, or was changed where it stands.
fn merged_tables(tables: &ArrayOfTables, old: &Json, entries: &[Json]) -> ArrayOfTables {
    let old = old.as_array().map_or(&[][..], Vec::as_slice);
    let first_place = tables.get(0).and_then(Table::position);
    let mut merged = ArrayOfTables::new();
    for (index, entry) in entries.iter().enumerate() {
        let mut source = old.iter().position(|before| before == entry);
        if old
            .get(index)
            .is_some_and(|before| !entries.contains(before))
        {
            source = source.or(Some(index));
        }
        let written = source.and_then(|source| tables.get(source));
        let before = source.and_then(|source| old.get(source));
        let mut table = written.cloned().unwrap_or_default();
        table.set_position(first_place);
        merge(&mut table, before.unwrap_or_default(), entry, false);
        merged.push(table);
    }
    merged
}

fn plain(value: &Json) -> Value {
    match value {
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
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
