//! Taking MCP servers over from other programs' settings.

use super::{Options, SettingsEditor};
use crate::config::ConfigFile;
use paddock_core::prelude::*;
use paddock_plugins::mcp::McpSettings;
use std::collections::BTreeMap;

const EDITOR_VARIABLES: [&str; 7] = [
    "input:",
    "config:",
    "command:",
    "workspace",
    "userHome",
    "pathSeparator",
    "/",
];

/// One server as other programs describe it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Imported {
    #[serde(rename = "type")]
    transport: String,
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, String>,
    disabled: bool,
}

impl SettingsEditor {
    /// Takes the usual `mcpServers` JSON. Returns the names that the servers were given.
    pub async fn import_mcp(&self, json: &str) -> Result<Vec<String>> {
        if let Some(excess) = paddock_core::json::excess(json) {
            return Err(wrong(format!("This is {excess}.")));
        }
        // Editors allow comments and final commas in these files.
        let pasted: Value = json5::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| wrong(format!("This is not valid JSON: {error}.")))?;
        let listed = ["/mcpServers", "/servers", "/mcp/servers"]
            .iter()
            .find_map(|place| pasted.pointer(place));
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
            if let Some(what) = left_to_the_editor(entry) {
                return Err(refusal(&format!(
                    "uses {what}, which only its editor can fill in; write the value in its place"
                )));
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
                cwd: imported.cwd,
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

fn left_to_the_editor(server: &Value) -> Option<String> {
    if server.get("envFile").is_some() {
        return Some("envFile".into());
    }
    let text = server.to_string();
    let mut variables = text
        .split("${")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0));
    let editors =
        variables.find(|name| EDITOR_VARIABLES.iter().any(|start| name.starts_with(start)))?;
    Some(format!("${{{editors}}}"))
}

fn wrong(why: String) -> Problem {
    let remedy = r#"Paste JSON like {"mcpServers": {"name": {"command": "...", "args": []}}}."#;
    Problem::new(Code::Usage, why).remedy(remedy)
}
