//! How far each plugin, MCP server and skill has got.

use crate::config::Config;
use crate::{Engine, PluginKind, lock, mcp};
use paddock_core::hooks::Plugin;
use paddock_core::problem::Explain;
use paddock_core::state::RunState;
use paddock_core::{Code, Problem, Result};
use paddock_plugins::user::PluginStage;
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
        let (mut listed, no_run) = (Vec::new(), RunState::default());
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
                    (status.description, status.hooks, status.stage) = (
                        plugin.description().into(),
                        plugin.hook_events(),
                        PluginStage::ToolsRegistered,
                    );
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
                    Err(problem) => drop(
                        lock(&self.starts).insert((PluginKind::Mcp, name.clone()), Err(problem)),
                    ),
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
                Err(problem) => PluginStatus {
                    problem: Some(problem),
                    ..status
                },
            });
        }
        Ok(listed)
    }

    fn add_last_start(&self, status: &mut PluginStatus) {
        match lock(&self.starts)
            .get(&(status.kind, status.name.clone()))
            .filter(|_| status.enabled)
        {
            Some(Ok(tools)) => {
                (status.stage, status.tools) = (
                    PluginStage::Ready,
                    tools.iter().map(|tool| tool.name.clone()).collect(),
                )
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
