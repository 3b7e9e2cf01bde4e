//! The sections of the configuration that the window edits as they are.

use crate::config::{
    Config, Editor, HistorySettings, LoopGuardSettings, Network, PluginSettings, Preset, Search,
    Telemetry,
};
use crate::{Engine, mcp};
use paddock_core::{Code, Problem, Result};
use paddock_plugins::mcp::McpSettings;
use paddock_plugins::{HookSettings, Injection, OffloadSettings, SkillSettings, SteeringSettings};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use ts_rs::TS;

#[derive(Debug, Clone, Serialize, Deserialize, TS)]
pub struct Options {
    pub hooks: HookSettings,
    pub steering: SteeringSettings,
    pub inject: Vec<Injection>,
    pub offload: OffloadSettings,
    pub skills: SkillSettings,
    pub loop_guard: LoopGuardSettings,
    pub plugins: PluginSettings,
    pub mcp: BTreeMap<String, McpSettings>,
    pub network: Network,
    pub search: Option<Search>,
    pub history: HistorySettings,
    pub telemetry: Option<Telemetry>,
    pub presets: BTreeMap<String, Preset>,
}

impl Options {
    pub(crate) fn of(config: Config) -> Self {
        let Config {
            hooks,
            steering,
            inject,
            offload,
            skills,
            loop_guard,
            plugins,
            mcp,
            network,
            search,
            history,
            telemetry,
            presets,
            ..
        } = config;
        Self {
            hooks,
            steering,
            inject,
            offload,
            skills,
            loop_guard,
            plugins,
            mcp,
            network,
            search,
            history,
            telemetry,
            presets,
        }
    }
}

impl Engine {
    pub fn options(&self) -> Result<Options> {
        Config::load(&self.home).map(Options::of)
    }

    /// Writes only what differs from the file, so that comments stay and defaults are not spelt out.
    pub async fn save_options(&self, mut options: Options) -> Result<()> {
        let (mut editor, saved) = (Editor::open(&self.home)?, Config::load(&self.home)?);
        for (name, server) in &mut options.mcp {
            mcp::store_secrets(
                name,
                server,
                saved.mcp.get(name).cloned().unwrap_or_default(),
            )
            .await?;
        }
        if let Some(telemetry) = &mut options.telemetry {
            let (mut collector, old) = (
                telemetry.collector(),
                saved.telemetry.as_ref().map(Telemetry::collector),
            );
            mcp::store_secrets(Telemetry::NAME, &mut collector, old.unwrap_or_default()).await?;
            telemetry.headers = collector.headers;
        }
        editor.merge(&json!(Options::of(saved)), &json!(options));
        // The file is as it was, so it is not what needs correcting.
        let unsaved = |problem: Problem| {
            Problem::new(
                Code::Usage,
                format!(
                    "Not saved: {}.",
                    problem.message.split_once(": ").map_or("", |(_, why)| why)
                ),
            )
        };
        editor.config().map_err(unsaved)?;
        editor.save()
    }
}
