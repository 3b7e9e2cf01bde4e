//! MCP servers' settings: importing them, and filling in their secrets.

use crate::config::Config;
use crate::{Engine, Home, Options, keys};
use paddock_core::{Code, Problem, Result};
use paddock_plugins::mcp::{McpServer, McpSettings};
use paddock_plugins::{Masker, Secrets};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const STORED: &str = "${keyring}";
/// A value is taken for a secret if a word of its name ends in one of these.
const TELLING: &str = "KEY KEYS TOKEN SECRET SECRETS PASS PASSWD PASSWORD PASSPHRASE AUTH AUTHORIZATION CREDENTIAL CREDENTIALS COOKIE";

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

/// The account names where the secret goes, so that it is never sent to another server of the same name.
fn account(server: &str, settings: &McpSettings, name: &str) -> String {
    match &settings.url {
        Some(url) => keys::account(&format!("mcp/{server}/{name}"), url),
        None => format!("mcp/{server}/{name}"),
    }
}

/// The server, and the secrets that it is given.
pub(crate) async fn server(
    home: &Home,
    name: &str,
    settings: &McpSettings,
) -> Result<(McpServer, Vec<String>)> {
    let filled = with_secrets(name, settings).await?;
    let written = settings.env.values().chain(settings.headers.values());
    let values = filled.env.iter().chain(&filled.headers).zip(written);
    let secrets = values.filter(|((name, _), written)| *written == STORED || is_telling(name));
    // A header may be `Bearer KEY`, and the key can turn up alone.
    let secrets = secrets
        .map(|((_, value), _)| value.trim_start_matches("Bearer ").to_owned())
        .collect();
    Ok((
        McpServer::new(name.into(), filled, home.config.clone()),
        secrets,
    ))
}

pub(crate) async fn with_secrets(name: &str, settings: &McpSettings) -> Result<McpSettings> {
    let mut filled = settings.clone();
    for (key, value) in filled.env.iter_mut().chain(&mut filled.headers) {
        let missing = || {
            Problem::new(Code::Key, format!("The keyring has no {key} for {name}."))
                .remedy("Enter it again in the window.")
        };
        *value = match value.as_str() {
            STORED => keys::stored(account(name, settings, key))
                .await?
                .ok_or_else(missing)?,
            written => with_variables(written)?,
        };
    }
    filled.url = filled.url.as_deref().map(with_variables).transpose()?;
    filled.args = filled
        .args
        .iter()
        .map(|argument| with_variables(argument))
        .collect::<Result<_>>()?;
    Ok(filled)
}

fn with_variables(mut written: &str) -> Result<String> {
    let mut filled = String::new();
    while let Some((before, (name, rest))) = written
        .split_once("${")
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    {
        let (name, otherwise) = name
            .split_once(":-")
            .map_or((name, None), |(name, otherwise)| (name, Some(otherwise)));
        let value = keys::from_environment(name.trim_start_matches("env:"))
            .or_else(|problem| otherwise.map(str::to_owned).ok_or(problem))?;
        filled.extend([before, &value]);
        written = rest;
    }
    Ok(filled + written)
}

fn looks_secret(text: &str) -> bool {
    Masker {
        secrets: Secrets::Likely,
        ..Masker::default()
    }
    .mask(text)
        != text
}

/// `TOKEN_FILE` names a file, and `MAX_TOKENS` counts something.
fn is_telling(name: &str) -> bool {
    let name = name.to_uppercase();
    let is_a_place = ["FILE", "PATH", "DIR", "URL"]
        .iter()
        .any(|word| name.ends_with(word));
    !is_a_place
        && name
            .split(['_', '-'])
            .any(|word| TELLING.split(' ').any(|telling| word.ends_with(telling)))
}

/// Moves newly typed secrets to the keyring, so that none is written to the configuration.
pub(crate) async fn store_secrets(
    server: &str,
    settings: &mut McpSettings,
    old: McpSettings,
) -> Result<()> {
    let typed = settings.clone();
    let is_new = |text: &&String| !old.args.contains(text) && old.url.as_ref() != Some(text);
    if typed
        .args
        .iter()
        .chain(&typed.url)
        .filter(is_new)
        .any(|text| looks_secret(text))
    {
        let message = format!(
            "The address or an argument of {server} holds a secret, which would be written to a file."
        );
        return Err(Problem::new(Code::Usage, message)
            .remedy("Write ${NAME} in its place, and set that environment variable."));
    }
    for (name, value) in settings.env.iter_mut().chain(&mut settings.headers) {
        let unchanged = old.env.get(name).or(old.headers.get(name)) == Some(value);
        if !unchanged
            && !value.is_empty()
            && !value.contains("${")
            && (looks_secret(value) || is_telling(name))
        {
            keys::store(
                account(server, &typed, name),
                std::mem::replace(value, STORED.into()),
            )
            .await?;
        }
    }
    Ok(())
}

impl Engine {
    /// Takes the usual `mcpServers` JSON. Returns the names that the servers were given.
    pub async fn import_mcp(&self, json: &str) -> Result<Vec<String>> {
        let wrong = |why: String| {
            Problem::new(Code::Usage, why).remedy(
                r#"Paste JSON like {"mcpServers": {"name": {"command": "...", "args": []}}}."#,
            )
        };
        let pasted: Value = serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| wrong(format!("This is not valid JSON: {error}.")))?;
        let servers = pasted
            .get("mcpServers")
            .or(pasted.get("servers"))
            .unwrap_or(&pasted)
            .as_object()
            .filter(|servers| !servers.is_empty());
        let mut options = Options::of(Config::load(&self.home)?);
        let mut names = Vec::new();
        for (given, entry) in servers.ok_or_else(|| wrong("This names no server.".into()))? {
            let Imported {
                transport,
                command,
                args,
                env,
                url,
                headers,
                disabled,
            } = Imported::deserialize(entry)
                .map_err(|error| wrong(format!("The server {given} cannot be read: {error}.")))?;
            let name = given
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '-')
                .filter(|part| !part.is_empty())
                .collect::<Vec<_>>()
                .join("_");
            let settings = McpSettings {
                command,
                args,
                env,
                url,
                headers,
                timeout_seconds: None,
                disabled,
            };
            let fault = match settings.fault(&name) {
                _ if transport == "sse" => {
                    Some("uses the old SSE transport; give its streamable HTTP address")
                }
                _ if options.mcp.contains_key(&name) => Some("exists already; remove it first"),
                fault => fault,
            };
            fault.map_or(Ok(()), |fault| {
                Err(wrong(format!("The server {given} {fault}.")))
            })?;
            options.mcp.insert(name.clone(), settings);
            names.push(name);
        }
        self.save_options(options).await.map(|()| names)
    }
}
