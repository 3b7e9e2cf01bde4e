//! Everything that an invocation needs, gathered first, so that a fault is reported before anything is recorded.

use crate::config::{Config, ModelConfig};
use crate::live_settings::Loaded;
use crate::site::Site;
use crate::watched::Watched;
use crate::{Engine, keys};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::model::Model;
use paddock_core::money::Tariff;
use paddock_core::{Money, Result, Timestamp};
use paddock_models::{Connection, tour};
use paddock_plugins::{CostGuard, Ledger, Period, SharedBudget};
use paddock_store::Store;
use std::sync::Arc;

const TOUR_OUTPUT_TOKENS: u64 = 1_024;

pub(crate) struct RunDependencies {
    pub watched: Arc<Watched>,
    pub terms: Terms,
    /// The settings that the invocation starts with.
    pub loaded: Loaded,
    pub site: Site,
}

/// The model and what goes with it. These stay for a whole invocation, so that cost is booked to the model called.
#[derive(Clone)]
pub(crate) struct Terms {
    pub model: Arc<dyn Model>,
    pub max_output_tokens: u64,
    pub context_window: Option<u64>,
    /// The models' keys.
    pub keys: Vec<String>,
    tariff: Option<Tariff>,
    thinking_tokens: u64,
}

impl Terms {
    fn of_tour() -> Self {
        Self {
            model: Arc::new(tour::TourModel),
            max_output_tokens: TOUR_OUTPUT_TOKENS,
            context_window: None,
            keys: Vec::new(),
            tariff: Some(tour::PRICE.into()),
            thinking_tokens: 0,
        }
    }

    async fn of(config: &Config, name: &str) -> Result<Self> {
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
            model: connection(model, key).model()?,
            max_output_tokens: model.output_cap(),
            context_window: model.context_window(),
            keys,
            tariff: model.tariff(),
            thinking_tokens: model.thinking_tokens(),
        })
    }

    pub fn cost_guard(&self, engine: &Engine, config: &Config, setup: &Setup) -> CostGuard {
        let limits = [
            (Period::Day, config.budget.day_usd),
            (Period::Month, config.budget.month_usd),
        ];
        let shared = limits.into_iter().filter_map(|(period, limit)| {
            Some(SharedBudget {
                period,
                limit: limit?,
            })
        });
        CostGuard {
            tariff: self.tariff,
            thinking_tokens: self.thinking_tokens,
            shared: shared.filter(|_| !setup.tour).collect(),
            ledger: Arc::new(StoreLedger(engine.store.clone())),
        }
    }
}

impl Engine {
    pub(crate) async fn plan(
        self: &Arc<Self>,
        run: &str,
        setup: &Setup,
    ) -> Result<RunDependencies> {
        let watched = Watched::new(self, run, setup);
        let config = watched.config()?;
        let terms = if setup.tour {
            Terms::of_tour()
        } else {
            Terms::of(&config, &setup.model).await?
        };
        let loaded = Loaded::read(&watched, &terms, None).await?;

        let site = self.reach(&setup.place, &config).await?;
        if let Site::Docker(docker) = &site {
            self.remove_orphans(docker, Some(run)).await?;
        }
        Ok(RunDependencies {
            watched,
            terms,
            loaded,
            site,
        })
    }
}

pub(crate) fn connection(config: &ModelConfig, key: Option<String>) -> Connection {
    let ModelConfig {
        api,
        model,
        extra_body,
        api_version,
        output_cap_field,
        ..
    } = config.clone();
    Connection {
        api,
        base_url: config.base_url(),
        model,
        key,
        aws: config.aws(),
        idle_timeout: config
            .idle_timeout_seconds
            .map(|seconds| std::time::Duration::from_secs(seconds.get().into())),
        api_version,
        output_cap_field,
        extra_body,
    }
}

struct StoreLedger(Store);

#[async_trait]
impl Ledger for StoreLedger {
    async fn reserve(
        &self,
        run: &str,
        limits: &[(Timestamp, Money)],
        least: Money,
        most: Money,
    ) -> Result<Option<Money>> {
        self.0.reserve(run, limits, least, most).await
    }

    async fn settled_since(&self, start: Timestamp) -> Result<Money> {
        self.0.spent_since(start, false).await
    }
}
