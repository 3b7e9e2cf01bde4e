//! The configuration as the window shows and edits it.

mod models;
mod slack;

pub use models::{ModelDraft, ModelSettings, PriceDraft};
pub use slack::SlackDraft;

use crate::config::{Config, Editor, money_value};
use crate::{Engine, policies};
use paddock_core::sandbox::Place;
use paddock_core::{Money, Problem, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const RECENT_FOLDERS: usize = 6;

#[derive(Clone, Serialize, TS)]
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
    pub defaults: Defaults,
    /// Where a run works unless it says otherwise.
    pub place: Place,
    pub policies: Vec<PolicyChoice>,
    pub slack: Option<SlackDraft>,
    pub recent_folders: Vec<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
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
    pub max_steps: u32,
    pub image: String,
    /// After this long, a question is denied.
    pub approval_timeout_seconds: Option<u32>,
}

fn filled(text: Option<&String>) -> Option<String> {
    text.map(|text| text.trim().to_owned())
        .filter(|text| !text.is_empty())
}

fn optional_money(typed: &str) -> Result<Option<Money>> {
    (!typed.trim().is_empty())
        .then(|| typed.parse())
        .transpose()
}

fn money_text(money: Money) -> String {
    let cents = format!("{:.2}", f64::from(money));
    if cents.parse() == Ok(money) {
        cents
    } else {
        f64::from(money).to_string()
    }
}

impl Engine {
    pub async fn settings(&self) -> Result<Settings> {
        let loaded = Config::load(&self.home);
        let config = loaded.clone().unwrap_or_default();
        let mut recent_folders = Vec::new();
        for run in self.runs("", 100).await? {
            if !run.setup.tour
                && recent_folders.len() < RECENT_FOLDERS
                && !recent_folders.contains(&run.setup.workspace)
            {
                recent_folders.push(run.setup.workspace);
            }
        }
        Ok(Settings {
            problem: loaded.err(),
            place: config.sandbox.place(),
            config_file: self.home.config_file().display().to_string(),
            log_folder: self.home.logs().display().to_string(),
            plugin_folder: self.home.plugins().display().to_string(),
            skill_folder: self.home.skills().display().to_string(),
            user_home: std::env::home_dir().map(|home| home.display().to_string()),
            models: config.models.iter().map(ModelSettings::of).collect(),
            defaults: Defaults {
                model: config.model(None).ok().map(|(name, _)| name.into()),
                policy: config.policy.default.clone(),
                run_budget: money_text(config.budget.run_usd),
                day_budget: config.budget.day_usd.map(money_text).unwrap_or_default(),
                month_budget: config.budget.month_usd.map(money_text).unwrap_or_default(),
                max_steps: config.budget.max_steps.get(),
                image: config.sandbox.image.clone(),
                approval_timeout_seconds: config.approval.timeout_seconds.map(Into::into),
            },
            policies: self
                .policy_files()
                .into_iter()
                .map(|file| PolicyChoice {
                    name: file.name,
                    description: file.description,
                })
                .collect(),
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
        policies::locate(&self.home, &defaults.policy, &self.home.config)?;
        let mut editor = Editor::open(&self.home)?;
        editor.set(&[], "model", defaults.model.as_deref());
        editor.set(&["policy"], "default", Some(defaults.policy.as_str()));
        editor.set(
            &["budget"],
            "run_usd",
            Some(money_value(defaults.run_budget.parse()?)),
        );
        editor.set(
            &["budget"],
            "day_usd",
            optional_money(&defaults.day_budget)?.map(money_value),
        );
        editor.set(
            &["budget"],
            "month_usd",
            optional_money(&defaults.month_budget)?.map(money_value),
        );
        editor.set(
            &["budget"],
            "max_steps",
            Some(i64::from(defaults.max_steps)),
        );
        editor.set(&["sandbox"], "image", filled(Some(&defaults.image)));
        editor.set(
            &["approval"],
            "timeout_seconds",
            defaults.approval_timeout_seconds.map(i64::from),
        );
        editor.save()
    }
}
