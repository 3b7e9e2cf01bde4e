//! Puts the parts together. This is the one API that the window and the command line call.

mod activity;
pub mod api;
mod approvals;
mod changes;
mod channels;
mod checkpoints;
mod checkup;
mod config;
mod driver;
mod environment;
mod export;
mod extensions;
mod files;
mod fork;
mod grants;
mod guard_names;
mod history;
mod home;
mod keys;
mod live;
mod live_settings;
mod mcp;
mod options;
mod ownership;
mod plan;
mod plugin_status;
mod policies;
mod policy_editor;
mod prompt;
mod recovery;
mod replay;
mod reserve;
mod runs;
mod settings;
mod site;
mod slack;
mod spending;
mod stage;
mod stranded;
mod toolbelt;
mod trial;
pub mod views;
mod watched;

pub use activity::SandboxActivity;
pub use approvals::Response;
pub use channels::ApprovalChannel;
pub use checkup::{Check, Health};
pub use environment::FolderOutlook;
pub use export::{Export, Verified, verify};
pub use extensions::PluginKind;
pub use fork::{Fork, SentToModel};
pub use grants::{GrantDraft, GrantReach, ListedGrant};
pub use history::{CallRecord, Excerpt};
pub use home::Home;
pub use live::{Live, TIME_BETWEEN_LOOKS, Update, next_change};
pub use options::Options;
pub use paddock_plugins::user::PluginStage;
pub use paddock_policy::{Diagnostic, Offer, Severity, Source};
pub use paddock_sandbox::copy::{Applied, FileChange, FileDiff, Obstacle, Review, Reviewed};
pub use paddock_store::{CallVerdict, Filter, FilterChoices, Scope};
pub use plugin_status::PluginStatus;
pub use policy_editor::{PolicyFile, ToolInfo};
pub use replay::Replay;
pub use runs::{Invocation, NewRun, Resume};
pub use settings::{Defaults, ModelDraft, PriceDraft, Settings, SlackDraft};
pub use slack::Slack;
pub use spending::Spending;
pub use trial::{Trial, TrialCall};

use paddock_core::hooks::Registry;
use paddock_core::{Result, lock};
use paddock_store::Store;
use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use tokio::sync::broadcast;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

const CLOSING_TIME: Duration = Duration::from_secs(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Front {
    /// Stays open, so an answer given here resumes a run that nobody owns.
    Window,
    CommandLine,
}

pub struct Engine {
    home: Home,
    front: Front,
    /// Labels this installation's containers.
    installation: String,
    store: Store,
    registry: Registry,
    updates: broadcast::Sender<Update>,
    /// The runs that this process is driving.
    owned: Mutex<HashMap<String, Arc<live::OwnedRun>>>,
    channels: Mutex<Vec<Arc<dyn ApprovalChannel>>>,
    /// The questions that channels are showing, and the signal to take them down.
    questions: TaskTracker,
    closing: CancellationToken,
    views: views::Cache,
    starts: extensions::Starts,
    /// Whether a question pauses its run, since nobody can answer in this process.
    unattended: AtomicBool,
}

impl Engine {
    /// `registry` holds hooks and plugins for every run, beside the built-in ones.
    pub async fn open(home: Home, front: Front, registry: Registry) -> Result<Arc<Self>> {
        let setup_lock = home.prepare().await?;
        let installation = home.installation()?;
        let store = reserve::open_store(&home).await?;
        drop(setup_lock);
        let engine = Arc::new(Self {
            home,
            front,
            installation,
            store,
            registry,
            updates: broadcast::Sender::new(1024),
            owned: Mutex::default(),
            channels: Mutex::default(),
            questions: TaskTracker::new(),
            closing: CancellationToken::new(),
            views: views::Cache::default(),
            starts: Mutex::default(),
            unattended: AtomicBool::new(false),
        });
        engine.recover_runs().await?;
        Ok(engine)
    }

    /// Call this before the process ends. It leaves the whole history in the one database file.
    pub async fn close(&self) {
        self.close_channels().await;
        let _ = tokio::time::timeout(CLOSING_TIME, self.store.close()).await;
    }

    pub fn home(&self) -> &Home {
        &self.home
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    use paddock_core::{Code, problem::Explain};
    tokio::task::spawn_blocking(work)
        .await
        .explain(Code::Storage, "A background task failed")?
}
