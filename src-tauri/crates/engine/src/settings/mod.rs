//! The configuration as the window shows and edits it.

mod checkup;
mod connections;
mod mcp_import;
mod models;
mod options;
mod slack;

use crate::config::Config;
pub use connections::{AgentConnection, ConnectionChange, ConnectionPreview};
use models::ModelSettings;
pub use models::{ModelDraft, PriceDraft};
pub use options::Options;

pub use slack::SlackDraft;

use crate::{
    config::{ConfigFile, filled},
    extensions::Extensions,
    inbox::Inbox,
    log::Log,
    policy::Policies,
    workspace::Workspaces,
};
use paddock_core::{Money, prelude::*, sandbox::Place};
use paddock_sandbox::docker::DEFAULT_IMAGE;
use paddock_store::Filter;
use std::num::NonZeroU32;

const RECENT_FOLDERS: usize = 6;

pub struct SettingsEditor {
    pub(crate) log: Arc<Log>,
    pub(crate) extensions: Arc<Extensions>,
    pub(crate) policies: Arc<Policies>,
    pub(crate) workspaces: Arc<Workspaces>,
    pub(crate) inbox: Arc<Inbox>,
}

#[derive(Serialize, TS)]
pub struct Settings {
    /// Why the file cannot be read. The rest then shows the defaults, and nothing can be saved.
    pub problem: Option<Problem>,
    pub config_file: String,
    pub log_folder: String,
    pub plugin_folder: String,
    pub skill_folder: String,
    /// For showing paths with a tilde.
    pub user_home: Option<String>,
    pub models: Vec<ModelSettings>,
    /// Those that Paddock can host.
    pub agents: Vec<AgentChoice>,
    pub defaults: Defaults,
    /// Where a run works unless it says otherwise.
    pub place: Place,
    pub policies: Vec<PolicyChoice>,
    pub slack: Option<SlackDraft>,
    pub recent_folders: Vec<String>,
}

#[derive(Debug, Serialize, TS)]
pub struct AgentChoice {
    pub name: String,
    /// The names of the models that it can use.
    pub models: Vec<String>,
}

impl AgentChoice {
    fn of(name: &str, config: &Config) -> Self {
        let fits = |model: &&String| config.model_for(Some(name), Some(model)).is_ok();
        Self {
            name: name.into(),
            models: config.models.keys().filter(fits).cloned().collect(),
        }
    }
}

#[derive(Debug, Serialize, TS)]
pub struct PolicyChoice {
    pub name: String,
    /// The comment on the file's first line.
    pub description: String,
}

/// Amounts are text, as they are typed. An empty budget for the day or the month means no limit.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Defaults {
    pub model: Option<String>,
    pub policy: String,
    pub run_budget: String,
    pub day_budget: String,
    pub month_budget: String,
    pub max_steps: NonZeroU32,
    pub image: String,
    /// After this long, a question is denied.
    pub approval_timeout_seconds: Option<NonZeroU32>,
}

fn optional_money(typed: &str) -> Result<Option<Money>> {
    if typed.trim().is_empty() {
        return Ok(None);
    }
    typed.parse().map(Some)
}

fn money_text(money: Money) -> String {
    let cents = format!("{:.2}", f64::from(money));
    if cents.parse() == Ok(money) {
        cents
    } else {
        f64::from(money).to_string()
    }
}

impl SettingsEditor {
    pub async fn current(&self) -> Result<Settings> {
        let loaded = self.log.config();
        let config = loaded.clone().unwrap_or_default();
        let mut recent_folders = Vec::new();
        for run in self.log.store.search(&Filter::default(), 100).await? {
            if !run.setup.tour
                && recent_folders.len() < RECENT_FOLDERS
                && !recent_folders.contains(&run.setup.workspace)
            {
                recent_folders.push(run.setup.workspace);
            }
        }
        let mut policies = Vec::new();
        for name in self.policies.names(&config) {
            let description = self.policies.policy_file(&name).description;
            policies.push(PolicyChoice { name, description });
        }
        let home = &self.log.home;
        Ok(Settings {
            problem: loaded.err(),
            place: config.sandbox.place(),
            config_file: home.config_file().display().to_string(),
            log_folder: home.logs().display().to_string(),
            plugin_folder: home.plugins().display().to_string(),
            skill_folder: home.skills().display().to_string(),
            user_home: std::env::home_dir().map(|home| home.display().to_string()),
            models: config.models.iter().map(ModelSettings::of).collect(),
            agents: config
                .agent_names()
                .into_iter()
                .map(|name| AgentChoice::of(name, &config))
                .collect(),
            defaults: Defaults {
                model: config.model(None).ok().map(|(name, _)| name.into()),
                policy: config.policy.default_name().into(),
                run_budget: money_text(config.budget.run_usd),
                day_budget: config.budget.day_usd.map(money_text).unwrap_or_default(),
                month_budget: config.budget.month_usd.map(money_text).unwrap_or_default(),
                max_steps: config.budget.max_steps,
                image: config.sandbox.image,
                approval_timeout_seconds: config.approval.timeout_seconds,
            },
            policies,
            slack: config.slack.map(|slack| SlackDraft {
                channel: slack.channel,
                approvers: slack.approvers,
                app_token: None,
                bot_token: None,
            }),
            recent_folders,
        })
    }

    pub fn save_defaults(&self, defaults: &Defaults) -> Result<()> {
        self.policies.locate_named(&defaults.policy)?;
        let mut file = ConfigFile::open(&self.log.home)?;
        let config = &mut file.config;
        config.model.clone_from(&defaults.model);
        if defaults.policy != config.policy.default_name() {
            config.policy.default = Some(defaults.policy.clone());
        }
        config.budget.run_usd = defaults.run_budget.parse()?;
        config.budget.day_usd = optional_money(&defaults.day_budget)?;
        config.budget.month_usd = optional_money(&defaults.month_budget)?;
        config.budget.max_steps = defaults.max_steps;
        config.sandbox.image = filled(Some(&defaults.image)).unwrap_or(DEFAULT_IMAGE.into());
        config.approval.timeout_seconds = defaults.approval_timeout_seconds;
        file.save()
    }
}
