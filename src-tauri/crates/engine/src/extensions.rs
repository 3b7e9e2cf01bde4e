//! Putting together a run's hooks and plugins from the configuration and the plugin folder.

use crate::config::Config;
use crate::{Engine, lock, mcp};
use paddock_core::hooks::{Plugin, Registry};
use paddock_core::problem::Explain;
use paddock_core::state::RunState;
use paddock_core::tool::ToolSpec;
use paddock_core::user_file::expand_home;
use paddock_core::{Code, Problem, Result};
use paddock_plugins::user::{PluginStage, UserPlugin};
use paddock_plugins::{ContextInjection, HookPatterns, LoopGuard, Offloading, PolicyControl, Skill, Skills, Steering};
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PluginStatus {
    pub name: String,
    pub kind: PluginKind,
    pub description: String,
    /// Its folder, command or address.
    pub source: String,
    pub enabled: bool,
    /// One that has not been started since Paddock was opened stays before `initialised`.
    pub stage: PluginStage,
    /// Why it got no further.
    pub problem: Option<Problem>,
    pub hooks: Vec<String>,
    pub tools: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PluginKind {
    Own,
    Mcp,
    Skill,
}

/// How each plugin's last start went: the tools that it then had, or the fault.
pub(crate) type Starts = std::sync::Mutex<std::collections::HashMap<(PluginKind, String), Result<Vec<ToolSpec>>>>;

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
    pub(crate) async fn extensions(&self, run: &str, workspace: &Path, config: &Config) -> Result<Extensions> {
        let (folder, mut registry) = (self.home.runs().join(run), self.registry.clone());
        // On the way back, masking comes before any other hook.
        registry.add_hook(Arc::new(HookPatterns(config.hooks.clone())));
        registry.add_hook(Arc::new(config.hooks.masker()));
        let own = self
            .own_plugins(&folder.join("plugins"))?
            .into_iter()
            .filter(|(name, ..)| !config.plugins.disabled.contains(name));
        let mut outside = Outside::new();
        for (name, folder, loaded) in own {
            self.check_out_of_reach("plugin", &folder.canonicalize().unwrap_or(folder), workspace)?;
            let plugin = loaded.map_err(|(_, problem)| {
                problem.remedy(format!("Mend the plugin {name}, or switch it off under Plugins."))
            })?;
            outside.push((PluginKind::Own, Arc::new(plugin)));
        }
        for (name, settings) in config.mcp.iter().filter(|(_, settings)| !settings.disabled) {
            outside.push((PluginKind::Mcp, Arc::new(mcp::server(&self.home, name, settings).await?)));
        }
        if config.offload.above_bytes.is_some()
            || outside.iter().any(|(kind, plugin)| *kind == PluginKind::Mcp || !plugin.tools().is_empty())
        {
            registry.add_plugin(Arc::new(Offloading::new(&config.offload, folder.join("offloaded"))?));
        }
        outside.iter().for_each(|(_, plugin)| registry.add_plugin(plugin.clone()));
        let mut warnings = Vec::new();
        let skills = self.skills(config).into_iter().filter_map(|(_, skill)| {
            skill.map_err(|problem| warnings.push(format!("A skill is left out. {}", problem.message))).ok()
        });
        registry.add_plugin(Arc::new(PolicyControl(config.hooks.rules.clone())));
        registry.add_plugin(Arc::new(Skills::new(skills.collect(), config.skills.agents_md, config.hooks.masker())?));
        registry.add_plugin(Arc::new(Steering::new(config.steering.clone(), config.hooks.rules.clone())));
        registry.add_plugin(Arc::new(ContextInjection::new(config.inject.clone(), config.hooks.masker())));
        if config.loop_guard.repeats > 0 {
            registry.add_plugin(Arc::new(LoopGuard::new(config.loop_guard.repeats.into())));
        }
        Ok(Extensions { registry, outside, warnings })
    }

    /// Starts a plugin, and remembers how that went.
    pub(crate) async fn start_plugin(&self, kind: PluginKind, plugin: &dyn Plugin, run: &RunState) -> Result<()> {
        let started = plugin.init(run).await;
        lock(&self.starts).insert(
            (kind, plugin.name().into()),
            started.clone().map(|()| plugin.tools().iter().map(|tool| tool.spec()).collect()),
        );
        started
    }

    fn own_plugins(&self, states: &Path) -> Result<Vec<(String, PathBuf, Loaded)>> {
        let mut taken: Vec<_> =
            self.built_in_specs()?.into_iter().map(|spec| spec.name).chain(["sandbox_shell".into()]).collect();
        let disabled = Config::load(&self.home)?.plugins.disabled;
        let load = |(name, folder): (String, PathBuf)| {
            let loaded = UserPlugin::load(&name, &folder, states.join(&name), &taken);
            taken.extend(
                loaded
                    .iter()
                    .filter(|_| !disabled.contains(&name))
                    .flat_map(Plugin::tools)
                    .map(|tool| tool.spec().name),
            );
            (name, folder, loaded)
        };
        Ok(UserPlugin::discover(&self.home.plugins()).into_iter().map(load).collect())
    }

    fn skills(&self, config: &Config) -> Vec<(PathBuf, Result<Skill>)> {
        let found_in = |folder: PathBuf| match folder.is_dir() {
            true => Skill::discover(&folder),
            false => vec![(
                folder.clone(),
                Err(Problem::new(Code::Config, format!("{} is not a folder.", folder.display()))),
            )],
        };
        let named = config.skills.folders.iter().map(|folder| self.home.config.join(expand_home(folder)));
        Skill::discover(&self.home.skills()).into_iter().chain(named.flat_map(found_in)).collect()
    }

    /// The tools of the user's plugins, and those that MCP servers had when they last started.
    pub(crate) fn outside_specs(&self) -> Vec<ToolSpec> {
        let own = self
            .own_plugins(Path::new(""))
            .into_iter()
            .flatten()
            .flat_map(|(.., loaded)| loaded)
            .flat_map(|plugin| plugin.tools());
        let starts = lock(&self.starts).clone().into_iter().filter(|((kind, _), _)| *kind == PluginKind::Mcp);
        own.map(|tool| tool.spec()).chain(starts.flat_map(|(_, tools)| tools).flatten()).collect()
    }

    /// With `start`, each enabled plugin and MCP server is started once, apart from any run.
    pub async fn plugins(&self, start: bool) -> Result<Vec<PluginStatus>> {
        let config = Config::load(&self.home)?;
        let states = tempfile::tempdir().explain(Code::Storage, "Cannot make a temporary folder")?;
        let (mut listed, no_run) = (Vec::new(), RunState::default());
        for (name, folder, loaded) in self.own_plugins(states.path())? {
            let mut status = PluginStatus::new(
                &name,
                PluginKind::Own,
                folder.display().to_string(),
                !config.plugins.disabled.contains(&name),
            );
            match loaded {
                Err((stage, problem)) => (status.stage, status.problem) = (stage, Some(problem)),
                Ok(plugin) => {
                    (status.description, status.hooks, status.stage) =
                        (plugin.description().into(), plugin.hook_events(), PluginStage::ToolsRegistered);
                    status.tools = plugin.tools().iter().map(|tool| tool.spec().name).collect();
                    if start && status.enabled {
                        let _ = self.start_plugin(PluginKind::Own, &plugin, &no_run).await;
                    }
                    self.add_last_start(&mut status);
                }
            }
            listed.push(status);
        }
        for (name, settings) in &config.mcp {
            let line = settings
                .command
                .iter()
                .chain(&settings.args)
                .chain(&settings.url)
                .cloned()
                .collect::<Vec<_>>()
                .join(" ");
            let mut status = PluginStatus::new(name, PluginKind::Mcp, line, !settings.disabled);
            if start && status.enabled {
                match mcp::server(&self.home, name, settings).await {
                    Ok(server) => {
                        let _ = self.start_plugin(PluginKind::Mcp, &server, &no_run).await;
                        server.disconnect().await;
                    }
                    Err(problem) => drop(lock(&self.starts).insert((PluginKind::Mcp, name.clone()), Err(problem))),
                }
            }
            self.add_last_start(&mut status);
            listed.push(status);
        }
        for (folder, skill) in self.skills(&config) {
            let status = PluginStatus::new(
                &folder.file_name().unwrap_or_default().to_string_lossy(),
                PluginKind::Skill,
                folder.display().to_string(),
                true,
            );
            listed.push(match skill {
                Ok(skill) => PluginStatus {
                    name: skill.name,
                    description: skill.description,
                    stage: PluginStage::Ready,
                    ..status
                },
                Err(problem) => PluginStatus { problem: Some(problem), ..status },
            });
        }
        Ok(listed)
    }

    fn add_last_start(&self, status: &mut PluginStatus) {
        match lock(&self.starts).get(&(status.kind, status.name.clone())).filter(|_| status.enabled) {
            Some(Ok(tools)) => {
                (status.stage, status.tools) =
                    (PluginStage::Ready, tools.iter().map(|tool| tool.name.clone()).collect())
            }
            Some(Err(problem)) => status.problem = Some(problem.clone()),
            None => {}
        }
    }
}

impl PluginStatus {
    fn new(name: &str, kind: PluginKind, source: String, enabled: bool) -> Self {
        let stage = PluginStage::Discovered;
        Self {
            name: name.into(),
            kind,
            description: String::new(),
            source,
            enabled,
            stage,
            problem: None,
            hooks: Vec::new(),
            tools: Vec::new(),
        }
    }
}
