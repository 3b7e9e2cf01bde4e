//! Changing `config.toml` while keeping its comments and layout.

use super::{Config, Home, files, merge::merge};
use paddock_core::{prelude::*, user_file::read_text};
use std::path::PathBuf;
use toml_edit::DocumentMut;

pub(crate) struct ConfigFile {
    /// Change this, then save.
    pub config: Config,
    saved: Value,
    path: PathBuf,
    document: DocumentMut,
}

impl ConfigFile {
    /// Refuses a broken file, so that nothing in it is overwritten.
    pub fn open(home: &Home) -> Result<Self> {
        let path = home.config_file();
        let text = read_text(&path, Code::Config)?.unwrap_or_default();
        let config = Config::parse(&text, &path)?;
        let document = text.parse().explain(Code::Config, path.display())?;
        Ok(Self {
            saved: json!(config),
            config,
            path,
            document,
        })
    }

    /// Writes only what has changed, so that comments stay and defaults are not spelt out.
    pub fn save(mut self) -> Result<()> {
        if let Some(why) = self.config.fault() {
            return Err(Problem::new(Code::Usage, format!("Not saved: {why}.")));
        }
        let changed = json!(self.config);
        merge(self.document.as_table_mut(), &self.saved, &changed, false);
        let text = self.document.to_string();
        Config::parse(&text, &self.path)?;
        files::replace(&self.path, &text)
    }
}
