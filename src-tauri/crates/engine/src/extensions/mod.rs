//! Hooks, plugins, MCP servers and skills, and the tools that they bring.

mod actions;
mod for_run;
mod sign_in;
mod status;

pub(crate) use for_run::RunExtensions;
pub use paddock_plugins::user::PluginStage;
pub use status::PluginStatus;

use crate::{
    config::{
        Config,
        secrets::{Recipient, with_variables},
    },
    log::Log,
};
use paddock_core::{
    hooks::{Plugin, Registry},
    prelude::*,
    state::RunState,
    tool::Tool,
    tool_kind::ToolSpec,
    tool_name::STRANDS_SHELL,
};
use paddock_plugins::{
    Catalogue, Skill,
    mcp::{McpServer, McpSettings},
    user::UserPlugin,
};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Mutex,
};

pub struct Extensions {
    pub(crate) log: Arc<Log>,
    /// What the program that embeds the engine has registered.
    pub(crate) registry: Registry,
    /// How each plugin's last start went: the tools that it then had, or the fault.
    pub(crate) starts: Mutex<HashMap<Identity, Result<Vec<ToolSpec>>>>,
}

/// Names a plugin that is not part of Paddock. An MCP server with other settings is another one.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Own(String),
    Server(String),
}

impl Identity {
    pub fn of_server(name: &str, settings: &McpSettings) -> Self {
        Self::Server(json!([name, settings]).to_string())
    }
}

/// A folder among the user's plugins.
struct OwnPlugin {
    name: String,
    folder: PathBuf,
    enabled: bool,
    loaded: Result<UserPlugin, (PluginStage, Problem)>,
}

impl Extensions {
    /// Every action that a guard can name, whether or not it is set up.
    pub(crate) fn catalogue(&self, config: &Config) -> Catalogue {
        let mut tools = self.built_in_specs();
        for own in self.own_plugins(Path::new(""), config) {
            tools.extend(own.loaded.iter().flat_map(|plugin| specs(&plugin.tools())));
        }
        Catalogue {
            tools,
            servers: config.mcp.keys().cloned().collect(),
        }
    }

    /// The catalogue's tools, and those that MCP servers had when they last started.
    pub(crate) fn tool_specs(&self, config: &Config) -> Vec<ToolSpec> {
        let mut specs = self.catalogue(config).tools;
        for (name, settings) in &config.mcp {
            if let Some(Ok(tools)) = lock(&self.starts).get(&Identity::of_server(name, settings)) {
                specs.extend_from_slice(tools);
            }
        }
        specs
    }

    fn built_in_specs(&self) -> Vec<ToolSpec> {
        let mut tools = paddock_tools::built_in(Default::default());
        tools.extend(paddock_plugins::built_in_tools());
        tools.extend(self.registry.tools());
        [specs(&tools), actions::specs()].concat()
    }

    /// `states` is the folder in which each may keep its own files.
    fn own_plugins(&self, states: &Path, config: &Config) -> Vec<OwnPlugin> {
        let mut taken = vec![STRANDS_SHELL.to_owned()];
        taken.extend(names(&self.built_in_specs()));
        let mut plugins = Vec::new();
        for (name, folder) in UserPlugin::discover(&self.log.home.plugins()) {
            let loaded = UserPlugin::load(&name, &folder, states.join(&name), &taken);
            let enabled = !config.plugins.disabled.contains(&name);
            if enabled && let Ok(plugin) = &loaded {
                taken.extend(names(&specs(&plugin.tools())));
            }
            plugins.push(OwnPlugin {
                name,
                folder,
                enabled,
                loaded,
            });
        }
        plugins
    }

    /// The server, and the secrets that it is given.
    async fn server(&self, name: &str, settings: &McpSettings) -> Result<(McpServer, Vec<String>)> {
        let recipient = Recipient {
            name,
            url: settings.url.clone(),
        };
        let mut filled = settings.clone();
        let mut secrets = recipient.fill_in(&mut filled.env).await?;
        secrets.extend(recipient.fill_in(&mut filled.headers).await?);
        for text in filled.url.iter_mut().chain(&mut filled.args) {
            *text = with_variables(text, &mut secrets)?;
        }
        let folder = self.log.home.config.clone();
        let tokens = self.tokens(name, &filled);
        let server = McpServer::new(name.into(), filled, secrets.clone(), folder, tokens);
        Ok((server, secrets))
    }

    fn skills(&self, config: &Config) -> Vec<(PathBuf, Result<Skill>)> {
        let mut skills = Skill::discover(&self.log.home.skills());
        for named in &config.skills.folders {
            let folder = self.log.home.named(named);
            if folder.is_dir() {
                skills.extend(Skill::discover(&folder));
            } else {
                let why = format!("{} is not a folder.", folder.display());
                skills.push((folder, Err(Problem::new(Code::Config, why))));
            }
        }
        skills
    }

    async fn start(&self, identity: &Identity, plugin: &dyn Plugin, run: &RunState) -> Result<()> {
        let started = plugin.init(run).await;
        let tools = started.clone().map(|()| specs(&plugin.tools()));
        lock(&self.starts).insert(identity.clone(), tools);
        started
    }
}

fn names(tools: &[ToolSpec]) -> Vec<String> {
    tools.iter().map(|tool| tool.name.clone()).collect()
}

fn specs(tools: &[Arc<dyn Tool>]) -> Vec<ToolSpec> {
    tools.iter().map(|tool| tool.spec().clone()).collect()
}
