//! Changing `config.toml` while keeping its comments and layout.

use super::Config;
use crate::{Home, files};
use paddock_core::money::Price;
use paddock_core::problem::Explain;
use paddock_core::{Code, Money, Result};
use std::path::PathBuf;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

pub(crate) struct Editor {
    file: PathBuf,
    document: DocumentMut,
}

impl Editor {
    /// Refuses a broken file, so that nothing in it is overwritten.
    pub fn open(home: &Home) -> Result<Self> {
        let file = home.config_file();
        let text = files::read_text(&file, Code::Config)?.unwrap_or_default();
        Config::parse(&text, &file)?;
        Ok(Self {
            document: text.parse().explain(Code::Config, file.display())?,
            file,
        })
    }

    /// `None` removes the key.
    pub fn set(&mut self, tables: &[&str], key: &str, value: Option<impl Into<Value>>) {
        let Some(table) = self.table(tables) else {
            return;
        };
        match (value.map(Into::into), table.get_mut(key)) {
            (Some(mut value), Some(Item::Value(old))) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            (Some(value), _) => drop(table.insert(key, Item::Value(value))),
            (None, _) => drop(table.remove(key)),
        }
    }

    pub fn merge(&mut self, old: &serde_json::Value, new: &serde_json::Value) {
        super::merge::merge(self.document.as_table_mut(), old, new, false);
    }

    pub fn remove(&mut self, tables: &[&str], key: &str) {
        self.set(tables, key, None::<Value>);
    }

    fn table(&mut self, path: &[&str]) -> Option<&mut dyn TableLike> {
        path.iter().try_fold(
            self.document.as_table_mut() as &mut dyn TableLike,
            |table, name| {
                let mut new = Table::new();
                new.set_implicit(true);
                table
                    .entry(name)
                    .or_insert(Item::Table(new))
                    .as_table_like_mut()
            },
        )
    }

    /// The configuration as it would be after saving.
    pub fn config(&self) -> Result<Config> {
        Config::parse(&self.document.to_string(), &self.file)
    }

    pub fn save(self) -> Result<()> {
        self.config()?;
        files::replace(&self.file, &self.document.to_string())
    }
}

pub(crate) fn money_value(money: Money) -> Value {
    f64::from(money).into()
}

pub(crate) fn price_value(price: Price) -> Value {
    let fields = [
        ("input", Some(price.input)),
        ("output", Some(price.output)),
        ("cache_read", price.cache_read),
        ("cache_write", price.cache_write),
    ];
    fields
        .into_iter()
        .filter_map(|(name, money)| Some((name, money_value(money?))))
        .collect::<InlineTable>()
        .into()
}
