//! The model that an invocation calls.

use crate::config::{Config, keys};
use paddock_core::{model::Model, money::Tariff, prelude::*};
use paddock_models::tour;

const TOUR_OUTPUT_TOKENS: u64 = 1_024;

/// These stay for a whole invocation, so that cost is booked to the model that was called.
#[derive(Clone)]
pub(super) struct RunModel {
    pub model: Arc<dyn Model>,
    pub max_output_tokens: u64,
    pub takes_images: bool,
    pub takes_short_prompt: bool,
    pub context_window: Option<u64>,
    /// The models' keys.
    pub keys: Vec<String>,
    pub tariff: Option<Tariff>,
    pub thinking_tokens: u64,
}

impl RunModel {
    pub fn of_tour() -> Self {
        Self {
            model: Arc::new(tour::TourModel),
            max_output_tokens: TOUR_OUTPUT_TOKENS,
            takes_images: false,
            takes_short_prompt: true,
            context_window: None,
            keys: Vec::new(),
            tariff: Some(tour::PRICE.into()),
            thinking_tokens: 0,
        }
    }

    pub async fn of(config: &Config, name: &str) -> Result<Self> {
        let (name, model) = config.model(Some(name))?;
        let key = keys::for_model(name, model).await?;
        // A keyring that this run does not need may be locked, and would ask for its password.
        let is_stored = key.is_some() && model.api_key_env.is_none();
        let keys = if is_stored {
            keys::of_all_models(config).await
        } else {
            Vec::new()
        };
        Ok(Self {
            model: model.connection(key).model()?,
            max_output_tokens: model.output_cap(),
            takes_images: model.takes_images(),
            takes_short_prompt: model.takes_short_prompt(),
            context_window: model.context_window(),
            keys,
            tariff: model.tariff(),
            thinking_tokens: model.thinking_tokens(),
        })
    }
}
