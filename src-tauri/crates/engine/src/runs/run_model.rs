//! The model that an invocation calls.

use crate::config::{Config, keys};
use paddock_core::{model::Model, money::Tariff, prelude::*};
use paddock_models::{Connection, tour};

const TOUR_OUTPUT_TOKENS: u64 = 1_024;

/// These stay for a whole invocation, so that cost is booked to the model that was called.
pub(super) struct RunModel {
    pub model: Arc<dyn Model>,
    /// `None` for the tour.
    pub connection: Option<Connection>,
    pub max_output_tokens: u64,
    pub takes_short_prompt: bool,
    pub context_window: Option<u64>,
    pub terms: ModelTerms,
}

/// What the guards know of it. A connected agent has a model of its own, and none of these.
#[derive(Clone, Default)]
pub(super) struct ModelTerms {
    pub takes_images: bool,
    /// What Paddock holds for the run, and must mask.
    pub keys: Vec<String>,
    pub tariff: Option<Tariff>,
    pub thinking_tokens: u64,
}

impl RunModel {
    pub fn of_tour() -> Self {
        Self {
            model: Arc::new(tour::TourModel),
            connection: None,
            max_output_tokens: TOUR_OUTPUT_TOKENS,
            takes_short_prompt: true,
            context_window: None,
            terms: ModelTerms {
                tariff: Some(tour::PRICE.into()),
                ..ModelTerms::default()
            },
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
        let connection = model.connection(key);
        Ok(Self {
            model: connection.clone().model()?,
            connection: Some(connection),
            max_output_tokens: model.output_cap(),
            takes_short_prompt: model.takes_short_prompt(),
            context_window: model.context_window(),
            terms: ModelTerms {
                takes_images: model.takes_images(),
                keys,
                tariff: model.tariff(),
                thinking_tokens: model.thinking_tokens(),
            },
        })
    }
}
