//! The sections of the configuration that the window edits as they are.

use crate::config::{
    Config, Editor, HistorySettings, LoopGuardSettings, Network, PluginSettings, Preset, Search,
    Telemetry,
};
use crate::{Engine, keys, mcp};
use paddock_core::text::visible;
use paddock_core::{Code, Problem, Result};
use paddock_plugins::mcp::McpSettings;
use paddock_plugins::{HookSettings, Injection, OffloadSettings, SkillSettings, SteeringSettings};
use paddock_sandbox::network::{canonical_host, names_addresses};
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

impl Options {
    /// Refuses what could never work, and gives each host the spelling that the relay uses.
    fn check(&mut self) -> Result<()> {
        if let Some(search) = &self.search {
            search
                .base_url
                .iter()
                .try_for_each(|address| check_address(address))?;
            search
                .api_key_env
                .iter()
                .try_for_each(|name| keys::check_variable_name(name))?;
        }
        let collector = self
            .telemetry
            .iter()
            .map(|telemetry| &telemetry.otlp_endpoint);
        let addresses = self
            .mcp
            .values()
            .flat_map(|server| &server.url)
            .chain(collector);
        addresses
            .filter(|address| !address.contains("${"))
            .try_for_each(|address| check_address(address))?;

        if let Some(entry) = self
            .network
            .allow_private
            .iter()
            .find(|entry| !names_addresses(entry))
        {
            return Err(refusal(
                entry,
                "a host, an address or a range, such as db.local:5432 or 10.0.0.0/8",
            ));
        }
        for host in self.network.groups.values_mut().flatten() {
            let canonical = canonical_host(host).filter(|host| !host.contains('*'));
            *host = canonical.ok_or_else(|| refusal(host, "a host's name, such as example.org"))?;
        }
        Ok(())
    }
}

pub(crate) fn check_address(typed: &str) -> Result<()> {
    match reqwest::Url::parse(typed.trim()) {
        Ok(address) if matches!(address.scheme(), "http" | "https") => Ok(()),
        _ => Err(refusal(
            typed,
            "a web address, which starts with https:// or http://",
        )),
    }
}

fn refusal(typed: &str, wanted: &str) -> Problem {
    Problem::new(
        Code::Usage,
        format!("Not saved: \"{}\" is not {wanted}.", visible(typed)),
    )
}

impl Engine {
    pub fn options(&self) -> Result<Options> {
        Config::load(&self.home).map(Options::of)
    }

    /// Writes only what differs from the file, so that comments stay and defaults are not spelt out.
    pub async fn save_options(&self, mut options: Options) -> Result<()> {
        let mut editor = Editor::open(&self.home)?;
        let saved = Config::load(&self.home)?;
        options.check()?;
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
        let config = editor.config().map_err(unsaved)?;
        let guards = config.check_guards(&self.catalogue(&config)?);
        guards.map_err(|why| Problem::new(Code::Usage, format!("Not saved: {why}.")))?;
        editor.save()
    }
}
