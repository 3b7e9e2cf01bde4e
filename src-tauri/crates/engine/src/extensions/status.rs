//! How far each plugin, MCP server and skill has got.

use super::{Extensions, Identity, OwnPlugin, names, specs};
use crate::config::files;
use paddock_core::user_file::RealPath;
use paddock_core::{hooks::Plugin, prelude::*, state::RunState, user_file::expand_home};
use paddock_plugins::{
    Catalogue,
    mcp::McpSettings,
    user::{PluginStage, UserPlugin},
};
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PluginKind {
    Own,
    Mcp,
    Skill,
}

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

impl Extensions {
    /// With `start`, each enabled plugin and MCP server is started once, apart from any run.
    pub async fn plugins(&self, start: bool) -> Result<Vec<PluginStatus>> {
        let config = self.log.config()?;
        let states =
            tempfile::tempdir().explain(Code::Storage, "Cannot make a temporary folder")?;
        let catalogue = self.catalogue(&config);
        let mut listed = Vec::new();
        for own in self.own_plugins(states.path(), &config) {
            listed.push(self.status_of_own(own, &catalogue, start).await);
        }
        for (name, settings) in &config.mcp {
            listed.push(self.status_of_server(name, settings, start).await);
        }
        for (folder, skill) in self.skills(&config) {
            let source = folder.display().to_string();
            let mut status = PluginStatus::new(&name_of(&folder), PluginKind::Skill, source, true);
            match skill {
                Ok(skill) => {
                    status.name = skill.name;
                    status.description = skill.description;
                    status.stage = PluginStage::Ready;
                }
                Err(problem) => status.problem = Some(problem),
            }
            listed.push(status);
        }
        Ok(listed)
    }

    async fn status_of_own(
        &self,
        own: OwnPlugin,
        catalogue: &Catalogue,
        start: bool,
    ) -> PluginStatus {
        let source = own.folder.display().to_string();
        let mut status = PluginStatus::new(&own.name, PluginKind::Own, source, own.enabled);
        let plugin = match own.loaded {
            Ok(plugin) => plugin,
            Err((stage, problem)) => {
                status.stage = stage;
                status.problem = Some(problem);
                return status;
            }
        };
        status.description = plugin.description().into();
        status.hooks = plugin.hook_events();
        status.stage = PluginStage::ToolsRegistered;
        status.tools = names(&specs(&plugin.tools()));
        let identity = Identity::Own(own.name);
        if start && own.enabled {
            let _ = self.start(&identity, &plugin, &RunState::default()).await;
        }
        self.add_last_start(&identity, &mut status);
        if let Err(problem) = plugin.check_matchers(catalogue) {
            status.problem = Some(problem);
        }
        status
    }

    async fn status_of_server(
        &self,
        name: &str,
        settings: &McpSettings,
        start: bool,
    ) -> PluginStatus {
        let words = settings
            .command
            .iter()
            .chain(&settings.args)
            .chain(&settings.url);
        let source = words.cloned().collect::<Vec<_>>().join(" ");
        let mut status = PluginStatus::new(name, PluginKind::Mcp, source, !settings.disabled);
        let identity = Identity::of_server(name, settings);
        if start && status.enabled {
            match self.server(name, settings).await {
                Ok((server, _)) => {
                    let _ = self.start(&identity, &server, &RunState::default()).await;
                    server.disconnect().await;
                }
                Err(problem) => {
                    lock(&self.starts).insert(identity.clone(), Err(problem));
                }
            }
        }
        self.add_last_start(&identity, &mut status);
        status
    }

    /// Copies a plugin's folder into Paddock's own, and returns the plugin's name.
    pub fn add_plugin(&self, folder: &str) -> Result<String> {
        let source = expand_home(folder)
            .real_path()
            .explain(Code::Usage, format!("Cannot open {folder}"))?;
        let name = name_of(&source).trim_start_matches('.').to_owned();
        let target = self.log.home.plugins().join(&name);
        if target.symlink_metadata().is_ok() || target.starts_with(&source) {
            return Err(Problem::new(
                Code::Usage,
                format!("There is a plugin named {name}, or {folder} holds Paddock's own."),
            ));
        }
        let taken = names(&self.catalogue(&self.log.config()?).tools);
        UserPlugin::load(&name, &source, Default::default(), &taken)
            .map_err(|(_, problem)| problem)?;
        files::copy_folder(&source, &target)?;
        Ok(name)
    }

    fn add_last_start(&self, identity: &Identity, status: &mut PluginStatus) {
        match lock(&self.starts).get(identity) {
            _ if !status.enabled => {}
            Some(Ok(tools)) => {
                status.stage = PluginStage::Ready;
                status.tools = names(tools);
            }
            Some(Err(problem)) => status.problem = Some(problem.clone()),
            None => {}
        }
    }
}

impl PluginStatus {
    fn new(name: &str, kind: PluginKind, source: String, enabled: bool) -> Self {
        Self {
            name: name.into(),
            kind,
            description: String::new(),
            source,
            enabled,
            stage: PluginStage::Discovered,
            problem: None,
            hooks: Vec::new(),
            tools: Vec::new(),
        }
    }
}

fn name_of(folder: &Path) -> String {
    folder
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}
