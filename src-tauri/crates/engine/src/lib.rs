//! Puts the parts together. This is the one API that the window and the command line call.
//!
//! A module uses only those that are declared above it, and no service knows the [`Engine`].

mod background;

mod health;

mod config;

pub mod log;

pub mod views;

pub mod extensions;

pub mod policy;

pub mod workspace;

pub mod history;

pub mod runs;

pub mod inbox;

pub mod settings;

pub mod upkeep;

pub mod api;

pub use config::{FolderSettings, Home, config_schema};
pub use health::{Check, CheckName, Health};
pub use inbox::Front;

use paddock_core::{hooks::Registry, prelude::*};

/// The services, each of which has a folder.
pub struct Engine {
    pub home: Home,
    pub log: Arc<log::Log>,
    pub views: Arc<views::Views>,
    pub extensions: Arc<extensions::Extensions>,
    pub policies: Arc<policy::Policies>,
    pub workspaces: Arc<workspace::Workspaces>,
    pub history: Arc<history::History>,
    pub runs: Arc<runs::Runs>,
    pub inbox: Arc<inbox::Inbox>,
    pub settings: settings::SettingsEditor,
    pub upkeep: Arc<upkeep::Upkeep>,
}

impl Engine {
    /// `registry` holds hooks and plugins for every run, beside the built-in ones.
    pub async fn open(home: Home, front: Front, registry: Registry) -> Result<Arc<Self>> {
        let log = Arc::new(log::Log::open(home.clone()).await?);
        let views = Arc::new(views::Views {
            log: log.clone(),
            cache: Default::default(),
        });
        let extensions = Arc::new(extensions::Extensions {
            log: log.clone(),
            registry,
            starts: Default::default(),
        });
        let policies = Arc::new(policy::Policies {
            log: log.clone(),
            extensions: extensions.clone(),
        });
        let workspaces = Arc::new(workspace::Workspaces {
            log: log.clone(),
            policies: policies.clone(),
            terminals: Default::default(),
            forwards: Default::default(),
        });
        let history = Arc::new(history::History {
            log: log.clone(),
            views: views.clone(),
            workspaces: workspaces.clone(),
        });
        let runs = Arc::new(runs::Runs {
            log: log.clone(),
            views: views.clone(),
            extensions: extensions.clone(),
            policies: policies.clone(),
            workspaces: workspaces.clone(),
            history: history.clone(),
            unattended: false.into(),
        });
        let inbox = Arc::new(inbox::Inbox {
            front,
            log: log.clone(),
            policies: policies.clone(),
            workspaces: workspaces.clone(),
            runs: runs.clone(),
            channels: Default::default(),
        });
        let settings = settings::SettingsEditor {
            log: log.clone(),
            extensions: extensions.clone(),
            policies: policies.clone(),
            workspaces: workspaces.clone(),
            inbox: inbox.clone(),
        };
        let upkeep = Arc::new(upkeep::Upkeep {
            log: log.clone(),
            workspaces: workspaces.clone(),
            history: history.clone(),
            inbox: inbox.clone(),
        });
        upkeep.recover_runs().await?;
        Ok(Arc::new(Self {
            home,
            log,
            views,
            extensions,
            policies,
            workspaces,
            history,
            runs,
            inbox,
            settings,
            upkeep,
        }))
    }

    /// Call this before the process ends. It leaves the whole history in the one database file.
    pub async fn close(&self) {
        self.workspaces.close_terminals(None).await;
        self.inbox.close_channels().await;
        self.log.close().await;
    }
}
