//! Everything that an invocation needs, gathered first, so that a fault is reported before anything is recorded.

use crate::config::{Config, ModelConfig};
use crate::policies::RunPolicy;
use crate::site::Site;
use crate::{Engine, keys};
use async_trait::async_trait;
use paddock_core::event::Setup;
use paddock_core::hooks::Registry;
use paddock_core::model::Model;
use paddock_core::tool::Tool;
use paddock_core::{Money, Result, Timestamp};
use paddock_models::{Connection, tour};
use paddock_plugins::{CostGuard, DayBudget, Spending};
use paddock_sandbox::network::Addresses;
use paddock_store::Store;
use paddock_tools::web::{FetchUrl, WebSearch};
use std::sync::Arc;

const TOUR_OUTPUT_TOKENS: u64 = 1_024;

pub(crate) struct Plan {
    pub config: Config,
    pub model: Arc<dyn Model>,
    pub max_output_tokens: u64,
    pub policy: Arc<RunPolicy>,
    pub registry: Registry,
    pub site: Site,
    pub tools: Vec<Arc<dyn Tool>>,
    pub addresses: Arc<Addresses>,
}

impl Engine {
    pub(crate) async fn plan(&self, run: &str, setup: &Setup) -> Result<Plan> {
        let config = Config::load(&self.home)?;
        let policy = Arc::new(RunPolicy::load(self, run, setup, &config)?);
        let (model, max_output_tokens, cost_guard) = if setup.tour {
            let cost_guard = CostGuard { tariff: Some(tour::PRICE.into()), day: None };
            (Arc::new(tour::TourModel) as Arc<dyn Model>, TOUR_OUTPUT_TOKENS, cost_guard)
        } else {
            let (name, model) = config.model(Some(&setup.model))?;
            let day =
                config.budget.day_usd.map(|limit| DayBudget { limit, spending: Arc::new(Ledger(self.store.clone())) });
            let connection = connection(model, keys::for_model(name, model).await?);
            (connection.model()?, model.output_cap(), CostGuard { tariff: model.tariff(), day })
        };
        let mut registry = self.registry.clone();
        registry.add_plugin(Arc::new(cost_guard));

        let site = self.reach(&setup.place, &config).await?;
        if let Site::Docker(docker) = &site {
            self.remove_orphans(docker).await?;
        }
        let addresses = Arc::new(Addresses::of_this_computer(config.network.allow_private.clone()));
        let key = config
            .search
            .as_ref()
            .and_then(|search| search.api_key_env.as_deref())
            .map(keys::from_environment)
            .transpose()?;
        let search =
            config.search.clone().map(|search| WebSearch { provider: search.provider, base_url: search.base_url, key });
        Ok(Plan {
            tools: toolbelt(addresses.clone(), search),
            addresses,
            config,
            model,
            max_output_tokens,
            policy,
            registry,
            site,
        })
    }
}

pub(crate) fn toolbelt(addresses: Arc<Addresses>, search: Option<WebSearch>) -> Vec<Arc<dyn Tool>> {
    let mut tools = paddock_tools::in_sandbox();
    tools.push(Arc::new(FetchUrl(addresses)));
    tools.extend(search.map(|search| Arc::new(search) as Arc<dyn Tool>));
    tools
}

pub(crate) fn connection(model: &ModelConfig, key: Option<String>) -> Connection {
    let (api, base_url, extra_body) = (model.api, model.base_url().into(), model.extra_body.clone());
    Connection { api, base_url, model: model.model.clone(), key, extra_body }
}

struct Ledger(Store);

#[async_trait]
impl Spending for Ledger {
    async fn today(&self) -> Result<Money> {
        self.0.spent_since(Timestamp::now().start_of_day()).await
    }
}
