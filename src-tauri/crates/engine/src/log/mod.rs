//! The database, who owns which run in it, and the news of what happens.

mod live;
mod locks;
mod reserve;

pub(crate) use live::OwnedRun;
pub use live::{Live, TIME_BETWEEN_LOOKS, Update, next_change};
pub(crate) use locks::{OwnedJournal, RunLock};
use std::path::Path;

use crate::config::{Config, Home};
use paddock_core::{event::Event, prelude::*, summary::RunSummary};
use paddock_store::Store;
use std::{collections::HashMap, sync::Mutex};
use tokio::sync::broadcast;

const CLOSING_TIME: Duration = Duration::from_secs(5);

pub struct Log {
    pub(crate) home: Home,
    pub(crate) store: Store,
    /// Labels this installation's containers.
    pub(crate) installation: String,
    /// The runs that this process is driving.
    pub(crate) owned: Mutex<HashMap<String, Arc<OwnedRun>>>,
    updates: broadcast::Sender<Update>,
}

impl Log {
    pub(crate) async fn open(home: Home) -> Result<Self> {
        let _setup_lock = home.prepare().await?;
        Ok(Self {
            installation: home.installation()?,
            store: reserve::open_store(&home).await?,
            home,
            owned: Mutex::default(),
            updates: broadcast::Sender::new(1024),
        })
    }

    pub(crate) async fn close(&self) {
        let _ = tokio::time::timeout(CLOSING_TIME, self.store.close()).await;
    }

    /// As the file is now. A command reads it once, and hands it on.
    pub(crate) fn config(&self) -> Result<Config> {
        Config::load(&self.home)
    }

    pub async fn run(&self, run: &str) -> Result<RunSummary> {
        self.store.run(run).await
    }

    /// The id that a unique start of one stands for. `last` is the newest run in this folder.
    pub async fn find_run(&self, typed: &str, folder: &Path) -> Result<String> {
        if typed == "last" {
            for folder in folder.ancestors() {
                if let Some(run) = self
                    .store
                    .last_run_in(&folder.display().to_string())
                    .await?
                {
                    return Ok(run.id);
                }
            }
            return Err(Problem::new(Code::NotFound, "This folder has had no run."));
        }
        match self.store.ids_starting_with(typed).await?.as_slice() {
            [only] if !typed.is_empty() => Ok(only.clone()),
            [_, _] => {
                let why = format!("Several runs have an id that starts with \"{typed}\".");
                Err(Problem::new(Code::Usage, why).remedy("Type more of it."))
            }
            _ => Ok(self.run(typed).await?.id),
        }
    }

    pub async fn events(&self, run: &str, after_seq: u64) -> Result<Vec<Event>> {
        self.store.events(run, after_seq).await
    }

    pub async fn event(&self, run: &str, seq: u64) -> Result<Event> {
        let mut found = self
            .store
            .events_between(run, seq.saturating_sub(1), seq)
            .await?;
        found
            .pop()
            .ok_or_else(|| Problem::new(Code::NotFound, format!("The run has no event {seq}.")))
    }
}
