//! Connecting an agent: adding Paddock's hooks to its settings, and taking them out again.

use super::SettingsEditor;
use crate::config::{Home, SecretConfig, files, keys};
use paddock_agents::{Protocol, settings_file::HOOK_SECONDS};
use paddock_core::user_file::RealPath;
use paddock_core::user_file::with_slashes;
use paddock_core::{diff::Diff, digest, prelude::*};
use std::{
    io::ErrorKind,
    path::{Path, PathBuf},
};

/// The hook denies by its own clock, this long before the agent would give up on it.
const MARGIN_SECONDS: u64 = 400;
const MAX_FILE_BYTES: u64 = 4 << 20;
const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Debug, Serialize, TS)]
pub struct AgentConnection {
    pub agent: Protocol,

    /// Whether the user's own settings of that agent have Paddock's hooks.
    pub has_hooks: bool,
    /// When its last turn began. Null if no event has come since it was connected.
    pub heard_at: Option<Timestamp>,
}

/// What is to be done to which settings.
#[derive(Debug, Clone, Deserialize, TS)]
pub struct ConnectionChange {
    pub agent: Protocol,
    /// False to disconnect.
    pub connect: bool,
    /// A folder, to change its settings in place of the user's.
    #[ts(optional)]
    pub project: Option<PathBuf>,
}

#[derive(Debug, Serialize, TS)]
pub struct ConnectionPreview {
    pub path: String,
    /// Null if nothing is to be changed.
    pub diff: Option<Diff>,
    /// Identifies the file as it was read.
    pub based_on: String,
}

/// What a connection has added to a file beside its hooks.
#[derive(Default, Serialize, Deserialize)]
struct Added {
    file: bool,
    keys: Vec<String>,
}

struct Edit {
    path: PathBuf,
    /// `None` for a file that is not there.
    old: Option<String>,
    new: Option<String>,
    added: Added,
    added_file: PathBuf,
}

impl SettingsEditor {
    pub fn connections(&self) -> Vec<AgentConnection> {
        let describe = |agent: Protocol| {
            let text = agent
                .settings_file(None)
                .and_then(|file| read(&file).ok()?)
                .unwrap_or_default();
            let heard = self
                .log
                .home
                .heard_from(agent)
                .metadata()
                .and_then(|found| found.modified());
            AgentConnection {
                agent,

                has_hooks: agent.has_hooks(text.trim_start_matches(BYTE_ORDER_MARK)),
                heard_at: heard.ok().map(Timestamp::from),
            }
        };
        [Protocol::Claude, Protocol::Codex, Protocol::Strands]
            .map(describe)
            .into()
    }

    pub fn preview_connection(&self, change: &ConnectionChange) -> Result<ConnectionPreview> {
        let edit = Edit::of(change, &self.log.home)?;
        let [old, new] = [&edit.old, &edit.new].map(|text| text.as_deref().unwrap_or_default());
        Ok(ConnectionPreview {
            path: edit.path.display().to_string(),
            diff: (old != new).then(|| Diff::between(old.as_bytes(), new.as_bytes())),
            based_on: edit.version(),
        })
    }

    pub fn change_connection(&self, change: &ConnectionChange, based_on: &str) -> Result<()> {
        let edit = Edit::of(change, &self.log.home)?;
        let path = edit.path.display();
        if edit.version() != based_on {
            return Err(Problem::new(
                Code::Busy,
                format!("{path} has changed since it was shown."),
            )
            .remedy("Look at the change again."));
        }
        if edit.old == edit.new {
            return Ok(());
        }
        if change.connect {
            files::replace(&edit.added_file, &json!(edit.added).to_string())?;
        }
        match &edit.new {
            Some(text) => files::replace(&edit.path, text)?,
            None => std::fs::remove_file(&edit.path)
                .explain(Code::Storage, format!("Cannot remove {path}"))?,
        }
        // Neither need be there.
        if !change.connect {
            let _ = std::fs::remove_file(&edit.added_file);
        }
        let _ = std::fs::remove_file(self.log.home.heard_from(change.agent));
        Ok(())
    }

