//! Putting together a run's hooks and plugins from the configuration and the plugin folder.

use super::{Extensions, Identity, OwnPlugin};
use crate::config::{Config, keys};
use paddock_core::user_file::RealPath;
use paddock_core::{
    delta::Delta,
    event::Setup,
    hooks::{Plugin, Registry},
    journal::Journal,
    prelude::*,
    user_file::fault,
};
use paddock_plugins::{
    Catalogue, ContextInjection, HookPatterns, IdleGuards, LabelGuard, LoopGuard, Masker,
    Offloading, PolicyControl, Skill, Skills, Steering,
};
use std::path::Path;

#[derive(Clone)]
struct ExternalPlugin {
    identity: Identity,
    plugin: Arc<dyn Plugin>,
    /// The secrets that it was given.
    keys: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct RunExtensions {
    pub registry: Registry,
    pub masker: Masker,
    /// Whether one of the user's own guards could refuse or rewrite a call.
    pub may_refuse_calls: bool,
    external: Vec<ExternalPlugin>,
    /// One for each skill that cannot be loaded.
    warnings: Vec<String>,
}

impl Extensions {
    /// The tour's script would be thrown by guidance, and no plugin should have to start for it.
    pub(crate) fn for_tour(&self) -> RunExtensions {
        RunExtensions {
            registry: self.registry.clone(),
            ..RunExtensions::default()
        }
    }

    /// A plugin that cannot be loaded keeps the run from starting, since it may be a guard. MCP
    /// servers whose settings are as in `earlier` keep their connections.
    pub(crate) async fn for_run(
        &self,
        run: &str,
        setup: &Setup,
        config: &Config,
        earlier: &RunExtensions,
        model_keys: &[String],
    ) -> Result<RunExtensions> {
        let home = &self.log.home;
        let folder = home.run(run);
        let catalogue = self.catalogue(config);
        let mut idle = IdleGuards {
            names: config.guarded_names(),
            warnings: Vec::new(),
        };
        let mut external = Vec::new();
        for own in self.own_plugins(&folder.join("plugins"), config) {
            if own.enabled {
                external.push(self.admit(own, setup.workspace.as_ref(), &catalogue, &mut idle)?);
            }
        }
        let may_refuse_calls = !external.is_empty()
            || !self.registry.is_empty()
            || !config.hooks.rules.is_empty()
            || !config.hooks.blocked_tools.is_empty()
            || config.steering.guidelines.is_some();
        config
            .check_guards(&catalogue)
            .map_err(|why| fault(&home.config_file(), None, &why))?;
        if setup.agent.is_none() {
            external.extend(self.enabled_servers(config, earlier).await?);
        }

        let mut given = model_keys.to_vec();
        given.extend(external.iter().flat_map(|external| external.keys.clone()));
        let masker = Masker {
            keys: keys::to_be_masked(config, &given),
            salt: Some(self.log.installation.clone()),
            ..config.hooks.masker()
        };

        let mut registry = self.registry.clone();
        // On the way back, masking comes before any other hook.
        registry.add_hook(Arc::new(HookPatterns(config.hooks.clone())));
        registry.add_hook(Arc::new(masker.clone()));
        registry.add_plugin(Arc::new(LabelGuard));
        if setup.agent.is_some() {
            return Ok(RunExtensions::for_foreign_agent(
                registry, masker, external, config,
            ));
        }
        let (skills, warnings) = self.loadable_skills(config);
        let offloaded = folder.join("offloaded");
        let has_long_results = external.iter().any(ExternalPlugin::brings_tools);
        if config.offload.above_bytes.is_some() || has_long_results || offloaded.exists() {
            registry.add_plugin(Arc::new(Offloading::new(&config.offload, offloaded)));
        }
        for external in &external {
            registry.add_plugin(external.plugin.clone());
        }
        let rules = &config.hooks.rules;
        registry.add_plugin(Arc::new(idle));
        registry.add_plugin(Arc::new(PolicyControl(rules.clone())));
        registry.add_plugin(Arc::new(Skills::new(skills, config.skills.agents_md)));
        registry.add_plugin(Arc::new(Steering::new(
            config.steering.clone(),
            rules.clone(),
        )));
        registry.add_plugin(Arc::new(ContextInjection::new(config.inject.clone())));
        add_loop_guard(&mut registry, config);
        Ok(RunExtensions {
            registry,
            masker,
            may_refuse_calls,
            external,
            warnings,
        })
    }

