//! The sections of the configuration that the window edits as they are.

use super::SettingsEditor;
use crate::config::{
    Config, ConfigFile, HistorySettings, LoopGuardSettings, Network, PluginSettings, Preset,
    Search, Telemetry, keys, secrets::Recipient,
};
use paddock_core::{merged, prelude::*, text::visible};
use paddock_plugins::{
    HookSettings, Injection, OffloadSettings, SkillSettings, SteeringSettings, mcp::McpSettings,
};
use paddock_sandbox::network::{canonical_host, names_addresses};
use std::collections::BTreeMap;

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
    pub(super) fn of(config: &Config) -> Result<Self> {
        Self::deserialize(json!(config)).explain(Code::Config, "Cannot read the options")
    }

    /// Refuses what could never work, and gives each host the spelling that the relay uses.
    fn check(&mut self) -> Result<()> {
        if let Some(search) = &self.search {
            if let Some(address) = &search.base_url {
                check_address(address)?;
            }
            if let Some(variable) = &search.api_key_env {
                keys::check_variable_name(variable)?;
            }
        }
        let of_servers = self.mcp.values().flat_map(|server| &server.url);
        let of_collector = self.telemetry.iter().map(|each| &each.otlp_endpoint);
        for address in of_servers.chain(of_collector) {
            if !address.contains("${") {
                check_address(address)?;
            }
        }

        for entry in &self.network.allow_private {
            if !names_addresses(entry) {
                let wanted = "a host, an address or a range, such as db.local:5432 or 10.0.0.0/8";
                return Err(refusal(entry, wanted));
            }
        }
        for host in self.network.groups.values_mut().flatten() {
            let canonical = canonical_host(host).filter(|host| !host.contains('*'));
            *host = canonical.ok_or_else(|| refusal(host, "a host's name, such as example.org"))?;
        }
        Ok(())
    }

    async fn store_secrets(&mut self, saved: &Config) -> Result<()> {
        for (name, server) in &mut self.mcp {
            let old = saved.mcp.get(name).cloned().unwrap_or_default();
            let recipient = Recipient {
                name,
                url: server.url.clone(),
            };
            let old_texts = [old.args, Vec::from_iter(old.url)].concat();
            recipient.check_plain(server.args.iter().chain(&server.url), &old_texts)?;
            recipient.store(&mut server.env, &old.env).await?;
            recipient.store(&mut server.headers, &old.headers).await?;
        }
        if let Some(telemetry) = &mut self.telemetry {
            let old = saved.telemetry.clone().unwrap_or_default();
            let recipient = Recipient::collector(telemetry);
            recipient.check_plain(recipient.url.iter(), &[old.otlp_endpoint])?;
            recipient
                .store(&mut telemetry.headers, &old.headers)
                .await?;
        }
        Ok(())
    }
}

pub(super) fn check_address(typed: &str) -> Result<()> {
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

impl SettingsEditor {
    pub fn options(&self) -> Result<Options> {
        Options::of(&self.log.config()?)
    }

    pub async fn save_options(&self, options: Options) -> Result<()> {
        self.save_in(ConfigFile::open(&self.log.home)?, options)
            .await
    }

    pub(super) async fn save_in(&self, mut file: ConfigFile, mut options: Options) -> Result<()> {
        options.check()?;
        options.store_secrets(&file.config).await?;
        for name in file
            .config
            .mcp
            .keys()
            .filter(|name| !options.mcp.contains_key(*name))
        {
            // A server that is no remote one has no sign-in to forget.
            let _ = self.extensions.sign_out(name).await;
        }
        let changed = merged([json!(file.config), json!(options)]);
        file.config = Config::deserialize(changed).explain(Code::Usage, "Not saved")?;
        let catalogue = self.extensions.catalogue(&file.config);
        if let Err(why) = file.config.check_guards(&catalogue) {
            return Err(Problem::new(Code::Usage, format!("Not saved: {why}.")));
        }
        file.save()
    }
}
