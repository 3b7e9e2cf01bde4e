//! Putting together a run's hooks and plugins from the configuration and the plugin folder.

use crate::config::Config;
use crate::watched::Watched;
use crate::{Engine, keys, lock, mcp};
use paddock_core::hooks::{Plugin, Registry};
use paddock_core::state::RunState;
use paddock_core::tool::ToolSpec;
use paddock_core::user_file::{expand_home, fault};
use paddock_core::{Code, Problem, Result};
use paddock_plugins::mcp::McpSettings;
use paddock_plugins::user::{PluginStage, UserPlugin};
use paddock_plugins::{
    Catalogue, ContextInjection, HookPatterns, IdleGuards, LabelGuard, LoopGuard, Masker,
    Offloading, PolicyControl, Skill, Skills, Steering,
};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use ts_rs::TS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PluginKind {
    Own,
    Mcp,
    Skill,
}

/// Names a plugin that is not part of Paddock. An MCP server with other settings is another one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Own(String),
    Server(String),
}

impl Identity {
    pub fn of_server(name: &str, settings: &McpSettings) -> Self {
        Self::Server(serde_json::json!([name, settings]).to_string())
    }
}

/// How each plugin's last start went: the tools that it then had, or the fault.
pub(crate) type Starts =
    std::sync::Mutex<std::collections::HashMap<Identity, Result<Vec<ToolSpec>>>>;

/// A plugin that is not part of Paddock.
#[derive(Clone)]
pub(crate) struct Outsider {
    pub identity: Identity,
    pub plugin: Arc<dyn Plugin>,
    /// The secrets that it was given.
    keys: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Extensions {
    pub registry: Registry,
    pub outside: Vec<Outsider>,
    pub masker: Masker,
    /// One for each skill that cannot be loaded.
    pub warnings: Vec<String>,
}

type Loaded = Result<UserPlugin, (PluginStage, Problem)>;

impl Engine {
    /// A plugin that cannot be loaded keeps the run from starting, since it may be a guard.
    pub(crate) async fn extensions(
        &self,
        watched: &Watched,
        config: &Config,
        catalogue: &Catalogue,
        earlier: Option<&Extensions>,
        model_keys: &[String],
    ) -> Result<Extensions> {
        let folder = self.home.runs().join(&watched.run);
        let (mut outside, idle_matchers) = self.enabled_plugins(watched, config, catalogue)?;
        config
            .check_guards(catalogue)
            .map_err(|why| fault(&self.home.config_file(), None, &why))?;
        outside.extend(self.enabled_servers(config, earlier).await?);

        let given: Vec<_> = outside
            .iter()
            .flat_map(|outsider| &outsider.keys)
            .chain(model_keys)
            .cloned()
            .collect();
        let masker = Masker {
            keys: keys::to_be_masked(config, &given),
            salt: Some(self.installation.clone()),
            ..config.hooks.masker()
        };
        let mut registry = self.registry.clone();
        // On the way back, masking comes before any other hook.
        registry.add_hook(Arc::new(HookPatterns(config.hooks.clone())));
        registry.add_hook(Arc::new(masker.clone()));
        registry.add_plugin(Arc::new(LabelGuard));

        let offloaded = folder.join("offloaded");
        let brings_tools = |outsider: &Outsider| {
            matches!(outsider.identity, Identity::Server(_)) || !outsider.plugin.tools().is_empty()
        };
        if config.offload.above_bytes.is_some()
            || outside.iter().any(brings_tools)
            || offloaded.exists()
        {
            registry.add_plugin(Arc::new(Offloading::new(&config.offload, offloaded)?));
        }
        outside
            .iter()
            .for_each(|outsider| registry.add_plugin(outsider.plugin.clone()));

        let mut warnings = Vec::new();
        let skills = self.skills(config).into_iter().filter_map(|(_, skill)| {
            skill
                .map_err(|problem| {
                    warnings.push(format!("A skill is left out. {}", problem.message))
                })
                .ok()
        });
        registry.add_plugin(Arc::new(IdleGuards {
            names: config.guarded_names(),
            warnings: idle_matchers,
        }));
        registry.add_plugin(Arc::new(PolicyControl(config.hooks.rules.clone())));
        registry.add_plugin(Arc::new(Skills::new(
            skills.collect(),
            config.skills.agents_md,
        )?));
        registry.add_plugin(Arc::new(Steering::new(
            config.steering.clone(),
            config.hooks.rules.clone(),
        )));
        registry.add_plugin(Arc::new(ContextInjection::new(config.inject.clone())));
        if config.loop_guard.repeats > 0 {
            registry.add_plugin(Arc::new(LoopGuard::new(config.loop_guard.repeats.into())));
        }
        Ok(Extensions {
            registry,
            outside,
            masker,
            warnings,
        })
    }

