//! Taking MCP servers over from other programs' settings.

use super::{Options, SettingsEditor};
use crate::config::ConfigFile;
use paddock_core::prelude::*;
use paddock_plugins::mcp::McpSettings;
use std::collections::BTreeMap;

/// One server as other programs describe it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Imported {
    #[serde(rename = "type")]
    transport: String,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, String>,
    disabled: bool,
}

impl SettingsEditor {
    /// Takes the usual `mcpServers` JSON. Returns the names that the servers were given.
    pub async fn import_mcp(&self, json: &str) -> Result<Vec<String>> {
        let pasted: Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| wrong(format!("This is not valid JSON: {error}.")))?;
        let listed = pasted.get("mcpServers").or(pasted.get("servers"));
        let servers = listed.unwrap_or(&pasted).as_object();
        let Some(servers) = servers.filter(|servers| !servers.is_empty()) else {
            return Err(wrong("This names no server.".into()));
        };

        let file = ConfigFile::open(&self.log.home)?;
        let mut options = Options::of(&file.config)?;
        let mut names = Vec::new();
        for (given, entry) in servers {
            let refusal = |why: &str| wrong(format!("The server {given} {why}."));
            let imported = Imported::deserialize(entry)
                .map_err(|error| refusal(&format!("cannot be read: {error}")))?;
            if imported.transport == "sse" {
                return Err(refusal(
                    "uses the old SSE transport; give its streamable HTTP address",
                ));
            }
            let words = given.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
            let name = words
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join("_");
            if options.mcp.contains_key(&name) {
                return Err(refusal("exists already; remove it first"));
            }
            let settings = McpSettings {
                command: imported.command,
                args: imported.args,
                env: imported.env,
                url: imported.url,
                headers: imported.headers,
                timeout_seconds: None,
                disabled: imported.disabled,
            };
            if let Some(why) = settings.fault(&name) {
                return Err(refusal(why));
            }
            options.mcp.insert(name.clone(), settings);
            names.push(name);
        }
        self.save_in(file, options).await?;
        Ok(names)
    }
}

fn wrong(why: String) -> Problem {
    let remedy = r#"Paste JSON like {"mcpServers": {"name": {"command": "...", "args": []}}}."#;
    Problem::new(Code::Usage, why).remedy(remedy)
}
