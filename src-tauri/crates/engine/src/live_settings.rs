//! A run's guards, which are put together again whenever one of their files changes.

use crate::config::Config;
use crate::extensions::Extensions;
use crate::keys;
use crate::plan::Terms;
use crate::policies::RunPolicy;
use crate::stage::Started;
use crate::stranded::StrandedWork;
use crate::toolbelt::toolbelt;
use crate::watched::Watched;
use async_trait::async_trait;
use paddock_core::Result;
use paddock_core::settings::{Guards, Settings};
use paddock_plugins::{MaskedSandbox, Masker};
use paddock_tools::web::WebSearch;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::Mutex;

/// Many editors empty a file before they write it, and an empty configuration is a valid one with no guards.
const SETTLING_TIME: Duration = Duration::from_millis(50);

/// What the files said at one moment.
#[derive(Clone)]
pub(crate) struct Loaded {
    stamp: String,
    pub config: Config,
    pub policy: Arc<RunPolicy>,
    pub extensions: Extensions,
    search: Option<WebSearch>,
}

impl Loaded {
    /// MCP servers whose settings are as in `earlier` keep their connections.
    pub async fn read(watched: &Watched, terms: &Terms, earlier: Option<&Self>) -> Result<Self> {
        let Watched {
            engine, run, setup, ..
        } = watched;
        watched.config()?;
        // Taken before the files are read, so that a change meanwhile is noticed at the next step.
        let stamp = watched.stamp();
        let config = watched.config()?;
        let policy = Arc::new(RunPolicy::load(engine, run, setup, &config)?);

        // The tour's script would be thrown by guidance, and no plugin should have to start for it.
        let mut extensions = if setup.tour {
            Extensions {
                registry: engine.registry.clone(),
                ..Extensions::default()
            }
        } else {
            let catalogue = engine.catalogue(&config)?;
            policy.check_tool_names(&catalogue)?;
            let earlier = earlier.map(|earlier| &earlier.extensions);
            engine
                .extensions(watched, &config, &catalogue, earlier, &terms.keys)
                .await?
        };
        // Last, so that nothing can object to a call once its money is set aside.
        extensions
            .registry
            .add_plugin(Arc::new(terms.cost_guard(engine, &config, setup)));

        let search = config.search.clone().map(|search| {
            let key = search
                .api_key_env
                .as_deref()
                .map(keys::from_environment)
                .transpose();
            key.map(|key| WebSearch {
                provider: search.provider,
                base_url: search.base_url,
                key,
            })
        });
        Ok(Self {
            stamp,
            search: search.transpose()?,
            config,
            policy,
            extensions,
        })
    }
}

pub(crate) struct LiveSettings {
    pub watched: Arc<Watched>,
    pub terms: Terms,
    pub started: Started,
    pub stranded: Option<Arc<StrandedWork>>,
    /// The guards are made when they are first asked for.
    pub current: Mutex<(Loaded, Option<Arc<Guards>>)>,
}

impl LiveSettings {
    fn guards_from(&self, loaded: &Loaded) -> Guards {
        let Loaded {
            config,
            policy,
            extensions,
            ..
        } = loaded;
        let mut registry = extensions.registry.clone();
        if let Some(stranded) = &self.stranded {
            registry.add_plugin(stranded.clone());
        }
        let masker: Masker = extensions.masker.clone();
        let forbidding = policy.clone();
        let is_forbidden =
            Box::new(move |path: &str| forbidding.forbids()("read_file", path).is_some());
        Guards {
            registry,
            tools: self
                .started
                .fit(toolbelt(self.watched.clone(), loaded.search.clone())),
            policy: policy.clone(),
            principal: policy.principal(),
            keys: masker.keys.clone(),
            sandbox: Arc::new(MaskedSandbox {
                inner: self.started.sandbox.clone(),
                masker,
                is_forbidden,
            }),
            max_steps: config.budget.max_steps.get(),
            approval_timeout: config
                .approval
                .timeout_seconds
                .map(|seconds| Duration::from_secs(seconds.get().into())),
        }
    }
}

#[async_trait]
impl Settings for LiveSettings {
    async fn guards(&self) -> Result<Arc<Guards>> {
        let mut current = self.current.lock().await;
        loop {
            let stamp = self.watched.stamp();
            if stamp == current.0.stamp {
                let (loaded, guards) = &mut *current;
                return Ok(guards
                    .get_or_insert_with(|| Arc::new(self.guards_from(loaded)))
                    .clone());
            }
            tokio::time::sleep(SETTLING_TIME).await;
            let loaded = Loaded::read(&self.watched, &self.terms, Some(&current.0)).await;
            if self.watched.stamp() == stamp {
                *current = (loaded?, None);
            }
        }
    }

    async fn version(&self) -> Result<String> {
        self.watched.version().await
    }
}
