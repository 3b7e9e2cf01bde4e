//! A run's guards, which are put together again whenever one of their files changes.

use super::{
    Runs, run_inbox::RunInbox, run_model::ModelTerms, stranded::StrandedWork,
    watched::WatchedSettings,
};
use crate::{
    config::{Config, keys},
    extensions::RunExtensions,
    policy::RunPolicy,
};
use paddock_agents::{Protocol, foreign_tool::ForeignTool};
use paddock_core::{
    budget::{Budget, SharedBudget},
    journal::Journal,
    network::Endpoint,
    prelude::*,
    settings::{Guards, Settings, ToolByName},
    supervisor::ActiveRun,
    tool_kind::ToolKind,
};
use paddock_plugins::MaskedSandbox;
use paddock_sandbox::{kinds, provider::Started};
use paddock_tools::{Provisions, web::SearchService};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

/// Many editors empty a file before they write it, and an empty configuration has no guards.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// What the files said at one moment.
#[derive(Clone)]
pub(super) struct SettingsSnapshot {
    stamp: String,
    pub config: Config,
    pub policy: Arc<RunPolicy>,
    pub extensions: RunExtensions,
    search: Option<SearchService>,
}

impl Runs {
    pub(super) async fn read_settings(
        &self,
        watched: &WatchedSettings,
        model: &ModelTerms,
        earlier: &RunExtensions,
    ) -> Result<SettingsSnapshot> {
        let WatchedSettings { run, setup, .. } = watched;
        // Taken before the files are read, so that a change meanwhile is noticed at the next step.
        let stamp = watched.stamp();
        let config = self.log.config()?;
        *lock(&watched.entities) = self.policies.entities_file(&config);
        let policy = Arc::new(self.policies.of_run(run, setup, &config)?);
        let extensions = if setup.tour {
            self.extensions.for_tour()
        } else {
            let tools = self.extensions.catalogue(&config).tools;
            policy.rules.check_tool_names(&tools)?;
            self.extensions
                .for_run(run, setup, &config, earlier, &model.keys)
                .await?
        };
        let mut search = None;
        if let Some(settings) = config.search.as_ref().filter(|_| setup.agent.is_none()) {
            let key = settings.api_key_env.as_deref().map(keys::from_environment);
            search = Some(SearchService {
                provider: settings.provider,
                base_url: settings.base_url.clone(),
                key: key.transpose()?,
            });
        }
        Ok(SettingsSnapshot {
            stamp,
            config,
            policy,
            extensions,
            search,
        })
    }
}

/// What stays the same for a whole invocation, and goes into its guards.
pub(super) struct GuardParts {
    pub runs: Arc<Runs>,
    pub watched: Arc<WatchedSettings>,
    pub model: ModelTerms,
    pub started: Started,
    pub stranded: Option<Arc<StrandedWork>>,
    /// Set for an agent that runs its own tools.
    pub protocol: Option<Protocol>,
}

impl GuardParts {
    pub fn into_run(
        self,
        settings: &SettingsSnapshot,
        journal: Arc<Journal>,
        inbox: RunInbox,
        stop: CancellationToken,
    ) -> ActiveRun {
        let guards = self.guards(settings);
        let current = (settings.clone(), guards.clone()).into();
        ActiveRun {
            journal,
            settings: Arc::new(LiveSettings {
                parts: self,
                current,
            }),
            guards: guards.into(),
            inbox: Arc::new(inbox),
            stop,
            abandoned: Default::default(),
        }
    }

    fn guards(&self, settings: &SettingsSnapshot) -> Arc<Guards> {
        let SettingsSnapshot {
            config,
            policy,
            extensions,
            search,
            ..
        } = settings;
        let mut registry = extensions.registry.clone();
        if let Some(stranded) = &self.stranded {
            registry.add_plugin(stranded.clone());
        }
        let forbidding = policy.clone();
        let sandbox = MaskedSandbox {
            inner: self.started.sandbox.clone(),
            masker: extensions.masker.clone(),
            is_forbidden: Box::new(move |path| {
                forbidding.forbids()(ToolKind::Read, path).is_some()
            }),
        };
        let timeout = config.approval.timeout_seconds;
        let tools = paddock_tools::built_in(Provisions {
            runs_programs: self.started.runs_programs,
            shows_images: self.model.takes_images,
            images: self.started.images.clone(),
            addresses: Some(self.watched.clone()),
            search: search.clone(),
        });
        let foreign_tools = self.protocol.map(|protocol| -> Box<ToolByName> {
            let twins = tools.clone();
            Box::new(move |name| ForeignTool::named(protocol, name, &twins))
        });
        Arc::new(Guards {
            registry,
            tools,
            foreign_tools,
            policy: policy.clone(),
            principal: policy.principal.clone(),
            keys: extensions.masker.keys.clone(),
            sandbox: Arc::new(sandbox),
            sandbox_facts: kinds::facts(&self.watched.setup.place),
            max_steps: config.budget.max_steps.get(),
            budget: self.budget(config),
            asks_ahead: !extensions.may_refuse_calls,
            approval_timeout: timeout.map(|seconds| Duration::from_secs(seconds.get().into())),
        })
    }

    fn budget(&self, config: &Config) -> Budget {
        let mut shared = Vec::new();
        // The tour's costs are pretend.
        if !self.watched.setup.tour {
            shared.extend(config.budget.day_usd.map(SharedBudget::Day));
            shared.extend(config.budget.month_usd.map(SharedBudget::Month));
        }
        Budget {
            tariff: self.model.tariff,
            thinking_tokens: self.model.thinking_tokens,
            shared,
            ledger: Arc::new(self.runs.log.store.clone()),
        }
    }
}

struct LiveSettings {
    parts: GuardParts,
    current: Mutex<(SettingsSnapshot, Arc<Guards>)>,
}

#[async_trait]
impl Settings for LiveSettings {
    async fn guards(&self) -> Result<Arc<Guards>> {
        let GuardParts {
            runs,
            watched,
            model,
            ..
        } = &self.parts;
        let (settings, guards) = &mut *self.current.lock().await;
        loop {
            let stamp = watched.stamp();
            if stamp == settings.stamp {
                return Ok(guards.clone());
            }
            tokio::time::sleep(SETTLING_TIME).await;
            let read = runs
                .read_settings(watched, model, &settings.extensions)
                .await;
            if watched.stamp() == stamp {
                *settings = read?;
                *guards = self.parts.guards(settings);
            }
        }
    }

    async fn version(&self) -> Result<String> {
        self.parts.watched.version().await
    }

    fn hosts_used_with(&self, endpoint: &Endpoint) -> Vec<Endpoint> {
        self.parts.watched.hosts_used_with(endpoint)
    }
}
