//! How far each plugin, MCP server and skill has got.

use crate::config::Config;
use crate::extensions::Identity;
use crate::files;
use crate::{Engine, PluginKind, lock, mcp};
use paddock_core::hooks::Plugin;
use paddock_core::problem::Explain;
use paddock_core::state::RunState;
use paddock_core::{Code, Problem, Result};
use paddock_plugins::user::PluginStage;
use paddock_plugins::user::UserPlugin;
use serde::Serialize;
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

impl Engine {
    /// With `start`, each enabled plugin and MCP server is started once, apart from any run.
    pub async fn plugins(&self, start: bool) -> Result<Vec<PluginStatus>> {
        let config = Config::load(&self.home)?;
        let states =
            tempfile::tempdir().explain(Code::Storage, "Cannot make a temporary folder")?;
        let catalogue = self.catalogue(&config)?;
        let no_run = RunState::default();
        let mut listed = Vec::new();
        for (name, folder, loaded) in self.own_plugins(states.path(), &config)? {
            let mut status = PluginStatus::new(
                &name,
                PluginKind::Own,
                folder.display().to_string(),
                !config.plugins.disabled.contains(&name),
            );
            match loaded {
                Err((stage, problem)) => (status.stage, status.problem) = (stage, Some(problem)),
                Ok(plugin) => {
                    status.description = plugin.description().into();
                    status.hooks = plugin.hook_events();
                    status.stage = PluginStage::ToolsRegistered;
                    status.tools = plugin.tools().iter().map(|tool| tool.spec().name).collect();
                    let identity = Identity::Own(name);
                    if start && status.enabled {
                        let _ = self.start_plugin(&identity, &plugin, &no_run).await;
                    }
                    self.add_last_start(&identity, &mut status);
                    if let Err(problem) = plugin.check_matchers(&catalogue) {
                        status.problem = Some(problem);
                    }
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
            let identity = Identity::of_server(name, settings);
            if start && status.enabled {
                match mcp::server(&self.home, name, settings).await {
                    Ok((server, _)) => {
                        let _ = self.start_plugin(&identity, &server, &no_run).await;
                        server.disconnect().await;
                    }
                    Err(problem) => drop(lock(&self.starts).insert(identity.clone(), Err(problem))),
                }
            }
            self.add_last_start(&identity, &mut status);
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
                Err(problem) => PluginStatus {
                    problem: Some(problem),
                    ..status
                },
            });
        }
        Ok(listed)
    }

    /// Copies a plugin's folder into Paddock's own, and returns the plugin's name.
    pub fn add_plugin(&self, folder: &str) -> Result<String> {
        let source = files::expand_home(folder)
            .canonicalize()
            .explain(Code::Usage, format!("Cannot open {folder}"))?;
        let name = source
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .trim_start_matches('.')
            .to_owned();
        let target = self.home.plugins().join(&name);
        if target.symlink_metadata().is_ok() || target.starts_with(&source) {
            return Err(Problem::new(
                Code::Usage,
                format!("There is a plugin named {name}, or {folder} holds Paddock's own."),
            ));
        }
        let catalogue = self.catalogue(&Config::load(&self.home)?)?;
        let taken: Vec<_> = catalogue
            .tools
            .iter()
            .map(|tool| tool.name.clone())
            .collect();
        UserPlugin::load(&name, &source, Default::default(), &taken)
            .map_err(|(_, problem)| problem)?;
        files::copy_folder(&source, &target).map(|()| name)
    }

    fn add_last_start(&self, identity: &Identity, status: &mut PluginStatus) {
        match lock(&self.starts).get(identity).filter(|_| status.enabled) {
            Some(Ok(tools)) => {
                status.stage = PluginStage::Ready;
                status.tools = tools.iter().map(|tool| tool.name.clone()).collect();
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
