//! The configuration as the window shows and edits it.

use crate::config::{Config, Editor, ModelConfig, money_value, price_value};
use crate::{Engine, keys, plan, policies};
use paddock_core::money::Price;
use paddock_core::sandbox::Place;
use paddock_core::{Code, Money, Problem, Result};
use paddock_models::Api;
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

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct SlackDraft {
    pub channel: String,
    /// The member ids of those who may answer.
    pub approvers: Vec<String>,
    /// These go to the keyring and never come back. `None` keeps the token that is there.
    pub app_token: Option<String>,
    pub bot_token: Option<String>,
}

#[derive(Debug, Clone, Serialize, TS)]
pub struct ModelSettings {
    pub name: String,
    pub api: Api,
    pub base_url: String,
    pub model: String,
    pub api_key_env: Option<String>,
    pub region: Option<String>,
    pub aws_profile: Option<String>,
    pub context_window: Option<u32>,
    /// The user's own, which wins over the bundled one.
    pub price: Option<Price>,
    pub bundled_price: Option<Price>,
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

#[derive(Clone, Deserialize, TS)]
pub struct ModelDraft {
    pub name: String,
    pub api: Api,
    pub base_url: String,
    pub model: String,
    /// Goes to the keyring. `None` keeps the key that is there.
    pub key: Option<String>,
    pub api_key_env: Option<String>,
    /// For Bedrock, whose `base_url` may then be empty.
    pub region: Option<String>,
    pub aws_profile: Option<String>,
    /// In tokens. `None` leaves it to the bundled table.
    pub context_window: Option<u32>,
    /// `None` leaves the price to the bundled table.
    pub price: Option<PriceDraft>,
}

/// Dollars for a million tokens, as they are typed. The cache prices may be empty.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct PriceDraft {
    pub input: String,
    pub output: String,
    pub cache_read: String,
    pub cache_write: String,
}

impl PriceDraft {
    fn parse(&self) -> Result<Price> {
        let (cache_read, cache_write) = (optional_money(&self.cache_read)?, optional_money(&self.cache_write)?);
        Ok(Price { input: self.input.parse()?, output: self.output.parse()?, cache_read, cache_write })
    }
}

impl ModelDraft {
    fn config(&self) -> Result<ModelConfig> {
        Ok(ModelConfig {
            api: self.api,
            model: self.model.trim().into(),
            base_url: filled(Some(&self.base_url)),
            api_key_env: filled(self.api_key_env.as_ref()),
            max_output_tokens: None,
            context_window: self.context_window.and_then(std::num::NonZeroU32::new),
            region: filled(self.region.as_ref()),
            aws_profile: filled(self.aws_profile.as_ref()),
            api_version: None,
            idle_timeout_seconds: None,
            output_cap_field: None,
            price: self.price.as_ref().map(PriceDraft::parse).transpose()?,
            extra_body: serde_json::Map::new(),
        })
    }
}

