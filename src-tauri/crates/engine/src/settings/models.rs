//! Connecting, changing and trying models.

use super::{SettingsEditor, optional_money, options::check_address};
use crate::config::{ConfigFile, ModelConfig, filled, keys};
use paddock_core::{money::Price, prelude::*};
use paddock_models::Api;

#[derive(Debug, Serialize, TS)]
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

impl ModelSettings {
    pub(super) fn of((name, model): (&String, &ModelConfig)) -> Self {
        Self {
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
            bundled_price: model.bundled_tariff().map(|tariff| tariff.price),
        }
    }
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
        Ok(Price {
            cache_read: optional_money(&self.cache_read)?,
            cache_write: optional_money(&self.cache_write)?,
            input: self.input.parse()?,
            output: self.output.parse()?,
        })
    }
}

impl ModelDraft {
    /// Leaves out the price, which may still be half typed when the server is tried.
    fn config(&self) -> ModelConfig {
        ModelConfig {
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
            images: None,
            short_prompt: None,
            price: None,
            extra_body: serde_json::Map::new(),
        }
    }
}

impl SettingsEditor {
    /// Adds a model or changes the one of that name. The first becomes the default.
    pub async fn save_model(&self, draft: &ModelDraft) -> Result<()> {
        let name = draft.name.trim();
        let mut model = draft.config();
        model.price = draft.price.as_ref().map(PriceDraft::parse).transpose()?;
        if name.is_empty() || model.model.is_empty() {
            return Err(Problem::new(
                Code::Usage,
                "A model needs a name, and the id that its server knows it by.",
            ));
        }
        if let Some(variable) = &model.api_key_env {
            keys::check_variable_name(variable)?;
        }
        model.connection(None).model()?;
        if let Some(address) = &model.base_url {
            check_address(address)?;
        }
        let mut file = ConfigFile::open(&self.log.home)?;
        if let Some(key) = filled(draft.key.as_ref()) {
            keys::store(keys::account(name, &model.base_url()), key).await?;
        }

        let config = &mut file.config;
        let default = config.model(None).map_or(name, |(default, _)| default);
        config.model = Some(default.into());
        // What the form does not show stays as it is.
        if let Some(old) = config.models.remove(name) {
            model.max_output_tokens = old.max_output_tokens;
            model.idle_timeout_seconds = old.idle_timeout_seconds;
            model.api_version = old.api_version;
            model.output_cap_field = old.output_cap_field;
            model.images = old.images;
            model.short_prompt = old.short_prompt;
            model.extra_body = old.extra_body;
        }
        config.models.insert(name.into(), model);
        file.save()
    }

    pub async fn remove_model(&self, name: &str) -> Result<()> {
        let mut file = ConfigFile::open(&self.log.home)?;
        let config = &mut file.config;
        let account = keys::account(name, &config.model(Some(name))?.1.base_url());
        config.models.remove(name);
        if config.model.as_deref() == Some(name) {
            config.model = config.models.keys().next().cloned();
        }
        file.save()?;
        keys::forget(account).await;
        Ok(())
    }

    pub fn set_price(&self, name: &str, price: &PriceDraft) -> Result<()> {
        let mut file = ConfigFile::open(&self.log.home)?;
        let mut model = file.config.model(Some(name))?.1.clone();
        model.price = Some(price.parse()?);
        file.config.models.insert(name.into(), model);
        file.save()
    }

    /// Tries a model's address and key, and returns the ids that its server offers.
    pub async fn list_models(&self, draft: &ModelDraft) -> Result<Vec<String>> {
        let model = draft.config();
        let key = match filled(draft.key.as_ref()) {
            Some(typed) => Some(typed),
            None => keys::for_model(draft.name.trim(), &model).await?,
        };
        model.connection(key).list_models().await?.ok_or_else(|| {
            let why = "The server answers, but does not list its models.";
            Problem::new(Code::Model, why).remedy(
                "Check that the address is complete (most end in /v1). \
                 If it is, type the model's id.",
            )
        })
    }
}
