//! Taking a run, or what runs have cost, out of Paddock.

mod chain;
mod masking;
mod report;
mod table;
mod traces;

pub use chain::{Verified, verify};
use paddock_core::user_file::RealPath;

use super::History;
use crate::{background::blocking, config::files};
use paddock_core::{json::read_stored, prelude::*, user_file::expand_home};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Export {
    /// JSON Lines, which `paddock verify` checks.
    Log { run: String },
    /// One HTML file.
    Report { run: String },
    /// CSV, over the last `days` days.
    Spending { days: u32 },
}

impl History {
    /// Where the window offers to save an export.
    pub fn export_path(&self, export: &Export) -> String {
        let name = match export {
            Export::Log { run } => format!("paddock-{run}.jsonl"),
            Export::Report { run } => format!("paddock-{run}.html"),
            Export::Spending { .. } => format!("paddock-spending-{}.csv", Timestamp::now().day()),
        };
        let Some(folders) = directories::UserDirs::new() else {
            return name;
        };
        let folder = folders.download_dir().unwrap_or(folders.home_dir());
        folder.join(name).display().to_string()
    }

    /// Refused as `busy` if the file exists, unless it may be replaced.
    pub async fn export(&self, export: Export, path: &str, replace: bool) -> Result<PathBuf> {
        let path = std::path::absolute(expand_home(path.trim()))
            .explain(Code::Usage, "Cannot export to this path")?;
        self.check_target(&path, replace)?;
        let text = match &export {
            Export::Log { run } => chain::lines(run, &self.masked_log(run).await?),
            Export::Report { run } => {
                let log = self.masked_log(run).await?;
                let events: Result<Vec<_>, _> = log.iter().map(|json| read_stored(json)).collect();
                report::page(&events.explain(Code::Storage, "Cannot read the log")?)
            }
            Export::Spending { days } => {
                let since = Timestamp::now()
                    .days_earlier(days.saturating_sub(1))
                    .start_of_day();
                let mut spent = self.log.store.spending_by_run(since).await?;
                let masker = self.log.config()?.export_masker();
                for (_, _, name) in &mut spent {
                    *name = masker.mask(name);
                }
                table::spending(&spent)?
            }
        };
        // A pipe or a device, such as standard output, is written to and not replaced.
        blocking(move || {
            if path.exists() && !path.is_file() {
                std::fs::write(&path, text).explain(Code::Storage, "Cannot write the export")?;
            } else {
                files::replace(&path, &text)?;
            }
            Ok(path)
        })
        .await
    }

    fn check_target(&self, path: &Path, replace: bool) -> Result<()> {
        let refuse =
            |code, why: &str| Err(Problem::new(code, format!("{} {why}.", path.display())));
        if path.is_dir() || !path.parent().is_some_and(Path::is_dir) {
            return refuse(Code::Usage, "is not a file in a folder that exists");
        }
        let ending = path.extension().unwrap_or_default();
        if !matches!(ending.to_str(), Some("jsonl" | "html" | "csv"))
            && let Ok(real) = path.real_path()
            && real
                .parent()
                .is_some_and(|folder| self.log.home.holds(folder))
        {
            return refuse(Code::Usage, "is one of Paddock's own files");
        }
        if path.exists() && !replace {
            return refuse(Code::Busy, "exists");
        }
        Ok(())
    }

    /// Each event as JSON.
    async fn masked_log(&self, run: &str) -> Result<Vec<String>> {
        let masker = self.log.config()?.export_masker();
        let last = self.log.run(run).await?.seq;
        let stored = self.log.store.checked_log(run, last).await?;
        blocking(move || Ok(masking::masked(masker, stored))).await
    }
}