    /// With a warning for each of their hooks that fits no tool.
    fn enabled_plugins(
        &self,
        watched: &Watched,
        config: &Config,
        catalogue: &Catalogue,
    ) -> Result<(Vec<Outsider>, Vec<String>)> {
        let states = self.home.runs().join(&watched.run).join("plugins");
        let mut plugins = Vec::new();
        let mut warnings = Vec::new();
        for (name, folder, loaded) in self.own_plugins(&states, config)? {
            if config.plugins.disabled.contains(&name) {
                continue;
            }
            self.check_out_of_reach(
                "plugin",
                &folder.canonicalize().unwrap_or(folder),
                watched.setup.workspace.as_ref(),
            )?;
            let remedy = format!("Mend the plugin {name}, or switch it off under Plugins.");
            let plugin = loaded.map_err(|(_, problem)| problem.remedy(&remedy))?;
            warnings.extend(
                plugin
                    .check_matchers(catalogue)
                    .map_err(|problem| problem.remedy(&remedy))?,
            );
            plugins.push(Outsider {
                identity: Identity::Own(name),
                plugin: Arc::new(plugin),
                keys: Vec::new(),
            });
        }
        Ok((plugins, warnings))
    }

    async fn enabled_servers(
        &self,
        config: &Config,
        earlier: Option<&Extensions>,
    ) -> Result<Vec<Outsider>> {
        let mut servers = Vec::new();
        for (name, settings) in config.mcp.iter().filter(|(_, settings)| !settings.disabled) {
            let identity = Identity::of_server(name, settings);
            let known = earlier.and_then(|earlier| {
                earlier
                    .outside
                    .iter()
                    .find(|known| known.identity == identity)
            });
            servers.push(match known {
                Some(known) => known.clone(),
                None => {
                    let (server, keys) = mcp::server(&self.home, name, settings).await?;
                    Outsider {
                        identity,
                        plugin: Arc::new(server),
                        keys,
                    }
                }
            });
        }
        Ok(servers)
    }

    /// Starts a plugin, and remembers how that went.
    pub(crate) async fn start_plugin(
        &self,
        identity: &Identity,
        plugin: &dyn Plugin,
        run: &RunState,
    ) -> Result<()> {
        let started = plugin.init(run).await;
        lock(&self.starts).insert(
            identity.clone(),
            started
                .clone()
                .map(|()| plugin.tools().iter().map(|tool| tool.spec()).collect()),
        );
        started
    }

    pub(crate) fn own_plugins(
        &self,
        states: &Path,
        config: &Config,
    ) -> Result<Vec<(String, PathBuf, Loaded)>> {
        let mut taken: Vec<_> = self
            .built_in_specs()?
            .into_iter()
            .map(|spec| spec.name)
            .chain(["sandbox_shell".into()])
            .collect();
        let load = |(name, folder): (String, PathBuf)| {
            let loaded = UserPlugin::load(&name, &folder, states.join(&name), &taken);
            taken.extend(
                loaded
                    .iter()
                    .filter(|_| !config.plugins.disabled.contains(&name))
                    .flat_map(Plugin::tools)
                    .map(|tool| tool.spec().name),
            );
            (name, folder, loaded)
        };
        Ok(UserPlugin::discover(&self.home.plugins())
            .into_iter()
            .map(load)
            .collect())
    }

    pub(crate) fn skills(&self, config: &Config) -> Vec<(PathBuf, Result<Skill>)> {
        let found_in = |folder: PathBuf| match folder.is_dir() {
            true => Skill::discover(&folder),
            false => vec![(
                folder.clone(),
                Err(Problem::new(
                    Code::Config,
                    format!("{} is not a folder.", folder.display()),
                )),
            )],
        };
        let named = config
            .skills
            .folders
            .iter()
            .map(|folder| self.home.config.join(expand_home(folder)));
        Skill::discover(&self.home.skills())
            .into_iter()
            .chain(named.flat_map(found_in))
            .collect()
    }

    /// The tools of the user's plugins, and those that MCP servers had when they last started.
    pub(crate) fn outside_specs(&self) -> Vec<ToolSpec> {
        let config = Config::load(&self.home).unwrap_or_default();
        let plugins = self
            .own_plugins(Path::new(""), &config)
            .into_iter()
            .flatten()
            .flat_map(|(.., loaded)| loaded);
        let mut specs: Vec<_> = plugins
            .flat_map(|plugin| plugin.tools())
            .map(|tool| tool.spec())
            .collect();
        for (name, settings) in &config.mcp {
            if let Some(Ok(tools)) = lock(&self.starts).get(&Identity::of_server(name, settings)) {
                specs.extend_from_slice(tools);
            }
        }
        specs
    }
}
