//! What the user has set for one folder. It is kept with their configuration, never in the folder.

use super::Config;
use paddock_core::user_file::RealPath;
use paddock_core::{prelude::*, user_file::expand_home};
use std::{
    collections::BTreeMap,
    path::{Component, Path},
};

/// The sandbox's own, which its commands and its relay depend on.
const RESERVED: [&str; 16] = [
    "LANG",
    "TERM",
    "PAGER",
    "NO_COLOR",
    "PYTHONUNBUFFERED",
    "PYTHONDONTWRITEBYTECODE",
    "HOME",
    "USER",
    "BASH_ENV",
    "CARGO_HOME",
    "GOPATH",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "JAVA_TOOL_OPTIONS",
    "GIT_EDITOR",
];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FolderSettings {
    /// A command that runs in the sandbox before the first step.
    pub setup: Option<String>,
    pub env: BTreeMap<String, String>,
    pub image: Option<String>,
    pub policy: Option<String>,
    /// Ignored paths that the project needs in order to run.
    pub include: Vec<String>,
    /// Patterns of tracked files that the presets' rule on secrets is not to cover.
    pub fixtures: Vec<String>,
}

impl FolderSettings {
    /// Why they cannot be used.
    pub(super) fn fault(&self, folder: &str) -> Option<String> {
        if !expand_home(folder).is_absolute() {
            return Some("needs the folder's whole path".into());
        }
        for (name, value) in &self.env {
            if !is_variable_name(name) || value.contains('\0') {
                return Some(format!("has \"{name}\" in env, which is no variable"));
            }
            if is_reserved(name) {
                return Some(format!("sets {name} in env, which Paddock sets itself"));
            }
        }
        let outside = self
            .include
            .iter()
            .find(|path| inside_folder(path).is_none())?;
        Some(format!(
            "includes \"{outside}\", which is no path inside the folder"
        ))
    }

    pub(crate) fn included_paths(&self) -> Vec<String> {
        self.include
            .iter()
            .filter_map(|path| inside_folder(path))
            .collect()
    }
}

pub(super) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

pub(crate) fn is_reserved(variable: &str) -> bool {
    variable.starts_with("PADDOCK_") || RESERVED.contains(&variable.to_uppercase().as_str())
}

/// The path as the copy spells it.
pub(crate) fn inside_folder(typed: &str) -> Option<String> {
    let mut names = Vec::new();
    for part in Path::new(typed.trim()).components() {
        match part {
            Component::Normal(name) => names.push(name.to_str()?),
            Component::CurDir => {}
            _ => return None,
        }
    }
    (!names.is_empty()).then(|| names.join("/"))
}

impl Config {
    pub fn folder(&self, workspace: &str) -> FolderSettings {
        self.folders
            .get(self.folder_key(workspace))
            .cloned()
            .unwrap_or_default()
    }

    /// The user may have written the path with a tilde, a final slash or a link in it.
    pub fn folder_key<'a>(&'a self, workspace: &'a str) -> &'a str {
        let names_it = |key: &&String| {
            expand_home(key)
                .real_path()
                .is_ok_and(|real| real == Path::new(workspace))
        };
        self.folders
            .keys()
            .find(names_it)
            .map_or(workspace, String::as_str)
    }
}