    /// With a warning for each of the others.
    fn loadable_skills(&self, config: &Config) -> (Vec<Skill>, Vec<String>) {
        let mut skills = Vec::new();
        let mut warnings = Vec::new();
        for (_, skill) in self.skills(config) {
            match skill {
                Ok(skill) => skills.push(skill),
                Err(problem) => warnings.push(format!("A skill is left out. {}", problem.message)),
            }
        }
        (skills, warnings)
    }

    pub(crate) async fn start_all(&self, of_run: &RunExtensions, journal: &Journal) -> Result<()> {
        for text in &of_run.warnings {
            journal.warn_for_now(text.clone());
        }
        let state = journal.state();
        for plugin in of_run.registry.plugins() {
            let mut external = of_run.external.iter();
            match external.find(|external| Arc::ptr_eq(&external.plugin, plugin)) {
                Some(external) => {
                    let label = format!("Starting {}", plugin.name());
                    journal.stream(Delta::Progress {
                        label,
                        fraction: None,
                    });
                    self.start(&external.identity, plugin.as_ref(), &state)
                        .await?;
                }
                None => plugin.init(&state).await?,
            }
        }
        Ok(())
    }

    /// `idle` gets a warning for each of its hooks that fits no tool.
    fn admit(
        &self,
        own: OwnPlugin,
        workspace: &Path,
        catalogue: &Catalogue,
        idle: &mut IdleGuards,
    ) -> Result<ExternalPlugin> {
        let folder = own.folder.real_path().unwrap_or(own.folder);
        self.log
            .home
            .check_out_of_reach("plugin", &folder, workspace)?;
        let remedy = format!(
            "Mend the plugin {}, or switch it off under Plugins.",
            own.name
        );
        let unusable = |problem: Problem| problem.remedy(&remedy);
        let plugin = own.loaded.map_err(|(_, problem)| unusable(problem))?;
        idle.warnings
            .extend(plugin.check_matchers(catalogue).map_err(unusable)?);
        Ok(ExternalPlugin {
            identity: Identity::Own(own.name),
            plugin: Arc::new(plugin),
            keys: Vec::new(),
        })
    }

    async fn enabled_servers(
        &self,
        config: &Config,
        earlier: &RunExtensions,
    ) -> Result<Vec<ExternalPlugin>> {
        let mut servers = Vec::new();
        for (name, settings) in config.mcp.iter().filter(|(_, settings)| !settings.disabled) {
            let identity = Identity::of_server(name, settings);
            let mut known = earlier.external.iter();
            if let Some(known) = known.find(|known| known.identity == identity) {
                servers.push(known.clone());
            } else {
                let (server, keys) = self.server(name, settings).await?;
                servers.push(ExternalPlugin {
                    identity,
                    plugin: Arc::new(server),
                    keys,
                });
            }
        }
        Ok(servers)
    }
}

impl RunExtensions {
    /// Another agent has tools and a prompt of its own, so it gets only what guards.
    fn for_foreign_agent(
        mut registry: Registry,
        masker: Masker,
        external: Vec<ExternalPlugin>,
        config: &Config,
    ) -> Self {
        for external in &external {
            registry.add_plugin(external.plugin.clone());
        }
        let rules = &config.hooks.rules;
        let mut steering = config.steering.clone();
        let unjudged = steering
            .guidelines
            .take()
            .map(|_| "The steering guidelines are not checked for this agent.".into());
        registry.add_plugin(Arc::new(PolicyControl(rules.clone())));
        registry.add_plugin(Arc::new(Steering::new(steering, rules.clone())));
        add_loop_guard(&mut registry, config);
        Self {
            registry,
            masker,
            may_refuse_calls: true,
            external,
            warnings: Vec::from_iter(unjudged),
        }
    }
}

fn add_loop_guard(registry: &mut Registry, config: &Config) {
    if config.loop_guard.repeats > 0 {
        registry.add_plugin(Arc::new(LoopGuard::new(config.loop_guard.repeats.into())));
    }
}

impl ExternalPlugin {
    /// What a server brings is known only once it runs.
    fn brings_tools(&self) -> bool {
        matches!(self.identity, Identity::Server(_)) || !self.plugin.tools().is_empty()
    }
}
