//! Putting together a run's hooks and plugins from the configuration and the plugin folder.

use crate::config::Config;
use crate::{Engine, lock, mcp};
use paddock_core::hooks::{Plugin, Registry};
use paddock_core::state::RunState;
use paddock_core::tool::ToolSpec;
use paddock_core::user_file::expand_home;
use paddock_core::{Code, Problem, Result};
use paddock_plugins::user::{PluginStage, UserPlugin};
use paddock_plugins::{
    ContextInjection, HookPatterns, LoopGuard, Offloading, PolicyControl, Skill, Skills, Steering,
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

/// How each plugin's last start went: the tools that it then had, or the fault.
pub(crate) type Starts =
    std::sync::Mutex<std::collections::HashMap<(PluginKind, String), Result<Vec<ToolSpec>>>>;

/// The plugins that are not part of Paddock.
type Outside = Vec<(PluginKind, Arc<dyn Plugin>)>;

pub(crate) struct Extensions {
    pub registry: Registry,
    pub outside: Outside,
    /// One for each skill that cannot be loaded.
    pub warnings: Vec<String>,
}

type Loaded = Result<UserPlugin, (PluginStage, Problem)>;

impl Engine {
    /// A plugin that cannot be loaded keeps the run from starting, since it may be a guard.
    pub(crate) async fn extensions(
        &self,
        run: &str,
        workspace: &Path,
        config: &Config,
    ) -> Result<Extensions> {
        let (folder, mut registry) = (self.home.runs().join(run), self.registry.clone());
        // On the way back, masking comes before any other hook.
        registry.add_hook(Arc::new(HookPatterns(config.hooks.clone())));
        registry.add_hook(Arc::new(config.hooks.masker()));
        let own = self
            .own_plugins(&folder.join("plugins"), config)?
            .into_iter()
            .filter(|(name, ..)| !config.plugins.disabled.contains(name));
        let mut outside = Outside::new();
        for (name, folder, loaded) in own {
            self.check_out_of_reach(
                "plugin",
                &folder.canonicalize().unwrap_or(folder),
                workspace,
            )?;
            let plugin = loaded.map_err(|(_, problem)| {
                problem.remedy(format!(
                    "Mend the plugin {name}, or switch it off under Plugins."
                ))
            })?;
            outside.push((PluginKind::Own, Arc::new(plugin)));
        }
        for (name, settings) in config.mcp.iter().filter(|(_, settings)| !settings.disabled) {
            outside.push((
                PluginKind::Mcp,
                Arc::new(mcp::server(&self.home, name, settings).await?),
            ));
        }
        if config.offload.above_bytes.is_some()
            || outside
                .iter()
                .any(|(kind, plugin)| *kind == PluginKind::Mcp || !plugin.tools().is_empty())
        {
            registry.add_plugin(Arc::new(Offloading::new(
                &config.offload,
                folder.join("offloaded"),
            )?));
        }
        outside
            .iter()
            .for_each(|(_, plugin)| registry.add_plugin(plugin.clone()));
        let mut warnings = Vec::new();
        let skills = self.skills(config).into_iter().filter_map(|(_, skill)| {
            skill
                .map_err(|problem| {
                    warnings.push(format!("A skill is left out. {}", problem.message))
                })
                .ok()
        });
        registry.add_plugin(Arc::new(PolicyControl(config.hooks.rules.clone())));
        registry.add_plugin(Arc::new(Skills::new(
            skills.collect(),
            config.skills.agents_md,
            config.hooks.masker(),
        )?));
        registry.add_plugin(Arc::new(Steering::new(
            config.steering.clone(),
            config.hooks.rules.clone(),
        )));
        registry.add_plugin(Arc::new(ContextInjection::new(
            config.inject.clone(),
            config.hooks.masker(),
        )));
        if config.loop_guard.repeats > 0 {
            registry.add_plugin(Arc::new(LoopGuard::new(config.loop_guard.repeats.into())));
        }
        Ok(Extensions {
            registry,
            outside,
            warnings,
        })
    }

    /// Starts a plugin, and remembers how that went.
    pub(crate) async fn start_plugin(
        &self,
        kind: PluginKind,
        plugin: &dyn Plugin,
        run: &RunState,
    ) -> Result<()> {
        let started = plugin.init(run).await;
        lock(&self.starts).insert(
            (kind, plugin.name().into()),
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
        let own = Config::load(&self.home)
            .and_then(|config| self.own_plugins(Path::new(""), &config))
            .into_iter()
            .flatten()
            .flat_map(|(.., loaded)| loaded)
            .flat_map(|plugin| plugin.tools());
        let starts = lock(&self.starts)
            .clone()
            .into_iter()
            .filter(|((kind, _), _)| *kind == PluginKind::Mcp);
        own.map(|tool| tool.spec())
            .chain(starts.flat_map(|(_, tools)| tools).flatten())
            .collect()
    }
}