fn filled(text: Option<&String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn optional_money(typed: &str) -> Result<Option<Money>> {
    (!typed.trim().is_empty()).then(|| typed.parse()).transpose()
}

fn money_text(money: Money) -> String {
    let cents = format!("{:.2}", f64::from(money));
    if cents.parse() == Ok(money) { cents } else { f64::from(money).to_string() }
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
        let model_settings = |(name, model): (&String, &ModelConfig)| ModelSettings {
            name: name.clone(),
            api: model.api,
            // Bedrock's usual address follows the region, and must not be saved back.
            base_url: if model.api == Api::Bedrock {
                model.base_url.clone().unwrap_or_default()
            } else {
                model.base_url()
            },
            region: model.region.clone(),
            aws_profile: model.aws_profile.clone(),
            context_window: model.context_window.map(Into::into),
            model: model.model.clone(),
            api_key_env: model.api_key_env.clone(),
            price: model.price,
            bundled_price: paddock_models::prices::bundled(&model.model).map(|tariff| tariff.price),
        };
        Ok(Settings {
            problem: loaded.err(),
            place: config.sandbox.place(),
            config_file: self.home.config_file().display().to_string(),
            log_folder: self.home.logs().display().to_string(),
            plugin_folder: self.home.plugins().display().to_string(),
            skill_folder: self.home.skills().display().to_string(),
            user_home: std::env::home_dir().map(|home| home.display().to_string()),
            models: config.models.iter().map(model_settings).collect(),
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
                .map(|file| PolicyChoice { name: file.name, description: file.description })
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
        editor.set(&["budget"], "run_usd", Some(money_value(defaults.run_budget.parse()?)));
        editor.set(&["budget"], "day_usd", optional_money(&defaults.day_budget)?.map(money_value));
        editor.set(&["budget"], "month_usd", optional_money(&defaults.month_budget)?.map(money_value));
        editor.set(&["budget"], "max_steps", Some(i64::from(defaults.max_steps)));
        editor.set(&["sandbox"], "image", filled(Some(&defaults.image)));
        editor.set(&["approval"], "timeout_seconds", defaults.approval_timeout_seconds.map(i64::from));
        editor.save()
    }

    /// Adds a model or changes the one of that name. The first becomes the default.
    pub async fn save_model(&self, draft: &ModelDraft) -> Result<()> {
        let (name, model) = (draft.name.trim(), draft.config()?);
        if name.is_empty() || model.model.is_empty() {
            return Err(Problem::new(Code::Usage, "A model needs a name, and the id that its server knows it by."));
        }
        if model.api_key_env.as_ref().is_some_and(|name| !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')) {
            return Err(Problem::new(Code::Usage, "That is not the name of an environment variable.")
                .remedy("Give the variable's name, such as MY_KEY, and not the key itself."));
        }
        plan::connection(&model, None).model()?;
        let default = Config::load(&self.home)?.model(None).map_or(name, |(default, _)| default).to_owned();
        if let Some(key) = filled(draft.key.as_ref()) {
            keys::store(keys::account(name, &model.base_url()), key).await?;
        }
        let (mut editor, table) = (Editor::open(&self.home)?, ["models", name]);
        editor.set(&[], "model", Some(default));
        editor.set(&table, "api", Some(model.api.name()));
        editor.set(&table, "base_url", model.base_url);
        editor.set(&table, "model", Some(model.model));
        editor.set(&table, "api_key_env", model.api_key_env);
        editor.set(&table, "region", model.region);
        editor.set(&table, "aws_profile", model.aws_profile);
        editor.set(&table, "context_window", model.context_window.map(|window| i64::from(window.get())));
        editor.set(&table, "price", model.price.map(price_value));
        editor.save()
    }

    pub async fn remove_model(&self, name: &str) -> Result<()> {
        let config = Config::load(&self.home)?;
        let account = keys::account(name, &config.model(Some(name))?.1.base_url());
        let mut editor = Editor::open(&self.home)?;
        editor.remove(&["models"], name);
        if config.model.as_deref() == Some(name) {
            editor.set(&[], "model", config.models.keys().find(|other| *other != name));
        }
        editor.save()?;
        keys::forget(account).await;
        Ok(())
    }

    /// `None` stops asking in Slack.
    pub async fn save_slack(&self, draft: Option<&SlackDraft>) -> Result<()> {
        let mut editor = Editor::open(&self.home)?;
        let Some(draft) = draft else {
            if let Some(config) = editor.config()?.slack {
                for kind in ["app", "bot"] {
                    keys::forget(crate::slack::token_account(kind, &config)).await;
                }
            }
            editor.remove(&[], "slack");
            return editor.save();
        };
        let approvers: toml_edit::Array = draft.approvers.iter().filter_map(|id| filled(Some(id))).collect();
        if draft.channel.trim().is_empty() || approvers.is_empty() {
            return Err(Problem::new(Code::Usage, "Slack needs a channel, and at least one person who may answer."));
        }
        editor.set(&["slack"], "channel", Some(draft.channel.trim()));
        editor.set(&["slack"], "approvers", Some(approvers));
        if let Some(config) = editor.config()?.slack {
            for (kind, token) in [("app", &draft.app_token), ("bot", &draft.bot_token)] {
                if let Some(token) = filled(token.as_ref()) {
                    keys::store(crate::slack::token_account(kind, &config), token).await?;
                }
            }
        }
        editor.save()
    }

    pub fn set_price(&self, model: &str, price: &PriceDraft) -> Result<()> {
        Config::load(&self.home)?.model(Some(model))?;
        let mut editor = Editor::open(&self.home)?;
        editor.set(&["models", model], "price", Some(price_value(price.parse()?)));
        editor.save()
    }

    /// Tries a model's address and key, and returns the ids that its server offers.
    pub async fn list_models(&self, draft: &ModelDraft) -> Result<Vec<String>> {
        let model = ModelDraft { price: None, ..draft.clone() }.config()?;
        let key = match filled(draft.key.as_ref()) {
            Some(typed) => Some(typed),
            None => keys::for_model(draft.name.trim(), &model).await?,
        };
        plan::connection(&model, key).list_models().await?.ok_or_else(|| {
            Problem::new(Code::Model, "The server answers, but does not list its models.")
                .remedy("Check that the address is complete (most end in /v1). If it is, type the model's id.")
        })
    }
}
