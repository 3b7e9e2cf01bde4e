//! Everything that an invocation needs, gathered first, so that a fault is reported before anything is recorded.

use crate::config::{Config, ModelConfig};
use crate::extensions::Extensions;
use crate::policies::RunPolicy;
use crate::site::Site;
use crate::toolbelt::toolbelt;
use crate::{Engine, keys};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::model::Model;
use paddock_core::tool::Tool;
use paddock_core::{Money, Result, Timestamp};
use paddock_models::{Connection, tour};
use paddock_plugins::{CostGuard, Ledger, Period, SharedBudget};
use paddock_sandbox::network::Addresses;
use paddock_store::Store;
use paddock_tools::web::WebSearch;
use std::sync::Arc;

const TOUR_OUTPUT_TOKENS: u64 = 1_024;

pub(crate) struct Plan {
    pub config: Config,
    pub model: Arc<dyn Model>,
    pub max_output_tokens: u64,
    pub policy: Arc<RunPolicy>,
    pub extensions: Extensions,
    pub context_window: Option<u64>,
    pub site: Site,
    pub tools: Vec<Arc<dyn Tool>>,
    pub addresses: Arc<Addresses>,
}

impl Engine {
    pub(crate) async fn plan(&self, run: &str, setup: &Setup) -> Result<Plan> {
        let config = Config::load(&self.home)?;
        let policy = Arc::new(RunPolicy::load(self, run, setup, &config)?);
        let ledger = Arc::new(StoreLedger(self.store.clone()));
        let (model, max_output_tokens, context_window, mut extensions, cost_guard) = if setup.tour {
            // The script would be thrown by guidance, and no plugin should have to start for it.
            let extensions = Extensions {
                registry: self.registry.clone(),
                outside: Vec::new(),
                warnings: Vec::new(),
            };
            let cost_guard = CostGuard {
                tariff: Some(tour::PRICE.into()),
                thinking_tokens: 0,
                shared: Vec::new(),
                ledger,
            };
            (
                Arc::new(tour::TourModel) as Arc<dyn Model>,
                TOUR_OUTPUT_TOKENS,
                None,
                extensions,
                cost_guard,
            )
        } else {
            let (name, model) = config.model(Some(&setup.model))?;
            let limits = [
                (Period::Day, config.budget.day_usd),
                (Period::Month, config.budget.month_usd),
            ];
            let shared = limits
                .into_iter()
                .filter_map(|(period, limit)| {
                    Some(SharedBudget {
                        period,
                        limit: limit?,
                    })
                })
                .collect();
            let (connection, extensions) = (
                connection(model, keys::for_model(name, model).await?),
                self.extensions(run, setup.workspace.as_ref(), &config)
                    .await?,
            );
            (
                connection.model()?,
                model.output_cap(),
                model.context_window(),
                extensions,
                CostGuard {
                    tariff: model.tariff(),
                    thinking_tokens: model.thinking_tokens(),
                    shared,
                    ledger,
                },
            )
        };
        // Last, so that nothing can object to a call once its money is set aside.
        extensions.registry.add_plugin(Arc::new(cost_guard));

        let site = self.reach(&setup.place, &config).await?;
        if let Site::Docker(docker) = &site {
            self.remove_orphans(docker).await?;
        }
        let addresses = Arc::new(Addresses::of_this_computer(
            config.network.allow_private.clone(),
        ));
        let key = config
            .search
            .as_ref()
            .and_then(|search| search.api_key_env.as_deref())
            .map(keys::from_environment)
            .transpose()?;
        let search = config.search.clone().map(|search| WebSearch {
            provider: search.provider,
            base_url: search.base_url,
            key,
        });
        Ok(Plan {
            tools: toolbelt(addresses.clone(), search),
            addresses,
            config,
            model,
            max_output_tokens,
            policy,
            extensions,
            context_window,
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