    /// The value of one of the configuration's `[secrets]`.
    pub async fn store_secret(&self, name: &str, value: &str) -> Result<()> {
        if !self.log.config()?.secrets.contains_key(name) {
            return Err(
                Problem::new(Code::Config, format!("There is no secret named {name:?}."))
                    .remedy("Add a [secrets.NAME] table with its hosts to config.toml."),
            );
        }
        if value.trim().is_empty() {
            return Err(Problem::new(Code::Usage, "The value is empty."));
        }
        keys::store(SecretConfig::account(name), value.trim().into()).await
    }
}

impl Edit {
    fn of(change: &ConnectionChange, home: &Home) -> Result<Self> {
        let agent = change.agent;
        let project = change
            .project
            .as_ref()
            .map(|folder| {
                folder.real_path().explain(
                    Code::Usage,
                    format!("Cannot open the folder {}", folder.display()),
                )
            })
            .transpose()?;
        let path = agent.settings_file(project.as_deref()).ok_or_else(|| {
            Problem::new(
                Code::Usage,
                format!("{} has no settings to change.", agent.label()),
            )
            .remedy("Use the package paddock-strands in your program.")
        })?;
        let added_file = home
            .agents()
            .join(format!("{:.24}.json", digest(path.display().to_string())));
        let mut added: Added = read(&added_file)?
            .and_then(|text| serde_json::from_str(&text).ok())
            .unwrap_or_default();
        let old = read(&path)?;
        let whole = old.as_deref().unwrap_or("{}\n");
        let (mark, text) =
            whole.split_at(whole.len() - whole.trim_start_matches(BYTE_ORDER_MARK).len());
        let unusable = |why| {
            Problem::new(
                Code::Config,
                format!("{} cannot be changed: {why}.", path.display()),
            )
        };
        let new = if change.connect {
            let edited = agent
                .add_hooks(text, &hook_command(agent)?)
                .map_err(unusable)?;
            if !agent.has_hooks(text) {
                added = Added {
                    file: old.is_none(),
                    keys: Vec::new(),
                };
            }
            added.keys.extend(edited.added_keys);
            Some(edited.text)
        } else {
            let rest = agent.remove_hooks(text, &added.keys).map_err(unusable)?;
            let is_empty = serde_json::from_str::<Value>(&rest).is_ok_and(|rest| rest == json!({}));
            (old.is_some() && !(added.file && is_empty)).then_some(rest)
        };
        let new = new.map(|text| format!("{mark}{text}"));
        Ok(Self {
            path,
            old,
            new,
            added,
            added_file,
        })
    }

    fn version(&self) -> String {
        digest(json!(self.old).to_string())
    }
}

/// Exactly as it is written, since all of it is to be kept.
fn read(path: &Path) -> Result<Option<String>> {
    let failed = format!("Cannot read {}", path.display());
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() || found.len() > MAX_FILE_BYTES => Err(Problem::new(
            Code::Config,
            format!("{failed}: it is no file of at most 4 MB."),
        )),
        _ => std::fs::read_to_string(path)
            .map(Some)
            .explain(Code::Config, failed),
    }
}

/// The agent may be started with another path, and without the variable that moves Paddock's home.
fn hook_command(agent: Protocol) -> Result<String> {
    let failed = "Cannot find the paddock command";
    let own = std::env::current_exe().explain(Code::Usage, failed)?;
    let program = own.with_file_name(format!("paddock{}", std::env::consts::EXE_SUFFIX));
    program
        .metadata()
        .explain(Code::Usage, format!("{failed} at {}", program.display()))?;
    let quoted = |path: &Path| {
        shlex::try_quote(&with_slashes(path))
            .map(String::from)
            .explain(Code::Usage, failed)
    };
    let home = match std::env::var_os("PADDOCK_HOME").filter(|folder| !folder.is_empty()) {
        Some(_) => format!("PADDOCK_HOME={} ", quoted(&Home::locate()?.data)?),
        None => String::new(),
    };
    Ok(format!(
        "{home}{} hook {agent} --wait {}",
        quoted(&program)?,
        HOOK_SECONDS - MARGIN_SECONDS
    ))
}
